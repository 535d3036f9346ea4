//! Help for someone who names a choice that is inside an option as if it stood alone.

use super::{Evaluator, Extent, Path, Spot, walk};
use crate::{
    diagnostic::{Code, Diagnostic, Span, words},
    model::{Choice, Ruleset},
};

/// The error for a name that is no top-level choice, if it is the id of an inner one or the kind that such a one picks.
pub(super) fn misnamed(evaluator: &Evaluator<'_>, written: &Span) -> Option<Diagnostic> {
    let ruleset = evaluator.ruleset;
    let name = words::loose(written.text());
    let mut inner = ruleset.choices[ruleset.top_level..].iter().filter(|choice| choice.grant.is_none());
    let is_misspelt = || ruleset.choice_ids().any(|id| words::one_slip_apart(&name, &ruleset[id].about.id));
    if ruleset.global(&name).is_some() || is_misspelt() {
        return None;
    }
    let choice = inner.find(|choice| is_meant(ruleset, choice, &name))?;
    let message = format!("`{}` is asked inside an option, and not on its own", written.text());
    let error = Diagnostic::new(Code::UnknownName, message).at(written);
    Some(match &places(evaluator, &name)[..] {
        [] => error
            .label(&choice.about.span, "it is defined here")
            .help("first set the choices that bring that option; then give the whole path to it, with dots"),
        [only] => error.did_you_mean(only),
        several => error.help(format!("use {}", words::quoted(several, "or"))),
    })
}

fn is_meant(ruleset: &Ruleset, choice: &Choice, name: &str) -> bool {
    choice.grant.is_none()
        && (choice.about.id == name || choice.kinds().iter().any(|&kind| ruleset[kind].about.id == name))
}

/// The paths at which a character is asked such a choice, the unanswered ones first.
fn places(evaluator: &Evaluator<'_>, name: &str) -> Vec<String> {
    let ruleset = evaluator.ruleset;
    let mut found = Vec::new();
    for &root in &ruleset.schedule.order {
        walk::walk(evaluator, &Spot::top(evaluator, root), &mut Path::to(root), &mut |path, spot, extent| {
            if spot.positions == 0 && !matches!(extent, Extent::Absent) && is_meant(ruleset, spot.choice, name) {
                found.push((spot.given.is_there(), path.text(ruleset)));
            }
            true
        });
    }
    found.sort_by_key(|(is_answered, _)| *is_answered);
    found.into_iter().map(|(_, path)| path).collect()
}
