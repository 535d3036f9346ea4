//! Filling a choice piece by piece. A piece is kept if it makes no check fail that did not fail before it, and nothing
//! here goes back on a piece that is kept.

use super::{
    Search, draw, fill,
    plan::{self, Hurdle},
};
use crate::{
    diagnostic::{Diagnostic, Fault},
    dice::Random,
    evaluate::{Extent, Findings, Frame, Length, Place, Spot, Wanted, checks, grants, place, walk},
    limits,
    model::{Check, ChoiceId, Key, OptionId, Path, Ruleset, Scheduled, Shape, Value},
};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Manner {
    /// As `Careful`, but each entry of a list is checked only for what concerns it alone. The rest waits for the whole list.
    Hasty,
    /// As the ruleset's `random` keys say, with every list counting as ending where it does.
    Careful,
    /// Heeding only `where` and `repeat`, and leaving out at random what can be left out.
    Careless,
    /// With care, and even if the generator would leave it out, since the player has asked.
    Asked,
}

impl Manner {
    /// Whether a check is run after each piece of a choice.
    fn heeds(self, ruleset: &Ruleset, check: Check, choice: ChoiceId) -> bool {
        match (self, check) {
            (Self::Careful | Self::Asked, _) => true,
            (_, Check::Choice(_) | Check::Repeats(_)) => true,
            (Self::Careless, _) => false,
            (Self::Hasty, Check::Rule(rule)) => ruleset[rule].list().is_some_and(|(list, _)| list == choice),
            (Self::Hasty, Check::Budget(_) | Check::Requirements | Check::Wasted) => true,
            (Self::Hasty, Check::Unspent(_) | Check::Agreement(_)) => false,
        }
    }
}

pub(super) struct Filler<'s, 'a> {
    pub search: &'s mut Search<'a>,
    pub ruleset: &'a Ruleset,
    pub root: ChoiceId,
    pub manner: Manner,
    pub random: &'s mut Random,
    hurdles: Vec<&'a Scheduled>,
    /// How many of those, from the first, are quick.
    quick: usize,
    /// How often each of those failed before the piece in hand.
    baseline: Vec<usize>,
    /// Whether an entry of a list with `while` has failed after its dice were thrown. No other is tried in its place.
    pub is_spoilt: bool,
}

/// Fills what is open at a path, and says whether all that is required there now has an answer.
pub(super) fn fill(search: &mut Search<'_>, path: &Path, manner: Manner, random: &mut Random) -> Result<bool, Fault> {
    fill::ahead_of_later_choices(search, |search| {
        let is_heeded = |hurdle: &&Hurdle| {
            search.is_due(hurdle) && manner.heeds(search.evaluator.ruleset, hurdle.scheduled.check, path.choice)
        };
        let hurdles: Vec<_> =
            search.plan.hurdles[path.choice.index()].iter().filter(is_heeded).map(|hurdle| &hurdle.scheduled).collect();
        let mut filler = Filler {
            ruleset: search.evaluator.ruleset,
            quick: hurdles.partition_point(|scheduled| plan::is_quick(search.evaluator.ruleset, scheduled.check)),
            search,
            root: path.choice,
            manner,
            random,
            hurdles,
            baseline: vec![],
            is_spoilt: false,
        };
        filler.settle();
        filler.measure();
        let is_filled = filler.fill_path(path, manner == Manner::Asked).map(|is_filled| is_filled && !filler.is_spoilt);
        search.evaluator.uncut(path.choice);
        is_filled
    })
}

/// Whether an option has a slot, or a choice that is filled or can hold more options. A quantity with a default has none.
fn may_need_filling(ruleset: &Ruleset, option: OptionId) -> bool {
    let mut asked = ruleset.schedule.asked[option.index()].iter();
    ruleset.slots(option).next().is_some() || asked.any(|&(_, id)| ruleset[id].takes || plan::is_filled(ruleset, id))
}

