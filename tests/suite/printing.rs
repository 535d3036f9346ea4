//! Stat lines, the party page, blank sheets, and what a sheet can print.

use crate::support::*;
use unicode_width::UnicodeWidthStr;

const GAME: &str = r#"
[ruleset]
name        = "Tiny"
attribution = "Made by <Ann> under CC BY."

[kind.stat]
order = ["might", "wits"]

[stat]
might = {}
wits  = {}

[kind.weapon]
repeat        = true
fields.damage = "dice"
choose.bonus  = { range = "0..3", default = 0 }
choose.worn   = { type = "yes/no", default = false }

[weapon]
axe  = { damage = "1d8", description = "It bites deep." }
dart = { damage = "1d4" }

[choice]
name    = { type = "text", optional = true }
scores  = { each = "stat", range = "0..5" }
weapons = { pick = "weapon", many = true }

[value]
edge   = { each = "stat", formula = "scores[stat] - 2", signed = true }
attack = { each = "weapons", formula = "edge.might + weapon.bonus", signed = true }
luck   = { formula = "scores.wits" }
"#;

const LAYOUT: &str = r#"
[sheet]
title        = "{name}"
player_notes = true
sections     = ["stats", "weapons", "notes"]
line = [
  "{name}: luck {luck}",
  { label = "Atk", each = "weapons", text = "{weapon} {attack[weapon]}", between = " or " },
  { text = "mighty", when = "scores.might > 3" },
]
party = [
  { heading = "Stats" },
  { each = "stat", value = "edge[stat]" },
  { label = "Arms", value = "weapons" },
  { label = "Wounds", blank = true },
]

[sheet.stats]
style = "boxes"
roll  = "d20"
each  = "stat"
show  = ["stat", "scores[stat]", "edge[stat]"]

[sheet.weapons]
lines = 2
each  = "weapons"
show  = [
  "weapon",
  { value = "attack[weapon]", roll = "2d6" },
  "weapon.damage",
  { label = "Has", answers = "weapon" },
  { value = "weapon.description", note = true },
]

[sheet.notes]
style = "notes"
show  = [{ value = "luck", ticks = true }]
"#;

const ANN: &str = r#"ruleset = "../game.toml"
[choices]
name    = "Ann"
scores  = { might = 4, wits = 1 }
weapons = [{ id = "axe", bonus = 1, worn = true }, "axe", "dart"]
[notes]
player = "Kim"
debts  = ["5 gold to Bo"]
"#;

const BO: &str = "ruleset = '../game.toml'\nchoices = { name = '=Bo | <b>', scores = { might = 2, wits = 5 } }";

fn table_with(layout: &str) -> Folder {
    folder().with("game.toml", [GAME, layout].concat()).with("party/ann.toml", ANN).with("party/bo.toml", BO)
}

fn rows(csv: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    reader.into_deserialize().map(Result::unwrap).collect()
}

/// The values of one attribute, wherever it occurs.
fn attributes(page: &str, name: &str) -> Vec<String> {
    let value = |rest: &str| rest.split('"').next().unwrap().replace("&#x27;", "'").replace("&#x2f;", "/");
    page.split(&format!(" {name}=\"")).skip(1).map(value).collect()
}

#[test]
fn a_stat_line_leaves_out_the_parts_that_do_not_apply() {
    let run = table_with(LAYOUT).run("sheet party --format line").ok();
    assert_eq!(run.out, "Ann: luck 1; Atk Axe +3 or Axe +2 or Dart +2; mighty\n=Bo | <b>: luck 5\n");
    assert_eq!(run.err, "Made by <Ann> under CC BY.\n");
}

#[test]
fn a_game_without_a_layout_has_a_line_a_party_page_and_a_blank_sheet() {
    let folder = table_with("");
    let line = folder.run("sheet party/ann.toml --format line").ok().out;
    assert!(
        line.starts_with("Ann: Weapons Axe, Axe, Dart; ") && line.ends_with("Might +2, Wits -1; Luck 1\n"),
        "{line}"
    );
    let party = rows(&folder.run("sheet party --party --format csv").ok().out);
    assert!(party.contains(&["Luck", "1", "5"].map(String::from).into()), "{party:?}");
    folder.run("sheet --blank game.toml").ok().says("Might  ______").says("Luck  ______");
}

#[test]
fn a_line_says_when_its_character_is_unfinished() {
    let folder = table_with(LAYOUT).with("party/cy.toml", "ruleset = '../game.toml'");
    assert_eq!(folder.run("sheet party/cy.toml --format line").ok().out, "Unnamed character: luck ? [incomplete]\n");
}

#[test]
fn each_game_rolls_one_line_for_each_character() {
    for game in ["old-school", "heritage", "fifth-edition"] {
        let lines = run(&format!("roll {game} --count 3 --seed 1 --format line")).ok().out;
        assert_eq!(lines.lines().filter(|line| line.contains("AC ")).count(), 3, "{lines}");
        assert_eq!(lines.lines().count(), 3);
    }
}

#[test]
fn the_party_page_has_a_column_for_each_character() {
    let folder = table_with(LAYOUT);
    let expected = [
        ["Name", "Ann", "'=Bo | <b>"],
        ["Might", "+2", "+0"],
        ["Wits", "-1", "+3"],
        ["Arms", "Axe, Axe, Dart", ""],
        ["Wounds", "", ""],
        ["Attribution", "Made by <Ann> under CC BY.", ""],
    ];
    assert_eq!(rows(&folder.run("sheet party --party --format csv").ok().out), expected);
    folder.run("sheet party --party --format markdown").ok().says("| Name | Ann | =Bo \\| &lt;b&gt; |");
    let page = folder.run("sheet party --party --format html").ok().out;
    assert!(page.contains("<b>=Bo | &lt;b&gt;</b>") && page.matches("<table>").count() == 1);
    folder.run("sheet party --party --format json").ends(2);
}

