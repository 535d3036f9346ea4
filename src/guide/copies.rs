//! Giving a character a changed copy of something, such as a magic weapon.

use crate::{
    character::{Setting, play::FileEdit},
    model::{Global, Ruleset, Value},
    print::book::cards::Cards,
    sources::id_from,
};
use serde::Serialize;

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

/// One thing that can be changed in a copy.
#[derive(Serialize)]
pub(crate) struct Changeable {
    id: String,
    name: String,
    text: String,
}

/// The name of an option, its numbers and dice as they stand, and its description.
pub(crate) fn fields(ruleset: &Ruleset, kind: &str, id: &str) -> Vec<Changeable> {
    let Some(&kind) = ruleset.kind_ids.get(kind) else { return vec![] };
    let Some(option) = ruleset[kind].options().find(|&option| ruleset[option].about.id == id) else { return vec![] };
    let changeable =
        |id: &str, name: &str, text: &str| Changeable { id: id.into(), name: name.into(), text: text.into() };
    let about = &ruleset[option].about;
    let cards = Cards::new(ruleset, &[]);
    let mut fields = vec![changeable("name", "Name", &about.name)];
    for (at, field) in ruleset[kind].fields.iter().enumerate().filter(|(at, _)| cards.shows(kind, *at)) {
        if let Some(figure @ (Value::Number(_) | Value::Dice(_))) = ruleset.field(option, at).as_constant() {
            fields.push(changeable(&field.about.id, &field.about.name, &ruleset.show(figure)));
        }
    }
    fields.push(changeable("description", "Description", &about.description));
    fields
}
