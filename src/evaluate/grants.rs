//! Which grants are in force, and where the answers of granted options are kept.

use super::{Evaluator, Frame, Key, Path, holdings};
use crate::{
    model::{
        ChoiceId, ChoiceSet, Formula, Grant, GrantId, OptionId, Origin, Owner, Ruleset, Value, ValueId, operations,
    },
    number::Number,
};

/// The options that a grant gives as things stand, with `Unknown` for any that it may give. `frame` is inside its owner.
pub(super) fn offered(evaluator: &Evaluator<'_>, grant: &Grant, frame: &Frame<'_>) -> Vec<Value> {
    let cost = grant.when.as_ref().map_or(1, Formula::cost);
    if !evaluator.meter.spend(cost, &grant.about.span) {
        return vec![Value::Unknown];
    }
    match is_due(evaluator, grant, frame) {
        Some(false) => vec![],
        None => vec![Value::Unknown],
        Some(true) => match evaluator.evaluate(&grant.gives, frame) {
            Value::None => vec![],
            Value::List(options) => options.iter().filter(|option| !option.is_none()).cloned().collect(),
            option => vec![option],
        },
    }
}

pub(super) fn is_due(evaluator: &Evaluator<'_>, grant: &Grant, frame: &Frame<'_>) -> Option<bool> {
    match has_reached(evaluator, grant, frame) {
        Some(true) => evaluator.holds(grant.when.as_ref(), frame),
        Some(false) => Some(false),
        None => evaluator.holds(grant.when.as_ref(), &frame.quiet()).filter(|&holds| !holds),
    }
}

fn has_reached(evaluator: &Evaluator<'_>, grant: &Grant, frame: &Frame<'_>) -> Option<bool> {
    let Some(level) = grant.level else { return Some(true) };
    match &*evaluator.look(evaluator.ruleset.advances(frame.this.option()?)?, frame) {
        Value::Unknown => None,
        reached => Some(reached.number() >= Some(Number::count(level))),
    }
}

/// As [`offered`], without what another option takes away.
pub(super) fn given(evaluator: &Evaluator<'_>, grant: &Grant, frame: &Frame<'_>) -> Vec<Value> {
    let ruleset = evaluator.ruleset;
    let mut given = Vec::new();
    for pick in offered(evaluator, grant, frame) {
        let removers = pick.option().map_or(&[][..], |option| ruleset.removers_of(option));
        match operations::decided(true, removers.iter().map(|&remover| is_held(evaluator, remover, frame))) {
            Some(true) => {}
            Some(false) => given.push(pick),
            None => given.push(Value::Unknown),
        }
    }
    given
}

fn is_held(evaluator: &Evaluator<'_>, owner: Owner, frame: &Frame<'_>) -> Option<bool> {
    let held = holdings::of_owner(evaluator, owner, frame);
    held.first().map_or(Some(false), |first| first.is_there().then_some(true))
}

/// `option.grants`
#[inline(never)]
pub(super) fn listed(evaluator: &Evaluator<'_>, pick: &Value, option: OptionId, frame: &Frame<'_>) -> Value {
    let ruleset = evaluator.ruleset;
    let frame = frame.inside(pick);
    let offers = |grant: GrantId| crate::with_stack(|| offered(evaluator, &ruleset[grant], &frame));
    known_list(ruleset.grants_of(option).flat_map(offers).collect())
}

/// What a list holds until it is given: its own default, then what the character's options put into it.
#[inline(never)]
pub(super) fn kit(evaluator: &Evaluator<'_>, own: &Formula, grants: &[GrantId], frame: &Frame<'_>) -> Value {
    let own = evaluator.look(own, frame);
    let mut entries = if own.is_unknown() { vec![Value::Unknown] } else { own.items().to_vec() };
    for grant in grants.iter().map(|&grant| &evaluator.ruleset[grant]) {
        let mut owners = holdings::of_owner(evaluator, grant.owner, frame);
        if grant.level.is_some() {
            owners.sort_by_key(Value::option);
            owners.dedup_by_key(|owner| owner.option());
        }
        for owner in &owners {
            if owner.is_unknown() {
                return Value::Unknown;
            }
            entries.extend(given(evaluator, grant, &frame.inside(owner)));
        }
    }
    known_list(entries)
}

/// An unknown entry stands for any number of options, so it leaves even the length unknown.
fn known_list(entries: Vec<Value>) -> Value {
    if entries.iter().any(Value::is_unknown) { Value::Unknown } else { Value::List(entries.into()) }
}

/// The slots that are in force in the option at a path, in the order of their grants.
pub(crate) fn slots_at(evaluator: &Evaluator<'_>, path: &Path, pick: &Value) -> Vec<ChoiceId> {
    let ruleset = evaluator.ruleset;
    if pick.option().is_none_or(|option| !ruleset[ruleset[option].kind].has_slots) {
        return vec![];
    }
    let rounds = holdings::layers(evaluator, &[], ruleset.schedule.slots.rounds.len());
    let mut slots: Vec<_> = rounds.flat_map(|(_, layer)| layer.slots_of(path)).collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// The part of a grant's settled answers that a path leads to, if the path is inside a granted option.
pub(crate) fn settled_at<'r>(ruleset: &'r Ruleset, path: &Path) -> &'r Value {
    path.keys.iter().fold(&Value::None, |settled, &key| match key {
        Key::Parameter(choice) if let Some(own) = ruleset.settled(choice) => own,
        Key::Parameter(_) | Key::Position(_) => key.find(ruleset, settled),
    })
}

/// Which of some entries holds the answers for one level of an option: that taking of it, or else the last.
pub(crate) fn home(entries: &[Value], option: OptionId, level: usize) -> Option<usize> {
    (0..entries.len()).filter(|&at| entries[at].option() == Some(option)).take(level).last()
}

/// The open choices that leave it undecided whether something with an effect on a value is granted.
pub(super) fn awaited(evaluator: &Evaluator<'_>, value: ValueId) -> Vec<ChoiceId> {
    let ruleset = evaluator.ruleset;
    let schedule = &ruleset.schedule;
    let matters = |gate: &&GrantId| {
        let mut influences = schedule.influences[value.index()].all.iter();
        influences.any(|influence| ruleset.supplies[influence.supply].origins.contains(&Origin::Gate(**gate)))
    };
    let undecided =
        holdings::layers(evaluator, &[], schedule.slots.rounds.len()).flat_map(|(_, layer)| &layer.undecided);
    let read: ChoiceSet = undecided.filter(matters).map(|gate| schedule.gates[gate.index()].reads).sum();
    read.iter().filter(|&choice| !evaluator.choice(choice).is_known()).collect()
}
