//! What an editor asks about a document: problems, fixes, completion, hover and definitions.
//!
//! Every question loads the document's ruleset afresh from the [`Files`] given. Loading takes
//! milliseconds, so nothing is cached that could go stale. Places are offsets in bytes.

mod completion;
mod context;
mod hover;
mod names;
mod target;

pub(crate) use completion::{Slot, formula_endings};
pub(crate) use context::word_at;
pub(crate) use target::Target;

use crate::{
    character::{Character, CharacterFile},
    compile::Log,
    diagnostic::{Diagnostic, Error, Source, Span},
    model::Ruleset,
    sources::{Files, Request},
};
use names::Names;
use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

/// A rule file or a character file that is held in memory.
pub(crate) struct Document<'f> {
    files: &'f Files,
    /// Canonical.
    path: PathBuf,
    pub source: Arc<Source>,
    pub target: Target,
}

/// Text to put in place of some of a document.
pub(crate) struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl<'f> Document<'f> {
    /// Gives nothing for a file that is not held, or is another tool's.
    pub fn open(files: &'f Files, path: &Path) -> Option<Self> {
        let path = files.canonical(path);
        let source = Source::new("", None, String::from_utf8_lossy(files.held(&path)?));
        Some(Self { files, target: Target::of(files, &path, &source.text)?, path, source })
    }

    /// What `check` says of the character, or of all the files of the ruleset.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let found = match &self.target {
            Target::Rules(path) => Ruleset::load_requests(&[request(path)], self.files).map(|ruleset| ruleset.review()),
            Target::Character(_) => self.load_character().map(|(file, ruleset)| {
                let mut log = Log::default();
                let character = Character::read(&ruleset, file.root(), &mut log);
                let verdict = if log.errors == 0 { character.evaluate().diagnostics() } else { vec![] };
                [log.finish(), verdict].concat()
            }),
        };
        found.unwrap_or_else(|error| error.0)
    }

    /// The edits that mend the problems that touch a range.
    pub fn fixes(&self, range: Range<usize>) -> Vec<Edit> {
        let is_near = |span: &Span| span.range().start <= range.end && range.start <= span.range().end;
        self.diagnostics()
            .iter()
            .filter(|diagnostic| diagnostic.span().is_some_and(|span| is_near(span) && self.holds(span)))
            .filter_map(Diagnostic::fix)
            .map(|(range, text)| Edit { range, text: text.into() })
            .collect()
    }

    /// Where the name at an offset is defined.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        Names::of(self).mention_at(self, offset)?.definition.clone()
    }

    fn load_character(&self) -> Result<(CharacterFile, Ruleset), Error> {
        let file = CharacterFile::open_from(self.files, &self.path)?;
        let ruleset = Ruleset::load_requests(&file.requests, self.files)?;
        Ok((file, ruleset))
    }

    fn is_character(&self) -> bool {
        matches!(self.target, Target::Character(_))
    }

    fn holds(&self, span: &Span) -> bool {
        let is_this =
            |path: &Path| path.file_name() == self.path.file_name() && self.files.canonical(path) == self.path;
        span.source.path.as_deref().is_some_and(is_this)
    }

    /// Whether an offset of this document is in a span, or just after it.
    fn is_at(&self, span: &Span, offset: usize) -> bool {
        (span.range().start..=span.range().end).contains(&offset) && self.holds(span)
    }
}

fn request(path: &Path) -> Request {
    Request::typed(&path.to_string_lossy())
}
