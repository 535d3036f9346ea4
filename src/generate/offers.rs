//! What each list can draw, as far as that is the same for every character.

use super::draw::{self, Candidates, Scales};
use crate::{
    evaluate::{Evaluator, Frame},
    model::{Bound, Choice, ChoiceId, Formula, KindId, Op, OptionId, Ruleset, Value},
};
use std::sync::OnceLock;

/// One line of a choice's shopping list, or else the choice's own way of drawing.
pub(super) struct Line<'r> {
    choice: ChoiceId,
    /// Counted from 1, with 0 for the choice's own.
    number: usize,
    kinds: &'r [KindId],
    pub tests: [Option<&'r Formula>; 2],
    pub weight: Option<&'r Formula>,
}

impl<'r> Line<'r> {
    pub fn new(ruleset: &'r Ruleset, choice: ChoiceId, at: Option<usize>) -> Self {
        let rules = &ruleset[choice].rules;
        let round = at.map(|at| &rules.random.rounds[at]);
        Self {
            choice,
            number: at.map_or(0, |at| at + 1),
            kinds: round.map_or(ruleset[choice].kinds(), |round| &round.kinds),
            tests: [round.and_then(|round| round.filter.as_ref()), rules.filter.as_ref()],
            weight: round.and_then(|round| round.weight.as_ref()).or(rules.random.weight.as_ref()),
        }
    }
}

#[derive(Debug)]
struct Offer {
    option: OptionId,
    /// Its weight, unless that depends on the character.
    weight: Option<f64>,
}

/// For each choice and each of its lines, the options that some character could draw. Each is worked out when first wanted.
#[derive(Debug)]
pub(super) struct Offers(Vec<Vec<OnceLock<Vec<Offer>>>>);

impl Offers {
    pub fn new(ruleset: &Ruleset) -> Self {
        let lines = |choice: &Choice| (0..=choice.rules.random.rounds.len()).map(|_| OnceLock::new()).collect();
        Self(ruleset.choices.iter().map(lines).collect())
    }

    /// The wanted options of a line, with their weights. Whoever draws one must still try the line's tests on it.
    pub fn candidates<'a>(
        &self,
        evaluator: &Evaluator<'_>,
        line: &Line<'_>,
        frame: &Frame<'_>,
        is_wanted: impl Fn(OptionId) -> bool,
    ) -> Candidates<'a> {
        let all = self.0[line.choice.index()][line.number].get_or_init(|| offers(evaluator, line));
        evaluator.meter.count(all.len() / 16);
        let wanted = all.iter().filter(|offer| is_wanted(offer.option));
        if line.weight.is_none() {
            let mut options = Vec::with_capacity(all.len());
            options.extend(wanted.map(|offer| offer.option));
            return Candidates::Options(options);
        }
        let scales = Scales::new(evaluator, line.weight);
        let mut weighted = Vec::with_capacity(all.len());
        for offer in wanted {
            let answer = offer.option.into();
            let weight = offer.weight.unwrap_or_else(|| scales.guarded(line.tests, &frame.considering(&answer)));
            if weight > 0.0 {
                weighted.push((answer, weight));
            }
        }
        Candidates::Weighted(weighted)
    }
}

/// What is known of a character with every choice open holds for all characters.
fn offers(evaluator: &Evaluator<'_>, line: &Line<'_>) -> Vec<Offer> {
    let ruleset = evaluator.ruleset;
    let anyone = Evaluator::new(ruleset, vec![Value::Unknown; ruleset.top_level], vec![])
        .with_handouts(evaluator.handouts.clone());
    let anywhere = Frame::TOP.inside(&Value::Unknown).at(&Value::Unknown, 0).quiet();
    let is_same_throughout = |formula: &&Formula| {
        !formula.contains(&|op| matches!(op, Op::Bound(Bound::Index) | Op::Earlier(..) | Op::Circumstance(_)))
    };
    let tests = line.tests.map(|test| test.filter(is_same_throughout));
    let weight = line.weight.filter(is_same_throughout);
    let offer = |option: OptionId| {
        let answer = option.into();
        let frame = anywhere.considering(&answer);
        let is_fixed = weight.is_some_and(|weight| anyone.look(weight, &frame).is_there());
        let weight = is_fixed.then(|| Scales::new(&anyone, weight).weigh(&frame));
        draw::may_pass(&anyone, tests, &frame).then_some(Offer { option, weight })
    };
    ruleset.options_of(line.kinds).filter_map(offer).collect()
}
