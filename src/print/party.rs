//! Several characters as one text: sheets one after another, a web page, or the rows of a spreadsheet.

use super::{
    html::{PAGE_END, SHEET_STYLE, page_start},
    in_play, roster,
};
use crate::{
    character::Evaluation,
    diagnostic::printable,
    model::{Ruleset, Value},
};
use indexmap::IndexSet;

/// No id has a capital letter, so these headings are not any ruleset's.
const FIRST_HEADINGS: [&str; 2] = ["Ruleset", "Status"];
const STATUS_COLUMN: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Text {
        color: bool,
    },
    Html,
    Markdown,
    Csv,
    /// A stat line each.
    Line,
    /// Character files, with paths from the current folder.
    Toml,
}

/// Each character is printed on its own, so that it can be done on any thread.
pub struct Printer<'r> {
    medium: Medium,
    count: u64,
    headings: IndexSet<String>,
    rosters: Vec<Roster<'r>>,
}

/// One ruleset's part of a spreadsheet.
struct Roster<'r> {
    ruleset: &'r Ruleset,
    columns: Vec<roster::Column>,
    /// Each column's place among the headings.
    places: Vec<usize>,
}

impl<'r> Printer<'r> {
    /// For `count` characters, each under one of the rulesets.
    pub fn new(medium: Medium, rulesets: &[&'r Ruleset], count: u64) -> Self {
        let mut headings = IndexSet::from(FIRST_HEADINGS.map(String::from));
        let mut rosters = Vec::new();
        if medium == Medium::Csv {
            for &ruleset in rulesets {
                let columns = roster::columns(ruleset);
                let places = columns.iter().map(|column| headings.insert_full(column.name.clone()).0).collect();
                rosters.push(Roster { ruleset, columns, places });
            }
        }
        Self { medium, count, headings, rosters }
    }

    /// Gives a spreadsheet columns for the log and the like, if any of the characters needs them.
    pub fn make_room_for(&mut self, evaluations: &[Evaluation<'_>]) {
        if self.medium == Medium::Csv && evaluations.iter().any(|evaluation| evaluation.character().is_in_play()) {
            self.headings.extend(in_play::HEADINGS.map(String::from));
        }
    }

    pub fn start(&self) -> String {
        match self.medium {
            Medium::Csv => roster::csv_line(self.headings.iter().map(|heading| heading.to_lowercase())),
            Medium::Html if self.count > 1 => page_start("Characters", SHEET_STYLE),
            Medium::Text { .. } | Medium::Html | Medium::Markdown | Medium::Line | Medium::Toml => String::new(),
        }
    }

    /// Characters count from 0.
    pub fn character(&self, evaluation: Evaluation<'_>, number: u64) -> String {
        let gap = if number > 0 { "\n" } else { "" };
        match self.medium {
            Medium::Text { color } => format!("{gap}{gap}{}", evaluation.sheet().to_text(color)),
            Medium::Html if self.count > 1 => evaluation.to_article(),
            Medium::Html => evaluation.to_html(),
            Medium::Markdown => format!("{gap}{}", evaluation.sheet().to_markdown()),
            Medium::Csv => self.row(evaluation),
            Medium::Line => evaluation.stat_line() + "\n",
            Medium::Toml => printable(&evaluation.character().to_toml("")),
        }
    }

    fn row(&self, evaluation: Evaluation<'_>) -> String {
        let ruleset = evaluation.character().ruleset();
        let id = ruleset.id().into();
        let status = evaluation.status().to_string().as_str().into();
        let played = evaluation.character().is_in_play().then(|| in_play::cells(&evaluation));
        let mut figures = vec![&Value::None; self.headings.len()];
        figures[0] = &id;
        figures[STATUS_COLUMN] = &status;
        if let Some(own) = self.rosters.iter().find(|roster| std::ptr::eq(roster.ruleset, ruleset)) {
            for (column, &place) in own.columns.iter().zip(&own.places) {
                figures[place] = evaluation.figure(column);
            }
        }
        for (heading, cell) in in_play::HEADINGS.into_iter().zip(played.iter().flatten()) {
            if let Some(place) = self.headings.get_index_of(heading) {
                figures[place] = cell;
            }
        }
        roster::figures_line(ruleset, &figures)
    }

    pub fn end(&self) -> &'static str {
        if self.medium == Medium::Html && self.count > 1 { PAGE_END } else { "" }
    }
}
