//! The old-school game against its chapter: every cell of the five tables, and the worked examples.

use crate::support::*;
use rulesmith::{Dice, Evaluation, Status};
use serde_json::json;

const ABILITIES: [&str; 6] = ["str", "dex", "con", "int", "wis", "cha"];
const RACES: [&str; 7] = ["dwarf", "elf", "gnome", "half_elf", "halfling", "half_orc", "human"];

fn with(settings: &str) -> Evaluation<'static> {
    evaluate(&OLD_SCHOOL, &format!("method=manual; {settings}"))
}

/// The cells of a table, after each row's label.
fn rows(table: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    table.trim().lines().map(|line| {
        line.trim().split_once(' ').map(|(label, cells)| (label, cells.split_whitespace().collect())).unwrap()
    })
}

#[test]
fn every_modifier() {
    for (score, modifier) in (1..).zip([-5, -4, -3, -2, -2, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5]) {
        assert_eq!(with(&format!("race=human; scores.wis={score}")).get("modifier.wis"), modifier, "score {score}");
    }
}

#[test]
fn every_race_limit_at_both_ends() {
    let table = "str  8/18 3/18 6/17 6/18  6/17  6/19 3/19
                 dex  3/17 7/19 3/18 3/18  8/19  3/17 3/19
                 con 12/19 8/17 8/18 8/18 10/18 13/19 3/19
                 int  3/18 8/18 7/19 7/18  6/18  3/17 3/19
                 wis  3/18 3/18 3/18 3/18  3/17  3/14 3/19
                 cha  3/16 8/18 3/18 3/18  3/18  3/12 3/19";
    let adjustments = json!({ "dwarf": { "con": 1, "cha": -1 }, "elf": { "dex": 1, "con": -1 }, "halfling": { "str": -1, "dex": 1 }, "half_orc": { "str": 1, "con": 1, "cha": -2 } });
    for (ability, cells) in rows(table) {
        for (race, cell) in RACES.iter().zip(cells) {
            let [low, high] = cell.split('/').map(|end| end.parse::<i64>().unwrap()).collect::<Vec<_>>()[..] else {
                unreachable!()
            };
            for (score, is_refused) in [(low - 1, true), (low, false), (high, false), (high + 1, true)] {
                let character = with(&format!(
                    "race={race}; scores.{ability}={}",
                    score - adjustments[race][ability].as_i64().unwrap_or(0)
                ));
                assert_eq!(character.get(&format!("score.{ability}")), score);
                assert_eq!(character.failed().contains(&"race_limit"), is_refused, "{race} {ability} {score}");
            }
        }
    }
}

#[test]
fn every_level_limit() {
    let table = "assassin    10 10 10 10 -  15 15
                 barbarian   10 -  -  10 -  U  U
                 cleric      10 10 10 5  -  5  U
                 druid       -  -  -  -  5  -  14
                 fighter     10 10 5  10 5  10 U
                 illusionist -  -  10 -  -  -  U
                 magic_user  -  10 -  10 -  -  U
                 paladin     -  -  -  -  -  -  U
                 ranger      -  -  -  10 -  -  U
                 sorcerer    -  10 -  10 -  -  U
                 thief       U  U  U  U  U  10 U";
    assert_eq!(rows(table).flat_map(|(_, cells)| cells).filter(|cell| *cell != "-").count(), 43);
    for (class, cells) in rows(table) {
        for (race, cell) in RACES.iter().zip(cells) {
            let at = |level: i64| with(&format!("race={race}; class={class}; level={level}"));
            let (last, rule) = match cell {
                "-" => (0, "class_allowed"),
                "U" => (20, "level_table"),
                limit => (limit.parse().unwrap(), "level_limit"),
            };
            assert!(last == 0 || at(last).failed().is_empty(), "{race} {class} {last}");
            assert_eq!(at(last + 1).failed(), [rule], "{race} {class}");
        }
    }
}

#[test]
fn every_class_minimum() {
    let table = "assassin    12 12 6  11 6  6
                 barbarian   12 6  15 3  6  6
                 cleric      6  3  6  6  9  6
                 druid       6  6  6  6  12 15
                 fighter     9  6  7  3  6  6
                 illusionist 6  16 6  15 6  6
                 magic_user  3  6  6  9  6  6
                 paladin     12 6  9  9  13 17
                 ranger      13 6  14 13 14 6
                 sorcerer    3  6  9  6  6  12
                 thief       6  9  6  6  6  6";
    for (class, cells) in rows(table) {
        for (ability, minimum) in ABILITIES.iter().zip(cells.iter().map(|cell| cell.parse::<i64>().unwrap())) {
            let fails = |score| {
                with(&format!("race=human; class={class}; scores.{ability}={score}"))
                    .failed()
                    .contains(&"class_minimum")
            };
            assert!(fails(minimum - 1) && !fails(minimum), "{class} {ability}");
        }
    }
}

