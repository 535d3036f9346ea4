//! Reading a decision as formulas see it: with defaults filled in, and unknown wherever an answer is still wanted.

use super::{Evaluator, Extent, Frame, Length, Spot, keyed, rolled, scratch::Scratch, takings, walk};
use crate::model::{Choice, ChoiceId, Depth, Shape, Value};
use std::borrow::Cow;

/// A top-level choice as a formula sees it. What decides the length of a list, and reads the list, sees the entries so far.
#[inline(never)]
pub(super) fn read<'a>(
    evaluator: &'a Evaluator<'_>,
    id: ChoiceId,
    frame: &Frame<'_>,
    scratch: &'a Scratch,
) -> &'a Value {
    let ruleset = evaluator.ruleset;
    if !frame.circle.holds(ruleset.schedule.circles[id.index()]) || ruleset[id].rules.count.is_none() {
        return evaluator.choice(id);
    }
    match evaluator.decision(id) {
        Value::None if ruleset[id].shape == Shape::List => scratch.keep(Value::from_iter([])),
        decision => scratch.lend(takings::placed(&Spot::top(evaluator, id), Cow::Borrowed(decision))),
    }
}

/// The answer to an option's own choice, as formulas see it. The choice is the first of its id in the kind.
#[inline(never)]
pub(super) fn parameter<'a>(
    evaluator: &'a Evaluator<'_>,
    pick: &'a Value,
    namesake: ChoiceId,
    frame: &Frame<'a>,
) -> Cow<'a, Value> {
    let ruleset = evaluator.ruleset;
    let asked = pick.option().map_or(&[][..], |option| &ruleset.schedule.asked[option.index()]);
    let Some(&(at, id)) = asked.iter().find(|(_, id)| ruleset[*id].namesake == namesake) else {
        return Cow::Borrowed(&Value::None);
    };
    match settled(&ruleset[id], pick.answer(at)) {
        Some(answer) => Cow::Borrowed(answer),
        None => answer_inside(evaluator, pick, (at, id), frame),
    }
}

#[inline(never)]
fn answer_inside<'a>(
    evaluator: &'a Evaluator<'_>,
    pick: &'a Value,
    own: (usize, ChoiceId),
    frame: &Frame<'a>,
) -> Cow<'a, Value> {
    answer(evaluator, &Spot::inside(evaluator.ruleset, pick, own, frame))
}

/// The answer to a choice that always applies and holds one, if no formula has a part in it.
#[inline(always)]
pub(super) fn settled<'a>(choice: &'a Choice, given: &'a Value) -> Option<&'a Value> {
    if choice.shape != Shape::Single || choice.rules.when.is_some() || choice.rules.rows.is_some() || choice.is_traced {
        return None;
    }
    if !given.is_none() {
        return Some(given);
    }
    choice
        .rules
        .default
        .as_ref()?
        .as_constant()
        .filter(|default| default.number().is_none_or(|number| number.whole().is_some()))
}

/// A decision with defaults filled in, and with `Unknown` wherever an answer is still wanted.
#[inline]
pub(crate) fn answer<'a>(evaluator: &'a Evaluator<'_>, spot: &Spot<'a>) -> Cow<'a, Value> {
    let answer = as_saved(evaluator, spot);
    if spot.choice.may_be_nothing {
        return Cow::Owned(rolled::with_nothing_as_none(&answer, spot.choice.shape, spot.positions));
    }
    answer
}

#[inline]
fn as_saved<'a>(evaluator: &'a Evaluator<'_>, spot: &Spot<'a>) -> Cow<'a, Value> {
    if spot.choice.shape == Shape::Single && spot.choice.rules.when.is_none() {
        return takings::placed(spot, single(evaluator, spot));
    }
    let whole =
        crate::with_stack(|| build(evaluator, spot, Lists::Whole, &mut |spot| single(evaluator, spot).into_owned()));
    takings::placed(spot, whole)
}

/// As [`answer`], with each list ending where it does.
pub(super) fn so_far(evaluator: &Evaluator<'_>, spot: &Spot<'_>) -> Value {
    let answer = build(evaluator, spot, Lists::SoFar, &mut |spot| single(evaluator, spot).into_owned());
    let answer = takings::placed(spot, answer);
    if spot.choice.may_be_nothing {
        return rolled::with_nothing_as_none(&answer, spot.choice.shape, spot.positions);
    }
    answer.into_owned()
}

