//! `odds`.

use super::{
    args::{Odds, With},
    output::{self, Done, Format, Out, Stop},
};
use crate::{
    Generator, Ruleset,
    front::{OddsTable, Sampling, SpreadReport},
};
use indicatif::ProgressBar;
use std::sync::OnceLock;

struct Question<'a> {
    args: &'a Odds,
    ruleset: &'a Ruleset,
    /// The ruleset without its overlays, if it has any. Where the question names something that only they have, there is no "before".
    plain: Option<&'a Ruleset>,
    sampling: Sampling<'a>,
    /// It appears with the first sample.
    progress: &'a OnceLock<ProgressBar>,
}

pub(super) fn run(args: &Odds, out: &mut Out) -> Done {
    let ruleset = args.rules.load(out)?;
    let has_overlays = !args.rules.with.overlays.is_empty();
    let plain = if has_overlays { Some(With { overlays: vec![] }.load(&args.rules.ruleset, out)?) } else { None };
    let mut formats = vec![Format::Text, Format::Json, Format::Csv];
    if args.of.is_some() {
        formats.push(Format::Svg);
    }
    out.redirect(&args.target, &formats)?;

    let seed = super::seed_or_fresh(args.settings.seed);
    let samples = if has_overlays { args.sample.saturating_mul(2) } else { args.sample };
    let progress = OnceLock::new();
    let advance = |done| progress.get_or_init(|| output::progress(samples)).inc(done);
    let sampling = Sampling { seed, size: args.sample, progress: &advance };
    let question = Question { args, ruleset: &ruleset, plain: plain.as_ref(), sampling, progress: &progress };
    let is_sampled = match &args.of {
        Some(formula) => question.show_spread(formula, out)?,
        None => question.show_table(out)?,
    };
    out.finish()?;
    if is_sampled { super::tell_seed(args.settings.seed, seed, out) } else { Ok(()) }
}

impl Question<'_> {
    fn spread(&self, ruleset: &Ruleset, formula: &str) -> Result<SpreadReport, Stop> {
        let mut generator = Generator::new(self.args.settings.character(ruleset)?)?;
        if let Some(filter) = &self.args.filter {
            generator = generator.only_where_named("--where", filter)?;
        }
        Ok(SpreadReport::of(&generator, "--of", formula, &self.sampling)?)
    }

    /// Says whether anything was sampled.
    fn show_spread(&self, formula: &str, out: &mut Out) -> Result<bool, Stop> {
        let after = self.spread(self.ruleset, formula)?;
        let before = self.plain.and_then(|plain| self.spread(plain, formula).ok());
        self.clear_progress();
        match out.format {
            Format::Json => out.json(&after.to_json(before.as_ref()))?,
            Format::Csv => out.print(&after.to_csv(before.as_ref()))?,
            Format::Svg => out.print(&after.to_svg(before.as_ref()))?,
            Format::Text | Format::Short | Format::Html | Format::Markdown | Format::Line | Format::Toml => {
                out.say(&after.to_text(before.as_ref()))?
            }
        }
        Ok(after.is_sampled() || before.is_some_and(|before| before.is_sampled()))
    }

    fn table(&self, ruleset: &Ruleset) -> Result<OddsTable, Stop> {
        Ok(OddsTable::of(&self.args.settings.character(ruleset)?, "--by", &self.args.by, &self.sampling)?)
    }

    /// Says whether anything was sampled.
    fn show_table(&self, out: &mut Out) -> Result<bool, Stop> {
        let after = self.table(self.ruleset)?;
        let before = self.plain.and_then(|plain| self.table(plain).ok());
        self.clear_progress();
        match out.format {
            Format::Json => out.json(&after.to_json(before.as_ref()))?,
            Format::Csv => out.print(&after.to_csv(before.as_ref()))?,
            Format::Text
            | Format::Short
            | Format::Html
            | Format::Markdown
            | Format::Line
            | Format::Toml
            | Format::Svg => out.say(&after.to_text(before.as_ref()))?,
        }
        Ok(after.is_sampled() || before.is_some_and(|before| before.is_sampled()))
    }

    fn clear_progress(&self) {
        if let Some(bar) = self.progress.get() {
            bar.finish_and_clear();
        }
    }
}
