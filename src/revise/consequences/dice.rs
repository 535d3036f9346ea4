//! Several dice on one chart.

use super::{
    SEED,
    bars::{Bars, Summary},
};
use crate::{
    diagnostic::{Code, Diagnostic, Error, one_line},
    dice::{Dice, Distribution, Random},
    limits,
    print::chart::Chart,
};

/// How many rolls an estimate is made from.
const SAMPLE: u64 = 2_000;

#[derive(Debug, Default)]
pub(crate) struct DiceChart {
    /// Absent if no expression could be read.
    pub bars: Option<Bars>,
    pub summaries: Vec<Summary>,
    /// The errors of those that are left out, and warnings about the others, each with its line.
    pub problems: Vec<(String, Diagnostic)>,
}

impl DiceChart {
    /// Each line that is not empty is one expression.
    pub fn of(lines: &str) -> Self {
        let mut chart = Self::default();
        let mut series = Vec::new();
        let mut lines = lines.lines().map(one_line).filter(|line| !line.is_empty());
        for line in lines.by_ref().take(limits::CHARTED_DICE) {
            match chart.add(&line) {
                Ok(odds) => {
                    series.push((line, odds.chances().map(|(total, chance)| (total, chance.to_f64())).collect()))
                }
                Err(Error(errors)) => chart.problems.extend(errors.into_iter().map(|error| (line.clone(), error))),
            }
        }
        if let Some(line) = lines.next() {
            let error = Diagnostic::limit("expressions on one chart", limits::CHARTED_DICE);
            chart.problems.push((line, error.help("take some lines out")));
        }
        if !series.is_empty() {
            chart.bars = Some(Bars::of(&Chart::new(series, true, i64::to_string)));
        }
        chart
    }

    fn add(&mut self, notation: &str) -> Result<Distribution, Error> {
        let (dice, mut notes) = Dice::read(notation)?;
        self.problems.extend(notes.take_doubts().into_iter().map(|doubt| (notation.into(), doubt.warning)));
        let (odds, method) = match dice.distribution() {
            Ok(odds) if odds.is_exact() => (odds, "exact".into()),
            Ok(odds) => {
                let method = format!("exact, but for a chance of {:.0e} of longer explosions", odds.cut_off().to_f64());
                (odds, method)
            }
            Err(error) if error.0.iter().all(|fault| fault.kind() == Code::Limit) => {
                (dice.sample(SAMPLE, &mut Random::new(SEED), |_| {})?, format!("estimated from {SAMPLE} rolls"))
            }
            Err(error) => return Err(error),
        };
        self.summaries.push(Summary {
            name: notation.into(),
            mean: Some(format!("{:.2}", odds.mean().to_f64())),
            deviation: Some(format!("{:.2}", odds.deviation())),
            lowest: odds.totals().next().unwrap_or(0).to_string(),
            highest: odds.totals().next_back().unwrap_or(0).to_string(),
            method,
        });
        Ok(odds)
    }
}
