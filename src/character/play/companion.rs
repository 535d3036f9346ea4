//! Hirelings and familiars, which are character files of their own.

use super::rules_key;
use crate::{
    character::{Character, CharacterFile},
    compile::Log,
    diagnostic::{Code, Diagnostic, Error, Span},
    limits,
    model::Ruleset,
    sources::{Files, Location},
    syntax::document::Node,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    collections::hash_map::Entry,
    path::{Path, PathBuf},
};

#[derive(Clone, Debug)]
pub(crate) struct Companion {
    /// The path from the file that names it.
    pub written: String,
    pub span: Span,
    /// Where that leads, once the files are known.
    pub location: Option<Location>,
    /// Its stat line, once its file has been read.
    pub line: Option<String>,
}

impl Companion {
    pub fn listed_in(file: &Node, log: &mut Log) -> Vec<Self> {
        if let Some(extra) = file.listed("companions").get(limits::COMPANIONS) {
            log.push(Diagnostic::limit("companions", limits::COMPANIONS).at(&extra.span));
            return vec![];
        }
        let mut companions = Vec::new();
        for name in file.names("companions", log) {
            if name.value.trim().is_empty() {
                let error = Diagnostic::new(Code::NotFound, "this companion has no file").at(name.span);
                log.push(error.help("give the path of its character file, from this one"));
            }
            companions.push(Self { written: name.value.into(), span: name.span.clone(), location: None, line: None });
        }
        companions
    }

    pub fn path(&self, files: &Files) -> PathBuf {
        let folder = self.span.source.path.as_deref().map(|owner| files.home_of(owner)).unwrap_or_default();
        folder.join(self.written.replace('\\', "/")).components().collect()
    }

    /// How a file in another folder refers to it.
    pub fn written_in(&self, folder: &Path) -> String {
        self.location.as_ref().map_or_else(|| self.written.clone(), |location| location.written_in(folder))
    }
}

/// Reads each of a file's companions under its own rules.
///
/// # Errors
/// When a companion's file is missing or has a mistake, or companions lead back to one another.
pub(crate) fn visit_companions(
    file: &CharacterFile,
    meet: &mut dyn FnMut(&Companion, Character<'_>),
) -> Result<(), Error> {
    let trail = file.path().map(PathBuf::from).into_iter().collect();
    let mut visit = Visit { files: &file.files, trail, seen: FxHashSet::default(), rulesets: FxHashMap::default() };
    let mut log = Log::default();
    // A mistake in the list itself is found when the character is read.
    for companion in Companion::listed_in(&file.root, &mut Log::default()) {
        match visit.character(&companion) {
            Ok(character) => meet(&companion, character),
            Err(Error(errors)) => log.extend(errors),
        }
    }
    log.into_result(())
}

struct Visit<'a> {
    files: &'a Files,
    /// The files that lead to the one in hand.
    trail: Vec<PathBuf>,
    /// The files whose own companions have been followed.
    seen: FxHashSet<PathBuf>,
    /// By folder and key, since hirelings mostly share their rules.
    rulesets: FxHashMap<(PathBuf, String), Ruleset>,
}

impl Visit<'_> {
    fn character(&mut self, companion: &Companion) -> Result<Character<'_>, Error> {
        let file = self.open(companion)?;
        let ruleset = match self.rulesets.entry((file.home(), rules_key(&file))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(file.load_ruleset().map_err(|error| named_at(error, companion))?),
        };
        file.character(ruleset).map_err(|error| named_at(error, companion))
    }

    /// Opens a companion's file, and follows the companions that it has in turn.
    fn open(&mut self, companion: &Companion) -> Result<CharacterFile, Error> {
        let path = companion.path(self.files);
        let real = self.files.canonical(&path);
        if let Some(start) = self.trail.iter().position(|known| self.files.canonical(known) == real) {
            return Err(circle(&self.trail[start..], companion).into());
        }
        if self.trail.len() > limits::NESTING {
            return Err(Diagnostic::limit("companions of companions", limits::NESTING).at(&companion.span).into());
        }
        let file = CharacterFile::open_from(self.files, &path).map_err(|error| named_at(error, companion))?;
        if self.seen.insert(real) {
            self.trail.push(path);
            let theirs = Companion::listed_in(file.root(), &mut Log::default());
            let followed = theirs.iter().try_for_each(|next| self.open(next).map(drop));
            self.trail.pop();
            followed?;
        }
        Ok(file)
    }
}

fn named_at(Error(errors): Error, companion: &Companion) -> Error {
    Error(errors.into_iter().map(|error| error.label(&companion.span, "the companion is named here")).collect())
}

fn circle(trail: &[PathBuf], last: &Companion) -> Diagnostic {
    let names: Vec<_> = trail.iter().chain(&trail[..1]).map(|path| path.display().to_string()).collect();
    Diagnostic::new(Code::Loop, format!("these are companions of each other in a circle: {}", names.join(" → ")))
        .at(&last.span)
        .help("only the leader lists the others; take this one out")
}
