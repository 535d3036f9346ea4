//! Checking that the answers in a list with `distinct` all differ.

use super::{Culprit, Evaluator, Findings, Key, Path, Spot, reading};
use crate::{
    diagnostic::{Code, Diagnostic},
    model::{Depth, Value},
};

/// Checks a spot if it is a whole list of answers: a choice's entries, or else its members.
pub(super) fn check(evaluator: &Evaluator<'_>, spot: &Spot<'_>, path: &Path, findings: &mut Findings) {
    let is_list = spot.depth() != Depth::Answer && spot.choice.shape.depth(spot.positions + 1) == Depth::Answer;
    if !is_list {
        return;
    }
    let ruleset = evaluator.ruleset;
    let answers = reading::answer(evaluator, spot);
    evaluator.meter.count(answers.parts());
    findings.is_undecided |= !answers.is_known();
    let culprit = spot.frame.this.option().map_or(Culprit::Choice(path.choice), Culprit::Option);
    for at in repeated(&answers) {
        findings.report(evaluator, culprit, || {
            let name = path.text(ruleset);
            let answer = answers.part(at);
            let shown =
                answer.option().map_or_else(|| ruleset.show(answer), |option| ruleset[option].about.name.clone());
            let error = Diagnostic::new(Code::BadChoice, format!("`{name}` has {shown} more than once"))
                .label(&spot.choice.about.span, "its answers must all differ")
                .help("change one of them");
            (error, vec![path.then(Key::Position(at))])
        });
    }
}

/// The position of each answer that an earlier one equals.
pub(crate) fn repeated(answers: &Value) -> Vec<usize> {
    let given =
        (0..answers.parts()).filter(|&at| answers.part(at).is_there() && !matches!(answers.part(at), Value::List(_)));
    let mut sorted: Vec<_> = given.map(|at| (answers.part(at).rank(), at)).collect();
    sorted.sort_unstable();
    sorted.array_windows().filter(|[first, next]| first.0 == next.0).map(|[_, next]| next.1).collect()
}
