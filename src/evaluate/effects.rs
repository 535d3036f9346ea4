//! Working out a value: its formula, then the effects on it.

use super::{Evaluator, Frame, handouts, holdings, purchases, walk};
use crate::{
    compile::Statics,
    diagnostic::Span,
    dice::Arithmetic,
    model::{
        Bound, Circle, Each, Effect, Formula, Influence, Op, Operation, OptionId, Owner, Pick, Ruleset, Value, ValueId,
        for_member, operations,
    },
    number::Number,
};
use std::mem::ManuallyDrop;

/// What became of an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    Counted,
    /// Its `when` does not hold.
    Inactive,
    /// Whether it counts depends on an open choice.
    Undecided,
    /// It is shown beside the value.
    Situational,
    /// A better bonus of its type counts instead: the one at this position.
    Outranked(usize),
}

pub(crate) struct Contribution<'a> {
    pub effect: &'a Effect,
    /// The option that brings it, unless it is the ruleset's own.
    pub this: &'a Value,
    pub amount: Value,
    pub standing: Standing,
}

/// Which of the effects on a value are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Counting,
    /// Those that do not count too, for an explanation.
    All,
}

/// A whole value, or one member of a family over a kind.
#[inline(always)]
pub(super) fn work_out(evaluator: &Evaluator<'_>, id: ValueId, member: Option<OptionId>, circle: Circle) -> Value {
    let value = &evaluator.ruleset[id];
    // A bare option owns nothing, and dropping it would be a call.
    let member = ManuallyDrop::new(match member {
        Some(member) => member.into(),
        None => Value::None,
    });
    let frame =
        Frame { member: &member, circle, is_of_value: value.each.is_none(), ..Frame::TOP.blaming(&value.reads) };
    match &value.each {
        Some(each) if member.is_none() => family(evaluator, id, each, &frame),
        _ => with_effects(evaluator, id, &frame),
    }
}

#[inline(never)]
fn family(evaluator: &Evaluator<'_>, id: ValueId, each: &Each, frame: &Frame<'_>) -> Value {
    let Some(members) = walk::members(evaluator, each, frame).filter(|members| members.is_known()) else {
        return Value::Unknown;
    };
    let entry = |(index, member): (usize, &Value)| match each.kind {
        Some(_) => (member.clone(), evaluator.value(id, member.option()).clone()),
        None => (member.clone(), with_effects(evaluator, id, &frame.at(member, index))),
    };
    let entries = members.items().iter().enumerate().map(entry).collect();
    // The part of a family that was reached before the steps ran out is of no use, and may be vast.
    if evaluator.meter.is_exhausted() { Value::Unknown } else { Value::map(entries, None) }
}

#[inline(always)]
fn with_effects(evaluator: &Evaluator<'_>, id: ValueId, frame: &Frame<'_>) -> Value {
    let value = &evaluator.ruleset[id];
    if !evaluator.meter.spend(value.formula.cost(), &value.formula.span) {
        return Value::Unknown;
    }
    match evaluator.holds(value.when.as_ref(), frame) {
        None => return Value::Unknown,
        Some(false) => return Value::None,
        Some(true) => {}
    }
    if value.budget.is_some() {
        return budget(evaluator, id, frame);
    }
    let mut result = evaluator.evaluate(&value.formula, frame);
    if !value.effects.is_empty() || evaluator.handouts.is_some() {
        result = affected(evaluator, id, result, frame);
    }
    if !evaluator.meter.spend(result.size() / 2, &value.formula.span) {
        return Value::Unknown;
    }
    result.rounded(value.rounding)
}

/// The result of a value's formula after the effects on it, and what the referee has handed out.
#[inline(never)]
fn affected(evaluator: &Evaluator<'_>, id: ValueId, mut result: Value, frame: &Frame<'_>) -> Value {
    if !evaluator.ruleset[id].effects.is_empty() {
        if is_awaiting(evaluator, id, frame) {
            return Value::Unknown;
        }
        result = apply(evaluator, result, &contributions(evaluator, id, frame, Reach::Counting), frame);
    }
    match &evaluator.handouts {
        None => result,
        Some(handouts) => handouts::with_bonuses(evaluator, handouts, id, result, frame),
    }
}

