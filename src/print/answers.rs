//! What a character has answered inside an option.

use crate::{
    evaluate::{Evaluator, Frame},
    model::{ChoiceId, Value},
};

/// Such as `Skill: Stealth; Ability: Strength`. Answers that are the default go without saying.
pub(super) fn text(evaluator: &Evaluator<'_>, option: &Value) -> Option<String> {
    let mut answers = Vec::new();
    gather(evaluator, option, &mut answers);
    (!answers.is_empty()).then(|| answers.join("; "))
}

fn gather(evaluator: &Evaluator<'_>, option: &Value, answers: &mut Vec<String>) {
    let ruleset = evaluator.ruleset;
    let Some(id) = option.option() else { return };
    for (at, choice) in ruleset.answered(id).enumerate() {
        let answer = option.answer(at);
        if ruleset[choice].grant.is_some() {
            gather(evaluator, answer, answers);
        } else if is_worth_saying(evaluator, option, choice, answer) {
            let name = &ruleset[choice].about.name;
            answers.push(match answer.truth() {
                Some(true) => name.clone(),
                Some(false) | None => format!("{name}: {}", ruleset.show(answer)),
            });
        }
    }
}

fn is_worth_saying(evaluator: &Evaluator<'_>, option: &Value, choice: ChoiceId, answer: &Value) -> bool {
    let default = evaluator.ruleset[choice].rules.default.as_ref();
    answer.is_there() && !answer.is_nothing() && *answer != evaluator.given(default, &Frame::TOP.quiet().inside(option))
}
