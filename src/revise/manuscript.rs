//! The rules that are being edited: their files, what they load as, and what they started from.

use super::{edition::Edition, place::Place, text::TomlText, written::Written};
use crate::{
    diagnostic::{Report, Source, words},
    sources::{self, Content, Entry, Files, Header},
    syntax::spreadsheet::is_csv,
};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

/// The bytes of some files. One that is not there has none.
type Contents = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// A file before and after an edit.
#[derive(Debug)]
pub(crate) struct FileChange {
    pub path: PathBuf,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// A game or an overlay of the user's own, as it stands. Each edit gives a new one.
#[derive(Clone)]
pub(crate) struct Manuscript {
    /// A file or a folder.
    pub path: PathBuf,
    pub(super) files: Files,
    pub now: Arc<Edition>,
    /// The last edition that had no error, and the last that had all its files.
    sound: Option<Arc<Edition>>,
    whole: Arc<Edition>,
    /// Its own rule files.
    pub(super) own: Vec<PathBuf>,
    /// Every file that loading it looked for.
    read: Arc<Contents>,
    /// What its `[ruleset]` section extends, and the file that has that section.
    pub(super) extends: Vec<String>,
    pub(super) header_file: PathBuf,
    start: Arc<Start>,
}

/// What changes are measured from: what an overlay extends, or a game as it was when it was opened.
struct Start {
    /// Its own files, as they would be with no change made.
    unchanged: Contents,
    /// The other files that it needs.
    others: Contents,
    original: OnceLock<Arc<Edition>>,
    /// The same without any shipped house rules.
    plain: OnceLock<Arc<Edition>>,
}

impl Manuscript {
    pub fn open(path: &Path, files: &Files) -> Self {
        let plain = plainly(path);
        Self::load(if plain == Path::new("") { Path::new(".") } else { &plain }, files, None)
    }

    /// The same rules as these files have them. They are loaded again only if they have changed.
    pub fn refreshed(&self, files: &Files) -> Self {
        if self.is_current(files) { Self { files: files.clone(), ..self.clone() } } else { self.reopened(files) }
    }

    fn reopened(&self, files: &Files) -> Self {
        Self::load(&self.path, files, Some(self))
    }

    fn load(path: &Path, files: &Files, earlier: Option<&Self>) -> Self {
        let own = own_files(path, files);
        // What is loaded and what is remembered must agree, though another editor may be saving at this moment.
        let mut files = files.clone();
        for known in own.iter().chain(earlier.iter().flat_map(|earlier| earlier.read.keys())) {
            if let Some(bytes) = files.contents(known) {
                files.insert(known, bytes);
            }
        }
        let files = &files;
        let (now, paths) = files.noting(|files| Arc::new(Edition::load(&request_for(path), files)));
        let looked_for = paths.into_iter().filter(|path| files.entry(path) != Some(Entry::Folder));
        let read: Contents = looked_for.map(|path| (plainly(&path), files.contents(&path))).collect();
        let header =
            header(&own, files).or(earlier.map(|earlier| (earlier.header_file.clone(), earlier.extends.clone())));
        let (header_file, extends) =
            header.unwrap_or_else(|| (own.first().map_or(path.into(), PathBuf::clone), vec![]));
        let start = Start::of(&own, &header_file, &extends, &read);
        let start = match earlier {
            Some(earlier) if earlier.still_starts(&start, &extends, &now) => earlier.start.clone(),
            _ if extends.is_empty() => Arc::new(Start { original: now.clone().into(), ..start }),
            _ => Arc::new(start),
        };
        Self {
            path: path.into(),
            files: files.clone(),
            sound: if now.ruleset().is_some() { Some(now.clone()) } else { earlier.and_then(|was| was.sound.clone()) },
            whole: match earlier {
                Some(earlier) if !now.is_whole() => earlier.whole.clone(),
                _ => now.clone(),
            },
            now,
            own,
            read: read.into(),
            extends,
            header_file,
            start,
        }
    }

    fn still_starts(&self, start: &Start, extends: &[String], now: &Edition) -> bool {
        if !now.is_whole() {
            return true;
        }
        if extends.is_empty() {
            return self.extends.is_empty() && self.original().ruleset().is_some();
        }
        self.start.unchanged == start.unchanged && self.start.others == start.others
    }

