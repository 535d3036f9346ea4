//! A rule file as lines of coloured pieces. The text may be half-typed, so it is scanned and not parsed.

use crate::{
    diagnostic::{Diagnostic, Severity, Source},
    syntax::spreadsheet::is_csv,
};
use serde::Serialize;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Token {
    Plain,
    Comment,
    Heading,
    Key,
    Text,
    /// A number, `true` or `false`.
    Figure,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mark {
    Warning,
    Error,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Piece<'t> {
    pub text: &'t str,
    pub token: Token,
    pub mark: Option<Mark>,
}

/// The lines of a file, without their endings. Each diagnostic marks the places that it has in that file.
pub(crate) fn highlighted<'t>(source: &'t Source, diagnostics: &[Diagnostic]) -> Vec<Vec<Piece<'t>>> {
    let text = source.text.as_str();
    let mut styles = vec![(Token::Plain, None); text.len()];
    let is_sheet = source.path.as_deref().is_some_and(is_csv);
    let tokens = if is_sheet { vec![(source.line(0), Token::Heading)] } else { tokens(text) };
    for (range, token) in tokens {
        styles[range].fill((token, None));
    }
    for (range, mark) in marks(source, diagnostics) {
        for (_, known) in styles.get_mut(range).unwrap_or_default() {
            *known = if *known > Some(mark) { *known } else { Some(mark) };
        }
    }
    let line = |number: usize| {
        let mut start = source.line(number).start;
        let piece = |run: &[(Token, Option<Mark>)]| {
            start += run.len();
            Piece { text: &text[start - run.len()..start], token: run[0].0, mark: run[0].1 }
        };
        styles[source.line(number)].chunk_by(PartialEq::eq).map(piece).collect()
    };
    (0..=source.line_of(text.len())).map(line).collect()
}

fn marks(source: &Source, diagnostics: &[Diagnostic]) -> Vec<(Range<usize>, Mark)> {
    let place = |diagnostic: &Diagnostic| {
        let span = &diagnostic.labels().iter().find(|label| label.span.source.text == source.text)?.span;
        let Range { start, end } = span.range();
        // What is missing is marked on the character before it.
        let is_blank = span.text().trim().is_empty();
        let start = if is_blank { source.text.floor_char_boundary(start.saturating_sub(1)) } else { start };
        Some((start..end, if diagnostic.severity() == Severity::Error { Mark::Error } else { Mark::Warning }))
    };
    diagnostics.iter().filter_map(place).collect()
}

fn tokens(text: &str) -> Vec<(Range<usize>, Token)> {
    let mut tokens = Vec::new();
    let mut depth = 0_usize;
    let mut at = 0;
    let mut starts_line = true;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let line = || rest.find('\n').unwrap_or(rest.len());
        let (length, token) = match first {
            '#' => (line(), Token::Comment),
            '[' if depth == 0 && starts_line => {
                (rest[..line()].split('#').next().unwrap_or(rest).len(), Token::Heading)
            }
            '"' | '\'' => (quoted(rest), Token::Text),
            _ if is_bare(first) => (rest.find(|c| !is_bare(c)).unwrap_or(rest.len()), Token::Figure),
            _ => (first.len_utf8(), Token::Plain),
        };
        match (first, token) {
            ('[' | '{', Token::Plain) => depth += 1,
            (']' | '}', _) => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_key =
            matches!(token, Token::Text | Token::Figure) && rest[length..].trim_start_matches(' ').starts_with('=');
        if token != Token::Plain {
            tokens.push((at..at + length, if is_key { Token::Key } else { token }));
        }
        starts_line = first == '\n' || (starts_line && first.is_whitespace());
        at += length;
    }
    tokens
}

fn is_bare(c: char) -> bool {
    c.is_alphanumeric() || "_-+.".contains(c)
}

/// The length of the string that some text starts with. One that is not closed ends with its line.
fn quoted(text: &str) -> usize {
    let quotes = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quotes| text.starts_with(quotes)).unwrap_or("\"");
    let mut letters = text.char_indices().skip(quotes.len());
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' if quotes.starts_with('"') => drop(letters.next()),
            '\n' if quotes.len() == 1 => return at,
            _ if text[at..].starts_with(quotes) => return at + quotes.len(),
            _ => {}
        }
    }
    text.len()
}
