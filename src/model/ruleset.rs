//! A rulebook that has passed every check.

use super::{OptionId, Rulebook, Schedule, ValueId};
use crate::diagnostic::Diagnostic;
use std::ops::Deref;

/// A game's rules with any overlays applied, checked and ready to evaluate.
#[derive(Debug, Default)]
pub struct Ruleset {
    pub(crate) book: Rulebook,
    pub(crate) schedule: Schedule,
    pub(crate) warnings: Vec<Diagnostic>,
    /// Definitions that nothing uses. Only `check` mentions them.
    pub(crate) unused: Vec<Diagnostic>,
}

#[doc(hidden)]
impl Deref for Ruleset {
    type Target = Rulebook;

    #[inline]
    fn deref(&self) -> &Rulebook {
        &self.book
    }
}

impl Ruleset {
    /// Where an evaluation keeps a value, or one member of a family over a kind.
    #[inline]
    pub(crate) fn slot(&self, value: ValueId, member: Option<OptionId>) -> usize {
        let (whole, first) = self.schedule.slots.of_value[value.index()];
        whole + member.map_or(0, |member| 1 + member.index() - first.index())
    }

    /// The id, such as `old-school`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name to show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What loading found that did not stop it, such as two overlays that clash.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
