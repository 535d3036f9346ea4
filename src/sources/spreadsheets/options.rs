//! A spreadsheet as the options of a kind, a row each.

use super::headings::{self, id_from};
use crate::{
    diagnostic::{Code, Diagnostic, Report, Span, words},
    sources::declared::{Declared, Field},
    syntax::{
        document::{Data, Node, Table},
        keys,
        spreadsheet::{Cell, CellReader, Form, Row, Spreadsheet},
    },
};
use rustc_hash::FxHashMap;

struct Column<'a> {
    position: usize,
    field: &'a Field,
    /// For a `per` field, the part of the heading after the dot.
    member: Option<Cell>,
}

/// The options that earlier layers have. A row without an id changes the one that has its name.
struct Earlier<'a> {
    options: Option<&'a Node>,
    by_name: FxHashMap<String, &'a str>,
}

impl<'a> Earlier<'a> {
    fn new(options: Option<&'a Node>) -> Self {
        let all = options.into_iter().flat_map(Node::entries);
        let by_name = all.filter_map(|(id, option)| Some((words::loose(option.get("name")?.as_text()?), id))).collect();
        Self { options, by_name }
    }

    fn id_for(&self, name: &str) -> String {
        let id = id_from(name);
        match self.by_name.get(&words::loose(name)) {
            Some(&known) if !self.options.is_some_and(|options| options.has(&id)) => known.into(),
            _ => id,
        }
    }
}

/// The names in a spreadsheet of options.
pub(super) fn names(sheet: &Spreadsheet) -> impl Iterator<Item = &str> {
    let column = sheet.header.0.iter().position(|heading| words::loose(&heading.text) == "name").unwrap_or(0);
    sheet.rows.iter().filter_map(move |row| Some(row.get(column)?.text.as_str()))
}

/// Nothing, if a file does not say what its options are called.
pub(super) fn read(
    kind: &str,
    sheets: &[Spreadsheet],
    declared: Declared<'_>,
    cells: &mut CellReader<'_>,
) -> Option<Table> {
    let mut fields = declared.fields(kind);
    fields.extend(common_fields(kind, &fields));
    let earlier = Earlier::new(declared.base.and_then(|base| base.get(kind)));
    let mut options = Table::default();
    for sheet in sheets {
        let columns = columns(kind, sheet, &fields, cells.report)?;
        cells.learn_mark(sheet, |at| Some(columns.iter().find(|column| column.position == at)?.field.form.clone()));
        for row in &sheet.rows {
            let is_sound = cells.report.keep(sheet.check_width(row, None)).is_some();
            let found = identify(row, &columns, &earlier);
            if !is_sound {
                excuse(row, cells.report);
            } else if let Some((id, place)) = cells.report.keep(found) {
                match options.get(&id) {
                    Some(first) => cells.report.push(twice(&id, place, &first.key)),
                    None => drop(options.insert(id, Node { key: place.clone(), ..option(row, &columns, cells) })),
                }
            }
        }
    }
    Some(options)
}

/// What every option can have, unless the kind has a field of that id.
fn common_fields(kind: &str, own: &[Field]) -> Vec<Field> {
    let form = |id| match id {
        "effect" | "choose" | "at" => None,
        "aliases" => Some(Form::Text.list()),
        "requires" => Some(Form::Test.list()),
        "grants" | "removes" => Some(Form::Name.list()),
        "placeholder" => Some(Form::YesNo),
        "repeat" => Some(Form::Setting),
        _ => Some(Form::Text),
    };
    // Books head the column of names with the kind: Weapon, Cost, Damage.
    let field = |id: &'static str| {
        Some(Field { id: id.into(), name: (id == "name").then(|| kind.into()), form: form(id)?, is_per: false })
    };
    let ids = ["id"].into_iter().chain(keys::names(keys::OPTION));
    ids.filter(|id| own.iter().all(|field| field.id != *id)).filter_map(field).collect()
}

/// Keeps away the errors that follow from a row's being left out, or read in part.
fn excuse(row: &Row, report: &mut Report) {
    for (_, cell) in row.filled() {
        report.unparsed += &format!("{} {} ", words::loose(&cell.text), id_from(&cell.text));
    }
}

fn columns<'a>(kind: &str, sheet: &Spreadsheet, fields: &'a [Field], report: &mut Report) -> Option<Vec<Column<'a>>> {
    let is_identified = |id| {
        sheet
            .header
            .filled()
            .any(|(_, heading)| headings::find(&heading.text, fields).is_some_and(|at| fields[at].id == id))
    };
    let is_near = |(_, heading): (usize, &Cell)| words::nearest(&heading.text, ["name"]).is_some();
    if !is_identified("id") && !is_identified("name") && !sheet.header.filled().any(is_near) {
        let error = Diagnostic::new(Code::MissingKey, "no column is headed `name` or `id`").at(&sheet.header.span());
        report
            .push(error.help(format!("start the file with a row of headings: `name`, then the fields of each {kind}")));
        return None;
    }
    let mut columns = Vec::new();
    let mut seen = FxHashMap::default();
    let mut is_whole = true;
    for (position, heading) in sheet.header.filled().filter(|(_, heading)| !headings::is_note(heading)) {
        let Some(column) = column(kind, position, heading, fields, report) else {
            is_whole = false;
            continue;
        };
        let member = column.member.as_ref().map_or(String::new(), |member| format!(".{}", words::loose(&member.text)));
        let id = format!("{}{member}", column.field.id);
        match seen.insert(id.clone(), &heading.span) {
            Some(first) => report.push(headings::repeated(&id, &heading.span, first)),
            None => columns.push(column),
        }
    }
    if !is_whole {
        for row in &sheet.rows {
            excuse(row, report);
        }
    }
    Some(columns)
}

