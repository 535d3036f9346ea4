//! Finding what no longer fits as a level falls. The checks say what that is, so no rule has a second meaning here.

use super::{Character, aside::Aside, levelling::Move};
use crate::{
    character::save::{self, Families},
    diagnostic::Code,
    evaluate::{Culprit, Extent, Failure, Key, Length, Path, Place, Verdict, Wanted, checks, keyed, walk},
    model::{Check, ChoiceId, ChoiceSet, Depth, RuleId, Ruleset, Shape, Value},
    number::Number,
};

use serde_json::Value as Json;

/// A number that falls further than this does so in one step.
const MOST_STEPS: i64 = 100;
/// Each round can leave something that leaned on what it took.
const MOST_ROUNDS: usize = 50;

/// The errors that a character has, by what each is charged to.
pub(super) struct Faults(Vec<Culprit>);

fn errors(character: &Character<'_>) -> Vec<Failure> {
    let mut failures = Verdict::findings(&character.evaluator()).failures;
    failures.retain(|failure| failure.diagnostic.is_error());
    failures
}

impl Faults {
    pub fn of(character: &Character<'_>) -> Self {
        Self(errors(character).iter().map(|failure| failure.culprit).collect())
    }

    /// The errors of another character, where it has more of them.
    pub fn further(&self, character: &Character<'_>) -> Vec<Failure> {
        let all = errors(character);
        let is_further = |failure: &&Failure| {
            let known = self.0.iter().filter(|&&culprit| culprit == failure.culprit).count();
            all.iter().filter(|other| other.culprit == failure.culprit).count() > known
        };
        all.iter().filter(is_further).cloned().collect()
    }
}

/// The list that a path leads into, and the position there.
pub(super) fn entry_at(ruleset: &Ruleset, path: &Path) -> Option<(Path, usize)> {
    let (&Key::Position(at), outer) = path.keys.split_last()? else { return None };
    let list = path.prefix(outer.len());
    (list.end(ruleset).1 == Depth::Entries).then_some((list, at))
}

/// Takes the level down a step at a time, so that each answer waits for the lowest level that has room for it.
pub(super) fn lower(character: &mut Character<'_>, before: &Character<'_>, moved: &Move, written: &ChoiceSet) {
    let known = Faults::of(before);
    let further = known.further(character);
    // What has been paid for is never taken away to balance a budget.
    if further.is_empty() || further.iter().any(|failure| failure.diagnostic.kind() == Code::Budget) {
        return;
    }
    let mut above = moved.from;
    for figure in steps(moved) {
        character.at_level(moved, figure, |character| {
            character.trim_levels();
            Clearing { character, known: &known, written, level: moved.level, until: above }.run();
        });
        above = figure;
    }
    character.sort_levels();
}

fn steps(moved: &Move) -> Vec<Number> {
    match moved.from.whole().zip(moved.to.whole()) {
        Some((from, to)) if from.saturating_sub(to) <= MOST_STEPS => (to..from).rev().map(Number::from).collect(),
        _ => vec![moved.to],
    }
}

/// The work of one step.
struct Clearing<'a, 'r> {
    character: &'a mut Character<'r>,
    known: &'a Faults,
    /// The choices that the edit has written, which are not touched.
    written: &'a ChoiceSet,
    level: ChoiceId,
    /// The figure that the step comes down from.
    until: Number,
}

impl Clearing<'_, '_> {
    /// What is refused for itself goes first, then what a rule has no room for, and last the ends of lists.
    fn run(mut self) {
        for _ in 0..MOST_ROUNDS {
            let failures = self.known.further(self.character);
            let mut places: Vec<_> = failures.iter().filter_map(own_place).collect();
            places.retain(|path| !self.written.contains(path.choice));
            // A later entry goes first, so that the positions of the others hold.
            places.sort_by_key(|path| std::cmp::Reverse(order_of(path)));
            places.dedup();
            let is_changed = self.take_each(&places, Self::take_refused)
                || failures.iter().any(|failure| self.thin_out(failure))
                || self.take_each(&places, Self::take_surplus);
            if !is_changed {
                break;
            }
        }
    }

    fn take_each(&mut self, places: &[&Path], take: fn(&mut Self, &Path) -> bool) -> bool {
        let mut is_changed = false;
        for path in places {
            is_changed |= take(self, path);
        }
        is_changed
    }

    /// The last thing taken is the first to come back.
    fn note(&mut self, path: String, answer: Json) {
        self.character.aside.insert(0, Aside { level: self.level, until: self.until, path, answer });
    }

    fn take(&mut self, path: &Path) {
        let ruleset = self.character.ruleset;
        let evaluator = self.character.evaluator();
        let answer = keyed::by_key(&evaluator, &Place::at(&evaluator, path).spot(ruleset));
        self.note(path.text(ruleset), save::written(ruleset, path.end(ruleset).0, &answer, Families::ByKey));
        self.character.put(path, Value::None);
    }

