//! Help with what is being typed: completions, and what a formula gives for a sample character.

use super::{
    Manuscript, Place,
    consequences::samples,
    edition::Edition,
    shape::{Shape, shape_at},
    typing::Typist,
    written::Written,
};
use crate::{
    compile::{
        CURSOR, Log,
        check::{Checker, Scope},
    },
    diagnostic::{Diagnostic, Error, Span, one_line, words},
    dice::Dice,
    evaluate::{Frame, holdings, walk},
    ide,
    model::{Bound, Choice, Each, Formula, Global, Pick, Rulebook, Type, Value},
    number::Interval,
    syntax::document::{Data, Node},
};
use serde::Serialize;
use std::{ops::Range, path::Path};

/// How many completions are offered, and how many members of a family are worked out.
const MOST: usize = 12;

#[derive(Debug, Default)]
pub(crate) struct Assistance {
    pub completions: Completions,
    pub trial: Option<Trial>,
    pub problem: Option<Diagnostic>,
}

/// What can go in place of some bytes.
#[derive(Debug, Default)]
pub(crate) struct Completions {
    pub range: Range<usize>,
    pub offers: Vec<Offer>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Offer {
    pub text: String,
    pub detail: String,
}

/// What a formula gives.
#[derive(Debug, Serialize)]
pub(crate) struct Trial {
    pub result: String,
    /// Who it was worked out for.
    pub character: String,
}

impl Completions {
    /// Keeps the offers that have what is typed in them, those that start with it first.
    fn new(text: &str, range: Range<usize>, cursor: usize, mut offers: Vec<Offer>) -> Self {
        let typed = text[range.start..cursor].to_lowercase();
        offers.retain(|offer| offer.text.contains(&typed) && offer.text != typed && !offer.text.contains(CURSOR));
        offers
            .sort_by_cached_key(|offer| (!offer.text.trim_start_matches('"').starts_with(&typed), offer.text.clone()));
        offers.dedup_by(|a, b| a.text == b.text);
        offers.truncate(MOST);
        Self { range, offers }
    }
}

/// The names that a formula has at a place, beside the ruleset's own.
struct Surroundings<'e> {
    scope: Scope,
    each: Option<&'e Each>,
    is_template: bool,
}

impl<'e> Surroundings<'e> {
    fn at(edition: &'e Edition, place: &Place) -> Self {
        let book = edition.book();
        let owner = if place[0] == "kind" { place.get(1) } else { place.first() };
        let kind = owner.and_then(|kind| edition.kind(kind));
        let mut scope = kind.map(|kind| Scope::inside(book, kind, edition.option(place))).unwrap_or_default();
        let each = each(edition, place);
        if let Some(each) = each.filter(|each| !scope.has(&each.name)) {
            scope.add(&each.name, each.ty.clone(), Bound::Member);
        }
        if let (Some(choice), "where" | "message") = (choice(book, place), place.key()) {
            let names = choice.kinds().iter().map(|&kind| book[kind].about.id.as_str());
            for name in names.chain(["option"]) {
                scope.add(name, choice.answer.clone(), Bound::Candidate);
            }
        }
        if place[0] == "formula" {
            let inputs = edition.get(&place.definition().join("inputs")).map_or(&[][..], Written::items);
            for input in inputs.iter().filter_map(Written::text) {
                scope.add(input, Type::Any, Bound::Candidate);
            }
        }
        Self { scope, each, is_template: shape_at(edition, place) == Shape::Template }
    }

    fn check(&self, book: &Rulebook, text: &str, log: &mut Log) -> Formula {
        let node = Node::new(Data::Text(text.into()), Span::of_text("the formula", text));
        let mut checker = Checker::new(book, log, &self.scope);
        if self.is_template { checker.message_in(&node) } else { checker.infer_node(&node, &Type::Any).0 }
    }
}

fn choice<'b>(book: &'b Rulebook, place: &Place) -> Option<&'b Choice> {
    let ["choice", id, ..] = place.words()[..] else { return None };
    let Global::Choice(choice) = book.global(id)? else { return None };
    Some(&book[choice])
}

