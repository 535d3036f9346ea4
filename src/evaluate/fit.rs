//! Checking that each answer fits its choice. A default is an answer like any other.

use super::{
    Culprit, Evaluator, Extent, Findings, Key, Length, Path, Place, Spot, arrival, distinct, grants, history, keyed,
    rolled, walk,
};
use crate::{
    diagnostic::{Code, Diagnostic, Span, words},
    model::{ChoiceId, Depth, Formula, Shape, Type, Value},
    number::{Number, Rounding},
};

/// What is wrong with an answer.
enum Misfit<'a> {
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

pub(super) fn check(evaluator: &Evaluator<'_>, root: ChoiceId, findings: &mut Findings) {
    let mut start = Spot::top(evaluator, root);
    let mut path = Path::to(root);
    if let Some((_, at)) = findings
        .focus
        .filter(|&(choice, _)| choice == root && start.choice.shape == Shape::List && !start.choice.distinct)
    {
        start = start.entry(at);
        path.keys.push(Key::Position(at));
    }
    walk::walk(evaluator, &start, &mut path, &mut |path, spot, extent| {
        if findings.is_done() || matches!(path.keys[..], [Key::Position(at)] if findings.skips(root, at)) {
            return false;
        }
        check_spot(evaluator, path, spot, extent, findings);
        if spot.choice.distinct {
            distinct::check(evaluator, spot, path, findings);
        }
        walk::may_be_wrong_inside(evaluator.ruleset, spot, extent)
    });
}

/// Checks the one answer that a path leads to.
pub(crate) fn check_answer(evaluator: &Evaluator<'_>, path: &Path, findings: &mut Findings) {
    let place = Place::at(evaluator, path);
    check_spot(evaluator, path, &place.spot(evaluator.ruleset), &Extent::Answer, findings);
}

#[inline]
fn check_spot(evaluator: &Evaluator<'_>, path: &Path, spot: &Spot<'_>, extent: &Extent<'_>, findings: &mut Findings) {
    let is_slot = spot.choice.grant.is_some();
    let misfit = if is_slot { unsettled(evaluator, spot) } else { misfit(evaluator, spot, extent, findings) };
    // What a grant settles is the author's word, and need not be an answer that a player could give.
    if let Some(misfit) = misfit
        && (is_slot || spot.given.is_none() || grants::settled_at(evaluator.ruleset, path) != spot.given)
    {
        let culprit = spot.frame.this.option().map_or(Culprit::Choice(path.choice), Culprit::Option);
        findings.report(evaluator, culprit, || describe(evaluator, &misfit, spot, path));
    }
}

fn unsettled<'a>(evaluator: &'a Evaluator<'_>, spot: &Spot<'a>) -> Option<Misfit<'a>> {
    let ruleset = evaluator.ruleset;
    let settled = ruleset.settled(spot.id)?;
    let differs = |&(at, choice): &(usize, ChoiceId)| {
        let [given, settled] = [spot.given, settled].map(|pick| pick.answer(at));
        !given.keeps(settled) || (ruleset[choice].is_many() && settled.is_there() && given.parts() > settled.parts())
    };
    let (at, choice) = ruleset.parameters(settled.option()?).enumerate().find(differs)?;
    Some(Misfit::Unsettled(choice, settled.answer(at)))
}

