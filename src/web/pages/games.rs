//! The games that are on offer, each with the house rules that suit it.

use super::character::{address_of, file_stem};
use crate::{
    diagnostic::Error,
    sources::{Header, Survey, shipped_headers},
    web::{
        Game, Host, Publication,
        visit::{Reply, Visit},
    },
};
use serde::Serialize;
use std::{path::Path, sync::LazyLock};

pub(crate) static SHIPPED: LazyLock<Vec<Header>> = LazyLock::new(shipped_headers);

#[derive(Clone, Serialize)]
pub(crate) struct Offered {
    #[serde(flatten)]
    pub game: Game,
    pub name: String,
    description: String,
    is_own: bool,
    /// How many errors stop it from loading.
    mistakes: usize,
    house_rules: Vec<HouseRule>,
    /// Its own id, and then those of what it extends.
    #[serde(skip)]
    lineage: Vec<String>,
}

#[derive(Clone, Serialize)]
struct HouseRule {
    id: String,
    name: String,
    description: String,
}

pub(crate) fn survey(visit: &Visit<'_>) -> Survey {
    match &visit.app.host {
        Host::Served { targets } => Survey::of(&visit.files, targets),
        Host::Published { .. } => Survey::of(&visit.files, &[]),
    }
}

pub(crate) fn all(visit: &Visit<'_>) -> Vec<Offered> {
    among(visit, &survey(visit))
}

pub(super) fn among(visit: &Visit<'_>, survey: &Survey) -> Vec<Offered> {
    // The `./` keeps a folder apart from a shipped game of its name.
    let own = |path: &Path| loaded(visit, Game { ruleset: address_of(&Path::new(".").join(path)), with: vec![] }, true);
    match &visit.app.host {
        Host::Served { .. } => {
            let shipped = SHIPPED.iter().filter(|header| header.extends.is_none()).map(shipped);
            with_house_rules(survey.rules.iter().map(|path| own(path)).chain(shipped).collect())
        }
        Host::Published { games } => {
            let names = || games.iter().flat_map(|game| game.with.iter().chain([&game.ruleset]));
            let is_new = |path: &&Path| {
                names().all(|name| visit.files.canonical(Path::new(name)) != visit.files.canonical(path))
            };
            let published = games.iter().map(|game| loaded(visit, game.clone(), false));
            published.chain(survey.rules.iter().map(AsRef::as_ref).filter(is_new).map(own)).collect()
        }
    }
}

fn shipped(header: &Header) -> Offered {
    Offered {
        game: Game { ruleset: header.id.into(), with: vec![] },
        name: header.name.clone(),
        description: header.description.clone(),
        is_own: false,
        mistakes: 0,
        house_rules: vec![],
        lineage: vec![header.id.into()],
    }
}

fn loaded(visit: &Visit<'_>, game: Game, is_own: bool) -> Offered {
    let mut offered = Offered {
        name: game.ruleset.clone(),
        description: String::new(),
        is_own,
        mistakes: 0,
        house_rules: vec![],
        lineage: vec![],
        game,
    };
    match visit.load(&offered.game.ruleset, &offered.game.with) {
        Ok(ruleset) => {
            offered.name = ruleset.name().into();
            offered.description.clone_from(&ruleset.description);
            offered.lineage.clone_from(&ruleset.lineage);
        }
        Err(error) => offered.mistakes = error.diagnostics().iter().filter(|problem| problem.is_error()).count(),
    }
    offered
}

/// An overlay suits the game that it is built on, and whatever else is built on that game.
fn with_house_rules(mut games: Vec<Offered>) -> Vec<Offered> {
    let mut overlays = Vec::new();
    for own in games.iter().filter(|game| game.lineage.len() > 1) {
        let rule =
            HouseRule { id: own.game.ruleset.clone(), name: own.name.clone(), description: own.description.clone() };
        overlays.push((own.lineage.last().cloned(), rule));
    }
    for Header { id, name, description, extends } in SHIPPED.iter().filter(|header| header.extends.is_some()) {
        overlays.push((
            extends.clone(),
            HouseRule { id: (*id).into(), name: name.clone(), description: description.clone() },
        ));
    }
    for offered in &mut games {
        let suits = |(base, rule): &&(Option<String>, HouseRule)| {
            base.as_ref() == offered.lineage.last()
                && rule.id != offered.game.ruleset
                && !offered.lineage.contains(&rule.id)
        };
        offered.house_rules = overlays.iter().filter(suits).map(|(_, rule)| rule.clone()).collect();
    }
    games
}

/// The rules that the address names, published.
pub(super) fn players_file(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let publication = Publication::of(&[visit.query.get("game")], &visit.query.all("with"), &visit.files)?;
    let text = publication.document(visit.app.engine.as_deref())?.html;
    Ok(Reply::Download { name: format!("{}.html", file_stem(&publication.title)), text })
}