impl<'a> Filler<'_, 'a> {
    fn settle(&mut self) {
        self.search.evaluator.cut_short(self.root);
    }

    pub fn measure(&mut self) {
        let count =
            |scheduled: &&Scheduled| checks::findings(&self.search.evaluator, scheduled.check, Wanted::Count).failed;
        self.baseline = self.hurdles.iter().map(count).collect();
    }

    /// Whether no check does worse than before, now that the answer at a path has changed.
    fn is_acceptable(&mut self, path: &Path) -> Result<bool, Fault> {
        let keep =
            if self.manner == Manner::Careless { None } else { self.ruleset[self.root].rules.random.keep.as_ref() };
        // After the quick checks, which come first, `keep` is what refuses most.
        let is_acceptable = self.is_no_worse(path, 0..self.quick)
            && self.search.evaluator.holds(keep, &Frame::TOP) != Some(false)
            && self.is_no_worse(path, self.quick..self.hurdles.len());
        self.search.evaluator.meter.check()?;
        Ok(is_acceptable)
    }

    fn is_no_worse(&mut self, path: &Path, hurdles: Range<usize>) -> bool {
        for (&scheduled, &before) in self.hurdles[hurdles.clone()].iter().zip(&self.baseline[hurdles]) {
            let mut findings = Findings::new(if before == 0 { Wanted::First } else { Wanted::Count });
            let is_narrow =
                self.manner == Manner::Hasty || matches!(scheduled.check, Check::Choice(_) | Check::Repeats(_));
            if is_narrow
                && before == 0
                && let Some(&Key::Position(at)) = path.keys.first()
            {
                findings.focus = Some((self.root, at));
            }
            checks::run(&self.search.evaluator, scheduled.check, &mut findings);
            if findings.failed > before {
                self.search.blame(scheduled, &findings);
                return false;
            }
        }
        true
    }

    /// With `is_wanted`, a choice is filled even if the generator would not do so unasked.
    fn fill_path(&mut self, path: &Path, is_wanted: bool) -> Result<bool, Fault> {
        let evaluator = &self.search.evaluator;
        let place = Place::at(evaluator, path);
        let spot = place.spot(self.ruleset);
        let is_wanted = is_wanted || plan::is_filled(self.ruleset, spot.id);
        if path.keys.len() + 3 > limits::NESTING {
            let error = Diagnostic::limit("choices inside one another", limits::NESTING).at(&spot.choice.about.span);
            return Err(error.help("an option's choice can take that option again, without end; add a `where`, or make the choice `optional`"));
        }
        let extent = walk::extent(evaluator, &spot);
        let mut parts = Vec::new();
        if is_wanted || spot.choice.takes {
            let is_next = |part: &Spot<'_>| {
                matches!(extent, Extent::Entries(_))
                    && part.given.is_none()
                    && (is_wanted || part.or_default(evaluator).is_none())
            };
            walk::for_each_part(evaluator, &spot, &extent, &mut |key, part| {
                let is_left_alone =
                    matches!(key, Key::Parameter(id) if !part.choice.takes && !plan::is_filled(self.ruleset, id));
                if !is_next(part) && !is_left_alone {
                    parts.push(key)
                }
            });
        }
        match extent {
            Extent::Answer if is_wanted && place.given.is_none() => Ok(self.fill_answer(path, &place, None)?
                || !(spot.choice.is_required() || spot.choice.shape.has_entries())),
            Extent::Answer if self.ruleset.has_slots_inside(spot.id) => {
                Ok(self.fill_parts(path, parts, false)? && self.fill_slots(path)?)
            }
            Extent::Answer | Extent::Absent | Extent::Undecided => self.fill_parts(path, parts, false),
            Extent::Members(_) => Ok((is_wanted && path.keys.is_empty() && self.buy_numbers(path)?)
                || self.fill_parts(path, parts, is_wanted)?),
            // Its entries are defaults, and what is rolled inside each decides whether there is another.
            Extent::Entries(length @ Length::AtLeast(_)) if !is_wanted => {
                let is_filled = self.fill_parts(path, parts, false)?;
                Ok(is_filled
                    && (self.room(path, &spot) == length || crate::with_stack(|| self.fill_path(path, false))?))
            }
            Extent::Entries(length) => {
                let is_closed = !is_wanted || (length == Length::Any && place.given.is_there());
                Ok(self.fill_parts(path, parts, false)? && (is_closed || self.extend(path, &place)?))
            }
        }
    }

    fn fill_parts(&mut self, path: &Path, parts: Vec<Key>, is_wanted: bool) -> Result<bool, Fault> {
        for key in parts {
            if !self.fill_path(&path.then(key), is_wanted)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Fills the options that the one at a path grants. Each answer can change which those are.
    fn fill_slots(&mut self, path: &Path) -> Result<bool, Fault> {
        let owner = place::get(&self.search.evaluator, path);
        let mut filled = Vec::new();
        while let Some(slot) =
            grants::slots_at(&self.search.evaluator, path, &owner).into_iter().find(|slot| !filled.contains(slot))
        {
            filled.push(slot);
            if !self.fill_path(&path.then(Key::Parameter(slot)), false)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// With a shortlist, the answer is one of that.
    pub fn fill_answer(&mut self, path: &Path, place: &Place, shortlist: Option<&[Value]>) -> Result<bool, Fault> {
        let spot = place.spot(self.ruleset);
        let is_single = spot.choice.shape == Shape::Single;
        if self.manner == Manner::Careless
            && !spot.choice.is_required()
            && !spot.choice.shape.has_entries()
            && self.random.below(2) == 0
        {
            return Ok(false);
        }
        let default = if is_single && !path.keys.is_empty() {
            spot.or_default(&self.search.evaluator).into_owned()
        } else {
            Value::None
        };
        let (mut candidates, mut dice) = match shortlist {
            Some(options) => (draw::among(&self.search.evaluator, &spot, options), None),
            None => fill::candidates_at(self.search, path)?,
        };
        while let Some(answer) = candidates.next(dice.as_mut().unwrap_or(self.random))? {
            if !draw::may_pass(
                &self.search.evaluator,
                [spot.choice.rules.filter.as_ref(), None],
                &spot.frame.considering(&answer),
            ) {
                continue;
            }
            if (answer == default && !spot.choice.takes) || self.try_answer(path, answer)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Puts an answer in place and fills its own choices, or else leaves things as they were.
    pub fn try_answer(&mut self, path: &Path, answer: Value) -> Result<bool, Fault> {
        if self.is_spoilt {
            return Ok(false);
        }
        let ruleset = self.ruleset;
        let throws = self.search.trail.throws;
        let has_choices = ruleset[path.end(ruleset).0].takes
            && answer.option().is_some_and(|option| may_need_filling(ruleset, option));
        self.search.evaluator.meter.count(10 * (1 + path.keys.len()));
        let before = place::put(&mut self.search.evaluator, path, answer);
        self.settle();
        let baseline = self.baseline.iter().any(|&failed| failed > 0).then(|| self.baseline.clone());
        let is_kept = self.is_acceptable(path)? && (!has_choices || crate::with_stack(|| self.fill_path(path, false))?);
        if !is_kept {
            self.is_spoilt |= ruleset[self.root].rules.goes_on.is_some() && self.search.trail.throws > throws;
            self.search.evaluator.decide(self.root, before);
            self.settle();
        }
        match baseline {
            Some(_) if is_kept => self.measure(),
            Some(baseline) => self.baseline = baseline,
            None => {}
        }
        Ok(is_kept)
    }
}
