//! The entry of a list in order with which an option arrives. A subclass that is picked at level 3 can grant a feature at
//! level 7: that feature is written in the third entry, and arrives with the seventh.

use super::{Evaluator, Frame, Key, Path, Place, grants, history, reading};
use crate::model::{Grant, Ruleset, Taking, Value, operations};
use std::cell::LazyCell;

/// Nothing, if the option is in no such list, or it is not known yet when its grants come due.
pub(super) fn of(evaluator: &Evaluator<'_>, taking: &Taking) -> Option<Path> {
    let written = taking.entry.as_ref()?;
    let waiting = conditional_grants(evaluator.ruleset, taking);
    let (&Key::Position(first), outer) = written.keys.split_last()? else { return None };
    if waiting.is_empty() {
        return Some(written.clone());
    }
    let list = written.prefix(outer.len());
    let are_due = |after: &Evaluator<'_>| {
        let is_due = |&(grant, owner)| grants::is_due(after, grant, &Frame::TOP.quiet().inside(owner));
        operations::decided(false, waiting.iter().map(is_due))
    };
    let length = LazyCell::new(|| length(evaluator, &list));
    let mut at = first;
    // The entry that it is written in is there, and is nearly always the one.
    while (at == first || at < *length) && !history::before(evaluator, &list.then(Key::Position(at + 1)), are_due)? {
        at += 1;
    }
    Some(list.then(Key::Position(at)))
}

/// The grants with a level or a `when` that lie between an option and its entry, each with the option that makes it.
fn conditional_grants<'a>(ruleset: &'a Ruleset, own: &'a Taking) -> Vec<(&'a Grant, &'a Value)> {
    let line = std::iter::successors(Some(own), |taking| taking.parent.taking());
    let grant_of = |taking: &'a Taking| {
        let &Key::Parameter(slot) = taking.path.keys.last()? else { return None };
        let grant = &ruleset[ruleset[slot].grant?];
        let is_in_slot = taking.parent.taking()?.path != taking.path;
        (is_in_slot && (grant.level.is_some() || grant.when.is_some())).then_some((grant, &taking.parent))
    };
    line.take_while(|taking| taking.entry == own.entry).filter_map(grant_of).collect()
}

fn length(evaluator: &Evaluator<'_>, list: &Path) -> usize {
    if let Some(length) = evaluator.past.cut_at(list) {
        return length;
    }
    let place = Place::at(evaluator, list);
    let spot = place.spot(evaluator.ruleset);
    if spot.choice.rules.default.is_some() { reading::answer(evaluator, &spot).parts() } else { spot.given.parts() }
}
