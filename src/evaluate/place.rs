//! Going to a path in a character, and changing what is there.

use super::{Evaluator, Frame, Key, Path, Spot, keyed, takings, walk};
use crate::model::{ChoiceId, Depth, Ruleset, Value};
use std::borrow::Cow;

/// A [`Spot`] that owns what it needs, so that the character can change while it is held.
#[derive(Clone)]
pub(crate) struct Place {
    pub id: ChoiceId,
    positions: usize,
    pub given: Value,
    this: Value,
    member: Value,
    member_at: u32,
    index: usize,
}

impl Place {
    pub fn of(spot: &Spot<'_>) -> Self {
        let Frame { this, member, member_at, index, .. } = spot.frame;
        Self {
            id: spot.id,
            positions: spot.positions,
            given: spot.given.clone(),
            this: this.clone(),
            member: member.clone(),
            member_at,
            index,
        }
    }

    pub fn at(evaluator: &Evaluator<'_>, path: &Path) -> Self {
        path.keys.iter().fold(Self::of(&Spot::top(evaluator, path.choice)), |place, &key| place.part(evaluator, key))
    }

    pub fn spot<'a>(&'a self, ruleset: &'a Ruleset) -> Spot<'a> {
        let frame = Frame { member_at: self.member_at, ..Frame::TOP.inside(&self.this).at(&self.member, self.index) };
        Spot { positions: self.positions, ..Spot::start(ruleset, self.id, &self.given, &frame) }
    }

    fn part(&self, evaluator: &Evaluator<'_>, key: Key) -> Self {
        let ruleset = evaluator.ruleset;
        let spot = self.spot(ruleset);
        let given = spot.or_default(evaluator);
        let spot = Spot { given: &given, ..spot };
        match key {
            Key::Position(at) if spot.depth() == Depth::Members => {
                let members = walk::members_or_one(evaluator, spot.choice.rules.each.as_ref(), &spot.frame);
                let ordered = keyed::lined_up(evaluator, &spot, &members);
                let spot = Spot { given: ordered.as_ref().unwrap_or(spot.given), ..spot };
                Self::of(&spot.member(at, members.get(at).unwrap_or(&Value::None)))
            }
            Key::Position(index) => Self::of(&spot.entry(index)),
            Key::Parameter(id) => {
                let given = takings::placed(&spot, Cow::Borrowed(&given));
                Self::of(&Spot::start(ruleset, id, key.find(ruleset, &given), &spot.frame.inside(&given)))
            }
        }
    }
}

/// The top-level decision with one part replaced. Defaults on the way there are written down, since the new answer belongs to them.
pub(crate) fn replaced(evaluator: &Evaluator<'_>, path: &Path, new: Value) -> Value {
    replaced_within(evaluator, path, 0, new)
}

/// As [`replaced`], giving only the part that the first few keys lead to.
pub(crate) fn replaced_within(evaluator: &Evaluator<'_>, path: &Path, keys: usize, new: Value) -> Value {
    replace(evaluator, &Place::at(evaluator, &path.prefix(keys)), &path.keys[keys..], new)
}

fn replace(evaluator: &Evaluator<'_>, place: &Place, keys: &[Key], new: Value) -> Value {
    let Some((&key, deeper)) = keys.split_first() else { return new };
    let spot = place.spot(evaluator.ruleset);
    let mut outer = keyed::ordered(evaluator, &spot).unwrap_or_else(|| spot.or_default(evaluator).into_owned());
    if let (Key::Position(end), None) = (key, spot.choice.shape.kind())
        && outer.parts() < end
        && !(spot.depth() == Depth::Members && spot.choice.allows_gaps())
    {
        let earlier = (outer.parts()..end).map(|at| {
            place.part(evaluator, Key::Position(at)).spot(evaluator.ruleset).or_default(evaluator).into_owned()
        });
        outer = outer.items().iter().cloned().chain(earlier).collect();
    }
    let inner = if deeper.is_empty() { new } else { replace(evaluator, &place.part(evaluator, key), deeper, new) };
    key.put(evaluator.ruleset, &outer, inner, spot.id, spot.depth())
}

/// Changes one part of a decision, and gives back the whole decision as it was.
pub(crate) fn put(evaluator: &mut Evaluator<'_>, path: &Path, new: Value) -> Value {
    let decision = replaced(evaluator, path, new);
    evaluator.decide(path.choice, decision)
}

/// What is at a path, with the defaults on the way there and at its end.
pub(crate) fn get(evaluator: &Evaluator<'_>, path: &Path) -> Value {
    Place::at(evaluator, path).spot(evaluator.ruleset).or_default(evaluator).into_owned()
}

/// The numbers of an arrangement that no other place holds, highest first. Nothing, if there is nothing to arrange yet.
pub(crate) fn numbers_left(evaluator: &Evaluator<'_>, whole: &Spot<'_>, except: Option<usize>) -> Option<Vec<Value>> {
    let numbers = evaluator.given(whole.choice.rules.arrange.as_ref(), &whole.frame);
    if !numbers.is_there() || !numbers.is_known() {
        return None;
    }
    let ordered = keyed::ordered(evaluator, whole);
    let whole = Spot { given: ordered.as_ref().unwrap_or(whole.given), ..*whole };
    let mut left = numbers.items().to_vec();
    for at in (0..whole.given.parts()).filter(|&at| Some(at) != except) {
        if let Some(found) = left.iter().position(|number| number == whole.given.part(at)) {
            left.remove(found);
        }
    }
    left.sort_by_key(|number| std::cmp::Reverse(number.number()));
    Some(left)
}

/// As [`numbers_left`], for the one place that a path leads to.
pub(crate) fn numbers_for(evaluator: &Evaluator<'_>, path: &Path) -> Option<Vec<Value>> {
    let (&Key::Position(at), outer) = path.keys.split_last()? else { return None };
    numbers_left(evaluator, &Place::at(evaluator, &path.prefix(outer.len())).spot(evaluator.ruleset), Some(at))
}
