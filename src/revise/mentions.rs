//! The places where a definition is named, as the loader finds them.

use super::{
    Manuscript, Place, edit::is_field, edition::Edition, manuscript::plainly, revision::Revision, written::Written,
};
use crate::{
    compile::{Draft, Log},
    diagnostic::Span,
    model::{About, Rulebook},
    review::testing,
    sources::Request,
    syntax::document::{Data, Node},
};
use std::{collections::BTreeSet, ops::Range, path::PathBuf};

/// The file and the bytes of each name, without quotes, in the user's files. The definition's own id is not one.
#[derive(Default)]
pub(super) struct Mentions(BTreeSet<(PathBuf, usize, usize)>);

impl Mentions {
    pub fn of(manuscript: &Manuscript, definition: &Place) -> Self {
        let mut log = Log::default();
        log.mentions = Some(Vec::new());
        let book = Draft::read(&[Request::typed(&manuscript.request())], &manuscript.files, &mut log).book;
        for test in &book.tests {
            testing::mention_names(&book, test, &mut log);
        }
        let Some(about) = about(&book, definition) else { return Self::default() };
        let found = log.mentions.iter().flatten().filter(|mention| mention.definition.as_ref() == Some(&about.span));
        Self(found.filter_map(|mention| located(&mention.span)).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&PathBuf, Range<usize>)> {
        self.0.iter().map(|(file, start, end)| (file, *start..*end))
    }

    fn has(&self, span: &Span) -> bool {
        located(span).is_some_and(|place| self.0.contains(&place))
    }
}

fn located(span: &Span) -> Option<(PathBuf, usize, usize)> {
    let range = span.inside_quotes().range();
    Some((plainly(span.source.path.as_ref()?), range.start, range.end))
}

pub(super) fn about<'b>(book: &'b Rulebook, place: &Place) -> Option<&'b About> {
    let kind = |id: &str| book.kind_ids.get(id).map(|&kind| &book[kind]);
    match place.words()[..] {
        ["kind", id] => Some(&kind(id)?.about),
        ["kind", id, _, field] if is_field(place) => {
            kind(id)?.fields.iter().map(|field| &field.about).find(|about| about.id == field)
        }
        [section, id] if let Some(kind) = kind(section) => {
            kind.options().map(|option| &book[option].about).find(|about| about.id == id)
        }
        ["choice" | "value" | "budget" | "table", id] => Some(book.about(book.global(id)?)),
        ["rule", id] => Some(&book[*book.rule_names.get(id)?].about),
        ["formula", id] => Some(&book.formulas[*book.formula_names.get(id)?].about),
        _ => None,
    }
}

/// Takes something out of each list, each `per` field and each family in a test that names it.
pub(super) fn drop_all(revision: &mut Revision<'_>, mentions: &Mentions) {
    let edition = revision.edition();
    for (section, definitions) in edition.root.entries() {
        match section {
            "sheet" | "convert" => {}
            _ => drop_within(revision, mentions, &Place::new(&[section]), definitions),
        }
    }
    for test in &edition.book().tests {
        for section in ["choices", "values"] {
            for (family, members) in test.node.get(section).into_iter().flat_map(Node::entries) {
                let named = members.entries().filter(|(_, figure)| mentions.has(&figure.key));
                revision.untested.extend(named.map(|(key, _)| Place::new(&["test", &test.id, section, family, key])));
            }
        }
    }
}

fn drop_within(revision: &mut Revision<'_>, mentions: &Mentions, place: &Place, node: &Node) {
    let is_named = |entry: &Node| mentions.has(&entry.get("id").unwrap_or(entry).span);
    match &node.data {
        Data::List(entries) if entries.iter().any(is_named) && !place.iter().any(|key| key == "rows") => {
            let left = entries.iter().filter(|entry| !is_named(entry)).map(Written::of).collect();
            revision.put(place, Some(Written::List(left)));
        }
        Data::Table(keys) => {
            for (key, inner) in keys.iter() {
                if is_per_field(revision.edition(), place) && mentions.has(&inner.key) {
                    revision.put(&place.join(key), None);
                } else {
                    drop_within(revision, mentions, &place.join(key), inner);
                }
            }
        }
        Data::List(_) | Data::Text(_) | Data::Number(_) | Data::Bool(_) => {}
    }
}

fn is_per_field(edition: &Edition, place: &Place) -> bool {
    place.len() == 3 && edition.type_at(place).and_then(super::edition::per).is_some()
}
