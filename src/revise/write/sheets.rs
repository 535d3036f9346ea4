//! The spreadsheets of the game or overlay that is being edited.

use super::{
    Done,
    rows::{Rows, cell},
};
use crate::{
    diagnostic::{Diagnostic, Span, words},
    number::Interval,
    revise::{
        Manuscript, Place,
        edition::{OWN_LAYER, per},
        manuscript::plainly,
        refusal,
        shape::shape_at,
        text::{CsvText, Splice},
        typing::Typist,
        written::{Written, row_key},
    },
    sources::id_from,
    syntax::{document::Node, spreadsheet::is_in_spreadsheet},
};
use rustc_hash::FxHashMap;
use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    path::{Path, PathBuf},
};

pub(super) struct Sheets<'m> {
    manuscript: &'m Manuscript,
    typist: Typist<'m>,
    open: BTreeMap<PathBuf, CsvText>,
    /// The rows of the options that are new.
    added: FxHashMap<Place, Row>,
}

#[derive(Clone)]
struct Row {
    file: PathBuf,
    at: usize,
}

/// Where a node, or anything in it, is in one of the user's own spreadsheets.
fn own_cell(node: &Node) -> Option<&Span> {
    let is_own = node.layer == OWN_LAYER && is_in_spreadsheet(&node.span) && node.span.source.path.is_some();
    if is_own {
        Some(&node.span)
    } else {
        node.entries().filter(|(key, _)| *key != "rows").find_map(|(_, inner)| own_cell(inner))
    }
}

fn has_own_cell_in(node: &Node, file: &Path) -> bool {
    let is_here = node.layer == OWN_LAYER && is_in_spreadsheet(&node.span) && file_of(&node.span) == file;
    is_here || node.entries().any(|(_, inner)| has_own_cell_in(inner, file))
}

fn file_of(span: &Span) -> PathBuf {
    plainly(span.source.path.as_deref().unwrap_or(Path::new("")))
}

impl<'m> Sheets<'m> {
    pub fn new(manuscript: &'m Manuscript) -> Self {
        let typist = Typist::new(manuscript.now.book());
        Self { manuscript, typist, open: BTreeMap::new(), added: FxHashMap::default() }
    }

    pub fn texts(self) -> Vec<(PathBuf, String)> {
        self.open.into_iter().map(|(path, sheet)| (path, sheet.text())).collect()
    }

