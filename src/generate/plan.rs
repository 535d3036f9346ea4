//! Which choices a search fills, in what order, and what it checks after each.

use super::{offers::Offers, turns};
use crate::{
    character::Character,
    compile::Statics,
    evaluate::Evaluator,
    model::{Check, Choice, ChoiceId, ChoiceSet, Formula, Function, Gravity, Op, Ruleset, Scheduled, Shape, Value},
    number::Rounding,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub choice: ChoiceId,
    pub turn: Turn,
}

/// An arrangement waits for the picks that it should suit, so a choice that may be one has two stages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Turn {
    Only,
    UnlessArranged,
    IfArranged,
}

/// A check, with the choices without which it cannot be decided, and so need not be tried.
#[derive(Clone, Debug)]
pub(super) struct Hurdle {
    pub scheduled: Scheduled,
    pub needs: Vec<ChoiceId>,
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub(super) stages: Vec<Stage>,
    /// For each choice, the checks that read it.
    pub(super) hurdles: Vec<Vec<Hurdle>>,
    /// The look-ahead rules. They are costly, and a finished character nearly always passes them.
    pub(super) last_hurdles: Vec<Hurdle>,
    pub(super) offers: Offers,
    /// The decisions before a search: `Unknown` for those that it will make.
    pub(super) start: Vec<Value>,
    /// The stage after which no rule can undo what the filter reads.
    pub(super) settled: usize,
}

/// Whether the generator answers a choice that is not given.
pub(crate) fn is_filled(ruleset: &Ruleset, id: ChoiceId) -> bool {
    let choice = &ruleset[id];
    choice.rules.random.enabled.unwrap_or_else(|| {
        choice.is_required()
            || (choice.is_many()
                && (choice.rules.default.is_none() || choice.has_kit())
                && ruleset.budgets_of(id).next().is_some())
    })
}

impl Plan {
    pub fn new(given: &Character<'_>) -> Self {
        Self::avoiding(given, &[Gravity::Illegal, Gravity::Avoided])
    }

    /// A plan that steers clear of the checks of these gravities.
    pub fn avoiding(given: &Character<'_>, gravities: &[Gravity]) -> Self {
        let ruleset = given.ruleset;
        let avoided = ruleset.schedule.checks.iter().filter(|scheduled| gravities.contains(&scheduled.gravity));
        let (last_hurdles, mut others): (Vec<_>, Vec<_>) =
            avoided.map(|&scheduled| hurdle(ruleset, scheduled)).partition(
                |hurdle| matches!(hurdle.scheduled.check, Check::Rule(rule) if ruleset[rule].formula().is_none()),
            );
        others.sort_by_key(|hurdle| !is_quick(ruleset, hurdle.scheduled.check));
        let reading =
            |choice| others.iter().filter(|hurdle| hurdle.scheduled.reads.contains(choice)).cloned().collect();
        let mut hurdles: Vec<Vec<_>> = ruleset.choice_ids().map(reading).collect();
        let start: Vec<_> = ruleset.choice_ids().map(|id| start(ruleset, id, &given.decisions[id.index()])).collect();
        let stages = stages(ruleset, &start, &hurdles);
        drop_needs_met(&stages, &mut hurdles);
        Self { stages, hurdles, last_hurdles, offers: Offers::new(ruleset), start, settled: 0 }
    }

    pub(super) fn evaluator<'r>(&self, given: &Character<'r>) -> Evaluator<'r> {
        given.evaluator_of(self.start.clone())
    }

    /// The check that an answer fits its choice, if any could fail to.
    pub(super) fn fit(&self, id: ChoiceId) -> Option<&Scheduled> {
        self.hurdles[id.index()].iter().map(|hurdle| &hurdle.scheduled).find(|own| own.check == Check::Choice(id))
    }

    /// Stops avoiding a warning.
    pub(super) fn tolerate(&mut self, check: Check) {
        for hurdles in self.hurdles.iter_mut().chain([&mut self.last_hurdles]) {
            hurdles.retain(|hurdle| hurdle.scheduled.check != check);
        }
    }

    pub(super) fn settle_for(&mut self, ruleset: &Ruleset, filter: &Formula) {
        let read: ChoiceSet =
            Statics::new(ruleset).choices_behind([filter]).into_iter().map(|(choice, _)| choice).collect();
        let is_tied = |stage: &Stage| {
            let choice = &ruleset[stage.choice];
            let mut checks = self.hurdles[stage.choice.index()].iter().map(|hurdle| hurdle.scheduled);
            (choice.rules.arrange.is_some() || (is_pick(choice) && choice.rules.when.is_none()))
                && checks.any(|own| matches!(own.check, Check::Rule(_)) && own.reads.meets(&read))
        };
        self.settled = self.stages.iter().rposition(is_tied).unwrap_or(0);
    }
}

/// Whether a check costs little for one more entry of a list. Budgets also refuse the most, as they run out.
pub(super) fn is_quick(ruleset: &Ruleset, check: Check) -> bool {
    matches!(check, Check::Budget(_)) || matches!(check, Check::Rule(rule) if ruleset[rule].list().is_some())
}

fn is_pick(choice: &Choice) -> bool {
    choice.shape == Shape::Single && !choice.kinds().is_empty() && choice.rules.rows.is_none()
}

