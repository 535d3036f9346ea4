//! What an overlay's `[remove]` takes with it: parts that name the removed thing, and that no figure depends on.

use crate::{
    compile::{Log, check::Checker},
    diagnostic::Diagnostic,
};

/// Whether `read` comes upon something that an overlay has removed. Nothing that it finds is reported.
pub(super) fn are_named<T>(checker: &Checker<'_>, read: impl FnOnce(&mut Checker<'_>) -> T) -> bool {
    let book = checker.book;
    if book.removed.is_empty() {
        return false;
    }
    let mut trial = Log::default();
    read(&mut Checker::new(book, &mut trial, &checker.scope));
    let errors = trial.take_errors();
    let mut labels = errors.iter().flat_map(Diagnostic::labels);
    labels.any(|label| book.removed.values().any(|removal| *removal == label.span))
}

/// Reads a part, or gives nothing if it names something that an overlay has removed.
pub(super) fn unless_removed<T>(checker: &mut Checker<'_>, read: impl Fn(&mut Checker<'_>) -> Option<T>) -> Option<T> {
    if are_named(checker, &read) { None } else { checker.scoped(read) }
}
