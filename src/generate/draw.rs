//! The answers to try for one place, in random order.

use crate::{
    diagnostic::{Code, Diagnostic, Fault, Hint, Span},
    dice::{Dice, Random},
    evaluate::{Evaluator, Frame, Spot, rolled, wording},
    limits,
    model::{About, Bound, Formula, KindId, Op, OptionId, Ruleset, Table, Type, Value},
    number::{Interval, Rounding},
};
use std::{borrow::Cow, cell::OnceCell, sync::Arc};

/// How often a die is thrown for a number that a list with `distinct` does not have yet.
pub(super) const THROWS_TO_DIFFER: usize = 1_000;

pub(super) enum Candidates<'a> {
    /// Each once, with its weight.
    Weighted(Vec<(Value, f64)>),
    /// Each once, all as likely.
    Even(Vec<Value>),
    /// The same for bare options, of which a list may offer hundreds and draw one.
    Options(Vec<OptionId>),
    /// This many more throws.
    Thrown(Dice, &'a Span, usize),
    /// One throw on a table, unless it has been made.
    OnTable(Option<(Dice, Arc<Table>)>, &'a Span),
    Between(Interval, usize),
}

impl Candidates<'_> {
    fn all_of(ruleset: &Ruleset, kinds: &[KindId]) -> Self {
        let mut options = Vec::with_capacity(kinds.iter().map(|&kind| ruleset[kind].options().len()).sum());
        for &kind in kinds {
            options.extend(ruleset[kind].options());
        }
        Self::Options(options)
    }

    pub fn is_exhaustive(&self) -> bool {
        matches!(self, Self::Weighted(_) | Self::Even(_) | Self::Options(_))
    }

    #[inline(always)]
    pub fn next(&mut self, random: &mut Random) -> Result<Option<Value>, Fault> {
        if let Self::Options(options) = self {
            Ok(random.take_any(options).map(Value::from))
        } else {
            self.any_next(random)
        }
    }

    #[inline(never)]
    fn any_next(&mut self, random: &mut Random) -> Result<Option<Value>, Fault> {
        Ok(match self {
            Self::Weighted(answers) => random.take(answers),
            Self::Even(answers) => random.take_any(answers),
            Self::Options(options) => random.take_any(options).map(Value::from),
            Self::Thrown(.., 0) | Self::Between(_, 0) => None,
            Self::Thrown(dice, span, left) => {
                *left -= 1;
                Some(dice.total(random).map_err(|fault| fault.at(span))?.into())
            }
            Self::OnTable(throw, span) => match throw.take() {
                Some((dice, table)) => Some(table.answer(dice.total(random).map_err(|fault| fault.at(span))?, span)?),
                None => None,
            },
            Self::Between(range, left) => {
                *left -= 1;
                Some((range.low + random.position(range.size()) as i64).into())
            }
        })
    }

    /// Lets an answer be drawn again.
    pub fn put_back(&mut self, answer: Value, weight: impl FnOnce() -> f64) {
        match self {
            Self::Weighted(answers) => answers.push((answer, weight())),
            Self::Even(answers) => answers.push(answer),
            Self::Options(options) => options.extend(answer.option()),
            Self::Thrown(..) | Self::OnTable(..) | Self::Between(..) => {}
        }
    }
}

/// Candidates with their weights, of which zero is never drawn. Tests may guard the weight, so they come first;
/// without a weight they are left to whoever draws, who may need only a few.
fn weigh<'a>(
    evaluator: &Evaluator<'_>,
    answers: impl Iterator<Item = Value>,
    tests: [Option<&Formula>; 2],
    weight: Option<&Formula>,
    frame: &Frame<'_>,
) -> Candidates<'a> {
    if weight.is_none() {
        return Candidates::Even(answers.collect());
    }
    let scales = Scales::new(evaluator, weight);
    let mut weighted = Vec::new();
    for answer in answers {
        let weight = scales.guarded(tests, &frame.considering(&answer));
        if weight > 0.0 {
            weighted.push((answer, weight));
        }
    }
    Candidates::Weighted(weighted)
}

