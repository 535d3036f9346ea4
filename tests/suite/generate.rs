//! Rolling characters.

use crate::support::*;
use proptest::{prelude::*, test_runner::RngSeed};
use rulesmith::{CharacterFile, Generator, Status};
use serde_json::json;

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_rolled_character_is_legal_and_reads_back_the_same(seed: u64, method in 0..5_usize, level in 1..=20) {
        let methods = ["3d6_in_order", "3d6_arranged", "4d6_in_order", "4d6_arranged"];
        let given = match methods.get(method) {
            Some(method) => character(&OLD_SCHOOL, &format!("method={method}; level={level}")),
            None => character(&HERITAGE, &format!("trait_points={}", level * 3)),
        };
        let (ruleset, rolled) = (given.ruleset(), Generator::new(given).unwrap().generate(seed, 0).unwrap());
        prop_assert_eq!((rolled.status(), rolled.failed()), (Status::Legal, vec![]));
        let folder = folder().with("c.toml", rolled.character().to_toml(""));
        let read = CharacterFile::open(folder.path("c.toml")).unwrap().character(ruleset).unwrap().evaluate();
        prop_assert_eq!(read.to_json(), rolled.to_json());
        prop_assert_eq!(read.sheet().to_text(false), rolled.sheet().to_text(false));
    }
}

#[test]
fn a_rolled_character_is_fit_for_the_table() {
    let generator = Generator::new(character(&OLD_SCHOOL, "method=3d6_in_order")).unwrap();
    for rolled in (0..100).map(|number| generator.generate(9, number).unwrap()) {
        let tests = [
            "name != none and encumbrance == 'unencumbered' and age_lowers == none",
            "any(weapon.equipped for weapon in equipment.weapon)",
            "count(class.armor otherwise [armor.leather]) == 0 or any(worn.equipped and not worn.shield for worn in equipment.armor)",
            "all(weapon.ammunition == none or weapon.ammunition in equipment for weapon in equipment.weapon)",
        ];
        tests.iter().for_each(|test| assert_eq!(rolled.get(test), true, "{test}\n{}", rolled.character().to_toml("")));
    }
}

/// A high roll fits four jobs and a low one fits one. Redrawing whole characters would favour high rolls.
#[test]
fn accepted_rolls_follow_the_dice() {
    let ruleset = rules(
        r#"steps = ["die", "job"]
        [kind.job.fields]
        needs = "number"
        [job]
        a.needs = 2
        b.needs = 4
        c.needs = 4
        d.needs = 4
        [choice]
        die = { roll = "d4" }
        job = { pick = "job" }
        [rule.able]
        require = "die >= job.needs""#,
    );
    let (generator, mut counts) = (Generator::new(character(&ruleset, "")).unwrap(), [0; 5]);
    (0..6_000)
        .for_each(|number| counts[generator.generate(1, number).unwrap().get("die").as_u64().unwrap() as usize] += 1);
    // Each of 2, 3 and 4 is expected 2,000 times, with a standard deviation of 37.
    assert!(counts[1] == 0 && counts[2..].iter().all(|count| (1_850..2_150).contains(count)), "{counts:?}");
}

#[test]
fn a_paladin_on_3d6_in_order_is_found() {
    let rolled =
        run("roll old-school --seed 1 --set method=3d6_in_order --set race=Human --set class=paladin --format json")
            .ok()
            .json();
    assert!(rolled["status"] == "legal" && rolled["values"]["score"]["cha"].as_i64() >= Some(17));
}

#[test]
fn where_takes_any_formula() {
    let rolled =
        run("roll old-school --seed 1 --count 5 --format json --where \"score.str >= 16 and class == 'fighter'\"")
            .ok()
            .lines();
    assert_eq!(
        rolled
            .iter()
            .filter(|one| one["choices"]["class"] == "fighter" && one["values"]["score"]["str"].as_i64() >= Some(16))
            .count(),
        5
    );
    run("roll old-school --where \"class == 'figter'\"").ends(1).says("did you mean `fighter`?");
}

