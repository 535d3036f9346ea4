//! The ways in which an answer can fail to fit its choice, and the words for each.

use super::{Evaluator, Key, Path, Spot, arrival, history, rolled};
use crate::{
    diagnostic::{Code, Diagnostic, Span, words},
    model::{ChoiceId, Formula, Value},
    number::Number,
};

/// What is wrong with an answer.
pub(super) enum Misfit<'a> {
    NotAsked(&'a Formula),
    /// An answer under this key, which is no member of the list.
    Stray(Value, &'a Formula),
    TooMany {
        given: usize,
        allowed: usize,
        rule: &'a Formula,
    },
    /// A list with `while` has entries after this many, when the test no longer held.
    Ended(usize, &'a Formula),
    Refused(Value, &'a Formula),
    /// What no roll on the table gives.
    OffTable(&'a Formula),
    Fraction(Number),
    /// An answer other than the one that a grant settles.
    Unsettled(ChoiceId, &'a Value),
    /// A number outside a range, or that some dice cannot give.
    Outside {
        number: Number,
        allowed: Value,
        rule: &'a Formula,
    },
    /// The place, in an arrangement, of a number that is not there to arrange.
    Unarranged {
        at: usize,
        numbers: Value,
        rule: &'a Formula,
    },
}

pub(super) fn describe(
    evaluator: &Evaluator<'_>,
    misfit: &Misfit<'_>,
    spot: &Spot<'_>,
    path: &Path,
) -> (Diagnostic, Vec<Path>) {
    let ruleset = evaluator.ruleset;
    let path = if let Misfit::Unarranged { at, .. } = misfit { path.then(Key::Position(*at)) } else { path.clone() };
    let name = path.text(ruleset);
    let error =
        |message: String, rule: &Span| Diagnostic::new(Code::BadChoice, message).label(rule, "the ruleset says this");
    let error = match misfit {
        Misfit::NotAsked(when) => error(format!("`{name}` is only chosen when `{}`", when.text()), &when.span)
            .help(format!("leave `{name}` out")),
        Misfit::Stray(key, list) => {
            let key = ruleset.show(key);
            error(format!("`{name}` has an answer for `{key}`, which is not in `{}`", list.text()), &list.span)
                .help(format!("leave `{name}.{key}` out"))
        }
        Misfit::TooMany { given, allowed, rule } => error(
            format!("`{name}` has {}, but this character gets {allowed}", words::counted(*given, "entry")),
            &rule.span,
        )
        .help(format!("remove {}", words::counted(given - allowed, "entry"))),
        Misfit::Ended(length, test) => {
            let given = words::counted(spot.given.parts(), "entry");
            error(
                format!("`{name}` has {given}, but it ended after {length}, when `{}` did not hold", test.text()),
                &test.span,
            )
            .help(format!("remove entry {} and any after it", length + 1))
        }
        Misfit::Refused(option, filter) => {
            let message = match &spot.choice.rules.message {
                Some(message) => evaluator.text(message, &spot.frame.considering(option)),
                None => {
                    format!("{} cannot be chosen for `{name}`, which needs `{}`", ruleset.show(option), filter.text())
                }
            };
            let taking = if spot.choice.in_order { None } else { spot.frame.this.taking() };
            let in_option = taking.and_then(|taking| arrival::of(evaluator, taking));
            let help = match in_option.or_else(|| history::entry_around(ruleset, &path)) {
                Some(entry) => format!("choose another; only what came before `{}` counts", entry.text(ruleset)),
                None => "choose another".into(),
            };
            error(message, &filter.span).help(help)
        }
        Misfit::OffTable(rows) => {
            let answers: Vec<_> =
                rolled::answers(evaluator, spot).iter().flatten().map(|row| ruleset.show(row)).collect();
            let given = ruleset.show(spot.given);
            let help = match words::nearest(&given, answers.iter().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("write down what was rolled: {}", words::quoted(&answers, "or")),
            };
            error(format!("`{name}` is {given}, which no roll on its table gives"), &rows.span).help(help)
        }
        Misfit::Unsettled(choice, settled) => {
            let name = format!("{name}.{}", ruleset[*choice].about.id);
            error(format!("`{name}` is settled as {}", ruleset.show(settled)), &spot.choice.about.span)
                .help(format!("leave `{name}` out"))
        }
        Misfit::Fraction(number) => {
            error(format!("`{name}` is {number}, but must be a whole number"), &spot.choice.about.span).help("round it")
        }
        Misfit::Outside { number, allowed, rule } => {
            let (problem, help) = match allowed {
                Value::Range(range) => (format!("but must be {range}"), "choose a number in that range".to_owned()),
                Value::Dice(dice) => (format!("which {dice} cannot roll"), format!("write down a roll of {dice}")),
                only => (format!("but can only be {}", ruleset.show(only)), format!("make it {}", ruleset.show(only))),
            };
            error(format!("`{name}` is {number}, {problem}"), &rule.span).help(help)
        }
        Misfit::Unarranged { at, numbers, rule } => {
            let message = format!(
                "`{name}` is {}, but the numbers to arrange are {}",
                ruleset.show(spot.given.part(*at)),
                ruleset.show(numbers)
            );
            error(message, &rule.span).help("use each of those numbers once")
        }
    };
    match &spot.choice.rules.default {
        Some(default) if spot.given.is_none() => (
            error
                .label(&default.span, "no answer is given, so this default stands")
                .help(format!("give `{name}` an answer, or mend the default")),
            vec![path],
        ),
        _ => (error, vec![path]),
    }
}
