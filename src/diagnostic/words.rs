//! Matching names as people type them, and putting lists into sentences.

use std::fmt::Display;
use unicode_normalization::UnicodeNormalization;

/// A name without its letter case, and with spaces, `-` and `_` made alike.
pub(crate) fn loose(name: &str) -> String {
    let alike = |c: char| match c {
        '-' | '–' => '_',
        '’' => '\'',
        _ if c.is_whitespace() => '_',
        _ => c,
    };
    let name = name.trim();
    match name.is_ascii() {
        true => name.chars().map(|c| alike(c.to_ascii_lowercase())).collect(),
        false => name.nfc().flat_map(char::to_lowercase).map(alike).collect(),
    }
}

/// Words that were run together, parted again: `HitPoints` gives `Hit Points`.
pub(crate) fn apart(name: &str) -> String {
    let before = [' '].into_iter().chain(name.chars());
    let parted = before
        .zip(name.chars())
        .flat_map(|(a, b)| (a.is_lowercase() && b.is_uppercase()).then_some(' ').into_iter().chain([b]));
    parted.collect()
}

/// An id as a heading: `hit_points` gives `Hit points`.
pub(crate) fn title(id: &str) -> String {
    let mut letters = id.chars().map(|c| if c == '_' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The candidate that a mistyped name most likely meant.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_TYPO: usize = 80;
    let name = loose(name);
    if name.len() > LONGEST_TYPO {
        return None;
    }
    let allowed = (name.chars().count() / 3).clamp(1, 3);
    let distance = |candidate: &str| {
        let close = candidate.len().abs_diff(name.len()) <= allowed;
        let edits = close.then(|| strsim::osa_distance(&name, &loose(candidate))).filter(|&edits| edits <= allowed);
        let extends =
            name.len().min(candidate.len()) >= 4 && (candidate.starts_with(&name) || name.starts_with(candidate));
        let is_jumbled = || {
            candidate.len() == name.len()
                && name.len() >= 5
                && strsim::osa_distance(&name, candidate) == 2
                && name.chars().all(|c| candidate.contains(c))
        };
        edits.or_else(|| (extends || is_jumbled()).then_some(allowed + 1))
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    scored.min().map(|(_, candidate)| candidate)
}

/// `a`, `a or b`, `a, b or c`.
pub(crate) fn series(items: impl IntoIterator<Item = impl Display>, last_word: &str) -> String {
    const SHOWN: usize = 16;
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    if items.next().is_some() {
        shown.push("others".into());
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {last_word} {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// A [`series`] with each item in backticks.
pub(crate) fn quoted(items: impl IntoIterator<Item = impl Display>, last_word: &str) -> String {
    series(items.into_iter().map(|item| format!("`{item}`")), last_word)
}

/// `1 roll`, `2 rolls`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ries"),
        _ => format!("{count} {noun}s"),
    }
}