#[test]
fn a_given_score_counts_as_one_of_the_rolls() {
    let choices =
        &run("roll old-school --seed 2 --set scores.str=18 --set scores.cha=3 --set scores.int=10 --format json")
            .ends(1)
            .lines();
    assert_eq!(choices[0]["rule"], "unfit", "no class takes Charisma 3");
    let choices =
        &run("roll old-school --seed 2 --set scores.str=18 --set scores.cha=17 --format json").ok().json()["choices"];
    assert_eq!(
        json!([choices["scores"]["str"], choices["scores"]["cha"], choices["rolls"][0], choices["rolls"][1]]),
        json!([18, 17, 18, 17])
    );
}

#[test]
fn an_impossible_request_names_the_rule() {
    run("roll old-school --set race=dwarf --set class=paladin").ends(1).says("class_allowed");
    run("roll old-school --set class=druid --set level=15")
        .ends(1)
        .says("no character can meet this request")
        .says("level_limit");
    run("roll old-school --set scores.str=19").ends(1).says("4d6dl1 cannot roll");
}

#[test]
fn a_search_that_runs_out_says_what_refused_most() {
    let line = "roll old-school --seed 1 --set method=3d6_in_order --set class=paladin --tries 20";
    run(line)
        .ends(1)
        .says("no character was found in 20 tries; refused most by `class_minimum`")
        .says("for example: Paladin needs");
}

#[test]
fn a_seed_gives_the_same_characters_on_any_number_of_threads() {
    let on = |threads| {
        Run::of(folder().command("roll old-school --seed 5 --count 30 --format csv").env("RAYON_NUM_THREADS", threads))
            .ok()
            .out
    };
    assert_eq!(on("1"), on("3"));
    let unseeded = run("roll heritage").ok();
    assert_eq!(run(&format!("roll heritage --seed {}", unseeded.err.split(' ').nth(1).unwrap())).out, unseeded.out);
}

#[test]
fn a_new_roll_leaves_the_others_as_they_were() {
    let folder = folder().with("luck.toml", "[ruleset]\nextends = 'old-school'\nsteps = { remove = ['method'] }\n[choice.luck]\nname = 'Luck'\nroll = '3d6'");
    let mut with_luck = folder.run("roll luck.toml --seed 8 --format json").ok().json()["choices"].take();
    assert!(with_luck.as_object_mut().unwrap().remove("luck").is_some());
    assert_eq!(with_luck, folder.run("roll old-school --seed 8 --format json").json()["choices"]);
}

#[test]
fn what_is_given_is_judged_before_any_search() {
    run("roll old-school --set race=human --set class=paladin --set scores.cha=10")
        .ends(1)
        .says("Paladin needs Charisma 17, but it is 10");
    run("roll old-school --seed 1 --set equipment=plate --tries 30").ends(1).says("refused most by `gold`");
    run("roll old-school --seed 1 --where score.str>25 --tries 30").ends(1).says("refused most by `--where`");
    run("roll old-school --seed 1 --count 5 --set languages=draconic,giant,sylvan").ok();
}

#[test]
fn options_that_set_one_value_are_not_rolled_together() {
    let ruleset = rules(
        "[value.v]\nformula = 0\n[kind.t]\n[choice.c]\npick = 't'\ncount = 2\n[t]\nx = {}\na.effect.e = { to = 'v', set = 1 }\nb.effect.e = { to = 'v', set = 2 }",
    );
    let generator = Generator::new(character(&ruleset, "")).unwrap();
    (0..20).for_each(|number| assert_eq!(generator.generate(1, number).unwrap().get("'x' in c"), true));
}

#[test]
fn a_die_inside_an_option_is_rolled_before_what_it_decides_and_is_not_bent() {
    let ruleset = rules(
        r#"[kind.event]
        [event]
        bad = {}
        good = {}
        [table.events]
        type = "event"
        rows = { 1 = "bad", 2-6 = "good" }
        [kind.career]
        repeat = true
        choose.roll = { roll = "1d6" }
        choose.event = { pick = "event", where = "event == events[roll]" }
        [career.navy]
        [choice.terms]
        pick = "career"
        count = "min(5, 1 + count(term.roll >= 4 for term in terms))""#,
    );
    let generator = Generator::new(character(&ruleset, "")).unwrap();
    let rolled: Vec<_> = (0..600).map(|number| generator.generate(1, number).unwrap()).collect();
    // 100 are expected, with a standard deviation of 9.
    assert!((65..135).contains(&rolled.iter().filter(|one| one.get("terms[1].event") == "bad").count()));
    assert!(rolled.iter().all(|one| one.get("count(terms) == 5 or terms[count(terms)].roll < 4") == true));
}
