//! One try: a walk through the choices that, at a dead end, jumps back to a choice that had a part in it.

use super::{
    Plan, arrange, draw, fill,
    plan::{self, Hurdle, Stage, Turn},
    roll,
    tries::{Obstacle, Progress, Setback, Trail, Try},
};
use crate::{
    diagnostic::Fault,
    dice::Random,
    evaluate::{Evaluator, Findings, Frame, Spot, Wanted, checks, keyed, open, place},
    model::{Check, ChoiceId, ChoiceSet, Formula, Gravity, Scheduled, Shape, Value},
};

pub(crate) struct Search<'a> {
    pub(super) plan: &'a Plan,
    pub evaluator: Evaluator<'a>,
    filter: Option<&'a Formula>,
    pub(super) this_try: Try,
    /// The step at which the try grows weary, once it has met a dead end.
    weary_at: Option<u64>,
    pub(super) trail: Trail,
    /// Warnings that have proved unavoidable.
    pub(super) tolerated: Vec<Check>,
    /// The refusals in words, if they are wanted.
    pub(super) reasons: Option<Findings>,
}

/// What a stage has to do.
enum Way {
    Nothing,
    /// The choice is arranged at a later stage.
    Wait,
    /// The choice does not apply, and is left as it was given.
    Leave,
    Arrange,
    Roll,
    /// Try each answer to a choice that holds one.
    Pick,
    /// Fill a list, a family, or the choices inside options.
    Fill,
}

impl<'a> Search<'a> {
    pub fn new(plan: &'a Plan, evaluator: Evaluator<'a>, filter: Option<&'a Formula>) -> Self {
        Self {
            plan,
            evaluator,
            filter,
            this_try: Try { patience: u64::MAX, ..Try::default() },
            weary_at: None,
            trail: Trail::default(),
            tolerated: vec![],
            reasons: None,
        }
    }

    /// On success the evaluator holds the character. Otherwise it is as it was.
    pub(super) fn attempt(&mut self, this_try: Try) -> Progress {
        self.this_try = this_try;
        self.trail = Trail::default();
        self.evaluator.meter.count(50);
        self.weary_at = None;
        self.go_on_from(0)
    }

    /// A character that was found without the weights of its arrangements gets them back, as far as its picks allow.
    pub(super) fn weigh_arrangements(&mut self) {
        if self.this_try.restart < arrange::WEIGHED_STARTS {
            return;
        }
        self.this_try.restart = 0;
        let ruleset = self.evaluator.ruleset;
        let end = self.plan.stages.len();
        for stage in self.plan.stages.iter().filter(|stage| stage.turn != Turn::UnlessArranged) {
            let id = stage.choice;
            let rules = &ruleset[id].rules;
            // Dice that were thrown for one arrangement would have other odds with another.
            let has_decided_dice = self.trail.rolled.iter().any(|rolled| ruleset[rolled].reads.contains(id));
            if rules.arrange.is_none() || rules.random.weight.is_none() || has_decided_dice {
                continue;
            }
            let found = self.evaluator.decide(id, self.plan.start[id.index()].clone());
            self.weary_at = None;
            self.trail.revisited = ChoiceSet::EMPTY;
            let mut random = self.this_try.picks(&ruleset[id].about.id);
            let is_arranged = matches!(self.way(*stage), Way::Arrange);
            if !is_arranged || arrange::arrange(self, id, &mut random, &mut |search| search.go_on_picked(end)).is_err()
            {
                self.evaluator.decide(id, found);
            }
        }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, obstacle: Obstacle, reads: &ChoiceSet) {
        // Within one stage, a refusal of what the dice gave says more than one of a pick that was only tried.
        let reach = (self.trail.stage.0, reads.meets(&self.trail.rolled));
        let is_telling = |earlier| if let Obstacle::Empty(_) = obstacle { earlier < reach } else { earlier <= reach };
        if self.trail.furthest.is_none_or(|(earlier, _)| is_telling(earlier)) {
            self.trail.furthest = Some((reach, obstacle));
        }
    }

