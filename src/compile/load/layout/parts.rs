//! The `line` and `party` of `[sheet]`.

use super::{formula_item, labelled_item, members};
use crate::{
    compile::{check::Checker, load::removals::unless_removed},
    model::{Item, Members, Part, PartyRow},
    syntax::{
        document::{Node, Section},
        keys,
    },
};

pub(super) fn line(checker: &mut Checker<'_>, line: &Node) -> Vec<Part> {
    line.one_or_more().iter().filter_map(|node| unless_removed(checker, |checker| line_part(checker, node))).collect()
}

pub(super) fn party(checker: &mut Checker<'_>, party: &Node) -> Vec<PartyRow> {
    party.one_or_more().iter().filter_map(|node| unless_removed(checker, |checker| party_row(checker, node))).collect()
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