#[test]
fn every_starting_age() {
    let table = "cleric,druid                     250+2d20 500+10d10 300+3d12 40+2d4 20+3d4 20+1d4 20+1d4
                 barbarian,fighter,paladin,ranger 40+5d4   130+5d6   60+5d4   22+3d4 40+3d4 13+1d4 15+1d4
                 illusionist,magic_user,sorcerer  -        150+5d6   100+2d12 30+2d8 -      -      24+2d8
                 thief,assassin                   75+3d6   100+5d6   80+5d4   22+3d8 40+2d4 20+2d4 20+1d4";
    for (classes, cells) in rows(table) {
        for (class, (race, cell)) in
            classes.split(',').flat_map(|class| RACES.iter().zip(&cells).map(move |pair| (class, pair)))
        {
            let expected = (*cell != "-").then(|| Dice::parse(cell).unwrap().to_string());
            assert_eq!(
                with(&format!("race={race}; class={class}")).get("race.age[class.age_group]"),
                json!(expected),
                "{race} {class}"
            );
        }
    }
}

#[test]
fn brunna() {
    let sheet = folder().with("b.toml", BRUNNA).run("sheet b.toml --format json").ok().json();
    assert_eq!(sheet["status"], "incomplete");
    assert!(sheet["open"].as_array().unwrap().contains(&json!("age")));
    let values = &sheet["values"];
    assert_eq!(values["score"], json!({ "str": 14, "dex": 9, "con": 16, "int": 10, "wis": 11, "cha": 7 }));
    for (name, value) in
        [("hit_points", 26), ("armor_class", 12), ("slots_used", 7), ("speed", 90), ("level_limit", 10)]
    {
        assert_eq!(values[name], value, "{name}");
    }
}

#[test]
fn the_encumbrance_example() {
    for (slots, load, speed) in
        [(9, "unencumbered", 120), (10, "encumbered", 60), (19, "encumbered", 60), (20, "heavily_encumbered", 0)]
    {
        let character = with(&format!("race=human; scores.str=10; extra_slots={slots}"));
        assert_eq!((character.get("encumbrance"), character.get("speed")), (json!(load), json!(speed)));
    }
    let in_plate = with("race=human; scores.str=10; extra_slots=7; equipment=plate; equipment.plate.equipped=yes");
    assert_eq!(in_plate.get("speed"), 30, "capped at 60, then halved");
}

#[test]
fn constitution_reaches_back_to_first_level() {
    let at = |con| {
        with(&format!("race=human; class=fighter; level=7; hit_dice=5,5,5,5,5,5,5; scores.con={con}")).get("hit_points")
    };
    assert_eq!((at(13), at(12)), (json!(42), json!(35)));
}

#[test]
fn hit_points_at_their_edges() {
    assert_eq!(with("race=human; class=magic_user; level=2; hit_dice=1,4; scores.con=6").get("hit_points"), 1 + 3);
    assert_eq!(with("race=human; class=ranger; hit_dice=3,4; scores.con=16").get("hit_points"), 7 + 2 * 2);
    let twentieth = with("race=human; class=fighter; level=20; hit_dice=5,5,5,5,5,5,5,5,5; scores.con=18");
    assert_eq!(twentieth.get("hit_points"), 9 * (5 + 3) + 11 * 3, "flat points take no modifier");
}

#[test]
fn missing_hit_dice_are_named_and_give_no_total() {
    let character = with("race=human; class=fighter; level=3; hit_dice=7; scores.con=10");
    assert_eq!((character.status(), character.get("hit_points")), (Status::Incomplete, json!(null)));
    assert_eq!(character.to_json()["missing"]["hit_dice"], "rolls 2 and 3 of 3");
}

#[test]
fn what_follows_from_the_mental_scores() {
    let character = with("race=human; scores={str=9,dex=16,con=5,int=19,wis=13,cha=3}");
    let expected = [
        ("extra_languages", 4),
        ("illusion_immunity", 1),
        ("mental_save", 1),
        ("max_henchmen", 1),
        ("loyalty", -3),
        ("reaction", -3),
        ("surprise", 2),
        ("system_shock", -2),
    ];
    expected.into_iter().for_each(|(name, value)| assert_eq!(character.get(name), value, "{name}"));
    assert_eq!(with("race=human; scores.int=4").get("[extra_languages, illusion_immunity]"), json!([0, 0]));
}

#[test]
fn thrown_weapons_use_strength_and_bows_dexterity() {
    let character = with("race=human; class=fighter; level=3; scores.str=16; scores.dex=7; equipment=javelin,long_bow");
    assert_eq!(character.get("attack"), json!({ "javelin": 2 + 2, "long_bow": 2 - 1 }));
    assert_eq!(character.get("damage"), json!({ "javelin": "1d6+2", "long_bow": "1d6-1" }));
}

#[test]
fn spells_go_by_the_class_list() {
    assert_eq!(with("").get("count(options(spell))"), 414);
    assert_eq!(with("").get("all(spell.description != '' for spell in options(spell))"), true);
    assert_eq!(with("class=cleric; spells=Light").get("spells"), json!(["cleric_light"]));
    assert_eq!(with("class=illusionist; spells=light").get("spells[1]"), "illusionist_light");
    assert_eq!(with("class=sorcerer; level=3").get("spell_slots.magic_user"), json!([3, 1]));
}

