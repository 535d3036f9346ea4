//! Options and tables that come from CSV files.

use crate::support::{Ask, evaluate, folder};
use rulesmith::{Error, Files, Ruleset};
use serde_json::{Value as Json, json};

const GAME: &str = r#"[ruleset]
[kind.stat]
[stat]
str = { name = "Strength" }
dex = {}
[kind.item]
from = "items.csv"
[kind.item.fields]
cost   = { type = "number", name = "Cost (gp)" }
heavy  = { type = "yes/no", default = false }
damage = { type = "dice", optional = true }
reach  = { type = "range", optional = true }
stat   = { type = "stat", optional = true }
with   = { type = "list of item", default = [] }
sizes  = { type = "list of number", default = [] }
bonus  = { type = "number", per = "stat", default = 0 }
[choice.gear]
pick = "item"
many = true
[value.armor]
formula = "10"
"#;

fn load(files: &[(&str, &[u8])], overlays: &[&str]) -> Result<Ruleset, Error> {
    let mut memory = Files::memory();
    for (path, contents) in files {
        memory.insert(path, contents);
    }
    Ruleset::load_from(&memory, "game", overlays)
}

fn items(csv: impl AsRef<[u8]>) -> Result<Ruleset, Error> {
    load(&[("game/rules.toml", GAME.as_bytes()), ("game/items.csv", csv.as_ref())], &[])
}

fn table(keys: &str, csv: &str) -> Result<Ruleset, Error> {
    let rules = format!("[ruleset]\n[table.t]\nfrom = 'tables/t.csv'\n{keys}");
    load(&[("game/rules.toml", rules.as_bytes()), ("game/tables/t.csv", csv.as_bytes())], &[])
}

#[track_caller]
fn get(ruleset: Result<Ruleset, Error>, formula: &str) -> Json {
    evaluate(&ruleset.unwrap_or_else(|error| panic!("{error}")), "").get(formula)
}

/// There is one error, at this line of a CSV file and this text.
#[track_caller]
fn fails(ruleset: Result<Ruleset, Error>, line: usize, marked: &str, message: &str) {
    let Err(error) = ruleset else { panic!("it loads") };
    let [only] = error.diagnostics() else { panic!("{error}") };
    let place = &only.labels()[0];
    assert!(place.file().ends_with(".csv") && only.message().contains(message), "{error}");
    assert_eq!((place.line(), place.excerpt()), (line, marked), "{error}");
}

#[test]
fn a_cell_is_read_by_its_fields_type() {
    let csv = "Name,Cost (gp),HEAVY,damage,reach,stat,with,sizes,bonus.str,Bonus.Dex,aliases,# notes\n\
               \"Crossbow, light\",\"1,000\",x,1d8+1,5-30,Strength,\"Thieves' tools, rope_50_ft\",1; 2,+1,−2,\"bow, xbow\",mine\n\
               Thieves' tools,2 * 12.5,FALSE,—,,,\"Crossbow, light, Rope (50 ft)\"\n\
               Rope (50 ft),1/2,Yes,3,'1-3,dex,-,\"4, 5\"\n";
    let expected = [
        ("[i.cost for i in item]", json!([1000, 0.5, 25])),
        ("[i.heavy for i in item]", json!([true, true, false])),
        ("[i.damage for i in item]", json!(["1d8+1", 3, null])),
        ("[i.reach for i in item]", json!(["5..30", "1..3", null])),
        ("[i.stat for i in item]", json!(["str", "dex", null])),
        ("[i.sizes for i in item]", json!([[1, 2], [4, 5], []])),
        ("item.crossbow_light.with", json!(["thieves_tools", "rope_50_ft"])),
        ("item.thieves_tools.with", json!(["crossbow_light", "rope_50_ft"])),
        ("item.crossbow_light.bonus", json!({ "dex": -2, "str": 1 })),
    ];
    for (formula, value) in expected {
        assert_eq!(get(items(csv), formula), value, "{formula}");
    }
    assert_eq!(evaluate(&items(csv).unwrap(), "gear=xbow").get("gear[1].name"), "Crossbow, light");
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_options() {
    let plain = "name,cost\nÉpée,1500.5\nAxe,2\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", plain.replace(',', "\t")).encode_utf16().flat_map(bytes).collect()
    };
    let texts = [
        plain,
        "\u{feff}name,cost\r\nÉpée,\"1,500.50\"\r\nAxe,2",
        "name,cost\rÉpée,1500.5\rAxe,2\r",
        "name;cost\nÉpée;1.500,5\nAxe;2\n",
        "sep=|\nname|cost\nÉpée|1 500.5\nAxe|2\n",
        "Arms, and their prices\n\nname;cost;;\n;;;\nÉpée;1500,5;;\nname;cost\n Axe ; 2 \n\n",
        "cost,description,id,name\n1500.5,\"Long,\r\nand \"\"fine\"\"\",,Épée\n2,,axe,\n",
    ];
    let mut files: Vec<Vec<u8>> = texts.map(Into::into).into();
    files.extend([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]);
    for file in files {
        assert_eq!(get(items(&file), "[item.axe.cost, item.épée.cost]"), json!([2, 1500.5]));
    }
    assert_eq!(get(items(texts[6]), "item.épée.description"), "Long,\nand \"fine\"");
}

