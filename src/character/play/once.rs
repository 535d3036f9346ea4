//! Choices that are made once, and the warning when one is changed.

use crate::{
    character::Evaluation,
    diagnostic::{Code, Diagnostic},
    evaluate::{Path, handouts::Account},
    model::{ChoiceId, Ruleset},
};

/// A warning for each choice that is made once and differs between two characters under the same rules.
pub(crate) fn changed(before: &Evaluation<'_>, after: &Evaluation<'_>) -> Vec<Diagnostic> {
    let ruleset = after.character.ruleset;
    let mut warnings = Vec::new();
    for id in ruleset.choice_ids().filter(|&id| ruleset[id].once) {
        if is_answered_anew(before, after, id) || sums_for(after, id) > sums_for(before, id) {
            let about = &ruleset[id].about;
            let warning =
                Diagnostic::new(Code::MadeOnce, format!("`{}` is chosen once, and this changes it", about.id))
                    .warning()
                    .label_if(after.character.place(&Path::to(id)), "")
                    .label(&about.span, "the ruleset says this");
            warnings.push(warning.help("check with the GM"));
        }
    }
    warnings
}

/// While a character is still being made, replacing an answer is a change, but adding one is not.
fn is_answered_anew(before: &Evaluation<'_>, after: &Evaluation<'_>, id: ChoiceId) -> bool {
    let old = &before.character.keyed_decisions()[id.index()];
    let new = &after.character.keyed_decisions()[id.index()];
    let is_made = before.open().is_empty() || !before.character.log().is_empty();
    if is_made { old != new && before.choice(id) != after.choice(id) } else { !new.keeps(old) }
}

/// How often the log changes a choice, or the budget whose total it gives.
fn sums_for(evaluation: &Evaluation<'_>, id: ChoiceId) -> usize {
    let ruleset = evaluation.character.ruleset;
    let sums = evaluation.character.log().iter().flat_map(|entry| entry.gained.iter().chain(&entry.spent));
    sums.filter(|sum| is_set_by(ruleset, sum.account, id)).count()
}

fn is_set_by(ruleset: &Ruleset, account: Account, id: ChoiceId) -> bool {
    match account {
        Account::Choice(choice, _) => choice == id,
        Account::Budget(budget) => ruleset[budget].formula.parts().first().is_some_and(|total| total.names(id)),
    }
}
