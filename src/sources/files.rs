//! Files held in memory, in front of the disk or of nothing.

use super::{disk, folder_of, is_character, is_toml};
use crate::{
    diagnostic::{Code, Diagnostic, Report, Source, Span, words},
    syntax::{document, spreadsheet::is_csv},
};
use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    io,
    path::{Component, Path, PathBuf},
    sync::{Arc, mpsc::Sender},
};

/// Where rule files and character files are read from. The shipped rulesets are there in every case.
///
/// ```
/// use rulesmith::{CharacterFile, Files};
///
/// let mut files = Files::memory();
/// files.insert("rules/game.toml", "[ruleset]\n[choice.might]\ntype = 'number'");
/// files.insert("party/ash.toml", "ruleset = '../rules'\nchoices.might = 3");
///
/// let file = CharacterFile::open_from(&files, "party/ash.toml")?;
/// let ruleset = file.load_ruleset()?;
/// assert_eq!(file.character(&ruleset)?.evaluate().value("might + 1")?, 4);
/// # Ok::<(), rulesmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Files {
    /// By canonical path.
    held: Arc<BTreeMap<PathBuf, Arc<[u8]>>>,
    pub(super) backing: Backing,
    /// Is told of every path that is looked for, found or not, so that it can be watched.
    pub(crate) listener: Option<Sender<PathBuf>>,
    /// If there are any, nothing can be read but these canonical paths and what is inside them.
    bounds: Arc<[PathBuf]>,
}

/// What lies behind the files that are held in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Backing {
    Disk,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    File,
    Folder,
}

/// What a file turns out to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Content {
    Character,
    Rules,
    /// It is empty, or cannot be read.
    Unclear,
}

