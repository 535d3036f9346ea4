//! The evaluations of a character as it stood before each entry of a list, kept between readings.
//!
//! They are kept without their ruleset, and become an [`Evaluator`] for the length of one reading. An evaluator that held
//! others in a cell could not be lent for a shorter time than its ruleset lives, which every reading relies on.

use super::{Evaluator, Frame, Path, cache::Cache, history::Followers};
use crate::model::{ChoiceId, ChoiceSet, Formula, Ruleset, Shape, Value};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

/// The most results that are kept for one list. Entries beyond that are worked out anew for each reading.
const MOST_KEPT: usize = 4_000_000;

/// What an evaluation knows of earlier ones, and whether it is one itself.
#[derive(Default)]
pub(super) struct Past {
    own: RefCell<Vec<Rc<Timeline>>>,
    /// Those of the lists that this evaluation is part of the way through, which it shares with the one that asks.
    borrowed: Vec<Rc<Timeline>>,
    pub moment: Option<Box<Moment>>,
    /// The top-level choices that count as not made yet.
    pub later: ChoiceSet,
    /// How many readings of the past are under way, one inside another.
    pub depth: Cell<usize>,
}

/// How an earlier character differs from the finished one.
#[derive(Clone)]
pub(super) struct Moment {
    /// The entry that it stands before.
    pub entry: Path,
    /// The lists that end early, with their lengths. Of two for one list, the last holds.
    pub cuts: Vec<(Path, usize)>,

    pub followers: Followers,
}

impl Moment {
    pub fn before(entry: &Path) -> Self {
        Self { entry: entry.clone(), cuts: vec![], followers: Followers::default() }
    }
}

pub(super) struct Timeline {
    list: Path,
    /// By entry.
    views: RefCell<Vec<Option<View>>>,
    /// By entry. Without these, a default that reads those of the earlier entries would double the work with each.
    results: RefCell<Vec<Vec<(Reading, Value)>>>,
}

struct View {
    decisions: Vec<Value>,
    cache: Cache,
    past: Past,
}

/// A formula, and all of its surroundings that its result can depend on.
pub(super) struct Reading {
    formula: *const Formula,
    this: Value,
    member: Value,
    index: usize,
}

impl Reading {
    fn is(&self, formula: &Formula, frame: &Frame<'_>) -> bool {
        std::ptr::eq(self.formula, formula)
            && self.index == frame.index
            && self.this == *frame.this
            && self.this.taking() == frame.this.taking()
            && self.member == *frame.member
    }
}

impl Past {
    /// The length that a list is cut back to, if it is.
    pub fn cut_at(&self, list: &Path) -> Option<usize> {
        self.moment.as_ref()?.cuts.iter().rfind(|(cut, _)| cut == list).map(|(_, length)| *length)
    }

    /// For a copy that is to be changed, and so can share no other evaluation.
    pub fn forked(&self) -> Self {
        Self { moment: self.moment.clone(), later: self.later, ..Self::default() }
    }

    pub fn timeline(&self, list: &Path) -> Rc<Timeline> {
        let mut own = self.own.borrow_mut();
        if let Some(known) = self.borrowed.iter().chain(own.iter()).find(|timeline| timeline.list == *list) {
            return known.clone();
        }
        let new = Rc::new(Timeline { list: list.clone(), views: RefCell::default(), results: RefCell::default() });
        own.push(new.clone());
        new
    }

    pub fn clear(&mut self) {
        self.own.get_mut().clear();
    }

    /// Takes in a change of decision.
    #[inline]
    pub fn revise(&mut self, ruleset: &Ruleset, choice: ChoiceId, old: &Value, new: &Value) {
        for timeline in self.own.get_mut() {
            timeline.revise(ruleset, choice, old, new);
        }
    }
}

impl Timeline {
    #[inline(never)]
    fn revise(&self, ruleset: &Ruleset, choice: ChoiceId, old: &Value, new: &Value) {
        let root = self.list.choice;
        let is_whole = self.list.keys.is_empty() && ruleset[root].shape == Shape::List;
        let mut views = self.views.borrow_mut();
        let mut results = self.results.borrow_mut();
        if is_whole && choice == root {
            let same =
                old.items().iter().zip(new.items()).take_while(|(old, new)| old.is_same(new) || old == new).count();
            views.truncate(same + 1);
            results.truncate(same);
            return;
        }
        results.clear();
        let gives_room = ruleset.schedule.sequels[&root].shaping.contains(choice);
        // The entries of a list of any length can be a default that reads the choice.
        if !is_whole || (gives_room && ruleset[root].is_many() && ruleset[root].rules.default.is_some()) {
            views.clear();
        }
        for kept in views.iter_mut() {
            let Some(View { decisions, cache, past }) = kept else { continue };
            let Some(moment) = &mut past.moment else { continue };
            if past.later.contains(choice) {
                continue;
            }
            if gives_room || moment.followers.all.contains(choice) {
                if moment.followers.are_cut {
                    *kept = None;
                    continue;
                }
                moment.followers.doubt();
            }
            cache.forget(ruleset, choice);
            past.revise(ruleset, choice, old, new);
            decisions[choice.index()] = new.clone();
        }
    }

    pub fn recall(&self, entry: usize, formula: &Formula, frame: &Frame<'_>) -> Option<Value> {
        let results = self.results.borrow();
        let (_, result) = results.get(entry)?.iter().find(|(reading, _)| reading.is(formula, frame))?;
        Some(result.clone())
    }

    pub fn remember(&self, entry: usize, formula: &Formula, frame: &Frame<'_>, result: &Value) {
        let reading = Reading { formula, this: frame.this.clone(), member: frame.member.clone(), index: frame.index };
        slot(&mut self.results.borrow_mut(), entry).push((reading, result.clone()));
    }

    /// Does some work with the evaluation before an entry. A new one is a copy of the asker's, which `wind_back` cuts down.
    pub fn visit<'r, T>(
        &self,
        asker: &Evaluator<'r>,
        entry: usize,
        around: Vec<Rc<Self>>,
        wind_back: impl FnOnce(&mut Evaluator<'r>),
        work: impl FnOnce(&mut Evaluator<'r>) -> T,
    ) -> T {
        let kept = slot(&mut self.views.borrow_mut(), entry).take();
        let is_new = kept.is_none();
        let mut earlier = match kept {
            Some(View { decisions, cache, past }) => Evaluator {
                ruleset: asker.ruleset,
                decisions,
                waived: vec![],
                handouts: asker.handouts.clone(),
                cache,
                meter: asker.meter.clone(),
                faults: RefCell::default(),
                past,
            },
            None => asker.fork(),
        };
        earlier.past.borrowed = around;
        earlier.past.depth.set(asker.past.depth.get());
        if is_new {
            wind_back(&mut earlier);
        }
        let result = work(&mut earlier);
        for (fault, blame) in earlier.faults.take() {
            asker.fault(fault, &Frame::TOP.blaming(&blame));
        }
        let Evaluator { decisions, cache, mut past, .. } = earlier;
        past.borrowed.clear();
        if entry * asker.ruleset.schedule.slots.circles.len() <= MOST_KEPT {
            *slot(&mut self.views.borrow_mut(), entry) = Some(View { decisions, cache, past });
        }
        result
    }
}

fn slot<T: Default>(slots: &mut Vec<T>, at: usize) -> &mut T {
    slots.resize_with(slots.len().max(at + 1), T::default);
    &mut slots[at]
}
