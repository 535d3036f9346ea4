//! The book as Markdown. Links go to headings, by the names that GitHub and most editors give them.

use super::{
    Book,
    document::{Entry, Fact, Look, Role, Row, Said, Table},
};
use crate::print::{markdown::escaped, words::Text};
use rustc_hash::FxHashMap;

const CONTENTS: &str = "Contents";
const PLACEHOLDER: &str = " †";
const DEEPEST_HEADING: usize = 6;

/// For each anchor, the name of its own heading, or of the nearest above it.
#[derive(Default)]
struct Targets {
    by_anchor: FxHashMap<String, String>,
    /// How often each name has come up.
    seen: FxHashMap<String, usize>,
}

impl Targets {
    fn next(&mut self, heading: &str) -> String {
        let kept = heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        let plain = kept.replace(' ', "-");
        let mut name = plain.clone();
        while self.seen.contains_key(&name) {
            let count = self.seen.entry(plain.clone()).or_default();
            *count += 1;
            name = format!("{plain}-{count}");
        }
        self.seen.insert(name.clone(), 0);
        name
    }

    fn add(&mut self, entry: &Entry, above: &str) {
        let name = if entry.look == Look::Name { above.into() } else { self.next(&entry.title) };
        let rows = entry.tables.iter().flat_map(|table| &table.rows).map(|row| &row.anchor);
        for anchor in rows.chain([&entry.anchor]) {
            self.by_anchor.insert(anchor.clone(), name.clone());
        }
        for child in &entry.children {
            self.add(child, &name);
        }
    }
}

impl Book {
    pub fn to_markdown(&self) -> String {
        let mut targets = Targets::default();
        targets.next(&self.title);
        targets.next(CONTENTS);
        for chapter in &self.chapters {
            targets.add(chapter, "");
        }
        let mut writer = Writer { targets, out: format!("# {}\n", escaped(&self.title)) };
        writer.paragraph(&format!("*{}*", escaped(&self.subtitle)));
        writer.paragraph(&at_line_start(&escaped(&self.description)));
        if self.has_placeholders {
            writer.paragraph("† marks an option whose figures stand in for the game’s own.");
        }
        writer.paragraph(&format!("## {CONTENTS}"));
        let contents: Vec<_> =
            self.chapters.iter().map(|chapter| format!("- {}", writer.text(&chapter.link()))).collect();
        writer.paragraph(&contents.join("\n"));
        for chapter in &self.chapters {
            writer.entry(chapter, 2);
        }
        if !self.attributions.is_empty() {
            writer.paragraph("---");
        }
        for notice in &self.attributions {
            writer.paragraph(&format!("*{}*", escaped(notice)));
        }
        writer.out
    }
}

/// Text that does not become a list or a rule by starting a line.
fn at_line_start(text: &str) -> String {
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let (number, rest) = text.split_at(digits);
    let starts_list =
        if digits > 0 { rest.starts_with(". ") || rest.starts_with(") ") } else { rest.starts_with("+ ") };
    if starts_list || text.starts_with(['-', '=']) { format!("{number}\\{rest}") } else { text.into() }
}

struct Writer {
    targets: Targets,
    out: String,
}

impl Writer {
    fn paragraph(&mut self, text: &str) {
        if !text.is_empty() {
            self.out += &format!("\n{text}\n");
        }
    }

    fn text(&self, text: &Text) -> String {
        let mut out = String::new();
        for run in text.runs() {
            match run.link.as_ref().and_then(|anchor| self.targets.by_anchor.get(anchor)) {
                // A `!` just before a link would make it a picture.
                Some(target) if out.ends_with('!') => out += &format!(" [{}](#{target})", escaped(&run.text)),
                Some(target) => out += &format!("[{}](#{target})", escaped(&run.text)),
                None => out += &escaped(&run.text),
            }
        }
        out
    }

    fn said(&self, said: &Said) -> String {
        let text = self.text(&said.text);
        match (text.is_empty(), self.text(&said.was)) {
            _ if !said.is_changed => text,
            (true, was) => format!("~~{was}~~"),
            (false, was) if was.is_empty() => format!("**{text}** *(new)*"),
            (false, was) => format!("**{text}** *(was: {was})*"),
        }
    }

