//! What a page tells of: an action's outcome, or a diagnostic.

use crate::diagnostic::{Code, Diagnostic, Error, Label, Severity, one_line};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Notice {
    /// `done`, `note`, `warning` or `error`.
    tone: String,
    message: String,
    help: Option<String>,
    /// The diagnostic as a terminal shows it, if it has a place in a file.
    located: Option<String>,
    /// More about it, a line each.
    lines: Vec<String>,
    /// The subject whose last step it offers to undo.
    undo: Option<String>,
}

impl Notice {
    pub fn done(message: impl Into<String>) -> Self {
        Self { tone: "done".into(), message: message.into(), help: None, located: None, lines: vec![], undo: None }
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self { tone: Severity::Note.to_string(), ..Self::done(message) }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { tone: Severity::Warning.to_string(), ..Self::done(message) }
    }

    pub fn with_undo(self, subject: &str) -> Self {
        Self { undo: Some(subject.into()), ..self }
    }

    pub fn with_lines(self, lines: Vec<String>) -> Self {
        Self { lines, ..self }
    }

    pub fn of(diagnostic: &Diagnostic) -> Self {
        let is_in_file = diagnostic.span().is_some_and(|span| span.source.path.is_some());
        Self {
            tone: diagnostic.severity().to_string(),
            message: diagnostic.message().into(),
            help: diagnostic.advice().map(String::from),
            located: is_in_file.then(|| diagnostic.render(false)),
            lines: figures(diagnostic),
            undo: None,
        }
    }

    pub fn all(error: &Error) -> Vec<Self> {
        error.diagnostics().iter().map(Self::of).collect()
    }
}

/// The figures that rule an option out are in labels, and may be in files that the reader cannot open.
fn figures(diagnostic: &Diagnostic) -> Vec<String> {
    if diagnostic.kind() != Code::Impossible {
        return vec![];
    }
    let line = |label: &Label| format!("{}: `{}`", label.text, one_line(label.span.text()));
    let says_more = |label: &&Label| !label.text.contains(&format!("`{}`", label.span.text()));
    diagnostic.labels().iter().filter(says_more).map(line).collect()
}
