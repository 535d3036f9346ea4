//! Reading one ruleset or overlay: its files, joined, and its header.

use super::{
    BUILT_IN, Entry, Files, Location, Request,
    additions::{self, Addition},
    is_character, merge, shipped_files, shipped_id,
};
use crate::{
    diagnostic::{Code, Diagnostic, Hint, Report, Source, printable, unbroken, words},
    limits,
    syntax::{
        document::{self, Node, Section},
        keys,
    },
};
use std::sync::Arc;

/// One ruleset or overlay, its files joined.
pub(super) struct Layer {
    /// Counted in the order of reading. Every node carries its layer's.
    pub number: u16,
    pub location: Location,
    pub root: Node,
    pub id: String,
    pub name: String,
    pub description: String,
    pub attribution: Option<String>,
    pub extends: Vec<Request>,
    pub tests: Option<Node>,
    /// The release that it says it was written for.
    pub release: Option<i64>,
    pub additions: Vec<Addition>,
}

pub(super) struct LayerReader<'a> {
    pub files: &'a Files,
    pub report: &'a mut Report,
    /// In all the files so far.
    pub bytes: usize,
}

/// The files of a layer that could be parsed, as one.
#[derive(Default)]
struct Joined {
    root: Option<Node>,
    has_unparsed: bool,
}

