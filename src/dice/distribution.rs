//! The chance of each total.

use crate::{
    diagnostic::Fault,
    number::{self, Number},
};
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};
use std::fmt;

/// An exact fraction of any size. It prints as `n/d` in lowest terms.
#[derive(Clone, Debug)]
pub struct Fraction(BigRational);

impl Fraction {
    /// Reducing is slow for large numbers, so it waits until the fraction is printed.
    pub(crate) fn new(top: impl Into<BigInt>, bottom: impl Into<BigInt>) -> Self {
        let bottom = bottom.into();
        Self(if bottom.is_zero() { BigRational::zero() } else { BigRational::new_raw(top.into(), bottom) })
    }

    /// The nearest floating-point number.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::NAN)
    }

    /// The total of some numbers, each times its chance.
    pub(crate) fn weighted_sum(terms: Vec<(Number, &Self)>) -> Self {
        let term = |(number, chance): (Number, &Self)| {
            let (top, bottom) = number.wide();
            Self::new(top, bottom).0 * &chance.0
        };
        Self(terms.into_iter().map(term).sum())
    }

    pub(super) fn to_number(&self) -> Result<Number, Fault> {
        const SCALE: i64 = 1_000_000_000;
        let reduced = self.0.reduced();
        match (reduced.numer().to_i32(), reduced.denom().to_i32()) {
            (Some(top), Some(bottom)) => Number::fraction(top.into(), bottom.into()),
            _ => {
                let scaled = (reduced * BigInt::from(SCALE)).round().to_integer();
                Number::fraction(scaled.to_i128().ok_or_else(number::overflow)?, SCALE.into())
            }
        }
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reduced = self.0.reduced();
        write!(f, "{}/{}", reduced.numer(), reduced.denom())
    }
}

/// The chance of each total of some dice.
#[derive(Clone, Debug)]
pub struct Distribution {
    /// Totals in rising order, none with a weight of zero.
    weights: Vec<(i64, BigUint)>,
    /// The weight of certainty. The weights fall short of it by what was cut off.
    certain: BigUint,
    found: BigUint,
}

impl Distribution {
    pub(super) fn new(weights: Vec<(i64, BigUint)>, certain: BigUint) -> Self {
        Self { found: weights.iter().map(|(_, weight)| weight).sum(), weights, certain }
    }

    /// The frequencies in a sample.
    pub(crate) fn of_sample(counts: &std::collections::BTreeMap<i64, u64>) -> Self {
        Self::new(
            counts.iter().map(|(&total, &count)| (total, count.into())).collect(),
            counts.values().sum::<u64>().into(),
        )
    }

    pub(crate) fn totals(&self) -> impl DoubleEndedIterator<Item = i64> {
        self.weights.iter().map(|(total, _)| *total)
    }

    pub(crate) fn weights(&self) -> (&[(i64, BigUint)], &BigUint) {
        (&self.weights, &self.certain)
    }

    /// About how many digits the common denominator has.
    #[cfg(feature = "cli")]
    pub(crate) fn digits(&self) -> u64 {
        (self.certain.bits() as f64 * std::f64::consts::LOG10_2).ceil() as u64
    }

    fn chance_of(&self, weight: BigUint) -> Fraction {
        Fraction::new(weight, self.certain.clone())
    }

    /// Each possible total with its chance, lowest first.
    pub fn chances(&self) -> impl Iterator<Item = (i64, Fraction)> {
        self.weights.iter().map(|(total, weight)| (*total, self.chance_of(weight.clone())))
    }

    /// The chance of this total or less.
    pub fn at_most(&self, total: i64) -> Fraction {
        self.chance_of(self.weights.iter().filter(|(t, _)| *t <= total).map(|(_, weight)| weight).sum())
    }

    /// The chance of this total or more.
    pub fn at_least(&self, total: i64) -> Fraction {
        self.chance_of(self.weights.iter().filter(|(t, _)| *t >= total).map(|(_, weight)| weight).sum())
    }

    /// For each total in turn, the chances of it or more, and of it or less.
    #[cfg(feature = "cli")]
    pub(crate) fn running_totals(&self) -> (Vec<Fraction>, Vec<Fraction>) {
        let mut below = BigUint::ZERO;
        let both = self.weights.iter().map(|(_, weight)| {
            let at_least = self.chance_of(&self.found - &below);
            below += weight;
            (at_least, self.chance_of(below.clone()))
        });
        both.unzip()
    }

    /// Whether every possible total is included. Dice that explode without end are cut off.
    pub fn is_exact(&self) -> bool {
        self.found == self.certain
    }

    /// The chance of the explosions that were too long to follow.
    pub fn cut_off(&self) -> Fraction {
        self.chance_of(&self.certain - &self.found)
    }

    /// The weighted sum of a power of the totals.
    fn moment(&self, power: u32) -> BigInt {
        self.weights.iter().map(|(total, weight)| BigInt::from(*total).pow(power) * BigInt::from(weight.clone())).sum()
    }

    /// The mean of the totals that are included.
    pub fn mean(&self) -> Fraction {
        Fraction::new(self.moment(1), self.found.clone())
    }

    /// The standard deviation.
    pub fn deviation(&self) -> f64 {
        let found = BigInt::from(self.found.clone());
        Fraction::new(self.moment(2) * &found - self.moment(1).pow(2), found.pow(2)).to_f64().sqrt()
    }
}
