//! Changing saved characters without prompts.

use crate::support::*;
use serde_json::json;

#[test]
fn levelling_up_rolls_one_die_and_touches_nothing_else() {
    let text = format!("# My dwarf\n{BRUNNA}\n[notes]\nowes = \"5 gp\"   # to the innkeeper\n");
    let folder = folder().with("b.toml", &text);
    let edited = folder.run("edit b.toml --set level=4 --seed 1 --format json").ok().json();
    let roll = edited["choices"]["hit_dice"][3].as_i64().unwrap();
    assert_eq!(
        folder.read("b.toml"),
        text.replace("level     = 3", "level     = 4").replace("[7, 4, 9]", &format!("[7, 4, 9, {roll}]"))
    );
    assert!(
        edited["changes"]
            .as_array()
            .unwrap()
            .contains(&json!({ "name": "hit_points", "before": "26", "after": (26 + roll + 2).to_string() }))
    );
}

#[test]
fn newly_opened_choices_are_listed() {
    let folder = folder();
    folder.run("roll old-school --seed 1 --set class=cleric -o c.toml").ok();
    folder.run("edit c.toml --set level=2").ok().says("Still open: spells (entry 2 of 2)");
    folder.run("edit c.toml --finish").ok().says("(legal)");
}

#[test]
fn passing_a_level_limit_needs_a_waiver() {
    let folder = folder().with("b.toml", BRUNNA);
    folder.run("edit b.toml --set level=11").ends(1).says("can reach level 10").says("--waive \"level_limit=");
    assert_eq!(folder.read("b.toml"), BRUNNA);
    folder.run("edit b.toml --set level=11 --waive \"level_limit=a gift of the gods\"").ok();
    folder.run("sheet b.toml").ok().says("a gift of the gods");
}

#[test]
fn comments_in_a_list_stay_with_their_entries() {
    let file = |entries: &str| {
        format!("ruleset = 'old-school'\r\n[choices]\r\nequipment = [ # pack\r\n{}]\r\n", entries.replace('\n', "\r\n"))
    };
    let folder =
        folder().with("c.toml", file("  'Torch', # lit\n  # from mother\n  'dagger', # sharp\n  'rope' # frayed\n"));
    folder.run("edit c.toml --remove equipment=torch --add equipment=oil --set equipment.dagger.quantity=2").ok();
    assert_eq!(
        folder.read("c.toml"),
        file("  # from mother\n  { id = \"dagger\", quantity = 2 }, # sharp\n  'rope', # frayed\n  \"oil\",\n")
    );
}

#[test]
fn choices_written_under_headings_stay_there() {
    let text = "ruleset = 'heritage'\n\n[choices]\nmethod = 'manual'\n\n[choices.scores]\nstr = 9 # weak\n\n[[choices.traits]]\nid = 'fleet' # first\n";
    let folder = folder().with("c.toml", text);
    folder.run("edit c.toml --set scores.str=10 --add traits=nimble").ok();
    assert_eq!(folder.read("c.toml"), text.replace('9', "10") + "\n[[choices.traits]]\nid = \"nimble\"\n");
}

#[test]
fn adding_and_removing_gives_back_the_same_file() {
    let folder = folder().with("b.toml", BRUNNA);
    folder.run("edit b.toml --add equipment=Long-Sword").ok().says("slots_used: 7 → 8");
    folder.run("edit b.toml --remove equipment=longsword").ok();
    assert_eq!(folder.read("b.toml"), BRUNNA);
    folder.run("edit b.toml --remove equipment=plate").ends(1).says("does not hold Plate mail");
}

#[test]
fn a_failed_write_leaves_the_file_as_it_was() {
    let folder = folder().with("b.toml", BRUNNA);
    let mut permissions = folder.path("b.toml").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("b.toml"), permissions).unwrap();
    folder.run("edit b.toml --set level=4").ends(1).says("write-failed");
    assert_eq!((folder.read("b.toml").as_str(), entries(folder.path("")).len()), (BRUNNA, 1));
    folder.run("roll heritage -o nowhere/c.toml").ends(1).says("cannot write `nowhere/c.toml`");
}

#[test]
fn no_command_replaces_a_file_unless_told_to() {
    let folder =
        folder().with("b.toml", BRUNNA).with("old.toml", "mine").with("old.html", "mine").with("old.svg", "mine");
    for line in [
        "roll heritage -o old.toml",
        "sheet b.toml -o old.html",
        "convert b.toml --to heritage -o old.toml",
        "dice d6 --odds -o old.svg",
    ] {
        let name = line.rsplit(' ').next().unwrap();
        folder.write(name, "mine");
        folder.run(line).ends(1).says("file-exists");
        assert_eq!(folder.read(name), "mine");
        folder.run(&format!("{line} --force")).ok();
        assert_ne!(folder.read(name), "mine");
    }
}

#[test]
fn without_a_terminal_the_questions_point_elsewhere() {
    let folder = folder().with("b.toml", BRUNNA);
    folder.run("new heritage -o c.toml").ends(1).says("no terminal").says("rulesmith roll");
    folder.run("edit b.toml").ends(1).says("--set");
}

#[test]
fn a_key_keeps_the_spelling_that_it_has() {
    let text = BRUNNA.replace("str = 14", "Strength = 14").replace("level ", "Level ");
    let folder = folder().with("b.toml", &text);
    folder.run("edit b.toml --set scores.str=15").ok();
    assert_eq!(folder.read("b.toml"), text.replace("Strength = 14", "Strength = 15"));
}
