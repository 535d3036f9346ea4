//! A chart as bars, measured in hundredths of its width and height so that it fits any screen.

use crate::print::chart::{Chart, grid_step, percent};
use serde::Serialize;

const MOST_GROUPS: usize = 48;
/// As many as a phone has room for.
const MOST_LABELS: usize = 9;

#[derive(Debug, Serialize)]
pub(crate) struct Bars {
    pub series: Vec<String>,
    pub groups: Vec<Group>,
    /// The lines across: how far down each is, and its chance.
    pub lines: Vec<(f64, String)>,
    pub is_numeric: bool,
    /// Whether a bar stands for a run of results.
    pub is_gathered: bool,
}

/// One result, or a run of them.
#[derive(Debug, Serialize)]
pub(crate) struct Group {
    pub name: String,
    /// What to write under it, if there is room.
    pub label: Option<String>,
    pub middle: f64,
    pub bars: Vec<Bar>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Bar {
    pub chance: String,
    pub at_least: String,
    pub left: f64,
    pub width: f64,
    pub top: f64,
    pub height: f64,
}

fn rounded(measure: f64) -> f64 {
    (measure * 100.0).round() / 100.0
}

impl Bars {
    pub(super) fn of(chart: &Chart) -> Self {
        let bins = chart.bins(MOST_GROUPS);
        let step = grid_step(chart.peak(&bins));
        let steps = (chart.peak(&bins) / step).ceil().max(1.0);
        let slot = 100.0 / bins.len() as f64;
        let width = (slot * 0.8).min(16.0) / chart.series.len() as f64;
        let mut groups = Vec::new();
        for (at, bin) in bins.iter().enumerate() {
            let middle = slot * (at as f64 + 0.5);
            let bar = |(number, (_, chances)): (usize, &(String, Vec<f64>))| {
                let chance: f64 = chances[bin.clone()].iter().sum();
                let height = chance / (steps * step) * 100.0;
                Bar {
                    chance: percent(chance),
                    at_least: percent(chances[bin.start..].iter().sum()),
                    left: rounded(middle + width * (number as f64 - chart.series.len() as f64 / 2.0)),
                    width: rounded(width),
                    top: rounded(100.0 - height),
                    height: rounded(height),
                }
            };
            groups.push(Group {
                name: chart.bin_name(bin),
                label: at.is_multiple_of(bins.len().div_ceil(MOST_LABELS)).then(|| chart.results[bin.start].clone()),
                middle: rounded(middle),
                bars: chart.series.iter().enumerate().map(bar).collect(),
            });
        }
        let line = |line: f64| (rounded(100.0 - line / steps * 100.0), percent(line * step).replace(".00%", "%"));
        Self {
            series: chart.series.iter().map(|(name, _)| name.clone()).collect(),
            groups,
            lines: (0..=steps as u8).map(f64::from).map(line).collect(),
            is_numeric: chart.is_numeric,
            is_gathered: bins.iter().any(|bin| bin.len() > 1),
        }
    }
}

/// One series in figures.
#[derive(Debug, Serialize)]
pub(crate) struct Summary {
    pub name: String,
    pub mean: Option<String>,
    pub deviation: Option<String>,
    pub lowest: String,
    pub highest: String,
    /// How far the figures can be trusted, such as `exact`.
    pub method: String,
}
