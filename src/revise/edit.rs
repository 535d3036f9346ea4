//! The edits that can be made, and making them.

use super::{
    Manuscript, Place, additions, header,
    mentions::{self, Mentions},
    refusal, renaming,
    revision::Revision,
    write::Writer,
    written::Written,
};
use crate::{diagnostic::Diagnostic, limits};

/// A cell and what was typed in it.
pub(crate) type Typed = (Place, String);

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    /// One cell, or a block that was pasted. An empty text leaves the key out.
    Set(Vec<Typed>),
    /// Makes a cell or a whole definition what it is in the original.
    PutBack(Place),
    /// Adds to a section, a kind, or a part of a definition. The places of the cells start from what is added.
    Add {
        under: Place,
        name: String,
        cells: Vec<Typed>,
    },
    /// Whole rows of a grid: the cells of those that it has, and what [`Self::Add`] takes for each of the others.
    Rows {
        under: Place,
        changed: Vec<Typed>,
        added: Vec<(String, Vec<Typed>)>,
    },
    /// Adds an option with all that another has.
    Copy {
        option: Place,
        name: String,
    },
    /// Changes the name, and the id with it wherever that can be done.
    Rename {
        place: Place,
        name: String,
    },
    Remove(Place),
    /// Switches a shipped house rule on or off.
    HouseRule {
        id: String,
        is_on: bool,
    },
}

pub(crate) struct Edited {
    pub manuscript: Manuscript,
    /// Where what was edited is now.
    pub place: Place,
}

impl Manuscript {
    /// The rules after an edit. They may have errors that these have not.
    ///
    /// # Errors
    /// When the edit makes no sense, or cannot be written.
    pub fn edited(&self, edit: &Edit) -> Result<Edited, Diagnostic> {
        if !self.now.is_whole() {
            return Err(refusal::unreadable());
        }
        let mut revision = Revision::new(self);
        let place = match edit {
            Edit::Set(cells) if cells.iter().any(|(place, _)| place.definition().len() == 1) => {
                return header::set(self, cells);
            }
            Edit::Set(cells) => set(&mut revision, cells)?,
            Edit::PutBack(place) if place.len() == 2 && self.original_place(place) != *place => {
                let former = self.original_place(place);
                return renaming::moved(self, place, &former)?.edited(&Edit::PutBack(former));
            }
            Edit::PutBack(place) => put_back(&mut revision, place)?,
            Edit::Add { under, name, cells } => additions::add(&mut revision, under, name, cells)?,
            Edit::Rows { under, changed, added } => {
                set(&mut revision, changed)?;
                for (name, cells) in added {
                    additions::add(&mut revision, under, name, cells)?;
                }
                under.clone()
            }
            Edit::Copy { option, name } => additions::copy(&mut revision, option, name)?,
            Edit::Rename { place, name } => return renaming::rename(self, place, name),
            Edit::Remove(place) => remove(&mut revision, place)?,
            Edit::HouseRule { id, is_on } => return header::switch(self, id, *is_on),
        };
        Ok(Edited { manuscript: self.revised(&revision)?, place })
    }

    pub(super) fn revised(&self, revision: &Revision<'_>) -> Result<Self, Diagnostic> {
        let mut writer = Writer::new(self)?;
        writer.write(revision)?;
        let revised = writer.finish()?;
        // Whatever the files were like, they must load as what was asked for.
        if revised.now.ruleset().is_some() && !revision.is_in(&revised.now) || !revised.now.is_whole() {
            return Err(revised.new_errors(self).into_iter().next().unwrap_or_else(refusal::by_hand));
        }
        Ok(revised)
    }

    /// The errors that an earlier state of the rules did not have.
    pub fn new_errors(&self, earlier: &Self) -> Vec<Diagnostic> {
        let is_known =
            |error: &Diagnostic| earlier.now.diagnostics().iter().any(|old| old.message() == error.message());
        self.now.diagnostics().iter().filter(|error| error.is_error() && !is_known(error)).cloned().collect()
    }
}

fn set(revision: &mut Revision<'_>, cells: &[Typed]) -> Result<Place, Diagnostic> {
    if cells.len() > limits::PASTED_CELLS {
        return Err(Diagnostic::limit("cells in one change", limits::PASTED_CELLS));
    }
    for (place, text) in cells {
        if place.len() < 3 || revision.get(&place.definition()).is_none() {
            return Err(refusal::nothing_at(place));
        }
        revision.type_in(place, text)?;
    }
    revision.renumber_rows()?;
    Ok(cells.first().map(|(place, _)| place.clone()).unwrap_or_default())
}

fn put_back(revision: &mut Revision<'_>, place: &Place) -> Result<Place, Diagnostic> {
    let manuscript = revision.manuscript;
    if place.len() < 2 {
        return Err(refusal::nothing_at(place));
    }
    let original = manuscript.original();
    let from = manuscript.original_place(place);
    if place.key() == super::place::DOES {
        revision.type_in(place, super::revision::operation(original.get(&from.parent())).unwrap_or("add"))?;
        return Ok(place.clone());
    }
    match original.get(&from) {
        Some(written) => revision.put(place, Some(written.clone())),
        None if place.len() == 2 || is_field(place) => return remove(revision, place),
        None => revision.put(place, None),
    }
    if is_field(place) && manuscript.now.get(place).is_none() {
        for option in revision.options_of(&place[1]) {
            let cell = option.join(place.key());
            revision.put(&cell, original.get(&manuscript.original_place(&cell)).cloned());
        }
    }
    Ok(place.clone())
}

pub(super) fn is_field(place: &Place) -> bool {
    matches!(place.words()[..], ["kind", _, "fields", _])
}

fn remove(revision: &mut Revision<'_>, place: &Place) -> Result<Place, Diagnostic> {
    let manuscript = revision.manuscript;
    if place.len() < 2 || manuscript.now.get(place).is_none() {
        return Err(refusal::nothing_at(place));
    }
    match place.words()[..] {
        ["kind", kind, "fields", field] => {
            for option in revision.options_of(kind) {
                revision.put(&option.join(field), None);
            }
        }
        ["kind", kind] => {
            for option in revision.options_of(kind) {
                revision.put(&option, None);
            }
        }
        // When an overlay removes an option of the game, the lists that name it lose it by themselves.
        [_, _] if !manuscript.is_inherited(place) => mentions::drop_all(revision, &Mentions::of(manuscript, place)),
        _ => {}
    }
    revision.put(place, None);
    let owner = place.parent();
    let is_emptied = |left: &Written| left.items().is_empty() || left.keys().is_some_and(|keys| keys.is_empty());
    if owner.len() > 2 && revision.get(&owner).is_some_and(is_emptied) && manuscript.now.type_at(&owner).is_none() {
        revision.put(&owner, None);
    }
    Ok(owner)
}

impl Manuscript {
    /// Whether something comes from what this overlay extends.
    pub(super) fn is_inherited(&self, place: &Place) -> bool {
        self.is_overlay() && self.original().get(&self.original_place(place)).is_some()
    }
}
