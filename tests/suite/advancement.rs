//! Grants with conditions, features by level, `removes`, and starting kits.

use crate::support::*;
use rulesmith::{Character, Generator, Status};
use serde_json::json;

const CLASSES: &str = r#"
steps = ["class", "level", "levels", "background", "archetype"]

[choice]
class      = { pick = "class", when = "false" }
level      = { range = "1..8", default = 1 }
levels     = { pick = "class", count = "level" }
background = { pick = "background", optional = true }
archetype  = { pick = "archetype", optional = true }

[value]
might   = { formula = 10 }
attacks = { formula = 1 }

[kind.class]
repeat   = true
advances = "times(class)"

[class.fighter.at]
1 = ["second_wind"]
2 = ["bravery"]
3 = [{ id = "subclass", of = "fighter" }]
4 = ["improvement"]
5 = ["extra_attack"]
6 = ["improvement"]

[class.ranger.at]
1 = ["extra_attack"]
2 = ["improvement"]

[kind.feature]
[feature]
second_wind  = {}
steady       = { effect.calm = { to = "might", add = 100 } }
bravery      = { grants = ["steady"] }
extra_attack = { effect.more = { to = "attacks", add = 1 } }
improvement  = { repeat = true, choose.feat = { pick = "feat" } }
keen         = { choose.sense = { type = "sense" } }

[feature.subclass]
repeat      = true
choose.of   = { type = "class" }
choose.path = { pick = "path", where = "path.class == of" }

[kind.path]
fields.class = "class"
advances     = "times(path.class)"

[path]
champion = { class = "fighter", at.5 = ["keen"] }
hunter   = { class = "ranger" }

[kind.sense]
[sense]
sight = {}
smell = {}

[kind.feat]
[feat]
strong = { repeat = true, effect.up = { to = "might", add = 2 } }
mighty = { requires = "might >= 112", effect.up = { to = "might", add = 5 } }

[feat.initiate]
repeat        = "distinct"
choose.list   = { type = "class" }
choose.spells = { pick = "spell", count = 2, where = "spell.list == list" }

[kind.spell]
fields.list = "class"
[spell]
smite = { list = "fighter" }
rally = { list = "fighter" }
track = { list = "ranger" }
snare = { list = "ranger" }
mark  = { list = "ranger" }

[kind.background]
[background.guide]
grants = [{ id = "initiate", list = "ranger" }]

[kind.archetype]
[archetype.coward]
requires = "has('bravery')"
removes  = ["bravery"]
"#;

fn fighter(level: usize) -> String {
    format!("level={level}; levels={}", vec!["fighter"; level].join(","))
}

#[track_caller]
fn refusal(text: &str) -> String {
    folder().with("game.toml", format!("[ruleset]\n{text}")).run("check game.toml").ends(1).all()
}

const SURGE: &str = r#"
[choice]
rank   = { range = "1..3" }
origin = { pick = "origin" }

[value.power]
formula = 1

[kind.origin]
[origin]
plain = {}
storm = { grants = ["spark", { id = "surge", when = "rank >= 2" }] }

[kind.gift]
fields.cost = "number"
[gift]
spark = { cost = 1 }
surge = { cost = 4, effect.up = { to = "power", add = 3 } }
"#;

#[test]
fn a_grant_follows_its_condition() {
    let ruleset = rules(SURGE);
    let asked = "[power, times('surge'), sum(gift.cost for gift in origin.grants)]";
    assert_eq!(evaluate(&ruleset, "origin=storm; rank=1").get(asked), json!([1, 0, 1]));
    assert_eq!(evaluate(&ruleset, "origin=storm; rank=2").get(asked), json!([4, 1, 5]));
    assert_eq!(evaluate(&ruleset, "origin=storm").get(asked), json!([null, null, null]));
    assert_eq!(evaluate(&ruleset, "origin=plain").get(asked), json!([1, 0, 0]));
    assert_eq!(evaluate(&ruleset, "origin=storm").get("has('spark')"), true);
    assert_eq!(character(&ruleset, "origin=storm; rank=2").choices(), json!({ "origin": "storm", "rank": 2 }));
}

