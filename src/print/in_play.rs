//! The parts of a sheet, and of an edit's report, that come from play.

use super::{Cell, Section};
use crate::{
    character::{Evaluation, play::InPlay},
    diagnostic::one_line,
    model::Style,
    review::diff::Change,
};

/// Puts them before the notes that end a sheet, if any do.
pub(super) fn add(evaluation: &Evaluation<'_>, sections: &mut Vec<Section>) {
    if !evaluation.character.is_in_play() {
        return;
    }
    let InPlay { purse, log, bonuses, keepsakes, aside, companions, own: _ } = InPlay::of(evaluation);
    let numbered = |at: usize, text: &str| format!("{}. {text}", at + 1);
    let half = |section| Section { half_width: true, ..section };
    let added = [
        half(section("Purse", Style::Facts, purse.into_iter().map(|one| [one.name, one.shown]))),
        half(section("Keepsakes", Style::List, keepsakes.into_iter().map(|name| [name, String::new()]))),
        section(
            "Bonuses",
            Style::List,
            bonuses
                .into_iter()
                .enumerate()
                .map(|(at, one)| [numbered(at, &format!("{} {}", one.name, one.add)), one.why]),
        ),
        section(
            "Companions",
            Style::List,
            companions.into_iter().map(|one| [String::new(), one.line.unwrap_or(one.file)]),
        ),
        section(
            "Log",
            Style::List,
            log.into_iter().enumerate().map(|(at, one)| match one.why.as_str() {
                "" => [numbered(at, &one.what), String::new()],
                why => [numbered(at, why), one.what],
            }),
        ),
        section("Set aside", Style::List, aside.into_iter().map(|one| [format!("Until {}", one.until), one.what])),
    ];
    let end = sections.iter().rposition(|section| section.style != Style::Notes).map_or(0, |last| last + 1);
    sections.splice(end..end, added);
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
