//! Going through a list: `for`, and the functions of a list.

use super::{
    Context, Grip, Name, Noun, Sense, Text, bare, clause,
    clauses::{is_about, predicate_of},
    constants, english, kind_word, lookups, noun, nouns, only_kind, say,
};
use crate::{
    dice::Arithmetic,
    model::{Bound, Formula, Function, Gives, KindId, Op, Repeat, Value},
};

/// What a `for` calls its entry, and its position and running total.
const ENTRY: Bound = Bound::Local(0);
const POSITION: Bound = Bound::Local(1);

/// The kind of a list's entries, where its form shows that.
fn kind_of(context: &Context<'_>, list: &Formula) -> Option<KindId> {
    let book = context.book;
    match &bare(list).op {
        Op::OfKind(_, kind) | Op::Taken(kind) => Some(*kind),
        Op::Constant(value) => value.items().first().and_then(Value::option).map(|option| book[option].kind),
        Op::Choice(id) => only_kind(&book[*id].ty),
        Op::Value(id) | Op::Member(id, _) => only_kind(&book[*id].ty),
        Op::Field(_, accesses) => only_kind(lookups::accessed(book, accesses).1),
        Op::Bound(bound) => context.name(*bound)?.kind,
        Op::Index(inner, _) | Op::Otherwise(inner, _) | Op::Arithmetic(Arithmetic::Add, inner, _) => {
            kind_of(context, inner)
        }
        Op::Call(Function::Sorted | Function::Distinct | Function::List, inner) => kind_of(context, &inner[0]),
        Op::Repeat(repeat) if is_entry(&repeat.body) => kind_of(context, &repeat.source),
        _ => None,
    }
}

fn is_entry(formula: &Formula) -> bool {
    matches!(bare(formula).op, Op::Bound(ENTRY))
}

/// What the author calls something that a `for` binds, if the formula reads it.
fn written_name(formula: &Formula, back: usize) -> Option<String> {
    match &formula.op {
        Op::Bound(Bound::Local(own)) if *own == back => Some(lookups::column_id(formula).replace('_', " ")),
        Op::Repeat(inner) => {
            let inside = [&inner.body].into_iter().chain(&inner.filter).find_map(|part| written_name(part, back + 3));
            inside.or_else(|| written_name(&inner.source, back))
        }
        _ => formula.parts().into_iter().find_map(|part| written_name(part, back)),
    }
}

/// What to call an entry that is no option: by its list, or else as the author does, if that is a noun.
fn entry_word(context: &Context<'_>, list: &Formula, written: Option<String>) -> String {
    if let Op::Choice(_) | Op::Value(_) = bare(list).op
        && let Some(one) = english::singular(&english::lower(&context.book.label(bare(list))))
    {
        return one.into();
    }
    let is_noun = |word: &String| {
        let is_participle = ["ed", "ght", "own", "eld"].iter().any(|end| word.ends_with(end));
        word.chars().count() > 1 && word != "one" && !is_participle && !english::is_plural(word)
    };
    written.filter(is_noun).unwrap_or_else(|| "entry".into())
}

/// `each weapon in your equipment` without its first word, for a singular or a plural `word`.
pub(crate) fn each_of(context: &Context<'_>, word: &str, list: &Formula) -> Text {
    match &bare(list).op {
        Op::Constant(all) if constants::whole_kind(context.book, all).is_some() => word.into(),
        Op::Constant(Value::Range(_)) | Op::Call(Function::Through, _) => say![word, " from ", noun(context, list)],
        Op::Constant(_) | Op::List(_) => say![word, " among ", noun(context, list)],
        Op::Call(Function::Distinct, inner) => say!["different ", each_of(context, word, &inner[0])],
        Op::OfKind(whole, _) => say![word, " in ", noun(context, whole).held(Grip::OpenEnded)],
        Op::Taken(_) => say![word, " that you have"],
        Op::Choice(_) | Op::Value(_) if english::plural(word) == english::lower(&context.book.label(bare(list))) => {
            say![word, " of yours"]
        }
        _ => {
            let list = noun(context, list);
            say![word, if list.is_plural { " among " } else { " in " }, list.held(Grip::Sum)]
        }
    }
}

