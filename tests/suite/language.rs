//! What the rule language means, on small rulesets.

use crate::support::*;
use rulesmith::{Generator, Status};
use serde_json::json;

const GIFTS: &str = r#"
[kind.gift.fields]
cost = { type = "number", default = 1 }

[choice.gifts]
pick = "gift"
many = true

[budget.points]
total = 10
spent = "sum(gift.cost for gift in gifts)"

[value.power]
formula = 10
"#;

#[test]
fn arithmetic_is_exact_and_only_the_result_is_rounded() {
    let ruleset = rules(
        r#"[value]
        whole   = { formula = "7/2*2" }
        down    = { formula = "(9-10)/2" }
        up      = { formula = "7/2", round = "up" }
        nearest = { formula = "5/2", round = "nearest" }
        tenths  = { formula = "sum(0.1 for n in 1..10)", round = "none" }
        third   = { formula = "floor(1/3 * 3) + ceil(1/3)" }
        endless = { formula = "max(unlimited, 999999999999999999)" }
        "#,
    );
    let expected =
        json!({ "down": -1, "endless": "unlimited", "nearest": 3, "tenths": 1, "third": 2, "up": 4, "whole": 7 });
    assert_eq!(evaluate(&ruleset, "").to_json()["values"], expected);
}

#[test]
fn every_function() {
    let ruleset = rules("");
    let cases = [
        (
            "[min(3, 1, 2), max([3, 1]), sum(1..4), count([true, false]), abs(-2), round(2.5), remainder(-1, 5)]",
            json!([1, 3, 10, 1, 2, 3, 4]),
        ),
        ("[highest(2d6+1), lowest(4d6kh3), mean(2d6), highest(3..9), mean([1, 2])]", json!([13, 3, 7, 9, 1.5])),
        (
            "[any(n > 2 for n in 1..3), all(n > 2 for n in 1..3), 2 in 1..3, 2 not in [2]]",
            json!([true, false, true, false]),
        ),
        (
            "[sorted([3, 1, 3]), distinct([3, 1, 3]), list(1..2) + [9], [n * at_ for n at at_ in [5, 6]]]",
            json!([[1, 3, 3], [1, 3], [1, 2, 9], [5, 12]]),
        ),
        (
            "[first([7, 8]), first(n for n in 1..3 if n > 5) otherwise 0, fold(total * 2 + n for n in 1..3, total = 0)]",
            json!([7, 0, 11]),
        ),
        ("[signed(0), signed(-1)]", json!(["+0", "-1"])),
        ("1d8 + 3 - 1", json!("1d8+2")),
    ];
    cases
        .into_iter()
        .for_each(|(formula, expected)| assert_eq!(evaluate(&ruleset, "").get(formula), expected, "{formula}"));
}

#[test]
fn an_open_choice_is_unknown_and_an_absent_one_is_none() {
    let ruleset = rules("[choice]\nopen = { type = 'number' }\nabsent = { type = 'number', optional = true }");
    let character = evaluate(&ruleset, "");
    assert_eq!(
        character.get("[false and open > 1, open > 1 and false, true or open > 1, open > 1 or false]"),
        json!([false, false, true, null])
    );
    assert_eq!(character.get("[absent otherwise 5, open otherwise 5]"), json!([5, null]));
    assert_eq!((character.status(), character.open()), (Status::Incomplete, vec!["open".into()]));
}

#[test]
fn an_open_choice_only_clouds_the_values_that_its_options_change() {
    let ruleset = rules(
        "[kind.folk]\n[folk.elf]\neffect.e = { to = 'a', add = 1 }\n[folk.orc]\n[choice.folk]\npick = 'folk'\n[value]\na.formula = 1\nb.formula = 2",
    );
    assert_eq!(evaluate(&ruleset, "").get("[a, b]"), json!([null, 2]));
    assert_eq!(evaluate(&ruleset, "folk=orc").get("[a, b]"), json!([1, 2]));
}

