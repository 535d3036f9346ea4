//! The formulas of a choice: when it exists, what it allows, and its default.

use super::{Loader, each, random, roll_tables};
use crate::{
    compile::check::{Checker, Scope, cells},
    model::{Bound, Choice, ChoiceId, ChoiceRules, Formula, KindId, Randomly, Shape, Type},
    syntax::{
        document::{Data, Node, Section, Text},
        expr,
    },
};

pub(super) fn define(loader: &mut Loader<'_>) {
    for choice in loader.book.choice_ids() {
        define_choice(loader, choice, &Scope::default());
    }
    for kind in loader.book.kind_ids() {
        for choice in loader.book[kind].behaviour.parameters.clone() {
            define_choice(loader, choice, &Scope::inside(&loader.book, kind, None));
        }
        for option in loader.book[kind].options() {
            for choice in loader.book[option].behaviour.parameters.clone() {
                define_choice(loader, choice, &Scope::inside(&loader.book, kind, Some(option)));
            }
        }
    }
}

fn define_choice(loader: &mut Loader<'_>, id: ChoiceId, scope: &Scope) {
    let choice = &loader.book[id];
    if choice.ty != Type::Any || choice.answer != Type::Any {
        let mut checker = Checker::new(&loader.book, loader.log, scope);
        loader.book.choices[id.index()].rules = rules(&mut checker, loader.choice_nodes[id.index()], choice);
    }
}

/// The order matters: each formula can read the names that those before it have bound.
fn rules(checker: &mut Checker<'_>, node: &Node, choice: &Choice) -> ChoiceRules {
    let when = if choice.is_asked_by_member { None } else { checker.condition(node, "when") };
    let arrange = checker.optional(node, "arrange", &Type::Number.list().maybe_if(true));
    let each = each::read(checker, node);
    let member_when = if choice.is_asked_by_member { checker.condition(node, "when") } else { None };
    let count = checker.optional(node, if node.has("while") { "most" } else { "count" }, &Type::Number);
    if choice.shape.has_entries() {
        checker.add_index();
    }
    let goes_on = checker.optional(node, "while", &Type::Bool);
    let is_many = choice.shape.has_entries() && count.is_none() && goes_on.is_none();
    let answer = if is_many { choice.answer.clone().list() } else { choice.answer.clone() };
    let default = node.get("default").map(|node| default(checker, node, &answer));
    let implied = implied(checker, node, choice);
    let roll = checker.optional(node, "roll", &Type::Dice.maybe_if(true));
    let rows = roll_tables::read(checker, node, choice);
    let range = node.get("range").map(|range| cells::cell(checker, range, &Type::Range.maybe_if(true)));
    let random = node.get("random").map_or_else(Randomly::default, |node| random::read(checker, node, choice));
    add_candidate(checker, choice.kinds());
    let message = checker.message(node, "message");
    let filter = if choice.kinds().is_empty() { None } else { checker.optional(node, "where", &Type::Bool) };
    ChoiceRules {
        each,
        when,
        member_when,
        count,
        goes_on,
        default,
        implied,
        filter,
        message,
        roll,
        rows,
        arrange,
        range,
        random,
    }
}

fn implied(checker: &mut Checker<'_>, node: &Node, choice: &Choice) -> Option<Formula> {
    let is_top_level = choice.namesake.index() < checker.book.top_level;
    if choice.shape != Shape::Single || !is_top_level {
        let reason = "only a `[choice.*]` with one answer can be implied; use `default`";
        Section::checked(node).forbid(&["implied"], reason, checker.log);
        return None;
    }
    checker.optional(node, "implied", &choice.answer.clone().maybe_if(true))
}

/// A default is written as a field is, except that text which is no option can be a formula.
fn default(checker: &mut Checker<'_>, node: &Node, ty: &Type) -> Formula {
    let is_formula = match (ty, &node.data) {
        (Type::List(entry), Data::List(_)) => return cells::list(checker, node, entry, default),
        (Type::Option(kinds), Data::Text(_)) => is_formula(checker, node, kinds),
        (Type::List(entry), Data::Text(_)) if let Type::Option(kinds) = &**entry => is_formula(checker, node, kinds),
        (Type::List(_), Data::Text(_)) => is_formula(checker, node, &[]),
        _ => false,
    };
    if is_formula { checker.formula(node, ty) } else { cells::cell(checker, node, ty) }
}

/// Whether some text is no option's name, and has the signs of a formula or names something that one can read.
fn is_formula(checker: &Checker<'_>, node: &Node, kinds: &[KindId]) -> bool {
    let Ok(text) = Text::of(node) else { return false };
    let names_something = || {
        expr::parse(&text)
            .is_ok_and(|expr| expr.names().iter().any(|(name, _)| checker.knows(name) || checker.is_circumstance(name)))
    };
    checker.book.options_named(kinds, text.value).is_empty()
        && checker.book.removal(kinds, text.value).is_none()
        && (text.value.contains(['[', '(', '\'', '.']) || names_something())
}

/// The option under consideration goes by its kind's name, and always by `option`.
pub(super) fn add_candidate(checker: &mut Checker<'_>, kinds: &[KindId]) {
    let book = checker.book;
    if let [kind] = *kinds
        && !checker.scope.has(&book[kind].about.id)
    {
        checker.scope.add(&book[kind].about.id, Type::of_kind(kind), Bound::Candidate);
    }
    if !kinds.is_empty() && !book.names.contains_key("option") {
        checker.scope.add("option", Type::Option(kinds.to_vec()), Bound::Candidate);
    }
}
