//! Bringing TOML from one value to another, without disturbing its comments or its order.

use crate::{
    diagnostic::Span,
    syntax::document::{self, Node},
};
use serde_json::{Value as Json, json};
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, RawString, Table, TableLike, Value};

pub(crate) fn toml(json: &Json) -> Value {
    const LINE: usize = 70;
    match json {
        Json::Bool(yes) => (*yes).into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::from),
        Json::Object(entries) => {
            entries.iter().map(|(key, entry)| (key.as_str(), toml(entry))).collect::<InlineTable>().into()
        }
        Json::Array(items) => {
            let mut array: Array = items.iter().map(toml).collect();
            if array.to_string().len() > LINE {
                for item in array.iter_mut() {
                    item.decor_mut().set_prefix("\n  ");
                }
                array.set_trailing("\n");
                array.set_trailing_comma(true);
            }
            array.into()
        }
        other => other.as_str().unwrap_or_default().into(),
    }
}

/// As a file would give it back.
pub(super) fn node(json: &Json) -> Option<Node> {
    document::parse_value(&Span::of_text("the character", &toml(json).to_string())).ok()
}

/// Whether a key, as someone wrote it, stands for an id.
type Means<'a> = &'a dyn Fn(&str, &str) -> bool;

/// Brings an item from `old` to `new`, touching only the parts that differ.
fn patch(item: &mut Item, old: &Json, new: &Json, means: Means<'_>) {
    match (&mut *item, old, new) {
        _ if old == new => {}
        (Item::Value(Value::Array(array)), Json::Array(old), Json::Array(new)) if array.len() == old.len() => {
            patch_array(array, old, new, means)
        }
        (Item::ArrayOfTables(tables), Json::Array(old), Json::Array(new))
            if tables.len() == old.len() && !new.is_empty() =>
        {
            patch_tables(tables, old, new, means)
        }
        (Item::Table(table), Json::Object(_), Json::Object(_)) => patch_table(table, old, new, means),
        (Item::Value(Value::InlineTable(table)), Json::Object(entries), Json::Object(_)) => {
            patch_table(table, old, new, means);
            if !table.to_string().contains('\n') && entries.len() != table.len() {
                table.fmt();
            }
        }
        (item, ..) => {
            let mut value = toml(new);
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *item = Item::Value(value);
        }
    }
}

pub(super) fn patch_table(table: &mut dyn TableLike, old: &Json, new: &Json, means: Means<'_>) {
    let written =
        |table: &dyn TableLike, id: &str| table.iter().map(|(key, _)| key.to_owned()).find(|key| means(key, id));
    for id in old.as_object().into_iter().flat_map(|old| old.keys()).filter(|id| new.get(id).is_none()) {
        if let Some(key) = written(table, id) {
            table.remove(&key);
        }
    }
    for (id, entry) in new.as_object().into_iter().flatten().filter(|(id, entry)| old.get(id) != Some(entry)) {
        match written(table, id).and_then(|key| table.get_mut(&key)) {
            Some(item) => patch(item, &old[id], entry, means),
            None => drop(table.insert(id, Item::Value(toml(entry)))),
        }
    }
}

/// Brings the entries under a heading in double brackets from `old` to `new`.
pub(super) fn patch_entries(file: &mut Table, key: &str, old: &[Json], new: &[Json], means: Means<'_>) {
    if old == new {
        return;
    }
    if new.is_empty() {
        file.remove(key);
        return;
    }
    let item = file.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    if item.as_array().is_some_and(|entries| !entries.is_empty()) {
        return patch(item, &old.into(), &new.into(), means);
    }
    let mut tables = match std::mem::replace(item, Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(tables) => tables,
        single => as_first_entry(file, key, single),
    };
    // Entries that are read as fewer than were written cannot be told apart, and are written anew.
    let old = if tables.len() == old.len() { old } else { &[] };
    patch_tables(&mut tables, old, new, means);
    file[key] = Item::ArrayOfTables(tables);
}

/// What was written as one set of keys, under a heading in double brackets. A comment above it goes along.
fn as_first_entry(file: &mut Table, key: &str, single: Item) -> ArrayOfTables {
    let Ok(mut table) = single.into_table() else { return ArrayOfTables::new() };
    table.set_dotted(false);
    if let Some(mut key) = file.key_mut(key) {
        let comment = text(key.leaf_decor().prefix());
        if !comment.is_empty() {
            table.decor_mut().set_prefix(comment);
        }
        key.leaf_decor_mut().clear();
    }
    [table].into_iter().collect()
}

