//! A rule file that is being changed.
//!
//! `toml_edit` says where everything is, but does not write the file back: it would gather dotted keys that the author
//! had kept apart, and change the line endings.

use super::{
    Splice,
    insertion::Insertion,
    layout::{self, Block, Frame, span},
    line_start, next_line,
    series::Series,
    spliced,
};
use crate::{
    diagnostic::{Diagnostic, Source},
    revise::{
        refusal::by_hand,
        written::{Written, dotted},
    },
    syntax::document,
};
use std::ops::Range;
use toml_edit::{Document, Key, Value};

pub(in crate::revise) struct TomlText {
    pub text: String,
    /// What the text says.
    pub root: Written,
}

type Done = Result<(), Diagnostic>;

impl TomlText {
    pub fn new(text: String) -> Result<Self, Diagnostic> {
        let root = Written::of(&document::parse(&Source::new("", None, text.as_str()), 0)?);
        Ok(Self { text, root })
    }

    /// Puts ids in place of others. One with an accent needs quotes where it is a key that had none.
    pub fn respell(&mut self, mut splices: Vec<Splice>) -> Done {
        self.change(|text, blocks| {
            let pairs = blocks.iter().flat_map(|block| &block.pairs).map(|pair| pair.key.clone());
            let headings = blocks.iter().filter_map(Block::heading).map(|start| start..next_line(text, start));
            let keys: Vec<_> = pairs.chain(headings).collect();
            for splice in &mut splices {
                let at = splice.range.start;
                let is_bare =
                    |key: &Range<usize>| key.contains(&at) && text[key.start..at].matches(['"', '\'']).count() % 2 == 0;
                if keys.iter().any(is_bare) {
                    splice.text = dotted(&[&splice.text]);
                }
            }
            splices
        })
    }

    fn splice(&mut self, splices: Vec<Splice>) -> Done {
        *self = Self::new(spliced(&self.text, splices)).map_err(|_| by_hand())?;
        Ok(())
    }

    fn change(&mut self, find: impl FnOnce(&str, &[Block<'_>]) -> Vec<Splice>) -> Done {
        let document = Document::parse(self.text.as_str()).map_err(|_| by_hand())?;
        let splices = find(&self.text, &layout::blocks(&self.text, document.as_table()));
        if splices.is_empty() { Err(by_hand()) } else { self.splice(splices) }
    }

    /// Only the parts that differ are written.
    pub fn set(&mut self, path: &[String], new: &Written) -> Done {
        match (self.root.at(path).cloned(), new) {
            (Some(old), _) if old == *new => Ok(()),
            (Some(old @ Written::Table(_)), Written::Table(keys)) if !keys.is_empty() => self.set_keys(path, &old, new),
            (Some(old), _) if self.is_pair(path) => self.replace(path, &old, new),
            (_, _) => {
                self.remove(path)?;
                self.change(|text, blocks| Insertion { text, blocks, path, value: new }.splices())
            }
        }
    }

    fn set_keys(&mut self, path: &[String], old: &Written, new: &Written) -> Done {
        let inner = |key: &str| [path, &[key.into()]].concat();
        for (key, entry) in new.entries() {
            self.set(&inner(key), entry)?;
        }
        for (key, _) in old.entries().filter(|(key, _)| new.get(key).is_none()) {
            self.remove(&inner(key))?;
        }
        Ok(())
    }

    /// Whether what is at a path is written after one equals sign.
    fn is_pair(&self, path: &[String]) -> bool {
        let document = Document::parse(self.text.as_str());
        document.is_ok_and(|document| value_at(&layout::blocks(&self.text, document.as_table()), path).is_some())
    }

    /// A list is brought to its new length an entry at a time, so that the others keep their lines and comments.
    fn replace(&mut self, path: &[String], old: &Written, new: &Written) -> Done {
        self.change(|text, blocks| value_at(blocks, path).map_or(vec![], |value| towards(text, value, old, new)))?;
        match self.root.at(path) {
            Some(now) if now.items().len() != old.items().len() => self.set(path, new),
            _ => Ok(()),
        }
    }

    pub fn remove(&mut self, path: &[String]) -> Done {
        while self.root.at(path).is_some() {
            self.change(|text, blocks| {
                blocks.iter().rev().find_map(|block| cut(text, block, path)).into_iter().collect()
            })?;
        }
        Ok(())
    }

    /// Changes the last key of a path, in every heading and dotted key that has it.
    pub fn rename(&mut self, path: &[String], new: &str) -> Done {
        if self.root.at(path).is_none() {
            return Ok(());
        }
        self.change(|text, blocks| {
            let mut starts = Vec::new();
            for block in blocks {
                if block.path.starts_with(path) {
                    starts.extend(block.heading().and_then(|start| key_in_heading(text, start, path.len() - 1)));
                } else {
                    let pairs = block.pairs.iter().filter(|pair| pair.path.starts_with(path));
                    let depth = path.len().saturating_sub(block.path.len() + 1);
                    starts.extend(pairs.filter_map(|pair| key_in(text, pair.key.clone(), depth)));
                }
            }
            starts.into_iter().map(|key| keeping_columns(text, key, dotted(&[new]))).collect()
        })
    }
}

fn value_at<'d>(blocks: &[Block<'d>], path: &[String]) -> Option<&'d Value> {
    blocks.iter().flat_map(|block| &block.pairs).find(|pair| pair.path == path).map(|pair| pair.value)
}

