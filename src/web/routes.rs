//! Which code answers which address and which form.

use super::{
    fields::Fields,
    history::Direction,
    notice::Notice,
    pages::{self, home},
    visit::{Reply, Visit},
    workbench,
};
use crate::{
    diagnostic::{Code, Diagnostic, Error},
    sources::{Content, Files},
};
use serde_json::json;
use std::path::Path;

/// Gives a page, a part of one, or a download. It changes nothing.
pub(crate) type View = fn(&mut Visit<'_>) -> Result<Reply, Error>;
/// Does what a form asks. The page follows, with the error as a notice.
pub(crate) type Action = fn(&mut Visit<'_>) -> Result<(), Error>;

/// By `page`, `part` or `download` in the address.
fn view(name: &str) -> Option<View> {
    Some(match name {
        "" => home::page,
        _ => return pages::view(name).or_else(|| workbench::view(name)),
    })
}

/// By `do` in the form.
fn action(name: &str) -> Option<Action> {
    Some(match name {
        "undo" => |visit| visit.step(Direction::Undo),
        "redo" => |visit| visit.step(Direction::Redo),
        _ => return pages::action(name).or_else(|| workbench::action(name)),
    })
}

pub(super) fn address_of(target: &Path, files: &Files) -> Fields {
    let name = target.to_string_lossy();
    match files.content(target) {
        Content::Character => Fields::page("build").with("file", &name),
        Content::Rules | Content::Unclear => Fields::page("workbench").with("game", &name),
    }
}

pub(super) fn follow(mut visit: Visit<'_>) -> Reply {
    let stamp = visit.query.get("since");
    if !stamp.is_empty() {
        return Reply::Check { changed: !visit.app.stamps.is_current(stamp, &visit.files) };
    }
    if let Err(error) = act(&mut visit) {
        visit.is_refused = true;
        visit.notices.extend(Notice::all(&error));
    }
    visit.look_again();
    show(&mut visit).unwrap_or_else(|error| failed(&mut visit, &error))
}

fn act(visit: &mut Visit<'_>) -> Result<(), Error> {
    match visit.form.get("do") {
        "" => Ok(()),
        name => action(name).ok_or_else(|| unknown("action", name))?(visit),
    }
}

fn show(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let names = ["download", "part", "page"].map(|key| visit.query.get(key));
    let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    view(name).ok_or_else(|| unknown("page", name))?(visit)
}

fn failed(visit: &mut Visit<'_>, error: &Error) -> Reply {
    let file = visit.query.get("file");
    let can_be_mended = visit.query.get("page") != "file" && visit.files.read(Path::new(file)).is_ok();
    let context = json!({ "problems": Notice::all(error), "file": can_be_mended.then_some(file) });
    if visit.query.get("part").is_empty() {
        visit.page("failed.html", "That cannot be shown", context)
    } else {
        visit.part("failed-part.html", context)
    }
}

fn unknown(what: &str, name: &str) -> Diagnostic {
    Diagnostic::new(Code::NotFound, format!("there is no {what} called `{name}`"))
        .help("start again from the first page")
}
