//! `[remove]` and `[rename]`. Each takes time in proportion to the number of its entries.

use super::{BuildsOn, LATER_WINS, join, lists};
use crate::{
    diagnostic::{Code, Diagnostic, Report, Span, words},
    syntax::document::{Data, Node, Table},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// What overlays removed and renamed, so that references to it can be put right.
#[derive(Default)]
pub(crate) struct Edits {
    /// Each `section.id`, with the place that removed it.
    pub removed: Vec<(String, Span)>,
    /// The warnings that only `check` gives.
    pub remarks: Vec<Diagnostic>,
    /// The game's rules that are newer than an overlay on it.
    pub newer_rules: Vec<String>,
    /// Oldest first.
    renamed: Vec<Rename>,
}

struct Rename {
    section: String,
    old: String,
    new: String,
}

/// Where each old id has ended up, after all the renames that followed. The keys are a section and an id.
#[derive(Default)]
pub(crate) struct Renames<'e> {
    current: FxHashMap<(&'e str, &'e str), &'e str>,
    former: FxHashMap<(&'e str, &'e str), Vec<&'e str>>,
}

impl<'e> Renames<'e> {
    fn of(renamed: &'e [Rename]) -> Self {
        let mut renames = Self::default();
        for Rename { section, old, new } in renamed.iter().rev() {
            let last = renames.current(section, new);
            renames.current.insert((section, old), last);
            renames.former.entry((section, last)).or_default().push(old);
        }
        renames
    }

    /// The id that something has now.
    pub fn current<'a>(&self, section: &str, id: &'a str) -> &'a str
    where
        'e: 'a,
    {
        self.current.get(&(section, id)).copied().unwrap_or(id)
    }

    /// The ids that something had before.
    pub fn former<'a>(&'a self, section: &'a str, id: &'a str) -> &'a [&'a str] {
        self.former.get(&(section, id)).map_or(&[], Vec::as_slice)
    }

    /// Each old id in some sections, with the one that it has now.
    pub fn within(&self, sections: &[&str]) -> Vec<(&'e str, &'e str)> {
        let within = self.current.iter().filter(|((section, _), _)| sections.contains(section));
        within.map(|(&(_, old), &new)| (old, new)).collect()
    }
}

impl Edits {
    pub fn renames(&self) -> Renames<'_> {
        Renames::of(&self.renamed)
    }

    /// Carries out an overlay's `[remove]` and `[rename]`, and fits the rest of it to all the edits so far.
    pub(super) fn apply(&mut self, base: &mut Node, layer: &mut Node, builds_on: BuildsOn<'_>, report: &mut Report) {
        let Some(layer) = layer.as_table_mut() else { return };
        if let Some(removals) = layer.shift_remove("remove").filter(|node| report.keep(node.table()).is_some()) {
            let renames = Renames::of(&self.renamed);
            Remover { builds_on, renames, removed: &mut self.removed, report }.remove(base, &removals, "");
        }
        if let Some(renames) = layer.shift_remove("rename").filter(|node| report.keep(node.table()).is_some()) {
            self.rename_all(base, &renames, report);
        }
        self.follow_renames(base, layer, report);
        self.drop_patches_to_removed(base, layer, report);
    }

    fn rename_all(&mut self, base: &mut Node, renames: &Node, report: &mut Report) {
        let Some(base) = base.as_table_mut() else { return };
        for (section, names) in renames.entries() {
            if ["kind", "ruleset", "sheet", "step", "stacking", "convert"].contains(&section) {
                let error = Diagnostic::new(Code::ConflictingKeys, format!("`[{section}]` entries cannot be renamed"));
                let help = "options, choices, values, tables, budgets and rules can; to change a label, set its `name`";
                report.push(error.at(&names.key).help(help));
            } else if let Some(section) = Finder::new("rename in").find(base, section, &names.key, report)
                && let Some(table) = base[&section].as_table_mut()
            {
                self.rename(table, &section, names, report);
            }
        }
    }

    fn rename(&mut self, table: &mut Table, section: &str, names: &Node, report: &mut Report) {
        let mut finder = Finder::new("rename");
        for (old, new) in report.keep(names.table()).into_iter().flatten() {
            let old = finder.find(table, old, &new.key, report);
            let (Some(old), Some(id)) = (old, report.keep(new.text())) else { continue };
            // Renaming to an id that exists merges the two, and the existing definition stands.
            if let Some(node) = table.swap_remove(&old) {
                table.entry(id.into()).or_insert(Node { key: new.span.clone(), ..node });
            }
            self.renamed.push(Rename { section: section.into(), old, new: id.into() });
        }
    }

    /// A change to something by its old id is a change to it under its new one, unless the old id is in use again.
    fn follow_renames(&self, base: &Node, layer: &mut Table, report: &mut Report) {
        for Rename { section, old, new } in &self.renamed {
            if let Some(patches) = layer.get_mut(section)
                && !base.get(section).is_some_and(|known| known.has(old))
                && let Some(patch) = patches.as_table_mut().and_then(|patches| patches.swap_remove(old))
            {
                let span = patch.span.clone();
                let moved = Table::from_iter([(new.clone(), patch)]);
                join(patches, Node::new(Data::Table(moved.into()), span), report);
            }
        }
    }

    /// A change to what an earlier overlay removed has nothing to change.
    fn drop_patches_to_removed(&self, base: &Node, layer: &mut Table, report: &mut Report) {
        for (path, removal) in &self.removed {
            let is_patch = |node: &Node| !node.has("name") && node.key.source.name != removal.source.name;
            if let Some((section, id)) = path.split_once('.')
                && let Some(patches) = layer.get_mut(section).and_then(Node::as_table_mut)
                && patches.get(id).is_some_and(is_patch)
                && !base.get(section).is_some_and(|known| known.has(id))
                && let Some(patch) = patches.swap_remove(id)
            {
                let message = format!("this changes `{path}`, which an earlier overlay removes");
                let warning = Diagnostic::new(Code::OverlayClash, message)
                    .warning()
                    .label(&patch.key, "this has no effect")
                    .label(removal, "it is removed here");
                report.push(warning.help("to define it anew, give it a `name`"));
            }
        }
    }
}

