//! Lists in order: the character as it stood before an entry, and how long such a list is.

mod shortening;

pub(super) use shortening::Followers;

use super::{Evaluator, Frame, Key, Length, Path, Spot, arrival, place, takings, timeline::Moment, walk};
use crate::{
    diagnostic::{Code, Diagnostic},
    limits,
    model::{ChoiceId, Circle, Depth, Formula, Ruleset, Shape, Type, Value, Vantage},
};

/// Each list in order that a path goes into, the outermost first, with the position that it goes to.
fn lists_around(ruleset: &Ruleset, path: &Path) -> Vec<(Path, usize)> {
    let entry = |(length, key): (usize, &Key)| {
        let Key::Position(at) = *key else { return None };
        let list = path.prefix(length);
        let (choice, depth) = list.end(ruleset);
        (ruleset[choice].in_order && depth == Depth::Entries).then_some((list, at))
    };
    path.keys.iter().enumerate().filter_map(entry).collect()
}

/// The innermost entry of a list in order that a path leads to or into.
pub(crate) fn entry_around(ruleset: &Ruleset, path: &Path) -> Option<Path> {
    lists_around(ruleset, path).pop().map(|(list, at)| list.then(Key::Position(at)))
}

/// Does some work with the character as it stood before an entry. Faults met there are this evaluation's.
pub(super) fn before<'r, T>(evaluator: &Evaluator<'r>, entry: &Path, work: impl Fn(&Evaluator<'r>) -> T) -> T {
    if evaluator.past.moment.as_ref().is_some_and(|moment| moment.entry == *entry) {
        return work(evaluator);
    }
    let lists = lists_around(evaluator.ruleset, entry);
    let Some((list, at)) = lists.last() else { return work(evaluator) };
    let around = lists.iter().map(|(list, _)| evaluator.past.timeline(list)).collect();
    let wind_back = |earlier: &mut Evaluator<'r>| wind_back(evaluator, earlier, entry, &lists);
    let work = |earlier: &mut Evaluator<'r>| shortening::with_all_fitted(earlier, work);
    crate::with_stack(|| evaluator.past.timeline(list).visit(evaluator, *at, around, wind_back, work))
}

/// Makes a copy of the asker into the character before an entry.
fn wind_back(asker: &Evaluator<'_>, earlier: &mut Evaluator<'_>, entry: &Path, lists: &[(Path, usize)]) {
    let ruleset = asker.ruleset;
    let sequels = &ruleset.schedule.sequels[&entry.choice];
    let mut moment = asker.past.moment.as_deref().cloned().unwrap_or_else(|| Moment::before(entry));
    moment.entry.clone_from(entry);

    moment.followers = moment.followers.with(sequels.shortened);
    for (list, at) in lists {
        // A list around the entry's own ends with the entry that is under way.
        let length = at + usize::from(list.keys.len() + 1 < entry.keys.len());
        let entries = place::get(earlier, list);
        if !entries.is_unknown() || length == 0 {
            place::put(earlier, list, entries.items().iter().take(length).cloned().collect());
        }
        earlier.meter.count(length);
        moment.cuts.push((list.clone(), length));
    }
    earlier.past.moment = Some(moment.into());
    earlier.past.later = earlier.past.later.union(sequels.later);
    earlier.cache.clear();
    earlier.past.clear();
    for id in sequels.later.iter() {
        earlier.decide(id, Value::None);
    }
}

/// What formulas see of a choice that comes after the list: no entries, no option, and 0 for a number.
#[cold]
pub(super) fn not_yet_made(ruleset: &Ruleset, id: ChoiceId) -> Value {
    let choice = &ruleset[id];
    let answer = match choice.answer {
        _ if choice.shape.has_entries() => Value::from_iter([]),
        Type::Number => Value::from(0),
        Type::Bool => Value::Bool(false),
        _ => Value::None,
    };
    match choice.shape.kind() {
        Some(kind) => ruleset.by_member(id, ruleset[kind].options().map(|_| answer.clone())),
        None if choice.shape == Shape::Single => answer,
        None => Value::from_iter([]),
    }
}