#[test]
fn an_assassin_has_the_skills_of_a_thief_two_levels_lower() {
    let open_locks = |class, level| {
        with(&format!("race=dwarf; class={class}; level={level}; scores.dex=17")).get("thief_chance.open_locks")
    };
    assert_eq!((open_locks("assassin", 5), open_locks("thief", 3)), (json!(38 + 10 + 15), json!(38 + 10 + 15)));
    assert_eq!(open_locks("fighter", 3), json!(null));
}

#[test]
fn extra_languages_are_a_right_and_not_a_duty() {
    let open = with("race=human; scores.int=18").to_json()["open"].to_string();
    assert!(open.contains("class") && !open.contains("languages"), "{open}");
    assert_eq!(with("race=human; scores.int=13; languages=elven,orcish").failed(), ["languages"]);
}

#[test]
fn an_age_warns_only_far_outside_the_span() {
    for (age, rules) in [(11, &["too_young"][..]), (12, &[]), (120, &[]), (121, &["too_old"])] {
        assert_eq!(with(&format!("race=human; class=magic_user; age={age}")).failed(), rules, "age {age}");
    }
}

#[test]
fn each_rule_says_what_is_wrong() {
    let cases = [
        ("race_limit", "race=dwarf; scores.con=10"),
        ("class_allowed", "race=dwarf; class=paladin"),
        ("class_minimum", "race=human; class=paladin; scores.cha=15"),
        ("level_limit", "race=gnome; class=fighter; level=6"),
        ("level_table", "race=human; class=thief; level=21"),
        ("hopeless", "scores={str=5,dex=5,con=12,int=12,wis=12,cha=12}"),
        ("unfit", "scores={str=18,dex=18,con=18,int=18,wis=5,cha=18}"),
        ("armor_allowed", r#"class=thief; equipment=[{id="plate",equipped=true}]"#),
        ("weapon_allowed", r#"class=cleric; equipment=[{id="long_sword",equipped=true}]"#),
        ("one_of_each", r#"equipment=[{id="shield",quantity=2,equipped=true}]"#),
        ("shield_hand", r#"equipment=[{id="short_bow",equipped=true},{id="shield",equipped=true}]"#),
        ("too_young", "race=dwarf; class=fighter; age=12"),
        ("too_old", "race=half_orc; class=fighter; age=200"),
        ("level_due", "race=human; class=thief; xp=1300"),
        ("one_armor", r#"equipment=[{id="leather",equipped=true},{id="ring",equipped=true}]"#),
        ("one_shield", r#"equipment=[{id="small_shield",equipped=true},{id="shield",equipped=true}]"#),
        ("spells_per_level", "class=cleric; level=3; spells=bless,command,sanctuary"),
        ("first_spell", "class=magic_user; spells=sleep,shield,jump,push"),
        ("gold", "class=fighter; starting_gold=50; equipment=plate"),
        ("starting_gold", "class=fighter; starting_gold=55"),
        ("hit_dice", "class=thief; hit_dice=7"),
        ("hit_dice", "class=thief; hit_dice=1,2"),
        ("spells", "class=cleric; spells=fireball"),
        ("languages", "race=elf; scores.int=13; languages=elven"),
        ("scores", "method=3d6_in_order; scores.str=19"),
        ("scores", "method=4d6_arranged; rolls=9,10,11,12,13,14; scores.str=15"),
        ("age_lowers", "age_lowers=wis"),
        ("age_raises", "age_raises=wis"),
    ];
    let messages = cases.map(|(rule, settings)| {
        let character = with(settings);
        assert_eq!(character.failed(), [rule], "{settings}");
        format!("{settings}\n    {}: {}\n", character.problems()[0].severity(), character.problems()[0].message())
    });
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn an_illegal_character_gets_every_problem_at_its_line() {
    let text = BRUNNA
        .replace("fighter", "paladin")
        .replace("\"dwarf\"", "\"human\"")
        .replace("cha = 8", "cha = 15")
        .replace("[7, 4, 9]", "[7, 4, 11]");
    let problems = folder().with("b.toml", text).run("check b.toml --format json").ends(1).lines();
    let errors: Vec<_> = problems
        .iter()
        .filter(|problem| problem["severity"] == "error")
        .map(|problem| json!([problem["message"], problem["line"], problem["column"]]))
        .collect();
    let expected = json!([
        ["Paladin needs Wisdom 13, but it is 11", 8, 60],
        ["Paladin needs Charisma 17, but it is 15", 8, 70],
        ["`hit_dice.3` is 11, which 1d10 cannot roll", 12, 20]
    ]);
    assert_eq!(json!(errors), expected);
}

#[test]
fn the_steps_and_seeded_sheets() {
    insta::assert_snapshot!("steps", run("list old-school").ok().out);
    insta::assert_snapshot!(
        "thief",
        run("roll old-school --seed 4 --set race=halfling --set class=thief --set level=3").ok().out
    );
    insta::assert_snapshot!("magic_user", run("roll old-school --seed 5 --set class=magic_user").ok().out);
}
