//! What an edit wants some definitions to say, before any thought of the files.

use super::{
    Manuscript, Place,
    edition::Edition,
    place::{DOES, OPERATIONS},
    refusal,
    shape::shape_at,
    typing::Typist,
    written::{Written, row_key},
};
use crate::{
    diagnostic::{Code, Diagnostic, Span, words},
    number::Interval,
    syntax::document::interval,
};
use indexmap::IndexMap;

/// The last key of the place of a row's numbers.
pub(super) const NUMBERS: &str = "=";

pub(super) struct Revision<'m> {
    pub manuscript: &'m Manuscript,
    pub typist: Typist<'m>,
    /// Each definition that is touched, whole. One that is to go has nothing.
    pub wanted: IndexMap<Place, Option<Written>>,
    /// What is to go from the tests, which are no definitions.
    pub untested: Vec<Place>,
    /// The cells that were typed in, each with what it should then show.
    typed: IndexMap<Place, String>,
    /// The rows whose numbers were typed over.
    renumbered: Vec<(Place, Option<Interval>)>,
}

impl<'m> Revision<'m> {
    pub fn new(manuscript: &'m Manuscript) -> Self {
        let typist = Typist::new(manuscript.now.book());
        Self {
            manuscript,
            typist,
            wanted: IndexMap::new(),
            untested: vec![],
            typed: IndexMap::new(),
            renumbered: vec![],
        }
    }

