//! Values, budgets and named formulas, and the effects that change values.

use super::{About, ChoiceSet, Each, EffectId, Formula, KindId, OptionId, Type, ValueId};
use crate::number::Rounding;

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
