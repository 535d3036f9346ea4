//! The order in which a search makes the choices.

use crate::model::{Check, ChoiceId, ChoiceSet, Ruleset, Shape};

/// The order of the steps, except that a choice waits for a later one that its weights read, or the `where` of its
/// entries, if that one can do without it.
pub(super) fn order(ruleset: &Ruleset) -> Vec<ChoiceId> {
    let mut sorter =
        Sorter { ruleset, needs: needs(ruleset), begun: ChoiceSet::EMPTY, placed: ChoiceSet::EMPTY, order: vec![] };
    for &choice in &ruleset.schedule.order {
        sorter.place(choice);
    }
    sorter.order
}

/// For each choice, those of the earlier steps that it leans on, directly or through others.
fn needs(ruleset: &Ruleset) -> Vec<ChoiceSet> {
    let mut needs = vec![ChoiceSet::EMPTY; ruleset.top_level];
    let mut earlier = ChoiceSet::EMPTY;
    for &id in &ruleset.schedule.order {
        let reads = guides(ruleset, id).union(ruleset[id].reads);
        let direct = earlier.iter().filter(|&other| ruleset[id].in_order || reads.contains(other));
        needs[id.index()] = direct.map(|other| needs[other.index()].with(other)).sum();
        earlier.insert(id);
    }
    needs
}

/// What a choice would be filled blindly without. A single pick that turns out not to fit is soon taken back.
fn guides(ruleset: &Ruleset, id: ChoiceId) -> ChoiceSet {
    let schedule = &ruleset.schedule;
    let weighing = schedule.preferences[id.index()].union(schedule.inner_preferences[id.index()]);
    if ruleset[id].shape == Shape::Single && !ruleset.has_choices_inside(id) {
        return weighing;
    }
    let fitting = schedule.checks.iter().filter(|scheduled| scheduled.check == Check::Choice(id));
    weighing.union(fitting.map(|scheduled| scheduled.reads).sum())
}

struct Sorter<'r> {
    ruleset: &'r Ruleset,
    needs: Vec<ChoiceSet>,
    begun: ChoiceSet,
    placed: ChoiceSet,
    order: Vec<ChoiceId>,
}

impl Sorter<'_> {
    fn place(&mut self, id: ChoiceId) {
        if !self.begun.add(id) {
            return;
        }
        // An arrangement has its own way of waiting, and dice come when their step does.
        let rules = &self.ruleset[id].rules;
        let waits = rules.arrange.is_none() && rules.roll.is_none() && !self.ruleset[id].in_order;
        let guides = if waits { guides(self.ruleset, id) } else { ChoiceSet::EMPTY };
        for &other in &self.ruleset.schedule.order {
            let is_free = !self.needs[other.index()].meets(&self.begun.without(self.placed));
            if self.needs[id.index()].contains(other) || (guides.contains(other) && is_free) {
                self.place(other);
            }
        }
        self.placed.insert(id);
        self.order.push(id);
    }
}
