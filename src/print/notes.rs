//! The player's own notes, on the sheet.

use super::{Cell, Section};
use crate::{
    character::Character,
    diagnostic::words,
    model::Style,
    syntax::document::{Note, player_notes},
};

/// Puts them in the first section for notes, or else in a new one.
pub(super) fn add(character: &Character<'_>, sections: &mut Vec<Section>) {
    let notes = character.file_text().map(player_notes).unwrap_or_default();
    let rows: Vec<_> = notes.iter().flat_map(rows).collect();
    if let Some(section) = sections.iter_mut().find(|section| section.style == Style::Notes) {
        section.rows.extend(rows);
    } else if !rows.is_empty() {
        sections.push(Section { rows, ..Section::new("Notes", Style::Notes) });
    }
}

/// A row for each paragraph, with the label on the first.
fn rows(note: &Note) -> Vec<Vec<Cell>> {
    let mut label = words::title(&note.label.join(", "));
    let text = note.text.replace("\r\n", "\n");
    let paragraphs = text.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty());
    paragraphs.map(|paragraph| vec![Cell::plain(&std::mem::take(&mut label)), Cell::plain(paragraph)]).collect()
}
