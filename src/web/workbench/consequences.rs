//! What the changes do. The page is only a frame: each part is asked for when nothing else is waiting, and one that
//! has more work to do names the address that does the next piece.

use super::bench::Bench;
use crate::{
    diagnostic::{Code, Diagnostic, Error},
    guide::name_of,
    model::Ruleset,
    print::changes::CharacterChanges,
    review::diff::Change,
    revise::{Consequences, DiceChart, Manuscript, Place},
    web::{
        fields::Fields,
        notice::Notice,
        pages::{character::address_of, games::survey},
        visit::{Reply, Visit},
    },
};
use serde_json::{Value as Json, json};
use std::path::Path;

/// How many saved characters, changes to one character, and warnings are shown.
const MOST: usize = 40;
/// How many tests one request runs.
const TESTS_AT_ONCE: usize = 20;
const FIRST_DICE: &str = "3d6\n4d6 drop lowest\n2d6+6";

fn of(manuscript: &Manuscript) -> Result<Consequences<'_>, Diagnostic> {
    let error = || Diagnostic::new(Code::Incomplete, "there is nothing to work out until the rules have no mistakes");
    Consequences::of(manuscript).ok_or_else(|| error().help("mend them in the text"))
}

/// The answers that the address fixes, as `set.CHOICE=OPTION`.
fn given(query: &Fields) -> Vec<(String, String)> {
    let fixed = query.pairs().filter(|(_, option)| !option.is_empty());
    fixed.filter_map(|(name, option)| Some((name.strip_prefix("set.")?.into(), option.into()))).collect()
}

/// The choices that the address varies, or else the usual ones.
fn varied(query: &Fields, consequences: &Consequences<'_>) -> Vec<String> {
    if query.get("down").is_empty() {
        return consequences.usual_sides();
    }
    ["down", "across"].map(|side| query.get(side)).into_iter().filter(|id| !id.is_empty()).map(String::from).collect()
}

/// The files of the saved characters that the rules concern.
fn characters(visit: &Visit<'_>, consequences: &Consequences<'_>) -> Vec<String> {
    let all = survey(visit).characters;
    all.iter().filter(|path| consequences.concerns(path)).take(MOST).map(|path| address_of(path)).collect()
}

/// The address that asks for the same part again, for its next piece of work.
fn again(visit: &Visit<'_>) -> String {
    let round = visit.query.get("round").parse::<u32>().unwrap_or(0);
    visit.query.clone().with("round", &round.saturating_add(1).to_string()).to_string()
}

fn is_brief(visit: &Visit<'_>) -> bool {
    !visit.query.get("brief").is_empty()
}

pub(super) fn page(visit: &Visit<'_>, bench: &Bench) -> Reply {
    let describe = |consequences: Consequences<'_>| {
        let figures = consequences.figures();
        let formula = Some(visit.query.get("of")).filter(|of| !of.is_empty());
        json!({
            "picks": consequences.picks(), "numbers": consequences.numbers(), "kinds": consequences.kinds_with_requirements(),
            "varied": varied(&visit.query, &consequences),
            "given": given(&visit.query).into_iter().collect::<Json>(),
            "formula": formula.or(figures.first().map(|(formula, _)| formula.as_str())),
            "figures": figures,
            "is_changed": consequences.original().is_some(),
            "characters": characters(visit, &consequences),
            "asked": visit.query.clone().with("page", "").with("tab", "").to_string(),
        })
    };
    bench.page(
        visit,
        "consequences.html",
        "Consequences",
        Consequences::of(&bench.manuscript).map_or(json!({}), describe),
    )
}

/// The address that the parts beside a grid or a form start from. Beside an option, the sample character has it.
pub(super) fn beside(visit: &Visit<'_>, manuscript: &Manuscript, place: &Place) -> Json {
    let Some(consequences) = Consequences::of(manuscript) else { return Json::Null };
    let parts = Fields::default().with("game", visit.query.get("game")).with_all("from", &visit.query.all("from"));
    let parts = parts.with("brief", "yes");
    let sample = match consequences.choice_of(place) {
        Some(choice) => parts.clone().with(&format!("set.{choice}"), &place[1]),
        None => parts.clone(),
    };
    json!({ "parts": parts.to_string(), "sample": sample.to_string(), "is_changed": consequences.original().is_some() })
}

pub(super) fn qualifying(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let consequences = of(&bench.manuscript)?;
    let varied = varied(&visit.query, &consequences);
    let is_wanted = !varied.is_empty() && (consequences.original().is_some() || !is_brief(visit));
    let map = is_wanted.then(|| consequences.heat_map(&varied, &given(&visit.query))).transpose();
    // Beside the rules, nobody has asked for it.
    let map = if is_brief(visit) { map.unwrap_or_default() } else { map? };
    Ok(visit.part("workbench/qualifying.html", json!({ "map": map, "again": again(visit), "brief": is_brief(visit) })))
}

pub(super) fn spread(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let chart = of(&bench.manuscript)?.spread(visit.query.get("of"), &given(&visit.query))?;
    Ok(visit
        .part("workbench/spread.html", json!({ "chart": chart, "again": again(visit), "of": visit.query.get("of") })))
}

