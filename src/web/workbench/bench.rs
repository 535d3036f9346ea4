//! The rules that an address names, opened for editing, and saving what becomes of them.

use crate::{
    diagnostic::{Code, Diagnostic, Error, Report},
    revise::{Manuscript, blank_overlay, plainly},
    sources::{Content, Entry, Location, Request, is_toml, shipped_id},
    web::{
        fields::Fields,
        locked,
        pages::character::{address_of, free_path},
        visit::{Reply, Visit},
    },
};
use indexmap::IndexMap;
use serde_json::{Value as Json, json};
use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

/// The rules that have been open lately. Each remembers its original, and the last state of it that had no error.
#[derive(Default)]
pub(in crate::web) struct Manuscripts(Mutex<IndexMap<PathBuf, Manuscript>>);

impl Manuscripts {
    const ROOM: usize = 8;

    fn keep(&self, key: PathBuf, manuscript: &Manuscript) {
        let mut known = locked(&self.0);
        known.shift_remove(&key);
        known.insert(key, manuscript.clone());
        if known.len() > Self::ROOM {
            known.shift_remove_index(0);
        }
    }
}

pub(super) struct Bench {
    pub manuscript: Manuscript,
    /// Whether it is an overlay that has no file yet. The first change makes one.
    pub is_unsaved: bool,
    /// The address of its first page.
    address: Fields,
}

impl Bench {
    /// `game` is a path of the user's. With `from`, it need not exist yet, and is then an overlay on those rules.
    pub fn open(visit: &mut Visit<'_>) -> Result<Self, Error> {
        lead_to_overlay(visit)?;
        let path = PathBuf::from(visit.query.get("game"));
        let from = visit.query.all("from");
        let mut files = visit.files.clone();
        let is_unsaved = !from.is_empty() && files.contents(&path).is_none();
        if is_unsaved {
            files.insert(&path, blank_overlay(&from, &name_for(visit, from[0])));
        } else {
            check_is_rules(visit)?;
        }
        let key = files.canonical(&path);
        let known =
            locked(&visit.app.manuscripts.0).get(&key).filter(|known| plainly(&known.path) == plainly(&path)).cloned();
        let manuscript = known.map_or_else(|| Manuscript::open(&path, &files), |known| known.refreshed(&files));
        visit.app.manuscripts.keep(key, &manuscript);
        let address = Fields::page("workbench").with("game", visit.query.get("game")).with_all("from", &from);
        Ok(Self { manuscript, is_unsaved, address })
    }

    /// What its undo history is kept under.
    pub fn subject(&self) -> String {
        format!("rules {}", address_of(&self.manuscript.path))
    }

    /// Saves the files that differ, unless one has been changed elsewhere since this was opened.
    pub fn save(&self, visit: &mut Visit<'_>, label: &str, revised: &Manuscript) -> Result<(), Error> {
        let mut files = Vec::new();
        for change in revised.changes_since(&self.manuscript) {
            let is_new = self.is_unsaved && change.path == self.manuscript.path;
            if !is_new && visit.pin(&change.path) != Some(change.before) {
                return Err(changed_elsewhere(&change.path).into());
            }
            files.push((change.path, Some(change.after)));
        }
        visit.save(&self.subject(), label, files)?;
        visit.app.manuscripts.keep(visit.files.canonical(&revised.path), revised);
        Ok(())
    }

    /// The `game` and `with` by which other pages know these rules.
    pub fn as_game(&self) -> Fields {
        match self.address.all("from").split_first() {
            Some((game, with)) if self.is_unsaved => Fields::default().with("game", game).with_all("with", with),
            Some(_) | None => Fields::default().with("game", self.address.get("game")),
        }
    }

    /// A page inside `workbench/frame.html`.
    pub fn page(&self, visit: &Visit<'_>, template: &str, title: &str, mut context: Json) -> Reply {
        let manuscript = &self.manuscript;
        let name = Some(manuscript.shown().book().name.as_str()).filter(|name| !name.is_empty());
        let name = name.unwrap_or(self.address.get("game"));
        context["bench"] = json!({
            "name": name,
            "start": self.address.to_string(),
            "parts": self.address.clone().with("page", "").to_string(),
            "fields": self.address.pairs().collect::<Vec<_>>(),
            "game": self.as_game().to_string(),
            "file": address_of(&manuscript.path),
            "tab": template.trim_end_matches(".html"),
            "mistakes": manuscript.now.diagnostics().iter().filter(|problem| problem.is_error()).count(),
            "has_results": manuscript.sound().is_some(),
            "is_overlay": manuscript.is_overlay(),
            "is_unsaved": self.is_unsaved,
            "history": visit.history(&self.subject()),
        });
        visit.page(&format!("workbench/{template}"), &format!("{title} · {name}"), context)
    }
}

pub(super) fn changed_elsewhere(file: &Path) -> Diagnostic {
    Diagnostic::new(Code::WriteFailed, format!("`{}` was changed by something else", file.display()))
        .help("that change is kept, and this one was not saved")
}

/// A shipped game, or a game with house rules, is changed by an overlay of the user's own.
fn lead_to_overlay(visit: &mut Visit<'_>) -> Result<(), Error> {
    let game = visit.query.get("game");
    let with = visit.query.all("with");
    // A new file beside the rules of the working folder would become one of them.
    let is_working_folder = visit.files.canonical(Path::new(game)) == visit.files.canonical(Path::new(""));
    if shipped_id(game).is_none() && (with.is_empty() || is_working_folder) {
        return Ok(());
    }
    let ruleset = visit.ruleset()?;
    let from: Vec<_> = ruleset.locations.iter().map(|location| location.written_in(Path::new(""))).collect();
    let stem = format!("my-{}", ruleset.id());
    let usual = PathBuf::from(format!("{stem}.toml"));
    let is_begun = with.is_empty() && visit.files.read(&usual).is_ok_and(|known| known.text.contains(ruleset.id()));
    let is_begun = is_begun && visit.files.content(&usual) != Content::Character;
    let path = if is_begun { usual } else { free_path(visit, Path::new(""), &stem) };
    visit.query = visit.query.clone().with("game", &address_of(&path)).with("with", "").with_all("from", &from);
    Ok(())
}

fn name_for(visit: &Visit<'_>, game: &str) -> String {
    visit.load(game, &[] as &[&str]).map_or("My rules".into(), |ruleset| format!("My {}", ruleset.name()))
}

fn check_is_rules(visit: &Visit<'_>) -> Result<(), Error> {
    let name = visit.query.get("game");
    let mut report = Report::default();
    let location = Request::typed(name).locate(&visit.files, &mut report);
    if let Some(Location::Path(path, _)) = report.into_result(location)?
        && visit.files.entry(&path) == Some(Entry::File)
        && (!is_toml(&path) || visit.files.content(&path) == Content::Character)
    {
        let error = Diagnostic::new(Code::WrongFile, format!("`{name}` is not a rule file"));
        return Err(error.help("choose a game on the first page").into());
    }
    Ok(())
}
