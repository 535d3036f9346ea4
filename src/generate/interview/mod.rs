//! Making a character one question at a time, with undo. A front end only draws the menus and reports what is picked.

mod menu;
pub(crate) mod throws;

pub use menu::{Action, Menu, MenuEntry, Notice};

use crate::{
    character::{Character, Question},
    diagnostic::Error,
    evaluate::{Key, Path},
    model::{ChoiceId, Depth, Ruleset, Step, Value},
};

/// What a step shows when it is done, as labels and texts. It is passed in, since laying figures out is a later stage.
pub(crate) type Summary = fn(&Character<'_>, &Step) -> Vec<(String, String)>;

/// Which questions are asked.
#[derive(Clone, Debug, PartialEq)]
pub enum Agenda {
    /// Every step, optional choices included, and then an offer to change anything.
    Everything,
    /// What is required and open, and then the same offer.
    WhatIsOpen,
    /// Only the choices at these paths.
    Only(Vec<String>),
}

/// All that going back restores.
#[derive(Clone)]
struct State<'r> {
    character: Character<'r>,
    /// Questions and lists that the player has passed over.
    skipped: Vec<String>,
    /// How many steps have shown their results.
    steps_done: usize,
    /// How many answers the player has asked to change.
    changes: u64,
}

/// Which menu the player is at.
#[derive(Clone)]
enum Stage {
    Between,
    Asking(Path, Box<Question>),
    ChangingList(ChoiceId),
    Over,
}

/// Call [`Interview::menu`] and [`Interview::act`] in turn until there is no menu.
pub struct Interview<'r> {
    ruleset: &'r Ruleset,
    agenda: Agenda,
    seed: u64,
    summary: Summary,
    state: State<'r>,
    history: Vec<State<'r>>,
    stage: Stage,
    /// The answer that is being changed. It stands until there is a new one.
    replaced: Option<(ChoiceId, Value)>,
    notices: Vec<Notice>,
}

impl<'r> Interview<'r> {
    pub(crate) fn new(character: Character<'r>, agenda: Agenda, seed: u64, summary: Summary) -> Self {
        let ruleset = character.ruleset();
        let mut state = State { character, skipped: vec![], steps_done: 0, changes: 0 };
        if agenda != Agenda::Everything {
            state.skip_optional();
        }
        let stage = Stage::Between;
        Self { ruleset, agenda, seed, summary, state, history: vec![], stage, replaced: None, notices: vec![] }
    }

    /// What to ask next, or nothing when the interview is over.
    pub fn menu(&mut self) -> Option<Menu> {
        let mut menu = match &self.stage {
            Stage::Over => return None,
            Stage::ChangingList(list) => Menu::list(&self.state.character, *list),
            Stage::Asking(_, question) => Menu::question(question),
            Stage::Between => match self.next_path() {
                Some(path) => self.ask(path),
                None if matches!(self.agenda, Agenda::Only(_)) => return None,
                None => self.review(),
            },
        };
        if self.history.is_empty() {
            menu.entries.retain(|entry| entry.action != Action::Back);
        }
        Some(menu)
    }

    /// What has happened since this was last asked.
    pub fn notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    /// An action that the last menu did not offer does nothing.
    pub fn act(&mut self, action: Action) {
        match (std::mem::replace(&mut self.stage, Stage::Between), action) {
            (Stage::Over, _) | (_, Action::Save) => self.stage = Stage::Over,
            (stage, Action::Back) => {
                let Some(earlier) = self.history.pop() else { return };
                self.state = earlier;
                if matches!(stage, Stage::Asking(..)) {
                    self.notices.push(Notice::Undone);
                }
            }
            (Stage::Asking(path, question), action) => {
                if let Err(reason) = self.answer(path, &question, action) {
                    self.notices.push(Notice::Refused(reason));
                }
            }
            (Stage::Between, Action::Change(id)) => self.change(&id),
            (Stage::ChangingList(list), Action::StartAgain) => self.reopen(&Path::to(list)),
            (Stage::ChangingList(list), Action::RemoveEntry(at)) => {
                self.reopen(&Path::to(list).then(Key::Position(at)))
            }
            (Stage::ChangingList(list), Action::AddEntry) => {
                let end = self.state.character.decisions[list.index()].items().len();
                self.reopen(&Path::to(list).then(Key::Position(end)));
            }
            (Stage::Between | Stage::ChangingList(_), _) => {}
        }
    }

