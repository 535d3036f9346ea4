//! The first page: the characters that there are, and the games to make more in.

use super::{
    character::{Opened, address_of, create, fresh_seed},
    games,
};
use crate::{
    character::Character,
    diagnostic::Error,
    web::visit::{Reply, Visit},
};
use serde_json::{Value as Json, json};
use std::path::Path;

pub(crate) fn page(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let survey = games::survey(visit);
    let characters: Vec<_> = survey.characters.iter().chain(&survey.unreadable).map(|path| card(visit, path)).collect();
    let context =
        json!({ "characters": characters, "games": games::among(visit, &survey), "is_cut_short": survey.is_cut_short });
    Ok(visit.page("home.html", "Characters and games", context))
}

pub(super) fn card(visit: &Visit<'_>, path: &Path) -> Json {
    let file = address_of(path);
    let card = Opened::at(visit, path).and_then(|opened| {
        let evaluation = opened.evaluation()?;
        let status = evaluation.status().to_string();
        Ok(json!({ "file": file, "title": evaluation.title(), "about": evaluation.subtitle(), "game": opened.ruleset.name(), "status": status }))
    });
    card.unwrap_or_else(|error| {
        let reason = error.diagnostics().first().map(|first| first.message());
        json!({ "file": file, "title": file, "about": reason, "status": "unreadable" })
    })
}

pub(super) fn start(visit: &mut Visit<'_>) -> Result<(), Error> {
    let ruleset = visit.load(visit.form.get("game"), &visit.form.all("with"))?;
    create(visit, &Character::new(&ruleset), fresh_seed(visit))?;
    // The first step may have nothing but defaults, which a new character has not yet been shown.
    if let Some(first) = ruleset.steps.first() {
        visit.query = visit.query.clone().with("step", &first.about.id);
    }
    Ok(())
}

pub(super) fn start_rolled(visit: &mut Visit<'_>) -> Result<(), Error> {
    let ruleset = visit.load(visit.form.get("game"), &visit.form.all("with"))?;
    let mut character = Character::new(&ruleset);
    character.roll_rest(fresh_seed(visit))?;
    create(visit, &character, fresh_seed(visit))?;
    visit.query = visit.query.clone().with("page", "reroll");
    Ok(())
}
