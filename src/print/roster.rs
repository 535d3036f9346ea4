//! A character as one flat row of named figures: for spreadsheets, and for saying what changed.

use crate::{
    character::Evaluation,
    diagnostic::{is_one_plain_line, one_line},
    model::{Global, KindId, Ruleset, Value},
};

/// A family over a larger kind takes one column, not one for each member.
const MOST_MEMBERS: usize = 64;

/// A choice or value, or one member or figure of it.
pub(crate) struct Column {
    pub name: String,
    pub global: Global,
    position: Option<usize>,
}

/// The choices in the order of the steps, then the values.
pub(crate) fn columns(ruleset: &Ruleset) -> Vec<Column> {
    let choices = ruleset.schedule.order.iter().map(|&id| (Global::Choice(id), ruleset[id].shape.kind()));
    let values = ruleset.value_ids().map(|id| (Global::Value(id), ruleset[id].kind()));
    let spell_out = |(global, kind): (Global, Option<KindId>)| {
        let id = &ruleset.about(global).id;
        let part = |(at, part): (usize, &str)| Column { name: format!("{id}.{part}"), global, position: Some(at) };
        match (global, kind.filter(|&kind| ruleset[kind].range.len() <= MOST_MEMBERS)) {
            (_, Some(kind)) => {
                ruleset[kind].options().map(|member| ruleset[member].about.id.as_str()).enumerate().map(part).collect()
            }
            (Global::Value(value), _) if ruleset[value].budget.is_some() => {
                ["total", "spent", "left"].into_iter().enumerate().map(part).collect()
            }
            _ => vec![Column { name: id.clone(), global, position: None }],
        }
    };
    choices.chain(values).flat_map(spell_out).collect()
}

impl Evaluation<'_> {
    pub(crate) fn figure(&self, column: &Column) -> &Value {
        let whole = match column.global {
            Global::Choice(choice) => self.choice(choice),
            Global::Value(id) => self.result(id, None),
            Global::Table(_) => &Value::None,
        };
        match column.position {
            Some(at) if whole.is_there() => whole.part(at),
            _ => whole,
        }
    }
}

/// Puts a figure into an empty cell.
fn write_cell(ruleset: &Ruleset, cell: &mut String, figure: &Value) {
    match figure {
        Value::Number(number) if number.whole().is_some() => ruleset.write(cell, figure),
        Value::Number(number) if number.is_finite() => *cell += &number.to_f64().to_string(),
        Value::List(_) | Value::Map(_) if figure.parts() == 0 => {}
        Value::None | Value::Unknown => {}
        _ => {
            ruleset.write(cell, figure);
            if !is_one_plain_line(cell) || cell.starts_with(FORMULA_STARTS) {
                *cell = harmless(cell);
            }
        }
    }
}

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// Text that a spreadsheet will not run as a formula.
pub(crate) fn harmless(text: &str) -> String {
    let text = one_line(text);
    if text.starts_with(FORMULA_STARTS) && text.parse::<f64>().is_err() { format!("'{text}") } else { text }
}

/// One line of CSV, with a cell for each figure.
pub(crate) fn figures_line(ruleset: &Ruleset, figures: &[&Value]) -> String {
    let mut writer = writer();
    let mut cell = String::with_capacity(256);
    for figure in figures {
        cell.clear();
        write_cell(ruleset, &mut cell, figure);
        writer.write_field(&cell).expect("memory takes every write");
    }
    end_line(writer, [""; 0])
}

/// One line of CSV.
pub(crate) fn csv_line(cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    end_line(writer(), cells)
}

fn writer() -> csv::Writer<Vec<u8>> {
    csv::WriterBuilder::new().buffer_capacity(1_024).from_writer(Vec::new())
}

fn end_line(mut writer: csv::Writer<Vec<u8>>, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    writer.write_record(cells).expect("memory takes every write");
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}
