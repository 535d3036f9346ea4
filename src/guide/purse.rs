//! What is left of the budgets that some choices spend.

use crate::{
    evaluate::{Evaluator, Place, open, place},
    model::{ChoiceId, ChoiceSet, Value, ValueId},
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
    /// Whether `left` counts some open numbers as the least that they can be.
    supposes_least: bool,
}

pub(super) fn spent_by(evaluator: &Evaluator<'_>, choices: &[ChoiceId]) -> Vec<Purse> {
    let ruleset = evaluator.ruleset;
    let budgets: IndexSet<_> = choices.iter().flat_map(|&choice| ruleset.budgets_of(choice)).collect();
    if budgets.is_empty() {
        return vec![];
    }
    let mut so_far = evaluator.fork();
    let mut supposed = ChoiceSet::EMPTY;
    for &choice in choices.iter().filter(|&&choice| ruleset.budgets_of(choice).next().is_some()) {
        if suppose_least(&mut so_far, choice) {
            supposed.insert(choice);
        }
        so_far.cut_short(choice);
    }
    budgets.into_iter().filter_map(|budget| purse(&so_far, budget, &supposed)).collect()
}

/// Counts each open number of a family as the least that it can be, and says whether there was one.
fn suppose_least(evaluator: &mut Evaluator<'_>, choice: ChoiceId) -> bool {
    let ruleset = evaluator.ruleset;
    let mut has_supposed = false;
    if ruleset[choice].shape.has_members() && ruleset[choice].is_required() {
        for path in open::unanswered(evaluator, choice) {
            let place = Place::at(evaluator, &path);
            let spot = place.spot(ruleset);
            if let Value::Range(range) = evaluator.given(spot.choice.rules.range.as_ref(), &spot.frame) {
                place::put(evaluator, &path, range.low.into());
                has_supposed = true;
            }
        }
    }
    has_supposed
}

fn purse(evaluator: &Evaluator<'_>, id: ValueId, supposed: &ChoiceSet) -> Option<Purse> {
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
        supposes_least: budget.reads.meets(supposed),
    })
}
