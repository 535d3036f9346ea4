//! Marking each figure with what to ask `explain` for, and with the dice to roll for it.

use super::cells::{Setting, parts_of};
use crate::{
    diagnostic::{one_line, printable},
    dice::Arithmetic,
    evaluate::{Evaluator, Frame},
    model::{AddedTo, Bound, Each, Formula, Function, Item, Op, Type, Value, ValueId},
};
use serde::Serialize;
use std::ops::Range;

/// A figure, or the words between two.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Piece {
    text: String,
    explain: Option<String>,
    roll: Option<String>,
}

/// The member that a formula reads of a family, or `none`.
pub(super) fn member_of(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Value {
    if let Op::Member(_, key) | Op::Index(_, key) = &formula.op { evaluator.evaluate(key, frame) } else { Value::None }
}

/// An entry's text in pieces, or none if it has no figure.
pub(super) fn pieces(evaluator: &Evaluator<'_>, item: &Item, frame: &Frame<'_>, setting: Setting<'_>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for part in item.content.iter().flat_map(parts_of) {
        let shown = evaluator.look(part, frame);
        if shown.is_none() {
            continue;
        }
        let figure = if let Op::Call(Function::Signed, inner) = &part.op { &inner[0] } else { part };
        let is_signed =
            !std::ptr::eq(figure, part) || part.named_value().is_some_and(|id| evaluator.ruleset[id].signed);
        let added_to = match &item.roll {
            AddedTo::Dice(dice) => Some(dice),
            AddedTo::Usual if is_signed => setting.roll,
            AddedTo::Usual | AddedTo::Nothing => None,
        };
        let value = evaluator.look(figure, frame);
        let is_figure = figure.as_constant().is_none() && (value.dice().is_some() || figure.named_value().is_some());
        pieces.push(Piece {
            text: printable(&evaluator.ruleset.show_as(part, &shown)),
            explain: if is_figure { target(evaluator, figure, frame, setting.each) } else { None },
            roll: roll(&value, &evaluator.given(added_to, frame)),
        });
    }
    if pieces.iter().any(|piece| piece.explain.is_some() || piece.roll.is_some()) { pieces } else { vec![] }
}

pub(super) fn of_value(evaluator: &Evaluator<'_>, id: ValueId, member: &Value, result: &Value) -> Piece {
    Piece {
        text: one_line(&evaluator.ruleset.show_value(id, result)),
        explain: name_of(evaluator, id, member).or_else(|| Some(evaluator.ruleset[id].about.id.clone())),
        roll: roll(result, &Value::None),
    }
}

/// Dice are rolled as they are, and a number with the dice that it is added to.
fn roll(figure: &Value, added_to: &Value) -> Option<String> {
    if let Value::Dice(dice) = figure {
        return Some(dice.to_string());
    }
    figure.number()?.whole()?;
    let total = added_to.dice()?.binary(Arithmetic::Add, figure.dice()?).ok()?;
    Some(total.to_string())
}

/// A formula that gives the same figure outside the sheet.
fn target(evaluator: &Evaluator<'_>, figure: &Formula, frame: &Frame<'_>, each: Option<&Each>) -> Option<String> {
    if let Some(id) = figure.named_value()
        && let Some(name) = name_of(evaluator, id, &member_of(evaluator, figure, frame))
    {
        return Some(name);
    }
    let mut names = Vec::new();
    find_names(figure, figure, &mut names);
    names.sort_by_key(|(place, _)| place.start);
    names.dedup();
    let source = &figure.span.source.text;
    let mut rest = figure.span.range();
    let mut text = String::new();
    for (place, name) in names {
        text += source.get(rest.start..place.start)?;
        text +=
            &if name == Bound::Index { (frame.index + 1).to_string() } else { member_text(evaluator, frame, each?) };
        rest.start = place.end;
    }
    let text = one_line(&(text + source.get(rest)?));
    // An entry's `when` can vouch for a formula that would be refused on its own.
    evaluator.ruleset.formula("value", &text, &Type::Any).is_ok().then_some(text)
}

/// `hit_points` or `score.str`, unless the family has that option twice.
fn name_of(evaluator: &Evaluator<'_>, id: ValueId, member: &Value) -> Option<String> {
    let ruleset = evaluator.ruleset;
    let family = &ruleset[id].about.id;
    if member.is_none() {
        return Some(family.clone());
    }
    let option = member.option()?;
    let Type::Option(kinds) = &ruleset[id].each.as_ref()?.ty else { return None };
    let key = &ruleset[option].about.id;
    if ruleset[id].kind().is_none()
        && let Value::Map(members) = evaluator.value(id, None)
        && members.entries.iter().filter(|(other, _)| other.option() == Some(option)).count() > 1
    {
        return None;
    }
    Some(if kinds.len() > 1 {
        format!("{family}['{}']", ruleset.qualified(option))
    } else if key.starts_with(|c: char| c.is_ascii_digit()) {
        format!("{family}['{key}']")
    } else {
        format!("{family}.{key}")
    })
}

/// Where a formula names the member or its position.
fn find_names(whole: &Formula, part: &Formula, found: &mut Vec<(Range<usize>, Bound)>) {
    if let Op::Bound(name @ (Bound::Member | Bound::Index)) = part.op
        && whole.span.contains(&part.span)
    {
        found.push((part.span.range(), name));
    }
    for inner in part.parts() {
        find_names(whole, inner, found);
    }
}

fn member_text(evaluator: &Evaluator<'_>, frame: &Frame<'_>, each: &Each) -> String {
    let position = frame.index + 1;
    match (each.kind, frame.member) {
        (Some(kind), _) => format!("options({})[{position}]", evaluator.ruleset[kind].about.id),
        (None, Value::Number(number)) => format!("({number})"),
        (None, _) => format!("({})[{position}]", each.source.text()),
    }
}
