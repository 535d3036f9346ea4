//! What one option brings with it.

use super::{About, ChoiceId, Formula, GrantId, OptionId, Owner, Pick, Rulebook, Value};
use serde_json::Value as Json;

/// One entry of `grants`, or of a level under `at`.
#[derive(Debug)]
pub(crate) struct Grant {
    /// What a message calls it, and where it is written.
    pub about: About,
    pub owner: Owner,
    /// An option with the answers that are settled for it, or a formula for some options.
    pub gives: Formula,
    /// All that it can give.
    pub options: Vec<OptionId>,
    pub when: Option<Formula>,
    /// Its level under `at`.
    pub level: Option<usize>,
    /// The list that it is a starting entry of. Then the list holds the option, and the owner does not.
    pub into: Option<ChoiceId>,
    /// Unless it is always in force, the first grant that depends on the same things. They are one node of the graph.
    pub gate: Option<GrantId>,
    /// A slot for each of its options that leaves something to ask. A slot is a choice of the owner whose default is
    /// the granted option, so that what is inside has a place among the owner's answers. It is never itself asked.
    pub slots: Vec<(OptionId, ChoiceId)>,
}

impl Grant {
    pub fn slot(&self, option: OptionId) -> Option<ChoiceId> {
        self.slots.iter().find(|(own, _)| *own == option).map(|(_, slot)| *slot)
    }
}

impl Rulebook {
    /// What an option brings: its kind's grants, then its own.
    pub(crate) fn grants_of(&self, option: OptionId) -> impl Iterator<Item = GrantId> {
        self.behaviours(option).into_iter().flat_map(|behaviour| behaviour.grants.iter().copied())
    }

    /// The formula for how far an option has come.
    pub(crate) fn advances(&self, option: OptionId) -> Option<&Formula> {
        let [shared, own] = self.behaviours(option);
        own.advances.as_ref().or(shared.advances.as_ref())
    }

    /// The options that an owner stands for.
    pub(crate) fn owned_by(&self, owner: Owner) -> impl Iterator<Item = OptionId> + Clone + use<> {
        let range = match owner {
            Owner::Ruleset => 0..0,
            Owner::Kind(kind) => self[kind].range.clone(),
            Owner::Option(option) => option.0..option.0 + 1,
        };
        range.map(OptionId)
    }

