//! The log, gifts, losses, bonuses, own options, companions and choices that are made once.

use crate::support::*;
use rulesmith::{
    CharacterFile, Files,
    front::{Edit, Event, InPlay, KEEPSAKE, PlayMenu, Recorded, Revision, Setting, rules_key},
};
use serde_json::{Value as Json, json};

const GAME: &str = r#"[ruleset]
[kind.stat]
[stat]
might = {}
wits  = {}

[kind.item]
repeat          = true
choose.quantity = { range = "1..", default = 1, copies = true }
choose.wielded  = { type = "yes/no", default = false }
fields = { cost = "number", weight = "number", damage = { type = "dice", optional = true } }

[item]
sword = { cost = 10, weight = 2, damage = "1d8" }
maul  = { cost = 400, weight = 9, damage = "2d6" }
torch = { cost = 1, weight = 1 }
bag   = { cost = "2 + sum(thing.cost for thing in contents)", weight = 0, choose.contents = { pick = "item", many = true } }

[kind.role.fields]
wields = "list of item"
knack  = { type = "number", per = "item", default = 0 }
[role.scout]
wields = ["sword"]
knack  = { sword = 2 }

[kind.boon]
repeat = true
[boon]
luck    = {}
favored = { choose.arm = { type = "item" }, effect.aim = { to = "attack[arm]", add = 10 } }

[choice]
name   = { type = "text" }
role   = { pick = "role" }
level  = { range = "1..5", default = 1 }
xp     = { range = "0..", default = "100 * (level - 1)" }
stats  = { each = "stat", roll = "3d6" }
pack   = { pick = "item", many = true }
blood  = { range = "0..", default = 6, once = true }
boons  = { pick = "boon", many = true, once = true }

[budget]
gold  = { total = 50, spent = "sum(item.cost * item.quantity for item in pack)", unit = "gp" }
load  = { total = 20, spent = "sum(item.weight * item.quantity for item in pack)", capacity = true }
favor = { total = "blood", spent = "count(boons) ^ 2" }

[value]
health = { formula = "4 * level" }
score  = { each = "stat", formula = "stats[stat]" }
attack = { each = "[item for item in pack if item.damage != none]", as = "arm", formula = "role.knack[arm]" }
damage = { each = "[item for item in pack if item.damage != none]", as = "arm", formula = "arm.damage otherwise 0" }

[effect]
cap = { to = "health", at_most = 4 }

[rule.wielding]
each    = "pack"
when    = "item.wielded"
require = "item in role.wields"

[rule.level_due]
require  = "xp < 100 * level"
message  = "A level is due"
severity = "note"
"#;

const ASH: &str = r#"ruleset = "game.toml"  # ours

[choices]
name  = "Ash"
role  = "scout"
stats = { might = 18, wits = 9 }
pack  = [
  "sword",  # an heirloom
  { id = "torch", quantity = 5 },
]

[notes]
player = "Kim"
"#;

fn table() -> Folder {
    folder().with("game.toml", GAME).with("ash.toml", ASH)
}

#[track_caller]
fn edit(folder: &Folder, flags: &str) -> Json {
    folder.run(&format!("edit ash.toml --format json {flags}")).ok().json()
}

#[track_caller]
fn refused(folder: &Folder, flags: &str) -> Run {
    let before = folder.read("ash.toml");
    let run = folder.run(&format!("edit ash.toml {flags}")).ends(1);
    assert_eq!(folder.read("ash.toml"), before);
    run
}

fn gold(character: &Json) -> &Json {
    &character["values"]["gold"]["left"]
}

