//! What all commands share, and the smaller ones.

use crate::support::*;
use std::{
    io::{BufRead, BufReader, Read},
    process::Stdio,
};

#[test]
fn every_command_has_examples_that_parse() {
    let commands = [
        "list",
        "roll",
        "new",
        "edit",
        "sheet",
        "explain",
        "convert",
        "check",
        "test",
        "init",
        "diff",
        "dice",
        "odds",
        "lsp",
        "completions",
    ];
    for command in commands {
        let help = run(&format!("{command} --help")).ok().says("Examples:").out;
        for example in help.lines().filter_map(|line| line.strip_prefix("  rulesmith ")) {
            run(&format!("{} --help", example.replace(" >> ", " > ").split(" > ").next().unwrap())).ok();
        }
    }
    run("completions bash").ok().says("--where");
}

#[test]
fn wrong_usage_ends_with_2() {
    for line in
        ["", "rol", "roll", "roll heritage --count 0", "list --format csv", "odds heritage", "dice d6 --format svg"]
    {
        run(line).ends(2);
    }
}

#[test]
fn json_is_printed_when_the_input_is_at_fault_too() {
    for line in [
        "roll nowhere",
        "sheet none.toml",
        "dice d0",
        "list heritage nope",
        "odds heritage --by age",
        "roll old-school --set race=ork",
    ] {
        assert_eq!(run(&format!("{line} --format json")).ends(1).json()["severity"], "error", "{line}");
    }
    let illegal = folder()
        .with("b.toml", BRUNNA.replace("level     = 3", "level = 11"))
        .run("sheet b.toml --format json")
        .ends(1)
        .json();
    assert!(illegal["status"] == "illegal" && illegal["problems"][0]["rule"] == "level_limit");
}

#[test]
fn the_short_format_is_one_line() {
    let out = folder().with("a.toml", "[ruleset]\nnmae = 'x'").run("check a.toml --format short").ends(1).out;
    assert_eq!(out, "a.toml:2:1: error[unknown-key]: `[ruleset]` has no key `nmae` (did you mean `name`?)\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = folder();
    let mut child = folder
        .command("dice d6 --count 100000000 --seed 1")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn list_shows_what_ships_and_the_figures_of_options() {
    insta::assert_snapshot!(run("list").ok().out);
    let dwarf = &run("list old-school race --format json").ok().lines()[0];
    assert!(
        dwarf["id"] == "dwarf"
            && dwarf["fields"]["limits"]["con"] == "12..19"
            && dwarf["fields"]["level_limit"]["thief"] == "unlimited"
    );
}

#[test]
fn what_init_writes_works_and_it_never_overwrites() {
    let folder = folder();
    for (path, flags) in [
        ("game", ""),
        ("one.toml", ""),
        ("sub/house.toml", "--extends old-school"),
        ("more.toml", "--extends game"),
        ("scout.toml", "--copy scout"),
        ("copy", "--copy heritage"),
    ] {
        folder.run(&format!("init {path} {flags}")).ok();
        assert_eq!(folder.run(&format!("check {path} --format json")).ok().out, "", "{path}");
        folder.run(&format!("test {path}")).ok().says(" passed, 0 failed");
        folder.run(&format!("roll {path}")).ok();
        folder.run(&format!("init {path} {flags}")).ends(1).says("never replaces");
    }
    folder.replace("sub/house.toml", "# [race.dwarf]\n# ", "[race.dwarf]\n");
    folder.run("diff old-school sub/house.toml").ok().says("speed: 90 → 91");
}

#[test]
fn watch_checks_again_when_a_file_is_saved_by_renaming() {
    let folder = folder().with("game/a.toml", "[ruleset]");
    let mut child = folder.command("check game --watch").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let stdout = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let sees = |wanted: &str| {
        std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(60)).ok()).any(|line| line == wanted)
    };
    let mut seen = vec![sees("game: no errors")];
    for (name, text, verdict) in [
        ("a", "[ruleset]\nnope = 1", "game: 1 error"),
        ("a", "[ruleset]", "game: no errors"),
        ("new", "[value.a]", "game: 1 error"),
    ] {
        folder.write("game/.swap", text);
        std::fs::rename(folder.path("game/.swap"), folder.path(&format!("game/{name}.toml"))).unwrap();
        seen.push(sees(verdict));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(seen, [true; 4]);
}
