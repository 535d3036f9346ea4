//! Entries of a list that stand for several of their option, such as five torches.

use super::{Pick, Rulebook, Value};
use crate::number::Number;

/// What came out of a list.
pub(crate) struct Taken {
    pub entries: Vec<Value>,
    /// As much of what was wanted as the list did not hold.
    pub short: Option<Value>,
}

/// Where an option keeps its number of copies.
struct Counter {
    position: usize,
    default: Number,
}

impl Rulebook {
    fn counter(&self, entry: &Value) -> Option<Counter> {
        let mut choices = self.parameters(entry.option()?).enumerate();
        let (position, choice) = choices.find(|&(_, choice)| self[choice].counts_copies)?;
        let default = self[choice].rules.default.as_ref().and_then(|default| default.as_constant()?.number());
        Some(Counter { position, default: default.unwrap_or(Number::ONE) })
    }

    /// How many of its option an entry stands for.
    pub(crate) fn copies(&self, entry: &Value) -> Number {
        self.counter(entry).map_or(Number::ONE, |own| entry.answer(own.position).number().unwrap_or(own.default))
    }

    /// An entry that stands for this many, if its option has a number of copies.
    pub(crate) fn with_copies(&self, entry: &Value, copies: Number) -> Value {
        let Some((option, counter)) = entry.option().zip(self.counter(entry)) else { return entry.clone() };
        let has_default = self.parameters(option).nth(counter.position).is_some_and(|own| !self[own].is_required());
        let count = if has_default && copies == counter.default { Value::None } else { copies.into() };
        let answer = |at| if at == counter.position { count.clone() } else { entry.answer(at).clone() };
        Pick::with(option, (0..self.answered(option).count()).map(answer).collect()).into()
    }

    /// Whether two entries differ in nothing but their number of copies.
    fn are_alike(&self, a: &Value, b: &Value) -> bool {
        a.option() == b.option() && self.with_copies(a, Number::ONE) == self.with_copies(b, Number::ONE)
    }

    /// The last entry that is the same as one that is wanted, or else the last that is most like it.
    fn closest(&self, entries: &[Value], wanted: &Value) -> Option<usize> {
        let last = |test: &dyn Fn(&Value) -> bool| {
            entries.iter().rposition(|entry| entry.equals(wanted) == Some(true) && test(entry))
        };
        last(&|entry| entry == wanted)
            .or_else(|| last(&|entry| self.are_alike(entry, wanted)))
            .or_else(|| last(&|entry| self.with_copies(entry, self.copies(wanted)).keeps(wanted)))
            .or_else(|| last(&|_| true))
    }

    /// Takes as many copies out of a list as `wanted` stands for, splitting an entry if need be.
    pub(crate) fn take_from(&self, entries: &mut Vec<Value>, wanted: &Value) -> Taken {
        let mut taken = Vec::new();
        let mut left = self.copies(wanted);
        while let Some(at) = self.closest(entries, wanted) {
            let held = self.copies(&entries[at]);
            if held > left {
                taken.push(self.with_copies(&entries[at], left));
                entries[at] = self.with_copies(&entries[at], held.minus(left).unwrap_or(held));
            } else {
                taken.push(entries.remove(at));
            }
            left = left.minus(held).unwrap_or(Number::ZERO);
            if left <= Number::ZERO {
                return Taken { entries: taken, short: None };
            }
        }
        Taken { entries: taken, short: Some(self.with_copies(wanted, left)) }
    }

    /// Puts an entry into a list. It joins one that is alike, if its option has a number of copies.
    pub(crate) fn put_into(&self, entries: &mut Vec<Value>, entry: &Value) {
        if self.counter(entry).is_some()
            && let Some(stack) = entries.iter_mut().rfind(|held| self.are_alike(held, entry))
            && let Ok(copies) = self.copies(stack).plus(self.copies(entry))
        {
            *stack = self.with_copies(stack, copies);
        } else {
            entries.push(entry.clone());
        }
    }

    /// An entry as the log shows it.
    pub(crate) fn show_stack(&self, entry: &Value) -> String {
        match self.copies(entry) {
            Number::ONE => self.show(entry),
            copies => format!("{} × {copies}", self.show(&self.with_copies(entry, Number::ONE))),
        }
    }
}
