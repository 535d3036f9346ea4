//! Rolled characters of the two main games are ones that a player would keep. Each measure is taken on 300 rolls.

use crate::support::*;
use rulesmith::{Evaluation, Generator, Ruleset};
use std::{collections::BTreeSet, sync::LazyLock};

static OLD_SCHOOL_ROLLS: LazyLock<Vec<Evaluation<'static>>> = LazyLock::new(|| rolls(&OLD_SCHOOL, "", 300));
static HERITAGE_ROLLS: LazyLock<Vec<Evaluation<'static>>> = LazyLock::new(|| rolls(&HERITAGE, "", 300));

fn rolls<'r>(ruleset: &'r Ruleset, settings: &str, count: u64) -> Vec<Evaluation<'r>> {
    let generator = Generator::new(character(ruleset, settings)).unwrap();
    (0..count).map(|number| generator.generate(1, number).unwrap()).collect()
}

#[track_caller]
fn all_pass(rolls: &[Evaluation<'_>], tests: &[&str]) {
    for rolled in rolls {
        assert_eq!(rolled.failed(), [""; 0], "{}", rolled.character().to_toml(""));
        for test in tests {
            assert_eq!(rolled.get(test), true, "{test}\n{}", rolled.character().to_toml(""));
        }
    }
}

fn different(rolls: &[Evaluation<'_>], formula: &str) -> usize {
    rolls.iter().map(|rolled| rolled.get(formula).to_string()).collect::<BTreeSet<_>>().len()
}

#[test]
fn each_game_gives_at_least_200_names() {
    for rolls in [&OLD_SCHOOL_ROLLS, &HERITAGE_ROLLS] {
        assert!(different(rolls, "name") >= 200, "{}", different(rolls, "name"));
    }
}

#[test]
fn an_old_school_name_suits_race_and_sex() {
    let tests = ["name in race.names", "name not in race.names_for[if sex == 'male' then 'female' else 'male']"];
    all_pass(&OLD_SCHOOL_ROLLS, &tests);
}

#[test]
fn an_old_school_character_is_armed_to_suit_class_and_height() {
    let tests = [
        "count(weapon.equipped for weapon in equipment.weapon) == 1",
        "all(weapon in (class.weapons otherwise [weapon]) for weapon in equipment.weapon)",
        "all(armor.equipped for armor in equipment.armor)",
        "all(weapon.ammunition == none or weapon.ammunition in equipment for weapon in equipment.weapon)",
        "(height otherwise 0) >= 48 or not any(weapon.two_handed or weapon.slots > 1 for weapon in equipment.weapon)",
        "class.age_group != 'warrior' or not any(weapon in ['staff', 'club', 'dagger'] for weapon in equipment.weapon)",
        "class.age_group != 'warrior' or any(not armor.shield for armor in equipment.armor)",
    ];
    all_pass(&OLD_SCHOOL_ROLLS, &tests);
}

#[test]
fn an_old_school_character_has_what_gold_and_strength_allow() {
    let tests = [
        "'standard_rations' in equipment and encumbrance == 'unencumbered'",
        "score.str < 8 or starting_gold < 50 or ('waterskin' in equipment and 'torch' in equipment)",
        "score.str < 4 or all(tool in equipment or tool.cost + 4 > starting_gold for tool in class.kit)",
        "count(spells) == 0 or any(spell in class.mainstays for spell in spells)",
        "count(languages) == extra_languages",
    ];
    all_pass(&OLD_SCHOOL_ROLLS, &tests);
}

#[test]
fn even_the_weakest_has_food_and_a_weapon() {
    let weaklings = rolls(&OLD_SCHOOL, "method=3d6_in_order; scores.str=3", 20);
    all_pass(&weaklings, &["'standard_rations' in equipment and count(equipment.weapon) == 1"]);
}

#[test]
fn a_heritage_character_is_built_around_a_role() {
    assert_eq!(different(&HERITAGE_ROLLS, "role"), 5);
    let tests = [
        "scores[role.lives_by otherwise 'str'] == max(scores)",
        "has('weapon_proficiency') and has('saving_proficiency')",
        "has('spellcasting') == (role in ['mage', 'support'])",
        "has('spellcasting') == has('magic_adapt') and has('spellcasting') == (count(spells) > 0)",
        "role == 'mage' or (count(equipment.armor) > 0 and armor_trained)",
    ];
    all_pass(&HERITAGE_ROLLS, &tests);
}

#[test]
fn a_heritage_character_hangs_together() {
    let tests = [
        "count(pace != none for pace in other_speed) <= 1",
        "not any(harm in weak_to for harm in resistant_to)",
        "not (has('thick_hide') and has('hardened_skin'))",
        "count(weapon.equipped for weapon in equipment.weapon) == 1",
        "all(not weapon.ranged or any(gear == weapon.ammunition for gear in equipment.gear) for weapon in equipment.weapon)",
        "'rations' in equipment and 'waterskin' in equipment and 'torch' in equipment",
        "not has('weapon_focus') or any(has('weapon_focus', weapon) for weapon in equipment.weapon)",
    ];
    all_pass(&HERITAGE_ROLLS, &tests);
    all_pass(&rolls(&HERITAGE, "trait_points=50", 30), &tests);
}

#[test]
fn only_a_caster_has_a_spellcasting_block() {
    for rolled in &HERITAGE_ROLLS[..30] {
        assert_eq!(rolled.get("has('spellcasting')"), rolled.sheet().to_text(false).contains("Spell DC"));
    }
}

#[test]
fn a_role_can_be_asked_for_or_follow_from_the_scores() {
    all_pass(&rolls(&HERITAGE, "role=mage", 10), &["scores.int >= 16 and casting_ability == 'int'"]);
    let brutes = rolls(&HERITAGE, "scores={str=18,dex=10,con=13,int=10,wis=10,cha=10}", 20);
    assert!(brutes.iter().filter(|rolled| rolled.get("role") == "tank").count() >= 18);
}

/// The frozen characters name frozen copies of the games. They must mean the same under today's.
#[test]
fn characters_of_the_first_release_keep_their_figures() {
    for game in ["old-school", "heritage"] {
        let frozen = |name: &str| std::fs::read_to_string(project("tests/format-1").join(name)).unwrap();
        let shipped = |name: &str| frozen(name).replace(&format!("./{game}"), game);
        let folder = folder()
            .with("c.toml", shipped(&format!("{game}-character.toml")))
            .with("overlay.toml", shipped("overlay.toml"));
        let today = folder.run("sheet c.toml --format json").ok().json();
        assert_eq!(today["status"], "legal");
        let released: serde_json::Value = serde_json::from_str(&frozen(&format!("{game}-character.json"))).unwrap();
        for (name, figure) in released["values"].as_object().unwrap() {
            let Some(members) = figure.as_object() else {
                assert_eq!(&today["values"][name], figure, "{name}");
                continue;
            };
            for (member, figure) in members {
                assert_eq!(&today["values"][name][member], figure, "{name}.{member}");
            }
        }
    }
}
