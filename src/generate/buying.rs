//! Filling a family of numbers that a budget pays for, as in point-buy.

use super::{
    draw,
    pieces::{Filler, Manner},
};
use crate::{
    diagnostic::Fault,
    evaluate::{Spot, walk},
    model::{Key, Path, Value},
    number::Number,
};

/// A number that may be raised.
#[derive(Clone, Copy)]
struct Purchase {
    member: usize,
    /// Uneven weights make strengths and weaknesses, where even ones would make every number alike.
    weight: f64,
    /// What `random.from` gives for it.
    goal: Option<Number>,
}

struct Start {
    /// The number of each member.
    numbers: Vec<Value>,
    /// Those that are not given.
    purchases: Vec<Purchase>,
}

impl Filler<'_, '_> {
    /// Numbers that a budget pays for start at their lowest. They are raised to what `random.from` gives, and then at
    /// random, while the budget lasts. Says whether these are such.
    pub fn buy_numbers(&mut self, path: &Path) -> Result<bool, Fault> {
        let evaluator = &self.search.evaluator;
        let is_paid = self.ruleset.budgets_of(self.root).any(|budget| !evaluator.value(budget, None).is_none());
        if !is_paid || self.ruleset[self.root].shape.has_entries() || self.manner == Manner::Careless {
            return Ok(false);
        }
        let Some(Start { mut numbers, purchases }) = self.lowest_numbers()? else { return Ok(false) };
        self.search.evaluator.decide(self.root, self.ruleset.by_member(self.root, numbers.iter().cloned()));
        self.measure();
        self.raise(path, &mut numbers, &purchases, |purchase, number| Some(number) < purchase.goal)?;
        self.raise(path, &mut numbers, &purchases, |_, _| true)?;
        Ok(true)
    }

    /// Nothing, if a member has no lowest number.
    fn lowest_numbers(&mut self) -> Result<Option<Start>, Fault> {
        let evaluator = &self.search.evaluator;
        let spot = Spot::top(evaluator, self.root);
        let rules = &spot.choice.rules;
        let mut numbers = Vec::new();
        let mut purchases = Vec::new();
        for (at, member) in walk::members_or_one(evaluator, rules.each.as_ref(), &spot.frame).iter().enumerate() {
            let member = spot.member(at, member);
            if evaluator.holds(rules.member_when.as_ref(), &member.frame) != Some(true) {
                numbers.push(member.given.clone());
                continue;
            }
            let Value::Range(range) = evaluator.given(rules.range.as_ref(), &member.frame) else { return Ok(None) };
            if !range.lowest().is_finite() {
                return Ok(None);
            }
            numbers.push(member.given.number().unwrap_or(range.lowest()).into());
            let weight = f64::from(1 << self.random.below(4));
            if member.given.is_none() {
                let is_guided = evaluator.given(rules.random.from.as_ref(), &member.frame).is_there();
                let goal = if is_guided { draw::candidates(evaluator, &member)?.next(self.random)? } else { None };
                purchases.push(Purchase { member: at, weight, goal: goal.and_then(|goal| goal.number()) });
            }
        }
        Ok(Some(Start { numbers, purchases }))
    }

    /// Raises one number after another by 1, each for as long as that is wanted and allowed.
    fn raise(
        &mut self,
        path: &Path,
        numbers: &mut [Value],
        purchases: &[Purchase],
        wants_more: impl Fn(&Purchase, Number) -> bool,
    ) -> Result<(), Fault> {
        let number = |numbers: &[Value], purchase: &Purchase| numbers[purchase.member].number().unwrap_or(Number::ZERO);
        let wanting = purchases.iter().filter(|purchase| wants_more(purchase, number(numbers, purchase)));
        let mut rising: Vec<_> = wanting.map(|purchase| (purchase, purchase.weight)).collect();
        while let Some(purchase) = self.random.take(&mut rising) {
            let raised = number(numbers, purchase).plus(Number::ONE)?;
            if !self.try_answer(&path.then(Key::Position(purchase.member)), raised.into())? {
                continue;
            }
            numbers[purchase.member] = raised.into();
            if wants_more(purchase, raised) {
                rising.push((purchase, purchase.weight));
            }
        }
        Ok(())
    }
}
