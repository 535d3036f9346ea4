//! Laying out the chapters on kinds: as tables or as entries, in groups, or under the option that grants them.
//! It comes after the comparison with the game itself, so that a change of layout is never taken for a change of rule.

use super::{
    document::{Entry, Fact, Look, Role, Row, Said, Table, plain},
    fields::FEW,
    usage::{Thing, Usage},
};
use crate::{
    model::{Grant, KindId, OptionId, Owner, Rulebook, Type, Value},
    print::words::{Text, anchors, english},
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// A field with a longer text than this goes under its row.
const WIDEST_CELL: usize = 48;
const MOST_COLUMNS: usize = 9;
/// With more columns than this, there is no room for one of descriptions.
const MOST_BESIDE_DESCRIPTIONS: usize = 3;
/// Entries that are longer than this on average take the whole width of the page.
const LONGEST_BRIEF: usize = 420;
/// A kind with more options than this is parted into groups, if its fields allow.
const MOST_UNGROUPED: usize = 30;
const SMALLEST_GROUP: usize = 5;

/// The entries of one kind, each with its option.
type Entries = Vec<(OptionId, Entry)>;

/// The chapters worth having, then one for the kinds that are only lists of names.
pub(super) fn kinds(book: &Rulebook, usage: &Usage<'_>, mut chapters: IndexMap<KindId, Entry>) -> Vec<Entry> {
    let mut entries: IndexMap<_, Entries> = IndexMap::new();
    for (&kind, chapter) in &mut chapters {
        entries.insert(kind, book[kind].options().zip(std::mem::take(&mut chapter.children)).collect());
    }
    move_under_granters(book, &mut entries);
    let mut lists = Entry::new(anchors::chapter("lists"), "Other lists");
    let mut arranged = Vec::new();
    for ((kind, entries), mut chapter) in entries.into_iter().zip(chapters.into_values()) {
        if entries.len() < book[kind].options().len() {
            let moved = "those that only one option gives are printed with that option";
            chapter.rule("", [moved.into()]);
        }
        if entries.iter().any(|(_, entry)| entry.says_anything()) {
            fill(book, usage, kind, &mut chapter, entries);
            arranged.push(chapter);
        } else {
            let has_tables = !chapter.tables.is_empty();
            chapter.children = entries.into_iter().map(|(_, entry)| Entry { look: Look::Name, ..entry }).collect();
            if has_tables {
                arranged.push(chapter);
            } else {
                lists.children.push(Entry { look: Look::Brief, ..chapter });
            }
        }
    }
    arranged.push(lists);
    arranged
}

/// The one grant of each option that nothing else can bring, in the order of the grants.
fn only_grants(book: &Rulebook) -> IndexMap<OptionId, &Grant> {
    let picked: FxHashSet<_> =
        book.choices.iter().filter(|choice| choice.grant.is_none()).flat_map(|choice| choice.kinds()).collect();
    let mut only = IndexMap::<OptionId, &Grant>::new();
    let mut shared = FxHashSet::default();
    for grant in &book.grants {
        for &option in grant.options.iter().filter(|&&option| !picked.contains(&book[option].kind)) {
            let first = only.entry(option).or_insert(grant);
            if first.owner != grant.owner || grant.gives.as_constant().is_none() {
                shared.insert(option);
            }
        }
    }
    only.retain(|option, _| !shared.contains(option));
    only
}

fn move_under_granters(book: &Rulebook, entries: &mut IndexMap<KindId, Entries>) {
    let only = only_grants(book);
    let mut moves = FxHashMap::default();
    for (place, (&option, grant)) in only.iter().enumerate() {
        if let Owner::Option(granter) = grant.owner
            && !only.contains_key(&granter)
        {
            moves.insert(option, (granter, place));
        }
    }
    let mut moved = FxHashMap::<OptionId, BTreeMap<_, Entry>>::default();
    for (option, entry) in
        entries.values_mut().flat_map(|own| own.extract_if(.., |(option, _)| moves.contains_key(option)))
    {
        let (granter, place) = moves[&option];
        let level = only[&option].level;
        let tag = level.map_or(String::new(), |level| format!("Level {level}"));
        moved.entry(granter).or_default().insert((level, place), Entry { tag, look: Look::Brief, ..entry });
    }
    for (option, entry) in entries.values_mut().flatten() {
        entry.children.extend(moved.remove(option).into_iter().flat_map(BTreeMap::into_values));
    }
}

fn fill(book: &Rulebook, usage: &Usage<'_>, kind: KindId, chapter: &mut Entry, entries: Entries) {
    let fields = grouping_fields(book, usage, kind, &entries);
    let grouped: Vec<_> = fields.iter().map(|&at| english::heading(&book[kind].fields[at].about.name)).collect();
    let mut groups = BTreeMap::<_, Entry>::new();
    let mut all = Vec::new();
    for (option, mut entry) in entries {
        entry.facts.retain(|fact| fact.is_changed() || fact.role != Role::Figure || !grouped.contains(&fact.label));
        let values: Vec<_> = fields.iter().map(|&at| fixed(book, option, at)).collect();
        all.push((values, entry));
    }
    let layout = Layout::of(&all.iter().map(|(_, entry)| entry).collect::<Vec<_>>());
    for (values, entry) in all {
        let group = groups.entry(values.iter().map(|value| value.rank()).collect::<Vec<_>>());
        group.or_insert_with(|| group_for(book, kind, &grouped, &values)).children.push(entry);
    }
    let name = &book[kind].about.name;
    for group in groups.values_mut() {
        layout.apply(group, name);
    }
    if matches!(layout, Layout::Table(_)) {
        chapter.facts.retain(|fact| fact.role != Role::Index);
    }
    if fields.is_empty() {
        for whole in groups.into_values() {
            chapter.tables.splice(0..0, whole.tables);
            chapter.children = whole.children;
        }
    } else {
        chapter.children = groups.into_values().collect();
    }
}

fn fixed(book: &Rulebook, option: OptionId, field: usize) -> &Value {
    book.field(option, field).as_constant().unwrap_or(&Value::None)
}

/// `Cleric, level 1`
fn group_for(book: &Rulebook, kind: KindId, labels: &[String], values: &[&Value]) -> Entry {
    let words = |(label, value): (&String, &&Value)| match value {
        Value::Option(_) => book.show(value),
        _ => format!("{} {}", english::lower(label), book.show(value)),
    };
    let title = Text::joined(labels.iter().zip(values).map(words), ", ").capitalized().plain();
    let keys: Vec<_> =
        values.iter().map(|value| book.key(value).replace(|c: char| !c.is_alphanumeric(), "_")).collect();
    Entry::new(format!("{}-{}", anchors::kind(book, kind), keys.join("-")), &title)
}

/// Up to two fields that part a long list well, those that choices go by first. An option is put before a number.
fn grouping_fields(book: &Rulebook, usage: &Usage<'_>, kind: KindId, entries: &Entries) -> Vec<usize> {
    let fields = &book[kind].fields;
    let uses = |at: usize| usage.filters.get(&Thing::Field(kind, at)).copied().unwrap_or(0);
    let groups = |fields: &[usize]| {
        let key = |(option, _): &(OptionId, Entry)| fields.iter().map(|&at| fixed(book, *option, at).rank()).collect();
        entries.iter().map(key).collect::<std::collections::BTreeSet<Vec<_>>>().len()
    };
    let can_group = |&at: &usize| {
        let is_fit = matches!(fields[at].ty, Type::Option(_)) || (fields[at].ty == Type::Number && uses(at) > 0);
        let is_fixed = entries.iter().all(|(option, _)| fixed(book, *option, at).is_there());
        is_fit && is_fixed && usage.shows(Thing::Field(kind, at)) && (2..=FEW).contains(&groups(&[at]))
    };
    if entries.len() <= MOST_UNGROUPED {
        return vec![];
    }
    let mut best: Vec<_> = (0..fields.len()).filter(can_group).collect();
    best.sort_by_key(|&at| (std::cmp::Reverse(uses(at)), groups(&[at])));
    best.truncate(if best.get(1).is_some_and(|&second| uses(second) > 0) { 2 } else { 1 });
    while !best.is_empty() && groups(&best) * SMALLEST_GROUP > entries.len() {
        best.pop();
    }
    best.sort_by_key(|&at| fields[at].ty == Type::Number);
    best
}

enum Layout {
    Entries(Look),
    Table(Columns),
}

struct Columns {
    /// The labels of the facts that have one.
    figures: IndexSet<String>,
    has_flags: bool,
    has_descriptions: bool,
}

impl Layout {
    /// A table suits options that are mostly figures.
    fn of(entries: &[&Entry]) -> Self {
        let share = |test: fn(&Entry) -> bool| 2 * entries.iter().filter(|entry| test(entry)).count() > entries.len();
        let facts = || entries.iter().flat_map(|entry| &entry.facts);
        let telling: FxHashSet<_> = facts().filter(|fact| fact.is_worth_saying()).map(|fact| &fact.label).collect();
        let mut figures: IndexSet<_> =
            facts().filter(|fact| fact.role == Role::Figure).map(|fact| &fact.label).collect();
        let mut long = FxHashMap::<_, usize>::default();
        for fact in facts().filter(|fact| plain(&fact.items).chars().count() > WIDEST_CELL) {
            *long.entry(&fact.label).or_default() += 1;
        }
        figures
            .retain(|label| telling.contains(label) && long.get(label).is_none_or(|count| 4 * count <= entries.len()));
        let has_flags = facts().any(|fact| fact.role == Role::Flag && fact.is_worth_saying());
        let has_descriptions = share(|entry| !entry.description.is_empty());
        let most = if has_descriptions { MOST_BESIDE_DESCRIPTIONS } else { MOST_COLUMNS };
        if !has_descriptions {
            drop_sparse(&mut figures, entries, most - usize::from(has_flags));
        }
        let count = figures.len() + usize::from(has_flags);
        let has_parts = entries.iter().any(|entry| !entry.tables.is_empty() || !entry.children.is_empty());
        let is_mostly_rules = share(|entry| entry.facts.iter().any(|fact| fact.role == Role::Rule));
        if !has_parts && !is_mostly_rules && entries.len() > 1 && (1..=most).contains(&count) {
            return Self::Table(Columns {
                figures: figures.into_iter().cloned().collect(),
                has_flags,
                has_descriptions,
            });
        }
        let length: usize = facts().filter(|fact| fact.is_worth_saying()).map(|fact| plain(&fact.items).len()).sum();
        Self::Entries(if has_parts || length > LONGEST_BRIEF * entries.len() { Look::Full } else { Look::Brief })
    }

    fn apply(&self, group: &mut Entry, kind: &str) {
        match self {
            Self::Entries(look) => {
                for entry in &mut group.children {
                    entry.look = *look;
                }
            }
            Self::Table(columns) => {
                let rows = std::mem::take(&mut group.children).into_iter().map(|entry| columns.row(entry)).collect();
                group.tables.push(Table { columns: columns.headings(kind), rows, ..Table::default() });
            }
        }
    }
}

/// While there are too many columns, the emptiest goes under the rows that have it, if those are under half.
fn drop_sparse(figures: &mut IndexSet<&String>, entries: &[&Entry], most: usize) {
    let filled = |label: &String| {
        let facts = entries.iter().flat_map(|entry| &entry.facts);
        facts.filter(|fact| fact.label == *label && fact.is_worth_saying()).count()
    };
    let mut sparse: Vec<_> = figures.iter().map(|&label| (filled(label), label)).collect();
    sparse.retain(|(count, _)| 2 * count < entries.len());
    sparse.sort();
    for (_, label) in sparse.into_iter().take(figures.len().saturating_sub(most)) {
        figures.shift_remove(label);
    }
}

impl Columns {
    fn headings(&self, kind: &str) -> Vec<String> {
        let mut headings = vec![Text::from(kind).plain()];
        headings.extend(self.figures.iter().cloned());
        headings.extend(self.has_flags.then(|| "Notes".into()));
        headings.extend(self.has_descriptions.then(|| "Description".into()));
        headings
    }

    fn row(&self, entry: Entry) -> Row {
        let Entry { anchor, title, old_title, mut description, mut facts, is_placeholder, is_new, .. } = entry;
        let name =
            Said { text: title.into(), is_changed: old_title.is_some(), was: old_title.unwrap_or_default().into() };
        let mut cells = vec![vec![name]];
        for label in &self.figures {
            let at = facts.iter().position(|fact| fact.role == Role::Figure && fact.label == *label);
            cells.push(at.map(|at| facts.remove(at).items).unwrap_or_default());
        }
        facts.retain(Fact::is_worth_saying);
        if self.has_flags {
            cells.push(facts.extract_if(.., |fact| fact.role == Role::Flag).flat_map(|fact| fact.items).collect());
        }
        if self.has_descriptions {
            cells.push([std::mem::take(&mut description)].into_iter().filter(|said| !said.is_empty()).collect());
        }
        Row { anchor, range: None, cells, description, facts, is_placeholder, is_new }
    }
}

/// Drops what goes without saying, and settles how each table is set.
pub(super) fn finish(entry: &mut Entry) {
    entry.facts.retain(Fact::is_worth_saying);
    entry.tables.retain(|table| !table.rows.is_empty());
    for table in &mut entry.tables {
        set_table(table);
    }
    for child in &mut entry.children {
        finish(child);
    }
}

fn set_table(table: &mut Table) {
    const WIDEST_FIGURE: usize = 12;
    const DEEPEST_PIECE: usize = 8;
    const MOST_PIECES: usize = 4;
    for at in (1..table.columns.len()).rev() {
        let is_zero = |cell: &[Said]| matches!(cell, [only] if *only == "0".into());
        let is_idle = |row: &Row| row.cells[at].is_empty() || (table.columns.len() > 2 && is_zero(&row.cells[at]));
        if table.rows.iter().all(is_idle) {
            table.columns.remove(at);
            for row in &mut table.rows {
                row.cells.remove(at);
            }
        }
    }
    let is_figure = |cell: &[Said]| {
        let text = plain(cell);
        text.chars().count() <= WIDEST_FIGURE && (text == "unlimited" || !text.starts_with(char::is_alphabetic))
    };
    table.figures = (0..table.columns.len()).map(|at| table.rows.iter().all(|row| is_figure(&row.cells[at]))).collect();
    let is_short = |row: &Row| {
        row.facts.is_empty()
            && row.description.is_empty()
            && row.cells.iter().all(|cell| plain(cell).chars().count() <= 2 * WIDEST_FIGURE)
    };
    let is_narrow = table.columns.len() == 2 && table.rows.iter().all(is_short);
    let pieces = if is_narrow { table.rows.len().div_ceil(DEEPEST_PIECE).min(MOST_PIECES) } else { 1 };
    table.depth = table.rows.len().div_ceil(pieces);
}
