//! Chances side by side: as a histogram in the terminal, as CSV, or as an SVG chart.

use super::{
    columns::table,
    roster::{csv_line, harmless},
};
use std::ops::Range;

pub(crate) struct Chart {
    /// What each row is the chance of. Numbers are in rising order.
    pub results: Vec<String>,
    pub is_numeric: bool,
    /// A name, and a chance for each result.
    pub series: Vec<(String, Vec<f64>)>,
}

/// A chance as a percentage, which is 0% or 100% only if it is exactly that.
pub(crate) fn percent(chance: f64) -> String {
    match chance * 100.0 {
        0.0 => "0%".into(),
        ..0.0005 => "<0.001%".into(),
        small @ ..0.1 => format!("{small:.3}%"),
        usual @ ..99.995 => format!("{usual:.2}%"),
        ..99.999_999_999 => ">99.99%".into(),
        _ => "100%".into(),
    }
}

impl Chart {
    /// Each series gives a chance for some of the results.
    pub fn new<K: Ord + Clone>(
        series: Vec<(String, Vec<(K, f64)>)>,
        is_numeric: bool,
        name: impl Fn(&K) -> String,
    ) -> Self {
        let mut keys: Vec<_> =
            series.iter().flat_map(|(_, chances)| chances.iter().map(|(key, _)| key.clone())).collect();
        keys.sort();
        keys.dedup();
        let spread = |chances: Vec<(K, f64)>| {
            keys.iter()
                .map(|key| chances.binary_search_by(|(own, _)| own.cmp(key)).map_or(0.0, |at| chances[at].1))
                .collect()
        };
        Self {
            results: keys.iter().map(name).collect(),
            is_numeric,
            series: series.into_iter().map(|(name, chances)| (name, spread(chances))).collect(),
        }
    }

    /// Runs of results to show as one row each. If there are many, the faint ends take one row apiece.
    pub fn bins(&self, most: usize) -> Vec<Range<usize>> {
        const FAINT: f64 = 0.000_01;
        let count = self.results.len();
        if count <= most || !self.is_numeric {
            return (0..count).map(|at| at..at + 1).collect();
        }
        let peak = self.series.iter().flat_map(|(_, chances)| chances).fold(0.0, |a: f64, &b| a.max(b));
        let is_seen = |at: &usize| self.series.iter().any(|(_, chances)| chances[*at] >= FAINT.min(peak / 1_000.0));
        let first = (0..count).find(is_seen).unwrap_or(0);
        let end = (0..count).rfind(is_seen).map_or(count, |last| last + 1);
        let width = (end - first).div_ceil(most);
        let middle = (first..end).step_by(width).map(|start| start..(start + width).min(end));
        std::iter::once(0..first)
            .chain(middle)
            .chain(std::iter::once(end..count))
            .filter(|bin| !bin.is_empty())
            .collect()
    }

    pub fn bin_name(&self, bin: &Range<usize>) -> String {
        if bin.len() == 1 {
            self.results[bin.start].clone()
        } else {
            format!("{} to {}", self.results[bin.start], self.results[bin.end - 1])
        }
    }

    pub fn peak(&self, bins: &[Range<usize>]) -> f64 {
        self.series
            .iter()
            .flat_map(|(_, chances)| bins.iter().map(|bin| chances[bin.clone()].iter().sum::<f64>()))
            .fold(f64::MIN_POSITIVE, f64::max)
    }

    pub fn to_text(&self) -> String {
        let bins = self.bins(48);
        let peak = self.peak(&bins);
        let room = [30.0, 14.0, 5.0].get(self.series.len() - 1).copied();
        let is_alone = self.series.len() == 1;
        let mut rows = vec![vec!["result".to_owned()]];
        rows.extend(bins.iter().map(|bin| vec![self.bin_name(bin)]));
        let mut column = |heading: &str, cell: &dyn Fn(&Range<usize>) -> String| {
            rows[0].push(heading.into());
            for (row, bin) in rows[1..].iter_mut().zip(&bins) {
                row.push(cell(bin));
            }
        };
        for (name, chances) in &self.series {
            let chance = |part: Range<usize>| chances[part].iter().sum::<f64>();
            column(if is_alone { "chance" } else { name }, &|bin| percent(chance(bin.clone())));
            if self.is_numeric && self.series.len() <= 2 {
                column("at least", &|bin| percent(chance(bin.start..chances.len())));
            }
            if self.is_numeric && is_alone {
                column("at most", &|bin| percent(chance(0..bin.end)));
            }
            if let Some(room) = room {
                column("", &|bin| bar(chance(bin.clone()) / peak * room));
            }
        }
        table(&rows)
    }