/// One `for`, ready to be said.
pub(super) struct Pass<'a, 'r> {
    outside: &'a Context<'r>,
    pub inside: Context<'r>,
    repeat: &'a Repeat,
    /// What one entry is.
    word: String,
}

/// Whether entries are spoken of one at a time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Taken {
    Singly,
    Together,
}

impl<'a, 'r> Pass<'a, 'r> {
    pub fn new(outside: &'a Context<'r>, repeat: &'a Repeat) -> Self {
        let written = |back| [&repeat.body].into_iter().chain(&repeat.filter).find_map(|part| written_name(part, back));
        let kind = kind_of(outside, &repeat.source);
        let word = match kind {
            Some(kind) => kind_word(outside.book, kind),
            None => entry_word(outside, &repeat.source, written(0)),
        };
        let mut entry = Name::the(&word, kind);
        if outside.locals.iter().any(|outer| outer.noun.text == entry.noun.text) {
            entry = Name::the(&format!("second {word}"), kind);
        }
        let position = Name { noun: Noun::firm(say![&entry.noun.text, "’s place in the list"]), kind: None };
        let mut inside = outside.clone();
        inside.locals.extend([Name::the("result so far", None), position, entry]);
        if let Some(key) = Self::key_word(outside, &repeat.source)
            && let Some(name) = inside.name_mut(POSITION)
        {
            *name = Name::the(&key, None);
        }
        Self { outside, inside, repeat, word }
    }

    /// In a family, the position is the member.
    fn key_word(context: &Context<'_>, source: &Formula) -> Option<String> {
        let book = context.book;
        let each = match bare(source).op {
            Op::Choice(id) => book[id].rules.each.as_ref(),
            Op::Value(id) => book[id].each.as_ref(),
            _ => None,
        };
        each.map(|each| super::member_word(book, each))
    }

    /// `weapon in your equipment that is equipped`
    pub fn entries(&self, taken: Taken) -> Text {
        let word = if taken == Taken::Together { english::plural(&self.word) } else { self.word.clone() };
        let all = each_of(self.outside, &word, &self.repeat.source);
        match &self.repeat.filter {
            Some(filter) => say![all, self.such_that(filter, taken)],
            None => all,
        }
    }

    /// ` that is equipped`, ` where the weapon’s cost is at most 5`
    fn such_that(&self, test: &Formula, taken: Taken) -> Text {
        match self.said_of_entries(test, taken, Sense::PLAIN) {
            Some(predicate) => say![" that ", predicate],
            None => say![" where ", clause(&self.inside, test, Sense::PLAIN)],
        }
    }

    /// A test with its subject left out, if that is the entry throughout.
    pub fn said_of_entries(&self, test: &Formula, taken: Taken, sense: Sense) -> Option<Text> {
        let is_plural = taken == Taken::Together && english::is_plural(&english::plural(&self.word));
        is_about(self.inside.book, test, ENTRY).then(|| predicate_of(&self.inside, test, ENTRY, is_plural, sense))
    }

    /// The entries for which the body holds.
    pub fn passing(&self, taken: Taken) -> Text {
        let and = if self.repeat.filter.is_some() { " and" } else { "" };
        say![self.entries(taken), and, self.such_that(&self.repeat.body, taken)]
    }
}

fn as_repeat(list: &Formula) -> Option<&Repeat> {
    if let Op::Repeat(repeat) = &bare(list).op { Some(repeat) } else { None }
}

