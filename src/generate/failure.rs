//! Saying why no character was found.

use super::{
    Generator,
    tries::{Obstacle, Trail, Try},
};
use crate::{
    diagnostic::{Code, Diagnostic, Error, Hint, words},
    evaluate::{Failure, Findings, Wanted},
};
use std::collections::BTreeMap;

/// For each obstacle, how many tries it has ended, and the first of them.
pub(super) type Tally = BTreeMap<Obstacle, (u64, Try)>;

/// Runs a try again, to put its refusals into words.
fn replay(generator: &Generator<'_>, this_try: Try) -> (Vec<Failure>, Trail) {
    let mut search = generator.search();
    search.reasons = Some(Findings::new(Wanted::Words));
    drop(search.attempt(this_try));
    (search.reasons.map_or_else(Vec::new, |reasons| reasons.failures), search.trail)
}

/// The search failed whatever the dice showed.
pub(super) fn impossible(generator: &Generator<'_>, this_try: Try) -> Error {
    let ruleset = generator.given.ruleset;
    let (mut failures, trail) = replay(generator, this_try);
    failures.retain(|failure| failure.places.iter().all(|path| !trail.rolled.contains(path.choice)));
    failures.sort_by_key(|failure| failure.culprit);
    failures.dedup_by_key(|failure| failure.culprit);
    let rules = words::quoted(failures.iter().map(|failure| failure.culprit.name(ruleset)), "or");
    let error = |message: String| Diagnostic::new(Code::CannotRoll, message);
    let summary = match (trail.furthest.map(|(_, obstacle)| obstacle), &generator.filter) {
        (Some(Obstacle::Refusal(.., choice)), _) if !failures.is_empty() => error(format!(
            "no character can meet this request: every way of finishing it breaks {rules}, by the time `{}` is chosen",
            ruleset[choice].about.id
        )),
        _ if !failures.is_empty() => {
            error(format!("no character can meet this request: every way of finishing it breaks {rules}"))
        }
        (Some(Obstacle::Empty(choice) | Obstacle::Refusal(.., choice)), _) => {
            error(format!("no character can be made: `{}` has no option left to take", ruleset[choice].about.id))
                .at(&ruleset[choice].about.span)
        }
        (_, Some(filter)) => error(format!("no character can meet `{}`", filter.text())).at(&filter.span),
        (_, None) => error("no character can be made".into()),
    };
    let examples = failures.iter().take(3).map(|failure| generator.given.locate(failure));
    Error([summary.help("ask for less, or change the rule")].into_iter().chain(examples).collect())
}

pub(super) fn ran_out(generator: &Generator<'_>, tally: Tally, tries: u64) -> Diagnostic {
    let ruleset = generator.given.ruleset;
    let mut commonest: Vec<_> = tally.into_iter().collect();
    commonest.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    commonest.truncate(3);
    let named = commonest.iter().map(|(obstacle, (count, _))| {
        let times = words::counted(*count as usize, "time");
        match *obstacle {
            Obstacle::Filter => {
                format!("`{}` ({times})", generator.filter.as_ref().map_or("", |filter| &filter.span.source.name))
            }
            Obstacle::Refusal(_, culprit, choice) => {
                format!("`{}` ({times}, in choosing `{}`)", culprit.name(ruleset), ruleset[choice].about.id)
            }
            Obstacle::Empty(choice) => format!("a lack of answers for `{}` ({times})", ruleset[choice].about.id),
        }
    });
    let message = format!(
        "no character was found in {}; refused most by {}",
        words::counted(tries as usize, "try"),
        words::series(named, "and")
    );
    let mut error = Diagnostic::new(Code::SearchRanOut, message);
    for (obstacle, (_, first)) in commonest {
        error = match obstacle {
            Obstacle::Filter => error.label_if(generator.filter.as_ref().map(|filter| &filter.span), ""),
            Obstacle::Empty(choice) => error.at(&ruleset[choice].about.span),
            Obstacle::Refusal(_, culprit, _) => {
                let example = replay(generator, first).0.into_iter().rfind(|failure| failure.culprit == culprit);
                error.label(
                    culprit.span(ruleset),
                    example.map_or(String::new(), |failure| format!("for example: {}", failure.diagnostic.message())),
                )
            }
        };
    }
    error.hint(Hint::AskForLess)
}

/// The search has finished, and left something open.
pub(super) fn unfilled(open: &[String]) -> Diagnostic {
    let what = if open.is_empty() { "this character".into() } else { words::quoted(open, "and") };
    Diagnostic::new(Code::CannotRoll, format!("{what} cannot be filled at random"))
        .hint(Hint::Give(open.first().map_or("CHOICE", String::as_str).into()))
}
