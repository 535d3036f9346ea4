//! What front ends are built from, beside the public API. It is not promised, and may change in any release.

pub use crate::{
    character::{
        Edit, Setting, character_files,
        play::{
            AsideLine, Balance, BonusLine, CompanionLine, Event, FileEdit, GiftList, InPlay, KEEPSAKE, LogLine, Named,
            OwnLine, PlayMenu, Recorded, changed_file, rules_key,
        },
    },
    diagnostic::Hint,
    generate::{
        interview::{Action, Agenda, Interview, Menu, MenuEntry, Notice},
        revision::{Rejection, Revision},
    },
    odds::Sampling,
    print::{
        book::Book,
        changes::{Carried, CharacterChanges, Converted, change_lines},
        columns::{hanging, table},
        companions::Companions,
        html::{STYLES, environment},
        odds::{OddsTable, SpreadReport},
        overview::Party,
        party::{Medium, Printer},
        starter::{CannotStart, NewFile, Starter},
    },
    review::{
        diff::{Change, Difference, Fate, differences},
        findings::{Findings, TestOutcome, run_tests},
        listing::{Fact, Group, Listing, Overview, Shown, listings},
    },
    sources::{Header, shipped_headers},
    web::{App, Change as FileChange, Document, Game, Host, Memory, Publication, Reply, Request, Store},
};

use crate::{character::Character, diagnostic::Diagnostic, print::step_summary};

/// Starts asking for a character's choices. The seed decides every roll.
pub fn interview(character: Character<'_>, agenda: Agenda, seed: u64) -> Interview<'_> {
    Interview::new(character, agenda, seed, |character, step| step_summary(character.evaluator(), step))
}

/// What a diagnostic's help means, if a front end may want to word that in its own way.
pub fn hint(diagnostic: &Diagnostic) -> Option<&Hint> {
    diagnostic.hinted()
}
