//! Writing a character file, and changing one without disturbing its comments or its order.

use super::{
    Character, CharacterFile,
    patch::{headed, patch_entries, patch_table},
};
use crate::{
    compile::Log,
    diagnostic::{Code, Diagnostic, Error, words},
    model::{ChoiceId, Ruleset, Value},
    syntax::document::{self, FORMAT, QuotedNotes},
};
use serde_json::Value as Json;
use std::path::Path;
use toml_edit::{Array, DocumentMut};

/// How the answers of a family over a list are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Families {
    /// Under their members, as files keep them.
    ByKey,
    /// As a list in the members' order, as programs read them.
    ByPosition,
}

/// A decision as a file gives it: without the members that are not given, and with names that mean one option only.
pub(super) fn written(ruleset: &Ruleset, choice: ChoiceId, decision: &Value, families: Families) -> Json {
    match decision {
        Value::List(items) => items.iter().map(|item| written(ruleset, choice, item, families)).collect(),
        Value::Map(map) if families == Families::ByPosition && ruleset[choice].shape.is_over_list() => {
            let length = map.entries.iter().rposition(|(_, answer)| answer.is_there()).map_or(0, |last| last + 1);
            map.entries[..length].iter().map(|(_, answer)| written(ruleset, choice, answer, families)).collect()
        }
        Value::Map(map) => {
            let given = map.entries.iter().filter(|(_, answer)| answer.is_there());
            given.map(|(member, answer)| (ruleset.key(member), written(ruleset, choice, answer, families))).collect()
        }
        Value::Option(pick) => {
            let name = ruleset.shortest_name(choice, pick.option);
            let answers =
                ruleset.answers_json(pick, &Value::None, &|own, answer| written(ruleset, own, answer, families));
            if answers.is_empty() {
                name.into()
            } else {
                [("id".into(), name.into())].into_iter().chain(answers).collect()
            }
        }
        plain => ruleset.json(plain),
    }
}

impl Character<'_> {
    fn saved_choices(&self) -> Json {
        self.as_json(&self.keyed_decisions(), Families::ByKey)
    }

    fn waived(&self) -> Json {
        Json::Object(
            self.waivers
                .iter()
                .map(|waiver| (waiver.culprit.name(self.ruleset), waiver.reason.as_str().into()))
                .collect(),
        )
    }

    /// The text of a character file that is to be saved in `folder`. Paths in it are relative to that folder.
    pub fn to_toml(&self, folder: impl AsRef<Path>) -> String {
        let mut names = self.ruleset.locations.iter().map(|location| location.written_in(folder.as_ref()));
        let mut document = DocumentMut::new();
        document["format"] = toml_edit::value(FORMAT);
        document["ruleset"] = toml_edit::value(names.next().unwrap_or_default());
        document["with"] = toml_edit::value(names.collect::<Array>());
        if !self.companions.is_empty() {
            let paths = self.companions.iter().map(|companion| companion.written_in(folder.as_ref()));
            document["companions"] = toml_edit::value(paths.collect::<Array>());
        }
        document["choices"] = toml_edit::table();
        if let Some(own) = &self.ruleset.own {
            document["own"] = headed(&own.to_json(), 3);
        }
        self.write_into(&mut document, &Character::new(self.ruleset));
        document.to_string()
    }

    /// The character that a file with this text would hold. It may be past a limit on files.
    pub(crate) fn read_back(&self, text: &str) -> Result<Self, Error> {
        let source = document::decode("the character's file".into(), None, text.as_bytes())?;
        let mut log = Log::default();
        let reread = Self::read(self.ruleset, &document::parse(&source, 0)?, &mut log);
        log.into_result(reread)
    }

    fn write_into(&self, document: &mut DocumentMut, before: &Self) {
        let ruleset = self.ruleset;
        let kinds: Vec<_> = ruleset.kind_ids().collect();
        let is_renamed_level = |key: &str, id: &str| {
            let mut slots = ruleset.grants.iter().flat_map(|grant| &grant.slots).map(|(_, slot)| *slot);
            key.rsplit('_').next() == id.rsplit('_').next()
                && slots.any(|slot| ruleset[slot].about.id == id && ruleset.slot_answers_to(slot, key))
        };
        let means = |key: &str, id: &str| {
            words::loose(key) == id
                || ruleset.global(key).is_some_and(|global| ruleset.about(global).id == id)
                || ruleset.options_answering(&kinds, key).iter().any(|&option| ruleset[option].about.id == id)
                || is_renamed_level(key, id)
        };
        for (key, old, new) in [
            ("choices", before.as_json(&before.decisions, Families::ByKey), self.saved_choices()),
            ("waive", before.waived(), self.waived()),
        ] {
            if old != new
                && let Some(table) = document.entry(key).or_insert(toml_edit::table()).as_table_like_mut()
            {
                patch_table(table, &old, &new, &means);
            }
        }
        for ((key, old), (_, new)) in before.records().into_iter().zip(self.records()) {
            patch_entries(document, key, &old, &new, &means);
        }
    }
}

impl CharacterFile {
    /// The file's text with a changed character written into it. Comments, order and notes are kept.
    ///
    /// # Errors
    /// When the file does not fit the character's ruleset.
    pub fn updated(&self, character: &Character<'_>) -> Result<String, Error> {
        let before = self.character(character.ruleset)?;
        let text = self.rewritten(|document| {
            character.write_into(document, &before);
            self.add_overlays(document, character);
            Ok(())
        })?;
        // Whatever the file was like, what is saved must read back as the same character.
        let is_intact = match character.read_back(&text) {
            Ok(reread) => {
                reread.saved_choices() == character.saved_choices()
                    && reread.waived() == character.waived()
                    && reread.records() == character.records()
            }
            Err(error) if error.diagnostics().iter().any(|fault| fault.kind() == Code::Limit) => return Err(error),
            Err(_) => false,
        };
        if !is_intact {
            let message = "this change cannot be made without disturbing the way that the file is written";
            let error = Diagnostic::new(Code::WriteFailed, message).at(&self.root.span);
            return Err(error.help("nothing was changed; make this change in a text editor").into());
        }
        Ok(text)
    }

    /// The file's text after a change to it, with its line ends and its notes as they were.
    pub(super) fn rewritten(
        &self,
        change: impl FnOnce(&mut DocumentMut) -> Result<(), Error>,
    ) -> Result<String, Error> {
        let unreadable = |error: toml_edit::TomlError| {
            Diagnostic::new(Code::TomlSyntax, error.message()).at(&self.root.span).help("mend the file by hand")
        };
        let quoted = QuotedNotes::of(&self.text().replace("\r\n", "\n"));
        let mut document: DocumentMut = quoted.text.parse().map_err(unreadable)?;
        change(&mut document)?;
        let text = quoted.restore(&document.to_string());
        Ok(if self.text().contains("\r\n") { text.replace('\n', "\r\n") } else { text })
    }

    /// Names the overlays that the character's rules have beyond the file's.
    fn add_overlays(&self, document: &mut DocumentMut, character: &Character<'_>) {
        let folder = self.home();
        let named = self.requests.iter().filter(|request| !request.is_own()).count();
        for added in character.ruleset.locations.iter().skip(named) {
            let with = document.entry("with").or_insert(toml_edit::value(Array::new()));
            let mut names = with.as_array().cloned().unwrap_or_else(|| with.as_str().into_iter().collect());
            names.push(added.written_in(&folder));
            *with = toml_edit::value(names);
        }
    }
}
