//! What a budget has paid for, when its lists hold gifts, or have lost what was bought.
//!
//! A list holds what the character has now. So `spent` is worked out for another character, whose lists have the lost
//! things back and the gifts taken out. That suits any formula, and follows a change of prices.

use super::{
    Evaluator, Frame,
    handouts::{Account, Handouts, tallied},
    reading,
    scratch::Scratch,
};
use crate::{
    dice::Arithmetic,
    model::{ChoiceId, Formula, Pick, Ruleset, Value, ValueId},
    number::Number,
};
use std::sync::Arc;

/// The entries that a list has ever held, parted by how they came.
#[derive(Default)]
pub(crate) struct Provenance {
    pub bought: Vec<Value>,
    pub gifts: Vec<Gift>,
    /// What the log says was given, but is neither held nor lost.
    pub missing: Vec<Value>,
}

pub(crate) struct Gift {
    pub as_given: Value,
    /// Its answers may have changed since, as when a bag is filled.
    pub as_held: Value,
}

impl Provenance {
    pub fn of(ruleset: &Ruleset, handouts: &Handouts, list: ChoiceId, held: &[Value]) -> Self {
        let lost = handouts.lost().filter_map(|thing| thing.entry_of(list));
        let mut provenance = Self { bought: held.iter().chain(lost).cloned().collect(), ..Self::default() };
        for given in handouts.given().filter_map(|thing| thing.entry_of(list)) {
            let taken = ruleset.take_from(&mut provenance.bought, given);
            provenance.missing.extend(taken.short);
            for as_held in taken.entries {
                let as_given =
                    with_open_answers(ruleset, &ruleset.with_copies(given, ruleset.copies(&as_held)), &as_held);
                provenance.gifts.push(Gift { as_given, as_held });
            }
        }
        provenance
    }
}

/// A choice that a gift left open is part of the gift, however it is answered later.
fn with_open_answers(ruleset: &Ruleset, given: &Value, held: &Value) -> Value {
    let Some(option) = given.option() else { return given.clone() };
    let answer = |(at, choice): (usize, ChoiceId)| {
        let is_open = ruleset[choice].is_required() || ruleset[choice].grant.is_some();
        if is_open { given.answer(at).completed(held.answer(at)) } else { given.answer(at).clone() }
    };
    Pick::with(option, ruleset.answered(option).enumerate().map(answer).collect()).into()
}

/// A budget's total and what is spent of it, in play.
#[cold]
pub(super) fn figures(
    evaluator: &Evaluator<'_>,
    handouts: &Handouts,
    id: ValueId,
    formulas: &[Formula],
    frame: &Frame<'_>,
) -> [Value; 2] {
    let account = Account::Budget(id);
    let total = evaluator.evaluate(&formulas[0], frame);
    let paid = paid(evaluator, handouts, id, &formulas[1], frame);
    [
        tallied(evaluator, total, Arithmetic::Add, handouts.gained(), account),
        tallied(evaluator, paid, Arithmetic::Add, handouts.spent(), account),
    ]
}

/// Whether gifts to a list are left out of a budget, and losses from it kept in.
pub(super) fn is_paid_from(ruleset: &Ruleset, list: ChoiceId, budget: ValueId) -> bool {
    ruleset[budget].budget.as_ref().is_some_and(|budget| !budget.is_capacity && budget.spenders.contains(list))
}

fn paid(evaluator: &Evaluator<'_>, handouts: &Handouts, id: ValueId, spent: &Formula, frame: &Frame<'_>) -> Value {
    let ruleset = evaluator.ruleset;
    let mut lists = Vec::new();
    for list in ruleset.choice_ids().filter(|&list| is_paid_from(ruleset, list, id)) {
        let things = handouts.given().chain(handouts.lost()).filter_map(|thing| thing.entry_of(list)).count();
        if things == 0 {
            continue;
        }
        let scratch = Scratch::default();
        let held = reading::read(evaluator, list, frame, &scratch);
        if !held.is_there() || !evaluator.meter.spend((things * (things + held.parts()) / 16) as u64, &spent.span) {
            return Value::Unknown;
        }
        lists.push((list, Provenance::of(ruleset, handouts, list, held.items())));
    }
    if lists.is_empty() {
        return evaluator.evaluate(spent, frame);
    }
    let mut buyer = evaluator.fork();
    buyer.handouts = Some(Arc::new(without_things(handouts)));
    let mut spent_with = |shape: fn(&Gift) -> Option<&Value>| {
        for (list, provenance) in &lists {
            let entries = provenance.bought.iter().chain(provenance.gifts.iter().filter_map(shape));
            buyer.decide(*list, entries.cloned().collect());
        }
        let figure = buyer.evaluate(spent, frame);
        for (fault, _) in buyer.faults.take() {
            evaluator.fault(fault, frame);
        }
        figure.number()
    };
    let bought = spent_with(|_| None);
    if lists.iter().flat_map(|(_, provenance)| &provenance.gifts).all(|gift| gift.as_given == gift.as_held) {
        return bought.map_or(Value::Unknown, Value::from);
    }
    let as_held = spent_with(|gift| Some(&gift.as_held));
    let as_given = spent_with(|gift| Some(&gift.as_given));
    with_additions(bought, as_held, as_given).map_or(Value::Unknown, Value::from)
}

/// What has been added to a gift is paid for. What has been taken from one brings nothing back.
fn with_additions(bought: Option<Number>, as_held: Option<Number>, as_given: Option<Number>) -> Option<Number> {
    bought?.plus(as_held?.minus(as_given?).ok()?.max(Number::ZERO)).ok()
}

fn without_things(handouts: &Handouts) -> Handouts {
    let mut handouts = handouts.clone();
    for entry in &mut handouts.log {
        entry.given.clear();
        entry.lost.clear();
    }
    handouts
}
