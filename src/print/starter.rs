//! The first files of a new ruleset, overlay or copy.

use crate::{
    diagnostic::{Code, Diagnostic, words},
    model::{Ruleset, Type},
    sources::{self, Files},
};
use std::path::{Path, PathBuf};

/// What to start from.
#[derive(Clone, Copy, Debug)]
pub enum Starter<'a> {
    /// A small game that works.
    Game,
    /// An overlay that changes nothing yet, with a change to try that suits its ruleset.
    Overlay(&'a Ruleset),
    /// The shipped ruleset or overlay of this name.
    Copy(&'a str),
}

#[derive(Clone, Debug)]
pub struct NewFile {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Debug)]
pub enum CannotStart {
    NotShipped(Diagnostic),
    /// What is to be copied is several files, and the path names one.
    NeedsFolder,
}

impl Starter<'_> {
    /// The files to write for a path, which is one file if it ends in `.toml`, and else a folder.
    pub fn files_at(self, path: &Path, files: &Files) -> Result<Vec<NewFile>, CannotStart> {
        let name = quoted(&words::title(&files.stem(path).replace('-', " ")));
        let file = if sources::is_toml(path) { path.into() } else { path.join("rules.toml") };
        let text = match self {
            Self::Game => include_str!("templates/ruleset.toml").replace("\"NAME\"", &name),
            Self::Overlay(base) => {
                let extends = base.locations.first().map(|location| location.written_in(sources::folder_of(&file)));
                include_str!("templates/overlay.toml")
                    .replace("\"NAME\"", &name)
                    .replace("\"RELEASE\"", &sources::RELEASE.to_string())
                    .replace("\"BASE\"", &quoted(&extends.unwrap_or_default()))
                    .replace(
                        "# EXAMPLE",
                        example(base).as_deref().unwrap_or("# [value.my_value]\n# formula = \"1 + 1\""),
                    )
            }
            Self::Copy(id) => return copy(id, path),
        };
        Ok(vec![NewFile { path: file, text }])
    }
}

fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

/// A change to a figure of some option that a character can take.
fn example(base: &Ruleset) -> Option<String> {
    let picked = base.schedule.order.iter().flat_map(|&choice| base[choice].taken_kinds());
    picked.flat_map(|&kind| base[kind].options().take(1)).find_map(|option| {
        let fields = &base[base[option].kind].fields;
        let at = fields.iter().position(|field| field.ty == Type::Number)?;
        let figure = base.field(option, at).as_constant()?.number()?;
        let changed = figure.plus(1.into()).ok()?;
        Some(format!("# [{}]\n# {} = {changed}    # it is {figure} now", base.qualified(option), fields[at].about.id))
    })
}

fn copy(name: &str, path: &Path) -> Result<Vec<NewFile>, CannotStart> {
    let Some(id) = sources::shipped_id(name) else {
        let error = Diagnostic::new(Code::NotFound, format!("nothing shipped is called `{name}`"));
        return Err(CannotStart::NotShipped(error.suggest(name, sources::shipped_ids())));
    };
    let shipped = [sources::shipped_files(id), sources::shipped_spreadsheets(id)].concat();
    let is_file = sources::is_toml(path);
    if is_file && shipped.len() > 1 {
        return Err(CannotStart::NeedsFolder);
    }
    let copy = |(original, bytes): (&Path, _)| NewFile {
        path: if is_file { path.into() } else { path.join(original.iter().skip(1).collect::<PathBuf>()) },
        text: String::from_utf8_lossy(bytes).into_owned(),
    };
    Ok(shipped.into_iter().map(copy).collect())
}
