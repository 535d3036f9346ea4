//! Whether a character is legal. This is the one place that says.

use super::{Evaluator, Failure, Findings, Open, Wanted, checks, open};
use crate::{
    diagnostic::{Code, Fault},
    model::{ChoiceSet, Gravity},
};
use std::fmt;

/// Whether a character may be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Everything is decided, and no rule is broken.
    Legal,
    /// No rule is broken so far, but something is still to be decided.
    Incomplete,
    /// A rule is broken.
    Illegal,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Legal => "legal",
            Self::Incomplete => "incomplete",
            Self::Illegal => "illegal",
        })
    }
}

pub(crate) struct Verdict {
    pub status: Status,
    /// The checks that fail, warnings included.
    pub failures: Vec<Failure>,
    /// What went wrong inside formulas, each with the choices that led to it.
    pub faults: Vec<(Fault, ChoiceSet)>,
    pub open: Vec<Open>,
}

impl Verdict {
    /// Works out every value and runs every check. The evaluator must be clean.
    pub fn reach(evaluator: &Evaluator<'_>) -> Self {
        for value in evaluator.ruleset.value_ids() {
            evaluator.value(value, None);
        }
        for choice in evaluator.ruleset.choice_ids() {
            evaluator.choice(choice);
        }
        let open = open::all(evaluator);
        let findings = Self::findings(evaluator);
        let errors = findings.failures.iter().filter(|failure| failure.diagnostic.is_error());
        // A look-up on a figure that a rule has refused is an echo of that refusal.
        let refused: ChoiceSet = errors.clone().flat_map(|failure| &failure.places).map(|path| path.choice).collect();
        let mut faults = evaluator.take_faults();
        faults.retain(|(fault, reads)| fault.kind() == Code::Limit || !reads.meets(&refused));
        let status = if errors.count() > 0 || !faults.is_empty() {
            Status::Illegal
        } else if findings.is_undecided || !open.is_empty() {
            Status::Incomplete
        } else {
            Status::Legal
        };
        Self { status, failures: findings.failures, faults, open }
    }

    /// Every check, with messages. A warning that cannot be decided leaves nothing undecided.
    pub fn findings(evaluator: &Evaluator<'_>) -> Findings {
        let mut all = Findings::new(Wanted::Words);
        for scheduled in &evaluator.ruleset.schedule.checks {
            let mut own = Findings::new(Wanted::Words);
            checks::unless_passed(evaluator, scheduled, &mut own);
            all.is_undecided |= own.is_undecided && scheduled.gravity == Gravity::Illegal;
            all.failures.append(&mut own.failures);
        }
        all
    }
}
