//! Exact numbers: fractions checked for overflow, and `unlimited`.

use crate::diagnostic::{Code, Fault};
use num_integer::Integer;
use std::{cmp::Ordering, fmt};

/// A fraction in lowest terms. A zero denominator stands for `unlimited`, with the numerator's sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Number {
    top: i64,
    bottom: i64,
}

/// How a fraction becomes a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Down,
    Up,
    Nearest,
    None,
}

#[cold]
pub(crate) fn overflow() -> Fault {
    Fault::new(Code::Overflow, "this number is too large to work with")
        .help("numbers can have up to 18 digits; write `unlimited` for no limit")
}

#[cold]
fn meaningless() -> Fault {
    Fault::new(Code::Overflow, "this arithmetic on `unlimited` has no answer")
        .help("test for it first: `if x == unlimited then ... else ...`")
}

/// Euclid's method, which takes fewer steps than the binary one when a denominator is small.
fn common_factor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { common_factor(b, a % b) }
}

impl From<i64> for Number {
    #[inline]
    fn from(top: i64) -> Self {
        Self { top, bottom: 1 }
    }
}

impl Number {
    pub const ZERO: Self = Self { top: 0, bottom: 1 };
    pub const ONE: Self = Self { top: 1, bottom: 1 };
    pub const UNLIMITED: Self = Self { top: 1, bottom: 0 };
    pub const MINUS_UNLIMITED: Self = Self { top: -1, bottom: 0 };

    pub fn count(count: usize) -> Self {
        i64::try_from(count).unwrap_or(i64::MAX).into()
    }

    pub fn fraction(top: i128, bottom: i128) -> Result<Self, Fault> {
        if bottom == 0 {
            return Err(Fault::new(Code::DivisionByZero, format!("{top} is divided by zero"))
                .help("guard the division: `if b == 0 then 0 else a / b`"));
        }
        // Dividing 128-bit numbers is slow, and nearly every fraction is small.
        if let (Ok(top), Ok(bottom @ 1..)) = (i32::try_from(top), i32::try_from(bottom)) {
            let common = common_factor(top.unsigned_abs(), bottom.unsigned_abs()) as i32;
            return Ok(Self { top: (top / common).into(), bottom: (bottom / common).into() });
        }
        let common = top.gcd(&bottom) * bottom.signum();
        match (i64::try_from(top / common), i64::try_from(bottom / common)) {
            (Ok(top), Ok(bottom)) => Ok(Self { top, bottom }),
            _ => Err(overflow()),
        }
    }