    fn sheet(&mut self, file: &Path) -> Result<&mut CsvText, Diagnostic> {
        Ok(match self.open.entry(file.into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(CsvText::new(&self.manuscript.source(file).ok_or_else(refusal::by_hand)?)?)
            }
        })
    }

    fn node(&self, path: &[String]) -> Option<&'m Node> {
        path.iter().try_fold(&self.manuscript.now.root, |node, key| node.get(key))
    }

    fn cell_of(&self, option: &Place) -> Option<&'m Span> {
        self.manuscript.now.kind(option.first()?)?;
        own_cell(self.node(&option.definition())?)
    }

    pub fn has_row(&self, option: &Place) -> bool {
        self.added.contains_key(option) || self.cell_of(option).is_some()
    }

    fn row_at(&mut self, span: &Span) -> Result<Row, Diagnostic> {
        let file = file_of(span);
        Ok(Row { at: self.sheet(&file)?.row_at(span.range().start), file })
    }

    /// The row of the option that a place is in.
    fn row(&mut self, place: &Place) -> Result<Option<Row>, Diagnostic> {
        match self.added.get(&place.definition()) {
            Some(row) => Ok(Some(row.clone())),
            None => self.cell_of(place).map(|span| self.row_at(span)).transpose(),
        }
    }

    /// The files that hold options of a kind.
    fn files_of(&self, kind: &str) -> BTreeSet<PathBuf> {
        let options = self.manuscript.now.kind(kind).and(self.node(&[kind.into()])).into_iter().flat_map(Node::entries);
        options.filter_map(|(_, option)| own_cell(option)).map(file_of).collect()
    }

    /// Says whether the keys of a new option, or the entries of a `per` field, can go in a row. A new option gets one.
    pub fn makes_room(&mut self, place: &Place) -> Result<bool, Diagnostic> {
        if place.len() != 2 {
            let is_per = self.manuscript.now.type_at(place).and_then(per).is_some();
            return Ok(is_per && self.has_row(&place.definition()));
        }
        let Some(file) = self.files_of(&place[0]).pop_last() else { return Ok(false) };
        let row = Row { at: self.sheet(&file)?.add_row(), file };
        self.added.insert(place.clone(), row.clone());
        if let Some(&column) = self.columns(&row.file, &place.join("id"))?.first() {
            self.sheet(&row.file)?.set(row.at, column, place.key());
        }
        Ok(true)
    }

    /// The columns of a field, or of one entry of a `per` field.
    fn columns(&mut self, file: &Path, place: &Place) -> Result<Vec<usize>, Diagnostic> {
        let edition = &self.manuscript.now;
        let [kind, _, key, member @ ..] = &place[..] else { return Ok(vec![]) };
        let field = edition.field(kind, key);
        let label = field.map(|field| &field.about.name).or((key == "name").then_some(kind));
        let is_field = |text: &str| {
            let text = words::loose(text);
            let is_label =
                label.is_some_and(|label| words::loose(label) == text) && edition.field(kind, &text).is_none();
            text == *key || is_label
        };
        let members = field.and_then(|field| per(&field.ty)).map(|(members, _)| members);
        let heads = |heading: &str| match (heading.split_once('.'), members, member) {
            (Some((field, _)), Some(_), []) => is_field(field),
            (Some((field, own)), Some(members), [member]) => {
                is_field(field) && edition.named(members, own) == edition.named(members, member)
            }
            (_, None, []) => is_field(heading),
            _ => false,
        };
        let headings = &self.sheet(file)?.headings;
        Ok((0..headings.len()).filter(|&at| heads(&headings[at])).collect())
    }

    fn put(&mut self, row: &Row, place: &Place, text: &str) -> Done {
        let known = self.columns(&row.file, place)?.pop();
        let sheet = self.sheet(&row.file)?;
        let column = known.unwrap_or_else(|| sheet.add_column(&place[2..].join(".")));
        sheet.set(row.at, column, text);
        Ok(())
    }

    /// What a cell must hold, unless that does not fit in one.
    fn text(&mut self, file: &Path, place: &Place, new: &Written) -> Result<Option<String>, Diagnostic> {
        let text = self.typist.for_cell(new, &shape_at(&self.manuscript.now, place).form());
        let has_comma = matches!(new, Written::Number(_)) && self.sheet(file)?.has_decimal_commas();
        Ok(text.map(|text| if has_comma { text.replace('.', ",") } else { text }))
    }

    /// Says whether the place is a cell, and what is new fits in it.
    pub fn set(&mut self, place: &Place, new: &Written) -> Result<bool, Diagnostic> {
        let Some(row) = self.row(place)? else { return Ok(false) };
        let has_column = !self.columns(&row.file, place)?.is_empty();
        let is_field = place.len() <= 4 && self.manuscript.now.type_at(place).is_some();
        if !(has_column || is_field || matches!(place.words()[2..], ["name" | "description"])) {
            return Ok(false);
        }
        let Some(text) = self.text(&row.file, place, new)? else { return Ok(false) };
        if place[2] == "name" && id_from(&text) != place[1] {
            self.keep_id(&row, place)?;
        }
        self.put(&row, place, &text)?;
        Ok(true)
    }

    /// Without an `id` column a row's id follows from its name, so a change of name needs one.
    fn keep_id(&mut self, row: &Row, place: &Place) -> Done {
        self.put(row, &place.definition().join("id"), &place[1])
    }

    pub fn set_id(&mut self, option: &Place, id: &str) -> Done {
        self.row(option)?.map_or(Ok(()), |row| self.put(&row, &option.join("id"), id))
    }

    /// Empties the cells of a place, or takes out the row of an option.
    pub fn clear(&mut self, place: &Place) -> Done {
        let Some(row) = self.row(place)? else { return Ok(()) };
        match place.words()[2..] {
            [] => self.sheet(&row.file)?.remove_row(row.at),
            ["name"] => self.keep_id(&row, place)?,
            _ => {}
        }
        for column in self.columns(&row.file, place)? {
            self.sheet(&row.file)?.set(row.at, column, "");
        }
        Ok(())
    }

    pub fn remove_field(&mut self, kind: &str, field: &str) -> Done {
        for file in self.files_of(kind) {
            for column in self.columns(&file, &Place::new(&[kind, "", field]))?.into_iter().rev() {
                self.sheet(&file)?.remove_column(column);
            }
        }
        Ok(())
    }

    pub fn rename_field(&mut self, kind: &str, field: &str, new: &str) -> Done {
        let is_per = self.manuscript.now.field(kind, field).and_then(|field| per(&field.ty)).is_some();
        for file in self.files_of(kind) {
            for column in self.columns(&file, &Place::new(&[kind, "", field]))? {
                let sheet = self.sheet(&file)?;
                let heading = match sheet.headings[column].split_once('.') {
                    Some((_, member)) if is_per => format!("{new}.{member}"),
                    _ => new.into(),
                };
                sheet.set_heading(column, &heading);
            }
        }
        Ok(())
    }

    /// A file of what an overlay extends is left alone.
    pub fn splice(&mut self, file: &Path, splices: Vec<Splice>) -> Done {
        if has_own_cell_in(&self.manuscript.now.root, file) {
            self.sheet(file)?.splice(splices);
        }
        Ok(())
    }

    /// Changes the rows of a table that comes from a spreadsheet. A row that is new takes the line of one that goes.
    pub fn set_rows(&mut self, table: &Place, now: &Rows, wanted: &Rows) -> Done {
        let written = self.node(&table.join("rows")).into_iter().flat_map(Node::entries);
        let lines: BTreeMap<_, _> = written.filter_map(|(key, row)| Some((Interval::parse(key)?, &row.key))).collect();
        let last_file = lines.values().last().map(|span| file_of(span)).ok_or_else(refusal::by_hand)?;
        let mut spare = lines.iter().filter(|(range, _)| wanted.iter().all(|(kept, _)| kept != *range));
        for new @ (range, _) in wanted.iter().filter(|row| !now.contains(row)) {
            let row = match lines.get(range).or_else(|| spare.next().map(|(_, span)| span)) {
                Some(span) => self.row_at(span)?,
                None => Row { at: self.sheet(&last_file)?.add_row(), file: last_file.clone() },
            };
            self.set_row(table, &row, now.iter().find(|(old, _)| old == range).map(|(_, old)| old), new)?;
        }
        for (_, span) in spare {
            let row = self.row_at(span)?;
            self.sheet(&row.file)?.remove_row(row.at);
        }
        Ok(())
    }

    fn set_row(&mut self, table: &Place, row: &Row, old: Option<&Written>, (range, new): &(Interval, Written)) -> Done {
        let columns: Vec<_> = self.manuscript.now.columns(table).iter().map(|(id, _)| id.as_str()).collect();
        let headings = self.sheet(&row.file)?.headings.clone();
        let column_of = |heading: &String| columns.iter().position(|id| *id == id_from(heading));
        let mut shown = (0..headings.len()).filter(|&at| !headings[at].starts_with('#'));
        let key = shown.clone().find(|&at| column_of(&headings[at]).is_none()).unwrap_or(0);
        if old.is_none() {
            // Spreadsheet programs would make a date of `1-3`.
            let numbers = if range.low < 0 { row_key(*range) } else { row_key(*range).replace('-', "..") };
            self.sheet(&row.file)?.set(row.at, key, &numbers);
        }
        let place = table.join("rows").join(&row_key(*range));
        let mut cells = Vec::new();
        if columns.is_empty() {
            cells.extend(shown.find(|&at| at != key).map(|at| (at, place.clone(), new)));
        }
        for (at, column) in headings.iter().enumerate().filter_map(|(at, heading)| Some((at, column_of(heading)?))) {
            let changed =
                cell(new, &columns, column).filter(|new| old.and_then(|old| cell(old, &columns, column)) != Some(new));
            cells.extend(changed.map(|new| (at, place.join(columns[column]), new)));
        }
        for (at, place, new) in cells {
            let text = self.text(&row.file, &place, new)?.ok_or_else(refusal::by_hand)?;
            self.sheet(&row.file)?.set(row.at, at, &text);
        }
        Ok(())
    }
}
