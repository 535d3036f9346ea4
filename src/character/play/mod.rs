//! A character in play: its log, its bonuses, its own options, its companions, and what a lower level sets aside.

pub(super) mod aside;
pub(super) mod carry;
mod companion;
mod file_edits;
mod levelling;
mod menu;
mod names;
pub(crate) mod once;
mod put_aside;
mod read;
mod record;
mod take_back;
mod view;
pub(crate) mod warnings;
mod write;

pub(crate) use companion::{Companion, visit_companions};
pub use file_edits::{FileEdit, changed_file, rules_key};
pub use menu::{GiftList, Named, PlayMenu};
pub use names::KEEPSAKE;
pub use record::Event;
pub use take_back::Recorded;
pub use view::{AsideLine, Balance, BonusLine, CompanionLine, InPlay, LogLine, OwnLine};

use super::Character;
use crate::evaluate::handouts::{Bonus, Handouts, LogEntry};
use std::sync::Arc;

impl Character<'_> {
    pub(super) fn log(&self) -> &[LogEntry] {
        self.handouts.as_ref().map_or(&[], |handouts| &handouts.log)
    }

    pub(super) fn bonuses(&self) -> &[Bonus] {
        self.handouts.as_ref().map_or(&[], |handouts| &handouts.bonuses)
    }

    fn handouts_mut(&mut self) -> &mut Handouts {
        Arc::make_mut(self.handouts.get_or_insert_default())
    }

    /// Whether it has anything beyond its choices and waivers.
    pub(crate) fn is_in_play(&self) -> bool {
        self.handouts.is_some() || !self.aside.is_empty() || !self.companions.is_empty() || self.ruleset.own.is_some()
    }
}
