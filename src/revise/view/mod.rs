//! The rules as things to look at and type in: the contents, grids and forms.

mod contents;
mod form;
mod grid;
mod parts;

pub(crate) use contents::Contents;
pub(crate) use form::Form;
pub(crate) use grid::Grid;

use super::{
    Manuscript, Place,
    edition::Edition,
    mentions,
    place::DOES,
    revision::{NUMBERS, operation},
    shape::{Shape, shape_at},
    typing::Typist,
    written::Written,
};
use crate::diagnostic::words;
use serde::Serialize;

/// The most options that a `per` field has a cell each for. Over more, it is one cell.
const MOST_MEMBERS: usize = 40;

/// The most options that an input lists. Among more, a name is typed and completed.
const MOST_CHOICES: usize = 60;

/// What is at one place.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Cell {
    pub text: String,
    /// What applies while it is empty.
    pub default: String,
    /// What the original has, if that differs. It is empty if the original has nothing.
    pub was: Option<String>,
    /// For a table, where its rows are.
    pub table: Option<Place>,
}

/// What suits a cell.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Input {
    pub kind: InputKind,
    /// What can be picked, for a flag or one of a few.
    pub choices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum InputKind {
    Number,
    Dice,
    Range,
    Flag,
    /// One of the choices.
    One,
    List,
    Text,
    Prose,
    Template,
    Formula,
    Table,
}

impl Input {
    /// Figures come before what takes more room, so that more of them are in view.
    fn is_wide(&self) -> bool {
        matches!(self.kind, InputKind::List | InputKind::Table | InputKind::Prose)
    }
}

/// A cell of a form.
#[derive(Debug, Serialize)]
pub(crate) struct Entry {
    pub place: Place,
    pub label: String,
    pub help: String,
    pub input: Input,
    pub cell: Cell,
    /// Where to ask for completions. For what is yet to be added, that is a place like the one that it will have.
    pub like: Place,
}

#[derive(Debug, Serialize)]
pub(crate) struct Link {
    pub place: Place,
    pub name: String,
}

/// A way to add something under a place.
#[derive(Debug, Serialize)]
pub(crate) struct Adder {
    pub under: Place,
    /// What is added, such as `effect`.
    pub noun: String,
    /// What to call the name that it needs, if it needs one.
    pub name: Option<&'static str>,
    /// Their places start from what is added.
    pub entries: Vec<Entry>,
    /// What it can be a copy of.
    pub originals: Vec<Link>,
}

/// Reads the cells of a manuscript beside those of its original.
struct Reader<'m> {
    manuscript: &'m Manuscript,
    now: &'m Edition,
    typist: Typist<'m>,
    original_typist: Typist<'m>,
}

impl<'m> Reader<'m> {
    fn new(manuscript: &'m Manuscript) -> Self {
        let now = manuscript.shown();
        Self {
            manuscript,
            now,
            typist: Typist::new(now.book()),
            original_typist: Typist::new(manuscript.original().book()),
        }
    }