/// A row of the total, what is spent, and what is left.
#[inline(never)]
fn budget(evaluator: &Evaluator<'_>, id: ValueId, frame: &Frame<'_>) -> Value {
    let value = &evaluator.ruleset[id];
    let Op::List(figures) = &value.formula.op else { return Value::Unknown };
    let [total, spent] = match &evaluator.handouts {
        None => [evaluator.evaluate(&figures[0], frame), evaluator.evaluate(&figures[1], frame)],
        Some(handouts) => purchases::figures(evaluator, handouts, id, figures, frame),
    };
    let left = operations::arithmetic(Arithmetic::Subtract, &total, &spent)
        .unwrap_or_else(|fault| evaluator.fault(fault.at(&value.about.span), frame));
    Value::map(BUDGET_COLUMNS.iter().cloned().zip([total, spent, left]).collect(), None)
}

static BUDGET_COLUMNS: std::sync::LazyLock<[Value; 3]> =
    std::sync::LazyLock::new(|| ["total", "spent", "left"].map(Value::from));

fn influences<'a>(
    ruleset: &'a Ruleset,
    id: ValueId,
    frame: &Frame<'_>,
) -> impl Iterator<Item = &'a Influence> + use<'a> {
    let all = &ruleset.schedule.influences[id.index()].all;
    let [general, own] = for_member(all, frame.member.option(), |influence| influence.member);
    general.iter().chain(own)
}

/// Whether an open choice has an option with an effect on this value.
pub(super) fn is_awaiting(evaluator: &Evaluator<'_>, id: ValueId, frame: &Frame<'_>) -> bool {
    influences(evaluator.ruleset, id, frame)
        .any(|influence| !influence.is_situational && holdings::is_open(evaluator, influence.supply, frame))
}

/// The effects that reach a value, in the order that they apply.
pub(crate) fn contributions<'a>(
    evaluator: &'a Evaluator<'_>,
    id: ValueId,
    frame: &Frame<'_>,
    reach: Reach,
) -> Vec<Contribution<'a>> {
    let ruleset = evaluator.ruleset;
    let mut found = Vec::new();
    let mut add = |effect, this| found.extend(contribution(evaluator, effect, this, frame, reach));
    let member = frame.member.option();
    let effects = ruleset[id].effects_on(member).map(|effect| &ruleset[effect]);
    for effect in effects.take_while(|effect| effect.owner == Owner::Ruleset) {
        add(effect, &Value::None);
    }
    if let Some(rounds) =
        influences(ruleset, id, frame).map(|influence| ruleset.supplies[influence.supply].rounds).max()
    {
        for (_, layer) in holdings::layers(evaluator, &ruleset.schedule.influences[id.index()].roots, rounds) {
            evaluator.meter.count(layer.effects.len() / 8);
            for &(target, effect, at) in &layer.effects {
                if target == id
                    && layer.holdings[at].counts
                    && !is_for_another(&ruleset[effect], layer.holdings[at].option, member)
                {
                    add(&ruleset[effect], &layer.holdings[at].pick);
                }
            }
        }
    }
    if found.len() > 1 {
        if ruleset[id].each.as_ref().is_some_and(|each| each.kind.is_none()) {
            drop_those_of_twins(&mut found);
        }
        found.sort_by_key(|contribution| (contribution.effect.operation, contribution.this.option()));
        settle_stacking(evaluator, &mut found);
    }
    found
}

/// Whether an option's effect is for some other member than this one, as far as that needs no formula.
#[inline]
fn is_for_another(effect: &Effect, holder: OptionId, member: Option<OptionId>) -> bool {
    let aim = if names_itself(effect) { Some(holder) } else { effect.aim };
    aim.zip(member).is_some_and(|(aim, member)| aim != member)
}

