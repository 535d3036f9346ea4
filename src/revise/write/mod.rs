//! Bringing the files to what a revision wants, by the smallest change.
//!
//! A game is written as an overlay on nothing, so one set of rules serves both: say only what differs from what lies
//! below, and say it where the like is said already.

mod own;
mod removals;
mod rows;
mod sheets;

use super::{
    Manuscript, Place, edit::is_field, mentions::Mentions, revision::Revision, text::Splice, written::Written,
};
use crate::diagnostic::{Diagnostic, words};
use own::OwnFiles;
use removals::Removals;
use sheets::Sheets;
use std::{collections::BTreeMap, path::PathBuf};

type Done = Result<(), Diagnostic>;

pub(super) struct Writer<'m> {
    manuscript: &'m Manuscript,
    own: OwnFiles,
    sheets: Sheets<'m>,
    removals: Removals,
}

/// What each side has at one place.
#[derive(Clone, Copy)]
struct Sides<'a> {
    now: Option<&'a Written>,
    wanted: Option<&'a Written>,
    /// What the overlay extends.
    below: Option<&'a Written>,
    /// The option that this one is `like`.
    inherited: Option<&'a Written>,
}

impl Sides<'_> {
    fn inside(self, key: &str) -> Self {
        let [now, wanted, below, inherited] =
            [self.now, self.wanted, self.below, self.inherited].map(|side| side?.keys()?.get(key));
        Self { now, wanted, below, inherited }
    }
}

impl<'m> Writer<'m> {
    pub fn new(manuscript: &'m Manuscript) -> Result<Self, Diagnostic> {
        let own = OwnFiles::open(manuscript)?;
        Ok(Self { manuscript, removals: Removals::of(&own), own, sheets: Sheets::new(manuscript) })
    }

    pub fn finish(mut self) -> Result<Manuscript, Diagnostic> {
        self.removals.write(&mut self.own)?;
        Ok(self.manuscript.with_texts(&[self.own.texts(), self.sheets.texts()].concat()))
    }

    /// Writes something that is no rule, such as a test.
    pub fn set(&mut self, place: &Place, new: &Written) -> Done {
        self.own.set(place, new)
    }

    pub fn write(&mut self, revision: &Revision<'_>) -> Done {
        for (place, wanted) in &revision.wanted {
            self.definition(revision, place, wanted.as_ref())?;
        }
        revision.untested.iter().try_for_each(|place| self.own.remove(place))
    }

    fn definition(&mut self, revision: &Revision<'_>, place: &Place, wanted: Option<&Written>) -> Done {
        let edition = &self.manuscript.now;
        let below = self.below(place);
        let inherited = inherited(revision, place);
        let sides = Sides { now: edition.get(place), wanted, below: below.as_ref(), inherited: inherited.as_ref() };
        match (wanted, &inherited) {
            // A copy cannot drop a key of its original, so it is written out in full.
            (Some(wanted), Some(inherited)) if drops_a_key(inherited, wanted) => {
                let mut whole = wanted.clone();
                whole.put(&["like"], None);
                let bare =
                    place.iter().try_fold(&edition.root, |node, key| node.get(key)).map(Written::with_rows_sorted);
                self.bring(place, Sides { now: bare.as_ref(), wanted: Some(&whole), inherited: None, ..sides })
            }
            _ => self.bring(place, sides),
        }
    }

    /// What the rules that an overlay extends say of a definition, before any `like` is filled in.
    fn below(&self, place: &Place) -> Option<Written> {
        if !self.manuscript.is_overlay() {
            return None;
        }
        let root = &self.manuscript.original().root;
        self.own.before_rename(place).iter().try_fold(root, |node, key| node.get(key)).map(Written::with_rows_sorted)
    }

    fn bring(&mut self, place: &Place, sides: Sides<'_>) -> Done {
        let Sides { now, wanted, below, inherited } = sides;
        if now == wanted {
            return Ok(());
        }
        let from_below = self.own.before_rename(place);
        let Some(new) = wanted else {
            self.removals.forget(&from_below);
            if below.is_some() {
                self.removals.add(&from_below);
            }
            self.own.forget_rename(place)?;
            return self.unsay(place);
        };
        if wanted == below.or(inherited) {
            self.removals.forget(&from_below);
            return self.unsay(place);
        }
        match (now, new) {
            (Some(Written::Table(_)), Written::Table(_)) => self.bring_keys(place, sides),
            (None, Written::Table(_)) if below.is_some_and(|below| below.keys().is_some()) => {
                self.removals.forget(&from_below);
                self.bring(place, Sides { now: below, ..sides })
            }
            _ => {
                self.removals.forget(&from_below);
                self.say(place, new, below)
            }
        }
    }

    fn bring_keys(&mut self, place: &Place, sides: Sides<'_>) -> Done {
        let is_cut_off = self.removals.has(&self.own.before_rename(place));
        let sides = if is_cut_off { Sides { below: None, ..sides } } else { sides };
        let wanted = sides.wanted.into_iter().flat_map(Written::entries);
        let gone =
            sides.now.into_iter().flat_map(Written::entries).filter(|(key, _)| sides.inside(key).wanted.is_none());
        for (key, _) in wanted.chain(gone) {
            if key == "rows"
                && let Some(now) = sides.now.and_then(Written::rows)
                && let Some(wanted) = sides.wanted.and_then(Written::rows)
            {
                rows::bring(self, place, &now, &wanted, sides)?;
            } else {
                self.bring(&place.join(key), sides.inside(key))?;
            }
        }
        Ok(())
    }

