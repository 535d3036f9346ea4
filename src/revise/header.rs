//! The `[ruleset]` section: starting new rules, their name, and the house rules that are switched on.

use super::{
    Manuscript, Place,
    edit::{Edited, Typed},
    manuscript::{house_rule, house_rules},
    refusal,
    shape::Shape,
    text::TomlText,
    typing::Typist,
    written::Written,
};
use crate::{
    diagnostic::{Code, Diagnostic, words},
    sources,
};
use serde::Serialize;

/// The keys of `[ruleset]` that can be typed in.
pub(super) const KEYS: [&str; 2] = ["name", "description"];

/// The text of an overlay that changes nothing yet.
pub(crate) fn blank_overlay(extends: &[&str], name: &str) -> String {
    format!(
        "[ruleset]\nformat  = 1\nrelease = {}\nname    = {}\nextends = {}\n",
        sources::RELEASE,
        Written::from(name).to_toml(),
        names(extends).to_toml()
    )
}

/// One name alone, or a list.
fn names(names: &[impl AsRef<str>]) -> Written {
    match names {
        [only] => only.as_ref().into(),
        _ => Written::List(names.iter().map(|name| name.as_ref().into()).collect()),
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct HouseRule {
    pub id: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub is_on: bool,
}

impl Manuscript {
    /// The shipped house rules that suit it. Only an overlay can have any.
    pub fn house_rules(&self) -> Vec<HouseRule> {
        let lineage = &self.shown().book().lineage;
        let suits = |game: &String| self.is_overlay() && lineage.contains(game);
        let suitable = house_rules().iter().filter(|rule| rule.extends.as_ref().is_some_and(suits));
        let describe = |rule: &'static sources::Header| HouseRule {
            id: rule.id,
            name: &rule.name,
            description: &rule.description,
            is_on: self.extends.iter().any(|name| words::loose(name) == words::loose(rule.id)),
        };
        suitable.map(describe).collect()
    }

    pub(super) fn header_text(&self) -> Result<TomlText, Diagnostic> {
        TomlText::new(self.source(&self.header_file).ok_or_else(refusal::unreadable)?.text.clone())
    }

    fn with_header(&self, file: TomlText) -> Edited {
        Edited { manuscript: self.with_texts(&[(self.header_file.clone(), file.text)]), place: Place::parse("ruleset") }
    }
}

pub(super) fn set(manuscript: &Manuscript, cells: &[Typed]) -> Result<Edited, Diagnostic> {
    let mut file = manuscript.header_text()?;
    for (place, text) in cells {
        if !matches!(place.words()[..], ["ruleset", key] if KEYS.contains(&key)) {
            return Err(refusal::nothing_at(place));
        }
        match Typist::new(manuscript.now.book()).read(text, &Shape::Text)? {
            Some(text) => file.set(place, &text)?,
            None => file.remove(place)?,
        }
    }
    Ok(manuscript.with_header(file))
}

pub(super) fn switch(manuscript: &Manuscript, id: &str, is_on: bool) -> Result<Edited, Diagnostic> {
    let suitable = manuscript.house_rules();
    let Some(rule) = house_rule(id).filter(|rule| suitable.iter().any(|known| known.id == rule.id)) else {
        let error = Diagnostic::new(Code::WrongGame, format!("`{id}` is not a house rule for this game"));
        return Err(error.suggest(id, suitable.iter().map(|rule| rule.id)));
    };
    let mut extends = manuscript.extends.clone();
    extends.retain(|name| words::loose(name) != words::loose(rule.id));
    if is_on {
        extends.push(rule.id.into());
    } else if extends.is_empty() {
        extends.extend(rule.extends.clone());
    }

    let mut file = manuscript.header_text()?;
    file.set(&Place::parse("ruleset/extends"), &names(&extends))?;
    Ok(manuscript.with_header(file))
}
