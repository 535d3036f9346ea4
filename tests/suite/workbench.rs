//! The workbench's pages, with no browser. What each edit writes is tested beside `revise`.

use crate::web_support::{Page, Tab, tab, tab_in};
use rulesmith::front::{Game, Host, Reply};

const GAME: &str = r#"# Ours.
[ruleset]
name = "Vale"

[kind.folk.fields]
speed = "number"
least = { type = "number", default = 2 }

[folk]
giant  = { speed = 40, least = 9 }    # they stride
sprite = { speed = 20 }

[kind.knack]

[knack]
lift = { requires = "might >= 12" }
sing = {}

[choice]
folk.pick  = "folk"
might.roll = "2d6"

[table.edge]
rows = { 2-6 = 0, 7-12 = 1 }

[value.pace]
formula = "folk.speed + edge[might]"

[rule.strong]
require = "might >= folk.least"
"#;
const VALE: &str = "?page=workbench&game=vale.toml";

fn vale() -> Tab {
    tab().with("vale.toml", GAME)
}

fn set(tab: &Tab, address: &str, place: &str, text: &str) -> Page {
    tab.post(address, &[("do", "set-cell"), ("at", place), ("text", text)])
}

fn attribute(page: &Page, name: &str) -> Option<String> {
    let value = page.html.split_once(&format!(" {name}=\""))?.1.split('"').next()?;
    Some(value.replace("&amp;", "&").replace("&#x2f;", "/"))
}

/// A part after all its pieces of work.
fn finished(tab: &Tab, address: &str) -> Page {
    let page = tab.get(address);
    attribute(&page, "data-again").map_or(page, |again| finished(tab, &again))
}

#[test]
fn a_shipped_game_gets_an_overlay_with_its_first_change_and_loses_it_on_undo() {
    let tab = tab();
    let address = tab.get("?page=workbench&game=old-school&at=race").says("Dwarf").address;
    assert_eq!(tab.bytes("my-old-school.toml"), None);
    let page = set(&tab, &address, "race/dwarf/level_limit/paladin", "8").ok();
    assert!(page.html.contains("title=\"Was empty\">8<"));
    let written = "[ruleset]\nformat  = 1\nrelease = 2\nname    = \"My Old School\"\nextends = \"old-school\"\n\n[race.dwarf]\nlevel_limit.paladin = 8\n";
    assert_eq!(tab.read("my-old-school.toml"), written);
    assert!(include_str!("../../docs/workbench.md").contains(written));
    tab.get("?page=workbench&game=old-school").says("for Paladin none → is now 8");
    assert_eq!(tab.get("?download=rule-file&game=my-old-school.toml").html, written);
    tab.post(&address, &[("do", "undo"), ("subject", "rules my-old-school.toml")]).ok().says("Dwarf");
    assert_eq!(tab.bytes("my-old-school.toml"), None);
}

#[test]
fn house_rules_come_from_the_first_page_and_are_switched_here() {
    let tab = tab();
    let address = tab.get("?page=workbench&game=old-school&with=scout").says("Scout Class Added").address;
    tab.post(&address, &[("do", "house-rule"), ("id", "lizardfolk"), ("on", "yes")]).says("Lizardfolk Race Added");
    tab.post(&address, &[("do", "house-rule"), ("id", "scout")]).lacks("Scout Class Added");
    assert!(tab.read("my-old-school.toml").ends_with("extends = [\"old-school\", \"lizardfolk\"]\n"));
}

#[test]
fn a_published_game_with_overlays_is_changed_by_one_more() {
    let games = vec![Game { ruleset: "./vale.toml".into(), with: vec!["./slow.toml".into()] }];
    let slow = "[ruleset]\nextends = 'vale.toml'\n[folk.giant]\nspeed = 5";
    let tab = tab_in(Host::Published { games }, Some("ENGINE")).with("vale.toml", GAME).with("slow.toml", slow);
    let address = tab.get("?page=workbench&game=./vale.toml&with=./slow.toml&at=folk").says("Giant 5 9").address;
    set(&tab, &address, "folk/sprite/speed", "6").ok();
    assert!(tab.read("my-vale.toml").ends_with("[\"./vale.toml\", \"./slow.toml\"]\n\n[folk.sprite]\nspeed = 6\n"));
    assert!(tab.get("?download=players&game=my-vale.toml").html.contains("my-vale.toml"));
}

#[test]
fn a_new_game_works_at_once() {
    let tab = tab();
    let page = tab.post("?", &[("do", "new-game"), ("name", "Salt & Iron")]).says("Salt & Iron").says("Calling 2");
    assert_eq!(page.address, "?page=workbench&game=salt-iron.toml");
    tab.get("?part=review&tests=yes&game=salt-iron.toml").says("1 of 1 passed");
}

