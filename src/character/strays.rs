//! Mending a character's file that names what its rules no longer have.

use super::{CharacterFile, patch};
use crate::{
    diagnostic::{Code, Error, Span},
    model::Ruleset,
    syntax::document::{Data, Node},
};
use indexmap::IndexSet;
use serde_json::{Map, Value as Json, json};

/// One reading reports only so many mistakes, so a file may take several.
const MOST_READINGS: usize = 20;

pub(crate) struct Mended {
    pub text: String,
    /// The names that are gone from it.
    pub strays: IndexSet<String>,
}

impl CharacterFile {
    /// The file without the options and choices that a ruleset lacks, if it has some and loads without them.
    pub(crate) fn without_strays(&self, ruleset: &Ruleset) -> Option<Mended> {
        let mut file = self.with_text(self.text()).ok()?;
        let mut strays = IndexSet::new();
        for _ in 0..MOST_READINGS {
            let Err(error) = file.character(ruleset) else {
                return (!strays.is_empty()).then(|| Mended { text: file.text().into(), strays });
            };
            let places = file.unknown_names(&error);
            if places.is_empty() {
                return None;
            }
            strays.extend(places.iter().map(|place| place.unquoted().to_owned()));
            let kept = file_without(&file.root, &places);
            let text = file.rewritten(|document| {
                patch::patch_table(document.as_table_mut(), &file.root.to_json(), &kept, &|key, id| key == id);
                Ok(())
            });
            file = file.with_text(&text.ok()?).ok()?;
        }
        None
    }

    /// A name that looks misspelt is left out, since it wants correcting and not removing.
    fn unknown_names(&self, error: &Error) -> Vec<Span> {
        let mut places = Vec::new();
        for found in error.diagnostics() {
            if matches!(found.kind(), Code::UnknownOption | Code::UnknownName) && found.fix().is_none() {
                let labelled = found.labels().iter().map(|label| &label.span);
                places.extend(labelled.filter(|span| span.source.name == self.root.span.source.name).cloned());
            }
        }
        places
    }
}

/// A list under `choices` stays though it is emptied, since that is an answer. An emptied record of play goes.
fn file_without(root: &Node, places: &[Span]) -> Json {
    let mut kept = Map::new();
    for (key, section) in root.entries() {
        let left = match key {
            "log" => unless_empty(without(section, "id", places)),
            "bonus" => unless_empty(without(section, "to", places)),
            "choices" | "waive" => Some(without(section, "id", places)),
            _ => Some(section.to_json()),
        };
        kept.extend(left.map(|left| (key.into(), left)));
    }
    kept.into()
}

/// What a node holds, but for the entries and keys that are written at some places. An entry goes whole with
/// the key that says what it is about, its `subject`.
fn without(node: &Node, subject: &str, places: &[Span]) -> Json {
    let is_hit = |span: &Span| places.iter().any(|place| span.contains(place));
    let is_named = |node: &Node| node.as_text().is_some() && is_hit(&node.span);
    let is_stray = |node: &Node| is_named(node) || node.get(subject).is_some_and(is_named);
    let rest = |node| without(node, subject, places);
    match &node.data {
        Data::List(items) => items.iter().filter(|item| !is_stray(item)).map(rest).collect(),
        Data::Table(_) => {
            let kept = node.entries().filter(|(_, entry)| !is_hit(&entry.key) && !is_stray(entry));
            kept.map(|(key, entry)| (key, rest(entry))).collect()
        }
        Data::Text(_) | Data::Number(_) | Data::Bool(_) => node.to_json(),
    }
}

/// Without its empty lists and tables, and nothing if that is all there was.
fn unless_empty(json: Json) -> Option<Json> {
    let left: Json = match json {
        Json::Array(items) => items.into_iter().filter_map(unless_empty).collect(),
        Json::Object(keys) => keys.into_iter().filter_map(|(key, entry)| Some((key, unless_empty(entry)?))).collect(),
        Json::Null | Json::Bool(_) | Json::Number(_) | Json::String(_) => return Some(json),
    };
    (left != json!([]) && left != json!({})).then_some(left)
}
