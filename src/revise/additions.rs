//! Adding an option, a field, an effect, a grant, a requirement, a row, or any other definition.

use super::{
    Place,
    edit::Typed,
    edition::per,
    refusal,
    revision::{NUMBERS, Revision, numbers},
    shape::shape_at,
    written::{Written, entry_key, row_key},
};
use crate::{
    diagnostic::{Code, Diagnostic, one_line, words},
    model::Type,
    sources::id_from,
};

pub(super) fn add(
    revision: &mut Revision<'_>,
    under: &Place,
    name: &str,
    cells: &[Typed],
) -> Result<Place, Diagnostic> {
    let exists = match under.words()[..] {
        [section] => revision.edition().kind(section).is_some() || starter(section).is_some(),
        _ => revision.get(&under.definition()).is_some(),
    };
    if !exists {
        return Err(refusal::nothing_at(under));
    }
    let place = match under.words()[..] {
        [_, _, .., "rows"] => add_row(revision, under, cells)?,
        [_, _, "requires" | "grants"] | [_, _, "at", _] => add_entry(revision, under),
        [_, _, "at"] => add_entry(revision, &under.join(&level(name)?)),
        [_] | [_, _, "effect" | "choose"] | ["kind", _, "fields"] => add_named(revision, under, name)?,
        _ => return Err(refusal::nothing_at(under)),
    };
    for (keys, text) in cells.iter().filter(|(keys, _)| keys.key() != NUMBERS) {
        let cell = place.join(&keys.to_string());
        if super::edit::is_field(&place) && keys.key() == "default" {
            set_default(revision, &place, text)?;
        } else if !text.trim().is_empty() {
            revision.type_in(&cell, text)?;
        }
    }
    Ok(place)
}

fn level(text: &str) -> Result<String, Diagnostic> {
    let error =
        || Diagnostic::new(Code::WrongType, format!("`{text}` is not a level")).help("type a whole number, from 1");
    text.trim().parse::<std::num::NonZeroU32>().map(|level| level.to_string()).map_err(|_| error())
}

/// The place for something new, whose id follows from its name.
pub(super) fn free_place(revision: &Revision<'_>, under: &Place, name: &str) -> Result<Place, Diagnostic> {
    let id = id_from(name);
    if id.is_empty() {
        return Err(refusal::nameless(name));
    }
    let place = under.join(&id);
    if revision.get(&place).is_some() { Err(refusal::taken(&id)) } else { Ok(place) }
}

/// The least that a new definition of a section needs.
fn starter(section: &str) -> Option<Written> {
    let zero = Written::Number(0.into());
    Some(match section {
        "kind" | "effect" | "choice" | "choose" => Written::empty(),
        "fields" => Written::table([("type", "number".into()), ("optional", Written::Flag(true))]),
        "value" => Written::table([("formula", zero)]),
        "formula" => Written::table([("inputs", Written::List(vec![])), ("result", zero)]),
        "rule" => Written::table([("require", "true".into())]),
        "budget" => Written::table([("total", zero.clone()), ("spent", zero)]),
        "table" => Written::table([("rows", Written::table([("1", zero)]))]),
        "step" => Written::table([("choices", Written::List(vec![]))]),
        _ => return None,
    })
}

fn add_named(revision: &mut Revision<'_>, under: &Place, name: &str) -> Result<Place, Diagnostic> {
    let place = free_place(revision, under, name)?;
    let name = one_line(name);
    let is_option = under.len() == 1 && revision.edition().kind(under.key()).is_some();
    // In an overlay, a definition without a name may be taken for a misspelt change to another.
    let needs_name = under.len() == 1 || words::title(place.key()) != name;
    revision.put(
        &place,
        Some(if needs_name { Written::table([("name", name.as_str().into())]) } else { Written::empty() }),
    );
    if is_option {
        fill_required(revision, &place);
    } else if let Some(starter) = starter(under.key()) {
        for (key, value) in starter.entries() {
            revision.put(&place.join(key), Some(value.clone()));
        }
    }
    Ok(place)
}

