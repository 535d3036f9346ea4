//! The `line` and `party` of `[sheet]`.

use super::{formula_item, labelled_item, members};
use crate::{
    compile::{
        Log,
        check::{Checker, Scope},
    },
    diagnostic::Diagnostic,
    model::{Item, Members, Part, PartyRow},
    syntax::{
        document::{Node, Section},
        keys,
    },
};

pub(super) fn line(checker: &mut Checker<'_>, line: &Node) -> Vec<Part> {
    line.one_or_more().iter().filter_map(|node| unless_removed(checker, node, line_part)).collect()
}

pub(super) fn party(checker: &mut Checker<'_>, party: &Node) -> Vec<PartyRow> {
    party.one_or_more().iter().filter_map(|node| unless_removed(checker, node, party_row)).collect()
}

/// A part that names something which an overlay has removed goes with it.
fn unless_removed<T>(
    checker: &mut Checker<'_>,
    node: &Node,
    read: fn(&mut Checker<'_>, &Node) -> Option<T>,
) -> Option<T> {
    let book = checker.book;
    if !book.removed.is_empty() {
        let mut trial = Log::default();
        read(&mut Checker::new(book, &mut trial, &Scope::default()), node);
        let errors = trial.take_errors();
        let mut labels = errors.iter().flat_map(Diagnostic::labels);
        if labels.any(|label| book.removed.values().any(|removal| *removal == label.span)) {
            return None;
        }
    }
    checker.scoped(|checker| read(checker, node))
}

fn line_part(checker: &mut Checker<'_>, node: &Node) -> Option<Part> {
    if node.as_table().is_none() {
        return Some(alone(Item { content: Some(checker.message_in(node)), ..Item::default() }));
    }
    let section = Section::new(node, "a part of `line`", keys::LINE_PART, checker.log).filter(Section::is_clean)?;
    part(checker, &section)
}

fn party_row(checker: &mut Checker<'_>, node: &Node) -> Option<PartyRow> {
    if node.as_table().is_none() {
        return Some(PartyRow::Figures(alone(formula_item(checker, node)).into()));
    }
    let section = Section::new(node, "a row of `party`", keys::PARTY_ROW, checker.log).filter(Section::is_clean)?;
    if node.has("heading") {
        let others: Vec<_> = keys::names(keys::PARTY_ROW).filter(|&key| key != "heading").collect();
        section.forbid(&others, "a `heading` is a row of its own", checker.log);
        return section.text("heading", checker.log).map(PartyRow::Heading);
    }
    Some(PartyRow::Figures(part(checker, &section)?.into()))
}

fn alone(item: Item) -> Part {
    Part { item, is_labelled: false, members: Members::default(), between: String::new() }
}

/// As in a section, `when` is asked once, and `where` of each member.
fn part(checker: &mut Checker<'_>, section: &Section<'_>) -> Option<Part> {
    let node = section.node;
    section.forbid_without("each", &["as", "where", "order_by", "between"], checker.log);
    let when = checker.condition(node, "when");
    let members = members(checker, node);
    let item = Item { when, ..labelled_item(checker, section)? };
    let between = section.text("between", checker.log).unwrap_or_else(|| ", ".into());
    Some(Part { item, is_labelled: node.has("label"), members, between })
}
