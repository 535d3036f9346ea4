//! Giving each granted option that leaves something to ask a place among the answers of the option that grants it.

use super::{Loader, behaviours};
use crate::model::{
    About, Choice, ChoiceId, ChoiceRules, ChoiceSet, Formula, GrantId, OptionId, Owner, Repetition, Rulebook, Shape,
    Type, Value,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The keys that each owner has given out, each with the next number to try after it.
type Keys = FxHashMap<(Owner, String), usize>;

pub(super) fn define(loader: &mut Loader<'_>) {
    let book = &mut loader.book;

    let mut keys = Keys::default();
    for (grant, option) in wanted(book) {
        let key = key(book, grant, option, &mut keys);
        add(book, grant, option, key);
    }
}

/// The option as a grant gives it. What a formula gives has no settled answers.
fn settled(book: &Rulebook, grant: GrantId, option: OptionId) -> Value {
    let pick = book[grant].gives.as_constant().filter(|pick| pick.option().is_some());
    pick.cloned().unwrap_or(option.into())
}

/// The granted options with an open choice, and then those that grant such an option in turn.
fn wanted(book: &Rulebook) -> BTreeSet<(GrantId, OptionId)> {
    let mut due = Vec::new();
    let mut waiting: FxHashMap<Owner, Vec<_>> = FxHashMap::default();
    for grant in book.grant_ids().filter(|&grant| book[grant].into.is_none()) {
        for &option in &book[grant].options {
            let mut inside = Vec::new();
            if is_open(book, &settled(book, grant, option), &mut inside) {
                due.push((grant, option));
            }
            for owner in inside.into_iter().flat_map(|own| [Owner::Option(own), Owner::Kind(book[own].kind)]) {
                waiting.entry(owner).or_default().push((grant, option));
            }
        }
    }
    let mut wanted = BTreeSet::new();
    while let Some((grant, option)) = due.pop() {
        wanted.insert((grant, option));
        due.extend(waiting.remove(&book[grant].owner).unwrap_or_default());
    }
    wanted
}

/// Whether the options in an answer have a choice that is not wholly settled. If not, `taken` gains them all.
fn is_open(book: &Rulebook, answer: &Value, taken: &mut Vec<OptionId>) -> bool {
    let Some(option) = answer.option() else {
        return (0..answer.parts()).any(|at| is_open(book, answer.part(at), taken));
    };
    taken.push(option);
    book.parameters(option).enumerate().any(|(at, choice)| {
        let choice = &book[choice];
        let own = answer.answer(at);
        let may_be_short = choice.shape != Shape::Single && !choice.is_many();
        own.is_none() || may_be_short || (choice.takes && is_open(book, own, taken))
    })
}

/// What a character file calls a slot. It has the level whenever the option could come at several, so that an overlay
/// that adds one changes no key.
fn key(book: &Rulebook, grant: GrantId, option: OptionId, keys: &mut Keys) -> String {
    let id = &book[option].about.id;
    let stem = match book[grant].level {
        Some(level) if book.repetition(option) != Repetition::UpTo(1) => format!("{id}_{level}"),
        _ => id.clone(),
    };
    let owner = book[grant].owner;
    let kind = book.owned_by(owner).next().map(|option| book[option].kind);
    let is_choice = |key: &str| match owner {
        Owner::Option(own) => book.parameters(own).any(|choice| book[choice].about.id == key),
        Owner::Kind(_) | Owner::Ruleset => kind.is_some_and(|kind| book[kind].parameters.contains_key(key)),
    };
    let is_taken = |key: &String| {
        let mut owners = kind.map(Owner::Kind).into_iter().chain([owner]);
        key == "id" || is_choice(key) || owners.any(|owner| keys.contains_key(&(owner, key.clone())))
    };
    let mut key = stem.clone();
    let mut number = keys.get(&(owner, stem.clone())).copied().unwrap_or(2);
    while is_taken(&key) {
        key = format!("{stem}_{number}");
        number += 1;
    }
    keys.insert((owner, key.clone()), 2);
    keys.insert((owner, stem), number);
    key
}

fn add(book: &mut Rulebook, grant: GrantId, option: OptionId, key: String) {
    let id = ChoiceId::new(book.choices.len());
    let span = &book[grant].about.span;
    let ty = Type::of_kind(book[option].kind);
    let default = Formula::constant(settled(book, grant, option), span);
    book.choices.push(Choice {
        about: About { id: key, span: span.clone(), ..book[option].about.clone() },
        answer: ty.clone(),
        ty,
        takes: true,
        shape: Shape::Single,
        optional: false,
        free: false,
        distinct: false,
        is_asked_by_member: false,
        in_order: false,
        is_traced: false,
        may_be_nothing: false,
        fractions: false,
        once: false,
        is_starting: false,
        counts_copies: false,
        gift_default: None,
        namesake: id,
        grant: Some(grant),
        rules: ChoiceRules { default: Some(default), ..ChoiceRules::default() },
        reads: ChoiceSet::EMPTY,
    });
    book.grants[grant.index()].slots.push((option, id));
    let owner = book[grant].owner;
    if let Some(behaviour) = behaviours::of(book, owner) {
        behaviour.slots.push(id);
    }
    if let Some(first) = book.owned_by(owner).next() {
        let kind = book[first].kind;
        book.kinds[kind.index()].has_slots = true;
    }
}
