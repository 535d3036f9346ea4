//! Filling a character's open choices at random, so that it ends legal.
//!
//! Dice are thrown once for each try and then kept: picks are searched for a completion of them, and
//! only if there is none are all the dice thrown again. So accepted rolls follow the dice's own odds.

mod arrange;
mod buying;
mod draw;
mod failure;
mod fill;
mod handfuls;
#[doc(hidden)]
pub(crate) mod interview;
mod lists;
mod offers;
mod pieces;
mod plan;
#[doc(hidden)]
pub(crate) mod revision;
pub(crate) mod roll;
mod search;
mod tries;
mod turns;

use crate::{
    character::{Character, Evaluation},
    diagnostic::Error,
    dice::Random,
    evaluate::{Evaluator, Frame, Path, Status, Wanted, checks, open},
    limits,
    model::{ChoiceId, Formula, Gravity, Shape, Type, Value},
};
use failure::Tally;
pub(crate) use plan::{Plan, is_filled};
pub(crate) use search::Search;
use tries::{Obstacle, Setback, Try};

/// The steps after which a try that meets a dead end starts again. It grows each time that happens.
const PATIENCE: u64 = 60_000;
/// How often the picks start again before the dice are thrown again, though they are not proved hopeless.
const RESTARTS: u64 = 5;

/// Rolls characters. What the starting character has decided is kept.
#[derive(Debug)]
pub struct Generator<'r> {
    pub(crate) given: Character<'r>,
    plan: Plan,
    pub(crate) filter: Option<Formula>,
    tries: u64,
    /// The steps that a search may take, for each `DEFAULT_TRIES` tries.
    steps: u64,
}

impl<'r> Generator<'r> {
    /// How often the dice are thrown before a search gives up, unless [`Generator::tries`] says otherwise.
    pub const DEFAULT_TRIES: u64 = 200_000;

    /// A generator that completes `given`.
    ///
    /// # Errors
    /// When what is given already breaks a rule.
    pub fn new(given: Character<'r>) -> Result<Self, Error> {
        let mut plan = Plan::new(&given);
        let evaluator = plan.evaluator(&given);
        given.refuse_errors(&evaluator)?;
        // A warning that is earned by what is given cannot be avoided.
        for scheduled in given.ruleset.schedule.checks.iter().filter(|scheduled| scheduled.gravity == Gravity::Avoided)
        {
            if checks::findings(&evaluator, scheduled.check, Wanted::First).failed > 0 {
                plan.tolerate(scheduled.check);
            }
        }
        Ok(Self { given, plan, filter: None, tries: Self::DEFAULT_TRIES, steps: limits::SEARCH_STEPS })
    }

    /// Keeps only the characters for which a formula holds.
    ///
    /// # Errors
    /// When the formula has a mistake.
    pub fn only_where(self, formula: &str) -> Result<Self, Error> {
        self.only_where_named("filter", formula)
    }

    /// As [`Generator::only_where`]. Messages call the formula `origin`.
    pub(crate) fn only_where_named(mut self, origin: &str, formula: &str) -> Result<Self, Error> {
        let (filter, _) = self.given.ruleset.formula(origin, formula, &Type::Bool)?;
        self.plan.settle_for(self.given.ruleset, &filter);
        Ok(Self { filter: Some(filter), ..self })
    }

    /// Sets how often the dice are thrown before a search gives up.
    #[must_use]
    pub fn tries(self, tries: u64) -> Self {
        Self { tries, ..self }
    }

    /// Gives up early, for a character that nobody has asked for.
    pub(crate) fn in_passing(self) -> Self {
        Self { tries: 2_000, steps: limits::STEPS / 2, ..self }
    }

