//! Marking what overlays have changed, by comparing the book with that of the game itself.

use super::document::{Entry, Fact, Role, Row, Said, Table, plain};
use crate::{
    number::Interval,
    print::words::{Text, anchors, constants, english, say},
};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// More changes than this in one table, or more entries than this with one change, are only counted.
const MOST_LISTED: usize = 12;

/// One difference, for the list at the front.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    label: String,
    now: Vec<String>,
    was: Vec<String>,
}

/// The differences in one chapter. Entries that changed in the same way share a line.
#[derive(Default)]
struct News {
    lines: IndexMap<Key, (Vec<Text>, Fact)>,
}

impl News {
    fn add(&mut self, subject: Text, fact: Fact) {
        let texts = |text: fn(&Said) -> &Text| fact.items.iter().map(|item| text(item).plain()).collect();
        let key = Key { label: fact.label.clone(), now: texts(|item| &item.text), was: texts(|item| &item.was) };
        self.lines.entry(key).or_insert_with(|| (vec![], fact)).0.push(subject);
    }

    /// A table of what has changed, how it is now, and how it was.
    fn into_table(self) -> Table {
        let columns = ["What", "At our table", "In the game itself"].map(String::from).into();
        let row = |(mut subjects, fact): (Vec<Text>, Fact)| {
            if subjects.len() > MOST_LISTED {
                let more = subjects.split_off(MOST_LISTED).len();
                subjects.push(format!("{more} more").into());
            }
            let label =
                if fact.label.is_empty() { String::new() } else { format!(": {}", english::lower(&fact.label)) };
            let side = |text: fn(&Said) -> &Text| {
                let texts = fact.items.iter().map(text).filter(|text| !text.is_empty());
                let all = Text::joined(texts, if fact.role == Role::Rule { " " } else { ", " });
                vec![if all.is_empty() { "–".into() } else { all.into() }]
            };
            let what = say![Text::series(subjects, "and"), label];
            Row { cells: vec![vec![what.into()], side(|item| &item.text), side(|item| &item.was)], ..Row::default() }
        };
        Table { columns, rows: self.lines.into_values().map(row).collect(), ..Table::default() }
    }
}

fn changed(text: impl Into<Text>, was: &Text) -> Said {
    // What the old words linked to may be gone.
    Said { text: text.into(), is_changed: true, was: was.plain().into() }
}

fn news_of(label: &str, item: Said) -> Fact {
    Fact { items: vec![item], ..Fact::new(label, Role::Rule, []) }
}

fn index<'e>(entries: impl IntoIterator<Item = &'e Entry>, found: &mut FxHashMap<&'e str, &'e Entry>) {
    for entry in entries {
        found.insert(&entry.anchor, entry);
        index(&entry.children, found);
    }
}

pub(super) struct Comparison<'o> {
    old: FxHashMap<&'o str, &'o Entry>,
    /// The anchors of the book as it is now.
    kept: FxHashSet<String>,
    /// For an option that has a new id, what it has become.
    successors: FxHashMap<String, Text>,
}

