//! Rolling.

use super::{Arithmetic, Dice, Modifier, Pool, Random, Select, Term, pool::meets};
use crate::{
    diagnostic::{Code, Diagnostic, Error, Fault},
    limits,
    number::{Number, Rounding},
};
use {super::Distribution, std::collections::BTreeMap};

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

/// Where the throws go, if they are to be shown.
type Log<'a> = Option<&'a mut Vec<Throw>>;

fn whole(total: Number) -> Result<i64, Fault> {
    let unlimited = || Fault::new(Code::BadDice, "a roll cannot be `unlimited`").help("use a number");
    total.rounded(Rounding::Down).whole().ok_or_else(unlimited)
}

/// Like dice, of which at most the lowest and the highest are dropped, plus a number. Nothing need be stored to roll them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plain {
    count: i64,
    faces: u32,
    drops_lowest: bool,
    drops_highest: bool,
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
                let dropped_low = kept.start;
                let dropped_high = pool.count as usize - kept.end;
                (dropped_low <= 1 && dropped_high <= 1).then_some(Self {
                    count: pool.count,
                    faces: pool.faces,
                    drops_lowest: dropped_low == 1,
                    drops_highest: dropped_high == 1,
                    least: kept.len() as i64 * pool.lowest_face,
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
        let mut sum = 0;
        let mut lowest = i64::MAX;
        let mut highest = 0;
        for _ in 0..self.count {
            let face = i64::from(random.below(self.faces));
            sum += face;
            lowest = lowest.min(face);
            highest = highest.max(face);
        }
        self.least + (sum - i64::from(self.drops_lowest) * lowest - i64::from(self.drops_highest) * highest)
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

    /// The frequencies in `size` rolls. `progress` hears now and then how many are done.
    pub(crate) fn sample(&self, size: u64, random: &mut Random, progress: impl Fn(u64)) -> Result<Distribution, Error> {
        let mut counts = BTreeMap::new();
        for rolled in 1..=size {
            *counts.entry(self.roll(random)?).or_default() += 1;
            if rolled % 4_096 == 0 {
                progress(rolled);
            }
        }
        Ok(Distribution::of_sample(&counts))
    }

    #[inline]
    pub(crate) fn total(&self, random: &mut Random) -> Result<i64, Fault> {
        match &self.0.plain {
            Some(plain) => Ok(plain.total(random)),
            None => whole(self.throw(random, &mut None)?),
        }
    }

    fn throw(&self, random: &mut Random, log: &mut Log<'_>) -> Result<Number, Fault> {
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
            Term::Group(items, selects) => throw_group(items, selects, random, log),
            Term::Unary(operation, a) => operation.apply(a.throw(random, log)?),
            Term::Binary(operation, a, b) => operation.apply(a.throw(random, log)?, b.throw(random, log)?),
            Term::Compare(test, a, b) => Ok(i64::from(test.holds(a.throw(random, log)?, b.throw(random, log)?)).into()),
        }
    }
}

fn throw_group(
    items: &[Dice],
    selects: &[(Select, i64)],
    random: &mut Random,
    log: &mut Log<'_>,
) -> Result<Number, Fault> {
    let logged = |log: &Log<'_>| log.as_ref().map_or(0, |log| log.len());
    let mut totals = Vec::new();
    for item in items {
        let first = logged(log);
        totals.push((item.throw(random, log)?, first..logged(log)));
    }
    totals.sort_by_key(|(total, _)| *total);
    let kept = Select::kept(selects, totals.len());
    if let Some(log) = log {
        for (_, throws) in totals[..kept.start].iter().chain(&totals[kept.end..]) {
            for die in log[throws.clone()].iter_mut().flat_map(|throw| &mut throw.dice) {
                die.kept = false;
            }
        }
    }
    totals[kept].iter().try_fold(Number::ZERO, |sum, (total, _)| sum.plus(*total))
}

fn select_among(dice: &mut [Die], select: Select, amount: i64) {
    let mut ranked: Vec<_> = dice.iter_mut().filter(|die| die.kept).collect();
    ranked.sort_by_key(|die| die.value);
    let kept = select.narrow(0..ranked.len(), amount);
    for (rank, die) in ranked.into_iter().enumerate() {
        die.kept = kept.contains(&rank);
    }
}

impl Pool {
    fn throw(&self, random: &mut Random, log: &mut Log<'_>) -> Result<Number, Fault> {
        let mut throws = 0;
        let mut fresh = || {
            throws += 1;
            if throws > limits::THROWS_PER_ROLL {
                return Err(Diagnostic::limit("rerolls and explosions in one roll", limits::THROWS_PER_ROLL));
            }
            let value = self.sides.face(random.below(self.faces));
            Ok(Die { value, kept: true, rerolled: false, exploded: false })
        };
        let mut dice = (0..self.count).map(|_| fresh()).collect::<Result<Vec<_>, _>>()?;
        for (at, &(modifier, amount)) in self.modifiers.iter().enumerate() {
            if let Modifier::Select(select) = modifier {
                select_among(&mut dice, select, amount);
                continue;
            }
            for die in std::mem::take(&mut dice) {
                let last = if die.kept { self.modify_die(die, at, &mut dice, &mut fresh)? } else { die };
                dice.push(last);
            }
        }
        let total: i64 = dice.iter().filter(|die| die.kept).map(|die| self.score(die.value)).sum();
        if let Some(log) = log {
            log.push(Throw { notation: self.to_string(), dice });
        }
        Ok(total.into())
    }

    /// Applies one modifier to a die. Gives the last die that this throws, and adds those before it to `earlier`.
    fn modify_die(
        &self,
        mut die: Die,
        at: usize,
        earlier: &mut Vec<Die>,
        fresh: &mut impl FnMut() -> Result<Die, Fault>,
    ) -> Result<Die, Fault> {
        let (modifier, amount) = self.modifiers[at];
        let test = &self.modifiers[at..=at];
        match modifier {
            Modifier::RerollOnce(_) if meets(test, die.value) => {
                earlier.push(Die { kept: false, rerolled: true, ..die });
                die = fresh()?;
            }
            Modifier::Reroll(_) => {
                while meets(self.reroll_run(at), die.value) {
                    earlier.push(Die { kept: false, rerolled: true, ..die });
                    die = fresh()?;
                }
            }
            Modifier::Explode(_) => {
                while meets(test, die.value) {
                    earlier.push(Die { exploded: true, ..die });
                    die = fresh()?;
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
            Modifier::RerollOnce(_) | Modifier::Select(_) | Modifier::Successes(_) | Modifier::Failures(_) => {}
        }
        Ok(die)
    }
}
