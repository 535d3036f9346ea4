//! The fifth edition in use. Its figures are tested in its own `[test.*]` sections.

use crate::support::*;
use rulesmith::{Evaluation, Generator, Ruleset, Status};
use serde_json::{Value as Json, json};
use std::sync::LazyLock;

static FIFTH: LazyLock<Ruleset> = LazyLock::new(|| Ruleset::load("fifth-edition").unwrap());

/// Each class, with the ability that it wants most.
const CLASSES: [(&str, &str); 12] = [
    ("barbarian", "str"),
    ("bard", "cha"),
    ("cleric", "wis"),
    ("druid", "wis"),
    ("fighter", "str"),
    ("monk", "dex"),
    ("paladin", "str"),
    ("ranger", "dex"),
    ("rogue", "dex"),
    ("sorcerer", "cha"),
    ("warlock", "cha"),
    ("wizard", "int"),
];

#[track_caller]
fn rolled(settings: &str, seed: u64) -> Evaluation<'static> {
    let generator = Generator::new(character(&FIFTH, settings)).unwrap_or_else(|error| panic!("{settings}: {error}"));
    generator.generate(seed, 0).unwrap_or_else(|error| panic!("{settings}, seed {seed}: {error}"))
}

#[test]
fn each_class_rolls_a_character_that_a_player_would_keep() {
    let requests = CLASSES.iter().flat_map(|class| [(1, 17), (5, 18), (11, 20), (20, 20)].map(|level| (class, level)));
    for (seed, ((class, ability), (level, least))) in (1..).zip(requests) {
        let request = format!("class={class}; level={level}");
        let hero = rolled(&request, seed);
        assert_eq!(hero.failed(), [""; 0], "{request}");
        assert_eq!(hero.get(&format!("class_level.{class}")), level);
        for test in [
            &format!("score.{ability} >= {least}"),
            "count(taken(magic_item)) == 0",
            "any(proficient_with(weapon) for weapon in equipment.weapon)",
            "all(any(spell.level == highest_spell[caster] for spell in prepared[caster]) for caster in casters)",
            "sum(cantrip_count) == 0 or any(spell.damage and spell.level == 0 for spell in all_spells)",
        ] {
            assert_eq!(hero.get(test), true, "{request}: {test}");
        }
    }
}

#[test]
fn any_order_of_classes_can_be_rolled() {
    let names = CLASSES.map(|(class, _)| class);
    let triples = (0..12).map(|at| [names[at], names[(at + 5) % 12], names[at], names[(at * 7 + 3) % 12]].join(","));
    for (seed, order) in (1..).zip(triples.chain([names.join(",")])) {
        let hero = rolled(&format!("levels={order}"), seed);
        assert_eq!(hero.get("[studied.id for studied in levels]"), json!(order.split(',').collect::<Vec<_>>()));
    }
}

#[test]
fn the_class_of_each_level_is_enough() {
    let hero =
        run("roll fifth-edition --set level=3 --set levels=fighter,fighter,wizard --seed 1 --format json").ok().json();
    assert_eq!(hero["choices"]["class"], "fighter");
    assert_eq!(hero["choices"]["method"], "standard_array");
    assert_eq!(hero["values"]["spell_slots"], json!([2, 0, 0, 0, 0, 0, 0, 0, 0]));
    assert_eq!(hero["values"]["hit_points"], 20 + 3 * toughness(&hero));
}

/// The hit points that each level adds to its die.
fn toughness(hero: &Json) -> i64 {
    hero["values"]["modifier"]["con"].as_i64().unwrap() + i64::from(hero["choices"]["species"] == "dwarf")
}

/// Whether some answers have all that earlier ones had. An option gains answers, and a list gains entries.
fn keeps(later: &Json, earlier: &Json) -> bool {
    match (later, earlier) {
        (Json::Object(later), Json::Object(earlier)) => {
            earlier.iter().all(|(key, answer)| later.get(key).is_some_and(|own| keeps(own, answer)))
        }
        (Json::Object(later), Json::String(_)) => later.get("id") == Some(earlier),
        (Json::Array(later), Json::Array(earlier)) => {
            later.len() >= earlier.len() && later.iter().zip(earlier).all(|(own, answer)| keeps(own, answer))
        }
        _ => later == earlier || earlier.is_null(),
    }
}

