//! Operators and `if`.

use super::{Checked, Checker, Typed, invalid, mismatch, own, terms::adapts};
use crate::{
    diagnostic::{Code, Diagnostic},
    dice::{Arithmetic, Comparison, Unary},
    model::{Formula, Function, Op, Type, Value},
    syntax::expr::{Expr, Form, Operator},
};

pub(super) fn conditional(checker: &mut Checker<'_>, [test, yes, no]: &[Expr; 3], hint: &Type) -> Checked {
    let condition = checker.expect(test, &Type::Bool);
    let hint_or = |other: &Type| if *hint == Type::Any { other.clone() } else { hint.clone() };
    let (yes, no) = if adapts(checker, yes) {
        let no = checker.given(test, false, no, hint);
        (checker.given(test, true, yes, &hint_or(&no.1)), no)
    } else {
        let yes = checker.given(test, true, yes, hint);
        let hint = hint_or(&yes.1);
        (yes, checker.given(test, false, no, &hint))
    };
    let ty = checker.join(&yes.1, &no, "`then` and `else` must give the same sort of thing");
    (Op::If(Box::new([condition, yes.0, no.0])), ty)
}

/// Checks an operand that is a number or dice, and gives which.
pub(super) fn numeric(checker: &mut Checker<'_>, (formula, ty): Typed) -> Typed {
    if ty.fits(&Type::Dice) {
        return (formula, ty);
    }
    let wanted = if *ty.present() == Type::Dice { Type::Dice } else { Type::Number };
    (checker.fit((formula, ty), &wanted), Type::Any)
}

pub(super) fn unary(checker: &mut Checker<'_>, operation: Unary, operand: &Expr) -> Checked {
    let operand = checker.infer(operand, &Type::Number);
    let (operand, ty) = numeric(checker, operand);
    (Op::Call(Function::Unary(operation), vec![operand]), ty)
}

pub(super) fn binary(checker: &mut Checker<'_>, operator: Operator, left: &Expr, right: &Expr, hint: &Type) -> Checked {
    match operator {
        Operator::And => logic(checker, Op::And, left, true, right),
        Operator::Or => logic(checker, Op::Or, left, false, right),
        Operator::Arithmetic(Arithmetic::Add) => add(checker, left, right, hint),
        Operator::Arithmetic(operation) => {
            let (a, b) = pair(checker, left, right, hint);
            arithmetic(checker, operation, a, b)
        }
        Operator::Power => {
            let operands = [left, right].map(|operand| checker.expect(operand, &Type::Number));
            (Op::Call(Function::Power, operands.into()), Type::Number)
        }
        Operator::Compare(test) => compare(checker, test, left, right),
        Operator::In => (within(checker, left, right), Type::Bool),
        Operator::NotIn => {
            let within = Formula { op: within(checker, left, right), span: left.span.to(&right.span) };
            (Op::Call(Function::Not, vec![within]), Type::Bool)
        }
        Operator::Is => is(checker, left, right),
        Operator::Through => range(checker, left, right),
        Operator::Otherwise => otherwise(checker, left, right, hint),
    }
}

/// Checks two operands, each with the other's type as its hint.
fn pair(checker: &mut Checker<'_>, left: &Expr, right: &Expr, hint: &Type) -> (Typed, Typed) {
    if adapts(checker, left) && !adapts(checker, right) {
        let right = checker.infer(right, hint);
        return (checker.infer(left, &right.1), right);
    }
    let left = checker.infer(left, hint);
    let right = checker.infer(right, if matches!(hint, Type::List(_) | Type::Option(_)) { hint } else { &left.1 });
    (left, right)
}

/// `and` or `or`, whose right side is only reached when the left has the result `goes_on`.
fn logic(
    checker: &mut Checker<'_>,
    op: fn(Box<Formula>, Box<Formula>) -> Op,
    left: &Expr,
    goes_on: bool,
    right: &Expr,
) -> Checked {
    let first = checker.expect(left, &Type::Bool);
    let second = checker.given(left, goes_on, right, &Type::Bool);
    (op(first.into(), checker.fit(second, &Type::Bool).into()), Type::Bool)
}

/// `+` joins lists as well.
fn add(checker: &mut Checker<'_>, left: &Expr, right: &Expr, hint: &Type) -> Checked {
    let (a, b) = pair(checker, left, right, hint);
    match (a.1.present(), b.1.present()) {
        (Type::Any, Type::List(_)) => invalid(),
        (Type::List(_), _) => {
            if let Some((formula, ty)) = [&a, &b].into_iter().find(|(_, ty)| ty.is_maybe()) {
                return checker.fail(mismatch::may_be_none(checker.book, formula, ty));
            }
            let ty = checker.join(&a.1, &b, "`+` joins a list to another list; put a single entry in square brackets");
            (Op::Arithmetic(Arithmetic::Add, a.0.into(), b.0.into()), ty)
        }
        _ => arithmetic(checker, Arithmetic::Add, a, b),
    }
}

pub(super) fn arithmetic(checker: &mut Checker<'_>, operation: Arithmetic, a: Typed, b: Typed) -> Checked {
    let a = numeric(checker, a);
    let b = numeric(checker, b);
    let ty = match (a.1, b.1) {
        (Type::Any, _) | (_, Type::Any) => Type::Any,
        (Type::Dice, _) | (_, Type::Dice) => Type::Dice,
        _ => Type::Number,
    };
    (Op::Arithmetic(operation, a.0.into(), b.0.into()), ty)
}

