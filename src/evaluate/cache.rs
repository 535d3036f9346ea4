//! What has been worked out so far. Each result is kept until a choice that it reads changes.

use super::{Path, layers::Layer, sums::Sums};
use crate::model::{Block, ChoiceId, OptionId, Ruleset, Value};
use std::cell::{Cell, OnceCell};

/// Reading fills it through a shared borrow, so results are lent and not copied. Only a change of decision empties it.
pub(super) struct Cache {
    /// By slot.
    results: Box<[OnceCell<Value>]>,
    /// A bit for each slot that holds a result, so that forgetting passes over the rest.
    filled: Box<[Cell<u64>]>,
    pub sums: Sums,
    /// How often the character has been read. Work that leaves this alone has read only the ruleset and its frame.
    pub readings: Cell<u64>,
    /// How many values are being worked out, one inside another. It is counted only where chains are long.
    pub depth: Cell<usize>,
    /// What each top-level choice picks, then what each round of grants and defaults adds.
    pub layers: Box<[OnceCell<Layer>]>,
    /// The picks that do not count in the rounds that are yet to be found, while requirements are tried without them.
    pub absent: Vec<(Path, OptionId)>,
}

impl Cache {
    pub fn new(ruleset: &Ruleset) -> Self {
        let slots = &ruleset.schedule.slots;
        Self {
            results: slots.circles.iter().map(|_| OnceCell::new()).collect(),
            absent: vec![],
            filled: vec![Cell::new(0); slots.circles.len().div_ceil(64)].into(),
            sums: Sums::default(),
            readings: Cell::new(0),
            depth: Cell::new(0),
            layers: (0..ruleset.top_level + slots.rounds.len()).map(|_| OnceCell::new()).collect(),
        }
    }

    /// The result in a slot, worked out first if need be.
    #[inline]
    pub fn result(&self, slot: usize, work: impl FnOnce() -> Value) -> &Value {
        self.ready(slot).unwrap_or_else(|| self.keep(slot, crate::with_stack(work)))
    }

    /// Puts a result in its slot, unless working it out has done so.
    #[inline(always)]
    pub fn keep(&self, slot: usize, result: Value) -> &Value {
        let Block { number, bits } = Block::of(slot);
        self.filled[number].update(|filled| filled | bits);
        // `get_or_init` would do this in a call that is never inlined.
        let _ = self.results[slot].set(result);
        self.results[slot].get().unwrap_or(&Value::Unknown)
    }

    #[inline]
    pub fn note_reading(&self) {
        self.readings.update(|readings| readings + 1);
    }

    #[inline(always)]
    pub fn ready(&self, slot: usize) -> Option<&Value> {
        self.note_reading();
        self.results[slot].get()
    }

    pub fn into_results(self) -> Vec<Option<Value>> {
        self.results.into_iter().map(|result| result.into_inner()).collect()
    }

    pub fn clear(&mut self) {
        for number in 0..self.filled.len() {
            self.forget_slots(Block { number, bits: u64::MAX });
        }
        for layer in &mut self.layers {
            empty(layer);
        }
    }

    #[inline]
    fn forget_slots(&mut self, block: Block) {
        let filled = self.filled[block.number].get_mut();
        let mut stale = *filled & block.bits;
        *filled &= !stale;
        while stale != 0 {
            self.results[block.number * 64 + stale.trailing_zeros() as usize] = OnceCell::new();
            stale &= stale - 1;
        }
    }

    #[inline]
    pub fn forget(&mut self, ruleset: &Ruleset, choice: ChoiceId) {
        let slots = &ruleset.schedule.slots;
        for block in &slots.dependents[choice.index()] {
            self.forget_slots(*block);
        }
        empty(&mut self.layers[choice.index()]);
        for (round, reads) in slots.rounds.iter().enumerate() {
            if reads.contains(choice) {
                empty(&mut self.layers[ruleset.top_level + round]);
            }
        }
    }
}

/// Most cells are empty already, and looking is cheaper than writing.
#[inline]
fn empty<T>(cell: &mut OnceCell<T>) {
    if cell.get().is_some() {
        replace(cell);
    }
}

#[inline(never)]
fn replace<T>(cell: &mut OnceCell<T>) {
    *cell = OnceCell::new();
}

/// What a cell holds, worked out first if need be. The work may fill other cells, to any depth.
#[inline]
pub(super) fn kept<T>(cell: &OnceCell<T>, work: impl FnOnce() -> T) -> &T {
    match cell.get() {
        Some(result) => result,
        None => fill(cell, work),
    }
}

#[inline(never)]
fn fill<T>(cell: &OnceCell<T>, work: impl FnOnce() -> T) -> &T {
    let result = crate::with_stack(work);
    cell.get_or_init(|| result)
}

#[cfg(test)]
#[path = "../../tests/suite/generated.rs"]
mod generated;

#[cfg(test)]
mod tests {
    use super::generated::{Dealer, game};
    use crate::{
        Character, Files, Ruleset,
        evaluate::{Evaluator, Findings, Wanted, checks},
        model::Value,
    };

    fn everything(evaluator: &Evaluator<'_>) -> (Vec<Value>, Vec<Option<bool>>) {
        let ruleset = evaluator.ruleset;
        let values = ruleset
            .value_ids()
            .map(|id| evaluator.value(id, None))
            .chain(ruleset.choice_ids().map(|id| evaluator.choice(id)));
        let verdicts = ruleset.schedule.checks.iter().map(|own| {
            let mut findings = Findings::new(Wanted::Count);
            checks::unless_passed(evaluator, own, &mut findings);
            findings.passes()
        });
        (values.cloned().collect(), verdicts.collect())
    }

    #[test]
    fn evaluating_after_a_change_agrees_with_evaluating_afresh() {
        for seed in 0..150 {
            let game = game(seed);
            let mut files = Files::memory();
            files.insert("game.toml", game.text.clone());
            let ruleset = Ruleset::load_from(&files, "game.toml", &[] as &[&str]).unwrap();
            let mut character = Character::new(&ruleset);
            let mut kept = character.evaluator();
            let mut dealer = Dealer::new(seed);
            for _ in 0..25 {
                let (name, answers) = dealer.one_of(&game.choices);
                let answer = if dealer.below(5) == 0 { String::new() } else { dealer.one_of(&answers) };
                character.set(name, &answer).unwrap();
                let id = ruleset.choice_ids().find(|&id| ruleset[id].about.id == name).unwrap();
                kept.decide(id, character.decisions[id.index()].clone());
                assert_eq!(everything(&kept), everything(&character.evaluator()), "{name} = {answer}\n{}", game.text);
            }
        }
    }
}
