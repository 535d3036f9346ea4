//! The verdict of a `[rule.*]`.

use super::{Culprit, Evaluator, Findings, Frame, Key, Path, Wanted, checks::latest_first, walk, wording};
use crate::{
    compile::Statics,
    diagnostic::{Code, Diagnostic, Hint, Severity},
    model::{About, Check, ChoiceId, ChoiceSet, Rule, RuleId, Test, Value, operations},
};

/// More members than this that fail one rule make one report.
const MOST_REPORTS: usize = 6;

#[inline(never)]
pub(super) fn check(evaluator: &Evaluator<'_>, id: RuleId, findings: &mut Findings) {
    let rule = &evaluator.ruleset[id];
    let focus = findings.focus.map(|(list, at)| evaluator.choice(list).part(at));
    if evaluator.waived.contains(&Culprit::Rule(id)) || focus.is_some_and(|entry| is_beside(evaluator, rule, entry)) {
        return;
    }
    let reported = findings.failures.len();
    let failed = findings.failed;
    let mut frame = Frame::TOP.blaming(&rule.reads);
    let members = walk::members_or_one(evaluator, rule.each.as_ref(), &frame);
    let mut next = findings.starts_at;
    for _ in 0..members.len() {
        let index = if next < members.len() { next } else { 0 };
        next = index + 1;
        let member = &members[index];
        frame.move_to(member, index);
        if focus.is_none_or(|entry| entry == member) && findings.fails(passes(evaluator, rule, &frame)) {
            findings.member = Some(index);
            findings.report(evaluator, Culprit::Rule(id), || in_words(evaluator, rule, &frame));
            if findings.is_done() {
                return;
            }
        }
    }
    if findings.failures.len() > reported + MOST_REPORTS {
        findings.failures.truncate(reported + 1);
        let first = &mut findings.failures[reported].diagnostic;
        *first =
            first.clone().reworded(format!("{} (and {} more like it)", first.message(), findings.failed - failed - 1));
    }
}

/// Whether a rule keeps to the entries of one kind, and this entry is of another.
fn is_beside(evaluator: &Evaluator<'_>, rule: &Rule, entry: &Value) -> bool {
    let kind = rule.list().and_then(|(_, kind)| kind);
    kind.zip(entry.option()).is_some_and(|(kind, option)| evaluator.ruleset[option].kind != kind)
}

/// Whether the member in a frame passes a rule.
#[inline]
pub(crate) fn passes(evaluator: &Evaluator<'_>, rule: &Rule, frame: &Frame<'_>) -> Option<bool> {
    match (evaluator.holds(rule.when.as_ref(), frame), &rule.test) {
        (Some(false), _) => Some(true),
        (None, Test::Formula(test)) => evaluator.holds(Some(test), &frame.quiet()).filter(|&holds| holds),
        (None, Test::LookAhead(..)) => None,
        (Some(true), Test::Formula(test)) => {
            let holds = evaluator.holds(Some(test), frame);
            // What an unknown list will hold cannot be blamed for anything yet.
            if !evaluator.meter.spend(test.cost(), &test.span) || frame.member.is_unknown() {
                return None;
            }
            holds
        }
        (Some(true), Test::LookAhead(choices, rules)) => some_setting_passes(evaluator, rule, choices, rules),
    }
}

/// Whether some setting of the choices passes the rules.
pub(crate) fn some_setting_passes(
    evaluator: &Evaluator<'_>,
    owner: &Rule,
    choices: &[ChoiceId],
    rules: &[RuleId],
) -> Option<bool> {
    // The character's own setting is the likeliest, and its results are at hand.
    if choices.iter().all(|&choice| evaluator.decision(choice).is_there())
        && all_pass(evaluator, rules, &ChoiceSet::EMPTY) == Some(true)
    {
        return Some(true);
    }
    let mut trial = evaluator.fork();
    for &choice in choices {
        trial.decide(choice, Value::Unknown);
    }
    search(&mut trial, owner, choices, rules)
}