/// What the definition at a place goes through. An effect on a whole family goes through that family's members.
fn each<'e>(edition: &'e Edition, place: &Place) -> Option<&'e Each> {
    let book = edition.book();
    let of_value = |id: &str| match book.global(id)? {
        Global::Value(value) => book[value].each.as_ref(),
        Global::Choice(_) | Global::Table(_) => None,
    };
    match place.words()[..] {
        [.., "each" | "to"] => None,
        _ if place.parent().is_effect() => of_value(edition.get(&place.parent().join("to"))?.text()?),
        ["value", id, ..] => of_value(id),
        ["rule", id, ..] => book[*book.rule_names.get(id)?].each.as_ref(),
        _ => choice(book, place)?.rules.each.as_ref(),
    }
}

/// The members of families whose names start in some way, since a sheet shows "Athletics" and not its family.
fn members_starting<'b>(book: &'b Rulebook, start: &'b str) -> impl Iterator<Item = Offer> + 'b {
    let families = book.values.iter().filter_map(|value| Some((&value.about, value.kind()?)));
    families.flat_map(move |(family, kind)| {
        let members = book[kind].options().map(|member| &book[member].about);
        members.filter(move |member| words::loose(&member.name).starts_with(start)).map(|member| Offer {
            text: format!("{}.{}", family.id, member.id),
            detail: format!("{} ({})", family.name, member.name),
        })
    })
}

impl Manuscript {
    /// Help with what is being typed in a cell, with the cursor at an offset.
    pub fn assist(&self, place: &Place, text: &str, cursor: usize) -> Assistance {
        if place.len() < 2 {
            return Assistance::default();
        }
        let cursor = text.floor_char_boundary(cursor);
        let shape = shape_at(self.shown(), place);
        let is_target = place.key() == "to" && !text.contains(['.', '[']);
        if is_target && let Some(completions) = self.complete_target(text) {
            return Assistance { completions, ..Assistance::default() };
        }
        let is_formula = match shape {
            Shape::Formula => !text.trim().is_empty(),
            Shape::Template => text.contains('{'),
            Shape::Number | Shape::Dice | Shape::Range => {
                text.contains(char::is_alphabetic) && Dice::parse(text).is_err() && Interval::parse(text).is_none()
            }
            Shape::Flag
            | Shape::Text
            | Shape::Prose
            | Shape::One(_)
            | Shape::Word(_)
            | Shape::Name(_)
            | Shape::List(_)
            | Shape::Table
            | Shape::Setting => false,
        };
        if !is_formula {
            return Assistance { completions: self.complete_name(&shape, text, cursor), ..Assistance::default() };
        }
        let completions = self.complete_formula(place, text, cursor);
        match self.try_formula(place, text) {
            Ok(trial) => Assistance { completions, trial, problem: None },
            // A name that is half typed is no mistake yet.
            Err(_) if !completions.offers.is_empty() => Assistance { completions, ..Assistance::default() },
            Err(problem) => Assistance { completions, trial: None, problem: Some(problem) },
        }
    }

    /// A whole name offers all the others, so that a cell can be changed by picking.
    fn complete_name(&self, shape: &Shape, text: &str, cursor: usize) -> Completions {
        let is_list = matches!(shape, Shape::List(_));
        let start = if is_list { text[..cursor].rfind([',', ';']).map_or(0, |comma| comma + 1) } else { 0 };
        let end = if is_list {
            text[cursor..].find([',', ';']).map_or(text.len(), |comma| cursor + comma)
        } else {
            text.len()
        };
        let range = end - text[start..end].trim_start().len()..end;
        let typed = text[range.clone()].trim().to_lowercase();
        let mut names: Vec<_> = Typist::new(self.shown().book()).choices(shape).collect();
        if is_list || names.len() > MOST || names.iter().all(|name| name.to_lowercase() != typed) {
            names.retain(|name| name.to_lowercase().contains(&typed));
            names.sort_by_key(|name| !name.to_lowercase().starts_with(&typed));
        }
        names.retain(|name| text.split([',', ';']).all(|entry| entry.trim() != name));
        Completions {
            range,
            offers: names.into_iter().take(MOST).map(|text| Offer { text, detail: String::new() }).collect(),
        }
    }

