//! Where in a book each definition is printed.

use super::{Text, english};
use crate::model::{ChoiceId, KindId, OptionId, RuleId, Rulebook, ValueId};

fn anchor(section: &str, id: &str) -> String {
    format!("book-{section}-{id}")
}

pub(crate) fn chapter(id: &str) -> String {
    format!("book-{id}")
}

/// A step's id need not be a name, so what an address cannot hold is given by number.
pub(crate) fn step(id: &str) -> String {
    let safe =
        |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.to_string() } else { format!("-{}", u32::from(c)) };
    anchor("step", &id.chars().map(safe).collect::<String>())
}

pub(crate) fn kind(book: &Rulebook, id: KindId) -> String {
    anchor("kind", &book[id].about.id)
}

pub(crate) fn option(book: &Rulebook, id: OptionId) -> String {
    anchor(&book[book[id].kind].about.id, &book[id].about.id)
}

pub(crate) fn choice(book: &Rulebook, id: ChoiceId) -> String {
    anchor("choice", &book[id].about.id)
}

pub(crate) fn value(book: &Rulebook, id: ValueId) -> String {
    anchor("value", &book[id].about.id)
}

pub(crate) fn rule(book: &Rulebook, id: RuleId) -> String {
    anchor("rule", &book[id].about.id)
}

pub(crate) fn table(id: &str) -> String {
    anchor("table", id)
}

/// An option's name, which links to it if there is more to read there.
pub(crate) fn option_link(book: &Rulebook, id: OptionId) -> Text {
    let about = &book[id].about;
    let does = &book[id].behaviour;
    let has_more = !about.description.is_empty()
        || book[book[id].kind].fields.len() > 1
        || !(does.effects.is_empty() && does.grants.is_empty() && does.parameters.is_empty());
    if has_more { Text::link(&about.name, option(book, id)) } else { Text::from(&about.name) }
}

pub(crate) fn value_link(book: &Rulebook, id: ValueId) -> Text {
    Text::link(&english::lower(&book[id].about.name), value(book, id))
}

pub(crate) fn choice_link(book: &Rulebook, id: ChoiceId) -> Text {
    Text::link(&english::lower(&book[id].about.name), choice(book, id))
}