impl<'o> Comparison<'o> {
    pub fn new(new: &[&Entry], old: &[&'o Entry], successors: FxHashMap<String, Text>) -> Self {
        let mut kept = FxHashMap::default();
        index(new.iter().copied(), &mut kept);
        let mut comparison =
            Self { old: FxHashMap::default(), kept: kept.into_keys().map(String::from).collect(), successors };
        index(old.iter().copied(), &mut comparison.old);
        comparison
    }

    /// Marks a chapter, and gives an entry that lists its differences, if it has any.
    pub fn mark_chapter(&self, chapter: &mut Entry) -> Option<Entry> {
        let mut news = News::default();
        self.mark(chapter, &mut news);
        let table = news.into_table();
        let anchor = anchors::chapter(&format!("different-{}", chapter.anchor));
        (!table.rows.is_empty()).then(|| Entry { tables: vec![table], ..Entry::new(anchor, &chapter.title) })
    }

    /// The titles of chapters that are gone altogether.
    pub fn lost_chapters(&self, old: &[&Entry]) -> Vec<Text> {
        old.iter()
            .filter(|chapter| !self.kept.contains(&chapter.anchor))
            .map(|chapter| Text::from(&chapter.title))
            .collect()
    }

    fn mark(&self, entry: &mut Entry, news: &mut News) {
        match self.old.get(entry.anchor.as_str()) {
            Some(old) => {
                mark_own(entry, old, news);
                self.note_lost(entry, old, news);
            }
            None => {
                entry.is_new = true;
                news.add(entry.link(), news_of("", changed(say!["New. ", gist(entry)], &Text::default())));
            }
        }
        for child in &mut entry.children {
            self.mark(child, news);
        }
    }

    fn note_lost(&self, entry: &mut Entry, old: &Entry, news: &mut News) {
        let mut lost = Vec::new();
        for child in old.children.iter().filter(|child| !self.kept.contains(&child.anchor)) {
            let now = self.successors.get(&child.anchor).map_or("Not used.".into(), |now| say!["Now ", now, "."]);
            news.add(Text::from(&child.title), news_of("", changed(now, &gist(child))));
            lost.push(changed("", &Text::from(&child.title)));
        }
        entry.add(Fact { items: lost, ..Fact::new("Not at our table", Role::Figure, []) });
    }
}

/// Its description, or else what its rules say.
fn gist(entry: &Entry) -> Text {
    if !entry.description.text.is_empty() {
        return entry.description.text.clone();
    }
    let facts = entry.facts.iter().filter(|fact| fact.role != Role::Index && fact.is_worth_saying());
    let said = |fact: &Fact| {
        let items =
            Text::joined(fact.items.iter().map(|item| &item.text), if fact.role == Role::Rule { " " } else { ", " });
        if fact.label.is_empty() || fact.role == Role::Flag { items } else { say![&fact.label, ": ", items] }.sentence()
    };
    Text::joined(facts.map(said), " ")
}

fn mark_own(entry: &mut Entry, old: &Entry, news: &mut News) {
    let subject = entry.link();
    if entry.title != old.title {
        entry.old_title = Some(old.title.clone());
        news.add(subject.clone(), news_of("Name", changed(&entry.title, &Text::from(&old.title))));
    }
    if entry.description != old.description {
        entry.description = changed(&entry.description.text, &old.description.text);
        news.add(subject.clone(), news_of("Description", entry.description.clone()));
    }
    mark_facts(&mut entry.facts, &old.facts);
    for fact in entry.facts.iter().filter(|fact| fact.is_changed()) {
        let items = fact.items.iter().filter(|item| item.is_changed).cloned().collect();
        news.add(subject.clone(), Fact { items, ..fact.clone() });
    }
    let mut old_tables: Vec<_> = old.tables.iter().collect();
    for table in &mut entry.tables {
        let known = old_tables.iter().position(|other| other.caption == table.caption);
        let differences = match known {
            Some(at) => mark_table(table, old_tables.remove(at)),
            None => vec![news_of(&table.caption, changed("A new table.", &Text::default()))],
        };
        if !table.is_digest {
            for difference in differences {
                news.add(subject.clone(), difference);
            }
        }
    }
    for table in old_tables.into_iter().filter(|table| !table.is_digest) {
        news.add(subject.clone(), news_of(&table.caption, changed("No table.", &"A table.".into())));
    }
}

fn mark_facts(facts: &mut Vec<Fact>, old: &[Fact]) {
    let mut unmatched: Vec<_> = old.iter().filter(|fact| fact.role != Role::Index).collect();
    for fact in facts.iter_mut().filter(|fact| fact.role != Role::Index) {
        let is_rule = |fact: &Fact| fact.role == Role::Rule;
        let known = unmatched.iter().position(|other| other.label == fact.label && is_rule(other) == is_rule(fact));
        match known {
            Some(at) => mark_items(&mut fact.items, &unmatched.remove(at).items),
            None if fact.is_usual => {}
            None => mark_items(&mut fact.items, &[]),
        }
    }
    for gone in unmatched.into_iter().filter(|fact| fact.is_worth_saying()) {
        let mut items = Vec::new();
        mark_items(&mut items, &gone.items);
        facts.push(Fact { items, ..gone.clone() });
    }
}

/// Items that are new take the places of those that are gone, in order.
fn mark_items(items: &mut Vec<Said>, old: &[Said]) {
    let mut gone: Vec<_> = old.iter().map(|item| item.text.plain()).collect();
    let mut added = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let text = item.text.plain();
        match gone.iter().position(|other| *other == text) {
            Some(known) => drop(gone.remove(known)),
            None => added.push(at),
        }
    }
    let mut gone = gone.into_iter().map(Text::from);
    for at in added {
        items[at] = changed(&items[at].text, &gone.next().unwrap_or_default());
    }
    items.extend(gone.map(|was| changed("", &was)));
}

