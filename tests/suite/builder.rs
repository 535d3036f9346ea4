//! The builder's pages and forms.

use crate::{
    support::{BRUNNA, project},
    web_support::{Page, Tab, tab},
};
use rulesmith::front::Reply;
use serde_json::json;

const BUILD: &str = "?page=build&file=a.toml";

const GAME: &str = r#"
[ruleset]
name  = "Small"
steps = ["body", "calling", "kit"]
[step.body]
choices = ["rolls", "scores"]
[step.calling]
choices = ["folk", "calling", "level", "luck"]
[step.kit]
choices = ["kit"]

[kind.ability]
order = ["might", "wits"]
[ability]
might = {}
wits  = {}
[choice.rolls]
count = 2
roll  = "4d6kh3"
[choice.scores]
each    = "ability"
arrange = "rolls"

[kind.folk]
[folk]
giant  = { description = "Very tall.", requires = "scores.might >= 15" }
sprite = { description = "Very small." }
[choice.folk]
pick = "folk"
[kind.calling]
[calling]
knight = {}
thief  = {}
[choice.calling]
pick = "calling"
[rule.no_giant_thieves]
require = "not (folk == 'giant' and calling == 'thief')"
message = "Giants cannot hide"
[choice.level]
range   = "1..3"
default = 1
[choice.luck]
count = "level"
roll  = "1d100"

[kind.item]
fields = { cost = "number" }
[item]
rope  = { cost = 2 }
lamp  = { cost = 3 }
sword = { cost = 9 }
[choice.kit]
pick = "item"
many = true
[budget.coins]
total = 10
spent = "sum(item.cost for item in kit)"
"#;

fn small(choices: &str) -> Tab {
    tab().with("game.toml", GAME).with("a.toml", format!("ruleset = './game.toml'\nseed = 5\n[choices]\n{choices}"))
}

fn act(tab: &Tab, action: &str, path: &str, value: &str) -> Page {
    tab.post(BUILD, &[("do", action), ("path", path), ("value", value)])
}

fn undo(tab: &Tab) -> Page {
    tab.post(BUILD, &[("do", "undo"), ("subject", "a.toml")])
}

