//! Where text comes from (memory, the disk, or what is shipped), and merging overlays into one document.

mod additions;
mod declared;
mod disk;
mod files;
mod layer;
mod layers;
mod merge;
mod own;
mod request;
mod shipped;
mod spreadsheets;
mod survey;

pub(crate) use additions::RELEASE;
#[cfg(feature = "cli")]
pub(crate) use disk::canonical;
pub use files::Files;
pub(crate) use files::{Content, Entry};
pub(crate) use layers::{Credit, Merged, gather};
pub(crate) use merge::{Edits, Renames, join, overlay, with_copies};
pub(crate) use request::{Location, Request};
pub(crate) use shipped::{BUILT_IN, shipped_files, shipped_games, shipped_id, shipped_ids, shipped_spreadsheets};
pub use shipped::{Header, shipped_headers};
pub(crate) use spreadsheets::id_from;
pub(crate) use survey::Survey;

use crate::syntax::document;
use std::path::Path;

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub(crate) fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether a file is a character, not rules.
pub(crate) fn is_character(root: &document::Node) -> bool {
    root.get("ruleset")
        .map_or(root.get("choices").is_some() && root.get("choice").is_none(), |ruleset| ruleset.as_table().is_none())
}
