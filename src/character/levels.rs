//! Keeping the answers for each level of a class with the taking that they belong to, as the takings change.

use super::{Character, Edit};
use crate::{
    evaluate::{Path, Spot, grants, walk},
    model::{ChoiceId, OptionId, Pick, Ruleset, Shape, Value},
};

impl Character<'_> {
    /// To be called after a change at a path, with the decision that it replaced.
    pub(super) fn follow_change(&mut self, path: &Path, old: &Value) {
        let are_takings_changed = path.keys.len() <= usize::from(self.ruleset[path.choice].shape == Shape::List);
        for root in self.lists_of_classes() {
            self.gather_levels(root, if root == path.choice && are_takings_changed { old } else { &Value::None });
        }
    }

    /// To be called after some edits, which may have lowered the level.
    pub(super) fn fit_levels(&mut self, before: &Self) {
        for root in self.lists_of_classes() {
            if self.room(root) < before.room(root) {
                let old = self.drop_spare_defaults(root);
                self.gather_levels(root, &old);
            }
        }
    }

    /// As [`Self::fit_levels`], whatever the level was before.
    pub(super) fn trim_levels(&mut self) {
        for root in self.lists_of_classes() {
            let old = self.drop_spare_defaults(root);
            self.gather_levels(root, &old);
        }
    }

    /// For a list of classes that defaults fill up, the entries that stay when some more take the last places.
    /// The `later` edits may raise the level to make room for them.
    pub(super) fn levels_before(&self, path: &Path, added: usize, later: &[Edit]) -> Option<Vec<Value>> {
        let root = path.choice;
        let choice = &self.ruleset[root];
        if !path.keys.is_empty() || choice.rules.default.is_none() || !self.ruleset.has_slots_inside(root) {
            return None;
        }
        let raised = self.with_single_answers(later);
        let kept = raised.room(root)?.saturating_sub(added).max(self.decisions[root.index()].parts());
        Some(
            raised
                .evaluator()
                .choice(root)
                .items()
                .iter()
                .take(kept)
                .take_while(|entry| entry.is_there())
                .cloned()
                .collect(),
        )
    }

    fn room(&self, root: ChoiceId) -> Option<usize> {
        let evaluator = self.evaluator();
        walk::length(&evaluator, &Spot::top(&evaluator, root)).limit()
    }

    /// A file may give the answers for a level under any taking of its class.
    pub(super) fn sort_levels(&mut self) {
        for root in self.lists_of_classes() {
            self.gather_levels(root, &Value::None);
        }
    }

    fn lists_of_classes(&self) -> Vec<ChoiceId> {
        let ruleset = self.ruleset;
        let is_list = |&root: &ChoiceId| {
            ruleset.has_slots_inside(root)
                && !ruleset[root].shape.has_members()
                && self.decisions[root.index()].is_there()
        };
        ruleset.schedule.roots.iter().copied().filter(is_list).collect()
    }

    /// Shortens a list that has become too long, as far as its last entries are defaults that were only written down
    /// to hold answers. Gives the list as it was.
    fn drop_spare_defaults(&mut self, root: ChoiceId) -> Value {
        let ruleset = self.ruleset;
        let evaluator = self.evaluator();
        let spot = Spot::top(&evaluator, root);
        let mut entries = spot.given.items().to_vec();
        let room = self.room(root).unwrap_or(entries.len());
        while entries.len() > room
            && let Some(default) = spot.entry(entries.len() - 1).default(&evaluator)
            && entries.last().is_some_and(|last| without_levels(ruleset, last) == without_levels(ruleset, &default))
        {
            entries.pop();
            self.decisions[root.index()] = entries.iter().cloned().collect();
        }
        spot.given.clone()
    }

    /// Moves the answers for each level to their taking. Those that are missing are taken from `old`.
    fn gather_levels(&mut self, root: ChoiceId, old: &Value) {
        let ruleset = self.ruleset;
        let evaluator = self.evaluator();
        let given = takings(evaluator.decision(root));
        let defaults = takings(evaluator.choice(root)).iter().skip(given.len()).take_while(|entry| entry.is_there());
        let before: Vec<_> = given.iter().chain(defaults).cloned().collect();
        let mut entries = before.clone();
        for (at, entry) in entries.iter_mut().enumerate() {
            let Some(option) = entry.option() else { continue };
            let answer = |(position, choice): (usize, ChoiceId)| match ruleset.level_of(choice) {
                None => entry.answer(position).clone(),
                Some(level) if grants::home(&before, option, level) == Some(at) => {
                    let sources = [&*entry].into_iter().chain(&before).chain(takings(old));
                    first_answer(sources, option, position)
                }
                Some(_) => Value::None,
            };
            *entry = Pick::with(option, ruleset.answered(option).enumerate().map(answer).collect()).into();
        }
        while entries.len() > given.len() && entries.last() == before.get(entries.len() - 1) {
            entries.pop();
        }
        self.decisions[root.index()] = if ruleset[root].shape == Shape::List {
            Value::List(entries.into())
        } else {
            entries.pop().unwrap_or_default()
        };
    }
}

fn takings(decision: &Value) -> &[Value] {
    if decision.option().is_some() { std::slice::from_ref(decision) } else { decision.items() }
}

fn first_answer<'v>(entries: impl Iterator<Item = &'v Value>, option: OptionId, position: usize) -> Value {
    let mut answers = entries.filter(|entry| entry.option() == Some(option)).map(|entry| entry.answer(position));
    answers.find(|answer| !answer.is_none()).cloned().unwrap_or_default()
}

fn without_levels(ruleset: &Ruleset, entry: &Value) -> Value {
    let Some(option) = entry.option() else { return entry.clone() };
    let answer = |(at, choice)| if ruleset.level_of(choice).is_some() { Value::None } else { entry.answer(at).clone() };
    Pick::with(option, ruleset.answered(option).enumerate().map(answer).collect()).into()
}
