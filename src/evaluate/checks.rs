//! Running one check. Verdicts, searches, questions and odds all come here.

use super::{
    Contribution, Culprit, Evaluator, Findings, Frame, Path, Reach, Wanted, effects, fit, handouts, repeats,
    requirements, rules, walk,
};
use crate::{
    diagnostic::{Code, Diagnostic},
    model::{Check, ChoiceId, ChoiceSet, Derived, Ruleset, Scheduled, Value, ValueId},
    number::Number,
};

#[inline(always)]
pub(crate) fn run(evaluator: &Evaluator<'_>, check: Check, findings: &mut Findings) {
    match check {
        Check::Choice(choice) => check_choice(evaluator, choice, findings),
        Check::Rule(rule) => rules::check(evaluator, rule, findings),
        Check::Budget(budget) => check_budget(evaluator, budget, findings),
        Check::Unspent(budget) => check_unspent(evaluator, budget, findings),
        Check::Repeats(choice) => repeats::check(evaluator, choice, findings),
        Check::Wasted => repeats::check_wasted(evaluator, findings),
        Check::Requirements => requirements::check(evaluator, findings),
        Check::Agreement(value) => check_agreement(evaluator, value, findings),
    }
}

#[inline]
pub(crate) fn findings(evaluator: &Evaluator<'_>, check: Check, wanted: Wanted) -> Findings {
    let mut findings = Findings::new(wanted);
    run(evaluator, check, &mut findings);
    findings
}

/// As [`run`], with findings that hold nothing failed or undecided. A check that has passed is not run again until a choice that it reads changes.
#[inline(always)]
pub(crate) fn unless_passed(evaluator: &Evaluator<'_>, scheduled: &Scheduled, findings: &mut Findings) {
    if evaluator.cache.ready(scheduled.slot).is_some() {
        debug_assert_ne!(self::findings(&evaluator.apart(), scheduled.check, Wanted::First).passes(), Some(false));
        return;
    }
    run(evaluator, scheduled.check, findings);
    if findings.passes() == Some(true) && !evaluator.meter.is_exhausted() {
        count_as_passed(evaluator, scheduled);
    }
}

/// Spares a check until a choice that it reads changes.
#[inline]
pub(crate) fn count_as_passed(evaluator: &Evaluator<'_>, scheduled: &Scheduled) {
    evaluator.cache.keep(scheduled.slot, Value::Bool(true));
}

/// Paths to some choices, the last made first.
pub(super) fn latest_first(ruleset: &Ruleset, choices: &ChoiceSet) -> impl Iterator<Item = Path> {
    ruleset.schedule.order.iter().rev().filter(|&&choice| choices.contains(choice)).map(|&choice| Path::to(choice))
}

#[inline(never)]
fn check_choice(evaluator: &Evaluator<'_>, choice: ChoiceId, findings: &mut Findings) {
    fit::check(evaluator, choice, findings);
    if let Some(handouts) = &evaluator.handouts {
        handouts::check_range(evaluator, handouts, choice, findings);
    }
}

#[inline(never)]
fn check_budget(evaluator: &Evaluator<'_>, id: ValueId, findings: &mut Findings) {
    let ruleset = evaluator.ruleset;
    let value = &ruleset[id];
    let figures = evaluator.value(id, None);
    if figures.is_none() || !findings.fails(figures.part(2).number().map(|left| left >= Number::ZERO)) {
        return;
    }
    findings.report(evaluator, Culprit::Value(id), || {
        let [total, spent] = [0, 1].map(|at| value.with_unit(ruleset.show(figures.part(at))));
        let message = match value.budget.as_ref().and_then(|budget| budget.message.as_ref()) {
            Some(message) => evaluator.text(message, &Frame::TOP.blaming(&value.reads)),
            None => format!("{}: {spent} spent, but there is only {total}", value.about.name),
        };
        about_budget(ruleset, value, Diagnostic::new(Code::Budget, message).help("take less, or something cheaper"))
    });
}

#[inline(never)]
fn check_unspent(evaluator: &Evaluator<'_>, id: ValueId, findings: &mut Findings) {
    let ruleset = evaluator.ruleset;
    let value = &ruleset[id];
    let figures = evaluator.value(id, None);
    if figures.part(2).number() > Some(Number::ZERO) {
        findings.report(evaluator, Culprit::Value(id), || {
            let [total, left] = [0, 2].map(|at| value.with_unit(ruleset.show(figures.part(at))));
            let warning = Diagnostic::new(
                Code::Budget,
                format!("{}: {left} of {total} left unspent, and lost", value.about.name),
            );
            about_budget(ruleset, value, warning.warning().help("spend the rest now"))
        });
    }
}

fn about_budget(ruleset: &Ruleset, value: &Derived, diagnostic: Diagnostic) -> (Diagnostic, Vec<Path>) {
    let spenders = value.budget.iter().flat_map(|budget| latest_first(ruleset, &budget.spenders));
    (
        diagnostic.label(&value.about.span, format!("the budget `{}`", value.about.id)),
        spenders.chain(latest_first(ruleset, &value.reads)).collect(),
    )
}

#[inline(never)]
fn check_agreement(evaluator: &Evaluator<'_>, id: ValueId, findings: &mut Findings) {
    let ruleset = evaluator.ruleset;
    let value = &ruleset[id];
    let members = walk::members_or_one(evaluator, value.each.as_ref(), &Frame::TOP.quiet());
    for (index, member) in members.iter().enumerate() {
        let frame = Frame::TOP.quiet().at(member, index);
        if evaluator.holds(value.when.as_ref(), &frame) != Some(true) {
            continue;
        }
        let contributions = effects::contributions(evaluator, id, &frame, Reach::Counting);
        let Some(([first, second], true)) = effects::disagreement(&contributions) else { continue };
        return findings.report(evaluator, Culprit::Value(id), || {
            let says =
                |one: &Contribution<'_>| format!("{} sets it to {}", one.source(ruleset), ruleset.show(&one.amount));
            let error = Diagnostic::new(
                Code::ConflictingEffects,
                format!("`{}` is set twice: {}, and {}", value.about.id, says(first), says(second)),
            )
            .label(&second.effect.amount.span, says(second))
            .label(&first.effect.amount.span, says(first))
            .help("take only one of them; or in the rules, use `at_least` or `at_most` so that they combine");
            (error, latest_first(ruleset, &value.reads).collect())
        });
    }
}