#[test]
fn odds_explanations_and_listings_see_a_condition() {
    let text = format!("[ruleset]\n{}", SURGE.replace("range = \"1..3\"", "roll = \"1d3\""));
    let folder = folder().with("game.toml", text);
    folder.run("check game.toml").ok().says("no errors");
    folder.run("odds game.toml --of power --set origin=storm").ok().says("66.6");
    folder.run("list game.toml origin").ok().says("Surge when rank >= 2");
    folder.run("roll game.toml --set origin=storm --set rank=3 -o a.toml").ok();
    folder.run("explain a.toml power").ok().says("Surge");
    folder.run("edit a.toml --set rank=");
    folder.run("explain a.toml power").says("an open choice of rank may change it");
}

#[test]
fn a_grant_can_come_from_a_field_or_a_formula() {
    let ruleset = rules(
        r#"
[choice]
origin = { pick = "origin" }
rank   = { range = "1..3" }

[kind.origin]
fields.gift = { type = "gift", optional = true }
grants      = [{ from = "origin.gift" }]

[origin]
plain = {}
storm = { gift = "spark" }
wild  = { grants = [{ from = "if rank > 1 then ['claw', 'fang'] else []" }] }

[kind.gift]
[gift]
spark = { choose.size = { range = "1..2" } }
claw  = {}
fang  = {}
"#,
    );
    assert_eq!(evaluate(&ruleset, "origin=plain").get("taken(gift)"), json!([]));
    assert_eq!(evaluate(&ruleset, "origin=wild; rank=2").get("taken(gift)"), json!(["claw", "fang"]));
    assert_eq!(evaluate(&ruleset, "origin=wild").get("has('claw')"), json!(null));
    assert_eq!(evaluate(&ruleset, "origin=storm; rank=1").open(), ["origin.spark.size"]);
    assert_eq!(evaluate(&ruleset, "origin=storm; origin.spark.size=2").get("has('spark', 2)"), true);
}

#[test]
fn each_level_opens_only_what_is_new() {
    let ruleset = rules(CLASSES);
    let mut hero = character(&ruleset, "levels=fighter");
    let steps = [
        ("", ""),
        ("levels.3.subclass_3.path", "champion"),
        ("levels.4.improvement_4.feat", "strong"),
        ("levels.3.subclass_3.path.keen.sense", "smell"),
        ("levels.6.improvement_6.feat", "mighty"),
    ];
    for (level, (path, answer)) in (2..).zip(steps) {
        hero.set("level", &level.to_string()).unwrap();
        hero.add("levels", "fighter").unwrap();
        assert_eq!(hero.evaluate().open().join(","), path);
        if !path.is_empty() {
            let asked = hero.questions().into_iter().find(|question| question.path == path).unwrap();
            assert!(asked.name.contains(&format!(" at level {level}: ")), "{}", asked.name);
            hero.set(path, answer).unwrap();
        }
        assert_eq!(hero.evaluate().status(), Status::Legal);
    }
    assert_eq!(hero.evaluate().get("[might, attacks]"), json!([117, 2]));
    assert_eq!(
        hero.choices()["levels"],
        json!([
            "fighter",
            "fighter",
            { "id": "fighter", "subclass_3": { "path": { "id": "champion", "keen": { "sense": "smell" } } } },
            { "id": "fighter", "improvement_4": { "feat": "strong" } },
            "fighter",
            { "id": "fighter", "improvement_6": { "feat": "mighty" } },
        ])
    );
}

