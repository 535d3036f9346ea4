//! Giving something a new name, and an id to match.

use super::{
    Manuscript, Place,
    edit::{Edited, is_field},
    mentions::Mentions,
    refusal,
    revision::Revision,
    write::Writer,
    written::Written,
};
use crate::{
    diagnostic::{Diagnostic, one_line, words},
    sources::id_from,
};

pub(super) fn rename(manuscript: &Manuscript, place: &Place, name: &str) -> Result<Edited, Diagnostic> {
    let is_named = place.len() == 2 || is_field(place) || matches!(place.words()[..], [_, _, "effect" | "choose", _]);
    if !is_named || manuscript.now.get(place).is_none() {
        return Err(refusal::nothing_at(place));
    }
    let name = one_line(name);
    if id_from(&name) == place.key() || !has_free_id(manuscript, place) {
        return named(manuscript, place, &name, place.key());
    }
    let new = super::additions::free_place(&Revision::new(manuscript), &place.parent(), &name)?;
    if place.len() == 4 && place.is_effect() {
        let mut revision = Revision::new(manuscript);
        revision.put(&new, manuscript.now.get(place).cloned());
        revision.put(place, None);
        return named(&manuscript.revised(&revision)?, &new, &name, new.key());
    }
    named(&moved(manuscript, place, &new)?, &new, &name, place.key())
}

/// The rules with a new id for what is at a place.
pub(super) fn moved(manuscript: &Manuscript, place: &Place, new: &Place) -> Result<Manuscript, Diagnostic> {
    let mut writer = Writer::new(manuscript)?;
    writer.respell(&Mentions::of(manuscript, place), place, new.key())?;
    let renamed = writer.finish()?;
    if renamed.now.get(new).is_none() { Err(refusal::by_hand()) } else { Ok(renamed) }
}

/// Whether an id can change without loss. Saved characters name choices, and an overlay cannot rename everything.
fn has_free_id(manuscript: &Manuscript, place: &Place) -> bool {
    match place.words()[..] {
        ["kind" | "choice" | "step", _] | [_, _, "choose", _] => false,
        ["kind", _, "fields", _] | ["effect" | "formula", _] => !manuscript.is_inherited(place),
        _ => true,
    }
}

/// Sets the name of what is at a place, whose id was `former`.
fn named(manuscript: &Manuscript, place: &Place, name: &str, former: &str) -> Result<Edited, Diagnostic> {
    if name.is_empty() {
        return Err(refusal::nameless(name));
    }
    let mut revision = Revision::new(manuscript);
    let label = place.join("name");
    if revision.get(&label).is_some() || words::title(place.key()) != name {
        revision.put(&label, Some(name.into()));
    }
    // Saved characters have the old id. After an overlay's `[rename]` it works already.
    if former != place.key()
        && place.len() == 2
        && manuscript.now.option(place).is_some()
        && !manuscript.is_inherited(place)
    {
        let aliases = place.join("aliases");
        let known = revision.get(&aliases).map_or(&[][..], Written::items).iter();
        let others = known.filter(|alias| alias.text() != Some(place.key())).cloned();
        revision.put(&aliases, Some(Written::List(others.chain([former.into()]).collect())));
    }
    Ok(Edited { manuscript: manuscript.revised(&revision)?, place: place.clone() })
}
