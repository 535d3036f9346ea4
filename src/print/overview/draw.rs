//! The party page in each format.

use super::{Block, Member, Party, Row};
use crate::{
    diagnostic::Tone,
    print::{
        blank::SPACE,
        columns::{WIDTH, hanging, left_table},
        html,
        markdown::{escaped, table_row},
        roster::{csv_line, harmless},
    },
};
use serde::Serialize;
use std::ops::Range;

/// The most characters that fit side by side.
const ACROSS_A_TERMINAL: usize = 4;
const ACROSS_A_PAGE: usize = 6;

const TITLE: &str = "The party";

#[derive(Serialize)]
struct Page<'a> {
    party: &'a Party,
    title: &'a str,
    /// The columns of each table.
    tables: Vec<Range<usize>>,
}

impl Row {
    /// The label, then some of the cells. `space` stands for one to write in.
    fn texts(&self, columns: Range<usize>, space: &str, absent: &str) -> Vec<String> {
        let cells = self.cells[columns].iter().map(|cell| match cell {
            Some(cell) if cell.blank => space,
            Some(cell) => &cell.text,
            None => absent,
        });
        [self.label.as_str()].into_iter().chain(cells).map(String::from).collect()
    }
}

impl Block {
    /// The rows that some of these columns have a figure in.
    fn rows_of(&self, columns: &Range<usize>) -> Vec<&Row> {
        self.rows.iter().filter(|row| row.cells[columns.clone()].iter().any(Option::is_some)).collect()
    }
}

impl Party {
    /// The columns, in as few tables as will do, of even width.
    fn tables(&self, most: usize) -> Vec<Range<usize>> {
        let count = self.members.len();
        let width = count.div_ceil(count.div_ceil(most).max(1)).max(1);
        (0..count).step_by(width).map(|start| start..count.min(start + width)).collect()
    }

    /// The names, then the other rows that say who each character is, where they say anything.
    fn heads(&self, columns: Range<usize>) -> Vec<Vec<String>> {
        let members = &self.members[columns];
        let row = |label: &str, text: fn(&Member) -> &String| {
            [label.to_owned()].into_iter().chain(members.iter().map(text).cloned()).collect::<Vec<_>>()
        };
        let mut rows = vec![row("Name", |member| &member.name)];
        if members.iter().any(|member| !member.subtitle.is_empty()) {
            rows.push(row("Who", |member| &member.subtitle));
        }
        if self.games.len() > 1 {
            rows.push(row("Game", |member| &member.game));
        }
        if members.iter().any(|member| member.status != "legal") {
            rows.push(row("Status", |member| &member.status));
        }
        rows
    }

    pub fn to_text(&self, color: bool) -> String {
        let mut out = Tone::Strong.paint(TITLE, color) + "\n" + &hanging("", &self.games.join(" · "));
        for columns in self.tables(ACROSS_A_TERMINAL) {
            out += &format!("{}\n", "─".repeat(WIDTH));
            out += &self.text_table(&columns, color);
        }
        for notice in &self.notices {
            out += &format!("\n{}", hanging("! ", notice));
        }
        out.extend(self.attributions.iter().map(|notice| format!("\n{}", hanging("", notice))));
        out
    }

    fn text_table(&self, columns: &Range<usize>, color: bool) -> String {
        let mut headings = vec![""];
        let mut parts = vec![self.heads(columns.clone())];
        for block in &self.blocks {
            let rows = block.rows_of(columns);
            if !rows.is_empty() {
                headings.push(&block.heading);
                parts.push(rows.iter().map(|row| row.texts(columns.clone(), SPACE, "-")).collect());
            }
        }
        let mut drawn = Vec::new();
        for (heading, rows) in headings.into_iter().zip(left_table(&parts)) {
            let heading = if heading.is_empty() { String::new() } else { hanging("", heading) };
            drawn.push(heading.lines().map(|line| Tone::Note.paint(line, color) + "\n").collect::<String>() + &rows);
        }
        drawn.join("\n")
    }

    pub fn to_markdown(&self) -> String {
        let all = 0..self.members.len();
        let line = |row: &Vec<String>| table_row(row.iter().map(String::as_str));
        let heads = self.heads(all.clone());
        let mut out = format!("# {TITLE}\n\n*{}*\n\n", escaped(&self.games.join(" · ")));
        out += &line(&heads[0]);
        out += &table_row(heads[0].iter().map(|_| "---"));
        out.extend(heads[1..].iter().map(line));
        for block in &self.blocks {
            if !block.heading.is_empty() {
                out += &format!("| **{}** |{}\n", escaped(&block.heading), " |".repeat(all.len()));
            }
            out.extend(block.rows.iter().map(|row| line(&row.texts(all.clone(), "", "–"))));
        }
        out.extend(self.notices.iter().map(|notice| format!("\n> {}\n", escaped(notice))));
        out.extend(self.attributions.iter().map(|notice| format!("\n*{}*\n", escaped(notice))));
        out
    }

    /// A label that occurs twice has its heading before it, since a spreadsheet has no other place for that.
    pub fn to_csv(&self) -> String {
        let all = 0..self.members.len();
        let mut rows = self.heads(all.clone());
        let mut labels: indexmap::IndexSet<_> = rows.iter().map(|row| row[0].clone()).collect();
        for block in &self.blocks {
            for row in &block.rows {
                let mut texts = row.texts(all.clone(), "", "");
                if !labels.insert(row.label.clone()) && !block.heading.is_empty() {
                    texts[0] = format!("{}: {}", block.heading, row.label);
                }
                rows.push(texts);
            }
        }
        for notice in &self.attributions {
            let mut row = vec!["Attribution".to_owned(), notice.clone()];
            row.resize(all.len() + 1, String::new());
            rows.push(row);
        }
        rows.iter().map(|row| csv_line(row.iter().map(|cell| harmless(cell)))).collect()
    }

    /// One element of the class `party`.
    pub fn to_fragment(&self) -> String {
        html::render("party.html", &Page { party: self, title: TITLE, tables: self.tables(ACROSS_A_PAGE) })
    }

    pub fn to_page(&self) -> String {
        html::page(TITLE, html::PARTY_STYLE, &self.to_fragment())
    }
}