/// Finds the keys of one table by name, however the names are typed.
struct Finder {
    /// What is to be done with them, for messages.
    verb: &'static str,
    /// The keys by their loose form, listed when a name first fails to match exactly.
    loose: Option<FxHashMap<String, String>>,
}

impl Finder {
    fn new(verb: &'static str) -> Self {
        Self { verb, loose: None }
    }

    fn find(&mut self, table: &Table, name: &str, span: &Span, report: &mut Report) -> Option<String> {
        if table.contains_key(name) {
            return Some(name.into());
        }
        let loose =
            self.loose.get_or_insert_with(|| table.keys().rev().map(|key| (words::loose(key), key.clone())).collect());
        if let Some(key) = loose.get(&words::loose(name)).filter(|key| table.contains_key(*key)) {
            return Some(key.clone());
        }
        let mut error = Diagnostic::new(Code::UnknownName, format!("there is no `{name}` to {}", self.verb)).at(span);
        if report.can_compare(table.len()) {
            error = error.suggest(name, table.keys().map(String::as_str));
        }
        report.push(error.or_help("name something that the extended ruleset has"));
        None
    }
}

struct Remover<'a> {
    builds_on: BuildsOn<'a>,
    renames: Renames<'a>,
    removed: &'a mut Vec<(String, Span)>,
    report: &'a mut Report,
}

impl Remover<'_> {
    /// `path` leads to `base`, with a dot after each key.
    fn remove(&mut self, base: &mut Node, removals: &Node, path: &str) {
        if base.is_list() && removals.as_table().is_none() {
            return lists::remove(base, removals.one_or_more(), self.report);
        }
        let mut nothing = Table::default();
        let table = base.as_table_mut().unwrap_or(&mut nothing);
        if removals.as_table().is_none() {
            return self.remove_keys(table, removals.one_or_more(), path);
        }
        let mut finder = Finder::new("remove from");
        for (name, inner) in removals.entries() {
            if let Some(key) = finder.find(table, name, &inner.key, self.report) {
                self.remove(&mut table[&key], inner, &format!("{path}{key}."));
            }
        }
    }

    fn remove_keys(&mut self, table: &mut Table, names: &[Node], path: &str) {
        let mut finder = Finder::new("remove");
        let mut gone = FxHashSet::default();
        for name in names {
            let help = "list what to remove: `[remove]` and then `section = [\"id\"]`";
            let Some(id) = self.report.keep(name.text().map_err(|error| error.help(help))) else { continue };
            if !table.contains_key(id)
                && let Some((outer, inner)) = id.split_once('.')
            {
                if let Some(key) = finder.find(table, outer, &name.span, self.report) {
                    let inner = Node { data: Data::Text(inner.into()), ..name.clone() };
                    self.remove(&mut table[&key], &inner, &format!("{path}{key}."));
                }
                continue;
            }
            let id = if table.contains_key(id) { id } else { self.renames.current(path.trim_end_matches('.'), id) };
            let Some(key) = finder.find(table, id, &name.span, self.report) else { continue };
            if let Some(change) = foreign(&table[&key], self.builds_on) {
                let message = format!("this removes `{path}{key}`, which `{}` changes", change.key.source.name);
                let warning = Diagnostic::new(Code::OverlayClash, message).warning().at(&name.span);
                self.report.push(warning.label(&change.key, "this is lost").help(LATER_WINS));
            }
            self.removed.push((format!("{path}{key}"), name.span.clone()));
            gone.insert(key);
        }
        table.retain(|key, _| !gone.contains(key));
    }
}

/// A part of a definition that was set by an overlay which this one knows nothing of.
fn foreign<'n>(node: &'n Node, builds_on: BuildsOn<'_>) -> Option<&'n Node> {
    if !builds_on(node.layer) {
        return Some(node);
    }
    node.entries().find_map(|(_, inner)| foreign(inner, builds_on))
}
