//! Joining the files of one ruleset, and laying an overlay over what it extends.

mod edits;
mod likes;
mod lists;
mod rows;
mod stray_rows;

pub(crate) use edits::{Edits, Renames};
pub(crate) use likes::with_copies;

use crate::{
    diagnostic::{Code, Diagnostic, Report},
    syntax::document::{Data, Node},
};

/// Whether an overlay knowingly changes what a layer set.
type BuildsOn<'a> = &'a dyn Fn(u16) -> bool;

const LATER_WINS: &str = "the later overlay wins; if that is meant, have it extend the earlier one";

/// Files of one ruleset are equals, so a key that both set is a mistake.
pub(crate) fn join(into: &mut Node, file: Node, report: &mut Report) {
    let (Some(known), Data::Table(entries)) = (into.as_table_mut(), file.data) else { return };
    for (key, node) in *entries {
        match known.get_mut(&key) {
            None => drop(known.insert(key, node)),
            Some(first) if first.as_table().is_some() && node.as_table().is_some() => {
                if weight(&node) > weight(first) {
                    first.key = node.key.clone();
                    first.span = node.span.clone();
                }
                join(first, node, report);
            }
            Some(first) => report.push(
                Diagnostic::new(Code::Duplicate, format!("`{key}` is set in two files"))
                    .label(&node.key, "set again here")
                    .label(&first.key, "first set here")
                    .help("keep one of the two; to change a rule and keep the original, write an overlay"),
            ),
        }
    }
}

/// What is spread over several files counts as defined where it is named, or else where most is said.
fn weight(part: &Node) -> (bool, Option<usize>) {
    (part.has("name"), part.get("fields").unwrap_or(part).as_table().map(|table| table.len()))
}

/// Carries out the changes to lists and rows of a layer that has nothing under it.
pub(super) fn change_own(layer: &mut Node, report: &mut Report) {
    let mut nothing = Node::empty_table(layer.span.clone());
    likes::pin(&nothing, layer, &Renames::default(), report);
    stray_rows::report(&nothing, layer, report);
    rows::apply(&mut nothing, layer, &|_| true, report);
}

pub(crate) fn overlay(
    base: &mut Node,
    mut layer: Node,
    builds_on: BuildsOn<'_>,
    edits: &mut Edits,
    report: &mut Report,
) {
    edits.apply(base, &mut layer, builds_on, report);
    likes::pin(base, &mut layer, &edits.renames(), report);
    stray_rows::report(base, &mut layer, report);
    rows::apply(base, &mut layer, builds_on, report);
    edits.remarks.extend(rows::narrowed(base, &layer));
    let kinds = base.get("kind").cloned();
    Overlay { builds_on, report, kinds, path: vec![] }.merge(base, layer);
}

struct Overlay<'a> {
    builds_on: BuildsOn<'a>,
    report: &'a mut Report,
    /// The fields of each kind, whose defaults a list edit may start from.
    kinds: Option<Node>,
    path: Vec<String>,
}

impl Overlay<'_> {
    fn merge(&mut self, base: &mut Node, layer: Node) {
        let (Some(known), Data::Table(entries)) = (base.as_table_mut(), layer.data) else { return };
        for (key, node) in *entries {
            self.path.push(key.clone());
            match known.get_mut(&key) {
                Some(old) => self.change(old, node),
                None => drop(known.insert(key, self.add(node))),
            }
            self.path.pop();
        }
    }

    /// Whether a node's keys are laid over the old ones. A table's `rows` are replaced whole.
    fn merges(&self, node: &Node) -> bool {
        node.as_table().is_some() && !matches!(&self.path[..], [_, _, .., key] if key == "rows")
    }

    fn change(&mut self, old: &mut Node, mut node: Node) {
        if lists::is_edit(Some(old), &node) {
            *old = lists::edited(Some(old), &node, self.report);
        } else if self.merges(&node) && old.as_table().is_some() {
            self.merge(old, node);
        } else {
            self.note_clash(old, &node);
            node.replaced = old.replaced.take().or_else(|| Some(Box::new(old.span.clone())));
            *old = node;
        }
    }

    fn add(&mut self, node: Node) -> Node {
        if lists::is_edit(None, &node) {
            return lists::edited(self.default_here(&node).as_ref(), &node, self.report);
        }
        if !self.merges(&node) {
            return node;
        }
        let mut new = Node { key: node.key.clone(), layer: node.layer, ..Node::empty_table(node.span.clone()) };
        self.merge(&mut new, node);
        new
    }

    /// The list that a field has when an option leaves it out.
    fn default_here(&mut self, edit: &Node) -> Option<Node> {
        let [kind, option, id] = &self.path[..] else { return None };
        let field = self.kinds.as_ref()?.get(kind)?.get("fields")?.get(id)?;
        if field.get("optional").is_some_and(|optional| optional.bool().unwrap_or(false)) {
            let error =
                Diagnostic::new(Code::WrongType, format!("`{option}` has no `{id}` list to change")).at(&edit.span);
            self.report.push(
                error
                    .label(&field.key, "it may be left out, which is not the same as empty")
                    .help("write the whole list, in square brackets"),
            );
        }
        field.get("default").cloned()
    }

    fn note_clash(&mut self, old: &Node, new: &Node) {
        if !(self.builds_on)(old.layer) {
            let [earlier, later] = [old, new].map(|node| &node.span.source.name);
            let message = format!("`{earlier}` and `{later}` both set `{}`", self.path.join("."));
            let warning = Diagnostic::new(Code::OverlayClash, message)
                .warning()
                .label(&new.key, "this one wins")
                .label(&old.key, "this one is replaced");
            self.report.push(warning.help(LATER_WINS));
        }
    }
}
