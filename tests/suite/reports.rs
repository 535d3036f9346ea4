//! What `edit` and `diff` say has changed, and what spreadsheets and Windows need.

use crate::support::*;

#[test]
fn adding_an_overlay_reports_the_figures_that_it_changes() {
    let folder = folder().with("b.toml", BRUNNA).with("tough.toml", "[effect.tough]\nto = 'hit_points'\nadd = 5");
    folder.run("edit b.toml --with tough.toml").ok().says("hit_points: 26 → 31");
}

const GAME: &str = r#"
[ruleset]
steps = ["might", "gift"]
[stacking]
luck = "best"
spare = "all"
[kind.gift]
order = ["charm", "ring"]
fields.price = { type = "number", per = "gift", default = 1 }
[gift.charm]
requires = [{ require = "might > 1", message = "too weak" }]
effect.lucky = { to = "power", add = 1, type = "luck" }
[gift.ring]
[choice.gift]
pick = "gift"
[choice.might]
type = "number"
[value.power]
formula = "might"
[budget.coins]
total = 5
spent = "might"
[rule.sane]
require = "might < 9"
[convert.heritage]
might = "score.str"
"#;

#[test]
fn diff_sees_every_kind_of_rule() {
    let folder = folder().with("old.toml", GAME);
    for (old, new, said) in [
        ("luck = \"best\"", "luck = \"all\"", "Stacking luck (luck): changed\n  bonuses that count: best → all"),
        ("[\"charm\", \"ring\"]", "[\"ring\", \"charm\"]", "order: charm, ring → ring, charm"),
        ("[\"might\", \"gift\"]", "[\"gift\", \"might\"]", "order: might, gift → gift, might"),
        ("spare = \"all\"", "spare = \"best\"", "Stacking spare (spare): changed"),
        ("too weak", "feeble", "message for might > 1: too weak → feeble"),
        ("[gift.ring]", "[gift.ring]\naliases = ['band']", "aliases: none → band"),
        ("[gift.ring]", "[gift.ring]\nplaceholder = true", "placeholder: no → yes"),
        ("pick = \"gift\"", "type = \"gift\"", "takes the option: yes → no"),
        ("[choice.might]", "[choice.might]\nfractions = true", "fractions: no → yes"),
        ("[value.power]", "[value.power]\nunit = 'lb'", "unit: none → lb"),
        ("[value.power]", "[value.power]\nsigned = true", "signed: no → yes"),
        ("[budget.coins]", "[budget.coins]\nmessage = 'broke'", "message: none → broke"),
        ("[rule.sane]", "[rule.sane]\nhelp = 'rest'", "help: none → rest"),
        ("score.str", "score.con", "might: score.str → score.con"),
    ] {
        folder.write("new.toml", GAME);
        folder.replace("new.toml", old, new);
        let run = folder.run("diff old.toml new.toml").ok().says(said);
        assert_eq!(run.out.lines().count(), 2, "{}", run.out);
    }
    folder.run("diff old.toml old.toml").ok().says("No rule differs");
}

#[test]
fn a_byte_order_mark_is_there_only_when_asked_for() {
    let folder = folder().with("b.toml", BRUNNA.replace("Brunna", "Éowyn"));
    let plain = folder.run("sheet b.toml --format csv").ok().out;
    assert!(plain.starts_with("ruleset,") && plain.contains("Éowyn"));
    folder.run("sheet b.toml -o b.csv --bom").ok();
    assert_eq!(folder.read("b.csv"), format!("\u{feff}{plain}"));
    assert_eq!(folder.run("roll heritage --count 3 --format csv --bom").ok().out.matches('\u{feff}').count(), 1);
    folder.run("sheet b.toml --format json --bom").ends(2).says("--bom goes with CSV");
    folder.run("roll heritage -o c.toml --bom").ends(2);
}