fn range(checker: &mut Checker<'_>, left: &Expr, right: &Expr) -> Checked {
    let ends = [checker.expect(left, &Type::Number), checker.expect(right, &Type::Number)];
    if let [Some(low), Some(high)] = ends.each_ref().map(|end| end.as_constant().and_then(Value::number))
        && low > high
        && !checker.expansion.is_inside()
    {
        let message = format!("this range runs backwards, from {low} down to {high}");
        let error = Diagnostic::new(Code::BackwardsRange, message).at(&left.span.to(&right.span));
        return checker.fail(error.did_you_mean(&format!("{high}..{low}")));
    }
    (Op::Call(Function::Through, ends.into()), Type::Range)
}

fn otherwise(checker: &mut Checker<'_>, left: &Expr, right: &Expr, hint: &Type) -> Checked {
    let (a, b) = pair(checker, left, right, hint);
    let ty = checker.join(a.1.present(), &b, "the fallback must be the same sort of thing as what it stands in for");
    (Op::Otherwise(a.0.into(), b.0.into()), if a.1 == Type::Any { Type::Any } else { ty })
}

fn compare(checker: &mut Checker<'_>, test: Comparison, left: &Expr, right: &Expr) -> Checked {
    let (a, b) = pair(checker, left, right, &Type::Any);
    let is_equality = matches!(test, Comparison::Equal | Comparison::Unequal);
    if !is_equality && let Form::Binary(Operator::Compare(_), _, middle) = &left.form {
        let error = Diagnostic::new(Code::TypeMismatch, "comparisons cannot be chained").at(&left.span.to(&right.span));
        let mended = format!("{} and {} {} {}", left.span.text(), middle.span.text(), test.symbol(), right.span.text());
        return checker.fail(error.did_you_mean(&mended));
    }
    let types = [&a.1, &b.1];
    let has_dice = types.iter().any(|ty| *ty.present() == Type::Dice) && !types.contains(&&Type::None);
    if is_equality && !has_dice {
        return equality(checker, test, a, b);
    }
    let a = numeric(checker, a).0;
    let b = numeric(checker, b).0;
    if has_dice {
        (Op::Call(Function::CompareDice(test), vec![a, b]), Type::Dice)
    } else {
        (Op::Compare(test, a.into(), b.into()), Type::Bool)
    }
}

fn equality(checker: &mut Checker<'_>, test: Comparison, a: Typed, b: Typed) -> Checked {
    if !a.1.overlaps(&b.1) {
        let help = if matches!(a.1, Type::List(_)) {
            "to ask whether a list holds something, write `entry in list`"
        } else {
            "these two can never be equal"
        };
        checker.wrong_type(&b.0, &b.1, &checker.book.describe(a.1.present()), help);
    }
    let [a, b] = own::compared(checker.book, [a, b]);
    (Op::Compare(test, a.into(), b.into()), Type::Bool)
}

/// The type of what `in` can look for in a collection.
fn sought_in(collection: &Type) -> Option<Type> {
    match collection.present() {
        Type::Range | Type::Table(_) => Some(Type::Number),
        Type::List(key) | Type::Map(key, _) => Some((**key).clone()),
        Type::Any => Some(Type::Any),
        _ => None,
    }
}

fn within(checker: &mut Checker<'_>, item: &Expr, collection: &Expr) -> Op {
    let (item, collection) = if adapts(checker, collection) {
        let item = checker.infer(item, &Type::Any);
        let hint = item.1.clone().list();
        (item, checker.infer(collection, &hint))
    } else {
        let collection = checker.infer(collection, &Type::Any);
        (checker.infer(item, &sought_in(&collection.1).unwrap_or(Type::Any)), collection)
    };
    match sought_in(&collection.1) {
        None => {
            let help = "to compare two things, use `==`";
            checker.wrong_type(&collection.0, &collection.1, "a list, a range or a table", help);
        }
        Some(key) if !item.1.overlaps(&key) || (key == Type::Number && *item.1.present() == Type::Dice) => {
            checker.log.push(mismatch::between(checker.book, &item.0, &item.1, &key));
        }
        Some(_) => {}
    }
    Op::Call(Function::In, own::compared(checker.book, [item, collection]).into())
}

fn is(checker: &mut Checker<'_>, option: &Expr, kind: &Expr) -> Checked {
    let (formula, ty) = checker.infer(option, &Type::Any);
    let Some(name) = kind.as_name().filter(|name| *name != "none") else {
        let error = Diagnostic::new(Code::TypeMismatch, "`is` asks what kind an option is").at(&kind.span);
        return checker.fail(error.help("to compare two things, use `==` or `!=`"));
    };
    let Some(kind) = checker.log.kind(checker.book, name, &kind.span) else {
        checker.facts.vouch_for_all();
        return invalid();
    };
    if !ty.overlaps(&Type::of_kind(kind)) {
        checker.wrong_type(&formula, &ty, &format!("something that can be a {name}"), "this test can never hold");
    }
    (Op::Is(formula.into(), kind), Type::Bool)
}
