//! Fields, members of families, and entries of tables.

use super::{Context, Grip, Noun, Text, anchors, bare, constants, english, noun, say};
use crate::{
    diagnostic::words::title,
    model::{Access, Bound, Formula, Global, KindId, Op, Owner, Rulebook, Table, Type, Value, ValueId},
};

/// A table's name, which links to it if it stands by itself. A `for` at its end belongs to the formulas.
pub(crate) fn table_name(book: &Rulebook, table: &Table) -> Text {
    match book.names.get(&table.name) {
        Some(&Global::Table(at)) => {
            let about = &book.tables[at].0;
            Text::link(&english::heading(about.name.trim_end_matches(" for")), anchors::table(&about.id))
        }
        Some(Global::Choice(_) | Global::Value(_)) | None => title(&table.name).into(),
    }
}

/// The id of the column that a formula ends with.
pub(crate) fn column_id(formula: &Formula) -> &str {
    let is_part_of_id = |c: char| c.is_alphanumeric() || c == '_';
    formula.span.text().trim_end_matches(|c| !is_part_of_id(c)).rsplit(|c| !is_part_of_id(c)).next().unwrap_or_default()
}

/// `your Strength modifier`, `your attack for that weapon`.
pub(crate) fn member_of_value(context: &Context<'_>, id: ValueId, key: &Formula) -> Noun {
    let book = context.book;
    let family = anchors::value_link(book, id);
    let text = match key.as_constant().and_then(Value::option) {
        Some(option) => say!["your ", &book[option].about.name, " ", family],
        None => say!["your ", family, " for ", noun(context, key).held(Grip::OpenEnded)],
    };
    Noun::named(text, &book[id].about.name)
}

/// What a dot reads: its name, and its type unless it is text.
pub(super) fn accessed<'r>(book: &'r Rulebook, accesses: &[(KindId, Access)]) -> (&'r str, &'r Type) {
    match accesses.first() {
        Some((kind, Access::Field(at))) => {
            let field = &book[*kind].fields[*at];
            (&field.about.name, &field.ty)
        }
        Some((_, Access::Parameter(choice))) => (&book[*choice].about.name, &book[*choice].ty),
        Some((_, Access::Grants)) => ("grants", &Type::Any),
        Some((_, Access::Description)) => ("description", &Type::Text),
        Some((_, Access::Id | Access::Name)) | None => ("name", &Type::Text),
    }
}

pub(super) fn field(context: &Context<'_>, owner: &Formula, accesses: &[(KindId, Access)]) -> Noun {
    let book = context.book;
    let name = english::lower(accessed(book, accesses).0);
    let text = match (&bare(owner).op, accesses, context.owner) {
        (Op::Bound(Bound::This), [(_, Access::Parameter(_))], Owner::Option(_)) => say!["the chosen ", &name],
        (Op::Bound(Bound::This), [(_, Access::Field(at))], Owner::Option(option))
            if let Some(fixed @ (Value::Number(_) | Value::Dice(_))) = book.field(option, *at).as_constant() =>
        {
            return Noun::firm(constants::value(book, fixed));
        }
        (Op::Bound(Bound::This), ..) => say!["its ", &name],
        (Op::Bound(_) | Op::Choice(_) | Op::Value(_) | Op::Constant(_) | Op::Field(..), ..) => {
            let owner = noun(context, owner);
            let mark = if owner.is_plural { "’ " } else { "’s " };
            say![owner, mark, &name]
        }
        _ => say!["the ", &name, " of ", noun(context, owner).held(Grip::OpenEnded)],
    };
    Noun::named(text, &name)
}

/// Whether a formula gives a table, as far as its form shows.
pub(super) fn is_table(book: &Rulebook, formula: &Formula) -> bool {
    let holds_tables = |ty: &Type| match ty.present() {
        Type::Map(_, entry) => matches!(entry.present(), Type::Table(_)),
        other => matches!(other, Type::Table(_)),
    };
    match &bare(formula).op {
        Op::Constant(value) => matches!(value, Value::Table(_)),
        Op::Field(_, accesses) => matches!(accessed(book, accesses).1.present(), Type::Table(_)),
        Op::Index(target, _) if let Op::Field(_, accesses) = &bare(target).op => {
            !is_table(book, target) && holds_tables(accessed(book, accesses).1)
        }
        _ => false,
    }
}

