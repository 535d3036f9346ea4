//! The parts of a sheet, and of an edit's report, that come from play.

use super::{Cell, Section};
use crate::{
    character::{Evaluation, play::InPlay},
    diagnostic::one_line,
    model::{Style, Value},
    review::diff::Change,
};

/// Puts them before the notes that end a sheet, if any do.
pub(super) fn add(evaluation: &Evaluation<'_>, sections: &mut Vec<Section>) {
    if !evaluation.character.is_in_play() {
        return;
    }
    let InPlay { purse, log, bonuses, keepsakes, aside, companions, own: _ } = InPlay::of(evaluation);
    let half = |section| Section { half_width: true, ..section };
    let bonuses = bonuses.into_iter().map(|one| [format!("{} {}", one.name, one.add), one.why]);
    let companions = companions.into_iter().map(|one| one.line.unwrap_or(one.file));
    let added = [
        half(section("Purse", Style::Facts, purse.into_iter().map(|one| [one.name, one.shown]))),
        half(section("Keepsakes", Style::List, keepsakes.into_iter().map(|name| [name, String::new()]))),
        numbered("Bonuses", "Bonus", bonuses),
        section("Companions", Style::List, companions.map(|line| [String::new(), line])),
        numbered("Log", "What", log.into_iter().map(|one| [one.what, one.why])),
        section("Set aside", Style::List, aside.into_iter().map(|one| [format!("Until {}", one.until), one.what])),
    ];
    let end = sections.iter().rposition(|section| section.style != Style::Notes).map_or(0, |last| last + 1);
    sections.splice(end..end, added);
}

/// A table of things and their reasons, with the numbers by which they are taken back.
fn numbered(name: &str, heading: &str, rows: impl Iterator<Item = [String; 2]>) -> Section {
    let mut table = section(name, Style::Table, rows);
    table.columns = ["No.", heading, "Why"].map(String::from).into();
    for (at, row) in table.rows.iter_mut().enumerate() {
        row.insert(0, Cell::plain(&(at + 1).to_string()));
    }
    if table.rows.iter().all(|row| row[2].text.is_empty()) {
        table.columns.pop();
        for row in &mut table.rows {
            row.pop();
        }
    }
    table
}

fn section(name: &str, style: Style, rows: impl Iterator<Item = [String; 2]>) -> Section {
    let rows = rows.map(|row| row.iter().map(|text| Cell::plain(text)).collect()).collect();
    Section { rows, ..Section::new(name, style) }
}

/// One thing that is recorded, under the key that the file has for it.
#[derive(PartialEq)]
struct Record {
    key: &'static str,
    text: String,
}

fn records(evaluation: &Evaluation<'_>) -> Vec<Record> {
    let InPlay { log, bonuses, own, aside, companions, purse: _, keepsakes: _ } = InPlay::of(evaluation);
    let record = |key, what: String, why: &str| {
        let text = if what.is_empty() || why.is_empty() { what + why } else { format!("{what} ({why})") };
        Record { key, text: one_line(&text) }
    };
    let mut all = Vec::new();
    all.extend(own.into_iter().map(|one| record("own", format!("{}.{}", one.kind, one.id), &one.keys)));
    all.extend(log.into_iter().map(|one| record("log", one.what, &one.why)));
    all.extend(bonuses.into_iter().map(|one| record("bonus", format!("{} {}", one.to, one.add), &one.why)));
    all.extend(aside.into_iter().map(|one| record("aside", one.what, &format!("until {}", one.until))));
    all.extend(companions.into_iter().map(|one| record("companions", one.file, "")));
    all
}

/// What is recorded on one side and not on the other.
pub(super) fn changes(before: &Evaluation<'_>, after: &Evaluation<'_>) -> Vec<Change> {
    let mut gone = records(before);
    let mut added = Vec::new();
    for record in records(after) {
        match gone.iter().position(|known| *known == record) {
            Some(at) => drop(gone.remove(at)),
            None => added.push(Change { name: record.key.into(), before: "none".into(), after: record.text }),
        }
    }
    let gone =
        gone.into_iter().map(|record| Change { name: record.key.into(), before: record.text, after: "none".into() });
    gone.chain(added).collect()
}

/// The further columns of a spreadsheet, where some character has been played. No id has a capital letter.
pub(super) const HEADINGS: [&str; 4] = ["Log", "Bonuses", "Keepsakes", "Companions"];

/// What goes under [`HEADINGS`].
pub(super) fn cells(evaluation: &Evaluation<'_>) -> [Value; 4] {
    let InPlay { keepsakes, companions, .. } = InPlay::of(evaluation);
    let records = records(evaluation);
    let under = |key| records.iter().filter(|record| record.key == key).map(|record| record.text.clone()).collect();
    let companions = companions.into_iter().map(|one| one.line.unwrap_or(one.file)).collect();
    [under("log"), under("bonus"), keepsakes, companions].map(|texts: Vec<String>| texts.join(" | ").as_str().into())
}