#[test]
fn gains_add_up_and_are_shown_with_their_reasons() {
    let folder = table();
    edit(&folder, "--gain gold=200 --why \"The <b>hoard</b>\"");
    let after = edit(&folder, "--gain gold=40 --gain gold=10 --spend gold=0.5 --gain stats.might=1");
    assert_eq!(after["values"]["gold"], json!({ "total": 300, "spent": 15.5, "left": 284.5 }));
    assert_eq!(after["purse"], json!({ "gold": 284.5, "stats.might": 19 }));
    assert_eq!(after["log"][0], json!({ "gain": { "gold": 200 }, "why": "The <b>hoard</b>" }));
    assert!(folder.read("ash.toml").starts_with(ASH));
    for format in ["text", "csv"] {
        folder.run(&format!("sheet ash.toml --format {format}")).ok().says("284.5").says("The <b>hoard</b>");
    }
    for format in ["html", "markdown"] {
        folder.run(&format!("sheet ash.toml --format {format}")).ok().says("284.5 gp").says("The &lt;b&gt;hoard");
    }
    folder.run("explain ash.toml gold").ok().says("Gained: +200 (The <b>hoard</b>)").says("Spent: -0.5");
    folder.run("explain ash.toml stats.might").ok().says("To start with: 18").says("Gained: +1");
}

#[test]
fn a_character_that_is_not_played_has_no_new_keys() {
    let sheet = table().run("sheet ash.toml --format json").ok().json();
    let keys: Vec<_> = sheet.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["ruleset", "status", "choices", "values", "problems", "open", "missing", "waived"]);
}

#[test]
fn nothing_is_spent_that_is_not_there() {
    let folder = table();
    refused(&folder, "--spend gold=36").says("error[budget]");
    refused(&folder, "--spend xp=1").says("with the log, `xp` comes to -1");
    refused(&folder, "--gain level=5").says("`level` comes to 6");
    refused(&folder, "--gain gold=-5").says("leave out the minus sign");
    refused(&folder, "--gain xp=0.5").says("whole numbers");
    refused(&folder, "--gain gold=9223372036854775807").says("too large");
    refused(&folder, "--gain glod=5").says("did you mean `gold`?");
    refused(&folder, "--gain health=5").says("--bonus health=N");
    refused(&folder, "--bonus gold=5").says("--gain gold=N");
    assert_eq!(gold(&edit(&folder, "--spend gold=35")), 0);
}

#[test]
fn a_level_is_due_and_taking_it_gains_no_experience() {
    let folder = table();
    let due = edit(&folder, "--gain xp=120");
    assert_eq!(due["status"], "legal");
    assert_eq!(due["problems"][0]["severity"], "note");
    folder.run("sheet ash.toml").ok().says("A level is due");
    let risen = edit(&folder, "--set level=2");
    assert_eq!(risen["purse"]["xp"], 120);
    assert_eq!(risen["problems"], json!([]));
    folder.run("edit ash.toml --set xp=10").ok().says("`xp` starts at 10, and with the log comes to 130");
}

#[test]
fn a_gift_is_free_and_a_loss_is_not_refunded() {
    let folder = table();
    refused(&folder, "--add pack=maul").says("error[budget]");
    let given = edit(&folder, "--give pack=maul");
    assert_eq!(gold(&given), 35);
    assert_eq!(given["values"]["load"]["spent"], 16);
    refused(&folder, "--give pack=maul").says("Load: 25 spent");
    refused(&folder, "--set pack.maul.wielded=yes").says("wielding");

    let burnt = edit(&folder, "--lose pack=torch");
    assert_eq!(burnt["choices"]["pack"][1], json!({ "id": "torch", "quantity": 4 }));
    assert_eq!(gold(&burnt), 35);
    assert_eq!(burnt["values"]["load"]["spent"], 15);
    refused(&folder, "--lose \"pack={id='torch',quantity=5}\"").says("does not hold");
    assert_eq!(gold(&edit(&folder, "--lose pack=maul,sword")), 35);
    refused(&folder, "--lose pack=sword").says("`pack` does not hold Sword");
    assert_eq!(gold(&edit(&folder, "--add pack=sword")), 25);
}

#[test]
fn a_gift_cannot_be_sold_and_what_is_added_to_it_is_paid_for() {
    let folder = table();
    edit(&folder, "--give pack=maul");
    assert_eq!(gold(&edit(&folder, "--remove pack=maul")), 35);
    assert_eq!(folder.read("ash.toml"), ASH);

    assert_eq!(gold(&edit(&folder, "--give pack=bag --give \"pack={id='torch',quantity=3}\"")), 35);
    assert_eq!(gold(&edit(&folder, "--add pack.bag.contents=sword")), 25);
    assert_eq!(gold(&edit(&folder, "--set pack.4.quantity=4")), 24);
    assert_eq!(gold(&edit(&folder, "--lose \"pack={id='torch',quantity=9}\"")), 24);
}

