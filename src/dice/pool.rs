//! A handful of like dice and the modifiers on them, such as `4d6ro1kh3`.

use super::{Comparison, Sides};
use crate::{
    diagnostic::{Code, Diagnostic, Fault},
    limits,
};
use std::{fmt, ops::Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Select {
    KeepHighest,
    KeepLowest,
    DropHighest,
    DropLowest,
}

impl Select {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::KeepHighest => "kh",
            Self::KeepLowest => "kl",
            Self::DropHighest => "dh",
            Self::DropLowest => "dl",
        }
    }

    /// The ranks, lowest first, that these leave of `count` results.
    pub(super) fn kept(selects: &[(Self, i64)], count: usize) -> Range<usize> {
        selects.iter().fold(0..count, |kept, &(select, amount)| select.narrow(kept, amount))
    }

    /// Narrows a run of ranks, lowest die first, to those still kept.
    pub(super) fn narrow(self, kept: Range<usize>, amount: i64) -> Range<usize> {
        let amount = usize::try_from(amount).unwrap_or(0).min(kept.len());
        match self {
            Self::KeepHighest => kept.end - amount..kept.end,
            Self::KeepLowest => kept.start..kept.start + amount,
            Self::DropHighest => kept.start..kept.end - amount,
            Self::DropLowest => kept.start + amount..kept.end,
        }
    }
}

/// What a modifier does. It comes with a number: a count of dice, or a face to compare with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Modifier {
    Select(Select),
    RerollOnce(Comparison),
    Reroll(Comparison),
    Explode(Comparison),
    Compound(Comparison),
    Floor,
    Ceiling,
    Successes(Comparison),
    /// After `Successes`: the faces that each cancel one.
    Failures(Comparison),
}

impl Modifier {
    /// How it compares a face with its number, if it does.
    pub fn test(self) -> Option<Comparison> {
        match self {
            Self::RerollOnce(test)
            | Self::Reroll(test)
            | Self::Explode(test)
            | Self::Compound(test)
            | Self::Successes(test)
            | Self::Failures(test) => Some(test),
            Self::Select(_) | Self::Floor | Self::Ceiling => None,
        }
    }

