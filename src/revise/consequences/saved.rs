//! What the change does to a saved character.

use super::Consequences;
use crate::{
    character::{Character, CharacterFile},
    diagnostic::{Error, Report},
    model::Ruleset,
    print::changes::CharacterChanges,
    revise::{manuscript::house_rule, text::TomlText, written::Written},
    sources::{Files, Location, Request},
};
use std::path::Path;

pub(crate) struct Saved {
    /// Whether its file names these rules. If not, the changes are what would happen if it did.
    pub uses_them: bool,
    /// Absent if it can be read on neither side.
    pub title: Option<String>,
    pub changes: CharacterChanges,
}

impl Saved {
    fn of(file: &CharacterFile, uses_them: bool, before: &Ruleset, after: &Ruleset) -> Self {
        let [before, after] = [before, after].map(|ruleset| file.character(ruleset));
        let title = after.as_ref().or(before.as_ref()).ok().map(|character| character.evaluate().title());
        Self { uses_them, title, changes: super::changes(before, after) }
    }
}

impl<'m> Consequences<'m> {
    fn is_these_rules(&self, location: &Location) -> bool {
        let files = &self.manuscript.files;
        matches!(location, Location::Path(path, _) if files.canonical(path) == files.canonical(&self.manuscript.path))
    }

    fn locations(&self, file: &CharacterFile) -> Vec<Location> {
        file.requests
            .iter()
            .filter_map(|request| request.locate(&self.manuscript.files, &mut Report::default()))
            .collect()
    }

    /// Whether a file holds a character of these rules, or of what they extend.
    pub fn concerns(&self, path: &Path) -> bool {
        let files = &self.manuscript.files;
        let is_related = |location: &Location| match location {
            _ if self.is_these_rules(location) => true,
            _ if !self.manuscript.is_overlay() => false,
            Location::Shipped(id) => {
                let game = house_rule(id).and_then(|rule| rule.extends.as_deref()).unwrap_or(id);
                self.ruleset().lineage.iter().any(|known| known == game)
            }
            Location::Path(path, _) => self.ruleset().lineage.contains(&files.stem(path)),
        };
        CharacterFile::open_from(files, path).is_ok_and(|file| self.locations(&file).iter().any(is_related))
    }

    /// The text of a character's file, with these rules among its overlays.
    ///
    /// # Errors
    /// When the file cannot be read or changed.
    pub fn adopted(&self, path: &Path) -> Result<String, Error> {
        let file = CharacterFile::open_from(&self.manuscript.files, path)?;
        let mut text = TomlText::new(file.text().into())?;
        if !self.locations(&file).iter().any(|location| self.is_these_rules(location)) {
            let ours = Location::of(&self.manuscript.path, &self.manuscript.files).written_in(&file.home());
            let known = text.root.get("with").map_or(&[][..], Written::items);
            text.set(&["with".into()], &Written::List([known, &[Written::Text(ours)]].concat()))?;
        }
        Ok(text.text)
    }

    /// A saved character under these rules alone.
    ///
    /// # Errors
    /// When it cannot be read, or does not fit them.
    pub fn saved_character(&self, path: &Path) -> Result<Character<'m>, Error> {
        CharacterFile::open_from(&self.manuscript.files, path)?.character(self.ruleset())
    }

    /// # Errors
    /// When the file cannot be read.
    pub fn saved(&self, path: &Path) -> Result<Saved, Error> {
        let manuscript = self.manuscript;
        let file = CharacterFile::open_from(&manuscript.files, path)?;
        let locations = self.locations(&file);
        let uses_them = locations.iter().any(|location| self.is_these_rules(location));
        let is_only_game = |location: &Location| matches!(location, Location::Shipped(id) if house_rule(id).is_none());
        let has_own_options = file.requests.iter().any(Request::is_own);
        if !has_own_options && locations.iter().all(|location| self.is_these_rules(location) || is_only_game(location))
        {
            return Ok(Saved::of(&file, uses_them, self.original().unwrap_or(self.ruleset()), self.ruleset()));
        }
        // It has overlays or options of its own, which stay on both sides.
        let mut requests = file.requests.clone();
        if !uses_them {
            requests.insert(requests.len() - usize::from(has_own_options), Request::typed(&manuscript.request()));
        }
        let load = |files: &Files| Ruleset::load_requests(&requests, files);
        let before = load(&manuscript.plain_files())?;
        let after = load(&manuscript.files)?;
        Ok(Saved::of(&file, uses_them, &before, &after))
    }
}
