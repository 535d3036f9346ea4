//! The checked ruleset, as plain data.

mod choice;
mod choice_set;
mod derived;
mod formula;
mod grant;
mod layout;
mod member_keys;
pub(crate) mod operations;
mod own;
mod parts;
mod roll_table;
mod ruleset;
mod schedule;
mod shape;
mod shown;
mod stacks;
mod supply;
mod taking;
mod types;
mod value;

pub(crate) use choice::*;
pub(crate) use choice_set::ChoiceSet;
pub(crate) use derived::*;

pub(crate) use formula::{Access, Bound, Formula, Gives, Op, Pool, Repeat};

pub(crate) use grant::Grant;
pub(crate) use layout::*;
pub(crate) use operations::Function;
pub(crate) use own::OwnOption;
pub(crate) use parts::*;
pub use ruleset::Ruleset;
pub(crate) use schedule::*;
pub(crate) use shape::{Depth, Over, Shape};
pub(crate) use supply::{Origin, Supplies, Supply, SupplyId};
pub(crate) use taking::{Circumstance, Key, Path, Taking, Vantage};
pub(crate) use types::Type;
pub(crate) use value::{Pick, Table, Value};

use crate::{
    diagnostic::words,
    sources::{Credit, Location},
    syntax::document::{Deferred, Node},
};
use rustc_hash::FxHashMap;

macro_rules! ids {
    ($($id:ident: $part:ty = $list:ident $(, $all:ident)?;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $id(pub u32);

        impl $id {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Rulebook {
            type Output = $part;

            #[inline]
            fn index(&self, id: $id) -> &$part {
                &self.$list[id.index()]
            }
        }

        $(impl Rulebook {
            pub(crate) fn $all(&self) -> impl DoubleEndedIterator<Item = $id> + Clone + use<> {
                (0..self.$list.len()).map($id::new)
            }
        })?
    )*};
}

ids! {
    KindId: Kind = kinds, kind_ids;
    OptionId: Opt = options, option_ids;
    ChoiceId: Choice = choices, choice_and_parameter_ids;
    ValueId: Derived = values, value_ids;
    RuleId: Rule = rules, rule_ids;
    EffectId: Effect = effects;
    GrantId: Grant = grants, grant_ids;
}

/// What a name in a formula can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Global {
    Choice(ChoiceId),
    Value(ValueId),
    Table(usize),
}

/// A game's definitions. While a draft holds it, parts may be missing or broken; only a [`Ruleset`] can be evaluated.
#[derive(Debug, Default)]
pub struct Rulebook {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) description: String,
    /// The game itself, then each overlay on it.
    pub(crate) credits: Vec<Credit>,
    /// Its id, then those of what it extends.
    pub(crate) lineage: Vec<String>,
    /// Where it and its overlays were loaded from.
    pub(crate) locations: Vec<Location>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) options: Vec<Opt>,
    /// The top-level choices, then those that options open, then the slots of grants.
    pub(crate) choices: Vec<Choice>,
    pub(crate) top_level: usize,
    pub(crate) supplies: Supplies,
    pub(crate) values: Vec<Derived>,
    pub(crate) tables: Vec<(About, Type, Value)>,
    pub(crate) formulas: Vec<NamedFormula>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) effects: Vec<Effect>,
    /// The types of `[stacking]`, each with whether only the best of it counts.
    pub(crate) bonus_types: Vec<(String, bool)>,
    pub(crate) grants: Vec<Grant>,
    /// For each option that can be taken away, what does so.
    pub(crate) removers: FxHashMap<OptionId, Vec<Owner>>,
    pub(crate) steps: Vec<Step>,
    pub(crate) layout: Layout,
    pub(crate) tests: Vec<Deferred>,
    pub(crate) conversions: Vec<Deferred>,
    /// The `[own]` of the character that these rules were loaded for, as it is written.
    pub(crate) own: Option<Node>,
    pub(crate) own_options: Vec<OwnOption>,
    /// Choices, values, budgets and tables, by id and by former id.
    pub(crate) names: FxHashMap<String, Global>,
    /// Positions in `formulas`, by id and by former id.
    pub(crate) formula_names: FxHashMap<String, usize>,
    pub(crate) rule_names: FxHashMap<String, RuleId>,
    pub(crate) kind_ids: FxHashMap<String, KindId>,
    /// What overlays removed, by its path, such as `kind.id`.
    pub(crate) removed: FxHashMap<String, crate::diagnostic::Span>,
}

impl Rulebook {
    pub(crate) fn choice_ids(&self) -> impl DoubleEndedIterator<Item = ChoiceId> + Clone + use<> {
        (0..self.top_level).map(ChoiceId::new)
    }

    pub(crate) fn about(&self, global: Global) -> &About {
        match global {
            Global::Choice(choice) => &self[choice].about,
            Global::Value(value) => &self[value].about,
            Global::Table(table) => &self.tables[table].0,
        }
    }

