//! `new` and `edit`.

use super::{
    advice::{self, advised},
    args::{self, New},
    output::{Done, Out, Stop},
    prompts, settings,
    storage::{self, Draft, Replace},
};
use crate::{
    Character, CharacterFile, Evaluation, Generator, Ruleset, Status,
    diagnostic::{Code, Diagnostic, Error},
    front::{Agenda, CharacterChanges, Companions, Rejection, Revision, changed_file, hanging},
};
use std::path::Path;

fn no_terminal(help: &str) -> Stop {
    Diagnostic::new(Code::NoTerminal, "there is no terminal to ask questions on").help(help).into()
}

pub(super) fn new(args: &New, out: &mut Out) -> Done {
    let ruleset = args.rules.load(out)?;
    let start = args.settings.character(&ruleset)?;
    if !prompts::has_terminal() {
        return Err(no_terminal(
            "`rulesmith roll RULESET -o FILE` makes a character without questions, and `--set` fixes any choice",
        ));
    }
    // Whether the file can be written is found out before the questions, not after.
    drop(Draft::new(&args.output, Replace::if_forced(args.force))?);
    Generator::new(start.clone())?;
    let character = prompts::ask(start, Agenda::Everything, super::seed_or_fresh(args.settings.seed));
    storage::save(&args.output, &storage::text_at(&args.output, &character)?, Replace::if_forced(args.force))?;
    let evaluation = character.evaluate();
    if evaluation.status() != Status::Incomplete {
        out.print(&evaluation.sheet().to_text(out.has_color()))?;
    }
    close(&evaluation, &args.output, out)
}

fn close(evaluation: &Evaluation<'_>, path: &Path, out: &mut Out) -> Done {
    if !out.is_json() {
        out.diagnostics(&evaluation.problems().iter().map(briefly).collect::<Vec<_>>())?;
        let open = evaluation.open_in_detail();
        let mut saved = format!("saved {} ({})", path.display(), evaluation.status());
        if !open.is_empty() {
            out.say(&hanging("Still open: ", &open.join(", ")))?;
            saved += &format!("; `rulesmith edit {}` goes on with it", path.display());
        }
        out.flush()?;
        out.remark(&saved);
    }
    if evaluation.status() == Status::Illegal { Err(Stop::Reported) } else { Ok(()) }
}

/// A reminder comes up after every edit, and there is nothing in the files to mend, so it does not quote them.
fn briefly(problem: &Diagnostic) -> Diagnostic {
    if problem.kind() != Code::Reminder {
        return problem.clone();
    }
    let note = Diagnostic::new(Code::Reminder, problem.message()).with_severity(problem.severity());
    match problem.advice() {
        Some(advice) => note.help(advice),
        None => note,
    }
}

pub(super) fn run(args: &args::Edit, out: &mut Out) -> Done {
    let (original, ruleset) = args.with.open(&args.file, out)?;
    let file = changed_file(&original, &ruleset, &args.play.file_edits()?)?;
    let new_rules = rules_if_changed(&original, &file, args)?;
    let rules = new_rules.as_ref().unwrap_or(&ruleset);
    let start = file.character(rules)?;
    let character = edited(start.clone(), args, out)?;
    let warnings = Revision::new(start, 0).warnings(&character);

    let saved = changed_file(&file.with_text(&file.updated(&character)?)?, rules, &args.play.last_file_edits())?;
    let last_rules = rules_if_changed(&file, &saved, args)?;
    let mut character = match &last_rules {
        Some(rules) => saved.character(rules)?,
        None => character,
    };
    match Companions::of(&saved) {
        Ok(companions) => companions.introduce(&mut character),
        // One that has gone missing is for `sheet` and `check` to report, and must not stand in the way of an edit.
        Err(_) if args.play.companion.is_empty() => {}
        Err(error) => return Err(error.into()),
    }
    if saved.text() != original.text() {
        storage::save(&args.file, saved.text(), Replace::Text(original.text().into()))?;
    }
    // An added overlay is part of the change, so the figures before it are those under the file's own rules.
    let own_rules = (!args.with.overlays.is_empty()).then(|| original.load_ruleset());
    let before = match &own_rules {
        None => original.character(&ruleset),
        Some(Ok(own)) => original.character(own),
        Some(Err(error)) => Err(error.clone()),
    };
    let changes = CharacterChanges::between(before, Ok(character.clone()));
    let after = character.evaluate();
    report(&after, &changes, &warnings, out)?;
    close(&after, &args.file, out)
}

/// The rules of a file that has been changed, if its own options have.
fn rules_if_changed(old: &CharacterFile, new: &CharacterFile, args: &args::Edit) -> Result<Option<Ruleset>, Error> {
    if own_options(old) == own_options(new) { Ok(None) } else { args.with.load_after(&new.requests).map(Some) }
}

fn own_options(file: &CharacterFile) -> Option<serde_json::Value> {
    file.root().get("own").map(|own| own.to_json())
}

fn report(after: &Evaluation<'_>, changes: &CharacterChanges, warnings: &[Diagnostic], out: &mut Out) -> Done {
    if out.is_json() {
        let mut json = advice::character_json(after);
        json["problems"] = advice::problems_json(&[after.problems(), warnings].concat());
        json["changes"] = serde_json::json!(changes.changes);
        return out.json(&json);
    }
    out.say(&if changes.changes.is_empty() { "No figure changed.\n".into() } else { changes.brief_lines() })?;
    out.diagnostics(warnings)
}

fn edited<'r>(character: Character<'r>, args: &args::Edit, out: &Out) -> Result<Character<'r>, Stop> {
    let seed = super::seed_or_fresh(args.settings.seed);
    let edits = settings::edits(&character, args)?;
    let can_ask = prompts::has_terminal() && !out.is_json();
    if edits.is_empty() && !args.finish && args.with.overlays.is_empty() && !args.play.changes_file() {
        if !can_ask {
            return Err(no_terminal(
                "say what to change with `--set`, `--add` or `--remove`, or use `--finish` to roll what is open",
            ));
        }
        // With no edits, this brings back what was set aside for a level that has been raised by hand.
        let mut character = character;
        character.edit(&[])?;
        return Ok(prompts::ask(character, Agenda::WhatIsOpen, seed));
    }
    let mut revision = Revision::new(character, seed);
    revision.apply(&edits)?;
    if args.finish {
        return Ok(revision.finish_at_random()?);
    }
    let mut character = revision.character().clone();
    if can_ask {
        character = prompts::ask(character, Agenda::Only(revision.opened()), seed);
    }
    Ok(revision.accept(character)?)
}

impl From<Rejection> for Stop {
    fn from(rejection: Rejection) -> Self {
        let not_saved = |problem: &Diagnostic| {
            let help = format!("the file was not changed; {}", advised(problem).advice().unwrap_or_default());
            problem.clone().help(help)
        };
        match rejection {
            Rejection::Failed(error) => error.into(),
            Rejection::BreaksRules(error) => Error(error.diagnostics().iter().map(not_saved).collect()).into(),
        }
    }
}
