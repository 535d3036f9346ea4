//! Questions about the options that a character holds.

use super::{
    Evaluator, Frame, Key, Path, Spot,
    layers::{Holding, HoldingId, How, Layer},
    reading,
};
use crate::{
    model::{ChoiceId, Circle, Formula, KindId, OptionId, Origin, Owner, Shape, SupplyId, Value, operations},
    number::Number,
};
use std::borrow::Cow;

/// The layers of some top-level choices and of the first few rounds, with their numbers.
pub(super) fn layers<'a>(
    evaluator: &'a Evaluator<'_>,
    roots: &'a [ChoiceId],
    rounds: usize,
) -> impl Iterator<Item = (usize, &'a Layer)> + use<'a> {
    let evaluator: &'a Evaluator<'a> = evaluator;
    let first = evaluator.ruleset.top_level;
    roots
        .iter()
        .map(|root| root.index())
        .chain(first..first + rounds)
        .map(move |number| (number, evaluator.layer(number)))
}

pub(super) fn within<'a>(
    evaluator: &'a Evaluator<'_>,
    roots: &'a [ChoiceId],
    rounds: usize,
) -> impl Iterator<Item = (HoldingId, &'a Holding)> + use<'a> {
    layers(evaluator, roots, rounds).flat_map(|(layer, own)| {
        own.holdings.iter().enumerate().map(move |(at, holding)| (HoldingId { layer, at }, holding))
    })
}

/// Every holding, whether or not it counts.
pub(super) fn all<'a>(evaluator: &'a Evaluator<'_>) -> impl Iterator<Item = (HoldingId, &'a Holding)> + use<'a> {
    let schedule = &evaluator.ruleset.schedule;
    within(evaluator, &schedule.roots, schedule.slots.rounds.len())
}

pub(super) fn get<'a>(evaluator: &'a Evaluator<'_>, id: HoldingId) -> &'a Holding {
    &evaluator.layer(id.layer).holdings[id.at]
}

/// The holdings that count, in the layers where a supply's options can be.
pub(super) fn supplied<'a>(
    evaluator: &'a Evaluator<'_>,
    supply: SupplyId,
) -> impl Iterator<Item = &'a Holding> + use<'a> {
    let supply = &evaluator.ruleset.supplies[supply];
    layers(evaluator, &supply.roots, supply.rounds)
        .flat_map(|(_, layer)| &layer.holdings)
        .filter(|holding| holding.counts)
}

/// The holdings of one option that count.
fn of_option<'a>(evaluator: &'a Evaluator<'_>, option: OptionId) -> impl Iterator<Item = &'a Holding> + use<'a> {
    let supplies = &evaluator.ruleset.supplies;
    let supply = &supplies[supplies.of_option[option.index()]];
    layers(evaluator, &supply.roots, supply.rounds)
        .flat_map(move |(_, layer)| layer.takings_of(option))
        .map(|(_, holding)| holding)
        .filter(|holding| holding.counts)
}

/// Where a holding is written. What is granted is in its slot, or without one where the option that grants it is.
pub(super) fn path_of(evaluator: &Evaluator<'_>, holding: &Holding) -> Path {
    path_among(holding, &|id| get(evaluator, id))
}

pub(super) fn path_among<'a>(holding: &'a Holding, get: &dyn Fn(HoldingId) -> &'a Holding) -> Path {
    let mut path = Path::to(holding.root);
    let line: Vec<_> = std::iter::successors(Some(holding), |holding| Some(get(holding.parent?))).collect();
    for holding in line.into_iter().rev() {
        match (holding.how, holding.slot) {
            (How::Picked(choice, positions), _) => {
                path.keys.extend(holding.parent.map(|_| Key::Parameter(choice)));
                path.keys.extend(positions.iter().flatten().map(|&at| Key::Position(at)));
            }
            (How::Granted, Some(slot)) => path.keys.push(Key::Parameter(slot)),
            (How::Granted, None) => break,
        }
    }
    path
}

