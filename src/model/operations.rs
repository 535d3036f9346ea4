//! What operators and functions do to values. Loading uses these to fold constants, and the
//! evaluator for the rest. An operand that is unknown, or of no use, gives an unknown result.

use super::{Formula, Op, Value};
use crate::{
    diagnostic::{Code, Diagnostic, Fault},
    dice::{Arithmetic, Comparison, Dice, Modifier, Select, Sides, Unary, Work, signed},
    limits,
    number::{Interval, Number, Rounding},
};

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Function {
    Not,
    CompareDice(Comparison),
    Unary(Unary),
    /// Combines the entries of a list: `sum`, `min`, `max`.
    Reduce(Arithmetic),
    Count,
    CountYes,
    /// `any` with `true`, `all` with `false`.
    Decided(bool),
    Highest,
    Lowest,
    Mean,
    Sides,
    Remainder,
    Swapped,
    Power,
    Sorted,
    Distinct,
    First,
    List,
    /// Makes one list of a list of lists.
    Join,
    Signed,
    In,
    Through,
    /// An option or a list, with a character's own copies replaced as a map says.
    Original,
}

type Outcome = Result<Value, Fault>;

#[inline(always)]
pub(crate) fn arithmetic(operation: Arithmetic, a: &Value, b: &Value) -> Outcome {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => operation.apply(*a, *b).map(Value::Number),
        _ => lists_or_dice(operation, a, b),
    }
}

fn lists_or_dice(operation: Arithmetic, a: &Value, b: &Value) -> Outcome {
    match (a, b) {
        (Value::List(a), Value::List(b)) => list(a.iter().chain(b.iter()).cloned().collect()),
        _ => a.dice().zip(b.dice()).map_or(Ok(Value::Unknown), |(a, b)| a.binary(operation, b).map(Value::from)),
    }
}

#[inline(always)]
pub(crate) fn compare(test: Comparison, a: &Value, b: &Value) -> Option<bool> {
    match (a, b, test) {
        (Value::Number(a), Value::Number(b), _) => Some(test.holds(a, b)),
        (.., Comparison::Equal) => a.equals(b),
        (.., Comparison::Unequal) => a.equals(b).map(|equal| !equal),
        _ => None,
    }
}

/// Dice that give 1 when the comparison holds and 0 when it does not.
fn compare_dice(test: Comparison, a: &Value, b: &Value) -> Outcome {
    match (a.number().zip(b.number()), a.dice().zip(b.dice())) {
        (Some((a, b)), _) => Ok(i64::from(test.holds(a, b)).into()),
        (_, Some((a, b))) => a.compare(test, b).map(Value::from),
        _ => Ok(Value::Unknown),
    }
}

fn list(items: Vec<Value>) -> Outcome {
    match items.len() > limits::FAMILY {
        true => Err(Diagnostic::limit("entries in a list", limits::FAMILY)),
        false => Ok(Value::List(items.into())),
    }
}

/// The entries of a list, a map or a range, as a list.
pub(crate) fn entries(source: &Value) -> Outcome {
    match source {
        Value::List(_) => Ok(source.clone()),
        Value::Map(map) => Ok(map.entries.iter().map(|(_, value)| value.clone()).collect()),
        Value::Range(range) if range.size() > limits::FAMILY => {
            Err(Diagnostic::limit("entries in a list", limits::FAMILY))
        }
        Value::Range(range) => Ok((range.low..=range.high).map(Value::from).collect()),
        _ => Ok(Value::Unknown),
    }
}

/// Three-valued `any` (with `true`) and `all` (with `false`).
pub(crate) fn decided(deciding: bool, truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(!deciding);
    for truth in truths {
        match truth {
            Some(truth) if truth == deciding => return Some(deciding),
            Some(_) => {}
            None => result = None,
        }
    }
    result
}

#[inline(always)]
pub(crate) fn contains(collection: &Value, item: &Value) -> Option<bool> {
    match (collection, item) {
        (Value::Range(range), Value::Number(number)) => Some(range.contains(*number)),
        (Value::Table(table), Value::Number(number)) => Some(table.get(*number).is_some()),
        (Value::List(items), _) => is_among(items, item),
        (Value::Map(map), Value::Option(_)) => {
            map.get(item).map_or(Some(false), |entry| (!entry.is_unknown()).then(|| !entry.is_none()))
        }
        (Value::None, _) | (_, Value::None) => Some(false),
        _ => None,
    }
}

#[inline(never)]
fn is_among(items: &[Value], item: &Value) -> Option<bool> {
    decided(true, items.iter().map(|entry| entry.equals(item)))
}

