//! `roll`.

use super::{
    args::Roll,
    output::{self, Done, Format, Out, Stop},
    show::{self, Showing},
    storage::{self, Replace},
};
use crate::{Error, Generator, front::NewFile};
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Characters rolled together and then written, which bounds the memory of a long run.
const BATCH: u64 = 512;

struct Run<'a> {
    args: &'a Roll,
    generator: Generator<'a>,
    seed: u64,
    /// Where character files go, if they are what was asked for.
    saved: Option<&'a Path>,
    /// Absent if the files are all that is wanted.
    showing: Option<Showing<'a>>,
    progress: ProgressBar,
}

/// One character, ready to be written.
struct Rolled {
    shown: String,
    file: Option<NewFile>,
}

pub(super) fn run(args: &Roll, out: &mut Out) -> Done {
    let saved = args.target.output.as_deref().filter(|path| is_for_character_files(path, args.format));
    if saved.is_none() && args.format == Some(Format::Toml) && args.count > 1 {
        return Err(Stop::Usage("a character file holds one character: add -o FOLDER to write one for each".into()));
    }
    let ruleset = args.rules.load(out)?;
    let mut generator = Generator::new(args.settings.character(&ruleset)?)?.tries(args.tries);
    if let Some(filter) = &args.filter {
        generator = generator.only_where_named("--where", filter)?;
    }
    match saved {
        None => out.redirect(&args.target, &[show::FORMATS, &[Format::Toml]].concat())?,
        Some(_) if args.target.bom => return Err(output::bom_without_csv()),
        Some(_) if args.target.force => {}
        Some(path) => {
            if let Some(taken) = (0..args.count).map(|at| numbered(path, at, args.count)).find(|path| path.exists()) {
                return Err(storage::exists(&taken).into());
            }
        }
    }
    let seed = super::seed_or_fresh(args.settings.seed);
    let is_shown = saved.is_none() || out.format != Format::Toml;
    let showing = is_shown.then(|| Showing::new(out, &[&ruleset], args.count, Some(seed)));
    let is_quiet = args.count <= BATCH || (args.target.output.is_none() && console::user_attended());
    let progress = if is_quiet { ProgressBar::hidden() } else { output::progress(args.count) };
    Run { args, generator, seed, saved, showing, progress }.roll_all(out)?;
    show::credit_lines(&[&ruleset], out)?;
    out.finish()?;
    super::tell_seed(args.settings.seed, seed, out)
}

fn is_for_character_files(path: &Path, asked: Option<Format>) -> bool {
    asked == Some(Format::Toml) || Format::of_path(path).or(asked).is_none_or(|format| format == Format::Toml)
}

impl Run<'_> {
    fn roll_all(self, out: &mut Out) -> Done {
        let count = self.args.count;
        // The first is rolled alone: a request that cannot be met fails there, and one character needs no threads.
        let first = self.roll(0)?;
        out.print(&self.showing.as_ref().map(Showing::start).unwrap_or_default())?;
        self.write(first, out)?;
        for start in (1..count).step_by(BATCH as usize) {
            let numbers = start..count.min(start.saturating_add(BATCH));
            let batch: Vec<_> = numbers.into_par_iter().map(|number| self.roll(number)).collect();
            for rolled in batch.into_iter().collect::<Result<Vec<_>, _>>()? {
                self.write(rolled, out)?;
            }
        }
        out.print(self.showing.as_ref().map_or("", Showing::end))
    }

    fn roll(&self, number: u64) -> Result<Rolled, Error> {
        let evaluation = self.generator.generate(self.seed, number)?;
        let path = self.saved.map(|path| numbered(path, number, self.args.count));
        let file = match path {
            Some(path) => Some(NewFile { text: storage::text_at(&path, evaluation.character())?, path }),
            None => None,
        };
        let shown = self.showing.as_ref().map(|showing| showing.character(evaluation, number));
        Ok(Rolled { shown: shown.unwrap_or_default(), file })
    }

    fn write(&self, rolled: Rolled, out: &mut Out) -> Done {
        if let Some(NewFile { path, text }) = rolled.file {
            if let Some(folder) = self.saved
                && folder != path
                && folder.extension().is_none()
            {
                std::fs::create_dir_all(folder).map_err(|error| storage::failed(&path, &error))?;
            }
            storage::save(&path, &text, Replace::if_forced(self.args.target.force))?;
            out.remark(&format!("wrote {}", path.display()));
        }
        self.progress.inc(1);
        out.print(&rolled.shown)
    }
}

/// Where one of several characters goes: `party/2.toml` for `party`, and `party-2.toml` for `party.toml`.
fn numbered(path: &Path, number: u64, count: u64) -> PathBuf {
    let number = format!("{:0width$}", number + 1, width = count.to_string().len());
    match path.extension() {
        _ if path.is_dir() => path.join(format!("{number}.toml")),
        _ if count == 1 => path.into(),
        None => path.join(format!("{number}.toml")),
        Some(_) => {
            path.with_file_name(format!("{}-{number}.toml", path.file_stem().unwrap_or_default().to_string_lossy()))
        }
    }
}
