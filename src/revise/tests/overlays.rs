//! Editing a shipped game gives the overlay that a careful person would write.

use super::*;

/// What some edits to the frozen `old-school` add to an empty overlay.
fn written(edits: &[Edit]) -> String {
    let edited = after(&frozen(), edits);
    text(&edited, "ours.toml").split_once("old-school\"\n").unwrap().1.into()
}

#[test]
fn a_cell_is_one_line() {
    let edit = [set("race/dwarf/level_limit/paladin", "8")];
    assert_eq!(written(&edit), "\n[race.dwarf]\nlevel_limit.paladin = 8\n");
    assert_eq!(value(&after(&frozen(), &edit), &[("race", "dwarf"), ("class", "paladin")], "level_limit"), 8);
}

#[test]
fn a_cell_that_is_put_back_or_typed_back_leaves_nothing() {
    assert_eq!(written(&[set("race/dwarf/speed", "60"), put_back("race/dwarf/speed")]), "");
    assert_eq!(written(&[set("race/dwarf/speed", "60"), set("race/dwarf/speed", "90")]), "");
    assert_eq!(written(&[set("race/dwarf/limits/cha", "3-17"), set("race/dwarf/limits/cha", "3 to 16")]), "");
    assert_eq!(written(&[rename("class/thief", "Burglar"), put_back("class/burglar")]), "");
    assert_eq!(written(&[remove("race/gnome"), put_back("race/gnome")]), "");
    assert_eq!(written(&[set("race/elf/level_limit/thief", ""), put_back("race/elf")]), "");
    assert_eq!(written(&[copy("race/elf", "Drow"), remove("race/drow")]), "");
}

#[test]
fn a_list_says_only_what_it_gains_and_loses() {
    let edit = set("race/halfling/languages", "Common, Dwarfish, Gnomish, Goblin, Halfling, Elven");
    assert_eq!(written(&[edit]), "\n[race.halfling]\nlanguages = { add = [\"elven\"], remove = [\"orcish\"] }\n");
}

#[test]
fn rows_are_changed_and_not_replaced() {
    assert_eq!(written(&[set("table/modifier_for/rows/15", "2")]), "\n[table.modifier_for.change]\n15 = 2\n");
    let edits = [set("class/fighter/progress/rows/3/attack", "4"), set("class/fighter/progress/rows/2/xp", "1,000")];
    assert_eq!(written(&edits), "\n[class.fighter.progress.change]\n2 = { xp = 1000 }\n3 = { attack = 4 }\n");
    assert_eq!(written(&[set("table/modifier_for/rows/15", "2"), put_back("table/modifier_for/rows/15")]), "");
}

#[test]
fn an_option_and_a_key_of_another_can_both_be_removed() {
    let key = set("race/dwarf/level_limit/thief", "");
    assert_eq!(written(std::slice::from_ref(&key)), "\n[remove]\nrace.dwarf.level_limit = [\"thief\"]\n");
    let both = [key, remove("race/gnome")];
    assert_eq!(written(&both), "\n[remove]\nrace = [\"dwarf.level_limit.thief\", \"gnome\"]\n");
    assert!(value(&after(&frozen(), &both), &[("race", "dwarf"), ("class", "thief")], "level_limit").is_null());
}

#[test]
fn a_copy_stands_alone_and_is_open_to_whoever_its_original_is() {
    let edited = after(&frozen(), &[copy("class/thief", "Burglar"), set("class/thief/hit_die", "d4")]);
    let given = [("race", "half_orc"), ("class", "burglar")];
    assert_eq!(value(&edited, &given, "level_limit"), 10);
    assert_eq!(value(&edited, &given, "class.hit_die"), "1d6");
}

