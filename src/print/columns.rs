//! Lining text up in a terminal, by the width that it takes there.

use crate::diagnostic::unbroken;
use unicode_width::UnicodeWidthStr;

/// The width that terminal output keeps within.
pub(crate) const WIDTH: usize = 80;

pub(crate) fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// Text broken into lines, with `first` before the first and as much space before the others.
pub fn hanging(first: &str, text: &str) -> String {
    let rest = " ".repeat(first.width().min(WIDTH / 2));
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(first)
        .subsequent_indent(&rest)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// Rows in columns, indented. Columns of figures are set to the right, and the widest wrap until all fit.
pub fn table(rows: &[Vec<String>]) -> String {
    draw(rows, &lay_out(rows))
}

/// Several runs of rows that share their columns, all set to the left.
pub(crate) fn left_table(runs: &[Vec<Vec<String>>]) -> Vec<String> {
    let mut columns = lay_out(&runs.concat());
    for column in &mut columns {
        column.is_figures = false;
    }
    runs.iter().map(|rows| draw(rows, &columns)).collect()
}

/// As [`table`], with small print under some of the rows.
pub(crate) fn table_with_notes(rows: &[Vec<String>], notes: &[&str]) -> String {
    let columns = lay_out(rows);
    let mut out = String::new();
    for (row, note) in rows.iter().zip(notes) {
        out += &draw(std::slice::from_ref(row), &columns);
        if !note.is_empty() {
            out += &hanging("    ", note);
        }
    }
    out
}

fn draw(rows: &[Vec<String>], columns: &[Column]) -> String {
    let mut out = String::new();
    for row in rows {
        let wrap = |(cell, column): (&String, &Column)| {
            textwrap::wrap(&unbroken(cell), column.width.max(1)).into_iter().map(String::from).collect::<Vec<_>>()
        };
        let cells: Vec<_> = row.iter().zip(columns).map(wrap).collect();
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let parts =
                cells.iter().zip(columns).map(|(cell, column)| column.set(cell.get(line).map_or("", |text| text)));
            out += parts.collect::<String>().trim_end();
            out.push('\n');
        }
    }
    out
}

struct Column {
    width: usize,
    is_figures: bool,
}

impl Column {
    const GAP: &str = "  ";

    fn set(&self, text: &str) -> String {
        let space = " ".repeat(self.width.saturating_sub(text.width()));
        if self.is_figures { [Self::GAP, &space, text].concat() } else { [Self::GAP, text, &space].concat() }
    }
}

fn lay_out(rows: &[Vec<String>]) -> Vec<Column> {
    let is_figure = |cell: &String| cell.chars().all(|c| c.is_ascii_digit() || "+-.%?<>/·".contains(c));
    let column = |at: usize| {
        let cells = rows.iter().filter_map(|row| row.get(at));
        let width = cells.clone().map(|cell| cell.width()).max().unwrap_or(0).min(WIDTH);
        Column { width, is_figures: at > 0 && rows.len() > 1 && cells.skip(1).all(is_figure) }
    };
    let mut columns: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(column).collect();
    while columns.iter().map(|column| column.width + Column::GAP.len()).sum::<usize>() > WIDTH
        && let Some(widest) = columns.iter_mut().max_by_key(|column| column.width)
        && widest.width > 2
    {
        widest.width -= 1;
    }
    columns
}
