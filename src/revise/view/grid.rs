//! A kind as options by fields, a section as definitions by keys, and a table as rows by columns.

use super::{Adder, Cell, Entry, Input, Link, MOST_MEMBERS, Reader, contents::SECTIONS, parts::label};
use crate::{
    diagnostic::words,
    model::KindId,
    revise::{
        Manuscript, Place,
        edition::per,
        revision::NUMBERS,
        shape::{Shape, shape_at},
        written::Written,
    },
};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(crate) struct Grid {
    pub place: Place,
    pub title: String,
    pub description: String,
    /// What heads the rows' names.
    pub corner: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub removed: Vec<Link>,
    pub adder: Adder,
    /// Whether the rows are those of a table, and not definitions.
    pub is_table: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Column {
    /// What leads from a row to its cell. It is empty in a table of single figures.
    pub keys: String,
    pub label: String,
    /// For an entry of a `per` field, the field.
    pub group: Option<Link>,
    pub input: Input,
    #[serde(skip)]
    shape: Shape,
}

#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub place: Place,
    pub name: String,
    pub is_added: bool,
    pub is_changed: bool,
    pub cells: Vec<Cell>,
}

impl Grid {
    /// Nothing, if there is no kind, section or table at the place.
    pub fn at(manuscript: &Manuscript, place: &Place) -> Option<Self> {
        let reader = Reader::new(manuscript);
        let (mut grid, rows) = match &place[..] {
            [id] if let Some(kind) = reader.now.kind(id) => of_kind(&reader, place, kind),
            [id] => of_section(&reader, place, id)?,
            _ => of_table(&reader, place)?,
        };
        grid.rows = rows.into_iter().map(|row| grid.row(&reader, row)).collect();
        Some(grid)
    }

    /// Keeps the rows that have some words in them, and the columns of one `per` field.
    pub fn narrow(&mut self, words: &str, group: Option<&str>) {
        let words = words.to_lowercase();
        let has = |row: &Row, word: &str| {
            row.cells.iter().map(|cell| &cell.text).chain([&row.name]).any(|text| text.to_lowercase().contains(word))
        };
        self.rows.retain(|row| words.split_whitespace().all(|word| has(row, word)));
        let is_kept = |column: &Column| group.is_none() || column.group.as_ref().map(|own| own.place.key()) == group;
        for row in &mut self.rows {
            let mut columns = self.columns.iter();
            row.cells.retain(|_| columns.next().is_some_and(is_kept));
        }
        self.columns.retain(is_kept);
    }

    fn row(&self, reader: &Reader<'_>, Link { place, name }: Link) -> Row {
        let cell = |column: &Column| match column.keys.as_str() {
            "rows" => {
                let rows = reader.now.get(&place.join("rows")).into_iter().flat_map(Written::entries).count();
                Cell { text: words::counted(rows, "row"), table: Some(place.clone()), ..Cell::default() }
            }
            keys => reader.cell(&place.join(keys), &column.shape),
        };
        let cells = self.columns.iter().map(cell).collect();
        Row { is_added: reader.is_added(&place), is_changed: reader.is_changed(&place), cells, place, name }
    }

    fn new(place: &Place, title: &str, corner: &str, columns: Vec<Column>, adder: Adder) -> Self {
        Self {
            place: place.clone(),
            title: title.into(),
            description: String::new(),
            corner: corner.into(),
            columns,
            rows: vec![],
            removed: vec![],
            adder,
            is_table: false,
        }
    }
}

/// `row` is the place of any row.
fn column(reader: &Reader<'_>, row: &Place, keys: &str, label: &str) -> Column {
    let shape = shape_at(reader.now, &row.join(keys));
    Column { keys: keys.into(), label: label.into(), group: None, input: reader.input(&shape), shape }
}

fn adder(under: &Place, noun: &str) -> Adder {
    Adder { under: under.clone(), noun: noun.to_lowercase(), name: Some("Name"), entries: vec![], originals: vec![] }
}

