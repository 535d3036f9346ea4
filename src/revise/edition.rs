//! A ruleset as its files stand at one moment, mistakes and all.

use super::{
    consequences::Studies,
    place::{AMOUNT, OPERATIONS, Place},
    written::{Written, entry_key},
};
use crate::{
    compile::{Draft, Log},
    diagnostic::{Code, Diagnostic, Error, Report, Span},
    model::{Field, KindId, OptionId, Rulebook, Ruleset, Type},
    number::Interval,
    sources::{self, Files, Request},
    syntax::document::Node,
};

pub(crate) struct Edition {
    /// All its layers merged. The nodes of the one that was asked for have [`OWN_LAYER`].
    pub(super) root: Node,
    /// The same with each `like` filled in.
    pub(super) document: Written,
    rules: Rules,
    pub(super) studies: Studies,
}

/// Layers are counted in the order of reading, which starts with the one that was asked for.
pub(super) const OWN_LAYER: u16 = 0;

enum Rules {
    Sound(Box<Ruleset>),
    Broken(Box<Rulebook>, Error),
}

impl Edition {
    pub fn load(name: &str, files: &Files) -> Self {
        let mut log = Log::default();
        let merged = sources::gather(&[Request::typed(name)], files, &mut log);
        let root = merged.as_ref().map_or_else(|| Node::empty_table(Span::of_text(name, "")), |all| all.root.clone());
        let renames = merged.as_ref().map(|merged| merged.edits.renames()).unwrap_or_default();
        let document = Written::with_rows_sorted(&sources::with_copies(&root, &renames, &mut Report::default()));
        let draft = merged.map(|merged| Draft::of(merged, &mut log)).unwrap_or_default();
        let rules = match draft.finish_or_keep(log) {
            Ok(ruleset) => Rules::Sound(ruleset.into()),
            Err((book, error)) => Rules::Broken(book, error),
        };
        Self { root, document, rules, studies: Studies::default() }
    }

    /// Its definitions, some of which may be broken.
    pub fn book(&self) -> &Rulebook {
        match &self.rules {
            Rules::Sound(ruleset) => ruleset,
            Rules::Broken(book, _) => book,
        }
    }

    pub fn ruleset(&self) -> Option<&Ruleset> {
        match &self.rules {
            Rules::Sound(ruleset) => Some(ruleset),
            Rules::Broken(..) => None,
        }
    }

    /// What loading found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match &self.rules {
            Rules::Sound(ruleset) => ruleset.warnings(),
            Rules::Broken(_, error) => error.diagnostics(),
        }
    }

    /// Whether all its files could be read, so that nothing is missing from it.
    pub fn is_whole(&self) -> bool {
        !self.book().id.is_empty() && self.diagnostics().iter().all(|found| found.kind() != Code::TomlSyntax)
    }

    pub(super) fn kind(&self, id: &str) -> Option<KindId> {
        self.book().kind_ids.get(id).copied()
    }

    /// The option that a place is in. It may be named by a former id.
    pub(super) fn option(&self, place: &[String]) -> Option<OptionId> {
        let [kind, id, ..] = place else { return None };
        self.named(self.kind(kind)?, id)
    }

    pub(super) fn named(&self, kind: KindId, name: &str) -> Option<OptionId> {
        self.book().options_named(&[kind], name).pop()
    }

    pub(super) fn field(&self, kind: &str, id: &str) -> Option<&Field> {
        self.book()[self.kind(kind)?].fields.iter().find(|field| field.about.id == id)
    }

    /// The type of the field, table or part of one that is at a place.
    pub(super) fn type_at(&self, place: &[String]) -> Option<&Type> {
        let words: Vec<_> = place.iter().map(String::as_str).collect();
        let (mut ty, rest) = match &words[..] {
            ["table", id, rest @ ..] => (&self.book().tables.iter().find(|(about, ..)| about.id == *id)?.1, rest),
            ["kind", kind, "fields", id, "default", rest @ ..] => {
                let ty = &self.field(kind, id)?.ty;
                (per(ty).map_or(ty, |(_, entry)| entry), rest)
            }
            [kind, _, id, rest @ ..] => (&self.field(kind, id)?.ty, rest),
            _ => return None,
        };
        let mut rest = rest.iter();
        while let Some(key) = rest.next() {
            ty = match ty.present() {
                Type::Map(_, entry) => entry,
                Type::Table(row) if *key == "rows" => rest.next().map(|_| &**row)?,
                Type::Row(columns) => &columns.iter().find(|(id, _)| id == key)?.1,
                _ => return None,
            };
        }
        Some(ty.present())
    }

    /// The columns of the table at a place. A table of single figures has none.
    pub(super) fn columns(&self, table: &[String]) -> &[(String, Type)] {
        match self.type_at(table) {
            Some(Type::Table(row)) if let Type::Row(columns) = row.present() => columns,
            _ => &[],
        }
    }

    pub(super) fn get(&self, place: &Place) -> Option<&Written> {
        let mut here = &self.document;
        for depth in 0..place.len() {
            let is_spelt_short = here.text().is_some() && place.start(depth).shorthand() == Some(&place[depth]);
            if !is_spelt_short {
                here = here.get(&self.spelling(&place[..depth], Some(here), &place[depth]))?;
            }
        }
        Some(here)
    }

    /// How the files spell one key of a place. `here` is what they have at the keys before it.
    pub(super) fn spelling(&self, before: &[String], here: Option<&Written>, key: &str) -> String {
        let keys = || here.into_iter().flat_map(Written::entries).map(|(key, _)| key);
        let found = match before {
            [] | [_] => None,
            _ if key == AMOUNT && Place::new(before).is_effect() => keys().find(|key| OPERATIONS.contains(key)),
            [_, _, .., last] if last == "rows" => keys().find(|row| covers(row, key)),
            [table @ .., rows, _] if rows == "rows" && matches!(here, Some(Written::List(_))) => {
                return self.columns(table).iter().position(|(id, _)| id == key).map_or(key.into(), entry_key);
            }
            [kind, _, field] if let Some((members, _)) = self.field(kind, field).and_then(|field| per(&field.ty)) => {
                let member = self.named(members, key);
                // Where a renamed key and its new id are both present, the later stands.
                keys()
                    .filter(|known| *known == key || (member.is_some() && self.named(members, known) == member))
                    .last()
            }
            _ => None,
        };
        found.unwrap_or(key).into()
    }
}

/// The kind that a `per` field has an entry for each option of, and the type of an entry.
pub(super) fn per(ty: &Type) -> Option<(KindId, &Type)> {
    let Type::Map(key, entry) = ty else { return None };
    let Type::Option(kinds) = &**key else { return None };
    Some((*kinds.first()?, entry))
}

fn covers(row: &str, part: &str) -> bool {
    let ranges = Interval::parse(row).zip(Interval::parse(part));
    ranges.is_some_and(|(row, part)| row.low <= part.low && part.high <= row.high)
}