    /// Reads `12`, `-0.25` or `1e3` exactly.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(whole.into());
        }
        let (digits, exponent) = match text.split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, exponent.parse::<i32>().ok()?),
            None => (text, 0),
        };
        let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
        let top = format!("{whole}{decimals}").parse::<i128>().ok()?;
        let shift = exponent.checked_sub(i32::try_from(decimals.len()).ok()?)?;
        let scale = 10_i128.checked_pow(shift.unsigned_abs())?;
        match shift < 0 {
            true => Self::fraction(top, scale).ok(),
            false => Self::fraction(top.checked_mul(scale)?, 1).ok(),
        }
    }

    #[inline]
    pub fn whole(self) -> Option<i64> {
        (self.bottom == 1).then_some(self.top)
    }

    pub fn is_finite(self) -> bool {
        self.bottom != 0
    }

    pub fn to_f64(self) -> f64 {
        self.top as f64 / self.bottom as f64
    }

    /// The numerator and the denominator.
    pub fn wide(self) -> (i128, i128) {
        (self.top.into(), self.bottom.into())
    }

    #[inline]
    pub fn plus(self, other: Self) -> Result<Self, Fault> {
        match (self.bottom, other.bottom) {
            (1, 1) => self.top.checked_add(other.top).map(Self::from).ok_or_else(overflow),
            _ => self.plus_fraction(other),
        }
    }

    fn plus_fraction(self, other: Self) -> Result<Self, Fault> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        match (b, d) {
            (0, 0) if a != c => Err(meaningless()),
            (0, _) => Ok(self),
            (_, 0) => Ok(other),
            _ => Self::fraction(a * d + c * b, b * d),
        }
    }

    #[inline]
    pub fn negated(self) -> Result<Self, Fault> {
        Ok(Self { top: self.top.checked_neg().ok_or_else(overflow)?, ..self })
    }

    #[inline]
    pub fn minus(self, other: Self) -> Result<Self, Fault> {
        self.plus(other.negated()?)
    }

    #[inline]
    pub fn times(self, other: Self) -> Result<Self, Fault> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        match (b, d) {
            (1, 1) => self.top.checked_mul(other.top).map(Self::from).ok_or_else(overflow),
            (0, _) | (_, 0) if a * c == 0 => Err(meaningless()),
            (0, _) | (_, 0) => Ok(Self { top: self.top.signum() * other.top.signum(), bottom: 0 }),
            _ => Self::fraction(a * c, b * d),
        }
    }

    pub fn over(self, other: Self) -> Result<Self, Fault> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        match (b, d) {
            (0, 0) => Err(meaningless()),
            (0, _) if c != 0 => self.times(other),
            _ => Self::fraction(a * d, b * c),
        }
    }

    /// To a whole power, which may be negative. Anything to the power 0 is 1.
    pub fn power(self, exponent: Self) -> Result<Self, Fault> {
        let Some(exponent) = exponent.whole() else {
            return Err(Fault::new(Code::WrongArguments, format!("a power must be a whole number, not {exponent}"))
                .help("round it with `floor(...)`; for a root, use a table"));
        };
        if exponent < 0 && self == Self::ZERO {
            return Err(Fault::new(Code::DivisionByZero, format!("0 to the power {exponent} divides by zero"))
                .help("guard the power: `if a == 0 then 0 else a ^ b`"));
        }
        let base = if exponent < 0 { Self::ONE.over(self)? } else { self };
        let bits = exponent.unsigned_abs();
        let mut result = Self::ONE;
        for bit in (0..u64::BITS - bits.leading_zeros()).rev() {
            result = result.times(result)?;
            if (bits >> bit) & 1 == 1 {
                result = result.times(base)?;
            }
        }
        Ok(result)
    }

    /// Halves round up under [`Rounding::Nearest`].
    #[inline]
    pub fn rounded(self, rounding: Rounding) -> Self {
        if self.bottom <= 1 {
            return self;
        }
        let (below, rest) = self.top.div_mod_floor(&self.bottom);
        match rounding {
            Rounding::None => self,
            Rounding::Down => below.into(),
            Rounding::Up => (below + 1).into(),
            Rounding::Nearest => (below + i64::from(rest >= self.bottom - rest)).into(),
        }
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.bottom == other.bottom {
            return self.top.cmp(&other.top);
        }
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        (a * d).cmp(&(c * b))
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A decimal where that is exact and short, and otherwise a fraction.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SCALE: i128 = 1_000_000_000;
        let (top, bottom) = self.wide();
        let sign = if top < 0 { "-" } else { "" };
        match bottom {
            0 => write!(f, "{sign}unlimited"),
            1 => write!(f, "{}", self.top),
            _ if SCALE % bottom == 0 => {
                let (whole, rest) = (top.abs() * (SCALE / bottom)).div_rem(&SCALE);
                write!(f, "{sign}{whole}.{}", format!("{rest:09}").trim_end_matches('0'))
            }
            _ => write!(f, "{top}/{bottom}"),
        }
    }
}

/// Whole numbers from `low` to `high` inclusive. The extremes of `i64` stand for open ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    /// As a file has it: `3..18`, or `3..` with an open end.
    pub fn with_dots(self) -> String {
        let end = |end: Number| end.whole().map_or(String::new(), |end| end.to_string());
        format!("{}..{}", end(self.lowest()), end(self.highest()))
    }

    /// Reads `8..18`, `8-18`, `8–18`, `8 to 18`, `8..`, `8+`, `..18` or `8`. The result may be backwards.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace(['–', '−'], "-").replace(" to ", "..").replace(" or more", "..");
        let text = text.strip_suffix(" or less").map_or(text.clone(), |high| format!("..{high}"));
        let dash = text.char_indices().skip(1).find(|&(_, c)| c == '-');
        let (low, high) = match (text.split_once(".."), text.strip_suffix('+'), dash) {
            (Some(ends), ..) => ends,
            (_, Some(low), _) => (low, ""),
            (.., Some((at, _))) if at + 1 < text.len() => (&text[..at], &text[at + 1..]),
            _ if text.is_empty() => return None,
            _ => (text.as_str(), text.as_str()),
        };
        let end = |text: &str, open: i64| match text.trim() {
            "" => Some(open),
            digits => digits.parse().ok(),
        };
        Some(Self { low: end(low, i64::MIN)?, high: end(high, i64::MAX)? })
    }

    pub fn lowest(self) -> Number {
        if self.low == i64::MIN { Number::MINUS_UNLIMITED } else { self.low.into() }
    }

    pub fn highest(self) -> Number {
        if self.high == i64::MAX { Number::UNLIMITED } else { self.high.into() }
    }

    #[inline]
    pub fn contains(self, number: Number) -> bool {
        match number.whole() {
            Some(whole) => self.low <= whole && whole <= self.high,
            None => self.lowest() <= number && number <= self.highest(),
        }
    }

    /// How many whole numbers it holds.
    pub fn size(self) -> usize {
        let size = (i128::from(self.high) - i128::from(self.low) + 1).max(0);
        usize::try_from(size).unwrap_or(usize::MAX)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.low, self.high) {
            (i64::MIN, i64::MAX) => write!(f, "any number"),
            (i64::MIN, high) => write!(f, "{high} or less"),
            (low, i64::MAX) => write!(f, "{low} or more"),
            (low, high) if low == high => write!(f, "{low}"),
            (low, high) => write!(f, "{low} to {high}"),
        }
    }
}