#[test]
fn a_rename_keeps_the_old_id_working_and_can_be_taken_back() {
    let edits = [set("class/thief/hit_die", "d8"), rename("class/thief", "Rogue")];
    assert_eq!(
        written(&edits),
        "\n[class.rogue]\nhit_die = \"d8\"\nname = \"Rogue\"\n\n[rename]\nclass.thief = \"rogue\"\n"
    );
    assert_eq!(value(&after(&frozen(), &edits), &[("class", "thief")], "class.name"), "Rogue");
    assert_eq!(written(&[rename("class/thief", "Rogue"), rename("class/rogue", "Thief")]), "");
}

#[test]
fn effects_grants_requirements_and_fields_are_added_and_removed() {
    let edits = [
        add("race/human/effect", "Brave", &[("to", "loyalty"), ("does", "add"), ("amount", "2")]),
        add("race/human/grants", "", &[("id", "Hardy")]),
        add("race/human/requires", "", &[("require", "level < 9")]),
        add("kind/race/fields", "Height", &[("type", "number"), ("default", "6")]),
    ];
    assert_eq!(written(&edits[..1]), "\n[race.human]\neffect.brave = { to = \"loyalty\", add = 2 }\n");
    let edited = after(&frozen(), &edits);
    let given = [("race", "human"), ("method", "manual"), ("scores.cha", "10")];
    assert_eq!(value(&edited, &given, "[race.height, times('hardy')]"), serde_json::json!([6, 1]));
    let undoing =
        ["race/human/effect/brave", "race/human/grants/#0", "race/human/requires/#0", "kind/race/fields/height"];
    assert_eq!(written(&[&edits[..], &undoing.map(remove)].concat()), "");
}

#[test]
fn house_rules_are_switched_in_the_header() {
    let switch = |is_on| Edit::HouseRule { id: "no-level-limits".into(), is_on };
    let on = after(&overlay_on("old-school"), &[switch(true)]);
    assert!(text(&on, "ours.toml").ends_with("extends = [\"old-school\", \"no-level-limits\"]\n"));
    assert_eq!(value(&on, &[("race", "dwarf"), ("class", "fighter")], "level_limit"), "unlimited");
    assert_eq!(text(&after(&on, &[switch(false)]), "ours.toml"), HEADER);
    assert!(overlay_on("heritage").edited(&switch(true)).is_err());
}

#[test]
fn an_edit_that_breaks_the_rules_says_how() {
    let start = frozen();
    let edited = start.edited(&set("value/loyalty/formula", "modifer.cha")).unwrap().manuscript;
    assert_eq!(edited.new_errors(&start)[0].advice(), Some("did you mean `modifier`?"));
    assert!(edited.sound().is_some());
    assert_eq!(start.edited(&copy("race/elf", "Dwarf")).err().unwrap().message(), "there is a `dwarf` here already");
    assert_eq!(start.edited(&set("race/ent/speed", "1")).err().unwrap().code(), "unknown-name");
}

#[test]
fn an_effect_can_name_its_value_as_the_sheet_does() {
    let effect = add("race/dwarf/effect", "Tough", &[("to", "Hit points"), ("does", "add"), ("amount", "2")]);
    assert_eq!(written(&[effect]), "\n[race.dwarf]\neffect.tough = { to = \"hit_points\", add = 2 }\n");
    let offers = frozen().assist(&Place::parse("race/dwarf/effect/#0/to"), "Hit p", 5).completions.offers;
    assert_eq!(offers[0].text, "hit_points");
}

#[test]
fn an_effect_on_a_skill_is_led_to_its_bonus() {
    let game = overlay_on("heritage");
    let place = Place::parse("trait/rage/effect/#0/to");
    let offers = game.assist(&place, "Athl", 4).completions.offers;
    assert!(offers.iter().any(|offer| offer.text == "skill_bonus.athletics"));
    let problem = game.assist(&Place::parse("value/speed/formula"), "Athletics", 9).problem.unwrap();
    assert_eq!(problem.advice(), Some("did you mean `skill_bonus.athletics`? Or else `insight.athletics`"));
}
