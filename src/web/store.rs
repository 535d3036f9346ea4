//! Where the app's files are kept.

use super::locked;
use crate::{
    diagnostic::{Code, Diagnostic},
    sources::Files,
};
use std::{path::PathBuf, sync::Mutex};

/// One file, before and after. `None` is no file.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

pub trait Store: Send + Sync {
    /// All that may be read.
    fn files(&self) -> Files;

    /// Makes the changes, unless one of them fails [`Change::check`].
    fn save(&self, changes: &[Change]) -> Result<(), Diagnostic>;
}

impl Change {
    /// Fails if the file is no longer as it was when the change was worked out.
    pub fn check(&self, files: &Files) -> Result<(), Diagnostic> {
        if files.contents(&self.path) == self.before {
            return Ok(());
        }
        let message = format!("`{}` was changed by something else", self.path.display());
        Err(Diagnostic::new(Code::WriteFailed, message).help("that change is kept, and this one was not saved"))
    }

    pub(super) fn reversed(&self) -> Self {
        Self { path: self.path.clone(), before: self.after.clone(), after: self.before.clone() }
    }
}

/// Files in memory. The host takes the changes, and keeps them somewhere that lasts.
#[derive(Debug)]
pub struct Memory {
    files: Mutex<Files>,
    saved: Mutex<Vec<Change>>,
}

impl Default for Memory {
    fn default() -> Self {
        Self { files: Mutex::new(Files::memory()), saved: Mutex::default() }
    }
}

impl Memory {
    /// Takes in a change that was made elsewhere.
    pub fn put(&self, path: impl AsRef<std::path::Path>, contents: Option<&[u8]>) {
        let mut files = locked(&self.files);
        match contents {
            Some(contents) => files.insert(path, contents),
            None => files.remove(path),
        }
    }

    /// What the app has saved since this was last asked.
    pub fn take_saved(&self) -> Vec<Change> {
        std::mem::take(&mut locked(&self.saved))
    }
}

impl Store for Memory {
    fn files(&self) -> Files {
        locked(&self.files).clone()
    }

    fn save(&self, changes: &[Change]) -> Result<(), Diagnostic> {
        let mut saved = locked(&self.saved);
        for change in changes {
            change.check(&self.files())?;
        }
        for change in changes {
            self.put(&change.path, change.after.as_deref());
            saved.push(change.clone());
        }
        Ok(())
    }
}
