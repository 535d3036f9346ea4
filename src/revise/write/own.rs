//! The rule files of the game or overlay that is being edited, as one.

use super::Done;
use crate::{
    diagnostic::Diagnostic,
    revise::{Manuscript, Place, edit::is_field, refusal, text::TomlText, written::Written},
};
use std::path::{Path, PathBuf};

pub(super) struct OwnFiles {
    /// The one with the `[ruleset]` section is first.
    files: Vec<(PathBuf, TomlText)>,
}

impl OwnFiles {
    pub fn open(manuscript: &Manuscript) -> Result<Self, Diagnostic> {
        let mut files = Vec::new();
        for path in &manuscript.own {
            let source = manuscript.source(path).ok_or_else(refusal::unreadable)?;
            files.push((path.clone(), TomlText::new(source.text.clone())?));
        }
        files.sort_by_key(|(path, _)| *path != manuscript.header_file);
        Ok(Self { files })
    }

    pub fn texts(self) -> Vec<(PathBuf, String)> {
        self.files.into_iter().map(|(path, file)| (path, file.text)).collect()
    }

    pub fn file(&mut self, path: &Path) -> Option<&mut TomlText> {
        self.files.iter_mut().find(|(known, _)| known == path).map(|(_, file)| file)
    }

    /// What each file has at a path.
    pub fn all(&self, path: &[impl AsRef<str>]) -> Vec<&Written> {
        self.files.iter().filter_map(|(_, file)| file.root.at(path)).collect()
    }

    pub fn get(&self, place: &Place) -> Option<&Written> {
        self.all(&self.spelt(place)).pop()
    }

    pub fn has(&self, place: &Place) -> bool {
        self.get(place).is_some()
    }

    pub fn is_empty_at(&self, place: &Place) -> bool {
        self.all(&self.spelt(place)).iter().all(|written| **written == Written::empty())
    }

    /// A place by the id that its definition had before this overlay's `[rename]`.
    pub fn before_rename(&self, place: &Place) -> Place {
        let mut keys = place.to_vec();
        if let [section, id, ..] = &mut keys[..] {
            let mut renames = self.all(&["rename", section]).into_iter().flat_map(Written::entries);
            if let Some((old, _)) = renames.find(|(_, new)| new.text() == Some(id)) {
                *id = old.into();
            }
        }
        Place::new(&keys)
    }

    /// An overlay can go on changing what it has renamed by the old id.
    fn spelt(&self, place: &Place) -> Place {
        let former = self.before_rename(place);
        if self.all(&former.definition()).is_empty() { place.clone() } else { former }
    }

    /// It goes in the file that has most of its path, and of those, the most beside it.
    pub fn set(&mut self, place: &Place, new: &Written) -> Done {
        let place = self.spelt(place);
        let claim = |file: &TomlText| {
            let depth = (0..=place.len()).rfind(|&depth| file.root.at(&place[..depth]).is_some()).unwrap_or(0);
            let beside =
                if depth == 0 { 0 } else { file.root.at(&place[..depth]).map_or(0, |own| own.entries().count()) };
            (depth, beside, file.root.at(&["kind", &place[0]]).is_some())
        };
        let files = self.files.iter_mut().rev().map(|(_, file)| file);
        files.max_by_key(|file| claim(file)).ok_or_else(refusal::unreadable)?.set(&place, new)
    }

    pub fn remove(&mut self, place: &Place) -> Done {
        let place = self.spelt(place);
        self.files.iter_mut().try_for_each(|(_, file)| file.remove(&place))
    }

    /// Changes the last key of a place. A field's changes in each option too.
    pub fn rename(&mut self, place: &Place, new: &str) -> Done {
        let place = self.spelt(place);
        for (_, file) in &mut self.files {
            let options = if is_field(&place) { file.root.get(&place[1]) } else { None };
            let ids = options.into_iter().flat_map(Written::entries);
            let cells: Vec<_> = ids.map(|(id, _)| Place::new(&[&place[1], id, place.key()])).collect();
            for path in cells.iter().chain([&place]) {
                file.rename(path, new)?;
            }
        }
        Ok(())
    }

    /// Records in `[rename]` that something of the game has a new id, unless that is its first one again.
    pub fn note_rename(&mut self, place: &Place, new: &str) -> Done {
        let first = self.before_rename(place);
        if first.key() == new {
            return self.forget_rename(place);
        }
        self.set(&Place::new(&["rename", &first[0], first.key()]), &new.into())
    }

    pub fn forget_rename(&mut self, place: &Place) -> Done {
        let first = self.before_rename(place);
        if place.len() != 2 || first == *place {
            return Ok(());
        }
        let entry = Place::new(&["rename", &first[0], first.key()]);
        self.remove(&first)?;
        self.remove(&entry)?;
        for owner in [entry.parent(), entry.start(1)] {
            if self.is_empty_at(&owner) {
                self.remove(&owner)?;
            }
        }
        Ok(())
    }
}
