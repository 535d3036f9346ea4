//! Explanations of lists in order, with the figures as they stood at each entry.

use super::{Evaluator, Explanation, Frame, Key, Path, Spot, arrival, explain, history, walk};
use crate::model::{ChoiceId, Formula, Op, Shape, Value};

/// The most entries that are shown.
const MOST_ENTRIES: usize = 100;

/// A formula worked out before an entry.
fn earlier(
    evaluator: &Evaluator<'_>,
    name: &str,
    formula: &Formula,
    entry: &Path,
    frame: &Frame<'_>,
    depth: usize,
) -> Explanation {
    let formula = if let Op::Earlier(inner, _) = &formula.op { inner } else { formula };
    let line = history::before(evaluator, entry, |earlier| {
        explain::worked(earlier, Explanation::new(name, earlier.text(formula, frame), None), formula, frame, depth)
    });
    line.noting(format!("as things stood before {}", entry.text(evaluator.ruleset)))
}

/// Each entry of a top-level list in order with its requirements, and then the test that ended the list.
pub(super) fn entries(evaluator: &Evaluator<'_>, id: ChoiceId, depth: usize) -> Vec<Explanation> {
    let ruleset = evaluator.ruleset;
    if !ruleset[id].in_order || ruleset[id].shape != Shape::List || depth == 0 {
        return vec![];
    }
    let entries = evaluator.choice(id).items();
    let path = |at| Path::to(id).then(Key::Position(at));
    let mut lines = Vec::new();
    for (at, entry) in entries.iter().enumerate().take(MOST_ENTRIES) {
        let mut line = Explanation::new(path(at).text(ruleset), ruleset.show(entry), None);
        if let Some(option) = entry.option()
            && ruleset[id].takes
        {
            for requirement in ruleset.requirements(option) {
                let frame = Frame::TOP.inside(entry);
                line.parts.push(earlier(evaluator, "requires", &requirement.test, &path(at), &frame, depth - 1));
            }
        }
        lines.push(line);
    }
    if let Some(test) = &ruleset[id].rules.goes_on
        && entries.iter().all(Value::is_known)
    {
        let spot = Spot::top(evaluator, id).entry(entries.len());
        let is_full = walk::counted(evaluator, spot.choice, &spot.frame).limit() <= Some(entries.len());
        lines.push(if is_full {
            Explanation::new("most", entries.len().to_string(), spot.choice.rules.count.as_ref().map(|most| &most.span))
        } else {
            earlier(evaluator, "while", test, &path(entries.len()), &spot.frame, depth - 1)
        });
    }
    lines
}

/// An answer inside an entry of a list in order, with the default that gave it or the dice that it was rolled on.
pub(super) fn answer(
    evaluator: &Evaluator<'_>,
    pick: &Value,
    namesake: ChoiceId,
    shown: String,
    depth: usize,
) -> Option<Explanation> {
    let ruleset = evaluator.ruleset;
    let taking = pick.taking()?;
    let entry = &arrival::of(evaluator, taking)?;
    let asked = &ruleset.schedule.asked[pick.option()?.index()];
    let &own = asked.iter().find(|(_, id)| ruleset[*id].namesake == namesake)?;
    let spot = Spot::inside(ruleset, pick, own, &Frame::TOP);
    let rules = &spot.choice.rules;
    let name = format!("{}.{}", taking.path.text(ruleset), spot.choice.about.id);
    let mut line = Explanation::new(name, shown, Some(&spot.choice.about.span));
    let (key, source) = if evaluator.holds(rules.when.as_ref(), &spot.frame) != Some(true) {
        ("when", &rules.when)
    } else if spot.given.is_none() && rules.default.is_some() {
        ("default", &rules.default)
    } else {
        ("roll", &rules.roll)
    };
    if let Some(source) = source
        && depth > 0
        && spot.choice.shape == Shape::Single
    {
        line.parts.push(earlier(evaluator, key, source, entry, &spot.frame, depth - 1));
    }
    Some(line)
}
