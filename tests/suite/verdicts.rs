//! What is said of a character is true, and what is saved of one loads again.

use crate::support::{Folder, folder};
use serde_json::json;

/// A ruleset, and a character under it in `pc.toml`.
fn game(rules: &str, character: &str) -> Folder {
    folder()
        .with("game.toml", format!("ruleset = {{}}\n{rules}"))
        .with("pc.toml", format!("ruleset = 'game.toml'\n{character}"))
}

#[test]
fn a_rule_that_fails_only_for_late_members_shows_those() {
    let folder = game("rule.shelf = { each = '1..180', as = 'book', require = 'book <= 160' }", "choices = {}");
    folder.run("check pc.toml").ends(1).says("`161 <= 160` (and 19 more like it)").says("1 error");
    let explained = folder.run("explain pc.toml rule.shelf").says("rule.shelf = fails").says("161 = fails");
    assert!(!explained.out.contains("passes"), "{}", explained.out);
}

#[test]
fn one_entry_of_a_list_is_explained_as_that_entry() {
    let folder = game("choice.age.range = '1..9'\nvalue.marks.formula = '[age, age * 10, 7]'", "choices.age = 4");
    let explained = folder.run("explain pc.toml marks[2] --format json").ok().json();
    assert_eq!(explained["name"], "marks[2]");
    assert_eq!(explained["value"], "40");
    assert_eq!(explained["formula"], "age * 10");
    assert_eq!(explained["parts"][0]["name"], "age");
}

#[test]
fn an_options_own_effects_count_neither_for_nor_against_its_requirement() {
    let rules = "kind.vow = {}
        vow.fast  = { requires = 'vigour >= 4', effect.thin = { to = 'vigour', add = -3 } }
        vow.feast = { requires = 'vigour >= 4', effect.stout = { to = 'vigour', add = 3 } }
        choice = { vow.pick = 'vow', born.range = '1..6' }
        value.vigour.formula = 'born'";
    let sheet = game(rules, "choices = { vow = 'fast', born = 4 }").run("sheet pc.toml --format json").ok().json();
    assert_eq!(sheet["status"], "legal");
    assert_eq!(sheet["values"]["vigour"], 1);
    game(rules, "choices = { vow = 'feast', born = 3 }").run("check pc.toml").ends(1).says("unmet-requirement");
}

const SHARED_IDS: &str = "choice.load.range = '0..5'
    budget.coin = { total = 6, spent = 'load' }
    rule.load.require = 'load != 9'
    rule.coin.require = 'load != 9'";

#[test]
fn a_rule_and_a_choice_or_budget_of_one_id_are_waived_apart() {
    let folder = game(SHARED_IDS, "choices.load = 9");
    let mut left = vec!["budget.coin", "choice.load", "coin", "load"];
    let mut text = folder.read("pc.toml");
    loop {
        let mut failed: Vec<_> =
            folder.run("check pc.toml --format json").lines().iter().map(|line| line["rule"].to_string()).collect();
        failed.sort();
        assert_eq!(failed, left.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>());
        let Some(name) = left.pop() else { break };
        text += &format!("\nwaive.{name} = 'a strong mule'");
        folder.write("pc.toml", &text);
    }
}

#[test]
fn a_waiver_of_a_choice_is_saved_as_one() {
    let folder = game(SHARED_IDS, "choices.load = 1");
    folder.run("edit pc.toml --set load=6 --waive choice.load=mule").ok();
    assert_eq!(folder.run("sheet pc.toml --format json").ok().json()["waived"], json!({ "choice.load": "mule" }));
}

#[test]
fn a_test_names_a_failing_choice_either_way() {
    let tests = "test.plain = { choices.load = 6, fails = ['load'] }
        test.full  = { choices.load = 7, fails = ['choice.load', 'budget.coin'] }
        test.all   = { choices.load = 9, fails = ['choice.load', 'budget.coin', 'rule.load', 'coin'] }
        test.wrong = { choices.load = 9, fails = ['choice.load', 'budget.coin'] }";
    game(&format!("{SHARED_IDS}\n{tests}"), "").run("test game.toml").ends(1).says("3 passed, 1 failed");
}

