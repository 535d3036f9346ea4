//! Questions about a whole ruleset: how often each combination qualifies, how a value is spread.

mod exact;
mod features;
mod fold;
mod hands;
mod qualify;
mod sites;
mod spread;
mod throws;
pub(crate) mod units;
mod watched;

pub(crate) use qualify::qualifying;
pub(crate) use spread::{Spread, spread};

/// How to estimate what cannot be worked out exactly.
pub struct Sampling<'a> {
    pub seed: u64,
    pub size: u64,
    /// Called with each number of samples that are done.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// The 95% Wilson interval around a share of a sample.
pub(crate) fn interval(share: f64, size: u64) -> (f64, f64) {
    const Z: f64 = 1.959_964;
    let size = size as f64;
    let spread = Z * Z / size;
    let middle = share + spread / 2.0;
    let half = Z * (share * (1.0 - share) / size + spread / (4.0 * size)).sqrt();
    (((middle - half) / (1.0 + spread)).max(0.0), ((middle + half) / (1.0 + spread)).min(1.0))
}

/// Whether two chances differ by more than sampling can explain. Each comes with the size of its sample, if it has one.
/// A table has many rows, so the bar is far above that of a 95% interval.
pub(crate) fn differ(chances: [(f64, Option<u64>); 2]) -> bool {
    const DEVIATIONS: f64 = 4.5;
    let [(a, _), (b, _)] = chances;
    let middle = (a + b) / 2.0;
    let samples = chances.iter().filter_map(|(_, size)| *size).map(|size| size as f64);
    let noise: f64 = samples.map(|size| (middle * (1.0 - middle)).max(1.0 / size) / size).sum();
    (a - b).abs() > DEVIATIONS * noise.sqrt()
}
