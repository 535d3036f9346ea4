//! Taking back what was recorded, as if it had never been.

use super::{
    Character,
    names::Target,
    record::{keepsakes, moving_default},
};
use crate::{
    compile::Log,
    diagnostic::{Code, Diagnostic, Error, Span},
    evaluate::{
        Path, Place,
        handouts::{LogEntry, Thing},
        purchases::Provenance,
    },
    model::{ChoiceId, Ruleset, Value},
};

/// Something that can be taken back. Positions count from 0, and those after one move up when it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recorded {
    Log(usize),
    Bonus(usize),
    /// All the rolls and answers that are kept for higher levels.
    Aside,
}

impl Recorded {
    /// An entry of the log by its number on the sheet; with no number, the last.
    pub fn log_entry(character: &Character<'_>, number: &str) -> Result<Self, Error> {
        Ok(Self::Log(position(number, character.log().len(), "entry of the log")?))
    }

    /// A bonus by its number on the sheet, or the last that goes to a value; with neither, the last of all.
    pub fn bonus(character: &Character<'_>, which: &str) -> Result<Self, Error> {
        let ruleset = character.ruleset;
        let bonuses = character.bonuses();
        if !which.starts_with(char::is_alphabetic) {
            return Ok(Self::Bonus(position(which, bonuses.len(), "bonus")?));
        }
        let span = Span::of_text("bonus", which);
        let mut log = Log::default();
        let target = Target::named(ruleset, which, &span, &mut log);
        let target = log.into_result(target)?;
        let at = bonuses.iter().rposition(|bonus| Some(Target::of(bonus)) == target).ok_or_else(|| {
            let ids: Vec<_> = bonuses.iter().map(|bonus| Target::of(bonus).id(ruleset)).collect();
            Diagnostic::new(Code::BadChoice, format!("no bonus goes to `{which}`"))
                .at(&span)
                .suggest(which, ids.iter().map(String::as_str))
                .or_help("this character has no bonuses")
        })?;
        Ok(Self::Bonus(at))
    }
}

fn position(number: &str, count: usize, noun: &str) -> Result<usize, Diagnostic> {
    let wanted = if number.is_empty() { Some(count) } else { number.parse().ok() };
    wanted
        .filter(|wanted| (1..=count).contains(wanted))
        .map(|wanted| wanted - 1)
        .ok_or_else(|| absent(number, count, noun))
}

fn absent(number: &str, count: usize, noun: &str) -> Diagnostic {
    if count == 0 {
        return nothing_to_take_back(noun);
    }
    Diagnostic::new(Code::BadChoice, format!("no {noun} has the number `{number}`"))
        .help(format!("the sheet numbers them, and the last is {count}"))
}

fn nothing_to_take_back(noun: &str) -> Diagnostic {
    Diagnostic::new(Code::BadChoice, format!("there is no {noun} to take back"))
        .help("the sheet shows what is recorded")
}