fn call(function: Function, first: &Value, second: &Value, work: &mut Work) -> Outcome {
    Ok(match (function, first) {
        (Function::In, _) => contains(second, first).into(),
        (Function::Swapped, _) => swapped(first, &entries(second)?),
        (Function::Original, _) => original(first, second),
        (Function::Not, _) => first.truth().map(|truth| !truth).into(),
        (Function::CompareDice(test), _) => compare_dice(test, first, second)?,
        (Function::Unary(operation), Value::Number(number)) => operation.apply(*number)?.into(),
        (Function::Unary(operation), Value::Dice(dice)) => dice.clone().unary(operation)?.into(),
        (Function::Signed, Value::None) => Value::None,
        (Function::Signed, Value::Number(number)) => signed(number).as_str().into(),
        (Function::Signed, Value::Dice(dice)) => signed(dice).as_str().into(),
        (Function::Highest | Function::Lowest | Function::Mean, Value::Number(_)) => first.clone(),
        (Function::Highest, Value::Dice(dice)) => dice.extremes(work)?.1.into(),
        (Function::Lowest, Value::Dice(dice)) => dice.extremes(work)?.0.into(),
        (Function::Mean, Value::Dice(dice)) => dice.mean(work)?.into(),
        (Function::Sides, _) if let Some(dice) = first.dice() => dice.sides()?.into(),
        (Function::Highest, Value::Range(range)) => range.highest().into(),
        (Function::Lowest, Value::Range(range)) => range.lowest().into(),
        (Function::Highest, Value::Table(table)) => table.covers().highest().into(),
        (Function::Lowest, Value::Table(table)) => table.covers().lowest().into(),
        (Function::Power, Value::Number(a)) if let Value::Number(b) = second => a.power(*b)?.into(),
        (Function::Remainder, Value::Number(a)) if let Value::Number(b) = second => {
            a.minus(a.over(*b)?.rounded(Rounding::Down).times(*b)?)?.into()
        }
        (Function::Through, Value::Number(low)) if let Value::Number(high) = second => {
            let open = |end: Number| if end < Number::ZERO { i64::MIN } else { i64::MAX };
            let whole = |end: Number, rounding| end.rounded(rounding).whole().unwrap_or(open(end));
            Value::Range(Interval { low: whole(*low, Rounding::Up), high: whole(*high, Rounding::Down) })
        }
        (Function::List, _) => entries(first)?,
        (_, Value::List(items)) => of_list(function, items)?,
        (_, Value::Map(_) | Value::Range(_)) => of_list(function, entries(first)?.items())?,
        _ => Value::Unknown,
    })
}

#[cold]
fn original(value: &Value, originals: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(|item| original(item, originals)).collect(),
        Value::Option(_) => originals.entry(value).unwrap_or(value).clone(),
        _ => value.clone(),
    }
}

fn swapped(one: &Value, pair: &Value) -> Value {
    match contains(pair, one) {
        None => Value::Unknown,
        Some(false) => one.clone(),
        Some(true) => pair.items().iter().find(|other| other.equals(one) != Some(true)).unwrap_or(one).clone(),
    }
}

fn of_list(function: Function, items: &[Value]) -> Outcome {
    let empty = |name: &str| {
        Fault::new(Code::FailedLookup, format!("an empty list has no {name}"))
            .help("put a fallback in the list, as in `max([0] + list)`")
    };
    let reduce = |operation: Arithmetic| match (items.split_first(), operation) {
        (Some((first, rest)), _) => {
            rest.iter().try_fold(first.clone(), |so_far, item| arithmetic(operation, &so_far, item))
        }
        (None, Arithmetic::Add) => Ok(0.into()),
        (None, _) => Err(empty(operation.symbol())),
    };
    Ok(match function {
        Function::First => items.first().cloned().unwrap_or(Value::None),
        Function::Decided(deciding) => decided(deciding, items.iter().map(Value::truth)).into(),
        _ if items.iter().any(Value::is_unknown) => Value::Unknown,
        Function::Join => self::list(items.iter().flat_map(Value::items).cloned().collect())?,
        Function::Reduce(operation) => reduce(operation)?,
        Function::Highest => reduce(Arithmetic::Max)?,
        Function::Lowest => reduce(Arithmetic::Min)?,
        Function::Mean if items.is_empty() => return Err(empty("mean")),
        Function::Mean => {
            arithmetic(Arithmetic::Divide, &reduce(Arithmetic::Add)?, &Number::count(items.len()).into())?
        }
        Function::Count => Number::count(items.len()).into(),
        Function::CountYes => Number::count(items.iter().filter(|item| item.truth() == Some(true)).count()).into(),
        Function::Sorted | Function::Distinct => {
            let mut items = items.to_vec();
            items.sort_by_cached_key(Value::rank);
            if function == Function::Distinct {
                items.dedup_by_key(|item| item.rank());
            }
            Value::List(items.into())
        }
        _ => Value::Unknown,
    })
}

/// A modifier's number, which is `None` while it is unknown.
fn amount(value: &Value) -> Result<Option<i64>, Fault> {
    let fractional = |number| {
        Fault::new(Code::BadDice, format!("a dice modifier needs a whole number, not {number}"))
            .help("round it with `floor(...)`")
    };
    value.number().map(|number| number.whole().ok_or_else(|| fractional(number))).transpose()
}

