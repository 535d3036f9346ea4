//! Characters rolled on a fixed seed, and keeping any character as a test.

use super::{Consequences, Given, SEED, Side, changes};
use crate::{
    character::{Character, Evaluation},
    diagnostic::{Code, Diagnostic, Error},
    generate::{Generator, is_filled},
    guide::moves,
    model::{Formula, Ruleset, Value},
    print::changes::CharacterChanges,
    review::diff::Fate,
    revise::{Manuscript, Place, edition::Edition, refusal, text::TomlText, write::Writer, written::Written},
    sources::id_from,
};

/// The largest family whose members a kept test checks.
const MOST_MEMBERS: usize = 12;

/// How many new options a character is rolled with.
const MOST_TRIED: usize = 6;
const LATER_RANK: &str = "5";

pub(crate) struct Sample<'r> {
    pub evaluation: Evaluation<'r>,
    /// The same decisions under the original rules and under these. Absent while nothing is changed.
    pub changes: Option<CharacterChanges>,
}

fn rolled<'r>(side: Side<'r>, number: u64, given: &Given) -> Result<Evaluation<'r>, Error> {
    Generator::new(side.character(given)?)?.in_passing().generate(SEED, number)
}

/// Rolling writes plain defaults down. Left so, a changed default would count on both sides of a comparison.
fn with_defaults_unwritten<'r>(rolled: &Character<'r>, given: &Character<'_>) -> Character<'r> {
    let ruleset = rolled.ruleset();
    let mut character = rolled.clone();
    for id in ruleset.choice_ids().filter(|&id| given.decisions[id.index()].is_none() && !is_filled(ruleset, id)) {
        if ruleset[id].rules.default.as_ref().and_then(Formula::as_constant) == Some(&rolled.decisions[id.index()]) {
            character.decisions[id.index()] = Value::None;
        }
    }
    character
}

/// The character that formulas are tried on.
pub(in crate::revise) fn first(edition: &Edition) -> Option<Character<'_>> {
    let side = Side::of(edition)?;
    let roll = || Some(rolled(side, 0, &[]).ok()?.character.decisions);
    Some(Character::new(side.ruleset).with_decisions(side.studies.sample.get_or_init(roll).clone()?))
}

/// The title of a character's sheet, and the line under it.
pub(in crate::revise) fn caption(evaluation: &Evaluation<'_>) -> String {
    let mut lines = vec![evaluation.given_title().unwrap_or_default(), evaluation.subtitle()];
    lines.retain(|line| !line.trim().is_empty());
    if lines.is_empty() { "a sample character".into() } else { crate::diagnostic::one_line(&lines.join(", ")) }
}

impl Sample<'_> {
    pub fn caption(&self) -> String {
        caption(&self.evaluation)
    }
}

impl<'m> Consequences<'m> {
    /// # Errors
    /// When no character can be rolled.
    pub fn sample(&self, number: u64, given: &Given) -> Result<Sample<'m>, Error> {
        let evaluation = rolled(self.after, number, given)?;
        let character = with_defaults_unwritten(evaluation.character(), &self.after.character(given)?);
        let under = |original| Character::new(original).read_back(&character.to_toml(""));
        let changes = self.original().map(|original| changes(under(original), Ok(character.clone())));
        Ok(Sample { evaluation, changes })
    }

    /// `check` warns only of what it can prove. A new option often lacks something that only rolling comes upon.
    pub(in crate::revise) fn unrollable(&self) -> Vec<Diagnostic> {
        let added = self.differences().into_iter().filter(|difference| difference.fate == Fate::Added);
        let options = added.filter_map(|new| Some((self.choice_of(&Place::new(&[&new.section, &new.id]))?, new)));
        options.take(MOST_TRIED).filter_map(|(choice, new)| self.failure_with((choice, new.id), &new.name)).collect()
    }

    /// It is tried at the start and a few levels on, where a class may first need what it lacks.
    fn failure_with(&self, answer: (String, String), name: &str) -> Option<Diagnostic> {
        let failure = |given: &Given, what: String| {
            let Error(reasons) = rolled(self.after, 0, given).err()?;
            let warning = Diagnostic::new(Code::CannotRoll, format!("rolling a character with {what} failed"));
            Some(warning.warning().help(reasons.first().map_or("", Diagnostic::message)))
        };
        failure(std::slice::from_ref(&answer), name.into()).or_else(|| {
            let rank = moves::ranks(&Character::new(self.ruleset())).into_iter().next()?;
            let later = (rank.id, LATER_RANK.into());
            Generator::new(self.after.character(std::slice::from_ref(&later)).ok()?).ok()?;
            failure(&[answer, later], format!("{name} at {} {LATER_RANK}", rank.name))
        })
    }
}

impl Manuscript {
    /// The rules with a test that a character goes on having its status and its figures.
    ///
    /// # Errors
    /// When a file cannot be changed.
    pub fn with_test(&self, evaluation: &Evaluation<'_>) -> Result<Self, Diagnostic> {
        let character = evaluation.character();
        let ruleset = character.ruleset();
        if self.now.ruleset().is_none() {
            return Err(refusal::broken());
        }
        let file = TomlText::new(character.to_toml(""))?.root;
        let mut test = Written::table([("description", Written::Text(caption(evaluation)))]);
        test.put(&["status"], Some(Written::Text(evaluation.status().to_string())));
        for key in ["choices", "waive"] {
            test.put(&[key], file.get(key).cloned());
        }
        test.put(&["values"], Some(figures(ruleset, evaluation)));
        let stem = id_from(caption(evaluation).split(',').next().unwrap_or_default());
        let stem = if stem.is_empty() { "kept".into() } else { stem };
        let ids = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        let id = ids.into_iter().find(|id| ruleset.tests.iter().all(|test| test.id != *id)).unwrap_or_default();
        let mut writer = Writer::new(self)?;
        writer.set(&Place::new(&["test", &id]), &test)?;
        writer.finish()
    }
}

/// The values that are whole numbers, and the small families of them.
fn figures(ruleset: &Ruleset, evaluation: &Evaluation<'_>) -> Written {
    let whole = |value: &Value| value.number().filter(|number| number.whole().is_some()).map(Written::Number);
    let mut figures = Written::empty();
    for id in ruleset.value_ids() {
        let name = ruleset[id].about.id.as_str();
        match ruleset[id].kind() {
            None => figures.put(&[name], whole(evaluation.result(id, None))),
            Some(kind) if ruleset[kind].range.len() <= MOST_MEMBERS => {
                for (at, member) in ruleset[kind].options().enumerate() {
                    figures.put(&[name, &ruleset[member].about.id], whole(evaluation.result(id, None).part(at)));
                }
            }
            Some(_) => {}
        }
    }
    figures
}
