//! Placing given numbers: the highest where the ruleset's weights want it, and otherwise wherever the rules allow.

use super::search::{Progress, Search, Setback};
use crate::{
    character::Frame,
    dice::Random,
    ruleset::{ChoiceId, Value},
};

struct Arrangement<'n, 'a> {
    choice: ChoiceId,
    placed: Vec<Value>,
    /// The numbers still to place, highest first.
    left: Vec<Value>,
    /// What to try once all are placed.
    then: &'n mut dyn FnMut(&mut Search<'a>) -> Progress,
}

impl<'a> Search<'a> {
    pub(crate) fn arrange(
        &mut self,
        id: ChoiceId,
        given: &Value,
        numbers: &Value,
        random: &mut Random,
        then: &mut dyn FnMut(&mut Self) -> Progress,
    ) -> Progress {
        let (choice, frame) = (&self.evaluator.ruleset[id], Frame::default());
        let frames = match self.evaluator.count(choice, &frame) {
            Some(count) => (0..count).map(|index| Frame { index, ..Frame::default() }).collect(),
            None => self.evaluator.frames(choice.rules.each.as_ref(), &frame).0,
        };
        let placed: Vec<_> = (0..frames.len()).map(|at| given.part(at).clone()).collect();
        let mut left = numbers.items().to_vec();
        for number in &placed {
            left.iter().position(|other| other == number).map(|found| left.remove(found));
        }
        left.sort_by_key(|number| std::cmp::Reverse(number.number()));
        let mut places: Vec<_> = (0..frames.len()).filter(|&at| !placed[at].is_there()).collect();
        random.shuffle(&mut places);
        if let Some(weight) = &choice.rules.random.weight {
            places.sort_by_cached_key(|&at| std::cmp::Reverse(self.evaluator.evaluate(weight, &frames[at]).number()));
        }
        match self.place(&mut Arrangement { choice: id, placed, left, then }, &places) {
            Err(Setback::Conflict(choices)) if choices.contains(id) => {
                Err(Setback::Conflict(choices.union(choice.reads).without([id].into_iter().collect())))
            }
            other => other,
        }
    }

    /// Whether some arrangement of each of these choices passes a test. The decisions are left as they were.
    pub(crate) fn qualifies(
        &mut self,
        choices: &[ChoiceId],
        random: &mut Random,
        test: &dyn Fn(&mut crate::character::Evaluator<'a>) -> bool,
    ) -> Result<bool, crate::diagnostic::Fault> {
        let Some((&id, rest)) = choices.split_first() else { return Ok(test(&mut self.evaluator)) };
        let numbers = self.evaluator.ruleset[id]
            .rules
            .arrange
            .as_ref()
            .map_or(Value::None, |numbers| self.evaluator.evaluate(numbers, &Frame::default()));
        if !numbers.is_there() || !numbers.is_known() {
            return self.qualifies(rest, random, test);
        }
        let given = self.evaluator.decision(id).clone();
        let result = self.arrange(id, &given, &numbers, random, &mut |search| match search.qualifies(
            rest,
            &mut Random::new(0),
            test,
        ) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Setback::Conflict([id].into_iter().collect())),
            Err(fault) => Err(Setback::Fault(fault)),
        });
        self.evaluator.decide(id, given);
        result.map(|()| true).or_else(|setback| setback.into_fault().map(|()| false))
    }

    fn place(&mut self, arrangement: &mut Arrangement<'_, 'a>, places: &[usize]) -> Progress {
        let (id, ruleset) = (arrangement.choice, self.evaluator.ruleset);
        let Some((&place, later)) = places.split_first() else { return (arrangement.then)(self) };
        let mut conflict = [id].into_iter().collect::<crate::ruleset::ChoiceSet>();
        for at in 0..arrangement.left.len() {
            if at > 0 && arrangement.left[at] == arrangement.left[at - 1] {
                continue;
            }
            arrangement.placed[place] = arrangement.left.remove(at);
            self.evaluator.spend(places.len() as u64, &ruleset[id].about.span);
            self.evaluator.decide(id, ruleset.by_member(id, arrangement.placed.clone()));
            let result = self.conflict_at(id).and_then(|()| crate::with_stack(|| self.place(arrangement, later)));
            arrangement.left.insert(at, std::mem::take(&mut arrangement.placed[place]));
            match result {
                Err(Setback::Conflict(choices)) if choices.contains(id) => conflict = conflict.union(choices),
                other => return other,
            }
        }
        Err(Setback::Conflict(conflict))
    }
}
