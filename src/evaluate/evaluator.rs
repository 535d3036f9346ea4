//! One character's decisions, and what follows from them, worked out when it is first read.

use super::{
    Culprit, Frame, Meter, Spot,
    cache::{Cache, kept},
    chains, effects,
    handouts::{self, Handouts},
    history, interpret,
    layers::{self, Layer},
    reading,
    timeline::Past,
};
use crate::{
    diagnostic::{Code, Fault},
    model::{ChoiceId, ChoiceSet, Circle, Formula, Op, OptionId, Ruleset, Value, ValueId},
};
use std::{borrow::Cow, cell::RefCell, rc::Rc, sync::Arc};

pub(crate) struct Evaluator<'r> {
    pub ruleset: &'r Ruleset,
    /// For each top-level choice: `None` if it is not given, `Unknown` if it is yet to be made.
    pub(super) decisions: Vec<Value>,
    pub waived: Vec<Culprit>,
    /// Absent for a character that has not been played.
    pub handouts: Option<Arc<Handouts>>,
    pub(super) cache: Cache,
    /// Shared with the evaluations that this one asks for.
    pub meter: Rc<Meter>,
    /// What went wrong inside formulas, each with the choices that led to it.
    pub(super) faults: RefCell<Vec<(Fault, ChoiceSet)>>,
    pub(super) past: Past,
}

impl<'r> Evaluator<'r> {
    pub fn new(ruleset: &'r Ruleset, decisions: Vec<Value>, waived: Vec<Culprit>) -> Self {
        Self {
            ruleset,
            decisions,
            waived,
            handouts: None,
            cache: Cache::new(ruleset),
            meter: Rc::new(Meter::new()),
            faults: RefCell::default(),
            past: Past::default(),
        }
    }

    pub fn with_handouts(mut self, handouts: Option<Arc<Handouts>>) -> Self {
        self.handouts = handouts;
        self
    }

    /// A second evaluation of the same character, to be changed or cut down. Its faults are not this one's.
    pub fn fork(&self) -> Self {
        self.cache.note_reading();
        self.meter.count(self.ruleset.schedule.slots.circles.len() / 16);
        Self {
            ruleset: self.ruleset,
            decisions: self.decisions.clone(),
            waived: self.waived.clone(),
            handouts: self.handouts.clone(),
            cache: Cache::new(self.ruleset),
            meter: self.meter.clone(),
            faults: RefCell::default(),
            past: self.past.forked(),
        }
    }

    /// A second evaluation whose steps are not this one's either.
    pub fn apart(&self) -> Self {
        Self::new(self.ruleset, self.decisions.clone(), self.waived.clone()).with_handouts(self.handouts.clone())
    }

    /// Whether its results are those of a new evaluation. After a fault they are not, since a fault is met only once.
    pub fn is_clean(&self) -> bool {
        self.faults.borrow().is_empty() && !self.meter.is_exhausted()
    }

    pub fn decisions(&self) -> &[Value] {
        &self.decisions
    }

    #[inline]
    pub fn decision(&self, choice: ChoiceId) -> &Value {
        self.cache.note_reading();
        let decision = &self.decisions[choice.index()];
        if let Some(moment) = &self.past.moment {
            moment.followers.note_reading(choice, decision);
        }
        decision
    }

    pub fn into_decisions(self) -> Vec<Value> {
        self.decisions
    }

    /// The results so far, by slot.
    pub fn into_results(self) -> Vec<Option<Value>> {
        self.cache.into_results()
    }

    /// Changes a decision, and gives back the one that it replaces.
    #[inline]
    pub fn decide(&mut self, choice: ChoiceId, decision: Value) -> Value {
        self.cache.forget(self.ruleset, choice);
        self.past.revise(self.ruleset, choice, &self.decisions[choice.index()], &decision);
        std::mem::replace(&mut self.decisions[choice.index()], decision)
    }

    /// Until its decision next changes, a list counts as ending where it does, so that what it has spent so far is known.
    pub fn cut_short(&mut self, id: ChoiceId) {
        let rules = &self.ruleset[id].rules;
        // Entries that stand by default can have open choices in what they grant.
        if rules.count.is_some() && !(rules.default.is_some() && self.ruleset.has_slots_inside(id)) {
            self.cache.forget(self.ruleset, id);
            let so_far = reading::so_far(self, &Spot::top(self, id));
            self.cache.keep(id.index(), so_far);
        }
    }

    /// Ends a list's counting as cut short.
    pub fn uncut(&mut self, id: ChoiceId) {
        let is_stale = |seen: &Value| *seen != *reading::answer(self, &Spot::top(self, id));
        if self.cache.ready(id.index()).is_some_and(is_stale) {
            self.cache.forget(self.ruleset, id);
        }
    }

    /// Starts on a choice that is yet to be made. If it has no room for an answer, that changes no result.
    pub fn begin(&mut self, id: ChoiceId) {
        if self.ruleset.schedule.circles[id.index()] == Circle::NONE
            && self.cache.ready(id.index()).is_some_and(Value::is_known)
        {
            self.past.revise(self.ruleset, id, &Value::Unknown, &Value::None);
            self.decisions[id.index()] = Value::None;
        } else {
            self.decide(id, Value::None);
        }
    }

    /// Counts the picks and lists that are yet to be made as empty, and gives those choices.
    pub fn put_off(&mut self) -> ChoiceSet {
        let is_ahead = |&id: &ChoiceId| {
            self.decisions[id.index()].is_unknown() && (self.ruleset[id].takes || self.ruleset[id].shape.has_entries())
        };
        let ahead: ChoiceSet = self.ruleset.choice_ids().filter(is_ahead).collect();
        self.past.clear();
        self.past.later = self.past.later.union(ahead);
        for id in ahead.iter() {
            self.decide(id, Value::None);
        }
        ahead
    }

