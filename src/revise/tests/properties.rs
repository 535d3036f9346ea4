//! Any edit loads as that change and no other, and undoing it restores the bytes.

use super::*;
use crate::revise::{
    Contents, Form, Grid,
    view::{Input, InputKind},
};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use std::collections::BTreeMap;

/// Every cell of every grid and form, with what suits it.
fn cells(manuscript: &Manuscript) -> BTreeMap<String, (String, Input)> {
    let Contents { kinds, sections } = Contents::of(manuscript);
    let mut places: Vec<_> = kinds.into_iter().chain(sections).map(|chapter| chapter.place).collect();
    let mut cells = BTreeMap::new();
    while let Some(place) = places.pop() {
        let grid = Grid::at(manuscript, &place).unwrap();
        for row in grid.rows {
            for (column, cell) in grid.columns.iter().zip(row.cells).filter(|(column, _)| column.keys != "=") {
                match cell.table {
                    Some(table) => places.push(table),
                    None => {
                        drop(cells.insert(row.place.join(&column.keys).to_string(), (cell.text, column.input.clone())))
                    }
                }
            }
            let series = Form::at(manuscript, &row.place).into_iter().flat_map(|form| form.series);
            let keys = series.flat_map(|series| series.parts).map(|part| part.keys);
            for entry in keys.flat_map(|keys| keys.entries.into_iter().chain(keys.more)) {
                cells.insert(entry.place.to_string(), (entry.cell.text, entry.input));
            }
        }
    }
    cells
}

/// Everything that the loaded rules say of an option's fields, from the compiled ruleset and not from its text.
fn compiled(manuscript: &Manuscript) -> BTreeMap<String, String> {
    let ruleset = manuscript.now.ruleset().unwrap();
    let mut fields = BTreeMap::new();
    for option in ruleset.option_ids() {
        for (at, field) in ruleset[ruleset[option].kind].fields.iter().enumerate() {
            let place = format!("{}/{}", ruleset.qualified(option).replace('.', "/"), field.about.id);
            fields
                .extend(ruleset.field(option, at).as_constant().map(|value| (place, ruleset.json(value).to_string())));
        }
    }
    fields
}

#[derive(Clone, Debug)]
struct Gesture {
    sort: u8,
    target: Index,
    choice: Index,
    number: i8,
    words: String,
}

fn gestures() -> impl Strategy<Value = Vec<Gesture>> {
    let words = "[a-z][a-zé ,;'\"#=\\\\{<\n]{0,8}[a-z]";
    let gesture = (0..12_u8, any::<Index>(), any::<Index>(), any::<i8>(), words);
    prop::collection::vec(
        gesture.prop_map(|(sort, target, choice, number, words)| Gesture { sort, target, choice, number, words }),
        1..8,
    )
}

impl Gesture {
    fn typed(&self, input: &Input) -> String {
        match input.kind {
            _ if self.number % 5 == 0 => String::new(),
            InputKind::Number | InputKind::Formula => (f64::from(self.number) / 2.0).to_string(),
            InputKind::Dice => format!("2d{}", self.number.unsigned_abs()),
            InputKind::Range => format!("{}..200", self.number),
            _ if !input.choices.is_empty() => self.choice.get(&input.choices).clone(),
            _ => self.words.clone(),
        }
    }

    fn edit(&self, cells: &BTreeMap<String, (String, Input)>) -> Edit {
        let (cell, (_, input)) = cells.iter().nth(self.target.index(cells.len())).unwrap();
        let definition = Place::parse(cell).definition().to_string();
        match self.sort {
            0 => copy(&definition, &self.words),
            1 => remove(&definition),
            2 => put_back(cell),
            3 => add(&format!("{definition}/effect"), &self.words, &[("to", "pace"), ("does", "add"), ("amount", "1")]),
            4 => rename(&definition, &self.words),
            _ => set(cell, &self.typed(input)),
        }
    }
}

