//! The fields of a kind's options, as facts and as tables.

use super::{
    document::{Fact, Role, Row, Table},
    tables::{self, Column, Manner},
    usage::{Thing, Usage, is_printed_in_place, tables_in},
};
use crate::{
    model::{Field, Formula, KindId, OptionId, Owner, Rulebook, Type, Value},
    number::{Interval, Number},
    print::words::{Context, Text, anchors, constants, english, noun, say},
};

/// A kind with no more options than this is read whole, so its entries state their defaults, and can be compared in a table.
pub(super) const FEW: usize = 16;

/// One field that the book prints.
pub(super) struct Printed<'r> {
    book: &'r Rulebook,
    kind: KindId,
    at: usize,
    pub field: &'r Field,
    pub thing: Thing,
    manner: Manner<'r>,
    /// Whether it is a list that formulas look up by position.
    is_numbered: bool,
}

/// The rows of one table in a field, and what it is called.
pub(super) struct Held {
    pub name: String,
    pub rows: Vec<(Interval, Value)>,
}

impl<'r> Printed<'r> {
    pub fn all(book: &'r Rulebook, usage: &Usage<'r>, kind: KindId) -> Vec<Self> {
        let printed = |(at, field): (usize, &'r Field)| {
            let thing = Thing::Field(kind, at);
            let values = book[kind].options().filter_map(|option| book.field(option, at).as_constant());
            let parts = values.flat_map(|value| [value].into_iter().chain((0..value.parts()).map(|at| value.part(at))));
            let is_numbered = *field.ty.present() == Type::Number.list() && usage.keys.contains_key(&thing);
            let manner = Manner::of(usage, (thing, None), parts);
            let manner = if english::has_unit(&field.about.name) { manner.without_unit() } else { manner };
            Self { book, kind, at, field, thing, manner, is_numbered }
        };
        book[kind].fields.iter().enumerate().map(printed).filter(|field| usage.shows(field.thing)).collect()
    }