    /// Undoes [`Self::put_off`].
    pub fn take_up(&mut self, ahead: ChoiceSet) {
        self.past.clear();
        self.past.later = self.past.later.without(ahead);
        for id in ahead.iter() {
            self.decide(id, Value::Unknown);
        }
    }

    /// A top-level choice as formulas see it.
    #[inline]
    pub fn choice(&self, id: ChoiceId) -> &Value {
        self.cache.ready(id.index()).unwrap_or_else(|| self.read_choice(id))
    }

    #[inline(never)]
    fn read_choice(&self, id: ChoiceId) -> &Value {
        if self.handouts.is_none()
            && !self.past.later.contains(id)
            && let Some(answer) = reading::settled(&self.ruleset[id], self.decision(id))
        {
            return self.cache.keep(id.index(), answer.clone());
        }
        self.work_out_choice(id)
    }

    #[inline(never)]
    fn work_out_choice(&self, id: ChoiceId) -> &Value {
        self.cache.result(id.index(), || {
            if self.past.later.contains(id) {
                return history::not_yet_made(self.ruleset, id);
            }
            let answer = reading::answer(self, &Spot::top(self, id)).into_owned();
            match &self.handouts {
                None => answer,
                Some(handouts) => handouts::with_gains(self, handouts, id, answer),
            }
        })
    }

    /// A value, or one member of a family over a kind.
    #[inline(always)]
    pub fn value(&self, id: ValueId, member: Option<OptionId>) -> &Value {
        let slot = self.ruleset.slot(id, member);
        self.cache.ready(slot).unwrap_or_else(|| self.work_out(id, member, slot))
    }

    #[inline(never)]
    fn work_out(&self, id: ValueId, member: Option<OptionId>, slot: usize) -> &Value {
        let slots = &self.ruleset.schedule.slots;
        let circle = slots.circles[slot];
        let result = match &slots.chains {
            None => crate::with_stack(
                #[inline(always)]
                move || effects::work_out(self, id, member, circle),
            ),
            Some(chains) => chains::work_out(self, chains, slot, move || effects::work_out(self, id, member, circle)),
        };
        self.cache.keep(slot, result)
    }

    #[inline]
    pub(super) fn layer(&self, number: usize) -> &Layer {
        self.cache.note_reading();
        kept(&self.cache.layers[number], || layers::build(self, number))
    }

    /// A formula's result. It is borrowed if it is a constant, or a name whose value is at hand.
    #[inline(always)]
    pub fn look<'a>(&'a self, formula: &'a Formula, frame: &Frame<'a>) -> Cow<'a, Value> {
        match interpret::at_hand(self, formula, frame) {
            Some(value) => Cow::Borrowed(value),
            None if let Op::Value(id) = formula.op => Cow::Borrowed(self.value(id, None)),
            None => Cow::Owned(self.evaluate(formula, frame)),
        }
    }

    #[inline]
    pub fn evaluate(&self, formula: &Formula, frame: &Frame<'_>) -> Value {
        interpret::evaluate(self, formula, frame)
    }

    /// A formula's result, or `none` if there is no formula.
    pub fn given(&self, formula: Option<&Formula>, frame: &Frame<'_>) -> Value {
        formula.map_or(Value::None, |formula| self.evaluate(formula, frame))
    }

    /// Whether a test holds. One that is not there does.
    #[inline(always)]
    pub fn holds(&self, test: Option<&Formula>, frame: &Frame<'_>) -> Option<bool> {
        let Some(test) = test else { return Some(true) };
        interpret::truth(self, test, frame)
    }

    pub fn text(&self, formula: &Formula, frame: &Frame<'_>) -> String {
        self.ruleset.show(&self.look(formula, frame))
    }

    /// A formula's result, unless working it out meets a fault.
    pub fn checked(&self, formula: &Formula, frame: &Frame<'_>) -> Result<Value, Fault> {
        self.faults.take();
        let result = self.evaluate(formula, frame);
        self.take_faults().pop().map_or(Ok(result), |(fault, _)| Err(fault))
    }

    /// Notes a fault. What it spoils is unknown.
    #[cold]
    pub(super) fn fault(&self, fault: Fault, frame: &Frame<'_>) -> Value {
        const MOST: usize = 100;
        let mut faults = self.faults.borrow_mut();
        let is_new = !faults.iter().any(|(known, _)| known.span() == fault.span() && known.kind() == fault.kind());
        let blame = if fault.kind() == Code::Limit { frame.blame.or(Frame::TOP.blame) } else { frame.blame };
        if let Some(blame) = blame
            && is_new
            && faults.len() < MOST
        {
            faults.push((fault, *blame));
        }
        Value::Unknown
    }

    pub fn has_faults(&self) -> bool {
        !self.faults.borrow().is_empty()
    }

    /// The faults met since they were last taken, and then that of running out of steps.
    pub fn take_faults(&self) -> Vec<(Fault, ChoiceSet)> {
        let mut faults = self.faults.take();
        faults.extend(self.meter.check().err().map(|fault| (fault, ChoiceSet::EMPTY)));
        faults
    }

    /// Starts from results that an evaluation of the same decisions worked out.
    pub fn recall(&self, results: &[Option<Value>]) {
        for (slot, result) in results.iter().enumerate() {
            if let Some(result) = result {
                self.cache.keep(slot, result.clone());
            }
        }
    }
}