    fn original(&self, place: &Place) -> Option<&'m Written> {
        self.manuscript.original().get(&self.manuscript.original_place(place))
    }

    fn is_added(&self, place: &Place) -> bool {
        self.original(place).is_none()
    }

    /// Whether a definition differs from the original's.
    fn is_changed(&self, place: &Place) -> bool {
        self.original(place) != self.now.get(place)
    }

    fn cell(&self, place: &Place, shape: &Shape) -> Cell {
        if place.key() == NUMBERS {
            return Cell { text: place.parent().key().into(), ..Cell::default() };
        }
        if place.key() == DOES {
            let text = operation(self.now.get(&place.parent())).unwrap_or_default();
            let was = operation(self.original(&place.parent())).filter(|was| *was != text);
            return Cell { text: text.into(), was: was.map(String::from), ..Cell::default() };
        }
        let written = self.now.get(place);
        let text = written.map_or(String::new(), |written| shown(&self.typist, written, shape));
        let default = if written.is_none() { self.default(place) } else { None };
        let table = match written.or(default) {
            _ if *shape != Shape::Table => None,
            Some(Written::Text(id)) => Some(Place::new(&["table", id])),
            Some(_) if written.is_none() => Some(default_place(place)),
            Some(_) | None => Some(place.clone()),
        };
        let default = match default {
            Some(default) => shown(&self.typist, default, shape),
            None if place.key() == "name" => words::title(place.parent().key()),
            None => String::new(),
        };
        Cell { was: self.was(place, written, &text), text, default, table }
    }

    fn was(&self, place: &Place, written: Option<&Written>, text: &str) -> Option<String> {
        let original = self.original(place);
        if original == written || self.is_added(&place.definition()) {
            return None;
        }
        let shape = shape_at(self.manuscript.original(), &self.manuscript.original_place(place));
        let was = original.map_or(String::new(), |original| shown(&self.original_typist, original, &shape));
        (was != text || shape == Shape::Table).then_some(was)
    }

    fn default(&self, place: &Place) -> Option<&'m Written> {
        self.now.field(place.first()?, place.get(2)?)?;
        self.now.get(&default_place(place))
    }

    fn input(&self, shape: &Shape) -> Input {
        let kind = match shape {
            Shape::Number => InputKind::Number,
            Shape::Dice => InputKind::Dice,
            Shape::Flag => InputKind::Flag,
            Shape::Range => InputKind::Range,
            Shape::Text | Shape::Name(_) | Shape::Setting => InputKind::Text,
            Shape::Prose => InputKind::Prose,
            Shape::Template => InputKind::Template,
            Shape::Formula => InputKind::Formula,
            Shape::One(_) | Shape::Word(_) => InputKind::One,
            Shape::List(_) => InputKind::List,
            Shape::Table => InputKind::Table,
        };
        let choices = if matches!(kind, InputKind::Flag | InputKind::One) {
            self.typist.choices(shape).take(MOST_CHOICES + 1).collect()
        } else {
            vec![]
        };
        if choices.len() > MOST_CHOICES {
            Input { kind: InputKind::Text, choices: vec![] }
        } else {
            Input { kind, choices }
        }
    }

    fn entry(&self, place: &Place, label: &str, help: &str) -> Entry {
        let shape = shape_at(self.now, place);
        let cell = self.cell(place, &shape);
        Entry {
            place: place.clone(),
            label: label.into(),
            help: help.into(),
            input: self.input(&shape),
            cell,
            like: place.clone(),
        }
    }

    /// An empty entry for a key of something that is yet to be added under a place.
    fn blank(&self, under: &Place, key: &str, label: &str) -> Entry {
        let like = under.join("#0").join(key);
        let input = self.input(&shape_at(self.now, &like));
        Entry { place: Place::parse(key), label: label.into(), help: String::new(), input, cell: Cell::default(), like }
    }

    fn link(&self, place: &Place) -> Link {
        Link { place: place.clone(), name: name_in(self.now, place) }
    }

    /// What the original has under a place, and this has not.
    fn removed(&self, under: &Place) -> Vec<Link> {
        let original = self.manuscript.original();
        let from = self.manuscript.original_place(under);
        let is_renamed = |place: &Place| place.len() == 2 && self.now.option(place).is_some();
        let keys = original.get(&from).into_iter().flat_map(Written::entries).map(|(key, _)| key);
        let gone = keys.filter(|key| self.now.get(&under.join(key)).is_none() && !is_renamed(&under.join(key)));
        gone.map(|key| Link { place: under.join(key), name: name_in(original, &from.join(key)) }).collect()
    }
}

fn default_place(cell: &Place) -> Place {
    Place::new(&["kind", &cell[0], "fields", &cell[2], "default"])
}

fn shown(typist: &Typist<'_>, written: &Written, shape: &Shape) -> String {
    match written.get("rows").and_then(Written::keys) {
        Some(rows) => words::counted(rows.len(), "row"),
        None => typist.show(written, shape),
    }
}

/// What to call the last key of a place.
fn name_in(edition: &Edition, place: &Place) -> String {
    let book = edition.book();
    let about = match place.words()[..] {
        [kind] => edition.kind(kind).map(|kind| &book[kind].about),
        [kind, _, field] if let Some(field) = edition.field(kind, field) => Some(&field.about),
        [kind, _, field, member]
            if let Some((members, _)) = edition.field(kind, field).and_then(|field| super::edition::per(&field.ty)) =>
        {
            edition.named(members, member).map(|member| &book[member].about)
        }
        _ => mentions::about(book, place),
    };
    let written = || edition.get(&place.join("name"))?.text().map(String::from);
    about.map(|about| about.name.clone()).or_else(written).unwrap_or_else(|| words::title(place.key()))
}

impl Manuscript {
    /// A place in words, such as `Dwarf, Level limit, Paladin`.
    pub fn describe(&self, place: &Place) -> String {
        let is_telling = |&length: &usize| {
            let key = &place[length - 1];
            (length > 1 || place.len() == 1)
                && !key.starts_with(['#', '='])
                && !["rows", "fields"].contains(&key.as_str())
        };
        let names = (1..=place.len()).filter(is_telling).map(|length| name_in(self.shown(), &place.start(length)));
        names.collect::<Vec<_>>().join(", ")
    }

    pub fn cell(&self, place: &Place) -> Cell {
        Reader::new(self).cell(place, &shape_at(self.shown(), place))
    }

    /// What a cell takes, for one in which a slip is read as a formula.
    pub fn takes(&self, place: &Place) -> Option<&'static str> {
        match shape_at(self.shown(), place) {
            Shape::Number => Some("This takes a number with no unit, or a formula that gives one."),
            Shape::Dice => Some("This takes dice, such as `2d6+1`, or a formula that gives them."),
            Shape::Range => Some("This takes a range, such as `3..18`, or a formula that gives one."),
            _ => None,
        }
    }

    pub fn has(&self, place: &Place) -> bool {
        self.shown().get(place).is_some()
    }
}
