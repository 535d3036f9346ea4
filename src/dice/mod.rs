//! Dice as values: building, printing, rolling and exact odds.

mod bounds;
mod distribution;
mod exact;
mod notation;
mod pool;
mod pool_odds;
mod random;
mod roll;
mod sides;

pub use distribution::{Distribution, Fraction};
pub(crate) use exact::Work;
pub(crate) use notation::signed;
pub(crate) use pool::{Modifier, Pool, Select};
pub use random::Random;
pub use roll::{Die, Roll, Throw};
pub(crate) use sides::Sides;

use crate::{
    diagnostic::{Code, Diagnostic, Fault},
    limits,
    number::{Number, Rounding},
};
use std::{cmp::Ordering, sync::Arc};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

impl Arithmetic {
    #[inline(always)]
    pub fn apply(self, a: Number, b: Number) -> Result<Number, Fault> {
        match self {
            Self::Add => a.plus(b),
            Self::Subtract => a.minus(b),
            Self::Multiply => a.times(b),
            Self::Divide => a.over(b),
            Self::Min => Ok(a.min(b)),
            Self::Max => Ok(a.max(b)),
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    More,
    AtLeast,
}

impl Comparison {
    #[inline]
    pub fn holds<T: Ord>(self, a: T, b: T) -> bool {
        match self {
            Self::Equal => a == b,
            Self::Unequal => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::More => a > b,
            Self::AtLeast => a >= b,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::More => ">",
            Self::AtLeast => ">=",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Abs,
    Round(Rounding),
}

impl Unary {
    pub fn apply(self, a: Number) -> Result<Number, Fault> {
        match self {
            Self::Abs if a >= Number::ZERO => Ok(a),
            Self::Negate | Self::Abs => a.negated(),
            Self::Round(rounding) => Ok(a.rounded(rounding)),
        }
    }
}

/// A dice expression, such as `4d6kh3` or `250+2d20`, ready to roll. Cloning is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Dice(Arc<Measured>);

/// Formulas can build dice from dice, so each node knows its size and can refuse to grow.
#[derive(Debug, PartialEq)]
struct Measured {
    term: Term,
    terms: usize,
    thrown: i64,
    /// How to roll it at once, if it is one plain pool and a whole number.
    plain: Option<roll::Plain>,
    /// Its results, if they have no gap. Formulas ask for their ends and mean again and again.
    run: Option<bounds::Run>,
}

#[derive(Debug, PartialEq)]
enum Term {
    Constant(Number),
    Pool(Pool),
    /// A pool whose count and sides are rolled first, as in `(1d4)d6`.
    Rolled {
        count: Dice,
        sides: Dice,
        pool: Pool,
    },
    Group(Vec<Dice>, Vec<(Select, i64)>),
    Unary(Unary, Dice),
    Binary(Arithmetic, Dice, Dice),
    Compare(Comparison, Dice, Dice),
}

impl Term {
    fn pool(&self) -> Option<&Pool> {
        if let Self::Pool(pool) | Self::Rolled { pool, .. } = self { Some(pool) } else { None }
    }

    /// The dice directly inside.
    fn parts(&self) -> impl Iterator<Item = &Dice> {
        let (first, rest): (Option<&Dice>, &[Dice]) = match self {
            Self::Constant(_) | Self::Pool(_) => (None, &[]),
            Self::Group(items, _) => (None, items),
            Self::Unary(_, a) => (Some(a), &[]),
            Self::Rolled { count: a, sides: b, .. } | Self::Binary(_, a, b) | Self::Compare(_, a, b) => {
                (Some(a), std::slice::from_ref(b))
            }
        };
        first.into_iter().chain(rest)
    }
}

impl Dice {
    fn new(term: Term) -> Result<Self, Fault> {
        let mut terms = 1;
        let mut thrown = term.pool().map_or(0, |pool| pool.count);
        for part in term.parts() {
            terms += part.0.terms;
            thrown += part.0.thrown;
        }
        if terms > limits::DICE_TERMS {
            return Err(Diagnostic::limit("terms in one roll", limits::DICE_TERMS));
        }
        if thrown > limits::DICE_PER_ROLL {
            return Err(Diagnostic::limit("dice in one roll", limits::DICE_PER_ROLL));
        }
        Ok(Self(Arc::new(Measured { plain: roll::Plain::of(&term), run: bounds::Run::of(&term), term, terms, thrown })))
    }

    /// Its pools of a fixed size, in the order that they are written.
    pub(crate) fn pools(&self) -> Vec<&pool::Pool> {
        match self.term() {
            Term::Pool(pool) => vec![pool],
            other => other.parts().flat_map(Self::pools).collect(),
        }
    }

    fn term(&self) -> &Term {
        &self.0.term
    }

    /// A measure of the work of one roll.
    pub(crate) fn size(&self) -> u64 {
        self.0.terms as u64 + self.0.thrown.unsigned_abs()
    }

    pub(crate) fn constant(number: Number) -> Self {
        let term = Term::Constant(number);
        Self(Arc::new(Measured { run: bounds::Run::of(&term), term, terms: 1, thrown: 0, plain: None }))
    }

    pub(crate) fn as_constant(&self) -> Option<Number> {
        if let Term::Constant(number) = self.term() { Some(*number) } else { None }
    }

    pub(crate) fn is_pool(&self) -> bool {
        self.term().pool().is_some()
    }

    pub(crate) fn pool(
        count: Self,
        sides: Sides<Self>,
        modifiers: Vec<(Modifier, Option<i64>)>,
        label: Option<String>,
    ) -> Result<Self, Fault> {
        let whole = |number: Number, what: &str| {
            number.whole().ok_or_else(|| {
                Fault::new(Code::BadDice, format!("the number of {what} must be whole, but it can be {number}"))
                    .help("round it with `floor(...)`, or cap it with `min(...)`")
            })
        };
        let ends = |dice: &Self, what: &str| -> Result<_, Fault> {
            let (low, high) = dice.bounds()?;
            Ok(match dice.as_constant() {
                Some(number) => (whole(number, what)?, whole(number, what)?),
                None => (whole(low, what)?, whole(high, what)?),
            })
        };
        let (fewest, most) = ends(&count, "dice")?;
        let (smallest, largest) = sides.number().map_or(Ok((1, 1)), |sides| ends(sides, "sides"))?;
        let pool = Pool::new(most, sides.map(|_| largest), modifiers, label)?;
        let sides = sides.number().cloned().unwrap_or_else(|| Self::constant(Number::ONE));
        if count.as_constant().is_some() && sides.as_constant().is_some() {
            return Self::new(Term::Pool(pool));
        }
        pool.resized(fewest, smallest)?;
        Self::new(Term::Rolled { count, sides, pool })
    }

    pub(crate) fn group(items: Vec<Self>, selects: Vec<(Select, i64)>) -> Result<Self, Fault> {
        for &(_, amount) in &selects {
            pool::check_kept(amount)?;
        }
        Self::new(Term::Group(items, selects))
    }

    pub(crate) fn unary(self, operation: Unary) -> Result<Self, Fault> {
        match self.negative_of() {
            Some(dice) if operation == Unary::Negate => Ok(dice.clone()),
            _ => Self::new(Term::Unary(operation, self)),
        }
    }

    /// For `-1d4`, the `1d4`.
    fn negative_of(&self) -> Option<&Self> {
        if let Term::Unary(Unary::Negate, dice) = self.term() { Some(dice) } else { None }
    }

    pub(crate) fn compare(self, comparison: Comparison, other: Self) -> Result<Self, Fault> {
        Self::new(Term::Compare(comparison, self, other))
    }

    /// Tidies as a player would: `0 - 1d4` is `-1d4`, and `1d6 + -1d4` is `1d6-1d4`. The dice keep their order.
    pub(crate) fn binary(self, operation: Arithmetic, other: Self) -> Result<Self, Fault> {
        use Arithmetic::{Add, Divide, Subtract};
        match (operation, self.as_constant(), other.as_constant()) {
            (_, Some(a), Some(b)) => Ok(Self::constant(operation.apply(a, b)?)),
            (Add, Some(Number::ZERO), _) => Ok(other),
            (Subtract, Some(Number::ZERO), _) => other.unary(Unary::Negate),
            (Add | Subtract, _, Some(b)) => self.shifted(operation.apply(Number::ZERO, b)?),
            (Add, ..) if let Some(dice) = other.negative_of() => self.binary(Subtract, dice.clone()),
            (Subtract, ..) if let Some(dice) = other.negative_of() => self.binary(Add, dice.clone()),
            (Divide, _, Some(Number::ZERO)) => {
                Err(Fault::new(Code::DivisionByZero, format!("{self} is divided by zero"))
                    .help("divide by something else"))
            }
            _ => Self::new(Term::Binary(operation, self, other)),
        }
    }

    /// Gathers constants: `1d6+1` plus 2 is `1d6+3`, and plus -1 is `1d6`.
    fn shifted(self, change: Number) -> Result<Self, Fault> {
        use Arithmetic::{Add, Subtract};
        let (dice, offset) = match self.term() {
            Term::Binary(sign @ (Add | Subtract), dice, last) if let Some(last) = last.as_constant() => {
                (dice.clone(), sign.apply(change, last)?)
            }
            _ => (self, change),
        };
        match offset.cmp(&Number::ZERO) {
            Ordering::Equal => Ok(dice),
            Ordering::Less => Self::new(Term::Binary(Subtract, dice, Self::constant(offset.negated()?))),
            Ordering::Greater => Self::new(Term::Binary(Add, dice, Self::constant(offset))),
        }
    }
}