impl Character<'_> {
    pub(in crate::character) fn take_back(&mut self, recorded: Recorded) -> Result<(), Diagnostic> {
        match recorded {
            Recorded::Log(at) if at < self.log().len() => self.take_back_entry(at)?,
            Recorded::Log(at) => {
                return Err(absent(&at.saturating_add(1).to_string(), self.log().len(), "entry of the log"));
            }
            Recorded::Bonus(at) if at < self.bonuses().len() => drop(self.handouts_mut().bonuses.remove(at)),
            Recorded::Bonus(at) => {
                return Err(absent(&at.saturating_add(1).to_string(), self.bonuses().len(), "bonus"));
            }
            Recorded::Aside if self.aside.is_empty() => return Err(nothing_to_take_back("answer set aside")),
            Recorded::Aside => self.aside.clear(),
        }
        self.forget_empty_handouts();
        Ok(())
    }

    fn forget_empty_handouts(&mut self) {
        if self.log().is_empty() && self.bonuses().is_empty() {
            self.handouts = None;
        }
    }

    fn take_back_entry(&mut self, at: usize) -> Result<(), Diagnostic> {
        let ruleset = self.ruleset;
        let entry = self.log()[at].clone();
        let mut held_keepsakes = keepsakes(self.log());
        for thing in &entry.given {
            let is_held = match thing {
                Thing::Entry(list, given) => {
                    self.change_list(*list, |held| ruleset.take_from(held, given).short.is_none())
                }
                Thing::Keepsake(name) => {
                    held_keepsakes.iter().position(|held| held == name).map(|at| held_keepsakes.remove(at)).is_some()
                }
            };
            if !is_held && let Some(later) = self.loss_of(thing).filter(|&later| later != at) {
                let message = format!("entry {} gave {}, which has been lost since", at + 1, thing.shown(ruleset));
                return Err(Diagnostic::new(Code::BadChoice, message)
                    .label_if(entry.span.as_ref(), "")
                    .help(format!("take back entry {} first", later + 1)));
            }
        }
        for thing in &entry.lost {
            if let Thing::Entry(list, lost) = thing {
                self.change_list(*list, |held| ruleset.put_into(held, lost));
            }
        }
        self.handouts_mut().log.remove(at);
        self.erase_written_defaults(&entry);
        Ok(())
    }

    fn change_list<T>(&mut self, list: ChoiceId, change: impl FnOnce(&mut Vec<Value>) -> T) -> T {
        let mut held = self.entries_at(&Path::to(list));
        let result = change(&mut held);
        self.put(&Path::to(list), Value::List(held.into()));
        result
    }

    /// The last entry of the log that loses such a thing.
    fn loss_of(&self, thing: &Thing) -> Option<usize> {
        let is_alike = |lost: &Thing| match thing {
            Thing::Entry(list, given) => lost.entry_of(*list).is_some_and(|lost| lost.equals(given) == Some(true)),
            Thing::Keepsake(_) => lost == thing,
        };
        self.log().iter().rposition(|entry| entry.lost.iter().any(is_alike))
    }

    /// A default that was written down for a gain goes with the last such gain, if that changes nothing.
    fn erase_written_defaults(&mut self, gone: &LogEntry) {
        let ruleset = self.ruleset;
        let in_use = self.handouts_mut().accounts();
        for sum in gone.gained.iter().chain(&gone.spent).filter(|sum| !in_use.contains(&sum.account)) {
            let Some(path) = moving_default(ruleset, sum.account) else { continue };
            let evaluator = self.evaluator();
            let place = Place::at(&evaluator, &path);
            if place.spot(ruleset).default(&evaluator).is_some_and(|default| *default == place.given) {
                self.put(&path, Value::None);
            }
        }
    }

    /// The gifts to a list that it neither holds nor has lost.
    pub(super) fn missing_gifts(&self, list: ChoiceId) -> Vec<Value> {
        let Some(handouts) = &self.handouts else { return vec![] };
        if handouts.given().all(|thing| thing.entry_of(list).is_none()) {
            return vec![];
        }
        let held = self.entries_at(&Path::to(list));
        Provenance::of(self.ruleset, handouts, list, &held).missing
    }

    /// Removing a gift undoes the giving, so it leaves the log too.
    pub(in crate::character) fn strike_removed_gifts(&mut self, before: &Self) {
        let ruleset = self.ruleset;
        if self.handouts.is_none() {
            return;
        }
        for list in ruleset.choice_ids() {
            let mut removed = self.missing_gifts(list);
            for known in before.missing_gifts(list) {
                ruleset.take_from(&mut removed, &known);
            }
            for gift in removed {
                strike(ruleset, &mut self.handouts_mut().log, list, gift);
            }
        }
        self.forget_empty_handouts();
    }
}

/// Takes a gift out of the latest entries that gave it. An entry with nothing left in it goes.
fn strike(ruleset: &Ruleset, log: &mut Vec<LogEntry>, list: ChoiceId, mut gift: Value) {
    for at in (0..log.len()).rev() {
        let entry = &mut log[at];
        let mut given: Vec<_> = entry.given.iter().filter_map(|thing| thing.entry_of(list)).cloned().collect();
        let taken = ruleset.take_from(&mut given, &gift);
        if taken.entries.is_empty() {
            continue;
        }
        entry.given.retain(|thing| thing.entry_of(list).is_none());
        entry.given.extend(given.into_iter().map(|kept| Thing::Entry(list, kept)));
        if entry.is_empty() {
            log.remove(at);
        }
        let Some(short) = taken.short else { return };
        gift = short;
    }
}
