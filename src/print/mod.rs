//! Character sheets: the ruleset's `[sheet]` filled in, then drawn in one of several formats.

mod answers;
mod blank;
#[doc(hidden)]
pub(crate) mod book;
mod cells;
#[doc(hidden)]
pub(crate) mod changes;
pub(crate) mod chart;
pub(crate) mod columns;
pub(crate) mod companions;
#[cfg(feature = "cli")]
pub(crate) mod dice;
mod everything;
mod fill;
pub(crate) mod html;
mod in_play;
mod line;
mod markdown;
mod marks;
mod notes;
#[doc(hidden)]
pub(crate) mod odds;
#[doc(hidden)]
pub(crate) mod overview;
#[doc(hidden)]
pub(crate) mod party;
pub(crate) mod roster;
#[doc(hidden)]
pub(crate) mod starter;
mod summary;
mod text;
pub(crate) mod words;

pub(crate) use fill::step_summary;

use crate::{
    character::Evaluation,
    diagnostic::one_line,
    model::{Ruleset, Style},
};
use cells::Detail;
use serde::Serialize;

/// A character laid out as its ruleset says, ready to draw.
#[derive(Debug, Serialize)]
pub struct Sheet {
    title: String,
    subtitle: String,
    game: String,
    status: String,
    /// Broken rules, open choices and waivers.
    notices: Vec<String>,
    sections: Vec<Section>,
    attributions: Vec<String>,
    /// On a blank sheet, the labels of the spaces that stand for the title and subtitle.
    heading_spaces: Vec<String>,
    /// Whether the page around it answers a tap on a figure.
    is_live: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Section {
    name: String,
    /// The smaller heading of these rows, where a section's rows are grouped.
    group: String,
    /// Whether it is a later group of the section before it.
    is_continued: bool,
    new_page: bool,
    /// Ruled lines after the rows.
    lines: usize,
    /// Whether it is all for writing in, so that even plain text shows its spaces.
    is_form: bool,
    style: Style,
    half_width: bool,
    /// The headings of a table.
    columns: Vec<String>,
    /// Each row starts with its label.
    rows: Vec<Vec<Cell>>,
    /// Bonuses that count only in some situation.
    asides: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Cell {
    text: String,
    /// Whether it is a space to write in.
    blank: bool,
    explanation: Option<String>,
    /// The text again, cut up so that each figure can be marked. It is empty where none is.
    pieces: Vec<marks::Piece>,
    /// Boxes to tick.
    ticks: usize,
    /// In the first cell of a row, the small print under that row.
    note: String,
}

impl Cell {
    fn plain(text: &str) -> Self {
        Self { text: one_line(text), ..Self::default() }
    }

    fn space() -> Self {
        Self { blank: true, ..Self::default() }
    }
}

/// The notices that go on everything that is printed from a ruleset.
pub(crate) fn attributions(ruleset: &Ruleset) -> indexmap::IndexSet<String> {
    let notices = ruleset.credits.iter().filter_map(|credit| credit.attribution.as_deref());
    notices.map(one_line).filter(|notice| !notice.is_empty()).collect()
}

impl Evaluation<'_> {
    /// The character's sheet.
    pub fn sheet(&self) -> Sheet {
        fill::sheet(self, Detail::Text)
    }

    /// The character's sheet as a web page, on which a number reveals its explanation.
    pub fn to_html(&self) -> String {
        fill::sheet(self, Detail::Explanations).to_page()
    }

    /// What to call the character in a list. A sheet has `?` for what is open, which would name nobody.
    pub(crate) fn title(&self) -> String {
        let title = fill::title(&self.evaluator());
        if title == "?" { fill::UNNAMED.into() } else { title }
    }

    pub(crate) fn given_title(&self) -> Option<String> {
        fill::given_title(&self.evaluator())
    }

    /// Nothing, until all of it is known.
    pub(crate) fn subtitle(&self) -> String {
        let subtitle = fill::subtitle(&self.evaluator());
        if self.open().is_empty() || !subtitle.contains('?') { subtitle } else { String::new() }
    }

    /// The character's part of a page that holds several.
    fn to_article(&self) -> String {
        fill::sheet(self, Detail::Explanations).to_fragment()
    }

    /// The sheet for a page that explains and rolls its figures itself, by their `data-explain` and `data-roll`.
    pub(crate) fn sheet_fragment(&self) -> String {
        fill::sheet(self, Detail::Marks).to_fragment()
    }
}

impl Sheet {
    /// What stands under the title. That a character is legal goes without saying.
    fn byline(&self) -> String {
        let parts = [&self.subtitle, &self.game, &self.status].map(String::as_str);
        parts.into_iter().filter(|part| !part.is_empty() && *part != "legal").collect::<Vec<_>>().join(" · ")
    }

    fn written_sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.is_form || !section.written_rows().is_empty())
    }
}

impl Section {
    fn new(name: &str, style: Style) -> Self {
        Self { name: one_line(name), style, ..Self::default() }
    }

    /// The cells after the label that have something in them, as one text.
    fn rest(row: &[Cell], between: &str) -> String {
        row.iter()
            .skip(1)
            .map(|cell| cell.text.as_str())
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join(between)
    }

    /// What follows the label of a fact or a box. Any cells after the second go in brackets.
    fn fact(row: &[Cell]) -> String {
        let more = Self::rest(&row[1..], ", ");
        if more.is_empty() { Self::rest(row, "") } else { format!("{} ({more})", row[1].text) }
    }

    /// The rows worth showing where there is no room to write.
    fn written_rows(&self) -> Vec<&[Cell]> {
        self.rows
            .iter()
            .map(Vec::as_slice)
            .filter(|row| self.is_form || self.style == Style::Table || !row.get(1).is_some_and(|cell| cell.blank))
            .collect()
    }
}