/// Keys inside keys, as headings down to a depth.
pub(super) fn headed(json: &Json, depth: usize) -> Item {
    let Some(entries) = json.as_object().filter(|entries| depth > 0 && !entries.is_empty()) else {
        return Item::Value(toml(json));
    };
    let mut table: Table = entries.iter().map(|(key, entry)| (key.as_str(), headed(entry, depth - 1))).collect();
    table.set_implicit(true);
    Item::Table(table)
}

fn patch_tables(tables: &mut ArrayOfTables, old: &[Json], new: &[Json], means: Means<'_>) {
    let spelt_out = |entry: &Json| if entry.is_object() { entry.clone() } else { json!({ "id": entry }) };
    let mut kept: Vec<_> = std::mem::take(tables).into_iter().map(Some).collect();
    for (entry, source) in new.iter().zip(sources(old, new)) {
        let mut table = source.and_then(|at| kept[at].take()).unwrap_or_default();
        patch_table(&mut table, &source.map_or(Json::Null, |at| spelt_out(&old[at])), &spelt_out(entry), means);
        tables.push(table);
    }
}

/// For each new entry, the old one that it continues: an equal one, or else one for the same option or in the same place.
fn sources(old: &[Json], new: &[Json]) -> Vec<Option<usize>> {
    fn id(entry: &Json) -> &Json {
        entry.get("id").unwrap_or(entry)
    }
    let mut sources = vec![None; new.len()];
    let mut unused: Vec<_> = (0..old.len()).collect();
    let mut pair = |continues: &dyn Fn(usize, usize) -> bool| {
        for (is, source) in sources.iter_mut().enumerate().filter(|(_, source)| source.is_none()) {
            *source = unused.iter().position(|&was| continues(was, is)).map(|found| unused.remove(found));
        }
    };
    pair(&|was, is| old[was] == new[is]);
    pair(&|was, is| id(&old[was]) == id(&new[is]));
    pair(&|was, is| was == is && old.len() == new.len());
    sources
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or("")
}

/// The space and comments between two entries, split at the first line break.
struct Gap {
    /// What ends the line of the entry before, such as a comment on it.
    after_previous: String,
    /// From the line break on.
    before_next: String,
}

/// The gap before each entry, and then the one before the closing bracket.
fn gaps(array: &Array) -> Vec<Gap> {
    let split = |gap: &str| {
        let (after, before) = gap.split_at(gap.find('\n').unwrap_or(0));
        Gap { after_previous: after.into(), before_next: before.into() }
    };
    let end = match array.iter().last() {
        Some(last) if !array.trailing_comma() => text(last.decor().suffix()),
        _ => "",
    };
    let mut gaps: Vec<_> = array.iter().map(|item| split(text(item.decor().prefix()))).collect();
    gaps.push(split(&[end, text(Some(array.trailing()))].concat()));
    gaps
}

fn patch_array(array: &mut Array, old: &[Json], new: &[Json], means: Means<'_>) {
    let gaps = gaps(array);
    let indent = gaps[..old.len()].iter().find_map(|gap| gap.before_next.rfind('\n').map(|at| &gap.before_next[at..]));
    let items: Vec<_> = array.iter().cloned().collect();
    let mut comment = gaps[0].after_previous.as_str();
    array.clear();
    for (entry, source) in new.iter().zip(sources(old, new)) {
        let mut item = Item::Value(source.map_or_else(|| toml(entry), |at| items[at].clone()));
        if let Some(at) = source {
            patch(&mut item, &old[at], entry, means);
        }
        let before = match (source, indent) {
            (Some(at), _) if gaps[at].before_next.starts_with('\n') => &gaps[at].before_next,
            (_, Some(indent)) if source.is_none() || !comment.is_empty() => indent,
            _ if !comment.is_empty() => "\n  ",
            _ if array.is_empty() => "",
            _ => " ",
        };
        if let Item::Value(value) = item {
            let had_comma = source.is_some_and(|at| at + 1 < old.len());
            let suffix = if had_comma { text(value.decor().suffix()) } else { "" }.to_owned();
            array.push_formatted(value.decorated(format!("{comment}{before}"), suffix));
        }
        comment = source.map_or("", |at| &gaps[at + 1].after_previous);
    }
    let end = gaps[old.len()].before_next.as_str();
    array.set_trailing(format!("{comment}{}", if comment.is_empty() || end.starts_with('\n') { end } else { "\n" }));
    array.set_trailing_comma(indent.is_some() && !new.is_empty());
}