fn pool(
    count: &Value,
    sides: &Sides<Value>,
    modifiers: &[(Modifier, Option<Value>)],
    label: Option<&String>,
) -> Outcome {
    let sides = sides.map(Value::dice).transpose();
    let mut amounts = Vec::new();
    for (modifier, value) in modifiers {
        match value.as_ref().map(amount).transpose()? {
            Some(None) => return Ok(Value::Unknown),
            known => amounts.push((*modifier, known.flatten())),
        }
    }
    count
        .dice()
        .zip(sides)
        .map_or(Ok(Value::Unknown), |(count, sides)| Dice::pool(count, sides, amounts, label.cloned()).map(Value::from))
}

fn group(items: &[Value], selects: &[(Select, Value)]) -> Outcome {
    let selects = selects.iter().map(|(select, value)| Ok(amount(value)?.map(|amount| (*select, amount))));
    let known =
        items.iter().map(Value::dice).collect::<Option<_>>().zip(selects.collect::<Result<Option<_>, Fault>>()?);
    known.map_or(Ok(Value::Unknown), |(items, selects)| Dice::group(items, selects).map(Value::from))
}

/// What an operator or a function gives, with `operand` to work out each of its parts. An operation that reads
/// the character, or that looks at only some of its parts, gives nothing here.
pub(crate) fn apply<'v>(
    op: &'v Op,
    operand: &dyn Fn(&'v Formula) -> Cow<'v, Value>,
    work: &RefCell<Work>,
) -> Option<Outcome> {
    let owned = |part| operand(part).into_owned();
    Some(match op {
        Op::Arithmetic(operation, a, b) => arithmetic(*operation, &operand(a), &operand(b)),
        Op::Compare(test, a, b) => Ok(compare(*test, &operand(a), &operand(b)).into()),
        Op::Call(function, arguments) => {
            let argument = |at: usize| arguments.get(at).map_or(Cow::Borrowed(&Value::Unknown), operand);
            call(*function, &argument(0), &argument(1), &mut work.borrow_mut())
        }
        Op::Named(result, _) => Ok(owned(result)),
        Op::List(items) => list(items.iter().map(owned).collect()),
        Op::Map(entries, otherwise) => {
            let entries = entries.iter().map(|(key, entry)| (key.clone(), owned(entry)));
            Ok(Value::map(entries.collect(), otherwise.clone()))
        }
        Op::Pool(dice) => {
            let sides = dice.sides.map(owned);
            let modifiers: Vec<_> =
                dice.modifiers.iter().map(|(modifier, amount)| (*modifier, amount.as_ref().map(owned))).collect();
            pool(&operand(&dice.count), &sides, &modifiers, dice.label.as_ref())
        }
        Op::Group(items, selects) => {
            let items: Vec<_> = items.iter().map(owned).collect();
            let selects: Vec<_> = selects.iter().map(|(select, amount)| (*select, owned(amount))).collect();
            group(&items, &selects)
        }
        Op::Constant(_)
        | Op::Choice(_)
        | Op::Value(_)
        | Op::Member(..)
        | Op::Bound(_)
        | Op::Field(..)
        | Op::Index(..)
        | Op::Column(..)
        | Op::And(..)
        | Op::Or(..)
        | Op::Otherwise(..)
        | Op::If(_)
        | Op::Is(..)
        | Op::OfKind(..)
        | Op::Times(..)
        | Op::TimesOf(..)
        | Op::Kit(..)
        | Op::Taken(_)
        | Op::Repeat(_)
        | Op::Template(_)
        | Op::Circumstance(_)
        | Op::Earlier(..) => return None,
    })
}

/// The result of an operator or a function whose operands are all known without a character. One that would
/// cost time or memory that no limit counts at load gives nothing, and is left to the evaluator.
pub(crate) fn fold(formula: &Formula, known: &dyn Fn(&Formula) -> Option<Value>) -> Option<Outcome> {
    const LONGEST: usize = 100;
    let is_small = |value: &Value| match (&formula.op, value) {
        (Op::Call(Function::In, _), _) => true,
        (Op::Call(..), Value::Range(_) | Value::Table(_)) => false,
        _ => value.items().len() <= LONGEST,
    };
    let is_known = Cell::new(true);
    let operand = |part: &Formula| {
        let value = if is_known.get() { known(part).filter(is_small) } else { None };
        is_known.set(value.is_some());
        Cow::Owned(value.unwrap_or(Value::Unknown))
    };
    let outcome = apply(&formula.op, &operand, &RefCell::new(Work { left: 0 }))?;
    let is_costly = matches!((&formula.op, &outcome), (Op::Call(..), Err(fault)) if fault.kind() == Code::Limit);
    (is_known.get() && !is_costly).then_some(outcome)
}