/// Gives a new option each figure that it must have, and each other option the entry for it that it must have.
fn fill_required(revision: &mut Revision<'_>, option: &Place) {
    let edition = revision.edition();
    let book = edition.book();
    let is_required = |kind: &str, field: &str| {
        let has = |key| edition.get(&Place::new(&["kind", kind, "fields", field, key]));
        has("default").is_none() && has("optional") != Some(&Written::Flag(true))
    };
    let mut cells = Vec::new();
    for field in edition.kind(&option[0]).iter().flat_map(|&kind| &book[kind].fields) {
        let cell = option.join(&field.about.id);
        match per(&field.ty) {
            _ if !is_required(&option[0], &field.about.id) => {}
            Some((kind, _)) => cells.extend(book[kind].options().map(|member| cell.join(&book[member].about.id))),
            None => cells.push(cell),
        }
    }
    let columns = fields_per(revision, &option[0]).into_iter().filter(|field| is_required(&field[0], &field[2]));
    cells.extend(columns.map(|field| field.join(option.key())));
    for cell in cells {
        match edition.type_at(&cell) {
            Some(Type::Table(_)) => revision.put(&cell.join("rows/1"), Some(blank_row(revision, &cell))),
            _ => revision.put(&cell, Some(shape_at(edition, &cell).blank(book))),
        }
    }
}

/// Each field, of each option, that has an entry for each option of a kind.
fn fields_per(revision: &Revision<'_>, members: &str) -> Vec<Place> {
    let book = revision.edition().book();
    let mut places = Vec::new();
    for kind in &book.kinds {
        for field in &kind.fields {
            if per(&field.ty).is_some_and(|(per, _)| book[per].about.id == members) {
                places.extend(revision.options_of(&kind.about.id).iter().map(|option| option.join(&field.about.id)));
            }
        }
    }
    places
}

/// The copy is written out in full, so that either can be changed without the other.
pub(super) fn copy(revision: &mut Revision<'_>, option: &Place, name: &str) -> Result<Place, Diagnostic> {
    let (Some(original), [_, _]) = (revision.get(option), &option[..]) else { return Err(refusal::nothing_at(option)) };
    let copied = original.entries().filter(|(key, _)| {
        !["name", "aliases", "like"].contains(key) || revision.edition().field(&option[0], key).is_some()
    });
    let named = [("name", one_line(name).as_str().into())].into_iter();
    let copy = Written::table(named.chain(copied.map(|(key, value)| (key, value.clone()))));
    let place = free_place(revision, &option.parent(), name)?;
    revision.put(&place, Some(copy));
    let mut fields = fields_per(revision, &option[0]);
    let own = fields.iter().filter(|field| field.definition() == *option).map(|field| place.join(field.key()));
    fields.extend(own.collect::<Vec<_>>());
    for field in fields {
        revision.put(&field.join(place.key()), revision.get(&field.join(option.key())).cloned());
    }
    Ok(place)
}

fn add_entry(revision: &mut Revision<'_>, list: &Place) -> Place {
    let mut entries = revision.get(list).map_or(vec![], |entries| entries.items().to_vec());
    let place = list.join(&entry_key(entries.len()));
    entries.push(Written::empty());
    revision.put(list, Some(Written::List(entries)));
    place
}

fn blank_row(revision: &Revision<'_>, table: &Place) -> Written {
    let edition = revision.edition();
    let blank = |keys: &str| shape_at(edition, &table.join("rows/1").join(keys)).blank(edition.book());
    match edition.columns(table) {
        [] => blank(""),
        columns => Written::List(columns.iter().map(|(id, _)| blank(id)).collect()),
    }
}

/// The new row starts as the one that it is cut out of, or else as the one before it.
fn add_row(revision: &mut Revision<'_>, rows: &Place, cells: &[Typed]) -> Result<Place, Diagnostic> {
    let range = numbers(cells.iter().find(|(keys, _)| keys.key() == NUMBERS).map_or("", |(_, text)| text))?;
    let table = rows.parent();
    let known = revision.get(&table).and_then(Written::rows).unwrap_or_default();
    let nearest = known.iter().rfind(|(old, _)| old.low <= range.low).or(known.first());
    let row = nearest.map_or_else(|| blank_row(revision, &table), |(_, row)| row.clone());
    revision.put_row(&table, range, row);
    Ok(rows.join(&row_key(range)))
}

/// A new field is optional unless it is given a default. Its type is not loaded yet, so it is told from its words.
fn set_default(revision: &mut Revision<'_>, field: &Place, text: &str) -> Result<(), Diagnostic> {
    let ty = revision.get(&field.join("type")).and_then(Written::text).unwrap_or_default();
    if let Some(default) = revision.typist.read(text, &super::shape::named(revision.edition(), ty))? {
        revision.put(&field.join("default"), Some(default));
        revision.put(&field.join("optional"), None);
    }
    Ok(())
}
