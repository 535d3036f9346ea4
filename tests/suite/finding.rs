//! `roll` finds a character wherever one exists, and says what is in the way where it does not.

use crate::support::{Ask, character, dotted_rules, folder};
use rulesmith::{Generator, Ruleset, Status};

/// Rolls characters from several seeds. Each must be legal, and pass a test.
#[track_caller]
fn always_finds(game: &Ruleset, settings: &str, seeds: u64, test: &str) {
    let generator = Generator::new(character(game, settings)).unwrap();
    for seed in 0..seeds {
        let rolled = generator.generate(seed, 0).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(rolled.status(), Status::Legal, "seed {seed}");
        assert_eq!(rolled.get(test), true, "seed {seed}");
    }
}

/// Options of a kind, with ids such as `spell.o1`.
fn options(kind: &str, count: usize, body: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| format!("{kind}.o{number} = {{ {} }}\n", body(number))).collect()
}

#[test]
fn many_rolls_are_arranged_to_meet_a_sum() {
    let talents = options("talent", 11, |_| String::new());
    let game = dotted_rules(&format!(
        r#"kind.talent = {{}}
        {talents}
        kind.post = {{}}
        post.clerk = {{}}
        post.captain.requires = "rating.o3 + rating.o7 >= 21"
        choice.dice   = {{ roll = "2d6", count = 11 }}
        choice.rating = {{ each = "talent", arrange = "dice" }}
        choice.post   = {{ pick = "post" }}"#
    ));
    always_finds(&game, "post=captain", 15, "rating.o3 + rating.o7 >= 21 and sum(rating) == sum(dice)");
}

#[test]
fn an_option_that_always_clashes_is_passed_over_and_warned_of() {
    let text = r#"kind.hull = {}
        hull.raft = {}
        hull.galley.effect.oars = { to = "crew", set = 40 }
        choice.hull = { pick = "hull" }
        value.crew.formula = 0
        effect.alone = { to = "crew", set = 1 }"#;
    always_finds(&dotted_rules(text), "", 15, "hull == 'raft'");
    let folder = folder().with("game.toml", format!("ruleset = {{}}\n{text}"));
    folder.run("check game.toml").ok().says("no character can be Galley").says("this sets it").says("1 warning");
    assert_eq!(folder.run("odds game.toml --of crew --sample 20 --format json").ok().json()["mean"], "1/1");
}

#[test]
fn what_is_granted_is_not_picked_as_well() {
    let text = r#"kind.knack = {}
        knack.swim.effect.wet = { to = "grit", add = 1 }
        knack.climb.effect.high = { to = "grit", add = 2 }
        kind.home = {}
        home.coast.grants = ["swim"]
        choice.home  = { pick = "home" }
        choice.extra = { pick = "knack" }
        value.grit.formula = 0"#;
    always_finds(&dotted_rules(text), "", 15, "extra == 'climb' and grit == 3");
    let saved = "ruleset = 'game.toml'\nchoices = { home = 'coast', extra = 'swim' }";
    let folder = folder().with("game.toml", format!("ruleset = {{}}\n{text}")).with("pc.toml", saved);
    folder.run("check pc.toml").ok().says("warning[already-granted]").says("legal");
}

/// Levels in several paths, each with its own entry score, its own few arts among many, and a boon at each fourth level.
fn paths() -> Ruleset {
    let arts = options("art", 120, |number| {
        format!("path = '{}', tier = {}", ["monk", "sage", "scout"][number % 3], 1 + number / 24)
    });
    dotted_rules(&format!(
        r#"kind.stat = {{}}
        stat = {{ body = {{}}, mind = {{}}, soul = {{}}, luck = {{}} }}
        kind.path = {{ repeat = true, fields.key = "stat" }}
        path = {{ monk.key = "soul", sage.key = "mind", scout.key = "body" }}
        kind.art.fields = {{ path = "path", tier = "number" }}
        {arts}
        kind.boon = {{}}
        boon.train = {{ repeat = true, choose.raised = {{ type = "stat" }}, effect.up = {{ to = "score[raised]", add = 2 }} }}
        boon.focus = {{ requires = "level >= 8", choose.signs = {{ type = "art", count = 2, where = "art.tier == 1" }} }}
        boon.mastery.requires = "level >= 19"
        choice.level  = {{ range = "1..20" }}
        choice.levels = {{ pick = "path", count = "level" }}
        choice.base   = {{ each = "stat", arrange = "[15, 13, 10, 8]" }}
        choice.boons  = {{ pick = "boon", count = "sum(floor(rank[p] / 4) for p in path)" }}
        choice.arts   = {{ each = "[p for p in path if rank[p] > 0]", type = "art", count = "rank[path] + 2", where = "art.path == path and art.tier <= 1 + rank[path] / 4" }}
        value.rank  = {{ each = "path", formula = "count(p == path for p in levels)" }}
        value.score = {{ each = "stat", formula = "base[stat]" }}
        rule.cap    = {{ each = "stat", require = "score[stat] <= 17" }}
        rule.entry  = {{ each = "path", when = "rank[path] > 0", require = "base[path.key] >= 13" }}"#
    ))
}

