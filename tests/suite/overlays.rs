//! Overlays. The shipped house rules carry their own tests, which `language.rs` runs.

use crate::support::*;
use serde_json::json;

fn overlay(text: &str) -> String {
    format!("[ruleset]\nextends = 'old-school'\n{text}")
}

fn speed(folder: &Folder, rules: &str) -> serde_json::Value {
    folder.run(&format!("roll {rules} --seed 1 --set race=dwarf --set equipment=[] --format json")).ok().json()["values"]["speed"].take()
}

#[test]
fn the_later_of_two_overlays_wins_and_both_are_named() {
    let folder =
        folder().with("a.toml", overlay("[race.dwarf]\nspeed = 1")).with("b.toml", overlay("[race.dwarf]\nspeed = 2"));
    assert_eq!(
        (speed(&folder, "old-school --with a.toml --with b.toml"), speed(&folder, "b.toml --with a.toml")),
        (json!(2), json!(1))
    );
    let clash = folder.run("check old-school --with a.toml --with b.toml --format json").ok().json();
    assert_eq!(
        json!([clash["code"], clash["labels"][0]["file"], clash["labels"][1]["file"]]),
        json!(["overlay-clash", "b.toml", "a.toml"])
    );
    folder.replace("b.toml", "'old-school'", "'a.toml'");
    assert_eq!(folder.run("check old-school --with a.toml --with b.toml --format json").ok().out, "");
}

#[test]
fn a_copy_changes_without_recompiling_and_takes_shipped_overlays() {
    let folder = folder();
    folder.run("init my-copy --copy old-school").ok();
    folder.replace("my-copy/races.toml", "speed       = 90", "speed       = 75");
    assert_eq!(speed(&folder, "./my-copy --with max-first-hit-die"), 75);
    folder.run("roll heritage --with max-first-hit-die").ends(1).says("wrong-game");
}

#[test]
fn a_shared_ancestor_applies_once() {
    let folder = folder()
        .with(
            "base.toml",
            overlay("[remove]\nrace = ['gnome']\n[race.dwarf]\nlanguages = { add = ['giant'], remove = ['orcish'] }"),
        )
        .with("a.toml", "[ruleset]\nextends = 'base.toml'")
        .with("b.toml", "[ruleset]\nextends = ['a.toml', 'base.toml']");
    let ruleset = folder.load("b.toml").unwrap();
    assert_eq!(
        evaluate(&ruleset, "race=dwarf")
            .get("['giant' in race.languages, 'orcish' in race.languages, count(options(race)) == 6]"),
        json!([true, false, true])
    );
    folder.run("roll b.toml --set race=gnome").ends(1).says("it is removed here");
}

#[test]
fn a_loop_of_overlays_is_shown_whole() {
    let folder =
        folder().with("a.toml", "[ruleset]\nextends = 'b.toml'").with("b.toml", "[ruleset]\nextends = 'a.toml'");
    folder.run("check a.toml").ends(1).says("a → b → a");
}

#[test]
fn a_saved_character_survives_new_ids_and_new_names() {
    let changes =
        "[rename]\nrace.dwarf = 'stoneborn'\nchoice.hit_dice = 'vigour'\n[race.stoneborn]\nname = '\"Née\" Dwärf'";
    let folder = folder().with("new.toml", overlay(changes)).with("b.toml", BRUNNA.replace("[]", "['new.toml']"));
    let sheet = folder.run("sheet b.toml --format json").ok().json();
    assert_eq!(json!([sheet["choices"]["race"], sheet["values"]["hit_points"]]), json!(["stoneborn", 26]));
    folder.run("edit b.toml --set level=4").ok();
    assert!(folder.read("b.toml").contains("hit_dice  = [7, 4, 9, ") && !folder.read("b.toml").contains("vigour"));
}