/// Whether an open choice may yet bring more of a supply's options. One in the reader's own circle does not, once it is begun.
#[inline]
pub(super) fn is_open(evaluator: &Evaluator<'_>, id: SupplyId, frame: &Frame<'_>) -> bool {
    if frame.circle != Circle::NONE {
        return may_bring_more(evaluator, id, frame);
    }
    let slot = evaluator.ruleset.schedule.slots.first_supply + id.0;
    evaluator.cache.result(slot, || Value::Bool(may_bring_more(evaluator, id, &Frame::TOP))).truth() == Some(true)
}

fn may_bring_more(evaluator: &Evaluator<'_>, id: SupplyId, frame: &Frame<'_>) -> bool {
    let ruleset = evaluator.ruleset;
    let supply = &ruleset.supplies[id];
    let is_awaited = |choice: ChoiceId| !frame.circle.holds(ruleset.schedule.circles[choice.index()]);
    let is_unmade = |&root: &ChoiceId| {
        if is_awaited(root) { !evaluator.choice(root).is_known() } else { evaluator.decision(root).is_unknown() }
    };
    if supply.roots.iter().any(is_unmade) {
        return true;
    }
    if supply.is_gated {
        let mut undecided = layers(evaluator, &[], supply.rounds).flat_map(|(_, layer)| &layer.undecided);
        if undecided.any(|&gate| supply.origins.binary_search(&Origin::Gate(gate)).is_ok()) {
            return true;
        }
    }
    let is_open_inside = |holding: &Holding| {
        ruleset.schedule.asked[holding.option.index()].iter().any(|&(at, choice)| {
            let takes = ruleset[choice].taken_kinds().iter().any(|kind| supply.kinds.contains(kind));
            let spot = Spot::inside(ruleset, &holding.pick, (at, choice), frame);
            takes && (spot.given.is_unknown() || (is_awaited(choice) && !reading::answer(evaluator, &spot).is_known()))
        })
    };
    supply.is_picked_inside && supplied(evaluator, id).inspect(|_| evaluator.meter.count(1)).any(is_open_inside)
}

/// The options of a kind that are held, in an order that does not depend on how they were taken.
#[inline(never)]
pub(super) fn of_kind<'a>(evaluator: &'a Evaluator<'_>, kind: KindId, frame: &Frame<'_>) -> Cow<'a, Value> {
    let ruleset = evaluator.ruleset;
    let supply = ruleset.supplies.of_kind[kind.index()];
    let held = evaluator.cache.result(ruleset.top_level + kind.index(), || {
        let own = supplied(evaluator, supply).filter(|holding| ruleset[holding.option].kind == kind);
        let mut picks: Vec<_> = own.map(|holding| holding.pick.clone()).collect();
        picks.sort_by_key(Value::option);
        for repeats in picks.chunk_by_mut(|a, b| a.option() == b.option()) {
            repeats.sort_by_cached_key(|pick| ruleset.show(pick));
        }
        Value::List(picks.into())
    });
    evaluator.meter.count(held.parts());
    if is_open(evaluator, supply, frame) {
        Cow::Owned(held.items().iter().cloned().chain([Value::Unknown]).collect())
    } else {
        Cow::Borrowed(held)
    }
}

/// How often an option is held with some answers to its own choices, or with `yes_or_no`, whether it is at all.
#[inline(never)]
pub(super) fn times(
    evaluator: &Evaluator<'_>,
    option: OptionId,
    answers: &[Formula],
    yes_or_no: bool,
    frame: &Frame<'_>,
) -> Value {
    let ruleset = evaluator.ruleset;
    let supply = ruleset.supplies.of_option[option.index()];
    let mut count = 0;
    let mut is_doubtful = false;
    evaluator.meter.count(2);
    for holding in of_option(evaluator, option) {
        evaluator.meter.count(1);
        let same = answers.iter().zip(&ruleset[option].behaviour.parameters).map(|(answer, &choice)| {
            reading::parameter(evaluator, &holding.pick, ruleset[choice].namesake, frame)
                .equals(&evaluator.look(answer, frame))
        });
        match if answers.is_empty() { Some(true) } else { operations::decided(false, same) } {
            Some(true) if yes_or_no => return Value::Bool(true),
            Some(matches) => count += usize::from(matches),
            None => is_doubtful = true,
        }
    }
    if is_doubtful || is_open(evaluator, supply, frame) {
        return Value::Unknown;
    }
    if yes_or_no { Value::Bool(false) } else { Number::count(count).into() }
}