#[test]
fn the_first_page_has_the_games_the_house_rules_and_the_folder() {
    let tab = tab()
        .with("party/brunna.toml", BRUNNA)
        .with("mine/ruleset.toml", GAME)
        .with("mine/more.toml", "[item.bell]\ncost = 1")
        .with("tweak.toml", "[ruleset]\nname = 'Our tweak'\nextends = 'heritage'")
        .with("broken.toml", "[ruleset]\n[value.a]\nformula = 'b'")
        .with("torn.toml", "ruleset = ");
    let page = tab.get("").says("Brunna").says("Old School").says("Fifth Edition").says("Small Your rules · mine");
    let page = page.says("These rules have 1 mistake.").says("torn.toml");
    assert_eq!(
        page.html.matches(r#"name="with" value=".&#x2f;tweak.toml""#).count(),
        1,
        "it is a house rule for heritage alone"
    );
}

#[test]
fn a_new_character_is_a_file_that_the_commands_read() {
    let tab = tab();
    let page = tab.post("", &[("do", "start"), ("game", "old-school"), ("with", "no-level-limits")]).ok();
    assert_eq!(page.address, "?page=build&file=old-school-character.toml&step=method");
    assert!(tab.read("old-school-character.toml").contains(r#"with = ["no-level-limits"]"#));
    tab.post("", &[("do", "start-rolled"), ("game", "old-school")]).ok();
    assert_eq!(tab.character("old-school-character.toml")["status"], "incomplete");
    assert_eq!(tab.character("old-school-character-2.toml")["status"], "legal");
}

#[test]
fn a_character_is_not_saved_among_its_own_rules() {
    let tab = tab().with("ruleset.toml", GAME).with("more.toml", "[item.bell]\ncost = 1");
    let page = tab.post("", &[("do", "start"), ("game", "./.")]).ok();
    assert!(page.address.contains("file=characters%2F"), "{}", page.address);
}

#[test]
fn every_step_of_every_game_can_be_shown_empty_and_rolled() {
    for game in ["old-school", "heritage", "fifth-edition", "./lifepath.toml", "./multi-class.toml", "./dice-pool.toml"]
    {
        let tab = tab();
        if let Some(name) = game.strip_prefix("./") {
            tab.write(name, std::fs::read(project(&format!("tests/games/{name}"))).unwrap());
        }
        for start in ["start", "start-rolled"] {
            let address = tab.post("", &[("do", start), ("game", game)]).ok().address;
            let first = tab.get(&format!("{address}&page=build")).ok();
            let links = first.html.split(r#"href=""#).filter_map(|rest| rest.split('"').next());
            let links: Vec<_> = links.filter(|link| link.starts_with("?") && link.contains("file=")).collect();
            assert!(links.len() >= 5, "{game} has tabs and steps");
            for link in links {
                tab.get(&link.replace("&amp;", "&")).ok();
            }
        }
    }
}

#[test]
fn options_show_their_summaries_costs_and_refusals() {
    let tab = small("rolls = [9, 12]\nscores = { might = 9, wits = 12 }\nkit = ['rope']");
    tab.get(&format!("{BUILD}&step=calling")).says("Sprite Very small.").says("Take Giant anyway");
    let kit = tab.get(&format!("{BUILD}&step=kit&pick=kit")).says("Coins 8 left of 10").says("Lamp 3 Coins");
    kit.says("Take Sword anyway").lacks("Take Lamp anyway");
}

#[test]
fn the_sheet_has_figures_before_all_that_could_change_them_is_chosen() {
    let choices =
        "class = 'wizard'\nmethod = 'manual'\nscores = { str = 8, dex = 14, con = 13, int = 15, wis = 12, cha = 10 }";
    let tab = tab().with("a.toml", format!("ruleset = 'fifth-edition'\n[choices]\n{choices}"));
    tab.get(BUILD).says("Dexterity 14 +2").says("Hit points 7").says("Armor class 12");
}

#[test]
fn loot_levels_and_a_magic_weapon_are_kept_in_play() {
    let tab = tab().with("a.toml", BRUNNA);
    let play = |fields: &[(&str, &str)]| tab.post("?page=play&file=a.toml", fields);
    play(&[("do", "gain"), ("name", "xp"), ("value", "4000"), ("why", "The hoard")])
        .ok()
        .says("The hoard")
        .says("A level is due");
    play(&[("do", "give"), ("name", "equipment"), ("value", "dagger"), ("called", "Dawn")]).ok().says("Like Dagger");
    play(&[("do", "set-own"), ("own", "dawn"), ("name", "damage"), ("value", "2d6")]).ok();
    play(&[("do", "set-own"), ("own", "dawn"), ("name", "damage"), ("value", "lots")]).refused();
    assert!(tab.read("a.toml").contains("damage = \"2d6\""));
    play(&[("do", "bonus"), ("name", "hit_points"), ("value", "3"), ("why", "Blessed")]).ok();
    assert_eq!(tab.character("a.toml")["values"]["hit_points"], 7 + 4 + 9 + 3 * 2 + 3);
    let take_back = || play(&[("do", "take-back"), ("from", "bonuses"), ("at", "0"), ("of", "1")]);
    take_back().ok().lacks("Blessed");
    take_back().refused();
    play(&[("do", "advance"), ("path", "level"), ("way", "down")]).ok().says("At level 3 Hit dice 3: 9");
    play(&[("do", "advance"), ("path", "level"), ("way", "up")]).ok();
    assert_eq!(tab.character("a.toml")["choices"]["hit_dice"], json!([7, 4, 9]));
}

#[test]
fn a_dead_end_is_marked() {
    let looks_ahead = "[rule.has_calling]\ntry = ['folk', 'calling']\npasses = ['no_giant_thieves', 'no_knights']\n\
                       [rule.no_knights]\nrequire = \"calling != 'knight'\"";
    let tab =
        small("rolls = [16, 12]\nscores = { might = 16, wits = 12 }").with("game.toml", format!("{GAME}{looks_ahead}"));
    tab.get(&format!("{BUILD}&step=calling")).says("Giant Very tall. Dead end: no calling would be left to choose");
}

#[test]
fn an_early_answer_can_be_changed_and_nothing_is_discarded() {
    let tab = small("rolls = [16, 12]\nscores = { might = 16, wits = 12 }\nfolk = 'sprite'\ncalling = 'thief' # sly");
    tab.get(&format!("{BUILD}&step=calling")).says("Clashes with a later answer: Giants cannot hide");
    act(&tab, "answer", "folk", "giant").ok().says("This breaks 1 rule").says("Giants cannot hide");
    assert!(tab.read("a.toml").contains("calling = 'thief' # sly"));
    tab.post(BUILD, &[("do", "waive"), ("rule", "no_giant_thieves"), ("why", "a big cloak")]).ok().says("a big cloak");
    assert_eq!(tab.character("a.toml")["problems"], json!([]));
    tab.post(BUILD, &[("do", "unwaive"), ("rule", "no_giant_thieves")]).ok();
    assert_eq!(tab.character("a.toml")["status"], "illegal");
}

#[test]
fn a_long_list_is_searched_and_filtered_by_its_fields() {
    let tab = tab().with("a.toml", "ruleset = 'fifth-edition'\n[choices]\nclass = 'wizard'\nlevel = 5");
    let pick = format!("{BUILD}&step=spells&pick=spellbook");
    tab.get(&format!("{pick}&find=missile")).says("Magic Missile").lacks("Mage Armor");
    tab.get(&format!("{pick}&is.school=Abjuration&is.level=1")).says("Mage Armor").lacks("Burning Hands");
    tab.get(&format!("{pick}&find=cure+wounds")).says("Not allowed").says("Take Cure Wounds anyway");
    tab.get(&format!("{pick}&find=zzz")).says("Nothing matches");
}

#[test]
fn dice_are_shown_and_add_up() {
    let tab = small("");
    let page = act(&tab, "roll", "rolls", "").ok();
    let kept: Vec<i64> =
        page.html.split(r#"<span class="die">"#).skip(1).map(|die| die[..1].parse().unwrap()).collect();
    let totals: Vec<i64> = kept.chunks(3).map(|dice| dice.iter().sum()).collect();
    assert_eq!(tab.character("a.toml")["choices"]["rolls"], json!(totals));
    assert_eq!(page.html.matches(r#"<s class="die">"#).count(), 2);
}

#[test]
fn no_way_of_going_back_gives_other_dice() {
    let tab = tab().with("game.toml", GAME).with("a.toml", "ruleset = './game.toml'\n[choices]\nlevel = 3");
    let luck = || tab.character("a.toml")["choices"]["luck"].clone();
    act(&tab, "roll", "luck", "").ok();
    let first = luck();
    undo(&tab).ok();
    assert_eq!(luck(), json!(null));
    undo(&tab).says("There is nothing to undo");
    act(&tab, "answer", "luck.1", "50").ok();
    act(&tab, "roll", "luck.2", "").ok();
    tab.post(BUILD, &[("do", "roll-open")]).ok();
    assert_eq!(luck(), json!([50, first[1], first[2]]));
    assert_eq!(tab.character("a.toml")["status"], "legal");
}

#[test]
fn scores_are_placed_swapped_and_taken_out() {
    let tab = small("rolls = [16, 12]");
    let arrange = |from, to| {
        tab.post(BUILD, &[("do", "arrange"), ("path", "scores"), ("from", from), ("to", to)]).ok();
        tab.character("a.toml")["choices"]["scores"].clone()
    };
    assert_eq!(arrange("16", "scores.wits"), json!({ "wits": 16 }));
    assert_eq!(arrange("scores.wits", "scores.might"), json!({ "might": 16 }));
    assert_eq!(arrange("12", "scores.wits"), json!({ "might": 16, "wits": 12 }));
    assert_eq!(arrange("scores.might", "scores.wits"), json!({ "might": 12, "wits": 16 }));
    assert_eq!(arrange("scores.might", ""), json!({ "wits": 16 }));
}

#[test]
fn a_number_is_nudged_within_its_range() {
    let tab = small("level = 2");
    for _ in 0..2 {
        tab.post(BUILD, &[("do", "nudge"), ("path", "level"), ("way", "up")]).ok();
        assert_eq!(tab.character("a.toml")["choices"]["level"], 3);
    }
}

#[test]
fn locked_answers_stay_and_the_rest_are_rolled() {
    let tab = small("folk = 'sprite'\ncalling = 'thief'\nlevel = 3\nluck = [1, 1, 1]");
    tab.post("?page=reroll&file=a.toml", &[("do", "reroll"), ("lock", "calling"), ("lock", "level")]).ok();
    let rolled = tab.character("a.toml");
    assert_eq!(
        json!([rolled["status"], rolled["choices"]["calling"], rolled["choices"]["level"]]),
        json!(["legal", "thief", 3])
    );
    assert_ne!(rolled["choices"]["luck"], json!([1, 1, 1]));
}

#[test]
fn undo_restores_the_bytes_and_never_overwrites_another_change() {
    let tab = small("# mine\r\nfolk = \"Sprite\"   # small\r\n");
    let before = tab.bytes("a.toml");
    act(&tab, "answer", "calling", "knight").ok();
    let after = tab.read("a.toml");
    undo(&tab).says("Undone: Calling");
    assert_eq!(tab.bytes("a.toml"), before);
    tab.post(BUILD, &[("do", "redo"), ("subject", "a.toml")]).ok();
    assert_eq!(tab.read("a.toml"), after);
    tab.write("a.toml", format!("{after}level = 2\n"));
    undo(&tab).refused().says("was changed by something else");
    assert_eq!(tab.character("a.toml")["choices"]["level"], 2);
}

#[test]
fn an_entry_that_has_moved_is_not_mistaken_for_another() {
    let tab = small("kit = ['rope', 'lamp']");
    let remove_first = || tab.post(BUILD, &[("do", "answer"), ("path", "kit.1"), ("anchor", "rope")]);
    remove_first().ok();
    remove_first().refused().says("this list had changed in the meantime");
    assert_eq!(tab.character("a.toml")["choices"]["kit"], json!(["lamp"]));
}

#[test]
fn a_page_learns_of_changes_to_its_character_and_to_its_rules() {
    let tab = small("");
    let has_changed =
        |stamp: &str| matches!(tab.send(&format!("?since={stamp}"), None), Reply::Check { changed: true });
    let stamp = tab.get(BUILD).stamp;
    tab.write("other.toml", "");
    assert!(!has_changed(&stamp));
    tab.write("game.toml", GAME.replace("total = 10", "total = 12"));
    assert!(has_changed(&stamp));
    let stamp = tab.get(&format!("{BUILD}&step=kit")).says("12 left of 12").stamp;
    act(&tab, "answer", "folk", "sprite").ok();
    assert!(has_changed(&stamp));
}

#[test]
fn a_figure_is_explained_and_rolled() {
    let tab = tab().with("a.toml", BRUNNA);
    tab.get("?part=figure&file=a.toml&explain=score.con").says("Dwarf (adjust, Constitution) 1");
    tab.get("?part=figure&file=a.toml&roll=1d1%2B5").says("6 1d1+5");
}

#[test]
fn bad_input_gets_a_located_error_and_changes_nothing() {
    let tab = small("");
    let before = tab.bytes("a.toml");
    act(&tab, "answer", "folk", "gaint").refused().says("did you mean giant");
    act(&tab, "answer", "level", "many").refused();
    act(&tab, "answer", "nowhere", "1").refused();
    act(&tab, "dance", "", "").refused().says("there is no action called dance");
    assert_eq!(tab.bytes("a.toml"), before);
    tab.write("a.toml", "ruleset = './game.toml'\n[choices]\nfolk = 'gaint'");
    tab.get(BUILD).says("a.toml:3:8").says("did you mean `giant`");
    tab.get("?page=file&file=a.toml").ok().says("a.toml:3:8");
    tab.get("?page=lines&game=old-school&count=101").says("100");
}

#[test]
fn text_from_files_stays_text() {
    const TRICK: &str = "</script></textarea><img src=x onerror=alert(1)>";
    let game = GAME.replace("Very small.", TRICK).replace("Small", TRICK).replace("Giants cannot hide", TRICK);
    let tab = small(&format!("name = '{TRICK}'\nfolk = 'giant'\ncalling = 'thief'"));
    tab.write("game.toml", format!("{game}[choice.name]\ntype = 'text'"));
    for page in
        ["", "build&step=calling", "build&step=-", "play", "sheet", "file", "reroll", "party", "lines", "blank", "book"]
    {
        let page = tab.get(&format!("?page={page}&file=a.toml&game=game.toml")).ok().says(TRICK);
        assert!(!page.html.contains("<img") && !page.html.contains("</script"), "{}", page.address);
    }
}

#[test]
fn characters_go_in_and_out_as_the_same_files() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let tab = tab().with("brunna.toml", "ruleset = 'heritage'");
    let upload = |name: &str, text: &str| {
        tab.post("", &[("do", "import"), ("upload", &format!("{name}/{}", BASE64_STANDARD.encode(text)))])
    };
    upload("Brunna.toml", BRUNNA).ok().says("brunna-2.toml");
    let download = tab.get("?download=character&file=brunna-2.toml");
    assert_eq!([download.address.as_str(), &download.html], ["brunna.toml", BRUNNA]);
    upload("rules.toml", GAME).refused().says("is a rule file, not a character");
    assert_eq!(tab.bytes("rules.toml"), None);
}

#[test]
fn a_deleted_character_comes_back() {
    let tab = small("folk = 'sprite'");
    let before = tab.bytes("a.toml");
    tab.post("?page=file&file=a.toml", &[("do", "delete")]).ok().says("Undo");
    assert_eq!(tab.bytes("a.toml"), None);
    undo(&tab).ok();
    assert_eq!(tab.bytes("a.toml"), before);
}

#[test]
fn a_conversion_is_shown_before_it_is_saved() {
    let tab = tab().with("a.toml", BRUNNA);
    let address = "?page=convert&file=a.toml&game=heritage";
    tab.get(address).says("Carried over").says("Name Brunna").says("Left behind");
    assert_eq!(tab.bytes("heritage-character.toml"), None);
    tab.post(address, &[("do", "convert")]).ok();
    assert_eq!(tab.character("heritage-character.toml")["choices"]["name"], "Brunna");
    assert_eq!(tab.read("a.toml"), BRUNNA);
}

#[test]
fn a_stat_line_that_is_kept_is_the_one_that_was_shown() {
    let tab = tab();
    let address = "?page=lines&game=old-school&count=3&seed=4&set.race=dwarf";
    let shown = tab.get(address).ok();
    tab.post(address, &[("do", "keep"), ("seed", "4"), ("number", "2")]).ok();
    let kept = tab.character("old-school-character.toml");
    assert_eq!(kept["choices"]["race"], "dwarf");
    shown.says(&format!("Keep number 2 {}", kept["choices"]["name"].as_str().unwrap()));
}

#[test]
fn a_list_that_is_rolled_on_a_table_shows_its_dice_and_repeats_nothing() {
    let game = "[ruleset]\n[kind.knack]\n[knack]\nsing = {}\nswim = {}\nride = {}\n\
                [choice.knacks]\npick = 'knack'\ncount = 3\nroll = 'd6'\n\
                rows = { 1-4 = 'sing', 5 = 'swim', 6 = 'ride' }";
    let tab = small("").with("game.toml", game);
    let page = act(&tab, "roll", "knacks", "").ok();
    assert_eq!(page.html.matches(r#"class="dice""#).count(), 3);
    assert_eq!(tab.character("a.toml")["status"], "legal");
}

#[test]
fn a_companion_is_offered_only_until_it_is_taken_along() {
    let tab = tab().with("a.toml", BRUNNA).with("b.toml", BRUNNA);
    tab.get("?page=play&file=a.toml").says("Take along");
    tab.post("?page=play&file=a.toml", &[("do", "add-companion"), ("companion", "b.toml")]).ok().lacks("Take along");
}

#[test]
fn a_character_that_has_what_the_rules_have_lost_is_offered_a_way_back() {
    let rules = "ruleset.extends = 'old-school'\nremove = { weapon = ['dagger'], race = ['gnome'] }\n";
    let character = r#"ruleset = "ours.toml"
seed = 1

[choices]
name      = "Lagra"  # of the hills
race      = "gnome"
equipment = [{ id = "dagger", equipped = true }, "torch", "dagger"]

[[log]]
give = { equipment = ["dagger"] }
gain = { gold = 5 }

[[bonus]]
to  = "attack.dagger"
add = 1
"#;
    let tab = tab().with("ours.toml", rules).with("a.toml", character);
    let file = "?page=file&file=a.toml";
    tab.get(file).says("no place for gnome , dagger or attack.dagger").says("Take them out");
    tab.post(file, &[("do", "drop-strays")]).ok().says("Lagra");
    let mended = tab.read("a.toml");
    assert!(mended.contains("# of the hills") && mended.contains("gold = 5"), "{mended}");
    assert!(!mended.contains("dagger") && !mended.contains("gnome"), "{mended}");
    assert!(!mended.contains("bonus") && !mended.contains("give"), "{mended}");
    assert_eq!(tab.character("a.toml")["choices"]["equipment"].as_array().unwrap().len(), 1);
    tab.get(file).lacks("no place for");
    tab.post(file, &[("do", "undo"), ("subject", "a.toml")]);
    assert_eq!(tab.read("a.toml"), character);
}

#[test]
fn a_level_leads_to_what_it_opens_even_while_a_rule_is_broken() {
    let tab = small(
        "rolls = [15, 9]\nscores = { might = 15, wits = 9 }\nfolk = 'giant'\ncalling = 'thief'\nlevel = 1\nluck = [7]\nkit = []",
    );
    let play = "?page=play&file=a.toml";
    tab.get(play).says("Giants cannot hide").lacks("Some choices are still open");
    tab.post(play, &[("do", "advance"), ("path", "level"), ("way", "up")]).says("There is more to decide");
    tab.get(play).says("Giants cannot hide").says("Some choices are still open");
}

#[test]
fn points_that_fund_a_budget_of_their_own_name_are_offered_before_it() {
    let page = tab().with("a.toml", "ruleset = 'heritage'").get("?page=play&file=a.toml");
    let (usual, others) = page.html.split_once("Other numbers").unwrap();
    assert!(usual.contains(r#""trait_points">Trait Points: 10"#) && !usual.contains("trait_budget"), "{usual}");
    assert!(others.contains(r#""trait_budget">Trait Points left to spend: 10"#), "{others}");
}

#[test]
fn a_point_buy_says_how_it_counts_empty_boxes() {
    let buying = |scores: &str| {
        let character = format!("ruleset = 'heritage'\n[choices]\nmethod = 'point_buy'\n{scores}");
        tab().with("a.toml", character).get("?page=build&file=a.toml&step=scores")
    };
    buying("").says("44 left of 20").says("An empty box counts as the least");
    buying("scores = { str = 10, dex = 10, con = 10, int = 10, wis = 10, cha = 10 }")
        .says("20 left of 20")
        .lacks("An empty box");
}

#[test]
fn taking_out_a_lost_option_leaves_its_neighbours_and_is_not_offered_for_a_slip() {
    let rules = "ruleset = {}
        kind = { god = {}, vow.choose = { to.type = 'god', oath.type = 'text' } }
        god.sun = {}
        vow.devotion = {}
        choice = { name.type = 'text', to.type = 'god', vows = { pick = 'vow', many = true } }";
    let start = "ruleset = 'game.toml'\nseed = 1\n[choices]\nname = 'Lagra'\n";
    let tab = tab().with("game.toml", rules);
    let file = "?page=file&file=a.toml";
    tab.write(
        "a.toml",
        format!("{start}to = 'harvest'\nvows = [{{ id = 'devotion', to = 'harvest', oath = 'Truth' }}]"),
    );
    tab.post(file, &[("do", "drop-strays")]).ok();
    let choices = &tab.character("a.toml")["choices"];
    assert_eq!(*choices, json!({ "name": "Lagra", "vows": [{ "id": "devotion", "oath": "Truth" }] }));
    tab.write("a.toml", format!("{start}vows = ['devotoin']"));
    tab.get(file).says("you mean").lacks("Take it out");
}
