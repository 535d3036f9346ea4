//! Adding entries to a list that is being filled: by its shopping list, by its dice, or at random.

use super::{
    draw::{self, Scales},
    fill,
    offers::Line,
    pieces::{Filler, Manner},
    roll,
};
use crate::{
    diagnostic::Fault,
    evaluate::{Length, Place, Spot, place, walk},
    model::{Key, Path, Repetition, Value},
    number::{Number, Rounding},
};

/// The most entries that are drawn for a list that could have any number.
const LONGEST: usize = 300;

/// From this length on a list grows by handfuls, since checking it all after each entry would take quadratic time.
const LONG: usize = 64;

/// After this many new starts, half of all lists take one option for as long as they can.
const NARROW_FROM: u64 = 2;

impl Filler<'_, '_> {
    pub fn entries(&self, path: &Path) -> usize {
        path.get(self.ruleset, self.search.evaluator.decisions()).parts()
    }

    pub fn room(&self, path: &Path, spot: &Spot<'_>) -> Length {
        let evaluator = &self.search.evaluator;
        walk::length(evaluator, &Spot { given: path.get(self.ruleset, evaluator.decisions()), ..*spot })
    }

    /// Adds entries to a list: by its shopping list first, and then as many as it should have.
    pub fn extend(&mut self, path: &Path, place: &Place) -> Result<bool, Fault> {
        let spot = place.spot(self.ruleset);
        let choice = &self.ruleset[place.id];
        let lines = if self.manner != Manner::Careless { &choice.rules.random.rounds[..] } else { &[] };
        if choice.is_many() && place.given.is_none() && choice.rules.default.is_some() {
            let kit = if choice.has_kit() { place::get(&self.search.evaluator, path) } else { Value::None };
            place::put(&mut self.search.evaluator, path, kit.items().iter().cloned().collect());
            self.measure();
        }
        for at in 0..lines.len() {
            self.shop(path, &spot, at)?;
        }
        loop {
            let room = self.room(path, &spot);
            let target = match room {
                Length::Exactly(count) | Length::AtLeast(count) => count,
                Length::Unknown => return Ok(true),
                _ if self.manner == Manner::Careless => {
                    self.random.position(1 + room.limit().unwrap_or(LONGEST).min(12))
                }
                Length::AtMost(count) => count.min(LONGEST),
                Length::Any if !lines.is_empty() => 0,
                Length::Any if self.ruleset.budgets_of(self.root).next().is_some() => LONGEST,
                Length::Any => 1,
            };
            self.add_up_to(path, &spot, target)?;
            if self.entries(path) < target {
                return Ok(!choice.is_required());
            }
            // An option that was taken may have made the list longer.
            if self.room(path, &spot).limit() <= room.limit() {
                return Ok(true);
            }
        }
    }

    fn add_up_to(&mut self, path: &Path, spot: &Spot<'_>, target: usize) -> Result<(), Fault> {
        let choice = spot.choice;
        if choice.rules.rows.is_some() && self.roll_entries(path, spot, target)? {
            return Ok(());
        }
        if !choice.kinds().is_empty() && choice.rules.random.from.is_none() && !choice.reads_index() {
            return self.take(path, spot, None, target);
        }
        let shortlist = draw::shortlist(&self.search.evaluator, spot).filter(|shortlist| !shortlist.is_empty());
        for index in self.entries(path)..target {
            let entry = path.then(Key::Position(index));
            if !self.fill_answer(&entry, &Place::at(&self.search.evaluator, &entry), shortlist.as_deref())? {
                break;
            }
        }
        Ok(())
    }

