//! Trying each possible answer to a question: what it would cost, and why it would not do.

use super::Candidate;
use crate::{
    diagnostic::words,
    evaluate::{Culprit, Evaluator, Findings, Frame, Path, Wanted, checks, fit, place, rules},
    model::{Check, ChoiceId, Gravity, Ruleset, Test, Value},
    number::Number,
};

/// How a character stands, as far as one choice has a part in it.
struct Outlook {
    /// What would count against an answer: errors, and picks that a grant makes pointless.
    objections: Vec<(Culprit, String)>,
    /// Whether the answer does not fit its own place. That is then the one objection.
    is_misfit: bool,
    /// What is spent of each budget.
    spent: Vec<Option<Number>>,
}

pub(crate) fn judge(
    evaluator: &Evaluator<'_>,
    path: &Path,
    answers: impl IntoIterator<Item = Value>,
) -> Vec<Candidate> {
    let ruleset = evaluator.ruleset;
    let mut trial = evaluator.fork();
    let suppose = |trial: &mut Evaluator<'_>, answer: Value| {
        trial.decide(path.choice, place::replaced(evaluator, path, answer));
        trial.cut_short(path.choice);
        outlook(trial, path)
    };
    let before = suppose(&mut trial, Value::None);
    let mut candidates = Vec::new();
    for answer in answers {
        let after = suppose(&mut trial, answer.clone());
        let refusal = after
            .objections
            .iter()
            .find(|objection| after.is_misfit || !before.objections.contains(objection))
            .map(|(_, message)| message.clone());
        candidates.push(Candidate {
            value: answer
                .option()
                .map_or_else(|| ruleset.show(&answer), |option| ruleset.shortest_name(path.end(ruleset).0, option)),
            name: ruleset.show(&answer),
            description: answer.option().map_or(String::new(), |option| ruleset[option].about.description.clone()),
            cost: cost(ruleset, path.choice, &before, &after),
            dead_end: if refusal.is_none() { dead_end(&trial, path.choice) } else { None },
            refusal,
        });
    }
    candidates
}

fn outlook(evaluator: &Evaluator<'_>, path: &Path) -> Outlook {
    let ruleset = evaluator.ruleset;
    let choice = path.choice;
    let mut findings = Findings::new(Wanted::Words);
    // Most options of a long list are refused by its `where`, and no other reason is needed then.
    if path.get(ruleset, evaluator.decisions()).option().is_some() {
        fit::check_answer(evaluator, path, &mut findings);
    }
    let is_misfit = findings.failed > 0;
    if !is_misfit {
        for scheduled in ruleset.schedule.checks.iter().filter(|scheduled| scheduled.reads.contains(choice)) {
            if scheduled.gravity == Gravity::Illegal || scheduled.check == Check::Wasted {
                checks::run(evaluator, scheduled.check, &mut findings);
            }
        }
    }
    let objections =
        findings.failures.into_iter().map(|failure| (failure.culprit, failure.diagnostic.message().to_owned()));
    Outlook {
        objections: objections.collect(),
        is_misfit,
        spent: ruleset.budgets_of(choice).map(|budget| evaluator.value(budget, None).part(1).number()).collect(),
    }
}

fn cost(ruleset: &Ruleset, choice: ChoiceId, before: &Outlook, after: &Outlook) -> Option<String> {
    let mut costs = Vec::new();
    for ((budget, before), after) in ruleset.budgets_of(choice).zip(&before.spent).zip(&after.spent) {
        let budget = &ruleset[budget];
        match after.and_then(|after| after.minus(before.unwrap_or(Number::ZERO)).ok()) {
            None | Some(Number::ZERO) => {}
            Some(cost) if budget.unit.is_empty() => costs.push(format!("{cost} {}", budget.about.name)),
            Some(cost) => costs.push(budget.with_unit(cost.to_string())),
        }
    }
    (!costs.is_empty()).then(|| costs.join(", "))
}

/// Asks each look-ahead rule again, varying only the choices that are still open.
fn dead_end(evaluator: &Evaluator<'_>, answered: ChoiceId) -> Option<String> {
    let ruleset = evaluator.ruleset;
    for rule in &ruleset.rules {
        let Test::LookAhead(choices, passes) = &rule.test else { continue };
        let open: Vec<_> = choices.iter().copied().filter(|&choice| !evaluator.decision(choice).is_there()).collect();
        let applies = choices.contains(&answered)
            && !open.is_empty()
            && evaluator.holds(rule.when.as_ref(), &Frame::TOP) == Some(true);
        if applies && rules::some_setting_passes(evaluator, rule, &open, passes) == Some(false) {
            let names = words::series(open.iter().map(|&choice| ruleset[choice].about.name.to_lowercase()), "and");
            return Some(format!("no {names} would be left to choose"));
        }
    }
    None
}
