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
    let path = if let Misfit::Unarranged { at, .. } = misfit { path.then(Key::Position(*at)) } else { path.clone() };
    let name = path.text(evaluator.ruleset);
    let mut error = Subject { evaluator, spot, path: &path, name: &name }.error(misfit);
    if let Some(default) = &spot.choice.rules.default
        && spot.given.is_none()
    {
        error = error
            .label(&default.span, "no answer is given, so this default stands")
            .help(format!("give `{name}` an answer, or mend the default"));
    }
    (error, vec![path])
}

fn against(rule: &Span, message: String) -> Diagnostic {
    Diagnostic::new(Code::BadChoice, message).label(rule, "the ruleset says this")
}

/// The answer that a message is about.
struct Subject<'a> {
    evaluator: &'a Evaluator<'a>,
    spot: &'a Spot<'a>,
    path: &'a Path,
    name: &'a str,
}

impl Subject<'_> {
    fn error(&self, misfit: &Misfit<'_>) -> Diagnostic {
        let Self { evaluator, spot, name, .. } = *self;
        let ruleset = evaluator.ruleset;
        match misfit {
            Misfit::NotAsked(when) => against(&when.span, format!("`{name}` is only chosen when `{}`", when.text()))
                .help(format!("leave `{name}` out")),
            Misfit::Stray(key, list) => {
                let key = ruleset.show(key);
                against(&list.span, format!("`{name}` has an answer for `{key}`, which is not in `{}`", list.text()))
                    .help(format!("leave `{name}.{key}` out"))
            }
            Misfit::TooMany { given, allowed, rule } => {
                let entries = words::counted(*given, "entry");
                against(&rule.span, format!("`{name}` has {entries}, but this character gets {allowed}"))
                    .help(format!("remove {}", words::counted(given - allowed, "entry")))
            }
            Misfit::Ended(length, test) => self.ended(*length, test),
            Misfit::Refused(option, filter) => self.refused(option, filter),
            Misfit::OffTable(rows) => self.off_table(rows),
            Misfit::Unsettled(choice, settled) => {
                let name = format!("{name}.{}", ruleset[*choice].about.id);
                against(&spot.choice.about.span, format!("`{name}` is settled as {}", ruleset.show(settled)))
                    .help(format!("leave `{name}` out"))
            }
            Misfit::Fraction(number) => {
                against(&spot.choice.about.span, format!("`{name}` is {number}, but must be a whole number"))
                    .help("round it")
            }
            Misfit::Outside { number, allowed, rule } => self.outside(*number, allowed, rule),
            Misfit::Unarranged { at, numbers, rule } => {
                let given = ruleset.show(spot.given.part(*at));
                let numbers = ruleset.show(numbers);
                against(&rule.span, format!("`{name}` is {given}, but the numbers to arrange are {numbers}"))
                    .help("use each of those numbers once")
            }
        }
    }

    fn ended(&self, length: usize, test: &Formula) -> Diagnostic {
        let name = self.name;
        let given = words::counted(self.spot.given.parts(), "entry");
        let message = format!("`{name}` has {given}, but it ended after {length}, when `{}` did not hold", test.text());
        against(&test.span, message).help(format!("remove entry {} and any after it", length + 1))
    }

    fn refused(&self, option: &Value, filter: &Formula) -> Diagnostic {
        let Self { evaluator, spot, path, name } = *self;
        let ruleset = evaluator.ruleset;
        let message = match &spot.choice.rules.message {
            Some(message) => evaluator.text(message, &spot.frame.considering(option)),
            None => format!("{} cannot be chosen for `{name}`, which needs `{}`", ruleset.show(option), filter.text()),
        };
        let taking = if spot.choice.in_order { None } else { spot.frame.this.taking() };
        let in_option = taking.and_then(|taking| arrival::of(evaluator, taking));
        let help = match in_option.or_else(|| history::entry_around(ruleset, path)) {
            Some(entry) => format!("choose another; only what came before `{}` counts", entry.text(ruleset)),
            None => "choose another".into(),
        };
        against(&filter.span, message).help(help)
    }

    fn off_table(&self, rows: &Formula) -> Diagnostic {
        let Self { evaluator, spot, name, .. } = *self;
        let ruleset = evaluator.ruleset;
        let answers: Vec<_> = rolled::answers(evaluator, spot).iter().flatten().map(|row| ruleset.show(row)).collect();
        let given = ruleset.show(spot.given);
        let help = match words::nearest(&given, answers.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("write down what was rolled: {}", words::quoted(&answers, "or")),
        };
        against(&rows.span, format!("`{name}` is {given}, which no roll on its table gives")).help(help)
    }

    fn outside(&self, number: Number, allowed: &Value, rule: &Formula) -> Diagnostic {
        let (problem, help) = match allowed {
            Value::Range(range) => (format!("but must be {range}"), "choose a number in that range".to_owned()),
            Value::Dice(dice) => (format!("which {dice} cannot roll"), format!("write down a roll of {dice}")),
            only => {
                let only = self.evaluator.ruleset.show(only);
                (format!("but can only be {only}"), format!("make it {only}"))
            }
        };
        against(&rule.span, format!("`{}` is {number}, {problem}", self.name)).help(help)
    }
}
