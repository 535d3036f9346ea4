//! Switching between games.

use crate::support::*;
use serde_json::json;

#[test]
fn there_and_back() {
    let folder = folder().with("b.toml", BRUNNA);
    insta::assert_snapshot!(folder.run("convert b.toml --to heritage -o h.toml").ok().all());
    assert_eq!(folder.read("b.toml"), BRUNNA);
    let there = folder.run("sheet h.toml --format json").ok().json();
    assert_eq!(
        json!([there["choices"]["scores"]["con"], there["values"]["proficiency"], there["open"]]),
        json!([15, 3, ["age"]])
    );
    let back = folder.run("convert h.toml --to old-school --format json").ok().json();
    assert_eq!(
        back["choices"],
        json!({ "method": "manual", "scores": there["choices"]["scores"], "level": 3, "name": "Brunna" })
    );
}

#[test]
fn the_source_is_never_the_output() {
    let folder = folder().with("b.toml", BRUNNA);
    folder.run("convert b.toml --to heritage -o b.toml --force").ends(1);
    assert_eq!(folder.read("b.toml"), BRUNNA);
}

#[test]
fn versions_of_one_game_need_no_mapping_and_other_games_do() {
    let folder = folder().with("b.toml", BRUNNA).with("other.toml", "[ruleset]");
    assert_eq!(
        folder.run("convert b.toml --to max-first-hit-die --format json").ok().json()["values"]["hit_points"],
        26 + 3
    );
    folder.run("convert b.toml --to other.toml").ends(1).says("[convert.old-school]");
}
