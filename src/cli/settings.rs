//! Reading `--set`, `--add`, `--remove` and `--waive` as edits.

use super::args::{self, Settings};
use crate::{
    Character, Ruleset,
    diagnostic::{Code, Diagnostic, Error, Report, Span},
    front::{Edit, Setting},
};

impl Settings {
    /// A new character with these settings.
    pub fn character<'r>(&self, ruleset: &'r Ruleset) -> Result<Character<'r>, Error> {
        let mut character = Character::new(ruleset);
        let mut report = Report::default();
        let edits = self.edits(&mut report);
        character.edit(&with_every_mistake(&character, edits, report)?)?;
        Ok(character)
    }

    fn edits(&self, report: &mut Report) -> Vec<Edit> {
        let set = settings("--set", &self.set, report).into_iter().map(Edit::Set);
        set.chain(settings("--waive", &self.waive, report).into_iter().map(Edit::Waive)).collect()
    }
}

/// The edits in the order that they are made. Gifts come before `--set`, which may put one to use.
pub(super) fn edits(character: &Character<'_>, args: &args::Edit) -> Result<Vec<Edit>, Error> {
    let mut report = Report::default();
    let mut edits = args.play.take_backs(character, &mut report);
    edits.extend(settings("--remove", &args.remove, &mut report).into_iter().map(Edit::Remove));
    edits.extend(settings("--add", &args.add, &mut report).into_iter().map(Edit::Add));
    edits.extend(args.play.records(&mut report));
    edits.extend(args.settings.edits(&mut report));
    with_every_mistake(character, edits, report)
}

/// One run reports every mistake, so the edits that could be read are tried as well.
fn with_every_mistake(character: &Character<'_>, edits: Vec<Edit>, mut report: Report) -> Result<Vec<Edit>, Error> {
    if report.errors > 0
        && let Err(Error(others)) = character.clone().edit(&edits)
    {
        report.extend(others);
    }
    report.into_result(edits)
}

pub(super) fn settings(flag: &str, texts: &[String], report: &mut Report) -> Vec<Setting> {
    texts.iter().filter_map(|text| report.keep(setting(flag, text))).collect()
}

pub(super) fn setting(flag: &str, text: &str) -> Result<Setting, Diagnostic> {
    let error = |message: &str| Diagnostic::new(Code::BadChoice, message).at(&Span::of_text(flag, text));
    for (sign, meant) in [('+', "--add"), ('-', "--remove")] {
        if let Some((name, value)) = text.split_once('=')
            && let Some(list) = name.strip_suffix(sign)
            && ["--set", "--add", "--remove"].contains(&flag)
        {
            return Err(
                error("`--set` gives a whole answer").help(format!("`rulesmith edit` takes `{meant} {list}={value}`"))
            );
        }
    }
    let example = match flag {
        "--waive" => "RULE=REASON",
        "--gain" | "--spend" => "NAME=N",
        "--give" | "--lose" => "LIST=OPTION",
        "--bonus" => "VALUE=N",
        "--own" => "NAME=OPTION",
        _ => "CHOICE=VALUE",
    };
    Setting::parse(flag, text)
        .ok_or_else(|| error(&format!("`{text}` has no `=`")).help(format!("write `{flag} {example}`")))
}
