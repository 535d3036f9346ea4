//! Any bytes as a rule file. One that loads is also reviewed, asked about and rolled.

#![no_main]

use rulesmith::{Character, Generator, Ruleset};
use std::sync::LazyLock;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.path().join("game.toml");
    std::fs::write(&path, bytes).unwrap();
    match Ruleset::load(path.to_str().unwrap()) {
        Err(error) => drop(error.to_string()),
        Ok(ruleset) => {
            let blank = Character::new(&ruleset);
            drop((ruleset.review(), blank.questions(), blank.evaluate().sheet().to_text(false)));
            let rolled = Generator::new(blank).and_then(|generator| generator.tries(2).generate(1, 0));
            drop(rolled.map(|rolled| (rolled.to_html(), rolled.to_json(), rolled.character().to_toml(""))));
        }
    }
});