/// `the Modifier table`, `your class’s progress table`.
pub(super) fn table(context: &Context<'_>, formula: &Formula) -> Text {
    match &bare(formula).op {
        Op::Constant(_) => noun(context, formula).text,
        Op::Index(tables, key) => say![noun(context, tables), " table for ", noun(context, key).held(Grip::OpenEnded)],
        _ => say![noun(context, formula), " table"],
    }
}

/// Whether its entries go by position, as against by option.
fn is_list(book: &Rulebook, formula: &Formula) -> bool {
    let ty = match &bare(formula).op {
        Op::Choice(id) => &book[*id].ty,
        Op::Value(id) => &book[*id].ty,
        Op::Field(_, accesses) => accessed(book, accesses).1,
        Op::Constant(value) => return matches!(value, Value::List(_)),
        Op::List(_) | Op::Repeat(_) | Op::Call(..) | Op::OfKind(..) | Op::Taken(_) => return true,
        _ => return false,
    };
    matches!(ty.present(), Type::List(_))
}

pub(super) fn entry(context: &Context<'_>, target: &Formula, key: &Formula) -> Noun {
    let book = context.book;
    let key_words = || noun(context, key).held(Grip::OpenEnded);
    match &bare(target).op {
        _ if is_table(book, target) => {
            Noun::open_ended(say!["what ", table(context, target), " gives for ", key_words()])
        }
        _ if is_list(book, target) => {
            let list = noun(context, target).held(Grip::OpenEnded);
            Noun::open_ended(match key.as_constant() {
                Some(_) => say!["entry ", key_words(), " of ", list],
                None => say!["the entry in ", list, " for ", key_words()],
            })
        }
        Op::Value(id) if book[*id].each.is_some() => member_of_value(context, *id, key),
        Op::Choice(id) => {
            let name = english::lower(&book[*id].about.name);
            let way = if book[*id].rules.roll.is_some() { "rolled or chose" } else { "chose" };
            let one = if book[*id].shape.has_entries() { None } else { english::singular(&name) };
            let answer = Text::link(one.unwrap_or(&name), anchors::choice(book, *id));
            Noun::named(say!["the ", answer, " that you ", way, " for ", key_words()], one.unwrap_or(&name))
        }
        _ => {
            let whole = noun(context, target);
            Noun { text: say![whole.held(Grip::OpenEnded), " for ", key_words()], grip: Grip::Firm, ..whole }
        }
    }
}

/// The name of the value that is just this column of this table, under which a book prints the column.
fn column_heading(book: &Rulebook, column: &Formula) -> Option<String> {
    let source = |formula: &Formula| {
        let Op::Column(row, at) = &bare(formula).op else { return None };
        let Op::Index(table, _) = &bare(row).op else { return None };
        match &bare(table).op {
            Op::Field(_, accesses) => Some((accessed(book, accesses).0.to_owned(), *at)),
            Op::Constant(Value::Table(table)) => Some((table.name.clone(), *at)),
            _ => None,
        }
    };
    let wanted = source(column)?;
    let value = book.values.iter().find(|value| source(&value.formula).as_ref() == Some(&wanted))?;
    Some(english::heading(&value.about.name))
}

pub(super) fn column(context: &Context<'_>, whole: &Formula, row: &Formula) -> Noun {
    let book = context.book;
    let name = english::lower(&title(column_id(whole)));
    match &bare(row).op {
        Op::Value(id) if book[*id].budget.is_some() => {
            let budget = anchors::value_link(book, *id);
            let text = if name == "total" { say!["your total ", budget] } else { say!["your ", budget, " ", name] };
            Noun::named(text, &book[*id].about.name)
        }
        Op::Index(target, key) if is_table(book, target) => {
            let key = noun(context, key).held(Grip::OpenEnded);
            let heading = column_heading(book, whole).unwrap_or_else(|| english::heading(&title(column_id(whole))));
            Noun::open_ended(say!["the “", heading, "” figure for ", key, " in ", table(context, target)])
        }
        _ => Noun::named(say!["the ", &name, " of ", noun(context, row).held(Grip::OpenEnded)], &name),
    }
}
