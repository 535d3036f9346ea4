//! Completions, and a formula's result. The form gives the text `before` the cursor and `after` it.

use super::bench::Bench;
use crate::{
    diagnostic::Error,
    revise::{Assistance, Place},
    web::{
        notice::Notice,
        visit::{Reply, Visit},
    },
};
use serde_json::json;

pub(super) fn in_cell(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let place = Place::parse(visit.query.get("at"));
    Ok(part(visit, |text, cursor| bench.manuscript.assist(&place, text, cursor)))
}

pub(super) fn in_text(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let (file, _) = super::text::source(visit, &bench.manuscript)?;
    let complete = |text: &str, cursor| bench.manuscript.complete_text(&file, text, cursor);
    Ok(part(visit, |text, cursor| Assistance { completions: complete(text, cursor), ..Assistance::default() }))
}

fn part(visit: &Visit<'_>, assist: impl Fn(&str, usize) -> Assistance) -> Reply {
    let before = visit.form.get("before");
    let text = format!("{before}{}", visit.form.get("after"));
    let Assistance { completions, trial, problem } = assist(&text, before.len());
    let [start, end] = [completions.range.start, completions.range.end].map(|at| text[..at].encode_utf16().count());
    let problem = problem.as_ref().map(Notice::of);
    let context =
        json!({ "offers": completions.offers, "start": start, "end": end, "trial": trial, "problem": problem });
    visit.part("workbench/assist.html", context)
}
