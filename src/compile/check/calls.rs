//! The functions of the language.

use super::{
    Checked, Checker, invalid,
    lists::{self, OfList, Run},
    mismatch, named, names,
    operators::{arithmetic, numeric, unary},
    terms,
};
use crate::{
    diagnostic::{Code, Diagnostic, words},
    dice::{Arithmetic, Unary},
    limits,
    model::{Formula, Function, Op, Type},
    number::Rounding,
    syntax::expr::{Expr, Form, Name},
};

pub(crate) struct Builtin {
    pub name: &'static str,
    does: Does,
    pub example: &'static str,
    pub meaning: &'static str,
}

#[derive(Clone, Copy)]
enum Does {
    /// The smallest or largest of several arguments, or of one list.
    Extreme(Arithmetic),
    OfList(OfList),
    Unary(Unary),
    Measure(Function),
    Sides,
    Remainder,
    Swapped,
    Fold,
    Signed,
    Has,
    Times,
    Taken,
    Options,
}

pub(crate) const FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "min",
        does: Does::Extreme(Arithmetic::Min),
        example: "min(a, b)",
        meaning: "The smallest of its arguments, or of a list.",
    },
    Builtin {
        name: "max",
        does: Does::Extreme(Arithmetic::Max),
        example: "max(a, b)",
        meaning: "The largest of its arguments, or of a list.",
    },
    Builtin {
        name: "sum",
        does: Does::OfList(OfList::Reduce(Arithmetic::Add)),
        example: "sum(x for x in list)",
        meaning: "The total of a list.",
    },
    Builtin {
        name: "count",
        does: Does::OfList(OfList::Count),
        example: "count(x for x in list if test)",
        meaning: "The number of entries; of a list of yes/no, the number that are yes.",
    },
    Builtin {
        name: "any",
        does: Does::OfList(OfList::Any),
        example: "any(test for x in list)",
        meaning: "Whether at least one entry is yes.",
    },
    Builtin {
        name: "all",
        does: Does::OfList(OfList::All),
        example: "all(test for x in list)",
        meaning: "Whether every entry is yes.",
    },
    Builtin { name: "abs", does: Does::Unary(Unary::Abs), example: "abs(a)", meaning: "The number without its sign." },
    Builtin {
        name: "floor",
        does: Does::Unary(Unary::Round(Rounding::Down)),
        example: "floor(a)",
        meaning: "Rounded down.",
    },
    Builtin { name: "ceil", does: Does::Unary(Unary::Round(Rounding::Up)), example: "ceil(a)", meaning: "Rounded up." },
    Builtin {
        name: "round",
        does: Does::Unary(Unary::Round(Rounding::Nearest)),
        example: "round(a)",
        meaning: "Rounded to the nearest whole number, halves up.",
    },
    Builtin {
        name: "remainder",
        does: Does::Remainder,
        example: "remainder(a, b)",
        meaning: "What is left when a is divided by b.",
    },
    Builtin {
        name: "highest",
        does: Does::Measure(Function::Highest),
        example: "highest(2d6)",
        meaning: "The highest result of dice, or the top of a range, list or table.",
    },
    Builtin {
        name: "lowest",
        does: Does::Measure(Function::Lowest),
        example: "lowest(2d6)",
        meaning: "The lowest result of dice, or the bottom of a range, list or table.",
    },
    Builtin {
        name: "mean",
        does: Does::Measure(Function::Mean),
        example: "mean(2d6)",
        meaning: "The average of dice or of a list.",
    },
    Builtin {
        name: "sides",
        does: Does::Sides,
        example: "sides(2d6)",
        meaning: "The number of sides of the dice in a roll.",
    },
    Builtin {
        name: "list",
        does: Does::OfList(OfList::List),
        example: "list(family)",
        meaning: "The entries of a family or a range, as a list.",
    },
    Builtin {
        name: "sorted",
        does: Does::OfList(OfList::Sorted),
        example: "sorted(list)",
        meaning: "The entries in rising order.",
    },
    Builtin {
        name: "distinct",
        does: Does::OfList(OfList::Distinct),
        example: "distinct(list)",
        meaning: "The entries in rising order, each once.",
    },
    Builtin {
        name: "first",
        does: Does::OfList(OfList::First),
        example: "first(list)",
        meaning: "The first entry, or `none`.",
    },
    Builtin {
        name: "swapped",
        does: Does::Swapped,
        example: "swapped(a, pair)",
        meaning: "The other one of a pair if a is in the pair, and otherwise a itself.",
    },
    Builtin {
        name: "fold",
        does: Does::Fold,
        example: "fold(total + x for x in list, total = 0)",
        meaning: "A running result, carried from each entry to the next.",
    },
    Builtin {
        name: "signed",
        does: Does::Signed,
        example: "signed(a)",
        meaning: "Text: the number with its plus or minus sign.",
    },
    Builtin {
        name: "has",
        does: Does::Has,
        example: "has('option')",
        meaning: "Whether the character has an option, with these answers to its choices if any follow.",
    },
    Builtin {
        name: "times",
        does: Does::Times,
        example: "times('option')",
        meaning: "How many times the character has an option.",
    },
    Builtin {
        name: "taken",
        does: Does::Taken,
        example: "taken(kind)",
        meaning: "The options of a kind that the character has, granted ones included.",
    },
    Builtin { name: "options", does: Does::Options, example: "options(kind)", meaning: "All the options of a kind." },
];

