//! To the game's rules, a character's own copy of an option is that option: whoever may use a long sword may use theirs.
//!
//! The comparisons are rewritten as they are checked, so rules without such copies are evaluated as they always were.

use super::Typed;
use crate::model::{Formula, Function, Op, Rulebook, Type, Value};

/// Two sides of a comparison, each with its copies made originals. One that names a copy means that copy alone.
pub(super) fn compared(book: &Rulebook, sides: [Typed; 2]) -> [Formula; 2] {
    let is_lenient = sides.iter().all(|(formula, ty)| may_hold_copy(book, ty) && !names_copy(book, formula));
    sides.map(|(formula, _)| if is_lenient { with_originals(book, formula) } else { formula })
}

/// What is looked for among an option's answers.
pub(super) fn sought(book: &Rulebook, formula: Formula, ty: &Type) -> Formula {
    if may_hold_copy(book, ty) && !names_copy(book, &formula) { with_originals(book, formula) } else { formula }
}

fn may_hold_copy(book: &Rulebook, ty: &Type) -> bool {
    match ty.present() {
        Type::List(entry) => may_hold_copy(book, entry),
        Type::Option(kinds) => {
            book.own_options.iter().any(|own| own.original.is_some() && kinds.contains(&book[own.option].kind))
        }
        _ => false,
    }
}

fn names_copy(book: &Rulebook, formula: &Formula) -> bool {
    let is_own = |value: &Value| book.own_options.iter().any(|own| Some(own.option) == value.option());
    formula.contains(&|op| matches!(op, Op::Constant(value) if is_own(value) || value.items().iter().any(is_own)))
}

fn with_originals(book: &Rulebook, formula: Formula) -> Formula {
    if formula.as_constant().is_some() {
        return formula;
    }
    let span = formula.span.clone();
    let pairs = book.own_options.iter().filter_map(|own| Some((own.option.into(), own.original?.into())));
    let originals = Formula::constant(Value::map(pairs.collect(), None), &span);
    Formula { op: Op::Call(Function::Original, vec![formula, originals]), span }
}
