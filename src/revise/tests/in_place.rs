//! Editing one's own rules changes the lines concerned, and no other.

use super::*;

fn changed(edits: &[Edit]) -> String {
    lines_changed(&own_game(), edits)
}

#[test]
fn a_value_is_replaced_where_it_stands_with_its_comment_in_line() {
    let expected = "-speed       = 40    # they stride\n+speed       = 120   # they stride\n";
    assert_eq!(changed(&[set("folk/giant/speed", "120")]), expected);
    assert_eq!(
        changed(&[set("table/growth/rows/2/xp", "900")]),
        "-2   = [ 1500, 2]    # the first step\n+2   = [  900, 2]    # the first step\n"
    );
}

#[test]
fn dotted_keys_stay_in_the_authors_order() {
    let edited = after(&own_game(), &[set("folk/giant/least/wits", "4")]);
    assert_eq!(text(&edited, "game/folk.toml"), text(&own_game(), "game/folk.toml").replace("wits  = 3", "wits  = 4"));
}

#[test]
fn a_new_key_lines_up_with_its_neighbours() {
    assert_eq!(changed(&[set("folk/giant/motto", "Fee \"fi\"")]), "+motto       = 'Fee \"fi\"'\n");
    assert!(
        changed(&[set("gift/keen/description", "Far.")])
            .ends_with("+keen  = { name = \"Keen eyes\", description = \"Far.\" }\n")
    );
}

#[test]
fn a_list_keeps_its_lines_and_comments() {
    assert_eq!(changed(&[set("folk/giant/kit", "Rope, Iron pot, Lantern")]), "+  \"iron_pot\",\n");
    assert_eq!(changed(&[set("folk/giant/kit", "rope")]), "-  \"lantern\",\n");
}

#[test]
fn a_row_is_split_in_order() {
    let edit = add("table/edge/rows", "", &[("=", "7"), ("", "5")]);
    assert!(changed(&[edit]).ends_with("+rows = { 2-5 = -1, 6 = 0, 7 = 5, 8-9 = 0, \"10+\" = 1 }\n"));
    assert_eq!(changed(&[set("table/growth/rows/3-6/=", "3-9")]), "-3-6 = [12000, 3]\n+3-9 = [12000, 3]\n");
}

#[test]
fn a_rename_reaches_every_mention_and_keeps_saved_characters_working() {
    let edited = after(&own_game(), &[rename("folk/giant", "Ogre")]);
    let rules = text(&edited, "game/rules.toml");
    assert!(rules.contains("folk != 'ogre'") && rules.contains("folk = \"ogre\""), "{rules}");
    assert!(text(&edited, "game/folk.toml").contains("# The tall ones.\n[folk.ogre]\n"));
    assert_eq!(value(&edited, &[("folk", "giant")], "folk.name"), "Ogre");
}

#[test]
fn a_field_is_renamed_in_options_and_formulas() {
    let edited = after(&own_game(), &[rename("kind/folk/fields/least", "Minimum"), rename("value/pace", "Stride")]);
    assert!(
        text(&edited, "game/folk.toml")
            .contains("minimum.might = 9\nspeed       = 40    # they stride\nminimum.wits  = 3")
    );
    assert_eq!(value(&edited, &[("folk", "giant")], "folk.minimum.might"), 9);
    assert!(text(&edited, "game/rules.toml").contains("values  = { stride = 43 }"));
}

#[test]
fn an_id_with_an_accent_gets_quotes_where_it_is_a_key() {
    let edited = after(&own_game(), &[rename("talent/wits", "Rusé"), rename("value/pace", "Élan")]);
    assert!(text(&edited, "game/folk.toml").contains("least.\"rusé\"  = 3"));
    assert_eq!(value(&edited, &[("folk", "giant")], "folk.least.rusé"), 3);
}

#[test]
fn what_is_removed_leaves_the_lists_that_name_it() {
    let edited = after(&own_game(), &[remove("gear/lantern"), remove("gift/hardy")]);
    assert_eq!(value(&edited, &[("folk", "giant")], "folk.kit"), serde_json::json!(["rope"]));
    assert!(!text(&edited, "game/folk.toml").contains("hardy"));
}

#[test]
fn a_copy_that_drops_a_key_is_written_out() {
    let edited = after(&own_game(), &[set("folk/pixie/kit", "")]);
    assert!(text(&edited, "game/folk.toml").contains("pixie  = { speed = 25, requires = \"rolls.wits >= 4\" }"));
    assert_eq!(value(&edited, &[("folk", "sprite")], "count(folk.kit)"), 1);
}

#[test]
fn line_endings_and_a_byte_order_mark_are_kept() {
    let start = open(&[("a.toml", "\u{feff}[ruleset]\r\n\r\n[value.a]\r\nformula = 1")]);
    let edited = after(&start, &[set("value/a/unit", "ft"), add("value", "B", &[("formula", "a + 1")])]);
    let expected = "\u{feff}[ruleset]\r\n\r\n[value.a]\r\nformula = 1\r\nunit = \"ft\"\r\n\r\n[value.b]\r\nname    = \"B\"\r\nformula = \"a + 1\"\r\n";
    assert_eq!(String::from_utf8_lossy(edited.bytes(Path::new("a.toml")).unwrap()), expected);
}

#[test]
fn while_a_file_cannot_be_read_the_last_grids_stay_and_edits_wait() {
    let broken = own_game().with_texts(&[("game/folk.toml".into(), "[folk".into())]);
    assert!(broken.has(&Place::parse("folk/giant")) && broken.sound().is_some());
    assert_eq!(broken.edited(&set("value/pace/unit", "ft")).err().unwrap().code(), "toml-syntax");
}

#[test]
fn a_test_follows_the_renaming_and_the_removal_of_a_member() {
    let rules = "[ruleset]\n[kind.stat]\n[stat]\nmight = {}\nwits = {}\n[choice.stats]\neach = 'stat'\nrange = '1..9'\n\
                 [value.rating]\neach = 'stat'\nformula = 'stats[stat] + 1'\n\
                 [test.one]\nchoices = { stats = { might = 2, wits = 3 } }\nvalues = { rating.might = 3, rating.wits = 4 }\n";
    for edit in [rename("stat/might", "Brawn"), remove("stat/might")] {
        let edited = after(&open(&[("game.toml", rules)]), &[edit]);
        let outcomes = crate::revise::Consequences::of(&edited).unwrap().tests(1);
        assert!(outcomes[0].problems.is_empty(), "{}", text(&edited, "game.toml"));
    }
}
