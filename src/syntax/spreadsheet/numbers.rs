//! Numbers as spreadsheets write them, and what spreadsheets turn them into.

use crate::number::Number;
use regex_lite::Regex;
use std::sync::LazyLock;

/// What stands before the decimals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// The number that some text is if its decimals follow this mark. The other mark, or a space, may part thousands.
pub(super) fn read(text: &str, mark: Mark) -> Option<Number> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some(whole.into());
    }
    let (decimal, grouping) = match mark {
        Mark::Point => ('.', ','),
        Mark::Comma => (',', '.'),
    };
    let digits = text.strip_prefix(['+', '-', '−', '–']).unwrap_or(text);
    let sign = if text.starts_with(['-', '−', '–']) { "-" } else { "" };
    if let Some(number) = with_fraction(digits) {
        return if sign.is_empty() { Some(number) } else { number.negated().ok() };
    }
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, decimals) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
        && (first.len() > 3 || first.starts_with('0') || rest.iter().any(|group| group.len() != 3))
    {
        return None;
    }
    let point = if decimals.is_empty() { "" } else { "." };
    Number::parse(&format!("{sign}{}{point}{decimals}", groups.concat()))
}

/// A number as books print it: `½`, `1½` or `1 1/2`.
fn with_fraction(text: &str) -> Option<Number> {
    const SIGNS: [(char, &str); 9] = [
        ('½', "1/2"),
        ('⅓', "1/3"),
        ('⅔', "2/3"),
        ('¼', "1/4"),
        ('¾', "3/4"),
        ('⅛', "1/8"),
        ('⅜', "3/8"),
        ('⅝', "5/8"),
        ('⅞', "7/8"),
    ];
    let signed = SIGNS.iter().find_map(|&(sign, fraction)| Some((text.strip_suffix(sign)?.trim_end(), fraction)));
    let (whole, fraction) = signed.or_else(|| text.split_once(' '))?;
    let (top, bottom) = fraction.split_once('/')?;
    let digits = |text: &str| if text.starts_with('+') { None } else { text.parse::<u32>().ok() };
    let whole = if whole.is_empty() { 0 } else { digits(whole)? };
    let fraction = Number::fraction(digits(top)?.into(), digits(bottom)?.into()).ok()?;
    fraction.plus(i64::from(whole).into()).ok()
}

/// The mark that some text must have, if it is a number with one and not with the other.
pub(super) fn mark_shown(text: &str) -> Option<Mark> {
    match (read(text, Mark::Point), read(text, Mark::Comma)) {
        (Some(_), None) => Some(Mark::Point),
        (None, Some(_)) => Some(Mark::Comma),
        _ => None,
    }
}

/// Whether some text is a date, as a spreadsheet writes one that it made of `1-3` or `1/2`.
pub(super) fn is_date(text: &str) -> bool {
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mrz|mai|okt|dez|ene|abr|ago|dic|janv|févr|mars\
                     |avr|juin|juil|août|sept|déc|january|february|march|april|june|july|august|september|october\
                     |november|december)\\.?";
        let patterns = [
            format!(r"\d\d?[-./ ]+{month}([-./ ]+\d+)?"),
            format!(r"{month}[-./ ]+\d+(,? \d+)?"),
            r"\d{4}[-/.]\d\d?[-/.]\d\d?([ t][\d:]+)?".into(),
            r"\d\d?(/\d\d?/|-\d\d?-|\.\d\d?\.)(\d\d|\d{4})( [\d:]+)?".into(),
        ];
        Regex::new(&format!("^({})$", patterns.join("|"))).ok()
    });
    text.len() < 30
        && text.contains(['-', '.', '/', ' '])
        && DATE.as_ref().is_some_and(|date| date.is_match(&text.to_lowercase()))
}
