//! The parts of a checked ruleset.

use super::{
    ChoiceId, ChoiceSet, EffectId, Formula, GrantId, Item, KindId, Op, OptionId, RuleId, Shape, Type, Value, ValueId,
};
use crate::{
    diagnostic::{Severity, Span},
    number::Rounding,
};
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
pub(crate) struct Choice {
    pub about: About,
    /// The type that formulas see.
    pub ty: Type,
    /// The type of one answer: number, text, yes/no or option.
    pub answer: Type,
    /// Whether an option given as the answer is taken, and not only named.
    pub takes: bool,
    pub shape: Shape,
    pub optional: bool,
    pub free: bool,
    pub fractions: bool,
    /// Whether it is made once, so that a later change draws a warning.
    pub once: bool,
    /// Whether it says how many of its option one entry stands for.
    pub counts_copies: bool,
    /// Whether it is rolled on a table with a row that gives nothing.
    pub may_be_nothing: bool,
    /// Whether each entry sees the character as it stood before that entry.
    pub in_order: bool,
    /// Whether the options that it takes carry their [`Taking`](super::Taking).
    pub is_traced: bool,
    /// Whether the answers in one list must all differ.
    pub distinct: bool,
    /// Whether its `when` names the member, and so is a test of each one.
    pub is_asked_by_member: bool,
    /// For an option's own choice, the first choice of that id in its kind.
    pub namesake: ChoiceId,
    /// The grant that it is a slot of.
    pub grant: Option<GrantId>,
    pub rules: ChoiceRules,
    /// The choices that its formulas read.
    pub reads: ChoiceSet,
}

#[derive(Debug, Default)]
pub(crate) struct ChoiceRules {
    pub each: Option<Each>,
    pub when: Option<Formula>,
    /// In place of `when`: whether one member is asked.
    pub member_when: Option<Formula>,
    /// With `goes_on`, the most entries.
    pub count: Option<Formula>,
    /// `while`: the test that is asked before each entry.
    pub goes_on: Option<Formula>,
    pub default: Option<Formula>,
    /// An answer that is written down once the other decisions settle it. No evaluation reads it, so it makes no loop.
    pub implied: Option<Formula>,
    pub filter: Option<Formula>,
    pub message: Option<Formula>,
    pub roll: Option<Formula>,
    /// The table that the dice are rolled on.
    pub rows: Option<Formula>,
    pub arrange: Option<Formula>,
    pub range: Option<Formula>,
    pub random: Randomly,
}

/// How the generator fills a choice.
#[derive(Debug, Default)]
pub(crate) struct Randomly {
    /// Whether it does. Unless the ruleset says, it fills what would otherwise stay open.
    pub enabled: Option<bool>,
    pub weight: Option<Formula>,
    pub from: Option<Formula>,
    pub keep: Option<Formula>,
    pub rounds: Vec<Round>,
}

impl Randomly {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let rounds = self.rounds.iter().flat_map(|round| [&round.when, &round.filter, &round.weight, &round.count]);
        [&self.weight, &self.from, &self.keep].into_iter().chain(rounds).flatten()
    }
}

/// One line of a shopping list.
#[derive(Debug)]
pub(crate) struct Round {
    pub kinds: Vec<KindId>,
    pub when: Option<Formula>,
    pub filter: Option<Formula>,
    pub weight: Option<Formula>,
    pub count: Option<Formula>,
}

impl Choice {
    /// The kinds that it picks from or names.
    pub fn kinds(&self) -> &[KindId] {
        if let Type::Option(kinds) = &self.answer { kinds } else { &[] }
    }

    /// The kinds that it takes options of.
    pub fn taken_kinds(&self) -> &[KindId] {
        if self.takes { self.kinds() } else { &[] }
    }

    /// Whether it holds a list of any length.
    pub fn is_many(&self) -> bool {
        self.shape.has_entries() && self.rules.count.is_none()
    }

    /// Whether an entry's dice, options or weights depend on its position in the list.
    pub fn reads_index(&self) -> bool {
        let mut formulas = self.rules.numbering().chain(&self.rules.filter).chain(&self.rules.random.weight);
        self.in_order
            || formulas.any(|formula| {
                formula.contains(&|op| matches!(op, crate::model::Op::Bound(crate::model::Bound::Index)))
            })
    }

    /// Whether some answer of the right type does not fit it.
    pub fn is_constrained(&self) -> bool {
        let rules = &self.rules;
        self.answer == Type::Number
            || rules.rows.is_some()
            || rules.when.is_some()
            || rules.count.is_some()
            || rules.filter.is_some()
            || rules.each.is_some()
            || self.distinct
    }

    /// Whether options put entries into it to start with.
    pub fn has_kit(&self) -> bool {
        self.rules.default.as_ref().is_some_and(|default| matches!(default.op, crate::model::Op::Kit(..)))
    }

    /// Whether a character without it is incomplete.
    pub fn is_required(&self) -> bool {
        !self.optional && self.rules.default.is_none() && !self.is_many()
    }
}

impl ChoiceRules {
    /// The test of whether a place is asked, by how many positions into the answer it is.
    #[inline]
    pub fn condition(&self, positions: usize) -> Option<&Formula> {
        match positions {
            0 => self.when.as_ref(),
            1 => self.member_when.as_ref(),
            _ => None,
        }
    }