fn overlaps(a: Interval, b: Interval) -> bool {
    a.low <= b.high && b.low <= a.high
}

/// The rows of another table that are for the same numbers, or have the same label.
fn counterparts<'t>(row: &Row, table: &'t Table) -> Vec<&'t Row> {
    let Some(range) = row.range else {
        return table.rows.iter().filter(|other| plain(&other.cells[0]) == plain(&row.cells[0])).collect();
    };
    let first = table.rows.partition_point(|other| other.range.is_some_and(|other| other.high < range.low));
    table.rows[first..].iter().take_while(|other| other.range.is_some_and(|other| overlaps(range, other))).collect()
}

/// Marks the cells that differ, and gives a fact for each; or if they are many, one for them all.
fn mark_table(table: &mut Table, old: &Table) -> Vec<Fact> {
    let mut differences = Vec::new();
    let place = |row: &Row, column: &str| {
        let column = if old.columns.len() > 2 { format!("{} at ", english::lower(column)) } else { "at ".into() };
        let caption = if table.caption.is_empty() || old.columns.len() > 2 { "" } else { &table.caption };
        format!("{caption} {column}{} {}", english::lower(&table.columns[0]), plain(&row.cells[0]))
    };
    let mut rows = table.rows.clone();
    for row in &mut rows {
        let before = counterparts(row, old);
        if before.is_empty() {
            row.is_new = true;
            let now = Text::joined(row.cells[1..].iter().map(|cell| plain(cell)), ", ");
            differences.push(news_of(&place(row, "the row"), changed(now, &"No such row.".into())));
            continue;
        }
        for (at, heading) in table.columns.iter().enumerate().skip(1) {
            let column = old.columns.iter().skip(1).position(|other| other == heading).map(|at| at + 1);
            let column = column.or((old.columns.len() == 2 && table.columns.len() == 2).then_some(1));
            match column {
                Some(column) => mark_cell(row, at, &before, column),
                None => mark_items(&mut row.cells[at], &[]),
            }
            let items: Vec<_> = row.cells[at].iter().filter(|item| item.is_changed).cloned().collect();
            if !items.is_empty() {
                differences.push(Fact { items, ..Fact::new(&place(row, heading), Role::Figure, []) });
            }
        }
    }
    for row in old.rows.iter().filter(|row| counterparts(row, table).is_empty()) {
        let was = Text::joined(row.cells[1..].iter().map(|cell| plain(cell)), ", ");
        differences.push(news_of(&place(row, "the row"), changed("No such row.", &was)));
    }
    table.rows = rows;
    if differences.len() > MOST_LISTED {
        let count = format!("{} figures differ. Each is marked in the table.", differences.len());
        return vec![news_of(&table.caption, changed(count, &Text::default()))];
    }
    differences
}

/// Where a row now covers several that differed, it says what each of those had.
fn mark_cell(row: &mut Row, at: usize, before: &[&Row], column: usize) {
    let now = plain(&row.cells[at]);
    let differing: Vec<_> = before.iter().filter(|other| plain(&other.cells[column]) != now).collect();
    match (before, &differing[..]) {
        (_, []) => {}
        ([only], _) => mark_items(&mut row.cells[at], &only.cells[column]),
        _ => {
            let part = |other: &&&Row| {
                let shared = row
                    .range
                    .zip(other.range)
                    .map(|(a, b)| Interval { low: a.low.max(b.low), high: a.high.min(b.high) });
                say![plain(&other.cells[column]), " at ", shared.map(constants::range).unwrap_or_default()]
            };
            let was = Text::joined(differing.iter().map(part), ", ");
            row.cells[at] = vec![changed(now, &was)];
        }
    }
}
