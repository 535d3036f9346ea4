//! As much of a ruleset as could be read, mistakes and all.

use super::{Log, load};
use crate::{
    diagnostic::{Diagnostic, Error},
    model::{Rulebook, Ruleset, Schedule},
    sources::{self, Files, Merged, Request},
};

/// Editors ask a draft about names. It cannot be evaluated: [`Draft::finish`] is the only way to a [`Ruleset`].
#[derive(Default)]
pub(crate) struct Draft {
    pub book: Rulebook,
    /// Absent if a limit stopped the checking.
    pub(super) schedule: Option<Schedule>,
    pub(super) unused: Vec<Diagnostic>,
}

impl Draft {
    /// The first request is the ruleset, and the rest are overlays.
    pub fn read(requests: &[Request], files: &Files, log: &mut Log) -> Self {
        sources::gather(requests, files, log).map(|merged| Self::of(merged, log)).unwrap_or_default()
    }

    pub fn of(merged: Merged, log: &mut Log) -> Self {
        load::load(merged, log)
    }

    /// The ruleset, if the log of its reading holds no error.
    pub fn finish(self, log: Log) -> Result<Ruleset, Error> {
        self.finish_or_keep(log).map_err(|(_, error)| error)
    }

    /// As [`Self::finish`], but the errors come with what could be read.
    pub fn finish_or_keep(self, log: Log) -> Result<Ruleset, (Box<Rulebook>, Error)> {
        let diagnostics = log.finish();
        match self.schedule {
            Some(schedule) if !diagnostics.iter().any(Diagnostic::is_error) => {
                Ok(Ruleset { book: self.book, schedule, warnings: diagnostics, unused: self.unused })
            }
            _ => Err((self.book.into(), Error(diagnostics))),
        }
    }
}
