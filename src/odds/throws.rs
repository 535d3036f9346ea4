//! The rolls that a question of odds is about, one answer at a time.

use super::units::Variable;
use crate::{
    evaluate::{Evaluator, Key, Lists, Path, Place, Spot, place, reading, rolled},
    generate::roll,
    model::{ChoiceId, OptionId, Ruleset, Shape, Value},
};
use num_bigint::BigUint;

/// One answer that dice decide.
pub(super) struct Toss {
    pub path: Path,
    /// Each result, with its weight.
    pub faces: Vec<(Value, BigUint)>,
}

impl Toss {
    /// Nothing, if the dice are unknown, endless, have too many results, or are thrown again to differ from others.
    pub fn at(evaluator: &Evaluator<'_>, path: Path) -> Option<Self> {
        const MOST_RESULTS: usize = 2_000;
        let place = Place::at(evaluator, &path);
        let spot = place.spot(evaluator.ruleset);
        if spot.choice.distinct {
            return None;
        }
        let dice = evaluator.look(spot.choice.rules.roll.as_ref()?, &spot.frame).dice()?;
        let odds = dice.exact(&mut evaluator.meter.work.borrow_mut()).ok()?;
        let totals = odds.weights().0;
        if !odds.is_exact() || totals.len() > MOST_RESULTS {
            return None;
        }
        let faces = match spot.choice.rules.rows {
            Some(_) => on_table(evaluator, &spot, totals)?,
            None => totals.iter().map(|(total, weight)| ((*total).into(), weight.clone())).collect(),
        };
        Some(Self { path, faces })
    }

    /// Whether the character takes what it gives. That can change what no formula names it in, by effects and grants.
    pub fn takes(&self, ruleset: &Ruleset) -> bool {
        ruleset[self.path.choice].takes
    }

    pub fn certain(&self) -> BigUint {
        self.faces.iter().map(|(_, weight)| weight).sum()
    }

    /// Shows a face, or with `None`, makes the answer unknown again.
    pub fn show(&self, evaluator: &mut Evaluator<'_>, face: Option<usize>) {
        evaluator.meter.count(10 + evaluator.decision(self.path.choice).parts());
        place::put(evaluator, &self.path, face.map_or(Value::Unknown, |face| self.faces[face].0.clone()));
    }
}

/// The answers that some totals give, each once. Nothing, if one has no row.
fn on_table(evaluator: &Evaluator<'_>, spot: &Spot<'_>, totals: &[(i64, BigUint)]) -> Option<Vec<(Value, BigUint)>> {
    let ruleset = evaluator.ruleset;
    let choice = spot.choice;
    let (_, table) = rolled::table(evaluator, spot)?;
    let mut faces: Vec<(Value, BigUint)> = Vec::new();
    for (total, weight) in totals {
        let answer = table.answer(*total, &choice.about.span).ok()?;
        match faces.iter_mut().find(|(known, _)| *known == answer) {
            Some((_, known)) => *known += weight,
            None => faces.push((answer, weight.clone())),
        }
    }
    // A list is rolled again by itself for a repeat. That is only the same as starting again if no other roll led to it.
    let may_be_rolled_again = choice.shape != Shape::Single
        && faces.iter().filter_map(|(face, _)| face.option()).any(|option| roll::is_once_only(ruleset, choice, option));
    let follows_a_roll =
        spot.id.index() >= ruleset.top_level || choice.reads.iter().any(|other| ruleset[other].rules.roll.is_some());
    (!(may_be_rolled_again && follows_a_roll)).then_some(faces)
}

/// Whether the answer at a path is among some variables.
pub(super) fn is_among(ruleset: &Ruleset, path: &Path, variables: &[Variable]) -> bool {
    let position = |member: OptionId| Key::Position(ruleset.position(member));
    variables.iter().any(|&(choice, member)| {
        choice == path.choice && member.is_none_or(|member| path.keys.first() == Some(&position(member)))
    })
}

/// Makes all that is not given of a choice unknown, and gives the paths to those answers.
pub(super) fn lay_out(evaluator: &mut Evaluator<'_>, id: ChoiceId) -> Vec<Path> {
    let answer =
        reading::build(evaluator, &Spot::top(evaluator, id), Lists::Full, &mut |_| Value::Unknown).into_owned();
    let mut paths = Vec::new();
    unknown_parts(&answer, Path::to(id), &mut paths);
    if !paths.is_empty() {
        evaluator.decide(id, answer);
    }
    paths
}

fn unknown_parts(answer: &Value, path: Path, paths: &mut Vec<Path>) {
    for at in 0..answer.parts() {
        unknown_parts(answer.part(at), path.then(Key::Position(at)), paths);
    }
    if answer.is_unknown() {
        paths.push(path);
    }
}
