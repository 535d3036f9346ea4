//! What goes into a published file. The browser tests run one.

use crate::{
    support::{BRUNNA, folder},
    web_support::tab_in,
};
use rulesmith::{
    Files,
    front::{Game, Host, Publication},
};

const NONE: &[&str] = &[];

fn game(ruleset: &str, with: &[&str]) -> Game {
    Game { ruleset: ruleset.into(), with: with.iter().map(|&overlay| overlay.into()).collect() }
}

#[test]
fn it_holds_the_rules_and_no_other_file_or_path() {
    let folder = folder()
        .with("game/rules.toml", "[ruleset]\n[kind.item]\nfrom = 'lists/items.csv'")
        .with("game/lists/items.csv", "name\nRope")
        .with("game/stray.toml", BRUNNA)
        .with("ours.toml", "[ruleset]\nextends = './game'")
        .with("private.toml", "[ruleset]");
    let publication = Publication::of(&[folder.path("ours.toml").to_str().unwrap()], NONE, &Files::disk()).unwrap();
    assert_eq!(publication.files.keys().collect::<Vec<_>>(), ["game/lists/items.csv", "game/rules.toml", "ours.toml"]);
    assert_eq!(publication.games, [game("./ours.toml", &[])]);
}

#[test]
fn each_overlay_goes_with_its_own_game() {
    let publication =
        Publication::of(&["old-school", "heritage"], &["cumulative-aging", "no-level-limits"], &Files::memory());
    assert_eq!(
        publication.unwrap().games,
        [game("old-school", &["no-level-limits"]), game("heritage", &["cumulative-aging"])]
    );
    let error = Publication::of(&["old-school"], &["cumulative-aging"], &Files::memory()).unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), "wrong-game");
}

#[test]
fn names_cannot_end_the_page_s_elements() {
    let mut files = Files::memory();
    files.insert("<!--<script>.toml", "[ruleset]\nname = '</title></script><b>'");
    let html = Publication::of(&["<!--<script>.toml"], NONE, &files).unwrap().document(Some("AAAA")).unwrap().html;
    assert_eq!(
        [html.matches("<script").count(), html.matches("</script").count(), html.matches("</title").count()],
        [4, 4, 1]
    );
    assert!(!html.contains("<!--"));
}

#[test]
fn a_published_page_offers_its_own_games_and_can_write_another() {
    let tab = tab_in(Host::Published { games: vec![game("./ours.toml", &[])] }, Some("AAAA"))
        .with("ours.toml", "[ruleset]\nname = 'Our table'\nextends = 'heritage'");
    let first = tab.get("").says("Our table").lacks("Old School");
    assert_eq!(first.html.matches("Build a character").count(), 1);
    let again = tab.get("?download=players&game=./ours.toml");
    assert_eq!(again.address, "our-table.html");
    assert!(again.html.contains(">AAAA</script>") && again.html.contains("ours.toml"));
}

#[cfg(not(feature = "publish"))]
#[test]
fn a_program_without_the_feature_says_how_to_get_it() {
    let folder = folder();
    for line in ["publish heritage -o game.html", "serve heritage --no-open --port 0 --lan=127.0.0.1"] {
        folder.run(line).ends(1).says("rustup target add wasm32-unknown-unknown").says("--features publish");
    }
    assert!(!folder.path("game.html").exists());
}