#[test]
fn a_character_of_many_levels_is_found_for_every_seed() {
    let game = paths();
    for level in [5, 11, 20] {
        let monk = vec!["monk"; level].join(",");
        always_finds(&game, &format!("level={level}; levels={monk}"), 5, "base.soul >= 13 and count(boons) >= 1");
        always_finds(&game, &format!("level={level}"), 5, "count(rank[p] > 0 for p in path) <= 2");
    }
}

#[test]
fn the_longest_list_is_filled_within_the_steps_allowed() {
    let words = options("word", 2_100, |number| {
        format!(
            "requires = 'lore >= {}', effect.more = {{ to = 'lore', add = 1 }}",
            if number % 700 == 0 { 9_999 } else { 0 }
        )
    });
    let game = dotted_rules(&format!(
        "kind.word = {{}}\n{words}value.lore.formula = 0\nchoice.words = {{ pick = 'word', count = 2000 }}"
    ));
    always_finds(&game, "", 1, "lore == 2000");
}

#[test]
fn the_longest_list_of_options_with_choices_of_their_own_is_filled() {
    let runes = options("rune", 2_000, |_| "choose.power = { range = '1..9' }".into());
    let game = dotted_rules(&format!("kind.rune = {{}}\n{runes}choice.runes = {{ pick = 'rune', count = 2000 }}"));
    always_finds(&game, "", 1, "count(rune.power in 1..9 for rune in runes) == 2000");
}

#[test]
fn giving_up_names_the_choice_and_the_rule() {
    let game = r#"ruleset = {}
        choice.sides = { count = 2, range = "1..4" }
        choice.luck.roll = "1d6"
        rule.square.require = "sum(side * side for side in sides) == luck * 100""#;
    let run = folder().with("game.toml", game).run("roll game.toml --tries 50 --seed 1").ends(1);
    let run = run.says("error[search-ran-out]").says("refused most by `square`").says("in choosing `");
    assert!(!run.all().contains("slip"), "{}", run.all());
}

#[test]
fn giving_up_does_not_blame_a_budget_that_was_kept() {
    let game = r#"ruleset.steps = ["gear", "years"]
        kind.item.fields.cost = "number"
        item = { rope.cost = 1, ship.cost = 900 }
        choice.gear = { pick = "item", many = true }
        budget.silver = { total = 12, spent = "sum(own.cost for own in gear)" }
        kind.year = {}
        year = { meadow = {}, war.requires = "count(gear) > 5" }
        choice.years = { pick = "year", count = 2 }"#;
    let run = folder().with("game.toml", game).run("roll game.toml --tries 20 --seed 1").ends(1).says("year.war");
    assert!(!run.all().contains("silver"), "{}", run.all());
}

#[test]
fn a_long_list_is_filled_whatever_guides_it_or_lies_inside() {
    let lists = "choice.runes = { pick = 'rune', count = 2000 }";
    let kept =
        "choice.runes = { pick = 'rune', count = 2000, random.keep = 'sum(rune.size for rune in runes) < 9000' }";
    let shopped =
        "choice.runes = { pick = 'rune', count = 2000, random.picks = [{ where = 'rune.size == 2', count = 60 }] }";
    for (list, body, test) in [
        (kept, "", "count(runes) == 2000"),
        (shopped, "size = 2", "count(runes) == 2000"),
        (
            lists,
            "choose.marks = { range = '1..3', count = 2, distinct = true }",
            "all(count(distinct(rune.marks otherwise [])) == 2 for rune in runes)",
        ),
        (lists, "grants = ['spark']", "count(spark.heat in 1..9 for spark in taken(glow)) == 2000"),
    ] {
        let runes = options("rune", 2_000, |_| body.into());
        let game = dotted_rules(&format!(
            "kind.rune.fields.size = {{ type = 'number', default = 1 }}
            kind.glow.repeat = true
            glow.spark.choose.heat.range = '1..9'
            {runes}{list}"
        ));
        always_finds(&game, "", 1, test);
    }
}

