//! The flags of `edit` for a character in play, read as edits.

use super::settings::{setting, settings};
use crate::{
    Character,
    diagnostic::{Code, Diagnostic, Error, Report, Span},
    front::{Edit, Event, FileEdit, Recorded},
};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "In play")]
pub(super) struct Play {
    /// Gain some of a budget or a number, such as gold=200 or xp=450
    #[arg(long, value_name = "NAME=N")]
    gain: Vec<String>,
    /// Spend some of a budget or a number on what no list holds
    #[arg(long, value_name = "NAME=N")]
    spend: Vec<String>,
    /// Give something at no cost, such as equipment=plate or "keepsake=A lock of hair"
    #[arg(long, value_name = "LIST=OPTION")]
    give: Vec<String>,
    /// Lose something with no refund
    #[arg(long, value_name = "LIST=OPTION")]
    lose: Vec<String>,
    /// Add to a value, such as hit_points=3 or score.str=-1
    #[arg(long, value_name = "VALUE=N")]
    bonus: Vec<String>,
    /// The reason, which the sheet shows
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
    /// Make an option of this character's own, as in Dawn=long_sword, or change one, as in dawn.damage=1d8+1
    #[arg(long, value_name = "NAME=OPTION")]
    own: Vec<String>,
    /// Add a hireling or familiar, which is another character file
    #[arg(long, value_name = "FILE")]
    pub companion: Vec<PathBuf>,
    /// Undo log or bonus (the last), log=N, bonus=N, bonus=VALUE, own=ID, companion=FILE or aside
    #[arg(long, value_name = "WHAT")]
    take_back: Vec<String>,
}

impl Play {
    /// Whether any flag changes the file apart from the character in it.
    pub fn changes_file(&self) -> bool {
        !self.own.is_empty() || !self.companion.is_empty() || !self.take_back.is_empty()
    }

    /// Each `--take-back` as what and which.
    fn taken_back(&self) -> impl Iterator<Item = (&str, &str)> {
        self.take_back
            .iter()
            .map(|text| text.split_once('=').unwrap_or((text, "")))
            .map(|(what, which)| (what.trim(), which.trim()))
    }

    /// The changes to the file that come before the edits of the character.
    pub fn file_edits(&self) -> Result<Vec<FileEdit>, Error> {
        let mut report = Report::default();
        let mut edits = Vec::new();
        for text in &self.own {
            let name = text.split('=').next().unwrap_or_default().trim();
            let is_key = name.contains('.') && !name.contains(' ');
            edits.extend(report.keep(setting("--own", text)).map(if is_key {
                FileEdit::SetOwn
            } else {
                FileEdit::MakeOwn
            }));
        }
        for (_, path) in self.taken_back().filter(|(what, _)| *what == "companion") {
            edits.push(FileEdit::DropCompanion(path.into()));
        }
        edits.extend(self.companion.iter().cloned().map(FileEdit::AddCompanion));
        report.into_result(edits)
    }

    /// Own options go last, when the edits have taken them out of the character.
    pub fn last_file_edits(&self) -> Vec<FileEdit> {
        self.taken_back().filter(|(what, _)| *what == "own").map(|(_, id)| FileEdit::DropOwn(id.into())).collect()
    }

    /// The later ones go first, so that each number means what the sheet showed.
    pub fn take_backs(&self, character: &Character<'_>, report: &mut Report) -> Vec<Edit> {
        let mut all = Vec::new();
        for (what, which) in self.taken_back() {
            let found = match what {
                "log" => Recorded::log_entry(character, which),
                "bonus" => Recorded::bonus(character, which),
                "aside" if which.is_empty() => Ok(Recorded::Aside),
                "own" | "companion" => continue,
                _ => Err(unknown(what).into()),
            };
            match found {
                Ok(recorded) => all.push(recorded),
                Err(Error(errors)) => report.extend(errors),
            }
        }
        all.sort_unstable();
        all.dedup();
        all.into_iter().rev().map(Edit::TakeBack).collect()
    }

    /// A reason with nothing to explain is an entry of the log by itself.
    pub fn records(&self, report: &mut Report) -> Vec<Edit> {
        let why = self.why.clone().unwrap_or_default();
        let event = Event {
            gain: settings("--gain", &self.gain, report),
            spend: settings("--spend", &self.spend, report),
            give: settings("--give", &self.give, report),
            lose: settings("--lose", &self.lose, report),
            why: why.clone(),
        };
        let mut edits = Vec::new();
        if !event.is_empty() || (self.why.is_some() && self.bonus.is_empty()) {
            edits.push(Edit::Record(event));
        }
        let bonuses = settings("--bonus", &self.bonus, report);
        edits.extend(bonuses.into_iter().map(|setting| Edit::Bonus { setting, why: why.clone() }));
        edits
    }
}

fn unknown(what: &str) -> Diagnostic {
    Diagnostic::new(Code::UnknownName, format!("`{what}` is not something that can be taken back"))
        .at(&Span::of_text("--take-back", what))
        .help("write `log`, `log=N`, `bonus`, `bonus=N`, `bonus=VALUE`, `own=ID`, `companion=FILE` or `aside`")
}
