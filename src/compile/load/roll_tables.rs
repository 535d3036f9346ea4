//! A choice with `roll` and `rows`, whose answer is what a table gives for the dice.

use super::{Loader, tables, types};
use crate::{
    compile::{
        Log,
        check::{self, Checker},
    },
    diagnostic::{Code, Diagnostic},
    dice::Work,
    limits,
    model::{Choice, Formula, Rulebook, Type, Value},
    syntax::document::{Data, Node, Section},
};

/// The definitions that hold a choice's rows: the choice itself, or the tables that its `rows` names.
fn holders<'d>(loader: &Loader<'d>, choice: &'d Node) -> Vec<&'d Node> {
    match choice.get("rows").map(Node::as_text) {
        None => vec![],
        Some(None) => vec![choice],
        Some(Some(formula)) => {
            let names = formula.split(|c: char| !c.is_alphanumeric() && c != '_');
            names.filter_map(|name| loader.sections.find("table", name)).collect()
        }
    }
}

/// Whether some row of a choice gives nothing.
pub(super) fn may_be_nothing<'d>(loader: &Loader<'d>, choice: &'d Node) -> bool {
    holders(loader, choice).into_iter().any(tables::has_empty_row)
}

/// The type of the answer of a choice that has rows, and neither `pick` nor `type`.
pub(super) fn implied_type<'d>(loader: &Loader<'d>, choice: &'d Node) -> Option<Type> {
    let rows = choice.get("rows")?;
    if choice.has("pick") || choice.has("type") {
        return None;
    }
    if rows.as_text().is_none() {
        let has_words = rows.entries().any(|(_, row)| row.one_or_more().iter().any(|cell| cell.as_text().is_some()));
        return Some(if has_words { Type::Text } else { Type::Number });
    }
    // A mistake in the table's type is reported with the table.
    let stated = holders(loader, choice).first().and_then(|table| table.get("type"));
    let ty = stated.map_or(Type::Number, |ty| types::named(&loader.book, ty, &mut Log::default()));
    Some(if matches!(ty, Type::Any | Type::Text | Type::Bool | Type::Option(_)) { ty } else { Type::Number })
}

pub(super) fn check_conflicts(section: &Section<'_>, log: &mut Log) {
    section.forbid_without("rows", &["gaps"], log);
    if section.node.has("rows") {
        section.require("roll", "\"d20\"", log);
        section.forbid(&["arrange", "range", "fractions"], "the `rows` say what the answer can be", log);
        if section.node.flag("many", log) {
            section.forbid(&["many"], "a `count` must say how many times to roll", log);
        }
    }
}

/// A choice's `rows`: written out, or a formula that gives a table.
pub(super) fn read(checker: &mut Checker<'_>, node: &Node, choice: &Choice) -> Option<Formula> {
    let rows = node.get("rows")?;
    let cell = choice.answer.clone().maybe_if(choice.may_be_nothing);
    if !matches!(rows.data, Data::Text(_)) {
        let section = Section::checked(node);
        return Some(Formula::constant(check::tables::read(checker, &choice.about.id, &section, &cell), &rows.key));
    }
    let wanted = Type::Table(cell.into());
    let (formula, found) = checker.infer_node(rows, &wanted);
    if !found.fits(&wanted) {
        checker.log.push(misfit(checker.book, &formula, &found, choice));
    }
    Some(formula)
}

fn misfit(book: &Rulebook, rows: &Formula, found: &Type, choice: &Choice) -> Diagnostic {
    let id = &choice.about.id;
    let help = match found {
        Type::Table(cell) if matches!(**cell, Type::Row(_)) => {
            "a table to roll on gives one thing in each row; make its rows the options of a kind, with fields".into()
        }
        Type::Table(_) if !choice.kinds().is_empty() => {
            format!("add `type = \"{}\"` to the table", book[choice.kinds()[0]].about.id)
        }
        Type::Table(cell) if *cell.present() == Type::Text => format!("add `type = \"text\"` to `{id}`"),
        Type::Table(_) => format!("give `{id}` the table's `type`, or a `pick` for a table of options"),
        _ => "write the rows, as in `{ 1-3 = \"this\", 4-6 = \"that\" }`, or the id of a `[table.*]` in quotes".into(),
    };
    let message =
        format!("`{}` is {}, but `{id}` needs {}", rows.text(), book.describe(found), book.describe(&choice.answer));
    Diagnostic::new(Code::TypeMismatch, message).at(&rows.span).help(help)
}

/// The warnings about rolls on tables that need no character.
pub(super) fn remark(loader: &mut Loader<'_>) {
    let mut work = Work { left: limits::ODDS_WORK / 20 };
    for (choice, node) in loader.book.choices.iter().zip(&loader.choice_nodes) {
        let Some((roll, rows)) = choice.rules.roll.as_ref().zip(choice.rules.rows.as_ref()) else { continue };
        let Some(Value::Table(table)) = rows.as_constant() else { continue };
        let dice = roll.as_constant().and_then(Value::dice);
        if let Some(mut missed) = dice.and_then(|dice| table.missed_by(&dice, &roll.span, &mut work)) {
            if node.get("rows").is_some_and(|rows| rows.replaced.is_some()) {
                missed = missed
                    .help("`rows` replaces all the rows; to alter some and keep the rest, write `change` in its place");
            }
            loader.remarks.push(missed.warning());
        }
        let words = table.rows.iter().filter(|(_, row)| row.is_there()).map(|(_, row)| loader.book.show(row));
        if choice.answer == Type::Text
            && !node.has("type")
            && node.get("rows").is_some_and(|rows| rows.as_text().is_none())
        {
            loader.remarks.extend(words_for_options(&loader.book, choice, &words.collect::<Vec<_>>()));
        }
    }
}

fn words_for_options(book: &Rulebook, choice: &Choice, words: &[String]) -> Option<Diagnostic> {
    let kind = book.kind_ids().find(|&kind| words.iter().all(|word| !book.options_named(&[kind], word).is_empty()))?;
    let kind = &book[kind].about.id;
    let message = format!("the rows of `{}` are only words, though each names an option of `{kind}`", choice.about.id);
    Some(
        Diagnostic::new(Code::MissingKey, message)
            .warning()
            .at(&choice.about.span)
            .help(format!("add `pick = \"{kind}\"` for the character to take the option, or else `type = \"text\"`")),
    )
}