#[inline]
fn single<'a>(evaluator: &'a Evaluator<'_>, spot: &Spot<'a>) -> Cow<'a, Value> {
    if !spot.given.is_none() {
        return Cow::Borrowed(spot.given);
    }
    let may_be_absent = spot.choice.optional && !spot.choice.shape.has_entries();
    spot.default(evaluator).unwrap_or(Cow::Borrowed(if may_be_absent { &Value::None } else { &Value::Unknown }))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lists {
    /// As long as they must be.
    Whole,
    /// Ending where they do.
    SoFar,
    /// As long as they are known to have room for.
    Full,
}

/// What is given at a spot, with each answer that is missing supplied by `missing`.
pub(crate) fn build<'a>(
    evaluator: &'a Evaluator<'_>,
    spot: &Spot<'a>,
    lists: Lists,
    missing: &mut dyn FnMut(&Spot<'_>) -> Value,
) -> Cow<'a, Value> {
    let given = spot.given;
    let is_whole =
        |wanted: usize| given.is_there() && given.parts() == wanted && (0..wanted).all(|at| given.part(at).is_there());
    match walk::extent(evaluator, spot) {
        // What is given where it is not asked stays, for the check to find.
        Extent::Absent if lists == Lists::Full && spot.positions > 0 => Cow::Borrowed(given),
        Extent::Undecided if lists == Lists::Full && spot.positions > 0 && given.is_there() => Cow::Borrowed(given),
        Extent::Absent if spot.depth() == Depth::Entries => Cow::Owned(Value::from_iter([])),
        Extent::Absent => Cow::Borrowed(&Value::None),
        Extent::Undecided => Cow::Borrowed(&Value::Unknown),
        extent if given.is_unknown() && lists == Lists::Whole && has_no_room(evaluator, spot, &extent) => {
            Cow::Owned(build(evaluator, &Spot { given: &Value::None, ..*spot }, lists, missing).into_owned())
        }
        _ if given.is_unknown() => Cow::Borrowed(given),
        Extent::Answer if given.is_none() => Cow::Owned(missing(spot)),
        Extent::Answer => Cow::Borrowed(given),
        Extent::Members(members) if let Some(ordered) = keyed::lined_up(evaluator, spot, members.items()) => {
            if lists == Lists::Full && ordered.parts() > members.parts() {
                return Cow::Borrowed(given);
            }
            let listed = (0..members.parts()).map(|at| ordered.part(at).clone()).collect();
            Cow::Owned(build(evaluator, &Spot { given: &listed, ..*spot }, lists, missing).into_owned())
        }
        Extent::Members(members)
            if !spot.choice.shape.has_entries() && !spot.choice.is_asked_by_member && is_whole(members.parts()) =>
        {
            Cow::Borrowed(given)
        }
        Extent::Members(members) => {
            let answers = members
                .items()
                .iter()
                .enumerate()
                .map(|(at, member)| build(evaluator, &spot.member(at, member), lists, missing).into_owned());
            Cow::Owned(evaluator.ruleset.by_member(spot.id, answers))
        }
        Extent::Entries(Length::Any) if given.is_none() => {
            spot.default(evaluator).unwrap_or_else(|| Cow::Owned(Value::from_iter([])))
        }
        Extent::Entries(Length::AtLeast(count)) if lists == Lists::Whole => {
            let entries = (0..count.max(given.parts()))
                .map(|index| build(evaluator, &spot.entry(index), lists, missing).into_owned());
            Cow::Owned(entries.chain([Value::Unknown]).collect())
        }
        Extent::Entries(length) => {
            let wanted = match length {
                _ if lists == Lists::Full => length.limit().unwrap_or(0).max(given.parts()),
                _ if lists == Lists::SoFar || spot.choice.optional => given.parts(),
                Length::Any | Length::AtMost(_) => given.parts(),
                Length::Exactly(count) | Length::AtLeast(count) => count.max(given.parts()),
                Length::Unknown => given.parts() + 1,
            };
            if is_whole(wanted) {
                return Cow::Borrowed(given);
            }
            evaluator.meter.spend(wanted as u64, &spot.choice.about.span);
            Cow::Owned(
                (0..wanted).map(|index| build(evaluator, &spot.entry(index), lists, missing).into_owned()).collect(),
            )
        }
    }
}

/// Whether a spot is known to take no answer, so that it is settled even while its choice is yet to be made.
fn has_no_room(evaluator: &Evaluator<'_>, spot: &Spot<'_>, own: &Extent<'_>) -> bool {
    match own {
        Extent::Absent => true,
        Extent::Entries(length) => matches!(length, Length::Exactly(0) | Length::AtMost(0)),
        Extent::Members(members) => members.items().iter().enumerate().all(|(at, member)| {
            let spot = spot.member(at, member);
            member.is_known() && has_no_room(evaluator, &spot, &walk::extent(evaluator, &spot))
        }),
        Extent::Undecided | Extent::Answer => false,
    }
}