fn changes(ruleset: &Ruleset, changes: &CharacterChanges) -> Json {
    let CharacterChanges { before, after, changes, problems } = changes;
    let figures = changes.iter().filter(|change| change.name != "status");
    let named = |change: &Change| Change { name: name_of(ruleset, &change.name), ..change.clone() };
    json!({
        "before": before,
        "after": after,
        "figures": figures.take(MOST).map(named).collect::<Vec<_>>(),
        "problems": problems.iter().take(MOST).collect::<Vec<_>>(),
    })
}

fn number(fields: &Fields) -> u64 {
    fields.get("number").parse().unwrap_or(0)
}

pub(super) fn sample(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let given = given(&visit.query);
    let sample = of(&bench.manuscript)?.sample(number(&visit.query), &given)?;
    let context = json!({
        "caption": sample.caption(),
        "line": sample.evaluation.stat_line(),
        "changes": sample.changes.as_ref().map(|own| changes(sample.evaluation.character().ruleset(), own)),
        "number": number(&visit.query),
        "given": given,
        "brief": is_brief(visit),
    });
    Ok(visit.part("workbench/sample.html", context))
}

/// One saved character, or without a `file`, a part for each.
pub(super) fn saved(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let consequences = of(&bench.manuscript)?;
    let file = visit.query.get("file");
    if file.is_empty() {
        return Ok(visit.part("workbench/saved.html", json!({ "files": characters(visit, &consequences) })));
    }
    let saved = consequences.saved(Path::new(file))?;
    let context = json!({
        "file": file,
        "title": saved.title.as_deref().unwrap_or(file),
        "can_be_kept": consequences.saved_character(Path::new(file)).is_ok(),
        "uses_them": saved.uses_them, "is_unsaved": bench.is_unsaved,
        "changes": changes(consequences.ruleset(), &saved.changes),
        "brief": is_brief(visit),
    });
    Ok(visit.part("workbench/saved.html", context))
}

/// The design warnings, or with `tests`, the tests from that one on.
pub(super) fn review(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let consequences = of(&bench.manuscript)?;
    let text =
        Fields::page("workbench").with("game", visit.query.get("game")).with_all("from", &visit.query.all("from"));
    let problems = |all: &[Diagnostic]| {
        all.iter().take(MOST).map(|found| super::text::problem(found, Path::new(""))).collect::<Vec<_>>()
    };
    let mut context = json!({ "page": text.with("tab", "text").to_string(), "brief": is_brief(visit) });
    if visit.query.get("tests").is_empty() {
        context["warnings"] = problems(consequences.warnings()).into();
    } else {
        let outcomes = consequences.tests(TESTS_AT_ONCE);
        let failed = outcomes.iter().filter(|outcome| !outcome.problems.is_empty());
        context["failed"] = failed.map(|test| json!({ "id": test.id, "problems": problems(&test.problems) })).collect();
        context["run"] = outcomes.len().into();
        context["tests"] = consequences.ruleset().tests.len().into();
        context["again"] = again(visit).into();
    }
    Ok(visit.part("workbench/review.html", context))
}

/// The form names a saved character's `file`, or a sample's `number` and what was fixed for it.
pub(super) fn keep_test(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let consequences = of(&bench.manuscript)?;
    let evaluation = match visit.form.get("file") {
        "" => consequences.sample(number(&visit.form), &given(&visit.form))?.evaluation,
        file => consequences.saved_character(Path::new(file))?.evaluate(),
    };
    let title = evaluation.title();
    bench.save(visit, &format!("Keep {title} as a test"), &bench.manuscript.with_test(&evaluation)?)?;
    visit.notices.push(Notice::done(format!("{title} is kept as a test")));
    Ok(())
}

/// Makes a saved character use these rules.
pub(super) fn adopt(visit: &mut Visit<'_>) -> Result<(), Error> {
    let file = visit.form.get("file").to_owned();
    visit.pin(Path::new(&file));
    let bench = Bench::open(visit)?;
    if bench.is_unsaved {
        return Err(Diagnostic::new(Code::NotFound, "these rules have no file yet")
            .help("change something first")
            .into());
    }
    let text = of(&bench.manuscript)?.adopted(Path::new(&file))?;
    visit.save(
        &bench.subject(),
        &format!("Use these rules for {file}"),
        vec![(file.as_str().into(), Some(text.into()))],
    )?;
    visit.notices.push(Notice::done(format!("`{file}` uses these rules now")));
    Ok(())
}

fn dice(visit: &Visit<'_>) -> String {
    visit.query.all("dice").pop().unwrap_or(FIRST_DICE).into()
}

pub(super) fn dice_page(visit: &Visit<'_>, bench: &Bench) -> Reply {
    bench.page(visit, "dice.html", "Dice", json!({ "dice": dice(visit) }))
}

pub(super) fn dice_chart(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let DiceChart { bars, summaries, problems } = DiceChart::of(&dice(visit));
    let problems: Vec<_> = problems.iter().map(|(line, problem)| (line, Notice::of(problem))).collect();
    Ok(visit.part("workbench/dice-chart.html", json!({ "bars": bars, "summaries": summaries, "problems": problems })))
}