#[test]
fn answers_stay_with_their_class_and_level() {
    let ruleset = rules(CLASSES);
    let answers = "levels.fighter.subclass_3.path=champion; levels.fighter.improvement_4.feat=strong";
    let mut hero = character(&ruleset, &format!("{}; {answers}", fighter(4)));
    hero.set("level", "6").unwrap();
    hero.set("levels", "ranger,fighter,ranger,fighter,fighter,fighter").unwrap();
    assert_eq!(hero.evaluate().open(), ["levels.3.improvement_2.feat"]);
    assert_eq!(hero.choices()["levels"][5], json!({ "id": "fighter", "improvement_4": { "feat": "strong" } }));

    hero.set("levels", "fighter,fighter").unwrap();
    hero.set("level", "2").unwrap();
    assert_eq!(hero.evaluate().status(), Status::Legal);
    assert_eq!(hero.evaluate().get("[has('champion'), has('strong')]"), json!([false, false]));

    hero.set("level", "4").unwrap();
    hero.add("levels", "fighter,fighter").unwrap();
    assert_eq!(hero.evaluate().status(), Status::Legal);
    assert_eq!(hero.evaluate().get("might"), 112);
    hero.set("levels.4.improvement_4", "").unwrap();
    assert_eq!(hero.evaluate().open(), ["levels.4.improvement_4.feat"]);
}