    /// Notes that a check has turned something away.
    pub(super) fn blame(&mut self, scheduled: &Scheduled, findings: &Findings) {
        if let (Some(culprit), Some(choice)) = (findings.first, self.trail.stage.1) {
            self.note(Obstacle::Refusal(scheduled.check, culprit, choice), &scheduled.reads);
        }
        if scheduled.gravity == Gravity::Avoided {
            self.trail.avoided = Some(scheduled.check);
        }
        if let Some(reasons) = &mut self.reasons {
            checks::run(&self.evaluator, scheduled.check, reasons);
        }
    }

    #[inline(always)]
    pub(super) fn is_due(&self, hurdle: &Hurdle) -> bool {
        !hurdle.needs.iter().any(|&choice| self.evaluator.decisions()[choice.index()].is_unknown())
            && (self.tolerated.is_empty() || !self.tolerated.contains(&hurdle.scheduled.check))
    }

    /// The first check that fails, with the position of the member that fails it, if it is a rule.
    #[inline(always)]
    pub(super) fn stumble(&mut self, hurdles: &'a [Hurdle]) -> Result<Option<(&'a Scheduled, Option<usize>)>, Fault> {
        let mut findings = Findings::new(Wanted::First);
        findings.starts_at = self.trail.last_failed;
        for hurdle in hurdles {
            if !self.is_due(hurdle) {
                continue;
            }
            findings.is_undecided = false;
            findings.member = None;
            checks::unless_passed(&self.evaluator, &hurdle.scheduled, &mut findings);
            if findings.failed > 0 {
                self.blame(&hurdle.scheduled, &findings);
                self.trail.last_failed = findings.member.unwrap_or(self.trail.last_failed);
                return Ok(Some((&hurdle.scheduled, findings.member)));
            }
        }
        self.evaluator.meter.check().map(|()| None)
    }

    #[inline(always)]
    fn clear(&mut self, hurdles: &'a [Hurdle]) -> Progress {
        self.stumble(hurdles)?.map_or(Ok(()), |(scheduled, _)| Err(Setback::Conflict(scheduled.reads)))
    }

    /// Runs the checks that read a choice.
    pub(super) fn check(&mut self, choice: ChoiceId) -> Progress {
        self.clear(&self.plan.hurdles[choice.index()])
    }

    /// Takes in the failure of one answer to a choice. If another answer might avoid it, its causes join `conflict`.
    #[inline(always)]
    pub(super) fn absorb(&mut self, setback: Setback, choice: ChoiceId, conflict: &mut ChoiceSet) -> Progress {
        let steps = self.evaluator.meter.steps();
        let weary_at = *self.weary_at.get_or_insert(steps.saturating_add(self.this_try.patience));
        match setback {
            Setback::Conflict(_) if steps > weary_at => Err(Setback::Weary),
            Setback::Conflict(choices) if choices.contains(choice) => {
                *conflict = conflict.union(choices);
                Ok(())
            }
            Setback::Conflict(_) | Setback::Rejected | Setback::Weary | Setback::Fault(_) => Err(setback),
        }
    }

    /// The setback when a choice has no answer left to try. It stays among the causes unless it had no other answer to give.
    pub(super) fn give_up(&mut self, id: ChoiceId, conflict: ChoiceSet) -> Setback {
        self.note(Obstacle::Empty(id), &ChoiceSet::EMPTY);
        let conflict = conflict
            .union(self.evaluator.ruleset[id].reads)
            .union(self.evaluator.ruleset.schedule.preferences[id.index()]);
        let is_exhausted = !self.trail.rolled.union(self.trail.sampled).union(self.trail.revisited).contains(id);
        Setback::Conflict(if is_exhausted { conflict.without(ChoiceSet::EMPTY.with(id)) } else { conflict.with(id) })
    }

    /// With an answer that could be undone in place, checks it and goes on to a stage.
    pub(super) fn go_on_with(&mut self, choice: ChoiceId, next: usize) -> Progress {
        self.check(choice)?;
        self.go_on_picked(next)
    }

