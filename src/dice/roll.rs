//! Rolling.

use super::{Dice, Modifier, Pool, Random, Term, pool::meets};
use crate::{
    diagnostic::{Code, Diagnostic, Error, Fault},
    limits,
    number::{Number, Rounding},
};

/// One die as it fell.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Die {
    /// What it counts as, after any compounding, `min` or `max`.
    pub value: i64,
    /// Whether it is part of the total. A dropped or rerolled die is not.
    pub kept: bool,
    /// Whether another die took its place.
    pub rerolled: bool,
    /// Whether it brought another die.
    pub exploded: bool,
}

/// One group of like dice in a roll.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Throw {
    /// The group's notation, such as `4d6kh3`.
    pub notation: String,
    /// Its dice, in the order that they were thrown.
    pub dice: Vec<Die>,
}

/// A roll with every die shown.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Roll {
    /// The result, rounded down.
    pub total: i64,
    /// Each group of dice, from left to right.
    pub throws: Vec<Throw>,
}

fn whole(total: Number) -> Result<i64, Fault> {
    let unlimited = || Fault::new(Code::BadDice, "a roll cannot be `unlimited`").help("use a number");
    total.rounded(Rounding::Down).whole().ok_or_else(unlimited)
}

impl Dice {
    /// Rolls, and gives the total rounded down.
    ///
    /// # Errors
    /// When this roll divides by zero or overflows.
    #[inline]
    pub fn roll(&self, random: &mut Random) -> Result<i64, Error> {
        Ok(self.total(random)?)
    }

    /// Rolls, and gives every die as well. The same stream gives the same total as [`Dice::roll`].
    ///
    /// # Errors
    /// As for [`Dice::roll`].
    pub fn roll_in_detail(&self, random: &mut Random) -> Result<Roll, Error> {
        let mut throws = Vec::new();
        let total = whole(self.throw(random, &mut Some(&mut throws))?)?;
        Ok(Roll { total, throws })
    }

    #[inline]
    pub(crate) fn total(&self, random: &mut Random) -> Result<i64, Fault> {
        whole(self.part(random, &mut None)?)
    }

    /// Most terms are leaves, which this handles without a call.
    #[inline(always)]
    fn part(&self, random: &mut Random, log: &mut Option<&mut Vec<Throw>>) -> Result<Number, Fault> {
        match self.term() {
            Term::Constant(number) => Ok(*number),
            Term::Pool(pool)
                if log.is_none()
                    && let Some(total) = pool.throw_plain(random) =>
            {
                Ok(total.into())
            }
            _ => self.throw(random, log),
        }
    }

    fn throw(&self, random: &mut Random, log: &mut Option<&mut Vec<Throw>>) -> Result<Number, Fault> {
        match self.term() {
            Term::Constant(number) => Ok(*number),
            Term::Pool(pool) => pool.throw(random, log),
            Term::Rolled { count, sides, pool } => {
                let count = whole(count.part(random, log)?)?;
                pool.resized(count, whole(sides.part(random, log)?)?)?.throw(random, log)
            }
            Term::Group(items, selects) => {
                let mut totals = Vec::new();
                for item in items {
                    let logged = |log: &Option<&mut Vec<Throw>>| log.as_ref().map_or(0, |log| log.len());
                    let first = logged(log);
                    totals.push((item.part(random, log)?, first..logged(log)));
                }
                totals.sort_by_key(|(total, _)| *total);
                let kept = selects.iter().fold(0..totals.len(), |kept, &(select, amount)| select.narrow(kept, amount));
                for (_, throws) in totals[..kept.start].iter().chain(&totals[kept.end..]) {
                    let dropped = log.iter_mut().flat_map(|log| &mut log[throws.clone()]);
                    dropped.flat_map(|throw| &mut throw.dice).for_each(|die| die.kept = false);
                }
                totals[kept].iter().try_fold(Number::ZERO, |sum, (total, _)| sum.plus(*total))
            }
            Term::Unary(operation, a) => operation.apply(a.part(random, log)?),
            Term::Binary(operation, a, b) => operation.apply(a.part(random, log)?, b.part(random, log)?),
            Term::Compare(test, a, b) => Ok(i64::from(test.holds(a.part(random, log)?, b.part(random, log)?)).into()),
        }
    }
}

