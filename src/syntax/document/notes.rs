//! A character's `[notes]`, which are kept as they are written, and read only to be printed.

use std::ops::Range;
use toml::de::{DeTable, DeValue};

/// Whether a file is a character, whose `ruleset` is a name. In a rule file, `notes` may be a kind.
fn is_character(file: &DeTable<'_>) -> bool {
    file.get("ruleset").is_some_and(|ruleset| !ruleset.get_ref().is_table())
}

/// Takes the notes out of a parsed file.
pub(super) fn take<'t>(file: &mut DeTable<'t>) -> Option<toml::Spanned<DeValue<'t>>> {
    if is_character(file) { file.remove("notes") } else { None }
}

/// One of a player's notes. Its label is the keys that lead to it.
pub(crate) struct Note {
    pub label: Vec<String>,
    pub text: String,
}

/// The notes in the text of a character file, in the order that they are written.
pub(crate) fn player_notes(file: &str) -> Vec<Note> {
    let mut notes = Vec::new();
    if let Some(all) = take(DeTable::parse_recoverable(file).0.get_mut()) {
        gather(file, &all, &[], &mut notes);
    }
    notes
}

fn gather(file: &str, value: &toml::Spanned<DeValue<'_>>, label: &[String], notes: &mut Vec<Note>) {
    match value.get_ref() {
        DeValue::String(text) => notes.push(Note { label: label.into(), text: text.to_string() }),
        DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) | DeValue::Datetime(_) => {
            notes.push(Note { label: label.into(), text: file[value.span()].into() });
        }
        DeValue::Array(items) => {
            for item in items.iter() {
                gather(file, item, label, notes);
            }
        }
        DeValue::Table(entries) => {
            for (key, entry) in entries {
                gather(file, entry, &[label, &[key.get_ref().to_string()]].concat(), notes);
            }
        }
    }
}

/// A file with the numbers in its notes put in quotes, since `toml_edit` refuses those that are past 64 bits.
pub(crate) struct QuotedNotes {
    pub text: String,
    /// What each such number starts with, and nothing else in the file does.
    opening: String,
}

impl QuotedNotes {
    pub fn of(file: &str) -> Self {
        let mut opening = String::from("'number~");
        while file.contains(&opening) {
            opening += &"~".repeat(opening.len());
        }
        let mut numbers = Vec::new();
        if let Some(notes) = take(DeTable::parse_recoverable(file).0.get_mut()) {
            find_numbers(&notes, &mut numbers);
        }
        numbers.sort_by_key(|number| number.start);
        let mut text = String::new();
        let mut copied = 0;
        for number in numbers.into_iter().filter(|number| file[number.clone()].parse::<toml_edit::Value>().is_err()) {
            text += &format!("{}{opening}{}'", &file[copied..number.start], &file[number.clone()]);
            copied = number.end;
        }
        Self { text: text + &file[copied..], opening }
    }

    /// The file after a change, with its numbers as they were.
    pub fn restore(&self, changed: &str) -> String {
        let mut parts = changed.split(&self.opening);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| text + &part.replacen('\'', "", 1))
    }
}

fn find_numbers(value: &toml::Spanned<DeValue<'_>>, found: &mut Vec<Range<usize>>) {
    let inner: Vec<_> = match value.get_ref() {
        DeValue::Integer(_) | DeValue::Float(_) => return found.push(value.span()),
        DeValue::String(_) | DeValue::Boolean(_) | DeValue::Datetime(_) => return,
        DeValue::Array(items) => items.iter().collect(),
        DeValue::Table(entries) => entries.values().collect(),
    };
    for value in inner {
        find_numbers(value, found);
    }
}