pub(super) fn repetition(context: &Context<'_>, whole: &Formula, repeat: &Repeat) -> Noun {
    let pass = Pass::new(context, repeat);
    let body = || noun(&pass.inside, &repeat.body);
    match &repeat.gives {
        Gives::List if is_entry(&repeat.body) => {
            let grip = if repeat.filter.is_some() { Grip::Loose } else { Grip::Firm };
            Noun { grip, ..Noun::firm(say!["the ", pass.entries(Taken::Together)]).plural() }
        }
        Gives::List => Noun::loose(say!["for each ", pass.entries(Taken::Singly), ", ", body()]).plural(),
        Gives::Decided(_) => nouns::whether(context, whole),
        Gives::Fold(start) => Noun::loose(say![
            "a result that starts as ",
            noun(context, start).inside(),
            " and, for each ",
            pass.entries(Taken::Singly),
            " in turn, becomes ",
            body(),
        ]),
    }
}

pub(super) fn reduced(context: &Context<'_>, operation: Arithmetic, list: &Formula) -> Noun {
    let result = match operation {
        Arithmetic::Min => "the lowest",
        Arithmetic::Max => "the highest",
        Arithmetic::Multiply => "the product",
        Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Divide => "the total",
    };
    // The total of each entry's total is the total of them all.
    let is_flat = |body: &Formula| match &bare(body).op {
        Op::Call(Function::Reduce(inner), entry) => *inner == operation && is_entry(&entry[0]),
        _ => false,
    };
    match as_repeat(list).filter(|repeat| !is_entry(&repeat.body)) {
        Some(repeat) if repeat.filter.is_none() && is_flat(&repeat.body) => reduced(context, operation, &repeat.source),
        Some(repeat) => {
            let pass = Pass::new(context, repeat);
            let body = noun(&pass.inside, &repeat.body);
            Noun::loose(say![result, ", for each ", pass.entries(Taken::Singly), ", of ", body.inside()])
        }
        None => Noun::firm(say![result, " of ", noun(context, list).held(Grip::OpenEnded)]),
    }
}

pub(super) fn count(context: &Context<'_>, list: &Formula) -> Noun {
    match as_repeat(list) {
        Some(repeat) => Noun::loose(say!["the number of ", Pass::new(context, repeat).entries(Taken::Together)]),
        None if matches!(bare(list).op, Op::Member(..)) && kind_of(context, list).is_none() => {
            Noun::firm(say!["the number of entries in ", noun(context, list).held(Grip::OpenEnded)])
        }
        None => Noun::firm(say!["the number of ", noun(context, list).held(Grip::OpenEnded)]),
    }
}

pub(super) fn count_of_yes(context: &Context<'_>, list: &Formula) -> Noun {
    match as_repeat(list) {
        Some(repeat) => Noun::loose(say!["the number of ", Pass::new(context, repeat).passing(Taken::Together)]),
        None => Noun::loose(say!["how many of these hold: ", tests(context, list, "; ")]),
    }
}

/// A list of yes/no.
pub(super) fn tests(context: &Context<'_>, list: &Formula, between: &str) -> Text {
    match &bare(list).op {
        Op::List(tests) => Text::joined(tests.iter().map(|test| clause(context, test, Sense::PLAIN)), between),
        _ => noun(context, list).text,
    }
}

pub(super) fn first(context: &Context<'_>, list: &Formula) -> Noun {
    match as_repeat(list).filter(|repeat| is_entry(&repeat.body)) {
        Some(repeat) => Noun::loose(say!["the first ", Pass::new(context, repeat).entries(Taken::Singly)]),
        None => Noun::firm(say!["the first of ", noun(context, list).held(Grip::OpenEnded)]),
    }
}

/// The entries that a `count` of a `for` counts, if it is one.
pub(super) fn counted(context: &Context<'_>, figure: &Formula, taken: Taken) -> Option<Text> {
    match &bare(figure).op {
        Op::Call(Function::Count, list) => Some(Pass::new(context, as_repeat(&list[0])?).entries(taken)),
        Op::Call(Function::CountYes, list) => Some(Pass::new(context, as_repeat(&list[0])?).passing(taken)),
        _ => None,
    }
}
