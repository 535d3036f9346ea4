//! One type for every error and warning, whatever stage finds it.

mod code;
#[doc(hidden)]
mod hint;
mod render;
mod source;
pub(crate) mod words;

pub(crate) use code::Code;
pub use hint::Hint;
pub(crate) use render::Tone;
pub(crate) use source::{Source, Span, is_one_plain_line, is_plain, is_unsafe, one_line, printable, unbroken};

use crate::limits;
use std::{fmt, ops::Range};

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The ruleset is broken, the character is illegal, or the request cannot be met.
    Error,
    /// Worth a look, but work goes on.
    Warning,
    /// Information, such as what an unfinished character still lacks.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// A place that a diagnostic points at.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub(crate) span: Span,
    pub(crate) text: String,
}

impl Label {
    /// The file's name as messages show it.
    pub fn file(&self) -> &str {
        &self.span.source.name
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.span.line()
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.span.column()
    }

    /// The text that is underlined.
    pub fn excerpt(&self) -> &str {
        self.span.text()
    }

    /// What is said about the place. It may be empty.
    pub fn message(&self) -> &str {
        &self.text
    }
}

/// An error or warning, with the places it concerns and advice on mending it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    severity: Severity,
    code: Code,
    message: String,
    help: Option<String>,
    /// What the help says, for a front end to word in its own way.
    hint: Option<Hint>,
    labels: Vec<Label>,
    rule: Option<String>,
    /// Text that would mend the first label's span.
    replacement: Option<String>,
}

/// A diagnostic with no place yet. Low-level code returns one, and its caller adds the place.
pub(crate) type Fault = Diagnostic;

/// Messages quote the user's text, which may be hostile or enormous.
fn tidy(text: String) -> String {
    const LONGEST: usize = 1_000;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => printable(&text[..cut]) + "…",
        None => printable(&text),
    }
}

impl Diagnostic {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, tidy(message.into()));
        Self(Box::new(Details {
            severity,
            code,
            message,
            help: None,
            hint: None,
            labels: vec![],
            rule: None,
            replacement: None,
        }))
    }

    pub(crate) fn limit(what: &str, limit: impl fmt::Display) -> Self {
        Self::new(Code::Limit, format!("too many {what}: the limit is {limit}"))
            .help("the limits are far above what a game needs, so look for a slip of the keyboard or split the work up")
    }

    pub(crate) fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    pub(crate) fn warning(self) -> Self {
        self.with_severity(Severity::Warning)
    }

    pub(crate) fn at(self, span: &Span) -> Self {
        self.label(span, "")
    }

    pub(crate) fn label(mut self, span: &Span, text: impl Into<String>) -> Self {
        self.0.labels.push(Label { span: span.clone(), text: tidy(text.into()) });
        self
    }

    /// Makes a place the one where the fault is.
    pub(crate) fn first_at(mut self, span: &Span) -> Self {
        self.0.labels.insert(0, Label { span: span.clone(), text: String::new() });
        self
    }

    /// Puts the places that the user can edit before those in shipped files.
    pub(crate) fn own_files_first(mut self) -> Self {
        self.0.labels.sort_by_key(|label| label.span.source.path.is_none());
        self
    }

    pub(crate) fn recoded(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    pub(crate) fn reworded(mut self, message: impl Into<String>) -> Self {
        self.0.message = tidy(message.into());
        self
    }

    /// Adds a label if there is a place for it.
    pub(crate) fn label_if(self, span: Option<&Span>, text: impl Into<String>) -> Self {
        match span {
            Some(span) => self.label(span, text),
            None => self,
        }
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(tidy(help.into()));
        self.0.hint = None;
        self
    }

    /// Gives help that a front end may word in its own way.
    pub(crate) fn hint(mut self, hint: Hint) -> Self {
        self = self.help(hint.plainly());
        self.0.hint = Some(hint);
        self
    }

    pub(crate) fn hinted(&self) -> Option<&Hint> {
        self.0.hint.as_ref()
    }

    /// Adds help unless there is some already.
    pub(crate) fn or_help(self, help: impl Into<String>) -> Self {
        if self.0.help.is_some() { self } else { self.help(help) }
    }

    pub(crate) fn for_rule(mut self, rule: &str) -> Self {
        self.0.rule = Some(rule.into());
        self
    }

    pub(crate) fn did_you_mean(mut self, name: &str) -> Self {
        self.0.replacement = Some(name.into());
        self.help(format!("did you mean `{name}`?"))
    }

    /// As [`Self::did_you_mean`], and shows the definition, since the misspelling may be there.
    pub(crate) fn did_you_mean_this(self, name: &str, definition: Option<&Span>) -> Self {
        self.did_you_mean(name).label_if(definition, format!("`{name}` is defined here"))
    }

    /// Offers the nearest candidate, or else lists the candidates.
    pub(crate) fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> Self {
        match words::nearest(name, candidates.clone()) {
            Some(nearest) => self.did_you_mean(nearest),
            None if candidates.clone().into_iter().next().is_none() => self,
            None => self.or_help(format!("use {}", words::quoted(candidates, "or"))),
        }
    }

    pub(crate) fn kind(&self) -> Code {
        self.0.code
    }

    pub(crate) fn span(&self) -> Option<&Span> {
        self.0.labels.first().map(|label| &label.span)
    }

    /// The bytes to replace, inside any quotes, and what to put there.
    pub(crate) fn fix(&self) -> Option<(Range<usize>, &str)> {
        let span = self.span()?;
        let quote = usize::from(span.text().len() > 1 && span.text().starts_with(['"', '\'']));
        Some((span.range().start + quote..span.range().end - quote, self.0.replacement.as_deref()?))
    }

    pub(crate) fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// Whether it is an error, a warning or a note.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The stable code, such as `unknown-name`.
    pub fn code(&self) -> &'static str {
        self.0.code.name()
    }

    /// What is wrong, in one sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to mend it.
    pub fn advice(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The places concerned. The first is where the fault is.
    pub fn labels(&self) -> &[Label] {
        &self.0.labels
    }

    /// For a character's problem, the name of the rule that it breaks, which a waiver can name.
    pub fn rule(&self) -> Option<&str> {
        self.0.rule.as_deref()
    }
}

