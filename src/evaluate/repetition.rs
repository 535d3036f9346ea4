//! Working out a `for`: one pass for each entry, gathered into a list, a total or a yes or no.

use super::{
    Evaluator, Frame,
    frame::Locals,
    interpret::{fail, look, paid_for, truth},
    scratch::Scratch,
    sums::Subtotal,
};
use crate::{
    dice::Arithmetic,
    model::{Formula, Function, Gives, Repeat, Value, operations},
    number::Number,
};

/// A `for`. With `total`, its results are summed or counted as they come, and no list is made.
#[inline(never)]
pub(super) fn repetition(
    evaluator: &Evaluator<'_>,
    repeat: &Repeat,
    total: Option<Function>,
    formula: &Formula,
    frame: &Frame<'_>,
) -> Value {
    let scratch = Scratch::default();
    let mut source = look(evaluator, &repeat.source, frame, &scratch);
    if let Value::Range(_) = source {
        source = scratch
            .keep(operations::entries(source).unwrap_or_else(|fault| evaluator.fault(fault.at(&formula.span), frame)));
    }
    if !source.is_there() || !evaluator.meter.spend(source.parts() as u64 * formula.cost(), &formula.span) {
        return Value::Unknown;
    }
    let passes = Passes { evaluator, repeat, source, frame };
    match &repeat.gives {
        Gives::List if total == Some(Function::CountYes) => {
            passes.count().map_or(Value::Unknown, |count| Number::count(count).into())
        }
        Gives::List if total.is_some() => passes.sum(formula).unwrap_or(Value::Unknown),
        Gives::List => passes.list().map_or(Value::Unknown, |list| paid_for(evaluator, list, formula)),
        Gives::Decided(deciding) => passes.decided(*deciding).into(),
        Gives::Fold(start) => passes.fold(evaluator.evaluate(start, frame)).unwrap_or(Value::Unknown),
    }
}

/// The passes of one `for` through its source.
struct Passes<'a> {
    evaluator: &'a Evaluator<'a>,
    repeat: &'a Repeat,
    source: &'a Value,
    frame: &'a Frame<'a>,
}

impl Passes<'_> {
    /// Makes one pass, with the result of the filter and the frame for the body.
    #[inline(always)]
    fn pass<T>(&self, at: usize, total: &Value, body: impl FnOnce(Option<bool>, &Frame<'_>) -> T) -> T {
        let position = Number::count(at + 1).into();
        let key = if let Value::Map(map) = self.source { &map.entries[at].0 } else { &position };
        let locals = Locals { values: [self.source.part(at), key, total], outer: self.frame.locals };
        let frame = Frame { locals: Some(&locals), is_of_value: false, ..*self.frame };
        let is_kept = if self.evaluator.meter.is_exhausted() {
            None
        } else {
            self.evaluator.holds(self.repeat.filter.as_ref(), &frame)
        };
        body(is_kept, &frame)
    }

    /// The body's result, or `Some(None)` if the filter leaves the entry out.
    #[inline(always)]
    fn result(&self, at: usize, total: &Value) -> Option<Option<Value>> {
        self.pass(at, total, |is_kept, frame| Some(is_kept?.then(|| self.evaluator.evaluate(&self.repeat.body, frame))))
    }

    fn list(&self) -> Option<Value> {
        let mut results = Vec::with_capacity(self.source.parts());
        for at in 0..self.source.parts() {
            if let Some(result) = self.result(at, &Value::None)? {
                results.push(result);
            }
        }
        Some(Value::List(results.into()))
    }

    fn count(&self) -> Option<usize> {
        let mut count = 0;
        let test = |is_kept: Option<bool>, frame: &Frame<'_>| {
            if !is_kept? {
                return Some(false);
            }
            let result = self.evaluator.evaluate(&self.repeat.body, frame);
            result.truth().or(result.is_none().then_some(false))
        };
        for at in 0..self.source.parts() {
            count += usize::from(self.pass(at, &Value::None, test)?);
        }
        Some(count)
    }

    fn sum(&self, formula: &Formula) -> Option<Value> {
        let sums = &self.evaluator.cache.sums;
        if !self.frame.is_of_value || self.source.items().is_empty() {
            return self.sum_after(None, formula);
        }
        let mut subtotals = sums.take(self.repeat, self.source.items());
        let sum = self.sum_after(Some(&mut subtotals), formula);
        sums.keep(self.repeat, subtotals);
        sum
    }

    /// Goes on from some subtotals, and adds to them for as long as the terms read only their entries.
    fn sum_after(&self, mut subtotals: Option<&mut Vec<Subtotal>>, formula: &Formula) -> Option<Value> {
        let known = subtotals.as_deref().map_or(&[][..], Vec::as_slice);
        let mut sum = known.last().and_then(|last| last.sum.clone());
        let readings = &self.evaluator.cache.readings;
        let before = readings.get();
        for at in known.len()..self.source.parts() {
            if let Some(term) = self.result(at, &Value::None)? {
                sum = Some(self.add(sum, term, formula)?);
            }
            if let Some(subtotals) = &mut subtotals
                && readings.get() == before
            {
                subtotals.push(Subtotal { entry: self.source.part(at).clone(), sum: sum.clone() });
            }
        }
        Some(sum.unwrap_or(0.into()))
    }

    #[inline(always)]
    fn add(&self, sum: Option<Value>, term: Value, formula: &Formula) -> Option<Value> {
        if term.is_unknown() || !self.evaluator.meter.spend(term.size(), &formula.span) {
            return None;
        }
        let Some(sum) = sum else { return Some(term) };
        operations::arithmetic(Arithmetic::Add, &sum, &term)
            .map_err(|fault| fail(self.evaluator, fault, formula, self.frame))
            .ok()
    }

    fn fold(&self, mut total: Value) -> Option<Value> {
        for at in 0..self.source.parts() {
            if let Some(result) = self.result(at, &total)? {
                total = result;
            }
        }
        Some(total)
    }

    fn decided(&self, deciding: bool) -> Option<bool> {
        let test = |is_kept, frame: &Frame<'_>| match is_kept {
            Some(true) => truth(self.evaluator, &self.repeat.body, frame),
            Some(false) => Some(!deciding),
            None => truth(self.evaluator, &self.repeat.body, &frame.quiet()).filter(|&truth| truth != deciding),
        };
        operations::decided(deciding, (0..self.source.parts()).map(|at| self.pass(at, &Value::None, test)))
    }
}

/// The result of each pass of a `for`, where the filter may leave an entry out. Nothing, if its source is unknown.
pub(crate) fn passes(evaluator: &Evaluator<'_>, repeat: &Repeat, frame: &Frame<'_>) -> Option<Vec<Option<Value>>> {
    let mut source = evaluator.evaluate(&repeat.source, frame);
    if let Value::Range(_) = source {
        source = operations::entries(&source).ok()?;
    }
    let passes = Passes { evaluator, repeat, source: &source, frame };
    source.is_there().then(|| {
        (0..source.parts()).map(|at| passes.result(at, &Value::None).unwrap_or(Some(Value::Unknown))).collect()
    })
}
