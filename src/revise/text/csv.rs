//! A spreadsheet that is being changed. Every cell is kept as it was typed, quotes and all, until it is set.

use super::{Splice, line_ending};
use crate::{
    diagnostic::{Diagnostic, Source},
    syntax::spreadsheet::Spreadsheet,
};
use csv_core::{ReadFieldResult, ReaderBuilder};
use std::sync::Arc;

pub(in crate::revise) struct CsvText {
    /// A row keeps its position when others are added or removed.
    rows: Vec<Row>,
    header: usize,
    /// Without quotes.
    pub headings: Vec<String>,
    separator: char,
    ending: &'static str,
    /// The line endings after the last row.
    tail: String,
}

#[derive(Default)]
struct Row {
    /// The line endings before it.
    lead: String,
    cells: Vec<Cell>,
    is_removed: bool,
}

#[derive(Clone)]
struct Cell {
    /// Where it was in the text that was read.
    start: usize,
    typed: String,
}

const EMPTY: Cell = Cell { start: usize::MAX, typed: String::new() };

impl CsvText {
    pub fn new(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let sheet = Spreadsheet::parse(source)?;
        let text = &source.text;
        let body = text.trim_end_matches(['\r', '\n']);
        let mut csv = Self {
            rows: split(body, sheet.separator),
            header: 0,
            headings: sheet.header.0.iter().map(|cell| cell.text.clone()).collect(),
            separator: sheet.separator.into(),
            ending: if text.contains('\r') && !text.contains('\n') { "\r" } else { line_ending(text) },
            tail: text[body.len()..].into(),
        };
        csv.header = csv.row_at(sheet.header.span().range().end);
        Ok(csv)
    }

    /// The row that an offset was in when the text was read.
    pub fn row_at(&self, offset: usize) -> usize {
        self.rows.iter().rposition(|row| row.cells[0].start <= offset).unwrap_or(0)
    }

    /// Whether its numbers are written as `0,5`.
    pub fn has_decimal_commas(&self) -> bool {
        let is_decimal = |cell: &Cell| {
            let parts = cell.typed.trim().split_once(',');
            parts.is_some_and(|(whole, rest)| {
                whole.parse::<i64>().is_ok() && rest.parse::<u64>().is_ok() && rest.len() != 3
            })
        };
        self.separator == ';' && self.rows.iter().flat_map(|row| &row.cells).any(is_decimal)
    }

    /// Replaces some bytes of the text that was read. They must lie within cells, and need no quotes.
    pub fn splice(&mut self, mut splices: Vec<Splice>) {
        splices.sort_by_key(|splice| splice.range.start);
        for Splice { range, text } in splices.into_iter().rev() {
            let row = self.row_at(range.start);
            if let Some(cell) = self.rows[row].cells.iter_mut().rfind(|cell| cell.start <= range.start) {
                cell.typed.replace_range(range.start - cell.start..range.end - cell.start, &text);
            }
        }
    }

    pub fn set(&mut self, row: usize, column: usize, text: &str) {
        let needs_quotes = text.contains([self.separator, '"', '\n']);
        let cells = &mut self.rows[row].cells;
        if column >= cells.len() && !text.is_empty() {
            cells.resize(column + 1, EMPTY);
        }
        if let Some(cell) = cells.get_mut(column) {
            cell.typed = if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.into() };
        }
    }

    pub fn set_heading(&mut self, column: usize, heading: &str) {
        self.set(self.header, column, heading);
        self.headings[column] = heading.into();
    }

    /// Rows that were as wide as the headings stay so.
    pub fn add_column(&mut self, heading: &str) -> usize {
        let column = self.headings.len();
        for row in self.rows[self.header..].iter_mut().filter(|row| row.cells.len() == column) {
            row.cells.push(EMPTY);
        }
        self.headings.push(String::new());
        self.set_heading(column, heading);
        column
    }

    pub fn remove_column(&mut self, column: usize) {
        for row in self.rows[self.header..].iter_mut().filter(|row| row.cells.len() > column.max(1)) {
            let start = row.cells.remove(column).start;
            row.cells[0].start = row.cells[0].start.min(start);
        }
        self.headings.remove(column);
    }

    pub fn add_row(&mut self) -> usize {
        self.rows.push(Row { lead: self.ending.into(), cells: vec![EMPTY; self.headings.len()], is_removed: false });
        self.rows.len() - 1
    }

    pub fn remove_row(&mut self, row: usize) {
        self.rows[row].is_removed = true;
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for row in self.rows.iter().filter(|row| !row.is_removed) {
            let cells: Vec<_> = row.cells.iter().map(|cell| cell.typed.as_str()).collect();
            text += &row.lead;
            text += &cells.join(&self.separator.to_string());
        }
        text + &self.tail
    }
}

fn split(text: &str, separator: u8) -> Vec<Row> {
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let mut unquoted = vec![0; text.len() + 1];
    let mut rows = Vec::new();
    let mut row = Row::default();
    let mut start = 0;
    let mut end = 0;
    loop {
        let (result, read, _) = reader.read_field(&text.as_bytes()[end..], &mut unquoted);
        end += read;
        let ends_row = match result {
            ReadFieldResult::Field { record_end } => record_end,
            ReadFieldResult::InputEmpty => continue,
            ReadFieldResult::OutputFull | ReadFieldResult::End => return rows,
        };
        // What was read ends with a separator or a line ending, unless the text has run out.
        let cell_end = end - read.min(1);
        let typed = text[start..cell_end].trim_start_matches(['\r', '\n']);
        row.lead += &text[start..cell_end - typed.len()];
        row.cells.push(Cell { start: cell_end - typed.len(), typed: typed.into() });
        start = if ends_row { cell_end } else { end };
        if ends_row {
            rows.push(std::mem::take(&mut row));
        }
    }
}
