//! A block of cells from a spreadsheet, laid over a grid.

use super::{Edit, Place};

pub(crate) struct Paste {
    pub edit: Edit,
    /// How many cells that are not empty fall beyond the grid.
    pub left_over: usize,
}

impl Paste {
    /// `rows` and `columns` are the grid's, from the cell where the block starts. Tabs part the block's cells.
    pub fn of(block: &str, rows: &[&str], columns: &[&str]) -> Self {
        let mut cells = Vec::new();
        let mut left_over = 0;
        for (down, line) in lines(block).into_iter().enumerate() {
            for (across, text) in cells_of(&line).into_iter().enumerate() {
                match rows.get(down).zip(columns.get(across)) {
                    Some((row, column)) => cells.push((Place::parse(row).join(column), text)),
                    None => left_over += usize::from(!text.trim().is_empty()),
                }
            }
        }
        Self { edit: Edit::Set(cells), left_over }
    }
}

/// A CSV reader would pass over an empty line, which here is an empty cell. A line break in quotes ends no line.
fn lines(block: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut is_in_quotes = false;
    for line in block.lines() {
        match lines.last_mut() {
            Some(last) if is_in_quotes => *last += &format!("\n{line}"),
            _ => lines.push(line.into()),
        }
        for cell in line.split('\t') {
            if is_in_quotes || cell.starts_with('"') {
                is_in_quotes ^= cell.matches('"').count() % 2 == 1;
            }
        }
    }
    lines
}

fn cells_of(line: &str) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').has_headers(false).from_reader(line.as_bytes());
    reader.records().flatten().next().map_or(vec![String::new()], |record| record.iter().map(String::from).collect())
}
