//! A ruleset as a booklet for players.
//!
//! Each definition is first described as an entry. With overlays the game itself is described too, and the two are
//! compared. Only then are the entries laid out, and drawn as HTML or Markdown.

mod arrange;
mod behaviours;
pub(crate) mod cards;
mod choices;
mod compare;
mod document;
mod fields;
mod figures;
mod kinds;
mod markdown;
mod settled;
mod steps;
mod tables;
mod usage;

use super::{
    attributions, html,
    words::{Text, anchors, say},
};
use crate::{
    diagnostic::one_line,
    model::{KindId, OptionId, Rulebook, Ruleset},
    sources::{Credit, Files},
};
use compare::Comparison;
use document::Entry;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Serialize;
use usage::Usage;

/// A ruleset in words and tables.
#[derive(Debug, Serialize)]
pub struct Book {
    title: String,
    subtitle: String,
    description: String,
    has_placeholders: bool,
    chapters: Vec<Entry>,
    attributions: Vec<String>,
}

/// The chapters, before they are laid out.
struct Described {
    steps: Entry,
    kinds: IndexMap<KindId, Entry>,
    figures: Entry,
    tables: Entry,
}

impl Described {
    fn of(book: &Rulebook, usage: &Usage<'_>) -> Self {
        Self {
            steps: steps::chapter(book, usage),
            kinds: kinds::in_order(book).into_iter().map(|kind| (kind, kinds::chapter(book, usage, kind))).collect(),
            figures: figures::chapter(book, usage),
            tables: tables::chapter(book, usage),
        }
    }

    fn all(&self) -> Vec<&Entry> {
        [&self.steps].into_iter().chain(self.kinds.values()).chain([&self.figures, &self.tables]).collect()
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        [&mut self.steps].into_iter().chain(self.kinds.values_mut()).chain([&mut self.figures, &mut self.tables])
    }
}

impl Book {
    /// If the ruleset has overlays, the game itself is loaded from `files` to compare it with.
    /// A game that cannot stand without its overlays is not compared.
    pub fn new(ruleset: &Ruleset, files: &Files) -> Self {
        let original = match &ruleset.credits[..] {
            [game, _, ..] => Ruleset::load_requests(&[game.location.request()], files).ok(),
            _ => None,
        };
        Self::of(ruleset, original.as_ref())
    }

    /// Whatever differs from `original` is listed at the front, and marked where it stands.
    pub fn of(ruleset: &Ruleset, original: Option<&Ruleset>) -> Self {
        let usage = Usage::of(ruleset);
        let mut described = Described::of(ruleset, &usage);
        let mut chapters: Vec<_> =
            original.map(|original| differences(ruleset, original, &mut described)).into_iter().collect();
        chapters.push(described.steps);
        chapters.extend(arrange::kinds(ruleset, &usage, described.kinds));
        chapters.extend([described.figures, described.tables]);
        chapters.retain(Entry::says_anything);
        for chapter in &mut chapters {
            arrange::finish(chapter);
        }
        let game = ruleset.credits.first().map_or(&ruleset.name, |game| &game.name);
        let subtitle = match original {
            Some(_) if *game != ruleset.name => format!("{game}, as we play it"),
            Some(_) => "The rules for characters, as we play them".into(),
            None => "The rules for characters".into(),
        };
        Self {
            title: one_line(&ruleset.name),
            subtitle: one_line(&subtitle),
            description: one_line(&ruleset.description),
            has_placeholders: ruleset.options.iter().any(|option| option.placeholder),
            chapters,
            attributions: attributions(ruleset).into_iter().collect(),
        }
    }

    /// One element of the class `book`. Its anchors all start with `book-`.
    pub fn to_fragment(&self) -> String {
        html::render("book.html", self)
    }

    pub fn to_page(&self) -> String {
        html::page(&self.title, html::BOOK_STYLE, &self.to_fragment())
    }
}

/// Marks each change in its chapter, and gives the chapter that lists them all.
fn differences(ruleset: &Ruleset, original: &Ruleset, described: &mut Described) -> Entry {
    let mut chapter = Entry::new(anchors::chapter("different"), "What is different at our table");
    for Credit { name, description, .. } in ruleset.credits.iter().skip(1) {
        let description = one_line(description);
        chapter.rule(name, [if description.is_empty() { "a house rule".into() } else { description.into() }]);
    }
    let old = Described::of(original, &Usage::of(original));
    let comparison = Comparison::new(&described.all(), &old.all(), successors(ruleset, original));
    let lost = Text::series(comparison.lost_chapters(&old.all()), "or");
    if !lost.is_empty() {
        chapter.rule("", [say!["we do not use ", &lost]]);
    }
    chapter.children = described.all_mut().filter_map(|chapter| comparison.mark_chapter(chapter)).collect();
    let is_same = chapter.children.is_empty() && lost.is_empty();
    chapter.description = if is_same {
        "We play with these house rules. They change nothing that this book prints."
    } else {
        "We play with these house rules. Each change is listed here, and marked again where it applies."
    }
    .into();
    chapter
}

/// For each option that an overlay has given a new id, a link to it, by its old anchor.
fn successors(ruleset: &Ruleset, original: &Ruleset) -> FxHashMap<String, Text> {
    let successor = |old: OptionId| {
        let kind = *ruleset.kind_ids.get(&original[original[old].kind].about.id)?;
        let new = *ruleset.options_named(&[kind], &original[old].about.id).first()?;
        let link = Text::link(&ruleset[new].about.name, anchors::option(ruleset, new));
        ruleset[new].has_former_ids.then(|| (anchors::option(original, old), link))
    };
    original.option_ids().filter_map(successor).collect()
}
