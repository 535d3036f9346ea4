//! The heritage game against its chapter. Its worked characters are in `rulesets/heritage/tests.toml`.

use crate::support::*;
use rulesmith::{Evaluation, Generator, Status};
use serde_json::json;

fn with(settings: &str) -> Evaluation<'static> {
    evaluate(
        &HERITAGE,
        &format!("method=manual; scores={{str=10,dex=10,con=10,int=10,wis=10,cha=10}}; age=20; {settings}"),
    )
}

#[test]
fn every_modifier() {
    for (score, modifier) in (0..).zip([-5, -5, -4, -4, -3, -3, -2, -2, -1, -1, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6])
    {
        assert_eq!(with(&format!("scores.str={score}")).get("modifier.str"), modifier, "score {score}");
    }
}

#[test]
fn each_package_fits_in_any_order_and_costs_20() {
    let packages = [
        [18, 13, 10, 10, 10, 10],
        [16, 15, 13, 10, 10, 10],
        [16, 14, 13, 12, 10, 10],
        [16, 14, 13, 12, 12, 8],
        [17, 14, 12, 12, 10, 8],
        [18, 14, 10, 10, 10, 8],
    ];
    for [a, b, c, d, e, f] in packages {
        let scores = format!("scores={{cha={a},str={b},wis={c},dex={d},int={e},con={f}}}");
        assert_eq!(with(&format!("method=package; {scores}")).status(), Status::Legal);
        assert_eq!(with(&format!("method=point_buy; {scores}")).get("point_buy.left"), 0);
    }
}

#[test]
fn life_stages_begin_on_time() {
    for (age, shift) in [(37, 0), (38, 1), (55, 1), (56, 2), (69, 2), (70, 4)] {
        assert_eq!(
            with(&format!("age={age}")).get("[score.con, score.cha]"),
            json!([10 - shift, 10 + shift]),
            "age {age}"
        );
    }
    assert_eq!(with("age=45; onset.middle_age=46").get("score.str"), 10);
    assert_eq!(with("age=100; aspects=long_lived").get("stage"), "adulthood");
}