fn column<'a>(
    kind: &str,
    position: usize,
    heading: &Cell,
    fields: &'a [Field],
    report: &mut Report,
) -> Option<Column<'a>> {
    let text = &heading.text;
    let (named, member) = match text.split_once('.') {
        Some((field, _)) if headings::find(text, fields).is_none() => {
            (heading.part(0..field.len()), Some(heading.part(field.len() + 1..text.len())))
        }
        _ => (heading.clone(), None),
    };
    let field = &fields[headings::find(&named.text, fields).or_else(|| unknown(kind, &named, fields, report))?];
    let id = &field.id;
    let error = |message: String| Diagnostic::new(Code::WrongType, message).at(&heading.span);
    match (field.is_per, &member) {
        (true, Some(_)) | (false, None) => return Some(Column { position, field, member }),
        (true, None) => report.push(
            error(format!("`{id}` is a `per` field, so it needs a column for each entry"))
                .help(format!("head each column with `{id}.` and then the id of its entry")),
        ),
        (false, Some(_)) => {
            report.push(error(format!("`{id}` is one figure, so its heading has no dot")).did_you_mean(id));
        }
    }
    None
}

/// Reports a heading that names no field, and gives the one that it probably meant.
fn unknown(kind: &str, heading: &Cell, fields: &[Field], report: &mut Report) -> Option<usize> {
    let text = &heading.text;
    if keys::has(keys::OPTION, &words::loose(text)) {
        let error = Diagnostic::new(Code::UnknownKey, format!("`{text}` does not fit in a cell")).at(&heading.span);
        report.push(error.help(format!("write it in a rule file, under `[{kind}.ID]` with the row's id")));
        return None;
    }
    let error = Diagnostic::new(Code::UnknownKey, format!("`{text}` is not a field of `{kind}`"));
    let (error, meant) = headings::with_help(
        error,
        heading,
        fields,
        &format!("add it to `[kind.{kind}.fields]`, as `{} = \"number\"` or `\"text\"`", words::loose(text)),
    );
    report.push(error);
    meant
}

/// A row's id, and the cell that gives it.
fn identify<'r>(row: &'r Row, columns: &[Column<'_>], earlier: &Earlier<'_>) -> Result<(String, &'r Span), Diagnostic> {
    let cell = |id: &str| row.get(columns.iter().find(|column| column.field.id == id)?.position);
    if let Some(id) = cell("id") {
        return Ok((words::loose(&id.text), &id.span));
    }
    let Some(name) = cell("name") else {
        let error = Diagnostic::new(Code::MissingKey, "this row has no name and no id").at(&row.span());
        return Err(error.help("fill one in, or remove the row"));
    };
    let id = earlier.id_for(&name.text);
    if id.is_empty() {
        let error = Diagnostic::new(Code::BadId, format!("no id can be made of `{}`", name.text)).at(&name.span);
        return Err(error.help("add a column headed `id`, and give this row one"));
    }
    Ok((id, &name.span))
}

fn twice(id: &str, again: &Span, first: &Span) -> Diagnostic {
    Diagnostic::new(Code::Duplicate, format!("two rows have the id `{id}`"))
        .label(again, "this row")
        .label(first, "and this one")
        .help("remove one, or tell them apart by their names or in a column headed `id`")
}

fn option(row: &Row, columns: &[Column<'_>], cells: &mut CellReader<'_>) -> Node {
    let mut option = Table::with_capacity_and_hasher(row.filled().count(), Default::default());
    for Column { position, field, member } in columns.iter().filter(|column| column.field.id != "id") {
        let Some(cell) = row.get(*position) else { continue };
        if CellReader::is_dash(cell) && !matches!(field.form, Form::Text | Form::List(_)) {
            continue;
        }
        let node = cells.read(cell, &field.form);
        let Some(member) = member else {
            option.insert(field.id.clone(), node);
            continue;
        };
        let entries =
            option.entry(field.id.clone()).or_insert_with(|| cells.node(Data::Table(Box::default()), &cell.span));
        if let Some(entries) = entries.as_table_mut() {
            entries.insert(words::loose(&member.text), Node { key: member.span.clone(), ..node });
        }
    }
    cells.node(Data::Table(option.into()), &row.span())
}
