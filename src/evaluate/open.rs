//! What an unfinished character still lacks, and what can be asked next.

use super::{Evaluator, Extent, Key, Length, Path, Spot, grants, place, reading, walk};
use crate::{
    diagnostic::words,
    model::{ChoiceId, Value},
};

/// A required choice that still wants an answer.
#[derive(Clone, Debug)]
pub(crate) struct Open {
    pub path: Path,
    /// Which parts are missing, if some are there.
    pub missing: Option<String>,
}

/// In the order of the steps.
pub(crate) fn all(evaluator: &Evaluator<'_>) -> Vec<Open> {
    let open = evaluator.ruleset.schedule.order.iter().flat_map(|&root| within(evaluator, root));
    open.filter(|open| !is_in_whole_grant(evaluator, &open.path)).collect()
}

/// Whether a place is in an option that is granted whole, and in which the player has answered nothing.
fn is_in_whole_grant(evaluator: &Evaluator<'_>, path: &Path) -> bool {
    let ruleset = evaluator.ruleset;
    let innermost_slot = path.keys.iter().enumerate().rev().find_map(|(at, key)| match *key {
        Key::Parameter(choice) => ruleset.settled(choice).map(|settled| (at, choice, settled)),
        Key::Position(_) => None,
    });
    innermost_slot.is_some_and(|(at, slot, settled)| {
        ruleset.is_granted_whole(slot) && place::get(evaluator, &path.prefix(at + 1)) == *settled
    })
}

/// A top-level choice if it is open, then the open choices of the options that it takes.
pub(crate) fn within(evaluator: &Evaluator<'_>, root: ChoiceId) -> Vec<Open> {
    let mut open = Vec::new();
    let has_choices_inside = evaluator.ruleset.has_choices_inside(root);
    if has_choices_inside || !evaluator.choice(root).is_known() {
        walk::walk(evaluator, &Spot::top(evaluator, root), &mut Path::to(root), &mut |path, spot, extent| {
            if spot.positions == 0 && spot.choice.is_required() {
                open.extend(lack(evaluator, path, spot, extent));
            }
            has_choices_inside && walk::may_be_wrong_inside(evaluator.ruleset, spot, extent)
        });
    }
    open
}

fn lack(evaluator: &Evaluator<'_>, path: &Path, spot: &Spot<'_>, extent: &Extent<'_>) -> Option<Open> {
    let answer = reading::answer(evaluator, spot);
    if answer.is_known() || evaluator.holds(spot.choice.rules.when.as_ref(), &spot.frame) != Some(true) {
        return None;
    }
    if spot.choice.is_asked_by_member && !wants_a_member(evaluator, spot, extent) {
        return None;
    }
    if spot.given.is_none() {
        return Some(Open { path: path.clone(), missing: None });
    }
    if matches!(extent, Extent::Undecided | Extent::Entries(Length::Unknown)) {
        return None;
    }
    let gaps: Vec<_> = (0..answer.parts()).filter(|&at| !answer.part(at).is_known()).collect();
    let noun = match (spot.choice.rules.roll.is_some(), gaps.len()) {
        (true, 1) => "roll",
        (true, _) => "rolls",
        (false, 1) => "entry",
        (false, _) => "entries",
    };
    let missing = match &*answer {
        Value::Map(map) => words::series(gaps.iter().map(|&at| evaluator.ruleset.show(&map.entries[at].0)), "and"),
        _ => format!("{noun} {} of {}", words::series(gaps.iter().map(|at| at + 1), "and"), answer.parts()),
    };
    Some(Open { path: path.clone(), missing: Some(missing) })
}

/// Whether some member lacks an answer that it is known to need, whatever the open choices turn out to be.
fn wants_a_member(evaluator: &Evaluator<'_>, family: &Spot<'_>, extent: &Extent<'_>) -> bool {
    let mut is_wanted = false;
    walk::for_each_part(evaluator, family, extent, &mut |_, member| {
        let is_in_doubt =
            matches!(walk::extent(evaluator, member), Extent::Undecided | Extent::Entries(Length::Unknown));
        is_wanted |= !is_in_doubt && !reading::answer(evaluator, member).is_known();
    });
    is_wanted
}

/// The places in a top-level choice that could be answered now, optional ones included. A list is filled in order,
/// so only its next entry is among them.
pub(crate) fn unanswered(evaluator: &Evaluator<'_>, root: ChoiceId) -> Vec<Path> {
    let mut found: Vec<Path> = Vec::new();
    walk::walk(evaluator, &Spot::top(evaluator, root), &mut Path::to(root), &mut |path, spot, extent| {
        let is_ready = || spot.choice.rules.numbering().all(|formula| evaluator.look(formula, &spot.frame).is_known());
        let is_settled = || {
            spot.choice.is_many() && grants::settled_at(evaluator.ruleset, &path.prefix(path.keys.len() - 1)).is_there()
        };
        if matches!(extent, Extent::Answer) && spot.given.is_none() && is_ready() && !is_settled() {
            let shape = spot.choice.shape;
            let skips_members = shape.kind().is_some() || (shape.has_members() && !spot.choice.is_required());
            let is_in_order = spot.positions > usize::from(skips_members);
            let is_beside = |other: &Path| {
                other.keys.len() == path.keys.len() && other.keys.starts_with(&path.keys[..path.keys.len() - 1])
            };
            if !(is_in_order && found.iter().rev().any(is_beside)) {
                found.push(path.clone());
            }
        }
        true
    });
    found
}
