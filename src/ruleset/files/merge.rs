//! Joining the files of one ruleset, and laying an overlay over what it extends.

use crate::{
    diagnostic::{Code, Diagnostic, Report, Span, words},
    document::{Data, Node, Table},
};

/// What overlays removed and renamed, so that references to it can be put right.
#[derive(Default)]
pub(in crate::ruleset) struct Edits {
    /// Each `section.id`, with the place that removed it.
    pub removed: Vec<(String, Span)>,
    /// Each section with an old id and the new one, oldest first.
    pub renamed: Vec<(String, String, String)>,
}

/// Files of one ruleset are equals, so a key that both set is a mistake.
pub(super) fn join(into: &mut Node, file: Node, report: &mut Report) {
    let (Some(known), Data::Table(entries)) = (into.as_table_mut(), file.data) else { return };
    for (key, node) in *entries {
        match known.get_mut(&key) {
            None => drop(known.insert(key, node)),
            Some(first) if first.as_table().is_some() && node.as_table().is_some() => join(first, node, report),
            Some(first) => report.push(
                Diagnostic::new(Code::Duplicate, format!("`{key}` is set in two files"))
                    .label(&node.key, "set again here")
                    .label(&first.key, "first set here")
                    .help("keep one of the two; to change a rule and keep the original, write an overlay"),
            ),
        }
    }
}

struct Overlay<'a> {
    /// Whether this overlay knowingly changes what a layer set.
    builds_on: &'a dyn Fn(u16) -> bool,
    report: &'a mut Report,
    /// The fields of each kind, whose defaults a list edit may start from.
    kinds: Option<Node>,
    path: Vec<String>,
}

pub(super) fn overlay(
    base: &mut Node,
    mut layer: Node,
    builds_on: &dyn Fn(u16) -> bool,
    edits: &mut Edits,
    report: &mut Report,
) {
    let mut take = |key: &str| layer.as_table_mut()?.shift_remove(key);
    let (removals, renames) = (take("remove"), take("rename"));
    if let Some(removals) = removals.filter(|node| report.keep(node.table()).is_some()) {
        remove(base, &removals, "", edits, report);
    }
    if let Some(renames) = renames.filter(|node| report.keep(node.table()).is_some()) {
        renames.entries().for_each(|(section, names)| rename(base, section, names, edits, report));
    }
    let kinds = base.get("kind").cloned();
    Overlay { builds_on, report, kinds, path: vec![] }.merge(base, layer);
}

/// The key of a table that a name means, or else a report that there is nothing to `verb`.
fn existing(table: Option<&Table>, name: &str, span: &Span, verb: &str, report: &mut Report) -> Option<String> {
    let keys = table.into_iter().flatten().map(|(key, _)| key.as_str());
    let found = keys
        .clone()
        .find(|key| *key == name)
        .or_else(|| keys.clone().find(|key| words::loose(key) == words::loose(name)));
    if found.is_none() {
        let error = Diagnostic::new(Code::UnknownName, format!("there is no `{name}` to {verb}")).at(span);
        report.push(error.suggest(name, keys).or_help("name something that the extended ruleset has"));
    }
    found.map(str::to_owned)
}

fn remove(base: &mut Node, removals: &Node, path: &str, edits: &mut Edits, report: &mut Report) {
    if removals.as_table().is_some() {
        for (name, inner) in removals.entries() {
            let key = existing(base.as_table(), name, &inner.key, "remove from", report);
            if let Some((key, child)) = key.and_then(|key| Some((key.clone(), base.as_table_mut()?.get_mut(&key)?))) {
                remove(child, inner, &format!("{path}{key}."), edits, report);
            }
        }
        return;
    }
    if matches!(base.data, Data::List(_)) {
        return remove_entries(base, removals, report);
    }
    for name in removals.one_or_more() {
        let text = report.keep(
            name.text().map_err(|error| error.help("list what to remove: `[remove]` and then `section = [\"id\"]`")),
        );
        if let Some(key) = text.and_then(|text| existing(base.as_table(), text, &name.span, "remove", report)) {
            base.as_table_mut().map(|table| table.shift_remove(&key));
            edits.removed.push((format!("{path}{key}"), name.span.clone()));
        }
    }
}

fn rename(base: &mut Node, section: &str, names: &Node, edits: &mut Edits, report: &mut Report) {
    if ["kind", "ruleset", "sheet", "step", "stacking", "convert"].contains(&section) {
        let error =
            Diagnostic::new(Code::ConflictingKeys, format!("`[{section}]` entries cannot be renamed")).at(&names.key);
        return report.push(
            error.help("options, choices, values, tables, budgets and rules can; to change a label, set its `name`"),
        );
    }
    let Some(section) = existing(base.as_table(), section, &names.key, "rename in", report) else { return };
    let Some(table) = base.as_table_mut().and_then(|base| base.get_mut(&section)?.as_table_mut()) else { return };
    for (old, new) in report.keep(names.table()).into_iter().flatten() {
        let (Some(old), Some(id)) = (existing(Some(table), old, &new.key, "rename", report), report.keep(new.text()))
        else {
            continue;
        };
        // Renaming to an id that exists merges the two, and the existing definition stands.
        if let Some(node) = table.shift_remove(&old).filter(|_| !table.contains_key(id)) {
            table.insert(id.into(), Node { key: new.span.clone(), ..node });
        }
        edits.renamed.push((section.clone(), old, id.into()));
    }
}

