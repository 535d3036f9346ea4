//! Rolling for a player. Each place has its own dice, which follow from the seed alone,
//! so going back and asking again in any way gives the same throw.

use crate::{
    character::Character,
    diagnostic::{Code, Diagnostic, Error},
    dice::{Random, Roll},
    evaluate::{Evaluator, Key, Path, Place, Spot, open, place, rolled},
    generate::{Generator, is_filled, roll},
    model::{Type, Value},
};

/// How often the later dice are thrown before those that are already on the table are blamed.
const TRIES: u64 = 300;

/// The dice of one place, and the answer that they give.
pub(crate) struct Thrown {
    pub roll: Roll,
    pub answer: Value,
}

/// Nothing, unless a throw decides the answer. A table is rolled on again for as long as it would repeat itself.
pub(crate) fn thrown_at(evaluator: &Evaluator<'_>, spot: &Spot<'_>, path: &Path, seed: u64) -> Option<Thrown> {
    let rules = &spot.choice.rules;
    let formula = rules.roll.as_ref()?;
    let mut random = Random::stream([seed, 0, 0], &path.text(evaluator.ruleset));
    if let Some((dice, table)) = rolled::table(evaluator, spot) {
        let others = others_beside(evaluator, spot, path);
        for _ in 0..roll::THROWS {
            let roll = dice.roll_in_detail(&mut random).ok()?;
            let answer = table.answer(roll.total, &formula.span).ok()?;
            let all = others.iter().chain([&answer]).cloned().collect();
            if !roll::has_repeats(evaluator.ruleset, spot.choice, &all) {
                return Some(Thrown { roll, answer });
            }
        }
        return None;
    }
    let is_arranged = !evaluator.given(rules.arrange.as_ref(), &spot.frame).is_none();
    if spot.choice.answer != Type::Number || spot.choice.distinct || rules.rows.is_some() || is_arranged {
        return None;
    }
    let roll = evaluator.look(formula, &spot.frame).dice()?.roll_in_detail(&mut random).ok()?;
    Some(Thrown { answer: roll.total.into(), roll })
}

/// The other answers in the list or the family that a place is a part of.
fn others_beside(evaluator: &Evaluator<'_>, spot: &Spot<'_>, path: &Path) -> Vec<Value> {
    match path.keys.split_last() {
        Some((&Key::Position(own), outer)) if spot.positions > 0 => {
            let whole = place::get(evaluator, &path.prefix(outer.len()));
            let others = (0..whole.parts()).filter(|&at| at != own).map(|at| whole.part(at));
            others.filter(|other| other.is_there()).cloned().collect()
        }
        _ => vec![],
    }
}

impl Character<'_> {
    /// Throws for the open places at a path or inside it, as far as their dice are known. Says whether there were any.
    fn throw_within(&mut self, within: &Path, seed: u64) -> bool {
        let ruleset = self.ruleset;
        let mut evaluator = self.evaluator();
        let mut has_thrown = false;
        let next = |evaluator: &Evaluator<'_>, path: Path| {
            let place = Place::at(evaluator, &path);
            let spot = place.spot(ruleset);
            let is_asked_for = place.id == within.end(ruleset).0 && !spot.choice.is_many();
            let is_wanted = path == *within || (within.leads_to(&path) && (is_asked_for || spot.choice.is_required()));
            let thrown = if is_wanted { thrown_at(evaluator, &spot, &path, seed) } else { None };
            Some((path, thrown?.answer))
        };
        while let Some((path, answer)) =
            open::unanswered(&evaluator, within.choice).into_iter().find_map(|path| next(&evaluator, path))
        {
            place::put(&mut evaluator, &path, answer);
            has_thrown = true;
        }
        self.decisions = evaluator.into_decisions();
        has_thrown
    }

    /// Fills one place: with its dice if it has any, and otherwise with a pick that `whim` decides.
    pub(crate) fn roll_part(&mut self, path: &Path, seed: u64, whim: u64) -> Result<(), Error> {
        let ruleset = self.ruleset;
        let choice = &ruleset[path.end(ruleset).0];
        if choice.rules.roll.is_some() && self.throw_within(path, seed) {
            return Ok(());
        }
        let whim = if choice.rules.roll.is_some() && choice.rules.arrange.is_none() { 0 } else { whim };
        if self.roll_at(path, &mut Random::stream([seed, whim, 0], &path.text(ruleset)))? {
            return Ok(());
        }
        let error = Diagnostic::new(Code::CannotRoll, format!("no answer to {} fits", choice.about.name));
        Err(error.help("go back and change something").into())
    }

    /// Fills all that is open, following one legal way to finish. Each choice that has dice gets its own,
    /// and a new way is sought from there. Only if there is none do other dice stand.
    pub(crate) fn roll_rest(&mut self, seed: u64) -> Result<(), Error> {
        let ruleset = self.ruleset;
        let mut way = Generator::new(self.clone())?.complete(seed, 0)?;
        for &id in &ruleset.schedule.order {
            let mut thrown = self.clone();
            if is_filled(ruleset, id)
                && thrown.throw_within(&Path::to(id), seed)
                && let Ok(found) = Generator::new(thrown).and_then(|generator| generator.tries(TRIES).complete(seed, 0))
            {
                way = found;
            }
            self.decisions[id.index()] = way.decisions[id.index()].clone();
        }
        Ok(())
    }
}
