//! A block of cells from a spreadsheet, laid over a grid.

use super::{Edit, Grid, Place, edit::Typed};
use crate::{
    diagnostic::{Code, Diagnostic, words},
    limits,
    sources::id_from,
};
use rustc_hash::FxHashMap;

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

    /// Whole rows, each starting with its name or its numbers. Those that the grid has are changed, and the rest added.
    /// The columns are in the grid's order, unless the first line has their headings.
    pub fn of_rows(block: &str, grid: &Grid) -> Result<Self, Diagnostic> {
        let mut rows: Vec<_> = lines(block).iter().map(|line| cells_of(line)).collect();
        rows.retain(|row| row.iter().any(|text| !text.trim().is_empty()));
        if rows.iter().map(Vec::len).sum::<usize>() > limits::PASTED_CELLS {
            return Err(Diagnostic::limit("cells in one change", limits::PASTED_CELLS));
        }
        let mut columns: Vec<_> = grid.columns.iter().map(|column| Place::parse(&column.keys)).collect();
        let numbers = grid.is_table.then(|| columns.remove(0));
        if rows.first().is_some_and(|first| words::loose(&first[0]) == words::loose(&grid.corner)) {
            columns =
                rows.remove(0)[1..].iter().map(|heading| grid.column_headed(heading)).collect::<Result<_, _>>()?;
        }
        let known: FxHashMap<_, _> =
            grid.rows.iter().flat_map(|row| [(id_from(&row.name), row), (row.place.key().into(), row)]).collect();
        let mut changed = Vec::new();
        let mut added = Vec::new();
        let mut left_over = 0;
        for mut row in rows {
            let name = row.remove(0);
            left_over += row.iter().skip(columns.len()).filter(|text| !text.trim().is_empty()).count();
            let mut cells: Vec<Typed> = columns.iter().cloned().zip(row).collect();
            match (&numbers, known.get(&id_from(&name))) {
                (None, Some(old)) => {
                    changed.extend(cells.into_iter().map(|(keys, text)| (old.place.join(&keys.to_string()), text)));
                }
                (numbers, _) => {
                    cells.extend(numbers.clone().map(|keys| (keys, name.clone())));
                    added.push((name, cells));
                }
            }
        }
        Ok(Self { edit: Edit::Rows { under: grid.adder.under.clone(), changed, added }, left_over })
    }
}

impl Grid {
    /// A column of a `per` field goes by the field and the member, or by the member alone if no other has it.
    fn column_headed(&self, heading: &str) -> Result<Place, Diagnostic> {
        let mut names = Vec::new();
        for column in &self.columns {
            let in_full = column.group.as_ref().map(|group| format!("{} {}", group.name, column.label));
            names.push([in_full.unwrap_or_else(|| column.label.clone()), column.label.clone(), column.keys.clone()]);
        }
        let is_meant = |at: &usize| names[*at].iter().any(|name| id_from(name) == id_from(heading));
        match (0..names.len()).filter(is_meant).collect::<Vec<_>>()[..] {
            [only] => Ok(Place::parse(&self.columns[only].keys)),
            [] => Err(Diagnostic::new(Code::UnknownField, format!("no column is headed `{heading}`"))
                .suggest(heading, names.iter().map(|[in_full, ..]| in_full.as_str()))),
            ref several => Err(Diagnostic::new(Code::UnknownField, format!("several columns are headed `{heading}`"))
                .help(format!("write {}", words::quoted(several.iter().map(|&at| &names[at][0]), "or")))),
        }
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