    /// Writes something in the user's own files: in its spreadsheet if it has one and fits, and else in a rule file.
    fn say(&mut self, place: &Place, new: &Written, below: Option<&Written>) -> Done {
        if !self.own.has(place) {
            if let Written::Table(keys) = new
                && self.sheets.makes_room(place)?
            {
                for (key, entry) in keys {
                    self.say(&place.join(key), entry, None)?;
                }
                return Ok(());
            }
            if self.sheets.set(place, new)? {
                return Ok(());
            }
            self.sheets.clear(place)?;
        }
        // Effects and choices are written one to a line, so that more can follow.
        if place.len() == 3 && ["effect", "choose"].contains(&place.key()) && new.entries().next().is_some() {
            return new.entries().try_for_each(|(id, part)| self.own.set(&place.join(id), part));
        }
        let shorter = below.and_then(|below| list_edit(below, new));
        self.own.set(place, shorter.as_ref().unwrap_or(new))
    }

    /// Takes what the user's own files say at a place out of them.
    fn unsay(&mut self, place: &Place) -> Done {
        self.sheets.clear(place)?;
        self.own.remove(place)?;
        if let ["kind", kind, "fields", field] = place.words()[..]
            && !self.manuscript.is_inherited(place)
        {
            self.sheets.remove_field(kind, field)?;
        }
        self.tidy(place)
    }

    /// An overlay keeps no heading that says nothing. An option that is its own does not vanish with its last key.
    fn tidy(&mut self, emptied: &Place) -> Done {
        for length in (1..emptied.len()).rev() {
            let owner = emptied.start(length);
            let is_needless = self.manuscript.is_inherited(&owner) || owner.key() == "effect";
            if is_needless && self.own.is_empty_at(&owner) {
                self.own.remove(&owner)?;
            }
        }
        let definition = emptied.definition();
        let is_elsewhere = self.manuscript.is_inherited(&definition) || self.sheets.has_row(&definition);
        if emptied.len() > 2 && !is_elsewhere && !self.own.has(&definition) {
            self.own.set(&definition, &Written::empty())?;
        }
        Ok(())
    }

    /// Gives a definition or a field a new id, there and wherever it is named.
    pub fn respell(&mut self, mentions: &Mentions, place: &Place, id: &str) -> Done {
        let old = place.key();
        let mut splices: BTreeMap<&PathBuf, Vec<Splice>> = BTreeMap::new();
        for (file, range) in mentions.iter() {
            let Some(source) = self.manuscript.source(file) else { continue };
            let last = source.text[range.clone()].rsplit('.').next().unwrap_or_default();
            // A field's keys are renamed below. Only in formulas does it follow a dot.
            let is_key = is_field(place) && !source.text[..range.start].ends_with('.');
            if words::loose(last) == old && !is_key {
                splices.entry(file).or_default().push(Splice::new(range.end - last.len()..range.end, id));
            }
        }
        for (file, splices) in splices {
            match self.own.file(file) {
                Some(text) => text.respell(splices)?,
                None => self.sheets.splice(file, splices)?,
            }
        }
        if is_field(place) {
            self.sheets.rename_field(&place[1], old, id)?;
        } else {
            self.sheets.set_id(place, id)?;
        }
        self.own.rename(place, id)?;
        if self.manuscript.is_inherited(place) {
            self.own.note_rename(place, id)?;
        }
        Ok(())
    }
}

/// What an option gets from the one that it is `like`.
fn inherited(revision: &Revision<'_>, option: &Place) -> Option<Written> {
    let edition = revision.edition();
    if edition.field(&option[0], "like").is_some() {
        return None;
    }
    let original = edition.named(edition.kind(&option[0])?, revision.get(&option.join("like"))?.text()?)?;
    let keys = revision.get(&option.parent().join(&edition.book()[original].about.id))?.entries();
    let copied = keys.filter(|(key, _)| !["name", "aliases", "like"].contains(key));
    Some(Written::table(copied.map(|(key, value)| (key, value.clone()))))
}

fn drops_a_key(inherited: &Written, wanted: &Written) -> bool {
    let is_dropped = |(key, inner): (&str, &Written)| match wanted.get(key) {
        Some(kept) => key != "rows" && drops_a_key(inner, kept),
        None => true,
    };
    wanted.keys().is_some() && inherited.entries().any(is_dropped)
}

/// A list as `{ add = [...], remove = [...] }`, if that gives the same list and names fewer entries.
fn list_edit(old: &Written, new: &Written) -> Option<Written> {
    let (Written::List(old), Written::List(new)) = (old, new) else { return None };
    let removed: Vec<_> = old.iter().filter(|entry| !new.contains(entry)).cloned().collect();
    let added: Vec<_> = new.iter().filter(|entry| !old.contains(entry)).cloned().collect();
    let result = old.iter().filter(|entry| new.contains(entry)).chain(&added);
    let has_repeats = [&removed, &added].iter().any(|list| (1..list.len()).any(|at| list[..at].contains(&list[at])));
    if !result.eq(new) || has_repeats || removed.len() + added.len() >= new.len() {
        return None;
    }
    let parts = [("add", added), ("remove", removed)].into_iter().filter(|(_, entries)| !entries.is_empty());
    Some(Written::table(parts.map(|(key, entries)| (key, Written::List(entries)))))
}
