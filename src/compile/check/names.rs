//! What the names in a formula stand for, and what an unknown one was meant to be.

use super::{Checked, Checker, FUNCTIONS, circumstances, invalid, named};
use crate::{
    diagnostic::{Code, Diagnostic, Span, words},
    model::{Global, KindId, Op, Rulebook, Type, Value},
    number::Number,
};

pub(super) fn name(checker: &mut Checker<'_>, name: &str, span: &Span, hint: &Type) -> Checked {
    let book = checker.book;
    if let Some((op, ty)) = checker.scope.read(name, span) {
        checker.log.describe(span, None, || format!("`{name}`: {}", book.describe(&ty)));
        return (op, ty);
    }
    if let Some(at) = checker.expansion.input(book, name) {
        return named::input(checker, at, hint);
    }
    if let Some(&global) = book.names.get(name) {
        checker.log.refer_to_global(span, book, global);
        return match global {
            Global::Choice(choice) => (Op::Choice(choice), book[choice].ty.clone()),
            Global::Value(value) => (Op::Value(value), book[value].ty.clone()),
            Global::Table(table) => (Op::Constant(book.tables[table].2.clone()), book.tables[table].1.clone()),
        };
    }
    match name {
        "true" | "false" => (Op::Constant(Value::Bool(name == "true")), Type::Bool),
        "none" => (Op::Constant(Value::None), Type::None),
        "unlimited" => (Op::Constant(Number::UNLIMITED.into()), Type::Number),
        _ if checker.excused => invalid(),
        _ if book.kind_ids.contains_key(name) => all_of(checker, name, span),
        _ if let Some(circumstance) = circumstances::read(checker, name, span) => circumstance,
        _ => {
            offer_names(checker, name);
            let error = unknown(checker, name, span, hint);
            checker.fail(error)
        }
    }
}

/// The kind that a name means, if nothing else has that name.
pub(super) fn bare_kind(checker: &Checker<'_>, name: &str) -> Option<KindId> {
    let kind = *checker.book.kind_ids.get(name)?;
    (!checker.excused && !checker.knows(name)).then_some(kind)
}

/// The options of a kind, as a list.
pub(super) fn all_of(checker: &mut Checker<'_>, kind: &str, span: &Span) -> Checked {
    let kind = checker.log.kind(checker.book, kind, span);
    kind.map_or_else(invalid, |kind| (Op::Constant(checker.book[kind].all.clone()), Type::of_kind(kind).list()))
}

fn offer_names(Checker { book, log, scope, expansion, .. }: &mut Checker<'_>, name: &str) {
    log.offer(name, expansion.inputs(book).iter().map(|input| (input, "an input of this formula")));
    log.offer(name, book.formulas.iter().map(|formula| (&formula.about.id, formula.example())));
    log.offer(name, scope.names().map(|(known, ty)| (known, book.describe(ty))));
    log.offer(name, book.names.iter().map(|(known, &global)| (known, book.summary(global))));
    if scope.taken.is_some() {
        log.offer(name, circumstances::NAMES);
    }
    log.offer(name, book.kinds.iter().map(|kind| (&kind.about.id, "a kind of option")));
    log.offer(name, FUNCTIONS.iter().map(|function| (function.name, function.meaning)));
}

