//! Everything that there is to edit.

use super::Reader;
use crate::revise::{Manuscript, Place, written::Written};
use serde::Serialize;

/// The sections that are no kinds, each with its title, what one entry is called, and the keys that its grid shows.
pub(super) const SECTIONS: &[(&str, &str, &str, &[&str])] = &[
    ("table", "Tables", "table", &["description"]),
    ("value", "Values", "value", &["formula", "each", "when"]),
    ("rule", "Rules", "rule", &["require", "when", "message", "severity"]),
    ("choice", "Choices", "choice", &["pick", "roll", "range", "default", "when"]),
    ("budget", "Budgets", "budget", &["total", "spent", "unit"]),
    ("effect", "Effects", "effect", &["to", "does", "amount", "when"]),
    ("formula", "Formulas", "formula", &["inputs", "result"]),
    ("step", "Steps", "step", &["choices", "description"]),
    ("kind", "Kinds", "kind", &["description"]),
];

#[derive(Debug, Serialize)]
pub(crate) struct Contents {
    /// In the order in which a character meets them.
    pub kinds: Vec<Chapter>,
    pub sections: Vec<Chapter>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Chapter {
    pub place: Place,
    pub name: String,
    pub count: usize,
    pub is_changed: bool,
}

impl Contents {
    pub fn of(manuscript: &Manuscript) -> Self {
        let reader = Reader::new(manuscript);
        let book = reader.now.book();
        let chapter = |id: &str, name: &str| {
            let place = Place::new(&[id]);
            let count = reader.now.get(&place).into_iter().flat_map(Written::entries).count();
            Chapter { name: name.into(), count, is_changed: reader.is_changed(&place), place }
        };
        let picked: Vec<_> =
            book.steps.iter().flat_map(|step| &step.choices).flat_map(|&choice| book[choice].kinds()).collect();
        let mut kinds: Vec<_> = book.kind_ids().collect();
        kinds.sort_by_key(|kind| picked.iter().position(|known| *known == kind).unwrap_or(usize::MAX));
        let sections = SECTIONS.iter().filter(|(id, ..)| reader.now.kind(id).is_none());
        Self {
            kinds: kinds.iter().map(|&kind| chapter(&book[kind].about.id, &book[kind].about.name)).collect(),
            sections: sections.map(|(id, title, ..)| chapter(id, title)).collect(),
        }
    }
}
