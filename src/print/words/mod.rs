//! Formulas in words, said to a player: `score.str >= 13` is "your Strength score is at least 13".
//!
//! A formula that gives something becomes a [`Noun`], and a test becomes a clause. Both need a [`Context`], which says
//! what to call the names that the formula's surroundings give it.

pub(crate) mod anchors;
mod clauses;
pub(crate) mod constants;
mod dice;
pub(crate) mod english;
mod lists;
mod lookups;
mod nouns;
mod text;

pub(crate) use clauses::{clause, demand, demand_on, relative_clause};
pub(crate) use english::Sense;
pub(crate) use lists::each_of;
pub(crate) use lookups::{column_id, member_of_value, table_name};
pub(crate) use nouns::{noun, rounded};
pub(crate) use text::{Text, say};

use crate::model::{Bound, ChoiceId, Each, Formula, KindId, Op, Owner, Rulebook, Type};

/// What a formula gives, in words.
#[derive(Clone, Default)]
pub(crate) struct Noun {
    pub text: Text,
    pub is_plural: bool,
    grip: Grip,
}

/// How well words hold together beside an operator.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Grip {
    /// They have a comma or a clause in them.
    Loose,
    Sum,
    Product,
    /// They end with a figure that a following operator would seem to belong to.
    OpenEnded,
    #[default]
    Firm,
}

impl Noun {
    fn firm(text: impl Into<Text>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn loose(text: impl Into<Text>) -> Self {
        Self { grip: Grip::Loose, ..Self::firm(text) }
    }

    fn open_ended(text: impl Into<Text>) -> Self {
        Self { grip: Grip::OpenEnded, ..Self::firm(text) }
    }

    /// Words whose number is that of a name in them.
    fn named(text: impl Into<Text>, name: &str) -> Self {
        Self { is_plural: english::is_plural(name), ..Self::firm(text) }
    }

    fn plural(self) -> Self {
        Self { is_plural: true, ..self }
    }

    /// In brackets, unless it holds together this well.
    fn held(&self, needed: Grip) -> Text {
        if self.grip < needed { say!["(", &self.text, ")"] } else { self.text.clone() }
    }

    /// For just before an operator.
    fn leading(&self, needed: Grip) -> Text {
        self.held(if self.grip == Grip::OpenEnded { Grip::Firm } else { needed })
    }

    /// For the middle of a sentence.
    pub fn inside(&self) -> Text {
        self.held(Grip::Sum)
    }
}

impl From<Noun> for Text {
    fn from(noun: Noun) -> Self {
        noun.text
    }
}

/// What a formula is written in.
#[derive(Clone)]
pub(crate) struct Context<'r> {
    pub book: &'r Rulebook,
    owner: Owner,
    /// The list that `index` is a position in.
    list: Option<ChoiceId>,
    member: Name,
    candidate: Name,
    /// What each `for` binds, outermost first.
    locals: Vec<Name>,
    /// How many values have been said in place of their names, one inside another.
    written_out: usize,
}

/// What to call something that the surroundings give.
#[derive(Clone, Default)]
struct Name {
    /// Empty where it is already the subject of the sentence.
    noun: Noun,
    kind: Option<KindId>,
}

impl Name {
    fn the(word: &str, kind: Option<KindId>) -> Self {
        Self { noun: Noun::firm(format!("the {word}")), kind }
    }
}

impl<'r> Context<'r> {
    pub fn new(book: &'r Rulebook, owner: Owner) -> Self {
        let name = Name::the("entry", None);
        Self { book, owner, list: None, member: name.clone(), candidate: name, locals: vec![], written_out: 0 }
    }

    /// Inside a definition that may have an `each`.
    pub fn within(&self, each: Option<&Each>) -> Self {
        let Some(each) = each else { return self.clone() };
        let noun = Noun::firm(format!("that {}", member_word(self.book, each)));
        Self { member: Name { noun, kind: only_kind(&each.ty) }, ..self.clone() }
    }

    /// Inside a choice.
    pub fn choosing(&self, id: ChoiceId) -> Self {
        let choice = &self.book[id];
        let kind = only_kind(&choice.answer);
        let candidate = Name::the(&kind.map_or("option".into(), |kind| kind_word(self.book, kind)), kind);
        Self { list: Some(id), candidate, ..self.within(choice.rules.each.as_ref()) }
    }

    fn name(&self, bound: Bound) -> Option<&Name> {
        match bound {
            Bound::Member => Some(&self.member),
            Bound::Candidate => Some(&self.candidate),
            Bound::Local(back) => self.locals.iter().rev().nth(back),
            Bound::This | Bound::Index => None,
        }
    }

    fn name_mut(&mut self, bound: Bound) -> Option<&mut Name> {
        match bound {
            Bound::Member => Some(&mut self.member),
            Bound::Candidate => Some(&mut self.candidate),
            Bound::Local(back) => self.locals.iter_mut().rev().nth(back),
            Bound::This | Bound::Index => None,
        }
    }
}

/// `skill`, `magic item`.
pub(crate) fn kind_word(book: &Rulebook, kind: KindId) -> String {
    english::lower(&book[kind].about.name)
}

/// What one member of an `each` is.
pub(crate) fn member_word(book: &Rulebook, each: &Each) -> String {
    only_kind(&each.ty).map_or_else(|| each.name.replace('_', " "), |kind| kind_word(book, kind))
}

/// The kind of an option, or of the entries of a list, if there is just one that it can be.
fn only_kind(ty: &Type) -> Option<KindId> {
    match ty.present() {
        Type::Option(kinds) if kinds.len() == 1 => Some(kinds[0]),
        Type::List(entry) | Type::Map(_, entry) => only_kind(entry),
        _ => None,
    }
}

/// A formula without the wrappers that change nothing in how it is said.
pub(crate) fn bare(formula: &Formula) -> &Formula {
    if let Op::Named(inner, _) | Op::Earlier(inner, _) = &formula.op { bare(inner) } else { formula }
}