#[inline]
pub(super) fn may_pass(evaluator: &Evaluator<'_>, tests: [Option<&Formula>; 2], frame: &Frame<'_>) -> bool {
    evaluator.meter.count(1);
    evaluator.holds(tests[0], frame) != Some(false) && evaluator.holds(tests[1], frame) != Some(false)
}

/// Gives options their weights.
pub(super) struct Scales<'e, 'r> {
    evaluator: &'e Evaluator<'r>,
    weight: Option<&'e Formula>,
    /// The character so far, for a weight that reads a choice which is yet to be made.
    so_far: OnceCell<Box<Evaluator<'r>>>,
}

impl<'e, 'r> Scales<'e, 'r> {
    pub fn new(evaluator: &'e Evaluator<'r>, weight: Option<&'e Formula>) -> Self {
        Self { evaluator, weight, so_far: OnceCell::new() }
    }

    /// The weight of the candidate in a frame, or 0 if it fails a test.
    pub fn guarded(&self, tests: [Option<&Formula>; 2], frame: &Frame<'_>) -> f64 {
        if may_pass(self.evaluator, tests, frame) { self.weigh(frame) } else { 0.0 }
    }

    pub fn weigh(&self, frame: &Frame<'_>) -> f64 {
        /// Later choices might give an option some weight, so having none so far makes it the last resort.
        const LIGHTEST: f64 = 1e-18;
        let Some(formula) = self.weight else { return 1.0 };
        match &*self.evaluator.look(formula, frame) {
            Value::Unknown => as_weight(&self.so_far().look(formula, frame)).max(LIGHTEST),
            weight => as_weight(weight),
        }
    }

    fn so_far(&self) -> &Evaluator<'r> {
        self.so_far.get_or_init(|| {
            let mut so_far = self.evaluator.fork();
            so_far.put_off();
            so_far.into()
        })
    }
}

fn as_weight(weight: &Value) -> f64 {
    const HEAVIEST: f64 = 1e18;
    weight.number().map_or(1.0, |weight| weight.to_f64().min(HEAVIEST))
}

/// The options that a top-level list's `where` does not refuse, if they are the same for each of its entries.
pub(super) fn shortlist(evaluator: &Evaluator<'_>, spot: &Spot<'_>) -> Option<Vec<Value>> {
    let choice = spot.choice;
    let filter = choice.rules.filter.as_ref()?;
    let reads_the_list =
        spot.id.index() >= evaluator.ruleset.top_level || choice.in_order || choice.reads.contains(spot.id);
    let is_drawn_otherwise = choice.rules.random.from.is_some() || choice.rules.roll.is_some();
    if reads_the_list || is_drawn_otherwise || filter.contains(&|op| matches!(op, Op::Bound(Bound::Index))) {
        return None;
    }
    let passes = |option: &Value| may_pass(evaluator, [Some(filter), None], &spot.frame.considering(option));
    Some(evaluator.ruleset.options_of(choice.kinds()).map(Value::from).filter(passes).collect())
}

/// The options of a shortlist, weighed for one entry.
pub(super) fn among<'a>(evaluator: &Evaluator<'_>, spot: &Spot<'_>, shortlist: &[Value]) -> Candidates<'a> {
    weigh(evaluator, shortlist.iter().cloned(), [None, None], spot.choice.rules.random.weight.as_ref(), &spot.frame)
}

/// The dice that decide an answer, if any do.
pub(super) fn dice<'a>(evaluator: &Evaluator<'a>, spot: &Spot<'_>) -> Option<Candidates<'a>> {
    let roll = evaluator.ruleset[spot.id].rules.roll.as_ref()?;
    let dice = dice_to_throw(evaluator, roll, &spot.frame)?;
    if spot.choice.rules.rows.is_some() {
        return Some(Candidates::OnTable(Some(rolled::table(evaluator, spot)?), &roll.span));
    }
    Some(Candidates::Thrown(dice.into_owned(), &roll.span, if spot.choice.distinct { THROWS_TO_DIFFER } else { 1 }))
}

