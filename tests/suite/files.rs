//! Files as people save them, and files from earlier releases.

use crate::support::*;

const GAME: &str = "[ruleset]\nname = \"Épée\"\n\n[kind.folk]\n\n[folk.half_elf]\nname = \"Demi-Elfé\"\n\n[choice.folk]\npick = \"folk\"\n\n[value.a]\nformula = \"\"\"\n1 +\n2\"\"\"\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_sheet() {
    let character = "ruleset = \"my game.toml\"\n[choices]\nFolk = \"DEMI ELFE\u{301}\"\n";
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text.trim_end(), u16::to_be_bytes),
    ];
    let sheets = ways.map(|save| {
        folder().with("my game.toml", save(GAME)).with("c.toml", save(character)).run("sheet c.toml").ok().out
    });
    assert!(sheets[0].contains("Demi-Elfé") && sheets.iter().all(|sheet| *sheet == sheets[0]), "{sheets:?}");
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    folder()
        .with("a.toml", b"[ruleset]\nname = \"\xc9p\xe9e\"")
        .run("check a.toml")
        .ends(1)
        .says("not saved as UTF-8")
        .says("a.toml:2:9");
}

#[test]
fn a_misnamed_rule_file_gets_a_warning() {
    let folder = folder()
        .with("game/a.toml", GAME)
        .with("game/races.tmol", "")
        .with("game/races.toml.txt", "")
        .with("game/notes.txt", "");
    let warnings = folder.run("check game --format json").ok().lines();
    assert_eq!(
        warnings.iter().map(|warning| &warning["file"]).collect::<Vec<_>>(),
        ["game/races.tmol", "game/races.toml.txt"]
    );
}

#[test]
fn tenths_add_up_exactly_under_a_german_locale() {
    let folder = folder()
        .with("a.toml", "[ruleset]\nextends = 'old-school'\n[gear.chalk]\nslots = 0.1")
        .with("c.toml", "ruleset = 'a.toml'\n[choices]\nequipment = [{ id = 'chalk', quantity = 10 }]");
    assert_eq!(
        Run::of(folder.command("sheet c.toml --format json").env("LC_ALL", "de_DE.UTF-8")).ok().json()["values"]["slots_used"],
        1
    );
}

#[test]
fn a_mistake_in_a_character_file_is_located() {
    for (old, new, message) in [
        ("\"dwarf\"", "\"dwraf\"", "did you mean `dwarf`?"),
        ("hit_dice", "hit_dise", "did you mean `hit_dice`?"),
        ("equipped", "equiped", "did you mean `equipped`?"),
        ("level     = 3", "level = \"three\"", "expected a number"),
        ("level     = 3", "hit_points = 3", "worked out, not chosen"),
        ("format  = 1", "format = 2", "newer-format"),
        ("[choices]", "[choises]", "did you mean `choices`?"),
    ] {
        folder().with("b.toml", BRUNNA.replace(old, new)).run("sheet b.toml").ends(1).says(message).says("╭─[b.toml:");
    }
}

/// `tests/format-1/` is frozen. Whatever changes, this test must go on passing with those files as they are.
#[test]
fn format_1_files_load_whole() {
    let path = |name: &str| project("tests/format-1").join(name).display().to_string();
    for rules in ["old-school", "heritage", "overlay.toml"] {
        assert!(!run(&format!("test \"{}\" --format json", path(rules))).ok().lines().is_empty());
    }
    for name in ["old-school-character", "heritage-character"] {
        let saved: serde_json::Value =
            serde_json::from_str(&std::fs::read_to_string(path(&format!("{name}.json"))).unwrap()).unwrap();
        let sheet = run(&format!("sheet \"{}.toml\" --format json", path(name))).ok().json();
        assert_eq!(
            (&sheet["status"], &sheet["choices"], &sheet["values"]),
            (&"legal".into(), &saved["choices"], &saved["values"]),
            "{name}"
        );
        // The same choices must also be whole and legal under the rules that ship now.
        let text =
            std::fs::read_to_string(path(&format!("{name}.toml"))).unwrap().replace("ruleset = \"./", "ruleset = \"");
        let folder = folder().with("c.toml", text).with("overlay.toml", std::fs::read(path("overlay.toml")).unwrap());
        folder.replace("overlay.toml", "./old-school", "old-school");
        let current = folder.run("sheet c.toml --format json").ok().json();
        assert_eq!((&current["status"], &current["choices"]), (&"legal".into(), &saved["choices"]), "{name}");
    }
}

/// `tests/format-1-additions/` is frozen too. It holds what the second release added to the format.
#[test]
fn format_1_additions_load_whole() {
    let folder = project("tests/format-1-additions");
    run(&format!("test \"{}\"", folder.join("marches").display())).ok().says("1 passed");
    let mut characters = entries(&folder);
    characters.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    assert!(characters.len() >= 5);
    for expected in characters {
        let saved: serde_json::Value = serde_json::from_str(&std::fs::read_to_string(&expected).unwrap()).unwrap();
        let sheet = run(&format!("sheet \"{}\" --format json", expected.with_extension("toml").display())).ok().json();
        assert_holds(&sheet, &saved, &expected.display().to_string());
    }
}

/// A later release may add keys, but not lose or change one.
fn assert_holds(found: &serde_json::Value, saved: &serde_json::Value, path: &str) {
    let Some(keys) = saved.as_object() else { return assert_eq!(found, saved, "{path}") };
    for (key, saved) in keys {
        assert_holds(&found[key], saved, &format!("{path} {key}"));
    }
}
