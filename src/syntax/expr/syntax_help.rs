//! Formula syntax errors, with the likely fix.

use super::parse::{Rule, too_deep};
use crate::{
    diagnostic::{Code, Diagnostic, Span},
    limits,
};
use pest::error::{Error, ErrorVariant, InputLocation};
use std::ops::Range;

pub(super) const COMMAS: &str = "write 1000 for a thousand, and 0.5 for a half";

type Place<'a> = &'a dyn Fn(Range<usize>) -> Span;

/// What people type from habit, what is wrong with it, and what to write.
const HABITS: &[(&str, &str, &str)] = &[
    ("&&", "formulas use words for logic", "and"),
    ("&", "formulas use words for logic", "and"),
    ("||", "formulas use words for logic", "or"),
    ("|", "formulas use words for logic", "or"),
    ("!", "formulas use words for logic", "not "),
    ("AND", "`and` is written in small letters", "and"),
    ("OR", "`or` is written in small letters", "or"),
    ("=>", "the signs are the wrong way round", ">="),
    ("=<", "the signs are the wrong way round", "<="),
    ("=", "a comparison takes two equals signs", "=="),
    ("<>", "`<>` is not a comparison", "!="),
    ("**", "a power is written with another sign", "^"),
    ("??", "a fallback is written with a word", "otherwise"),
    ("—", "this dash is not a minus sign", "-"),
];

/// Finds a bracket or quote with no partner, and refuses nesting that is too deep to parse safely.
pub(super) fn check_brackets(formula: &str, place: Place<'_>) -> Result<(), Diagnostic> {
    let error = |at: usize, message: String, help: String| {
        Diagnostic::new(Code::FormulaSyntax, message).at(&place(at..at + 1)).help(help)
    };
    let partner = |c: char| match c {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        quote => quote,
    };
    let mut open: Vec<(usize, char)> = Vec::new();
    let mut previous = ' ';
    for (at, c) in formula.char_indices() {
        let last = open.last().copied();
        match c {
            _ if last.is_some_and(|(_, last)| partner(last) == c) => drop(open.pop()),
            _ if last.is_some_and(|(_, last)| last == '\'' || last == '"') => {}
            // An apostrophe inside a dice label starts no text.
            '\'' if previous.is_alphanumeric() => {}
            '(' | '[' | '{' | '\'' | '"' => open.push((at, c)),
            ')' | ']' | '}' if last.is_some() => break,
            ')' | ']' | '}' => {
                return Err(error(at, format!("this `{c}` closes nothing"), "remove it, or add its partner".into()));
            }
            _ => {}
        }
        previous = c;
        if open.len() > limits::FORMULA_DEPTH {
            return Err(too_deep(&place(at..at + 1)));
        }
    }
    match open.pop() {
        Some((at, c)) => {
            Err(error(at, format!("this `{c}` is never closed"), format!("add the missing `{}`", partner(c))))
        }
        None if formula.split(|c: char| !c.is_alphanumeric()).filter(|word| *word == "if").count()
            > limits::FORMULA_DEPTH =>
        {
            Err(too_deep(&place(0..formula.len())))
        }
        None => Ok(()),
    }
}

pub(super) fn explain(formula: &str, error: &Error<Rule>, place: Place<'_>) -> Diagnostic {
    let (InputLocation::Pos(mut at) | InputLocation::Span((mut at, _))) = error.location;
    let ErrorVariant::ParsingError { positives: wanted, .. } = &error.variant else {
        return too_deep(&place(0..formula.len()));
    };
    at = formula.len() - formula[at..].trim_start().len();
    // The first sign of these is an operator, so the error is found at the second.
    if ["<>", "**"].iter().any(|pair| formula[..at].ends_with(&pair[..1]) && formula[at..].starts_with(&pair[1..])) {
        at -= 1;
    }
    let rest = &formula[at..];
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    let token = &rest[..word.max(rest.chars().next().map_or(0, char::len_utf8))];
    let syntax =
        |message: String, length: usize| Diagnostic::new(Code::FormulaSyntax, message).at(&place(at..at + length));
    let habit =
        |wrong: &str| if wrong.starts_with(char::is_alphabetic) { token == wrong } else { rest.starts_with(wrong) };
    if let Some((wrong, message, right)) = HABITS.iter().find(|(wrong, ..)| habit(wrong)) {
        return syntax((*message).into(), wrong.len()).did_you_mean(right);
    }
    let (message, help) = diagnose(formula, at, token, wanted);
    syntax(message, token.len()).help(help)
}

