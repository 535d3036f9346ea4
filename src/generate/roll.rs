//! Throwing the dice of a top-level choice.

use super::draw;
use crate::{
    diagnostic::Fault,
    dice::Random,
    evaluate::{Evaluator, Frame, Lists, Spot, distinct, open, place, reading},
    model::{Choice, ChoiceId, Depth, OptionId, Repetition, Ruleset, Shape, Value},
};
use rustc_hash::FxHashSet;

/// How often a list is rolled again for having an option twice.
pub(super) const THROWS: usize = 200;

/// Whether dice decide a top-level choice, as things stand.
pub(crate) fn is_rolled(evaluator: &Evaluator<'_>, id: ChoiceId) -> bool {
    let choice = &evaluator.ruleset[id];
    let Some(roll) = &choice.rules.roll else { return false };
    let member = choice.shape.kind().map_or(&Value::Unknown, |kind| evaluator.ruleset[kind].all.part(0));
    !choice.is_many() && !evaluator.look(roll, &Frame::TOP.at(member, 0)).is_none()
}

/// Whether a choice that is about to be rolled will hold numbers from its dice alone, with nothing else asked of them.
pub(super) fn is_sure_to_fit(evaluator: &Evaluator<'_>, id: ChoiceId) -> bool {
    let choice = &evaluator.ruleset[id];
    let rules = &choice.rules;
    let has_other_limits = rules.range.is_some() || rules.rows.is_some() || rules.arrange.is_some();
    let has_other_sources = rules.random.from.is_some() || evaluator.handouts.is_some();
    evaluator.decision(id).is_none()
        && !(has_other_limits || has_other_sources || reads_itself(choice, id))
        && (choice.shape != Shape::List || already_placed(evaluator, id).items().is_empty())
}

fn reads_itself(choice: &Choice, id: ChoiceId) -> bool {
    choice.in_order || choice.distinct || choice.reads.contains(id)
}

/// Rolls what is not given. A list that comes up with an option too often is rolled again by itself, since to start
/// the whole character again would count against whatever led to the list.
pub(crate) fn roll(evaluator: &mut Evaluator<'_>, id: ChoiceId, random: &mut Random) -> Result<(), Fault> {
    let choice = &evaluator.ruleset[id];
    if choice.rules.rows.is_some() && choice.shape != Shape::Single {
        let given = evaluator.decision(id).clone();
        for _ in 0..THROWS {
            roll_once(evaluator, id, random)?;
            if !has_repeats(evaluator.ruleset, choice, evaluator.decision(id)) {
                return Ok(());
            }
            evaluator.decide(id, given.clone());
        }
    }
    roll_once(evaluator, id, random)
}

/// Whether a list or a family has an option twice that can be taken only once, or any answer twice against `distinct`.
pub(super) fn has_repeats(ruleset: &Ruleset, choice: &Choice, answer: &Value) -> bool {
    if choice.distinct && !distinct::repeated(answer).is_empty() {
        return true;
    }
    let mut seen = FxHashSet::default();
    let mut options = (0..answer.parts()).filter_map(|at| answer.part(at).option());
    options.any(|option| is_once_only(ruleset, choice, option) && !seen.insert(option))
}

pub(crate) fn is_once_only(ruleset: &Ruleset, choice: &Choice, option: OptionId) -> bool {
    choice.takes && ruleset.repetition(option) == Repetition::UpTo(1)
}

