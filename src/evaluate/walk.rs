//! The walk over a choice: whether it applies, its members, its entries, and the choices inside its options.
//! Reading, checking, asking and rolling are all written in terms of it.

use super::{Evaluator, Frame, Key, Path, grants, history, keyed, rolled, takings};
use crate::{
    diagnostic::Diagnostic,
    limits,
    model::{Choice, ChoiceId, Depth, Each, Formula, Ruleset, Shape, Type, Value, operations},
    number::{Number, Rounding},
};
use std::{borrow::Cow, sync::Arc};

/// A choice's answer, or a part of it.
#[derive(Clone, Copy)]
pub(crate) struct Spot<'a> {
    pub id: ChoiceId,
    pub choice: &'a Choice,
    /// How many positions into the answer it is.
    pub positions: usize,
    /// What the character has decided here.
    pub given: &'a Value,
    pub frame: Frame<'a>,
}

/// What lies at a spot.
pub(crate) enum Extent<'a> {
    /// The choice's `when` does not hold.
    Absent,
    /// Whether it applies, or what its members are, depends on an open choice.
    Undecided,
    /// A list of the members.
    Members(Cow<'a, Value>),
    Entries(Length),
    Answer,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    Any,
    Exactly(usize),
    AtMost(usize),
    /// This many so far, and it is not yet known whether the list goes on.
    AtLeast(usize),
    Unknown,
}

impl Length {
    pub fn limit(self) -> Option<usize> {
        match self {
            Self::Exactly(count) | Self::AtMost(count) | Self::AtLeast(count) => Some(count),
            Self::Any | Self::Unknown => None,
        }
    }
}

impl<'a> Spot<'a> {
    #[inline]
    pub fn top(evaluator: &'a Evaluator<'_>, id: ChoiceId) -> Self {
        Self::start(evaluator.ruleset, id, evaluator.decision(id), &Frame::TOP.blaming(&evaluator.ruleset[id].reads))
    }

    #[inline]
    pub fn start(ruleset: &'a Ruleset, id: ChoiceId, given: &'a Value, frame: &Frame<'a>) -> Self {
        let frame = Frame { circle: ruleset.schedule.circles[id.index()], ..*frame };
        Self { id, choice: &ruleset[id], positions: 0, given, frame }
    }

    /// One of an option's own choices, by its position among them.
    #[inline]
    pub fn inside(ruleset: &'a Ruleset, pick: &'a Value, (at, id): (usize, ChoiceId), frame: &Frame<'a>) -> Self {
        Self::start(ruleset, id, pick.answer(at), &frame.inside(pick))
    }

    pub fn member(&self, at: usize, member: &'a Value) -> Self {
        Self { positions: self.positions + 1, given: self.given.part(at), frame: self.frame.at(member, at), ..*self }
    }

    pub fn entry(&self, index: usize) -> Self {
        Self {
            positions: self.positions + 1,
            given: self.given.part(index),
            frame: Frame { index, ..self.frame },
            ..*self
        }
    }

    #[inline]
    pub fn depth(&self) -> Depth {
        self.choice.shape.depth(self.positions)
    }

    /// What stands where nothing is given.
    pub fn default(&self, evaluator: &'a Evaluator<'_>) -> Option<Cow<'a, Value>> {
        let default = evaluator.look(self.choice.rules.default.as_ref()?, &self.frame);
        let is_exact = self.choice.fractions
            || self.choice.answer != Type::Number
            || default.number().is_some_and(|number| number.whole().is_some());
        Some(if is_exact { default } else { Cow::Owned(default.into_owned().rounded(Rounding::Down)) })
    }

    /// What is given, or else the default of a single answer or of a list of any length.
    #[inline]
    pub fn or_default(&self, evaluator: &'a Evaluator<'_>) -> Cow<'a, Value> {
        let has_own_default = match self.depth() {
            Depth::Members => false,
            Depth::Entries => self.choice.is_many(),
            Depth::Answer => !self.choice.is_many(),
        };
        if self.given.is_none()
            && has_own_default
            && let Some(default) = self.default(evaluator)
        {
            return default;
        }
        Cow::Borrowed(self.given)
    }
}

#[inline]
pub(crate) fn extent<'a>(evaluator: &'a Evaluator<'_>, spot: &Spot<'a>) -> Extent<'a> {
    let rules = &spot.choice.rules;
    if let Some(when) = rules.condition(spot.positions) {
        match evaluator.holds(Some(when), &spot.frame) {
            Some(true) => {}
            Some(false) => return Extent::Absent,
            None => return Extent::Undecided,
        }
    }
    match (spot.depth(), &rules.each) {
        (Depth::Members, Some(each)) => {
            members(evaluator, each, &spot.frame).map_or(Extent::Undecided, Extent::Members)
        }
        (Depth::Entries, _) => Extent::Entries(length(evaluator, spot)),
        (Depth::Members | Depth::Answer, _) => Extent::Answer,
    }
}