#[test]
fn gifts_suit_a_budget_that_is_no_plain_sum() {
    let folder = table();
    edit(&folder, "--add boons=luck,luck");
    let given = edit(&folder, "--give boons=favored --set boons.favored.arm=sword");
    assert_eq!(given["values"]["favor"]["spent"], 4);
    assert_eq!(given["values"]["attack"]["sword"], 12);
}

#[test]
fn a_keepsake_is_made_only_on_purpose() {
    let folder = table();
    refused(&folder, "--give pack=swrod").says("did you mean `sword`?");
    refused(&folder, "--give \"pack=Idol of Zog\"").says("--give \"keepsake=Idol of Zog\"");
    refused(&folder, "--give keepsake=").says("has no name");
    assert_eq!(edit(&folder, "--give \"keepsake=An idol, chipped\"")["keepsakes"], json!(["An idol, chipped"]));
    folder.run("sheet ash.toml").ok().says("Keepsakes\n  - An idol, chipped");
    refused(&folder, "--lose \"keepsake=An idol, chiped\"").says("did you mean `An idol, chipped`?");
    assert_eq!(edit(&folder, "--lose \"keepsake=an idol, chipped\"").get("keepsakes"), None);
}

#[test]
fn a_bonus_comes_after_every_effect() {
    let folder = table();
    let after =
        edit(&folder, "--bonus health=3 --bonus score=1 --bonus score.wits=-2 --bonus damage.sword=1d4 --why Blessed");
    assert_eq!(after["values"]["health"], 7);
    assert_eq!(after["values"]["score"], json!({ "might": 19, "wits": 8 }));
    assert_eq!(after["values"]["damage"]["sword"], "1d8+1d4");
    assert_eq!(after.get("log"), None);
    folder.run("explain ash.toml health").ok().says("Bonus: +3 (Blessed)");
    folder.run("sheet ash.toml").ok().says("Score (Wits) -2");
    refused(&folder, "--bonus helth=1").says("did you mean `health`?");
    refused(&folder, "--bonus score.wist=1").says("did you mean `wits`?");
    refused(&folder, "--bonus health=1d4").says("expected a number");
    folder
        .run("edit ash.toml --lose pack=sword")
        .ok()
        .says("a bonus goes to `damage.sword`, which this character does not have");
}

#[test]
fn an_own_copy_has_its_own_figures_and_passes_for_its_original() {
    let folder = table();
    let flags = "--own \"Dawn the Bright=sword\" --own dawn_the_bright.damage=1d8+1 --give pack=dawn_the_bright";
    edit(&folder, flags);
    edit(&folder, "--own \"dawn_the_bright.effect.hit={to='attack[item]',add=1}\"");
    let after = edit(&folder, "--set pack.dawn_the_bright.wielded=yes --add \"boons={id='favored',arm='sword'}\"");
    assert_eq!(after["status"], "legal");
    assert_eq!(after["values"]["attack"], json!({ "sword": 12, "dawn_the_bright": 13 }));
    assert_eq!(after["values"]["damage"], json!({ "sword": "1d8", "dawn_the_bright": "1d8+1" }));
    assert_eq!(gold(&after), 35);
    folder.run("explain ash.toml \"count(item == 'dawn_the_bright' for item in pack)\"").ok().says("= 1\n");
    refused(&folder, "--own dawn_the_bright.damge=1").says("did you mean `damage`?");
    refused(&folder, "--own Dusk=swrod").says("did you mean `sword`?");
    refused(&folder, "--take-back own=dawn_the_bright").says("still in use");
}

#[test]
fn an_own_option_needs_only_a_name() {
    let folder = table();
    let after = edit(&folder, "--own Locket=item --add pack=locket");
    assert_eq!(after["own"], json!({ "item": { "locket": { "name": "Locket" } } }));
    assert_eq!(gold(&after), 35);
}