    /// The formulas that reading the choice evaluates.
    pub fn shaping(&self) -> impl Iterator<Item = &Formula> {
        [&self.when, &self.member_when, &self.count, &self.goes_on, &self.default]
            .into_iter()
            .flatten()
            .chain(self.each.iter().map(|each| &each.source))
    }

    /// The formulas that say which numbers it can hold, or what its dice can give.
    pub fn numbering(&self) -> impl Iterator<Item = &Formula> {
        [&self.roll, &self.rows, &self.arrange, &self.range].into_iter().flatten()
    }

    /// The formulas that decide whether an answer is legal.
    pub fn checking(&self) -> impl Iterator<Item = &Formula> {
        self.shaping().chain(self.numbering()).chain(&self.filter)
    }
}

/// A `[value.*]`, or the figures of a `[budget.*]`.
#[derive(Debug)]
pub(crate) struct Derived {
    pub about: About,
    pub ty: Type,
    pub each: Option<Each>,
    pub when: Option<Formula>,
    pub formula: Formula,
    pub rounding: Rounding,
    pub signed: bool,
    pub unit: String,
    pub budget: Option<Budget>,
    /// Every effect that can reach it. The ruleset's own come first.
    pub effects: Vec<EffectId>,
    /// The same effects, each after its [`Effect::aim`], in rising order.
    pub by_aim: Vec<(Option<OptionId>, EffectId)>,
    pub reads: ChoiceSet,
}

impl Derived {
    /// The effects that are not aimed at some other member, in the order of [`Self::effects`].
    pub fn effects_on(&self, member: Option<OptionId>) -> impl Iterator<Item = EffectId> {
        let [mut general, mut own] = for_member(&self.by_aim, member, |&(aim, _)| aim);
        std::iter::from_fn(move || {
            let is_own_first = own.first().is_some_and(|own| general.first().is_none_or(|general| own.1 < general.1));
            let (_, effect) = if is_own_first { own.split_off_first()? } else { general.split_off_first()? };
            Some(*effect)
        })
    }

    pub fn kind(&self) -> Option<KindId> {
        self.each.as_ref()?.kind
    }

    pub fn with_unit(&self, shown: String) -> String {
        match self.unit.as_str() {
            "" => shown,
            "%" => shown + "%",
            unit => format!("{shown} {unit}"),
        }
    }

    /// The type of one member, or of the whole if it is no family.
    pub fn member_type(&self) -> &Type {
        match (&self.each, &self.ty) {
            (Some(_), Type::Map(_, member)) => member,
            _ => &self.ty,
        }
    }
}

/// Of some items in the order of the members that they are for: those for any member, and those for this one.
#[inline]
pub(crate) fn for_member<T>(items: &[T], member: Option<OptionId>, aim: impl Fn(&T) -> Option<OptionId>) -> [&[T]; 2] {
    if items.last().is_none_or(|last| aim(last).is_none()) {
        return [items, &[]];
    }
    let (general, aimed) = items.split_at(items.partition_point(|item| aim(item).is_none()));
    let rest = &aimed[aimed.partition_point(|item| aim(item) < member)..];
    [general, &rest[..rest.partition_point(|item| aim(item) == member)]]
}

/// A `[formula.*]`. It is kept as written, since formulas from outside the ruleset can use it too.
#[derive(Debug)]
pub(crate) struct NamedFormula {
    pub about: About,
    pub inputs: Vec<String>,
    /// Absent if its definition has a mistake.
    pub result: Option<crate::syntax::expr::Expr>,
    /// Whether it gives only text in quotes, which is an option where one is expected.
    pub adapts: bool,
}

impl NamedFormula {
    /// How a use of it is written.
    pub fn example(&self) -> String {
        format!("{}({})", self.about.id, self.inputs.join(", "))
    }

    /// Its result as written, on one line.
    pub fn text(&self) -> String {
        self.result.as_ref().map_or(String::new(), |result| crate::diagnostic::one_line(result.span.text()))
    }
}

#[derive(Debug)]
pub(crate) struct Budget {
    pub warns_if_unspent: bool,
    /// Whether it measures what is held, as against what was paid. Gifts then count, and losses do not.
    pub is_capacity: bool,
    pub message: Option<Formula>,
    /// The choices that spend it.
    pub spenders: ChoiceSet,
}

/// In the order that they apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Operation {
    Set,
    Include,
    Add,
    Multiply,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Ruleset,
    Kind(KindId),
    Option(OptionId),
}

#[derive(Debug)]
pub(crate) struct Effect {
    pub about: About,
    pub owner: Owner,
    pub target: ValueId,
    /// Which member of a family. Without it, the effect reaches every member.
    pub member: Option<Formula>,
    /// That member, if the family is over a kind and it is known without a character.
    pub aim: Option<OptionId>,
    pub operation: Operation,
    pub amount: Formula,
    pub when: Option<Formula>,
    /// The bonus type, and whether only the best of that type counts.
    pub stacking: Option<(String, bool)>,
    pub situation: Option<Formula>,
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
