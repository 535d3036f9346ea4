//! A chapter for each kind, with an entry for each option. `arrange` decides how they are laid out.

use super::{
    behaviours,
    document::{Entry, Fact, Role, Said},
    fields::Printed,
    tables::{self, Column},
    usage::{LEVEL, Thing, Usage},
};
use crate::{
    diagnostic::one_line,
    model::{KindId, OptionId, Owner, Rulebook, Value},
    number::Interval,
    print::words::{Context, Text, anchors, english, noun},
};
use indexmap::IndexSet;
use std::collections::BTreeMap;

/// The most columns that one table by level takes in.
const MOST_COLUMNS: usize = 10;
/// A table by level has a row for each level, up to this many.
const MOST_LEVELS: i64 = 40;
/// Gains at no more levels than this need no table.
const MOST_LISTED_LEVELS: usize = 6;

/// In the order that the steps come to them, then those that these lead to, then the rest.
pub(super) fn in_order(book: &Rulebook) -> IndexSet<KindId> {
    let chosen = book.steps.iter().flat_map(|step| &step.choices).flat_map(|&choice| book[choice].kinds());
    let mut kinds = IndexSet::new();
    for &kind in chosen {
        kinds.insert(kind);
        let inside = book[kind].granted.iter().chain([&kind]).flat_map(|&kind| book[kind].options());
        let inner = inside.flat_map(|option| book.parameters(option)).flat_map(|choice| book[choice].taken_kinds());
        let advancing = inner.filter(|&&inner| book[inner].options().any(|option| book.advances(option).is_some()));
        let mut advancing: Vec<_> = advancing.collect();
        advancing.sort_by_key(|&&inner| std::cmp::Reverse(book[inner].options().len()));
        kinds.extend(advancing);
        kinds.extend(&book[kind].granted);
    }
    kinds.extend(book.kind_ids());
    kinds
}

pub(super) fn chapter(book: &Rulebook, usage: &Usage<'_>, kind: KindId) -> Entry {
    let about = &book[kind].about;
    let mut chapter = Entry::about(anchors::kind(book, kind), about);
    chapter.title = english::plural(&chapter.title);
    behaviours::add(&mut chapter, book, usage, Owner::Kind(kind), &book[kind].behaviour);
    let advances = book[kind].behaviour.advances.iter();
    chapter.rule("Its level is", advances.map(|level| noun(&Context::new(book, Owner::Kind(kind)), level).text));
    let mut fields = Printed::all(book, usage, kind);
    for field in &fields {
        let about = &field.field.about;
        let description = Some(Text::from(one_line(&about.description))).filter(|text| !text.is_empty());
        chapter.rule(&about.name, description.into_iter().chain(field.shared_formula(usage)));
    }
    chapter.add(Fact::new(
        "Unless it says otherwise",
        Role::Index,
        fields.iter().filter_map(Printed::unstated_default),
    ));
    chapter.tables.extend(fields.iter().filter_map(Printed::matrix));
    chapter.tables.extend(fields.iter().flat_map(|field| field.unstated_tables(usage)));
    let has_levels = book[kind].options().any(|option| book.advances(option).is_some());
    if !has_levels {
        fields.retain(|field| {
            let comparison = field.comparison(usage);
            let is_for_entries = comparison.is_none();
            chapter.tables.extend(comparison);
            is_for_entries
        });
    }
    chapter.children = book[kind].options().map(|option| entry(book, usage, &fields, option)).collect();
    chapter
}

fn entry(book: &Rulebook, usage: &Usage<'_>, fields: &[Printed<'_>], id: OptionId) -> Entry {
    let option = &book[id];
    let mut entry =
        Entry { is_placeholder: option.placeholder, ..Entry::about(anchors::option(book, id), &option.about) };
    entry.title = one_line(&option.about.name);
    entry.facts.extend(fields.iter().filter_map(|field| field.fact(usage, id)));
    behaviours::add(&mut entry, book, usage, Owner::Option(id), &option.behaviour);
    let advances = option.behaviour.advances.iter();
    entry.rule("Its level is", advances.map(|level| noun(&Context::new(book, Owner::Option(id)), level).text));
    add_tables(&mut entry, book, usage, fields, id);
    entry
}

