//! The address of anything that can be edited.

use super::written::entry_position;
use std::{fmt, ops::Deref};

/// The keys that lead to something in a ruleset, such as `race/dwarf/level_limit/paladin`.
///
/// An entry of a `per` field goes by its option's id, a row by its numbers, a cell of a row by its column, and an entry
/// of a list by `#` and its position. An effect has [`DOES`] and [`AMOUNT`] for whichever key says what it does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Place(Vec<String>);

pub(crate) const DOES: &str = "does";
pub(crate) const AMOUNT: &str = "amount";
/// The keys of which an effect has one.
pub(crate) const OPERATIONS: &[&str] = &["add", "set", "include", "multiply", "at_least", "at_most"];

impl Place {
    pub fn new(keys: &[impl AsRef<str>]) -> Self {
        Self(keys.iter().map(|key| key.as_ref().into()).collect())
    }

    pub fn parse(text: &str) -> Self {
        Self(text.split('/').filter(|key| !key.is_empty()).take(crate::limits::NESTING).map(String::from).collect())
    }

    /// With more keys, which slashes part.
    pub fn join(&self, keys: &str) -> Self {
        Self([&self.0[..], &Self::parse(keys)].concat())
    }

    pub fn parent(&self) -> Self {
        self.start(self.len().saturating_sub(1))
    }

    /// Its first keys.
    pub fn start(&self, length: usize) -> Self {
        Self::new(&self[..length.min(self.len())])
    }

    /// The option, value or other definition that it is in.
    pub fn definition(&self) -> Self {
        self.start(if self.first().is_some_and(|section| section == "ruleset") { 1 } else { 2 })
    }

    /// Its keys, for matching.
    pub fn words(&self) -> Vec<&str> {
        self.iter().map(String::as_str).collect()
    }

    pub fn key(&self) -> &str {
        self.last().map_or("", String::as_str)
    }

    pub fn is_effect(&self) -> bool {
        matches!(self.words()[..], ["effect", _] | [_, _, "effect", _])
    }

    /// The key that what is here stands for, when it is a bare text and not a set of keys.
    pub fn shorthand(&self) -> Option<&'static str> {
        match self.words()[..] {
            ["kind", _, "fields", _] => Some("type"),
            [_, _, "requires", entry] if entry_position(entry).is_some() => Some("require"),
            [_, _, "grants", entry] | [_, _, "at", _, entry] if entry_position(entry).is_some() => Some("id"),
            _ => None,
        }
    }
}

impl Deref for Place {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("/"))
    }
}

impl serde::Serialize for Place {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