/// What is wrong with the token at a position, and the advice. `wanted` is what the grammar would have taken there.
fn diagnose(formula: &str, at: usize, token: &str, wanted: &[Rule]) -> (String, &'static str) {
    let before = formula[..at].trim_end();
    let rest = &formula[at..];
    let last_word = formula[..at].rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    let after_count = last_word.trim_start_matches(|c: char| c.is_ascii_digit());
    let counted = after_count.len() < last_word.len();
    let unexpected = format!("`{token}` was not expected here");
    match token {
        _ if formula.trim().is_empty() => ("this formula is empty".into(), "write a number, dice or a name"),
        _ if is_among_faces(&formula[..at + usize::from(token == "{")]) => (
            "a die's own faces are whole numbers, with commas between them".into(),
            "list every face, as in `3d{0,0,1,1,1,2}` or `d{-1,0,1}`",
        ),
        _ if counted && after_count.eq_ignore_ascii_case("d") => (
            "these dice have no number of sides".into(),
            "write the sides straight after the `d`, as in `2d6`, `2d6-3` or `2d(size)`",
        ),
        "‘" | "’" | "“" | "”" => ("this is a curly quote".into(), "use straight quotes: 'like this'"),
        "," if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => ("a number cannot hold a comma".into(), COMMAS),
        "%" => (unexpected, "write a percentage as a plain number; for what a division leaves, use `remainder(a, b)`"),
        "@" => (unexpected, "write the number itself, or in rules the name of a value, with no `@`"),
        "?" | ":" => (unexpected, "a choice between two results is written `if test then one else other`"),
        _ if wanted.contains(&Rule::word_then) => {
            ("this `if` has no `then`".into(), "write `if test then one else other`")
        }
        _ if wanted.contains(&Rule::word_else) => {
            ("this `if` has no `else`".into(), "say what the result is when the test fails: `else 0`")
        }
        _ if wanted.contains(&Rule::word_in) => ("this `for` has no `in`".into(), "write `for entry in list`"),
        _ if wanted.contains(&Rule::member) => {
            ("a name is missing after the dot".into(), "write the name straight after the dot")
        }
        "" => ("the formula stops too soon".into(), "add what should follow, or remove the last sign"),
        "if" => (unexpected, "the test comes first: `if test then one else other`"),
        "for" => (unexpected, "`for` goes inside a function or square brackets: `sum(x for x in list)`"),
        _ if counted && after_count.starts_with(['d', 'D']) => (
            format!("`{token}` is not a dice modifier"),
            "the modifiers are kh, kl, dh, dl, ro, rr, !, !!, min, max, cs and df",
        ),
        _ if before.ends_with(|c: char| c.is_ascii_digit()) && crate::syntax::expr::looks_like_dice(token) => {
            (unexpected, "write dice without a space, as in `3d6`")
        }
        _ if wanted.contains(&Rule::add) && token.starts_with(|c: char| c.is_alphanumeric() || c == '(') => (
            format!("an operator is missing before `{token}`"),
            "put `+`, `*`, `and` or the like between the two; a number has no spaces, and a name has `_` for each",
        ),
        _ if wanted.contains(&Rule::add) => {
            (unexpected, "the operators are + - * / ^ == != < <= > >= and, or, not, in")
        }
        _ => (unexpected, "a number, dice or a name belongs here"),
    }
}

/// Whether a text ends in the curly brackets of `d{...}`.
fn is_among_faces(text: &str) -> bool {
    let Some((before, inside)) = text.rsplit_once('{') else { return false };
    !inside.contains('}') && before.strip_suffix(['d', 'D']).is_some_and(|count| !count.ends_with(char::is_alphabetic))
}
