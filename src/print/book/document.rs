//! What a book is made of, whatever it is drawn as.

use crate::{
    diagnostic::one_line,
    model::About,
    number::Interval,
    print::words::{Text, english},
};
use serde::Serialize;

/// A chapter, a group in one, or the entry for one definition.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Entry {
    pub anchor: String,
    pub title: String,
    /// The title that the game itself has for it, if that is another.
    pub old_title: Option<String>,
    /// A word or two beside the title.
    pub tag: String,
    pub description: Said,
    pub facts: Vec<Fact>,
    pub tables: Vec<Table>,
    pub children: Vec<Entry>,
    pub look: Look,
    pub is_placeholder: bool,
    /// Whether an overlay added it.
    pub is_new: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Look {
    /// Across the page.
    #[default]
    Full,
    /// A short entry, which shares the width of the page.
    Brief,
    /// Only its name, in a run of names.
    Name,
}

/// Some words, and what an overlay has changed them from.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct Said {
    /// Empty if they were taken away.
    pub text: Text,
    pub is_changed: bool,
    /// Empty if they were added.
    pub was: Text,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Fact {
    pub label: String,
    pub items: Vec<Said>,
    pub role: Role,
    /// Whether it goes without saying, unless it has changed or is in a table.
    #[serde(skip)]
    pub is_usual: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    /// A field. Its items run on, with commas.
    Figure,
    /// A yes/no field, whose one item says it in full.
    Flag,
    /// Each item is a sentence.
    Rule,
    /// Links that follow from other entries, so that a change to them is no news.
    Index,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Table {
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// Whether it only gathers what entries say, so that a change to it is no news.
    #[serde(skip)]
    pub is_digest: bool,
    /// For each column, whether it holds only short figures.
    pub figures: Vec<bool>,
    /// How many rows go in each of the pieces that stand side by side.
    pub depth: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Row {
    /// Empty unless it stands for an option.
    pub anchor: String,
    /// The numbers that it is looked up by.
    #[serde(skip)]
    pub range: Option<Interval>,
    /// The first is its label. The items of a cell run on, with commas.
    pub cells: Vec<Vec<Said>>,
    /// What is too long for a cell.
    pub description: Said,
    pub facts: Vec<Fact>,
    pub is_placeholder: bool,
    pub is_new: bool,
}

impl<T: Into<Text>> From<T> for Said {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Said {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && !self.is_changed
    }
}

/// The items of a cell or a fact as they now stand, run together.
pub(super) fn plain(items: &[Said]) -> String {
    let texts = items.iter().filter(|item| !item.text.is_empty()).map(|item| item.text.plain());
    texts.collect::<Vec<_>>().join(", ")
}

impl Entry {
    pub fn new(anchor: String, title: &str) -> Self {
        Self { anchor, title: english::heading(&one_line(title)), ..Self::default() }
    }

    pub fn about(anchor: String, about: &About) -> Self {
        Self { description: one_line(&about.description).into(), ..Self::new(anchor, &about.name) }
    }

    /// Adds sentences under a label, which may be empty. Without any, it adds nothing.
    pub fn rule(&mut self, label: &str, sentences: impl IntoIterator<Item = Text>) {
        self.add(Fact::new(label, Role::Rule, sentences.into_iter().map(Text::sentence)));
    }

    pub fn add(&mut self, fact: Fact) {
        if !fact.items.is_empty() {
            self.facts.push(fact);
        }
    }

    pub fn link(&self) -> Text {
        Text::link(&self.title, self.anchor.clone())
    }

    /// Whether it has more to it than its name.
    pub fn says_anything(&self) -> bool {
        let has_parts = !self.tables.is_empty() || !self.children.is_empty();
        has_parts || !self.description.is_empty() || self.facts.iter().any(Fact::is_worth_saying)
    }
}

impl Fact {
    pub fn new(label: &str, role: Role, items: impl IntoIterator<Item = Text>) -> Self {
        let items = items.into_iter().map(Said::from).collect();
        Self { label: english::heading(&one_line(label)), items, role, is_usual: false }
    }

    pub fn is_changed(&self) -> bool {
        self.items.iter().any(|item| item.is_changed)
    }

    pub fn is_worth_saying(&self) -> bool {
        self.is_changed() || !(self.is_usual || self.items.is_empty())
    }
}