fn same(a: &Node, b: &Node) -> bool {
    match (&a.data, &b.data) {
        (Data::Text(a), Data::Text(b)) => a == b,
        (Data::Number(a), Data::Number(b)) => a == b,
        (Data::Bool(a), Data::Bool(b)) => a == b,
        (Data::List(a), Data::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Data::Table(a), Data::Table(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => false,
    }
}

fn remove_entries(list: &mut Node, unwanted: &Node, report: &mut Report) {
    let Data::List(entries) = &mut list.data else { return };
    for gone in unwanted.one_or_more() {
        let before = entries.len();
        entries.retain(|entry| {
            !same(entry, gone)
                && entry.as_text().is_none_or(|text| Some(words::loose(text)) != gone.as_text().map(words::loose))
        });
        if entries.len() == before {
            let error = Diagnostic::new(Code::UnknownName, format!("the list has no {} to remove", gone.span.text()))
                .at(&gone.span)
                .label(&list.span, "this is the list");
            report.push(
                error
                    .suggest(gone.as_text().unwrap_or(""), entries.iter().filter_map(Node::as_text))
                    .or_help("copy the entry exactly"),
            );
        }
    }
}

/// Whether a table says `add` or `remove` of a list, and nothing else.
fn is_list_edit(node: &Node) -> bool {
    let is_edit = |(key, entry): (&str, &Node)| matches!((key, &entry.data), ("add" | "remove", Data::List(_)));
    node.entries().next().is_some() && node.entries().all(is_edit)
}

impl Overlay<'_> {
    fn merge(&mut self, base: &mut Node, layer: Node) {
        let (Some(known), Data::Table(entries)) = (base.as_table_mut(), layer.data) else { return };
        for (key, mut node) in *entries {
            self.path.push(key.clone());
            let edits_list = match known.get(&key).map(|old| &old.data) {
                Some(Data::List(_)) => {
                    node.as_table().is_some() && (node.get("add").is_some() || node.get("remove").is_some())
                }
                Some(Data::Table(_)) => false,
                _ => is_list_edit(&node),
            };
            let merges = node.as_table().is_some() && !(key == "rows" && self.path.len() > 2);
            match known.get_mut(&key) {
                old if edits_list => {
                    let start = old.map(|old| old.clone()).or_else(|| self.default_here());
                    known.insert(key, self.edit_list(start, node));
                }
                Some(old) if merges && old.as_table().is_some() => self.merge(old, node),
                Some(old) => {
                    self.note_clash(old, &node);
                    node.replaced = old.replaced.take().or_else(|| Some(Box::new(old.span.clone())));
                    *old = node;
                }
                None if merges => {
                    let mut new =
                        Node { key: node.key.clone(), layer: node.layer, ..Node::empty_table(node.span.clone()) };
                    self.merge(&mut new, node);
                    known.insert(key, new);
                }
                None => drop(known.insert(key, node)),
            }
            self.path.pop();
        }
    }

    fn default_here(&self) -> Option<Node> {
        let [kind, _, field] = &self.path[..] else { return None };
        self.kinds.as_ref()?.get(kind)?.get("fields")?.get(field)?.get("default").cloned()
    }

    fn edit_list(&mut self, start: Option<Node>, edit: Node) -> Node {
        let mut list = start.unwrap_or_else(|| Node { data: Data::List(vec![]), ..edit.clone() });
        list.data = Data::List(list.one_or_more().to_vec());
        for (key, entry) in edit.entries().filter(|(key, _)| !["add", "remove"].contains(key)) {
            let error =
                Diagnostic::new(Code::UnknownKey, format!("a change to a list has no key `{key}`")).at(&entry.key);
            self.report.push(error.suggest(key, ["add", "remove"]));
        }
        if let Some(unwanted) = edit.get("remove") {
            remove_entries(&mut list, unwanted, self.report);
        }
        if let (Some(added), Data::List(entries)) = (edit.get("add"), &mut list.data) {
            // Two overlays may add the same name, but a list of numbers can repeat itself.
            let is_new = |new: &&Node| new.as_text().is_none() || !entries.iter().any(|entry| same(entry, new));
            let added: Vec<_> = added.one_or_more().iter().filter(is_new).cloned().collect();
            entries.extend(added);
        }
        list
    }

    fn note_clash(&mut self, old: &Node, new: &Node) {
        if !(self.builds_on)(old.layer) {
            let (earlier, later) = (&old.span.source.name, &new.span.source.name);
            let message = format!("`{earlier}` and `{later}` both set `{}`", self.path.join("."));
            let warning = Diagnostic::new(Code::OverlayClash, message)
                .warning()
                .label(&new.key, "this one wins")
                .label(&old.key, "this one is replaced");
            self.report.push(warning.help("the later overlay wins; if that is meant, have it extend the earlier one"));
        }
    }
}