impl Backing {
    pub(super) fn canonical(self, path: &Path) -> PathBuf {
        match self {
            Self::Disk => disk::canonical(path),
            Self::Nothing => without_dots(path),
        }
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

impl Files {
    /// The files on the disk.
    pub fn disk() -> Self {
        Self { backing: Backing::Disk, ..Self::memory() }
    }

    /// Only the files that are inserted. The disk is never touched.
    pub fn memory() -> Self {
        Self { held: Arc::default(), backing: Backing::Nothing, listener: None, bounds: Arc::default() }
    }

    /// Holds a file in memory, in place of any other at that path. Its folders need not exist.
    /// In front of the disk, this is how an editor gives its unsaved text. Nothing is written.
    pub fn insert(&mut self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.canonical(path.as_ref());
        Arc::make_mut(&mut self.held).insert(path, contents.as_ref().into());
    }

    /// Forgets a file that was inserted. Nothing on the disk is deleted.
    pub fn remove(&mut self, path: impl AsRef<Path>) {
        let path = self.canonical(path.as_ref());
        Arc::make_mut(&mut self.held).remove(&path);
    }

    /// The same files, as far as they really lie at or inside one of some paths.
    #[cfg(feature = "cli")]
    pub(crate) fn within(self, bounds: impl Iterator<Item = PathBuf>) -> Self {
        Self { bounds: bounds.map(|path| self.canonical(&path)).collect(), ..self }
    }

    /// Fails if a path leads out of bounds, by `..` or by a link.
    pub(crate) fn check_reach(&self, path: &Path) -> Result<(), Diagnostic> {
        if self.bounds.is_empty() {
            return Ok(());
        }
        let real = self.canonical(path);
        // A `..` is left only after a folder that does not exist, and could lead anywhere once it does.
        let is_plain = real.components().all(|part| part != Component::ParentDir);
        if is_plain && self.bounds.iter().any(|bound| real.starts_with(bound)) {
            return Ok(());
        }
        let error = Diagnostic::new(
            Code::Unreadable,
            format!("`{}` is outside the folder that Rulesmith was started in", path.display()),
        );
        Err(error.help("start Rulesmith in a folder that holds it, or name it when you start"))
    }

    /// The one true path of a file that need not exist.
    pub(crate) fn canonical(&self, path: &Path) -> PathBuf {
        self.backing.canonical(path)
    }

    /// The folder that paths written in a file start from. For a link, that is where the file really is.
    pub(crate) fn home_of(&self, file: &Path) -> PathBuf {
        let real = self.canonical(file);
        let is_linked = folder_of(&real) != self.canonical(folder_of(file));
        folder_of(if is_linked { &real } else { file }).into()
    }

    /// The name of a file or folder, without its extension.
    pub(crate) fn stem(&self, path: &Path) -> String {
        self.canonical(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The contents that were inserted at a path.
    pub(crate) fn held(&self, path: &Path) -> Option<&[u8]> {
        if self.held.is_empty() {
            return None;
        }
        self.held.get(&self.canonical(path)).map(|bytes| &**bytes)
    }

    /// The names directly in a folder that lead to something held.
    fn held_in(&self, folder: &Path) -> BTreeSet<OsString> {
        if self.held.is_empty() {
            return BTreeSet::new();
        }
        let folder = self.canonical(folder);
        let inside = self.held.range(folder.clone()..).map_while(|(path, _)| path.strip_prefix(&folder).ok());
        inside.filter_map(|rest| Path::new(rest.iter().next()?).file_name()).map(OsString::from).collect()
    }

    /// Does some work on these files, and also gives every path that it looked for.
    pub(crate) fn noting<T>(&self, work: impl FnOnce(&Self) -> T) -> (T, BTreeSet<PathBuf>) {
        let (listener, heard) = std::sync::mpsc::channel();
        let result = work(&Self { listener: Some(listener), ..self.clone() });
        (result, heard.try_iter().collect())
    }

    pub(super) fn announce(&self, path: &Path) {
        if let Some(listener) = &self.listener {
            drop(listener.send(path.into()));
        }
    }

    /// What is at a path, if anything.
    pub(crate) fn entry(&self, path: &Path) -> Option<Entry> {
        if self.held(path).is_some() {
            return Some(Entry::File);
        }
        if !self.held_in(path).is_empty() {
            return Some(Entry::Folder);
        }
        match self.backing {
            Backing::Disk if self.check_reach(path).is_ok() => disk::entry(path),
            Backing::Disk | Backing::Nothing => None,
        }
    }

    fn names_in(&self, folder: &Path) -> io::Result<BTreeSet<OsString>> {
        let mut names = self.held_in(folder);
        if self.backing == Backing::Disk && self.check_reach(folder).is_ok() {
            match disk::names_in(folder) {
                Ok(saved) => names.extend(saved),
                Err(error) if names.is_empty() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(names)
    }

    fn bytes(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        match (self.held(path), self.backing) {
            (Some(bytes), _) => Ok(bytes.into()),
            (None, Backing::Disk) => disk::read(path).map(Cow::from),
            (None, Backing::Nothing) if self.entry(path).is_some() => Err(io::Error::other("it is a folder")),
            (None, Backing::Nothing) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    /// A file's bytes, if it can be read.
    pub(crate) fn contents(&self, path: &Path) -> Option<Vec<u8>> {
        self.announce(path);
        self.check_reach(path).ok()?;
        self.bytes(path).ok().map(Cow::into_owned)
    }

    /// The names in a folder, without those of hidden files.
    pub(crate) fn names(&self, folder: &Path) -> Vec<OsString> {
        let names = self.names_in(folder).unwrap_or_default().into_iter();
        names.filter(|name| !name.to_string_lossy().starts_with('.')).collect()
    }

    /// Whether a new file could take this path. A link to somewhere out of bounds holds its name too.
    pub(crate) fn is_free(&self, path: &Path) -> bool {
        !self
            .names(folder_of(path))
            .iter()
            .any(|name| Some(name.to_ascii_lowercase()) == path.file_name().map(|own| own.to_ascii_lowercase()))
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        self.check_reach(path)?;
        let name = path.display().to_string();
        self.announce(path);
        match self.bytes(path) {
            Ok(bytes) => document::decode(name, Some(path.into()), &bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let error = Diagnostic::new(Code::NotFound, format!("cannot find the file `{name}`"));
                Err(match words::nearest(&name, self.neighbours(path, &name).iter().map(String::as_str)) {
                    Some(near) => error.did_you_mean(near),
                    None => error.help("check the path; one with spaces in it goes in quotes"),
                })
            }
            Err(error) => Err(unreadable(path, &error)),
        }
    }

    pub(crate) fn content(&self, path: &Path) -> Content {
        match self.read(path).and_then(|source| document::parse(&source, 0)) {
            Ok(root) if is_character(&root) => Content::Character,
            Ok(root) if root.entries().next().is_some() => Content::Rules,
            _ => Content::Unclear,
        }
    }

    /// What is beside a path that does not exist, written as `typed` was.
    pub(super) fn neighbours(&self, path: &Path, typed: &str) -> Vec<String> {
        let names = self.names_in(folder_of(path)).unwrap_or_default().into_iter().take(1_000);
        names.map(|name| Path::new(typed).with_file_name(name).to_string_lossy().into_owned()).collect()
    }

    /// The CSV files directly in a folder, without hidden files and those that spreadsheet programs keep for themselves.
    pub(super) fn spreadsheets(&self, folder: &Path) -> Vec<PathBuf> {
        let names = self.names_in(folder).unwrap_or_default().into_iter();
        let shown = names.filter(|name| !name.to_string_lossy().starts_with(['.', '#', '~']));
        shown
            .map(|name| folder.join(name))
            .filter(|path| is_csv(path) && self.entry(path) == Some(Entry::File))
            .collect()
    }

    /// The `.toml` files directly in a folder, by name. Files that were probably meant to be such get a warning.
    pub(crate) fn toml_files(&self, folder: &Path, report: &mut Report) -> Vec<PathBuf> {
        self.announce(folder);
        let names = report.keep(self.names_in(folder).map_err(|error| unreadable(folder, &error)));
        let mut paths = Vec::new();
        for name in names.unwrap_or_default() {
            let path = folder.join(&name);
            let name = name.to_string_lossy().to_lowercase();
            if name.starts_with(['.', '#']) || name.ends_with('~') || self.entry(&path) == Some(Entry::Folder) {
                continue;
            }
            if is_toml(&path) {
                paths.push(path);
            } else if name.split('.').skip(1).any(|part| strsim::osa_distance(part, "toml") <= 1) {
                report.push(not_loaded(&path, &name));
            }
        }
        paths
    }
}

fn not_loaded(path: &Path, name: &str) -> Diagnostic {
    let stem = name.split('.').next().unwrap_or("");
    let start = Span::new(&Source::new(path.display().to_string(), Some(path.into()), ""), 0..0);
    let message = format!("`{}` was not loaded, because its name does not end in `.toml`", path.display());
    Diagnostic::new(Code::NotLoaded, message)
        .warning()
        .at(&start)
        .help(format!("rename it to `{stem}.toml`, or move it out of the folder"))
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(Code::Unreadable, format!("cannot read `{}`: {error}", path.display()))
        .help("check that it is a file that you may open")
}