/// Where the dice or the length of a list read its earlier entries, it is rolled an entry at a time.
fn roll_once(evaluator: &mut Evaluator<'_>, id: ChoiceId, random: &mut Random) -> Result<(), Fault> {
    let choice = &evaluator.ruleset[id];
    if choice.shape == Shape::List && evaluator.decision(id).is_none() {
        let placed = already_placed(evaluator, id);
        evaluator.decide(id, placed);
    }
    let reads_itself = reads_itself(choice, id);
    loop {
        let mut thrown = 0;
        let mut outcome = Ok(());
        let list = if choice.distinct { first_open_list(evaluator, id) } else { vec![] };
        let mut throw = |spot: &Spot<'_>| {
            if (reads_itself && thrown > 0) || outcome.is_err() {
                return Value::None;
            }
            let answer = if choice.distinct {
                throw_another(evaluator, spot, &list, random)
            } else {
                throw_one(evaluator, spot, random)
            };
            let answer = answer.map_err(|fault| outcome = Err(fault)).unwrap_or_default();
            thrown += usize::from(answer.is_there());
            answer
        };
        let rolled = reading::build(evaluator, &Spot::top(evaluator, id), Lists::Full, &mut throw).into_owned();
        outcome.and(evaluator.meter.check())?;
        if thrown > 0 {
            evaluator.decide(id, without_unrolled(rolled, choice.shape.depth(0), choice.shape));
        }
        if thrown == 0 || !reads_itself {
            break;
        }
    }
    if evaluator.decision(id).items().is_empty() && choice.shape == Shape::List {
        evaluator.decide(id, Value::None);
    }
    Ok(())
}

/// Throws until the answer is not among those in its list. If none comes, the last stands, and the check says why.
fn throw_another(
    evaluator: &Evaluator<'_>,
    spot: &Spot<'_>,
    list: &[Value],
    random: &mut Random,
) -> Result<Value, Fault> {
    let mut answer = Value::None;
    for _ in 0..draw::THROWS_TO_DIFFER {
        evaluator.meter.count(1 + list.len() / 8);
        answer = throw_one(evaluator, spot, random)?;
        if answer.is_nothing() || list.iter().all(|known| known.equals(&answer) != Some(true)) {
            break;
        }
    }
    Ok(answer)
}

/// The answers so far in the list that has the first place to roll.
fn first_open_list(evaluator: &Evaluator<'_>, id: ChoiceId) -> Vec<Value> {
    let Some(mut path) = open::unanswered(evaluator, id).into_iter().next() else { return vec![] };
    path.keys.pop();
    let list = place::get(evaluator, &path);
    (0..list.parts()).map(|at| list.part(at).clone()).collect()
}

/// An entry whose own dice are absent is drawn like any other number.
#[inline(always)]
fn throw_one(evaluator: &Evaluator<'_>, spot: &Spot<'_>, random: &mut Random) -> Result<Value, Fault> {
    if let (Some(roll), None) = (&spot.choice.rules.roll, &spot.choice.rules.rows)
        && let Some(dice) = draw::dice_to_throw(evaluator, roll, &spot.frame)
    {
        return Ok(dice.total(random).map_err(|fault| fault.at(&roll.span))?.into());
    }
    let mut candidates = draw::dice(evaluator, spot).map_or_else(|| draw::candidates(evaluator, spot), Ok)?;
    Ok(candidates.next(random)?.unwrap_or_default())
}

/// An answer without the places that are not rolled yet. A member that is not asked leaves a gap.
fn without_unrolled(answer: Value, depth: Depth, shape: Shape) -> Value {
    let member = |member: &Value| without_unrolled(member.clone(), shape.depth(1), shape);
    match (&answer, depth) {
        (Value::Unknown, _) => Value::None,
        (Value::List(items), Depth::Entries) if !items.iter().all(Value::is_there) => {
            items.iter().take_while(|item| item.is_there()).cloned().collect()
        }
        (Value::List(items), Depth::Members) => {
            let end = items.iter().rposition(Value::is_there).map_or(0, |last| last + 1);
            items[..end].iter().map(member).collect()
        }
        (Value::Map(map), Depth::Members) if shape.has_entries() || !answer.is_known() => {
            Value::map(map.entries.iter().map(|(key, answer)| (key.clone(), member(answer))).collect(), None)
        }
        _ => answer,
    }
}

/// Numbers given for an arrangement of this list count as its first rolls.
fn already_placed(evaluator: &Evaluator<'_>, id: ChoiceId) -> Value {
    let ruleset = evaluator.ruleset;
    let given = ruleset.choice_ids().filter(|&other| evaluator.decision(other).parts() > 0);
    let arranged = given
        .filter(|&other| ruleset[other].rules.arrange.as_ref().is_some_and(|numbers| numbers.names(id)))
        .map(|other| evaluator.decision(other));
    arranged
        .flat_map(|placed| (0..placed.parts()).map(|at| placed.part(at)))
        .filter(|number| number.is_there())
        .cloned()
        .collect()
}
