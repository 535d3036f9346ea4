//! The program as a whole process.

use crate::{Target, compare, report, shown};
use std::{
    hash::{DefaultHasher, Hasher},
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    time::Instant,
};
use wait4::Wait4;

/// With this variable set, the benchmark runs as the `rulesmith` program, so one build serves for both.
pub const AS_PROGRAM: &str = "RULESMITH_BENCH_AS_PROGRAM";

fn program(line: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(line.split(' ')).env(AS_PROGRAM, "1");
    command
}

struct Usage {
    seconds: f64,
    megabytes: f64,
    output_hash: u64,
}

fn run(command: &mut Command, status: i32) -> Usage {
    let (start, mut hasher) = (Instant::now(), DefaultHasher::new());
    #[expect(clippy::zombie_processes, reason = "`wait4` waits for it")]
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).split(b'\n').for_each(|line| hasher.write(&line.unwrap()));
    let end = child.wait4().unwrap();
    assert_eq!(end.status.code(), Some(status), "{command:?}");
    Usage {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: end.rusage.maxrss as f64 / 1e6,
        output_hash: hasher.finish(),
    }
}

fn best_of(runs: usize, line: &str, status: i32) -> Usage {
    (0..runs).map(|_| run(&mut program(line), status)).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
}

pub fn odds() {
    let seconds = |line| best_of(10, line, 0).seconds;
    let table = seconds("odds old-school --set method=3d6_in_order --by race,class");
    compare(
        "The exact race-by-class table",
        table,
        ("`check old-school`", seconds("check old-school")),
        Target::AtMost(3.0),
    );
    println!(
        "| `roll old-school`, the whole process | {} | | about 20 ms |",
        shown(seconds("roll old-school --seed 1"))
    );
}

/// Options that each have an effect and require an earlier one, whose id may be misspelt.
fn generated(options: usize, slip: &str) -> String {
    let start = "[ruleset]\n[kind.feat.fields]\ncost = 'number'\n[choice.feats]\npick = 'feat'\nmany = true\n[value.power]\nformula = 0\n[feat.feat_0]\ncost = 1\n";
    let option = |n: usize| {
        format!(
            "[feat.feat_{n}]\ncost = {}\nrequires = \"has('feat{slip}_{}')\"\neffect.e = {{ to = 'power', add = 1 }}\n",
            n % 7,
            n / 2
        )
    };
    [start.to_owned()].into_iter().chain((1..options).map(option)).collect()
}

pub fn growth() {
    let folder = tempfile::tempdir().unwrap();
    for (what, slip, status) in [("a clean ruleset", "", 0), ("one full of misspellings", "q", 1)] {
        let [small, large] = [5_000, 50_000].map(|options| {
            let path = folder.path().join("game.toml");
            std::fs::write(&path, generated(options, slip)).unwrap();
            best_of(3, &format!("check {} --format short", path.display()), status)
        });
        let work = |measure: &str| format!("{measure} to check {what}, from 5,000 options to 50,000");
        report(
            &work("Time"),
            &format!("{} to {}", shown(small.seconds), shown(large.seconds)),
            large.seconds / small.seconds,
            Target::AtMost(12.0),
        );
        report(
            &work("Memory"),
            &format!("{:.0} to {:.0} MB", small.megabytes, large.megabytes),
            large.megabytes / small.megabytes,
            Target::AtMost(12.0),
        );
    }
}

pub fn streaming(count: u64) {
    let line = format!("roll old-school --seed 1 --count {count} --format csv");
    let [one, two] = ["1", "2"].map(|threads| run(program(&line).env("RAYON_NUM_THREADS", threads), 0));
    assert_eq!(one.output_hash, two.output_hash, "the output must not depend on the number of threads");
    compare(
        &format!("`roll --count {count} --format csv` on two cores"),
        two.seconds,
        ("on one", one.seconds),
        Target::AtLeast(1.7),
    );
    println!("| The same, at most in memory | {:.0} MB | | under 100 MB |", one.megabytes.max(two.megabytes));
}
