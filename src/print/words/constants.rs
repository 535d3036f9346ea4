//! Fixed figures as a rulebook prints them.

use super::{Text, anchors, dice, english, kind_word, say};
use crate::{
    model::{KindId, Pick, Rulebook, Value},
    number::{Interval, Number},
};

/// The entries of a list after this many are only counted.
const MOST_ENTRIES: usize = 200;

pub(crate) fn number(number: Number) -> String {
    number.to_string().replace('-', "−")
}

pub(crate) fn signed(figure: Number) -> String {
    if figure < Number::ZERO { number(figure) } else { format!("+{figure}") }
}

/// As the key of a table's row.
pub(crate) fn range(range: Interval) -> String {
    let low = number(range.low.into());
    let high = number(range.high.into());
    match (range.low, range.high) {
        (i64::MIN, i64::MAX) => "any".into(),
        (i64::MIN, _) => format!("{high} or less"),
        (_, i64::MAX) => format!("{low}+"),
        _ if range.low == range.high => low,
        (..0, _) => format!("{low} to {high}"),
        _ => format!("{low}–{high}"),
    }
}

/// The kind, if a list is all of its options in order.
pub(crate) fn whole_kind(book: &Rulebook, list: &Value) -> Option<KindId> {
    let kind = book[list.items().first()?.option()?].kind;
    (list.items().len() > 1 && *list == book[kind].all).then_some(kind)
}

pub(crate) fn value(book: &Rulebook, value: &Value) -> Text {
    match value {
        Value::Unknown | Value::None => "none".into(),
        Value::Bool(_) => book.show(value).into(),
        Value::Number(figure) => number(*figure).into(),
        Value::Text(text) => Text::from(&**text),
        Value::Dice(rolled) => dice::fixed(rolled).into(),
        Value::Range(range) => range.to_string().replace('-', "−").into(),
        Value::Option(picked) => pick(book, picked),
        Value::List(items) if items.is_empty() => "none".into(),
        Value::List(items) => entries(items.iter().map(|item| nested(book, item))),
        Value::Map(map) => {
            let present = map.entries.iter().filter(|(_, entry)| entry.is_there());
            entries(present.map(|(key, entry)| say![book.show(key), " ", nested(book, entry)]))
        }
        Value::Table(table) => say!["the ", super::table_name(book, table), " table"],
    }
}

/// As [`value`], but a whole kind goes by its name, and other lists end with a word.
pub(crate) fn in_sentence(book: &Rulebook, list: &Value, last_word: &str) -> Text {
    match whole_kind(book, list) {
        Some(kind) => say!["all the ", Text::link(&english::plural(&kind_word(book, kind)), anchors::kind(book, kind))],
        None if (2..=MOST_ENTRIES).contains(&list.items().len()) => {
            Text::series(list.items().iter().map(|item| nested(book, item)), last_word)
        }
        None => value(book, list),
    }
}

fn nested(book: &Rulebook, inner: &Value) -> Text {
    if inner.parts() > 1 { say!["(", value(book, inner), ")"] } else { value(book, inner) }
}

fn entries(mut all: impl Iterator<Item = Text>) -> Text {
    let mut shown: Vec<_> = all.by_ref().take(MOST_ENTRIES).collect();
    if all.next().is_some() {
        shown.push("and more".into());
    }
    Text::joined(shown, ", ")
}

/// An option with the answers that are settled for it.
fn pick(book: &Rulebook, pick: &Pick) -> Text {
    let mut answers = Vec::new();
    for (choice, answer) in book.parameters(pick.option).zip(pick.answers()) {
        let name = english::lower(&book[choice].about.name);
        match answer {
            Value::Unknown | Value::None | Value::Bool(false) => {}
            Value::Bool(true) => answers.push(name.into()),
            Value::Number(_) => answers.push(say![name, " ", value(book, answer)]),
            _ => answers.push(value(book, answer)),
        }
    }
    let name = anchors::option_link(book, pick.option);
    if answers.is_empty() { name } else { say![name, " (", Text::joined(answers, ", "), ")"] }
}
