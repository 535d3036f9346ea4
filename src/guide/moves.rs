//! What a player's gestures do to a character. Any answer is taken: what it breaks is shown, and nothing is discarded.

use crate::{
    character::{Character, Edit, Setting},
    compile::Log,
    diagnostic::{Code, Diagnostic, Error, Span},
    evaluate::{Evaluator, Frame, Key, Path, Place, place},
    model::{ChoiceId, Op, Ruleset, Shape, Type, Value},
    number::Number,
};
use serde::Serialize;

/// The options in the entries that a path goes through. It tells whether a list has shifted since the path was shown.
pub(super) fn anchor(evaluator: &Evaluator<'_>, path: &Path) -> String {
    let entries = (1..=path.keys.len()).filter(|&length| matches!(path.keys[length - 1], Key::Position(_)));
    let options = entries.filter_map(|length| place::get(evaluator, &path.prefix(length)).option());
    options.map(|option| evaluator.ruleset[option].about.id.as_str()).collect::<Vec<_>>().join(".")
}

/// The place that a field stands for, if it is still the one that was shown.
pub(crate) fn find(character: &Character<'_>, path: &str, shown: &str) -> Result<Path, Error> {
    let evaluator = character.evaluator();
    let mut log = Log::default();
    let found = Path::parse(&evaluator, &Span::of_text("path", path), &mut log).ok_or_else(|| Error(log.finish()))?;
    if anchor(&evaluator, &found) != shown {
        return Err(has_shifted().into());
    }
    Ok(found)
}

pub(crate) fn has_shifted() -> Diagnostic {
    Diagnostic::new(Code::BadChoice, "this list had changed in the meantime, so nothing was done")
        .help("it is shown as it is now")
}

/// Picking the option that is there already keeps its own answers.
pub(crate) fn answer(character: &mut Character<'_>, path: &Path, value: &str) -> Result<(), Error> {
    let ruleset = character.ruleset();
    let held = path.get(ruleset, &character.decisions).option();
    if held.is_some_and(|option| ruleset.shortest_name(path.end(ruleset).0, option) == value) {
        return Ok(());
    }
    character.set(&path.text(ruleset), value)
}

/// Moves a number up or down, within its range. An open one starts from the least.
pub(crate) fn nudge(character: &mut Character<'_>, path: &Path, by: i64) -> Result<(), Error> {
    let ruleset = character.ruleset();
    let evaluator = character.evaluator();
    let place = Place::at(&evaluator, path);
    let spot = place.spot(ruleset);
    let range = match evaluator.given(spot.choice.rules.range.as_ref(), &spot.frame) {
        Value::Range(range) => Some(range),
        _ => None,
    };
    let number = match spot.or_default(&evaluator).number() {
        Some(number)
            if range.is_some_and(|range| {
                range.contains(number) && !number.plus(by.into()).is_ok_and(|moved| range.contains(moved))
            }) =>
        {
            return Ok(());
        }
        Some(number) => number.plus(by.into())?,
        None => range.filter(|range| range.low > i64::MIN).map_or(Number::ZERO, |range| range.low.into()),
    };
    character.set(&path.text(ruleset), &number.to_string())
}

/// Puts a number in one place of an arrangement. `from` is another place, which takes what was here, or a number that has none.
/// Without `to`, the number is taken out.
pub(crate) fn arrange(character: &mut Character<'_>, from: &str, to: &str) -> Result<(), Error> {
    if from.parse::<f64>().is_ok() {
        return if to.is_empty() { Ok(()) } else { character.set(to, from) };
    }
    if to.is_empty() {
        return character.set(from, "");
    }
    let number_at = |path| -> Result<String, Error> {
        let held = place::get(&character.evaluator(), &find(character, path, "")?);
        Ok(held.number().map_or(String::new(), |number| number.to_string()))
    };
    let swap = [Setting::new(to, &number_at(from)?), Setting::new(from, &number_at(to)?)];
    character.edit(&swap.map(Edit::Set))
}

/// A top-level choice, and its answer as it is shown.
#[derive(Serialize)]
pub(crate) struct Answered {
    pub id: String,
    pub name: String,
    answer: String,
}

impl Answered {
    fn of(ruleset: &Ruleset, choice: ChoiceId, answer: &Value) -> Self {
        let about = &ruleset[choice].about;
        Self { id: about.id.clone(), name: about.name.clone(), answer: ruleset.show(answer) }
    }
}

/// The answers that can be locked.
pub(crate) fn answered(character: &Character<'_>) -> Vec<Answered> {
    let ruleset = character.ruleset();
    let given = ruleset.schedule.order.iter().filter(|choice| character.decisions[choice.index()].is_there());
    given.map(|&choice| Answered::of(ruleset, choice, &character.decisions[choice.index()])).collect()
}

/// Keeps the choices with some ids, and rolls all the others afresh.
pub(crate) fn roll_unlocked(character: &mut Character<'_>, locked: &[&str], seed: u64) -> Result<(), Error> {
    let ruleset = character.ruleset();
    for choice in ruleset.choice_ids().filter(|&choice| !locked.contains(&ruleset[choice].about.id.as_str())) {
        character.decisions[choice.index()] = Value::None;
    }
    character.roll_rest(seed)
}

pub(crate) fn withdraw_waiver(character: &mut Character<'_>, rule: &str) {
    let ruleset = character.ruleset();
    character.waivers.retain(|waiver| waiver.culprit.name(ruleset) != rule);
}

/// The numbers that a character advances by: those that a player sets, and that say how long a list is or which grants are due.
pub(crate) fn ranks(character: &Character<'_>) -> Vec<Answered> {
    let ruleset = character.ruleset();
    let evaluator = character.evaluator();
    let counts = ruleset.choice_ids().filter_map(|choice| ruleset[choice].rules.count.as_ref());
    let measures: Vec<_> =
        counts.chain(ruleset.all_behaviours().filter_map(|behaviour| behaviour.advances.as_ref())).collect();
    let is_rank = |id: &ChoiceId| {
        let choice = &ruleset[*id];
        let is_plain = choice.shape == Shape::Single && choice.answer == Type::Number && choice.rules.roll.is_none();
        is_plain
            && measures.iter().any(|formula| formula.contains(&|op| matches!(op, Op::Choice(read) if read == id)))
            && evaluator.holds(choice.rules.when.as_ref(), &Frame::TOP) == Some(true)
    };
    ruleset.choice_ids().filter(is_rank).map(|choice| Answered::of(ruleset, choice, evaluator.choice(choice))).collect()
}

/// A choice that says much about a character, with its options' names for settings and for reading. A number has none.
#[derive(Serialize)]
pub(crate) struct MainChoice {
    id: String,
    name: String,
    options: Vec<[String; 2]>,
}

/// What a referee is likely to fix before rolling several characters: the picks that are rolled, and the ranks.
pub(crate) fn main_choices(ruleset: &Ruleset) -> Vec<MainChoice> {
    let ranks = ranks(&Character::new(ruleset));
    let mut main = Vec::new();
    for &id in &ruleset.schedule.order {
        let choice = &ruleset[id];
        let is_pick = choice.shape == Shape::Single
            && choice.takes
            && choice.rules.when.is_none()
            && crate::generate::is_filled(ruleset, id);
        if is_pick || ranks.iter().any(|rank| rank.id == choice.about.id) {
            let options = ruleset
                .options_of(choice.kinds())
                .map(|option| [ruleset.shortest_name(id, option), ruleset[option].about.name.clone()]);
            main.push(MainChoice {
                id: choice.about.id.clone(),
                name: choice.about.name.clone(),
                options: options.collect(),
            });
        }
    }
    main
}
