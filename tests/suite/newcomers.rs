//! What someone tries first, with granted options, tables and spreadsheets.

use crate::support::*;
use serde_json::json;

const GAME: &str = r#"
[ruleset]

[choice]
class = { pick = "class" }
level = { range = "1..6", default = 3 }
mood  = { roll = "d6", rows = { 1-3 = "grim", 4-6 = "glad" } }

[table.rank]
rows = { 1-3 = 1, 4-6 = 2 }

[value.pay]
formula = "rank[level]"

[kind.class]
advances = "level"

[class.fighter.at]
1 = ["bravery"]
3 = ["path"]
5 = ["surge"]

[kind.feature]

[feature]
bravery = {}
surge   = {}
path    = { choose.subclass = { pick = "subclass", random.weight = "if subclass == 'knight' then 1 else 0" } }

[kind.subclass]

[subclass]
knight = {}
rogue  = { removes = ["bravery"] }
"#;

fn game() -> Folder {
    folder().with("game.toml", GAME).with("ada.toml", "ruleset = 'game.toml'\n[choices]\nclass = 'fighter'")
}

fn overlay(text: &str) -> Run {
    game().with("house.toml", format!("[ruleset]\nextends = 'game.toml'\n{text}")).run("check house.toml --format json")
}

#[test]
fn odds_reach_a_subclass_by_its_kind_or_its_path() {
    let chances = |request: &str| {
        game().run(&format!("odds game.toml --sample 20 --seed 1 --format json {request}")).ok().json()["pmf"].clone()
    };
    assert_eq!(chances("--of subclass"), json!({ "knight": "1/1" }));
    assert_eq!(chances("--of class.path.subclass"), json!({ "knight": "1/1" }));
    assert_eq!(chances("--of class.path.subclass --set level=1"), json!({ "none": "1/1" }));
    game().run("odds game.toml --of class.path.subclas").ends(1).says("taken(feature)");
}

#[test]
fn explain_says_what_grants_an_option_and_what_takes_it_away() {
    let folder = game();
    folder.run("edit ada.toml --set class.path.subclass=knight").ok();
    folder.run("explain ada.toml bravery").ok().says("has it").says("Fighter: grants it at level 1");
    folder.run("explain ada.toml surge").ok().says("does not have it").says("at level 5 (not counted");
    folder.run("explain ada.toml subclass.knight").ok().says("picked at class.path.subclass");
    folder.run("edit ada.toml --set class.path.subclass=rogue").ok();
    folder.run("explain ada.toml bravery").ok().says("Rogue takes it away");
}

#[test]
fn an_inner_choice_that_is_set_alone_leads_to_its_path() {
    game().run("edit ada.toml --set subclass=knight").ends(1).says("did you mean `class.path.subclass`?");
    game().run("roll game.toml --set subclass=knight").ends(1).says("first set the choices that bring that option");
}

#[test]
fn a_sheet_with_no_layout_lists_what_is_granted() {
    let folder = game();
    folder.run("edit ada.toml --set class.path.subclass=knight").ok();
    let sheet = folder.run("sheet ada.toml").ok().says("Granted").says("Bravery");
    assert!(!sheet.out.contains("Surge"), "{}", sheet.out);
}

#[test]
fn the_options_that_are_taken_are_labelled_with_their_kind() {
    let folder = game().with("game.toml", format!("{GAME}\n[sheet.class]\nshow = ['taken(feature)']"));
    folder.run("edit ada.toml --set class.path.subclass=knight").ok();
    folder.run("sheet ada.toml").ok().says("Feature  Bravery");
}

#[test]
fn a_row_under_the_wrong_heading_is_one_mistake_with_its_fix() {
    for (text, heading) in [
        ("[choice.mood.rows.change]\n3 = 'odd'", "[choice.mood.change]"),
        ("[choice.mood]\n3 = 'odd'", "[choice.mood.change]"),
        ("[table.rank.rows.change]\n3 = 4", "[table.rank.change]"),
        ("[table.rank]\n3 = 4\n5-6 = 7", "[table.rank.change]"),
        ("[table.loyalty]\n1-3 = 4\n'4+' = 7", "[table.loyalty.rows]"),
    ] {
        let run = overlay(text).ends(1).says(heading);
        assert_eq!(run.lines().len(), 1, "{}", run.all());
    }
    overlay("[choice.mood.rows]\n3 = 'odd'").ok().says("write `change` in its place");
}

fn items(csv: &str) -> Folder {
    let rules = "[ruleset]\n[kind.item]\nfrom = 'items.csv'\nfields.weight = 'number'\n[choice.item]\npick = 'item'";
    folder().with("game.toml", rules).with("items.csv", csv)
}

#[test]
fn the_blank_cells_of_a_column_are_one_mistake() {
    let run = items("name,weight\nAxe,\nBow,2\nCap,\nDart,\nEgg,").run("check game.toml --format json").ends(1);
    assert_eq!(run.says("4 places in all").json()["line"], 2);
}

#[test]
fn a_cell_can_hold_a_fraction_as_books_print_it() {
    let ruleset = items("name,weight\nAxe,1½\nBow,¼\nCap,2 3/4\nDart,-1 ½\nEgg,1/2").load("game.toml").unwrap();
    let weights = evaluate(&ruleset, "").get("[one.weight for one in options(item)]");
    assert_eq!(weights, json!([1.5, 0.25, 2.75, -1.5, 0.5]));
}