    pub fn edition(&self) -> &'m Edition {
        &self.manuscript.now
    }

    fn definition(&self, place: &Place) -> Option<&Written> {
        let definition = place.definition();
        self.wanted.get(&definition).map_or_else(|| self.edition().get(&definition), Option::as_ref)
    }

    /// The keys of a place inside its definition, as they are spelt there.
    fn spelt(&self, place: &Place) -> Vec<String> {
        let mut here = self.definition(place);
        let mut keys = Vec::new();
        for depth in place.definition().len()..place.len() {
            let key = self.edition().spelling(&place[..depth], here, &place[depth]);
            here = here.and_then(|here| here.get(&key));
            keys.push(key);
        }
        keys
    }

    pub fn get(&self, place: &Place) -> Option<&Written> {
        let owner = place.parent();
        if owner.shorthand() == Some(place.key()) && self.get(&owner)?.text().is_some() {
            return self.get(&owner);
        }
        self.definition(place)?.at(&self.spelt(place))
    }

    pub fn options_of(&self, kind: &str) -> Vec<Place> {
        let options = self.edition().document.get(kind).into_iter().flat_map(Written::entries);
        options.map(|(id, _)| Place::new(&[kind, id])).collect()
    }

    pub fn put(&mut self, place: &Place, new: Option<Written>) {
        if self.get(place) == new.as_ref() {
            return;
        }
        let owner = place.parent();
        if let Some(short) = owner.shorthand() {
            return self.put_in_shorthand(place, short, new);
        }
        self.split_row(place);
        let keys = self.spelt(place);
        let mut definition = self.definition(place).cloned();
        match keys[..] {
            [] => definition = new,
            _ => definition.get_or_insert_with(Written::empty).put(&keys, new),
        }
        self.wanted.insert(place.definition(), definition);
    }

    /// `"alert"` is short for `{ id = "alert" }`, and is written whenever there is no more to say.
    fn put_in_shorthand(&mut self, place: &Place, short: &str, new: Option<Written>) {
        let owner = place.parent();
        let mut keys = match self.get(&owner) {
            Some(text @ Written::Text(_)) => Written::table([(short, text.clone())]),
            other => other.cloned().unwrap_or_else(Written::empty),
        };
        keys.put(&[place.key()], new);
        let only = keys.get(short).filter(|only| only.text().is_some() && keys.entries().count() == 1);
        self.put(&owner, Some(only.unwrap_or(&keys).clone()));
    }

    /// Gives the numbers of a place a row of their own, if they are only a part of one.
    fn split_row(&mut self, place: &Place) {
        let Some(depth) = place.iter().skip(2).position(|key| key == "rows").map(|at| at + 2) else { return };
        let Some(range) = place.get(depth + 1).and_then(|key| Interval::parse(key)) else { return };
        let rows = self.get(&place.start(depth + 1));
        if rows.is_some_and(|rows| rows.get(&row_key(range)).is_none())
            && let Some(row) = self.get(&place.start(depth + 2)).cloned()
        {
            self.put_row(&place.start(depth), range, row);
        }
    }

    /// Puts a row in a table. The rows that it overlaps give way.
    pub fn put_row(&mut self, table: &Place, range: Interval, row: Written) {
        let mut rows = vec![(range, row)];
        for (old, row) in self.get(table).and_then(Written::rows).unwrap_or_default() {
            if old.low < range.low {
                rows.push((Interval { high: old.high.min(range.low - 1), ..old }, row.clone()));
            }
            if old.high > range.high {
                rows.push((Interval { low: old.low.max(range.high + 1), ..old }, row));
            }
        }
        self.put(&table.join("rows"), Some(Written::of_rows(rows)));
    }

    pub fn type_in(&mut self, place: &Place, text: &str) -> Result<(), Diagnostic> {
        if place.key() == NUMBERS {
            let range = if text.trim().is_empty() { None } else { Some(numbers(text)?) };
            self.renumbered.push((place.parent(), range));
            return Ok(());
        }
        if place.key() == DOES && place.parent().is_effect() {
            return self.change_operation(&place.parent(), text);
        }
        let shape = shape_at(self.edition(), place);
        let show =
            |written: Option<&Written>| written.map_or(String::new(), |written| self.typist.show(written, &shape));
        let old = self.get(place);
        if show(old) == text.trim() {
            return Ok(());
        }
        let new = self.typist.read(text, &shape)?.map(|new| self.typist.keeping_spellings(new, old, &shape));
        let new = if is_in_row(place) { Some(new.map_or_else(|| nothing_in_row(place), Ok)?) } else { new };
        let shown = show(new.as_ref());
        // What is typed back to how it was is also spelt as it was.
        let original = self.manuscript.original().get(&self.manuscript.original_place(place));
        let new = if original.is_some() && show(original) == shown { original.cloned() } else { new };
        self.typed.insert(place.clone(), shown);
        self.put(place, new);
        Ok(())
    }

    fn change_operation(&mut self, effect: &Place, text: &str) -> Result<(), Diagnostic> {
        let new = words::loose(text);
        if !OPERATIONS.contains(&new.as_str()) {
            let error = Diagnostic::new(Code::UnknownKey, format!("an effect cannot `{text}`"));
            return Err(error.suggest(text, OPERATIONS.iter().copied()));
        }
        let old = effect.join(operation(self.get(effect)).unwrap_or(&new));
        let amount = self.get(&old).cloned().unwrap_or(Written::Number(0.into()));
        self.put(&old, None);
        self.put(&effect.join(&new), Some(amount));
        Ok(())
    }

    /// Moves the rows whose numbers were typed over. They move last and all at once, so that a block can be pasted.
    pub fn renumber_rows(&mut self) -> Result<(), Diagnostic> {
        let mut moving = Vec::new();
        for (place, range) in std::mem::take(&mut self.renumbered) {
            let row = self.get(&place).cloned().ok_or_else(|| refusal::nothing_at(&place))?;
            self.put(&place, None);
            self.typed.retain(|cell, _| !cell.starts_with(&place.parent()));
            moving.extend(range.map(|range| (place.parent().parent(), range, row)));
        }
        for (table, range, row) in moving {
            self.put_row(&table, range, row);
        }
        Ok(())
    }

    /// Whether an edition has what was asked for.
    pub fn is_in(&self, edition: &Edition) -> bool {
        let typist = Typist::new(edition.book());
        let shows = |place: &Place| edition.get(place).map(|written| typist.show(written, &shape_at(edition, place)));
        self.wanted.iter().all(|(place, wanted)| edition.get(place).is_some() == wanted.is_some())
            && self.typed.iter().all(|(place, text)| shows(place).unwrap_or_default() == *text)
    }
}

/// The key that says what an effect does.
pub(super) fn operation(effect: Option<&Written>) -> Option<&'static str> {
    OPERATIONS.iter().copied().find(|key| effect.is_some_and(|effect| effect.get(key).is_some()))
}

/// The numbers of a row, as they were typed.
pub(super) fn numbers(text: &str) -> Result<Interval, Diagnostic> {
    interval(text, &Span::of_text("the cell", text)).map_err(|error| error.or_help("write `7`, `4-5`, `18+` or `..3`"))
}

fn is_in_row(place: &Place) -> bool {
    matches!(place.words()[..], [_, _, .., "rows", _] | [_, _, .., "rows", _, _])
}

/// A row cannot leave a cell out. A row of one cell can give nothing.
fn nothing_in_row(place: &Place) -> Result<Written, Diagnostic> {
    if place.parent().key() == "rows" {
        return Ok(Written::List(vec![]));
    }
    Err(Diagnostic::new(Code::MissingEntry, format!("every row needs its `{}`", place.key()))
        .help("type 0 if it has none, or remove the whole row"))
}
