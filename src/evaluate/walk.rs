//! The walk over a choice: whether it applies, its members, its entries, and the choices inside its options.
//! Reading, checking, asking and rolling are all written in terms of it.

use super::{Evaluator, Frame, Key, Path, grants, handouts, history, keyed, reading, takings};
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
    #[inline(always)]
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
        let formula = self.choice.rules.default.as_ref()?;
        let default = if self.choice.is_starting && evaluator.handouts.is_some() {
            Cow::Owned(handouts::without(evaluator, formula, &self.frame))
        } else {
            evaluator.look(formula, &self.frame)
        };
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

#[inline(always)]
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
#[inline(always)]
pub(crate) fn members<'a>(evaluator: &'a Evaluator<'_>, each: &'a Each, frame: &Frame<'a>) -> Option<Cow<'a, Value>> {
    let members = match evaluator.look(&each.source, frame) {
        list @ Cow::Borrowed(Value::List(_)) => list,
        other => Cow::Owned(listed(evaluator, &other, each, frame)?),
    };
    evaluator.meter.spend(members.items().len() as u64, &each.source.span).then_some(members)
}

#[inline(never)]
fn listed(evaluator: &Evaluator<'_>, source: &Value, each: &Each, frame: &Frame<'_>) -> Option<Value> {
    let list = operations::entries(source).unwrap_or_else(|fault| evaluator.fault(fault.at(&each.source.span), frame));
    list.is_there().then_some(list)
}

/// The members of an `each`, or without one a single `none`. A list that is unknown has one unknown member.
#[inline(always)]
pub(crate) fn members_or_one<'a>(
    evaluator: &'a Evaluator<'_>,
    each: Option<&'a Each>,
    frame: &Frame<'a>,
) -> Cow<'a, [Value]> {
    let Some(each) = each else { return Cow::Borrowed(&[Value::None]) };
    match members(evaluator, each, frame) {
        None => Cow::Borrowed(&[Value::Unknown]),
        Some(Cow::Borrowed(members)) => Cow::Borrowed(members.items()),
        Some(Cow::Owned(Value::List(members))) => Cow::Owned(Arc::unwrap_or_clone(members)),
        Some(Cow::Owned(_)) => Cow::Borrowed(&[]),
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
        match (reading::settled(choice, given.answer(at)), choice.rules.range.as_ref().and_then(Formula::as_constant)) {
            (Some(Value::Bool(_)), _) => true,
            (Some(Value::Number(number)), Some(Value::Range(range))) => {
                choice.rules.roll.is_none() && number.whole().is_some() && range.contains(*number)
            }
            _ => false,
        }
    };
    ruleset.has_slots_inside(spot.id) || !ruleset.schedule.asked[option.index()].iter().all(fits)
}
