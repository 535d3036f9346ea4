//! How a value is spread over rolled characters.

use super::{
    Sampling,
    exact::{self, Branch, Chance, Outcome, Problem},
    qualify::Drawn,
    units::{self, Subject, Unit},
    watched::Watched,
};
use crate::{
    compile::Statics,
    diagnostic::{Error, Span},
    dice::Fraction,
    generate::{Generator, Plan},
    limits,
    model::{Check, ChoiceId, ChoiceSet, Formula, Gravity, Ruleset, Shape},
    number::Number,
};
use num_traits::Zero;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A result: its number if it is one, and its text.
pub(crate) type Reading = (Option<Number>, String);

pub(crate) struct Spread {
    pub chances: BTreeMap<Reading, Fraction>,
    /// The size of the sample, if the chances are estimates.
    pub sample: Option<u64>,
}

impl Spread {
    /// The mean, if every result is a number.
    pub fn mean(&self) -> Option<Fraction> {
        let terms = self
            .chances
            .iter()
            .map(|((number, _), chance)| Some((number.filter(|number| number.is_finite())?, chance)));
        terms.collect::<Option<Vec<_>>>().map(Fraction::weighted_sum)
    }

    /// The standard deviation, if every result is a number.
    pub fn deviation(&self) -> Option<f64> {
        let mean = self.mean()?.to_f64();
        let squares = self
            .chances
            .iter()
            .map(|((number, _), chance)| Some(((*number)?.to_f64() - mean).powi(2) * chance.to_f64()));
        Some(squares.sum::<Option<f64>>()?.sqrt())
    }

    /// How far the true mean may be from this one, at 95% confidence.
    pub fn margin(&self) -> Option<f64> {
        let deviation = self.deviation()?;
        Some(self.sample.map_or(0.0, |size| 1.96 * deviation / (size as f64).sqrt()))
    }
}

pub(crate) fn spread(generator: &Generator<'_>, formula: &Span, sampling: &Sampling<'_>) -> Result<Spread, Error> {
    const BATCH: u64 = 1_024;
    let ruleset = generator.given.ruleset;
    let watched = Watched::read(ruleset, formula)?;
    let one = |number| -> Result<_, Error> {
        let value = watched.in_character(&generator.complete(sampling.seed, number)?.evaluator())?;
        Ok((value.number(), ruleset.key(&value)))
    };
    // A request that cannot be met fails on the first character, before the others are tried.
    one(0)?;
    if let Watched::Formula(formula) = &watched
        && let Some(chances) = exactly(generator, formula)
    {
        return Ok(Spread { chances, sample: None });
    }
    let mut counts = BTreeMap::<_, u64>::new();
    for start in (0..sampling.size).step_by(BATCH as usize) {
        let results: Vec<_> = (start..(start + BATCH).min(sampling.size)).into_par_iter().map(one).collect();
        (sampling.progress)(results.len() as u64);
        for result in results {
            *counts.entry(result?).or_default() += 1;
        }
    }
    let chances = counts.into_iter().map(|(result, count)| (result, Fraction::new(count, sampling.size)));
    Ok(Spread { chances: chances.collect(), sample: Some(sampling.size) })
}

/// The generator keeps rolls if some picks suit them. So the odds are exact if the formula reads only rolls, and
/// all that checks tie to those is more rolls and plain picks.
fn exactly(generator: &Generator<'_>, formula: &Formula) -> Option<BTreeMap<Reading, Fraction>> {
    let given = &generator.given;
    let ruleset = given.ruleset;
    let evaluator = given.evaluator();
    evaluator.meter.allow(limits::SEARCH_STEPS / 2);
    let open: ChoiceSet = ruleset.choice_ids().filter(|&id| generator.may_change(&evaluator, id)).collect();
    let read_by = |formula| -> ChoiceSet {
        units::variables(Statics::new(ruleset), formula)
            .into_iter()
            .map(|(choice, _)| choice)
            .filter(|&choice| open.contains(choice))
            .collect()
    };
    let read = read_by(Some(formula)).union(read_by(generator.filter.as_ref()));
    let tied = tied_to(ruleset, read, &open);
    let picks: Vec<_> = tied.iter().filter(|&id| !read.contains(id) && is_plain_pick(ruleset, id)).collect();
    let mut drawn = Drawn::before(&evaluator, &picks.iter().copied().collect());
    drawn.rolled.retain(|&id| tied.contains(id));
    if picks.len() + drawn.rolled.len() < tied.iter().count() {
        return None;
    }

    let units = units_on(generator, &tied, &drawn);
    let combinations = &units::combinations(ruleset, &picks)?;
    let plan = &Plan::new(given);
    let mut problem = Problem {
        evaluator,
        picks: &picks,
        combinations,
        units: &units,
        rolled: &drawn.rolled,
        arranged: &[],
        plan,
        watched: Some(formula),
    };
    chances_of(ruleset, problem.branches()?)
}