#[test]
fn a_folder_stands_for_the_characters_in_it() {
    let folder = folder()
        .with("party/b.toml", BRUNNA)
        .with("party/a.toml", BRUNNA.replace("Brunna", "Asta"))
        .with("empty/a.txt", "");
    assert_eq!(folder.run("check party").ok().out, folder.run("check party/a.toml party/b.toml").out);
    folder.write("party/house.toml", "[ruleset]\nextends = 'old-school'");
    for command in ["sheet", "diff old-school lighter-load"] {
        let named = folder.run(&format!("{command} party/a.toml party/b.toml")).ok().out;
        assert_eq!(folder.run(&format!("{command} party")).ok().out, named);
        folder.run(&format!("{command} empty")).ends(1).says("the folder `empty` has no characters");
    }
    folder.write("party/c.toml", "ruleset = ");
    folder.run("sheet party").ends(1).says("c.toml").says("Asta");
}

#[test]
fn a_line_break_in_a_name_starts_no_line() {
    let game = r#"
        [ruleset]
        name = "Game\nFORGED"
        [kind.gift]
        name = "Gift\nFORGED"
        fields.size = { type = "number", default = 1, name = "Size\nFORGED" }
        [gift.ring]
        name = "Ring\nFORGED"
        requires = "might < 5"
        effect.glow = { to = "power", add = 1 }
        [choice.gift]
        name = "Gift\nFORGED"
        pick = "gift"
        [choice.name]
        type = "text"
        [choice.might]
        name = "Might\nFORGED"
        roll = "1d6"
        [value.power]
        name = "Power\nFORGED"
        formula = "might + gift.size"
        [test."first\nFORGED"]
        status = "incomplete""#;
    let folder = folder()
        .with("game.toml", game)
        .with("other.toml", game.replace("Ring", "Band"))
        .with("c.toml", "ruleset = 'game.toml'\nchoices = { name = \"Ash\\nFORGED\", gift = 'ring', might = 6 }");
    for line in [
        "list game.toml",
        "list game.toml gift",
        "test game.toml",
        "diff game.toml other.toml c.toml",
        "check c.toml",
        "sheet c.toml",
        "sheet c.toml --format markdown",
        "sheet c.toml --format csv",
        "explain c.toml power",
        "explain c.toml name",
        "odds game.toml --by gift",
        "odds game.toml --of gift --set name=x --sample 10",
        "convert c.toml --to game.toml",
        "edit c.toml --set might=2",
    ] {
        let said = folder.run(line).all().replace("\\nFORGED", "");
        assert!(!said.contains("cannot find") && !said.contains("error[unknown"), "{line}: {said}");
        assert!(!said.lines().any(|line| line.trim_start().starts_with("FORGED")), "{line}: {said}");
    }
}

#[test]
fn a_word_rolled_on_a_table_is_not_the_title_of_the_sheet() {
    let game = "ruleset = {}\nchoice.name = { type = 'text', random.from = ['Mab'] }\nchoice.find = { roll = 'd6', rows = { 1-6 = 'a bell' } }";
    let run = folder().with("game.toml", game).run("roll game.toml --seed 1").says("a bell");
    assert_eq!(run.all().lines().next(), Some("Mab"));
}

#[test]
fn a_choice_named_like_a_figure_of_the_odds_keeps_its_answers() {
    let game = "ruleset = {}\nkind.path = {}\npath.high = {}\nchoice.p.pick = 'path'";
    let odds = folder().with("game.toml", game).run("odds game.toml --by p --format json").ok().json();
    assert_eq!(odds["rows"][0], serde_json::json!({ "choice.p": "high", "p": "1/1", "permitted": true }));
}

#[test]
fn a_folder_of_rules_and_characters_has_both_checked() {
    let folder = folder()
        .with("game/rules.toml", "[ruleset]\n[choice.luck]\nroll = '1d6'")
        .with("game/hero.toml", "ruleset = '.'\n[choices]\nluck = 9");
    folder.run("check game").ends(1).says("game: no errors").says("hero.toml: 1 error").says("which 1d6 cannot roll");
}
