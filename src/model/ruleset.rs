//! A rulebook that has passed every check.

use super::{OptionId, Rulebook, Schedule, ValueId, ValueSlots};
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
        debug_assert!(member.is_none_or(|member| self.has_member(value, member)));
        let ValueSlots { whole, members } = &self.schedule.slots.of_value[value.index()];
        whole + member.map_or(0, |member| 1 + member.index() - members.start as usize)
    }

    /// Whether an option is a member of a family over a kind. Types do not settle that: in `item is arm and attack[item]`,
    /// a message works out the second part whatever the first says.
    #[inline]
    pub(crate) fn has_member(&self, family: ValueId, option: OptionId) -> bool {
        self.schedule.slots.of_value[family.index()].members.contains(&option.0)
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