#[test]
fn options_are_added_renamed_and_removed_and_each_step_is_undone() {
    let tab = vale();
    let page = tab.post(VALE, &[("do", "add-to-rules"), ("at", "folk"), ("name", "Troll"), ("copy", "folk/giant")]);
    assert!(page.address.ends_with("at=folk%2Ftroll"));
    let effect = [("cell/to", "pace"), ("cell/does", "add"), ("cell/amount", "2"), ("name", "Long legs")];
    tab.post(&page.address, &[&[("do", "add-to-rules"), ("at", "folk/troll/effect")], &effect[..]].concat())
        .says("Long legs");
    tab.post(VALE, &[("do", "rename-in-rules"), ("at", "folk/troll"), ("name", "Ogre")]).says("Ogre Added");
    tab.post(VALE, &[("do", "remove-from-rules"), ("at", "folk/sprite")]).says("Sprite is removed");
    tab.get("?part=sample&game=vale.toml&set.folk=ogre").says("Possible only with your changes");
    for _ in 0..4 {
        tab.post(VALE, &[("do", "undo"), ("subject", "rules vale.toml")]).ok();
    }
    assert_eq!(tab.read("vale.toml"), GAME);
}

#[test]
fn a_pasted_block_is_one_step_and_what_does_not_fit_is_told_of() {
    let tab = vale();
    let places = [("row", "folk/giant"), ("row", "folk/sprite"), ("column", "speed"), ("column", "least")];
    let block = [("do", "paste-cells"), ("block", "\"1,000\"\t\r\n25\t3\t7\r\n")];
    tab.post(VALE, &[&block[..], &places].concat()).says("1 cell fell beyond the grid");
    let expected = GAME.replace("40, least = 9 }", "1000 }").replace("speed = 20 }", "speed = 25, least = 3 }");
    assert_eq!(tab.read("vale.toml"), expected);
}

#[test]
fn an_edit_that_breaks_the_rules_is_held_until_it_is_insisted_on() {
    let tab = vale();
    set(&tab, VALE, "value/pace/formula", "mihgt").refused().says("did you mean might").says("Save it anyway");
    assert_eq!(tab.read("vale.toml"), GAME);
    let insisting = [("do", "set-cell"), ("at", "value/pace/formula"), ("text", "mihgt"), ("anyway", "yes")];
    tab.post(VALE, &insisting).says("those of the last rules that worked");
    finished(&tab, "?part=qualifying&game=vale.toml").says("Giant 27.78%");
    tab.post(VALE, &[("do", "put-back"), ("at", "value/pace/formula")]).lacks("mistake");
    assert_eq!(tab.read("vale.toml"), GAME);
}

#[test]
fn a_cell_that_was_changed_elsewhere_is_not_overwritten() {
    let tab = vale();
    let stamp = tab.get(VALE).stamp;
    tab.write("vale.toml", GAME.replace("40", "45"));
    assert!(matches!(tab.send(&format!("?since={stamp}"), None), Reply::Check { changed: true }));
    let typed = [("do", "set-cell"), ("at", "folk/giant/speed"), ("text", "50"), ("was", "40")];
    tab.post(VALE, &typed).refused().says("Giant, Speed was changed to 45 elsewhere");
    set(&tab, VALE, "folk/sprite/speed", "21").ok();
    assert_eq!(tab.read("vale.toml"), GAME.replace("40", "45").replace("20", "21"));
}

#[test]
fn text_is_saved_with_its_mistakes_but_never_over_another_editors() {
    const TEXT: &str = "?part=rule-text&game=vale.toml";
    let tab = tab().with("vale.toml", GAME.replace('\n', "\r\n"));
    let save =
        |version: &str, text: &str| tab.post(TEXT, &[("do", "rewrite-rules"), ("version", version), ("text", text)]);
    let first = attribute(&tab.get(TEXT), "data-version").unwrap();
    let broken = GAME.replace("edge[might]", "edge[mihgt]");
    let page = save(&first, &broken).says("Change to might").says("What followed before the mistakes");
    assert!(page.html.contains("data-line=\"27\" data-column=\"29\" data-length=\"5\""), "{}", page.html);
    assert_eq!(tab.read("vale.toml"), broken.replace('\n', "\r\n"));
    assert!(save(&first, "[ruleset]").html.contains("data-clash"));
    save(&attribute(&page, "data-version").unwrap(), "[folk");
    tab.get(&format!("{VALE}&at=folk")).says("Giant 40 9");
    tab.post(VALE, &[("do", "undo"), ("subject", "rules vale.toml")]);
    assert_eq!(tab.read("vale.toml"), GAME.replace('\n', "\r\n"));
}

