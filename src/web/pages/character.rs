//! Opening, changing and creating character files, for every page that does.

use crate::{
    character::{
        Character, CharacterFile, Evaluation,
        play::{once, rules_key},
    },
    diagnostic::{Diagnostic, Error, words},
    guide::with_names,
    model::Ruleset,
    print::companions::Companions,
    sources::Location,
    web::{fields::Fields, notice::Notice, visit::Visit},
};
use serde_json::{Value as Json, json};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// How often a change is made again, when something else changes the file at the same moment.
const ATTEMPTS: usize = 20;

pub(crate) struct Opened {
    pub file: CharacterFile,
    pub ruleset: Arc<Ruleset>,
}

impl Opened {
    pub fn at(visit: &Visit<'_>, path: &Path) -> Result<Self, Error> {
        Self::of(visit, CharacterFile::open_from(&visit.files, path)?)
    }

    /// The one that `file` names in the address.
    pub fn named(visit: &Visit<'_>) -> Result<Self, Error> {
        Self::at(visit, Path::new(visit.query.get("file")))
    }

    pub fn of(visit: &Visit<'_>, file: CharacterFile) -> Result<Self, Error> {
        let load = |files: &_| Ruleset::load_requests(&file.requests, files);
        let key = format!("{}{}", file.home().display(), rules_key(&file));
        let ruleset = visit.app.rulesets.get(&key, &visit.files, load)?;
        Ok(Self { file, ruleset })
    }

    pub fn character(&self) -> Result<Character<'_>, Error> {
        self.file.character(&self.ruleset)
    }

    pub fn evaluation(&self) -> Result<Evaluation<'_>, Error> {
        Ok(self.character()?.into_evaluation())
    }

    pub fn companions(&self, visit: &Visit<'_>) -> Result<Arc<Companions>, Error> {
        visit
            .app
            .companions
            .get(&self.file.companions_key(), &visit.files, |files| Companions::of(&self.file.among(files)))
    }

    /// For a page with the sheet on it. A companion that cannot be read is told of, and does not stop the page.
    pub fn with_companions(&self, visit: &mut Visit<'_>) -> Result<Evaluation<'_>, Error> {
        let mut character = self.character()?;
        match self.companions(visit) {
            Ok(companions) => companions.introduce(&mut character),
            Err(error) => visit.notices.extend(Notice::all(&error)),
        }
        Ok(character.into_evaluation())
    }
}

/// What `character.html` shows around each of a character's pages.
pub(super) fn frame(visit: &Visit<'_>, evaluation: &Evaluation<'_>) -> Json {
    let file = visit.query.get("file");
    json!({
        "file": file,
        "title": evaluation.title(),
        "status": evaluation.status().to_string(),
        "history": visit.history(file),
    })
}

/// Changes the text of the character that the address names, as one step that can be undone.
/// `work` gives the step's label and the new text.
pub(super) fn rewrite(
    visit: &mut Visit<'_>,
    work: impl Fn(&mut Visit<'_>, &Opened) -> Result<(String, String), Error>,
) -> Result<(), Error> {
    let name = visit.query.get("file").to_owned();
    let path = Path::new(&name);
    let notices = visit.notices.clone();
    let mut attempt = 1;
    loop {
        let before = visit.pin(path);
        let outcome = rewrite_once(visit, &name, &work);
        visit.look_again();
        match outcome {
            Ok(true) => return Ok(()),
            Err(error) if attempt >= ATTEMPTS || visit.files.contents(path) == before => return Err(error),
            Ok(false) | Err(_) => attempt += 1,
        }
        visit.notices.clone_from(&notices);
    }
}

/// A file is first given a seed, in a step that cannot be undone, since undoing it would give new dice. Then this says no.
fn rewrite_once(
    visit: &mut Visit<'_>,
    name: &str,
    work: impl Fn(&mut Visit<'_>, &Opened) -> Result<(String, String), Error>,
) -> Result<bool, Error> {
    let opened = Opened::named(visit)?;
    if opened.file.seed().is_none() {
        visit.write(vec![(name.into(), Some(opened.file.with_seed(fresh_seed(visit)).into()))])?;
        return Ok(false);
    }
    let (label, text) = work(visit, &opened)?;
    if text != opened.file.text() {
        visit.save(name, &label, vec![(name.into(), Some(text.into()))])?;
    }
    Ok(true)
}

/// As [`rewrite`], for a change to the character. `work` is given its seed. Rules that the change breaks are told of.
pub(super) fn change(
    visit: &mut Visit<'_>,
    work: impl Fn(&mut Visit<'_>, &mut Character<'_>, u64) -> Result<String, Error>,
) -> Result<(), Error> {
    rewrite(visit, |visit, opened| {
        let before = opened.character()?;
        let mut character = before.clone();
        let label = work(visit, &mut character, opened.file.seed().unwrap_or_default())?;
        let text = opened.file.updated(&character)?;
        let [before, after] = [before, character].map(Character::into_evaluation);
        visit.notices.extend(once::changed(&before, &after).iter().map(Notice::of));
        let broken = newly_broken(&before, &after);
        if !broken.is_empty() {
            let message = format!("This breaks {}. Nothing was discarded.", words::counted(broken.len(), "rule"));
            visit.notices.push(Notice::warning(message).with_lines(broken));
        }
        Ok((label, text))
    })
}

fn newly_broken(before: &Evaluation<'_>, after: &Evaluation<'_>) -> Vec<String> {
    let is_new = |problem: &&Diagnostic| {
        problem.is_error() && before.problems().iter().all(|known| known.message() != problem.message())
    };
    after
        .problems()
        .iter()
        .filter(is_new)
        .map(|problem| with_names(after.character().ruleset(), problem.message()))
        .collect()
}

/// Short enough to type after `--seed`.
pub(super) fn fresh_seed(visit: &Visit<'_>) -> u64 {
    visit.entropy >> 32
}

/// Saves a character in a new file, and goes to it in the builder.
pub(super) fn create(visit: &mut Visit<'_>, character: &Character<'_>, seed: u64) -> Result<PathBuf, Error> {
    let ruleset = character.ruleset();
    // Every file in a ruleset's own folder is read as rules.
    let is_among_rules = ruleset
        .locations
        .iter()
        .any(|location| location.identity() == Location::of(Path::new(""), &visit.files).identity());
    let folder = Path::new(if is_among_rules { "characters" } else { "" });
    let path = free_path(visit, folder, &format!("{}-character", ruleset.id()));
    let mut files = visit.files.clone();
    files.insert(&path, character.to_toml(folder));
    let text = CharacterFile::open_from(&files, &path)?.with_seed(seed);
    character.read_back(&text)?;
    visit.write(vec![(path.clone(), Some(text.into()))])?;
    visit.query = Fields::page("build").with("file", &address_of(&path));
    Ok(path)
}

/// `stem.toml`, or `stem-2.toml` and so on. Only letters and digits of the stem are kept.
pub(crate) fn free_path(visit: &Visit<'_>, folder: &Path, stem: &str) -> PathBuf {
    let stem = file_stem(stem);
    let numbered = (2..).map(|number: u32| format!("{stem}-{number}.toml"));
    let mut paths = [format!("{stem}.toml")].into_iter().chain(numbered).map(|name| folder.join(name));
    paths.find(|path| visit.files.is_free(path)).unwrap_or_default()
}

pub(crate) fn file_stem(name: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "character".into() } else { words.join("-").chars().take(60).collect() }
}

/// A path as addresses give it, which is the same on every system.
pub(crate) fn address_of(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
