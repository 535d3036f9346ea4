//! Files as text, and places in them.

use std::{
    fmt,
    ops::Range,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

/// The decoded text of one file, or of one argument.
pub(crate) struct Source {
    /// How messages name it.
    pub name: String,
    /// Where it is on disk. Shipped files and arguments have no path.
    pub path: Option<PathBuf>,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, path: Option<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), path, text: text.into(), line_starts: OnceLock::new() })
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    /// The line, counted from 0, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, without its line ending. A line past the last is empty.
    pub fn line(&self, line: usize) -> Range<usize> {
        let start_of = |line| self.line_starts().get(line).copied().unwrap_or(self.text.len());
        let start = start_of(line);
        start..start + self.text[start..start_of(line.saturating_add(1))].trim_end_matches(['\n', '\r']).len()
    }
}

/// A run of bytes in a source.
#[derive(Clone)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    start: u32,
    end: u32,
}

impl Span {
    /// The range is widened to whole characters, so a span can always be sliced.
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let start = source.text.floor_char_boundary(range.start);
        let end = source.text.ceil_char_boundary(range.end.max(start).min(source.text.len()));
        Self { source: source.clone(), start: start as u32, end: end as u32 }
    }

    /// All of a text that is no file, such as an argument.
    pub fn of_text(name: &str, text: &str) -> Self {
        Self::new(&Source::new(name, None, text), 0..text.len())
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn bytes(&self) -> u32 {
        self.end - self.start
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range()]
    }

    /// The text without any quotes around it.
    pub fn unquoted(&self) -> &str {
        self.text().trim_matches(['"', '\''])
    }

    pub fn inside_quotes(&self) -> Self {
        let start = self.range().end - self.text().trim_start_matches(['"', '\'']).len();
        Self::new(&self.source, start..start + self.unquoted().len())
    }

    pub fn contains(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.start <= other.start && other.end <= self.end
    }

    /// From the start of this span to the end of another.
    pub fn to(&self, other: &Self) -> Self {
        Self { source: self.source.clone(), start: self.start, end: other.end.max(self.start) }
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_of(self.start as usize) + 1
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        let start = self.source.line(self.line() - 1).start;
        self.source.text[start..self.start as usize].chars().count() + 1
    }

    /// `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", printable(&self.source.name), self.line())
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.range() == other.range()
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.place(), self.column())
    }
}

/// Whether a terminal could take a character as a command.
pub(crate) fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text with a visible stand-in, one for one, for each control character but newline and tab.
pub(crate) fn printable(text: &str) -> String {
    if is_plain(text) {
        return text.to_owned();
    }
    let stand_in = |c: char| match c {
        _ if !is_unsafe(c) => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or('\u{fffd}'),
        _ => '\u{fffd}',
    };
    text.chars().map(stand_in).collect()
}

/// Whether text is all visible ASCII and spaces. With no early exit, many bytes are tested at once.
pub(crate) fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte))
}

/// Whether text is plain words with single spaces, which [`one_line`] leaves as it is.
pub(crate) fn is_one_plain_line(text: &str) -> bool {
    let is_plain_word = |word: &[u8]| !word.is_empty() && word != b"\\" && word.iter().all(u8::is_ascii_graphic);
    text.as_bytes().split(|&byte| byte == b' ').all(is_plain_word)
}

/// Text with a space for each line break, so that a name cannot start a line of a report.
pub(crate) fn unbroken(text: &str) -> String {
    text.replace(['\n', '\u{2028}', '\u{2029}'], " ")
}

/// Printable text with each run of spaces and line breaks made one space.
pub(crate) fn one_line(text: &str) -> String {
    if is_one_plain_line(text) {
        return text.to_owned();
    }
    printable(&text.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>().join(" "))
}
