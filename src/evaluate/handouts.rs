//! What a character has gained, spent, been given and lost in play, and what that does to its figures.

use super::{Culprit, Evaluator, Findings, Frame, Key, Path, Spot, walk};
use crate::{
    diagnostic::{Code, Diagnostic, Span},
    dice::Arithmetic,
    model::{ChoiceId, Formula, OptionId, Ruleset, Type, Value, ValueId, operations},
    number::Number,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Handouts {
    pub log: Vec<LogEntry>,
    pub bonuses: Vec<Bonus>,
}

/// What changed hands on one occasion.
#[derive(Clone, Debug, Default)]
pub(crate) struct LogEntry {
    pub gained: Vec<Sum>,
    pub spent: Vec<Sum>,
    pub given: Vec<Thing>,
    pub lost: Vec<Thing>,
    pub why: String,
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Sum {
    pub account: Account,
    pub amount: Number,
    pub span: Span,
}

/// What can be gained and spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Account {
    Budget(ValueId),
    /// A number choice, or one member of a family of them over a kind.
    Choice(ChoiceId, Option<OptionId>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Thing {
    /// An entry of a top-level list.
    Entry(ChoiceId, Value),
    /// Something with a name and no rules.
    Keepsake(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Bonus {
    pub value: ValueId,
    /// The member of a family that it reaches. With `none`, it reaches them all.
    pub member: Value,
    pub amount: Value,
    pub why: String,
    pub span: Span,
}

impl Account {
    /// As a file writes it.
    pub fn id(self, ruleset: &Ruleset) -> String {
        match self {
            Self::Budget(budget) => ruleset[budget].about.id.clone(),
            Self::Choice(choice, None) => ruleset[choice].about.id.clone(),
            Self::Choice(choice, Some(member)) => format!("{}.{}", ruleset[choice].about.id, ruleset[member].about.id),
        }
    }

    /// Where a number choice's answer is.
    pub fn path(self, ruleset: &Ruleset) -> Option<Path> {
        let Self::Choice(choice, member) = self else { return None };
        Some(Path { choice, keys: member.map(|member| Key::Position(ruleset.position(member))).into_iter().collect() })
    }

    /// Whether the character has it, or may yet.
    pub fn applies(self, evaluator: &Evaluator<'_>) -> bool {
        match self {
            Self::Budget(budget) => !evaluator.value(budget, None).is_none(),
            Self::Choice(choice, member) => is_asked(evaluator, choice, member),
        }
    }

    /// What is in it: the number, or what is left of the budget.
    pub fn balance<'a>(self, evaluator: &'a Evaluator<'_>) -> &'a Value {
        let (whole, position) = match self {
            Self::Budget(budget) => (evaluator.value(budget, None), Some(2)),
            Self::Choice(choice, member) => {
                (evaluator.choice(choice), member.map(|member| evaluator.ruleset.position(member)))
            }
        };
        match position {
            Some(at) if whole.is_there() => whole.part(at),
            Some(_) | None => whole,
        }
    }
}

impl LogEntry {
    /// Whether nothing changes hands.
    pub fn is_empty(&self) -> bool {
        self.gained.is_empty() && self.spent.is_empty() && self.given.is_empty() && self.lost.is_empty()
    }
}

impl Thing {
    pub fn keepsake(&self) -> Option<&str> {
        match self {
            Self::Keepsake(name) => Some(name),
            Self::Entry(..) => None,
        }
    }

    pub fn shown(&self, ruleset: &Ruleset) -> String {
        match self {
            Self::Entry(_, entry) => ruleset.show_stack(entry),
            Self::Keepsake(name) => name.clone(),
        }
    }

    /// The entry, if it is one of this list.
    pub fn entry_of(&self, list: ChoiceId) -> Option<&Value> {
        match self {
            Self::Entry(own, entry) if *own == list => Some(entry),
            Self::Entry(..) | Self::Keepsake(_) => None,
        }
    }
}

impl Bonus {
    pub fn reaches(&self, value: ValueId, member: &Value) -> bool {
        self.value == value && (self.member.is_none() || self.member.equals(member) == Some(true))
    }
}

impl Handouts {
    pub fn gained(&self) -> impl Iterator<Item = &Sum> {
        self.log.iter().flat_map(|entry| &entry.gained)
    }

    pub fn spent(&self) -> impl Iterator<Item = &Sum> {
        self.log.iter().flat_map(|entry| &entry.spent)
    }

    pub fn given(&self) -> impl Iterator<Item = &Thing> {
        self.log.iter().flat_map(|entry| &entry.given)
    }

    pub fn lost(&self) -> impl Iterator<Item = &Thing> {
        self.log.iter().flat_map(|entry| &entry.lost)
    }

    /// The accounts that the log names, each once.
    pub fn accounts(&self) -> indexmap::IndexSet<Account> {
        self.log.iter().flat_map(|entry| entry.gained.iter().chain(&entry.spent)).map(|sum| sum.account).collect()
    }
}

/// A figure with the sums of one account added to it, or taken from it.
pub(super) fn tallied<'s>(
    evaluator: &Evaluator<'_>,
    mut figure: Value,
    operation: Arithmetic,
    sums: impl Iterator<Item = &'s Sum>,
    account: Account,
) -> Value {
    for sum in sums.filter(|sum| sum.account == account) {
        figure = operations::arithmetic(operation, &figure, &sum.amount.into())
            .unwrap_or_else(|fault| evaluator.fault(fault.at(&sum.span), &Frame::TOP));
    }
    figure
}

/// The answer to a top-level choice, with what has been gained and spent of it.
#[cold]
pub(super) fn with_gains(evaluator: &Evaluator<'_>, handouts: &Handouts, id: ChoiceId, mut answer: Value) -> Value {
    let ruleset = evaluator.ruleset;
    if ruleset[id].answer != Type::Number {
        return answer;
    }
    for account in handouts.accounts() {
        let Account::Choice(choice, member) = account else { continue };
        if choice != id || !is_asked(evaluator, id, member) {
            continue;
        }
        let changed = |figure: &Value| {
            let start = if figure.is_none() { 0.into() } else { figure.clone() };
            let raised = tallied(evaluator, start, Arithmetic::Add, handouts.gained(), account);
            tallied(evaluator, raised, Arithmetic::Subtract, handouts.spent(), account)
        };
        answer = match member.map(|member| ruleset.position(member)) {
            None => changed(&answer),
            Some(_) if !answer.is_there() => answer,
            Some(at) => {
                Key::Position(at).put(ruleset, &answer, changed(answer.part(at)), id, ruleset[id].shape.depth(0))
            }
        };
    }
    answer
}

fn is_asked(evaluator: &Evaluator<'_>, id: ChoiceId, member: Option<OptionId>) -> bool {
    at_spot(evaluator, id, member, |spot| !matches!(walk::extent(evaluator, spot), walk::Extent::Absent))
}

fn at_spot<T>(evaluator: &Evaluator<'_>, id: ChoiceId, member: Option<OptionId>, work: impl Fn(&Spot<'_>) -> T) -> T {
    let whole = Spot::top(evaluator, id);
    match member {
        Some(member) => work(&whole.member(evaluator.ruleset.position(member), &member.into())),
        None => work(&whole),
    }
}

/// A value's result with the bonuses that reach it. They come after every effect, so each counts in full.
#[cold]
pub(super) fn with_bonuses(
    evaluator: &Evaluator<'_>,
    handouts: &Handouts,
    id: ValueId,
    mut result: Value,
    frame: &Frame<'_>,
) -> Value {
    evaluator.meter.count(handouts.bonuses.len() / 8);
    for bonus in handouts.bonuses.iter().filter(|bonus| bonus.reaches(id, frame.member)) {
        if result.is_there() {
            result = operations::arithmetic(Arithmetic::Add, &result, &bonus.amount)
                .unwrap_or_else(|fault| evaluator.fault(fault.at(&bonus.span), frame));
        }
    }
    result
}

/// Gains and spending must leave a number within its `range`. They are no part of a roll, so its dice do not limit them.
#[cold]
pub(super) fn check_range(evaluator: &Evaluator<'_>, handouts: &Handouts, id: ChoiceId, findings: &mut Findings) {
    let ruleset = evaluator.ruleset;
    let Some(rule) = &ruleset[id].rules.range else { return };
    for account in handouts.accounts() {
        let Account::Choice(choice, member) = account else { continue };
        if choice != id {
            continue;
        }
        let Some(number) = account.balance(evaluator).number() else { continue };
        let allowed = at_spot(evaluator, id, member, |spot| evaluator.evaluate(rule, &spot.frame));
        let Value::Range(range) = allowed else { continue };
        if range.contains(number) {
            continue;
        }
        findings.report(evaluator, Culprit::Choice(id), || {
            let message = format!("with the log, `{}` comes to {number}, but must be {range}", account.id(ruleset));
            let last = handouts.gained().chain(handouts.spent()).filter(|sum| sum.account == account).last();
            let error = Diagnostic::new(Code::BadChoice, message)
                .label_if(last.map(|sum| &sum.span), "")
                .label(&rule.span, "the ruleset says this")
                .help(if number < range.lowest() { "spend less" } else { "gain less" });
            (error, vec![Path::to(id)])
        });
    }
}

/// A formula's result as if nothing had been gained, spent or given as a bonus. Its faults count all the same.
#[cold]
pub(super) fn without(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>) -> Value {
    let unplayed = evaluator.fork().with_handouts(None);
    let result = unplayed.evaluate(formula, frame);
    for (fault, _) in unplayed.faults.take() {
        evaluator.fault(fault, frame);
    }
    result
}
