//! Giving a character a changed copy of something, such as a magic weapon.

use crate::{
    character::{
        Setting,
        play::{FileEdit, Named},
    },
    model::{Global, Ruleset},
    sources::id_from,
};

/// Makes a copy of one of the options that a list takes. Another kind may have an option of the same name.
pub(crate) fn make(ruleset: &Ruleset, list: &str, original: &str, name: &str) -> FileEdit {
    let kinds = match ruleset.global(list) {
        Some(Global::Choice(list)) => ruleset[list].kinds(),
        _ => &[],
    };
    let option = ruleset.options_named(kinds, original).first().map(|&option| ruleset.qualified(option));
    FileEdit::MakeOwn(Setting::new(name, option.as_deref().unwrap_or(original)))
}

/// Gives the copy that was made under a name.
pub(crate) fn gift(list: &str, name: &str) -> Setting {
    Setting::new(list, &id_from(name))
}

/// What can be changed in an option of a kind.
pub(crate) fn fields(ruleset: &Ruleset, kind: &str) -> Vec<Named> {
    let fields = ruleset.kind_ids.get(kind).map_or(&[][..], |&kind| &ruleset[kind].fields);
    let own = fields.iter().map(|field| Named { id: field.about.id.clone(), name: field.about.name.clone() });
    let common =
        [["name", "Name"], ["description", "Description"]].map(|[id, name]| Named { id: id.into(), name: name.into() });
    own.chain(common).collect()
}
