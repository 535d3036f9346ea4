//! Reading a part of something: a member of a family, a field of an option, an entry of a table, a map or a list.

use super::{Evaluator, Frame, grants, interpret::evaluate, reading, scratch::Scratch};
use crate::{
    diagnostic::{Code, Diagnostic},
    limits,
    model::{Access, Formula, KindId, OptionId, Value, ValueId},
};

#[inline(always)]
pub(super) fn member<'a>(evaluator: &'a Evaluator<'_>, family: ValueId, key: &Value) -> &'a Value {
    match key.option() {
        Some(member) if evaluator.ruleset.has_member(family, member) => evaluator.value(family, Some(member)),
        Some(_) | None => &Value::Unknown,
    }
}

#[inline(always)]
pub(super) fn field<'a>(
    evaluator: &'a Evaluator<'_>,
    owner: &'a Value,
    accesses: &[(KindId, Access)],
    frame: &Frame<'a>,
    scratch: &'a Scratch,
) -> &'a Value {
    let Some(option) = owner.option() else { return owner };
    if let [(kind, Access::Field(at)), ..] = accesses
        && *kind == evaluator.ruleset[option].kind
        && let Some(plain) = evaluator.ruleset.field(option, *at).as_constant()
    {
        return plain;
    }
    any_field(evaluator, owner, option, accesses, frame, scratch)
}

#[inline(never)]
fn any_field<'a>(
    evaluator: &'a Evaluator<'_>,
    owner: &'a Value,
    option: OptionId,
    accesses: &[(KindId, Access)],
    frame: &Frame<'a>,
    scratch: &'a Scratch,
) -> &'a Value {
    let own = evaluator.ruleset[option].kind;
    let Some((_, access)) = accesses.iter().find(|(kind, _)| *kind == own) else { return &Value::None };
    let about = &evaluator.ruleset[option].about;
    scratch.keep(match access {
        Access::Parameter(namesake) => return scratch.lend(reading::parameter(evaluator, owner, *namesake, frame)),
        Access::Field(at) if let Some(plain) = evaluator.ruleset.field(option, *at).as_constant() => return plain,
        Access::Field(at) => field_formula(evaluator, evaluator.ruleset.field(option, *at), &frame.inside(owner)),
        Access::Grants => grants::listed(evaluator, owner, option, frame),
        Access::Id => about.id.as_str().into(),
        Access::Name => about.name.as_str().into(),
        Access::Description => about.description.as_str().into(),
    })
}

fn field_formula(evaluator: &Evaluator<'_>, field: &Formula, frame: &Frame<'_>) -> Value {
    if !evaluator.meter.spend(field.cost(), &field.span) {
        return Value::Unknown;
    }
    let depth = evaluator.meter.fields.get();
    if depth > 2 * limits::CHAIN {
        return endless(evaluator, field, frame);
    }
    evaluator.meter.fields.set(depth + 1);
    let result = crate::with_stack(|| evaluate(evaluator, field, frame));
    evaluator.meter.fields.set(depth);
    result
}

pub(super) fn column(row: &Value, at: usize) -> &Value {
    if row.is_there() { row.part(at) } else { row }
}

#[cold]
fn endless(evaluator: &Evaluator<'_>, field: &Formula, frame: &Frame<'_>) -> Value {
    let error =
        Diagnostic::new(Code::Limit, "this reads options that are inside one another without end").at(&field.span);
    evaluator.fault(error.help("an option holds itself by `default`; remove it from that default"), frame)
}

#[cold]
pub(super) fn missing(
    evaluator: &Evaluator<'_>,
    target: &Formula,
    key: &Formula,
    value: &Value,
    frame: &Frame<'_>,
) -> &'static Value {
    let shown = evaluator.ruleset.show(value);
    let error = |what: &str| {
        Diagnostic::new(Code::FailedLookup, format!("`{}` has no {what} for {shown}", target.text()))
            .label(&key.span, format!("this is {shown}"))
    };
    let fault = match evaluate(evaluator, target, frame) {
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
    evaluator.fault(fault, frame);
    &Value::Unknown
}
