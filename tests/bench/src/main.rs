//! Measures Rulesmith against its peers and its targets. `docs/performance.md` gives the command and the figures.

mod dice;
mod fifth;
mod process;
mod rules;

use std::{
    hint::black_box,
    process::ExitCode,
    time::{Duration, Instant},
};

/// As in the program. The peers get it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Seconds for one call: the best of several batches, since noise only ever adds time.
fn time<T>(mut work: impl FnMut() -> T) -> f64 {
    const BATCH: Duration = Duration::from_millis(60);
    let mut batch = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(work())));
        start.elapsed()
    };
    let calls = (0..30).map(|power| 1 << power).find(|&calls| batch(calls) >= BATCH).unwrap_or(1);
    (0..5).map(|_| batch(calls).as_secs_f64() / f64::from(calls)).fold(f64::INFINITY, f64::min)
}

fn shown(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.1} s"),
    }
}

enum Target {
    AtLeast(f64),
    AtMost(f64),
}

fn report(work: &str, figures: &str, ratio: f64, target: Target) {
    let (words, is_met) = match target {
        Target::AtLeast(least) => (format!("{least}× or more"), ratio >= least),
        Target::AtMost(most) => (format!("{most}× or less"), ratio <= most),
    };
    println!("| {work} | {figures} | {ratio:.1}× | {words}{} |", if is_met { "" } else { ": **missed**" });
}

fn compare(work: &str, ours: f64, (peer, theirs): (&str, f64), target: Target) {
    let (ratio, how) =
        if let Target::AtLeast(_) = target { (theirs / ours, "faster than") } else { (ours / theirs, "slower than") };
    report(&format!("{work}, {how} {peer}"), &format!("{} and {}", shown(ours), shown(theirs)), ratio, target);
}

fn main() -> ExitCode {
    if std::env::var_os(process::AS_PROGRAM).is_some() {
        return rulesmith::cli::main();
    }
    let count = std::env::args().skip(1).find(|argument| argument != "--bench");
    let characters = count.map_or(1_000_000, |count| count.parse().expect("give a number of characters"));
    println!("| Work | Figures | Ratio | Target |\n|---|---|---|---|");
    dice::distributions();
    dice::rolling();
    rules::validating();
    rules::loading();
    process::odds();
    process::growth();
    process::streaming(characters);
    rules::whole_characters();
    fifth::level_twenty();
    ExitCode::SUCCESS
}
