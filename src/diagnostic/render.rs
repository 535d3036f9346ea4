//! A diagnostic as a drawing, as one line, and as JSON.

use super::{Diagnostic, Label, Severity, printable};
use console::Style;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};
use serde_json::{Value as Json, json};
use std::fmt;

/// One line of a file with its labels, cut to a readable width and free of control characters.
/// miette is only ever shown these: it cannot trim long lines, and it counts columns in bytes.
#[derive(Debug)]
struct Excerpt {
    file: String,
    line: usize,
    column: usize,
    text: String,
    labels: Vec<LabeledSpan>,
}

impl Excerpt {
    /// `labels` start close together on one line.
    fn new(labels: &[&Label]) -> Self {
        const MARGIN: usize = 70;
        const LONGEST_UNDERLINE: usize = 120;
        let first = &labels[0].span;
        let text = &first.source.text;
        let line = first.source.line(first.line() - 1);
        let underline = |label: &Label| {
            let start = label.span.range().start.min(line.end);
            start..text.floor_char_boundary(label.span.range().end.min(line.end).min(start + LONGEST_UNDERLINE))
        };
        let low = labels.iter().map(|label| underline(label).start).min().unwrap_or(line.start);
        let high = labels.iter().map(|label| underline(label).end).max().unwrap_or(line.end);
        let from = text.floor_char_boundary(low.saturating_sub(MARGIN).max(line.start));
        let to = text.floor_char_boundary((high + MARGIN).min(line.end));
        let shown = |end: usize| format!("{}{}", if from > line.start { "…" } else { "" }, printable(&text[from..end]));
        let place = |label: &&Label| {
            let (start, end) = (shown(underline(label).start).len(), shown(underline(label).end).len());
            LabeledSpan::new((!label.text.is_empty()).then(|| label.text.clone()), start, (end - start).max(1))
        };
        Self {
            file: printable(&first.source.name),
            line: first.line() - 1,
            column: first.column() - 1,
            // The space gives a label at the very end of the line something to stand under.
            text: shown(to) + if to < line.end { "…" } else { " " },
            labels: labels.iter().map(place).collect(),
        }
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (bytes, all) = (self.text.as_bytes(), (0, self.text.len()).into());
        Ok(Box::new(MietteSpanContents::new_named(self.file.clone(), bytes, all, self.line, self.column, 1)))
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Excerpt {}

impl miette::Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl Diagnostic {
    /// Draws the diagnostic with its lines of source, in terminal colours if asked.
    pub fn render(&self, color: bool) -> String {
        let bold = Style::new().force_styling(color).bold();
        let tone = match self.severity() {
            Severity::Error => bold.clone().red(),
            Severity::Warning => bold.clone().yellow(),
            Severity::Note => bold.clone().cyan(),
        };
        let heading = tone.apply_to(format!("{}[{}]", self.severity(), self.code()));
        let mut out = format!("{heading}: {}\n", bold.apply_to(self.message()));
        let theme = if color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(0);
        let mut groups: Vec<Vec<&Label>> = Vec::new();
        for label in self.labels() {
            let beside = |other: &Label| {
                (other.file(), other.line()) == (label.file(), label.line())
                    && other.column().abs_diff(label.column()) < 100
            };
            match groups.iter_mut().find(|group| beside(group[0])) {
                Some(group) => group.push(label),
                None => groups.push(vec![label]),
            }
        }
        for group in groups {
            let mut drawing = String::new();
            if handler.render_report(&mut drawing, &Excerpt::new(&group)).is_ok() {
                for line in drawing.lines().skip_while(|line| !line.contains('╭')) {
                    out += line.trim_end();
                    out += "\n";
                }
            }
        }
        if let Some(help) = self.advice() {
            out += &format!("  {} {}\n", bold.cyan().apply_to("help:"), help.replace('\n', "\n        "));
        }
        out
    }

    /// `file:line:column: severity[code]: message`, for editors.
    pub(crate) fn short(&self) -> String {
        let place = self.span().map_or(String::new(), |span| format!("{}:{}: ", span.place(), span.column()));
        let help = self.advice().map_or(String::new(), |help| format!(" ({help})"));
        format!("{place}{}[{}]: {}{help}", self.severity(), self.code(), self.message()).replace('\n', " ")
    }

    /// The JSON object that `rulesmith check --format json` prints.
    pub fn to_json(&self) -> Json {
        let first = self.labels().first();
        let label = |l: &Label| json!({"file": l.file(), "line": l.line(), "column": l.column(), "message": l.text});
        json!({
            "severity": self.severity().to_string(),
            "code": self.code(),
            "rule": self.rule(),
            "message": self.message(),
            "help": self.advice(),
            "file": first.map(Label::file),
            "line": first.map(Label::line),
            "column": first.map(Label::column),
            "labels": self.labels().iter().map(label).collect::<Vec<_>>(),
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}
