//! A batch of rolled characters as stat lines, any of which can be kept.

use super::character::{create, fresh_seed};
use crate::{
    character::{Character, Edit, Setting},
    diagnostic::{Diagnostic, Error},
    generate::Generator,
    guide::moves,
    limits,
    model::Ruleset,
    web::{
        fields::Fields,
        notice::Notice,
        visit::{Reply, Visit},
    },
};
use serde_json::json;

const USUAL_COUNT: u64 = 6;

pub(super) fn page(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let ruleset = visit.ruleset()?;
    let seed = visit.query.get("seed").parse().unwrap_or_else(|_| fresh_seed(visit));
    visit.query = visit.query.clone().with("seed", &seed.to_string());
    let count = visit.query.get("count").parse().unwrap_or(USUAL_COUNT);
    let lines = lines(&ruleset, &visit.query, seed, count);
    let context = json!({
        "name": ruleset.name(),
        "game": visit.query.get("game"),
        "with": visit.query.all("with"),
        "count": count,
        "seed": seed,
        "settings": moves::main_choices(&ruleset),
        "fixed": fixed(&visit.query).map(|(id, value)| (id.into(), json!(value))).collect::<serde_json::Map<_, _>>(),
        "problems": lines.as_ref().err().map(Notice::all),
        "lines": lines.unwrap_or_default(),
        "attributions": crate::print::attributions(&ruleset).into_iter().collect::<Vec<_>>(),
    });
    Ok(visit.page("lines.html", &format!("Stat lines for {}", ruleset.name()), context))
}

/// A choice is fixed by `set.` and its id.
fn fixed(query: &Fields) -> impl Iterator<Item = (&str, &str)> {
    query
        .pairs()
        .filter(|(_, value)| !value.is_empty())
        .filter_map(|(name, value)| Some((name.strip_prefix("set.")?, value)))
}

fn generator<'r>(ruleset: &'r Ruleset, query: &Fields) -> Result<Generator<'r>, Error> {
    let mut given = Character::new(ruleset);
    given.edit(&fixed(query).map(|(id, value)| Edit::Set(Setting::new(id, value))).collect::<Vec<_>>())?;
    Generator::new(given)
}

fn lines(ruleset: &Ruleset, query: &Fields, seed: u64, count: u64) -> Result<Vec<String>, Error> {
    if count > limits::STAT_LINES {
        return Err(Diagnostic::limit("stat lines on one page", limits::STAT_LINES).help("ask for fewer").into());
    }
    let generator = generator(ruleset, query)?;
    (0..count).map(|number| Ok(generator.generate(seed, number)?.stat_line())).collect()
}

pub(super) fn keep(visit: &mut Visit<'_>) -> Result<(), Error> {
    let ruleset = visit.ruleset()?;
    let batch = visit.query.clone();
    let [seed, number] = ["seed", "number"].map(|name| visit.form.get(name).parse().unwrap_or_default());
    let evaluation = generator(&ruleset, &batch)?.generate(seed, number)?;
    create(visit, evaluation.character(), fresh_seed(visit))?;
    visit.query = batch;
    visit.notices.push(Notice::done(format!("{} is now among your characters", evaluation.title())));
    Ok(())
}
