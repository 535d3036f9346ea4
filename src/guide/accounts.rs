//! Sorting all that can be gained and spent, so that money and experience come before the dice for height.

use crate::{
    character::play::Balance,
    model::{ChoiceId, Global, Ruleset},
};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Accounts {
    /// Those with a unit, such as coins, come first.
    usual: Vec<Balance>,
    others: Vec<Balance>,
}

impl Accounts {
    pub fn of(ruleset: &Ruleset, all: &[Balance]) -> Self {
        let (mut usual, others): (Vec<_>, _) = all.iter().cloned().partition(|account| is_usual(ruleset, &account.id));
        let has_unit =
            |id: &str| matches!(ruleset.global(id), Some(Global::Value(budget)) if !ruleset[budget].unit.is_empty());
        usual.sort_by_key(|account| !has_unit(&account.id));
        Self { usual, others }
    }
}

fn is_usual(ruleset: &Ruleset, id: &str) -> bool {
    match ruleset.global(id) {
        Some(Global::Value(_)) => true,
        Some(Global::Choice(choice)) => {
            let own = &ruleset[choice];
            own.rules.roll.is_none() && !own.once && !feeds_a_budget(ruleset, choice)
        }
        _ => false,
    }
}

fn feeds_a_budget(ruleset: &Ruleset, choice: ChoiceId) -> bool {
    let budgets = ruleset.values.iter().filter(|value| value.budget.is_some());
    budgets.filter_map(|budget| budget.formula.parts().first().copied()).any(|total| total.names(choice))
}