impl Pool {
    #[inline]
    fn face(&self, random: &mut Random) -> i64 {
        self.lowest_face + i64::from(random.below(self.faces))
    }

    /// The total of a pool that drops at most its lowest and highest dice, with nothing stored.
    #[inline]
    fn throw_plain(&self, random: &mut Random) -> Option<i64> {
        let kept = self.plain.as_ref()?;
        let (below, above) = (kept.start as i64, self.count - kept.end as i64);
        if below > 1 || above > 1 {
            return None;
        }
        let (mut sum, mut lowest, mut highest) = (0, i64::MAX, i64::MIN);
        for _ in 0..self.count {
            let face = self.face(random);
            (sum, lowest, highest) = (sum + face, lowest.min(face), highest.max(face));
        }
        Some(sum - below * lowest - above * highest)
    }

    fn throw(&self, random: &mut Random, log: &mut Option<&mut Vec<Throw>>) -> Result<Number, Fault> {
        let mut throws = 0;
        let mut fresh = || {
            throws += 1;
            match throws > limits::THROWS_PER_ROLL {
                true => Err(Diagnostic::limit("rerolls and explosions in one roll", limits::THROWS_PER_ROLL)),
                false => Ok(Die { value: self.face(random), kept: true, rerolled: false, exploded: false }),
            }
        };
        let mut dice = (0..self.count).map(|_| fresh()).collect::<Result<Vec<_>, _>>()?;
        for (at, &(modifier, amount)) in self.modifiers.iter().enumerate() {
            if let Modifier::Select(select) = modifier {
                let mut ranked: Vec<_> = dice.iter_mut().filter(|die| die.kept).collect();
                ranked.sort_by_key(|die| die.value);
                let kept = select.narrow(0..ranked.len(), amount);
                ranked.into_iter().enumerate().for_each(|(rank, die)| die.kept = kept.contains(&rank));
                continue;
            }
            let test = &self.modifiers[at..=at];
            for mut die in std::mem::take(&mut dice) {
                match modifier {
                    _ if !die.kept => {}
                    Modifier::RerollOnce(_) if meets(test, die.value) => {
                        dice.push(Die { kept: false, rerolled: true, ..std::mem::replace(&mut die, fresh()?) });
                    }
                    Modifier::Reroll(_) => {
                        while meets(self.reroll_run(at), die.value) {
                            dice.push(Die { kept: false, rerolled: true, ..std::mem::replace(&mut die, fresh()?) });
                        }
                    }
                    Modifier::Explode(_) => {
                        while meets(test, die.value) {
                            dice.push(Die { exploded: true, ..std::mem::replace(&mut die, fresh()?) });
                        }
                    }
                    Modifier::Compound(_) => {
                        let mut last = die.value;
                        while meets(test, last) {
                            last = fresh()?.value;
                            die = Die { value: die.value + last, exploded: true, ..die };
                        }
                    }
                    Modifier::Floor => die.value = die.value.max(amount),
                    Modifier::Ceiling => die.value = die.value.min(amount),
                    _ => {}
                }
                dice.push(die);
            }
        }
        let total: i64 = dice.iter().filter(|die| die.kept).map(|die| self.score(die.value)).sum();
        if let Some(log) = log {
            log.push(Throw { notation: self.to_string(), dice });
        }
        Ok(total.into())
    }

    /// What a kept die adds to the total: its value, or under `cs` 1 or 0.
    pub(super) fn score(&self, value: i64) -> i64 {
        match self.modifiers.last() {
            Some(&(Modifier::Successes(test), threshold)) => test.holds(value, threshold).into(),
            _ => value,
        }
    }
}
