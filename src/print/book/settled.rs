//! What is written as a formula but comes to the same for every character, so that a book can print the result.

use crate::{
    evaluate::{Evaluator, Frame},
    model::{Bound, ChoiceId, Formula, Op, OptionId, Pick, Ruleset, Value},
};
use rustc_hash::FxHashMap;

/// The options of a choice are named in place, if there are no more than this.
pub(super) const MOST_NAMED: usize = 12;

fn nobody(ruleset: &Ruleset) -> Evaluator<'_> {
    Evaluator::new(ruleset, vec![Value::Unknown; ruleset.top_level], vec![])
}

fn reads_character(formula: &Formula) -> bool {
    formula.contains(&|op| {
        let reads_holdings = matches!(op, Op::Times(..) | Op::TimesOf(..) | Op::Taken(_) | Op::Circumstance(_));
        let reads_place = matches!(op, Op::Bound(Bound::Member | Bound::Index));
        reads_holdings || reads_place || matches!(op, Op::Choice(_) | Op::Value(_) | Op::Member(..))
    })
}

/// Such fields, by option and position.
pub(super) fn fields(ruleset: &Ruleset) -> FxHashMap<(OptionId, usize), Value> {
    let nobody = nobody(ruleset);
    let mut settled = FxHashMap::default();
    for option in ruleset.option_ids() {
        for at in 0..ruleset[ruleset[option].kind].fields.len() {
            let formula = ruleset.field(option, at);
            if formula.as_constant().is_none() && !reads_character(formula) {
                let this = Pick::unknown(ruleset, option).into();
                let value = nobody.evaluate(formula, &Frame::TOP.quiet().inside(&this));
                settled.extend(value.is_known().then_some(((option, at), value)));
            }
        }
    }
    settled
}

/// The choices whose `where` always lets the same few options through, with those options.
pub(super) fn allowed(ruleset: &Ruleset) -> FxHashMap<ChoiceId, Vec<OptionId>> {
    let nobody = nobody(ruleset);
    let mut allowed = FxHashMap::default();
    for choice in ruleset.choice_ids() {
        allowed.extend(passing(&nobody, choice, &Value::None).map(|options| (choice, options)));
    }
    for option in ruleset.option_ids() {
        for &choice in &ruleset[option].behaviour.parameters {
            let this = Pick::unknown(ruleset, option).into();
            allowed.extend(passing(&nobody, choice, &this).map(|options| (choice, options)));
        }
    }
    allowed
}

fn passing(nobody: &Evaluator<'_>, choice: ChoiceId, this: &Value) -> Option<Vec<OptionId>> {
    let ruleset = nobody.ruleset;
    let filter = ruleset[choice].rules.filter.as_ref().filter(|filter| !reads_character(filter))?;
    let mut passing = Vec::new();
    for option in ruleset.options_of(ruleset[choice].kinds()) {
        let candidate = Pick::unknown(ruleset, option).into();
        if nobody.holds(Some(filter), &Frame::TOP.quiet().inside(this).considering(&candidate))? {
            passing.push(option);
        }
        if passing.len() > MOST_NAMED || !nobody.meter.spend(filter.cost(), &filter.span) {
            return None;
        }
    }
    (!passing.is_empty()).then_some(passing)
}
