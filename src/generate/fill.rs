//! Searching a choice that has several places: a list, a family, or an option with choices of its own.

use super::{
    Search,
    draw::{self, Candidates},
    pieces::{self, Manner},
    plan,
    tries::{Progress, Setback},
};
use crate::{
    diagnostic::Fault,
    dice::Random,
    evaluate::{Path, Place, open, place},
    model::{ChoiceId, ChoiceSet, Shape, Value},
};

/// Fills what is open in a top-level choice, and goes on to the stage `next`.
///
/// Filling piece by piece nearly always works. If it does not, a small choice is gone through completely, which can also
/// prove that nothing works. The last resort is to draw with little care, which in time finds what care shuts out.
pub(super) fn search(search: &mut Search<'_>, id: ChoiceId, next: usize, random: &mut Random) -> Progress {
    let mut round = Rounds {
        id,
        next,
        given: search.evaluator.decision(id).clone(),
        conflict: ChoiceSet::EMPTY.with(id),
        nodes: 0,
    };
    if search.evaluator.ruleset[id].rules.goes_on.is_some() {
        let throws = search.trail.throws;
        match round.repeat(search, Manner::Careful, 1, random) {
            Ok(true) => return Ok(()),
            Err(Setback::Fault(fault)) => return Err(fault.into()),
            // Other picks with the same dice would be a life chosen with foresight.
            _ if search.trail.throws > throws => return Err(Setback::Rejected),
            Err(setback) => return Err(setback),
            Ok(false) => {}
        }
    }
    // The careful round draws the same numbers, so haste changes nothing but the time.
    let choice = &search.evaluator.ruleset[id];
    let is_list = choice.shape == Shape::List && choice.rules.goes_on.is_none();
    if (is_list && round.repeat(search, Manner::Hasty, 1, &mut random.fork())?)
        || round.repeat(search, Manner::Careful, 4, random)?
    {
        return Ok(());
    }
    search.evaluator.decide(id, round.given.clone());
    round.nodes = 200 + search.this_try.patience / 100;
    match round.exhaust(search, random)? {
        Coverage::Found => return Ok(()),
        Coverage::Whole => {}
        Coverage::Part => {
            search.trail.sampled.insert(id);
            if round.repeat(search, Manner::Careful, 8, random)?
                || round.repeat(search, Manner::Careless, 24, random)?
            {
                return Ok(());
            }
        }
    }
    let reads = search.plan.fit(id).map(|scheduled| scheduled.reads);
    let setback = search.give_up(id, round.conflict.union(reads.unwrap_or_default()));
    // What is inside a single option has failed, but the choice may have other options.
    match setback {
        Setback::Conflict(choices) if search.evaluator.ruleset[id].shape == Shape::Single => {
            Err(Setback::Conflict(choices.with(id)))
        }
        other => Err(other),
    }
}

struct Rounds {
    id: ChoiceId,
    next: usize,
    given: Value,
    conflict: ChoiceSet,
    /// How many more answers may be tried in going through them all.
    nodes: u64,
}

/// How much of a choice has been gone through.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Coverage {
    Whole,
    Part,
    Found,
}

