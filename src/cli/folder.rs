//! The folder that `serve` keeps the app's files in.

use super::storage::{self, Draft, Replace};
use crate::{
    diagnostic::Diagnostic,
    sources::{Files, canonical, folder_of},
    web::{Change, Store},
};
use std::{collections::BTreeSet, path::PathBuf};

/// The working folder and some named targets. Nothing else can be read or written.
pub(super) struct Folder(Files);

impl Folder {
    pub fn with_targets(targets: &[PathBuf]) -> Self {
        Self(Files::disk().within(targets.iter().cloned().chain([PathBuf::new()])))
    }

    /// The new contents, written beside their file and ready to take its place.
    fn draft(&self, change: &Change) -> Result<Option<Draft>, Diagnostic> {
        let path = &change.path;
        self.0.check_reach(path)?;
        let Some(contents) = &change.after else { return Ok(None) };
        std::fs::create_dir_all(folder_of(path)).map_err(|error| storage::failed(path, &error))?;
        let mut draft = Draft::new(path, Replace::Anything)?;
        draft.write(contents)?;
        Ok(Some(draft))
    }
}

impl Store for Folder {
    fn files(&self) -> Files {
        self.0.clone()
    }

    fn save(&self, changes: &[Change]) -> Result<(), Diagnostic> {
        let drafts: Vec<_> = changes.iter().map(|change| self.draft(change)).collect::<Result<_, _>>()?;
        let folders: BTreeSet<_> =
            changes.iter().map(|change| folder_of(&canonical(&change.path)).to_owned()).collect();
        let _turns: Vec<_> = folders.iter().map(|folder| storage::lock(folder)).collect();
        for change in changes {
            change.check(&self.0)?;
        }
        for (Change { path, .. }, draft) in changes.iter().zip(drafts) {
            match draft {
                Some(draft) => drop(draft.finish()?),
                None => std::fs::remove_file(path).map_err(|error| storage::failed(path, &error))?,
            }
        }
        Ok(())
    }
}
