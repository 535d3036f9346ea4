//! Words, some of which link to other parts of a book.

use crate::diagnostic::{printable, unbroken};
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub(crate) struct Text(Vec<Run>);

/// Words that all link to one place, or to none.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Run {
    pub text: String,
    pub link: Option<String>,
}

/// Puts texts, and whatever else can be made one, end to end.
macro_rules! say {
    ($($part:expr),* $(,)?) => {{
        let mut text = $crate::print::words::Text::default();
        $(text.push($part);)*
        text
    }};
}
pub(crate) use say;

impl Text {
    pub fn link(text: &str, anchor: String) -> Self {
        Self(vec![Run { text: printable(&unbroken(text)), link: Some(anchor) }])
    }

    pub fn joined(items: impl IntoIterator<Item = impl Into<Self>>, between: &str) -> Self {
        let mut all = Self::default();
        for (at, item) in items.into_iter().enumerate() {
            all.push(if at > 0 { between } else { "" });
            all.push(item);
        }
        all
    }

    /// `a`, `a or b`, `a, b or c`.
    pub fn series(items: impl IntoIterator<Item = impl Into<Self>>, last_word: &str) -> Self {
        let mut items: Vec<Self> = items.into_iter().map(Into::into).collect();
        match items.pop() {
            Some(last) if !items.is_empty() => say![Self::joined(items, ", "), " ", last_word, " ", last],
            only => only.unwrap_or_default(),
        }
    }

    pub fn push(&mut self, more: impl Into<Self>) {
        for run in more.into().0 {
            match self.0.last_mut() {
                Some(last) if last.link.is_none() && run.link.is_none() => last.text += &run.text,
                _ => self.0.push(run),
            }
        }
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|run| run.text.as_str()).collect()
    }

    /// How many characters it has.
    pub fn length(&self) -> usize {
        self.0.iter().map(|run| run.text.chars().count()).sum()
    }

    pub fn capitalized(mut self) -> Self {
        if let Some(first) = self.0.first_mut() {
            let words = first.text.trim_start_matches('(');
            let brackets = &first.text[..first.text.len() - words.len()];
            let mut letters = words.chars();
            let initial: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
            first.text = format!("{brackets}{initial}{}", letters.as_str());
        }
        self
    }

    /// With a capital and a full stop.
    pub fn sentence(self) -> Self {
        let is_ended = self.0.last().is_none_or(|run| run.text.ends_with(['.', '!', '?']));
        say![self.capitalized(), if is_ended { "" } else { "." }]
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(if text.is_empty() { vec![] } else { vec![Run { text: printable(&unbroken(text)), link: None }] })
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Text {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<&Text> for Text {
    fn from(text: &Self) -> Self {
        text.clone()
    }
}