fn misfit<'a>(
    evaluator: &'a Evaluator<'_>,
    spot: &Spot<'a>,
    extent: &Extent<'_>,
    findings: &mut Findings,
) -> Option<Misfit<'a>> {
    let rules = &spot.choice.rules;
    let given = spot.given.parts();
    let (allowed, rule) = match extent {
        Extent::Absent if given > 0 || (spot.depth() == Depth::Answer && spot.given.is_there()) => {
            return rules.condition(spot.positions).map(Misfit::NotAsked);
        }
        Extent::Absent | Extent::Entries(Length::Any) => return None,
        Extent::Undecided | Extent::Entries(Length::AtLeast(_) | Length::Unknown) => {
            findings.is_undecided |= spot.given.is_there();
            return None;
        }
        Extent::Answer => return answer_misfit(evaluator, spot, findings),
        Extent::Members(members) if let Some(Value::Map(map)) = keyed::lined_up(evaluator, spot, members.items()) => {
            let Some((key, _)) = map.entries.get(members.parts()) else {
                return arrangement_misfit(evaluator, spot, findings);
            };
            let is_stray = findings.fails(members.is_known().then_some(false));
            return is_stray.then_some(Misfit::Stray(key.clone(), &rules.each.as_ref()?.source));
        }
        Extent::Members(members) => (members.parts(), &rules.each.as_ref()?.source),
        Extent::Entries(Length::Exactly(count) | Length::AtMost(count))
            if let Some(test) = &rules.goes_on
                && given > *count
                && walk::counted(evaluator, spot.choice, &spot.frame).limit() > Some(*count) =>
        {
            return Some(Misfit::Ended(*count, test));
        }
        Extent::Entries(Length::Exactly(count) | Length::AtMost(count)) => (*count, rules.count.as_ref()?),
    };
    if given > allowed {
        return Some(Misfit::TooMany { given, allowed, rule });
    }
    arrangement_misfit(evaluator, spot, findings)
}

fn answer_misfit<'a>(evaluator: &'a Evaluator<'_>, spot: &Spot<'a>, findings: &mut Findings) -> Option<Misfit<'a>> {
    let choice = spot.choice;
    if let Some(rows) = &choice.rules.rows
        && !choice.free
        && spot.given.is_there()
        && findings.fails(rolled::fits(evaluator, spot))
    {
        return Some(Misfit::OffTable(rows));
    }
    if (choice.answer != Type::Number || choice.rules.rows.is_some()) && choice.rules.filter.is_none() {
        return None;
    }
    let answer = spot.or_default(evaluator);
    if answer.option().is_some() {
        let filter = choice.rules.filter.as_ref()?;
        return findings
            .fails(evaluator.holds(Some(filter), &spot.frame.considering(&answer)))
            .then(|| Misfit::Refused(answer.into_owned(), filter));
    }
    let number = answer.number()?;
    if !choice.fractions && number.whole().is_none() && spot.given.is_there() {
        return Some(Misfit::Fraction(number));
    }
    // A default is not a roll, so the dice need not be able to give it.
    let roll = if choice.free || spot.given.is_none() { None } else { choice.rules.roll.as_ref() };
    for rule in choice.rules.range.iter().chain(roll) {
        let allowed = evaluator.look(rule, &spot.frame);
        let fits = match &*allowed {
            Value::Range(range) => Some(range.contains(number)),
            Value::Dice(dice) => Some(dice.can_give(number, &mut evaluator.meter.work.borrow_mut())),
            Value::Number(only) => Some(only.rounded(Rounding::Down) == number),
            Value::Unknown => None,
            _ => Some(true),
        };
        if findings.fails(fits) {
            return Some(Misfit::Outside { number, allowed: allowed.into_owned(), rule });
        }
    }
    None
}

fn arrangement_misfit<'a>(evaluator: &Evaluator<'_>, spot: &Spot<'a>, findings: &mut Findings) -> Option<Misfit<'a>> {
    let rule = spot.choice.rules.arrange.as_ref()?;
    if spot.given.is_none() {
        return None;
    }
    let numbers = evaluator.evaluate(rule, &spot.frame);
    findings.is_undecided |= !numbers.is_known();
    if !numbers.is_known() || numbers.is_none() {
        return None;
    }
    let mut left: Vec<_> = numbers.items().iter().collect();
    for at in (0..spot.given.parts()).filter(|&at| spot.given.part(at).is_there()) {
        match left.iter().position(|&number| number == spot.given.part(at)) {
            Some(found) => left.swap_remove(found),
            None => return Some(Misfit::Unarranged { at, numbers, rule }),
        };
    }
    None
}

fn describe(evaluator: &Evaluator<'_>, misfit: &Misfit<'_>, spot: &Spot<'_>, path: &Path) -> (Diagnostic, Vec<Path>) {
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
