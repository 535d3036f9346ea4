//! An option in a few words, for a menu. They are the book's words, less all that is long.

use super::{
    behaviours,
    document::{Fact, Role, plain},
    fields::Printed,
    usage::{Thing, Usage},
};
use crate::{
    model::{KindId, OptionId, Rulebook, Ruleset},
    print::words::{Context, Text},
};
use serde::Serialize;

const LONGEST_FIGURE: usize = 40;
const MOST_FIGURES: usize = 5;
const LONGEST_SENTENCE: usize = 60;

#[derive(Default, Serialize)]
pub(crate) struct Card {
    /// Each a name and a text. A yes has no text.
    figures: Vec<[String; 2]>,
    /// What it gives outright.
    gifts: Vec<String>,
    /// What it changes, if it has no summary to say so.
    effects: Vec<String>,
}

/// The cards of some kinds' options.
pub(crate) struct Cards<'r> {
    book: &'r Rulebook,
    usage: Usage<'r>,
    fields: Vec<(KindId, Vec<Printed<'r>>)>,
}

impl<'r> Cards<'r> {
    pub fn new(book: &'r Ruleset, kinds: &[KindId]) -> Self {
        let usage = Usage::of(book);
        let fields = kinds.iter().map(|&kind| (kind, Printed::all(book, &usage, kind))).collect();
        Self { book, usage, fields }
    }

    /// Whether a field is for players, and does not only guide random rolling.
    pub fn shows(&self, kind: KindId, field: usize) -> bool {
        self.usage.shows(Thing::Field(kind, field))
    }

    pub fn of(&self, option: OptionId) -> Card {
        let book = self.book;
        let own = &book[option];
        let fields = self.fields.iter().filter(|(kind, _)| *kind == own.kind).flat_map(|(_, fields)| fields);
        let figures = fields.filter_map(|field| figure(&field.fact(&self.usage, option)?));
        let context = Context::new(book, crate::model::Owner::Option(option));
        let grants = own.behaviour.grants.iter().map(|&grant| &book[grant]);
        let outright = grants.filter(|grant| grant.when.is_none() && grant.level.is_none());
        let effects = if own.about.description.is_empty() { &own.behaviour.effects[..] } else { &[] };
        Card {
            figures: figures.take(MOST_FIGURES).collect(),
            gifts: outright.filter_map(|grant| short(behaviours::gift(&context, grant))).collect(),
            effects: effects
                .iter()
                .filter_map(|&effect| short(behaviours::effect(book, &book[effect]).sentence()))
                .collect(),
        }
    }
}

fn figure(fact: &Fact) -> Option<[String; 2]> {
    let text = plain(&fact.items);
    if fact.is_usual || text.is_empty() || text.chars().count() > LONGEST_FIGURE {
        return None;
    }
    Some(if fact.role == Role::Flag { [text, String::new()] } else { [fact.label.clone(), text] })
}

fn short(words: Text) -> Option<String> {
    (words.length() <= LONGEST_SENTENCE).then(|| words.plain())
}
