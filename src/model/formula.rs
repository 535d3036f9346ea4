//! A checked formula: names have become indices, and types are known to agree.

use super::{ChoiceId, Circumstance, Function, GrantId, KindId, OptionId, Value, ValueId, Vantage};
use crate::{
    diagnostic::Span,
    dice::{Arithmetic, Comparison, Modifier, Select, Sides},
};

#[derive(Debug)]
pub(crate) struct Formula {
    pub op: Op,
    pub span: Span,
}

/// A name that the surroundings of a formula give it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bound {
    /// The option that the formula is written in.
    This,
    /// What `each` stands at.
    Member,
    /// The position of an entry in a list choice.
    Index,
    /// The option that a choice is considering.
    Candidate,
    /// A `for` name, counted back from the innermost.
    Local(usize),
}

/// Where the options of one kind keep what `option.name` reads.
#[derive(Clone, Debug)]
pub(crate) enum Access {
    Field(usize),
    /// One of the option's own choices, by the first choice of that id in the kind.
    Parameter(ChoiceId),
    Grants,
    Id,
    Name,
    Description,
}

/// The tag is not packed into a field, for the same reason as in [`Value`].
#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Op {
    Constant(Value),
    Choice(ChoiceId),
    Value(ValueId),
    /// One member of a family over a kind.
    Member(ValueId, Box<Formula>),
    Bound(Bound),
    Field(Box<Formula>, Vec<(KindId, Access)>),
    /// An entry of a table, a map or a list.
    Index(Box<Formula>, Box<Formula>),
    Column(Box<Formula>, usize),
    Arithmetic(Arithmetic, Box<Formula>, Box<Formula>),
    Compare(Comparison, Box<Formula>, Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
    Otherwise(Box<Formula>, Box<Formula>),
    If(Box<[Formula; 3]>),
    /// Whether an option is of a kind.
    Is(Box<Formula>, KindId),
    /// The entries of a list that are of a kind.
    OfKind(Box<Formula>, KindId),
    Call(Function, Vec<Formula>),
    /// How often an option is taken with these answers; or with `true`, whether it is at all.
    Times(OptionId, Vec<Formula>, bool),
    /// The same for an option that varies, among these kinds.
    TimesOf(Box<Formula>, Vec<KindId>, bool),
    Taken(KindId),
    /// What a list starts with: its own default, then what these grants put into it.
    Kit(Box<Formula>, Vec<GrantId>),
    List(Vec<Formula>),
    /// Keys with a formula each, and what other keys give.
    Map(Vec<(Value, Formula)>, Option<Value>),
    Repeat(Box<Repeat>),
    Pool(Box<Pool>),
    Group(Vec<Formula>, Vec<(Select, Formula)>),
    Template(Vec<Formula>),
    /// Something about the taking of the option that the formula is written in.
    Circumstance(Circumstance),
    /// A formula's result for the character as it stood before an entry of a list in order.
    Earlier(Box<Formula>, Vantage),
    /// A use of a named formula: its result written out, and the steps that this adds.
    Named(Box<Formula>, u64),
}

/// `body for entry at position in source if filter`. It binds the running total, the position and
/// the entry, in that order, whether or not the formula names them.
#[derive(Debug)]
pub(crate) struct Repeat {
    pub source: Formula,
    pub filter: Option<Formula>,
    pub body: Formula,
    pub gives: Gives,
}

#[derive(Debug)]
pub(crate) enum Gives {
    List,
    /// Whether any entry (`true`) or every entry (`false`) holds. The flag is the result that decides it.
    Decided(bool),
    /// The last running total, from this first one.
    Fold(Formula),
}

#[derive(Debug)]
pub(crate) struct Pool {
    pub count: Formula,
    pub sides: Sides<Formula>,
    pub modifiers: Vec<(Modifier, Option<Formula>)>,
    pub label: Option<String>,
}

impl Formula {
    pub fn constant(value: impl Into<Value>, span: &Span) -> Self {
        Self { op: Op::Constant(value.into()), span: span.clone() }
    }

    /// Stands in for a formula whose mistake is already reported.
    pub fn invalid(span: &Span) -> Self {
        Self::constant(Value::Unknown, span)
    }

    pub fn as_constant(&self) -> Option<&Value> {
        if let Op::Constant(value) = &self.op { Some(value) } else { None }
    }

    /// The value that it is, or is a member of.
    pub fn named_value(&self) -> Option<ValueId> {
        match &self.op {
            Op::Value(value) | Op::Member(value, _) => Some(*value),
            Op::Index(family, _) if let Op::Value(value) = family.op => Some(value),
            _ => None,
        }
    }

    /// The formula as written, on one line.
    pub fn text(&self) -> String {
        crate::diagnostic::one_line(self.span.text())
    }

    /// The steps that one evaluation is charged, not counting what it repeats or reads.
    #[inline]
    pub fn cost(&self) -> u64 {
        u64::from(self.span.bytes() / 8 + 1)
    }

    /// The formulas directly inside.
    pub fn parts(&self) -> Vec<&Self> {
        match &self.op {
            Op::Constant(_) | Op::Choice(_) | Op::Value(_) | Op::Bound(_) | Op::Taken(_) => vec![],
            Op::Circumstance(_) => vec![],
            Op::Earlier(formula, _) | Op::Named(formula, _) => vec![formula],
            Op::Member(_, a) | Op::Field(a, _) | Op::Column(a, _) | Op::Is(a, _) | Op::OfKind(a, _) => vec![a],
            Op::TimesOf(a, ..) | Op::Kit(a, _) => vec![a],
            Op::Index(a, b) | Op::Arithmetic(_, a, b) | Op::Compare(_, a, b) => vec![a, b],
            Op::And(a, b) | Op::Or(a, b) | Op::Otherwise(a, b) => vec![a, b],
            Op::If(parts) => parts.iter().collect(),
            Op::Call(_, parts) | Op::Times(_, parts, _) | Op::List(parts) | Op::Template(parts) => {
                parts.iter().collect()
            }
            Op::Map(entries, _) => entries.iter().map(|(_, entry)| entry).collect(),
            Op::Repeat(repeat) => {
                let start = if let Gives::Fold(start) = &repeat.gives { Some(start) } else { None };
                [&repeat.body, &repeat.source].into_iter().chain(&repeat.filter).chain(start).collect()
            }
            Op::Pool(pool) => [&pool.count]
                .into_iter()
                .chain(pool.sides.number())
                .chain(pool.modifiers.iter().flat_map(|m| &m.1))
                .collect(),
            Op::Group(items, selects) => items.iter().chain(selects.iter().map(|select| &select.1)).collect(),
        }
    }

    /// Whether it reads a choice by name, and not only through a value.
    pub fn names(&self, choice: ChoiceId) -> bool {
        self.contains(&|op| matches!(op, Op::Choice(read) if *read == choice))
    }

    /// Whether it or any part of it passes a test.
    pub fn contains(&self, test: &impl Fn(&Op) -> bool) -> bool {
        test(&self.op) || self.parts().into_iter().any(|part| part.contains(test))
    }
}