#[test]
fn the_other_numbers_of_a_file_say_what_a_comma_means() {
    assert_eq!(get(items("name;cost\nAxe;1,250\nBow;0,5"), "item.axe.cost"), 1.25);
    assert_eq!(get(items("name;cost\nAxe;1.250\nBow;0,5"), "item.axe.cost"), 1250);
    assert_eq!(get(items("name;cost\nAxe;1,250\nBow;0.5"), "item.axe.cost"), 1250);
    fails(items("name;cost\nAxe;1,250\nBow;5"), 2, "1,250", "thousands or as decimals");
}

#[test]
fn a_mistake_is_one_error_at_its_cell() {
    fails(items("name,cost,description\nAxe,1,\"two\nlines\"\nBow,cheap"), 4, "cheap", "`cheap`");
    fails(items("name,cost,stat\nAxe,1,strenght"), 2, "strenght", "no stat is called");
    fails(items("name,cost,with\nAxe,1,\"axe, bwo\""), 2, "bwo", "no item is called");
    fails(items("name,cost\nAxe,1\nBow,"), 3, "Bow", "this row has no `cost`");
    fails(items("name,cost\nAxe,1-3"), 2, "1-3", "is a range");
    fails(items("name,cost\nAxe,(3)"), 2, "(3)", "as -3");
    fails(items("name,cost\nAxe,1\nAXE,2"), 3, "AXE", "two rows have the id `axe`");
    fails(items("name,cost\nAxe,1\n,2"), 3, ",2", "no name and no id");
    fails(items("name,cost,with\nAxe,1,bow\nBow,1,axe,more"), 3, "more", "this row has 4 cells");
    fails(items("name,cost\nAxe,1\n\"Bow,2\nClub,3"), 3, "\"", "never closed");
    for date in ["3-Jan", "Jan-03", "03. Jan", "1/3/2025", "2025-01-03", "03.01.2025"] {
        fails(items(format!("name,cost,reach\nAxe,1,{date}")), 2, date, "is a date");
        fails(items(format!("name,cost\nAxe,{date}")), 2, date, "is a date");
        fails(table("", &format!("roll,n\n0,1\n{date},2\n4-6,3")), 3, date, "is a date");
    }
}

#[test]
fn a_mistaken_heading_is_one_error() {
    fails(items("name,cots\nAxe,1\nBow,2"), 1, "cots", "not a field of `item`");
    fails(items("name,price\nAxe,1\nBow,2"), 1, "price", "not a field of `item`");
    fails(items("name,cost,Cost (gp)\nAxe,1,1"), 1, "Cost (gp)", "two columns are headed `cost`");
    fails(items("name,cost,bonus\nAxe,1,1"), 1, "bonus", "a column for each entry");
    fails(items("name,cost,bonus.luck\nAxe,1,1\nBow,1,1"), 1, "luck", "no stat is called");
    fails(items("Axe,1\nBow,2"), 1, "Axe,1", "no column is headed `name`");
    fails(items("\n \n"), 1, "", "is empty");
}

