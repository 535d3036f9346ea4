//! A CSV file as headings and rows of cells, each of which knows where it was written.

mod cells;
mod numbers;

pub(crate) use cells::{CellReader, Form, with_advice_for_cells};

use crate::{
    diagnostic::{Code, Diagnostic, Source, Span, is_plain, printable, words},
    limits,
    number::Interval,
};
use csv_core::{ReadFieldResult, ReaderBuilder};
use std::{cmp::Reverse, ops::Range, path::Path, sync::Arc};

const SEPARATORS: [u8; 3] = *b",;\t";
/// How many rows are read with each separator, to see which one the file uses.
const SAMPLE: usize = 20;

pub(crate) fn is_csv(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["csv", "tsv"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub(crate) fn is_in_spreadsheet(span: &Span) -> bool {
    !span.source.name.ends_with(".toml") && is_csv(Path::new(&span.source.name))
}

#[derive(Clone)]
pub(crate) struct Cell {
    /// Without quotes, or spaces at its ends.
    pub text: String,
    pub span: Span,
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Some bytes of the text, without spaces at their ends.
    pub fn part(&self, range: Range<usize>) -> Self {
        let start = range.end - self.text[range.clone()].trim_start().len();
        let text = self.text[range].trim();
        let mut span = self.span.clone();
        if span.text().len() == self.text.len() {
            let start = span.range().start + start;
            span = Span::new(&span.source, start..start + text.len());
        }
        Self { text: text.into(), span }
    }
}

/// It has at least one cell, and its last is not empty.
pub(crate) struct Row(pub Vec<Cell>);

impl Row {
    /// The cell in a column, unless it is empty.
    pub fn get(&self, column: usize) -> Option<&Cell> {
        self.0.get(column).filter(|cell| !cell.is_empty())
    }

    pub fn filled(&self) -> impl Iterator<Item = (usize, &Cell)> {
        self.0.iter().enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn span(&self) -> Span {
        self.0[0].span.to(&self.0[self.0.len() - 1].span)
    }

    fn names_options(&self) -> bool {
        self.0.iter().any(|cell| ["id", "name"].contains(&words::loose(&cell.text).as_str()))
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.0.iter().map(|cell| &cell.text).eq(other.0.iter().map(|cell| &cell.text))
    }
}

pub(crate) struct Spreadsheet {
    pub header: Row,
    /// Without the empty ones.
    pub rows: Vec<Row>,
    pub separator: u8,
}

impl Spreadsheet {
    pub fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let source = &with_line_feeds(source);
        let (separator, start) = stated_separator(&source.text).unwrap_or_else(|| (likely_separator(source), 0));
        let mut rows = read_rows(source, start, separator, usize::MAX)?;
        if rows.is_empty() {
            let error = Diagnostic::new(Code::MissingEntry, format!("`{}` is empty", source.name));
            return Err(error.at(&Span::new(source, 0..0)).help("put the headings of the columns in its first row"));
        }
        rows.drain(..header_position(&rows));
        let header = rows.remove(0);
        // A table that was pasted from several pages has its headings on each.
        rows.retain(|row| !row.is_same_as(&header));
        Ok(Self { header, rows, separator })
    }

    /// The error for a row that has a cell under no heading. Its other cells may then be in the wrong columns too.
    pub fn check_width(&self, row: &Row, unheaded: Option<usize>) -> Result<(), Diagnostic> {
        let is_stray = |column: usize| self.header.get(column).is_none() && Some(column) != unheaded;
        let Some((column, cell)) = row.filled().find(|(column, _)| is_stray(*column)) else { return Ok(()) };
        let width = self.header.0.len();
        if column < width {
            let error = Diagnostic::new(Code::MissingKey, "this cell's column has no heading").at(&cell.span);
            return Err(error.help("give the column a heading; one that starts with `#` is passed over"));
        }
        let message =
            format!("this row has {} cells, but there are only {}", row.0.len(), words::counted(width, "heading"));
        let separator = match self.separator {
            b',' => "a comma",
            b';' => "a semicolon",
            _ => "the separator",
        };
        Err(Diagnostic::new(Code::WrongType, message)
            .label(&cell.span, "this is under no heading")
            .help(format!("put double quotes around a cell that has {separator} in it, or add a heading")))
    }
}

/// Excel for the Mac ends its lines with a carriage return alone, and places count line feeds.
fn with_line_feeds(source: &Arc<Source>) -> Arc<Source> {
    if source.text.contains('\n') {
        return source.clone();
    }
    Source::new(&source.name, source.path.clone(), source.text.replace('\r', "\n"))
}

/// What a first line such as `sep=;` says, and where the next line starts.
fn stated_separator(text: &str) -> Option<(u8, usize)> {
    let line = text.split_inclusive('\n').next()?;
    let (key, rest) = line.trim_start_matches('"').split_once('=')?;
    let separator = rest.bytes().next().filter(|byte| byte.is_ascii_punctuation() || *byte == b'\t')?;
    key.eq_ignore_ascii_case("sep").then_some((separator, line.len()))
}

/// The one that gives a header that makes sense; failing that the earliest header, and then the widest.
fn likely_separator(source: &Arc<Source>) -> u8 {
    let merit = |separator: &u8| {
        let rows = read_rows(source, 0, *separator, SAMPLE).or_else(|_| read_rows(source, 0, *separator, 1)).ok()?;
        let at = header_position(&rows);
        let header = rows.get(at)?;
        let is_split = header.0.len() > 1;
        let has_keys = rows.get(at + 1).is_some_and(|row| Interval::parse(&row.0[0].text).is_some());
        Some((header.names_options() || (is_split && has_keys), is_split, Reverse(at), header.0.len()))
    };
    // Most files start with a line that leaves no doubt.
    let first_line = source.text.lines().next().unwrap_or_default().as_bytes();
    let used: Vec<_> = SEPARATORS.into_iter().filter(|separator| first_line.contains(separator)).collect();
    if let [only] = used[..]
        && first_line.split(|&byte| byte == only).any(|heading| heading == b"name" || heading == b"id")
    {
        return only;
    }
    SEPARATORS.into_iter().rev().max_by_key(merit).unwrap_or(b',')
}

/// Rows of one cell above the header are a title.
fn header_position(rows: &[Row]) -> usize {
    rows.iter().take(SAMPLE).position(|row| row.filled().count() > 1 || row.names_options()).unwrap_or(0)
}

fn read_rows(source: &Arc<Source>, mut start: usize, separator: u8, most: usize) -> Result<Vec<Row>, Diagnostic> {
    let bytes = source.text.as_bytes();
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let mut unquoted = vec![0; bytes.len() + 1];
    let mut rows = Vec::new();
    let mut cells: Vec<Cell> = Vec::new();
    let mut end = start;
    let mut length = 0;
    let mut count = 0;
    while rows.len() < most {
        let (result, read, written) = reader.read_field(&bytes[end..], &mut unquoted[length..]);
        end += read;
        length += written;
        let record_end = match result {
            ReadFieldResult::Field { record_end } => record_end,
            ReadFieldResult::InputEmpty => continue,
            ReadFieldResult::OutputFull | ReadFieldResult::End => break,
        };
        let written = Span::new(source, start..end - usize::from(!record_end));
        count += 1;
        if count > limits::FILE_ENTRIES {
            return Err(Diagnostic::limit("cells in one file", limits::FILE_ENTRIES).at(&written));
        }
        cells.push(cell(&written, &String::from_utf8_lossy(&unquoted[..length]))?);
        start = end;
        length = 0;
        if record_end {
            cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
            if !cells.is_empty() {
                rows.push(Row(std::mem::take(&mut cells)));
            }
        }
    }
    Ok(rows)
}

fn trimmed(span: &Span) -> Span {
    let start = span.range().end - span.text().trim_start().len();
    Span::new(&span.source, start..start + span.text().trim().len())
}

fn cell(written: &Span, unquoted: &str) -> Result<Cell, Diagnostic> {
    let mut span = trimmed(written);
    let raw = span.text();
    let Range { start, end } = span.range();
    let mut text = raw;
    if written.text().trim_start_matches(['\r', '\n']).starts_with('"') {
        let is_closed = raw.matches('"').count().is_multiple_of(2);
        if !is_closed || (!raw.ends_with('"') && raw.contains('\n')) {
            return Err(Diagnostic::new(Code::CsvSyntax, "this quotation mark is never closed")
                .at(&Span::new(&span.source, start..start + 1))
                .help("end the cell with another `\"`; inside such a cell, write a quotation mark twice"));
        }
        if raw.ends_with('"') {
            text = unquoted.trim();
        }
    } else if let Some(inner) = raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        text = inner.trim();
    }
    let is_quoted = text.len() < raw.len();
    let text = if is_plain(text) { text.to_owned() } else { printable(&text.replace("\r\n", "\n")) };
    if is_quoted {
        span = trimmed(&Span::new(&span.source, start + 1..end - 1));
    }
    Ok(Cell { text, span })
}
