//! What is worked out about a ruleset before any character: what depends on which choice, and in what order to choose.

use super::{ChoiceId, ChoiceSet, OptionId, Origin, RuleId, SupplyId, ValueId};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// The top-level choices in the order of the steps, each after those that it reads.
    pub order: Vec<ChoiceId>,
    /// Everything that a character can fail, in the order of the steps.
    pub checks: Vec<Scheduled>,
    /// For each top-level choice, what its `random` formulas read.
    pub preferences: Vec<ChoiceSet>,
    /// The same for the choices inside its options.
    pub inner_preferences: Vec<ChoiceSet>,
    /// For each option, its own choices with their positions among its answers, each after those that it reads.
    pub asked: Vec<Vec<(usize, ChoiceId)>>,
    pub slots: Slots,
    /// For each choice, top-level or not, the circle that its size and its `when` are part of.
    pub circles: Vec<Circle>,
    /// For each value, the options that can change it.
    pub influences: Vec<Influences>,
    /// The round in which each origin brings its options: after every round that its formulas can read.
    pub rounds: FxHashMap<Origin, usize>,
    /// For each option, the rounds from the first to the last in which it brings grants or defaults.
    pub bringing: Vec<Range<usize>>,
    /// The top-level choices whose picks can set off a grant or a default, or stand in the way of one.
    pub feeders: Vec<ChoiceId>,
    /// The top-level choices that take options.
    pub roots: Vec<ChoiceId>,
    /// For each top-level choice that is, or can hold, a list in order.
    pub sequels: FxHashMap<ChoiceId, Sequels>,
    /// For each grant, what is known of its gate.
    pub gates: Vec<Gate>,
    /// The first round whose grants can turn on an option being taken, and so must be found anew without that option.
    pub first_fragile_round: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gate {
    pub round: usize,
    pub circle: Circle,
    pub reads: ChoiceSet,
}

/// What becomes of the other top-level choices when a list in order is cut back to an earlier entry.
#[derive(Debug, Default)]
pub(crate) struct Sequels {
    /// Those that come after the whole list, and so are not made yet.
    pub later: ChoiceSet,
    /// Those that keep only the answers that they had room for.
    pub shortened: ChoiceSet,
    /// These, and the choices that decide how much room they have.
    pub shaping: ChoiceSet,
}

/// Where an evaluation keeps its results: the top-level choices, the options held of each kind, the values,
/// whether each supply is open, the `count` of each top-level choice, then the checks.
#[derive(Debug, Default)]
pub(crate) struct Slots {
    pub of_value: Vec<ValueSlots>,
    pub first_supply: usize,
    pub first_count: usize,
    /// For each slot, the circle that it is part of.
    pub circles: Vec<Circle>,
    /// For each top-level choice, the slots to forget when it changes.
    pub dependents: Vec<Vec<Block>>,
    /// For each round of grants and defaults, the choices that it reads.
    pub rounds: Vec<ChoiceSet>,
    /// Absent if no chain is long.
    pub chains: Option<Chains>,
}

#[derive(Debug)]
pub(crate) struct ValueSlots {
    pub whole: usize,
    /// The ids of the options whose slots follow that one. Only a family over a kind has any.
    pub members: Range<u32>,
}

/// How long a chain of values, each reading the next, each value starts.
#[derive(Debug)]
pub(crate) struct Chains {
    /// By slot.
    pub lengths: Vec<usize>,
    pub shortest_first: Vec<(ValueId, Option<OptionId>)>,
}

impl Chains {
    /// Any stack has room for a chain of this length.
    pub const SHORT: usize = 64;
}

/// Some of 64 slots in a row, a bit for each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub number: usize,
    pub bits: u64,
}

impl Block {
    pub fn of(slot: usize) -> Self {
        Self { number: slot / 64, bits: 1 << (slot % 64) }
    }
}

/// Results that wait on one another without being a loop, as when a feat gives room for another feat.
/// Inside a circle, each of its choices counts as ending where it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Circle(pub u32);

impl Circle {
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn holds(self, other: Self) -> bool {
        self != Self::NONE && self == other
    }
}

#[derive(Debug, Default)]
pub(crate) struct Influences {
    /// The top-level choices that can bring an effect on the value.
    pub roots: Vec<ChoiceId>,
    /// In the order of their members.
    pub all: Vec<Influence>,
}

/// Options with an effect on a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Influence {
    /// The member that it reaches, if that is known without a character.
    pub member: Option<OptionId>,
    pub supply: SupplyId,
    /// Whether it is shown beside the value, and is no part of it.
    pub is_situational: bool,
}

/// Something that a character can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Check {
    /// That an answer fits its choice, as do the answers inside it.
    Choice(ChoiceId),
    Rule(RuleId),
    /// That a budget is not overspent.
    Budget(ValueId),
    /// That nothing is left of a budget.
    Unspent(ValueId),
    /// That a choice takes no option more often than it may be taken.
    Repeats(ChoiceId),
    /// That no option is picked which would be granted anyway.
    Wasted,
    Requirements,
    /// That no two effects set a value to different results.
    Agreement(ValueId),
}

/// What it means to fail a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gravity {
    Illegal,
    /// A warning that rolled characters do not earn, if they can help it.
    Avoided,
    Warning,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scheduled {
    pub check: Check,
    pub gravity: Gravity,
    pub reads: ChoiceSet,
    /// Where an evaluation notes that it has passed.
    pub slot: usize,
}