    /// An answer that is no longer asked for, or an option that no longer suits its place. A top-level pick is the
    /// character's own matter, and stays for its error to be seen.
    fn take_refused(&mut self, path: &Path) -> bool {
        let ruleset = self.character.ruleset;
        let evaluator = self.character.evaluator();
        let place = Place::at(&evaluator, path);
        let spot = place.spot(ruleset);
        let is_refused = match walk::extent(&evaluator, &spot) {
            Extent::Absent => spot.given.is_there(),
            Extent::Answer => spot.given.option().is_some() && !path.keys.is_empty() && spot.choice.grant.is_none(),
            Extent::Undecided | Extent::Members(_) | Extent::Entries(_) => false,
        };
        if is_refused {
            self.take(path);
        }
        is_refused
    }

    /// The entries past the end of a list, or the answers of members that are gone.
    fn take_surplus(&mut self, path: &Path) -> bool {
        let ruleset = self.character.ruleset;
        let evaluator = self.character.evaluator();
        let place = Place::at(&evaluator, path);
        let spot = place.spot(ruleset);
        match walk::extent(&evaluator, &spot) {
            Extent::Entries(Length::Exactly(room) | Length::AtMost(room)) if spot.given.parts() > room => {
                for at in (room..spot.given.parts()).rev() {
                    self.take(&path.then(Key::Position(at)));
                }
                true
            }
            Extent::Members(members) if spot.choice.shape.is_over_list() => {
                self.take_strays(path, &keyed::by_key(&evaluator, &spot), members.parts())
            }
            Extent::Absent | Extent::Undecided | Extent::Members(_) | Extent::Entries(_) | Extent::Answer => false,
        }
    }

    /// `given` has the members' answers first, and then those of no member.
    fn take_strays(&mut self, path: &Path, given: &Value, members: usize) -> bool {
        let ruleset = self.character.ruleset;
        if given.parts() <= members {
            return false;
        }
        for at in (members..given.parts()).rev() {
            let key = if let Value::Map(map) = given { ruleset.show(&map.entries[at].0) } else { (at + 1).to_string() };
            let answer = save::written(ruleset, path.end(ruleset).0, given.part(at), Families::ByKey);
            self.note(format!("{}.{key}", path.text(ruleset)), answer);
        }
        let kept = match given {
            Value::Map(map) => Value::map(map.entries[..members].to_vec(), None),
            _ => given.items()[..members].iter().cloned().collect(),
        };
        self.character.put(path, if members == 0 { Value::None } else { kept });
        true
    }

    /// For a rule about a whole list, such as so many spells of each level: keeps the earliest entries that it allows.
    fn thin_out(&mut self, failure: &Failure) -> bool {
        let ruleset = self.character.ruleset;
        let Culprit::Rule(rule) = failure.culprit else { return false };
        for list in failure.places.iter().map(|path| path.choice) {
            let is_picked = ruleset[list].shape == Shape::List && !ruleset[list].kinds().is_empty();
            if !is_picked || self.written.contains(list) || ruleset.budgets_of(list).next().is_some() {
                continue;
            }
            let unwanted = self.unwanted(rule, &Path::to(list));
            for &at in unwanted.iter().rev() {
                self.take(&Path::to(list).then(Key::Position(at)));
            }
            if !unwanted.is_empty() {
                return true;
            }
        }
        false
    }

    /// The positions of the entries that a rule has no room for. There are none if even an empty list fails it.
    fn unwanted(&self, rule: RuleId, list: &Path) -> Vec<usize> {
        let mut evaluator = self.character.evaluator();
        let mut passes = |entries: &[Value]| {
            evaluator.decide(list.choice, entries.iter().cloned().collect());
            evaluator.cut_short(list.choice);
            checks::findings(&evaluator, Check::Rule(rule), Wanted::First).passes() != Some(false)
        };
        let mut kept = Vec::new();
        let mut unwanted = Vec::new();
        if !passes(&kept) {
            return unwanted;
        }
        for (at, entry) in self.character.decisions[list.choice.index()].items().iter().enumerate() {
            kept.push(entry.clone());
            if !passes(&kept) {
                kept.pop();
                unwanted.push(at);
            }
        }
        unwanted
    }
}

/// The one place that a failure is about, if it is about one.
fn own_place(failure: &Failure) -> Option<&Path> {
    let first = failure.places.first()?;
    let is_about_it = match failure.diagnostic.kind() {
        Code::BadChoice | Code::UnmetRequirement => true,
        kind => kind == Code::RuleFailed && !first.keys.is_empty(),
    };
    is_about_it.then_some(first)
}

fn order_of(path: &Path) -> Vec<usize> {
    let number = |key: &Key| match key {
        Key::Position(at) => *at,
        Key::Parameter(choice) => choice.index(),
    };
    [path.choice.index()].into_iter().chain(path.keys.iter().map(number)).collect()
}