    pub fn formula(&self, option: OptionId) -> &'r Formula {
        self.book.field(option, self.at)
    }

    /// The tables that an option has in it.
    pub fn tables(&self, option: OptionId) -> Vec<Held> {
        let formula = self.formula(option);
        let is_stated_once = self.has_many_options() && std::ptr::eq(formula, &self.field.default);
        if is_stated_once { vec![] } else { self.tables_of(formula) }
    }

    /// The tables that every option has unless it says, where the entries leave them out.
    pub fn unstated_tables(&self, usage: &Usage<'_>) -> Vec<Table> {
        let table = |held: &Held| {
            let columns = tables::columns(self.book, usage, Some(self.thing), &held.name, &held.rows);
            let caption = format!("{}, unless it says otherwise", held.name);
            tables::side_by_side(&caption, &tables::key_heading(usage, self.thing), &columns)
        };
        if self.has_many_options() { self.tables_of(&self.field.default).iter().map(table).collect() } else { vec![] }
    }

    fn has_many_options(&self) -> bool {
        self.book[self.kind].options().len() > FEW
    }

    fn tables_of(&self, formula: &Formula) -> Vec<Held> {
        let name = &self.field.about.name;
        let held = |name: String, value: &Value| match value {
            Value::Table(table) if is_printed_in_place(self.book, table) => {
                Some(Held { name, rows: table.rows.clone() })
            }
            Value::List(list) if self.is_numbered => Some(Held { name, rows: tables::numbered(list) }),
            _ => None,
        };
        match formula.as_constant() {
            Some(Value::Map(map)) => {
                let member = |(key, value): &(Value, Value)| held(format!("{name}: {}", self.book.show(key)), value);
                map.entries.iter().filter_map(member).collect()
            }
            Some(value) => held(name.clone(), value).into_iter().collect(),
            None => vec![],
        }
    }

    /// Nothing, where the field is printed as a table.
    pub fn fact(&self, usage: &Usage<'_>, option: OptionId) -> Option<Fact> {
        let formula = self.formula(option);
        let label = &self.field.about.name;
        let Some(value) = formula.as_constant().or_else(|| usage.settled.get(&(option, self.at))) else {
            let words = noun(&Context::new(self.book, Owner::Option(option)), formula).text;
            let is_usual = std::ptr::eq(formula, &self.field.default);
            return (!is_usual).then(|| Fact::new(label, Role::Figure, [words]));
        };
        let is_table = tables_in(value).iter().any(|table| is_printed_in_place(self.book, table));
        if is_table || (self.is_numbered && value.is_there()) {
            return None;
        }
        if let Value::Bool(is_so) = value {
            let usual = self.field.default.as_constant().and_then(Value::truth).unwrap_or(false);
            let words = if *is_so { label.clone() } else { format!("Not {}", english::lower(label)) };
            return Some(Fact { is_usual: *is_so == usual, ..Fact::new(label, Role::Flag, [words.into()]) });
        }
        let is_default = self.field.default.as_constant() == Some(value);
        let is_usual = is_default && (is_nothing(value) || self.has_many_options());
        Some(Fact { is_usual, ..Fact::new(label, Role::Figure, self.items(value)) })
    }

    fn items(&self, value: &Value) -> Vec<Text> {
        let book = self.book;
        match value {
            Value::None | Value::Unknown => vec![],
            Value::List(_) if constants::whole_kind(book, value).is_some() => {
                vec![constants::in_sentence(book, value, "")]
            }
            Value::List(items) if (1..=FEW * FEW).contains(&items.len()) => {
                items.iter().map(|item| self.manner.write(book, item)).collect()
            }
            Value::Map(map) => {
                let telling = map.entries.iter().filter(|(_, entry)| !is_nothing(entry));
                telling.map(|(key, entry)| say![book.show(key), " ", self.manner.write(book, entry)]).collect()
            }
            _ => vec![self.manner.write(book, value)],
        }
    }

    /// The formula that stands for each option that has none of its own, unless each entry gives the result.
    pub fn shared_formula(&self, usage: &Usage<'_>) -> Option<Text> {
        let default = &self.field.default;
        let is_left_out =
            |option| std::ptr::eq(self.formula(option), default) && !usage.settled.contains_key(&(option, self.at));
        let is_needed = default.as_constant().is_none() && self.book[self.kind].options().any(is_left_out);
        is_needed.then(|| noun(&Context::new(self.book, Owner::Kind(self.kind)), default).text)
    }

    /// What every option has unless it says, where the entries leave that out.
    pub fn unstated_default(&self) -> Option<Text> {
        let default = self.field.default.as_constant().filter(|value| !is_nothing(value) && value.truth().is_none())?;
        let is_stated = !self.has_many_options() || self.is_numbered || !tables_in(default).is_empty();
        let items = Text::joined(self.items(default), ", ");
        (!is_stated && !items.is_empty()).then(|| say![english::lower(&self.field.about.name), ": ", items])
    }

    /// For a field with an entry for each option of another kind: a row for each option, and a column for each of those.
    pub fn matrix(&self) -> Option<Table> {
        let book = self.book;
        let Type::Map(key, entry) = self.field.ty.present() else { return None };
        let Type::Option(per) = &**key else { return None };
        let members: Vec<_> = book.options_of(per).take(FEW + 1).collect();
        let is_short = matches!(entry.present(), Type::Number | Type::Range | Type::Dice | Type::Bool);
        if !is_short || members.len() > FEW || !(2..=FEW).contains(&book[self.kind].options().len()) {
            return None;
        }
        let mut table = Table { caption: self.label(), is_digest: true, ..Table::default() };
        let names = members.iter().map(|&member| &book[member].about.name);
        table.columns =
            [&book[self.kind].about.name].into_iter().chain(names).map(|name| Text::from(name).plain()).collect();
        for option in book[self.kind].options() {
            let value = self.formula(option).as_constant()?;
            let cell = |&member: &OptionId| match value.entry(&member.into()) {
                Some(entry) if !is_nothing(entry) => self.manner.cell(book, entry),
                Some(_) | None => vec![],
            };
            let name = vec![Text::link(&book[option].about.name, anchors::option(book, option)).into()];
            table
                .rows
                .push(Row { cells: [name].into_iter().chain(members.iter().map(cell)).collect(), ..Row::default() });
        }
        Some(table)
    }

    /// For a field that is one column of numbers for each of a few options: all those columns in one table.
    pub fn comparison(&self, usage: &Usage<'_>) -> Option<Table> {
        let options = self.book[self.kind].options();
        let is_one_column = self.is_numbered || *self.field.ty.present() == Type::Table(Type::Number.into());
        if !is_one_column || !(2..=FEW).contains(&options.len()) {
            return None;
        }
        let mut columns: Vec<Column> = Vec::new();
        for option in options {
            let name = &self.book[option].about.name;
            for held in self.tables(option) {
                columns.extend(tables::columns(self.book, usage, Some(self.thing), name, &held.rows));
            }
        }
        let key = tables::key_heading(usage, self.thing);
        (!columns.is_empty()).then(|| tables::side_by_side(&self.label(), &key, &columns))
    }

    fn label(&self) -> String {
        Text::from(english::heading(&self.field.about.name)).plain()
    }
}

/// Whether it is none, zero or empty.
fn is_nothing(value: &Value) -> bool {
    !value.is_there() || value.is_nothing() || value.number() == Some(Number::ZERO) || *value == "".into()
}