fn contribution<'a>(
    evaluator: &Evaluator<'_>,
    effect: &'a Effect,
    this: &'a Value,
    frame: &Frame<'_>,
    reach: Reach,
) -> Option<Contribution<'a>> {
    if (effect.situation.is_some() && reach == Reach::Counting)
        || !evaluator.meter.spend(effect.amount.cost(), &effect.amount.span)
    {
        return None;
    }
    let frame = Frame { this, is_of_value: false, ..*frame };
    let reaches = effect.member.as_ref().map_or(Some(true), |member| is_reached(evaluator, effect, member, &frame));
    let applies = match reaches {
        Some(false) => return None,
        Some(true) => evaluator.holds(effect.when.as_ref(), &frame),
        None => None,
    };
    let (standing, amount) = match applies {
        None => (Standing::Undecided, Value::Unknown),
        Some(false) if reach == Reach::Counting => return None,
        Some(false) => (Standing::Inactive, idle_amount(evaluator, effect, &frame)?),
        Some(true) => {
            let amount = evaluator.evaluate(&effect.amount, &frame);
            if amount.is_none() && effect.operation != Operation::Set {
                return None;
            }
            (if effect.situation.is_some() { Standing::Situational } else { Standing::Counted }, amount)
        }
    };
    Some(Contribution { effect, this, amount, standing })
}

/// Whether the member that an effect names is the one in hand. In a list, an option that names itself means its own
/// entry, which its place or else its answers tell from others of that option; so does any other option that comes with answers.
#[inline]
fn is_reached(evaluator: &Evaluator<'_>, effect: &Effect, member: &Formula, frame: &Frame<'_>) -> Option<bool> {
    let named = evaluator.look(member, frame);
    let is_same = named.equals(frame.member)?;
    if !is_same && !evaluator.ruleset.own_options.is_empty() {
        return Some(names_its_original(evaluator.ruleset, effect, &named, frame.member));
    }
    if !is_same || evaluator.ruleset[effect.target].kind().is_some() {
        return Some(is_same);
    }
    if let Some((named, member)) = named.taking().zip(frame.member.taking()) {
        return Some(named.path == member.path);
    }
    let is_one_entry = names_itself(effect) || matches!(&*named, Value::Option(pick) if !pick.answers().is_empty());
    Some(!is_one_entry || *named == *frame.member)
}

/// What reaches every long sword in a list reaches a character's own copy of one.
#[cold]
fn names_its_original(ruleset: &Ruleset, effect: &Effect, named: &Value, member: &Value) -> bool {
    let Value::Option(Pick { option, details: None }) = named else { return false };
    let is_over_list = ruleset[effect.target].kind().is_none();
    is_over_list && !names_itself(effect) && ruleset.own_copies_of(*option).any(|copy| member.option() == Some(copy))
}

fn names_itself(effect: &Effect) -> bool {
    effect.member.as_ref().is_some_and(|member| matches!(member.op, Op::Bound(Bound::This)))
}

/// Two entries that are alike in every answer each bring the effect for one of them, so each member counts it once.
fn drop_those_of_twins(found: &mut Vec<Contribution<'_>>) {
    let mut seen: Vec<&Effect> = Vec::new();
    found.retain(|one| {
        let is_twin = names_itself(one.effect) && seen.iter().any(|known| std::ptr::eq(*known, one.effect));
        if names_itself(one.effect) && !is_twin {
            seen.push(one.effect);
        }
        !is_twin
    });
}

/// What an effect would give if its `when` held. One that is meant for other members gives nothing.
#[cold]
fn idle_amount(evaluator: &Evaluator<'_>, effect: &Effect, frame: &Frame<'_>) -> Option<Value> {
    let statics = Statics { member: frame.member.option(), ..Statics::new(evaluator.ruleset) };
    if statics.resolve(effect.when.as_ref()?).is_some() {
        return None;
    }
    let amount = evaluator.evaluate(&effect.amount, &frame.quiet());
    Some(if amount.is_unknown() { Value::None } else { amount })
}

