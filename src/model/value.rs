//! What a formula gives, and what a choice holds.

use super::{OptionId, Taking};
use crate::{
    diagnostic::Span,
    dice::Dice,
    limits,
    number::{Interval, Number, Rounding},
};
use std::{ops::Range, sync::Arc};

/// The tag is a word of its own, since one that is packed into a field takes several instructions to read or to move.
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(usize)]
pub(crate) enum Value {
    /// It depends on a choice that is still open.
    Unknown,
    /// Absent. In a character's decisions: not given.
    #[default]
    None,
    Bool(bool),
    Number(Number),
    Range(Interval),
    Text(Arc<str>),
    Dice(Dice),
    Option(Pick),
    List(Arc<Vec<Value>>),
    /// A family, a `per` field or a table's row.
    Map(Arc<Map>),
    Table(Arc<Table>),
}

/// An option, with the answers to its own choices if a character has taken it.
#[derive(Clone, Debug)]
pub(crate) struct Pick {
    pub option: OptionId,
    pub details: Option<Arc<Details>>,
}

#[derive(Debug)]
pub(crate) struct Details {
    /// In the order of [`Rulebook::answered`]. Missing entries are not given.
    answers: Vec<Value>,
    taking: Option<Taking>,
}

/// Where a pick was taken is no part of what it is.
impl PartialEq for Pick {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.option == other.option && self.answers() == other.answers()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Map {
    pub entries: Vec<(Value, Value)>,
    /// What a key that is not there gives. Without it, looking one up is a fault.
    pub otherwise: Option<Value>,
    /// The ids of its keys, if those are consecutive options, as a whole kind's are.
    run: Range<u32>,
}

/// `run` is only a way to find a key.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries && self.otherwise == other.otherwise
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Table {
    pub name: String,
    pub span: Span,
    /// In rising order.
    pub rows: Vec<(Interval, Value)>,
}

impl From<Number> for Value {
    #[inline]
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<OptionId> for Value {
    #[inline]
    fn from(option: OptionId) -> Self {
        Self::Option(Pick { option, details: None })
    }
}

impl From<Dice> for Value {
    fn from(dice: Dice) -> Self {
        dice.as_constant().map_or(Self::Dice(dice), Self::Number)
    }
}

impl From<Option<bool>> for Value {
    #[inline]
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Bool)
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<T: IntoIterator<Item = Self>>(items: T) -> Self {
        Self::List(Arc::new(items.into_iter().collect()))
    }
}

impl Value {
    pub fn map(entries: Vec<(Self, Self)>, otherwise: Option<Self>) -> Self {
        let first = entries.first().and_then(|(key, _)| key.option()).map_or(0, |option| option.0);
        let is_at = |((key, _), id): (&(Self, Self), u32)| matches!(key, Self::Option(Pick { option, details: None }) if option.0 == id);
        let length = if entries.iter().zip(first..).all(is_at) { entries.len() as u32 } else { 0 };
        Self::Map(Arc::new(Map { entries, otherwise, run: first..first + length }))
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// Whether it is neither absent nor unknown.
    pub fn is_there(&self) -> bool {
        !matches!(self, Self::None | Self::Unknown)
    }

    /// Whether no part of it is unknown.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::List(items) => items.iter().all(Self::is_known),
            Self::Map(map) => map.entries.iter().all(|(_, value)| value.is_known()),
            _ => true,
        }
    }

