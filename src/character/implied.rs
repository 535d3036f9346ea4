//! Answers that follow from the other answers, and so need not be given.

use super::Character;
use crate::{evaluate::Frame, model::Value, number::Rounding};

impl Character<'_> {
    /// Writes down the `implied` answer of each choice that is left out, unless its default says the same.
    pub(super) fn add_implied(&mut self) {
        let ruleset = self.ruleset;
        for &id in &ruleset.schedule.order {
            let choice = &ruleset[id];
            let Some(implied) = &choice.rules.implied else { continue };
            if !self.decisions[id.index()].is_none() {
                continue;
            }
            let evaluator = self.evaluator();
            if evaluator.holds(choice.rules.when.as_ref(), &Frame::TOP) != Some(true) {
                continue;
            }
            let answer = match evaluator.evaluate(implied, &Frame::TOP.quiet()) {
                // The answers inside an option belong to the choice that it came from.
                Value::Option(pick) => pick.option.into(),
                number if !choice.fractions => number.rounded(Rounding::Down),
                other => other,
            };
            if answer.is_there() && *evaluator.choice(id) != answer {
                self.decisions[id.index()] = answer;
            }
        }
    }
}