#[test]
fn effects_apply_in_one_order_however_they_are_taken() {
    let effects = [
        ("a", "at_most = 50"),
        ("b", "multiply = 3"),
        ("c", "add = 2"),
        ("d", "set = 4"),
        ("e", "at_least = 20"),
        ("f", "set = 5"),
    ];
    let ruleset = rules(
        &(GIFTS.to_owned()
            + &effects.map(|(id, does)| format!("[gift.{id}]\neffect.e = {{ to = 'power', {does} }}\n")).concat()),
    );
    for (gifts, power) in [("b,c,d", (4 + 2) * 3), ("d,c,b", 18), ("e,b,c,d", 20), ("a,b,c", 36)] {
        assert_eq!(evaluate(&ruleset, &format!("gifts={gifts}")).get("power"), power, "{gifts}");
    }
    assert_eq!(evaluate(&ruleset, "gifts=d,f").failed(), ["conflicting-effects"]);
}

#[test]
fn of_one_type_the_best_bonus_and_the_worst_penalty_count() {
    let bonuses = [("a", 3, "luck"), ("b", 2, "luck"), ("c", -1, "luck"), ("d", 1, "dodge"), ("e", 1, "dodge")];
    let gifts = bonuses
        .map(|(id, size, kind)| format!("[gift.{id}]\neffect.e = {{ to = 'power', add = {size}, type = '{kind}' }}\n"))
        .concat();
    let ruleset = rules(&format!("{GIFTS}[stacking]\nluck = 'best'\ndodge = 'all'\n{gifts}"));
    assert_eq!(evaluate(&ruleset, "gifts=b,a").get("power"), 13);
    assert_eq!(evaluate(&ruleset, "gifts=a,b,c,d,e").get("power"), 10 + 3 - 1 + 1 + 1);
    let explanation = evaluate(&ruleset, "gifts=b,a").explain("power", 1).unwrap();
    assert_eq!(
        explanation.parts.iter().map(|part| (part.value.as_str(), part.counted)).collect::<Vec<_>>(),
        [("+3", true), ("+2", false)]
    );
}

#[test]
fn no_option_supports_itself() {
    let ruleset = rules(&format!(
        r#"{GIFTS}[gift]
        a     = {{ requires = "has('b')" }}
        b     = {{ requires = "has('a')" }}
        lift  = {{ requires = "power >= 12", effect.e = {{ to = "power", add = 2 }} }}
        boost = {{ effect.e = {{ to = "power", add = 2 }} }}
        meek  = {{ requires = "power <= 10", effect.e = {{ to = "power", add = 1 }} }}
        giver = {{ requires = "has('boost')", grants = "boost" }}
        top   = {{ requires = "'lift' in gifts" }}"#
    ));
    for (gifts, failed) in [
        ("a,b", &["gift.a", "gift.b"][..]),
        ("lift", &["gift.lift"]),
        ("giver", &["gift.giver"]),
        ("top,lift,boost", &[]),
        ("meek", &[]),
    ] {
        assert_eq!(evaluate(&ruleset, &format!("gifts={gifts}")).failed(), failed, "{gifts}");
    }
}

#[test]
fn removing_an_option_removes_all_that_it_brought() {
    let ruleset = rules(&format!(
        "{GIFTS}[gift]\na = {{ grants = 'b' }}\nb = {{ cost = 5, grants = ['a', 'c'] }}\nc = {{ effect.e = {{ to = 'power', add = 2 }} }}"
    ));
    let mut character = character(&ruleset, "gifts=[]");
    let before = character.evaluate().to_json();
    character.add("gifts", "a").unwrap();
    assert_eq!(character.evaluate().get("[power, points.spent, count(taken(gift))]"), json!([12, 1, 3]));
    character.remove("gifts", "a").unwrap();
    assert_eq!(character.evaluate().to_json(), before);
    assert_eq!(evaluate(&ruleset, "gifts=a,c").get("power"), 12, "picked and granted is taken once");
}

#[test]
fn nested_choices_are_asked_saved_and_checked() {
    let text = r#"[ruleset]
        [kind.job]
        [job.knight]
        choose.arts = { pick = "art", count = 2 }
        [kind.art]
        [art.riding]
        choose.steed = { pick = "steed", where = "steed != 'goat'" }
        [art.fencing]
        [kind.steed]
        [steed]
        goat  = {}
        horse = { effect.e = { to = "pace", add = 5 } }
        [choice.job]
        pick = "job"
        [value.pace]
        formula = 1"#;
    let folder = folder().with("game.toml", text);
    let ruleset = folder.load("game.toml").unwrap();
    let (mut character, mut asked) = (character(&ruleset, ""), Vec::new());
    for answer in ["knight", "riding", "horse", "fencing"] {
        assert_eq!(character.evaluate().get("pace"), json!(null));
        asked.push(character.questions().remove(0).path);
        character.set(asked.last().unwrap(), answer).unwrap();
    }
    assert_eq!(asked, ["job", "job.arts.1", "job.arts.1.steed", "job.arts.2"]);
    folder.write("c.toml", character.to_toml(folder.path("")));
    let sheet = folder.run("sheet c.toml --format json").ok().json();
    assert_eq!((&sheet["status"], &sheet["values"]["pace"]), (&json!("legal"), &json!(6)));
    folder.replace("c.toml", "horse", "goat");
    folder.run("check c.toml").ends(1).says("Goat cannot be chosen for `job.arts.1.steed`");
    assert_eq!(Generator::new(rulesmith::Character::new(&ruleset)).unwrap().generate(1, 0).unwrap().get("pace"), 6);
}