pub(super) fn call(checker: &mut Checker<'_>, name: &Name, arguments: &[Expr], hint: &Type) -> Checked {
    if let Some(&id) = checker.book.formula_names.get(&name.text) {
        return named::call(checker, id, name, arguments, hint);
    }
    let Some(function) = FUNCTIONS.iter().find(|function| function.name == name.text) else {
        return checker.fail(unknown(checker, name));
    };
    checker.log.describe(&name.span, None, || format!("`{}`\n\n{}", function.example, function.meaning));
    if let [Expr { form: Form::Repetition(repetition), .. }] = arguments
        && let Some(run) = run_of(function.does, repetition.start.is_some())
    {
        return lists::repetition(checker, repetition, run, hint);
    }
    match (function.does, arguments) {
        (Does::Extreme(operation), [list]) => {
            lists::function(checker, OfList::Reduce(operation), function.name, list, hint)
        }
        (Does::Extreme(_), [_, rest @ ..]) if rest.len() > limits::FORMULA_DEPTH => {
            checker.fail(Diagnostic::limit("arguments", limits::FORMULA_DEPTH).at(&name.span))
        }
        (Does::Extreme(operation), [first, rest @ ..]) => extreme(checker, operation, first, rest),
        (Does::OfList(does), [list]) => lists::function(checker, does, function.name, list, hint),
        (Does::Unary(operation), [operand]) => unary(checker, operation, operand),
        (Does::Measure(measure), [operand]) => measured(checker, measure, operand),
        (Does::Sides, [dice]) => (Op::Call(Function::Sides, vec![checker.expect(dice, &Type::Dice)]), Type::Number),
        (Does::Remainder, [a, b]) => {
            let operands = vec![checker.expect(a, &Type::Number), checker.expect(b, &Type::Number)];
            (Op::Call(Function::Remainder, operands), Type::Number)
        }
        (Does::Swapped, [one, pair]) => swapped(checker, one, pair, hint),
        (Does::Signed, [operand]) => signed(checker, operand),
        (Does::Has, [option, answers @ ..]) => times(checker, option, answers, Type::Bool),
        (Does::Times, [option, answers @ ..]) => times(checker, option, answers, Type::Number),
        (Does::Options, [Expr { form: Form::Name(kind) | Form::Text(kind), span, .. }]) => {
            names::all_of(checker, kind, span)
        }
        (Does::Taken, [Expr { form: Form::Name(kind) | Form::Text(kind), span, .. }]) => {
            let kind = checker.log.kind(checker.book, kind, span);
            kind.map_or_else(invalid, |kind| (Op::Taken(kind), Type::of_kind(kind).list()))
        }
        _ => {
            let given = if arguments.len() == 1 { "this".into() } else { words::counted(arguments.len(), "argument") };
            let error = Diagnostic::new(Code::WrongArguments, format!("`{}` cannot take {given}", function.name));
            checker.fail(error.at(&name.span).help(format!("write it like `{}`", function.example)))
        }
    }
}

/// Whether a function gives some of the entries of its list, as they are.
pub(super) fn gives_entries(name: &Name) -> bool {
    use OfList::{Distinct, First, List, Sorted};
    let does = FUNCTIONS.iter().find(|function| function.name == name.text).map(|function| function.does);
    matches!(does, Some(Does::OfList(Distinct | First | List | Sorted)))
}