/// Rules in dotted keys, which start by saying the order of their steps.
fn with_steps(text: &str) -> Ruleset {
    folder().with("game.toml", text).load("game.toml").unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn a_list_whose_where_reads_a_later_list_is_filled() {
    let skills = options("skill", 40, |_| String::new());
    for own_rule in ["", ", where = 'count(talents) == 6'"] {
        let game = with_steps(&format!(
            "ruleset.steps = ['talents', 'expertise', 'skills']
            kind.skill = {{}}
            {skills}
            choice.talents = {{ pick = 'skill', count = 6 }}
            choice.expertise = {{ type = 'skill', count = 6, distinct = true, where = 'has(skill)' }}
            choice.skills = {{ pick = 'skill', count = 3{own_rule} }}"
        ));
        always_finds(&game, "", 10, "all(has(skill) for skill in expertise)");
    }
}

#[test]
fn two_lists_that_read_each_other_are_filled() {
    let skills = options("skill", 40, |_| String::new());
    let game = with_steps(&format!(
        "ruleset.steps = ['talents', 'expertise', 'skills']
        kind.skill = {{}}
        {skills}
        choice.talents = {{ pick = 'skill', count = 6 }}
        choice.expertise = {{ type = 'skill', count = 6, distinct = true, where = 'has(skill)' }}
        choice.skills = {{ pick = 'skill', count = 3, where = 'skill not in expertise' }}"
    ));
    always_finds(&game, "", 10, "all(skill in talents for skill in expertise)");
}

#[test]
fn a_weight_waits_for_a_later_choice_that_it_reads() {
    let game = with_steps(
        r#"ruleset.steps = ["pet", "home"]
        kind.home = {}
        home = { marsh = {}, peak = {} }
        kind.pet.fields.home = "home"
        pet = { frog.home = "marsh", goat.home = "peak" }
        choice.pet  = { pick = "pet", random.weight = "if pet.home == home then 1 else 0" }
        choice.home = { pick = "home" }"#,
    );
    always_finds(&game, "", 20, "pet.home == home");
}

#[test]
fn a_weight_that_cannot_wait_sees_the_character_so_far() {
    let game = with_steps(
        r#"ruleset.steps = ["tool", "gifts"]
        kind.tool.fields.slots = "number"
        tool = { maul.slots = 1, wand.slots = 2 }
        kind.gift.repeat = true
        gift.brawn.effect.up = { to = "might", add = 1 }
        value.might.formula = 3
        choice.tool  = { pick = "tool", random.weight = "if (option == 'maul') == (might >= 3) then 1 else 0" }
        choice.gifts = { pick = "gift", count = "tool.slots" }"#,
    );
    always_finds(&game, "", 20, "tool == 'maul'");
}

const STATS: &str = r#"kind.stat.order = ["might", "wits", "grace"]
    kind.stat.fields.usual = "number"
    stat = { might.usual = 6, wits.usual = 1, grace.usual = 3 }"#;

#[test]
fn bought_numbers_follow_random_from() {
    let game = |total| {
        dotted_rules(&format!(
            r#"{STATS}
            choice.stats = {{ each = "stat", range = "1..8", random.from = "stat.usual" }}
            budget.points = {{ total = {total}, spent = "sum(stats)" }}"#
        ))
    };
    always_finds(&game(10), "", 10, "stats.might == 6 and stats.wits == 1 and stats.grace == 3");
    always_finds(&game(12), "", 10, "stats.might >= 6 and stats.grace >= 3 and sum(stats) == 12");
    always_finds(&game(6), "", 10, "stats.wits == 1 and sum(stats) == 6");
}

#[test]
fn an_arrangement_keeps_its_weights_after_many_new_starts() {
    let keys = options("key", 30, |number| format!("size = {number}"));
    let game = with_steps(&format!(
        r#"ruleset.steps = ["stats", "ring"]
        {STATS}
        kind.key.fields.size = "number"
        {keys}
        choice.stats = {{ each = "stat", arrange = "[9, 5, 2]", random.weight = "stat.usual" }}
        choice.ring = {{ pick = "key", count = 4 }}
        rule.light.require = "sum(own.size for own in ring) <= 8 or sum(own.size for own in ring) == 100 + sum(stats) - 8"
        rule.odd.require = "count(ring) < 4 or sum(own.size for own in ring) > 100""#
    ));
    always_finds(&game, "", 4, "stats.might == 9 and stats.grace == 5");
}

#[test]
fn each_member_of_a_large_family_can_have_an_effect_of_its_own() {
    let family = "kind.word = {}\nvalue.lore = { each = 'word', formula = 0 }\n";
    let plain = options("word", 2_000, |_| String::new());
    let shared = options("effect", 2_000, |number| format!("to = 'lore.o{number}', add = 1"));
    let own = options("word", 2_000, |number| format!("effect.known = {{ to = 'lore.o{number}', add = 1 }}"));
    let picks = "choice.words = { pick = 'word', count = 2000 }";
    let by_kind = family.replace("= {}", "= { effect.known = { to = 'lore[word]', add = 1 } }");
    for text in
        [format!("{family}{plain}{shared}"), format!("{family}{own}{picks}"), format!("{by_kind}{plain}{picks}")]
    {
        always_finds(&dotted_rules(&text), "", 1, "sum(lore) == 2000 and max(lore) == 1");
    }
}
