//! Kinds and their options, rules and steps.

use super::{ChoiceId, ChoiceSet, EffectId, Formula, GrantId, Item, KindId, Op, OptionId, RuleId, Type, Value};
use crate::diagnostic::{Severity, Span};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What every definition has.
#[derive(Clone, Debug)]
pub(crate) struct About {
    pub id: String,
    pub name: String,
    pub description: String,
    /// The id where it is defined.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Kind {
    pub about: About,
    pub fields: Vec<Field>,
    /// Its options have consecutive ids, in the kind's order.
    pub range: Range<u32>,
    /// Its options as a list.
    pub all: Value,
    /// What all its options do.
    pub behaviour: Behaviour,
    /// Options by the loose form of each id, name, alias and former id.
    pub lookup: FxHashMap<String, Vec<OptionId>>,
    /// The choices that it or any one of its options opens, by id.
    pub parameters: FxHashMap<String, Vec<ChoiceId>>,
    /// The kinds that it or any one of its options can grant.
    pub granted: Vec<KindId>,
    /// Whether it or any one of its options grants something that leaves a choice to make.
    pub has_slots: bool,
}

impl Kind {
    pub fn options(&self) -> impl DoubleEndedIterator<Item = OptionId> + ExactSizeIterator + Clone + use<> {
        self.range.clone().map(OptionId)
    }
}

#[derive(Debug)]
pub(crate) struct Field {
    pub about: About,
    pub ty: Type,
    /// What an option that leaves it out has.
    pub default: Formula,
}

/// An option. `Option` is taken.
#[derive(Debug)]
pub(crate) struct Opt {
    pub about: About,
    pub kind: KindId,
    /// Whether its figures are invented, where the game's own are not known.
    pub placeholder: bool,
    /// Whether an overlay renamed another option to this one.
    pub has_former_ids: bool,
    /// The fields that it sets, by position in its kind.
    pub fields: Vec<Option<Formula>>,
    /// Where each entry of its `per` fields is written: the field, the key and the place.
    pub entries: Vec<(usize, OptionId, Span)>,
    pub behaviour: Behaviour,
}

/// What taking an option does.
#[derive(Debug, Default)]
pub(crate) struct Behaviour {
    pub requires: Vec<Requirement>,
    pub effects: Vec<EffectId>,
    pub grants: Vec<GrantId>,
    pub slots: Vec<ChoiceId>,
    pub advances: Option<Formula>,
    pub removes: Vec<OptionId>,
    pub parameters: Vec<ChoiceId>,
    pub repeat: Option<Repetition>,
    /// With [`Repetition::Distinct`], the choices whose answers must differ. Empty stands for all.
    pub distinct_by: Vec<ChoiceId>,
}

#[derive(Debug)]
pub(crate) struct Requirement {
    pub test: Formula,
    pub message: Option<Formula>,
    /// Whether other options can help to meet it.
    pub reads_options: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Repetition {
    UpTo(usize),
    /// Once for each way of answering its choices.
    Distinct,
}

#[derive(Debug)]
pub(crate) struct Each {
    /// What formulas call the member.
    pub name: String,
    pub ty: Type,
    /// The kind, if it goes through one.
    pub kind: Option<KindId>,
    /// The members, as a list or a range.
    pub source: Formula,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub about: About,
    pub each: Option<Each>,
    pub when: Option<Formula>,
    pub test: Test,
    pub message: Option<Formula>,
    pub help: Option<Formula>,
    pub severity: Severity,
    /// Whether the generator avoids it even as a warning.
    pub reroll: bool,
    pub reads: ChoiceSet,
}

impl Rule {
    /// The top-level list whose entries it goes through, and the kind that it keeps to, if it does.
    pub fn list(&self) -> Option<(ChoiceId, Option<KindId>)> {
        match &self.each.as_ref()?.source.op {
            Op::Choice(list) => Some((*list, None)),
            Op::OfKind(list, kind) if let Op::Choice(list) = list.op => Some((list, Some(*kind))),
            _ => None,
        }
    }

    /// Its test, unless it looks ahead.
    pub fn formula(&self) -> Option<&Formula> {
        match &self.test {
            Test::Formula(test) => Some(test),
            Test::LookAhead(..) => None,
        }
    }
}

#[derive(Debug)]
pub(crate) enum Test {
    Formula(Formula),
    /// Whether some setting of the choices passes the rules.
    LookAhead(Vec<ChoiceId>, Vec<RuleId>),
}

#[derive(Debug)]
pub(crate) struct Step {
    pub about: About,
    pub choices: Vec<ChoiceId>,
    pub show: Vec<Item>,
}

impl Repetition {
    pub fn is_unlimited(&self) -> bool {
        matches!(self, Self::UpTo(most) if *most >= crate::limits::PICKS)
    }
}
