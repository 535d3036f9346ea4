//! Edits on files in memory, checked by the text that they leave and by what that loads as.

mod consequences;
mod in_place;
mod overlays;
mod properties;
mod spreadsheets;
mod views;

use super::{Edit, Manuscript, Place, blank_overlay};
use crate::sources::Files;
use std::path::Path;

const HEADER: &str = "[ruleset]\nformat  = 1\nrelease = 2\nname    = \"Ours\"\nextends = \"old-school\"\n";

/// The first file is the rules, or if it is in a folder, that folder is.
fn open(texts: &[(&str, &str)]) -> Manuscript {
    let mut files = Files::memory();
    for (path, text) in texts {
        files.insert(path, text);
    }
    let manuscript = Manuscript::open(Path::new(texts[0].0.split('/').next().unwrap()), &files);
    assert!(manuscript.now.ruleset().is_some(), "{:?}", manuscript.now.diagnostics());
    manuscript
}

fn overlay_on(game: &str) -> Manuscript {
    open(&[("ours.toml", &blank_overlay(&[game], "Ours"))])
}

fn set(place: &str, text: &str) -> Edit {
    Edit::Set(vec![(Place::parse(place), text.into())])
}

fn add(under: &str, name: &str, cells: &[(&str, &str)]) -> Edit {
    let cells = cells.iter().map(|(keys, text)| (Place::parse(keys), (*text).into())).collect();
    Edit::Add { under: Place::parse(under), name: name.into(), cells }
}

fn remove(place: &str) -> Edit {
    Edit::Remove(Place::parse(place))
}

fn put_back(place: &str) -> Edit {
    Edit::PutBack(Place::parse(place))
}

fn rename(place: &str, name: &str) -> Edit {
    Edit::Rename { place: Place::parse(place), name: name.into() }
}

fn copy(option: &str, name: &str) -> Edit {
    Edit::Copy { option: Place::parse(option), name: name.into() }
}

/// Every edit must leave the rules without error.
fn after(start: &Manuscript, edits: &[Edit]) -> Manuscript {
    let mut manuscript = start.with_texts(&[]);
    for edit in edits {
        manuscript = manuscript.edited(edit).unwrap_or_else(|error| panic!("{edit:?}: {error}")).manuscript;
        let texts: Vec<_> = manuscript.own.iter().map(|file| text(&manuscript, file)).collect();
        assert!(manuscript.now.ruleset().is_some(), "{edit:?}: {:?}\n{}", manuscript.now.diagnostics(), texts.concat());
    }
    manuscript
}

fn text(manuscript: &Manuscript, file: impl AsRef<Path>) -> String {
    manuscript.source(file.as_ref()).unwrap().text.clone()
}

/// What a formula gives with nothing chosen but these.
fn value(manuscript: &Manuscript, given: &[(&str, &str)], formula: &str) -> serde_json::Value {
    let mut character = crate::Character::new(manuscript.now.ruleset().unwrap());
    for (choice, answer) in given {
        character.set(choice, answer).unwrap();
    }
    character.evaluate().value(formula).unwrap()
}

/// A small game in two rule files and two spreadsheets, laid out in as many ways as TOML allows.
fn own_game() -> Manuscript {
    open(&[
        ("game/rules.toml", include_str!("game/rules.toml")),
        ("game/folk.toml", include_str!("game/folk.toml")),
        ("game/gear.csv", include_str!("game/gear.csv")),
        ("game/ranks.csv", include_str!("game/ranks.csv")),
    ])
}

/// The lines that some edits take out of the files, with `-`, and put in, with `+`.
fn lines_changed(start: &Manuscript, edits: &[Edit]) -> String {
    let mut lines = String::new();
    for change in after(start, edits).changes_since(start) {
        let [old, new] = [change.before, change.after].map(|bytes| String::from_utf8(bytes).unwrap());
        for (sign, own, other) in [('-', &old, &new), ('+', &new, &old)] {
            for line in own.lines().filter(|line| !other.lines().any(|known| known == *line)) {
                lines += &format!("{sign}{line}\n");
            }
        }
    }
    lines
}

/// An empty overlay on the first release's `old-school`, whose figures never change.
fn frozen() -> Manuscript {
    let mut files = Files::disk();
    files.insert(
        "ours.toml",
        blank_overlay(&[concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1/old-school")], "Ours"),
    );
    Manuscript::open(Path::new("ours.toml"), &files)
}
