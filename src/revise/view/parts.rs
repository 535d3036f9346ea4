//! The parts of a form: the keys that the language gives to something, and the series of things inside it.

use super::{Adder, Entry, Link, Reader};
use crate::{
    diagnostic::words,
    revise::{
        Place,
        place::{AMOUNT, DOES, OPERATIONS},
        shape::keys_at,
        written::{Written, entry_key},
    },
};
use serde::Serialize;

/// The keys that have a series of their own, or that only make sense in the text.
const SET_APART: &[&str] = &["requires", "effect", "grants", "at", "choose", "fields", "change", "columns"];

#[derive(Debug, Serialize)]
pub(crate) struct Keyed {
    /// The keys that are set, and those that usually are.
    pub entries: Vec<Entry>,
    pub more: Vec<Entry>,
}

/// All the effects of an option, for instance.
#[derive(Debug, Serialize)]
pub(crate) struct Series {
    pub place: Place,
    pub title: &'static str,
    pub is_changed: bool,
    pub parts: Vec<Part>,
    pub removed: Vec<Link>,
    pub adder: Adder,
}

#[derive(Debug, Serialize)]
pub(crate) struct Part {
    pub place: Place,
    /// An entry of a list has none.
    pub name: Option<String>,
    /// For a grant by level, its level.
    pub level: Option<String>,
    pub is_added: bool,
    pub keys: Keyed,
}

/// What to call a key of the language.
pub(super) fn label(key: &str) -> String {
    match key {
        "to" => "Changes".into(),
        DOES => "How".into(),
        AMOUNT => "Amount".into(),
        "id" => "Option".into(),
        "require" => "Test".into(),
        "when" => "Only when".into(),
        "each" | "per" => "For each".into(),
        _ => words::title(key),
    }
}

/// The keys that a form shows even when they are empty.
fn usual(place: &Place) -> &'static [&'static str] {
    match place.words()[..] {
        ["effect", _] | [_, _, "effect", _] => &["to", DOES, AMOUNT, "when"],
        ["kind", _, "fields", _] => &["type", "per", "default"],
        [_, _, "requires", _] => &["require", "message"],
        [_, _, "grants", _] | [_, _, "at", _, _] => &["id"],
        ["rule", _] => &["name", "description", "require", "message", "when"],
        ["value", _] => &["name", "description", "formula"],
        [_, _] => &["name", "description"],
        _ => &[],
    }
}

impl Keyed {
    pub(super) fn at(reader: &Reader<'_>, place: &Place) -> Self {
        let is_field = |key: &str| place.len() == 2 && reader.now.field(&place[0], key).is_some();
        let is_file = |key: &str| key == "from" && place.len() == 2;
        let mut keys = keys_at(reader.now, place).to_vec();
        keys.retain(|(key, _)| !SET_APART.contains(key) && !is_field(key) && !is_file(key));
        if place.is_effect() {
            keys.retain(|(key, _)| !OPERATIONS.contains(key));
            let after = keys.iter().position(|(key, _)| *key == "to").map_or(0, |at| at + 1);
            keys.splice(after..after, [(DOES, ""), (AMOUNT, "")]);
        }
        if reader.now.get(&place.join("rows")).and_then(Written::keys).is_some() {
            keys.retain(|(key, _)| *key != "rows");
        }
        let others = reader.now.get(place).into_iter().flat_map(Written::entries).map(|(key, _)| (key, ""));
        let answers =
            others.filter(|(key, _)| place.shorthand() == Some("id") && keys.iter().all(|(own, _)| own != key));
        let all =
            keys.iter().copied().chain(answers).map(|(key, help)| reader.entry(&place.join(key), &label(key), help));
        let is_shown = |entry: &Entry| {
            !entry.cell.text.is_empty() || entry.cell.was.is_some() || usual(place).contains(&entry.place.key())
        };
        let (entries, more) = all.partition(is_shown);
        Self { entries, more }
    }
}