    /// Whether some arrangement of each of these choices passes a test. The decisions are left as they were.
    pub fn can_arrange(&mut self, choices: &[ChoiceId], test: &dyn Fn(&Evaluator<'_>) -> bool) -> Result<bool, Fault> {
        let Some((&id, rest)) = choices.split_first() else { return Ok(test(&self.evaluator)) };
        if place::numbers_left(&self.evaluator, &Spot::top(&self.evaluator, id), None).is_none() {
            return self.can_arrange(rest, test);
        }
        let given = self.evaluator.decision(id).clone();
        let mut then = |search: &mut Self| {
            if search.can_arrange(rest, test)? { Ok(()) } else { Err(Setback::Conflict(ChoiceSet::EMPTY.with(id))) }
        };
        let result = arrange::arrange(self, id, &mut Random::new(0), &mut then);
        self.evaluator.decide(id, given);
        match result {
            Err(Setback::Fault(fault)) => Err(fault),
            result => Ok(result.is_ok()),
        }
    }

    fn go_on_picked(&mut self, next: usize) -> Progress {
        self.trail.picks += 1;
        let result = self.go_on_from(next);
        self.trail.picks -= 1;
        result
    }

    fn go_on_from(&mut self, at: usize) -> Progress {
        self.check_filter(at)?;
        let Some(stage) = self.plan.stages.get(at).copied().or_else(|| self.reopened()) else {
            return self.clear(&self.plan.last_hurdles);
        };
        let earlier = std::mem::replace(&mut self.trail.stage, (at, Some(stage.choice)));
        let before = self.evaluator.decision(stage.choice).clone();
        let result = crate::with_stack(|| self.take_stage(stage, at + 1));
        if result.is_err() {
            self.evaluator.decide(stage.choice, before);
            if at >= self.plan.stages.len() {
                self.trail.revisited = self.trail.revisited.without(ChoiceSet::EMPTY.with(stage.choice));
            }
        }
        self.trail.stage = earlier;
        result
    }

    /// A choice in which a later answer has opened something.
    fn reopened(&mut self) -> Option<Stage> {
        let ruleset = self.evaluator.ruleset;
        let can_reopen = |&id: &ChoiceId| {
            !self.trail.revisited.contains(id)
                && (ruleset[id].rules.shaping().next().is_some() || ruleset.has_choices_inside(id))
        };
        let choice =
            self.plan.stages.iter().map(|stage| stage.choice).filter(can_reopen).find(|&id| self.is_open(id))?;
        self.trail.revisited.insert(choice);
        Some(Stage { choice, turn: Turn::Only })
    }

    fn is_open(&self, id: ChoiceId) -> bool {
        let ruleset = self.evaluator.ruleset;
        open::within(&self.evaluator, id).iter().any(|open| plan::is_filled(ruleset, open.path.end(ruleset).0))
    }

    /// The filter is tried while only dice have spoken, and again once no rule can undo what it reads.
    fn check_filter(&mut self, at: usize) -> Progress {
        let Some(filter) = self.filter else { return Ok(()) };
        let holds = if at >= self.plan.stages.len() {
            self.evaluator.fork().checked(filter, &Frame::TOP)?.truth()
        } else if self.trail.picks == 0 || at > self.plan.settled {
            self.evaluator.holds(self.filter, &Frame::TOP)
        } else {
            None
        };
        if holds != Some(false) {
            return Ok(());
        }
        self.trail.furthest = Some(((at, true), Obstacle::Filter));
        Err(if self.trail.picks == 0 { Setback::Conflict(self.trail.rolled) } else { Setback::Rejected })
    }

    fn way(&mut self, stage: Stage) -> Way {
        if self.evaluator.decision(stage.choice).is_unknown() {
            self.evaluator.begin(stage.choice);
        } else if !self.is_open(stage.choice) {
            return Way::Nothing;
        } else if self.evaluator.ruleset.has_families_over_lists() {
            let ordered = keyed::by_key(&self.evaluator, &Spot::top(&self.evaluator, stage.choice));
            self.evaluator.decide(stage.choice, ordered);
        }
        let spot = Spot::top(&self.evaluator, stage.choice);
        if self.evaluator.holds(spot.choice.rules.when.as_ref(), &spot.frame) != Some(true) {
            return Way::Leave;
        }
        let numbers = self.evaluator.given(spot.choice.rules.arrange.as_ref(), &spot.frame);
        match stage.turn {
            Turn::UnlessArranged if !numbers.is_none() => return Way::Wait,
            Turn::IfArranged if numbers.is_none() => return Way::Nothing,
            Turn::Only | Turn::UnlessArranged | Turn::IfArranged => {}
        }
        let is_single_and_open = spot.choice.shape == Shape::Single && !spot.given.is_there();
        if numbers.is_there() && numbers.is_known() {
            Way::Arrange
        } else if roll::is_rolled(&self.evaluator, stage.choice) {
            Way::Roll
        } else if is_single_and_open && plan::is_filled(self.evaluator.ruleset, stage.choice) {
            Way::Pick
        } else {
            Way::Fill
        }
    }

    fn take_stage(&mut self, stage: Stage, next: usize) -> Progress {
        let id = stage.choice;
        let name = &self.evaluator.ruleset[id].about.id;
        match self.way(stage) {
            Way::Nothing => self.go_on_from(next),
            Way::Wait => {
                if self.evaluator.decision(id).is_none() {
                    self.evaluator.decide(id, Value::Unknown);
                }
                self.go_on_from(next)
            }
            Way::Leave => self.check(id).and_then(|()| self.go_on_from(next)),
            Way::Arrange => {
                arrange::arrange(self, id, &mut self.this_try.picks(name), &mut |search| search.go_on_picked(next))
            }
            Way::Roll => self.roll(id, next),
            Way::Pick => self.pick(id, next),
            Way::Fill => fill::search(self, id, next, &mut self.this_try.picks(name)),
        }
    }

    #[inline(never)]
    fn roll(&mut self, id: ChoiceId, next: usize) -> Progress {
        self.trail.rolled.insert(id);
        let mut random = self.this_try.dice(&self.evaluator.ruleset[id].about.id);
        let is_sure_to_fit = roll::is_sure_to_fit(&self.evaluator, id);
        roll::roll(&mut self.evaluator, id, &mut random)?;
        if is_sure_to_fit && let Some(scheduled) = self.plan.fit(id) {
            checks::count_as_passed(&self.evaluator, scheduled);
        }
        let result = self.check(id).and_then(|()| {
            if self.evaluator.ruleset.has_choices_inside(id) && self.is_open(id) {
                fill::search(self, id, next, &mut self.this_try.picks(&self.evaluator.ruleset[id].about.id))
            } else {
                self.go_on_from(next)
            }
        });
        match result {
            // Other answers to what the dice read could give other dice.
            Err(Setback::Conflict(choices)) if choices.contains(id) => {
                Err(Setback::Conflict(choices.union(self.evaluator.ruleset[id].reads)))
            }
            result => result,
        }
    }

    #[inline(never)]
    fn pick(&mut self, id: ChoiceId, next: usize) -> Progress {
        let ruleset = self.evaluator.ruleset;
        let mut random = self.this_try.picks(&ruleset[id].about.id);
        let mut candidates = if ruleset.schedule.preferences[id.index()].is_empty() {
            draw::candidates(&self.evaluator, &Spot::top(&self.evaluator, id))?
        } else {
            fill::without_later_lists(self, |search| {
                draw::candidates(&search.evaluator, &Spot::top(&search.evaluator, id))
            })?
        };
        if !candidates.is_exhaustive() {
            self.trail.sampled.insert(id);
        }
        // Leaving it out is the last resort of a choice that can be left out.
        let mut last_resort = (!ruleset[id].is_required()).then_some(Value::None);
        let mut conflict = ChoiceSet::EMPTY;
        let may_have_choices = ruleset.has_choices_inside(id);
        let hurdles = &self.plan.hurdles[id.index()];
        while let Some(answer) = candidates.next(&mut random)?.or_else(|| last_resort.take()) {
            let has_choices = may_have_choices && answer.option().is_some_and(|option| ruleset.asks_more(option));
            self.evaluator.meter.count(2);
            self.evaluator.decide(id, answer);
            let result = if has_choices {
                fill::search(self, id, next, &mut random)
            } else if let Some((scheduled, _)) = self.stumble(hurdles)? {
                self.absorb(Setback::Conflict(scheduled.reads), id, &mut conflict)?;
                continue;
            } else {
                self.go_on_picked(next)
            };
            match result {
                Ok(()) => return Ok(()),
                Err(setback) => self.absorb(setback, id, &mut conflict)?,
            }
        }
        Err(self.give_up(id, conflict))
    }
}