    fn items(&self, items: &[Said], between: &str) -> String {
        items.iter().map(|item| self.said(item)).collect::<Vec<_>>().join(between)
    }

    fn fact(&self, fact: &Fact, between_rules: &str) -> String {
        let items = self.items(&fact.items, if fact.role == Role::Rule { between_rules } else { ", " });
        if fact.label.is_empty() || fact.role == Role::Flag {
            at_line_start(&items)
        } else {
            format!("**{}:** {items}", escaped(&fact.label))
        }
    }

    fn entry(&mut self, entry: &Entry, depth: usize) {
        self.paragraph(&format!("{} {}", "#".repeat(depth.min(DEEPEST_HEADING)), escaped(&entry.title)));
        let remarks = [
            (!entry.tag.is_empty()).then(|| escaped(&entry.tag)),
            entry.is_placeholder.then(|| "† Stand-in figures".into()),
            entry.is_new.then(|| "New at our table".into()),
            entry.old_title.as_ref().map(|title| format!("Was called {}", escaped(title))),
        ];
        let remarks: Vec<_> = remarks.into_iter().flatten().map(|remark| format!("*{remark}.*")).collect();
        let lead = [remarks.join(" "), at_line_start(&self.said(&entry.description))].join(" ");
        self.paragraph(lead.trim());
        match &entry.facts[..] {
            [only] if only.label.is_empty() && only.items.len() == 1 => self.paragraph(&self.fact(only, "")),
            facts => {
                let lines: Vec<_> = facts.iter().map(|fact| format!("- {}", self.fact(fact, "\n  "))).collect();
                self.paragraph(&lines.join("\n"));
            }
        }
        for table in &entry.tables {
            self.table(table);
        }
        let names = entry.children.iter().filter(|child| child.look == Look::Name);
        let names: Vec<_> = names.map(|name| marked(escaped(&name.title), name.is_placeholder, name.is_new)).collect();
        self.paragraph(&at_line_start(&names.join(", ")));
        for child in entry.children.iter().filter(|child| child.look != Look::Name) {
            self.entry(child, depth + 1);
        }
    }

    fn table(&mut self, table: &Table) {
        if !table.caption.is_empty() {
            self.paragraph(&format!("**{}**", escaped(&table.caption)));
        }
        let has_more = table.rows.iter().any(|row| !row.description.is_empty() || !row.facts.is_empty());
        let mut headings: Vec<_> = table.columns.iter().map(|column| escaped(column)).collect();
        let mut rules: Vec<_> =
            table.figures.iter().map(|&is_figures| if is_figures { ":-:" } else { "---" }.into()).collect();
        if has_more {
            headings.push("More".into());
            rules.push("---".into());
        }
        let mut lines = vec![headings, rules];
        for row in &table.rows {
            let mut cells = self.cells(row);
            if has_more {
                let facts =
                    row.facts.iter().map(|fact| self.fact(fact, " ") + if fact.role == Role::Rule { "" } else { "." });
                cells.push(
                    [self.said(&row.description)].into_iter().chain(facts).collect::<Vec<_>>().join(" ").trim().into(),
                );
            }
            lines.push(cells);
        }
        let lines: Vec<_> = lines.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect();
        self.paragraph(&lines.join("\n"));
    }

    fn cells(&self, row: &Row) -> Vec<String> {
        let cell = |items: &Vec<Said>| if items.is_empty() { "–".into() } else { self.items(items, ", ") };
        let mut cells: Vec<_> = row.cells.iter().map(cell).collect();
        cells[0] = marked(std::mem::take(&mut cells[0]), row.is_placeholder, row.is_new);
        cells
    }
}

fn marked(name: String, is_placeholder: bool, is_new: bool) -> String {
    let name = if is_new { format!("**{name}** *(new)*") } else { name };
    if is_placeholder { name + PLACEHOLDER } else { name }
}