/// The result of a formula that belongs to an entry of a list in order.
#[inline(never)]
pub(super) fn look_back(evaluator: &Evaluator<'_>, formula: &Formula, vantage: Vantage, frame: &Frame<'_>) -> Value {
    evaluator.cache.note_reading();
    if vantage == Vantage::Sometimes && frame.this.taking().is_none_or(|taking| taking.entry.is_none()) {
        return evaluator.evaluate(formula, frame);
    }
    if !evaluator.meter.spend(formula.cost(), &formula.span) {
        return Value::Unknown;
    }
    // Loading finds a loop through an option's own answers only where the formula names that option outright.
    let depth = evaluator.past.depth.get();
    if depth > limits::CHAIN + limits::PICKS {
        let error = Diagnostic::new(Code::Loop, format!("`{}` depends on itself", formula.text())).at(&formula.span);
        return evaluator
            .fault(error.help("read only the entries before this one, or this entry's other answers"), frame);
    }
    evaluator.past.depth.set(depth + 1);
    let result = crate::with_stack(|| as_it_stood(evaluator, formula, vantage, frame));
    evaluator.past.depth.set(depth);
    result.unwrap_or(Value::Unknown)
}

fn as_it_stood(evaluator: &Evaluator<'_>, formula: &Formula, vantage: Vantage, frame: &Frame<'_>) -> Option<Value> {
    let entry = match vantage {
        Vantage::EntryOf(id) => {
            takings::path_of_list((id, &evaluator.ruleset[id]), frame)?.then(Key::Position(frame.index))
        }
        Vantage::Always | Vantage::Sometimes => arrival::of(evaluator, frame.this.taking()?)?,
    };
    let (&Key::Position(at), list) = entry.keys.split_last()? else { return None };
    let timeline = evaluator.past.timeline(&entry.prefix(list.len()));
    let can_be_kept = frame.candidate.is_none();
    if can_be_kept && let Some(result) = timeline.recall(at, formula, frame) {
        return Some(result);
    }
    let result = before(evaluator, &entry, |earlier| {
        let owner = owner_before(earlier, vantage, frame);
        earlier.evaluate(formula, &Frame { this: owner.as_ref().unwrap_or(frame.this), circle: Circle::NONE, ..*frame })
    });
    if can_be_kept && result.is_known() && shortening::first_in_doubt(evaluator).is_none() {
        timeline.remember(at, formula, frame, &result);
    }
    Some(result)
}

/// The option that a list in order belongs to, with that list as it stood.
fn owner_before(earlier: &Evaluator<'_>, vantage: Vantage, frame: &Frame<'_>) -> Option<Value> {
    let Vantage::EntryOf(_) = vantage else { return None };
    let taking = frame.this.taking()?;
    let Value::Option(owner) = place::get(earlier, &taking.path) else { return None };
    (Some(owner.option) == frame.this.option()).then(|| owner.taken(taking.clone()).into())
}

/// How long a list in order is. One with `while` has room for one more entry than it is given, if the test still holds.
#[inline(never)]
pub(super) fn length(evaluator: &Evaluator<'_>, spot: &Spot<'_>) -> Length {
    let rules = &spot.choice.rules;
    let list = takings::path_of_list((spot.id, spot.choice), &spot.frame);
    if let Some(length) = list.and_then(|list| evaluator.past.cut_at(&list)) {
        return if spot.choice.is_many() { Length::Any } else { Length::Exactly(length) };
    }
    let counted = walk::counted(evaluator, spot.choice, &spot.frame);
    let (Some(test), Some(most)) = (&rules.goes_on, counted.limit()) else { return counted };
    let given = spot.given.parts();
    let mut length = 0;
    while length < most && (length <= given || rules.default.is_some()) {
        match evaluator.holds(Some(test), &Frame { index: length, ..spot.frame }) {
            Some(true) => length += 1,
            Some(false) => break,
            None if rules.default.is_some() => return Length::AtLeast(length),
            None => return Length::Unknown,
        }
    }
    if spot.choice.optional { Length::AtMost(length) } else { Length::Exactly(length) }
}