impl std::error::Error for Diagnostic {}

/// Everything that one operation found wrong. At least one diagnostic is an error.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) Vec<Diagnostic>);

impl Error {
    /// The errors, and any warnings found with them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl Error {
    /// The messages alone, a line each.
    pub(crate) fn summary(&self) -> String {
        self.0.iter().map(Diagnostic::message).collect::<Vec<_>>().join("\n")
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

impl std::error::Error for Error {}

/// Collects diagnostics while a stage carries on past its mistakes.
#[derive(Default)]
pub(crate) struct Report {
    diagnostics: Vec<Diagnostic>,
    /// How many errors were pushed, kept or not.
    pub errors: usize,
    /// The loose text of the files that could not be parsed.
    pub unparsed: String,
    compared: usize,
}

impl Report {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        let same = |known: &Diagnostic| known.span() == diagnostic.span() && known.message() == diagnostic.message();
        let first_error = diagnostic.is_error() && self.errors == 1;
        if first_error || (self.diagnostics.len() < limits::DIAGNOSTICS && !self.diagnostics.iter().any(same)) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn extend(&mut self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.push(diagnostic);
        }
    }

    /// How many diagnostics are kept.
    pub fn count(&self) -> usize {
        self.diagnostics.len()
    }

    /// Adds a label to those after the first `known` that lie within a span.
    pub fn label_since(&mut self, known: usize, within: &Span, span: &Span, text: &str) {
        for diagnostic in self.diagnostics.iter_mut().skip(known) {
            if diagnostic.span().is_some_and(|own| within.contains(own) && own != span) {
                diagnostic.0.labels.push(Label { span: span.clone(), text: tidy(text.into()) });
            }
        }
    }

    /// Hands over the errors so far, to be sifted and pushed again.
    pub fn take_errors(&mut self) -> Vec<Diagnostic> {
        self.errors = 0;
        self.diagnostics.extract_if(.., |diagnostic| diagnostic.is_error()).collect()
    }

    /// Keeps a failure and gives `None` for it.
    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    /// Whether there is time to compare a mistyped name with this many others. Without a bound, a
    /// ruleset full of misspellings would take time in the square of its size.
    pub fn can_compare(&mut self, candidates: usize) -> bool {
        const COMPARISONS: usize = 300_000;
        let affordable = self.compared < COMPARISONS;
        self.compared += candidates;
        affordable
    }

    /// The diagnostics: files that were not loaded, which may explain the rest, then errors first, each group in the order of files and lines.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let place = |d: &Diagnostic| d.span().map(|span| (span.source.name.clone(), span.range().start));
        self.diagnostics.sort_by_cached_key(|diagnostic| {
            (diagnostic.kind() != Code::NotLoaded, diagnostic.severity(), place(diagnostic))
        });
        if self.diagnostics.len() >= limits::DIAGNOSTICS {
            let message = format!("only the first {} problems are shown", limits::DIAGNOSTICS);
            let note = Diagnostic::new(Code::Limit, message).help("mend these, then check again");
            self.diagnostics.push(note.with_severity(Severity::Note));
        }
        self.diagnostics
    }

    /// The value, unless there was an error.
    pub fn into_result<T>(self, value: T) -> Result<T, Error> {
        if self.errors == 0 { Ok(value) } else { Err(Error(self.finish())) }
    }
}