/// Whether a cell may differ after an edit to a place. A copy follows its original, and lists lose what is removed.
fn may_differ(edit: &Edit, place: &Place, cell: &str, [old, new]: [Option<&String>; 2]) -> bool {
    let cell = Place::parse(cell);
    let own = place.definition();
    let follows = cell.get(1).is_some_and(|id| id == "pixie")
        && own.key() == "sprite"
        && cell.get(2) == place.get(2).or(cell.get(2));
    let is_entry_for = |option: &Place| cell.len() == 4 && cell.key() == option.key();
    // A field's type decides which cells there are, and a row that is put back may have had other numbers.
    let is_reshaped = (place[0] == "kind" && cell.get(2) == place.get(3)) || (old.is_none() && cell.starts_with(&own));
    match edit {
        Edit::Set(_) | Edit::PutBack(_) => {
            cell == *place || follows || (place.starts_with(&cell) && cell.len() > 2) || is_reshaped
        }
        Edit::Copy { .. } => cell.starts_with(place) || is_entry_for(place),
        Edit::Add { .. } | Edit::Rows { .. } => cell.starts_with(place) || follows,
        Edit::Remove(gone) | Edit::Rename { place: gone, .. } => {
            let is_named = |text: &String| crate::sources::id_from(text).contains(gone.key()) || text.contains("Keen");
            cell.starts_with(gone)
                || cell.starts_with(place) && place.len() > 1
                || is_entry_for(gone)
                || is_entry_for(place)
                || cell.iter().any(|key| key.starts_with('#'))
                || old.is_some_and(is_named)
                || (place.len() > 1 && new.is_some_and(|text| crate::sources::id_from(text).contains(place.key())))
        }
        Edit::HouseRule { .. } => false,
    }
}

fn check(start: Manuscript, gestures: &[Gesture]) -> Result<(), TestCaseError> {
    let mut steps = Vec::new();
    let mut states = vec![start];
    for gesture in gestures {
        let now = states.last().unwrap();
        let before = cells(now);
        let edit = gesture.edit(&before);
        let edited = match now.edited(&edit) {
            Ok(edited) if edited.manuscript.now.ruleset().is_some() => edited,
            Ok(_) => continue,
            Err(error) => {
                prop_assert!(error.code() != "write-failed" && error.code() != "toml-syntax", "{edit:?}: {error}");
                continue;
            }
        };
        let after = cells(&edited.manuscript);
        for cell in before.keys().chain(after.keys()) {
            let [old, new] = [&before, &after].map(|side| side.get(cell).map(|(text, _)| text));
            prop_assert!(
                old == new || may_differ(&edit, &edited.place, cell, [old, new]),
                "{edit:?} made {cell} {new:?}, from {old:?}"
            );
        }
        if let Edit::Set(typed) = &edit {
            let (place, text) = &typed[0];
            let shown = after.get(&place.to_string()).map_or("", |(text, _)| text);
            prop_assert!(
                shown == text || (text.is_empty() && shown == "–") || !text.chars().all(char::is_numeric),
                "{edit:?} shows {shown}"
            );
            let old = compiled(now);
            for (field, new) in compiled(&edited.manuscript) {
                let is_own = Place::parse(&field).key() == place[2] || place[0] == "kind";
                prop_assert!(is_own || old.get(&field) == Some(&new), "{edit:?} changed {field}");
            }
        }
        let changes = edited.manuscript.changes_since(now);
        prop_assert!(
            !now.is_overlay() || changes.iter().all(|change| change.path == now.path),
            "{edit:?} changed the game"
        );
        if !changes.is_empty() {
            steps.push(changes);
            states.push(edited.manuscript);
        }
    }
    let mut now = states.pop().unwrap();
    while let Some(earlier) = states.pop() {
        let mut files = now.files.clone();
        for change in steps.pop().unwrap() {
            files.insert(change.path, change.before);
        }
        now = now.refreshed(&files);
        prop_assert!(now.now.document == earlier.now.document);
        for file in earlier.file_names() {
            prop_assert_eq!(now.bytes(file), earlier.bytes(file));
        }
    }
    Ok(())
}

// For other edits than these, set PROPTEST_RNG_SEED and PROPTEST_CASES.
proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn in_place(gestures in gestures()) {
        check(own_game(), &gestures)?;
    }

    #[test]
    fn in_an_overlay(gestures in gestures()) {
        let mut files = own_game().files;
        files.insert("ours.toml", blank_overlay(&["./game"], "Ours"));
        check(Manuscript::open(Path::new("ours.toml"), &files), &gestures)?;
    }
}
