//! The players' file: the app, some games and the engine, as one HTML file.

use super::Document;
use crate::{
    diagnostic::{Code, Diagnostic, Error},
    model::Ruleset,
    sources::{Content, Files, Location, folder_of},
};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// A ruleset and its overlays, each a shipped id or a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Game {
    pub ruleset: String,
    pub with: Vec<String>,
}

/// Games with the files that they are made of, and no others. No path in it tells where those were kept.
#[derive(Debug)]
pub struct Publication {
    pub title: String,
    pub games: Vec<Game>,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Publication {
    /// Each overlay goes with those of the rulesets that it was written for.
    pub fn of(rulesets: &[impl AsRef<str>], overlays: &[impl AsRef<str>], files: &Files) -> Result<Self, Error> {
        let games = rulesets.iter().zip(shared_out(rulesets, overlays, files));
        let (loaded, paths) = files.noting(|files| {
            games
                .map(|(ruleset, overlays)| Ruleset::load_from(files, ruleset.as_ref(), &overlays))
                .collect::<Result<Vec<_>, _>>()
        });
        let loaded = loaded?;
        // A character that has strayed into a folder of rules is looked at, but is none of the players' business.
        let is_rules = |path: &PathBuf| files.content(path) != Content::Character;
        let read = |path: PathBuf| Some((files.canonical(&path), files.contents(&path)?));
        let contents: BTreeMap<_, _> = paths.into_iter().filter(is_rules).filter_map(read).collect();
        let root = folder_around(contents.keys(), files.canonical(Path::new("")));
        let name = |path: &Path| Location::of(path, files).written_in(&root).trim_start_matches("./").to_owned();
        let publication = Self {
            title: loaded.iter().map(Ruleset::name).collect::<Vec<_>>().join(", "),
            games: loaded.iter().map(|ruleset| game(ruleset, &root)).collect(),
            files: contents.into_iter().map(|(path, bytes)| (name(&path), bytes)).collect(),
        };
        publication.check()?;
        Ok(publication)
    }

    /// The games must load from these files alone.
    fn check(&self) -> Result<(), Error> {
        let mut files = Files::memory();
        for (path, contents) in &self.files {
            files.insert(path, contents);
        }
        for game in &self.games {
            Ruleset::load_from(&files, &game.ruleset, &game.with).map_err(|Error(errors)| {
                let help =
                    "a published file holds copies, so give this path from the rule file's folder, through no link";
                Error(errors.into_iter().map(|error| error.help(help)).collect())
            })?;
        }
        Ok(())
    }

    /// `engine` is the app as gzipped WebAssembly in base64.
    pub fn document(&self, engine: Option<&str>) -> Result<Document, Diagnostic> {
        let engine = engine.ok_or_else(Self::no_engine)?;
        let files: BTreeMap<_, _> =
            self.files.iter().map(|(path, bytes)| (path, BASE64_STANDARD.encode(bytes))).collect();
        Ok(Document::published(&self.title, &json!({ "games": self.games, "files": files }), engine))
    }

    pub(crate) fn no_engine() -> Diagnostic {
        Diagnostic::new(
            Code::NotBuiltIn,
            "this program was built without `publish`, so it cannot make the players' file",
        )
        .help(
            "in the folder of Rulesmith's source, run\n\
             rustup target add wasm32-unknown-unknown\n\
             cargo install --locked --path . --features publish",
        )
    }
}

/// The overlays for each ruleset. One that suits none of them goes with all, so that loading says why.
fn shared_out<'a>(rulesets: &[impl AsRef<str>], overlays: &'a [impl AsRef<str>], files: &Files) -> Vec<Vec<&'a str>> {
    let mut shares = vec![Vec::new(); rulesets.len()];
    for overlay in overlays.iter().map(AsRef::as_ref) {
        let suits = |(ruleset, share): (&_, &Vec<&str>)| {
            Ruleset::load_from(files, AsRef::as_ref(ruleset), &[share, &[overlay][..]].concat()).is_ok()
        };
        let suited: Vec<_> = rulesets.iter().zip(&shares).map(suits).collect();
        for (share, &is_suited) in shares.iter_mut().zip(&suited) {
            if is_suited || !suited.contains(&true) {
                share.push(overlay);
            }
        }
    }
    shares
}

/// The working folder if it holds all the files, so that a downloaded character finds its rules there.
/// Otherwise the nearest folder that does.
fn folder_around<'a>(paths: impl Iterator<Item = &'a PathBuf> + Clone, working: PathBuf) -> PathBuf {
    let holds_all = |folder: &&Path| paths.clone().all(|path| path.starts_with(folder));
    let first = paths.clone().next().map_or(Path::new(""), |path| folder_of(path));
    [&*working].into_iter().chain(first.ancestors()).find(holds_all).unwrap_or(&working).into()
}

fn game(ruleset: &Ruleset, root: &Path) -> Game {
    let mut names = ruleset.locations.iter().map(|location| location.written_in(root));
    Game { ruleset: names.next().unwrap_or_default(), with: names.collect() }
}