/// Whether the rules pass, leaving out those that read a choice which is not set yet.
fn all_pass(evaluator: &Evaluator<'_>, rules: &[RuleId], unset: &ChoiceSet) -> Option<bool> {
    let ready = rules.iter().filter(|&&rule| !evaluator.ruleset[rule].reads.meets(unset));
    operations::decided(
        false,
        ready.map(|&rule| super::checks::findings(evaluator, Check::Rule(rule), Wanted::First).passes()),
    )
}

/// A setting that already fails is not taken further.
fn search(trial: &mut Evaluator<'_>, owner: &Rule, choices: &[ChoiceId], rules: &[RuleId]) -> Option<bool> {
    let ruleset = trial.ruleset;
    let Some((&choice, rest)) = choices.split_first() else { return Some(true) };
    let unset = rest.iter().copied().collect();
    let results = ruleset.options_of(ruleset[choice].kinds()).map(|option| {
        if !trial.meter.spend(20, &owner.about.span) {
            return None;
        }
        trial.decide(choice, option.into());
        match all_pass(trial, rules, &unset) {
            Some(false) => Some(false),
            so_far => operations::decided(false, [so_far, search(trial, owner, rest, rules)]),
        }
    });
    let result = operations::decided(true, results);
    trial.decide(choice, Value::Unknown);
    result
}

#[cold]
#[inline(never)]
fn in_words(evaluator: &Evaluator<'_>, rule: &Rule, frame: &Frame<'_>) -> (Diagnostic, Vec<Path>) {
    (describe(evaluator, rule, frame), places(evaluator, rule, frame))
}

fn describe(evaluator: &Evaluator<'_>, rule: &Rule, frame: &Frame<'_>) -> Diagnostic {
    let About { id, name, span, .. } = &rule.about;
    let message = match (&rule.message, rule.formula()) {
        (Some(message), _) => evaluator.text(message, frame),
        (None, Some(test)) => {
            format!("{name} needs `{}`, which is `{}`", test.text(), wording::filled_in(evaluator, test, frame))
        }
        (None, None) => format!("{name} cannot be met"),
    };
    let code = if rule.severity == Severity::Note { Code::Reminder } else { Code::RuleFailed };
    let error = Diagnostic::new(code, message)
        .label(rule.formula().map_or(span, |test| &test.span), format!("the rule `{id}`"));
    let error = match &rule.help {
        Some(help) => error.help(evaluator.text(help, frame)),
        None if rule.severity == Severity::Note => error,
        None => error.hint(Hint::Waive(id.clone())),
    };
    error.with_severity(rule.severity)
}

/// The decisions behind a failure: the member's own, those that the test names, then all that it reads.
fn places(evaluator: &Evaluator<'_>, rule: &Rule, frame: &Frame<'_>) -> Vec<Path> {
    let ruleset = evaluator.ruleset;
    let mut places = Vec::new();
    if let Some(each) = &rule.each {
        if let Some((choice, _)) = rule.list()
            && let Some(at) = evaluator.decision(choice).items().iter().position(|entry| entry == frame.member)
        {
            places.push(Path::to(choice).then(Key::Position(at)));
        }
        if each.kind.is_some() {
            let member = frame.member.option();
            let behind = Statics { member, ..Statics::new(ruleset) }.choices_behind(rule.formula());
            let own = behind.into_iter().filter(|&(choice, read)| {
                choice.index() < ruleset.top_level && read == member && ruleset[choice].shape.kind() == each.kind
            });
            places.extend(own.map(|(choice, _)| Path::to(choice).then(Key::Position(frame.index))));
        }
    }
    let named = rule.reads.iter().filter(|&choice| rule.formula().is_some_and(|test| test.names(choice))).collect();
    places.extend(latest_first(ruleset, &named).chain(latest_first(ruleset, &rule.reads)));
    places
}
