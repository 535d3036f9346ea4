//! `{ add = [...], remove = [...] }`: changing a list without writing it out.

use crate::{
    diagnostic::{Code, Diagnostic, Report, words},
    sources::BUILT_IN,
    syntax::document::{Data, Node},
};
use rustc_hash::FxHashSet;

const KEYS: [&str; 2] = ["add", "remove"];
/// The lists whose entries have no id, and which a release may word anew in a shipped game.
const WORDED: [&str; 4] = ["show", "picks", "line", "party"];

/// Whether `node` changes the list `old`. Where there is no list, it must say nothing else.
pub(super) fn is_edit(old: Option<&Node>, node: &Node) -> bool {
    let says_how = KEYS.iter().any(|key| node.has(key));
    match old.map(|old| &old.data) {
        Some(Data::List(_)) => says_how,
        Some(Data::Table(_)) => false,
        Some(Data::Text(_) | Data::Number(_) | Data::Bool(_)) | None => {
            says_how && node.entries().all(|(key, entry)| KEYS.contains(&key) && entry.is_list())
        }
    }
}

pub(super) fn edited(start: Option<&Node>, edit: &Node, report: &mut Report) -> Node {
    let entries = start.map_or(vec![], |start| start.one_or_more().to_vec());
    let span = start.filter(|start| start.is_list()).unwrap_or(edit).span.clone();
    let mut list = Node { data: Data::List(entries), span, key: edit.key.clone(), layer: edit.layer, replaced: None };
    for (key, entry) in edit.entries().filter(|(key, _)| !KEYS.contains(key)) {
        let error = Diagnostic::new(Code::UnknownKey, format!("a change to a list has no key `{key}`")).at(&entry.key);
        report.push(error.suggest(key, KEYS));
    }
    remove(&mut list, edit.listed("remove"), report);
    if let Data::List(entries) = &mut list.data {
        // Two overlays may add the same name, but a list of numbers can repeat itself.
        let names: FxHashSet<_> = entries.iter().filter_map(Node::as_text).collect();
        let added = edit.listed("add").iter().filter(|new| new.as_text().is_none_or(|name| !names.contains(name)));
        let added: Vec<_> = added.cloned().collect();
        entries.extend(added);
    }
    list
}

pub(super) fn remove(list: &mut Node, unwanted: &[Node], report: &mut Report) {
    let may_be_reworded = list.span.source.name.starts_with(BUILT_IN) && WORDED.contains(&list.key.text());
    let Data::List(entries) = &mut list.data else { return };
    let mut kept: FxHashSet<_> = entries.iter().map(Content::loose).collect();
    for gone in unwanted {
        if kept.remove(&Content::loose(gone)) {
            continue;
        }
        if may_be_reworded && let Some(entry) = showing(entries, gone) {
            kept.remove(&Content::loose(entry));
            continue;
        }
        let mut error = Diagnostic::new(Code::UnknownName, format!("the list has no {} to remove", gone.span.text()))
            .at(&gone.span)
            .label(&list.span, "this is the list");
        if report.can_compare(entries.len()) {
            let left = entries.iter().filter(|entry| kept.contains(&Content::loose(entry)));
            error = error.suggest(gone.as_text().unwrap_or(""), left.filter_map(Node::as_text));
        }
        if may_be_reworded {
            error = error.warning();
        }
        report.push(error.or_help("copy the entry exactly"));
    }
    entries.retain(|entry| kept.contains(&Content::loose(entry)));
}

/// The entry that shows a formula, with a label or other keys around it.
fn showing<'n>(entries: &'n [Node], formula: &Node) -> Option<&'n Node> {
    let formula = Content::loose(formula);
    entries.iter().find(|entry| entry.get("value").is_some_and(|value| Content::loose(value) == formula))
}

/// What an entry says, without where it is written.
#[derive(PartialEq, Eq, Hash)]
enum Content {
    Text(String),
    Number(crate::number::Number),
    Bool(bool),
    List(Vec<Content>),
    Table(Vec<(String, Content)>),
}

impl Content {
    /// An entry that is a name matches however it is typed.
    fn loose(entry: &Node) -> Self {
        entry.as_text().map_or_else(|| Self::of(entry), |name| Self::Text(words::loose(name)))
    }

    fn of(node: &Node) -> Self {
        match &node.data {
            Data::Text(text) => Self::Text(text.clone()),
            Data::Number(number) => Self::Number(*number),
            Data::Bool(yes) => Self::Bool(*yes),
            Data::List(items) => Self::List(items.iter().map(Self::of).collect()),
            Data::Table(_) => {
                Self::Table(node.entries_by_id().into_iter().map(|(key, node)| (key.into(), Self::of(node))).collect())
            }
        }
    }
}