    /// Whether these files still hold what it was read from.
    fn is_current(&self, files: &Files) -> bool {
        let is_listed = files.entry(&self.path) != Some(Entry::Folder)
            || files
                .toml_files(&self.path, &mut Report::default())
                .iter()
                .all(|file| self.read.contains_key(&plainly(file)));
        is_listed && self.read.iter().all(|(path, known)| files.contents(path) == *known)
    }

    pub fn is_overlay(&self) -> bool {
        !self.extends.is_empty()
    }

    /// The edition to draw grids and forms from. While a file cannot be read, that is an earlier one.
    pub fn shown(&self) -> &Edition {
        &self.whole
    }

    /// The last edition that had no error.
    pub fn sound(&self) -> Option<&Arc<Edition>> {
        self.sound.as_ref()
    }

    /// What its cells are compared with.
    pub fn original(&self) -> &Arc<Edition> {
        self.start.original.get_or_init(|| Edition::load(&self.request(), &self.unchanged_files()).into())
    }

    /// What its consequences are compared with. House rules that are switched on count as changes.
    pub fn plain(&self) -> &Arc<Edition> {
        if self.extends.iter().all(|name| house_rule(name).is_none()) {
            return self.original();
        }
        self.start.plain.get_or_init(|| Edition::load(&self.request(), &self.plain_files()).into())
    }

    pub(super) fn request(&self) -> String {
        request_for(&self.path)
    }

    fn unchanged_files(&self) -> Files {
        let mut files = self.files.clone();
        for path in self.own.iter().filter(|path| !self.start.unchanged.contains_key(*path)) {
            files.insert(path, "");
        }
        for (path, bytes) in &self.start.unchanged {
            files.insert(path, bytes.as_deref().unwrap_or_default());
        }
        files
    }

    /// The files as they would be with no change made, and no shipped house rule.
    pub(super) fn plain_files(&self) -> Files {
        let mut files = self.unchanged_files();
        if self.is_overlay() {
            let game_of =
                |name: &String| house_rule(name).and_then(|rule| rule.extends.clone()).unwrap_or(name.clone());
            files.insert(&self.header_file, bare_header(&self.extends.iter().map(game_of).collect::<Vec<_>>()));
        }
        files
    }

    /// The user's files that it is read from, its own first.
    pub fn file_names(&self) -> Vec<&Path> {
        let is_rules = |path: &Path| is_csv(path) || (sources::is_toml(path) && !path.starts_with(plainly(&self.path)));
        let others =
            self.read.iter().filter(|(path, bytes)| bytes.is_some() && is_rules(path) && !self.own.contains(path));
        self.own.iter().chain(others.map(|(path, _)| path)).map(PathBuf::as_path).collect()
    }

    /// One of [`Self::file_names`]. What is not UTF-8 in it is replaced.
    pub fn source(&self, file: &Path) -> Option<Arc<Source>> {
        let (text, ..) = encoding_rs::UTF_8.decode(self.bytes(file)?);
        Some(Source::new(file.display().to_string(), Some(file.into()), text))
    }

    pub fn bytes(&self, file: &Path) -> Option<&[u8]> {
        self.read.get(&plainly(file))?.as_deref()
    }

    /// The same rules with new text in some files. Each file keeps its encoding.
    pub fn with_texts(&self, texts: &[(PathBuf, String)]) -> Self {
        let mut files = self.files.clone();
        for (path, text) in texts {
            files.insert(path, encoded(text, self.bytes(path).unwrap_or_default()));
        }
        self.reopened(&files)
    }

    /// What must be written for the files of an earlier state to hold this one.
    pub fn changes_since(&self, earlier: &Self) -> Vec<FileChange> {
        let change = |path: &PathBuf| {
            let before = earlier.bytes(path)?.to_vec();
            let after = self.bytes(path)?.to_vec();
            (before != after).then(|| FileChange { path: path.clone(), before, after })
        };
        earlier.read.keys().filter_map(change).collect()
    }