#[test]
fn a_large_party_of_several_games_fits_a_terminal_and_shares_its_rows() {
    let folder = folder();
    folder.run("roll old-school --count 5 --seed 1 -o old").ok();
    folder.run("roll heritage --count 2 --seed 1 -o new").ok();
    let text = folder.run("sheet old new --party").ok().out;
    assert_eq!(text.lines().find(|line| line.width() > 80), None);
    let table = rows(&folder.run("sheet old new --party --format csv").ok().out);
    let hit_points: Vec<_> = table.iter().filter(|row| row[0] == "Hit points").collect();
    let sheets = folder.run("sheet old new --format json").ok().lines();
    let expected: Vec<_> = sheets.iter().map(|sheet| sheet["values"]["hit_points"].to_string()).collect();
    assert_eq!((hit_points.len(), &hit_points[0][1..]), (1, &expected[..]));
}

#[test]
fn a_blank_sheet_has_the_labels_and_nothing_of_any_character() {
    let sheet = table_with(LAYOUT).run("sheet --blank game.toml").ok().says("Might  ______ (______)").out;
    assert_eq!(sheet.lines().filter(|line| line.starts_with("  ______  ______  ______")).count(), 2, "{sheet}");
    for game in ["old-school", "heritage", "fifth-edition"] {
        for format in ["text", "markdown", "html"] {
            let sheet = run(&format!("sheet --blank {game} --format {format}")).ok().says("Strength").out;
            let body = sheet.split("</style>").last().unwrap();
            assert!(["?", "incomplete", "Still to be", "Unnamed"].iter().all(|word| !body.contains(word)), "{body}");
        }
    }
    run("sheet --blank old-school heritage").ends(2);
}

#[test]
fn a_sheet_prints_answers_descriptions_and_notes() {
    let run = table_with(LAYOUT).run("sheet party/ann.toml").ok();
    run.says("1d8     Bonus: 1; Worn\n    It bites deep.\n").says("Player  Kim").says("Debts  5 gold to Bo");
    let unasked = table_with(&LAYOUT.replace("player_notes = true", "")).run("sheet party/ann.toml").ok();
    assert!(!unasked.out.contains("Kim"));
}

#[test]
fn each_figure_says_what_to_explain_and_what_to_roll() {
    let folder = table_with(LAYOUT);
    let page = folder.run("sheet party/ann.toml --format html").ok().out;
    assert_eq!(attributes(&page, "data-roll"), ["1d20+2", "1d20-1", "2d6+3", "1d8", "2d6+2", "1d8", "2d6+2", "1d4"]);
    let ruleset = folder.load("game.toml").unwrap();
    let ann = rulesmith::CharacterFile::open(folder.path("party/ann.toml")).unwrap().character(&ruleset).unwrap();
    let ann = ann.evaluate();
    let explained = |target: &String| ann.explain(target, 1).unwrap().value;
    let figures: Vec<_> = attributes(&page, "data-explain").iter().map(explained).collect();
    assert_eq!(figures, ["4", "2", "1", "-1", "3", "1d8", "2", "1d8", "2", "1d4", "1"]);
    assert!(!page.contains(" style="));
}

#[test]
fn an_attribution_is_on_every_printout_and_an_overlay_adds_to_it() {
    let folder = table_with(LAYOUT).with("more.toml", "ruleset.attribution = 'And by Cy.'");
    for command in ["sheet party/ann.toml", "sheet party --party", "sheet --blank game.toml", "book game.toml"] {
        for format in ["html", "markdown"] {
            let run = folder.run(&format!("{command} --with more.toml --format {format}")).ok();
            run.says("Made by &lt;Ann&gt; under CC BY.").says("And by Cy.");
        }
    }
    run("sheet --blank fifth-edition").ok().says("System Reference Document");
}

#[test]
fn a_section_can_still_be_called_line_or_party() {
    let layout = "[sheet.line]\nshow = ['luck']\n[sheet.party]\nshow = ['attack']";
    table_with(layout).run("sheet party/ann.toml").ok().says("Line\n  Luck  1\n\nParty\n");
}

#[test]
fn mistakes_in_a_line_or_a_party_are_located() {
    for (layout, message) in [
        ("line = '{lukc}'", "did you mean `luck`?"),
        ("line = [{ txt = 'a' }]", "a part of `line` has no key `txt`"),
        ("party = [{ heading = 'A', value = 'luck' }]", "a `heading` is a row of its own"),
        ("party = [{ answers = 'luck' }]", "only an option has answers"),
        ("a = { show = ['luck'], lines = -1 }", "a whole number from 0 to 100"),
    ] {
        table_with(&format!("[sheet]\n{layout}")).run("check game.toml").ends(1).says(message).says("game.toml:");
    }
}

#[test]
fn a_fifth_edition_caster_has_a_page_of_spells_by_level() {
    let page =
        |class| run(&format!("roll fifth-edition --seed 1 --set class={class} --set level=3 --format html")).ok();
    page("wizard").says("table new-page").says("<h3>Cantrips</h3>").says("<h3>2nd level</h3>");
    assert!(!page("fighter").out.contains("table new-page"));
}
