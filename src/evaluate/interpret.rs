//! Working out a formula. Whatever depends on an open choice is unknown.

use super::{Evaluator, Frame, grants, history, holdings, reading, repetition::repetition, takings};
use crate::{
    diagnostic::{Code, Diagnostic, Fault},
    dice::Arithmetic,
    limits,
    model::{Access, Bound, Circle, Formula, Function, Gives, KindId, Op, Value, ValueId, operations},
    number::Number,
};
use std::borrow::Cow;

#[inline(always)]
pub(super) fn look<'a>(evaluator: &'a Evaluator<'_>, formula: &'a Formula, frame: &Frame<'a>) -> Cow<'a, Value> {
    match at_hand(evaluator, formula, frame) {
        Some(value) => Cow::Borrowed(value),
        None if let Op::Field(target, accesses) = &formula.op => field(evaluator, target, accesses, frame),
        None => work_out(evaluator, formula, frame),
    }
}

#[inline(never)]
fn bound_value<'a>(bound: Bound, frame: &Frame<'a>) -> Cow<'a, Value> {
    frame.named(bound).map_or_else(|| Cow::Owned(Number::count(frame.index + 1).into()), Cow::Borrowed)
}

/// Each arm is one call that is not inlined, so that this is no more than a jump.
fn work_out<'a>(evaluator: &'a Evaluator<'_>, formula: &'a Formula, frame: &Frame<'a>) -> Cow<'a, Value> {
    match &formula.op {
        Op::Constant(value) => Cow::Borrowed(value),
        Op::Bound(bound) => bound_value(*bound, frame),
        Op::Choice(choice) => reading::read(evaluator, *choice, frame),
        Op::Value(id) => value(evaluator, *id),
        Op::Member(family, key) => member(evaluator, *family, key, frame),
        Op::Field(target, accesses) => field(evaluator, target, accesses, frame),
        Op::Index(target, key) => index(evaluator, target, key, frame),
        Op::Column(row, at) => column(evaluator, row, *at, frame),
        Op::Otherwise(first, fallback) => otherwise(evaluator, first, fallback, frame),
        Op::Named(result, steps) => named(evaluator, result, *steps, frame),
        Op::If(parts) => branch(evaluator, parts, frame),
        Op::Compare(..) | Op::And(..) | Op::Or(..) | Op::Is(..) | Op::Call(Function::Not | Function::In, _) => {
            yes_or_no(evaluator, formula, frame)
        }
        Op::Arithmetic(..) => arithmetic(evaluator, formula, frame),

        Op::Taken(kind) => holdings::of_kind(evaluator, *kind, frame),
        Op::Times(..)
        | Op::TimesOf(..)
        | Op::Kit(..)
        | Op::Circumstance(_)
        | Op::Earlier(..)
        | Op::OfKind(..)
        | Op::Repeat(_)
        | Op::Template(_)
        | Op::Call(..)
        | Op::List(_)
        | Op::Map(..)
        | Op::Pool(_)
        | Op::Group(..) => make(evaluator, formula, frame),
    }
}

/// The operations that make a new value of some size.
#[inline(never)]
fn make<'a>(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Cow<'a, Value> {
    Cow::Owned(match &formula.op {
        Op::Circumstance(circumstance) => takings::read(evaluator, *circumstance, frame),
        Op::Earlier(inner, vantage) => history::look_back(evaluator, inner, *vantage, frame),
        Op::TimesOf(option, _, yes_or_no) => holdings::times_of(evaluator, option, *yes_or_no, frame),
        Op::Kit(own, grants) => grants::kit(evaluator, own, grants, frame),
        Op::OfKind(list, kind) => of_kind(evaluator, list, *kind, frame),
        Op::Repeat(repeat) => repetition(evaluator, repeat, None, formula, frame),
        Op::Template(parts) => template(evaluator, parts, formula, frame),
        Op::Times(option, answers, yes_or_no) => holdings::times(evaluator, *option, answers, *yes_or_no, frame),
        Op::Call(total @ (Function::Reduce(Arithmetic::Add) | Function::CountYes), operands)
            if let Op::Repeat(repeat) = &operands[0].op
                && let Gives::List = repeat.gives =>
        {
            repetition(evaluator, repeat, Some(*total), formula, frame)
        }
        _ => apply(evaluator, formula, frame),
    })
}