impl Rounds {
    /// Says whether a character was found.
    fn repeat(
        &mut self,
        search: &mut Search<'_>,
        manner: Manner,
        rounds: usize,
        random: &mut Random,
    ) -> Result<bool, Setback> {
        for _ in 0..rounds {
            if *search.evaluator.decision(self.id) != self.given {
                search.evaluator.decide(self.id, self.given.clone());
            }
            let earlier = search.reasons.as_ref().map_or(0, |reasons| reasons.failures.len());
            let is_filled = pieces::fill(search, &Path::to(self.id), manner, random)?;
            // What turned a piece away was not in the way if other pieces did as well.
            if is_filled && let Some(reasons) = &mut search.reasons {
                reasons.failures.truncate(earlier);
            }
            let result =
                if is_filled { search.go_on_with(self.id, self.next) } else { Err(Setback::Conflict(self.conflict)) };
            if self.take_in(search, result)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn take_in(&mut self, search: &mut Search<'_>, result: Progress) -> Result<bool, Setback> {
        match result {
            Ok(()) => Ok(true),
            Err(setback) => search.absorb(setback, self.id, &mut self.conflict).map(|()| false),
        }
    }

    /// Tries every answer in the first open place, and so on through the rest. An open place is unknown to the checks only
    /// if it is required, so this stops short at one that is not.
    fn exhaust(&mut self, search: &mut Search<'_>, random: &mut Random) -> Result<Coverage, Setback> {
        let ruleset = search.evaluator.ruleset;
        let mut places = open::unanswered(&search.evaluator, self.id);
        places.retain(|path| plan::is_filled(ruleset, path.end(ruleset).0));
        if self.nodes == 0 || places.iter().any(|path| !ruleset[path.end(ruleset).0].is_required()) {
            self.conflict = self
                .conflict
                .union(search.plan.hurdles[self.id.index()].iter().map(|hurdle| hurdle.scheduled.reads).sum());
            return Ok(Coverage::Part);
        }
        self.nodes -= 1;
        let result = if places.is_empty() { search.go_on_with(self.id, self.next) } else { search.check(self.id) };
        if !self.take_in(search, result)? {
            return Ok(Coverage::Whole);
        }
        let Some(path) = places.first() else { return Ok(Coverage::Found) };
        let (mut candidates, mut dice) = candidates_at(search, path)?;
        let mut coverage = if candidates.is_exhaustive() || dice.is_some() { Coverage::Whole } else { Coverage::Part };
        while let Some(answer) = candidates.next(dice.as_mut().unwrap_or(random))? {
            let before = place::put(&mut search.evaluator, path, answer);
            coverage = coverage.max(crate::with_stack(|| self.exhaust(search, random))?);
            if coverage == Coverage::Found {
                break;
            }
            search.evaluator.decide(self.id, before);
            if self.nodes == 0 {
                return Ok(Coverage::Part);
            }
        }
        Ok(coverage)
    }
}

/// The answers to try at a path. Dice there come with a stream of their own, so that going back never throws them again.
pub(super) fn candidates_at<'a>(
    search: &mut Search<'a>,
    path: &Path,
) -> Result<(Candidates<'a>, Option<Random>), Fault> {
    let evaluator = &search.evaluator;
    let place = Place::at(evaluator, path);
    let spot = place.spot(evaluator.ruleset);
    if spot.choice.rules.arrange.is_some()
        && let Some(mut numbers) = place::numbers_for(evaluator, path)
    {
        numbers.dedup();
        return Ok((Candidates::Even(numbers), None));
    }
    let Some(dice) = draw::dice(evaluator, &spot) else { return Ok((draw::candidates(evaluator, &spot)?, None)) };
    search.trail.rolled.insert(path.choice);
    search.trail.throws += 1;
    Ok((dice, Some(search.this_try.dice(&path.text(evaluator.ruleset)))))
}

/// Does some work on a choice that later ones may bear on. An answer that leans on those is taken on trust at first. Since
/// they may never bear it out, every other new start takes only what the character so far allows.
pub(super) fn ahead_of_later_choices<'a, T>(search: &mut Search<'a>, work: impl FnOnce(&mut Search<'a>) -> T) -> T {
    if search.this_try.restart.is_multiple_of(2) {
        return without_later_lists(search, work);
    }
    without_later_lists(search, |search| {
        let ahead = search.evaluator.put_off();
        let result = work(search);
        search.evaluator.take_up(ahead);
        result
    })
}

/// Does some work as if the lists of any length that are yet to be filled were left out.
pub(super) fn without_later_lists<'a, T>(search: &mut Search<'a>, work: impl FnOnce(&mut Search<'a>) -> T) -> T {
    let ruleset = search.evaluator.ruleset;
    let later: Vec<_> = ruleset
        .choice_ids()
        .filter(|&id| search.evaluator.decision(id).is_unknown() && ruleset[id].is_many())
        .collect();
    for &id in &later {
        search.evaluator.decide(id, Value::None);
    }
    let result = work(search);
    for &id in &later {
        search.evaluator.decide(id, Value::Unknown);
    }
    result
}