/// What an `each` goes through, as a list, unless that is unknown.
pub(crate) fn members<'a>(evaluator: &'a Evaluator<'_>, each: &'a Each, frame: &Frame<'a>) -> Option<Cow<'a, Value>> {
    let mut members = evaluator.look(&each.source, frame);
    if !matches!(*members, Value::List(_)) {
        members = Cow::Owned(
            operations::entries(&members).unwrap_or_else(|fault| evaluator.fault(fault.at(&each.source.span), frame)),
        );
    }
    (members.is_there() && evaluator.meter.spend(members.items().len() as u64, &each.source.span)).then_some(members)
}

/// The members of an `each`, or without one a single `none`. A list that is unknown has one unknown member.
pub(crate) fn members_or_one<'a>(
    evaluator: &'a Evaluator<'_>,
    each: Option<&'a Each>,
    frame: &Frame<'a>,
) -> Cow<'a, [Value]> {
    match each.map(|each| members(evaluator, each, frame)) {
        None => Cow::Borrowed(&[Value::None]),
        Some(None) => Cow::Borrowed(&[Value::Unknown]),
        Some(Some(Cow::Borrowed(members))) => Cow::Borrowed(members.items()),
        Some(Some(Cow::Owned(Value::List(members)))) => Cow::Owned(Arc::unwrap_or_clone(members)),
        Some(Some(Cow::Owned(_))) => Cow::Borrowed(&[]),
    }
}

pub(crate) fn length(evaluator: &Evaluator<'_>, spot: &Spot<'_>) -> Length {
    if spot.choice.in_order {
        return history::length(evaluator, spot);
    }
    let ruleset = evaluator.ruleset;
    let Some(formula) = &spot.choice.rules.count else { return Length::Any };
    if spot.id.index() >= ruleset.top_level || spot.choice.shape != Shape::List {
        return counted(evaluator, spot.choice, &spot.frame);
    }
    // It is asked for after each entry, and can be a long formula.
    let slot = ruleset.schedule.slots.first_count + spot.id.index();
    let count = evaluator.cache.result(slot, || evaluator.evaluate(formula, &spot.frame));
    as_length(evaluator, spot.choice, formula, count, &spot.frame)
}

/// The length that a list's `count` or `most` gives.
pub(crate) fn counted(evaluator: &Evaluator<'_>, choice: &Choice, frame: &Frame<'_>) -> Length {
    let Some(formula) = &choice.rules.count else { return Length::Any };
    as_length(evaluator, choice, formula, &evaluator.look(formula, frame), frame)
}

fn as_length(
    evaluator: &Evaluator<'_>,
    choice: &Choice,
    formula: &Formula,
    count: &Value,
    frame: &Frame<'_>,
) -> Length {
    let Some(count) = count.number() else { return Length::Unknown };
    let count = count.rounded(Rounding::Down).max(Number::ZERO);
    if count > Number::count(limits::PICKS) && !choice.optional {
        evaluator.fault(
            Diagnostic::limit("entries in one choice", limits::PICKS).label(&formula.span, format!("this is {count}")),
            frame,
        );
        return Length::Unknown;
    }
    let count = count.whole().map_or(limits::PICKS, |count| count as usize);
    if choice.optional { Length::AtMost(count) } else { Length::Exactly(count) }
}

/// A top-level choice as a formula sees it. What decides the length of a list, and reads the list, sees the entries so far.
#[inline(never)]
pub(super) fn read<'a>(evaluator: &'a Evaluator<'_>, id: ChoiceId, frame: &Frame<'_>) -> Cow<'a, Value> {
    let ruleset = evaluator.ruleset;
    if !frame.circle.holds(ruleset.schedule.circles[id.index()]) || ruleset[id].rules.count.is_none() {
        return Cow::Borrowed(evaluator.choice(id));
    }
    match evaluator.decision(id) {
        Value::None if ruleset[id].shape == Shape::List => Cow::Owned(Value::from_iter([])),
        decision => takings::placed(&Spot::top(evaluator, id), Cow::Borrowed(decision)),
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
fn settled<'a>(choice: &'a Choice, given: &'a Value) -> Option<&'a Value> {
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
    match extent(evaluator, spot) {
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
            member.is_known() && has_no_room(evaluator, &spot, &extent(evaluator, &spot))
        }),
        Extent::Undecided | Extent::Answer => false,
    }
}