fn of_kind(reader: &Reader<'_>, place: &Place, kind: KindId) -> (Grid, Vec<Link>) {
    let book = reader.now.book();
    let about = &book[kind].about;
    let any = place.join("any");
    let mut columns = Vec::new();
    for field in &book[kind].fields {
        let id = &field.about.id;
        match per(&field.ty).filter(|(members, _)| book[*members].range.len() <= MOST_MEMBERS) {
            None => columns.push(column(reader, &any, id, &field.about.name)),
            Some((members, _)) => columns.extend(book[members].options().map(|member| Column {
                group: Some(Link { place: Place::new(&[id]), name: field.about.name.clone() }),
                ..column(reader, &any, &format!("{id}/{}", book[member].about.id), &book[member].about.name)
            })),
        }
    }
    columns.sort_by_key(|column| column.input.is_wide());
    columns.push(column(reader, &any, "description", "Description"));
    let options = || {
        let abouts = book[kind].options().map(|option| &book[option].about);
        abouts.map(|about| Link { place: place.join(&about.id), name: about.name.clone() }).collect()
    };
    let adder = Adder { originals: options(), ..adder(place, &about.name) };
    let grid = Grid::new(place, &about.name, "Name", columns, adder);
    (Grid { description: about.description.clone(), removed: reader.removed(place), ..grid }, options())
}

fn of_section(reader: &Reader<'_>, place: &Place, id: &str) -> Option<(Grid, Vec<Link>)> {
    let (_, title, noun, keys) = SECTIONS.iter().find(|(section, ..)| *section == id)?;
    let any = place.join("any");
    let mut columns: Vec<_> = keys.iter().map(|key| column(reader, &any, key, &label(key))).collect();
    if id == "table" {
        columns.insert(0, column(reader, &any, "rows", "Rows"));
    }
    let needed: &[&str] = match id {
        "value" => &["formula"],
        "rule" => &["require", "message"],
        "effect" => &["to", "does", "amount"],
        "choice" => &["pick", "roll", "range"],
        _ => &[],
    };
    let entries = needed.iter().map(|key| reader.blank(place, key, &label(key))).collect();
    let grid = Grid::new(place, title, "Name", columns, Adder { entries, ..adder(place, noun) });
    let ids = reader.now.get(place).into_iter().flat_map(Written::entries);
    let mut rows: Vec<_> = ids.map(|(id, _)| reader.link(&place.join(id))).collect();
    rows.sort_by_cached_key(|row| row.name.to_lowercase());
    let description = crate::syntax::keys::SECTIONS.iter().find(|(section, _)| *section == id)?.1.into();
    Some((Grid { description, removed: reader.removed(place), ..grid }, rows))
}

fn of_table(reader: &Reader<'_>, place: &Place) -> Option<(Grid, Vec<Link>)> {
    let under = place.join("rows");
    place.get(1)?;
    let written = reader.now.get(&under).and_then(Written::keys);
    if written.is_none()
        && (shape_at(reader.now, place) != Shape::Table || reader.now.get(&place.definition()).is_none())
    {
        return None;
    }
    let any = under.join("1");
    let numbers = Column { input: reader.input(&Shape::Range), ..column(reader, &any, NUMBERS, "For") };
    let mut columns = vec![numbers];
    match reader.now.columns(place) {
        [] => columns.push(column(reader, &any, "", "Gives")),
        own => columns.extend(own.iter().map(|(id, _)| column(reader, &any, id, &words::title(id)))),
    }
    let blank = |column: &Column| Entry {
        place: Place::parse(&column.keys),
        label: column.label.clone(),
        help: String::new(),
        input: column.input.clone(),
        cell: Cell::default(),
        like: any.join(&column.keys),
    };
    let adder = Adder { name: None, entries: columns.iter().map(blank).collect(), ..adder(&under, "row") };
    let grid = Grid::new(place, &reader.manuscript.describe(place), "For", columns, adder);
    let rows = written.into_iter().flatten().map(|(key, _)| Link { place: under.join(key), name: key.clone() });
    Some((Grid { is_table: true, ..grid }, rows.collect()))
}