#[test]
fn an_own_option_can_be_named_as_its_heading_is() {
    let after = edit(&table(), "--own item.dawn=sword --own item.dawn.cost=0");
    assert_eq!(after["own"]["item"]["dawn"], json!({ "like": "sword", "name": "Dawn", "cost": 0 }));
}

#[test]
fn taking_everything_back_leaves_the_file_as_it_was() {
    let folder = table().with("rex.toml", ASH);
    edit(&folder, "--gain gold=5 --gain xp=7 --give keepsake=Idol --lose pack=torch --why Loot");
    edit(&folder, "--own Dawn=sword --give pack=dawn --bonus attack.dawn=1 --bonus health=2 --companion rex.toml");
    edit(&folder, "--take-back bonus=health");
    edit(
        &folder,
        "--take-back log=1 --take-back log=2 --take-back bonus --take-back own=Dawn --take-back companion=rex.toml",
    );
    assert_eq!(folder.read("ash.toml"), ASH);
    refused(&folder, "--take-back log").says("there is no entry of the log to take back");
}

#[test]
fn taking_back_keeps_the_comments_of_other_entries() {
    let log = "\n# First night\n[[log]]\ngain.gold = 1\n\n# Second night\n[[log]]\ngain = { Gold = 2 }  # shared out\n";
    let folder = table().with("ash.toml", format!("{ASH}{log}"));
    edit(&folder, "--give pack=maul");
    edit(&folder, "--lose pack=maul");
    refused(&folder, "--take-back log=3").says("take back entry 4 first");
    refused(&folder, "--take-back log=5").says("the last is 4");
    assert_eq!(gold(&edit(&folder, "--take-back log=1")), 37);
    assert!(
        folder.read("ash.toml").contains("# Second night\n[[log]]\ngain = { Gold = 2 }  # shared out\n\n[[log]]\ngive")
    );
}

#[test]
fn a_log_can_be_written_in_any_of_its_spellings() {
    for log in ["log = [{ gain = { gold = 1 } }]", "log = { gain = { gold = 1 } }", "log.gain.gold = 1"] {
        let folder = table().with("ash.toml", format!("{log}\n{ASH}"));
        assert_eq!(gold(&edit(&folder, "--gain gold=2")), 38, "{log}");
    }
}

#[test]
fn bad_entries_are_reported_where_they_are_written() {
    for (entry, line, message) in [
        ("[[log]]\ngian = { gold = 1 }", 2, "has no key `gian`"),
        ("[[log]]\ngain = 200", 2, "expected a set of keys"),
        ("[[log]]\ngain = { gold = 'lots' }", 2, "expected a number"),
        ("[[log]]\nspend = { role = 1 }", 2, "`role` cannot be gained or spent"),
        ("[[log]]\nspend = { xp = 1 }", 2, "`xp` comes to -1"),
        ("[[log]]\ngive = { pack = 'swrod' }", 2, "no item is called `swrod`"),
        ("[[log]]\ngive = { pack = 'maul' }", 1, "`pack` does not hold it"),
        ("[[log]]\nlose = { role = 'scout' }", 2, "not a list"),
        ("[[log]]\nwhy = 3", 2, "expected text"),
        ("[[bonus]]\nto = 'health'", 1, "has no `add`"),
        ("[[bonus]]\nadd = 1\nto = 'health.now'", 3, "has no member `now`"),
        ("[own.itme.dawn]\nlike = 'sword'", 1, "no kind is called `itme`"),
        ("[own.value.health]\nformula = 99", 1, "no kind is called `value`"),
        ("[own.item.sword]\ncost = 0", 1, "`sword` already"),
        ("[own.item.dawn]\nlike = 'swrod'", 2, "no item is called `swrod`"),
        ("[own.item]\nlike = 'sword'", 2, "expected a set of keys"),
        ("[[aside]]\nuntil = 4\nchoices = {}", 2, "`until` takes one number choice"),
    ] {
        let found = table().with("ash.toml", format!("{ASH}{entry}")).run("check ash.toml --format json").lines();
        let place =
            found[0]["labels"].as_array().unwrap().iter().any(|label| label["line"] == ASH.lines().count() + line);
        assert!(place && found[0]["message"].as_str().unwrap().contains(message), "{entry}\n{found:?}");
    }
}