#[test]
fn rules_that_never_loaded_open_as_text() {
    let tab = tab().with("vale.toml", "[ruleset]\nname");
    tab.get("?").says("Show and mend").lacks("Your characters");
    assert!(tab.get(VALE).ok().address.contains("tab=text"));
    tab.get("?part=rule-text&game=vale.toml").says("Line 2");
    tab.get(&format!("{VALE}&tab=consequences")).says("Show and mend");
}

#[test]
fn consequences_are_worked_out_in_pieces_and_say_what_is_exact() {
    let tab = vale().with("ash.toml", "ruleset = 'vale.toml'\nchoices = { folk = 'giant', might = 10 }");
    set(&tab, VALE, "folk/giant/least", "11").ok();
    finished(&tab, "?part=qualifying&game=vale.toml").says("Exact").says("Giant 8.33% ▼ was 27.78%");
    finished(&tab, "?part=qualifying&game=vale.toml&down=kind.knack").says("Estimated from 400").says("Sing 100%");
    finished(&tab, "?part=spread&game=vale.toml&of=pace").says("Estimated from 2000 characters");
    finished(&tab, "?part=spread&game=vale.toml&of=might&set.folk=giant").says("After 11.33 0.47 11 to 12 Exact");
    tab.get("?part=saved&game=vale.toml&file=ash.toml").says("Breaks a rule");
    set(&tab, VALE, "folk/giant/least", "13").ok();
    tab.get("?part=review&game=vale.toml").says("no character can be Giant");
    tab.get("?part=dice-chart&dice=2d6%0Ad12").says("2d6 7.00 2.42 2 to 12 Exact").says("d12 6.50");
}

#[test]
fn a_character_is_kept_as_a_test_and_takes_up_an_overlay() {
    const OURS: &str = "?page=workbench&game=ours.toml";
    let tab = vale().with("ours.toml", "[ruleset]\nextends = 'vale.toml'\n[folk.giant]\nspeed = 1\n");
    tab.write("party/ash.toml", "ruleset = '../vale.toml'    # mine\n\n[choices]\nfolk = 'giant'\nmight = 10\n");
    tab.get("?part=saved&game=ours.toml&file=party/ash.toml")
        .says("Not yet under these rules")
        .says("Pace 41 → is now 2");
    tab.post(OURS, &[("do", "use-rules"), ("file", "party/ash.toml")]).ok();
    assert!(tab.read("party/ash.toml").contains("# mine\nwith = [\"../ours.toml\"]\n"));
    assert_eq!(tab.character("party/ash.toml")["values"]["pace"], 2);
    tab.post(OURS, &[("do", "keep-test"), ("file", "party/ash.toml")]).ok();
    tab.get("?part=review&tests=yes&game=ours.toml").says("1 of 1 passed");
    set(&tab, OURS, "folk/giant/speed", "2").ok();
    tab.get("?part=review&tests=yes&game=ours.toml").says("expected pace to be 2, but found 3");
}

#[test]
fn completions_are_placed_as_a_browser_counts() {
    let typed = [("before", "🐉 {folk.sp"), ("after", "}")];
    let page = vale().post("?part=assist&game=vale.toml&at=rule/strong/message", &typed).says("speed");
    assert!(page.html.contains("data-start=\"9\" data-end=\"11\""));
    let typed = [("before", "[ruleset]\nextends = 'old-school'\n[race.dwarf]\nspe"), ("after", "")];
    vale().post("?part=assist-text&game=vale.toml", &typed).says("speed");
}

#[test]
fn text_from_the_rules_stays_text() {
    const TAG: &str = "</textarea><script>\"x";
    let tab = vale();
    for place in ["ruleset/name", "folk/giant/name", "folk/giant/description", "kind/folk/name", "value/pace/unit"] {
        set(&tab, VALE, place, TAG).ok();
    }
    let pages = ["", "&at=folk", "&at=folk/giant", "&tab=text", "&tab=consequences", "&tab=share"];
    let parts = ["rule-text", "qualifying", "sample&set.folk=giant", "spread&of=folk.name", "dice-chart&dice=<script>"];
    let parts = parts.map(|part| format!("?game=vale.toml&part={part}"));
    for address in pages.map(|page| format!("{VALE}{page}")).iter().chain(&parts) {
        let html = tab.get(address).ok().html;
        assert!(html.contains("&lt;script") && !html.contains("<script"), "{address}");
    }
}

