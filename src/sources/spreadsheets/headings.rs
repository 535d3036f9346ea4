//! Matching a spreadsheet's headings with fields or columns.

use crate::{
    diagnostic::{Code, Diagnostic, Span, words},
    sources::declared::Field,
    syntax::spreadsheet::Cell,
};

/// The id that follows from a name: `Thieves' tools (fine)` gives `thieves_tools_fine`.
pub(crate) fn id_from(name: &str) -> String {
    let plain = words::loose(name).replace('\'', "");
    let parts = plain.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_")
}

/// Whether a column is the author's own notes.
pub(super) fn is_note(heading: &Cell) -> bool {
    heading.text.starts_with('#')
}

/// The position of the field that a heading names. An id comes before a name.
pub(super) fn find(heading: &str, fields: &[Field]) -> Option<usize> {
    let loose = words::loose(heading);
    let is_named = |field: &Field| field.name.as_ref().is_some_and(|name| words::loose(name) == loose);
    fields.iter().position(|field| field.id == loose).or_else(|| fields.iter().position(is_named))
}

/// Adds help to the error for a heading that names nothing, and gives the field that it probably meant.
pub(super) fn with_help(
    error: Diagnostic,
    heading: &Cell,
    fields: &[Field],
    otherwise: &str,
) -> (Diagnostic, Option<usize>) {
    let ids = fields.iter().map(|field| field.id.as_str());
    let error = error.at(&heading.span);
    match words::nearest(&heading.text, ids.clone()) {
        Some(near) => (error.did_you_mean(near), find(near, fields)),
        None => {
            let ids = words::quoted(ids, "or");
            (
                error.help(format!("use {ids}; or {otherwise}; or start the heading with `#` to have it passed over")),
                None,
            )
        }
    }
}

pub(super) fn repeated(id: &str, again: &Span, first: &Span) -> Diagnostic {
    Diagnostic::new(Code::Duplicate, format!("two columns are headed `{id}`"))
        .label(again, "this one")
        .label(first, "and this one")
        .help("remove one of them, or give it another heading")
}