/// As [`times`], for an option that a formula gives.
#[inline(never)]
pub(super) fn times_of(evaluator: &Evaluator<'_>, option: &Formula, yes_or_no: bool, frame: &Frame<'_>) -> Value {
    match &*evaluator.look(option, frame) {
        Value::Option(pick) => times(evaluator, pick.option, &[], yes_or_no, frame),
        Value::None if yes_or_no => Value::Bool(false),
        Value::None => Number::ZERO.into(),
        _ => Value::Unknown,
    }
}

/// Each taking of an option, or of any option of a kind, and then `Unknown` if more may come.
pub(super) fn of_owner(evaluator: &Evaluator<'_>, owner: Owner, frame: &Frame<'_>) -> Vec<Value> {
    let ruleset = evaluator.ruleset;
    let Some(supply) = ruleset.supplies.of_owner(owner) else { return vec![] };
    let is_own = |holding: &&Holding| {
        owner == Owner::Option(holding.option) || owner == Owner::Kind(ruleset[holding.option].kind)
    };
    let mut held: Vec<_> = supplied(evaluator, supply).filter(is_own).map(|holding| holding.pick.clone()).collect();
    evaluator.meter.count(2 + held.len());
    if is_open(evaluator, supply, frame) {
        held.push(Value::Unknown);
    }
    held
}

/// The character as if some options, and all that they bring, were not taken yet.
pub(super) fn without<'r>(evaluator: &Evaluator<'r>, absent: &[HoldingId]) -> Evaluator<'r> {
    let ruleset = evaluator.ruleset;
    let mut part = evaluator.fork();
    // Every round is found first, or the part would find it from lists that lack entries.
    if let Some(last) = ruleset.schedule.slots.rounds.len().checked_sub(1) {
        evaluator.layer(ruleset.top_level + last);
    }
    let mut layers = evaluator.cache.layers.clone();
    for (id, holding) in all(evaluator) {
        evaluator.meter.count(1);
        let is_absent = |id: HoldingId| layers[id.layer].get().is_some_and(|layer| !layer.holdings[id.at].counts);
        if absent.binary_search(&id).is_ok() || holding.parent.is_some_and(is_absent) {
            layers[id.layer].get_or_init(|| evaluator.layer(id.layer).clone());
            if let Some(layer) = layers[id.layer].get_mut() {
                layer.holdings[id.at].counts = false;
            }
        }
    }
    part.cache.layers = layers;
    for &root in &ruleset.schedule.roots {
        if ruleset[root].shape == Shape::List && evaluator.decision(root).is_there() {
            let rounds = if ruleset[root].rules.default.is_some() { ruleset.schedule.slots.rounds.len() } else { 0 };
            let is_left = |(id, holding): &(HoldingId, &Holding)| {
                holding.root == root && holding.parent.is_none() && holding.counts && absent.binary_search(id).is_err()
            };
            let left =
                within(evaluator, &[root], rounds).filter(is_left).map(|(_, holding)| holding.pick.clone()).collect();
            part.cache.result(root.index(), || left);
        }
    }
    if let Some(round) = ruleset.schedule.first_fragile_round {
        let absent = absent.iter().map(|&id| get(evaluator, id));
        part.cache.absent = absent.map(|holding| (path_of(evaluator, holding), holding.option)).collect();
        for layer in &mut part.cache.layers[ruleset.top_level + round..] {
            layer.take();
        }
    }
    part
}

/// Every option that is picked and not granted, with its answers.
pub(crate) fn picks<'a>(evaluator: &'a Evaluator<'_>) -> impl Iterator<Item = &'a Value> + use<'a> {
    all(evaluator).filter(|(_, holding)| holding.how != How::Granted).map(|(_, holding)| &holding.pick)
}

/// Every option that is granted and not picked, with its answers.
pub(crate) fn granted<'a>(evaluator: &'a Evaluator<'_>) -> impl Iterator<Item = &'a Value> + use<'a> {
    let counted = all(evaluator).filter(|(_, holding)| holding.counts && holding.how == How::Granted);
    counted.map(|(_, holding)| &holding.pick)
}
