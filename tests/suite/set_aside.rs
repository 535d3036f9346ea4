//! Lowering a level keeps the later rolls and answers, and they come back.

use crate::support::*;
use rulesmith::front::{self, Action, Agenda};
use serde_json::{Value as Json, json};

const GAME: &str = r#"[ruleset]
[kind.spell.fields]
rank = "number"
[spell]
spark = { rank = 1 }
glow  = { rank = 1 }
hush  = { rank = 1 }
blaze = { rank = 3 }

[choice]
tier   = { range = "1..5" }
die    = { type = "number", default = 8 }
rolls  = { count = "tier", roll = "d(die)" }
spells = { pick = "spell", count = "tier", where = "spell.rank <= tier" }
title  = { type = "text", when = "tier >= 3" }
deeds  = { each = "1..tier", as = "step", type = "text" }
vows   = { each = "2..tier", as = "step", type = "text", when = "tier >= 2" }
"#;

const ASH: &str = r#"ruleset = "game.toml"

[choices]
tier   = 3
rolls  = [8, 7, 6]  # at the table
spells = ["blaze", "spark", "glow"]
title  = "the Bold"
deeds  = ["one", "two", "three"]
vows   = { 2 = "thrift", 3 = "silence" }
"#;

fn table() -> Folder {
    folder().with("game.toml", GAME).with("ash.toml", ASH)
}

#[track_caller]
fn edit(folder: &Folder, flags: &str) -> Json {
    folder.run(&format!("edit ash.toml --format json --seed 1 {flags}")).ok().json()
}

#[test]
fn each_answer_waits_for_its_own_level() {
    let folder = table();
    let start = folder.run("sheet ash.toml --format json").ok().json();
    let low = edit(&folder, "--set tier=1");
    assert_eq!(low["status"], "legal");
    assert_eq!(low["choices"], json!({ "tier": 1, "rolls": [8], "spells": ["spark"], "deeds": ["one"] }));
    folder.run("sheet ash.toml").ok().says("Until tier 3").says("rolls.3 = 6");

    let middle = edit(&folder, "--set tier=2");
    assert_eq!(middle["status"], "legal");
    assert_eq!(middle["choices"]["rolls"], json!([8, 7]));
    assert_eq!(middle["choices"]["spells"], json!(["spark", "glow"]));

    let back = edit(&folder, "--set tier=3");
    assert_eq!(back["choices"], start["choices"]);
    assert_eq!(back.get("aside"), None);
    assert!(folder.read("ash.toml").contains("rolls  = [8, 7, 6]  # at the table"));
}

#[test]
fn only_a_level_never_reached_is_rolled() {
    let folder = table();
    edit(&folder, "--spend tier=2 --why Drained");
    assert_eq!(edit(&folder, "--take-back log")["choices"]["rolls"], json!([8, 7, 6]));
    edit(&folder, "--set tier=1");
    let rolls = edit(&folder, "--set tier=4")["choices"]["rolls"].as_array().unwrap().clone();
    assert_eq!(rolls.len(), 4);
    assert_eq!(rolls[..3], [8, 7, 6]);
}

#[test]
fn a_level_raised_by_hand_gets_its_answers_at_the_next_edit() {
    let folder = table();
    edit(&folder, "--set tier=2");
    folder.replace("ash.toml", "tier   = 2", "tier   = 3");
    let finished = edit(&folder, "--finish");
    assert_eq!(finished["choices"]["rolls"], json!([8, 7, 6]));
    assert_eq!(finished["choices"]["title"], "the Bold");
}

#[test]
fn what_no_longer_fits_stays_aside_until_it_is_taken_back() {
    let folder = table();
    edit(&folder, "--set tier=2 --set rolls=1,2");
    assert!(!folder.read("ash.toml").contains("rolls.3"));
    edit(&folder, "--set tier=1");
    edit(&folder, "--set spells=glow");
    let raised = edit(&folder, "--set tier=2");
    assert_eq!(raised["open"], json!(["spells"]));
    assert_eq!(raised["aside"][0], json!({ "until": { "tier": 2 }, "choices": { "spells.2": "glow" } }));
    assert_eq!(edit(&folder, "--take-back aside").get("aside"), None);
}

#[test]
fn a_number_that_is_no_level_is_still_checked() {
    table().run("edit ash.toml --set die=4").ends(1).says("which 1d4 cannot roll");
    table().run("edit ash.toml --set tier=2 --set rolls=1,2,3").ends(1).says("has 3 entries");
}

#[test]
fn casters_of_the_shipped_games_come_back_as_they_were() {
    for (game, settings) in [
        ("old-school", "--set race=human --set class=magic_user"),
        ("fifth-edition", "--set class=warlock"),
        (
            "fifth-edition",
            "--set rolled_hit_points=yes --set levels=fighter,wizard,fighter,wizard,wizard,fighter,fighter",
        ),
    ] {
        let folder = folder();
        folder.run(&format!("roll {game} --seed 2 --set level=7 {settings} -o ash.toml")).ok();
        let start = folder.run("sheet ash.toml --format json").ok().json();
        edit(&folder, "--set level=1");
        edit(&folder, "--set level=4");
        let back = edit(&folder, "--set level=7");
        assert_eq!(back["choices"], start["choices"], "{settings}");
        assert_eq!(back.get("aside"), None, "{settings}");
    }
}

#[test]
fn the_questions_set_aside_as_an_edit_does() {
    let ruleset = rules("[choice]\nlevel = { range = '1..5' }\nrolls = { count = 'level', roll = 'd8' }");
    let mut interview = front::interview(character(&ruleset, "level=3; rolls=8,7,6"), Agenda::WhatIsOpen, 1);
    for action in [Action::Change("level".into()), Action::Typed("2".into())] {
        interview.menu().unwrap();
        interview.act(action);
    }
    let mut character = interview.into_character();
    assert_eq!(character.choices(), json!({ "level": 2, "rolls": [8, 7] }));
    character.set("level", "3").unwrap();
    assert_eq!(character.choices()["rolls"], json!([8, 7, 6]));
}
