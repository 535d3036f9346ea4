//! Writing files. A file appears whole or not at all, and replaces another only when told to.

use super::interrupt;
use crate::{
    Character, Files,
    diagnostic::{Code, Diagnostic, Error},
    sources::{canonical, folder_of},
};
use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

/// What may be at a path that is written to.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Replace {
    Nothing,
    Anything,
    /// Only a file that still has this text.
    Text(String),
}

impl Replace {
    pub fn if_forced(force: bool) -> Self {
        if force { Self::Anything } else { Self::Nothing }
    }
}

/// A file being written. If it is dropped unfinished, nothing has changed.
pub(super) struct Draft {
    path: PathBuf,
    replace: Replace,
    file: BufWriter<NamedTempFile>,
}

pub(super) fn failed(path: &Path, error: &io::Error) -> Diagnostic {
    let reason = error.to_string();
    let reason = reason.split(" at path ").next().unwrap_or_default();
    Diagnostic::new(Code::WriteFailed, format!("cannot write `{}`: {reason}", path.display()))
        .help("nothing was changed; check that the folder exists, has room, and may be written to")
}

pub(super) fn exists(path: &Path) -> Diagnostic {
    Diagnostic::new(Code::FileExists, format!("`{}` already exists", path.display()))
        .help("choose another name, or add `--force` to replace it")
}

/// An empty file beside the one that it will become, with that one's permissions.
fn temporary_for(path: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut unfinished = interrupt::unfinished();
    // Through a link, it is the linked file that is replaced.
    let file = builder.tempfile_in(folder_of(&canonical(path)))?;
    unfinished.insert(file.path().into());
    match path.metadata() {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not an ordinary file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => file.as_file().set_permissions(old.permissions())?,
        Err(_) => {}
    }
    Ok(file)
}

impl Draft {
    pub fn new(path: &Path, replace: Replace) -> Result<Self, Diagnostic> {
        if replace == Replace::Nothing && path.symlink_metadata().is_ok() {
            return Err(exists(path));
        }
        let file = temporary_for(path).map_err(|error| failed(path, &error))?;
        Ok(Self { path: path.into(), replace, file: BufWriter::new(file) })
    }

    pub fn write(&mut self, contents: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
        self.file.write_all(contents.as_ref()).map_err(|error| failed(&self.path, &error))
    }

    pub fn finish(self) -> Result<PathBuf, Diagnostic> {
        let Self { path, replace, file } = self;
        let cannot = |error: io::Error| failed(&path, &error);
        let file = file.into_inner().map_err(|error| cannot(error.into_error()))?;
        file.as_file().sync_all().map_err(cannot)?;
        let real = canonical(&path);
        let _turn = match &replace {
            Replace::Text(expected) => take_turn(&path, expected)?,
            Replace::Nothing | Replace::Anything => None,
        };
        let mut unfinished = interrupt::unfinished();
        unfinished.remove(file.path());
        let placed = if replace == Replace::Nothing { file.persist_noclobber(&path) } else { file.persist(real) };
        placed.map_err(|error| cannot(error.error))?;
        Ok(path)
    }
}

/// While the result is held, other edits in the folder wait. A file cannot be locked, since it is about to be another one.
pub(super) fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// Locks a file's folder, and checks that the file has not changed.
fn take_turn(path: &Path, expected: &str) -> Result<Option<File>, Diagnostic> {
    let lock = lock(folder_of(&canonical(path)));
    if Files::disk().read(path)?.text != expected {
        let message = format!("`{}` was changed by something else during this edit", path.display());
        return Err(Diagnostic::new(Code::WriteFailed, message)
            .help("that change is kept, and this one was not saved; make it again"));
    }
    Ok(lock)
}

pub(super) fn save(path: &Path, text: &str, replace: Replace) -> Result<(), Diagnostic> {
    let mut draft = Draft::new(path, replace)?;
    draft.write(text)?;
    draft.finish().map(drop)
}

/// The text of a character's file, if it is saved at a path. A file that would not load again is refused.
pub(super) fn text_at(path: &Path, character: &Character<'_>) -> Result<String, Error> {
    let text = character.to_toml(Files::disk().home_of(path));
    character.read_back(&text)?;
    Ok(text)
}
