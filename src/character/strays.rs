//! Mending a character's file that names what its rules no longer have.

use super::{CharacterFile, patch};
use crate::{
    diagnostic::{Code, Diagnostic, Error, Span},
    model::Ruleset,
    syntax::document::{Data, Node},
};
use indexmap::IndexSet;
use serde_json::Value as Json;

/// One reading reports only so many mistakes, so a file may take several.
const MOST_READINGS: usize = 20;
/// The keys that say what an entry is about. It goes whole if that is unknown.
const SUBJECTS: [&str; 2] = ["id", "to"];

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
            let kept = without(&file.root, &places);
            let text = file.rewritten(|document| {
                patch::patch_table(document.as_table_mut(), &file.root.to_json(), &kept, &|key, id| key == id);
                Ok(())
            });
            file = file.with_text(&text.ok()?).ok()?;
        }
        None
    }

    fn unknown_names(&self, error: &Error) -> Vec<Span> {
        let is_unknown = |found: &&Diagnostic| matches!(found.kind(), Code::UnknownOption | Code::UnknownName);
        let labels = error.diagnostics().iter().filter(is_unknown).flat_map(Diagnostic::labels);
        labels.map(|label| label.span.clone()).filter(|span| span.source.name == self.root.span.source.name).collect()
    }
}

/// What a node holds, but for the entries and keys that are written at some places.
fn without(node: &Node, places: &[Span]) -> Json {
    let is_hit = |span: &Span| places.iter().any(|place| span.contains(place));
    let is_named = |node: &Node| node.as_text().is_some() && is_hit(&node.span);
    let is_stray = |node: &Node| is_named(node) || SUBJECTS.iter().filter_map(|key| node.get(key)).any(is_named);
    match &node.data {
        Data::List(items) => items.iter().filter(|item| !is_stray(item)).map(|item| without(item, places)).collect(),
        Data::Table(_) => {
            let kept = node.entries().filter(|(_, entry)| !is_hit(&entry.key) && !is_stray(entry));
            kept.map(|(key, entry)| (key, without(entry, places))).collect()
        }
        Data::Text(_) | Data::Number(_) | Data::Bool(_) => node.to_json(),
    }
}
