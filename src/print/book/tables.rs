//! Tables by number, as a rulebook prints them.

use super::{
    document::{Entry, Look, Row, Said, Table},
    usage::{Figure, Thing, Usage},
};
use crate::{
    diagnostic::{one_line, words::title},
    model::{self, Derived, Rulebook, Value},
    number::{Interval, Number},
    print::words::{Text, anchors, constants, english, say},
};
use std::collections::BTreeSet;

/// A table of lists is spread into columns, if none is longer than this.
const MOST_SPREAD: usize = 12;

/// One column, with the numbers that each cell is for, in rising order.
#[derive(Clone)]
pub(super) struct Column {
    pub heading: String,
    pub cells: Vec<(Interval, Vec<Said>)>,
}

/// How the numbers of one figure are written.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner<'r> {
    is_signed: bool,
    /// The value that has their unit.
    result: Option<&'r Derived>,
}

impl<'r> Manner<'r> {
    /// Numbers on both sides of zero are adjustments, and so have signs.
    pub fn of<'v>(usage: &Usage<'r>, figure: Figure, values: impl IntoIterator<Item = &'v Value>) -> Self {
        let result = usage.results.get(&figure).copied();
        let has_negative = values.into_iter().filter_map(Value::number).any(|number| number < Number::ZERO);
        let is_signed = result.map_or(has_negative, |value| value.signed);
        Self { is_signed, result }
    }

    /// For under a heading that gives the unit.
    pub fn without_unit(self) -> Self {
        Self { result: None, ..self }
    }

    pub fn write(self, book: &Rulebook, value: &Value) -> Text {
        match value {
            Value::Number(number) if number.is_finite() => {
                let figure = if self.is_signed { constants::signed(*number) } else { constants::number(*number) };
                self.result.map_or(figure.clone(), |result| result.with_unit(figure)).into()
            }
            Value::Range(range) => constants::range(*range).into(),
            _ => constants::value(book, value),
        }
    }

    /// Nothing, for what is absent.
    pub fn cell(self, book: &Rulebook, value: &Value) -> Vec<Said> {
        if value.is_there() && !value.is_nothing() { vec![self.write(book, value).into()] } else { vec![] }
    }
}

/// A list that is looked up by position, as a table.
pub(super) fn numbered(list: &[Value]) -> Vec<(Interval, Value)> {
    (1..).zip(list).map(|(at, value)| (Interval { low: at, high: at }, value.clone())).collect()
}

/// The columns of a table. `name` heads the only one, if it has no more.
pub(super) fn columns(
    book: &Rulebook,
    usage: &Usage<'_>,
    thing: Option<Thing>,
    name: &str,
    rows: &[(Interval, Value)],
) -> Vec<Column> {
    let column = |heading: String, at: Option<usize>| {
        let value = |row| part(row, at);
        let values = rows.iter().map(|(_, row)| value(row));
        let manner = thing.map_or(Manner::default(), |thing| Manner::of(usage, (thing, at), values));
        let cells = rows.iter().map(|(range, row)| (*range, manner.cell(book, value(row)))).collect();
        Column { heading: english::heading(&heading), cells }
    };
    let longest = rows.iter().map(|(_, row)| row.items().len()).max().unwrap_or(0);
    let are_numbers = rows.iter().flat_map(|(_, row)| row.items()).all(|item| item.number().is_some());
    match rows.first() {
        Some((_, Value::Map(first))) => {
            let heading = |at: usize, id: &Value| {
                let result = thing.and_then(|thing| usage.results.get(&(thing, Some(at))));
                let named = result.filter(|value| value.budget.is_none()).map(|value| value.about.name.clone());
                named.unwrap_or_else(|| title(&book.show(id)))
            };
            first.entries.iter().enumerate().map(|(at, (id, _))| column(heading(at, id), Some(at))).collect()
        }
        _ if are_numbers && (2..=MOST_SPREAD).contains(&longest) => {
            (0..longest).map(|at| column(ordinal(at + 1), Some(at))).collect()
        }
        _ => vec![column(name.into(), None)],
    }
}

fn part(row: &Value, at: Option<usize>) -> &Value {
    at.map_or(row, |at| row.part(at))
}

fn ordinal(number: usize) -> String {
    match number {
        1 => "1st".into(),
        2 => "2nd".into(),
        3 => "3rd".into(),
        _ => format!("{number}th"),
    }
}

/// Columns side by side. A row ends wherever a cell of any of them does.
pub(super) fn side_by_side(caption: &str, key: &str, columns: &[Column]) -> Table {
    let ranges = columns.iter().flat_map(|column| &column.cells).map(|(range, _)| range);
    let starts: BTreeSet<_> = ranges.flat_map(|range| [i128::from(range.low), i128::from(range.high) + 1]).collect();
    let mut rows = Vec::new();
    for (&low, &next) in starts.iter().zip(starts.iter().skip(1)) {
        let range = Interval { low: low as i64, high: (next - 1) as i64 };
        let cells: Vec<_> = columns.iter().map(|column| column.at(range.low)).collect();
        if cells.iter().any(Option::is_some) {
            let label = vec![Said::from(constants::range(range))];
            let cells = cells.into_iter().map(|cell| cell.cloned().unwrap_or_default());
            rows.push(Row { range: Some(range), cells: [label].into_iter().chain(cells).collect(), ..Row::default() });
        }
    }
    let headings = columns.iter().map(|column| column.heading.clone());
    let columns = [key.to_owned()].into_iter().chain(headings).map(|heading| Text::from(heading).plain()).collect();
    Table { caption: Text::from(caption).plain(), columns, rows, ..Table::default() }
}

impl Column {
    fn at(&self, number: i64) -> Option<&Vec<Said>> {
        let (range, cell) = self.cells.get(self.cells.partition_point(|(range, _)| range.high < number))?;
        (range.low <= number).then_some(cell)
    }
}

/// The heading of a table's first column.
pub(super) fn key_heading(usage: &Usage<'_>, thing: Thing) -> String {
    usage.keys.get(&thing).map_or("Number".into(), |key| key.heading.clone())
}

/// A `[table.*]`'s name, without the `for` that only its formulas need.
pub(super) fn name_of(book: &Rulebook, at: usize) -> &str {
    book.tables[at].0.name.trim_end_matches(" for")
}

pub(super) fn chapter(book: &Rulebook, usage: &Usage<'_>) -> Entry {
    let mut chapter = Entry::new(anchors::chapter("tables"), "Tables");
    for (at, (about, _, value)) in book.tables.iter().enumerate() {
        let thing = Thing::Table(at);
        if let Value::Table(table) = value
            && usage.shows(thing)
        {
            let name = name_of(book, at);
            let named = Entry::about(anchors::table(&about.id), about);
            let columns = columns(book, usage, Some(thing), name, &table.rows);
            let table = side_by_side("", &key_heading(usage, thing), &columns);
            let is_small = table.columns.len() <= 3 && table.rows.len() <= MOST_SPREAD;
            let look = if is_small { Look::Brief } else { Look::Full };
            let title = english::heading(&one_line(name));
            chapter.children.push(Entry { title, look, tables: vec![table], ..named });
        }
    }
    chapter.children.sort_by_key(|entry| entry.look == Look::Full);
    chapter
}

/// The table that a choice is rolled on.
pub(super) fn rolled(book: &Rulebook, usage: &Usage<'_>, name: &str, dice: &Text, table: &model::Table) -> Table {
    let key = if dice.length() <= MOST_SPREAD { dice.clone() } else { say!["Roll"] };
    side_by_side("", &key.plain(), &columns(book, usage, None, name, &table.rows))
}