    /// Rolls the rest of a list on its table, and says whether there were dice. An option that comes up too often is rolled again.
    fn roll_entries(&mut self, path: &Path, spot: &Spot<'_>, target: usize) -> Result<bool, Fault> {
        for index in self.entries(path)..target {
            let entry = path.then(Key::Position(index));
            let (_, Some(mut dice)) = fill::candidates_at(self.search, &entry)? else { return Ok(false) };
            let earlier = path.get(self.ruleset, self.search.evaluator.decisions()).clone();
            let mut answer = Value::None;
            for _ in 0..roll::THROWS {
                answer = fill::candidates_at(self.search, &entry)?.0.next(&mut dice)?.unwrap_or_default();
                let longer = earlier.items().iter().chain([&answer]).cloned().collect();
                if !roll::has_repeats(self.ruleset, spot.choice, &longer) {
                    break;
                }
            }
            if !self.try_answer(&entry, answer)? {
                break;
            }
        }
        Ok(true)
    }

    /// Follows one line of a shopping list.
    fn shop(&mut self, path: &Path, spot: &Spot<'_>, at: usize) -> Result<(), Fault> {
        let line = &spot.choice.rules.random.rounds[at];
        let evaluator = &self.search.evaluator;
        if evaluator.holds(line.when.as_ref(), &spot.frame) != Some(true) {
            return Ok(());
        }
        let wanted = match evaluator.given(line.count.as_ref(), &spot.frame) {
            Value::Dice(dice) => dice.total(self.random)?.into(),
            other => other.number().unwrap_or(Number::ONE),
        };
        let wanted =
            wanted.rounded(Rounding::Down).clamp(Number::ZERO, Number::count(LONGEST)).whole().unwrap_or(0) as usize;
        let target = (self.entries(path) + wanted).min(self.room(path, spot).limit().unwrap_or(LONGEST));
        self.take(path, spot, Some(at), target)
    }

    /// Adds options until the list is `target` long, or nothing more fits. One that is refused is tried
    /// again only after the others, since those may have met its requirements.
    fn take(&mut self, path: &Path, spot: &Spot<'_>, round: Option<usize>, target: usize) -> Result<(), Fault> {
        let ruleset = self.ruleset;
        let line = Line::new(ruleset, spot.id, round);
        let mut length = self.entries(path);
        // The length at which each option was last refused. Nothing has changed for it while that is the length still.
        let mut refused = rustc_hash::FxHashMap::default();
        while length < target {
            let start = length;
            let is_wanted = |option| refused.get(&option) != Some(&length);
            let mut candidates =
                self.search.plan.offers.candidates(&self.search.evaluator, &line, &spot.entry(length).frame, is_wanted);
            // A rule that limits how many different options a list has is rarely met by even draws.
            let is_narrow = round.is_none() && self.search.this_try.restart >= NARROW_FROM && self.random.below(2) == 0;
            let mut again = None;
            let mut handful = if round.is_none() && self.manner != Manner::Careless { LONG } else { 0 };
            while length < target {
                if length >= LONG && handful > 1 {
                    let wanted = handful.min(target - length);
                    let added = self.take_handful(path, spot, &mut candidates, wanted)?;
                    length += added;
                    handful = if added > 0 { wanted * 2 } else { wanted / 2 };
                    continue;
                }
                let next = if again.is_none() { candidates.next(self.random)? } else { again.take() };
                let Some(answer) = next else { break };
                let frame = spot.entry(length).frame.considering(&answer);
                if !draw::may_pass(&self.search.evaluator, line.tests, &frame) {
                    continue;
                }
                if !self.try_answer(&path.then(Key::Position(length)), answer.clone())? {
                    refused.extend(answer.option().map(|option| (option, length)));
                    continue;
                }
                length += 1;
                handful += usize::from(handful > 0);
                let repeats = answer.option().is_some_and(|option| ruleset.repetition(option) != Repetition::UpTo(1));
                if repeats && is_narrow {
                    again = Some(answer);
                } else if repeats || (!spot.choice.takes && self.manner == Manner::Careless) {
                    candidates
                        .put_back(answer.clone(), || Scales::new(&self.search.evaluator, line.weight).weigh(&frame));
                }
            }
            if length == start {
                break;
            }
        }
        Ok(())
    }
}