    pub fn to_csv(&self) -> String {
        let cumulative = |chance: f64| if self.is_numeric { format!("{chance:?}") } else { String::new() };
        let mut out = csv_line(["of", "result", "chance", "at_least", "at_most"]);
        for (name, chances) in &self.series {
            let mut at_least = vec![0.0; chances.len() + 1];
            for at in (0..chances.len()).rev() {
                at_least[at] = (at_least[at + 1] + chances[at]).min(1.0);
            }
            let mut at_most = 0.0;
            for (at, (result, chance)) in self.results.iter().zip(chances).enumerate() {
                at_most = f64::min(at_most + chance, 1.0);
                out += &csv_line([
                    harmless(name),
                    harmless(result),
                    format!("{chance:?}"),
                    cumulative(at_least[at]),
                    cumulative(at_most),
                ]);
            }
        }
        out
    }

    pub fn to_svg(&self) -> String {
        let bins = self.bins(120);
        let plot = Plot {
            chart: self,
            top: 24.0 + 20.0 * self.series.len() as f64,
            step: grid_step(self.peak(&bins)),
            slot: WIDTH / bins.len() as f64,
            bins,
        };
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 800 {}\" font-family=\"sans-serif\" font-size=\"13\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}{}{}</svg>\n",
            plot.top + HEIGHT + 40.0,
            plot.grid(),
            (0..self.series.len()).map(|number| plot.series(number)).collect::<String>(),
            plot.labels()
        )
    }
}

/// A bar that is this many characters long, to the nearest eighth.
fn bar(length: f64) -> String {
    let eighths = (length * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

const LEFT: f64 = 64.0;
const WIDTH: f64 = 716.0;
const HEIGHT: f64 = 300.0;

/// A chart laid out for SVG.
struct Plot<'c> {
    chart: &'c Chart,
    bins: Vec<Range<usize>>,
    /// Where the key ends and the grid begins.
    top: f64,
    /// The chance between two lines of the grid.
    step: f64,
    /// The width of one bin.
    slot: f64,
}

/// The smallest round step of which five reach the peak.
pub(crate) fn grid_step(peak: f64) -> f64 {
    let scale = 10_f64.powf((peak / 5.0).log10().floor());
    [1.0, 2.0, 5.0, 10.0].into_iter().map(|step| step * scale).find(|step| step * 5.0 >= peak).unwrap_or(1.0)
}

fn escaped(text: &str) -> String {
    crate::diagnostic::one_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>\n", escaped(words))
}

impl Plot<'_> {
    fn grid(&self) -> String {
        let line = |line: f64| {
            let y = self.top + HEIGHT - line * HEIGHT / 5.0;
            let label = text(LEFT - 6.0, y + 4.0, "end", &percent(line * self.step).replace(".00%", "%"));
            format!("<path d=\"M{LEFT} {y}h{WIDTH}\" stroke=\"#ddd\"/>\n{label}")
        };
        (0..=5).map(f64::from).map(line).collect()
    }

    /// One series: its line in the key, and its bars.
    fn series(&self, number: usize) -> String {
        const COLORS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
        let (name, chances) = &self.chart.series[number];
        let y = 10.0 + 20.0 * number as f64;
        let width = self.slot * 0.85 / self.chart.series.len() as f64;
        let mut out = format!(
            "<g fill=\"{}\">\n<rect x=\"{LEFT}\" y=\"{y}\" width=\"12\" height=\"12\"/>\n{}",
            COLORS[number % COLORS.len()],
            text(LEFT + 18.0, y + 11.0, "start", name)
        );
        for (at, bin) in self.bins.iter().enumerate() {
            let chance: f64 = chances[bin.clone()].iter().sum();
            let x = LEFT + self.slot * (at as f64 + 0.075) + width * number as f64;
            let height = chance / (5.0 * self.step) * HEIGHT;
            let title = escaped(&format!("{}: {}", self.chart.bin_name(bin), percent(chance)));
            out += &format!(
                "<rect x=\"{x:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{height:.1}\"><title>{title}</title></rect>\n",
                self.top + HEIGHT - height
            );
        }
        out + "</g>\n"
    }

    fn labels(&self) -> String {
        let label = |(at, bin): (usize, &Range<usize>)| {
            let x = LEFT + self.slot * (at as f64 + 0.5);
            text(x, self.top + HEIGHT + 20.0, "middle", &self.chart.results[bin.start])
        };
        self.bins.iter().enumerate().step_by(self.bins.len().div_ceil(20).max(1)).map(label).collect()
    }
}