#[test]
fn a_log_past_its_limits_is_refused() {
    let entries = "[[log]]\ngain.gold = 1\n".repeat(5_001);
    let things = format!("[[log]]\nlose.keepsake = [{}]", "'x',".repeat(5_001));
    for log in [entries, things] {
        table().with("ash.toml", format!("{ASH}{log}")).run("check ash.toml").ends(1).says("the limit is 5000");
    }
}

#[test]
fn companions_are_shown_under_their_own_rules() {
    let beasts = "[ruleset]\n[choice.name]\ntype = 'text'\n[sheet]\nline = '{name}, a hound'";
    let folder =
        table().with("beasts.toml", beasts).with("pets/rex.toml", "ruleset = '../beasts.toml'\nchoices.name = 'Rex'");
    let after = edit(&folder, "--companion pets/rex.toml");
    assert_eq!(after["companions"], json!([{ "file": "pets/rex.toml", "line": "Rex, a hound" }]));
    folder.run("sheet ash.toml").ok().says("Companions\n  - Rex, a hound");
    refused(&folder, "--companion ./pets/rex.toml").says("a companion already");
    refused(&folder, "--companion pets/rxe.toml").says("did you mean `pets/rex.toml`?");
    refused(&folder, "--companion game.toml").says("is a rule file");
    refused(&folder, "--companion ash.toml").says("in a circle");
    folder
        .run("edit pets/rex.toml --companion ash.toml")
        .ends(1)
        .says("pets/rex.toml → pets/../ash.toml → pets/rex.toml");

    std::fs::remove_file(folder.path("pets/rex.toml")).unwrap();
    folder.run("check ash.toml").ends(1).says("cannot find the file `pets/rex.toml`").says("ash.toml:2:");
    folder.run("sheet ash.toml").ends(1).says("Ash");
    edit(&folder, "--take-back companion=pets/rex.toml");
    assert_eq!(folder.read("ash.toml"), ASH);
}

#[test]
fn a_choice_that_is_made_once_warns_when_it_changes() {
    let warns = |folder: &Folder, flags: &str| {
        edit(folder, flags)["problems"].as_array().unwrap().iter().any(|problem| problem["code"] == "made-once")
    };
    for flags in ["--set blood=7", "--add boons=luck", "--gain blood=1", "--gain favor=1"] {
        assert!(warns(&table(), flags), "{flags}");
    }
    for flags in ["--set blood=6", "--set level=2", "--gain gold=1"] {
        assert!(!warns(&table(), flags), "{flags}");
    }
    let unfinished = table().with("ash.toml", "ruleset = 'game.toml'");
    assert!(!warns(&unfinished, "--add boons=luck"));
    assert!(!warns(&unfinished, "--add boons=luck"));
    assert!(warns(&unfinished, "--remove boons=luck"));
}

#[test]
fn rolling_what_is_open_keeps_and_uses_what_was_handed_out() {
    let start =
        "ruleset = 'game.toml'\ncompanions = 'rex.toml'\n[choices]\nname = 'Ash'\nboons = []\n[[log]]\nspend.gold = 48";
    let folder = table().with("rex.toml", ASH).with("ash.toml", start);
    let finished = edit(&folder, "--bonus health=1 --finish --seed 1");
    assert_eq!(finished["status"], "legal");
    assert_eq!(finished["values"]["health"], 5);
    assert_eq!(gold(&finished), 0);
    assert_eq!(finished["companions"][0]["file"], "rex.toml");
}

