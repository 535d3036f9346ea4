//! Reading a character file.

use super::{Character, Waiver};
use crate::{
    compile::{
        Log,
        answers::{Prefer, Reader},
    },
    diagnostic::{Code, Diagnostic, Error, Hint, Report, Source, Span, words},
    evaluate::{Culprit, Frame, Path},
    model::{ChoiceId, OptionId, Ruleset},
    sources::{self, Content, Entry, Files, Location, Request},
    syntax::{
        document::{self, Node, Section},
        keys,
    },
};
use std::{path::PathBuf, sync::Arc};

/// A character file that has been read, but not yet matched with its ruleset.
#[derive(Debug)]
pub struct CharacterFile {
    pub(super) root: Node,
    /// The ruleset, then the overlays, then the character's own options.
    pub(crate) requests: Vec<Request>,
    pub(super) files: Files,
}

/// The paths, with each folder replaced by the `.toml` files directly in it that are not rules.
///
/// # Errors
/// When a folder has none.
pub fn character_files(paths: &[PathBuf], files: &Files) -> Result<Vec<PathBuf>, Error> {
    let mut report = Report::default();
    let mut found = Vec::new();
    for path in paths {
        if files.entry(path) != Some(Entry::Folder) {
            found.push(path.clone());
            continue;
        }
        let mut inside = files.toml_files(path, &mut report);
        inside.retain(|file| files.content(file) != Content::Rules);
        if inside.is_empty() {
            let error = Diagnostic::new(Code::NotFound, format!("the folder `{}` has no characters", path.display()));
            report.push(error.help("character files end in `.toml` and lie directly in the folder"));
        }
        found.extend(inside);
    }
    report.into_result(found)
}

impl CharacterFile {
    /// Reads a file.
    ///
    /// # Errors
    /// When it cannot be read, or is not a character.
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        Self::open_from(&Files::disk(), path)
    }

    /// Reads a file from `files`, where [`CharacterFile::load_ruleset`] will look for its rules too.
    ///
    /// # Errors
    /// When it cannot be read, or is not a character.
    pub fn open_from(files: &Files, path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        Self::parse(&files.read(path.as_ref())?, files)
    }

    /// The file as it would be with another text.
    pub(crate) fn with_text(&self, text: &str) -> Result<Self, Error> {
        let source = &self.root.span.source;
        Self::parse(&document::decode(source.name.clone(), source.path.clone(), text.as_bytes())?, &self.files)
    }

    fn parse(source: &Arc<Source>, files: &Files) -> Result<Self, Error> {
        let root = document::parse(source, 0)?;
        if !sources::is_character(&root)
            && root.entries().next().is_some_and(|(key, _)| keys::SECTIONS.iter().any(|(section, _)| *section == key))
        {
            let error = Diagnostic::new(Code::WrongFile, format!("`{}` is a rule file, not a character", source.name))
                .at(&root.span);
            return Err(error.hint(Hint::MakeCharacter).into());
        }
        root.get("format").map(Node::check_format).transpose()?;
        let mut report = Report::default();
        report.keep(super::seed::read(&root));
        let mut requests = Vec::new();
        if let Some(section) = Section::new(&root, "a character file", keys::CHARACTER, &mut report) {
            let ruleset = section.require("ruleset", "\"old-school\"", &mut report);
            if let Some(node) = ruleset
                && let Some(name) = report.keep(node.text())
            {
                requests.push(Request::written(name, &node.span));
            }
            for overlay in section.names("with", &mut report) {
                requests.push(Request::written(overlay.value, overlay.span));
            }
            requests.extend(root.get("own").map(Request::own));
        }
        report.into_result(Self { root, requests, files: files.clone() })
    }

    /// Loads the ruleset and overlays that the file names, with the character's own options.
    ///
    /// # Errors
    /// When one is missing or broken.
    pub fn load_ruleset(&self) -> Result<Ruleset, Error> {
        Ruleset::load_requests(&self.requests, &self.files)
    }

    /// The character under a ruleset, which need not be the one that the file names.
    ///
    /// # Errors
    /// When the file names choices or options that the ruleset lacks, or an answer has the wrong shape.
    pub fn character<'r>(&self, ruleset: &'r Ruleset) -> Result<Character<'r>, Error> {
        let mut log = Log::default();
        let mut character = Character::read(ruleset, &self.root, &mut log);
        for companion in &mut character.companions {
            companion.location = Some(Location::of(&companion.path(&self.files), &self.files));
        }
        log.into_result(character)
    }

    pub(crate) fn path(&self) -> Option<&std::path::Path> {
        self.root.span.source.path.as_deref()
    }

    /// The folder that the paths in it start from.
    pub(crate) fn home(&self) -> PathBuf {
        self.path().map(|path| self.files.home_of(path)).unwrap_or_default()
    }

    pub(crate) fn root(&self) -> &Node {
        &self.root
    }

    /// The text that was read.
    pub(crate) fn text(&self) -> &str {
        &self.root.span.source.text
    }
}

