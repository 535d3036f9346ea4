//! Cutting the choices that follow a list in order down to the room that they had before one of its entries.
//!
//! Finding that room can take a whole evaluation, and most formulas read few such choices or none. So an earlier
//! character starts with them as they are in the end, and work that turns out to have read one is done again.

use crate::{
    evaluate::{Evaluator, Extent, Length, Spot, keyed, walk},
    model::{ChoiceId, ChoiceSet, Value},
};
use std::{cell::Cell, rc::Rc};

/// How far the followers of an earlier character have been seen to.
#[derive(Clone, Default)]
pub(in crate::evaluate) struct Followers {
    /// The choices that keep only the answers that they had room for.
    pub all: ChoiceSet,
    /// Those with answers that have been read, by this evaluation or by a copy of it.
    read: Rc<Cell<ChoiceSet>>,
    /// Those that are known to fit their room.
    fitted: ChoiceSet,
    /// Whether any has lost answers.
    pub are_cut: bool,
}

impl Followers {
    /// For a character that is earlier still, where these choices follow too.
    pub fn with(&self, more: ChoiceSet) -> Self {
        Self { all: self.all.union(more), are_cut: self.are_cut, ..Self::default() }
    }

    #[inline(never)]
    pub fn note_reading(&self, choice: ChoiceId, decision: &Value) {
        if self.all.contains(choice) && decision.is_there() {
            self.read.update(|read| read.with(choice));
        }
    }

    /// Takes in that their room may have changed.
    pub fn doubt(&mut self) {
        self.fitted = ChoiceSet::EMPTY;
    }
}

/// The first follower that has been read and may be too long.
pub(super) fn first_in_doubt(evaluator: &Evaluator<'_>) -> Option<ChoiceId> {
    let followers = &evaluator.past.moment.as_ref()?.followers;
    let doubtful = followers.read.get().without(followers.fitted);
    if doubtful.is_empty() {
        return None;
    }
    evaluator.ruleset.schedule.order.iter().copied().find(|&choice| doubtful.contains(choice))
}

/// Does some work with an earlier character, until all that it reads fits.
pub(super) fn with_all_fitted<'r, T>(earlier: &mut Evaluator<'r>, work: impl Fn(&Evaluator<'r>) -> T) -> T {
    loop {
        let result = work(earlier);
        if !fit_what_was_read(earlier) {
            return result;
        }
        // A fault is met only once, so the results that it has spoilt go with it.
        if !earlier.faults.take().is_empty() {
            earlier.cache.clear();
            earlier.past.clear();
        }
    }
}

/// Says whether any choice has lost answers.
fn fit_what_was_read(earlier: &mut Evaluator<'_>) -> bool {
    let mut is_cut = false;
    while let Some(id) = first_in_doubt(earlier) {
        let fitting = shortened(earlier, &Spot::top(earlier, id));
        // Its room may have been worked out from an earlier follower that is too long itself.
        if first_in_doubt(earlier) != Some(id) {
            continue;
        }
        if fitting != *earlier.decision(id) {
            earlier.decide(id, fitting);
            is_cut = true;
        }
        if let Some(moment) = &mut earlier.past.moment {
            moment.followers.fitted.insert(id);
            moment.followers.are_cut |= is_cut;
        }
    }
    is_cut
}

/// What is given at a spot, without the answers that there is no room for.
fn shortened(evaluator: &Evaluator<'_>, spot: &Spot<'_>) -> Value {
    let given = spot.given;
    match walk::extent(evaluator, spot) {
        Extent::Absent | Extent::Entries(Length::Exactly(0) | Length::AtMost(0)) => Value::None,
        Extent::Members(members) if members.parts() == 0 => Value::None,
        _ if !given.is_there() => given.clone(),
        Extent::Members(members) => {
            let ordered = keyed::lined_up(evaluator, spot, members.items());
            let spot = Spot { given: ordered.as_ref().unwrap_or(given), ..*spot };
            let answers = members.items().iter().enumerate().take(spot.given.parts());
            evaluator
                .ruleset
                .by_member(spot.id, answers.map(|(at, member)| shortened(evaluator, &spot.member(at, member))))
        }
        Extent::Entries(Length::Exactly(count) | Length::AtMost(count)) => {
            given.items().iter().take(count).cloned().collect()
        }
        Extent::Entries(Length::Any | Length::AtLeast(_) | Length::Unknown) | Extent::Undecided | Extent::Answer => {
            given.clone()
        }
    }
}
