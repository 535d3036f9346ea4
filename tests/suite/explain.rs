//! Explaining numbers.

use crate::support::*;

const DUELLIST: &str = r#"ruleset = "heritage"
[choices]
method       = "manual"
scores       = { str = 10, dex = 16, con = 10, int = 10, wis = 14, cha = 10 }
age          = 20
aspects      = ["thick_hide", "keen_senses"]
trait_points = 30
traits       = ["hardened_skin", "guarded_stance", { id = "skill_proficiency", skill = "perception" }]
equipment    = [{ id = "leather", equipped = true }, "shield", "rapier"]
"#;

#[test]
fn each_bonus_has_a_source_and_each_idle_one_a_reason() {
    let folder = folder().with("c.toml", DUELLIST);
    let names = ["armor_class", "skill_bonus.perception", "attack.rapier", "trait_budget --depth 1"];
    insta::assert_snapshot!(names.map(|name| folder.run(&format!("explain c.toml {name}")).ok().out).join("\n"));
    let json = folder.run("explain c.toml Armor-Class --format json").ok().json();
    assert_eq!(json["value"], (10 + 3 + 1 + 2).to_string());
    assert_eq!(json["parts"].as_array().unwrap().iter().filter(|part| part["counted"] == false).count(), 3);
}

#[test]
fn a_rule_shows_its_numbers() {
    let folder = folder().with("b.toml", BRUNNA.replace("fighter", "cleric").replace("wis = 11", "wis = 8"));
    folder.run("explain b.toml rule.class_minimum").ok().says("Wisdom: fails").says("8 >= 9");
    folder.run("explain b.toml rule.class_minimun").ends(1).says("did you mean `class_minimum`?");
    folder.run("explain b.toml armour_class").ends(1).says("did you mean `armor_class`?");
}
