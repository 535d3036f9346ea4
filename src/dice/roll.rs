//! Rolling.

use super::{Arithmetic, Dice, Modifier, Pool, Random, Term, pool::meets};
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

/// Like dice, of which at most the lowest and the highest are dropped, plus a number. Nothing need be stored to roll them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plain {
    count: i64,
    faces: u32,
    /// How many of the lowest and of the highest dice are dropped: 0 or 1.
    dropped: (i64, i64),
    /// The total when every die shows its lowest face.
    least: i64,
}

impl Plain {
    pub fn of(term: &Term) -> Option<Self> {
        let shifted = |dice: &Dice, operation: Arithmetic, by: &Dice| {
            let plain = dice.0.plain?;
            let least = operation.apply(plain.least.into(), by.as_constant()?).ok()?.whole()?;
            least.checked_add(plain.count * i64::from(plain.faces)).map(|_| Self { least, ..plain })
        };
        match term {
            Term::Pool(pool) => {
                let kept = pool.plain.as_ref().filter(|kept| !kept.is_empty())?;
                let dropped = (kept.start as i64, pool.count - kept.end as i64);
                let least = kept.len() as i64 * pool.lowest_face;
                (dropped.0 <= 1 && dropped.1 <= 1).then_some(Self {
                    count: pool.count,
                    faces: pool.faces,
                    dropped,
                    least,
                })
            }
            Term::Binary(Arithmetic::Add, a, b) => {
                shifted(a, Arithmetic::Add, b).or_else(|| shifted(b, Arithmetic::Add, a))
            }
            Term::Binary(Arithmetic::Subtract, a, b) => shifted(a, Arithmetic::Subtract, b),
            _ => None,
        }
    }

    #[inline]
    fn total(&self, random: &mut Random) -> i64 {
        let (mut sum, mut lowest, mut highest) = (0, i64::MAX, 0);
        for _ in 0..self.count {
            let face = i64::from(random.below(self.faces));
            (sum, lowest, highest) = (sum + face, lowest.min(face), highest.max(face));
        }
        self.least + (sum - self.dropped.0 * lowest - self.dropped.1 * highest)
    }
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
        match &self.0.plain {
            Some(plain) => Ok(plain.total(random)),
            None => whole(self.throw(random, &mut None)?),
        }
    }

    fn throw(&self, random: &mut Random, log: &mut Option<&mut Vec<Throw>>) -> Result<Number, Fault> {
        if let (Some(plain), None) = (&self.0.plain, &log) {
            return Ok(plain.total(random).into());
        }
        match self.term() {
            Term::Constant(number) => Ok(*number),
            Term::Pool(pool) => pool.throw(random, log),
            Term::Rolled { count, sides, pool } => {
                let count = whole(count.throw(random, log)?)?;
                pool.resized(count, whole(sides.throw(random, log)?)?)?.throw(random, log)
            }
            Term::Group(items, selects) => {
                let mut totals = Vec::new();
                for item in items {
                    let logged = |log: &Option<&mut Vec<Throw>>| log.as_ref().map_or(0, |log| log.len());
                    let first = logged(log);
                    totals.push((item.throw(random, log)?, first..logged(log)));
                }
                totals.sort_by_key(|(total, _)| *total);
                let kept = selects.iter().fold(0..totals.len(), |kept, &(select, amount)| select.narrow(kept, amount));
                for (_, throws) in totals[..kept.start].iter().chain(&totals[kept.end..]) {
                    let dropped = log.iter_mut().flat_map(|log| &mut log[throws.clone()]);
                    dropped.flat_map(|throw| &mut throw.dice).for_each(|die| die.kept = false);
                }
                totals[kept].iter().try_fold(Number::ZERO, |sum, (total, _)| sum.plus(*total))
            }
            Term::Unary(operation, a) => operation.apply(a.throw(random, log)?),
            Term::Binary(operation, a, b) => operation.apply(a.throw(random, log)?, b.throw(random, log)?),
            Term::Compare(test, a, b) => Ok(i64::from(test.holds(a.throw(random, log)?, b.throw(random, log)?)).into()),
        }
    }
}

impl Pool {
    fn throw(&self, random: &mut Random, log: &mut Option<&mut Vec<Throw>>) -> Result<Number, Fault> {
        let (mut throws, mut face) = (0, || self.lowest_face + i64::from(random.below(self.faces)));
        let mut fresh = || {
            throws += 1;
            match throws > limits::THROWS_PER_ROLL {
                true => Err(Diagnostic::limit("rerolls and explosions in one roll", limits::THROWS_PER_ROLL)),
                false => Ok(Die { value: face(), kept: true, rerolled: false, exploded: false }),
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