fn unknown(checker: &mut Checker<'_>, name: &str, span: &Span, hint: &Type) -> Diagnostic {
    let book = checker.book;
    let error = Diagnostic::new(Code::UnknownName, format!("nothing is called `{name}`"))
        .label(span, "not a value, choice or table");
    if matches!(hint.present(), Type::Option(kinds) if !book.options_named(kinds, name).is_empty()) {
        return error.did_you_mean(&format!("'{name}'"));
    }
    if let Some(removal) = book.removal_from(&["value", "choice", "table", "budget"], name) {
        return error.label(removal, "it is removed here").help("replace this formula in the overlay too");
    }
    if let Some(&id) = book.formula_names.get(name) {
        return error.help(format!("it is a named formula, so write it like `{}`", book.formulas[id].example()));
    }
    if !checker.log.can_compare(book.names.len()) {
        return error.help("check the spelling");
    }
    if let Some(whole) = field_named(checker, name) {
        return error.did_you_mean(&whole);
    }
    match &members_named(book, name)[..] {
        [] => {}
        [only] => return error.did_you_mean(only),
        [likeliest, others @ ..] => {
            let help = format!("did you mean `{likeliest}`? Or else {}", words::quoted(others, "or"));
            return error.did_you_mean(likeliest).help(help);
        }
    }
    match name {
        "index" => error.help(
            "`index` is known only in a list choice, under an `each` that goes through a list, and in an option's choices, requirements and effects",
        ),
        "taking" | "parent" if checker.scope.taken.is_none() => error.help(format!("`{name}` is known only in an option's choices, requirements and effects")),
        "L" | "l" => error.help("to drop the lowest die, write `4d6dl1` or `4d6 drop lowest`"),
        "H" | "h" => error.help("to drop the highest die, write `4d6dh1` or `4d6 drop highest`"),
        "yes" => error.did_you_mean("true"),
        "no" => error.did_you_mean("false"),
        _ if book.names.is_empty() && book.kinds.is_empty() => {
            error.help("dice are written like `d20`, `3d6+2` or `4d6kh3`")
        }
        _ => with_nearest(checker, error, name),
    }
}

/// `option.field`, if a name is a field of an option that the surroundings give.
fn field_named(checker: &Checker<'_>, name: &str) -> Option<String> {
    let has_it = |&kind: &KindId| checker.book[kind].fields.iter().any(|field| field.about.id == name);
    let (owner, _) =
        checker.scope.names().find(|(_, ty)| matches!(ty, Type::Option(kinds) if kinds.iter().any(has_it)))?;
    Some(format!("{owner}.{name}"))
}

/// `family.option` for the likeliest few families that have a member of a name.
fn members_named(book: &Rulebook, name: &str) -> Vec<String> {
    const MOST: usize = 3;
    let name = words::loose(name);
    let member = |family: &str, kind: Option<KindId>| {
        let option = *book[kind?].lookup.get(&name)?.first()?;
        Some(format!("{family}.{}", book[option].about.id))
    };
    // Of several, the likeliest is a number that the others are worked out from.
    let mut values: Vec<_> = book.values.iter().filter(|value| value.kind().is_some()).collect();
    values.sort_by_key(|value| {
        (*value.member_type() == Type::Dice, !value.formula.contains(&|op| matches!(op, Op::Choice(_))))
    });
    let of_values = values.iter().filter_map(|value| member(&value.about.id, value.kind()));
    let of_choices = book.choice_ids().filter_map(|id| member(&book[id].about.id, book[id].shape.kind()));
    of_values.chain(of_choices).take(MOST).collect()
}

fn with_nearest(
    Checker { book, log, scope, expansion, .. }: &Checker<'_>,
    error: Diagnostic,
    name: &str,
) -> Diagnostic {
    let kinds = book.kinds.iter().map(|kind| &kind.about);
    let defined = book.names.values().map(|&global| book.about(global)).chain(kinds);
    let mut unused = defined.clone().filter(|about| !log.is_used(about));
    let circumstances = scope.taken.iter().flat_map(|_| circumstances::NAMES).map(|(known, _)| known);
    let inputs = expansion.inputs(book).iter().map(String::as_str);
    let nearby = scope
        .names()
        .map(|(known, _)| known)
        .chain(inputs)
        .chain(["true", "false", "none", "unlimited"])
        .chain(circumstances);
    // Of two that are as near, one that nothing has used yet is the likelier.
    let nearest = [
        words::nearest(name, unused.clone().map(|about| about.id.as_str())),
        words::nearest(name, defined.map(|about| about.id.as_str()).chain(nearby)),
    ];
    let Some(near) = nearest.into_iter().flatten().min_by_key(|near| strsim::osa_distance(name, near)) else {
        let id = words::loose(name);
        if expansion.is_inside() {
            return error.help(format!("add `{id}` to the formula's `inputs`, or define it, as in `[value.{id}]`"));
        }
        return error.help(format!("define it, as in `[value.{id}]`; an option's id goes in single quotes"));
    };
    // The definition is shown only if nothing has used it, since then it may be the misspelt one.
    let suspect = unused.find(|about| about.id == near);
    error.did_you_mean(near).label_if(suspect.map(|about| &about.span), format!("`{near}` is defined here"))
}