    /// The character as it stands. The interview can be ended at any point.
    pub fn into_character(self) -> Character<'r> {
        let mut character = self.state.character;
        if let Some((choice, old)) = self.replaced
            && (character.decisions[choice.index()].is_none() || !character.evaluator().choice(choice).is_known())
        {
            character.decisions[choice.index()] = old;
        }
        character
    }

    fn next_path(&mut self) -> Option<Path> {
        let is_on_agenda = |path: String| match &self.agenda {
            Agenda::Everything | Agenda::WhatIsOpen => true,
            Agenda::Only(paths) => {
                paths.iter().any(|wanted| path == *wanted || path.starts_with(&format!("{wanted}.")))
            }
        };
        let is_due = |path: &Path| {
            !self.state.skipped.contains(&subject(self.ruleset, path)) && is_on_agenda(path.text(self.ruleset))
        };
        let next = self.state.character.unanswered().into_iter().find(is_due);
        if self.state.steps_done < self.ruleset.steps.len() || !self.history.is_empty() {
            self.reach_step(next.as_ref().map(|path| path.choice));
        }
        next
    }

    /// Shows the results of the steps that are now behind, and the heading of the next.
    fn reach_step(&mut self, choice: Option<ChoiceId>) {
        let steps = &self.ruleset.steps;
        let next = choice.and_then(|choice| steps.iter().position(|step| step.choices.contains(&choice)));
        for at in self.state.steps_done..=next.unwrap_or(steps.len()) {
            if at > 0 {
                let results = (self.summary)(&self.state.character, &steps[at - 1]);
                self.notices.extend(results.into_iter().map(|(label, text)| Notice::Result { label, text }));
            }
            if let Some(step) = steps.get(at) {
                self.notices.push(Notice::Step { number: at + 1, of: steps.len(), name: step.about.name.clone() });
                self.describe(&step.about.description);
            }
            self.state.steps_done = at + 1;
        }
    }

    fn describe(&mut self, description: &str) {
        if !description.is_empty() {
            self.notices.push(Notice::Description(description.into()));
        }
    }

    fn ask(&mut self, path: Path) -> Menu {
        let question = self.state.character.question_at(&path);
        if path.keys.iter().all(|key| matches!(key, Key::Position(0) | Key::Parameter(_))) {
            self.describe(&question.description);
        }
        let menu = Menu::question(&question);
        self.stage = Stage::Asking(path, question.into());
        menu
    }

    /// Does what the player picked for a question, or says why not.
    fn answer(&mut self, mut path: Path, question: &Question, action: Action) -> Result<(), String> {
        let mut next = self.state.clone();
        // A level is changed from what it was, so that what a lower one has no room for is set aside.
        if let Some((choice, old @ Value::Number(_))) = &self.replaced
            && path == Path::to(*choice)
            && matches!(action, Action::Answer(_) | Action::Typed(_))
        {
            next.character.decisions[choice.index()] = old.clone();
        }
        match action {
            Action::Refused(reason) => return Err(reason),
            Action::Answer(answer) => next.character.set(&question.path, &answer).map_err(summary)?,
            Action::Typed(answer) => {
                next.character.set(&question.path, &answer).map_err(summary)?;
                self.state.character.objection(&next.character, &path).map_or(Ok(()), Err)?;
            }
            Action::Roll => path = next.roll(path, self.seed)?,
            Action::Skip => next.skipped.push(subject(self.ruleset, &path)),
            Action::Finish => {
                next.finish(self.seed).map_err(summary)?;
                self.advance(next);
                return Ok(());
            }
            Action::Type(_)
            | Action::Back
            | Action::Change(_)
            | Action::AddEntry
            | Action::StartAgain
            | Action::RemoveEntry(_)
            | Action::Save => return Ok(()),
        }
        let answer = path.get(self.ruleset, &next.character.decisions);
        if answer.is_there() {
            let (choice, depth) = path.end(self.ruleset);
            let name = if depth == Depth::Answer { &question.name } else { &self.ruleset[choice].about.name };
            self.notices.push(Notice::Answered { name: name.clone(), answer: self.ruleset.show(answer) });
        }
        self.advance(next);
        Ok(())
    }

    /// Moves on to a state, and tells of the rules that it newly breaks.
    fn advance(&mut self, next: State<'r>) {
        let before = self.state.character.evaluate();
        for problem in next.character.evaluate().problems() {
            if before.problems().iter().all(|known| known.rule() != problem.rule()) {
                self.notices.push(Notice::Problem(problem.message().into()));
            }
        }
        self.history.push(std::mem::replace(&mut self.state, next));
    }

    fn review(&mut self) -> Menu {
        self.replaced = None;
        let evaluation = self.state.character.evaluate();
        self.notices.extend(evaluation.problems().iter().map(|problem| Notice::Problem(problem.message().into())));
        Menu::review(&self.state.character, evaluation.status())
    }

    fn change(&mut self, id: &str) {
        let Some(choice) = self.ruleset.choice_ids().find(|&choice| self.ruleset[choice].about.id == id) else {
            return;
        };
        if self.state.character.decisions[choice.index()].items().is_empty() {
            self.reopen(&Path::to(choice));
        } else {
            self.stage = Stage::ChangingList(choice);
        }
    }

    fn reopen(&mut self, path: &Path) {
        let id = &self.ruleset[path.choice].about.id;
        self.replaced = Some((path.choice, self.state.character.decisions[path.choice.index()].clone()));
        self.history.push(self.state.clone());
        self.state.skipped.retain(|subject| subject.split('.').next() != Some(id));
        self.state.changes += 1;
        self.state.character.decisions = self.state.character.keyed_decisions().into_owned();
        self.state.character.put(path, Value::None);
    }
}

