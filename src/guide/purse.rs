//! What is left of the budgets that some choices spend.

use crate::{
    evaluate::{Evaluator, Place, open, place},
    model::{ChoiceId, Value, ValueId},
    number::Number,
};
use indexmap::IndexSet;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Purse {
    name: String,
    total: String,
    /// Absent while an open choice decides it.
    left: Option<String>,
    /// From 0 to 1.
    share_left: f64,
    is_overspent: bool,
}

pub(super) fn spent_by(evaluator: &Evaluator<'_>, choices: &[ChoiceId]) -> Vec<Purse> {
    let ruleset = evaluator.ruleset;
    let budgets: IndexSet<_> = choices.iter().flat_map(|&choice| ruleset.budgets_of(choice)).collect();
    if budgets.is_empty() {
        return vec![];
    }
    let mut so_far = evaluator.fork();
    for &choice in choices.iter().filter(|&&choice| ruleset.budgets_of(choice).next().is_some()) {
        suppose_least(&mut so_far, choice);
    }
    budgets.into_iter().filter_map(|budget| purse(&so_far, budget)).collect()
}

/// An open number of a family counts as the least that it can be, and a list as ending where it does.
fn suppose_least(evaluator: &mut Evaluator<'_>, choice: ChoiceId) {
    let ruleset = evaluator.ruleset;
    if ruleset[choice].shape.has_members() && ruleset[choice].is_required() {
        for path in open::unanswered(evaluator, choice) {
            let place = Place::at(evaluator, &path);
            let spot = place.spot(ruleset);
            if let Value::Range(range) = evaluator.given(spot.choice.rules.range.as_ref(), &spot.frame) {
                place::put(evaluator, &path, range.low.into());
            }
        }
    }
    evaluator.cut_short(choice);
}

fn purse(evaluator: &Evaluator<'_>, id: ValueId) -> Option<Purse> {
    let budget = &evaluator.ruleset[id];
    let figures = evaluator.value(id, None);
    let total = figures.part(0).number()?;
    let left = figures.part(2).number();
    let share = left.map_or(1.0, |left| left.to_f64() / total.to_f64());
    Some(Purse {
        name: budget.about.name.clone(),
        total: budget.with_unit(total.to_string()),
        left: left.map(|left| left.to_string()),
        share_left: if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 },
        is_overspent: left.is_some_and(|left| left < Number::ZERO),
    })
}
