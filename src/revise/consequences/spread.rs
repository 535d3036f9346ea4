//! How a value is spread over rolled characters, before and after.

use super::{
    Consequences, Given, SEED, Side,
    bars::{Bars, Summary},
};
use crate::{
    diagnostic::{Error, Span},
    generate::Generator,
    number::Number,
    odds::{self, Sampling},
    print::chart::Chart,
};
use serde::Serialize;
use std::collections::BTreeMap;

/// How many calls an estimate takes, for each side.
const BATCHES: u64 = 10;

/// How often each result has come up so far, or if it is exact, its chance.
#[derive(Clone, Default)]
pub(super) struct Tally {
    weights: BTreeMap<(Option<Number>, String), f64>,
    batches: u64,
    /// How many characters were rolled. It is 0 if the chances are exact.
    size: u64,
}

#[derive(Debug, Serialize)]
pub(crate) struct SpreadChart {
    pub bars: Bars,
    pub summaries: Vec<Summary>,
    /// How much of the work is done, in hundredths. Until it is 100, another call does more.
    pub progress: u64,
}

impl Tally {
    fn advanced(mut self, side: Side<'_>, formula: &str, given: &Given) -> Result<Self, Error> {
        let generator = Generator::new(side.character(given)?)?.in_passing();
        let sampling = Sampling { seed: SEED + self.batches, size: side.batch(), progress: &|_| {} };
        let spread = odds::spread(&generator, &Span::of_text("the formula", formula), &sampling)?;
        for (result, chance) in spread.chances {
            *self.weights.entry(result).or_default() += chance.to_f64();
        }
        self.batches = if spread.sample.is_some() { self.batches + 1 } else { BATCHES };
        self.size += spread.sample.unwrap_or(0);
        Ok(self)
    }

    fn chances(&self) -> Vec<((Option<Number>, String), f64)> {
        let total: f64 = self.weights.values().sum();
        self.weights.iter().map(|(result, weight)| (result.clone(), weight / total)).collect()
    }

    /// The mean of a function of the results, if all are numbers.
    fn mean_of(&self, function: impl Fn(f64) -> f64) -> Option<f64> {
        let terms = self.chances().into_iter();
        terms
            .map(|((number, _), chance)| Some(function(number.filter(|number| number.is_finite())?.to_f64()) * chance))
            .sum()
    }

    fn summary(&self, name: &str) -> Summary {
        let mean = self.mean_of(|result| result);
        let deviation = mean.and_then(|mean| self.mean_of(|result| (result - mean).powi(2))).map(f64::sqrt);
        let margin = match deviation {
            Some(deviation) if self.size > 0 => format!(" ± {:.2}", 1.96 * deviation / (self.size as f64).sqrt()),
            Some(_) | None => String::new(),
        };
        let text = |result: Option<&(_, String)>| result.map(|(_, text)| text.clone()).unwrap_or_default();
        Summary {
            name: name.into(),
            mean: mean.map(|mean| format!("{mean:.2}{margin}")),
            deviation: deviation.map(|deviation| format!("{deviation:.2}")),
            lowest: text(self.weights.keys().next()),
            highest: text(self.weights.keys().next_back()),
            method: if self.size == 0 { "exact".into() } else { format!("estimated from {} characters", self.size) },
        }
    }
}

impl Consequences<'_> {
    /// The spread of a formula's result, as far as it has been worked out after one more piece of work.
    ///
    /// # Errors
    /// When the formula has a mistake, or no character can be rolled.
    pub fn spread(&self, formula: &str, given: &Given) -> Result<SpreadChart, Error> {
        let question = format!("{formula:?} {given:?}");
        let tally = |side: Side<'_>| side.studies.spread.get(&question).unwrap_or_else(|| Ok(Tally::default()));
        let batches = |side: Side<'_>| tally(side).map_or(BATCHES, |tally| tally.batches);
        let sides: Vec<_> = [self.after].into_iter().chain(self.before).collect();
        if let Some(&next) = sides.iter().filter(|side| batches(**side) < BATCHES).min_by_key(|side| batches(**side)) {
            next.studies.spread.keep(&question, tally(next).and_then(|tally| tally.advanced(next, formula, given)));
        }
        let after = tally(self.after)?;
        // Where the formula names something that is new, there is no "before".
        let tallies = match self.before.and_then(|before| tally(before).ok()).filter(|before| before.batches > 0) {
            Some(before) => vec![("After", after), ("Before", before)],
            None => vec![(formula, after)],
        };
        let series = tallies.iter().map(|(name, tally)| (name.to_string(), tally.chances())).collect();
        let is_numeric = tallies.iter().all(|(_, tally)| tally.mean_of(|result| result).is_some());
        Ok(SpreadChart {
            bars: Bars::of(&Chart::new(series, is_numeric, |(_, text): &(_, String)| text.clone())),
            summaries: tallies.iter().map(|(name, tally)| tally.summary(name)).collect(),
            progress: 100 * sides.iter().map(|side| batches(*side)).sum::<u64>() / (BATCHES * sides.len() as u64),
        })
    }
}