    #[inline]
    pub fn truth(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    #[inline]
    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    #[inline]
    pub fn option(&self) -> Option<OptionId> {
        if let Self::Option(pick) = self { Some(pick.option) } else { None }
    }

    /// A number counts as dice that always give it.
    pub fn dice(&self) -> Option<Dice> {
        match self {
            Self::Dice(dice) => Some(dice.clone()),
            Self::Number(number) => Some(Dice::constant(*number)),
            _ => None,
        }
    }

    /// An option's answer to its own choice at a position, or `None`.
    #[inline]
    pub fn answer(&self, at: usize) -> &Self {
        if let Self::Option(pick) = self { pick.answer(at) } else { &Self::None }
    }

    /// How a character came by an option, if the pick says.
    pub fn taking(&self) -> Option<&Taking> {
        if let Self::Option(pick) = self { pick.details.as_ref()?.taking.as_ref() } else { None }
    }

    /// The entries of a list. Anything else has none.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// How many entries a list or a map has.
    pub fn parts(&self) -> usize {
        if let Self::Map(map) = self { map.entries.len() } else { self.items().len() }
    }

    /// The entry of a list or a map at a position, or `None`.
    #[inline]
    pub fn part(&self, at: usize) -> &Self {
        if let Self::Map(map) = self { map.entries.get(at).map(|(_, entry)| entry) } else { self.items().get(at) }
            .unwrap_or(&Self::None)
    }

    /// What `collection[key]` gives, unless that is a fault.
    #[inline(always)]
    pub fn entry(&self, key: &Self) -> Option<&Self> {
        if let (Self::Map(map), Self::Option(_)) = (self, key) { map.get(key) } else { self.other_entry(key) }
    }

    #[inline(never)]
    fn other_entry(&self, key: &Self) -> Option<&Self> {
        match (self, key) {
            (Self::None | Self::Unknown, _) => Some(self),
            (_, Self::Unknown) => Some(&Self::Unknown),
            (Self::Map(map), _) => map.search(key),
            (Self::Table(table), Self::Number(key)) => table.get(*key),
            (Self::List(items), Self::Number(key)) => items.get(usize::try_from(key.whole()?.checked_sub(1)?).ok()?),
            _ => None,
        }
    }

    /// With its numbers rounded, those in a list included.
    #[inline(always)]
    pub fn rounded(mut self, rounding: Rounding) -> Self {
        match &mut self {
            Self::Number(number) => *number = number.rounded(rounding),
            Self::List(_) => return self.with_entries_rounded(rounding),
            _ => {}
        }
        self
    }

    fn with_entries_rounded(self, rounding: Rounding) -> Self {
        let is_fraction = |item: &Self| item.number().is_some_and(|number| number.whole().is_none());
        if !self.items().iter().any(is_fraction) {
            return self;
        }
        self.items().iter().map(|item| item.clone().rounded(rounding)).collect()
    }

    /// What `==` means: options are the same whatever their own choices.
    #[inline]
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Option(a), Self::Option(b)) => Some(a.option == b.option),
            _ => self.equals_in_full(other),
        }
    }

    fn equals_in_full(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => None,
            (Self::List(a), Self::List(b)) if self.is_known() && other.is_known() => {
                Some(a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.equals(b) == Some(true)))
            }
            (Self::List(_) | Self::Map(_), Self::List(_) | Self::Map(_)) if !self.is_known() || !other.is_known() => {
                None
            }
            _ => Some(self == other),
        }
    }

    /// What numbers, options, texts and yes/no are put in order by. Those that are equal have the same.
    pub fn rank(&self) -> impl Ord + use<> {
        let text = if let Self::Text(text) = self { Some(text.clone()) } else { None };
        (self.number(), self.option(), text, self.truth())
    }

    /// Whether no formula could tell the two apart. It may say no when they are alike, but is quick for a copy.
    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        let address = |pick: &Pick| pick.details.as_ref().map(Arc::as_ptr);
        match (self, other) {
            (Self::Option(a), Self::Option(b)) => a.option == b.option && address(a) == address(b),
            (Self::Number(a), Self::Number(b)) => a == b,
            _ => false,
        }
    }

    /// The work of copying or printing it. Lists share their entries, so this can far exceed its memory.
    #[inline]
    pub fn size(&self) -> u64 {
        if let Self::Number(_) | Self::Bool(_) | Self::Option(_) = self { 1 } else { 1 + self.size_of_parts() }
    }

    fn size_of_parts(&self) -> u64 {
        match self {
            Self::Text(text) => text.len() as u64 / 8,
            Self::Dice(dice) => dice.size().min(limits::DICE_TERMS as u64),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Map(map) => map.entries.iter().map(|(_, value)| value.size()).sum(),
            Self::Table(table) => table.rows.iter().map(|(_, value)| value.size()).sum(),
            _ => 0,
        }
    }
}

impl Pick {
    /// An option with no answers given is the same as the plain option.
    pub fn with(option: OptionId, mut answers: Vec<Value>) -> Self {
        answers.truncate(answers.iter().rposition(|answer| !answer.is_none()).map_or(0, |last| last + 1));
        Self { option, details: (!answers.is_empty()).then(|| Arc::new(Details { answers, taking: None })) }
    }

    pub fn taken(&self, taking: Taking) -> Self {
        let details = Details { answers: self.answers().to_vec(), taking: Some(taking) };
        Self { option: self.option, details: Some(Arc::new(details)) }
    }

    #[inline]
    pub fn answers(&self) -> &[Value] {
        self.details.as_ref().map_or(&[], |details| &details.answers)
    }

    pub fn answer(&self, position: usize) -> &Value {
        self.answers().get(position).unwrap_or(&Value::None)
    }
}

impl Map {
    #[inline(always)]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        match key.option() {
            Some(OptionId(id)) if self.run.contains(&id) => Some(&self.entries[(id - self.run.start) as usize].1),
            _ => self.search(key),
        }
    }

    #[inline(never)]
    fn search(&self, key: &Value) -> Option<&Value> {
        self.position(key).map(|at| &self.entries[at].1).or(self.otherwise.as_ref())
    }

    /// Where a key is. An option with the same answers comes before one with others.
    pub fn position(&self, key: &Value) -> Option<usize> {
        let exact = self.entries.iter().position(|(known, _)| known == key);
        exact.or_else(|| self.entries.iter().position(|(known, _)| known.equals(key) == Some(true)))
    }
}

impl Table {
    pub fn get(&self, key: Number) -> Option<&Value> {
        let row = self.rows.get(self.rows.partition_point(|(range, _)| range.highest() < key))?;
        row.0.contains(key).then_some(&row.1)
    }

    /// From the first key to the last.
    pub fn covers(&self) -> Interval {
        Interval {
            low: self.rows.first().map_or(0, |row| row.0.low),
            high: self.rows.last().map_or(-1, |row| row.0.high),
        }
    }
}
