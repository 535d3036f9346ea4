//! The questions, through a real pseudo-terminal.

use crate::support::*;
use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};
use serde_json::{Value as Json, json};

struct Player(PtySession);

impl Player {
    fn starts(folder: &Folder, line: &str) -> Self {
        let mut command = folder.command(line);
        command.env("NO_COLOR", "1").env("TERM", "xterm");
        Self(spawn_command(command, Some(60_000)).unwrap())
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        self.0.exp_string(text).unwrap_or_else(|error| panic!("{error}"));
        self
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        self.0.send(keys).and_then(|_| self.0.flush()).unwrap();
        self
    }

    /// In a short menu, takes the item this many below the first, or above it if negative.
    fn takes(&mut self, item: isize) -> &mut Self {
        self.types(&(if item < 0 { "k" } else { "j" }.repeat(item.unsigned_abs()) + "\r"))
    }

    /// Ctrl-C counts only while a prompt waits for a key, and one may still be drawing. So it is pressed until it does.
    fn interrupts(&mut self) -> &mut Self {
        for tick in 0..600 {
            if self.0.process().status() != Some(WaitStatus::StillAlive) {
                break;
            }
            if tick % 50 == 0 {
                drop(self.0.send_control('c'));
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        self
    }

    fn leaves(&mut self) -> String {
        self.0.exp_eof().unwrap()
    }
}

fn saved(folder: &Folder) -> Json {
    folder.run("sheet c.toml --format json").ok().json()
}

#[test]
fn old_school_with_arranging_refusals_a_dead_end_and_back() {
    let folder = folder();
    let mut player = Player::starts(&folder, "new old-school -o c.toml --seed 1 --set rolls=15,14,13,12,9,8");
    player.sees("Step 1 of 13").sees("Keep the default: 4d6 arranged").takes(0);
    player.sees("Scores: Strength").takes(0).sees("Scores: Dexterity").takes(-1);
    // Back has undone Strength 15.
    for (ability, place) in
        [("Strength", 5), ("Dexterity", 4), ("Constitution", 3), ("Intelligence", 2), ("Wisdom", 1), ("Charisma", 0)]
    {
        player.sees(&format!("? Scores: {ability}")).takes(place);
    }
    player.sees("Step 3 of 13").sees("Half-Orc: needs Charisma from 3 to 12, but it is 13").takes(5);
    player
        .sees("Race: Human")
        .sees("? Class")
        .types("pala")
        .sees("Paladin: needs Strength 12, but it is 8")
        .types("\r");
    player.sees("Paladin needs Strength 12").sees("? Class").types("Druid: A\r").sees("Class: Druid");
    player.sees("? Level").takes(-2).sees("The character is legal").takes(0);
    assert!(player.leaves().contains("Human Druid, level 1"));
    let choices = &saved(&folder)["choices"];
    assert_eq!(
        json!([saved(&folder)["status"], choices["scores"]["str"], choices["scores"]["cha"]]),
        json!(["legal", 8, 15])
    );
}

#[test]
fn a_race_that_leaves_no_class_is_marked() {
    let folder = folder();
    let mut player = Player::starts(
        &folder,
        "new old-school -o c.toml --set method=manual --set scores={str=5,dex=5,con=12,int=12,wis=12,cha=12}",
    );
    player.sees("Human: dead end, no class would be left").interrupts().leaves();
    assert_eq!(saved(&folder)["status"], "incomplete");
}

#[test]
fn heritage_with_budgets_an_interrupt_and_a_resume() {
    let folder = folder();
    let mut player = Player::starts(
        &folder,
        "new heritage -o c.toml --seed 1 --set method=package --set package=choice_1 --set heritage_points=4",
    );
    player.sees("? Scores: Strength").takes(6).sees("? Role").takes(5).sees("Heritage Points: 4 of 4 left");
    player.types("Charm Sets\r").sees("Charm: Amount").takes(0).sees("Amount").types("9\r").sees("but must be -5 to 5");
    player
        .sees("Type a number")
        .takes(0)
        .sees("Amount")
        .types("-3\r")
        .sees("Heritage Points: 1 of 4 left")
        .interrupts();
    assert!(player.leaves().contains("saved c.toml (incomplete)"));
    assert_eq!(
        json!([saved(&folder)["choices"]["aspects"], saved(&folder)["open"]]),
        json!([[{ "id": "charm", "amount": -3 }], ["age"]])
    );

    folder.write("c.toml", format!("# Mine\n{}", folder.read("c.toml")));
    let mut player = Player::starts(&folder, "edit c.toml");
    player.sees("? Age").takes(0).sees("Age").types("40\r").sees("The character is legal").types("\r");
    assert!(player.leaves().contains("(legal)"));
    assert!(folder.read("c.toml").starts_with("# Mine\n") && saved(&folder)["values"]["stage"] == "middle_age");
}

#[test]
fn levelling_up_asks_only_for_what_has_opened() {
    let folder = folder();
    folder.run("roll old-school --seed 1 --set class=cleric --set spells=bless -o c.toml").ok();
    let mut player = Player::starts(&folder, "edit c.toml --set level=2");
    player.sees("Spells (2 of 2)").types("Sanctuary: Foes\r").leaves();
    assert_eq!(
        json!([saved(&folder)["status"], saved(&folder)["choices"]["spells"]]),
        json!(["legal", ["bless", "sanctuary"]])
    );
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let (folder, has_colour) =
        (folder(), |command| spawn_command(command, Some(60_000)).unwrap().exp_eof().unwrap().contains('\u{1b}'));
    for line in ["roll heritage", "dice d0"] {
        let [mut plain, mut coloured] = [folder.command(line), folder.command(line)];
        plain.env("TERM", "xterm").env("NO_COLOR", "1");
        coloured.env("TERM", "xterm");
        assert!(has_colour(coloured) && !has_colour(plain) && !folder.run(line).all().contains('\u{1b}'), "{line}");
    }
}

#[test]
fn an_interrupted_change_keeps_the_old_answer() {
    let folder = folder();
    folder.run("roll heritage --seed 1 -o c.toml").ok();
    let before = folder.read("c.toml");
    Player::starts(&folder, "edit c.toml")
        .sees("The character is legal")
        .types("Change Age\r")
        .sees("Type a number")
        .interrupts()
        .leaves();
    assert_eq!(folder.read("c.toml"), before);
}