#[inline(never)]
fn value<'a>(evaluator: &'a Evaluator<'_>, id: ValueId) -> Cow<'a, Value> {
    Cow::Borrowed(evaluator.value(id, None))
}

#[inline(never)]
fn branch<'a>(evaluator: &'a Evaluator<'_>, [test, yes, no]: &'a [Formula; 3], frame: &Frame<'a>) -> Cow<'a, Value> {
    match truth(evaluator, test, frame) {
        Some(holds) => look(evaluator, if holds { yes } else { no }, frame),
        None => Cow::Borrowed(&Value::Unknown),
    }
}

#[inline(never)]
fn yes_or_no<'a>(evaluator: &Evaluator<'_>, test: &Formula, frame: &Frame<'_>) -> Cow<'a, Value> {
    Cow::Owned(truth(evaluator, test, frame).into())
}

/// Whether a test holds, if that is known.
pub(super) fn truth(evaluator: &Evaluator<'_>, test: &Formula, frame: &Frame<'_>) -> Option<bool> {
    match &test.op {
        Op::Compare(comparison, a, b) => {
            let a = look(evaluator, a, frame);
            let b = look(evaluator, b, frame);
            if let Value::List(_) = &*a
                && !evaluator.meter.spend(a.size(), &test.span)
            {
                return None;
            }
            operations::compare(*comparison, &a, &b)
        }
        Op::And(a, b) => either(evaluator, false, a, b, frame),
        Op::Or(a, b) => either(evaluator, true, a, b, frame),
        Op::Call(Function::Not, operands) => truth(evaluator, &operands[0], frame).map(|truth| !truth),
        Op::Call(Function::In, operands) => {
            let item = look(evaluator, &operands[0], frame);
            let collection = look(evaluator, &operands[1], frame);
            evaluator.meter.count(collection.items().len() / 4);
            operations::contains(&collection, &item)
        }
        Op::Is(option, kind) => match &*look(evaluator, option, frame) {
            Value::Unknown => None,
            option => Some(option.option().is_some_and(|option| evaluator.ruleset[option].kind == *kind)),
        },
        _ => look(evaluator, test, frame).truth(),
    }
}

/// `or` with `true` and `and` with `false`. An unknown first test may be the guard of the second, which then cannot fault.
fn either(evaluator: &Evaluator<'_>, deciding: bool, a: &Formula, b: &Formula, frame: &Frame<'_>) -> Option<bool> {
    match truth(evaluator, a, frame) {
        Some(first) if first == deciding => Some(deciding),
        Some(_) => truth(evaluator, b, frame),
        None => truth(evaluator, b, &frame.quiet()).filter(|&second| second == deciding),
    }
}

#[inline(never)]
fn otherwise<'a>(
    evaluator: &'a Evaluator<'_>,
    first: &'a Formula,
    fallback: &'a Formula,
    frame: &Frame<'a>,
) -> Cow<'a, Value> {
    let first = look(evaluator, first, frame);
    if first.is_none() { look(evaluator, fallback, frame) } else { first }
}

#[inline(never)]
fn member<'a>(evaluator: &'a Evaluator<'_>, family: ValueId, key: &'a Formula, frame: &Frame<'a>) -> Cow<'a, Value> {
    let member = at_hand(evaluator, key, frame).map_or_else(|| work_out(evaluator, key, frame).option(), Value::option);
    Cow::Borrowed(member.map_or(&Value::Unknown, |member| evaluator.value(family, Some(member))))
}

/// Most fields are read of an option that is at hand, which needs no more than a reference.
#[inline(never)]
fn field<'a>(
    evaluator: &'a Evaluator<'_>,
    target: &'a Formula,
    accesses: &'a [(KindId, Access)],
    frame: &Frame<'a>,
) -> Cow<'a, Value> {
    match at_hand(evaluator, target, frame) {
        Some(target) => access(evaluator, target, accesses, frame),
        None => field_of_result(evaluator, target, accesses, frame),
    }
}