    /// Character `number` of a seed. The same arguments give the same character everywhere.
    ///
    /// # Errors
    /// When no legal character is found, or a formula fails for the one that is.
    pub fn generate(&self, seed: u64, number: u64) -> Result<Evaluation<'r>, Error> {
        let evaluator = self.solve(seed, number)?;
        let evaluation = self.character(evaluator.decisions().to_vec()).evaluated_by(evaluator);
        match evaluation.status() {
            Status::Legal => Ok(evaluation),
            Status::Illegal => {
                Err(Error(evaluation.problems().iter().filter(|problem| problem.is_error()).cloned().collect()))
            }
            Status::Incomplete => Err(failure::unfilled(&evaluation.open()).into()),
        }
    }

    /// As [`Generator::generate`], without working out the values that no rule needs.
    ///
    /// # Errors
    /// When no character passes the rules.
    pub fn complete(&self, seed: u64, number: u64) -> Result<Character<'r>, Error> {
        Ok(self.character(self.solve(seed, number)?.into_decisions()))
    }

    fn character(&self, decisions: Vec<Value>) -> Character<'r> {
        self.given.with_decisions(decisions)
    }

    /// Makes tries until one ends in a character, which the evaluator then holds.
    fn solve(&self, seed: u64, number: u64) -> Result<Evaluator<'_>, Error> {
        let mut search = self.search();
        let allowance = self.steps.saturating_mul(self.tries.div_ceil(Self::DEFAULT_TRIES));
        let mut this_try = Try { seed, number, patience: PATIENCE, ..Try::default() };
        let mut tally = Tally::new();
        while this_try.throw < self.tries && search.evaluator.meter.steps() < allowance {
            search.evaluator.meter.allow(allowance - search.evaluator.meter.steps());
            let is_ruled_out = match search.attempt(this_try) {
                Ok(()) => {
                    search.weigh_arrangements();
                    return Ok(search.evaluator);
                }
                Err(Setback::Fault(fault))
                    if !search.evaluator.meter.is_exhausted() || search.trail.furthest.is_none() =>
                {
                    return Err(fault.into());
                }
                Err(Setback::Fault(_) | Setback::Rejected) => true,
                Err(Setback::Weary) => false,
                Err(Setback::Conflict(choices)) if choices.meets(&search.trail.sampled) => false,
                Err(Setback::Conflict(choices)) if choices.meets(&search.trail.rolled) => true,
                Err(Setback::Conflict(_)) => {
                    search.tolerated.push(search.trail.avoided.ok_or_else(|| failure::impossible(self, this_try))?);
                    continue;
                }
            };
            this_try.patience += if is_ruled_out { 0 } else { this_try.patience / 8 }.min(limits::STEPS / 8);
            if !is_ruled_out && this_try.restart < RESTARTS {
                this_try.restart += 1;
                continue;
            }
            count_obstacle(&mut search, &mut tally, this_try, allowance);
            this_try = Try { throw: this_try.throw + 1, restart: 0, ..this_try };
        }
        if tally.is_empty() {
            count_obstacle(&mut search, &mut tally, this_try, allowance);
        }
        Err(failure::ran_out(self, tally, this_try.throw.max(1)).into())
    }

    /// Whether a choice, or something inside it, is left to the generator. `evaluator` is that of what is given.
    pub(crate) fn may_change(&self, evaluator: &Evaluator<'_>, id: ChoiceId) -> bool {
        let is_left = evaluator.decision(id).is_none() && plan::is_filled(evaluator.ruleset, id);
        let applies = evaluator.holds(evaluator.ruleset[id].rules.when.as_ref(), &Frame::TOP) != Some(false);
        (is_left && applies) || !open::within(evaluator, id).is_empty()
    }

    fn search(&self) -> Search<'_> {
        Search::new(&self.plan, self.plan.evaluator(&self.given), self.filter.as_ref())
    }
}

/// Notes what ended a try. A warning that has ended every one of many must follow from what is given, and is put up with.
fn count_obstacle(search: &mut Search<'_>, tally: &mut Tally, this_try: Try, allowance: u64) {
    const MANY: u64 = 300;
    let Some((_, obstacle)) = search.trail.furthest else { return };
    tally.entry(obstacle).or_insert((0, this_try)).0 += 1;
    let is_late = this_try.throw + 1 >= MANY || search.evaluator.meter.steps() > allowance / 10;
    if let Some(warning) = search.trail.avoided
        && is_late
        && tally.keys().all(|obstacle| matches!(obstacle, Obstacle::Refusal(check, ..) if *check == warning))
    {
        search.tolerated.push(warning);
    }
}

impl Character<'_> {
    /// Fills one place at random, and nothing else. Says whether it found an answer that breaks no further rule.
    pub(crate) fn roll_at(&mut self, path: &Path, random: &mut Random) -> Result<bool, Error> {
        let id = path.choice;
        let choice = &self.ruleset[id];
        let mut evaluator = self.evaluator();
        let is_arranged = evaluator.given(choice.rules.arrange.as_ref(), &Frame::TOP).is_there();
        let is_picked = choice.shape == Shape::Single && choice.takes && !roll::is_rolled(&evaluator, id);
        let is_pick = path.keys.is_empty() && is_picked && plan::is_filled(self.ruleset, id);
        // A pick or an arrangement is taken from a whole character, so that it leads somewhere.
        if is_arranged || is_pick {
            let whole = Generator::new(self.clone())?.tries(1_000).complete(random.below(u32::MAX).into(), 0)?;
            self.decisions[id.index()] = whole.decisions[id.index()].clone();
            return Ok(true);
        }
        if path.keys.is_empty() && roll::is_rolled(&evaluator, id) {
            roll::roll(&mut evaluator, id, random)?;
            self.decisions = evaluator.into_decisions();
            return Ok(true);
        }
        let plan = Plan::new(self);
        let mut search = Search::new(&plan, evaluator, None);
        search.this_try.seed = random.below(u32::MAX).into();
        let is_found = pieces::fill(&mut search, path, pieces::Manner::Asked, random)?;
        if is_found {
            self.decisions = search.evaluator.into_decisions();
        }
        Ok(is_found)
    }
}
