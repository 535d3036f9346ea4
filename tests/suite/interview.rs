//! The interview without a terminal.

use crate::support::*;
use rulesmith::front::{self, Action, Agenda, Interview, Notice};
use serde_json::Value as Json;

const GAME: &str = "steps = ['luck', 'fate']\n[choice.luck]\nroll = '1d1000000'\n[choice.fate]\nroll = '1d1000000'";

/// Does each action at the menu that offers it, and gives the choices that result.
fn play(mut interview: Interview<'_>, actions: &[Action]) -> Json {
    for action in actions {
        let menu = interview.menu().unwrap();
        assert!(menu.entries.iter().any(|entry| entry.action == *action), "no {action:?} in {menu:?}");
        interview.act(action.clone());
    }
    interview.into_character().choices()
}

#[test]
fn going_back_gives_no_reroll() {
    use Action::{Back, Change, Finish, Roll};
    let ruleset = rules(GAME);
    let after =
        |seed, actions: &[Action]| play(front::interview(character(&ruleset, ""), Agenda::Everything, seed), actions);
    let straight = after(1, &[Roll, Roll]);
    assert_ne!(straight["luck"], straight["fate"]);
    assert_ne!(after(2, &[Roll, Roll]), straight);
    assert_eq!(after(1, &[Roll, Back, Roll, Roll, Back, Roll]), straight);
    assert_eq!(after(1, &[Roll, Roll, Change("luck".into()), Roll]), straight);
    assert_eq!(after(1, &[Finish, Back, Finish]), after(1, &[Finish]));
    assert_eq!(after(1, &[Roll, Back, Finish]), straight);
}

#[test]
fn finishing_at_random_gives_no_second_try_at_dice_that_follow_a_pick() {
    use Action::{Answer, Finish, Roll};
    let game = "steps = ['calling', 'luck']\n[kind.calling]\nfields.die = 'dice'\n[calling.knight]\ndie = '1d1000000'\n\
[choice.calling]\npick = 'calling'\n[choice.luck]\ncount = 2\nroll = 'calling.die'";
    let ruleset = rules(game);
    let after = |actions: &[Action]| play(front::interview(character(&ruleset, ""), Agenda::Everything, 1), actions);
    let finished = after(&[Finish]);
    assert_eq!(after(&[Answer("knight".into()), Roll]), finished);
    assert_ne!(finished["luck"][0], finished["luck"][1]);
}

#[test]
fn a_typed_answer_that_the_dice_cannot_give_is_refused() {
    let ruleset = rules(GAME);
    let mut interview = front::interview(character(&ruleset, ""), Agenda::WhatIsOpen, 1);
    assert!(interview.menu().unwrap().entries.iter().all(|entry| entry.action != Action::Back));
    interview.act(Action::Typed("0".into()));
    assert!(matches!(interview.notices()[..], [Notice::Refused(_)]));
    assert_eq!(interview.menu().unwrap().prompt, "Luck");
    interview.act(Action::Typed("7".into()));
    assert_eq!(interview.notices(), [Notice::Answered { name: "Luck".into(), answer: "7".into() }]);
}

#[test]
fn the_library_names_no_flag_and_the_program_does() {
    let advice = character(&OLD_SCHOOL, "").add("race", "elf").unwrap_err().to_string();
    assert!(advice.contains("set `race` instead") && !advice.contains("--"), "{advice}");
    folder().with("b.toml", BRUNNA).run("edit b.toml --add race=elf").ends(1).says("use `--set race=...`");
}
