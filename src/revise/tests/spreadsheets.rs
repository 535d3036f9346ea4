//! Edits to options and rows that come from CSV files.

use super::*;

fn changed(edits: &[Edit]) -> String {
    lines_changed(&own_game(), edits)
}

#[test]
fn a_cell_changes_and_the_rest_of_its_row_is_as_typed() {
    assert_eq!(
        changed(&[set("gear/lantern/helps", "Wits, Might")]),
        "-\"Lantern\",2.5,,,,\n+\"Lantern\",2.5,,\"wits, might\",,\n"
    );
    assert_eq!(changed(&[set("gear/iron_pot/bonus/might", "")]), "-Iron pot,3,yes,,1,\n+Iron pot,3,yes,,,\n");
    assert_eq!(changed(&[set("table/ranks/rows/1-2/title", "Green")]), "-1..2,0,Novice\n+1..2,0,Green\n");
}

#[test]
fn a_column_is_added_when_one_is_needed() {
    let edited = after(&own_game(), &[set("gear/rope/bonus/wits", "2"), set("gear/iron_pot/name", "Cauldron")]);
    assert_eq!(
        text(&edited, "game/gear.csv"),
        "Name,Cost,Heavy,Helps,bonus.might,# Notes,bonus.wits,id\nRope,1,,\"might, wits\",,fifty feet,2,\n\
         \"Lantern\",2.5,,,,,,\n\nCauldron,3,yes,,1,,,iron_pot\n"
    );
}

#[test]
fn a_copy_is_a_row_and_what_does_not_fit_goes_in_the_rule_file() {
    assert_eq!(changed(&[copy("gear/rope", "Chain")]), "+Chain,1,,\"might, wits\",,\n+[gear.chain]\n");
    assert_eq!(changed(&[copy("gear/rope", "Chain"), remove("gear/chain")]), "");
}

#[test]
fn fields_are_renamed_and_removed_with_their_columns() {
    let edited = after(&own_game(), &[rename("kind/gear/fields/cost", "Price"), remove("kind/gear/fields/helps")]);
    assert!(text(&edited, "game/gear.csv").starts_with("Name,price,Heavy,bonus.might,# Notes\nRope,1,,,fifty feet\n"));
}

#[test]
fn a_renamed_row_answers_to_its_old_id() {
    let edited = after(&own_game(), &[rename("gear/iron_pot", "Kettle")]);
    assert_eq!(value(&edited, &[("gear", "iron_pot")], "gear[1].name"), "Kettle");
}

#[test]
fn an_overlay_never_writes_to_the_games_spreadsheets() {
    let mut files = own_game().files;
    files.insert("ours.toml", blank_overlay(&["./game"], "Ours"));
    let start = Manuscript::open(Path::new("ours.toml"), &files);
    let changes = after(&start, &[rename("talent/might", "Brawn"), set("gear/rope/cost", "9")]).changes_since(&start);
    assert_eq!(changes.iter().map(|change| &change.path).collect::<Vec<_>>(), [Path::new("ours.toml")]);
}

#[test]
fn a_tables_rows_are_added_and_renumbered() {
    let edits = [add("table/ranks/rows", "", &[("=", "5-6"), ("title", "Old")])];
    assert_eq!(
        text(&after(&own_game(), &edits), "game/ranks.csv"),
        "Rank,Edge,Title\n1..2,0,Novice\n3..4,1,Veteran\n5..6,1,Old\n"
    );
}

#[test]
fn semicolons_and_decimal_commas_are_followed() {
    let rules = "[ruleset]\n[kind.item]\nfrom = 'a.csv'\nfields.cost = 'number'\n";
    let start = open(&[("g/r.toml", rules), ("g/a.csv", "sep=;\r\nname;cost\r\nPin;0,5\r\nAxe;3")]);
    let edited = after(&start, &[set("item/axe/cost", "1.25"), add("item", "Bow; long", &[])]);
    assert_eq!(text(&edited, "g/a.csv"), "sep=;\r\nname;cost\r\nPin;0,5\r\nAxe;1,25\r\n\"Bow; long\";0");
}
