//! Where in a character's decisions something stands.

use super::{ChoiceId, KindId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// A member of an `each`, or an entry of a list, counted from 0.
    Position(usize),
    /// One of an option's own choices.
    Parameter(ChoiceId),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Path {
    pub choice: ChoiceId,
    pub keys: Vec<Key>,
}

/// How a character came by an option. A pick carries it only where some formula can ask.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Taking {
    /// What is granted stands in its slot, or else where the option that grants it does.
    pub path: Path,
    /// The option that brought it, or `None`.
    pub parent: Value,
    /// Its position in the nearest list around it, counted from 0.
    pub index: usize,
    /// The innermost entry of a list in order that it is, or is inside.
    pub entry: Option<Path>,
}

/// What an option's formulas can ask about its taking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Circumstance {
    Index,
    /// Which taking of the option it is. The option is of this kind.
    Number(KindId),
    Parent,
}

/// How a formula finds the entry that it looks back from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Vantage {
    /// It belongs to this list, and is about one entry.
    EntryOf(ChoiceId),
    /// It belongs to an option that only lists in order can bring.
    Always,
    /// It belongs to an option that can come by other ways too, and then sees the whole character.
    Sometimes,
}