#[test]
fn in_a_list_in_order_each_level_sees_only_those_before_it() {
    let text = CLASSES.replace(r#"count = "level" }"#, r#"count = "level", in_order = true }"#);
    let text = text.replace(r#"{ id = "subclass", of = "fighter" }"#, r#""subclass""#);
    let ruleset = rules(&text.replace("choose.of   = { type = \"class\" }", "").replace("== of", "== parent"));
    let failures = |path: &str, fourth: &str, sixth: &str| {
        let answers = format!(
            "levels.3.subclass_3.path={path}; levels.4.improvement_4.feat={fourth}; levels.6.improvement_6.feat={sixth}"
        );
        evaluate(&ruleset, &format!("{}; {answers}", fighter(6))).failed().join(",")
    };
    assert_eq!(failures("champion", "strong", "mighty"), "");
    assert_eq!(failures("champion", "mighty", "strong"), "feat.mighty");
    assert_eq!(failures("hunter", "strong", "mighty"), "feature.subclass");
    let generator = Generator::new(character(&ruleset, "level=8")).unwrap();
    for seed in 0..10 {
        assert_eq!(generator.generate(seed, 0).unwrap().get("count(levels)"), 8);
    }
}

#[test]
fn a_later_level_of_a_subclass_sees_the_character_of_that_level() {
    let text = CLASSES.replace(r#"count = "level" }"#, r#"count = "level", in_order = true }"#);
    let ruleset =
        rules(&text.replace(r#"type = "sense" }"#, r#"type = "sense", where = "sense == 'sight' or might == 112" }"#));
    let failures = |fourth: &str| {
        let answers = "levels.3.subclass_3.path=champion; levels.3.subclass_3.path.keen.sense=smell";
        let feats = format!("levels.4.improvement_4.feat={fourth}; levels.6.improvement_6.feat=strong");
        evaluate(&ruleset, &format!("{}; {answers}; {feats}", fighter(6))).failed().join(",")
    };
    assert_eq!(failures("strong"), "");
    assert_eq!(failures("{ id = 'initiate', list = 'ranger', spells = ['track', 'mark'] }"), "feature.keen");
}

#[test]
fn a_feature_from_two_classes_counts_once() {
    let ruleset = rules(CLASSES);
    let levels = "level=6; levels=fighter,fighter,fighter,fighter,fighter,ranger";
    assert_eq!(evaluate(&ruleset, levels).get("times('extra_attack')"), 1);
}

fn one_class_by_default() -> String {
    let text = CLASSES.replace(r#"pick = "class", when = "false""#, r#"type = "class""#);
    text.replace(r#"count = "level" }"#, r#"count = "level", default = "class" }"#)
}

#[test]
fn levels_that_stand_by_default_are_rolled_and_can_go_down_and_up() {
    let folder = folder().with("game.toml", format!("[ruleset]\n{}", one_class_by_default()));
    folder.run("roll game.toml --seed 1 --set class=fighter --set level=6 -o a.toml").ok();
    let rolled = folder.read("a.toml");
    assert!(
        rolled.contains("improvement_6") && !rolled.contains("second_wind") && !rolled.contains("of ="),
        "{rolled}"
    );
    let choices = || folder.run("sheet a.toml --format json").ok().json()["choices"].clone();
    let before = choices();
    folder.run("edit a.toml --set level=2").ok().says("(legal)");
    folder.run("edit a.toml --set level=6").ok().says("(legal)");
    assert_eq!(choices(), before);
}

#[test]
fn a_class_that_is_added_comes_after_the_levels_that_stand_by_default() {
    let folder = folder().with("game.toml", format!("[ruleset]\n{}", one_class_by_default()));
    folder.run("roll game.toml --set class=fighter --set level=2 -o a.toml").ok();
    let levels = |edits: &str| {
        folder.run(&format!("edit a.toml {edits}")).ok();
        folder.run("sheet a.toml --format json").json()["choices"]["levels"].clone()
    };
    assert_eq!(levels("--set level=3 --add levels=ranger"), json!(["fighter", "fighter", "ranger"]));
    assert_eq!(levels("--set levels=fighter,ranger,fighter"), json!(["fighter", "ranger", "fighter"]));
    assert_eq!(levels("--set level=2 --remove levels=fighter"), json!(["fighter", "ranger"]));
    folder.run("edit a.toml --add levels=fighter").ends(1).says("has 3 entries, but this character gets 2");
}

#[test]
fn every_roll_is_legal() {
    for text in [CLASSES.to_owned(), one_class_by_default()] {
        let ruleset = rules(&text);
        for settings in ["level=1", "level=4; background=guide", "level=8; background=guide"] {
            let generator = Generator::new(character(&ruleset, settings)).unwrap();
            for seed in 0..15 {
                let hero = generator.generate(seed, 0).unwrap_or_else(|error| panic!("{settings}, {seed}: {error}"));
                let due =
                    "count([at for at in [4, 6] if times('fighter') >= at]) + (if times('ranger') >= 2 then 1 else 0)";
                assert_eq!(hero.get("times('improvement')"), hero.get(due));
            }
        }
    }
}

#[test]
fn a_settled_answer_stands_and_the_rest_are_asked() {
    let ruleset = rules(CLASSES);
    let guide = |more: &str| character(&ruleset, &format!("levels=fighter; background=guide; {more}"));
    assert_eq!(guide("").evaluate().open(), ["background.initiate.spells"]);
    let hero = guide("background.initiate.spells=track,mark");
    assert_eq!(hero.evaluate().status(), Status::Legal);
    assert_eq!(hero.evaluate().get("has('mark')"), true);
    assert_eq!(hero.choices()["background"], json!({ "id": "guide", "initiate": { "spells": ["track", "mark"] } }));
    assert_eq!(guide("background={ id = 'guide', initiate = ['track', 'mark'] }").choices(), hero.choices());
    assert_eq!(guide("background.initiate.spells=track,smite").evaluate().status(), Status::Illegal);
    let changed = guide("background.initiate.list=fighter").evaluate();
    assert_eq!(changed.problems()[0].message(), "`background.initiate.list` is settled as Ranger");
}

#[test]
fn a_granted_option_that_must_differ_is_asked_again_and_checked() {
    let ruleset = rules(
        r#"
[choice.class]
pick = "class"
[kind]
class   = { advances = 2 }
feature = {}
[class.scout]
at = { 1 = ["foe"], 2 = ["foe"] }
[feature.foe]
repeat      = "distinct"
choose.sort = { range = "1..2" }
"#,
    );
    let scout = |more: &str| evaluate(&ruleset, &format!("class=scout; {more}"));
    assert_eq!(scout("").open(), ["class.foe_1.sort", "class.foe_2.sort"]);
    assert_eq!(scout("class.foe_1.sort=1; class.foe_2.sort=2").status(), Status::Legal);
    assert_eq!(scout("class.foe_1.sort=1; class.foe_2.sort=1").failed(), ["feature.foe"]);
    let generator = Generator::new(Character::new(&ruleset)).unwrap();
    for seed in 0..8 {
        assert_eq!(generator.generate(seed, 0).unwrap().get("has('foe', 1) and has('foe', 2)"), true);
    }
}

#[test]
fn an_option_takes_a_granted_one_away_with_all_that_it_brought() {
    let ruleset = rules(CLASSES);
    assert_eq!(evaluate(&ruleset, &fighter(2)).get("might"), 110);
    let coward = evaluate(&ruleset, &format!("{}; archetype=coward", fighter(2)));
    assert_eq!(coward.status(), Status::Legal);
    assert_eq!(coward.get("[has('bravery'), has('steady'), has('second_wind')]"), json!([false, false, true]));
    assert_eq!(coward.get("might"), 10);
    assert_eq!(evaluate(&ruleset, &format!("{}; archetype=coward", fighter(1))).failed(), ["archetype.coward"]);
    let required = rules(&CLASSES.replace(r#""archetype", optional = true"#, r#""archetype""#));
    assert_eq!(evaluate(&required, &fighter(2)).get("might"), json!(null));
}

#[test]
fn no_option_meets_its_own_requirement_through_a_condition() {
    let ruleset = rules(
        r#"
[choice]
origin = { pick = "origin" }
feats  = { pick = "feat", many = true }
[kind]
origin = {}
feat   = {}
gift   = {}
[origin.storm]
grants = [{ id = "surge", when = "has('rider')" }]
[gift.surge]
[feat.rider]
requires = "has('surge')"
"#,
    );
    assert_eq!(evaluate(&ruleset, "origin=storm; feats=rider").failed(), ["feat.rider"]);
}

const KIT: &str = r#"
[choice]
kit  = { pick = "kit" }
gear = { pick = "item", many = true }

[budget.gold]
total = "3 + sum(item.cost for item in kit.grants)"
spent = "sum(item.cost for item in gear)"

[value.armor]
formula = 10

[kind.kit]
[kit.soldier]
grants = [{ id = "mail", worn = true, into = "gear" }, { id = "sword", into = "gear" }]

[kind.item]
fields.cost = "number"
[item]
sword = { cost = 10 }
rope  = { cost = 2 }
mail  = { cost = 50, choose.worn = { type = "yes/no" }, effect.hard = { to = "armor", add = 4, when = "worn" } }
"#;

#[test]
fn a_kit_starts_a_list_that_the_player_can_change() {
    let ruleset = rules(KIT);
    let mut hero = character(&ruleset, "kit=soldier");
    let figures = |hero: &Character<'_>| hero.evaluate().get("[armor, gold.left, count(gear)]");
    assert_eq!(hero.choices(), json!({ "kit": "soldier" }));
    assert_eq!(figures(&hero), json!([14, 3, 2]));
    hero.set("gear.mail.worn", "no").unwrap();
    assert_eq!(figures(&hero), json!([10, 3, 2]));
    hero.remove("gear", "sword").unwrap();
    assert_eq!(figures(&hero), json!([10, 13, 1]));
    assert_eq!(hero.evaluate().get("has('sword')"), false);
    let rolled = Generator::new(Character::new(&ruleset)).unwrap().generate(1, 0).unwrap();
    assert_eq!(rolled.get("[item.id for item in gear]"), json!(["mail", "sword", "rope"]));
}

#[test]
fn an_overlay_adds_to_one_level() {
    let overlay = "[ruleset]\nextends = \"game.toml\"\n[class.fighter.at]\n1 = { add = [\"extra_attack\"] }\n5 = []\n";
    let folder = folder().with("game.toml", format!("[ruleset]\n{CLASSES}")).with("house.toml", overlay);
    let ruleset = folder.load("house.toml").unwrap();
    assert_eq!(evaluate(&ruleset, &fighter(1)).get("taken(feature)"), json!(["extra_attack", "second_wind"]));
    folder.run("diff game.toml house.toml").says("at 1").says("Second wind; Extra attack");
    assert!(!folder.run("check house.toml").ok().all().contains("no character can"));
}

#[test]
fn saved_answers_outlast_a_rename_and_a_second_level() {
    let overlay = "[ruleset]\nextends = \"game.toml\"\n[rename]\nfeature.improvement = \"boon\"\n\
                   [feature.keen]\nrepeat = true\n[path.champion.at]\n8 = [\"keen\"]\n";
    let folder = folder().with("game.toml", format!("[ruleset]\n{CLASSES}")).with("house.toml", overlay);
    let levels = "--set level=5 --set levels=fighter,fighter,fighter,fighter,fighter";
    folder.run(&format!("roll game.toml {levels} --set levels.4.improvement_4.feat=initiate -o a.toml")).ok();
    folder.replace("a.toml", "game.toml", "house.toml");
    folder.run("edit a.toml --set levels.4.boon_4.feat=strong").ok().says("(legal)");
    let saved = folder.read("a.toml");
    assert!(saved.contains("strong") && !saved.contains("initiate") && saved.contains("keen ="), "{saved}");
}

#[test]
fn an_authors_id_wins_over_each_new_key() {
    let ruleset = rules(
        r#"
[choice.spot]
pick = "spot"
[kind.spot.fields]
at       = "number"
advances = "number"
removes  = "text"
[spot.ford]
at       = 1
advances = 2
removes  = "mud"
grants   = [{ id = "boat", into = 7 }]
[kind.thing]
[thing.boat]
choose.into = { type = "number" }
"#,
    );
    let ford = evaluate(&ruleset, "spot=ford");
    assert_eq!(ford.get("spot.at + spot.advances"), 3);
    assert_eq!(ford.get("has('boat', 7)"), true);
}

#[test]
fn each_mistake_is_reported_with_its_fix() {
    let cases = [
        (SURGE, "rank >= 2", "power >= 2", "`power` depends on itself: power → surge → power"),
        (SURGE, "rank >= 2", "count(origin.grants) > 1", "`origin.grants` depends on itself"),
        (SURGE, "rank >= 2", "rank", "yes/no"),
        (SURGE, "when =", "wen =", "did you mean `when`?"),
        (SURGE, "id = \"surge\"", "from = \"rank\"", "only options can be granted, and this is a number"),
        (SURGE, "spark = { cost = 1 }", "spark = { cost = 1, removes = [\"spark\"] }", "`spark` depends on itself"),
        (CLASSES, "advances = \"times(class)\"", "", "add a line such as `advances = \"level\"`"),
        (CLASSES, "5 = [\"extra", "5-6 = [\"extra", "`5-6` is not a level"),
        (CLASSES, "{ repeat = true, choose.feat", "{ choose.feat", "add `repeat = true` under `[feature.improvement]`"),
        (CLASSES, "removes  = [\"bravery\"]", "removes = [\"bravry\"]", "did you mean `bravery`?"),
        (
            KIT,
            "\"sword\", into = \"gear\"",
            "\"sword\", into = \"kit\"",
            "`kit` is not a list that things can be added to",
        ),
        (KIT, "\"sword\", into", "\"soldier\", into", "`gear` cannot hold `soldier`"),
    ];
    for (text, old, new, expected) in cases {
        let message = refusal(&text.replace(old, new));
        assert!(message.contains(expected), "no `{expected}` in:\n{message}");
    }
    let many = vec!["\"spark\""; 2_001].join(",");
    assert!(refusal(&SURGE.replace("\"spark\",", &format!("{many},"))).contains("grants in one option"));
    let idle = format!("[ruleset]\n{}", CLASSES.replace("removes  = [\"bravery\"]", "removes = [\"strong\"]"));
    folder().with("game.toml", idle).run("check game.toml").ok().says("nothing grants `strong`");
}
