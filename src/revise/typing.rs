//! Between what a file has and what is typed in a cell. A cell is typed as in a spreadsheet, and read by the same code.

use super::{shape::Shape, written::Written};
use crate::{
    diagnostic::{Diagnostic, Report, Span, printable, words},
    limits,
    model::{KindId, OptionId, Rulebook},
    number::{Interval, Number},
    syntax::{
        document,
        spreadsheet::{Cell, CellReader, Form},
    },
};
use rustc_hash::FxHashSet;

/// What stands for an empty list, since an empty cell means that the key is left out.
const DASH: &str = "–";

pub(super) struct Typist<'b> {
    book: &'b Rulebook,
    names_with_commas: FxHashSet<String>,
}

impl<'b> Typist<'b> {
    pub fn new(book: &'b Rulebook) -> Self {
        let names = book.options.iter().map(|option| &option.about.name).filter(|name| name.contains(','));
        Self { book, names_with_commas: names.map(|name| words::loose(name)).collect() }
    }

    /// What a cell shows. Options go by their names.
    pub fn show(&self, written: &Written, shape: &Shape) -> String {
        let named = self.with_options(&with_dots(written, shape), shape, &|kinds, option| self.name(kinds, option));
        self.for_cell(&named, &shape.form()).unwrap_or_else(|| written.to_toml())
    }

    /// Nothing, if no text would be read back as this.
    pub fn for_cell(&self, written: &Written, form: &Form) -> Option<String> {
        match (written, form) {
            (Written::List(items), _) if items.is_empty() => Some(DASH.into()),
            (Written::List(items), Form::List(entry)) => {
                let entries = items.iter().map(|item| self.for_cell(item, entry)).collect::<Option<Vec<_>>>()?;
                let has_commas = entries.iter().any(|entry| entry.contains(','));
                let ending = if has_commas && entries.len() == 1 { ";" } else { "" };
                let text = entries.join(if has_commas { "; " } else { ", " }) + ending;
                (self.as_cell(&text, form).as_ref() == Ok(written)).then_some(text)
            }
            (Written::Text(text), _) => Some(text.clone()),
            (Written::Number(number), _) => Some(number.to_string()),
            (Written::Flag(yes), _) => Some(if *yes { "yes" } else { "no" }.into()),
            (Written::List(_) | Written::Table(_), _) => None,
        }
    }

    /// The words that a cell can hold, or a list's entries can be.
    pub fn choices<'s>(&'s self, shape: &'s Shape) -> Box<dyn Iterator<Item = String> + 's> {
        match shape {
            Shape::Flag => Box::new(["yes".into(), "no".into()].into_iter()),
            Shape::One(kinds) => Box::new(self.book.options_of(kinds).map(|option| self.name(kinds, option))),
            Shape::Word(words) | Shape::Name(words) => Box::new(words.iter().cloned()),
            Shape::List(entry) => self.choices(entry),
            Shape::Number
            | Shape::Dice
            | Shape::Range
            | Shape::Text
            | Shape::Prose
            | Shape::Template
            | Shape::Formula
            | Shape::Table
            | Shape::Setting => Box::new(std::iter::empty()),
        }
    }

    /// An option's name, or its id where the name would not tell it from others.
    fn name(&self, kinds: &[KindId], option: OptionId) -> String {
        let name = &self.book[option].about.name;
        if self.book.options_named(kinds, name) == [option] { name.clone() } else { self.id(kinds, option) }
    }

    fn id(&self, kinds: &[KindId], option: OptionId) -> String {
        let id = &self.book[option].about.id;
        if self.book.options_named(kinds, id) == [option] { id.clone() } else { self.book.qualified(option) }
    }

