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
    if name.is_ascii() {
        let alike_byte =
            |byte: u8| if matches!(byte, b'-' | b' ' | b'\t'..=b'\r') { b'_' } else { byte.to_ascii_lowercase() };
        String::from_utf8(name.bytes().map(alike_byte).collect()).unwrap_or_default()
    } else {
        name.nfc().flat_map(char::to_lowercase).map(alike).collect()
    }
}

/// Words that were run together, parted again: `HitPoints` gives `Hit Points`.
pub(crate) fn apart(name: &str) -> String {
    let mut parted = String::new();
    for c in name.chars() {
        if c.is_uppercase() && parted.ends_with(char::is_lowercase) {
            parted.push(' ');
        }
        parted.push(c);
    }
    parted
}

/// An id as a heading: `hit_points` gives `Hit points`.
pub(crate) fn title(id: &str) -> String {
    let mut letters = id.chars().map(|c| if c == '_' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Whether two names differ by one letter that is dropped, added, changed, or swapped with the next.
/// It takes time in proportion to their length, where their distance would take its square.
pub(crate) fn one_slip_apart(a: &str, b: &str) -> bool {
    let alike = |(x, y): (char, char)| (x == y).then_some(x.len_utf8());
    let start: usize = a.chars().zip(b.chars()).map_while(alike).sum();
    let end: usize = a[start..].chars().rev().zip(b[start..].chars().rev()).map_while(alike).sum();
    let [a, b] = [a, b].map(|name| &name[start..name.len() - end]);
    match a.chars().take(3).count().max(b.chars().take(3).count()) {
        1 => true,
        2 => a.chars().eq(b.chars().rev()),
        _ => false,
    }
}

/// The candidate that a mistyped name most likely meant.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_TYPO: usize = 80;
    let name = loose(name);
    if name.len() > LONGEST_TYPO {
        return None;
    }
    let scored = candidates.into_iter().filter_map(|candidate| Some((distance(&name, candidate)?, candidate)));
    scored.min().map(|(_, candidate)| candidate)
}

/// How far a loose name is from a candidate, if it is near enough to have been meant as it.
fn distance(name: &str, candidate: &str) -> Option<usize> {
    let allowed = (name.chars().count() / 3).clamp(1, 3);
    if candidate.len().abs_diff(name.len()) <= allowed {
        let edits = strsim::osa_distance(name, &loose(candidate));
        if edits <= allowed {
            return Some(edits);
        }
    }
    let extends = name.len().min(candidate.len()) >= 4 && (candidate.starts_with(name) || name.starts_with(candidate));
    let is_jumbled = candidate.len() == name.len()
        && name.len() >= 5
        && name.chars().all(|c| candidate.contains(c))
        && strsim::osa_distance(name, candidate) == 2;
    (extends || is_jumbled).then_some(allowed + 1)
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

#[cfg(test)]
mod tests {
    #[test]
    fn one_slip_is_a_distance_of_one() {
        let names = ["", "a", "é", "ab", "ba", "aa", "aé", "éa", "aab", "aba", "abc", "cba", "acb", "abab", "baba"];
        for (a, b) in names.iter().flat_map(|a| names.map(|b| (a, b))) {
            assert_eq!(super::one_slip_apart(a, b), strsim::osa_distance(a, b) == 1, "{a} {b}");
        }
    }
}