    fn symbol(self) -> &'static str {
        match self {
            Self::Select(select) => select.symbol(),
            Self::RerollOnce(_) => "ro",
            Self::Reroll(_) => "rr",
            Self::Explode(_) => "!",
            Self::Compound(_) => "!!",
            Self::Floor => "min",
            Self::Ceiling => "max",
            Self::Successes(_) => "cs",
            Self::Failures(_) => "df",
        }
    }

    pub fn is_select(self) -> bool {
        matches!(self, Self::Select(_))
    }

    /// Whether it adds dice.
    pub fn explodes(self) -> bool {
        matches!(self, Self::Explode(_) | Self::Compound(_))
    }

    /// Whether it turns the dice into a count.
    pub fn counts(self) -> bool {
        matches!(self, Self::Successes(_) | Self::Failures(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pool {
    pub count: i64,
    pub sides: Sides<i64>,
    /// As written. A missing number is 1 die, or the highest face.
    written: Vec<(Modifier, Option<i64>)>,
    pub(super) modifiers: Vec<(Modifier, i64)>,
    pub label: Option<String>,
    pub(super) lowest_face: i64,
    pub(super) highest_face: i64,
    pub(super) faces: u32,
    /// The ranks kept, when the faces run in order and the modifiers only keep and drop. Such pools take the fast paths.
    pub(super) plain: Option<Range<usize>>,
}

fn bad(message: String, help: &str) -> Fault {
    Fault::new(Code::BadDice, message).help(help)
}

pub(super) fn check_kept(amount: i64) -> Result<(), Fault> {
    if amount < 0 {
        return Err(bad(format!("{amount} dice cannot be kept or dropped"), "use 0 or more, as in `kh(max(0, n))`"));
    }
    Ok(())
}

fn check_pips(face: i64) -> Result<(), Fault> {
    if (-limits::SIDES..=limits::SIDES).contains(&face) {
        Ok(())
    } else {
        Err(Diagnostic::limit("pips on a face", limits::SIDES))
    }
}

fn check_size(count: i64, sides: i64) -> Result<(), Fault> {
    if count < 0 {
        Err(bad(format!("{count} dice cannot be rolled"), "use 0 or more, as in `(max(0, n))d6`"))
    } else if sides < 1 {
        let help = "a die has 1 side or more; write d100 or d% for percentile dice";
        Err(bad(format!("a die cannot have {sides} sides"), help))
    } else if count > limits::DICE_PER_ROLL {
        Err(Diagnostic::limit("dice in one roll", limits::DICE_PER_ROLL))
    } else if sides > limits::SIDES {
        Err(Diagnostic::limit("sides on a die", limits::SIDES))
    } else {
        Ok(())
    }
}

impl Pool {
    /// What is done to the dice, each with its number.
    pub fn modifiers(&self) -> &[(Modifier, i64)] {
        &self.modifiers
    }

    pub(super) fn new(
        count: i64,
        sides: Sides<i64>,
        written: Vec<(Modifier, Option<i64>)>,
        label: Option<String>,
    ) -> Result<Self, Fault> {
        let (lowest_face, highest_face) = sides.ends();
        check_size(count, sides.count())?;
        check_pips(lowest_face)?;
        check_pips(highest_face)?;
        if written.len() > limits::NESTING {
            return Err(Diagnostic::limit("modifiers on one roll", limits::NESTING));
        }
        let number = |&(modifier, amount): &(Modifier, Option<i64>)| {
            (modifier, amount.unwrap_or(if modifier.is_select() { 1 } else { highest_face }))
        };
        let modifiers: Vec<_> = written.iter().map(number).collect();
        let plain = modifiers.iter().try_fold(0..count as usize, |kept, &(modifier, amount)| match modifier {
            Modifier::Select(select) => Some(select.narrow(kept, amount)),
            _ => None,
        });
        let plain = if matches!(sides, Sides::Own(_)) { None } else { plain };
        let faces = sides.count() as u32;
        let pool = Self { count, sides, written, modifiers, label, lowest_face, highest_face, faces, plain };
        pool.check().map(|()| pool)
    }

    fn check(&self) -> Result<(), Fault> {
        for (at, &(modifier, amount)) in self.modifiers.iter().enumerate() {
            match modifier {
                Modifier::Select(_) => check_kept(amount)?,
                Modifier::Reroll(_) if self.every_face(self.reroll_run(at)) => {
                    return Err(bad(
                        format!("`{self}` rerolls every face, so it would never stop"),
                        "leave at least one face that stands",
                    ));
                }
                Modifier::Explode(_) | Modifier::Compound(_) if self.every_face(&self.modifiers[at..=at]) => {
                    return Err(bad(
                        format!("`{self}` explodes on every face, so it would never stop"),
                        "leave at least one face that does not explode",
                    ));
                }
                Modifier::Floor | Modifier::Ceiling => check_pips(amount)?,
                _ => {}
            }
        }
        self.check_counting()
    }

    /// `cs` comes last but for `df`, and `df` needs it.
    fn check_counting(&self) -> Result<(), Fault> {
        match self.counting() {
            [] | [(Modifier::Successes(_), _)] | [(Modifier::Successes(_), _), (Modifier::Failures(_), _)] => Ok(()),
            [(Modifier::Failures(_), _), ..] => Err(bad(
                format!("`{self}` has no `cs` before its `df`"),
                "say first what a success is, as in `5d10cs>=6df1`",
            )),
            _ => Err(bad(
                format!("`{self}` has a modifier after `cs`"),
                "put `cs` last, since it turns the dice into a count; only one `df` can follow it",
            )),
        }
    }

    /// The modifiers from the first that counts dice.
    fn counting(&self) -> &[(Modifier, i64)] {
        let first = self.modifiers.iter().position(|(modifier, _)| modifier.counts());
        &self.modifiers[first.unwrap_or(self.modifiers.len())..]
    }

    /// What a kept die adds to the total: its value, or else 1 for a success, less 1 for a failure.
    pub(super) fn score(&self, value: i64) -> i64 {
        match self.counting().split_at_checked(1) {
            Some((success, failure)) => i64::from(meets(success, value)) - i64::from(meets(failure, value)),
            None => value,
        }
    }

    /// Whether every face meets one of these modifiers' tests. Among faces in order, one that does not
    /// is at an end of the die or next to a threshold.
    fn every_face(&self, tests: &[(Modifier, i64)]) -> bool {
        if let Sides::Own(faces) = &self.sides {
            return faces.iter().all(|&face| meets(tests, face));
        }
        let near = tests.iter().flat_map(|&(_, face)| [face.saturating_sub(1), face, face.saturating_add(1)]);
        near.chain([self.lowest_face, self.highest_face])
            .all(|face| meets(tests, face.clamp(self.lowest_face, self.highest_face)))
    }

    /// The `rr` modifiers that stand together from `at`. They act as one, so `rr1rr2` leaves neither face.
    pub(super) fn reroll_run(&self, at: usize) -> &[(Modifier, i64)] {
        let length =
            self.modifiers[at..].iter().take_while(|(modifier, _)| matches!(modifier, Modifier::Reroll(_))).count();
        &self.modifiers[at..at + length]
    }

    /// The same modifiers on other dice.
    pub(super) fn resized(&self, count: i64, sides: i64) -> Result<Self, Fault> {
        Self::new(count, self.sides.map(|_| sides), self.written.clone(), self.label.clone())
    }

    /// Two pools as one with the same odds, if their dice are alike and none is kept or dropped for its rank.
    pub(super) fn joined(&self, other: &Self) -> Option<Self> {
        let is_alike = self.sides == other.sides && self.modifiers == other.modifiers && self.label == other.label;
        if !is_alike || self.modifiers.iter().any(|(modifier, _)| modifier.is_select()) {
            return None;
        }
        self.resized(self.count + other.count, self.highest_face).ok()
    }

    /// The modifiers and label, as notation.
    pub(super) fn suffix(&self) -> String {
        let print = |&(modifier, amount): &(Modifier, Option<i64>)| {
            let name = modifier.symbol();
            let test = modifier.test().filter(|test| *test != Comparison::Equal).map_or("", Comparison::symbol);
            match amount {
                Some(amount @ ..0) => format!("{name}{test}({amount})"),
                Some(amount) => format!("{name}{test}{amount}"),
                None => name.into(),
            }
        };
        self.written.iter().map(print).chain(self.label.iter().map(|label| format!("[{label}]"))).collect()
    }
}

/// Whether a face meets the test of any of these modifiers.
pub(super) fn meets(tests: &[(Modifier, i64)], face: i64) -> bool {
    tests.iter().any(|&(modifier, threshold)| modifier.test().is_some_and(|test| test.holds(face, threshold)))
}

impl fmt::Display for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}d{}{}", self.count, self.sides, self.suffix())
    }
}