/// The splices that make a value the new one, or for a list of another length, that bring it one entry closer.
fn towards(text: &str, value: &Value, old: &Written, new: &Written) -> Vec<Splice> {
    let (Value::Array(array), Written::List(old), Written::List(new)) = (value, old, new) else {
        return vec![keeping_columns(text, span(value), new.to_toml())];
    };
    let series = Series { text, brackets: span(value), items: array.iter().map(span).collect() };
    let alike = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    if old.len() > new.len() {
        return vec![series.remove(alike)];
    }
    if old.len() < new.len() {
        return series.insert(alike, &new[alike].to_toml());
    }
    let is_padded = ["[ ", ",  "].iter().any(|padding| text[span(value)].contains(padding));
    let changed = array.iter().zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new);
    let splice = |(item, (_, new)): (&Value, (_, &Written))| match new {
        Written::Number(_) if is_padded && super::indent(text, span(item).start).is_none() => {
            flush_right(text, span(item), &new.to_toml())
        }
        _ => Splice::new(span(item), new.to_toml()),
    };
    changed.map(splice).collect()
}

/// A figure in a padded row keeps its last digit in place.
fn flush_right(text: &str, old: Range<usize>, new: &str) -> Splice {
    let before = text[..old.start].trim_end_matches(' ');
    let width = (old.end - before.len()).max(new.len() + usize::from(before.ends_with(',')));
    Splice::new(before.len()..old.end, format!("{new:>width$}"))
}

/// If what follows on the line is padded into a column, it stays in that column.
fn keeping_columns(text: &str, old: Range<usize>, new: String) -> Splice {
    let comma = if text[old.end..].starts_with(',') { "," } else { "" };
    let rest = &text[old.end + comma.len()..];
    let next = rest.trim_start_matches(' ');
    if rest.len() - next.len() < 2 || next.starts_with(['\r', '\n']) || text[old.clone()].contains('\n') {
        return Splice::new(old, new);
    }
    let range = old.start..text.len() - next.len();
    let width = text[range.clone()].chars().count() - 1;
    Splice::new(range, format!("{:width$} ", new + comma))
}

/// Takes out a block, or one of its pairs, that lies at a path or under it.
fn cut(text: &str, block: &Block<'_>, path: &[String]) -> Option<Splice> {
    if block.path.starts_with(path) {
        let start = line_start(text, block.heading()?);
        let end = block.end(text);
        let above = line_start(text, start.saturating_sub(1));
        let is_blank = |line: Range<usize>| text[line].trim().is_empty();
        let leaves_two_gaps = is_blank(above..start) && is_blank(end..next_line(text, end));
        return Some(Splice::new(if leaves_two_gaps { above } else { start }..end, ""));
    }
    let at = block.pairs.iter().position(|pair| pair.path.starts_with(path))?;
    let pair = block.pairs[at].range();
    Some(match &block.frame {
        Frame::Braces(brackets) => Series { text, brackets: brackets.clone(), items: block.ranges() }.remove(at),
        Frame::Top | Frame::Heading(_) | Frame::ListHeading(_) => {
            Splice::new(line_start(text, pair.start)..next_line(text, pair.end), "")
        }
    })
}

fn key_in_heading(text: &str, start: usize, depth: usize) -> Option<Range<usize>> {
    let inner = text[start..].trim_start_matches('[');
    let start = text.len() - inner.len();
    key_in(text, start..start + inner.find(']')?, depth)
}

/// Where one part of a dotted key is.
fn key_in(text: &str, dotted: Range<usize>, depth: usize) -> Option<Range<usize>> {
    let mut found = dotted.start..dotted.start;
    for key in Key::parse(text[dotted].trim()).ok()?.get(..=depth)? {
        let spelt = key.display_repr();
        let start = found.end + text[found.end..].find(&*spelt)?;
        found = start..start + spelt.len();
    }
    Some(found)
}
