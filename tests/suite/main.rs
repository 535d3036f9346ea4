//! The test suite, with a file for each feature.
#![expect(clippy::disallowed_methods, reason = "the tests use real files")]

mod advancement;
mod advice;
mod api;
mod commands;
mod convert;
mod defaults;
mod diagnostics;
mod dice;
mod dice_elsewhere;
mod docs;
mod edit;
mod exactness;
mod explain;
mod fifth_edition;
mod files;
mod finding;
mod formats;
mod generate;
mod generated;
mod heritage;
mod history;
mod hostile;
mod interview;
mod keepers;
mod keeping;
mod language;
mod loading;
mod lsp;
mod memory;
mod newcomers;
mod odds;
mod old_school;
mod overlays;
#[cfg(unix)]
mod prompts;
mod properties;
mod reports;
mod roll_tables;
mod saying_once;
mod slips;
mod spreadsheets;
mod support;
mod table_changes;
mod verdicts;