/// The dice of a `roll`, with one throw of them counted.
#[inline(always)]
pub(super) fn dice_to_throw<'a>(
    evaluator: &'a Evaluator<'_>,
    roll: &'a Formula,
    frame: &Frame<'a>,
) -> Option<Cow<'a, Dice>> {
    let dice = match evaluator.look(roll, frame) {
        Cow::Borrowed(Value::Dice(dice)) => Cow::Borrowed(dice),
        other => Cow::Owned(other.dice()?),
    };
    evaluator.meter.spend(dice.size() / 4, &roll.span);
    Some(dice)
}

/// The answers to try for one number, text, yes/no or option that no dice decide.
pub(super) fn candidates<'a>(evaluator: &Evaluator<'a>, spot: &Spot<'_>) -> Result<Candidates<'a>, Fault> {
    const THROWS: usize = 50;
    const SMALL_RANGE: usize = 200;
    let ruleset = evaluator.ruleset;
    let choice = &ruleset[spot.id];
    let rules = &choice.rules;
    let tests = [rules.filter.as_ref(), None];
    let weight = if choice.kinds().is_empty() { None } else { rules.random.weight.as_ref() };
    if let Some(from) = &rules.random.from {
        let source = evaluator.evaluate(from, &spot.frame);
        if source.items().iter().chain([&source]).any(is_too_long_to_save) {
            return Err(Diagnostic::limit("characters in a text", limits::FORMULA_LENGTH).at(&from.span));
        }
        match source {
            Value::List(items) => {
                return Ok(weigh(
                    evaluator,
                    items.iter().filter(|item| item.is_there()).cloned(),
                    tests,
                    weight,
                    &spot.frame,
                ));
            }
            Value::Dice(dice) => return Ok(Candidates::Thrown(dice, &from.span, THROWS)),
            Value::None | Value::Unknown => {}
            only => return Ok(Candidates::Even(vec![only.rounded(Rounding::Down)])),
        }
    }
    Ok(match (&choice.answer, evaluator.given(rules.range.as_ref(), &spot.frame)) {
        (Type::Option(kinds), _) if weight.is_none() => Candidates::all_of(ruleset, kinds),
        (Type::Option(kinds), _) => {
            weigh(evaluator, ruleset.options_of(kinds).map(Value::from), tests, weight, &spot.frame)
        }
        (Type::Bool, _) => Candidates::Even(vec![Value::Bool(false), Value::Bool(true)]),
        (Type::Text, _) if choice.distinct => {
            Candidates::Even(vec![format!("({} {})", choice.about.name, spot.frame.index + 1).as_str().into()])
        }
        (Type::Text, _) => Candidates::Even(vec![format!("({})", choice.about.name).as_str().into()]),
        (_, Value::Range(range)) if range.size() <= SMALL_RANGE => {
            Candidates::Even((range.low..=range.high).map(Value::from).collect())
        }
        (_, Value::Range(range)) if range.lowest().is_finite() && range.highest().is_finite() => {
            Candidates::Between(range, THROWS)
        }
        _ => return Err(cannot_roll(evaluator, spot)),
    })
}

fn is_too_long_to_save(answer: &Value) -> bool {
    matches!(answer, Value::Text(text) if text.chars().count() > limits::FORMULA_LENGTH)
}

fn cannot_roll(evaluator: &Evaluator<'_>, spot: &Spot<'_>) -> Fault {
    let About { id, span, .. } = &spot.choice.about;
    let Some(roll) = &spot.choice.rules.roll else {
        return Diagnostic::new(Code::CannotRoll, format!("`{id}` cannot be filled at random"))
            .at(span)
            .hint(Hint::GiveOrGuide(id.clone()));
    };
    match evaluator.fork().checked(roll, &spot.frame) {
        Err(fault) => fault,
        Ok(result) => Diagnostic::new(
            Code::CannotRoll,
            format!("there are no dice for `{id}` with {}", wording::circumstances(evaluator, &spot.choice.reads)),
        )
        .label(
            &roll.span,
            wording::missing_entry(evaluator, roll, &spot.frame)
                .unwrap_or_else(|| format!("this is {}", evaluator.ruleset.show(&result))),
        )
        .hint(Hint::GiveOrAddDice(id.clone())),
    }
}
