//! The rolls and answers that a lower level has no room for. They stay in the file, and come back with the level.

use super::AsideLine;
use crate::{
    compile::Log,
    diagnostic::{Code, Diagnostic, words},
    model::{ChoiceId, Global, Ruleset, Shape, Type},
    number::Number,
    syntax::{
        document::{Data, Node, Section},
        keys,
    },
};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

/// One answer that waits for a number to reach a figure. They come back in the order that they are kept.
#[derive(Clone, Debug)]
pub(crate) struct Aside {
    pub(super) level: ChoiceId,
    pub(super) until: Number,
    /// It is read only when it comes back, as is the answer, since the place may not exist before.
    pub(super) path: String,
    pub(super) answer: Json,
}

/// The answers in one entry of a file.
pub(super) fn read(ruleset: &Ruleset, node: &Node, log: &mut Log) -> Option<Vec<Aside>> {
    let section = Section::new(node, "what is set aside", keys::ASIDE, log)?;
    let choices = section.require("choices", "{ \"hit_dice.4\" = 6 }", log);
    let (level, until) = read_until(ruleset, section.require("until", "{ level = 4 }", log)?, log)?;
    let mut answers = Vec::new();
    for (path, answer) in log.keep(choices?.table())? {
        ruleset.choice_named(path.split('.').next().unwrap_or_default(), &answer.key, log);
        answers.push(Aside { level, until, path: path.clone(), answer: answer.to_json() });
    }
    Some(answers)
}

/// The answers that share an entry of a file: those that wait for the same, as long as no path comes again.
pub(super) fn entries(all: &[Aside]) -> Vec<&[Aside]> {
    let mut entries = Vec::new();
    for mut rest in all.chunk_by(Aside::waits_with) {
        while !rest.is_empty() {
            let mut paths = FxHashSet::default();
            let length = rest.iter().take_while(|aside| paths.insert(&aside.path)).count();
            entries.push(&rest[..length]);
            rest = &rest[length..];
        }
    }
    entries
}

pub(super) fn to_json(ruleset: &Ruleset, entry: &[Aside]) -> Json {
    let until: Json =
        entry.iter().map(|aside| (&ruleset[aside.level].about.id, ruleset.json(&aside.until.into()))).collect();
    let choices: Json = entry.iter().map(|aside| (&aside.path, aside.answer.clone())).collect();
    json!({ "until": until, "choices": choices })
}

pub(super) fn lines(ruleset: &Ruleset, all: &[Aside]) -> Vec<AsideLine> {
    let setting = |aside: &Aside| format!("{} = {}", aside.path, bare(&aside.answer).to_string().replace('"', ""));
    let in_words = |aside: &Aside| format!("{}: {}", aside.place_in_words(ruleset), answer_in_words(&aside.answer));
    let line = |run: &[Aside]| AsideLine {
        until: format!("{} {}", ruleset[run[0].level].about.id, run[0].until),
        what: run.iter().map(setting).collect::<Vec<_>>().join(", "),
        in_words: run.iter().map(in_words).collect::<Vec<_>>().join("; "),
    };
    all.chunk_by(Aside::waits_with).map(line).collect()
}

/// An option without its own answers.
fn bare(answer: &Json) -> &Json {
    answer.get("id").unwrap_or(answer)
}

fn answer_in_words(answer: &Json) -> String {
    match bare(answer) {
        Json::String(id) => words::title(id),
        Json::Bool(is_so) => if *is_so { "yes" } else { "no" }.into(),
        Json::Array(parts) => parts.iter().map(answer_in_words).collect::<Vec<_>>().join(", "),
        Json::Object(parts) => {
            let part = |(key, part)| format!("{} {}", words::title(String::as_str(key)), answer_in_words(part));
            parts.iter().map(part).collect::<Vec<_>>().join(", ")
        }
        other @ (Json::Null | Json::Number(_)) => other.to_string(),
    }
}

impl Aside {
    fn waits_with(&self, other: &Self) -> bool {
        self.level == other.level && self.until == other.until
    }

    /// The first and the last part of its path say the most.
    fn place_in_words(&self, ruleset: &Ruleset) -> String {
        let root = self.root(ruleset).map_or(&self.path, |root| &ruleset[root].about.name);
        match self.path.rsplit_once('.') {
            None => root.clone(),
            Some((_, position)) if position.parse::<usize>().is_ok() => format!("{root} {position}"),
            Some((_, inner)) => words::title(inner),
        }
    }

    /// The top-level choice that it belongs to.
    pub(super) fn root(&self, ruleset: &Ruleset) -> Option<ChoiceId> {
        match ruleset.global(self.path.split('.').next()?)? {
            Global::Choice(id) => Some(id),
            Global::Value(_) | Global::Table(_) => None,
        }
    }
}

fn read_until(ruleset: &Ruleset, node: &Node, log: &mut Log) -> Option<(ChoiceId, Number)> {
    if let [(name, figure)] = node.entries().collect::<Vec<_>>()[..]
        && let Data::Number(until) = figure.data
    {
        let level = ruleset.choice_named(name, &figure.key, log)?;
        if ruleset[level].shape == Shape::Single && ruleset[level].answer == Type::Number {
            return Some((level, until));
        }
    }
    let error = Diagnostic::new(Code::WrongType, "`until` takes one number choice, and the figure that it must reach");
    log.push(error.at(&node.span).help("write it as `until = { level = 4 }`"));
    None
}