    /// The values that have some words in their names. Nothing, if there is none, or the words are an id.
    fn complete_target(&self, text: &str) -> Option<Completions> {
        let book = self.shown().book();
        let typed = words::loose(text);
        let mut found: Vec<_> = book.value_ids().map(|id| &book[id].about).collect();
        found.retain(|about| about.id.contains(&typed) || words::loose(&about.name).contains(&typed));
        found.sort_by_key(|about| (!about.id.starts_with(&typed), about.id.len()));
        let offers = found.iter().map(|about| Offer { text: about.id.clone(), detail: about.name.clone() });
        let offers: Vec<_> = offers.chain(members_starting(book, &typed)).take(MOST).collect();
        (!offers.is_empty() && book.global(text).is_none()).then_some(Completions { range: 0..text.len(), offers })
    }

    fn complete_formula(&self, place: &Place, text: &str, cursor: usize) -> Completions {
        let word = ide::word_at(text, cursor);
        let surroundings = Surroundings::at(self.shown(), place);
        let before = &text[..word.start];
        let closed = ide::formula_endings(before, surroundings.is_template);
        for ending in [text[word.end..].to_owned()].into_iter().chain(closed) {
            let mut log = Log::default();
            surroundings.check(self.shown().book(), &format!("{before}{CURSOR}{ending}"), &mut log);
            if !log.offers.is_empty() {
                let offers = log
                    .offers
                    .into_iter()
                    .map(|(text, detail)| Offer { text, detail: one_line(detail.lines().next().unwrap_or_default()) });
                return Completions::new(text, word, cursor, offers.collect());
            }
        }
        Completions::default()
    }

    /// What could stand at an offset of a file, if it had this text.
    pub fn complete_text(&self, file: &Path, text: &str, cursor: usize) -> Completions {
        let cursor = text.floor_char_boundary(cursor);
        let mut files = self.files.clone();
        files.insert(file, text);
        let found = ide::Document::open(&files, file).map(|document| document.completions(cursor)).unwrap_or_default();
        let offers = found.into_iter().map(|found| Offer { text: found.edit.text, detail: found.detail });
        Completions::new(text, ide::word_at(text, cursor), cursor, offers.collect())
    }

    /// What a formula would give at a place, for the first sample character. Nothing, if there is none.
    fn try_formula(&self, place: &Place, text: &str) -> Result<Option<Trial>, Diagnostic> {
        let Some(edition) = self.sound() else { return Ok(None) };
        let book = edition.book();
        let surroundings = Surroundings::at(edition, place);
        let mut log = Log::default();
        let called = if surroundings.is_template { None } else { Typist::new(book).value_called(text) };
        let formula = surroundings.check(book, called.unwrap_or(text), &mut log);
        if let Err(Error(mut errors)) = log.into_result(()) {
            return errors.drain(..).find(Diagnostic::is_error).map_or(Ok(None), Err);
        }
        let Some(sample) = samples::first(edition) else { return Ok(None) };
        let evaluation = sample.evaluate();
        let evaluator = evaluation.evaluator();
        let option = edition.option(place).or_else(|| book[edition.kind(place.get(1)?)?].options().next());
        let held = holdings::picks(&evaluator).find(|pick| pick.option() == option).cloned();
        let this = held.or(option.map(|option| Pick::unknown(book, option).into())).unwrap_or_default();
        let frame = Frame::TOP.inside(&this).considering(&Value::Unknown);
        let members = walk::members_or_one(&evaluator, surroundings.each, &frame);
        let mut results = Vec::new();
        for (index, member) in members.iter().enumerate().take(MOST) {
            let result = book.show_as(&formula, &evaluator.checked(&formula, &frame.at(member, index))?);
            results.push(if member.is_there() { format!("{} {result}", book.show(member)) } else { result });
        }
        Ok(Some(Trial { result: one_line(&results.join(", ")), character: samples::caption(&evaluation) }))
    }
}