pub(super) fn series(reader: &Reader<'_>, owner: &Place) -> Vec<Series> {
    let mut all = Vec::new();
    if owner[0] == "kind" {
        all.push(named(reader, &owner.join("fields"), "Fields", "field", &["type", "per", "default"]));
    }
    all.push(listed(reader, &owner.join("requires"), "Requirements", "requirement", &["require", "message"]));
    all.push(named(reader, &owner.join("effect"), "Effects", "effect", &["to", DOES, AMOUNT]));
    all.push(listed(reader, &owner.join("grants"), "Grants", "grant", &["id"]));
    let advances = [owner.join("advances"), Place::new(&["kind", &owner[0], "advances"])];
    if advances.iter().any(|place| reader.now.get(place).is_some()) && reader.now.field(&owner[0], "at").is_none() {
        all.push(by_level(reader, &owner.join("at")));
    }
    all.push(named(reader, &owner.join("choose"), "Further choices", "choice", &["pick", "roll", "range"]));
    all
}

fn empty(reader: &Reader<'_>, place: &Place, title: &'static str, noun: &str, needed: &[&str]) -> Series {
    let entries = needed.iter().map(|key| reader.blank(place, key, &label(key))).collect();
    Series {
        place: place.clone(),
        title,
        is_changed: reader.is_changed(place) && !reader.is_added(&place.definition()),
        parts: vec![],
        removed: vec![],
        adder: Adder { under: place.clone(), noun: noun.into(), name: None, entries, originals: vec![] },
    }
}

fn named(reader: &Reader<'_>, place: &Place, title: &'static str, noun: &str, needed: &[&str]) -> Series {
    let mut series = empty(reader, place, title, noun, needed);
    series.adder.name = Some("Name");
    series.removed = reader.removed(place);
    for (id, _) in reader.now.get(place).into_iter().flat_map(Written::entries) {
        let Link { place, name } = reader.link(&place.join(id));
        let is_added = reader.is_added(&place) && !reader.is_added(&place.definition());
        series.parts.push(unmarked(Part { name: Some(name), is_added, ..bare(reader, place) }));
    }
    series
}

fn bare(reader: &Reader<'_>, place: Place) -> Part {
    Part { name: None, level: None, is_added: false, keys: Keyed::at(reader, &place), place }
}

/// What is new has no original for its cells to differ from.
fn unmarked(mut part: Part) -> Part {
    if part.is_added || part.name.is_none() {
        for entry in &mut part.keys.entries {
            entry.cell.was = None;
        }
    }
    part
}

/// The entries of a list move when one is removed, so each is compared with the whole of the original list.
fn entries(reader: &Reader<'_>, list: &Place) -> Vec<Part> {
    let original = reader.original(list).map_or(&[][..], Written::items);
    let is_new = |entry: &Written| !original.contains(entry) && !reader.is_added(&list.definition());
    let items = reader.now.get(list).map_or(&[][..], Written::items).iter().enumerate();
    items
        .map(|(at, entry)| unmarked(Part { is_added: is_new(entry), ..bare(reader, list.join(&entry_key(at))) }))
        .collect()
}

fn listed(reader: &Reader<'_>, place: &Place, title: &'static str, noun: &str, needed: &[&str]) -> Series {
    Series { parts: entries(reader, place), ..empty(reader, place, title, noun, needed) }
}

fn by_level(reader: &Reader<'_>, place: &Place) -> Series {
    let mut series = empty(reader, place, "Grants by level", "grant at a level", &[]);
    series.adder.name = Some("Level");
    series.adder.entries.push(reader.blank(&place.join("1"), "id", &label("id")));
    let mut levels: Vec<_> =
        reader.now.get(place).into_iter().flat_map(Written::entries).map(|(level, _)| level).collect();
    levels.sort_by_key(|level| level.parse::<u64>().ok());
    for level in levels {
        let parts = entries(reader, &place.join(level)).into_iter();
        series.parts.extend(parts.map(|part| Part { level: Some(level.into()), ..part }));
    }
    series
}