#[test]
fn converting_carries_what_it_can_and_names_the_rest() {
    let other =
        "[ruleset]\n[choice]\nxp = { range = '0..' }\n[value.health]\nformula = 1\n[convert.game]\nxp = 'xp + health'";
    let folder =
        table().with("rex.toml", ASH).with("v2.toml", "[ruleset]\nextends = 'game.toml'").with("other.toml", other);
    let flags = "--gain gold=5 --gain xp=7 --own Dawn=sword --give pack=dawn --give keepsake=Idol --bonus health=2";
    let before = edit(&folder, &format!("{flags} --bonus attack.dawn=1 --companion rex.toml"));
    folder.write("new/empty", "");
    folder.run("convert ash.toml --to v2.toml -o new/ash.toml").ok();
    let same = folder.run("sheet new/ash.toml --format json").ok().json();
    for key in ["values", "log", "bonus", "own", "purse"] {
        assert_eq!(same[key], before[key], "{key}");
    }
    assert_eq!(same["companions"][0]["file"], "../rex.toml");

    let carried = folder.run("convert ash.toml --to other.toml --format json").ok().json();
    assert_eq!(carried["choices"]["xp"], 11);
    assert_eq!(carried["values"]["health"], 3);
    assert_eq!(carried["keepsakes"], json!(["Idol"]));
    for name in ["log.gold", "log.pack", "bonus.attack.dawn", "own.item.dawn"] {
        assert!(carried["dropped"].as_array().unwrap().contains(&json!(name)), "{name}: {carried}");
    }
}

#[test]
fn a_form_can_do_it_all_without_compiling_again() {
    let mut files = Files::memory();
    files.insert("game.toml", GAME);
    files.insert("ash.toml", ASH);
    let file = CharacterFile::open_from(&files, "ash.toml").unwrap();
    let ruleset = file.load_ruleset().unwrap();
    let character = file.character(&ruleset).unwrap();
    let menu = PlayMenu::of(&character.evaluate());
    assert_eq!(menu.accounts.iter().find(|account| account.id == "gold").unwrap().shown, "35 gp");
    let pack = menu.lists.iter().find(|list| list.id == "pack").unwrap();
    assert_eq!(pack.held[1].name, "Torch × 5");

    let event = Event {
        gain: menu.accounts.iter().map(|account| Setting::new(&account.id, "1")).collect(),
        give: vec![Setting::new("pack", &pack.offered[0].id), Setting::new(KEEPSAKE, "Idol")],
        lose: pack.held.iter().map(|held| Setting::new("pack", &held.id)).collect(),
        ..Event::default()
    };
    let bonus = |id: &str| Edit::Bonus { setting: Setting::new(id, "1"), why: String::new() };
    let mut edits: Vec<_> = menu.bonus_targets.iter().map(|target| bonus(&target.id)).collect();
    edits.extend([Edit::Record(event), Edit::TakeBack(Recorded::Bonus(0))]);
    let mut revision = Revision::new(character, 0);
    revision.apply(&edits).unwrap();
    let played = InPlay::of(&revision.character().evaluate());
    assert_eq!(played.purse.len(), menu.accounts.len());
    assert_eq!(played.bonuses.len(), menu.bonus_targets.len() - 1);
    assert!(played.log[0].what.ends_with("was given Bag, Idol; lost Sword, Torch"), "{}", played.log[0].what);

    files.insert("ash.toml", file.updated(revision.character()).unwrap());
    assert_eq!(rules_key(&CharacterFile::open_from(&files, "ash.toml").unwrap()), rules_key(&file));
}

#[test]
fn every_shipped_game_can_be_played() {
    for (game, money, armor) in [
        ("old-school", "gold", "plate"),
        ("heritage", "silver", "scale_mail"),
        ("fifth-edition", "gold", "plate_armor"),
    ] {
        let folder = folder();
        let left = |character: &Json| character["values"][money]["left"].as_f64().unwrap();
        folder.run(&format!("roll {game} --seed 1 -o ash.toml")).ok();
        let before = folder.run("sheet ash.toml --format json").ok().json();
        let flags = format!("--gain {money}=200 --gain xp=1 --give equipment={armor} --bonus hit_points=3");
        let after = edit(&folder, &flags);
        assert_eq!(after["status"], "legal", "{game}");
        assert!((left(&after) - left(&before) - 200.0).abs() < 1e-9, "{game}");
        assert_eq!(after["values"]["hit_points"], before["values"]["hit_points"].as_i64().unwrap() + 3, "{game}");
    }
}