/// One table for all that goes by level, as far as it fits, and one for each of the others.
fn add_tables(entry: &mut Entry, book: &Rulebook, usage: &Usage<'_>, fields: &[Printed<'_>], id: OptionId) {
    let mut by_level: Vec<_> = gains(book, id).into_iter().collect();
    if !by_level.is_empty() {
        by_level.extend(own_tables(book, usage, id));
    }
    let has_gains = !by_level.is_empty();
    let mut others = Vec::new();
    for field in fields {
        let key = tables::key_heading(usage, field.thing);
        for held in field.tables(id) {
            let columns = tables::columns(book, usage, Some(field.thing), &held.name, &held.rows);
            let is_spread = columns.len() > 1 && held.rows.iter().any(|(_, row)| matches!(row, Value::List(_)));
            let fits = by_level.is_empty() || by_level.len() + columns.len() <= MOST_COLUMNS;
            if key == LEVEL && fits && !is_spread {
                by_level.extend(columns);
            } else {
                others.push(tables::side_by_side(&held.name, &key, &columns));
            }
        }
    }
    if has_gains
        && let [gains] = &by_level[..]
        && gains.cells.len() <= MOST_LISTED_LEVELS
    {
        for (range, gifts) in &gains.cells {
            entry.rule(&format!("Level {}", range.low), [Text::series(gifts.iter().map(|gift| &gift.text), "and")]);
        }
    } else if !by_level.is_empty() {
        if has_gains && by_level.len() > 1 {
            each_level(&mut by_level);
        }
        let mut table = tables::side_by_side(&format!("{} by level", entry.title), LEVEL, &by_level);
        table.rows.retain(|row| !has_gains || row.range.is_some_and(|range| range.high > 0));
        entry.tables.push(table);
    }
    entry.tables.append(&mut others);
}

/// What an option grants at each level.
fn gains(book: &Rulebook, id: OptionId) -> Option<Column> {
    let mut levels = BTreeMap::<i64, Vec<Said>>::new();
    for grant in book.grants_of(id).map(|grant| &book[grant]) {
        if let Some(level) = grant.level {
            let gift = behaviours::gift(&Context::new(book, Owner::Option(id)), grant);
            levels.entry(level as i64).or_default().push(gift.into());
        }
    }
    let cells: Vec<_> =
        levels.into_iter().map(|(level, gifts)| (Interval { low: level, high: level }, gifts)).collect();
    (!cells.is_empty()).then(|| Column { heading: "You gain".into(), cells })
}

/// The tables of one column that are only ever looked up by a figure of this option, such as its level.
fn own_tables(book: &Rulebook, usage: &Usage<'_>, id: OptionId) -> Vec<Column> {
    let mut own = Vec::new();
    for (at, (_, _, value)) in book.tables.iter().enumerate() {
        let thing = Thing::Table(at);
        let is_own = usage.keys.get(&thing).is_some_and(|key| key.option == Some(id)) && usage.shows(thing);
        if is_own && let Value::Table(table) = value {
            let name = tables::name_of(book, at);
            let name = name.strip_prefix(&format!("{} ", book[id].about.name)).unwrap_or(name);
            let name = Text::from(name).capitalized().plain();
            own.extend(tables::columns(book, usage, Some(thing), &name, &table.rows));
        }
    }
    own
}

/// Gives the first column a cell at each level, so that no row stands for several.
fn each_level(columns: &mut [Column]) {
    let ends = columns.iter().flat_map(|column| &column.cells).flat_map(|(range, _)| [range.low, range.high]);
    let last = ends.filter(|&end| end <= MOST_LEVELS).max().unwrap_or(0);
    let cells = &mut columns[0].cells;
    for level in 1..=last {
        if cells.iter().all(|(range, _)| range.low != level) {
            cells.push((Interval { low: level, high: level }, vec![]));
        }
    }
    cells.sort_by_key(|(range, _)| *range);
}
