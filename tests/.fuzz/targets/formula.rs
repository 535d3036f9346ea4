//! Any text as dice, and as a formula about a character.

#![no_main]

use rulesmith::{Character, Dice, Evaluation, Generator, Random, Ruleset};
use std::sync::LazyLock;

static RULESET: LazyLock<Ruleset> = LazyLock::new(|| Ruleset::load("heritage").unwrap());
static CHARACTER: LazyLock<Evaluation<'static>> =
    LazyLock::new(|| Generator::new(Character::new(&RULESET)).unwrap().generate(1, 0).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Dice::parse(text) {
        Ok(dice) => drop((dice.to_string(), dice.roll_in_detail(&mut Random::new(1)), dice.distribution())),
        Err(error) => drop(error.to_string()),
    }
    drop(CHARACTER.value(text).map_err(|error| error.to_string()));
    drop(CHARACTER.explain(text, 2).map(|explanation| explanation.to_string()));
});
