//! The command-line program. It is not part of the library's promised interface.

mod advice;
mod args;
mod book;
mod check;
mod convert;
mod dice;
mod diff;
mod edit;
mod folder;
mod init;
mod interrupt;
mod list;
mod odds;
mod output;
mod play;
mod prompts;
mod publish;
mod roll;
mod serve;
mod settings;
mod show;
mod storage;
mod watch;

use crate::{
    CharacterFile, Ruleset,
    diagnostic::Error,
    sources::{Files, Request},
};
use args::{Cli, Command, Rules, With};
use clap::{CommandFactory, Parser};
use output::{Done, Format, Out, Stop};
use std::{io::ErrorKind, process::ExitCode};

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    let mut out = Out::new();
    let result = run(Cli::parse().command, &mut out).or_else(|stop| match stop {
        Stop::Input(error) => out.diagnostics(error.diagnostics()).and(Err(Stop::Reported)),
        other => Err(other),
    });
    match out.flush().and(result) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Stop::Output(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(Stop::Output(error)) => {
            out.aside(&format!("error[write-failed]: cannot write the output: {error}"));
            ExitCode::FAILURE
        }
        Err(Stop::Usage(message)) => {
            out.aside(&format!("error: {message}\n\nFor more information, try '--help'."));
            ExitCode::from(2)
        }
        Err(Stop::Input(_) | Stop::Reported) => ExitCode::FAILURE,
    }
}

fn run(command: Command, out: &mut Out) -> Done {
    match command {
        Command::List(args) => list::run(&args, out.with_format(args.report.format)),
        Command::Roll(args) => roll::run(&args, out.with_format(args.format)),
        Command::New(args) => edit::new(&args, out),
        Command::Edit(args) => edit::run(&args, out.with_format(args.report.format)),
        Command::Sheet(args) => show::sheets(&args, out.with_format(args.format)),
        Command::Book(args) => book::run(&args, out.with_format(args.format)),
        Command::Explain(args) => show::explain(&args, out.with_format(args.report.format)),
        Command::Convert(args) => convert::run(&args, out.with_format(args.report.format)),
        Command::Check(args) => check::run(&args, out.with_format(args.format)),
        Command::Test(args) => check::test(&args, out.with_format(args.report.format)),
        Command::Init(args) => init::run(&args, out.with_format(args.report.format)),
        Command::Diff(args) => diff::run(&args, out.with_format(args.report.format)),
        Command::Dice(args) => dice::run(&args, out.with_format(args.format)),
        Command::Odds(args) => odds::run(&args, out.with_format(args.format)),
        Command::Serve(args) => serve::run(&args, out),
        Command::Publish(args) => publish::run(&args, out),
        Command::Lsp { .. } => match crate::lsp::serve()? {
            crate::lsp::Ending::Orderly => Ok(()),
            crate::lsp::Ending::Abrupt => Err(Stop::Reported),
        },
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "rulesmith", &mut script);
            out.print(&String::from_utf8_lossy(&script))
        }
    }
}

impl With {
    const NONE: Self = Self { overlays: Vec::new() };

    /// Loads some rules with these overlays after them.
    fn load_after(&self, requests: &[Request]) -> Result<Ruleset, Error> {
        Ruleset::load_requests(&Request::followed_by(requests, &self.overlays), &Files::disk())
    }

    fn load(&self, ruleset: &str, out: &Out) -> Result<Ruleset, Error> {
        self.load_after(&[Request::typed(ruleset)]).inspect(|ruleset| out.warnings(ruleset.warnings()))
    }

    /// A character file and its rules.
    fn open(&self, path: &std::path::Path, out: &Out) -> Result<(CharacterFile, Ruleset), Error> {
        let file = CharacterFile::open(path)?;
        let ruleset = self.load_after(&file.requests)?;
        out.warnings(ruleset.warnings());
        Ok((file, ruleset))
    }
}

impl Rules {
    fn load(&self, out: &Out) -> Result<Ruleset, Error> {
        self.with.load(&self.ruleset, out)
    }
}

/// The seed that was asked for, or a fresh one short enough to type.
fn seed_or_fresh(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| rand::random::<u32>().into())
}

/// Tells a fresh seed, so that the run can be repeated. JSON carries it as a key instead.
fn tell_seed(asked: Option<u64>, seed: u64, out: &mut Out) -> Done {
    out.flush()?;
    if asked.is_none() && out.format != Format::Json {
        out.aside(&format!("seed {seed} (repeat this with --seed {seed})"));
    }
    Ok(())
}
