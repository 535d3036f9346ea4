//! What a change of rules does: to who qualifies, to a value's spread, and to characters.
//!
//! Long work is done a piece for each call, and each edition remembers how far its own has got. So the work for the
//! original is done once, and that for an edition which has been edited since is simply never asked for again.

mod bars;
mod dice;
mod heat;
mod requirements;
pub(super) mod samples;
mod saved;
mod spread;

pub(crate) use dice::DiceChart;

use super::{Manuscript, Place, edition::Edition};
use crate::{
    character::Character,
    diagnostic::{Diagnostic, Error},
    model::{About, Choice, ChoiceId, Ruleset, Shape, Type, Value},
    print::{changes::CharacterChanges, roster},
    review::{
        diff::{Difference, differences},
        findings::{TestOutcome, run_test},
    },
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The seed of everything that is rolled here, so that a figure moves only when the rules do.
const SEED: u64 = 1;
/// The most options of a choice that can be given, or be a side of a heat map.
const MOST_OPTIONS: usize = 60;

/// How many numbers can be given.
const MOST_NUMBERS: usize = 4;

/// Answers that every character is to have, as pairs of a choice and its answer.
pub(crate) type Given = [(String, String)];

/// What has been worked out about one edition.
#[derive(Default)]
pub(super) struct Studies {
    heat: Memory<Result<Arc<heat::Chances>, Error>>,
    spread: Memory<Result<spread::Tally, Error>>,
    sample: OnceLock<Option<Vec<Value>>>,
    review: OnceLock<Vec<Diagnostic>>,
    tests: Mutex<Vec<TestOutcome>>,
}

/// Answers by their questions. It starts again when it is full.
struct Memory<T>(Mutex<FxHashMap<String, T>>);

impl<T> Default for Memory<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memory<T> {
    fn get(&self, question: &str) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(question).cloned()
    }

    fn keep(&self, question: &str, answer: T) {
        const MOST: usize = 64;
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= MOST {
            known.clear();
        }
        known.insert(question.into(), answer);
    }
}

/// An edition that has no error.
#[derive(Clone, Copy)]
struct Side<'m> {
    ruleset: &'m Ruleset,
    studies: &'m Studies,
}

impl<'m> Side<'m> {
    fn of(edition: &'m Edition) -> Option<Self> {
        Some(Self { ruleset: edition.ruleset()?, studies: &edition.studies })
    }

    /// How many characters one piece of work rolls. A game with more to choose from takes longer over each.
    fn batch(self) -> u64 {
        let size = self.ruleset.options.len() + 4 * self.ruleset.grants.len();
        (10_000 / (size + 1)).clamp(2, 20) as u64 * 10
    }

    fn character(self, given: &Given) -> Result<Character<'m>, Error> {
        let mut character = Character::new(self.ruleset);
        for (choice, option) in given {
            character.set(choice, option)?;
        }
        Ok(character)
    }
}

/// The last rules that had no error, and what they started from.
pub(crate) struct Consequences<'m> {
    manuscript: &'m Manuscript,
    after: Side<'m>,
    /// Absent while nothing is changed.
    before: Option<Side<'m>>,
}

/// A choice of one option.
#[derive(Debug, Serialize)]
pub(crate) struct Pick {
    pub id: String,
    pub name: String,
    /// Ids and names.
    pub options: Vec<(String, String)>,
    pub has_default: bool,
}

/// What new rules do to a character. A new option gives each family over its kind a member, which changes nothing.
fn changes(before: Result<Character<'_>, Error>, after: Result<Character<'_>, Error>) -> CharacterChanges {
    let known = before.as_ref().ok().map(|character| {
        let columns = roster::columns(character.ruleset()).into_iter();
        (character.ruleset(), columns.map(|column| column.name).collect::<FxHashSet<_>>())
    });
    let is_new_member = |name: &str| match (&known, name.split_once('.')) {
        (Some((ruleset, columns)), Some((family, _))) => ruleset.global(family).is_some() && !columns.contains(name),
        (None, _) | (_, None) => false,
    };
    let mut changes = CharacterChanges::between(before, after);
    changes.changes.retain(|change| !is_new_member(&change.name));
    changes
}

fn is_plain_pick(ruleset: &Ruleset, choice: &Choice) -> bool {
    choice.shape == Shape::Single
        && choice.rules.rows.is_none()
        && choice.rules.when.is_none()
        && (2..=MOST_OPTIONS).contains(&ruleset.options_of(choice.kinds()).count())
}

impl<'m> Consequences<'m> {
    /// Nothing, if the rules have never been without error.
    pub fn of(manuscript: &'m Manuscript) -> Option<Self> {
        let after = manuscript.sound()?;
        let before = Some(manuscript.plain()).filter(|before| before.document != after.document);
        Some(Self { manuscript, after: Side::of(after)?, before: before.and_then(|before| Side::of(before)) })
    }

