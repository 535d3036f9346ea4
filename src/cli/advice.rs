//! The library's hints, worded with this program's commands and flags.

use crate::{
    Diagnostic, Evaluation,
    front::{self, Hint},
};
use serde_json::Value as Json;

pub(super) fn advised(diagnostic: &Diagnostic) -> Diagnostic {
    let Some(hint) = front::hint(diagnostic) else { return diagnostic.clone() };
    diagnostic.clone().help(match hint {
        Hint::NameRuleset => "give the path of a folder or a .toml file, or an id that `rulesmith list` shows".into(),
        Hint::ListOverlays => "`rulesmith list` shows the overlays".into(),
        Hint::ListOverlaysByGame => "`rulesmith list` shows the overlays for each game".into(),
        Hint::StartRuleset => {
            "rule files end in `.toml` and lie directly in the folder; `rulesmith init` starts one".into()
        }
        Hint::ShowCharacter => "give the ruleset here; `rulesmith sheet` shows a character".into(),
        Hint::MakeCharacter => "`rulesmith roll` makes a character from rules; with `-o FILE.toml` it saves one".into(),
        Hint::SetInstead(path) => {
            format!("use `--set {path}=...`; with nothing after the `=`, it takes the answer away")
        }
        Hint::Waive(rule) => format!("change the choice, or have the GM waive `{rule}` (`--waive`, or `[waive]` in the file)"),
Hint::Finish => "`rulesmith edit` asks for these, and with `--finish` rolls them".into(),
Hint::Give(path) => format!("give it with `--set {path}=...`"),
Hint::GiveOrGuide(id) => format!("give it with `--set {id}=...`; or in the rules, give it a `default`, a `range` with two ends, or `random.from`"),
Hint::GiveOrAddDice(id) => format!("add the missing entry to the rules, or give it with `--set {id}=...`"),
Hint::AskForLess => "it may be impossible, or only very rare: ask for less, fix more with `--set`, or raise `--tries`".into(),
Hint::VaryOrFix(id) => format!("add it to `--by`, or fix it with `--set {id}=...`"),
Hint::ChooseMethod => "use `--set` to choose a way of rolling it".into(),
Hint::VaryPicksOnly => "`--by` varies choices that pick a single option; for anything else, `--of` shows what is rolled".into(),
Hint::BonusInstead(name) => format!("`{name}` is worked out from other things; use `--bonus {name}=N`, or `[[bonus]]` in the file"),
Hint::GainInstead(name) => format!("use `--gain {name}=N` or `--spend {name}=N`, or `[[log]]` in the file"),
Hint::GiveKeepsake(name) => format!("if it needs no rules, use `--give \"keepsake={name}\"`; if it does, make it with `--own`"),
Hint::AllowEdit(rule) => format!("the GM can allow it with `--waive \"{rule}=the reason\"`"),
    })
}

pub(super) fn problems_json(problems: &[Diagnostic]) -> Json {
    problems.iter().map(|problem| advised(problem).to_json()).collect()
}

pub(super) fn character_json(evaluation: &Evaluation<'_>) -> Json {
    let mut json = evaluation.to_json();
    json["problems"] = problems_json(evaluation.problems());
    json
}
