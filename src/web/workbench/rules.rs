//! The rules as an overview, grids and forms.

use super::{bench::Bench, edits::HELD};
use crate::{
    diagnostic::words,
    review::diff::{Difference, Fate},
    revise::{Consequences, Contents, Form, Grid, Manuscript, Place},
    web::{
        notice::Notice,
        visit::{Reply, Visit},
    },
};
use indexmap::IndexMap;
use serde_json::{Value as Json, json};

/// The most definitions that the overview lists as changed, and the most changes for each.
const MOST_CHANGES: usize = 100;

pub(super) fn page(visit: &mut Visit<'_>, bench: &Bench) -> Reply {
    let manuscript = &bench.manuscript;
    let mut place = Place::parse(visit.query.get("at"));
    let mut context = shown(visit, manuscript, &place);
    // What was here may have gone, by an undo or in another editor.
    while context.is_none() {
        place = place.parent();
        context = shown(visit, manuscript, &place);
    }
    let mut context = context.unwrap_or_default();
    visit.query = visit.query.clone().with("at", &place.to_string());
    context["at"] = json!(place);
    context["chapter"] = json!(place.start(1));
    context["contents"] = json!(Contents::of(manuscript));
    context["held"] = held(visit, manuscript);
    context["beside"] = super::consequences::beside(visit, manuscript, &place);
    let title = if place.is_empty() { "Workbench".into() } else { manuscript.describe(&place) };
    bench.page(visit, "rules.html", &title, context)
}

/// The empty place always has something to show.
fn shown(visit: &Visit<'_>, manuscript: &Manuscript, place: &Place) -> Option<Json> {
    if place.is_empty() {
        return Some(overview(manuscript));
    }
    let form = Form::at(manuscript, place);
    let Some(mut grid) = Grid::at(manuscript, place) else { return Some(json!({ "form": form? })) };
    let groups = grid.columns.iter().filter_map(|column| column.group.as_ref());
    let groups: IndexMap<_, _> = groups.map(|group| (group.place.to_string(), group.name.clone())).collect();
    let count = grid.rows.len();
    let group = Some(visit.query.get("group")).filter(|group| groups.contains_key(*group));
    grid.narrow(visit.query.get("find"), group);
    let owner = place.definition();
    Some(json!({
        "form": form,
        "grid": grid,
        "count": count,
        "find": visit.query.get("find"),
        "group": group,
        "groups": Vec::from_iter(groups),
        "owner": { "place": owner, "name": manuscript.describe(&owner) },
        "is_kind": manuscript.has(&Place::new(&["kind", &place[0]])) && place.len() == 1,
    }))
}

fn overview(manuscript: &Manuscript) -> Json {
    let differences = Consequences::of(manuscript).map(|consequences| consequences.differences()).unwrap_or_default();
    let change = |Difference { section, id, name, fate }: &Difference| {
        let (verb, place, changes) = match fate {
            Fate::Added => ("Added".into(), Place::new(&[section, id]), &[][..]),
            Fate::Removed => ("Removed".into(), Place::new(&[section]), &[][..]),
            Fate::Renamed { id, name } => (format!("Renamed to {name}"), Place::new(&[section, id]), &[][..]),
            Fate::Changed(changes) => {
                (String::new(), Place::new(&[section, id]), &changes[..changes.len().min(MOST_CHANGES)])
            }
        };
        json!({ "name": name, "section": words::title(section), "verb": verb, "place": place, "changes": changes })
    };
    json!({
        "heading": manuscript.heading(),
        "house_rules": manuscript.house_rules(),
        "differences": differences.iter().take(MOST_CHANGES).map(change).collect::<Vec<_>>(),
        "more_differences": differences.len().saturating_sub(MOST_CHANGES),
    })
}

/// An edit that was not saved because it would break the rules: its errors, and the form that sends it again.
fn held(visit: &mut Visit<'_>, manuscript: &Manuscript) -> Json {
    let label = visit.form.get(HELD).to_owned();
    if label.is_empty() {
        return Json::Null;
    }
    let problems: Vec<Notice> = std::mem::take(&mut visit.notices);
    let fields: Vec<_> = visit.form.pairs().filter(|(name, _)| *name != HELD).collect();
    let cause = match visit.form.get("do") {
        "set-cell" => manuscript.takes(&Place::parse(visit.form.get("at"))),
        "remove-from-rules" => Some("Another rule still uses it, and must be changed first."),
        _ => None,
    };
    json!({ "label": label, "cause": cause, "problems": problems, "fields": fields, "text": visit.form.get("text") })
}
