//! One request on its way through the app.

use super::{
    App, Host,
    fields::Fields,
    history::{Direction, Reach},
    locked,
    notice::Notice,
    store::Change,
    templates,
};
use crate::{
    diagnostic::{Code, Diagnostic, Error},
    model::Ruleset,
    sources::{Files, is_toml},
    syntax::spreadsheet::is_csv,
};
use serde::Serialize;
use serde_json::{Value as Json, json};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The address from its `?` on.
    pub query: String,
    /// An encoded form. Only a request with one can change anything.
    pub form: Option<String>,
    /// A fresh random number, for whatever needs a new seed.
    pub entropy: u64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Reply {
    Page {
        title: String,
        html: String,
        /// Where the page is, which an action may have changed.
        address: String,
        /// `?since=` with this asks whether the files behind the page have changed.
        stamp: String,
        /// Whether the form was refused, so that what was typed should stay.
        refused: bool,
    },
    Part {
        html: String,
    },
    Download {
        name: String,
        text: String,
    },
    Check {
        changed: bool,
    },
}

pub(crate) struct Visit<'a> {
    pub(super) app: &'a App,
    /// An action changes this to lead to another page.
    pub query: Fields,
    pub form: Fields,
    pub entropy: u64,
    pub files: Files,
    pub notices: Vec<Notice>,
    pub(super) is_refused: bool,
    /// The contents that [`Visit::pin`] found.
    pinned: BTreeMap<PathBuf, Option<Vec<u8>>>,
    heard: mpsc::Receiver<PathBuf>,
}

impl<'a> Visit<'a> {
    pub(super) fn new(app: &'a App, request: &Request) -> Self {
        let (listener, heard) = mpsc::channel();
        let mut files = app.store.files();
        files.listener = Some(listener);
        Self {
            app,
            query: Fields::parse(&request.query),
            form: Fields::parse(request.form.as_deref().unwrap_or_default()),
            entropy: request.entropy,
            files,
            notices: vec![],
            is_refused: false,
            pinned: BTreeMap::new(),
            heard,
        }
    }

    /// A game with some overlays, each a shipped id or a path.
    pub fn load(&self, game: &str, overlays: &[impl AsRef<str>]) -> Result<Arc<Ruleset>, Error> {
        let key = Fields::default().with("game", game).with_all("with", overlays).to_string();
        self.app.rulesets.get(&key, &self.files, |files| Ruleset::load_from(files, game, overlays))
    }

    /// The rules that `game` and `with` name in the address.
    pub fn ruleset(&self) -> Result<Arc<Ruleset>, Error> {
        self.load(self.query.get("game"), &self.query.all("with"))
    }

    /// Reads a file once, so that the rest of the action sees the same contents, and [`Visit::save`] replaces no others.
    pub fn pin(&mut self, path: &Path) -> Option<Vec<u8>> {
        let contents = self.files.contents(path);
        if let Some(contents) = &contents {
            self.files.insert(path, contents);
        }
        self.pinned.insert(path.into(), contents.clone());
        contents
    }

    /// Writes files, or with `None` deletes them, as one step of the subject's history. One that is not pinned must be new.
    pub fn save(&mut self, subject: &str, label: &str, files: Vec<(PathBuf, Option<Vec<u8>>)>) -> Result<(), Error> {
        let changes = self.write(files)?;
        if !changes.is_empty() {
            locked(&self.app.history).record(subject, label, changes);
        }
        Ok(())
    }

    /// As [`Visit::save`], but it cannot be undone.
    pub fn write(&mut self, files: Vec<(PathBuf, Option<Vec<u8>>)>) -> Result<Vec<Change>, Error> {
        let mut changes = Vec::new();
        for (path, after) in files {
            check_name(&path)?;
            let before = self.pinned.get(&path).cloned().flatten();
            if before.is_none() && self.files.entry(&path).is_some() {
                let error = Diagnostic::new(Code::FileExists, format!("`{}` already exists", path.display()));
                return Err(error.help("choose another name").into());
            }
            if before != after {
                changes.push(Change { path, before, after });
            }
        }
        let outcome = self.app.store.save(&changes);
        self.look_again();
        Ok(outcome.map(|()| changes)?)
    }

    /// Lets go of what is pinned.
    pub(super) fn look_again(&mut self) {
        let listener = self.files.listener.take();
        self.files = self.app.store.files();
        self.files.listener = listener;
        self.pinned.clear();
    }

    /// For the `history` macro.
    pub fn history(&self, subject: &str) -> Reach {
        locked(&self.app.history).reach(subject)
    }

    pub(super) fn step(&mut self, direction: Direction) -> Result<(), Error> {
        let label = locked(&self.app.history).step(self.form.get("subject"), direction, &*self.app.store)?;
        self.notices.push(match (direction, label) {
            (Direction::Undo, Some(label)) => Notice::done(format!("Undone: {label}")),
            (Direction::Redo, Some(label)) => Notice::done(format!("Redone: {label}")),
            (Direction::Undo, None) => Notice::note("There is nothing to undo"),
            (Direction::Redo, None) => Notice::note("There is nothing to redo"),
        });
        Ok(())
    }

    /// A template that extends `page.html`. Beside the entries of `context`, it sees `here`, `notices` and `is_published`.
    pub fn page(&self, template: &str, title: &str, context: Json) -> Reply {
        Reply::Page {
            title: format!("{title} · Rulesmith"),
            html: self.render(template, context),
            address: self.query.to_string(),
            stamp: self.app.stamps.issue(self.heard.try_iter().collect(), &self.files),
            refused: self.is_refused,
        }
    }

    pub fn part(&self, template: &str, context: Json) -> Reply {
        Reply::Part { html: self.render(template, context) }
    }

    fn render(&self, template: &str, mut context: Json) -> String {
        context["here"] = self.query.to_string().into();
        context["turn"] = (self.entropy % 1_000_000).into();
        context["notices"] = json!(self.notices);
        context["is_published"] = matches!(self.app.host, Host::Published { .. }).into();
        templates::render(template, &context)
    }
}

/// The app writes rule files and characters, and nothing that another program might take for its settings.
fn check_name(path: &Path) -> Result<(), Diagnostic> {
    let is_hidden = path.file_name().is_none_or(|name| name.to_string_lossy().starts_with('.'));
    if is_hidden || !(is_toml(path) || is_csv(path)) {
        let error = Diagnostic::new(Code::WriteFailed, format!("cannot write `{}`", path.display()));
        return Err(error.help("a file's name must end in `.toml` or `.csv`, and not start with a dot"));
    }
    Ok(())
}
