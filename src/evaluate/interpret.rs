//! Working out a formula. Whatever depends on an open choice is unknown.
//!
//! An operation either finds a value that stands somewhere ([`look`]), makes a new one ([`evaluate`]), or is a test ([`truth`]).
//! Each of the three takes any formula, and passes on those of the other two. So an operation that [`evaluate`] hands to
//! [`look`] needs an arm there, or the two would hand it back and forth.
//!
//! [`look`] is a ladder, the commonest operations first: [`operand`] takes `a[b]`, [`field_or_name`] `a.b`, [`at_hand`] a name that
//! needs no work, [`find`] any other name, and [`find_further`] the rest.

use super::{
    Evaluator, Frame, grants, history, holdings, lookups, reading, repetition::repetition, scratch::Scratch, takings,
};
use crate::{
    diagnostic::{Diagnostic, Fault},
    dice::{Arithmetic, Comparison},
    limits,
    model::{Bound, Circle, Formula, Function, Gives, KindId, Op, Value, operations},
    number::Number,
};
use std::borrow::Cow;

/// A formula's result, lent from the ruleset, the frame, the cache or else the scratch.
#[inline(never)]
pub(super) fn look<'a>(
    evaluator: &'a Evaluator<'_>,
    formula: &'a Formula,
    frame: &Frame<'a>,
    scratch: &'a Scratch,
) -> &'a Value {
    operand(evaluator, formula, frame, scratch)
}

/// As [`look`], in line. Most operands are a name, its field, or an entry of that, and those are read without a call.
#[inline(always)]
fn operand<'a>(
    evaluator: &'a Evaluator<'_>,
    formula: &'a Formula,
    frame: &Frame<'a>,
    scratch: &'a Scratch,
) -> &'a Value {
    match &formula.op {
        Op::Member(family, key) => lookups::member(evaluator, *family, key_of(evaluator, key, frame, scratch)),
        Op::Index(target, key) => {
            let value = key_of(evaluator, key, frame, scratch);
            let entry = field_or_name(evaluator, target, frame, scratch).entry(value);
            entry.unwrap_or_else(|| lookups::missing(evaluator, target, key, value, frame))
        }
        _ => field_or_name(evaluator, formula, frame, scratch),
    }
}

/// What stands between brackets. It is nearly always the member in hand.
#[inline(always)]
fn key_of<'a>(evaluator: &'a Evaluator<'_>, key: &'a Formula, frame: &Frame<'a>, scratch: &'a Scratch) -> &'a Value {
    if let Op::Bound(Bound::Member) = key.op { frame.member } else { look(evaluator, key, frame, scratch) }
}

#[inline(always)]
fn field_or_name<'a>(
    evaluator: &'a Evaluator<'_>,
    formula: &'a Formula,
    frame: &Frame<'a>,
    scratch: &'a Scratch,
) -> &'a Value {
    match &formula.op {
        Op::Field(owner, accesses) => {
            lookups::field(evaluator, name(evaluator, owner, frame, scratch), accesses, frame, scratch)
        }
        _ => name(evaluator, formula, frame, scratch),
    }
}

#[inline(always)]
fn name<'a>(evaluator: &'a Evaluator<'_>, formula: &'a Formula, frame: &Frame<'a>, scratch: &'a Scratch) -> &'a Value {
    match at_hand(evaluator, formula, frame) {
        Some(value) => value,
        None => find(evaluator, formula, frame, scratch),
    }
}

/// What a name stands for, if that takes no work.
#[inline(always)]
pub(super) fn at_hand<'a>(evaluator: &'a Evaluator<'_>, formula: &'a Formula, frame: &Frame<'a>) -> Option<&'a Value> {
    match &formula.op {
        Op::Choice(choice) if frame.circle == Circle::NONE => evaluator.cache.ready(choice.index()),
        Op::Constant(value) => Some(value),
        Op::Bound(bound) => frame.named(*bound),
        _ => None,
    }
}

#[inline(never)]
fn find<'a>(evaluator: &'a Evaluator<'_>, formula: &'a Formula, frame: &Frame<'a>, scratch: &'a Scratch) -> &'a Value {
    match &formula.op {
        Op::Value(id) => evaluator.value(*id, None),
        Op::Choice(choice) if frame.circle == Circle::NONE => evaluator.choice(*choice),
        Op::Choice(choice) => reading::read(evaluator, *choice, frame, scratch),
        Op::Member(..) | Op::Index(..) | Op::Field(..) => look(evaluator, formula, frame, scratch),
        _ => find_further(evaluator, formula, frame, scratch),
    }
}