#[test]
fn rule_files_and_overlays_add_to_a_row() {
    let files: [(_, &[u8]); 6] = [
        ("game/rules.toml", GAME.as_bytes()),
        (
            "game/items.csv",
            b"id,name,cost,requires,grants\nshield,Round shield,5\nkit,,9,\"armor > 1, armor < 20\",shield",
        ),
        ("game/more.toml", b"[item.shield]\neffect.guard = { to = 'armor', add = 2 }"),
        ("house/dear.toml", b"kind.item.from = ['dear.csv', 'new/new.csv']\nitem.kit.sizes = { add = [4] }"),
        ("house/dear.csv", b"name,cost,heavy\nRound shield,,yes"),
        ("house/new/new.csv", b"Item,cost\nLamp,3"),
    ];
    let ruleset = load(&files, &["house/dear.toml"]).unwrap_or_else(|error| panic!("{error}"));
    let character = evaluate(&ruleset, "gear=kit");
    assert_eq!(character.get("[armor, item.shield.cost, item.lamp.cost, item.kit.sizes[1]]"), json!([12, 5, 3, 4]));
    assert_eq!(character.get("item.shield.heavy"), true);
}

#[test]
fn a_table_takes_its_rows_from_a_file() {
    assert_eq!(get(table("", "Score,Modifier\n..3,-2\n4–8,−1\n9+,+1"), "[t[0], t[8], t[30]]"), json!([-2, -1, 1]));
    assert_eq!(get(table("", "d100;Find\n01-95;Dust, mostly\n96-00;A ring"), "t[100]"), "A ring");
    let levels = "Level,Title,Attack bonus\n1-2,Novice,—\n3,Veteran,1";
    assert_eq!(get(table("", levels), "[t[2].attack_bonus, t[3].attack_bonus]"), json!([0, 1]));
    let columns = "columns = ['attack_bonus', { name = 'title', type = 'text' }]";
    assert_eq!(get(table(columns, levels), "t[3].title"), "Veteran");
    assert_eq!(get(table("columns = ['a']", "a,level\n7,1"), "t[1].a"), 7);
    fails(table("", "1,5\n2,6"), 1, "1,5", "must be the headings");
    fails(table("", "n,a\n1,5\n2,lots"), 3, "lots", "`lots`");
    fails(table("", "n,a\n1,5\n2,\n3,1"), 3, "2", "this row has no `a`");
    fails(table("", "n,a\n1,5\n3,1"), 3, "3", "no row for 2");
    fails(table("", "n,a\n1,5\n1,1"), 3, "1", "both cover 1");
    fails(table("columns = ['a', 'b']", "n,a\n1,5"), 1, "n,a", "no column is headed `b`");
}

#[test]
fn a_table_in_a_field_can_come_from_a_file() {
    let rules = b"[ruleset]\n[kind.class.fields]\nprogress = { type = 'table', columns = ['attack'] }\n\
                  [class.scout]\nprogress.from = 'scout.csv'";
    let ruleset = load(&[("game/rules.toml", rules), ("game/scout.csv", b"level,attack\n1,0\n2,3")], &[]);
    assert_eq!(get(ruleset, "class.scout.progress[2].attack"), 3);
}

#[test]
fn the_file_must_lie_in_the_rule_files_folder() {
    let folder = folder().with("items.csv", "name,cost\nAxe,1");
    let outside = folder.path("items.csv");
    for name in ["../items.csv", "sub/../../items.csv", outside.to_str().unwrap()] {
        folder.write("game/rules.toml", GAME.replace("\"items.csv\"", &format!("'{name}'")));
        folder.run("check game").ends(1).says("is not in this rule file's folder").says("rules.toml:7");
    }
    folder.write("game/rules.toml", GAME);
    folder.run("check game").ends(1).says("cannot find the file `items.csv`");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("game/items.csv")).unwrap();
        folder.run("check game").ends(1).says("a link that leads out of the folder");
    }
}

#[test]
fn a_file_that_nothing_reads_gets_a_warning() {
    let folder = folder().with("game/rules.toml", GAME).with("game/items.csv", "name,cost\nAxe,1");
    assert!(!folder.run("check game").ok().all().contains("nothing reads"));
    folder.write("game/spells.CSV", "name\nLight");
    folder.run("check game").ok().says("warning[not-loaded]").says("from = \"spells.CSV\"");
}
