//! The largest shipped game at its highest level.

use crate::{Target, report, shown, time};
use rulesmith::{Character, Generator, Ruleset};
use std::{hint::black_box, time::Instant};

const CLASSES: [&str; 12] = [
    "barbarian",
    "bard",
    "cleric",
    "druid",
    "fighter",
    "monk",
    "paladin",
    "ranger",
    "rogue",
    "sorcerer",
    "warlock",
    "wizard",
];
const SEEDS: u64 = 100;

pub fn level_twenty() {
    let ruleset = Ruleset::load("fifth-edition").unwrap();
    let generators = CLASSES.map(|class| generator(&ruleset, class));
    rolling(&generators);
    let characters = generators.map(|generator| generator.complete(1, 0).unwrap());
    let changing = characters.each_ref().map(changing);
    within("Changing a level 20 `fifth-edition` character and evaluating it", changing, 1e-3);
    let asking =
        characters.each_ref().map(|character| time(|| (character.evaluate().to_json(), character.questions())));
    within("Evaluating one afresh, with its figures and every open question's candidates", asking, 50e-3);
}

fn generator<'r>(ruleset: &'r Ruleset, class: &str) -> Generator<'r> {
    let mut character = Character::new(ruleset);
    character.set("class", class).unwrap();
    character.set("level", "20").unwrap();
    Generator::new(character).unwrap()
}

fn changing(character: &Character<'_>) -> f64 {
    let mut alignments = ["neutral", "lawful_good"].into_iter().cycle();
    let mut character = character.clone();
    time(|| {
        character.set("alignment", alignments.next().unwrap()).unwrap();
        character.evaluate()
    })
}

fn rolling(generators: &[Generator<'_>; 12]) {
    let seconds = generators.each_ref().map(|generator| {
        let mut seconds: Vec<_> = (0..SEEDS).map(|seed| roll(generator, seed)).collect();
        seconds.sort_by(f64::total_cmp);
        seconds
    });
    let medians = seconds.each_ref().map(|own| own[own.len() / 2]);
    within("Rolling a level 20 `fifth-edition` character", medians, 20e-3);
    let spreads = std::array::from_fn(|at| seconds[at][seconds[at].len() - 1] / medians[at]);
    let (class, spread) = highest(spreads);
    report(&format!("The slowest of {SEEDS} seeds, against its class's median"), class, spread, Target::AtMost(10.0));
}

/// The better of two runs.
fn roll(generator: &Generator<'_>, seed: u64) -> f64 {
    let run = || {
        let start = Instant::now();
        black_box(generator.generate(seed, 0).unwrap());
        start.elapsed().as_secs_f64()
    };
    run().min(run())
}

/// The highest figure, with its class.
fn highest(by_class: [f64; 12]) -> (&'static str, f64) {
    CLASSES.into_iter().zip(by_class).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

/// Reports the slowest class.
fn within(work: &str, by_class: [f64; 12], target: f64) {
    let (class, seconds) = highest(by_class);
    let verdict = if seconds <= target { "" } else { ": **missed**" };
    println!("| {work} | {} ({class}) | | {} or less{verdict} |", shown(seconds), shown(target));
}