impl<'r> Character<'r> {
    /// Reads the character in a file or a test.
    pub(crate) fn read(ruleset: &'r Ruleset, owner: &Node, log: &mut Log) -> Self {
        let mut character = Self::new(ruleset);
        character.origin = Some(owner.get("choices").unwrap_or(owner).key.clone());
        let choices = owner.get("choices").filter(|node| log.keep(node.table()).is_some());
        character.resolving_names(log, |character, log, prefer| {
            for (name, node) in choices.into_iter().flat_map(Node::entries) {
                let Some(choice) = ruleset.choice_named(name, &node.key, log) else { continue };
                if let Some((_, first)) = character.written.iter().find(|(path, _)| path.choice == choice) {
                    log.push(
                        Diagnostic::new(Code::Duplicate, format!("`{name}` is given twice"))
                            .at(&node.key)
                            .label(&first.key, "first here")
                            .help("keep one of the two"),
                    );
                }
                character.decisions[choice.index()] = Reader { book: ruleset, log, prefer }.answer(choice, node);
                character.written.push((Path::to(choice), node.clone()));
            }
        });
        character.sort_levels();
        if let Some(waivers) = owner.get("waive") {
            character.read_waivers(waivers, log);
        }
        character.read_play(owner, log);
        character
    }

    fn read_waivers(&mut self, waivers: &Node, log: &mut Log) {
        log.keep(waivers.table());
        let mut waive = |name: &str, reason: &Node| {
            let text = reason.text().map_err(|error| error.help("give the GM's reason, in quotes"));
            log.keep(text.and_then(|text| self.add_waiver(name, text, &reason.key)));
        };
        for (name, node) in waivers.entries() {
            if node.as_table().is_none() {
                waive(name, node);
            }
            // Without quotes around it, `trait.rage` is a table.
            for (option, reason) in node.entries() {
                waive(&format!("{name}.{option}"), reason);
            }
        }
    }

    /// Makes changes that name options. Where several options share a name, the one that the choice allows
    /// is meant. That can depend on the other changes, so they are all made once beforehand.
    pub(super) fn resolving_names(&mut self, log: &mut Log, change: impl Fn(&mut Self, &mut Log, Prefer<'_>)) {
        let ruleset = self.ruleset;
        let mut draft = self.clone();
        let mut is_ambiguous = false;
        change(&mut draft, &mut Log::default(), &mut |_, alike| {
            is_ambiguous = true;
            alike.first().copied()
        });
        let evaluator = is_ambiguous.then(|| draft.evaluator());
        change(self, log, &mut |choice: ChoiceId, alike: &[OptionId]| {
            let evaluator = evaluator.as_ref()?;
            let filter = ruleset[choice].rules.filter.as_ref()?;
            let allowed: Vec<_> = alike
                .iter()
                .filter(|&&option| {
                    evaluator.holds(Some(filter), &Frame::TOP.considering(&option.into())) != Some(false)
                })
                .collect();
            match allowed[..] {
                [only] => Some(*only),
                // None will do, and the choice's own message says why better than a list of ids.
                [] => alike.first().copied(),
                _ => None,
            }
        });
        self.add_implied();
    }

    pub(crate) fn add_waiver(&mut self, name: &str, reason: &str, span: &Span) -> Result<(), Diagnostic> {
        let ruleset = self.ruleset;
        let Some(culprit) = Culprit::named(ruleset, name) else {
            if ruleset.removed.contains_key(&format!("rule.{}", words::loose(name))) {
                return Ok(());
            }
            let names: Vec<_> = Culprit::all(ruleset).map(|culprit| culprit.name(ruleset)).collect();
            return Err(Diagnostic::new(Code::UnknownName, format!("there is no rule `{name}` to waive"))
                .at(span)
                .suggest(name, names.iter().map(String::as_str)));
        };
        if reason.trim().is_empty() {
            return Err(Diagnostic::new(Code::MissingKey, format!("the waiver of `{name}` gives no reason"))
                .at(span)
                .help("say why, since the reason shows on the sheet"));
        }
        self.waivers.retain(|waiver| waiver.culprit != culprit);
        self.waivers.push(Waiver { culprit, reason: reason.into() });
        Ok(())
    }
}