    pub fn ruleset(&self) -> &'m Ruleset {
        self.after.ruleset
    }

    pub fn original(&self) -> Option<&'m Ruleset> {
        self.before.map(|before| before.ruleset)
    }

    pub fn differences(&self) -> Vec<Difference> {
        self.original().map_or(vec![], |before| differences(before, self.ruleset()))
    }

    /// What `check` says, and which of the new options no character can be rolled with.
    pub fn warnings(&self) -> &'m [Diagnostic] {
        self.after.studies.review.get_or_init(|| [self.ruleset().review(), self.unrollable()].concat())
    }

    /// The outcomes of the tests so far, after running some more of them.
    pub fn tests(&self, more: usize) -> Vec<TestOutcome> {
        let mut outcomes = self.after.studies.tests.lock().unwrap_or_else(PoisonError::into_inner);
        let left = self.ruleset().tests.iter().skip(outcomes.len());
        outcomes.extend(left.take(more).map(|test| run_test(self.ruleset(), test)));
        outcomes.clone()
    }

    /// The first choice that can be given the option that a place is in. One that takes it comes before one that names it.
    pub fn choice_of(&self, place: &Place) -> Option<String> {
        let ruleset = self.ruleset();
        let kind = ruleset[self.manuscript.sound()?.option(place)?].kind;
        let plain =
            ruleset.schedule.order.iter().map(|&id| &ruleset[id]).filter(|choice| is_plain_pick(ruleset, choice));
        let own = plain.filter(|choice| choice.kinds() == [kind]);
        own.min_by_key(|choice| !choice.takes).map(|choice| choice.about.id.clone())
    }

    /// The choices that can be given, or varied in a heat map, in the order that they are made.
    pub fn picks(&self) -> Vec<Pick> {
        let ruleset = self.ruleset();
        let pick = |&id: &ChoiceId| {
            let choice = &ruleset[id];
            let option = |own| {
                let id = ruleset.shortest_name(id, own);
                let name = &ruleset[own].about.name;
                let is_shared = ruleset.options_named(choice.kinds(), name).len() > 1;
                let label = if is_shared { format!("{name} ({id})") } else { name.clone() };
                (id, label)
            };
            is_plain_pick(ruleset, choice).then(|| Pick {
                id: choice.about.id.clone(),
                name: choice.about.name.clone(),
                options: ruleset.options_of(choice.kinds()).map(option).collect(),
                has_default: !choice.is_required(),
            })
        };
        ruleset.schedule.order.iter().filter_map(pick).collect()
    }

    /// The numbers that have a default and can be given another, such as the level. Each comes with its name.
    pub fn numbers(&self) -> Vec<(&'m str, &'m str)> {
        let ruleset = self.ruleset();
        let is_plain = |choice: &&Choice| {
            choice.shape == Shape::Single
                && choice.answer == Type::Number
                && choice.rules.default.is_some()
                && choice.rules.roll.is_none()
                && choice.rules.when.is_none()
        };
        let choices = ruleset.schedule.order.iter().map(|&id| &ruleset[id]).filter(is_plain);
        choices.take(MOST_NUMBERS).map(|choice| (choice.about.id.as_str(), choice.about.name.as_str())).collect()
    }

    /// The values that are one number, each with its name. Those that the sheet shows come first.
    pub fn figures(&self) -> Vec<(String, String)> {
        let ruleset = self.ruleset();
        let items = ruleset.layout.sections.iter().flat_map(|section| &section.items);
        let on_sheet: Vec<_> = items.filter_map(|item| item.content.as_ref()?.named_value()).collect();
        let mut values: Vec<_> =
            ruleset.value_ids().filter(|&id| *ruleset[id].member_type().present() == Type::Number).collect();
        values.sort_by_key(|id| {
            (ruleset[*id].each.is_some(), on_sheet.iter().position(|shown| shown == id).unwrap_or(usize::MAX))
        });
        let mut figures = Vec::new();
        for value in values.into_iter().map(|id| &ruleset[id]) {
            let About { id, name, .. } = &value.about;
            match value.kind().filter(|&kind| ruleset[kind].range.len() <= MOST_OPTIONS / 6) {
                Some(kind) => figures.extend(ruleset[kind].options().map(|member| {
                    let member = &ruleset[member].about;
                    (format!("{id}.{}", member.id), format!("{name}: {}", member.name))
                })),
                None if value.each.is_none() => figures.push((id.clone(), name.clone())),
                None => {}
            }
        }
        figures
    }
}
