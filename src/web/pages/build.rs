//! Building a character: one step's questions beside the sheet, and what their forms do.

use super::character::{Opened, change, frame, fresh_seed};
use crate::{
    character::Character,
    diagnostic::Error,
    evaluate::Path,
    guide::{Form, Offer, Progress, Search, moves},
    web::{
        fields::Fields,
        notice::Notice,
        visit::{Reply, Visit},
    },
};
use serde_json::{Map, json};

pub(super) fn page(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let opened = Opened::named(visit)?;
    let evaluation = opened.with_companions(visit)?;
    let progress = Progress::of(&evaluation);
    let at = progress.position(visit.query.get("step"));
    let form = Form::of(&evaluation, &progress, at, opened.file.seed());
    let mut offers = Map::new();
    for field in form.picks_in_view(visit.query.get("pick")) {
        let search = if field.is_named(visit.query.get("pick")) { search(&visit.query) } else { Search::default() };
        let mut offer = json!(Offer::at(&evaluation, &field.place, &search));
        offer["search"] = json!(search);
        offers.insert(field.path.clone(), offer);
    }
    visit.query = visit.query.clone().with("step", progress.stages[at].id);
    let context = json!({
        "character": frame(visit, &evaluation),
        "progress": progress,
        "at": at,
        "form": form,
        "offers": offers,
        "asked": visit.query.get("pick"),
        "sheet": evaluation.so_far().sheet_fragment(),
    });
    Ok(visit.page("build.html", &format!("{} · {}", progress.stages[at].name, evaluation.title()), context))
}

/// A filter goes by `is.` and its field.
fn search(query: &Fields) -> Search {
    let filters = query.pairs().filter(|(_, value)| !value.is_empty());
    Search {
        text: query.get("find").into(),
        filters: filters.filter_map(|(name, value)| Some((name.strip_prefix("is.")?.into(), value.into()))).collect(),
        more: query.get("more").parse().unwrap_or(0),
    }
}

/// Changes the place that the form names.
fn change_at(
    visit: &mut Visit<'_>,
    work: impl Fn(&Visit<'_>, &mut Character<'_>, &Path, u64) -> Result<(), Error>,
) -> Result<(), Error> {
    change(visit, |visit, character, seed| {
        let path = moves::find(character, visit.form.get("path"), visit.form.get("anchor"))?;
        work(visit, character, &path, seed)?;
        let ruleset = character.ruleset();
        Ok(ruleset[path.end(ruleset).0].about.name.clone())
    })?;
    // Once a place is answered, its options are put away. A list's stay out for the next entry.
    if visit.query.get("pick") == visit.form.get("path") {
        visit.query = Fields::page("build").with("file", visit.query.get("file")).with("step", visit.query.get("step"));
    }
    Ok(())
}

pub(super) fn answer(visit: &mut Visit<'_>) -> Result<(), Error> {
    change_at(visit, |visit, character, path, _| moves::answer(character, path, visit.form.get("value")))
}

pub(super) fn nudge(visit: &mut Visit<'_>) -> Result<(), Error> {
    let by = if visit.form.get("way") == "down" { -1 } else { 1 };
    change_at(visit, |_, character, path, _| moves::nudge(character, path, by))
}

pub(super) fn roll(visit: &mut Visit<'_>) -> Result<(), Error> {
    change_at(visit, |visit, character, path, seed| character.roll_part(path, seed, visit.entropy))
}

pub(super) fn arrange(visit: &mut Visit<'_>) -> Result<(), Error> {
    change_at(visit, |visit, character, _, _| moves::arrange(character, visit.form.get("from"), visit.form.get("to")))
}

pub(super) fn roll_open(visit: &mut Visit<'_>) -> Result<(), Error> {
    change(visit, |_, character, seed| character.roll_rest(seed).map(|()| "Roll what is open".into()))?;
    visit.notices.push(Notice::done("All that was open is rolled"));
    Ok(())
}

pub(super) fn reroll_page(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let opened = Opened::named(visit)?;
    let evaluation = opened.with_companions(visit)?;
    let context = json!({
        "character": frame(visit, &evaluation),
        "answers": moves::answered(evaluation.character()),
        "locked": visit.query.all("lock"),
        "sheet": evaluation.so_far().sheet_fragment(),
    });
    Ok(visit.page("reroll.html", &format!("Roll again · {}", evaluation.title()), context))
}

pub(super) fn reroll(visit: &mut Visit<'_>) -> Result<(), Error> {
    visit.query = visit.query.clone().with_all("lock", &visit.form.all("lock"));
    change(visit, |visit, character, _| {
        moves::roll_unlocked(character, &visit.form.all("lock"), fresh_seed(visit))?;
        Ok("Roll again".into())
    })
}

pub(super) fn waive(visit: &mut Visit<'_>) -> Result<(), Error> {
    change(visit, |visit, character, _| {
        character.waive(visit.form.get("rule"), visit.form.get("why")).map(|()| "Waiver".into())
    })
}

pub(super) fn unwaive(visit: &mut Visit<'_>) -> Result<(), Error> {
    change(visit, |visit, character, _| {
        moves::withdraw_waiver(character, visit.form.get("rule"));
        Ok("Waiver".into())
    })
}
