//! The stat lines of a character's companions.

use crate::{
    character::{Character, CharacterFile, play::visit_companions},
    diagnostic::Error,
};
use rustc_hash::FxHashMap;

/// The stat lines of one character's companions. They hold for as long as those files and their rules do.
#[derive(Clone, Debug, Default)]
pub struct Companions {
    /// By the path that the character's file gives.
    lines: FxHashMap<String, String>,
}

impl Companions {
    /// # Errors
    /// When a companion's file is missing or has a mistake, or companions lead back to one another.
    pub fn of(file: &CharacterFile) -> Result<Self, Error> {
        let mut lines = FxHashMap::default();
        visit_companions(file, &mut |companion, character| {
            lines.insert(companion.written.clone(), character.evaluate().stat_line());
        })?;
        Ok(Self { lines })
    }

    /// Puts the lines on a character's sheet and in its JSON.
    pub fn introduce(&self, character: &mut Character<'_>) {
        for companion in &mut character.companions {
            companion.line = self.lines.get(&companion.written).cloned();
        }
    }
}
