//! What a form can offer: all that can be gained, given, lost, or given a bonus.

use super::{
    Balance,
    names::{self, Target},
    record::keepsakes,
};
use crate::{
    character::{
        Evaluation, patch,
        save::{self, Families},
    },
    evaluate::{Evaluator, Path},
    model::{ChoiceId, Ruleset, Shape, Value, ValueId},
    number::Number,
};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct PlayMenu {
    /// What can be gained and spent, the budgets first.
    pub accounts: Vec<Balance>,
    /// What can be given and lost. The last is the keepsakes, which offers nothing and takes any name.
    pub lists: Vec<GiftList>,
    pub bonus_targets: Vec<Named>,
}

#[derive(Clone, Debug, Serialize)]
pub struct GiftList {
    pub id: String,
    pub name: String,
    pub offered: Vec<Named>,
    /// To lose one of these is to lose one copy.
    pub held: Vec<Named>,
}

/// What a [`Setting`](crate::front::Setting) calls something, and what a person does.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Named {
    pub id: String,
    pub name: String,
}

impl PlayMenu {
    pub fn of(evaluation: &Evaluation<'_>) -> Self {
        let ruleset = evaluation.character.ruleset;
        let evaluator = evaluation.evaluator();
        let accounts = names::accounts(ruleset).into_iter().filter_map(|account| Balance::of(&evaluator, account));
        let takes_gifts = |&id: &ChoiceId| {
            ruleset[id].shape == Shape::List && ruleset[id].is_many() && !ruleset[id].kinds().is_empty()
        };
        let lists = ruleset.schedule.order.iter().copied().filter(takes_gifts).map(|id| gift_list(evaluation, id));
        let values = ruleset.value_ids().filter(|&id| names::takes_bonuses(ruleset, id));
        Self {
            accounts: accounts.collect(),
            lists: lists.chain([keepsake_list(evaluation)]).collect(),
            bonus_targets: values.flat_map(|id| targets(&evaluator, id)).collect(),
        }
    }
}

fn gift_list(evaluation: &Evaluation<'_>, id: ChoiceId) -> GiftList {
    let ruleset = evaluation.character.ruleset;
    let offer = |option| Named { id: ruleset.shortest_name(id, option), name: ruleset[option].about.name.clone() };
    let entries = evaluation.character.entries_at(&Path::to(id));
    GiftList {
        id: ruleset[id].about.id.clone(),
        name: ruleset[id].about.name.clone(),
        offered: ruleset.options_of(ruleset[id].kinds()).map(offer).collect(),
        held: entries.iter().filter(|entry| entry.is_there()).map(|entry| held(ruleset, id, entry)).collect(),
    }
}

fn held(ruleset: &Ruleset, list: ChoiceId, entry: &Value) -> Named {
    let one = save::written(ruleset, list, &ruleset.with_copies(entry, Number::ONE), Families::ByKey);
    let id = one.as_str().map_or_else(|| patch::toml(&one).to_string(), String::from);
    Named { id, name: ruleset.show_stack(entry) }
}

fn keepsake_list(evaluation: &Evaluation<'_>) -> GiftList {
    let held = keepsakes(evaluation.character.log()).into_iter().map(|name| Named { id: name.clone(), name });
    let id = names::keepsake_key(evaluation.character.ruleset).into();
    GiftList { id, name: "Keepsakes".into(), offered: vec![], held: held.collect() }
}

/// A value that the character has, and then each member that it has.
fn targets(evaluator: &Evaluator<'_>, value: ValueId) -> Vec<Named> {
    let ruleset = evaluator.ruleset;
    let members = match evaluator.value(value, None) {
        Value::None => vec![],
        Value::Map(family) if family.entries.iter().all(|(_, result)| result.is_none()) => vec![],
        Value::Map(family) => {
            let present = family.entries.iter().filter(|(member, result)| member.is_there() && !result.is_none());
            [Value::None].into_iter().chain(present.map(|(member, _)| member.clone())).collect()
        }
        _ => vec![Value::None],
    };
    let mut targets: Vec<Named> = Vec::new();
    for member in members {
        let target = Target { value, member };
        let id = target.id(ruleset);
        if ruleset[value].kind().is_some() || targets.iter().all(|known| known.id != id) {
            targets.push(Named { id, name: target.name(ruleset) });
        }
    }
    targets
}