#[test]
fn places_that_make_no_sense_are_refused_and_change_nothing() {
    let tab = vale().with("ash.toml", "ruleset = 'vale.toml'");
    let places = [
        "",
        "/",
        "ruleset",
        "ruleset/extends",
        "remove/folk",
        "test/a/b",
        "kind/ent",
        "folk/ent/speed",
        "folk/giant/#3",
        "folk/giant/speed/rows/1/=",
        "table/edge/rows/x/y",
        "table/edge/rows/99/=",
        "kind/folk/fields/#0/default/rows",
        "folk/giant/grants/#18446744073709551615/id",
        "folk/giant/at/#0/#0",
        "value/pace/effect/#0/does",
    ];
    for place in places {
        for action in ["set-cell", "put-back", "add-to-rules", "rename-in-rules", "remove-from-rules"] {
            tab.post(VALE, &[("do", action), ("at", place), ("text", "é"), ("name", "é")]).lacks("cannot be shown");
            assert_eq!(tab.read("vale.toml"), GAME, "{action} {place}");
        }
        let at: String = form_urlencoded::byte_serialize(place.as_bytes()).collect();
        tab.get(&format!("{VALE}&at={at}")).ok();
        tab.post(&format!("?part=assist&game=vale.toml&at={at}"), &[("before", "é.")]);
    }
    tab.get("?page=workbench&game=ash.toml").says("is not a rule file");
    tab.get("?page=workbench&game=gone.toml").says("cannot find the ruleset");
    tab.get("?download=rule-file&game=vale.toml&file=ash.toml").says("these rules have no ash.toml");
}

#[test]
fn every_chapter_of_every_game_is_drawn() {
    let tab = tab();
    for game in ["old-school", "heritage", "fifth-edition"] {
        let start = tab.get(&format!("?page=workbench&game={game}")).ok().address;
        for chapter in ["table", "value", "rule", "choice", "budget", "effect", "formula", "step", "kind", "spell"] {
            let grid = tab.get(&format!("{start}&at={chapter}")).ok();
            let first = attribute(&grid, "data-at").unwrap_or(chapter.into());
            assert!(tab.get(&format!("{start}&at={first}")).ok().address.ends_with(&first.replace('/', "%2F")));
        }
        tab.get(&format!("{start}&tab=consequences")).says("Who qualifies");
    }
}

#[test]
fn whole_rows_change_the_options_that_they_name_and_add_the_others() {
    let tab = vale();
    let paste = |at, block| tab.post(VALE, &[("do", "paste-rows"), ("at", at), ("block", block)]);
    paste("folk", "Name\tLeast\tSped\nTroll\t5\t30").refused().says("did you mean Speed");
    paste("folk", "Name\tLeast\tSpeed\r\nSprite\t3\t25\r\n\r\nHill troll\t\t30\r\n").says("with 1 row added");
    let text = tab.read("vale.toml");
    assert!(text.contains("sprite = { speed = 25, least = 3 }"), "{text}");
    assert!(text.contains(r#"hill_troll = { name = "Hill troll", speed = 30 }"#), "{text}");
    paste("folk", "Imp\t15\t1\tSmall.\textra").ok().says("1 cell fell beyond the grid");
    assert!(tab.read("vale.toml").contains(r#"speed = 15, least = 1, description = "Small.""#));
    paste("table/edge", "11-12\t2\n13+\t3").ok();
    let text = tab.read("vale.toml");
    assert!(text.contains(r#"{ 2-6 = 0, 7-10 = 1, 11-12 = 2, "13+" = 3 }"#), "{text}");
}

#[test]
fn an_impossible_option_is_shown_with_its_figures() {
    let tab = tab().with("ours.toml", "[ruleset]\nextends = 'old-school'\n[race.dwarf]\nlevel_limit.paladin = 8");
    let page = tab.get("?part=review&game=ours.toml").says("Paladin: Minimum scores, Charisma: cha = 17");
    page.says(r#"Dwarf: Score limits, Charisma: cha = "3..16""#).lacks("The rule").lacks("the rule");
}

#[test]
fn a_saved_character_keeps_its_name_though_it_has_options_of_its_own_or_has_lost_one() {
    let tab = tab().with("ours.toml", "ruleset.extends = 'old-school'\nremove.weapon = ['dagger']\n");
    let start = "ruleset = 'old-school'\nchoices.name = 'Lagra'\n";
    tab.write("own.toml", format!("{start}own.weapon.dawn.like = 'long_sword'\nchoices.equipment = ['dawn']\n"));
    tab.write("lost.toml", format!("{start}choices.equipment = ['dagger']\n"));
    tab.get("?part=saved&game=ours.toml&file=own.toml").says("Lagra");
    tab.get("?part=saved&game=ours.toml&file=lost.toml").says("Lagra Cannot be read");
}
