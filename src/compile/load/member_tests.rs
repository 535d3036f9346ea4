//! Telling whether a choice's `when` is about the whole choice or about each of its members.
//!
//! The choice's type follows from that, and is needed before any formula is checked, so it is told from the words.
//! A member goes by its kind's name, which could always stand in a `when` for all the options of the kind, and still can.
//! Where the words allow both, as in `known == skill`, the name means the whole kind unless that makes a mistake.

use super::{Loader, sections::FORMULAS};
use crate::{
    compile::check::Scope,
    model::{KindId, Over, Shape},
    syntax::{
        document::{Node, Text},
        expr::{self, Expr, Form, Operator},
    },
};

/// `owner` is the kind whose options open the choice, unless it is at the top level.
pub(super) fn names_member(loader: &Loader<'_>, choice: &Node, shape: Shape, owner: Option<KindId>) -> bool {
    let (Shape::Family(over) | Shape::FamilyOfLists(over)) = shape else { return false };
    let Some(when) = choice.get("when") else { return false };
    let Some(test) = Text::of(when).ok().and_then(|text| expr::parse(&text).ok()) else { return false };
    let around = owner.map_or_else(Scope::default, |kind| Scope::inside(&loader.book, kind, None));

    let alias = choice.get("as").and_then(Node::as_text);
    match (Finder { loader, around, alias, over, bound: vec![] }).look_in(&test) {
        Sign::Absent => false,
        Sign::Doubtful => (loader.is_wrong_with_whole_kinds)(&when.span),
        Sign::Plain => true,
    }
}

/// How clearly some words name the member.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Absent,
    Doubtful,
    Plain,
}

struct Finder<'a> {
    loader: &'a Loader<'a>,
    around: Scope,
    /// What `as` calls the member.
    alias: Option<&'a str>,
    over: Over,
    /// The names that the `for`s around bind.
    bound: Vec<&'a str>,
}

impl<'a> Finder<'a> {
    fn look_in(&mut self, expr: &'a Expr) -> Sign {
        let outer = self.bound.len();
        let mut sign = self.sign(expr);
        if let Form::Repetition(repetition) = &expr.form {
            sign = sign.max(self.look_in(&repetition.source));
            let names = [&repetition.entry].into_iter().chain(&repetition.position);
            self.bound
                .extend(names.chain(repetition.start.iter().map(|(name, _)| name)).map(|name| name.text.as_str()));
        }
        let is_source = |part: &Expr| matches!(&expr.form, Form::Repetition(own) if std::ptr::eq(part, &own.source));
        for part in expr.form.parts().into_iter().filter(|part| !is_source(part)) {
            sign = sign.max(self.look_in(part));
        }
        self.bound.truncate(outer);
        sign
    }

    fn sign(&self, expr: &Expr) -> Sign {
        if self.reads_member(expr) {
            Sign::Plain
        } else if self.kind(expr).is_some() {
            Sign::Doubtful
        } else {
            Sign::Absent
        }
    }

    /// Whether an expression is the member, or does with a kind's name what only one option allows.
    fn reads_member(&self, expr: &Expr) -> bool {
        let book = &self.loader.book;
        let is_kind = |operand: &Expr| self.kind(operand).is_some();
        match &expr.form {
            Form::Name(name) => {
                let is_given = self.alias == Some(name) || (name == "index" && self.over == Over::List);
                is_given && self.is_free(name) && !book.kind_ids.contains_key(name)
            }
            Form::Field(target, name) => self.kind(target).is_some_and(|kind| {
                book[kind].about.id != name.text && book.options_named(&[kind], &name.text).is_empty()
            }),
            Form::Index(_, one) | Form::Binary(Operator::Is, one, _) => is_kind(one),
            Form::Call(name, arguments) if self.loader.sections.find(FORMULAS, &name.text).is_some() => {
                arguments.iter().any(is_kind)
            }
            Form::Call(name, arguments) if ["has", "times", "swapped"].contains(&name.text.as_str()) => {
                arguments.iter().any(is_kind)
            }
            Form::Number(_)
            | Form::List(_)
            | Form::Text(_)
            | Form::Negate(_)
            | Form::Not(_)
            | Form::Binary(..)
            | Form::If(_)
            | Form::Call(..)
            | Form::Repetition(_)
            | Form::Pool(_)
            | Form::Group(..) => false,
        }
    }

    fn is_free(&self, name: &str) -> bool {
        let is_defined = |section| self.loader.sections.find(section, name).is_some();
        !self.bound.contains(&name)
            && !self.around.has(name)
            && !["choice", "value", "budget", "table"].into_iter().any(is_defined)
    }

    /// The kind that an expression names, if the name could be the member's too.
    fn kind(&self, expr: &Expr) -> Option<KindId> {
        let name = expr.as_name().filter(|name| self.alias.is_none_or(|alias| alias == *name) && self.is_free(name))?;
        let kind = *self.loader.book.kind_ids.get(name)?;
        (self.alias.is_some() || [Over::List, Over::Kind(kind)].contains(&self.over)).then_some(kind)
    }
}