#[test]
fn a_missing_overlay_is_named_and_the_character_is_untouched() {
    let text = BRUNNA.replace("[]", "['lost.toml']");
    let folder = folder().with("b.toml", &text);
    folder
        .run("edit b.toml --set level=4")
        .ends(1)
        .says("cannot find the ruleset or overlay `lost.toml`")
        .says("b.toml:3:12");
    assert_eq!(folder.read("b.toml"), text);
}

#[test]
fn a_character_finds_its_rules_from_its_own_folder() {
    let folder = folder().with("rules/house rules.toml", overlay("[race.dwarf]\nspeed = 5")).with("party/.keep", "");
    folder.run("roll old-school --with \"rules/house rules.toml\" --set race=dwarf -o party/a.toml").ok();
    assert!(folder.read("party/a.toml").contains("with = [\"../rules/house rules.toml\"]"));
    assert_eq!(folder.run("sheet party/a.toml --format json").ok().json()["values"]["speed"], 5);
}

#[test]
fn diff_speaks_of_the_game_and_of_saved_characters() {
    let changes = "[remove]\nrace = ['gnome']\n[race.dwarf.level_limit]\nfighter = 2\n[table.modifier_for]\nrows = { '..3' = -3, 4-5 = -2, 6-8 = -1, 9-12 = 0, 13-17 = 1, '18+' = 3 }";
    let folder = folder().with("house.toml", overlay(changes)).with("b.toml", BRUNNA);
    insta::assert_snapshot!(folder.run("diff old-school house.toml b.toml").ok().out);
    let last = folder.run("diff old-school house.toml b.toml --format json").ok().lines().pop().unwrap();
    assert_eq!(json!([last["before"], last["after"]]), json!(["incomplete", "illegal"]));
    assert!(
        last["changes"].as_array().unwrap().contains(&json!({ "name": "hit_points", "before": "26", "after": "23" }))
    );
}

#[test]
fn an_old_id_still_names_the_definition_in_a_later_overlay() {
    let folder = folder()
        .with("a.toml", overlay("[rename]\nrace.dwarf = 'dwerrow'"))
        .with("b.toml", overlay("[race.dwarf]\nspeed = 60"));
    assert_eq!(speed(&folder, "a.toml --with b.toml"), 60);
    assert_eq!(folder.run("list a.toml race --with b.toml --format json").ok().lines().len(), 7);
}

#[test]
fn removals_and_list_edits_clash_too() {
    let [edit, replace, remove] = [
        "[race.elf]\nlanguages = { add = ['giant'] }",
        "[race.elf]\nlanguages = ['common']",
        "[remove]\nrace = ['elf']",
    ];
    for (first, second) in [(edit, replace), (edit, remove), (remove, replace)] {
        let folder = folder().with("a.toml", overlay(first)).with("b.toml", overlay(second));
        let clash = folder.run("check old-school --with a.toml --with b.toml --format json").ok().json();
        assert_eq!(
            json!([clash["code"], clash["labels"][0]["file"], clash["labels"][1]["file"]]),
            json!(["overlay-clash", "b.toml", "a.toml"])
        );
    }
}

#[test]
fn an_overlay_that_was_never_saved_is_pointed_out() {
    folder().with("a.toml", "").run("roll old-school --with a.toml").ok().says("`a` is empty, so it changes nothing");
}

#[test]
fn the_stat_line_and_the_party_page_lose_what_an_overlay_removes() {
    let changes =
        "[remove]\nvalue = ['surprise', 'save_breath', 'thief_chance']\nsheet = ['combat', 'saves', 'thief_skills']";
    let folder = folder().with("less.toml", overlay(changes)).with("b.toml", BRUNNA.replace("[]", "['less.toml']"));
    let line = folder.run("sheet b.toml --format line").ok().says("AC 12").out;
    let party = folder.run("sheet b.toml --party").ok().says("Death and poison").out;
    assert!(!line.contains("SV") && !party.contains("Surprise") && !party.contains("Breath"), "{line}{party}");
}
