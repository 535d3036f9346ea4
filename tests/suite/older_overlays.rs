//! Overlays that were written for the first release, laid over the games as they are now.

use crate::support::*;
use rulesmith::Ruleset;
use serde_json::Value as Json;
use std::collections::BTreeSet;
use toml_edit::{DocumentMut, TableLike};

const GAMES: [&str; 2] = ["old-school", "heritage"];

#[track_caller]
fn with(game: &str, text: &str) -> Ruleset {
    let folder = folder().with("ours.toml", format!("[ruleset]\nextends = '{game}'\n{text}"));
    folder.load("ours.toml").unwrap_or_else(|error| panic!("{text}\n{error}"))
}

fn documents(folder: &str) -> Vec<DocumentMut> {
    entries(folder).iter().map(|path| std::fs::read_to_string(path).unwrap().parse().unwrap()).collect()
}

fn tables(owner: &dyn TableLike) -> impl Iterator<Item = (&str, &dyn TableLike)> {
    owner.iter().filter_map(|(key, item)| Some((key, item.as_table_like()?)))
}

/// Every definition and field in a folder of rules, as `added_in` writes them.
fn ids(folder: &str) -> BTreeSet<String> {
    let mut ids = BTreeSet::new();
    for document in documents(folder) {
        for (section, definitions) in tables(document.as_table()) {
            for (id, definition) in tables(definitions) {
                ids.insert(format!("{section}.{id}"));
                let fields = definition.get("fields").and_then(|fields| fields.as_table_like());
                for (field, _) in fields.into_iter().flat_map(TableLike::iter) {
                    ids.insert(format!("{section}.{id}.fields.{field}"));
                }
            }
        }
    }
    ids
}

