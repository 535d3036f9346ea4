//! What can be typed at each place.

use super::{
    edition::Edition,
    place::{AMOUNT, DOES, OPERATIONS, Place},
    written::{Written, entry_position},
};
use crate::{
    model::{Global, KindId, Rulebook, Type},
    syntax::{document::Keys, keys, spreadsheet::Form},
};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape {
    /// A figure, for which a formula can stand.
    Number,
    Dice,
    Flag,
    Range,
    /// A few words, or with `Prose`, a few sentences.
    Text,
    Prose,
    /// Text with formulas in curly brackets.
    Template,
    Formula,
    /// An option of one of these kinds.
    One(Vec<KindId>),
    /// One of some words.
    Word(Vec<String>),
    /// A word, for which these are suggestions.
    Name(Vec<String>),
    List(Box<Shape>),
    /// Rows, or the id of a table that has them.
    Table,
    /// Yes, no, a number, a word, or anything else as a rule file has it.
    Setting,
}

impl Shape {
    fn of(ty: &Type) -> Self {
        match ty.present() {
            Type::Number => Self::Number,
            Type::Dice => Self::Dice,
            Type::Bool => Self::Flag,
            Type::Range => Self::Range,
            Type::Text => Self::Text,
            Type::Option(kinds) => Self::One(kinds.clone()),
            Type::List(entry) => Self::List(Self::of(entry).into()),
            Type::Table(_) => Self::Table,
            Type::Any | Type::None | Type::Map(..) | Type::Row(_) | Type::Maybe(_) => Self::Setting,
        }
    }

    fn words(words: &[&str]) -> Self {
        Self::Word(words.iter().map(|&word| word.into()).collect())
    }

    /// How a spreadsheet's cell of it is read.
    pub fn form(&self) -> Form {
        match self {
            Self::Number => Form::Number,
            Self::Dice => Form::Dice,
            Self::Flag => Form::YesNo,
            Self::Range => Form::Range,
            Self::Text | Self::Prose | Self::Template => Form::Text,
            Self::Formula => Form::Test,
            Self::One(_) | Self::Word(_) | Self::Name(_) | Self::Table => Form::Name,
            Self::List(entry) => entry.form().list(),
            Self::Setting => Form::Setting,
        }
    }

    /// What a required figure of a new option starts as.
    pub fn blank(&self, book: &Rulebook) -> Written {
        match self {
            Self::Number | Self::Formula | Self::Setting | Self::Table => Written::Number(0.into()),
            Self::Dice => "d6".into(),
            Self::Flag => Written::Flag(false),
            Self::Range => "0..".into(),
            Self::Text | Self::Prose | Self::Template => "?".into(),
            Self::One(kinds) => book.options_of(kinds).next().map_or("", |first| &book[first].about.id).into(),
            Self::Word(words) | Self::Name(words) => words.first().map_or("", String::as_str).into(),
            Self::List(_) => Written::List(vec![]),
        }
    }
}

/// The keys that the language gives to what is at a place.
pub(super) fn keys_at(edition: &Edition, place: &Place) -> Keys {
    let mut path = place.words();
    path.retain(|key| entry_position(key).is_none());
    match path[..] {
        // An author's kind wins over a newer section of the same id.
        [kind, _] if edition.kind(kind).is_some() => keys::OPTION,
        _ => keys::under(&path),
    }
}

pub(super) fn shape_at(edition: &Edition, place: &Place) -> Shape {
    let book = edition.book();
    if place.len() > 2
        && let Some(ty) = edition.type_at(place)
    {
        return Shape::of(ty);
    }
    let owner = place.parent();
    let all_kinds = || Shape::One(book.kind_ids().collect());
    let kind_ids = || book.kinds.iter().map(|kind| kind.about.id.clone());
    let names = |names: Vec<String>| Shape::List(Shape::Name(names).into());
    match place.words()[..] {
        ["choice", id, "rows", _] => match book.global(id) {
            Some(Global::Choice(choice)) => Shape::of(&book[choice].answer),
            Some(Global::Value(_) | Global::Table(_)) | None => Shape::Setting,
        },
        [.., "name" | "unit" | "as"] => Shape::Text,
        [.., "description" | "attribution"] => Shape::Prose,
        [.., "message" | "help" | "text" | "situation"] => Shape::Template,
        [.., "aliases" | "inputs"] => Shape::List(Shape::Text.into()),
        [.., "placeholder" | "optional" | "signed" | "reroll" | "gaps" | "many" | "free"] => Shape::Flag,
        [.., "fractions" | "in_order" | "distinct" | "once" | "starting" | "copies" | "gift_default" | "capacity"] => {
            Shape::Flag
        }
        [.., "severity"] => Shape::words(&["error", "warning", "note"]),
        [.., "round"] => Shape::words(&["down", "up", "nearest", "none"]),
        [.., "unspent"] => Shape::words(&["keep", "warn"]),
        [.., DOES] => Shape::words(OPERATIONS),
        [.., "type"] if owner.is_effect() => {
            let types = edition.document.get("stacking").into_iter().flat_map(Written::entries);
            Shape::Word(types.map(|(id, _)| id.into()).collect())
        }
        [.., "type"] => Shape::Name(types(book)),
        [.., "per"] => Shape::Word(kind_ids().collect()),
        [.., "pick" | "each"] => Shape::Name(kind_ids().collect()),
        [.., "into"] => Shape::Word(choice_ids(book)),
        [.., "try" | "choices"] => names(choice_ids(book)),
        [.., "passes"] => names(book.rules.iter().map(|rule| rule.about.id.clone()).collect()),
        ["ruleset", "steps"] => names(vec![]),
        ["kind", kind, "order"] => Shape::List(Shape::One(edition.kind(kind).into_iter().collect()).into()),
        [kind, _, "like"] => Shape::One(edition.kind(kind).into_iter().collect()),
        [.., "id"] => all_kinds(),
        [.., "removes" | "grants"] | [_, _, "at", _] => Shape::List(all_kinds().into()),
        [.., "requires"] => Shape::List(Shape::Formula.into()),
        [.., "range"] => Shape::Range,
        [.., "formula" | "result" | "require" | "when" | "where" | "while" | "total" | "spent" | "advances"]
        | [.., "to" | AMOUNT | "roll" | "count" | "most" | "arrange" | "from" | "implied"] => Shape::Formula,
        _ => Shape::Setting,
    }
}

fn choice_ids(book: &Rulebook) -> Vec<String> {
    book.choice_ids().map(|choice| book[choice].about.id.clone()).collect()
}

/// The types that a field can have, as they are written.
fn types(book: &Rulebook) -> Vec<String> {
    let plain = ["number", "text", "yes/no", "dice", "range", "list of text", "table"].map(String::from);
    let of_kinds = book.kinds.iter().flat_map(|kind| [kind.about.id.clone(), format!("list of {}", kind.about.id)]);
    plain.into_iter().chain(of_kinds).collect()
}

/// The shape of a type as it is written, such as `list of language`.
pub(super) fn named(edition: &Edition, ty: &str) -> Shape {
    if let Some(entry) = ty.strip_prefix("list of ").filter(|entry| !entry.contains(" of ")) {
        return Shape::List(named(edition, entry).into());
    }
    match (edition.kind(ty), ty) {
        (Some(kind), _) => Shape::One(vec![kind]),
        (None, "number") => Shape::Number,
        (None, "dice") => Shape::Dice,
        (None, "yes/no") => Shape::Flag,
        (None, "range") => Shape::Range,
        (None, "text") => Shape::Text,
        (None, _) => Shape::Setting,
    }
}
