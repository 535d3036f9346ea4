//! Giving some of a game's additions other ids, where they are defined and wherever the game mentions them.
//!
//! Mentions are found by their spelling. So a new field may not share its id with a column or an older field that
//! the game reads with a dot, and no other new id may be a word that an older list or field holds.

use super::{Addition, Home};
use crate::{
    diagnostic::{Span, words},
    syntax::document::{Data, Node},
};
use rustc_hash::FxHashSet;

/// The keys whose texts mention nothing.
const PROSE: [&str; 7] = ["name", "description", "label", "heading", "situation", "columns", "unit"];
/// The keys whose texts have formulas only in curly brackets.
const TEMPLATES: [&str; 7] = ["message", "help", "text", "title", "subtitle", "line", "group_by"];

pub(super) fn moved(id: &str) -> String {
    format!("built_in_{id}")
}

/// The ids to change.
#[derive(Default)]
pub(super) struct Ids {
    /// Those that stand alone.
    names: FxHashSet<String>,
    /// Those that follow a dot.
    fields: FxHashSet<String>,
}

impl Ids {
    /// Says whether the id is new here.
    pub fn add(&mut self, addition: &Addition) -> bool {
        match addition.home {
            Home::Section(_) => self.names.insert(addition.id.clone()),
            Home::Fields(_) => self.fields.insert(addition.id.clone()),
        }
    }

    /// Additions that share an id, as a kind and its choice do, move together.
    pub fn rename(&self, game: &mut Node, additions: &[Addition]) {
        if self.names.is_empty() && self.fields.is_empty() {
            return;
        }
        for Addition { home, id, .. } in additions {
            match home {
                Home::Section(section) if self.names.contains(id) => rename_definition(game, section, id),
                Home::Fields(kind) if self.fields.contains(id) => rename_field(game, kind, id),
                Home::Section(_) | Home::Fields(_) => {}
            }
        }
        // The formulas of a conversion read another game.
        for (_, section) in game.as_table_mut().into_iter().flatten().filter(|(key, _)| *key != "convert") {
            self.rename_mentions(section, "");
        }
    }

    /// `key` holds the node, or the list that it is in.
    fn rename_mentions(&self, node: &mut Node, key: &str) {
        match &mut node.data {
            Data::Table(entries) => {
                for (key, entry) in entries.iter_mut() {
                    self.rename_mentions(entry, key);
                }
            }
            Data::List(entries) => {
                for entry in entries {
                    self.rename_mentions(entry, key);
                }
            }
            Data::Text(text) if !PROSE.contains(&key) => {
                let renamed = if TEMPLATES.contains(&key) { self.in_template(text) } else { self.in_formula(text) };
                if renamed != *text {
                    // A formula is quoted from its place, which must therefore hold what it now says.
                    node.span = Span::of_text(&node.span.place(), &renamed);
                    *text = renamed;
                }
            }
            Data::Text(_) | Data::Number(_) | Data::Bool(_) => {}
        }
    }

    fn in_template(&self, template: &str) -> String {
        let rename = |part: &str| match part.split_once('{') {
            Some((words, formula)) => format!("{words}{{{}", self.in_formula(formula)),
            None => part.to_owned(),
        };
        template.split_inclusive('}').map(rename).collect()
    }

    fn in_formula(&self, formula: &str) -> String {
        let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
        let mut renamed = String::new();
        for piece in formula.split_inclusive(is_apart) {
            let word = piece.trim_end_matches(is_apart);
            let follows_dot = renamed.ends_with('.') && !renamed.ends_with("..");
            let ids = if follows_dot { &self.fields } else { &self.names };
            if ids.contains(word) {
                renamed += &moved(piece);
            } else {
                renamed += piece;
            }
        }
        renamed
    }
}

fn child<'n>(node: &'n mut Node, key: &str) -> Option<&'n mut Node> {
    node.as_table_mut()?.get_mut(key)
}

fn rename_key<'n>(owner: &'n mut Node, id: &str) -> Option<&'n mut Node> {
    let table = owner.as_table_mut()?;
    let node = table.shift_remove(id)?;
    Some(table.entry(moved(id)).or_insert(node))
}

/// Players still see the name that followed from the old id.
fn keep_name(definition: &mut Node, id: &str) {
    let name = Node::new(Data::Text(words::title(id)), definition.key.clone());
    if let Some(keys) = definition.as_table_mut() {
        keys.entry("name".into()).or_insert(name);
    }
}

fn rename_definition(game: &mut Node, section: &str, id: &str) {
    if let Some(definition) = child(game, section).and_then(|section| rename_key(section, id)) {
        keep_name(definition, id);
    }
    if section == "kind" {
        rename_key(game, id);
    }
}

fn rename_field(game: &mut Node, kind: &str, id: &str) {
    let declaration = child(game, "kind").and_then(|kinds| child(kinds, kind));
    if let Some(field) = declaration.and_then(|kind| rename_key(child(kind, "fields")?, id)) {
        keep_name(field, id);
    }
    for (_, option) in child(game, kind).and_then(Node::as_table_mut).into_iter().flatten() {
        rename_key(option, id);
    }
}