impl State<'_> {
    fn skip_optional(&mut self) {
        let ruleset = self.character.ruleset();
        let optional =
            self.character.unanswered().into_iter().filter(|path| !ruleset[path.end(ruleset).0].is_required());
        self.skipped = optional.map(|path| subject(ruleset, &path)).collect();
        self.steps_done = ruleset.steps.len();
    }

    /// Rolls an answer, or the whole list that it is in, and says which.
    fn roll(&mut self, mut path: Path, seed: u64) -> Result<Path, String> {
        let ruleset = self.character.ruleset();
        let choice = &ruleset[path.end(ruleset).0];
        let is_begun = choice.is_many() && path.keys.last() != Some(&Key::Position(0));
        if !is_begun && !choice.in_order {
            path = whole_list(&path);
        }
        self.character.roll_part(&path, seed, self.changes).map_err(summary)?;
        Ok(path)
    }

    fn finish(&mut self, seed: u64) -> Result<(), Error> {
        let ruleset = self.character.ruleset();
        // A list that the player closed while it was empty is given as empty, so that it is not filled.
        for id in ruleset.choice_ids() {
            let choice = &ruleset[id];
            if choice.is_many() && !choice.shape.has_members() && self.skipped.contains(&choice.about.id) {
                self.character.decisions[id.index()] = self.character.evaluator().choice(id).clone();
            }
        }
        self.character.roll_rest(seed)?;
        self.skip_optional();
        self.steps_done += 1;
        Ok(())
    }
}

fn whole_list(path: &Path) -> Path {
    let positions = path.keys.iter().rev().take_while(|key| matches!(key, Key::Position(_))).count();
    path.prefix(path.keys.len() - positions)
}

/// What skipping a question passes over: its whole list, if it is in one.
fn subject(ruleset: &Ruleset, path: &Path) -> String {
    whole_list(path).text(ruleset)
}

fn summary(error: Error) -> String {
    error.summary()
}