/// What a name stands for, if that takes no work.
#[inline(always)]
fn at_hand<'a>(evaluator: &'a Evaluator<'_>, formula: &'a Formula, frame: &Frame<'a>) -> Option<&'a Value> {
    match &formula.op {
        Op::Bound(bound) => frame.named(*bound),
        Op::Constant(value) => Some(value),
        Op::Choice(choice) if frame.circle == Circle::NONE => evaluator.cache.ready(choice.index()),
        Op::Value(id) => evaluator.cache.ready(evaluator.ruleset.slot(*id, None)),
        _ => None,
    }
}

#[inline(never)]
fn field_of_result<'a>(
    evaluator: &'a Evaluator<'_>,
    target: &'a Formula,
    accesses: &'a [(KindId, Access)],
    frame: &Frame<'a>,
) -> Cow<'a, Value> {
    match look(evaluator, target, frame) {
        Cow::Borrowed(target) => access(evaluator, target, accesses, frame),
        Cow::Owned(target) => Cow::Owned(access(evaluator, &target, accesses, frame).into_owned()),
    }
}

#[inline(always)]
fn access<'a>(
    evaluator: &'a Evaluator<'_>,
    target: &'a Value,
    accesses: &[(KindId, Access)],
    frame: &Frame<'a>,
) -> Cow<'a, Value> {
    let Some(option) = target.option() else { return Cow::Borrowed(target) };
    let own = &evaluator.ruleset[option];
    match accesses.iter().find(|(kind, _)| *kind == own.kind).map(|(_, access)| access) {
        None => Cow::Borrowed(&Value::None),
        Some(Access::Field(at)) => {
            let field = evaluator.ruleset.field(option, *at);
            field.as_constant().map_or_else(|| field_formula(evaluator, field, target, frame), Cow::Borrowed)
        }
        Some(Access::Parameter(namesake)) => reading::parameter(evaluator, target, *namesake, frame),
        Some(Access::Grants) => Cow::Owned(grants::listed(evaluator, target, option, frame)),
        Some(Access::Id) => text(&own.about.id),
        Some(Access::Name) => text(&own.about.name),
        Some(Access::Description) => text(&own.about.description),
    }
}

#[inline(never)]
fn text<'a>(text: &str) -> Cow<'a, Value> {
    Cow::Owned(text.into())
}

#[inline(never)]
fn field_formula<'a>(
    evaluator: &'a Evaluator<'_>,
    field: &'a Formula,
    owner: &'a Value,
    frame: &Frame<'a>,
) -> Cow<'a, Value> {
    let frame = &frame.inside(owner);
    if !evaluator.meter.spend(field.cost(), &field.span) {
        return Cow::Borrowed(&Value::Unknown);
    }
    let depth = evaluator.meter.fields.get();
    if depth > 2 * limits::CHAIN {
        return Cow::Owned(endless(evaluator, field, frame));
    }
    evaluator.meter.fields.set(depth + 1);
    let result = crate::with_stack(|| look(evaluator, field, frame));
    evaluator.meter.fields.set(depth);
    result
}

#[inline(never)]
fn named<'a>(evaluator: &'a Evaluator<'_>, result: &'a Formula, steps: u64, frame: &Frame<'a>) -> Cow<'a, Value> {
    if !evaluator.meter.spend(steps, &result.span) {
        return Cow::Borrowed(&Value::Unknown);
    }
    crate::with_stack(|| look(evaluator, result, frame))
}

#[inline(never)]
fn index<'a>(evaluator: &'a Evaluator<'_>, target: &'a Formula, key: &'a Formula, frame: &Frame<'a>) -> Cow<'a, Value> {
    match at_hand(evaluator, key, frame) {
        Some(value) => entry(evaluator, target, key, value, frame),
        None => entry(evaluator, target, key, &work_out(evaluator, key, frame), frame),
    }
}

#[inline(always)]
fn entry<'a>(
    evaluator: &'a Evaluator<'_>,
    target: &'a Formula,
    key: &Formula,
    value: &Value,
    frame: &Frame<'a>,
) -> Cow<'a, Value> {
    match look(evaluator, target, frame) {
        Cow::Borrowed(collection) if let Some(found) = collection.entry(value) => Cow::Borrowed(found),
        collection => Cow::Owned(
            collection.entry(value).cloned().unwrap_or_else(|| missing(evaluator, target, key, value, frame)),
        ),
    }
}

