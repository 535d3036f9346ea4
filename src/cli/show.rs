//! `sheet` and `explain`, and showing characters in any format.

use super::{
    advice,
    args::{Explain, Sheet},
    output::{Done, Format, Out, Stop, json_line},
};
use crate::{
    Error, Evaluation, Explanation, Files, Ruleset, Status,
    diagnostic::unbroken,
    front::{Companions, Medium, Party, Printer, character_files},
    print::attributions,
};

pub(super) const FORMATS: &[Format] =
    &[Format::Text, Format::Json, Format::Html, Format::Markdown, Format::Csv, Format::Line];
const PARTY_FORMATS: &[Format] = &[Format::Text, Format::Html, Format::Markdown, Format::Csv];
const BLANK_FORMATS: &[Format] = &[Format::Text, Format::Html, Format::Markdown];

/// A run of characters in the format that was asked for.
pub(super) struct Showing<'r> {
    /// Absent for JSON.
    printer: Option<Printer<'r>>,
    seed: Option<u64>,
}

impl<'r> Showing<'r> {
    pub fn new(out: &Out, rulesets: &[&'r Ruleset], count: u64, seed: Option<u64>) -> Self {
        let medium = match out.format {
            Format::Json => None,
            Format::Html => Some(Medium::Html),
            Format::Markdown => Some(Medium::Markdown),
            Format::Csv => Some(Medium::Csv),
            Format::Line => Some(Medium::Line),
            Format::Toml => Some(Medium::Toml),
            Format::Text | Format::Short | Format::Svg => Some(Medium::Text { color: out.has_color() }),
        };
        Self { printer: medium.map(|medium| Printer::new(medium, rulesets, count)), seed }
    }

    pub fn start(&self) -> String {
        self.printer.as_ref().map(Printer::start).unwrap_or_default()
    }

    pub fn character(&self, evaluation: Evaluation<'_>, number: u64) -> String {
        if let Some(printer) = &self.printer {
            return printer.character(evaluation, number);
        }
        let mut json = advice::character_json(&evaluation);
        if let Some(seed) = self.seed {
            json["seed"] = seed.into();
        }
        json_line(&json)
    }

    pub fn end(&self) -> &'static str {
        self.printer.as_ref().map_or("", Printer::end)
    }
}

pub(super) fn sheets(args: &Sheet, out: &mut Out) -> Done {
    if args.blank {
        return blank(args, out);
    }
    out.redirect(&args.target, if args.party { PARTY_FORMATS } else { FORMATS })?;
    let mut errors = Vec::new();
    let mut keep = |Error(found)| errors.extend(found);
    let paths = character_files(&args.files, &Files::disk())?;
    let opened: Vec<_> = paths.iter().filter_map(|path| args.with.open(path, out).map_err(&mut keep).ok()).collect();
    let characters = opened.iter().filter_map(|(file, ruleset)| {
        let mut character = file.character(ruleset).map_err(&mut keep).ok()?;
        Companions::of(file).map_err(&mut keep).unwrap_or_default().introduce(&mut character);
        Some(character)
    });
    let evaluations: Vec<_> = characters.map(|character| character.evaluate()).collect();
    let is_whole = errors.is_empty();
    let is_fine = is_whole && evaluations.iter().all(|evaluation| evaluation.status() != Status::Illegal);
    if !out.is_json() {
        errors.extend(evaluations.iter().flat_map(Evaluation::problems).filter(|problem| problem.is_error()).cloned());
    }
    if args.party && !evaluations.is_empty() {
        out.print(&party(&Party::of(&evaluations), out))?;
    } else if !evaluations.is_empty() {
        let rulesets: Vec<_> = opened.iter().map(|(_, ruleset)| ruleset).collect();
        let mut showing = Showing::new(out, &rulesets, evaluations.len() as u64, None);
        if let Some(printer) = &mut showing.printer {
            printer.make_room_for(&evaluations);
        }
        out.print(&showing.start())?;
        for (number, evaluation) in (0..).zip(evaluations) {
            out.print(&showing.character(evaluation, number))?;
        }
        out.print(showing.end())?;
        credit_lines(&rulesets, out)?;
    }
    out.diagnostics(&errors)?;
    if is_whole {
        out.finish()?;
    }
    if is_fine { Ok(()) } else { Err(Stop::Reported) }
}

fn party(party: &Party, out: &Out) -> String {
    match out.format {
        Format::Html => party.to_page(),
        Format::Markdown => party.to_markdown(),
        Format::Csv => party.to_csv(),
        Format::Text | Format::Json | Format::Short | Format::Line | Format::Toml | Format::Svg => {
            party.to_text(out.has_color())
        }
    }
}

/// Stat lines are one for each character and no more, so the notice that goes with them is said aside.
pub(super) fn credit_lines(rulesets: &[&Ruleset], out: &mut Out) -> Done {
    if out.format == Format::Line {
        out.flush()?;
        let notices: indexmap::IndexSet<_> = rulesets.iter().flat_map(|ruleset| attributions(ruleset)).collect();
        for notice in notices {
            out.remark(&notice);
        }
    }
    Ok(())
}

fn blank(args: &Sheet, out: &mut Out) -> Done {
    let [name] = &args.files[..] else {
        return Err(Stop::Usage("--blank takes one ruleset: add overlays with --with".into()));
    };
    out.redirect(&args.target, BLANK_FORMATS)?;
    let sheet = crate::Sheet::blank(&args.with.load(&name.to_string_lossy(), out)?);
    out.print(&match out.format {
        Format::Html => sheet.to_page(),
        Format::Markdown => sheet.to_markdown(),
        Format::Text | Format::Json | Format::Short | Format::Csv | Format::Line | Format::Toml | Format::Svg => {
            sheet.to_text(out.has_color())
        }
    })?;
    out.finish()
}

pub(super) fn explain(args: &Explain, out: &mut Out) -> Done {
    let (file, ruleset) = args.with.open(&args.file, out)?;
    let explanation = file.character(&ruleset)?.evaluate().explain(&args.value, args.depth.into())?;
    if out.is_json() {
        out.json(&serde_json::json!(explanation))
    } else {
        out.say(&on_single_lines(explanation).to_string())
    }
}

/// A line break in a name or an answer must not start a line of the drawing.
fn on_single_lines(mut explanation: Explanation) -> Explanation {
    let Explanation { name, value, formula, working, source, note, parts, .. } = &mut explanation;
    for text in [Some(name), Some(value), formula.as_mut(), working.as_mut(), source.as_mut(), note.as_mut()]
        .into_iter()
        .flatten()
    {
        *text = unbroken(text);
    }
    *parts = std::mem::take(parts).into_iter().map(on_single_lines).collect();
    explanation
}