#[test]
fn an_id_of_two_kinds_is_saved_with_its_kind() {
    let rules = "kind = { arm = {}, tool = {}, bag = {} }
        arm  = { pick = {}, mace = {} }
        tool.pick.effect.dig = { to = 'digging', add = 1 }
        bag.sack.choose.holds.pick = ['arm', 'tool']
        choice = { hand.pick = ['arm', 'tool'], back.pick = 'bag' }
        value.digging.formula = 0";
    let folder = game(rules, "choices = { hand = 'arm.mace', back = { id = 'sack', holds = 'tool.pick' } }")
        .with("next.toml", "ruleset.extends = 'game.toml'");
    folder.run("roll game.toml --count 8 --seed 1 -o party").ok();
    for (rolled, number) in folder.run("roll game.toml --count 8 --seed 1 --format json").ok().lines().iter().zip(1..) {
        let saved = folder.run(&format!("sheet party/{number}.toml --format json")).ok().json();
        assert_eq!(saved["values"], rolled["values"]);
    }
    folder.run("edit pc.toml --set hand=arm.pick").ok();
    folder.run("convert pc.toml --to next.toml -o moved.toml").ok();
    let choices = json!({ "hand": "arm.pick", "back": { "id": "sack", "holds": "tool.pick" } });
    assert_eq!(folder.run("sheet moved.toml --format json").ok().json()["choices"], choices);
}

#[test]
fn a_file_that_would_not_load_is_not_saved() {
    let verse = format!("choice.times.roll = '1d4'\nvalue.verse.text = '{{times}}{}'\n", "la".repeat(3_000));
    let too_long = "value.song.text = '{verse}{verse}'\nchoice.motto = { type = 'text', random.from = 'song' }";
    let too_many = "choice.mottos = { type = 'text', count = 1500, random.from = 'verse' }";
    for rules in [too_long, too_many] {
        let folder = game(&format!("{verse}{rules}"), "");
        folder.run("roll game.toml -o bard.toml").ends(1).says("error[limit]");
        assert!(!folder.path("bard.toml").exists());
    }
}

#[test]
fn an_option_that_a_guard_turns_away_is_no_member_of_a_family() {
    // The kinds stand before and after the family's own, and at every distance from it.
    for item in ["amulet", "w0", "w1", "w2", "w3", "w4", "w5", "w6", "w7"] {
        let wear: String = (0..8).map(|number| format!("wear.w{number} = {{}}\n")).collect();
        let rules = format!(
            "kind = {{ adornment = {{}}, arm = {{}}, wear = {{}} }}
            adornment.amulet = {{}}
            arm.axe = {{}}
            {wear}
            choice = {{ item.pick = ['adornment', 'arm', 'wear'], level.range = '1..20' }}
            value = {{ attack = {{ each = 'arm', formula = '3' }}, health.formula = '10' }}
            rule.armed = {{ severity = 'warning', require = 'item is arm and attack[item] >= 3' }}
            rule.low.require = 'level <= 5'"
        );
        let folder = game(&rules, &format!("choices = {{ item = '{item}', level = 9 }}"));
        folder.run("check pc.toml").ends(1).says("is arm and ? >= 3`").says("`9 <= 5`");
        let explained = folder.run("explain pc.toml rule.armed").says("rule.armed = fails");
        assert!(!explained.out.contains(&format!("attack.{item}")), "{}", explained.out);
    }
}

#[test]
fn families_are_equal_wherever_their_members_were_taken() {
    let rules = "kind.spell.repeat = true
        spell = { arc.requires = 'index >= 1', bolt = {} }
        choice.known = { pick = 'spell', count = 2 }
        value.by_list = { each = 'known', as = 'one', formula = '1' }
        value.by_kind = { each = 'spell', formula = '1' }
        rule.alike.require = 'by_list == by_kind'";
    game(rules, "choices.known = ['arc', 'bolt']").run("check pc.toml").ok().says("legal");
}

#[test]
fn wording_a_requirement_finds_no_fault_in_what_its_guard_turned_away() {
    let rules = "kind.feat = {}
        feat.prodigy.requires = 'level <= 3 and knack[level] >= 1'
        table.knack.rows = { 1-3 = 1 }
        choice = { level.range = '1..9', feat.pick = 'feat' }";
    game(rules, "choices = { level = 5, feat = 'prodigy' }")
        .run("check pc.toml")
        .says("unmet-requirement")
        .says("1 error");
}
