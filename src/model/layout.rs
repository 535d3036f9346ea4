//! What a ruleset's `[sheet]` says to print.

use super::{About, Each, Formula};

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub title: Option<Formula>,
    pub subtitle: Option<Formula>,
    pub sections: Vec<SheetSection>,
    /// Whether the author asks for no sections, as against giving none.
    pub is_bare: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Style {
    Facts,
    Boxes,
    Table,
    List,
    Notes,
}

#[derive(Debug)]
pub(crate) struct SheetSection {
    pub about: About,
    pub style: Style,
    pub half_width: bool,
    pub when: Option<Formula>,
    pub each: Option<Each>,
    pub filter: Option<Formula>,
    pub order_by: Option<Formula>,
    pub items: Vec<Item>,
}

/// One fact, box or column.
#[derive(Debug)]
pub(crate) struct Item {
    pub label: String,
    /// Without it, a space to write in.
    pub content: Option<Formula>,
    pub when: Option<Formula>,
}
