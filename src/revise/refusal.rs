//! The errors of edits that cannot be made.

use super::Place;
use crate::diagnostic::{Code, Diagnostic};

pub(super) fn by_hand() -> Diagnostic {
    Diagnostic::new(Code::WriteFailed, "this change cannot be made without disturbing the way that the file is written")
        .help("nothing was changed; make this change in the text")
}

pub(super) fn nothing_at(place: &Place) -> Diagnostic {
    Diagnostic::new(Code::UnknownName, format!("the rules have no `{}`", place.words().join(".")))
        .help("it may have been renamed or removed since this page was drawn")
}

pub(super) fn unreadable() -> Diagnostic {
    Diagnostic::new(Code::TomlSyntax, "a rule file cannot be read at present, so nothing else can be changed")
        .help("mend the text first, or undo the last change")
}

pub(super) fn taken(id: &str) -> Diagnostic {
    Diagnostic::new(Code::Duplicate, format!("there is a `{id}` here already")).help("choose another name")
}

pub(super) fn nameless(name: &str) -> Diagnostic {
    let message =
        if name.trim().is_empty() { "it needs a name".into() } else { format!("no id can be made of `{name}`") };
    Diagnostic::new(Code::BadId, message).help("give a name with a letter or a digit in it")
}

pub(super) fn broken() -> Diagnostic {
    Diagnostic::new(Code::WriteFailed, "a test cannot be kept while the rules have errors").help("mend them first")
}
