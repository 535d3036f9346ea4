//! The lines of an explanation that come from the log and from bonuses.

use super::{
    Evaluator, Explanation,
    handouts::{Account, LogEntry, Sum, Thing},
    place, purchases,
};
use crate::{
    dice::signed,
    model::{ChoiceId, OptionId, Value, ValueId},
};

fn log<'a>(evaluator: &'a Evaluator<'_>) -> impl Iterator<Item = &'a LogEntry> {
    evaluator.handouts.iter().flat_map(|handouts| &handouts.log)
}

fn because(line: Explanation, why: &str) -> Explanation {
    if why.is_empty() { line } else { line.noting(why) }
}

fn sums(sums: &[Sum], account: Account, why: &str, verb: &str, sign: &str) -> Vec<Explanation> {
    let line = |sum: &Sum| {
        let amount = format!("{sign}{}", sum.amount).replace("+-", "-").replace("--", "+");
        because(Explanation::new(verb, amount, Some(&sum.span)), why)
    };
    sums.iter().filter(|sum| sum.account == account).map(line).collect()
}

pub(super) fn bonuses(evaluator: &Evaluator<'_>, id: ValueId, member: &Value) -> Vec<Explanation> {
    let all = evaluator.handouts.iter().flat_map(|handouts| &handouts.bonuses);
    let mut lines = Vec::new();
    for bonus in all.filter(|bonus| bonus.reaches(id, member)) {
        let amount = signed(evaluator.ruleset.show(&bonus.amount));
        lines.push(because(Explanation::new("Bonus", amount, Some(&bonus.span)), &bonus.why));
    }
    lines
}

/// What has been gained and spent of a number choice.
pub(super) fn gains(evaluator: &Evaluator<'_>, id: ChoiceId, member: Option<OptionId>) -> Vec<Explanation> {
    let account = Account::Choice(id, member);
    let mut lines = Vec::new();
    for entry in log(evaluator) {
        lines.extend(sums(&entry.gained, account, &entry.why, "Gained", "+"));
        lines.extend(sums(&entry.spent, account, &entry.why, "Spent", "-"));
    }
    if !lines.is_empty()
        && let Some(path) = account.path(evaluator.ruleset)
    {
        let start = place::get(evaluator, &path);
        lines.insert(0, Explanation::new("To start with", evaluator.ruleset.show(&start), None));
    }
    lines
}

/// What the log does to a budget.
pub(super) fn budget(evaluator: &Evaluator<'_>, id: ValueId) -> Vec<Explanation> {
    let ruleset = evaluator.ruleset;
    let account = Account::Budget(id);
    let mut lines = Vec::new();
    for entry in log(evaluator) {
        lines.extend(sums(&entry.gained, account, &entry.why, "Gained", "+"));
        lines.extend(sums(&entry.spent, account, &entry.why, "Spent", "-"));
        for (verb, things) in [("Given at no cost", &entry.given), ("Lost with no refund", &entry.lost)] {
            for thing in things {
                if let Thing::Entry(list, item) = thing
                    && purchases::is_paid_from(ruleset, *list, id)
                {
                    let line = Explanation::new(verb, ruleset.show_stack(item), entry.span.as_ref());
                    lines.push(because(line, &entry.why));
                }
            }
        }
    }
    lines
}
