//! What a change is said to do, against figures worked out by hand.

use super::*;
use crate::{
    review::findings::run_tests,
    revise::{Consequences, DiceChart},
};

#[test]
fn the_heat_map_shows_before_and_after() {
    let edited = after(&own_game(), &[set("folk/giant/least/might", "12")]);
    let consequences = Consequences::of(&edited).unwrap();
    assert!(consequences.heat_map(&["folk".into()], &[]).unwrap().has_more);
    let map = consequences.heat_map(&["folk".into()], &[]).unwrap();
    let giant = &map.rows[0].1[0];
    // 2d6 gives 12 once in 36 throws, and 9 or more ten times.
    assert_eq!(giant.chance.as_deref(), Some("2.78%"));
    assert_eq!(giant.change.as_ref().unwrap().before.as_deref(), Some("27.78%"));
    assert_eq!((map.changes, map.sample, map.has_more), (1, None, false));
}

#[test]
fn a_spread_is_worked_out_in_pieces_and_says_whether_it_is_exact() {
    let edited = after(&own_game(), &[set("folk/giant/speed", "50")]);
    let consequences = Consequences::of(&edited).unwrap();
    let given = [("folk".into(), "giant".into())];
    let finished = |formula| {
        (0..20).map(|_| consequences.spread(formula, &given).unwrap()).find(|chart| chart.progress == 100).unwrap()
    };
    let ends = |formula| {
        finished(formula)
            .summaries
            .iter()
            .map(|one| format!("{} {} to {}", one.name, one.lowest, one.highest))
            .collect::<Vec<_>>()
    };
    assert_eq!(ends("pace"), ["After 53 to 54", "Before 43 to 44"]);
    assert_eq!(finished("rolls.might").summaries[0].method, "exact");
    assert_eq!(finished("rolls.might").summaries[0].mean.as_deref(), Some("10.00"));
}

#[test]
fn a_saved_character_is_compared_under_both() {
    let mut files = Files::memory();
    files.insert("ours.toml", blank_overlay(&["old-school"], "Ours"));
    files.insert("ash.toml", "ruleset = 'old-school'\nchoices = { race = 'dwarf', class = 'fighter', level = 3 }");
    files.insert("kit.toml", "ruleset = 'old-school'\nwith = ['no-level-limits', 'ours.toml']\nchoices = { race = 'dwarf', class = 'fighter', level = 3 }");
    files.insert("other.toml", "ruleset = 'heritage'");
    let edited =
        after(&Manuscript::open(Path::new("ours.toml"), &files), &[set("race/dwarf/level_limit/fighter", "2")]);
    let consequences = Consequences::of(&edited).unwrap();
    let ash = consequences.saved(Path::new("ash.toml")).unwrap();
    assert_eq!((ash.uses_them, ash.changes.after.as_str()), (false, "illegal"));
    let kit = consequences.saved(Path::new("kit.toml")).unwrap();
    assert_eq!((kit.uses_them, kit.changes.after.as_str()), (true, "incomplete"));
    assert!(consequences.concerns(Path::new("ash.toml")) && !consequences.concerns(Path::new("other.toml")));
}

#[test]
fn a_kept_character_passes_until_its_figures_change() {
    for game in crate::sources::shipped_games() {
        let start = overlay_on(game);
        let kept = start.with_test(&Consequences::of(&start).unwrap().sample(0, &[]).unwrap().evaluation).unwrap();
        let outcomes: Vec<_> = run_tests(kept.now.ruleset().unwrap()).map(|outcome| outcome.problems).collect();
        assert_eq!(outcomes, [vec![]], "{game}");
    }
    let start = own_game();
    let sample = Consequences::of(&start).unwrap().sample(0, &[("folk".into(), "sprite".into())]).unwrap();
    let edited = after(&start.with_test(&sample.evaluation).unwrap(), &[set("folk/sprite/speed", "1")]);
    assert_eq!(run_tests(edited.now.ruleset().unwrap()).filter(|outcome| !outcome.problems.is_empty()).count(), 1);
}

#[test]
fn dice_share_a_chart_and_a_bad_line_spoils_no_other() {
    let chart = DiceChart::of("2d6\n\nd12\n3d");
    let means: Vec<_> = chart.summaries.iter().map(|one| (one.mean.as_deref().unwrap(), one.method.as_str())).collect();
    assert_eq!(means, [("7.00", "exact"), ("6.50", "exact")]);
    assert_eq!(chart.problems.len(), 1);
    let seven = &chart.bars.unwrap().groups[6];
    assert_eq!([&seven.name, &seven.bars[0].chance, &seven.bars[1].at_least], ["7", "16.67%", "50.00%"]);
}

#[test]
fn a_renamed_option_is_one_difference() {
    let renamed = after(&frozen(), &[rename("class/thief", "Burglar")]);
    let differences = Consequences::of(&renamed).unwrap().differences();
    assert_eq!(differences.iter().map(|difference| &*difference.id).collect::<Vec<_>>(), ["thief"]);
}

#[test]
fn copies_of_a_caster_and_of_a_species_with_lineages_can_be_played() {
    let ours = after(&overlay_on("fifth-edition"), &[copy("class/wizard", "Witch"), copy("species/elf", "Wood folk")]);
    let consequences = Consequences::of(&ours).unwrap();
    let given = [("class", "witch"), ("species", "wood_folk")].map(|(choice, id)| (choice.into(), id.into()));
    let witch = consequences.sample(0, &given).unwrap().evaluation;
    assert_eq!(witch.value("count(prepared.witch)").unwrap(), 4);
    let warnings = consequences.unrollable();
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    assert_eq!(warning.message(), "rolling a character with Witch at Level 5 failed");
    assert_eq!(warning.advice(), Some("The Witch has no subclass to choose yet"));
    assert_eq!(consequences.choice_of(&Place::parse("class/witch")).unwrap(), "class");
    let other = consequences.sample(0, &[("class".into(), "rogue".into()), ("species".into(), "human".into())]);
    assert_eq!(other.unwrap().changes.unwrap().changes, []);
}

#[test]
fn a_changed_default_shows_in_the_samples() {
    let ours = after(&overlay_on("heritage"), &[set("choice/heritage_points/default", "12")]);
    let changes = Consequences::of(&ours).unwrap().sample(0, &[]).unwrap().changes.unwrap().changes;
    let points = changes.iter().find(|change| change.name == "heritage_points").unwrap();
    assert_eq!([&points.before, &points.after], ["10", "12"]);
}