fn start(ruleset: &Ruleset, id: ChoiceId, decision: &Value) -> Value {
    let choice = &ruleset[id];
    match (decision, choice.rules.default.as_ref().and_then(Formula::as_constant)) {
        (Value::None, _) if is_filled(ruleset, id) => Value::Unknown,
        // A plain default is written down, so that a later change of default leaves the character alone.
        (Value::None, Some(default)) if choice.shape == Shape::Single && choice.rules.when.is_none() => {
            default.clone().rounded(if choice.fractions { Rounding::None } else { Rounding::Down })
        }
        _ => decision.clone(),
    }
}

fn stages(ruleset: &Ruleset, start: &[Value], hurdles: &[Vec<Hurdle>]) -> Vec<Stage> {
    let may_be_open = |&id: &ChoiceId| {
        let decision = &start[id.index()];
        decision.is_unknown()
            || ruleset.has_choices_inside(id)
            || (decision.is_there() && ruleset[id].shape != Shape::Single)
    };
    let order = turns::order(ruleset).into_iter().filter(may_be_open);
    let mut stages: Vec<_> = order.clone().map(|choice| Stage { choice, turn: Turn::Only }).collect();
    for choice in order.filter(|&choice| ruleset[choice].rules.arrange.is_some()) {
        let own = stages.iter().position(|stage| stage.choice == choice).unwrap_or(0);
        if let Some(wait) = wait(ruleset, choice, &stages[own + 1..], &hurdles[choice.index()]) {
            stages[own].turn = Turn::UnlessArranged;
            stages.insert(own + wait + 2, Stage { choice, turn: Turn::IfArranged });
        }
    }
    stages
}

/// By the time that a choice is made, so are those of earlier stages. A choice with two stages has one list of checks,
/// which must serve the earlier.
fn drop_needs_met(stages: &[Stage], hurdles: &mut [Vec<Hurdle>]) {
    let mut ahead = ChoiceSet::EMPTY;
    for stage in stages.iter().rev() {
        if stage.turn != Turn::IfArranged {
            for hurdle in &mut hurdles[stage.choice.index()] {
                hurdle.needs.retain(|&need| need != stage.choice && ahead.contains(need));
            }
        }
        ahead.insert(stage.choice);
    }
}

/// The last of the later stages that an arrangement waits for: a choice that its weights read, or a pick that shares a check with it.
fn wait(ruleset: &Ruleset, arranged: ChoiceId, later: &[Stage], hurdles: &[Hurdle]) -> Option<usize> {
    let preferences = &ruleset.schedule.preferences;
    let mut last = None;
    let mut is_preferred_by = false;
    for (at, stage) in later.iter().enumerate() {
        let choice = &ruleset[stage.choice];
        if choice.reads.contains(arranged)
            && (choice.shape != Shape::Single || choice.rules.numbering().next().is_some())
        {
            break;
        }
        is_preferred_by |= preferences[stage.choice.index()].contains(arranged) || choice.reads.contains(arranged);
        let is_tied = is_pick(choice) && hurdles.iter().any(|hurdle| hurdle.scheduled.reads.contains(stage.choice));
        if preferences[arranged.index()].contains(stage.choice) || (is_tied && !is_preferred_by) {
            last = Some(at);
        }
    }
    last
}

fn hurdle(ruleset: &Ruleset, scheduled: Scheduled) -> Hurdle {
    /// How many levels of a formula, and of the values that it reads, are gone through.
    const NEAR: usize = 7;
    let needs = match scheduled.check {
        Check::Rule(rule) => {
            let members = ruleset[rule].each.iter().map(|each| &each.source);
            members.chain(ruleset[rule].formula()).map(|formula| needed(ruleset, formula, NEAR)).sum()
        }
        Check::Budget(budget) => needed(ruleset, &ruleset[budget].formula, NEAR),
        Check::Choice(choice) => ChoiceSet::EMPTY.with(choice),
        Check::Unspent(_) | Check::Repeats(_) | Check::Wasted | Check::Requirements | Check::Agreement(_) => {
            ChoiceSet::EMPTY
        }
    };
    Hurdle { scheduled, needs: needs.iter().filter(|&choice| scheduled.reads.contains(choice)).collect() }
}

/// Choices without which a formula is not worth trying. A check is run again when each is made, so an error here costs only time.
fn needed(ruleset: &Ruleset, formula: &Formula, depth: usize) -> ChoiceSet {
    let parts = match &formula.op {
        Op::Choice(choice) if ruleset[*choice].rules.when.is_none() => return ChoiceSet::EMPTY.with(*choice),
        _ if depth == 0 => vec![],
        Op::Value(id) | Op::Member(id, _) if ruleset[*id].effects.is_empty() && ruleset[*id].when.is_none() => {
            vec![&ruleset[*id].formula]
        }
        Op::Field(target, _) | Op::Index(target, _) | Op::Column(target, _) | Op::OfKind(target, _) => vec![&**target],
        Op::Repeat(repeat) => vec![&repeat.source, &repeat.body],
        Op::Arithmetic(..)
        | Op::Compare(..)
        | Op::List(_)
        | Op::Call(Function::In | Function::Count | Function::CountYes | Function::Reduce(_), _) => formula.parts(),
        _ => vec![],
    };
    parts.into_iter().map(|part| needed(ruleset, part, depth - 1)).sum()
}