    /// With each option spelt anew, and without those that an overlay has removed.
    fn with_options(&self, written: &Written, shape: &Shape, spell: &dyn Fn(&[KindId], OptionId) -> String) -> Written {
        match (written, shape) {
            (Written::Text(name), Shape::One(kinds)) if let [option] = self.book.options_named(kinds, name)[..] => {
                Written::Text(spell(kinds, option))
            }
            (Written::List(items), Shape::List(entry)) => {
                let is_gone = |item: &Written| match (item, &**entry) {
                    (Written::Text(name), Shape::One(kinds)) => self.book.is_removed(kinds, name),
                    _ => false,
                };
                let left = items.iter().filter(|item| !is_gone(item));
                Written::List(left.map(|item| self.with_options(item, entry, spell)).collect())
            }
            _ => written.clone(),
        }
    }

    /// What was typed, with options by their ids. An empty cell is nothing.
    pub fn read(&self, typed: &str, shape: &Shape) -> Result<Option<Written>, Diagnostic> {
        let text = printable(typed.replace("\r\n", "\n").trim());
        if text.chars().count() > limits::FORMULA_LENGTH {
            return Err(Diagnostic::limit("characters in a cell", limits::FORMULA_LENGTH));
        }
        let form = shape.form();
        let is_dash = CellReader::is_dash(&cell(&text)) && !matches!(form, Form::Text | Form::List(_));
        if text.is_empty() || is_dash {
            return Ok(None);
        }
        let may_be_toml = matches!(shape, Shape::List(_) | Shape::Setting | Shape::Name(_) | Shape::Table);
        let written = match shape {
            _ if may_be_toml && text.starts_with(['[', '{']) => {
                Written::of(&document::parse_value(&Span::of_text("the cell", &text))?)
            }
            Shape::Number | Shape::Dice | Shape::Formula | Shape::Setting
                if let Some(number) = Number::parse(&text) =>
            {
                Written::Number(number)
            }
            Shape::Formula if let Some(id) = self.value_called(&text) => id.into(),
            _ => self.as_cell(&text, &form)?,
        };
        Ok(Some(self.with_options(&with_dots(&written, shape), shape, &|kinds, option| self.id(kinds, option))))
    }

    /// The id of the value that a sheet calls by a name, such as `Hit points`. An id stands for itself.
    pub fn value_called(&self, name: &str) -> Option<&'b str> {
        if !name.contains(|c: char| c.is_uppercase() || c == ' ') {
            return None;
        }
        let name = words::loose(name);
        let abouts = self.book.value_ids().map(|id| &self.book[id].about);
        let called: Vec<_> = abouts.filter(|about| about.id == name || words::loose(&about.name) == name).collect();
        if let [only] = called[..] { Some(&only.id) } else { None }
    }

    fn as_cell(&self, text: &str, form: &Form) -> Result<Written, Diagnostic> {
        let mut report = Report::default();
        let node =
            CellReader::new(0, &self.names_with_commas, &mut report).with_decimal_point().read(&cell(text), form);
        report.finish().into_iter().next().map_or_else(|| Ok(Written::of(&node)), Err)
    }

    /// A new list in which the entries that were in the old one are spelt as they were.
    pub fn keeping_spellings(&self, new: Written, old: Option<&Written>, shape: &Shape) -> Written {
        let (Written::List(items), Some(old), Shape::List(entry)) = (&new, old, shape) else { return new };
        let as_before = |item: &Written| {
            let shown = self.show(item, entry);
            old.items().iter().find(|known| self.show(known, entry) == shown).unwrap_or(item).clone()
        };
        Written::List(items.iter().map(as_before).collect())
    }
}

/// A range has many spellings, and a grid shows them all in one.
fn with_dots(written: &Written, shape: &Shape) -> Written {
    match (written, shape) {
        (Written::Text(text), Shape::Range)
            if let Some(range) = Interval::parse(text)
                && range.low != range.high =>
        {
            Written::Text(range.with_dots())
        }
        _ => written.clone(),
    }
}

fn cell(text: &str) -> Cell {
    Cell { text: text.into(), span: Span::of_text("the cell", text) }
}
