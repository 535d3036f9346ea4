//! What tells one try from another, what it meets, and how it can fail.

use crate::{
    diagnostic::Fault,
    dice::Random,
    evaluate::Culprit,
    model::{Check, ChoiceId, ChoiceSet},
};

pub(crate) enum Setback {
    /// No completion was found while these choices stay as they are.
    Conflict(ChoiceSet),
    /// The filter does not want this character.
    Rejected,
    /// The try has met dead ends for long enough that a new start is the better bet.
    Weary,
    /// The ruleset is at fault, and trying again would only hide it.
    Fault(Fault),
}

impl From<Fault> for Setback {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(crate) type Progress = Result<(), Setback>;

/// Which try this is. The dice depend on all but `restart`.
#[derive(Clone, Copy, Default)]
pub(super) struct Try {
    pub seed: u64,
    pub number: u64,
    pub throw: u64,
    pub restart: u64,
    /// The steps after which a dead end makes it weary.
    pub patience: u64,
}

impl Try {
    pub fn dice(&self, name: &str) -> Random {
        Random::stream([self.seed, self.number, self.throw], name)
    }

    pub fn picks(&self, name: &str) -> Random {
        Random::stream([self.seed, self.number, self.throw | self.restart << 56], name)
    }
}

/// What stood in the way of a try.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    Filter,
    /// A check, and the choice that was being made.
    Refusal(Check, Culprit, ChoiceId),
    /// A choice that had no answer to try.
    Empty(ChoiceId),
}

/// What a try has met so far.
#[derive(Default)]
pub(super) struct Trail {
    /// The choices that dice had a part in.
    pub rolled: ChoiceSet,
    /// The choices whose answers were not all gone through.
    pub sampled: ChoiceSet,
    /// The choices that were gone back to at the end, for what later answers opened in them.
    pub revisited: ChoiceSet,
    /// How many places inside choices have had their dice thrown.
    pub throws: usize,
    /// How many picks that could be undone are in force.
    pub picks: usize,
    /// How many stages are behind, and the choice in hand.
    pub stage: (usize, Option<ChoiceId>),
    /// The obstacle where the try had come furthest, with how far that was and whether the dice were concerned.
    pub furthest: Option<((usize, bool), Obstacle)>,
    /// The position of the member that last failed any rule. One low score tends to refuse many options, so rules start
    /// there. To a rule over other members it is as good a start as any.
    pub last_failed: usize,
    /// The last warning that turned something away.
    pub avoided: Option<Check>,
}
