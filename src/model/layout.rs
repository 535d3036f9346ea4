//! What a ruleset's `[sheet]` says to print.

use super::{About, Each, Formula};

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub title: Option<Formula>,
    pub subtitle: Option<Formula>,
    pub sections: Vec<SheetSection>,
    /// Whether the author asks for no sections, as against giving none.
    pub is_bare: bool,
    /// Whether the `notes` of a character's file are printed.
    pub player_notes: bool,
    /// The parts of the stat line.
    pub line: Vec<Part>,
    pub party: Vec<PartyRow>,
}

impl Layout {
    /// Whether every choice and value is shown, for want of sections.
    pub fn shows_everything(&self) -> bool {
        self.sections.is_empty() && !self.is_bare
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Style {
    #[default]
    Facts,
    Boxes,
    Table,
    List,
    Cards,
    Notes,
}

#[derive(Debug)]
pub(crate) struct SheetSection {
    pub about: About,
    pub style: Style,
    pub half_width: bool,
    pub new_page: bool,
    /// How many lines it has to write on.
    pub lines: Option<usize>,
    pub when: Option<Formula>,
    /// The dice that its signed numbers are added to.
    pub roll: Option<Formula>,
    pub members: Members,
    pub group_by: Option<Formula>,
    pub items: Vec<Item>,
}

impl SheetSection {
    /// Whether its entries go down the page, as against across a row for each member.
    pub fn has_row_for_each_item(&self) -> bool {
        self.members.each.is_none() && self.style != Style::Table
    }
}

/// What is gone through, and in what order.
#[derive(Debug, Default)]
pub(crate) struct Members {
    pub each: Option<Each>,
    pub filter: Option<Formula>,
    pub order_by: Option<Formula>,
}

/// One fact, box or column.
#[derive(Debug, Default)]
pub(crate) struct Item {
    pub label: String,
    /// Without it, a space to write in.
    pub content: Option<Formula>,
    pub when: Option<Formula>,
    pub roll: AddedTo,
    /// Whether the content is an option, whose answers are shown in its place.
    pub shows_answers: bool,
    /// Whether its number is also drawn as boxes to tick.
    pub ticks: bool,
    /// Whether it is small print under its row.
    pub is_note: bool,
}

/// The dice that a number is added to in play.
#[derive(Debug, Default)]
pub(crate) enum AddedTo {
    /// Those of its section, if it is signed.
    #[default]
    Usual,
    Dice(Formula),
    Nothing,
}

/// A part of the stat line, or a row of the party page.
#[derive(Debug)]
pub(crate) struct Part {
    pub item: Item,
    /// Whether the author wrote its label.
    pub is_labelled: bool,
    pub members: Members,
    /// What goes between the members.
    pub between: String,
}

#[derive(Debug)]
pub(crate) enum PartyRow {
    Heading(String),
    Figures(Box<Part>),
}
