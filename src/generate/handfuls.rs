//! Adding many entries to a long list with one round of checks, where a round for each would take quadratic time.

use super::{
    draw::{self, Candidates, Scales},
    fill,
    pieces::Filler,
    plan, roll,
};
use crate::{
    diagnostic::Fault,
    evaluate::{Place, Spot, open, place},
    limits,
    model::{Key, Path, Repetition, Value},
};
use rustc_hash::FxHashSet;

impl Filler<'_, '_> {
    /// Adds several options, or else none. Gives their number.
    pub fn take_handful(
        &mut self,
        path: &Path,
        spot: &Spot<'_>,
        candidates: &mut Candidates<'_>,
        wanted: usize,
    ) -> Result<usize, Fault> {
        let length = self.entries(path);
        let frame = spot.entry(length).frame;
        let mut entries = path.get(self.ruleset, self.search.evaluator.decisions()).items().to_vec();
        let can_be_had_once = |option| spot.choice.distinct || roll::is_once_only(self.ruleset, spot.choice, option);
        let had: FxHashSet<_> = entries.iter().filter_map(Value::option).filter(|&own| can_be_had_once(own)).collect();
        let mut used_up = Vec::new();
        let scales = Scales::new(&self.search.evaluator, spot.choice.rules.random.weight.as_ref());
        while entries.len() < length + wanted
            && let Some(answer) = candidates.next(self.random)?
        {
            let frame = frame.considering(&answer);
            if answer.option().is_some_and(|option| had.contains(&option))
                || !draw::may_pass(&self.search.evaluator, [spot.choice.rules.filter.as_ref(), None], &frame)
            {
                continue;
            }
            let weight = scales.weigh(&frame);
            if !spot.choice.distinct
                && answer.option().is_some_and(|option| self.ruleset.repetition(option) != Repetition::UpTo(1))
            {
                candidates.put_back(answer.clone(), || weight);
            } else {
                used_up.push((answer.clone(), weight));
            }
            entries.push(answer);
        }
        let added = entries.len() - length;
        if added > 0
            && let Some(list) = self.with_answers(path, entries, length)?
            && self.try_answer(path, list)?
        {
            return Ok(added);
        }
        for (answer, weight) in used_up {
            candidates.put_back(answer, || weight);
        }
        Ok(0)
    }

    /// A list with a draw for each choice inside its entries from `first` on. The character is left as it was.
    fn with_answers(&mut self, path: &Path, entries: Vec<Value>, first: usize) -> Result<Option<Value>, Fault> {
        if !self.ruleset.has_choices_inside(path.end(self.ruleset).0) {
            return Ok(Some(entries.into_iter().collect()));
        }
        let before = self.search.evaluator.decision(self.root).clone();
        let list = self.answer_in_passes(path, entries, first);
        self.search.evaluator.decide(self.root, before);
        self.search.evaluator.cut_short(self.root);
        list
    }

    /// Each pass answers the first open place of every new entry, since that can decide what its next one is.
    fn answer_in_passes(&mut self, path: &Path, mut entries: Vec<Value>, first: usize) -> Result<Option<Value>, Fault> {
        loop {
            let list: Value = entries.iter().cloned().collect();
            place::put(&mut self.search.evaluator, path, list.clone());
            self.search.evaluator.cut_short(self.root);
            self.search.evaluator.meter.check()?;
            let places = self.first_open_places(path, first);
            if places.is_empty() {
                return Ok(Some(list));
            }
            for (at, open) in places {
                let Some(answer) = self.draw_at(&open)? else { return Ok(None) };
                entries[at] = place::replaced_within(&self.search.evaluator, &open, path.keys.len() + 1, answer);
            }
        }
    }

    /// Each with the position of its entry.
    fn first_open_places(&self, list: &Path, first: usize) -> Vec<(usize, Path)> {
        let mut places = Vec::new();
        for open in open::unanswered(&self.search.evaluator, self.root) {
            if let Some(&[Key::Position(at), _, ..]) = open.keys.strip_prefix(&list.keys[..])
                && at >= first
                && plan::is_filled(self.ruleset, open.end(self.ruleset).0)
            {
                places.push((at, open));
            }
        }
        places.dedup_by_key(|(at, _)| *at);
        places
    }

    /// An answer that its `where` does not refuse, and that repeats none beside it. A list of any length gets none here.
    fn draw_at(&mut self, path: &Path) -> Result<Option<Value>, Fault> {
        let (mut candidates, mut dice) = fill::candidates_at(self.search, path)?;
        let evaluator = &self.search.evaluator;
        let place = Place::at(evaluator, path);
        let spot = place.spot(self.ruleset);
        if spot.choice.is_many() || path.keys.len() + 3 > limits::NESTING {
            return Ok(None);
        }
        let around = place::get(evaluator, &path.prefix(path.keys.len() - 1));
        while let Some(answer) = candidates.next(dice.as_mut().unwrap_or(self.random))? {
            let together = (0..around.parts()).map(|at| around.part(at)).chain([&answer]).cloned().collect();
            if draw::may_pass(evaluator, [spot.choice.rules.filter.as_ref(), None], &spot.frame.considering(&answer))
                && !roll::has_repeats(self.ruleset, spot.choice, &together)
            {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}