fn unknown(checker: &Checker<'_>, Name { text: name, span }: &Name) -> Diagnostic {
    let error = Diagnostic::new(Code::UnknownFunction, format!("no function is called `{name}`")).at(span);
    if checker.book.names.contains_key(name) {
        return error.help(format!("to look something up, use square brackets: `{name}[...]`"));
    }
    if let Some(removal) = checker.book.removal_from(&["formula"], name) {
        return error.label(removal, "it is removed here").help("replace this formula in the overlay too");
    }
    let own = checker.book.formulas.iter().map(|formula| formula.about.id.as_str()).take(limits::DIAGNOSTICS);
    error.suggest(name, own.chain(FUNCTIONS.iter().map(|function| function.name)))
}

/// How a function makes the `for` inside it run, if it does more than take the list.
fn run_of(does: Does, has_start: bool) -> Option<Run> {
    match does {
        Does::Fold if has_start => Some(Run::Fold),
        Does::OfList(OfList::Any) => Some(Run::Any),
        Does::OfList(OfList::All) => Some(Run::All),
        _ => None,
    }
}

fn extreme(checker: &mut Checker<'_>, operation: Arithmetic, first: &Expr, rest: &[Expr]) -> Checked {
    let mut so_far = checker.infer(first, &Type::Number);
    for next in rest {
        let span = so_far.0.span.to(&next.span);
        let next = checker.infer(next, &Type::Number);
        let (op, ty) = arithmetic(checker, operation, so_far, next);
        so_far = (checker.fold(Formula { op, span }), ty);
    }
    (so_far.0.op, so_far.1)
}

fn swapped(checker: &mut Checker<'_>, one: &Expr, pair: &Expr, hint: &Type) -> Checked {
    let (one, pair) = if terms::adapts(checker, pair) {
        let one = checker.infer(one, hint);
        let pair = checker.infer(pair, &one.1.clone().list());
        (one, checker.collection(pair))
    } else {
        let pair = checker.infer(pair, &Type::Any);
        let pair = checker.collection(pair);
        (checker.infer(one, &pair.entry), pair)
    };
    let ty = checker.join(&pair.entry, &one, "give it one thing, and then a list of two such things");
    (Op::Call(Function::Swapped, vec![one.0, pair.formula]), ty)
}

fn signed(checker: &mut Checker<'_>, operand: &Expr) -> Checked {
    let (formula, ty) = checker.infer(operand, &Type::Number);
    let formula = numeric(checker, (formula, ty.present().clone())).0;
    (Op::Call(Function::Signed, vec![formula]), Type::Text.maybe_if(ty.is_maybe()))
}

fn measured(checker: &mut Checker<'_>, function: Function, operand: &Expr) -> Checked {
    let (formula, ty) = checker.infer(operand, &Type::Dice);
    let fits = match ty.present() {
        Type::Table(_) => function != Function::Mean,
        other => other.fits(&Type::Dice) || other.entries().is_some_and(|(_, entry)| entry.fits(&Type::Number)),
    };
    if !fits {
        let help = "give it something that has a highest and a lowest";
        checker.wrong_type(&formula, ty.present(), "dice, a range or a list of numbers", help);
    } else if ty.is_maybe() {
        checker.log.push(mismatch::may_be_none(checker.book, &formula, &ty));
    }
    (Op::Call(function, vec![formula]), Type::Number)
}

/// `has` gives yes/no, and `times` a number.
fn times(checker: &mut Checker<'_>, option: &Expr, answers: &[Expr], gives: Type) -> Checked {
    let book = checker.book;
    let (formula, ty) = checker.infer(option, &Type::Option(book.kind_ids().collect()));
    if ty == Type::Any {
        return invalid();
    }
    if let Type::Option(kinds) = ty.present()
        && answers.is_empty()
        && formula.as_constant().is_none()
    {
        return (Op::TimesOf(formula.into(), kinds.clone(), gives == Type::Bool), gives);
    }
    let Some(id) = formula.as_constant().and_then(|value| value.option()) else {
        let error = Diagnostic::new(Code::WrongArguments, "this must be an option's id, in single quotes");
        return checker.fail(
            error
                .at(&option.span)
                .help("an option that varies can stand here too, but then without answers to its choices"),
        );
    };
    let own = &book[id].behaviour.parameters;
    if let Some(extra) = answers.get(own.len()) {
        let message = format!("`{}` has {} of its own", book[id].about.id, words::counted(own.len(), "choice"));
        let error = Diagnostic::new(Code::WrongArguments, message).at(&extra.span);
        return checker.fail(error.help("give its answers in the order of their ids, or leave them out"));
    }
    let sought = |(answer, ty)| super::own::sought(book, checker.expect(answer, ty), ty);
    let answers = answers.iter().zip(own.iter().map(|&choice| &book[choice].ty)).map(sought).collect();
    (Op::Times(id, answers, gives == Type::Bool), gives)
}
