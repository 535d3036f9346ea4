//! Editing a saved character: rolling the dice that an edit calls for, and refusing one that breaks a further rule.

use super::Generator;
use crate::{
    character::{
        Character, Edit, Evaluation,
        play::{once, warnings},
    },
    diagnostic::{Code, Diagnostic, Error, Hint},
    dice::Random,
    evaluate::Path,
};

/// A character being edited. It may stay illegal, but may not come to break a further rule.
pub struct Revision<'r> {
    before: Evaluation<'r>,
    character: Character<'r>,
    seed: u64,
}

/// Why a revision is left as it was.
#[derive(Debug)]
pub enum Rejection {
    /// The edit cannot be understood, or what it calls for cannot be rolled.
    Failed(Error),
    /// These are the further rules that it would break.
    BreaksRules(Error),
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<'r> Revision<'r> {
    pub fn new(character: Character<'r>, seed: u64) -> Self {
        Self { before: character.evaluate(), character, seed }
    }

    pub fn character(&self) -> &Character<'r> {
        &self.character
    }

    /// Makes the edits, and throws the dice that they call for, such as one more entry of a rolled list.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<(), Rejection> {
        let mut edited = self.character.clone();
        edited.edit(edits)?;
        self.refuse_new_errors(&edited)?;
        self.roll_what_opened(&mut edited, edits)?;
        self.character = edited;
        Ok(())
    }

    /// Ends by filling whatever is open at random.
    pub fn finish_at_random(self) -> Result<Character<'r>, Rejection> {
        let finished = Generator::new(self.character.clone())?.generate(self.seed, 0)?;
        self.accept(finished.character().clone())
    }

    /// The paths that want an answer now, and did not at the start.
    pub fn opened(&self) -> Vec<String> {
        let was_open = self.before.open();
        self.character.evaluate().open().into_iter().filter(|path| !was_open.contains(path)).collect()
    }

    /// What to tell the player about how a character differs from the one at the start.
    pub fn warnings(&self, character: &Character<'_>) -> Vec<Diagnostic> {
        let made_once = once::changed(&self.before, &character.evaluate());
        [made_once, warnings::set_under_gains(self.before.character(), character)].concat()
    }

    /// Ends with the character as it stands, or as an interview has taken it further.
    pub fn accept(self, character: Character<'r>) -> Result<Character<'r>, Rejection> {
        self.refuse_new_errors(&character)?;
        Ok(character)
    }

    fn refuse_new_errors(&self, character: &Character<'_>) -> Result<(), Rejection> {
        let after = character.evaluate();
        let count = |evaluation: &Evaluation<'_>, like: &Diagnostic| {
            evaluation.problems().iter().filter(|problem| problem.is_error() && problem.rule() == like.rule()).count()
        };
        let is_new =
            |problem: &&Diagnostic| problem.is_error() && count(&after, problem) > count(&self.before, problem);
        let errors: Vec<_> = after.problems().iter().filter(is_new).map(offer_waiver).collect();
        if errors.is_empty() { Ok(()) } else { Err(Rejection::BreaksRules(Error(errors))) }
    }

    /// Earlier rolls stay, and so does a gap that was there before or that an edit has just made.
    fn roll_what_opened(&self, character: &mut Character<'_>, edits: &[Edit]) -> Result<(), Error> {
        let ruleset = character.ruleset();
        let was_open = self.before.open();
        for &id in &ruleset.schedule.order {
            let choice = &ruleset[id];
            let name = &choice.about.id;
            let given = &character.decisions[id.index()];
            let is_rolled = choice.rules.roll.is_some() && choice.rules.arrange.is_none() && choice.is_required();
            let is_new = !was_open.contains(name) && !edits.iter().any(|edit| edit.clears(name));
            let has_begun = given.is_there() || !choice.free;
            if is_rolled && is_new && has_begun && character.unanswered().iter().any(|path| path.choice == id) {
                let mut random = Random::stream([self.seed, given.parts() as u64, 0], name);
                character.roll_at(&Path::to(id), &mut random)?;
            }
        }
        Ok(())
    }
}

fn offer_waiver(problem: &Diagnostic) -> Diagnostic {
    match problem.rule() {
        Some(rule) if problem.kind() != Code::BadChoice => problem.clone().hint(Hint::AllowEdit(rule.into())),
        _ => problem.clone(),
    }
}