/// Calls `visit` with each spot directly inside one: its members, its entries and then the next if there is room,
/// or the choices of the option that answers it.
pub(crate) fn for_each_part(
    evaluator: &Evaluator<'_>,
    spot: &Spot<'_>,
    extent: &Extent<'_>,
    visit: &mut dyn FnMut(Key, &Spot<'_>),
) {
    let given = spot.or_default(evaluator);
    let spot = Spot { given: &given, ..*spot };
    match extent {
        Extent::Absent | Extent::Undecided => {}
        Extent::Members(members) => {
            let ordered = keyed::lined_up(evaluator, &spot, members.items());
            let spot = Spot { given: ordered.as_ref().unwrap_or(spot.given), ..spot };
            for (at, member) in members.items().iter().enumerate() {
                visit(Key::Position(at), &spot.member(at, member));
            }
        }
        Extent::Entries(length) => {
            let reached = match *length {
                Length::Any => given.parts() + 1,
                Length::Exactly(count) if spot.choice.rules.default.is_some() => count,
                Length::Exactly(count) | Length::AtMost(count) => count.min(given.parts() + 1),
                Length::AtLeast(count) => count.max(given.parts()),
                Length::Unknown => given.parts(),
            };
            for index in 0..reached {
                visit(Key::Position(index), &spot.entry(index));
            }
        }
        Extent::Answer if !spot.choice.takes => {}
        Extent::Answer => {
            let Some(option) = given.option() else { return };
            let given = takings::placed(&spot, Cow::Borrowed(&given));
            for &own in &evaluator.ruleset.schedule.asked[option.index()] {
                visit(Key::Parameter(own.1), &Spot::inside(evaluator.ruleset, &given, own, &spot.frame));
            }
        }
    }
}

/// Visits a spot and then, if `visit` says so, all that is inside it. `path` is the way to the spot.
pub(crate) fn walk(
    evaluator: &Evaluator<'_>,
    spot: &Spot<'_>,
    path: &mut Path,
    visit: &mut dyn FnMut(&Path, &Spot<'_>, &Extent<'_>) -> bool,
) {
    if spot.given.is_unknown()
        || path.keys.len() > 3 * limits::NESTING
        || !evaluator.meter.spend(1, &spot.choice.about.span)
    {
        return;
    }
    let extent = extent(evaluator, spot);
    if visit(path, spot, &extent) {
        for_each_part(evaluator, spot, &extent, &mut |key, part| {
            path.keys.push(key);
            walk(evaluator, part, path, visit);
            path.keys.pop();
        });
        if matches!(extent, Extent::Answer) && evaluator.ruleset.has_slots_inside(spot.id) {
            walk_slots(evaluator, spot, path, visit);
        }
    }
}

/// Goes on into the options that are granted by the one at a spot.
#[inline(never)]
fn walk_slots(
    evaluator: &Evaluator<'_>,
    spot: &Spot<'_>,
    path: &mut Path,
    visit: &mut dyn FnMut(&Path, &Spot<'_>, &Extent<'_>) -> bool,
) {
    let ruleset = evaluator.ruleset;
    let owner = takings::placed(spot, spot.or_default(evaluator));
    for slot in grants::slots_at(evaluator, path, &owner) {
        let key = Key::Parameter(slot);
        path.keys.push(key);
        walk(
            evaluator,
            &Spot::start(ruleset, slot, key.find(ruleset, &owner), &spot.frame.inside(&owner)),
            path,
            visit,
        );
        path.keys.pop();
    }
}

/// Whether a part of a spot could be open, or not fit. Most of an option's own choices are a yes or a no,
/// or a number in a fixed range, and those need no walk.
pub(super) fn may_be_wrong_inside(ruleset: &Ruleset, spot: &Spot<'_>, extent: &Extent<'_>) -> bool {
    let given = spot.given;
    let Some(option) = given.option() else { return given.is_none() || !matches!(extent, Extent::Answer) };
    let fits = |&(at, id): &(usize, ChoiceId)| {
        let choice = &ruleset[id];
        match (settled(choice, given.answer(at)), choice.rules.range.as_ref().and_then(Formula::as_constant)) {
            (Some(Value::Bool(_)), _) => true,
            (Some(Value::Number(number)), Some(Value::Range(range))) => {
                choice.rules.roll.is_none() && number.whole().is_some() && range.contains(*number)
            }
            _ => false,
        }
    };
    ruleset.has_slots_inside(spot.id) || !ruleset.schedule.asked[option.index()].iter().all(fits)
}