#[test]
fn check_finds_a_look_up_that_a_list_pushes_off_its_table() {
    let review = |feats: &str, more: &str| {
        let game = format!(
            "choice.base.range = '3..18'\nchoice.feats = {{ pick = 'feat', {feats} }}\nkind.feat = {{}}\nfeat.idle.repeat = true\n\
             feat.mighty = {{ repeat = true, effect.up = {{ to = 'score', add = 1 }} }}\nvalue.score.formula = 'base'\n\
             table.bonus.rows = {{ 3-10 = 0, 11-20 = 1 }}\nvalue.attack.formula = 'bonus[score]'\n{more}"
        );
        dotted_rules(&game).review().iter().map(|warning| warning.message().to_owned()).collect::<Vec<_>>()
    };
    for feats in ["many = true", "count = 3"] {
        assert!(review(feats, "")[0].contains("21"), "{feats}");
    }
    // Each of these keeps the score to 20.
    assert_eq!(review("count = 2", ""), [""; 0]);
    assert_eq!(review("many = true", "rule.cap.require = 'score <= 20'"), [""; 0]);
    assert_eq!(review("many = true", "budget.picks = { total = 2, spent = 'count(feats)' }"), [""; 0]);
}

#[test]
fn an_id_with_its_kind_wins_over_names() {
    let ruleset = dotted_rules(
        "kind.feature = {}\nfeature.style = {}\nfeature.other.name = 'Style'\n\
         kind.class = {}\nclass.knight.grants = ['feature.style']\nchoice.class.pick = 'class'",
    );
    assert_eq!(evaluate(&ruleset, "class=knight").get("taken(feature)"), json!(["style"]));
}

#[test]
fn a_list_compared_with_a_kind_in_when_is_compared_with_all_its_options() {
    let game = |test: &str| {
        dotted_rules(&format!(
            "kind.skill = {{}}\nskill = {{ art = {{}}, lore = {{}} }}\nchoice.best.type = 'skill'\n\
             choice.known = {{ type = 'skill', many = true }}\nvalue.learned.formula = 'sorted(known)'\n\
             value.favored.formula = 'best'\nchoice.rank = {{ each = 'skill', range = '1..3', when = '{test}' }}"
        ))
    };
    for test in ["learned == skill", "skill in [learned]", "[skill] == [learned]", "learned + [] == skill"] {
        let ruleset = game(test);
        assert_eq!(evaluate(&ruleset, "best=art; known=art").get("rank"), json!(null), "{test}");
        assert_eq!(evaluate(&ruleset, "best=art; known=art,lore").open(), ["rank"], "{test}");
    }
    for test in ["favored == skill", "skill in learned"] {
        let ranks = evaluate(&game(test), "best=art; known=art; rank.art=2").get("rank");
        assert_eq!(ranks, json!({ "art": 2, "lore": null }), "{test}");
    }
}

#[test]
fn a_plain_grant_needs_no_answer_to_a_choice_with_a_condition() {
    let game = |grant: &str| {
        dotted_rules(&format!(
            "kind = {{ race = {{}}, gift = {{}} }}\nchoice.race.pick = 'race'\nchoice.level.range = '1..3'\n\
             gift.luck.choose.charm = {{ range = '1..3', when = 'level > 1' }}\nrace.elf.grants = [{grant}]"
        ))
    };
    let plain = game("'luck'");
    assert_eq!(evaluate(&plain, "race=elf; level=2").status(), rulesmith::Status::Legal);
    assert_eq!(character(&plain, "race=elf; level=2").questions().len(), 1);
    let conditional = game("{ id = 'luck', when = 'level > 0' }");
    assert_eq!(evaluate(&conditional, "race=elf; level=2").open(), ["race.luck.charm"]);
}

#[test]
fn an_implied_answer_is_written_down_once_the_others_settle_it() {
    let ruleset = dotted_rules(
        "kind.class.repeat = true\nclass = { mage = {}, thief = {} }\n\
         choice.class = { type = 'class', implied = 'first(levels)' }\n\
         choice.level = { range = '1..5', default = 1, implied = 'count(levels)' }\n\
         choice.levels = { pick = 'class', count = 'level', default = 'class' }",
    );
    let both = json!({ "class": "thief", "level": 2, "levels": ["thief", "mage"] });
    assert_eq!(character(&ruleset, "levels=thief,mage").choices(), both);
    assert_eq!(character(&ruleset, "class=mage").choices(), json!({ "class": "mage" }));
    assert_eq!(evaluate(&ruleset, "level=2").open(), ["class"]);
    assert_eq!(evaluate(&ruleset, "class=mage; levels=thief").get("class"), "mage");

    let folder = folder().with("game.toml", "[ruleset]\n[choice.dice]\nroll = 'd6'\ncount = 2\nimplied = 3");
    folder.run("check game.toml").ends(1).says("only a `[choice.*]` with one answer can be implied");
}

#[test]
fn a_member_is_not_open_until_it_is_known_to_be_asked() {
    let ruleset = dotted_rules(
        "kind.skill = {}\nskill = { art = {}, lore = {} }\nchoice.best.type = 'skill'\n\
         choice.rank = { each = 'skill', range = '1..3', when = 'skill == best' }",
    );
    assert_eq!(evaluate(&ruleset, "").open(), ["best"]);
    assert_eq!(evaluate(&ruleset, "best=art").open(), ["rank"]);
}
