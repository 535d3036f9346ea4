//! From documents to a checked ruleset.

pub(crate) mod answers;
pub(crate) mod check;
mod checklist;
mod dependencies;
mod dice;
mod draft;
mod graph;
mod history;
mod load;
mod log;
mod loops;
mod nesting;
mod order;
mod schedule;
mod sequels;
mod supplies;

pub(crate) use dependencies::Statics;
pub(crate) use draft::Draft;
pub(crate) use log::Log;
pub(crate) use log::{CURSOR, Mention};

use crate::{
    diagnostic::Error,
    model::Ruleset,
    sources::{self, Files, Request},
};

impl Ruleset {
    /// Loads a shipped ruleset by its id, or a folder or file by its path.
    ///
    /// # Errors
    /// With every independent mistake in the files.
    pub fn load(name: &str) -> Result<Self, Error> {
        Self::load_with(name, &[] as &[&str])
    }

    /// Loads a ruleset and applies overlays in order. Each is a shipped id or a path.
    ///
    /// # Errors
    /// With every independent mistake in the files.
    pub fn load_with(name: &str, overlays: &[impl AsRef<str>]) -> Result<Self, Error> {
        Self::load_from(&Files::disk(), name, overlays)
    }

    /// As [`Ruleset::load_with`], with every path looked up in `files`.
    ///
    /// # Errors
    /// With every independent mistake in the files.
    pub fn load_from(files: &Files, name: &str, overlays: &[impl AsRef<str>]) -> Result<Self, Error> {
        Self::load_requests(&Request::followed_by(&[Request::typed(name)], overlays), files)
    }

    /// The first request is the ruleset, and the rest are overlays.
    pub(crate) fn load_requests(requests: &[Request], files: &Files) -> Result<Self, Error> {
        let mut log = Log::default();
        Draft::read(requests, files, &mut log).finish(log)
    }

    /// The ids of the shipped rulesets and overlays.
    pub fn shipped() -> Vec<&'static str> {
        sources::shipped_ids()
    }
}