fn added(game: &str) -> BTreeSet<String> {
    let text = std::fs::read_to_string(project(&format!("rulesets/{game}/ruleset.toml"))).unwrap();
    let header: DocumentMut = text.parse().unwrap();
    let lists = header["ruleset"]["added_in"].as_table_like().unwrap().iter();
    lists.flat_map(|(_, list)| list.as_array().unwrap()).map(|path| path.as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_game_keeps_its_released_ids_and_lists_its_new_ones() {
    for game in GAMES {
        let released = ids(&format!("tests/format-1/{game}"));
        let now = ids(&format!("rulesets/{game}"));
        let listed = added(game);
        assert_eq!(released.difference(&now).find(|id| !id.starts_with("test.")), None);
        assert_eq!(listed.iter().find(|id| released.contains(*id) || !now.contains(*id)), None);
        for id in now.difference(&released).filter(|id| !listed.contains(*id)) {
            let keys: Vec<_> = id.split('.').collect();
            let is_in_new_kind = keys[..2].iter().any(|kind| listed.contains(&format!("kind.{kind}")));
            // No first-release overlay has named formulas, and no list mixes tags or life stages with other kinds.
            let cannot_clash = ["test", "ruleset", "formula", "tag", "life_stage"].contains(&keys[0]);
            assert!(is_in_new_kind || cannot_clash, "`{id}` is missing from the `added_in` of {game}");
        }
    }
}

/// The figures of the frozen character under a further overlay.
fn figures(game: &str, overlay: &str) -> Json {
    let saved = std::fs::read_to_string(project(&format!("tests/format-1/{game}-character.toml"))).unwrap();
    let folder = folder()
        .with("c.toml", saved.replace(&format!("./{game}"), "./ours.toml"))
        .with("overlay.toml", frozen_overlay())
        .with("ours.toml", format!("[ruleset]\nextends = '{game}'\n{overlay}"));
    let sheet = folder.run("sheet c.toml --format json").ok().json();
    assert_eq!(sheet["status"], "legal", "{overlay}");
    sheet["values"].clone()
}

fn frozen_overlay() -> String {
    std::fs::read_to_string(project("tests/format-1/overlay.toml")).unwrap().replace("./old-school", "old-school")
}

/// Ways for an author to use an id, each with a formula that then gives "mine".
fn uses(path: &str) -> Vec<(String, String)> {
    let keys: Vec<_> = path.split('.').collect();
    match keys[..] {
        ["kind", kind, "fields", id] => vec![(
            format!("[kind.{kind}.fields]\n{id} = {{ type = 'text', default = 'mine' }}"),
            format!("first(options({kind})).{id}"),
        )],
        ["choice" | "value" | "kind", id] => vec![
            (format!("[value.{id}]\ntext = 'mine'"), id.into()),
            (format!("[choice.{id}]\ntype = 'text'\ndefault = 'mine'"), id.into()),
            (
                format!(
                    "[kind.{id}]\nfields.mark = 'text'\n[{id}.mage]\nmark = 'mine'\n[choice.{id}]\npick = '{id}'\ndefault = 'mage'"
                ),
                format!("{id}.mark"),
            ),
        ],
        _ => vec![],
    }
}

#[test]
fn an_authors_id_lives_beside_each_that_a_game_has_gained() {
    for game in GAMES {
        let plain = figures(game, "");
        let all: BTreeSet<_> = added(game).iter().flat_map(|path| uses(path)).collect();
        for (definition, formula) in all {
            let overlay = format!("{definition}\n[value.probe]\nformula = '{formula}'");
            let found = figures(game, &overlay);
            assert_eq!(found["probe"], "mine", "{overlay}");
            for (name, figure) in plain.as_object().unwrap().iter().filter(|(name, _)| !formula.starts_with(*name)) {
                assert_eq!(&found[name], figure, "{name} with {overlay}");
            }
        }
    }
}

#[test]
fn an_authors_rule_takes_nothing_from_the_games() {
    let ours = with("old-school", "[rule.too_old]\nrequire = 'age < 30'");
    assert_eq!(evaluate(&ours, "race=human; class=fighter; age=40").failed(), ["too_old"]);
    let sheet = evaluate(&ours, "race=human; class=fighter; age=400");
    assert!(sheet.failed().contains(&"built_in_too_old"), "{:?}", sheet.failed());
}

#[test]
fn an_option_of_another_kind_keeps_its_id_in_a_list() {
    let ours = with("heritage", "[aspect.sweeping_strike]\nname = 'Sweeping Strike'\ncost = 1\ntags = ['latent']");
    assert_eq!(evaluate(&ours, "traits=['sweeping_strike']").get("trait_budget.spent"), 1);
}

#[test]
fn a_part_of_a_definition_or_a_newer_overlay_changes_the_games() {
    assert_eq!(evaluate(&with("heritage", "[choice.xp]\ndefault = 100"), "trait_points=10").get("proficiency"), 2);
    let change = "[value.points_earned]\nformula = 30";
    assert_eq!(evaluate(&with("heritage", &format!("release = 2\n{change}")), "trait_points=10").get("proficiency"), 3);
    assert_eq!(evaluate(&with("heritage", change), "trait_points=10").get("proficiency"), 1);

    let folder = folder().with("ours.toml", format!("[ruleset]\nextends = 'heritage'\n{change}"));
    folder.run("check ours.toml").ok().says("`built_in_points_earned`").says("`release = 2`");
    folder.replace("ours.toml", "extends", "release = 1\nextends");
    assert!(!folder.run("check ours.toml").ok().all().contains("built_in"));
    folder.replace("ours.toml", "release = 1", "release = 'two'");
    folder.run("check ours.toml").ends(1).says("a whole number, from 1");
}

#[test]
fn the_names_of_a_race_are_all_that_roll_gives_it() {
    let names = |change: &str, race: &str| -> BTreeSet<String> {
        let folder = folder().with("ours.toml", format!("[ruleset]\nextends = 'old-school'\n{change}"));
        let rolled =
            folder.run(&format!("roll ours.toml --set race={race} --count 12 --seed 1 --format json")).ok().lines();
        rolled.iter().map(|one| one["choices"]["name"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(names("[race.dwarf]\nnames = ['Gimble']", "dwarf"), ["Gimble".to_owned()].into());
    assert_eq!(names("[race.dwarf]\nnames = ['Brunna']", "dwarf"), ["Brunna".to_owned()].into());
    let fewer = with("old-school", "[race.dwarf]\nnames = { remove = ['Brunna'] }");
    assert_eq!(evaluate(&fewer, "race=dwarf").get("'Brunna' in race.names"), false);
}

#[test]
fn every_released_name_is_still_in_its_list() {
    let released = Ruleset::load(project("tests/format-1/old-school").to_str().unwrap()).unwrap();
    let lists = |rules: &Ruleset| evaluate(rules, "").get("list(one.names for one in options(race))");
    for (old, new) in lists(&released).as_array().unwrap().iter().zip(lists(&OLD_SCHOOL).as_array().unwrap()) {
        assert!(old.as_array().unwrap().iter().all(|name| new.as_array().unwrap().contains(name)), "{old}");
    }
}

#[test]
fn newer_rules_and_guides_to_rolling_go_with_what_they_name() {
    let boundless = with("heritage", "[remove]\nbudget = ['heritage_budget']");
    assert_eq!(evaluate(&boundless, "aspects=['wings']").get("has('wings')"), true);

    let no_casting =
        "[remove]\nchoice = ['casting_ability']\nsheet = ['casting']\n[value.spell_attack]\nwhen = true\nformula = 0";
    let mundane = with("heritage", no_casting);
    assert!(!evaluate(&mundane, "traits=['spellcasting']").failed().contains(&"casting_ability_named"));
}

#[test]
fn removing_an_entry_that_a_game_has_reworded_still_loads() {
    let plain = with("old-school", "[sheet.combat]\nshow = { remove = ['surprise'] }");
    assert!(!evaluate(&plain, "race=human").sheet().to_text(false).contains("Surprise"));
    assert!(evaluate(&OLD_SCHOOL, "race=human").sheet().to_text(false).contains("Surprise"));
    let overlay = "[ruleset]\nextends = 'heritage'\n[sheet.progress]\nshow = { remove = ['trait_points'] }";
    folder().with("ours.toml", overlay).run("check ours.toml").ok().says("the list has no 'trait_points' to remove");
}

#[test]
fn roll_takes_up_what_an_overlay_adds() {
    let katana = "[weapon.katana]\nname = 'Katana'\ndamage = '1d12'\ncost = 5";
    for (game, addition, setting, id) in [
        ("old-school", format!("{katana}\nvs_large = '1d12'"), "class=fighter", "katana"),
        ("heritage", format!("{katana}\ngroup = 'simple'"), "role=mage", "katana"),
        ("heritage", "[trait.zeal]\nname = 'Zeal'\ncost = 1\nusual = 50".into(), "trait_points=20", "zeal"),
    ] {
        let folder = folder().with("ours.toml", format!("[ruleset]\nextends = '{game}'\n{addition}"));
        let rolled = folder.run(&format!("roll ours.toml --set {setting} --count 10 --seed 1 --format json")).ok();
        assert!(rolled.out.lines().filter(|character| character.contains(id)).count() >= 3, "{addition}");
    }
}