#[test]
fn an_aspect_changes_each_default() {
    let cases = [
        ("hit_die", json!("1d8"), "health_boost", json!("1d10")),
        ("speed", json!(30), "swift", json!(35)),
        ("vision", json!("Standard"), "darkvision", json!("Darkvision")),
        ("size", json!("Medium"), "large", json!("Large")),
        ("charm", json!(0), r#"[{id="charm",amount=-2}]"#, json!(-2)),
        ("life_span", json!(1), "short_lived", json!(0.5)),
        ("creature_tags", json!(["Humanoid"]), "fey_blood", json!(["Humanoid", "Fey"])),
        ("other_speed.fly", json!(null), "wings", json!(30)),
    ];
    for (value, before, aspect, after) in cases {
        assert_eq!((with("").get(value), with(&format!("aspects={aspect}")).get(value)), (before, after), "{value}");
    }
}

#[test]
fn proficiency_counts_unspent_points_too() {
    for (points, proficiency, hit_points) in [(0, 0, 8), (9, 0, 8), (10, 1, 8), (29, 2, 16), (200, 20, 160)] {
        assert_eq!(
            with(&format!("trait_points={points}")).get("[proficiency, hit_points, experience]"),
            json!([proficiency, hit_points, points * 10])
        );
    }
}

#[test]
fn greater_focus_is_open_only_for_the_focused_weapon() {
    let start = r#"traits=[{id="weapon_proficiency",group="martial"},{id="weapon_focus",arm="longsword"},"greater_weapon_focus"]"#;
    let question = character(&HERITAGE, start).question("traits.3.arm").unwrap();
    let rulesmith::Answers::OneOf(weapons) = question.answers else { panic!() };
    assert_eq!(
        weapons.iter().filter(|weapon| weapon.refusal.is_none()).map(|weapon| &weapon.value).collect::<Vec<_>>(),
        ["longsword"]
    );
    let axe = weapons.iter().find(|weapon| weapon.value == "battleaxe").unwrap();
    assert_eq!(axe.refusal.as_deref(), Some("Greater Weapon Focus (Battleaxe) needs Weapon Focus (Battleaxe)"));
}

#[test]
fn a_trait_that_costs_more_than_7_earns_a_warning() {
    let folder = folder().with("dear.toml", "[ruleset]\nextends = 'heritage'\n[trait.fleet]\ncost = 8");
    let ruleset = folder.load("dear.toml").unwrap();
    assert_eq!(evaluate(&ruleset, "heritage_points=0; traits=fleet").failed(), ["trait_cost"]);
    folder.run("check dear.toml").ok().says("this `cost` is 8, and should be 0 to 7").says("dear.toml:4:8");
    folder.replace("dear.toml", "8", "7");
    assert_eq!(folder.run("check dear.toml --format json").ok().out, "");
    folder.write("dear.toml", "[ruleset]\nextends = 'heritage'\n[kind.trait.fields]\ntags.range = '0..2'");
    folder.run("check dear.toml").ends(1).says("only a field that holds one number can have a `range`");
}

#[test]
fn damage_that_depends_on_the_moment_is_shown_beside_the_attacks() {
    let traits = r#"["rage",{id="favored_enemy",enemy="giants"},{id="skill_proficiency",skill="stealth"},"sneak_attack","sneak_attack"]"#;
    let character = with(&format!("trait_points=20; traits={traits}; equipment=mace"));
    assert_eq!(character.get("damage.mace"), "1d6");
    let sheet = character.sheet().to_text(false);
    for note in ["Mace damage +2 while raging", "+2 against giants", "+2d6 against a foe who is off guard"] {
        assert_eq!(sheet.matches(note).count(), 1, "{note} in:\n{sheet}");
    }
}

#[test]
fn each_rule_says_what_is_wrong() {
    let cases = [
        ("package", "method=package"),
        ("point_buy", "method=point_buy; scores.str=18; scores.dex=14"),
        ("adult", "age=15"),
        ("onset", "onset.old_age=65"),
        ("heritage_budget", "aspects=wings"),
        ("heritage_budget", "heritage_points=3"),
        ("trait_budget", "trait_points=1; traits=fleet"),
        ("tag_cap", "trait_points=20; scores.con=14; traits=fearless,plague_survivor,venom_proof"),
        ("traits", "traits=darkvision"),
        ("aspect.charm", r#"heritage_points=6; aspects=[{id="charm",amount=6}]"#),
        ("aspect.partial_form", "heritage_points=1; aspects=partial_form"),
        ("trait.ki_pool", "traits=ki_pool"),
        ("trait.fleet", "traits=fleet,fleet"),
        (
            "trait.saving_proficiency",
            r#"traits=[{id="saving_proficiency",save="will"},{id="saving_proficiency",save="will"}]"#,
        ),
        ("body_slot", r#"equipment=[{id="gloves",equipped=true},{id="gauntlets",equipped=true}]"#),
        ("silver", "equipment=plate"),
        ("casting_ability", "casting_ability=str"),
        ("spells", "spells=kindle"),
        ("spells", r#"traits=[{id="spellcasting",source="divine"}]; casting_ability=wis; spells=kindle"#),
        ("source_named", "traits=spellcasting; casting_ability=wis"),
        ("casting_ability_named", r#"traits=[{id="spellcasting",source="divine"}]"#),
        ("lowest_score", "scores.dex=3; age=70"),
        ("one_of_each", r#"equipment=[{id="gloves",quantity=2,equipped=true}]"#),
        ("shield_hand", r#"equipment=[{id="longbow",equipped=true},{id="shield",equipped=true}]"#),
    ];
    let messages = cases.map(|(rule, settings)| {
        let character = with(&format!("heritage_points=0; {settings}"));
        assert_eq!(character.failed(), [rule], "{settings}");
        format!("{settings}\n    {}: {}\n", character.problems()[0].severity(), character.problems()[0].message())
    });
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn roll_spends_its_budgets_from_0_to_200_trait_points() {
    for (seed, points) in (1..).zip([0, 1, 5, 10, 25, 60, 120, 200]) {
        let rolled =
            Generator::new(character(&HERITAGE, &format!("trait_points={points}"))).unwrap().generate(seed, 0).unwrap();
        assert_eq!((rolled.status(), rolled.failed()), (Status::Legal, vec![]), "{points} points");
        assert!(rolled.get("trait_budget.left").as_i64().unwrap() <= 1, "{points} points");
        assert_eq!(rolled.get("count(equipment.weapon) > 0 and (armor_trained or proficiency == 0)"), true);
    }
}

#[test]
fn roll_uses_every_method() {
    for method in ["package", "4d6_arranged", "point_buy", "manual"] {
        let rolled = Generator::new(character(&HERITAGE, &format!("method={method}"))).unwrap().generate(1, 0).unwrap();
        assert_eq!(rolled.get("(point_buy.left otherwise 0) <= 1"), true, "{method}");
    }
}

#[test]
fn list_marks_placeholders() {
    let aspects = run("list heritage aspect --format json").ok().lines();
    let is_placeholder = |id: &str| aspects.iter().find(|aspect| aspect["id"] == id).unwrap()["placeholder"].clone();
    assert_eq!((is_placeholder("shape_change"), is_placeholder("wings")), (json!(false), json!(true)));
    run("list heritage traits").ok().says("Toughness (toughness) [placeholder figures]");
}

#[test]
fn the_steps_and_a_seeded_sheet() {
    insta::assert_snapshot!("steps", run("list heritage").ok().out);
    insta::assert_snapshot!("sheet", run("roll heritage --seed 2 --set trait_points=30").ok().out);
}
