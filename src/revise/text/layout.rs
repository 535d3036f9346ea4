//! Where each heading, key and value of a TOML file is.

use super::{line_start, next_line};
use std::ops::Range;
use toml_edit::{InlineTable, Item, Key, Table, Value};

/// One `key = value`.
pub(super) struct Pair<'d> {
    /// From the top of the file.
    pub path: Vec<String>,
    /// All of a dotted key.
    pub key: Range<usize>,
    pub value: &'d Value,
}

/// The pairs under one heading, or in one pair of curly brackets.
pub(super) struct Block<'d> {
    pub path: Vec<String>,
    pub frame: Frame,
    /// In the order of the file.
    pub pairs: Vec<Pair<'d>>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Frame {
    /// What comes before the first heading.
    Top,
    /// Where the heading starts.
    Heading(usize),
    /// The same for `[[a.heading]]`, and any heading under one. They are parts of a list, so no path leads into them.
    ListHeading(usize),
    Braces(Range<usize>),
}

pub(super) fn span(value: &Value) -> Range<usize> {
    value.span().unwrap_or_default()
}

impl Pair<'_> {
    pub fn range(&self) -> Range<usize> {
        self.key.start..span(self.value).end
    }
}

impl Block<'_> {
    pub fn heading(&self) -> Option<usize> {
        match self.frame {
            Frame::Heading(start) | Frame::ListHeading(start) => Some(start),
            Frame::Top | Frame::Braces(_) => None,
        }
    }

    /// Where the line after its last pair, or else after its heading, starts.
    pub fn end(&self, text: &str) -> usize {
        self.pairs.last().map(|pair| pair.range().end).or(self.heading()).map_or(0, |last| next_line(text, last))
    }

    pub fn ranges(&self) -> Vec<Range<usize>> {
        self.pairs.iter().map(Pair::range).collect()
    }
}

pub(super) fn blocks<'d>(text: &str, top: &'d Table) -> Vec<Block<'d>> {
    let mut reader = Reader { text, blocks: vec![] };
    reader.block(vec![], Frame::Top, top.get_values());
    reader.headings(&[], top, Frame::Heading);
    reader.blocks
}

struct Reader<'t, 'd> {
    text: &'t str,
    blocks: Vec<Block<'d>>,
}

impl<'d> Reader<'_, 'd> {
    fn headings(&mut self, path: &[String], table: &'d Table, frame: fn(usize) -> Frame) {
        for (key, item) in table {
            let path = [path, &[key.into()]].concat();
            match item {
                Item::Table(inner) => self.table(&path, inner, frame),
                Item::ArrayOfTables(entries) => {
                    for entry in entries {
                        self.table(&path, entry, Frame::ListHeading);
                    }
                }
                Item::Value(_) | Item::None => {}
            }
        }
    }

    fn table(&mut self, path: &[String], table: &'d Table, frame: fn(usize) -> Frame) {
        if !table.is_implicit() && !table.is_dotted() {
            self.block(path.into(), frame(table.span().unwrap_or_default().start), table.get_values());
        }
        self.headings(path, table, frame);
    }

    fn block(&mut self, path: Vec<String>, frame: Frame, mut values: Vec<(Vec<&'d Key>, &'d Value)>) {
        values.sort_by_key(|(_, value)| span(value).start);
        let mut pairs: Vec<Pair<'d>> = Vec::new();
        for (keys, value) in values {
            // The keys before the last are shared with other pairs, and know only their first place.
            let end = keys.last().and_then(|key| key.span()).unwrap_or_default().end;
            let after = match &frame {
                Frame::Braces(braces) => pairs.last().map_or(braces.start + 1, |pair| pair.range().end),
                Frame::Top | Frame::Heading(_) | Frame::ListHeading(_) => line_start(self.text, end),
            };
            let path = path.iter().cloned().chain(keys.iter().map(|key| key.get().into())).collect();
            pairs.push(Pair { path, key: after_filler(self.text, after)..end, value });
        }
        if !matches!(frame, Frame::ListHeading(_)) {
            for pair in &pairs {
                if let Value::InlineTable(inner) = pair.value {
                    self.block(pair.path.clone(), Frame::Braces(span(pair.value)), InlineTable::get_values(inner));
                }
            }
        }
        self.blocks.push(Block { path, frame, pairs });
    }
}

/// Past any spaces, commas and comments.
fn after_filler(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_start_matches([' ', '\t', '\r', '\n', ',']).len();
        if !text[at..].starts_with('#') {
            return at;
        }
        at = next_line(text, at);
    }
}
