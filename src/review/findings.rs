//! Checking whatever a name leads to, and running a ruleset's tests.

use super::testing::Case;
use crate::{
    character::{CharacterFile, play::visit_companions},
    compile::Log,
    diagnostic::{Diagnostic, Error, Report, Severity},
    evaluate::Status,
    model::Ruleset,
    sources::{self, Content, Entry, Files, Request},
    syntax::document::Deferred,
};
use std::path::{Path, PathBuf};

/// What is found in one ruleset, overlay or character.
#[derive(Clone, Debug)]
pub struct Findings {
    pub name: String,
    pub diagnostics: Vec<Diagnostic>,
    /// For a character that could be read.
    pub status: Option<Status>,
}

impl Findings {
    /// A folder has findings for its rules, if it has any, and then for each character in it. Anything else has one.
    pub fn of(target: &str, overlays: &[String], files: &Files) -> Vec<Self> {
        let mut found = Vec::new();
        let mut contents = contents_at(target, files);
        let holds = |wanted: Content| contents.iter().any(|(_, content)| *content == wanted);
        if holds(Content::Rules) || !holds(Content::Character) {
            let diagnostics =
                Ruleset::load_from(files, target, overlays).map_or_else(|error| error.0, |rules| rules.review());
            found.push(Self { name: target.into(), diagnostics, status: None });
            // A file that cannot be read has been reported with the rules.
            contents.retain(|(_, content)| *content == Content::Character);
        }
        for (path, _) in contents {
            let unreadable = |Error(diagnostics)| Self { name: path.display().to_string(), diagnostics, status: None };
            found.push(Self::of_character(&path, overlays, files).unwrap_or_else(unreadable));
        }
        found
    }

    fn of_character(path: &Path, overlays: &[String], files: &Files) -> Result<Self, Error> {
        let file = CharacterFile::open_from(files, path)?;
        let ruleset = Ruleset::load_requests(&Request::followed_by(&file.requests, overlays), files)?;
        let evaluation = file.character(&ruleset)?.evaluate();
        let of_companions = visit_companions(&file, &mut |_, _| {}).err().map_or(vec![], |error| error.0);
        let diagnostics = [ruleset.warnings(), &of_companions, &evaluation.diagnostics()].concat();
        Ok(Self { name: path.display().to_string(), diagnostics, status: Some(evaluation.status()) })
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|found| found.severity() == severity).count()
    }
}

/// The files that a name stands for, each with what it holds. A shipped id stands for none.
fn contents_at(target: &str, files: &Files) -> Vec<(PathBuf, Content)> {
    let path = Path::new(target);
    let paths = match files.entry(path) {
        Some(Entry::File) => vec![path.into()],
        Some(Entry::Folder) if sources::shipped_id(target).is_none() => files.toml_files(path, &mut Report::default()),
        Some(Entry::Folder) | None => vec![],
    };
    paths.iter().map(|path| (path.clone(), files.content(path))).collect()
}

/// How one `[test.*]` went. It passed if it has no problems.
#[derive(Clone, Debug)]
pub struct TestOutcome {
    pub id: String,
    pub problems: Vec<Diagnostic>,
}

/// Each test is run when it is reached.
pub fn run_tests(ruleset: &Ruleset) -> impl ExactSizeIterator<Item = TestOutcome> {
    ruleset.tests.iter().map(move |test| run_test(ruleset, test))
}

pub(crate) fn run_test(ruleset: &Ruleset, test: &Deferred) -> TestOutcome {
    let mut log = Log::default();
    let case = Case::read(ruleset, test, &mut log);
    let problems = match log.into_result(case) {
        Ok(Some(case)) => case.run(),
        Ok(None) => vec![],
        Err(Error(mistakes)) => mistakes,
    };
    TestOutcome { id: test.id.clone(), problems }
}
