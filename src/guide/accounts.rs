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
        let mut usual = Vec::new();
        let mut others = Vec::new();
        for account in all.iter().cloned() {
            if follows_its_namesake(ruleset, &account.id) {
                others.push(Balance { name: format!("{} left to spend", account.name), ..account });
            } else if is_usual(ruleset, &account.id) {
                usual.push(account);
            } else {
                others.push(account);
            }
        }
        let has_unit =
            |id: &str| matches!(ruleset.global(id), Some(Global::Value(budget)) if !ruleset[budget].unit.is_empty());
        usual.sort_by_key(|account| !has_unit(&account.id));
        Self { usual, others }
    }
}

/// Whether a budget is worked out from a choice of the same name. A gain then belongs to the choice, which raises both.
fn follows_its_namesake(ruleset: &Ruleset, id: &str) -> bool {
    let Some(Global::Value(budget)) = ruleset.global(id) else { return false };
    let budget = &ruleset[budget];
    let is_namesake = |choice: ChoiceId| ruleset[choice].about.name == budget.about.name;
    budget.reads.iter().any(|choice| is_namesake(choice) && is_usual(ruleset, &ruleset[choice].about.id))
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
