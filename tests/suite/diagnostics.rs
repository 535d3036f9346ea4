//! What a broken ruleset says.

use crate::support::*;
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use std::collections::BTreeSet;

/// Each file in `tests/broken/` starts with the code that it should get, and gets nothing else.
#[test]
fn each_broken_ruleset_gets_one_located_diagnostic() {
    let mut count = 0;
    for stage in entries("tests/broken") {
        let mut report = String::new();
        for path in entries(&stage) {
            let (name, text) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
            let output = folder().with(name, &text).run(&format!("check {name}"));
            let headings: Vec<_> =
                output.err.lines().filter(|line| line.starts_with("error[") || line.starts_with("warning[")).collect();
            let code = text.lines().next().unwrap().trim_start_matches("# expect ");
            assert!(headings.len() == 1 && headings[0].contains(&format!("[{code}]")), "{name}\n{}", output.all());
            assert!(output.err.contains("╭─[") && output.err.contains("help: "), "{name}\n{}", output.err);
            assert_eq!(output.status, Some(headings[0].starts_with("error").into()), "{name}");
            assert!(
                ["Option<", "Vec<", "struct", "variant", "deserial", "EOI", "Rule::"]
                    .iter()
                    .all(|word| !output.err.contains(word)),
                "{name}"
            );
            report += &format!("════ {name}\n{}\n────\n{}", text.split_once('\n').unwrap().1.trim_end(), output.err);
            count += 1;
        }
        insta::assert_snapshot!(stage.file_name().unwrap().to_str().unwrap(), report);
    }
    assert!(count >= 80);
}

#[test]
fn three_mistakes_in_three_files_come_in_one_run() {
    let folder = folder()
        .with("game/a.toml", "[ruleset]\n[value.a]\nformula = \"'é' + b + nope\"\n[value.c]\nformula = 'b + lost'")
        .with("game/b.toml", "[value.b]\nformula = 1\n[table.t]\nrows = { 1-47 = 0, 50-100 = 1 }")
        .with("game/c.toml", "[value.lost]\nformula = 3d6");
    folder.replace("game/a.toml", "'é' + b + nope", "count(['é']) + nope");
    let found: Vec<_> = folder
        .run("check game --format json")
        .ends(1)
        .lines()
        .iter()
        .map(|one| format!("{} {}:{} {}", one["file"], one["line"], one["column"], one["code"]).replace('"', ""))
        .collect();
    assert_eq!(found, ["game/a.toml 3:27 unknown-name", "game/b.toml 4:20 table-gap", "game/c.toml 2:11 toml-syntax"]);
}

#[test]
fn the_exact_characters_are_underlined_in_every_style_of_string() {
    for formula in ["'1 + nope'", r#""1\u0020+\tnope""#, "'''\n1 +\n  nope'''", "\"\"\"\r\n1 + \\\r\n   nope\"\"\""] {
        let error =
            folder().with("a.toml", format!("[ruleset]\n[value.a]\nformula = {formula}")).load("a.toml").unwrap_err();
        assert_eq!(error.diagnostics()[0].labels()[0].excerpt(), "nope", "{formula}");
    }
}

#[test]
fn a_key_set_in_two_files_shows_both() {
    let folder =
        folder().with("game/a.toml", "[ruleset]\n[value.a]\nformula = 1").with("game/b.toml", "[value.a]\nformula = 2");
    folder.run("check game").ends(1).says("game/a.toml:3:1").says("game/b.toml:2:1");
}

#[test]
fn a_failed_test_shows_expected_against_actual_at_its_line() {
    let text = "[ruleset]\nextends = 'old-school'\n[test.wrong]\nchoices = { race = 'dwarf', class = 'paladin' }\nstatus = 'legal'\nfails = []\nvalues = { base_speed = 120 }\nholds = 'level > 1'";
    insta::assert_snapshot!(folder().with("a.toml", text).run("test a.toml").ends(1).all());
}

/// One slip in a line, if the line has a place for that sort of slip.
fn mutate(line: &str, random: &mut TestRng) -> Option<String> {
    let mut pick = |places: Vec<usize>| places.get(random.next_u32() as usize % places.len().max(1)).copied();
    let is_prose = [
        "#",
        "description",
        "message",
        "help",
        "name",
        "label",
        "text =",
        "title",
        "situation",
        "unit",
        "from",
        "aliases",
        "include",
        "'",
        "formula = [",
    ];
    if is_prose.iter().any(|word| line.contains(word)) {
        return None;
    }
    let bytes = line.as_bytes();
    let is_long_word = |at: &usize| bytes.get(*at..at + 6).is_some_and(|word| word.iter().all(u8::is_ascii_lowercase));
    let is_whole_number = |at: &usize| line[..*at].ends_with("= ") && bytes[*at].is_ascii_digit();
    match pick(vec![0, 1, 2])? {
        0 => pick((0..line.len()).filter(is_long_word).collect())
            .map(|at| format!("{}q{}", &line[..at + 3], &line[at + 3..])),
        1 => pick((0..line.len()).filter(|&at| b")]}".contains(&bytes[at]) && line.len() > 3).collect())
            .map(|at| format!("{}{}", &line[..at], &line[at + 1..])),
        _ => pick((0..line.len()).filter(is_whole_number).collect()).map(|at| {
            format!("{}[true]{}", &line[..at], line[at..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'))
        }),
    }
}

#[test]
fn a_slip_in_a_shipped_ruleset_is_pointed_at() {
    let (mut random, mut caught, mut astray) = (TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]), 0, BTreeSet::new());
    for game in ["old-school", "heritage"] {
        let folder = folder();
        let files: Vec<_> = entries(format!("rulesets/{game}"))
            .iter()
            .map(|path| {
                (path.file_name().unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(path).unwrap())
            })
            .collect();
        let files: Vec<_> = files.into_iter().filter(|(name, _)| name != "tests.toml").collect();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        for _ in 0..500 {
            let (name, text) = &files[random.next_u32() as usize % files.len()];
            let mut lines: Vec<_> = text.lines().map(String::from).collect();
            let at = random.next_u32() as usize % lines.len();
            let Some(mutated) =
                Some(&lines[at]).filter(|line| line.is_ascii()).and_then(|line| mutate(line, &mut random))
            else {
                continue;
            };
            lines[at] = mutated;
            folder.write(name, lines.join("\n"));
            // Some slips are no mistake, such as a new spelling of an id that nothing refers to.
            if let Err(error) = folder.load("") {
                let first = &error.diagnostics()[0];
                let covers = |label: &rulesmith::Label| {
                    label.file().ends_with(name)
                        && (label.line()..=label.line() + label.excerpt().matches('\n').count()).contains(&(at + 1))
                };
                caught += 1;
                astray.extend(
                    (!first.labels().iter().any(covers))
                        .then(|| format!("{game}/{name}:{}: {}\n{first}", at + 1, lines[at])),
                );
            }
            folder.write(name, text);
        }
    }
    assert!(astray.is_empty(), "{}", Vec::from_iter(astray).join("\n"));
    assert!(caught >= 150, "only {caught} slips were tried");
}