impl LayerReader<'_> {
    /// The first layer must have a `[ruleset]` section. Later ones can do without.
    pub fn read(&mut self, location: Location, number: u16, is_first: bool) -> Option<Layer> {
        let Joined { root, has_unparsed } = self.join(&location, number)?;
        let stem = match &location {
            Location::Shipped(id) => (*id).into(),
            Location::Path(path, _) => self.files.stem(path),
        };
        let Some(mut root) = root else {
            if !has_unparsed {
                let error = Diagnostic::new(Code::NotFound, format!("the folder `{stem}` has no rule files"));
                self.report.push(error.hint(Hint::StartRuleset));
            }
            return None;
        };
        if root.get("ruleset").is_none() && (is_first || misspelt_header(&root).is_some()) {
            if !(has_unparsed && is_first) {
                self.report.push(no_header(&root, &stem));
            }
            return None;
        }
        if root.entries().next().is_none() && !has_unparsed {
            let warning = Diagnostic::new(Code::Unused, format!("`{stem}` is empty, so it changes nothing")).warning();
            self.report.push(warning.at(&root.span).help("if it is open in an editor, save it"));
        }
        let mut layer = Layer {
            number,
            location,
            tests: root.as_table_mut()?.shift_remove("test"),
            root,
            id: printable(&stem),
            name: String::new(),
            description: String::new(),
            attribution: None,
            extends: vec![],
            release: None,
            additions: vec![],
        };
        self.header(&mut layer)?;
        Some(layer)
    }

    fn is_one_file(&self, location: &Location) -> bool {
        matches!(location, Location::Path(path, _) if self.files.entry(path) != Some(Entry::Folder))
    }

    fn sources(&mut self, location: &Location) -> Vec<Result<Arc<Source>, Diagnostic>> {
        let paths = match location {
            Location::Shipped(id) => {
                let decode = |(path, bytes): (&std::path::Path, _)| {
                    document::decode(format!("{BUILT_IN}{}", path.display()), None, bytes)
                };
                return shipped_files(id).into_iter().map(decode).collect();
            }
            Location::Path(file, _) if self.is_one_file(location) => vec![file.clone()],
            Location::Path(folder, _) => self.files.toml_files(folder, self.report),
        };
        let mut sources = Vec::new();
        for path in paths {
            let source = self.files.read(&path);
            self.bytes += source.as_ref().map_or(limits::FILE_BYTES / 8, |source| source.text.len());
            if self.bytes > limits::RULESET_BYTES {
                return vec![Err(Diagnostic::limit("bytes in a ruleset and its overlays", limits::RULESET_BYTES))];
            }
            sources.push(source);
        }
        sources
    }

    /// Gives nothing if a file cannot be read, but reports on the others first.
    fn join(&mut self, location: &Location, number: u16) -> Option<Joined> {
        let mut joined = Joined::default();
        let mut is_readable = true;
        for source in self.sources(location) {
            let Some(source) = self.report.keep(source) else {
                is_readable = false;
                continue;
            };
            let Some(file) = self.report.keep(document::parse(&source, number)) else {
                joined.has_unparsed = true;
                self.report.unparsed += &words::loose(&source.text);
                continue;
            };
            if is_character(&file) {
                let message = format!("`{}` is a character, not a rule file", source.name);
                let place = file.get("ruleset").map_or(&file.span, |node| &node.key);
                let error = Diagnostic::new(Code::WrongFile, message).at(place);
                if self.is_one_file(location) {
                    self.report.push(error.hint(Hint::ShowCharacter));
                    return None;
                }
                self.report
                    .push(error.warning().help("it was not loaded; keep characters outside the ruleset's folder"));
            } else if let Some(root) = &mut joined.root {
                merge::join(root, file, self.report);
            } else {
                joined.root = Some(file);
            }
        }
        is_readable.then_some(joined)
    }

    /// Reads `[ruleset]`, and leaves in it only what merges.
    fn header(&mut self, layer: &mut Layer) -> Option<()> {
        if let Some(node) = layer.root.get("ruleset") {
            if let Some(Err(error)) = node.get("format").map(Node::check_format) {
                let newer = error.kind() == Code::NewerFormat;
                self.report.push(error);
                if newer {
                    return None;
                }
            }
            let header = Section::new(node, "`[ruleset]`", keys::RULESET, self.report)?;
            let errors = self.report.errors;
            layer.extends = header
                .names("extends", self.report)
                .iter()
                .map(|name| Request::written(name.value, name.span))
                .collect();
            let lost_parent = header.is_misspelt("extends") && !layer.root.has("choice");
            if self.report.errors > errors || lost_parent || has_misspelt_extends(node) {
                return None;
            }
            layer.id = header.text("id", self.report).unwrap_or(std::mem::take(&mut layer.id));
            layer.name = unbroken(&header.text("name", self.report).unwrap_or_default());
            layer.description = header.text("description", self.report).unwrap_or_default();
            layer.attribution = header.text("attribution", self.report);
            layer.release = header.get("release").and_then(|node| self.report.keep(additions::read_release(node)));
            if !layer.extends.is_empty() {
                header.forbid(&["added_in"], "this is an overlay, and not a whole game", self.report);
            } else if let Some(added_in) = header.get("added_in") {
                layer.additions = additions::read(added_in, self.report);
            }
        }
        if layer.name.is_empty() {
            layer.name = words::title(&layer.id.replace('-', " "));
        }
        if let Some(header) = layer.root.as_table_mut()?.get_mut("ruleset").and_then(Node::as_table_mut) {
            header.retain(|key, _| key == "steps");
        }
        Some(())
    }
}

/// Without its parent, nearly all of an overlay would seem wrong.
fn has_misspelt_extends(header: &Node) -> bool {
    let names_a_game =
        |node: &Node| node.one_or_more().iter().filter_map(Node::as_text).any(|name| shipped_id(name).is_some());
    let is_meant = |(key, node): (&str, &Node)| {
        !keys::has(keys::RULESET, key) && (words::nearest(key, ["extends"]).is_some() || names_a_game(node))
    };
    !header.has("extends") && header.entries().any(is_meant)
}

fn misspelt_header(root: &Node) -> Option<&Node> {
    let (_, near) = root.entries().find(|(key, _)| *key != "rule" && words::nearest(key, ["ruleset"]).is_some())?;
    Some(near)
}

fn no_header(root: &Node, stem: &str) -> Diagnostic {
    let error = Diagnostic::new(Code::MissingKey, format!("`{stem}` has no `[ruleset]` section"));
    match misspelt_header(root) {
        Some(near) => error.at(&near.key).did_you_mean("ruleset"),
        None => error.at(&root.span).help(
            "start with `[ruleset]`, and under it `extends = \"old-school\"` if this changes that game; \
             if this is one file of a ruleset, give its folder instead",
        ),
    }
}