#[test]
fn an_edit_shows_only_the_part_of_a_long_list_that_changed() {
    let folder = table();
    edit(&folder, "--set pack=torch,torch,torch,torch,torch,torch,torch,bag");
    folder.run("edit ash.toml --give pack=sword").ok().says("  pack: …, Bag → …, Bag, Sword\n");
    folder.run("edit ash.toml --lose pack=bag").ok().says("  pack: …, Torch, Bag, Sword → …, Torch, Sword\n");
    let changes = &edit(&folder, "--lose pack=sword")["changes"];
    assert_eq!(changes[0]["after"], ["Torch"; 7].join(", "), "data for programs is whole");
}

#[test]
fn a_reminder_after_an_edit_quotes_no_file() {
    let said = table().run("edit ash.toml --gain xp=100").ok().says("note[reminder]: A level is due").all();
    assert!(!said.contains("game.toml"), "{said}");
}

#[test]
fn a_gift_can_have_a_default_of_its_own() {
    let folder = table();
    folder.replace("game.toml", "default = false }", "default = true, gift_default = false }");
    edit(&folder, "--set pack=sword");
    let ash = edit(&folder, "--give pack=maul --add pack=sword");
    assert_eq!(gold(&ash), 30);
    assert!(folder.read("ash.toml").contains(r#"{ id = "maul", wielded = false }"#));
    refused(&folder, "--set pack.maul.wielded=yes");
    refused(&folder, "--give \"pack={id='torch',wielded=true}\"");
    assert_eq!(edit(&folder, "--take-back log")["choices"]["pack"].as_array().unwrap().len(), 2);

    folder.replace("game.toml", "copies = true", "gift_default = false");
    folder.run("check game.toml").ends(1).says("it goes on a yes/no that an option asks for");
}

#[test]
fn fifth_edition_armor_that_is_given_is_carried_until_it_is_put_on() {
    let folder = folder();
    folder.run("roll fifth-edition --seed 1 --set class=wizard -o ash.toml").ok();
    let before = folder.run("sheet ash.toml --format json").ok().json()["values"].clone();
    let carried = edit(&folder, "--give equipment=plate_armor");
    assert_eq!(carried["values"]["armor_class"], before["armor_class"]);
    let worn = edit(&folder, "--set equipment.plate_armor.equipped=yes");
    assert_eq!(worn["values"]["armor_class"], 18);
    assert_eq!(gold(&worn), &before["gold"]["left"]);
    assert_eq!(gold(&edit(&folder, "--lose equipment=plate_armor")), &before["gold"]["left"]);
}

#[test]
fn any_figure_but_no_pick_can_be_a_starting_one() {
    let family = "ruleset.extends = 'heritage'\nchoice.money.each = 'ability'\nbudget.silver.total = '150'\n";
    folder().with("game.toml", family).run("check game.toml").ok();
    let pick = "ruleset.extends = 'heritage'\nchoice.aspects.starting = true\n";
    folder().with("game.toml", pick).run("check game.toml").ends(1).says("it marks a figure of the character");
}

#[test]
fn starting_money_does_not_follow_the_points_that_are_gained() {
    let folder = folder().with("pc.toml", "ruleset = 'heritage'\nchoices.trait_points = 20\n");
    folder.run("edit pc.toml --gain trait_points=10").ok();
    let figure = |name: &str| folder.run(&format!("explain pc.toml {name} --format json")).json()["value"].clone();
    assert_eq!([figure("proficiency"), figure("money")], ["3", "300"]);
    folder.run("edit pc.toml --set trait_points=30").ok();
    assert_eq!([figure("proficiency"), figure("money")], ["4", "450"]);
}

#[test]
fn a_fault_in_a_starting_figure_stays_once_the_character_is_played() {
    let rules = "ruleset = {}
        table.purse.rows = { 1-3 = 100 }
        choice = { points.range = '1..9', money = { range = '0..', default = 'purse[points]', starting = true } }";
    let character = "ruleset = 'game.toml'\nchoices.points = 4\n[[log]]\nwhy = 'A quiet night'\n";
    folder().with("game.toml", rules).with("pc.toml", character).run("check pc.toml").ends(1).says("has no row for 4");
}
