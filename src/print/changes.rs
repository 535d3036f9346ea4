//! What an edit, a change of rules or a conversion does to a character.

use super::{columns::hanging, in_play, roster};
use crate::{
    character::{Character, Evaluation},
    diagnostic::{Diagnostic, Error, one_line, unbroken},
    model::{ChoiceId, Ruleset},
    review::diff::{Change, all_keys},
};
use indexmap::IndexMap;

/// A list is shown whole if its two sides take no more bytes than this.
const LONGEST_IN_FULL: usize = 80;

/// A character before and after. On either side it may be unreadable.
#[derive(Clone, Debug)]
pub struct CharacterChanges {
    /// Its status, or `unreadable`.
    pub before: String,
    pub after: String,
    /// Each figure that differs, the status included.
    pub changes: Vec<Change>,
    /// The messages that are new.
    pub problems: Vec<String>,
}

type Side<'r> = Result<Evaluation<'r>, Error>;

impl CharacterChanges {
    pub fn between(before: Result<Character<'_>, Error>, after: Result<Character<'_>, Error>) -> Self {
        let old = before.map(|character| character.evaluate());
        let new = after.map(|character| character.evaluate());
        let known = messages(&old);
        let mut problems = messages(&new);
        problems.retain(|message| new.is_err() || !known.contains(message));
        let before = status(&old);
        let after = status(&new);
        let changes = match (old, new) {
            (Ok(old), Ok(new)) => {
                let recorded = in_play::changes(&old, &new);
                [changed(&figures(old), &figures(new)), recorded].concat()
            }
            _ => vec![Change { name: "status".into(), before: before.clone(), after: after.clone() }],
        };
        Self { before, after, changes, problems }
    }

    /// As [`change_lines`], but of a long list only the part that differs.
    pub fn brief_lines(&self) -> String {
        change_lines(&self.changes.iter().map(shortened).collect::<Vec<_>>())
    }
}

/// Leaves out the entries that both sides start or end with, but for the one next to the change.
fn shortened(change: &Change) -> Change {
    let old: Vec<_> = change.before.split(", ").collect();
    let new: Vec<_> = change.after.split(", ").collect();
    if change.before.len() + change.after.len() <= LONGEST_IN_FULL {
        return change.clone();
    }
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let middle = |entries: &[&str]| {
        let kept = &entries[head.saturating_sub(1)..entries.len() - tail.saturating_sub(1)];
        format!("{}{}{}", if head > 1 { "…, " } else { "" }, kept.join(", "), if tail > 1 { ", …" } else { "" })
    };
    Change { name: change.name.clone(), before: middle(&old), after: middle(&new) }
}

fn status(side: &Side<'_>) -> String {
    side.as_ref().map_or("unreadable".into(), |evaluation| evaluation.status().to_string())
}

fn messages(side: &Side<'_>) -> Vec<String> {
    let problems = side.as_ref().map_or_else(Error::diagnostics, Evaluation::problems);
    problems.iter().map(Diagnostic::message).map(String::from).collect()
}

fn figures(evaluation: Evaluation<'_>) -> IndexMap<String, String> {
    let ruleset = evaluation.character().ruleset();
    let columns = roster::columns(ruleset);
    let mut shown = IndexMap::from([("status".into(), evaluation.status().to_string())]);
    for column in columns {
        let figure = one_line(&ruleset.show(evaluation.figure(&column)));
        shown.insert(column.name, figure);
    }
    shown
}

fn changed(old: &IndexMap<String, String>, new: &IndexMap<String, String>) -> Vec<Change> {
    let change = |name: &String| {
        let [before, after] = [old, new].map(|side| side.get(name).map_or("none", String::as_str).to_owned());
        Change { name: name.clone(), before, after }
    };
    all_keys(old, new).map(change).filter(|change| change.before != change.after).collect()
}

/// A line for each change, wrapped to the width of a terminal.
pub fn change_lines(changes: &[Change]) -> String {
    let line = |Change { name, before, after }: &Change| {
        hanging("  ", &unbroken(&format!("{name}: {before} → {after}"))).replace("\n  ", "\n      ")
    };
    changes.iter().map(line).collect()
}

/// A character that has been carried to another ruleset.
#[derive(Clone, Debug)]
pub struct Converted<'r> {
    pub character: Character<'r>,
    pub carried: Vec<Carried>,
    /// The ids of the old choices that nothing read.
    pub dropped: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Carried {
    pub choice: String,
    pub answer: String,
    /// The formula that gave the answer, unless that goes without saying.
    pub formula: Option<String>,
}

impl<'r> Converted<'r> {
    pub fn of(character: &Character<'_>, target: &'r Ruleset) -> Result<Self, Error> {
        let conversion = character.convert(target)?;
        let carried = |(id, formula): (ChoiceId, String)| {
            let choice = target[id].about.id.clone();
            let is_plain = formula == choice || formula.starts_with('\'');
            let answer = target.show(&conversion.character.decisions[id.index()]);
            Carried { choice, answer, formula: (!is_plain).then_some(formula) }
        };
        let source = character.ruleset();
        let choices = conversion.dropped.iter().map(|&id| source[id].about.id.clone());
        let options = conversion.strangers.iter().map(|&option| source.qualified(option));
        Ok(Self {
            carried: conversion.carried.into_iter().map(carried).collect(),
            dropped: choices.chain(options).chain(conversion.left_behind).collect(),
            character: conversion.character,
        })
    }
}
