//! Where a new key goes, and how it is laid out to match its neighbours.

use super::{
    Splice, indent,
    layout::{Block, Frame, Pair},
    line_ending, line_start, next_line,
    series::Series,
};
use crate::{
    number::Interval,
    revise::written::{Written, dotted},
};

/// The longest set of keys that is written in curly brackets.
const LONGEST_INLINE: usize = 140;

pub(super) struct Insertion<'a> {
    pub text: &'a str,
    pub blocks: &'a [Block<'a>],
    pub path: &'a [String],
    pub value: &'a Written,
}

fn shared(a: &[String], b: &[String]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// Whether something reads best under a heading of its own.
fn is_large(key: &str, value: &Written) -> bool {
    let Some(keys) = value.keys() else { return false };
    (["rows", "change", "at", "fields"].contains(&key) && !keys.is_empty())
        || value.to_toml().len() > LONGEST_INLINE
        || value.entries().any(|(key, inner)| is_large(key, inner))
}

impl Insertion<'_> {
    pub fn splices(&self) -> Vec<Splice> {
        let can_hold =
            |block: &&Block<'_>| self.path.starts_with(&block.path) && !matches!(block.frame, Frame::ListHeading(_));
        let Some(holder) = self.blocks.iter().filter(can_hold).max_by_key(|block| block.path.len()) else {
            return vec![];
        };
        let key = dotted(&self.path[holder.path.len()..]);
        if let Frame::Braces(brackets) = &holder.frame {
            let series = Series { text: self.text, brackets: brackets.clone(), items: holder.ranges() };
            return series.insert(self.position(holder), &format!("{key} = {}", self.value.to_toml()));
        }
        vec![match self.new_heading(holder) {
            Some(depth) => self.section(depth),
            None => self.line(holder, &key),
        }]
    }

    /// How many keys of the path make up a new heading, if it needs one.
    fn new_heading(&self, holder: &Block<'_>) -> Option<usize> {
        let last = self.path.len() - 1;
        let is_inline_list = holder.path.len() == last && !holder.pairs.is_empty() && last > 0;
        let is_definition = last <= 1 && self.value.keys().is_some() && !is_inline_list;
        let has_rows = self.value.get("rows").is_some_and(|rows| is_large("rows", rows));
        if is_definition || has_rows || (is_large(&self.path[last], self.value) && !(is_inline_list && last == 1)) {
            return Some(self.path.len());
        }
        // A table that is begun with dots cannot also have a heading, nor the other way about.
        let headings = self.blocks.iter().filter(|block| block.heading().is_some());
        let headed = headings.map(|block| shared(&block.path, self.path)).max().unwrap_or(0);
        let with_dots = holder.pairs.iter().map(|pair| shared(&pair.path, self.path)).max().unwrap_or(0);
        let usual = match self.path[0].as_str() {
            "remove" | "rename" => 1,
            "kind" => 3,
            _ => 2,
        };
        let depth = usual.max(headed).min(last);
        (depth > holder.path.len() && with_dots <= holder.path.len()).then_some(depth)
    }

    /// How many of a block's pairs come before the new one. Rows stay in order, and dotted keys stay together.
    fn position(&self, holder: &Block<'_>) -> usize {
        let range = |path: &[String]| Interval::parse(path.last()?);
        if let Some(new) = range(self.path)
            && holder.pairs.iter().all(|pair| range(&pair.path).is_some())
        {
            return holder.pairs.iter().rposition(|pair| range(&pair.path) < Some(new)).map_or(0, |at| at + 1);
        }
        let closest = holder.pairs.iter().enumerate().max_by_key(|(_, pair)| shared(&pair.path, self.path));
        closest.map_or(0, |(at, _)| at + 1)
    }

    fn line(&self, holder: &Block<'_>, key: &str) -> Splice {
        let position = self.position(holder);
        let neighbour = holder.pairs.get(position.saturating_sub(1));
        let at = match neighbour {
            Some(first) if position == 0 => line_start(self.text, first.key.start),
            Some(previous) => next_line(self.text, previous.range().end),
            None => holder.end(self.text),
        };
        let indent = neighbour.and_then(|pair| indent(self.text, pair.key.start)).unwrap_or("");
        let is_aligned = holder.pairs.iter().any(|pair| self.padding(pair) > 1);
        let width = match neighbour {
            Some(pair) if is_aligned => (self.text[pair.key.clone()].chars().count() + self.padding(pair)).max(1) - 1,
            _ => 0,
        };
        self.lines(at, &format!("{indent}{key:width$} = {}\n", self.value.to_toml()))
    }

    /// The spaces between a key and its equals sign.
    fn padding(&self, pair: &Pair<'_>) -> usize {
        self.text[pair.key.end..].bytes().take_while(|byte| *byte == b' ').count()
    }

    /// It follows the last of the sections that are most like it.
    fn section(&self, depth: usize) -> Splice {
        let lines = if depth == self.path.len() {
            section(self.path, self.value)
        } else {
            format!("\n[{}]\n{} = {}\n", dotted(&self.path[..depth]), dotted(&self.path[depth..]), self.value.to_toml())
        };
        let alike = self.blocks.iter().filter(|block| block.heading().is_some() && block.path[0] == self.path[0]);
        let closest = alike.max_by_key(|block| (shared(&block.path, self.path), block.heading()));
        let at = closest.map_or(self.text.len(), |block| block.end(self.text));
        let follows_gap = at == 0 || ["\n\n", "\n\r\n"].iter().any(|gap| self.text[..at].ends_with(gap));
        self.lines(at, if follows_gap { &lines[1..] } else { &lines })
    }

    fn lines(&self, at: usize, lines: &str) -> Splice {
        let opening = if at == 0 || self.text[..at].ends_with('\n') { "" } else { "\n" };
        Splice::insert(at, format!("{opening}{lines}").replace('\n', line_ending(self.text)))
    }
}

/// A set of keys under its heading, with the equals signs in line, and then whatever in it needs a heading of its own.
fn section(path: &[String], table: &Written) -> String {
    let mut pairs = Vec::new();
    let mut later = String::new();
    for (key, value) in table.entries() {
        if ["effect", "choose"].contains(&key) && value.entries().next().is_some() {
            pairs.extend(value.entries().map(|(id, inner)| (dotted(&[key, id]), inner)));
        } else if is_large(key, value) {
            later += &section(&[path, &[key.into()]].concat(), value);
        } else {
            pairs.push((dotted(&[key]), value));
        }
    }
    if pairs.is_empty() && !later.is_empty() {
        return later;
    }
    let width = pairs.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0);
    let lines: String = pairs.iter().map(|(key, value)| format!("{key:width$} = {}\n", value.to_toml())).collect();
    format!("\n[{}]\n{lines}{later}", dotted(path))
}
