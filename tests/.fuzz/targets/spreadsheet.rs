//! Any bytes as a CSV file, read as the options of a kind and as a table.

#![no_main]

use rulesmith::{Character, Files, Ruleset};

const AS_OPTIONS: &str = r#"
[ruleset]
[kind.tag]
[tag]
light = {}
heavy = {}
[kind.item]
from = "cells.csv"
[kind.item.fields]
cost   = "number"
damage = { type = "dice", default = "1d4" }
tags   = { type = "list of tag", default = [] }
magic  = { type = "yes/no", default = false }
bonus  = { type = "number", per = "tag", default = 0 }
[choice.item]
pick = "item"
"#;

const AS_TABLE: &str = "[ruleset]\n[table.cells]\nfrom = 'cells.csv'";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for rules in [AS_OPTIONS, AS_TABLE] {
        let mut files = Files::memory();
        files.insert("game.toml", rules);
        files.insert("cells.csv", bytes);
        match Ruleset::load_from(&files, "game.toml", &[] as &[&str]) {
            Err(error) => drop(error.to_string()),
            Ok(ruleset) => drop(Character::new(&ruleset).questions()),
        }
    }
});
