//! What a rule file says, without where it says it.

use crate::{
    number::{Interval, Number},
    syntax::document::{Data, Node},
};
use indexmap::IndexMap;

/// Two sets of keys are equal whatever their order.
pub(crate) type Keys = IndexMap<String, Written>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Written {
    Text(String),
    Number(Number),
    Flag(bool),
    List(Vec<Written>),
    Table(Keys),
}

impl From<&str> for Written {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// The step of a path that leads to an entry of a list.
pub(crate) fn entry_key(at: usize) -> String {
    format!("#{at}")
}

pub(crate) fn entry_position(key: &str) -> Option<usize> {
    key.strip_prefix('#')?.parse().ok()
}

/// The one way that a row's numbers are spelt.
pub(crate) fn row_key(range: Interval) -> String {
    match (range.low, range.high) {
        (i64::MIN, i64::MAX) => "..".into(),
        (i64::MIN, high) => format!("..{high}"),
        (low, i64::MAX) => format!("{low}+"),
        (low, high) if low == high => low.to_string(),
        (low, high) if low < 0 => format!("{low}..{high}"),
        (low, high) => format!("{low}-{high}"),
    }
}

impl Written {
    /// With every key as it is spelt in the file.
    pub fn of(node: &Node) -> Self {
        match &node.data {
            Data::Text(text) => Self::Text(text.clone()),
            Data::Number(number) => Self::Number(*number),
            Data::Bool(yes) => Self::Flag(*yes),
            Data::List(items) => Self::List(items.iter().map(Self::of).collect()),
            Data::Table(table) => Self::Table(table.iter().map(|(key, node)| (key.clone(), Self::of(node))).collect()),
        }
    }

    /// With the rows of its tables in rising order, each under its [`row_key`].
    pub fn with_rows_sorted(node: &Node) -> Self {
        let mut written = Self::of(node);
        written.sort_rows();
        written
    }

    fn sort_rows(&mut self) {
        if let Some(rows) = self.rows().map(Self::of_rows) {
            self.put(&["rows"], Some(rows));
        } else if let Self::Table(keys) = self {
            for inner in keys.values_mut() {
                inner.sort_rows();
            }
        }
    }

    /// The `rows` in this table, unless it has none or some key is no range.
    pub fn rows(&self) -> Option<Vec<(Interval, Self)>> {
        let rows = self.get("rows")?.keys()?.iter();
        rows.map(|(key, row)| Some((Interval::parse(key)?, row.clone()))).collect()
    }

    pub fn of_rows(mut rows: Vec<(Interval, Self)>) -> Self {
        rows.sort_by_key(|(range, _)| *range);
        Self::Table(rows.into_iter().map(|(range, row)| (row_key(range), row)).collect())
    }

    pub fn empty() -> Self {
        Self::Table(Keys::new())
    }

    pub fn table<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Table(entries.into_iter().map(|(key, entry)| (key.into(), entry)).collect())
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn keys(&self) -> Option<&Keys> {
        if let Self::Table(keys) = self { Some(keys) } else { None }
    }

    /// The entries of a table. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.keys().into_iter().flatten().map(|(key, entry)| (key.as_str(), entry))
    }

    /// The entries of a list, or else itself as a list of one.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// What is under a key, or at an [`entry_key`].
    pub fn get(&self, key: &str) -> Option<&Self> {
        match entry_position(key) {
            Some(at) => self.items().get(at),
            None => self.keys()?.get(key),
        }
    }

    pub fn at(&self, path: &[impl AsRef<str>]) -> Option<&Self> {
        path.iter().try_fold(self, |written, key| written.get(key.as_ref()))
    }

    /// Sets or takes away what is at a path. The tables on the way are made if need be.
    pub fn put(&mut self, path: &[impl AsRef<str>], new: Option<Self>) {
        let Some((key, rest)) = path.split_first() else {
            *self = new.unwrap_or_else(Self::empty);
            return;
        };
        if new.is_none() && self.at(path).is_none() {
            return;
        }
        if let Some(at) = entry_position(key.as_ref()) {
            return self.put_entry(at, rest, new);
        }
        match self {
            Self::Table(keys) if rest.is_empty() && new.is_none() => drop(keys.shift_remove(key.as_ref())),
            Self::Table(keys) => keys.entry(key.as_ref().into()).or_insert_with(Self::empty).put(rest, new),
            Self::Text(_) | Self::Number(_) | Self::Flag(_) | Self::List(_) => {
                *self = Self::empty();
                self.put(path, new);
            }
        }
    }

    fn put_entry(&mut self, at: usize, rest: &[impl AsRef<str>], new: Option<Self>) {
        let is_removal = rest.is_empty() && new.is_none();
        match self {
            Self::List(items) if is_removal => drop(items.remove(at)),
            Self::List(items) => {
                if let Some(item) = items.get_mut(at) {
                    item.put(rest, new);
                }
            }
            Self::Text(_) | Self::Number(_) | Self::Flag(_) | Self::Table(_) if is_removal => {
                *self = Self::List(vec![])
            }
            Self::Text(_) | Self::Number(_) | Self::Flag(_) | Self::Table(_) => self.put(rest, new),
        }
    }

    /// As TOML, on one line unless a text has several.
    pub fn to_toml(&self) -> String {
        match self {
            Self::Text(text) => toml_edit::Value::from(text).to_string(),
            Self::Number(number) if number.to_string().contains('/') => format!("{:?}", number.to_f64()),
            Self::Number(number) => number.to_string(),
            Self::Flag(yes) => yes.to_string(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::to_toml).collect::<Vec<_>>().join(", ")),
            Self::Table(keys) if keys.is_empty() => "{}".into(),
            Self::Table(keys) => {
                let pairs = keys.iter().map(|(key, entry)| format!("{} = {}", dotted(&[key]), entry.to_toml()));
                format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// Keys as TOML joins them, in quotes where they need any.
pub(crate) fn dotted(keys: &[impl AsRef<str>]) -> String {
    let spelt = keys.iter().map(|key| toml_edit::Key::new(key.as_ref()).to_string());
    spelt.collect::<Vec<_>>().join(".")
}