#[inline(never)]
fn find_further<'a>(
    evaluator: &'a Evaluator<'_>,
    formula: &'a Formula,
    frame: &Frame<'a>,
    scratch: &'a Scratch,
) -> &'a Value {
    match &formula.op {
        Op::Column(row, at) => lookups::column(look(evaluator, row, frame, scratch), *at),
        Op::Taken(kind) => scratch.lend(holdings::of_kind(evaluator, *kind, frame)),
        Op::Otherwise(first, fallback) => match look(evaluator, first, frame, scratch) {
            Value::None => look(evaluator, fallback, frame, scratch),
            first => first,
        },
        Op::If(parts) => match truth(evaluator, &parts[0], frame) {
            Some(holds) => look(evaluator, &parts[if holds { 1 } else { 2 }], frame, scratch),
            None => &Value::Unknown,
        },
        Op::Named(result, steps) if evaluator.meter.spend(*steps, &result.span) => {
            crate::with_stack(|| look(evaluator, result, frame, scratch))
        }
        Op::Named(..) => &Value::Unknown,
        _ => scratch.keep(evaluate(evaluator, formula, frame)),
    }
}

/// A formula's result, to keep.
pub(super) fn evaluate(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Value {
    match &formula.op {
        Op::Constant(value) => value.clone(),
        Op::Bound(bound) => bound_value(*bound, frame),
        Op::Arithmetic(operation, a, b) => arithmetic(evaluator, *operation, [a, b], formula, frame),
        Op::Circumstance(circumstance) => takings::read(evaluator, *circumstance, frame),
        Op::Earlier(inner, vantage) => history::look_back(evaluator, inner, *vantage, frame),
        Op::Times(option, answers, yes_or_no) => holdings::times(evaluator, *option, answers, *yes_or_no, frame),
        Op::TimesOf(option, _, yes_or_no) => holdings::times_of(evaluator, option, *yes_or_no, frame),
        Op::Kit(own, grants) => grants::kit(evaluator, own, grants, frame),
        Op::OfKind(list, kind) => of_kind(evaluator, list, *kind, frame),
        Op::Template(parts) => template(evaluator, parts, formula, frame),
        Op::Repeat(repeat) => repetition(evaluator, repeat, None, formula, frame),
        Op::Call(total @ (Function::Reduce(Arithmetic::Add) | Function::CountYes), operands)
            if let Op::Repeat(repeat) = &operands[0].op
                && let Gives::List = repeat.gives =>
        {
            repetition(evaluator, repeat, Some(*total), formula, frame)
        }
        Op::Compare(..) | Op::And(..) | Op::Or(..) | Op::Is(..) | Op::Call(Function::Not | Function::In, _) => {
            truth(evaluator, formula, frame).into()
        }
        Op::Call(..) | Op::List(_) | Op::Map(..) | Op::Pool(_) | Op::Group(..) => apply(evaluator, formula, frame),
        Op::Choice(_)
        | Op::Value(_)
        | Op::Member(..)
        | Op::Field(..)
        | Op::Index(..)
        | Op::Column(..)
        | Op::Taken(_)
        | Op::Otherwise(..)
        | Op::If(_)
        | Op::Named(..) => copy(evaluator, formula, frame),
    }
}

#[inline(never)]
fn copy(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Value {
    look(evaluator, formula, frame, &Scratch::default()).clone()
}

#[inline(never)]
fn bound_value(bound: Bound, frame: &Frame<'_>) -> Value {
    frame.named(bound).map_or_else(|| Number::count(frame.index + 1).into(), Value::clone)
}

/// Whether a test holds, if that is known.
#[inline(never)]
pub(super) fn truth(evaluator: &Evaluator<'_>, test: &Formula, frame: &Frame<'_>) -> Option<bool> {
    match &test.op {
        Op::Compare(comparison, a, b) => compare(evaluator, *comparison, a, b, test, frame),
        Op::And(a, b) => either(evaluator, false, a, b, frame),
        Op::Or(a, b) => either(evaluator, true, a, b, frame),
        Op::Call(Function::Not, operands) => not(evaluator, &operands[0], frame),
        Op::Call(Function::In, operands) => is_in(evaluator, operands, frame),
        Op::Is(option, kind) => is_of_kind(evaluator, option, *kind, frame),
        _ => yes_or_no(evaluator, test, frame),
    }
}

#[inline(never)]
fn compare(
    evaluator: &Evaluator<'_>,
    comparison: Comparison,
    a: &Formula,
    b: &Formula,
    test: &Formula,
    frame: &Frame<'_>,
) -> Option<bool> {
    let scratch = (Scratch::default(), Scratch::default());
    let a = operand(evaluator, a, frame, &scratch.0);
    let b = operand(evaluator, b, frame, &scratch.1);
    if let Value::List(_) = a
        && !evaluator.meter.spend(a.size(), &test.span)
    {
        return None;
    }
    operations::compare(comparison, a, b)
}

#[inline(never)]
fn not(evaluator: &Evaluator<'_>, test: &Formula, frame: &Frame<'_>) -> Option<bool> {
    truth(evaluator, test, frame).map(|truth| !truth)
}

#[inline(never)]
fn is_in(evaluator: &Evaluator<'_>, operands: &[Formula], frame: &Frame<'_>) -> Option<bool> {
    let [item, collection] = operands else { return None };
    let scratch = (Scratch::default(), Scratch::default());
    let item = operand(evaluator, item, frame, &scratch.0);
    let collection = operand(evaluator, collection, frame, &scratch.1);
    if let Value::List(items) = collection {
        evaluator.meter.count(items.len() / 4);
    }
    operations::contains(collection, item)
}

#[inline(never)]
fn is_of_kind(evaluator: &Evaluator<'_>, option: &Formula, kind: KindId, frame: &Frame<'_>) -> Option<bool> {
    match look(evaluator, option, frame, &Scratch::default()) {
        Value::Unknown => None,
        option => Some(option.option().is_some_and(|option| evaluator.ruleset[option].kind == kind)),
    }
}

#[inline(never)]
fn yes_or_no(evaluator: &Evaluator<'_>, test: &Formula, frame: &Frame<'_>) -> Option<bool> {
    look(evaluator, test, frame, &Scratch::default()).truth()
}

/// `or` with `true` and `and` with `false`. An unknown first test may be the guard of the second, which then cannot fault.
#[inline(never)]
fn either(evaluator: &Evaluator<'_>, deciding: bool, a: &Formula, b: &Formula, frame: &Frame<'_>) -> Option<bool> {
    match truth(evaluator, a, frame) {
        Some(first) if first == deciding => Some(deciding),
        Some(_) => truth(evaluator, b, frame),
        None => truth(evaluator, b, &frame.quiet()).filter(|&second| second == deciding),
    }
}

#[inline(never)]
fn arithmetic(
    evaluator: &Evaluator<'_>,
    operation: Arithmetic,
    [a, b]: [&Formula; 2],
    formula: &Formula,
    frame: &Frame<'_>,
) -> Value {
    let scratch = (Scratch::default(), Scratch::default());
    let a = operand(evaluator, a, frame, &scratch.0);
    let b = operand(evaluator, b, frame, &scratch.1);
    if let (Value::Number(a), Value::Number(b)) = (a, b) {
        return operation.apply(*a, *b).map_or_else(|fault| fail(evaluator, fault, formula, frame), Value::Number);
    }
    if !evaluator.meter.spend(a.size() + b.size(), &formula.span) {
        return Value::Unknown;
    }
    operations::arithmetic(operation, a, b).unwrap_or_else(|fault| fail(evaluator, fault, formula, frame))
}

#[inline(never)]
fn apply(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Value {
    let paid = |part| {
        let value = evaluator.look(part, frame);
        let entries =
            if let Value::Range(range) = &*value { range.size().min(limits::FAMILY) } else { value.items().len() };
        if evaluator.meter.spend(entries as u64, &formula.span) { value } else { Cow::Borrowed(&Value::Unknown) }
    };
    match operations::apply(&formula.op, &paid, &evaluator.meter.work) {
        Some(Ok(value)) => paid_for(evaluator, value, formula),
        Some(Err(fault)) => fail(evaluator, fault, formula, frame),
        None => Value::Unknown,
    }
}

/// Lists share their entries, so what is built is charged by its whole size, or it could double at each step.
pub(super) fn paid_for(evaluator: &Evaluator<'_>, value: Value, formula: &Formula) -> Value {
    if evaluator.meter.spend(value.size(), &formula.span) { value } else { Value::Unknown }
}

#[inline(never)]
fn of_kind(evaluator: &Evaluator<'_>, list: &Formula, kind: KindId, frame: &Frame<'_>) -> Value {
    let list = evaluator.look(list, frame);
    let Value::List(items) = &*list else { return list.into_owned() };
    evaluator.meter.count(items.len());
    let mut own = Vec::with_capacity(items.len());
    for item in items.iter() {
        if item.option().is_none_or(|option| evaluator.ruleset[option].kind == kind) {
            own.push(item.clone());
        }
    }
    Value::List(own.into())
}

/// Text with an unknown part shows `?` there, and an absent part shows nothing.
#[inline(never)]
fn template(evaluator: &Evaluator<'_>, parts: &[Formula], formula: &Formula, frame: &Frame<'_>) -> Value {
    let mut text = String::new();
    for part in parts {
        let value = evaluator.look(part, frame);
        if evaluator.meter.spend(value.size(), &part.span) && !value.is_none() {
            text += &evaluator.ruleset.show_as(part, &value);
        }
        if text.len() > limits::TEXT_BYTES {
            return evaluator.fault(Diagnostic::limit("bytes in a text", limits::TEXT_BYTES).at(&formula.span), frame);
        }
    }
    text.as_str().into()
}

/// Places a fault at its formula, with the values that led to it.
#[cold]
pub(super) fn fail(evaluator: &Evaluator<'_>, fault: Fault, formula: &Formula, frame: &Frame<'_>) -> Value {
    let inputs = formula.parts().into_iter().filter(|part| part.as_constant().is_none());
    let values: Vec<_> =
        inputs.take(3).map(|part| format!("`{}` is {}", part.text(), evaluator.text(part, frame))).collect();
    evaluator.fault(fault.label(&formula.span, values.join(", ")), frame)
}