/// The checks that can turn away the answers to some choices.
fn units_on<'g>(generator: &'g Generator<'_>, tied: &ChoiceSet, drawn: &Drawn) -> Vec<Unit<'g>> {
    let ruleset = generator.given.ruleset;
    let mut units = units::all(ruleset, &[Gravity::Illegal, Gravity::Avoided]);
    units.push(Unit::of_requirements_and_defaults(ruleset, ruleset.option_ids()));
    units.extend(generator.filter.iter().map(|test| Unit {
        subject: Subject::Filter(test),
        variables: units::variables(Statics::new(ruleset), [test]),
    }));
    units.retain(|unit| {
        unit.variables.iter().any(|(choice, _)| tied.contains(*choice))
            || matches!(unit.subject, Subject::Whole(Check::Requirements))
    });
    units.retain(|unit| drawn.is_own_fit(unit).is_none_or(|id| can_be_refused(ruleset, id)));
    units
}

/// The chance of each result, among the outcomes that some picks suit.
fn chances_of(ruleset: &Ruleset, branches: Vec<Branch>) -> Option<BTreeMap<Reading, Fraction>> {
    let mut chances = BTreeMap::<_, Chance>::new();
    for Branch { outcomes, unit } in branches {
        for Outcome { result, weight, .. } in outcomes.into_iter().filter(|outcome| !outcome.allowed.is_empty()) {
            if !result.is_known() {
                return None;
            }
            *chances.entry((result.number(), ruleset.key(&result))).or_insert_with(Chance::zero) += &unit * weight;
        }
    }
    let kept: Chance = chances.values().sum();
    (!kept.is_zero())
        .then(|| chances.into_iter().map(|(result, chance)| (result, exact::fraction(chance / &kept))).collect())
}

/// Whether a choice can refuse what its own dice give.
fn can_be_refused(ruleset: &Ruleset, id: ChoiceId) -> bool {
    let rules = &ruleset[id].rules;
    rules.range.is_some() || rules.filter.is_some() || ruleset.has_choices_inside(id)
}

/// The open choices that checks, or their own formulas, link to some, however indirectly.
fn tied_to(ruleset: &Ruleset, mut tied: ChoiceSet, open: &ChoiceSet) -> ChoiceSet {
    let links = ruleset.schedule.checks.iter().filter(|scheduled| scheduled.gravity != Gravity::Warning);
    // A choice that merely reads a roll does not limit it, unless something can then be refused.
    let binding = links.filter(|scheduled| !matches!(scheduled.check, Check::Choice(id) if ruleset[id].rules.roll.is_some() && !can_be_refused(ruleset, id)));
    loop {
        let checked: ChoiceSet =
            binding.clone().map(|scheduled| scheduled.reads).filter(|reads| reads.meets(&tied)).sum();
        let wider = checked.union(tied.iter().map(|id| ruleset[id].reads.with(id)).sum());
        let wider = wider.iter().filter(|&id| open.contains(id)).collect();
        if wider == tied {
            return tied;
        }
        tied = wider;
    }
}

/// Whether the generator would try every option of a choice, and there is no more to each than taking it.
fn is_plain_pick(ruleset: &Ruleset, id: ChoiceId) -> bool {
    let choice = &ruleset[id];
    let is_unguided = choice.rules.random.formulas().next().is_none();
    choice.shape == Shape::Single
        && !choice.kinds().is_empty()
        && choice.is_required()
        && choice.rules.when.is_none()
        && choice.rules.rows.is_none()
        && is_unguided
        && !ruleset.has_choices_inside(id)
}
