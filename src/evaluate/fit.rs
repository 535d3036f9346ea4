//! Checking that each answer fits its choice. A default is an answer like any other.
//!
//! `generate::roll::is_sure_to_fit` says when a roll needs none of this, and must learn of any new way not to fit.

use super::{
    Culprit, Evaluator, Extent, Findings, Key, Length, Path, Place, Spot, distinct, grants, keyed,
    misfit::{Misfit, describe},
    rolled, walk,
};
use crate::{
    model::{ChoiceId, Depth, Shape, Type, Value},
    number::Rounding,
};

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
