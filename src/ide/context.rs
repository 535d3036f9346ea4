//! Where in a TOML file the cursor is, told from the text alone, since the line may be half-typed.

use super::Document;
use crate::syntax::{document::Keys, keys};

#[derive(Debug, Default)]
pub(super) struct Context {
    /// The keys that lead here: the heading's, those of the tables around, and any dotted ones just typed.
    pub path: Vec<String>,
    pub is_heading: bool,
    /// Whether a value is being written, and not a key.
    pub is_value: bool,
    /// The quotes of the string that the cursor is in.
    pub quotes: Option<&'static str>,
    /// Where that string's contents start.
    pub string_start: usize,
    /// The brackets that are open around it, outermost first.
    pub brackets: Vec<Bracket>,
    pub is_comment: bool,
    /// How much of `path` the last heading gave.
    heading_length: usize,
    /// The key that is being written.
    key: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bracket {
    pub closer: char,
    /// The length of the path where it opened.
    path_length: usize,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Context {
    /// `before` is the text up to the start of the word at the cursor.
    pub fn after(before: &str) -> Self {
        let mut context = Self::default();
        let mut at = 0;
        while let Some(c) = before[at..].chars().next() {
            let rest = &before[at..];
            let mut length = c.len_utf8();
            match (c, context.quotes) {
                ('\n', quotes) if quotes.is_none_or(|quotes| quotes.len() == 1) => context.end_line(),
                _ if context.is_comment => {}
                (_, Some(quotes)) if rest.starts_with(quotes) => {
                    context.quotes = None;
                    length = quotes.len();
                }
                ('\\', Some("\"" | "\"\"\"")) => length += rest[1..].chars().next().map_or(0, char::len_utf8),
                (_, Some(_)) if context.is_value => {}
                (_, Some(_)) => context.key.push(c),
                ('"' | '\'', None) => {
                    context.quotes = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quotes| rest.starts_with(quotes));
                    length = context.quotes.map_or(1, str::len);
                    context.string_start = at + length;
                }
                (_, None) => context.outside_quotes(c),
            }
            at += length;
        }
        context
    }

    fn end_line(&mut self) {
        self.is_comment = false;
        self.quotes = None;
        if self.brackets.is_empty() {
            self.path.truncate(self.heading_length);
            self.is_value = false;
            self.is_heading = false;
            self.key.clear();
        }
    }

    fn end_key(&mut self) {
        if !self.key.is_empty() {
            self.path.push(std::mem::take(&mut self.key));
        }
    }

    fn outside_quotes(&mut self, c: char) {
        match c {
            '#' => self.is_comment = true,
            '[' if !self.is_value && self.brackets.is_empty() => {
                self.is_heading = true;
                self.path.clear();
            }
            '.' | '=' if !self.is_value => {
                self.end_key();
                self.is_value = c == '=';
            }
            ']' if !self.is_value && self.is_heading => {
                self.end_key();
                self.heading_length = self.path.len();
            }
            '[' | '{' => {
                self.brackets.push(Bracket { closer: if c == '[' { ']' } else { '}' }, path_length: self.path.len() });
                self.is_value = c == '[';
            }
            ']' | '}' => {
                self.path.truncate(self.brackets.pop().map_or(self.heading_length, |bracket| bracket.path_length));
                self.is_value = true;
            }
            ',' if let Some(&bracket) = self.brackets.last() => {
                self.path.truncate(bracket.path_length);
                self.is_value = bracket.closer == ']';
            }
            _ if !self.is_value && !c.is_whitespace() => self.key.push(c),
            _ => {}
        }
    }

    /// Whether the last key is one of these.
    pub fn is_under(&self, keys: &[&str]) -> bool {
        self.path.last().is_some_and(|key| keys.contains(&key.as_str()))
    }

    /// The fixed keys that can be written here.
    pub fn keys(&self, document: &Document<'_>) -> Keys {
        match self.path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] if document.is_character() => keys::CHARACTER,
            ["log"] if document.is_character() => keys::LOG,
            ["bonus"] if document.is_character() => keys::BONUS,
            ["own", _, _] if document.is_character() => keys::OPTION,
            _ if document.is_character() => &[],
            ref path => keys::under(path),
        }
    }
}

/// The word that an offset is in or just after.
pub(crate) fn word_at(text: &str, offset: usize) -> std::ops::Range<usize> {
    text[..offset].trim_end_matches(is_word).len()..text.len() - text[offset..].trim_start_matches(is_word).len()
}
