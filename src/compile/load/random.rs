//! The `random` of a choice: how `roll` fills it.

use super::{choice_rules::add_candidate, removals::unless_removed, types};
use crate::{
    compile::check::Checker,
    diagnostic::{Code, Diagnostic},
    model::{Bound, Choice, Formula, KindId, Randomly, Round, Shape, Type},
    syntax::{
        document::{Data, Node, Section},
        keys,
    },
};

pub(super) fn read(checker: &mut Checker<'_>, node: &Node, choice: &Choice) -> Randomly {
    if let Data::Bool(enabled) = node.data {
        return Randomly { enabled: Some(enabled), ..Randomly::default() };
    }
    let Some(section) = Section::new(node, "`random`", keys::RANDOM, checker.log) else { return Randomly::default() };
    if choice.shape != Shape::List || choice.kinds().is_empty() {
        section.forbid(&["picks", "keep"], "the choice is not a list of options", checker.log);
    }
    let from = unless_removed(checker, |checker| Some(source(checker, node.get("from")?, &choice.answer)));
    let keep = checker.optional(node, "keep", &Type::Bool);
    let lines = node.listed("picks").iter();
    let rounds = lines.filter_map(|line| unless_removed(checker, |checker| round(checker, line, choice))).collect();
    let weight = unless_removed(checker, |checker| {
        // An option's choice can have its kind's id. Its answer is not made yet, so the name can only mean the candidate.
        if let [kind] = *choice.kinds()
            && choice.shape == Shape::Single
            && checker.book[kind].about.id == choice.about.id
        {
            checker.scope.add(&choice.about.id, Type::of_kind(kind), Bound::Candidate);
        }
        add_candidate(checker, choice.kinds());
        checker.optional(node, "weight", &Type::Number)
    });
    Randomly { enabled: Some(true), weight, from, keep, rounds }
}

/// `from`: a list to draw from, dice to roll, or the answer itself.
fn source(checker: &mut Checker<'_>, node: &Node, answer: &Type) -> Formula {
    let list = answer.clone().list();
    let (formula, ty) = checker.infer_node(node, if node.is_list() { &list } else { answer });
    let wanted = match (&ty, answer) {
        (Type::List(_), _) => &list,
        (_, Type::Number) => &Type::Dice,
        _ => answer,
    };
    checker.fit((formula, ty), wanted)
}

fn round(checker: &mut Checker<'_>, node: &Node, choice: &Choice) -> Option<Round> {
    Section::new(node, "a line of `picks`", keys::ROUND, checker.log).filter(Section::is_clean)?;
    let kinds = match node.get("pick") {
        Some(pick) => round_kinds(checker, pick, choice)?,
        None => choice.kinds().to_vec(),
    };
    let when = checker.condition(node, "when");
    let count = checker.optional(node, "count", &Type::Dice);
    add_candidate(checker, &kinds);
    let filter = checker.condition(node, "where");
    Some(Round { kinds, when, filter, weight: checker.optional(node, "weight", &Type::Number), count })
}

fn round_kinds(Checker { book, log, .. }: &mut Checker<'_>, pick: &Node, choice: &Choice) -> Option<Vec<KindId>> {
    let kinds = types::kinds(book, pick, log)?;
    if !choice.kinds().is_empty()
        && let Some(&stray) = kinds.iter().find(|kind| !choice.kinds().contains(kind))
    {
        let message = format!("`{}` cannot hold a {}", choice.about.id, book[stray].about.id);
        log.push(
            Diagnostic::new(Code::TypeMismatch, message).at(&pick.span).help("add the kind to the choice's own `pick`"),
        );
    }
    Some(kinds)
}