#[inline(never)]
fn column<'a>(evaluator: &'a Evaluator<'_>, row: &'a Formula, at: usize, frame: &Frame<'a>) -> Cow<'a, Value> {
    match look(evaluator, row, frame) {
        absent if !absent.is_there() => absent,
        Cow::Borrowed(row) => Cow::Borrowed(row.part(at)),
        Cow::Owned(row) => Cow::Owned(row.part(at).clone()),
    }
}

#[inline(never)]
fn arithmetic<'a>(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Cow<'a, Value> {
    let Op::Arithmetic(operation, a, b) = &formula.op else { return Cow::Borrowed(&Value::Unknown) };
    let a = look(evaluator, a, frame);
    let b = look(evaluator, b, frame);
    let are_numbers = matches!((&*a, &*b), (Value::Number(_), Value::Number(_)));
    if !are_numbers && !evaluator.meter.spend(a.size() + b.size(), &formula.span) {
        return Cow::Borrowed(&Value::Unknown);
    }
    Cow::Owned(
        operations::arithmetic(*operation, &a, &b).unwrap_or_else(|fault| fail(evaluator, fault, formula, frame)),
    )
}

#[inline(never)]
fn apply(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Value {
    let operand = |part| {
        let value = look(evaluator, part, frame);
        let entries =
            if let Value::Range(range) = &*value { range.size().min(limits::FAMILY) } else { value.items().len() };
        if evaluator.meter.spend(entries as u64, &formula.span) { value } else { Cow::Borrowed(&Value::Unknown) }
    };
    match operations::apply(&formula.op, &operand, &evaluator.meter.work) {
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
    let list = look(evaluator, list, frame);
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
        let value = look(evaluator, part, frame);
        if evaluator.meter.spend(value.size(), &part.span) && !value.is_none() {
            text += &evaluator.ruleset.show_as(part, &value);
        }
        if text.len() > limits::TEXT_BYTES {
            return evaluator.fault(Diagnostic::limit("bytes in a text", limits::TEXT_BYTES).at(&formula.span), frame);
        }
    }
    text.as_str().into()
}

#[cold]
fn endless(evaluator: &Evaluator<'_>, field: &Formula, frame: &Frame<'_>) -> Value {
    let error =
        Diagnostic::new(Code::Limit, "this reads options that are inside one another without end").at(&field.span);
    evaluator.fault(error.help("an option holds itself by `default`; remove it from that default"), frame)
}

#[cold]
fn missing(evaluator: &Evaluator<'_>, target: &Formula, key: &Formula, value: &Value, frame: &Frame<'_>) -> Value {
    let shown = evaluator.ruleset.show(value);
    let error = |what: &str| {
        Diagnostic::new(Code::FailedLookup, format!("`{}` has no {what} for {shown}", target.text()))
            .label(&key.span, format!("this is {shown}"))
    };
    let fault = match &*look(evaluator, target, frame) {
        Value::Table(table) if value.number().is_some_and(|key| key.whole().is_none()) => error("row")
            .help("round the number first, with `floor(...)`")
            .label(&table.span, "its rows are whole numbers"),
        Value::Table(table) if table.has_gaps() => error("row")
            .label(&table.span, format!("its rows cover {}, with gaps", table.covers()))
            .help("add a row, or keep the number out of the gaps; a d66 is `d6 * 10 + d6`"),
        Value::Table(table) => error("row")
            .label(&table.span, format!("its rows cover {}", table.covers()))
            .help("add a row; or leave an end row open, as in `\"..5\"` or `\"9+\"`; or add a rule that keeps the number within the table"),
        Value::List(items) => {
            error("entry").help(format!("entries are counted from 1, and this list has {}", items.len()))
        }
        _ => error("entry").help("test for it first, with `in`"),
    };
    evaluator.fault(fault, frame)
}

/// Places a fault at its formula, with the values that led to it.
#[cold]
pub(super) fn fail(evaluator: &Evaluator<'_>, fault: Fault, formula: &Formula, frame: &Frame<'_>) -> Value {
    let inputs = formula.parts().into_iter().filter(|part| part.as_constant().is_none());
    let values: Vec<_> =
        inputs.take(3).map(|part| format!("`{}` is {}", part.text(), evaluator.text(part, frame))).collect();
    evaluator.fault(fault.label(&formula.span, values.join(", ")), frame)
}