/// Of each type that does not stack, the best bonus and the worst penalty count.
fn settle_stacking(evaluator: &Evaluator<'_>, found: &mut [Contribution<'_>]) {
    let mut ranked = Vec::new();
    for (at, contribution) in found.iter().enumerate() {
        let (Standing::Counted, Some((name, true))) = (contribution.standing, &contribution.effect.stacking) else {
            continue;
        };
        let Some(size) =
            contribution.amount.dice().and_then(|dice| dice.mean(&mut evaluator.meter.work.borrow_mut()).ok())
        else {
            continue;
        };
        let contest = (name, size < Number::ZERO);
        ranked.push((contest, std::cmp::Reverse(size.max(size.negated().unwrap_or(size))), at));
    }
    ranked.sort_unstable();
    for rivals in ranked.chunk_by(|a, b| a.0 == b.0) {
        let (.., best) = rivals[0];
        for &(.., at) in &rivals[1..] {
            found[at].standing = Standing::Outranked(best);
        }
    }
}

/// The first two effects that set a value to what may be different results, and whether they are known to differ.
pub(super) fn disagreement<'c, 'a>(contributions: &'c [Contribution<'a>]) -> Option<([&'c Contribution<'a>; 2], bool)> {
    let mut setters =
        contributions.iter().filter(|one| one.standing == Standing::Counted && one.effect.operation == Operation::Set);
    let first = setters.next()?;
    setters.find_map(|other| match first.amount.equals(&other.amount) {
        Some(true) => None,
        equal => Some(([first, other], equal.is_some())),
    })
}

fn apply(evaluator: &Evaluator<'_>, mut result: Value, contributions: &[Contribution<'_>], frame: &Frame<'_>) -> Value {
    if contributions.iter().any(|one| one.standing == Standing::Undecided) || disagreement(contributions).is_some() {
        return Value::Unknown;
    }
    for Contribution { effect, amount, .. } in contributions.iter().filter(|one| one.standing == Standing::Counted) {
        let combine = |operation| {
            operations::arithmetic(operation, &result, amount)
                .unwrap_or_else(|fault| evaluator.fault(fault.at(&effect.amount.span), frame))
        };
        result = match effect.operation {
            Operation::Set => amount.clone(),
            Operation::Include => include(evaluator, &result, amount, &effect.amount.span),
            Operation::AtLeast if result.is_none() => amount.clone(),
            _ if result.is_none() => Value::None,
            Operation::Add => combine(Arithmetic::Add),
            Operation::Multiply => combine(Arithmetic::Multiply),
            Operation::AtLeast => combine(Arithmetic::Max),
            Operation::AtMost => combine(Arithmetic::Min),
        };
    }
    result
}

fn include(evaluator: &Evaluator<'_>, list: &Value, amount: &Value, span: &Span) -> Value {
    let added = if let Value::List(added) = amount { added } else { std::slice::from_ref(amount) };
    if amount.is_unknown() || list.is_unknown() || !evaluator.meter.spend((list.parts() * added.len() / 4) as u64, span)
    {
        return Value::Unknown;
    }
    list.items().iter().chain(added.iter().filter(|item| !list.items().contains(item))).cloned().collect()
}

impl Contribution<'_> {
    /// The option that brings it, or else the effect's own name.
    pub fn source(&self, ruleset: &Ruleset) -> String {
        if self.this.is_none() { self.effect.about.name.clone() } else { ruleset.show(self.this) }
    }

    /// When it counts, in the ruleset's words. `frame` is that of the value.
    pub fn situation(&self, evaluator: &Evaluator<'_>, frame: &Frame<'_>) -> String {
        self.effect
            .situation
            .as_ref()
            .map_or(String::new(), |text| evaluator.text(text, &Frame { this: self.this, ..*frame }))
    }

    /// What it does, such as `+2` or `at most 90`.
    pub fn change(&self, ruleset: &Ruleset) -> String {
        let amount =
            if self.amount.is_none() { format!("`{}`", self.effect.amount.text()) } else { ruleset.show(&self.amount) };
        match self.effect.operation {
            Operation::Add => crate::dice::signed(amount),
            Operation::Multiply => format!("× {amount}"),
            Operation::AtLeast => format!("at least {amount}"),
            Operation::AtMost => format!("at most {amount}"),
            Operation::Set => format!("set to {amount}"),
            Operation::Include => format!("with {amount}"),
        }
    }
}
