//! Characters: their decisions, and everything that follows from those under a ruleset.

mod candidates;
pub(crate) mod convert;
mod evaluation;
mod file;
mod implied;
mod levels;
mod patch;
#[doc(hidden)]
pub(crate) mod play;
mod questions;
mod reuse;
mod save;
mod seed;
mod settings;
mod strays;

pub(crate) use candidates::judge;
pub use evaluation::Evaluation;

pub use file::{CharacterFile, character_files};

pub use questions::{Answers, Candidate, Question};
pub use settings::{Edit, Setting};

use crate::{
    diagnostic::{Diagnostic, Error, Span},
    evaluate::{Culprit, Evaluator, Failure, Path, Verdict, handouts::Handouts, keyed, place},
    model::{ChoiceId, Ruleset, Value},
    syntax::document::Node,
};
use play::{Companion, aside::Aside};
use std::{borrow::Cow, sync::Arc};

/// A rule that the GM has set aside for one character.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Waiver {
    pub culprit: Culprit,
    pub reason: String,
}

/// The decisions and rolls that make a character. Nothing that can be derived is stored.
#[derive(Clone, Debug)]
pub struct Character<'r> {
    pub(crate) ruleset: &'r Ruleset,
    /// For each top-level choice. `None` is not given.
    pub(crate) decisions: Vec<Value>,
    pub(crate) waivers: Vec<Waiver>,
    /// The log and the bonuses, if there are any.
    pub(crate) handouts: Option<Arc<Handouts>>,
    /// What waits for a higher level.
    aside: Vec<Aside>,
    pub(crate) companions: Vec<Companion>,
    /// Where decisions were written, in files and arguments. Later ones replace earlier ones.
    written: Vec<(Path, Node)>,
    /// Where to point when no one decision is at fault.
    origin: Option<Span>,
}

impl<'r> Character<'r> {
    /// A character with nothing decided.
    pub fn new(ruleset: &'r Ruleset) -> Self {
        let decisions = vec![Value::None; ruleset.top_level];
        Self {
            ruleset,
            decisions,
            waivers: vec![],
            handouts: None,
            aside: vec![],
            companions: vec![],
            written: vec![],
            origin: None,
        }
    }

    /// The same character with other decisions, which were written nowhere.
    pub(crate) fn with_decisions(&self, decisions: Vec<Value>) -> Self {
        Self {
            ruleset: self.ruleset,
            decisions,
            waivers: self.waivers.clone(),
            handouts: self.handouts.clone(),
            aside: self.aside.clone(),
            companions: self.companions.clone(),
            written: vec![],
            origin: None,
        }
    }

    /// The rules that it is built by.
    pub fn ruleset(&self) -> &'r Ruleset {
        self.ruleset
    }

    /// The text of the file that it was read from, if it was.
    pub(crate) fn file_text(&self) -> Option<&str> {
        Some(&self.origin.as_ref()?.source.text)
    }

    pub(crate) fn evaluator(&self) -> Evaluator<'r> {
        self.evaluator_of(self.decisions.clone())
    }

    /// An evaluator of other decisions, with this character's waivers and handouts.
    pub(crate) fn evaluator_of(&self, decisions: Vec<Value>) -> Evaluator<'r> {
        let waived = self.waivers.iter().map(|waiver| waiver.culprit).collect();
        Evaluator::new(self.ruleset, decisions, waived).with_handouts(self.handouts.clone())
    }

    /// Changes one part of a decision.
    pub(crate) fn put(&mut self, path: &Path, new: Value) {
        let new = place::replaced(&self.evaluator(), path, new);
        let old = std::mem::replace(&mut self.decisions[path.choice.index()], new);
        self.follow_change(path, &old);
    }

    /// Fails if what an evaluation of this character has decided so far breaks a rule.
    pub(crate) fn refuse_errors(&self, evaluator: &Evaluator<'_>) -> Result<(), Error> {
        let failures = Verdict::findings(evaluator).failures;
        let errors: Vec<_> = failures
            .iter()
            .filter(|failure| failure.diagnostic.is_error())
            .map(|failure| self.locate(failure))
            .collect();
        if errors.is_empty() { Ok(evaluator.meter.check()?) } else { Err(Error(errors)) }
    }

    /// The decisions as JSON, shaped as in a character file. A family over a list is a list, in the order of its members.
    pub fn choices(&self) -> serde_json::Value {
        self.as_json(&self.keyed_decisions(), save::Families::ByPosition)
    }

    /// The decisions, with the answers of families over lists under their members, where a change to a list cannot shift them.
    pub(crate) fn keyed_decisions(&self) -> Cow<'_, [Value]> {
        if self.ruleset.has_families_over_lists() {
            keyed::decisions(&self.evaluator()).into()
        } else {
            Cow::Borrowed(&self.decisions)
        }
    }

    fn as_json(&self, decisions: &[Value], families: save::Families) -> serde_json::Value {
        let ruleset = self.ruleset;
        let given = ruleset.schedule.order.iter().filter(|choice| decisions[choice.index()].is_there());
        let entry = |&choice: &ChoiceId| {
            (ruleset[choice].about.id.clone(), save::written(ruleset, choice, &decisions[choice.index()], families))
        };
        serde_json::Value::Object(given.map(entry).collect())
    }

    /// Where a decision, or the nearest part of it, was written.
    fn place(&self, path: &Path) -> Option<&Span> {
        let overlaps =
            |written: &Path| written.choice == path.choice && written.keys.iter().zip(&path.keys).all(|(a, b)| a == b);
        let (written, node) = self.written.iter().rfind(|(written, _)| overlaps(written))?;
        let node = path.find(self.ruleset, node, written.keys.len());
        Some(if node.span.text().contains('\n') { &node.key } else { &node.span })
    }

    /// A failure's diagnostic, pointing first at the character.
    pub(crate) fn locate(&self, failure: &Failure) -> Diagnostic {
        let place = failure.places.iter().find_map(|path| self.place(path)).or(self.origin.as_ref());
        place.map_or_else(|| failure.diagnostic.clone(), |place| failure.diagnostic.clone().first_at(place))
    }
}