    /// Where the original has what is at a place, though its option may have been renamed since.
    pub(super) fn original_place(&self, place: &Place) -> Place {
        let original = self.original();
        let mut keys = place.to_vec();
        if let [kind, id, rest @ ..] = &mut keys[..] {
            *id = self.former_id(kind, id).unwrap_or(id.clone());
            if let [field, member, ..] = rest
                && let Some((members, _)) = original.field(kind, field).and_then(|field| super::edition::per(&field.ty))
            {
                *member = self.former_id(&original.book()[members].about.id, member).unwrap_or(member.clone());
            }
        }
        Place::new(&keys)
    }

    /// The id that an option has in the original, if that is another.
    fn former_id(&self, kind: &str, id: &str) -> Option<String> {
        let original = &self.original().document;
        if original.at(&[kind, id]).is_some() {
            return None;
        }
        let now = self.shown();
        let kind_id = now.kind(kind)?;
        let option = now.named(kind_id, id)?;
        let ids = original.get(kind)?.entries().map(|(former, _)| former);
        let mut gone = ids.filter(|former| now.document.at(&[kind, former]).is_none());
        gone.find(|former| now.named(kind_id, former) == Some(option)).map(String::from)
    }
}

impl Start {
    fn of(own: &[PathBuf], header_file: &Path, extends: &[String], read: &Contents) -> Self {
        let mut start = Self {
            unchanged: read.clone(),
            others: Contents::new(),
            original: OnceLock::new(),
            plain: OnceLock::new(),
        };
        if !extends.is_empty() {
            start.others = std::mem::take(&mut start.unchanged);
            start.others.retain(|path, _| !own.contains(path));
            start.unchanged.insert(header_file.into(), Some(bare_header(extends).into_bytes()));
        }
        start
    }
}

/// The shipped house rule of a name.
pub(super) fn house_rule(name: &str) -> Option<&'static Header> {
    house_rules().iter().find(|rule| words::loose(rule.id) == words::loose(name))
}

pub(super) fn house_rules() -> &'static [Header] {
    static RULES: OnceLock<Vec<Header>> = OnceLock::new();
    RULES.get_or_init(|| sources::shipped_headers().into_iter().filter(|header| header.extends.is_some()).collect())
}

fn bare_header(extends: &[String]) -> String {
    let names = Written::List(extends.iter().map(|name| name.as_str().into()).collect());
    format!("[ruleset]\nextends = {}\n", names.to_toml())
}

/// A path as a name that no shipped ruleset can have.
fn request_for(path: &Path) -> String {
    let name = path.to_string_lossy();
    if name.is_empty() || sources::shipped_id(&name).is_some() { format!("./{name}") } else { name.into() }
}

/// Without any `.` in it.
pub(crate) fn plainly(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != std::path::Component::CurDir).collect()
}

fn own_files(path: &Path, files: &Files) -> Vec<PathBuf> {
    if files.entry(path) != Some(Entry::Folder) {
        return vec![plainly(path)];
    }
    let mut own = files.toml_files(path, &mut Report::default());
    own.retain(|file| !mentions(files, file, "choices") || files.content(file) != Content::Character);
    own.iter().map(|file| plainly(file)).collect()
}

/// Looking for a word is far quicker than parsing.
fn mentions(files: &Files, file: &Path, word: &str) -> bool {
    files.read(file).is_ok_and(|source| source.text.contains(word))
}

/// The file that has the `[ruleset]` section, and what that extends.
fn header(own: &[PathBuf], files: &Files) -> Option<(PathBuf, Vec<String>)> {
    own.iter().filter(|file| mentions(files, file, "ruleset")).find_map(|file| {
        let root = TomlText::new(files.read(file).ok()?.text.clone()).ok()?.root;
        let extends = root.get("ruleset")?.get("extends").map_or(&[][..], Written::items);
        Some((file.clone(), extends.iter().filter_map(Written::text).map(String::from).collect()))
    })
}

/// Text in the encoding that some bytes have.
fn encoded(text: &str, like: &[u8]) -> Vec<u8> {
    let marked = || format!("\u{feff}{text}");
    match like {
        [0xef, 0xbb, 0xbf, ..] => marked().into_bytes(),
        [0xff, 0xfe, ..] => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}
