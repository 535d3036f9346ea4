//! Ways of filling a list, or an optional pick, whose effects could push a look-up off its table.

use super::prover::any_taking;
use crate::{
    evaluate::{Evaluator, Length, Spot, walk},
    model::{ChoiceId, EffectId, Formula, Op, OptionId, Repetition, Ruleset, Shape, Value, ValueId},
    number::Number,
};
use std::collections::BTreeSet;

/// The most options of one choice that are tried, and the longest list.
const MOST_OPTIONS: usize = 40;

/// Some options to take in one choice.
pub(super) struct Push {
    pub choice: ChoiceId,
    options: Vec<OptionId>,
}

impl Push {
    /// The decision, with options that do nothing in the places that must be filled too. Nothing, if there is no room.
    pub fn decision(&self, evaluator: &Evaluator<'_>) -> Option<Value> {
        let ruleset = evaluator.ruleset;
        let mut options = self.options.clone();
        if ruleset[self.choice].shape == Shape::Single {
            return if let [only] = options[..] { Some(any_taking(ruleset, only)) } else { None };
        }
        let length = walk::counted(evaluator, &ruleset[self.choice], &Spot::top(evaluator, self.choice).frame);
        if length == Length::Unknown || length.limit().is_some_and(|room| room < options.len()) {
            return None;
        }
        if let Length::Exactly(count) = length {
            let others = ruleset.options_of(ruleset[self.choice].kinds()).filter(|other| !self.options.contains(other));
            let idle = others.filter(|&other| effects_of(ruleset, other).next().is_none());
            let fillers = idle.flat_map(|other| std::iter::repeat_n(other, most_takings(ruleset, other)));
            options.extend(fillers.take(count - options.len()));
        }
        evaluator.meter.count(10 * options.len());
        Some(options.into_iter().map(|option| any_taking(ruleset, option)).collect())
    }
}

/// What to try for a formula, the shortest first: more and more of one option, and of those that push the same way.
pub(super) fn all(ruleset: &Ruleset, lookup: &Formula) -> Vec<Push> {
    let values = values_in_keys(ruleset, lookup);
    let is_tried = |&id: &ChoiceId| {
        let choice = &ruleset[id];
        choice.shape == Shape::List || (choice.shape == Shape::Single && choice.optional)
    };
    let mut pushes = Vec::new();
    for choice in ruleset.choice_ids().filter(is_tried) {
        let matters = |&option: &OptionId| effects_of(ruleset, option).any(|own| values.contains(&ruleset[own].target));
        let movers = ruleset.options_of(ruleset[choice].taken_kinds()).filter(matters).take(MOST_OPTIONS);
        let (lowering, raising): (Vec<_>, Vec<_>) =
            movers.clone().partition(|&option| lowers(ruleset, option, &values));
        for group in movers.map(|option| vec![option]).chain([raising, lowering]) {
            let takings = group.into_iter().flat_map(|one| std::iter::repeat_n(one, most_takings(ruleset, one)));
            let takings: Vec<_> = takings.take(MOST_OPTIONS).collect();
            pushes.extend((1..=takings.len()).map(|length| Push { choice, options: takings[..length].to_vec() }));
        }
    }
    pushes.sort_by_key(|push| push.options.len());
    pushes
}

/// The effects of an option, and of what it grants.
fn effects_of(ruleset: &Ruleset, option: OptionId) -> impl Iterator<Item = EffectId> {
    let granted = ruleset.grants_of(option).flat_map(|grant| ruleset[grant].options.iter().copied().take(MOST_OPTIONS));
    [option]
        .into_iter()
        .chain(granted)
        .flat_map(|one| ruleset.behaviours(one))
        .flat_map(|does| does.effects.iter().copied())
}

fn lowers(ruleset: &Ruleset, option: OptionId, values: &BTreeSet<ValueId>) -> bool {
    let effects = effects_of(ruleset, option).map(|own| &ruleset[own]).filter(|effect| values.contains(&effect.target));
    effects.filter_map(|effect| effect.amount.as_constant()?.number()).any(|amount| amount < Number::ZERO)
}

fn most_takings(ruleset: &Ruleset, option: OptionId) -> usize {
    match ruleset.repetition(option) {
        Repetition::UpTo(most) => most.min(MOST_OPTIONS),
        Repetition::Distinct => 1,
    }
}

/// The values that a formula's tables are looked up by, and all those that they follow from.
fn values_in_keys(ruleset: &Ruleset, lookup: &Formula) -> BTreeSet<ValueId> {
    let mut waiting = keys(lookup);
    let mut values = BTreeSet::new();
    while let Some(formula) = waiting.pop() {
        if let Op::Value(id) | Op::Member(id, _) = formula.op
            && values.insert(id)
        {
            waiting.push(&ruleset[id].formula);
        }
        waiting.extend(formula.parts());
    }
    values
}

fn keys(formula: &Formula) -> Vec<&Formula> {
    let mut found: Vec<_> = formula.parts().into_iter().flat_map(keys).collect();
    if let Op::Index(_, key) = &formula.op {
        found.push(key);
    }
    found
}