#[test]
fn each_level_to_20_asks_only_what_is_new_and_disturbs_nothing() {
    const SPELLS: &str = "spellbook prepared";
    let steps = [
        ("fighter", "".into()),
        ("fighter", "levels.3.subclass_3.path".into()),
        ("fighter", "levels.4.improvement_4.feat masteries".into()),
        ("wizard", format!("cantrips {SPELLS}")),
        ("wizard", format!("scholar {SPELLS}")),
        ("wizard", format!("levels.7.subclass_3.path {SPELLS}")),
        ("fighter", "".into()),
        ("wizard", format!("levels.9.improvement_4.feat cantrips {SPELLS}")),
        ("fighter", "levels.10.improvement_6.feat".into()),
        ("fighter", "levels.3.subclass_3.path.fighting_style_7.style".into()),
        ("wizard", "spellbook savant_spells prepared".into()),
        ("wizard", SPELLS.into()),
        ("wizard", "spellbook savant_spells prepared".into()),
        ("wizard", format!("levels.15.improvement_8.feat {SPELLS}")),
        ("fighter", "levels.16.improvement_8.feat".into()),
        ("wizard", "spellbook savant_spells prepared".into()),
        ("wizard", format!("cantrips {SPELLS}")),
        ("fighter", "".into()),
        ("fighter", String::from("masteries")),
    ];
    let folder = folder();
    let start = "--set class=fighter --set species=dwarf --set background=sage --set scores={str=15,dex=12,con=13,int=14,wis=10,cha=8}";
    folder.run(&format!("roll fifth-edition {start} --seed 1 -o hero.toml")).ok();
    let mut before = folder.run("sheet hero.toml --format json").ok();
    for (level, (class, asked)) in (2..).zip(steps) {
        let raised = folder.run(&format!("edit hero.toml --set level={level} --add levels={class} --format json")).ok();
        let asked: Vec<_> = asked.split_whitespace().collect();
        assert_eq!(raised.json()["open"], json!(asked), "level {level}");
        let after = folder.run("edit hero.toml --finish --seed 1 --format json").ok();
        let mut earlier = before.json()["choices"].clone();
        earlier["level"] = level.into();
        assert!(keeps(&after.json()["choices"], &earlier), "level {level}: {earlier}\n{}", after.out);
        assert_eq!(after.json()["status"], "legal");
        before = after;
    }
    let hero = before.json();
    assert_eq!(hero["values"]["hit_points"], 10 + 9 * 6 + 10 * 4 + 20 * toughness(&hero));
    assert_eq!(hero["values"]["spell_slots"], json!([4, 3, 3, 3, 2, 0, 0, 0, 0]));
}

#[test]
fn a_subclass_can_grant_a_spell_that_a_feat_gave_already() {
    let mut hero = rolled("class=cleric; level=2; background=acolyte; background.magic_initiate.spell=bless", 1)
        .character()
        .clone();
    hero.set("level", "3").unwrap();
    hero.set("levels.3.subclass_3.path", "life_domain").unwrap();
    assert_eq!(hero.evaluate().failed(), [""; 0]);
}

#[test]
fn equipment_that_roll_is_given_is_paid_for() {
    let hero = rolled("class=fighter; equipment=plate_armor,shield", 1);
    assert_eq!(hero.status(), Status::Legal);
    assert_eq!(hero.get("[item.id for item in equipment]"), json!(["plate_armor", "shield"]));
    assert_eq!(hero.get("gold.left < 1"), true);
}

#[test]
fn an_old_school_character_keeps_class_species_languages_and_arms() {
    let folder =
        folder().with("b.toml", BRUNNA.replace("\"backpack\"", "\"long_sword\", \"chain\"") + "starting_gold = 200");
    let choices = &folder.run("convert b.toml --to fifth-edition -o f.toml --format json").ok().json()["choices"];
    assert_eq!(
        json!([choices["class"], choices["level"], choices["species"], choices["languages"], choices["equipment"]]),
        json!(["fighter", 3, "dwarf", ["dwarvish", "gnomish"], ["leather_armor", "longsword"]])
    );
    folder.run("edit f.toml --finish --seed 1").ok().says("(legal)");
}

#[test]
fn a_heritage_character_takes_the_class_that_a_trait_marks() {
    let house = "[ruleset]\nextends = 'heritage'\n[weapon.katana]\nlike = 'longsword'";
    let hero = "ruleset = 'house.toml'\n[choices]\nmethod = 'manual'\nscores = { str = 15, dex = 12, con = 14, int = 8, wis = 10, cha = 9 }\n\
                trait_points = 20\ntraits = ['rage']\nequipment = ['katana', 'greataxe', { id = 'hide', equipped = true }]";
    let folder = folder().with("house.toml", house).with("h.toml", hero);
    let converted = folder.run("convert h.toml --to fifth-edition -o f.toml --format json").ok().json();
    assert_eq!(converted["choices"]["class"], "barbarian");
    assert_eq!(converted["choices"]["equipment"], json!(["greataxe", "hide_armor"]));
    assert_eq!(converted["dropped"].as_array().unwrap().last().unwrap(), "weapon.katana");
    folder.run("edit f.toml --finish --seed 1").ok().says("(legal)");
}
