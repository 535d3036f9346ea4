//! A TOML file as a tree that knows where every key and value was written.

mod json;
mod notes;
mod parse;
mod section;
mod syntax_help;
mod text;

pub(crate) use notes::{Note, QuotedNotes, player_notes};
pub(crate) use parse::{decode, parse, parse_value};
pub(crate) use section::{Keys, Section};
pub(crate) use text::Text;

use crate::{
    diagnostic::{Code, Diagnostic, Report, Span, words},
    number::{Interval, Number},
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// The newest version of the file formats that this release reads, and the one it writes.
pub(crate) const FORMAT: i64 = 1;

pub(crate) type Table = IndexMap<String, Node, FxBuildHasher>;

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Text(String),
    Number(Number),
    Bool(bool),
    List(Vec<Node>),
    Table(Box<Table>),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub data: Data,
    pub span: Span,
    /// The key that holds it; for an entry of a list, the entry itself.
    pub key: Span,
    /// Which of the merged rulesets and overlays set it.
    pub layer: u16,
    /// Where it was first set, if an overlay replaced it.
    pub replaced: Option<Box<Span>>,
}

impl Node {
    pub fn new(data: Data, span: Span) -> Self {
        Self { data, key: span.clone(), span, layer: 0, replaced: None }
    }

    pub fn empty_table(span: Span) -> Self {
        Self::new(Data::Table(Box::default()), span)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Data::Table(table) = &self.data { Some(table) } else { None }
    }

    pub fn as_table_mut(&mut self) -> Option<&mut Table> {
        if let Data::Table(table) = &mut self.data { Some(table) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_table()?.get(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn is_list(&self) -> bool {
        matches!(self.data, Data::List(_))
    }

    /// Whether a key is there and `true`.
    pub fn flag(&self, key: &str, report: &mut Report) -> bool {
        self.get(key).and_then(|node| report.keep(node.bool())).unwrap_or(false)
    }

    /// What a key holds, as a list. A key that is not there holds nothing.
    pub fn listed(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::one_or_more)
    }

    /// The texts that a key lists.
    pub fn names(&self, key: &str, report: &mut Report) -> Vec<Text<'_>> {
        self.listed(key).iter().filter_map(|item| report.keep(Text::of(item))).collect()
    }

    /// A set of keys under this key, or under a misspelling of it. The misspelling is reported with the other
    /// keys, and reading on as if it were right keeps its echoes away.
    pub fn get_as_meant(&self, key: &str) -> Option<&Self> {
        let is_meant =
            |(written, node): &(&str, &Self)| node.as_table().is_some() && words::one_slip_apart(written, key);
        self.get(key).or_else(|| self.entries().find(is_meant).map(|(_, node)| node))
    }

    /// The entries of a table as written. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> + Clone {
        self.as_table().into_iter().flatten().map(|(key, node)| (key.as_str(), node))
    }

    /// The entries of a table in the order of their keys, so that the order of files changes nothing.
    pub fn entries_by_id(&self) -> Vec<(&str, &Self)> {
        let mut entries: Vec<_> = self.entries().collect();
        entries.sort_by_key(|(id, _)| *id);
        entries
    }

    /// The entries of a list, or else the node itself as a list of one.
    pub fn one_or_more(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    pub fn text(&self) -> Result<&str, Diagnostic> {
        self.as_text().ok_or_else(|| self.expected("text").help("put the text in quotes: \"like this\""))
    }

    pub fn bool(&self) -> Result<bool, Diagnostic> {
        match self.data {
            Data::Bool(yes) => Ok(yes),
            _ => Err(self.expected("`true` or `false`").help("write `true` or `false`, without quotes")),
        }
    }

    pub fn list(&self) -> Result<&[Self], Diagnostic> {
        match &self.data {
            Data::List(items) => Ok(items),
            _ => Err(self.expected("a list").help("a list goes in square brackets: [\"one\", \"two\"]")),
        }
    }

    pub fn table(&self) -> Result<&Table, Diagnostic> {
        self.as_table().ok_or_else(|| match &self.data {
            Data::List(_) if self.span.text().starts_with("[[") => {
                self.expected("a set of keys").help("write the heading with single brackets: `[like.this]`")
            }
            _ => {
                self.expected("a set of keys").help("write `{ key = value, ... }`, or put the keys under a `[heading]`")
            }
        })
    }

    /// One of a few fixed words.
    pub fn word<T: Copy>(&self, known: &[(&str, T)]) -> Result<T, Diagnostic> {
        let names = known.iter().map(|(word, _)| *word);
        let listed = || words::quoted(names.clone(), "or");
        let text =
            self.as_text().ok_or_else(|| self.expected(&listed()).help("write one of these words, in quotes"))?;
        let found = known.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| self.expected(&listed()).suggest(text, names.clone()))
    }

    /// The error for a value of the wrong shape.
    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match &self.data {
            Data::Text(text) => format!("the text `{text}`"),
            Data::Number(number) => format!("the number {number}"),
            Data::Bool(yes) => format!("`{yes}`"),
            Data::List(_) => "a list".into(),
            Data::Table(_) => "a set of keys".into(),
        };
        Diagnostic::new(Code::WrongType, format!("expected {wanted}, but found {found}"))
            .at(&self.span)
            .label_if(self.replaced.as_deref(), "it replaces this")
    }

    /// Checks the value of a `format` key.
    pub fn check_format(&self) -> Result<(), Diagnostic> {
        match self.data {
            Data::Number(number) if number == FORMAT.into() => Ok(()),
            Data::Number(number) if number > FORMAT.into() => {
                let message = format!("this file has format {number}, but this Rulesmith reads formats up to {FORMAT}");
                Err(Diagnostic::new(Code::NewerFormat, message).at(&self.span).help("install a newer Rulesmith"))
            }
            _ => Err(self.expected("a format number").help(format!("write `format = {FORMAT}`"))),
        }
    }
}

/// The range that a key or a text gives.
pub(crate) fn interval(text: &str, span: &Span) -> Result<Interval, Diagnostic> {
    match Interval::parse(text) {
        Some(range) if range.low <= range.high => Ok(range),
        Some(Interval { low, high }) => {
            let message = format!("this range runs backwards, from {low} down to {high}");
            let between = if text.contains("..") || high < 0 { ".." } else { "-" };
            Err(Diagnostic::new(Code::BackwardsRange, message).at(span).did_you_mean(&format!("{high}{between}{low}")))
        }
        None => Err(Diagnostic::new(Code::WrongType, format!("`{text}` is not a whole number or a range"))
            .at(span)
            .help("write `7`, `4-5`, \"18+\" or \"..3\"; a key with dots or a plus sign goes in quotes")),
    }
}

/// A `[test.*]` or `[convert.*]`, which is only given meaning beside a character.
#[derive(Debug)]
pub(crate) struct Deferred {
    pub id: String,
    pub node: Node,
}
