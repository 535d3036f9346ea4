//! The loader and the evaluator, in this process.

use crate::{Target, compare, dice::die, time};
use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use rulesmith::{Character, Generator, Ruleset};
use std::{fs, path::PathBuf};

const ABILITIES: [&str; 6] = ["str", "dex", "con", "int", "wis", "cha"];

fn shipped(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../rulesets").join(path)
}

struct Race {
    adjust: [i32; 6],
    limits: [(i32, i32); 6],
    /// The minimums of each class that is open to it.
    classes: Vec<[i32; 6]>,
}

/// The old-school races and classes alone: as a ruleset, and as plain arrays.
fn races_and_classes() -> (String, Vec<Race>) {
    let read = |file: &str| fs::read_to_string(shipped(file)).unwrap().parse::<toml::Table>().unwrap();
    let (races, classes) = (read("old-school/races.toml"), read("old-school/classes.toml"));
    let mut text = include_str!("qualifying.toml").to_owned();
    for (file, kind, fields) in
        [(&races, "race", &["adjust", "limits", "level_limit"][..]), (&classes, "class", &["minimum"])]
    {
        for (id, option) in file[kind].as_table().unwrap() {
            text += &format!("[{kind}.{id}]\n");
            text.extend(fields.iter().filter_map(|field| Some(format!("{field} = {}\n", option.get(field)?))));
        }
    }
    let numbers = |table: Option<&toml::Value>| {
        ABILITIES.map(|id| table.and_then(|table| table.get(id)?.as_integer()).unwrap_or(0) as i32)
    };
    let race = |race: &toml::Value| Race {
        adjust: numbers(race.get("adjust")),
        limits: ABILITIES.map(|id| {
            race["limits"][id]
                .as_str()
                .unwrap()
                .split_once("..")
                .map(|(a, b)| (a.parse().unwrap(), b.parse().unwrap()))
                .unwrap()
        }),
        classes: race["level_limit"]
            .as_table()
            .unwrap()
            .keys()
            .map(|class| numbers(classes["class"][class].get("minimum")))
            .collect(),
    };
    (text, races["race"].as_table().unwrap().values().map(race).collect())
}

/// Goes through `0..count` in random order until one passes.
fn first_that(count: usize, random: &mut ChaCha8Rng, mut passes: impl FnMut(usize, &mut ChaCha8Rng) -> bool) -> bool {
    let mut order: [usize; 16] = std::array::from_fn(|at| at);
    (0..count).any(|tried| {
        order.swap(tried, tried + ((u64::from(random.next_u32()) * (count - tried) as u64) >> 32) as usize);
        passes(order[tried], random)
    })
}

/// What the generator does: keep the scores if some race and class accept them, and pick those at random.
fn by_hand(races: &[Race], random: &mut ChaCha8Rng) -> [i32; 6] {
    loop {
        let rolled = [(); 6].map(|()| die(random, 6) + die(random, 6) + die(random, 6));
        let fits = |race: usize, random: &mut ChaCha8Rng| {
            let Race { adjust, limits, classes } = &races[race];
            let scores: [i32; 6] = std::array::from_fn(|at| rolled[at] + adjust[at]);
            scores.iter().zip(limits).all(|(score, (low, high))| low <= score && score <= high)
                && first_that(classes.len(), random, |class, _| {
                    scores.iter().zip(classes[class]).all(|(score, least)| *score >= least)
                })
        };
        if first_that(races.len(), random, fits) {
            return rolled;
        }
    }
}

pub fn validating() {
    let ((text, races), folder) = (races_and_classes(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("game.toml"), text).unwrap();
    let ruleset = Ruleset::load(folder.path().to_str().unwrap()).unwrap();
    let (generator, mut numbers, mut random) =
        (Generator::new(Character::new(&ruleset)).unwrap(), 0.., ChaCha8Rng::seed_from_u64(1));
    let ours = time(|| generator.complete(1, numbers.next().unwrap()).unwrap());
    compare(
        "Scores, race and class drawn and validated",
        ours,
        ("hand-written Rust", time(|| by_hand(&races, &mut random))),
        Target::AtMost(20.0),
    );
}

pub fn loading() {
    for (game, most) in [("old-school", 5.0), ("heritage", 5.0), ("fifth-edition", 3.0)] {
        let tables = texts(game, "toml");
        let sheets = texts(game, "csv");
        let parsing = time(|| {
            let tables: Vec<_> = tables.iter().map(|text| text.parse::<toml::Table>().unwrap()).collect();
            let rows: Vec<_> = sheets.iter().flat_map(|text| rows(text)).collect();
            (tables, rows)
        });
        compare(
            &format!("Loading `{game}`"),
            time(|| Ruleset::load(game).unwrap()),
            ("parsing its files", parsing),
            Target::AtMost(most),
        );
    }
}

/// The files of a game that end in one way.
fn texts(game: &str, extension: &str) -> Vec<String> {
    let paths = fs::read_dir(shipped(game)).unwrap().map(|entry| entry.unwrap().path());
    let own = paths.filter(|path| path.extension().is_some_and(|own| own == extension));
    own.map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn rows(text: &str) -> impl Iterator<Item = csv::StringRecord> {
    csv::ReaderBuilder::new().flexible(true).from_reader(text.as_bytes()).into_records().map(Result::unwrap)
}

pub fn whole_characters() {
    for game in ["old-school", "heritage"] {
        let ruleset = Ruleset::load(game).unwrap();
        let generator = Generator::new(Character::new(&ruleset)).unwrap();
        let seconds = time(|| (0..200).for_each(|number| drop(generator.generate(1, number).unwrap())));
        println!("| Whole `{game}` characters, on one core | {:.0} a second | | |", 200.0 / seconds);
    }
}