    pub(crate) fn removers_of(&self, option: OptionId) -> &[Owner] {
        self.removers.get(&option).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn slots(&self, option: OptionId) -> impl Iterator<Item = ChoiceId> + Clone {
        self.behaviours(option).into_iter().flat_map(|behaviour| behaviour.slots.iter().copied())
    }

    /// The choices that a pick of an option holds the answers to, in order.
    pub(crate) fn answered(&self, option: OptionId) -> impl Iterator<Item = ChoiceId> + Clone {
        self.parameters(option).chain(self.slots(option))
    }

    /// Whether taking an option can leave something to ask.
    #[inline]
    pub(crate) fn asks_more(&self, option: OptionId) -> bool {
        self.behaviours(option).iter().any(|does| !does.parameters.is_empty() || !does.slots.is_empty())
    }

    /// Whether some option that a choice can take has slots.
    pub(crate) fn has_slots_inside(&self, choice: ChoiceId) -> bool {
        self[choice].taken_kinds().iter().any(|&kind| self[kind].has_slots)
    }

    /// For a slot, the granted option with the answers that the rules settle.
    pub(crate) fn settled(&self, choice: ChoiceId) -> Option<&Value> {
        self[choice].grant?;
        self[choice].rules.default.as_ref()?.as_constant()
    }

    /// Whether a key that is not a slot's own can still stand for it: by a former id, or without the level.
    pub(crate) fn slot_answers_to(&self, slot: ChoiceId, key: &str) -> bool {
        let Some(option) = self.settled(slot).and_then(Value::option) else { return false };
        let stem = self.level_of(slot).and_then(|level| key.strip_suffix(&format!("_{level}")));
        [key].into_iter().chain(stem).any(|name| self.options_answering(self[slot].kinds(), name).contains(&option))
    }

    /// The choice among some that a key in a pick stands for.
    pub(crate) fn choice_keyed(&self, choices: &[ChoiceId], key: &str) -> Option<ChoiceId> {
        let exact = choices.iter().find(|&&choice| self[choice].about.id == key);
        exact.or_else(|| choices.iter().find(|&&slot| self.slot_answers_to(slot, key))).copied()
    }

    /// Whether a slot's grant has no condition, and settles each choice that always needs an answer. Its option counts as
    /// whole, whatever else could be asked in it: saved characters have such grants, and no answers for them.
    pub(crate) fn is_granted_whole(&self, slot: ChoiceId) -> bool {
        let Some(grant) = self[slot].grant.map(|grant| &self[grant]) else { return false };
        let Some(Value::Option(pick)) = grant.gives.as_constant() else { return false };
        let is_wanting = |(at, choice): (usize, ChoiceId)| {
            let choice = &self[choice];
            let has_condition = choice.rules.when.is_some() || choice.is_asked_by_member;
            choice.is_required() && !has_condition && pick.answer(at).is_none()
        };
        grant.when.is_none() && grant.level.is_none() && !self.parameters(pick.option).enumerate().any(is_wanting)
    }

    /// For a slot under `at`, its level.
    pub(crate) fn level_of(&self, choice: ChoiceId) -> Option<usize> {
        self[self[choice].grant?].level
    }

    /// The answers of a pick as a file writes them, but for those that `settled` has already.
    pub(crate) fn answers_json(
        &self,
        pick: &Pick,
        settled: &Value,
        write: &dyn Fn(ChoiceId, &Value) -> Json,
    ) -> serde_json::Map<String, Json> {
        let mut answers = serde_json::Map::new();
        for (at, choice) in self.answered(pick.option).enumerate() {
            let answer = pick.answer(at);
            if !answer.is_there() || answer == settled.answer(at) {
                continue;
            }
            let json = match (answer, self.settled(choice)) {
                (Value::Option(granted), Some(settled)) => match self.answers_json(granted, settled, write) {
                    inside if inside.is_empty() => continue,
                    inside => Json::Object(inside),
                },
                _ => write(choice, answer),
            };
            answers.insert(self[choice].about.id.clone(), json);
        }
        answers
    }
}

impl Pick {
    /// An option with nothing known of its own choices, not even that they keep their defaults.
    pub fn unknown(book: &Rulebook, option: OptionId) -> Self {
        Self::with(option, book.answered(option).map(|_| Value::Unknown).collect())
    }
}

impl Value {
    /// With what `settled` has wherever this has nothing.
    pub fn completed(&self, settled: &Self) -> Self {
        match (self, settled) {
            (Self::None, _) => settled.clone(),
            (Self::Option(own), Self::Option(other)) if own.option == other.option => {
                let length = own.answers().len().max(other.answers().len());
                Pick::with(own.option, (0..length).map(|at| own.answer(at).completed(settled.answer(at))).collect())
                    .into()
            }
            (Self::Map(own), Self::Map(_)) => {
                let entries = own.entries.iter().enumerate();
                Self::map(
                    entries.map(|(at, (key, own))| (key.clone(), own.completed(settled.part(at)))).collect(),
                    None,
                )
            }
            _ => self.clone(),
        }
    }

    /// Whether it has all that `settled` has, in the same places.
    pub fn keeps(&self, settled: &Self) -> bool {
        match settled {
            Self::None => true,
            _ if self.is_unknown() => true,
            Self::Option(pick) => {
                let mut answers = pick.answers().iter().enumerate();
                self.option() == Some(pick.option) && answers.all(|(at, answer)| self.answer(at).keeps(answer))
            }
            Self::List(_) | Self::Map(_) => (0..settled.parts()).all(|at| self.part(at).keeps(settled.part(at))),
            _ => self == settled,
        }
    }
}