    /// A choice, value, budget or table, named as a person might type it.
    pub(crate) fn global(&self, name: &str) -> Option<Global> {
        self.names.get(name).or_else(|| self.names.get(&words::loose(name))).copied()
    }

    /// What an option's kind does, then what the option itself does.
    #[inline]
    pub(crate) fn behaviours(&self, option: OptionId) -> [&Behaviour; 2] {
        [&self[self[option].kind].behaviour, &self[option].behaviour]
    }

    /// The choices that taking an option opens.
    pub(crate) fn parameters(&self, option: OptionId) -> impl Iterator<Item = ChoiceId> + Clone {
        self.behaviours(option).into_iter().flat_map(|behaviour| behaviour.parameters.iter().copied())
    }

    pub(crate) fn requirements(&self, option: OptionId) -> impl Iterator<Item = &Requirement> {
        self.behaviours(option).into_iter().flat_map(|behaviour| &behaviour.requires)
    }

    pub(crate) fn repetition(&self, option: OptionId) -> Repetition {
        let [shared, own] = self.behaviours(option);
        own.repeat.or(shared.repeat).unwrap_or(Repetition::UpTo(1))
    }

    /// Whether the answer to one of an option's choices tells one taking of it from another.
    pub(crate) fn tells_apart(&self, option: OptionId, choice: ChoiceId) -> bool {
        let [shared, own] = self.behaviours(option);
        let choices = if own.repeat.is_some() { &own.distinct_by } else { &shared.distinct_by };
        choices.is_empty() || choices.contains(&choice)
    }

    #[inline(always)]
    pub(crate) fn field(&self, option: OptionId, field: usize) -> &Formula {
        let option = &self[option];
        match option.fields.get(field) {
            Some(Some(own)) => own,
            _ => &self[option.kind].fields[field].default,
        }
    }

    pub(crate) fn options_of<'a>(&'a self, kinds: &'a [KindId]) -> impl Iterator<Item = OptionId> + Clone + 'a {
        kinds.iter().flat_map(|&kind| self[kind].options())
    }

    /// The options that have a name as their id, display name or alias.
    pub(crate) fn options_answering(&self, kinds: &[KindId], name: &str) -> Vec<OptionId> {
        let name = words::loose(name);
        let in_kind = |&kind: &KindId| {
            let unqualified = name.strip_prefix(&self[kind].about.id).and_then(|rest| rest.strip_prefix('.'));
            self[kind].lookup.get(unqualified.unwrap_or(&name))
        };
        kinds.iter().filter_map(in_kind).flatten().copied().collect()
    }

    /// The options that a name could mean. An id wins over display names.
    pub(crate) fn options_named(&self, kinds: &[KindId], name: &str) -> Vec<OptionId> {
        let mut found = self.options_answering(kinds, name);
        if found.len() > 1 {
            let name = words::loose(name);
            let is_id = |&option: &OptionId| self[option].about.id == name || self.qualified(option) == name;
            if found.iter().any(is_id) {
                found.retain(is_id);
            }
        }
        found
    }

    /// An option's id, with its kind only if a choice has another option of that name.
    pub(crate) fn shortest_name(&self, choice: ChoiceId, option: OptionId) -> String {
        let id = &self[option].about.id;
        let kinds = self[choice].kinds();
        if kinds.len() == 1 || self.options_named(kinds, id).len() == 1 { id.clone() } else { self.qualified(option) }
    }

    /// The decision for a choice with `each` or `count`, from its answers in order.
    pub(crate) fn by_member(&self, choice: ChoiceId, answers: impl IntoIterator<Item = Value>) -> Value {
        match self[choice].shape.kind() {
            Some(kind) => Value::map(self[kind].options().map(Value::from).zip(answers).collect(), None),
            None => answers.into_iter().collect(),
        }
    }

    /// An option's position in its kind.
    #[inline]
    pub(crate) fn position(&self, option: OptionId) -> usize {
        (option.0 - self[self[option].kind].range.start) as usize
    }

    /// What each kind does, then what each option does.
    pub(crate) fn all_behaviours(&self) -> impl Iterator<Item = &Behaviour> + Clone {
        self.kinds.iter().map(|kind| &kind.behaviour).chain(self.options.iter().map(|option| &option.behaviour))
    }

    /// Whether some option that a choice can take opens choices of its own.
    pub(crate) fn has_choices_inside(&self, choice: ChoiceId) -> bool {
        self[choice].taken_kinds().iter().any(|&kind| !self[kind].parameters.is_empty() || self[kind].has_slots)
    }

    /// The budgets that a top-level choice spends.
    pub(crate) fn budgets_of(&self, choice: ChoiceId) -> impl Iterator<Item = ValueId> {
        let first = self.values.partition_point(|value| value.budget.is_none());
        self.value_ids()
            .skip(first)
            .filter(move |&id| self[id].budget.as_ref().is_some_and(|budget| budget.spenders.contains(choice)))
    }

    /// `kind.id`
    pub(crate) fn qualified(&self, option: OptionId) -> String {
        format!("{}.{}", self[self[option].kind].about.id, self[option].about.id)
    }
}
