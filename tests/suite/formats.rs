//! Sheets in every format.

use crate::support::*;
use unicode_width::UnicodeWidthStr;

#[test]
fn each_format_of_each_game() {
    for game in ["old-school", "heritage"] {
        let path = project(&format!("tests/format-1/{game}-character.toml"));
        for format in ["text", "json", "markdown", "csv", "html"] {
            let out = run(&format!("sheet \"{}\" --format {format}", path.display())).ok().out;
            insta::assert_snapshot!(format!("{game}_{format}"), out.split("</style>").last().unwrap());
        }
    }
}

#[test]
fn the_extension_picks_the_format() {
    let folder = folder();
    for (name, start) in [
        ("a.html", "<!DOCTYPE"),
        ("a.md", "# "),
        ("a.csv", "ruleset,status,"),
        ("a.json", "{"),
        ("a.toml", "format = 1"),
        ("plain", "format = 1"),
    ] {
        folder.run(&format!("roll heritage -o {name}")).ok();
        assert!(folder.read(name).starts_with(start), "{name}");
    }
    folder.run("sheet a.toml -o a.pdf").ends(2);
}

#[test]
fn a_party_is_one_page_or_one_table_or_numbered_files() {
    let folder = folder().with("b.toml", BRUNNA);
    folder.run("roll heritage --count 2 -o party").ok();
    let page = folder.run("sheet party/1.toml party/2.toml b.toml --format html").ok().out;
    assert_eq!((page.matches("<article").count(), page.matches("<html").count()), (3, 1));
    assert!(["http", "src=", "href=", "url(", "<script"].iter().all(|outside| !page.contains(outside)));
    let table = folder.run("sheet party/1.toml b.toml --format csv").ok().out;
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(
        [&rows[0]["race"], &rows[1]["race"], &rows[1]["hit_points"], &rows[1]["modifier.cha"]],
        ["", "Dwarf", "26", "-1"]
    );
}

#[test]
fn text_stays_text() {
    let name = "=SUM(A1) <script>x</script> | *b*";
    let folder = folder()
        .with("evil.toml", format!("[ruleset]\nextends = 'old-school'\nname = '{name}'\n[armor.leather]\nname = '{name}'\n[sheet.combat]\nname = '{name}'"))
        .with("b.toml", BRUNNA.replace("Brunna", name).replace("old-school", "evil.toml"));
    let sheet = |format| folder.run(&format!("sheet b.toml --format {format}")).ok().out;
    assert!(!sheet("html").contains("<script") && sheet("html").contains("&lt;script&gt;"));
    assert!(
        sheet("markdown").contains("| =SUM(A1) &lt;script&gt;x&lt;/script&gt; \\| \\*b\\* |")
            && !sheet("markdown").contains('<')
    );
    let table = sheet("csv");
    let row = csv::Reader::from_reader(table.as_bytes()).records().next().unwrap().unwrap();
    assert!(row.iter().all(|cell| !cell.starts_with('=')) && row.iter().any(|cell| cell == format!("'{name}")));
}

#[test]
fn the_terminal_sheet_fits_and_aligns_with_any_script() {
    let names = format!(
        "[ruleset]\nextends = 'old-school'\n[gear.torch]\nname = '松明と火打石'\n[gear.backpack]\nname = 'Sac a\u{300} dos'\n[feature.hardy]\ndescription = '{}'",
        "長".repeat(90)
    );
    let folder = folder().with("names.toml", names).with("b.toml", BRUNNA.replace("Brunna", &"Brünna ".repeat(20)));
    let sheet = folder.run("sheet b.toml --with names.toml").ok().out;
    let others = run("roll heritage --seed 1 --count 3 --set trait_points=90").ok().out
        + &run("roll old-school --seed 1 --count 8 --set level=9").ok().out;
    assert_eq!(sheet.lines().chain(others.lines()).find(|line| line.width() > 80), None);
    let width = |start: &str| sheet.lines().find(|line| line.contains(start)).unwrap().width();
    assert_eq!(width("松明"), width("Sac a"));
}
