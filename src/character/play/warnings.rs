//! What is recorded and does nothing. The character stays legal, but the player would want to know.

use super::{Character, names::Target};
use crate::{
    diagnostic::{Code, Diagnostic, Severity, Span},
    evaluate::{
        Evaluator,
        handouts::{Bonus, Handouts, Thing},
        place,
    },
    model::Value,
};

#[cold]
pub(in crate::character) fn all(
    character: &Character<'_>,
    handouts: &Handouts,
    evaluator: &Evaluator<'_>,
) -> Vec<Diagnostic> {
    let ruleset = character.ruleset;
    let idle =
        |message: String, span: Option<&Span>| Diagnostic::new(Code::Unused, message).warning().label_if(span, "");
    let mut warnings = Vec::new();
    if evaluator.meter.is_exhausted() {
        return warnings;
    }
    for list in ruleset.choice_ids() {
        let id = &ruleset[list].about.id;
        for gift in character.missing_gifts(list) {
            let gives = |thing: &Thing| thing.entry_of(list).is_some_and(|given| given.equals(&gift) == Some(true));
            let entry = handouts.log.iter().rfind(|entry| entry.given.iter().any(gives));
            let message = format!("the log gives {}, but `{id}` does not hold it", ruleset.show_stack(&gift));
            let help = format!("add it to `{id}`, where it will cost nothing; or take it out of the log");
            warnings.push(idle(message, entry.and_then(|entry| entry.span.as_ref())).help(help));
        }
    }
    for account in handouts.accounts().into_iter().filter(|account| !account.applies(evaluator)) {
        let sum = handouts.gained().chain(handouts.spent()).find(|sum| sum.account == account);
        let message = format!("the log counts `{}`, which this character does not have", account.id(ruleset));
        warnings.push(idle(message, sum.map(|sum| &sum.span)).help("take it out of the log"));
    }
    for bonus in handouts.bonuses.iter().filter(|bonus| !counts(evaluator, bonus)) {
        let message =
            format!("a bonus goes to `{}`, which this character does not have", Target::of(bonus).id(ruleset));
        warnings.push(idle(message, Some(&bonus.span)).help("it counts for nothing until then; it can be taken back"));
    }
    warnings
}

/// Whether a bonus reaches a figure, or may yet.
fn counts(evaluator: &Evaluator<'_>, bonus: &Bonus) -> bool {
    match evaluator.value(bonus.value, None) {
        Value::Map(family) => family
            .entries
            .iter()
            .any(|(member, result)| member.is_unknown() || (bonus.reaches(bonus.value, member) && !result.is_none())),
        result => !result.is_none(),
    }
}

/// A note for each number whose answer has been changed under what the log adds, since the result is not what was typed.
pub(crate) fn set_under_gains(before: &Character<'_>, after: &Character<'_>) -> Vec<Diagnostic> {
    let ruleset = after.ruleset;
    let mut notes = Vec::new();
    for account in after.handouts.iter().flat_map(|handouts| handouts.accounts()) {
        let Some(path) = account.path(ruleset) else { continue };
        let evaluator = after.evaluator();
        let start = path.get(ruleset, &after.decisions);
        let sum = account.balance(&evaluator);
        if start.is_there() && start != sum && *start != place::get(&before.evaluator(), &path) {
            let id = account.id(ruleset);
            let message =
                format!("`{id}` starts at {}, and with the log comes to {}", ruleset.show(start), ruleset.show(sum));
            let note = Diagnostic::new(Code::Reminder, message).with_severity(Severity::Note);
            notes.push(note.help("to change the sum itself, gain or spend the difference"));
        }
    }
    notes
}
