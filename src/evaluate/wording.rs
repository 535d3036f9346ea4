//! Formulas in words, for messages and explanations.

use super::{Evaluator, Frame};
use crate::{
    diagnostic::one_line,
    dice::Comparison,
    model::{Bound, ChoiceSet, Formula, Function, Op, Value},
};

/// Whether a formula can be worked out outside any `for`.
fn stands_alone(formula: &Formula) -> bool {
    !formula.contains(&|op| matches!(op, Op::Bound(Bound::Local(_))))
}

/// Whether a formula just reads something.
pub(super) fn is_reading(formula: &Formula) -> bool {
    let reads = matches!(
        formula.op,
        Op::Choice(_)
            | Op::Value(_)
            | Op::Member(..)
            | Op::Field(..)
            | Op::Index(..)
            | Op::Column(..)
            | Op::Bound(_)
            | Op::Circumstance(_)
            | Op::Times(..)
            | Op::TimesOf(..)
            | Op::OfKind(..)
            | Op::Named(..)
    );
    reads && stands_alone(formula)
}

/// The readings in the branches that are taken, from left to right.
pub(super) fn readings<'f>(evaluator: &Evaluator<'_>, formula: &'f Formula, frame: &Frame<'_>) -> Vec<&'f Formula> {
    let parts = match &formula.op {
        _ if is_reading(formula) => return vec![formula],
        Op::If(parts) if stands_alone(&parts[0]) => {
            let [test, yes, no] = &**parts;
            [test]
                .into_iter()
                .chain(evaluator.holds(Some(test), &frame.quiet()).map(|holds| if holds { yes } else { no }))
                .collect()
        }
        // Only the whole of a look-up is worth showing, not the table or family that it looks in.
        Op::Index(_, key) | Op::Member(_, key) => vec![&**key],
        _ => formula.parts(),
    };
    parts.into_iter().flat_map(|part| readings(evaluator, part, frame)).collect()
}

/// A formula with what it reads replaced by the values.
pub(crate) fn filled_in(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> String {
    const LONGEST: usize = 60;
    let mut readings = readings(evaluator, formula, frame);
    readings.sort_by_key(|reading| reading.span.range().start);
    let source = &formula.span.source.text;
    let mut rest = formula.span.range();
    let mut text = String::new();
    for reading in readings {
        let range = reading.span.range();
        let value = evaluator.evaluate(reading, &frame.quiet());
        let shown = evaluator.ruleset.show(&value);
        if range.start < rest.start
            || !formula.span.contains(&reading.span)
            || shown.len() > LONGEST
            || matches!(value, Value::Table(_))
        {
            continue;
        }
        text += &source[rest.start..range.start];
        text += &match value {
            Value::List(_) | Value::Map(_) if value.parts() == 0 => "[]".into(),
            Value::List(_) | Value::Map(_) => format!("[{shown}]"),
            _ => shown,
        };
        rest.start = range.end;
    }
    one_line(&(text + &source[rest]))
}

/// A figure that a test wants to be at least so much, and that much.
fn minimum(test: &Formula) -> Option<(&Formula, &Formula)> {
    match &test.op {
        Op::Compare(Comparison::AtLeast, figure, least)
            if is_reading(figure) && !matches!(figure.op, Op::Times(..)) =>
        {
            Some((figure, least))
        }
        _ => None,
    }
}

/// A requirement as a player would say it, with how the character stands.
pub(super) fn requirement(evaluator: &Evaluator<'_>, test: &Formula, frame: &Frame<'_>) -> String {
    let ruleset = evaluator.ruleset;
    // Every part is put in words, even one that an earlier part guards against.
    let frame = &frame.quiet();
    let words = |part| requirement(evaluator, part, frame);
    let text = |part| evaluator.text(part, frame);
    match &test.op {
        Op::Times(option, answers, true) if answers.is_empty() => ruleset[*option].about.name.clone(),
        Op::Times(option, answers, true) => {
            format!("{} ({})", ruleset[*option].about.name, answers.iter().map(text).collect::<Vec<_>>().join(", "))
        }
        Op::Call(Function::Not, parts) if let [inner @ Formula { op: Op::Times(..), .. }] = &parts[..] => {
            format!("you not to have {}", words(inner))
        }

        Op::And(a, b) => format!("{} and {}", words(a), words(b)),
        Op::Or(a, b) => format!("{} or {}", words(a), words(b)),
        _ if let Some((figure, least)) = minimum(test) => {
            format!("{} {} (it is {})", ruleset.label(figure), text(least), text(figure))
        }
        _ => format!("`{}`", test.text()),
    }
}

/// A requirement without how the character stands, for when the finished figures would mislead.
pub(super) fn need(evaluator: &Evaluator<'_>, test: &Formula, frame: &Frame<'_>) -> String {
    fn has_minimum(test: &Formula) -> bool {
        match &test.op {
            Op::And(a, b) | Op::Or(a, b) => has_minimum(a) || has_minimum(b),
            _ => minimum(test).is_some(),
        }
    }
    if has_minimum(test) { format!("`{}`", test.text()) } else { requirement(evaluator, test, frame) }
}

/// The entry that an option lacks, if a formula looks one up in its field and finds none.
pub(crate) fn missing_entry(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Option<String> {
    let frame = &frame.quiet();
    if let Op::Index(target, key) = &formula.op
        && let Op::Field(owner, _) = &target.op
        && stands_alone(formula)
        && evaluator.evaluate(formula, frame).is_none()
        && let [Some(owner), Some(key)] = [owner, key].map(|part| evaluator.evaluate(part, frame).option())
    {
        let ruleset = evaluator.ruleset;
        let [owner, key] = [owner, key].map(|option| &ruleset[option].about.name);
        return Some(format!("{owner} has no {} (`{}`) for {key}", ruleset.label(target), target.text()));
    }
    formula.parts().into_iter().find_map(|part| missing_entry(evaluator, part, frame))
}

/// The answers to some choices, in words: `race = dwarf, scores.con = 18`.
pub(crate) fn circumstances(evaluator: &Evaluator<'_>, choices: &ChoiceSet) -> String {
    let ruleset = evaluator.ruleset;
    let mut parts = Vec::new();
    for &id in ruleset.schedule.order.iter().filter(|&&id| choices.contains(id)) {
        let name = &ruleset[id].about.id;
        match evaluator.decision(id) {
            Value::None | Value::Unknown => {}
            Value::Map(map) => {
                let given = map.entries.iter().filter(|(_, entry)| entry.is_there());
                parts.extend(given.map(|(key, entry)| format!("{name}.{} = {}", ruleset.key(key), ruleset.key(entry))));
            }
            decision => parts.push(format!("{name} = {}", ruleset.key(decision))),
        }
    }
    if parts.is_empty() { "any choices".into() } else { parts.join(", ") }
}