#[test]
fn members_of_a_family_can_read_each_other() {
    let ruleset = rules(
        "[kind.side]\n[side.left]\n[side.right]\n[value.a]\neach = 'side'\nformula = \"if side == 'left' then a.right + 1 else 5\"",
    );
    assert_eq!(evaluate(&ruleset, "").get("a"), json!({ "left": 6, "right": 5 }));
}

#[test]
fn a_fault_for_one_character_points_at_the_formula_with_its_values() {
    let ruleset = rules(
        "[choice.n]\ntype = 'number'\n[table.t]\nrows = { 0-3 = 1 }\n[value]\na.formula = '6 / n'\nb.formula = 't[n]'\n[rule.small]\nrequire = 'n < 9'",
    );
    let described = |settings| {
        evaluate(&ruleset, settings)
            .problems()
            .iter()
            .map(|problem| {
                format!("{} | {} | {}", problem.code(), problem.labels()[0].excerpt(), problem.labels()[0].message())
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(described("n=0"), ["division-by-zero | 6 / n | `n` is 0"]);
    assert_eq!(described("n=4"), ["failed-lookup | n | this is 4"]);
    assert_eq!(evaluate(&ruleset, "n=9").failed(), ["small"], "the look-up is an echo of the rule");
}

#[test]
fn a_waiver_lifts_one_rule_and_shows_on_the_sheet() {
    let mut character = character(&OLD_SCHOOL, "race=dwarf; class=fighter; level=11; hit_dice=11");
    character.waive("level_limit", "Chosen of the forge").unwrap();
    assert_eq!(character.evaluate().failed(), ["hit_dice"]);
    assert!(character.evaluate().sheet().to_text(false).contains("The GM waives level_limit: Chosen of the forge"));
    assert_eq!(
        character.waive("level_limt", "x").unwrap_err().diagnostics()[0].advice(),
        Some("did you mean `level_limit`?")
    );
}

#[test]
fn the_order_of_files_definitions_and_choices_changes_nothing() {
    let folder = folder();
    for (number, path) in entries("rulesets/heritage").iter().rev().enumerate() {
        let text = std::fs::read_to_string(path).unwrap();
        let mut blocks: Vec<_> = text.split("\n\n").collect();
        if ["aspects.toml", "traits.toml"].iter().any(|name| path.ends_with(name)) {
            blocks.reverse();
        }
        folder.write(&format!("shuffled/{number}.toml"), blocks.join("\n\n"));
    }
    assert_eq!(
        folder.run("roll shuffled --seed 3 --count 3").ok().out,
        folder.run("roll heritage --seed 3 --count 3").ok().out
    );
    let sheet = |traits| evaluate(&HERITAGE, &format!("trait_points=30; traits={traits}")).sheet().to_text(false);
    assert_eq!(sheet("fleet,veteran,watchful,weathered"), sheet("weathered,watchful,veteran,fleet"));
}

#[test]
fn every_shipped_ruleset_and_test_game_checks_clean_passes_its_tests_and_rolls() {
    let games = entries("tests/games").into_iter().map(|path| path.display().to_string());
    for name in rulesmith::Ruleset::shipped().into_iter().map(String::from).chain(games) {
        assert_eq!(run(&format!("check \"{name}\" --format json")).ok().all(), "", "{name}");
        assert!(!run(&format!("test \"{name}\" --format json")).ok().lines().is_empty(), "{name} has no tests");
        let rolled = run(&format!("roll \"{name}\" --seed 1 --count 4 --format json")).ok().lines();
        assert!(rolled.iter().all(|character| character["status"] == "legal"), "{name}");
    }
}
