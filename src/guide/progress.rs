//! How far a character has come: what each step lacks, and which rules are broken where.

use super::{name_of, with_names};
use crate::{
    character::Evaluation,
    diagnostic::{Code, Diagnostic},
    evaluate::{Path, Verdict},
    model::{ChoiceId, Ruleset, Step},
};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Progress<'r> {
    pub status: String,
    pub stages: Vec<Stage<'r>>,
    pub problems: Vec<Problem>,
    pub waivers: Vec<Waived>,
}

/// A step of the ruleset, or the choices that no step names.
#[derive(Serialize)]
pub(crate) struct Stage<'r> {
    pub id: &'r str,
    pub name: &'r str,
    pub description: &'r str,
    pub is_open: bool,
    pub is_broken: bool,
    /// Whether it has nothing open only because an earlier stage has.
    pub is_ahead: bool,
    choice_ids: Vec<&'r str>,
    #[serde(skip)]
    pub choices: Vec<ChoiceId>,
    #[serde(skip)]
    pub step: Option<&'r Step>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Problem {
    pub tone: String,
    pub message: String,
    /// The ruleset's own advice.
    pub help: Option<String>,
    /// What a waiver would name.
    pub rule: Option<String>,
    /// The id of the last stage that has a part in it.
    pub stage: Option<String>,
    #[serde(skip)]
    pub places: Vec<Path>,
}

#[derive(Serialize)]
pub(crate) struct Waived {
    rule: String,
    name: String,
    reason: String,
}

impl<'r> Progress<'r> {
    pub fn of(evaluation: &Evaluation<'r>) -> Self {
        let character = evaluation.character();
        let ruleset = character.ruleset();
        let mut stages = stages(ruleset);
        let mut problems = problems(evaluation);
        let open = evaluation.open();
        let is_open =
            |choice: &ChoiceId| open.iter().any(|path| path.split('.').next() == Some(&ruleset[*choice].about.id));
        let is_answered = |choice: &ChoiceId| character.decisions[choice.index()].is_there();
        let mut is_earlier_open = false;
        for stage in &mut stages {
            stage.is_open = stage.choices.iter().any(is_open);
            stage.is_ahead = is_earlier_open && !stage.is_open && !stage.choices.iter().any(is_answered);
            is_earlier_open |= stage.is_open;
            for problem in &mut problems {
                if problem.places.iter().any(|place| stage.choices.contains(&place.choice)) {
                    stage.is_broken |= problem.tone == "error";
                    problem.stage = Some(stage.id.into());
                }
            }
        }
        let waivers = character.waivers.iter().map(|waiver| Waived {
            name: name_of(ruleset, &waiver.culprit.name(ruleset)),
            rule: waiver.culprit.name(ruleset),
            reason: waiver.reason.clone(),
        });
        Self { status: evaluation.status().to_string(), stages, problems, waivers: waivers.collect() }
    }

    /// The position of the stage with an id. Without one, of the first that wants attention.
    pub fn position(&self, id: &str) -> usize {
        let named = self.stages.iter().position(|stage| stage.id == id);
        named.or_else(|| self.stages.iter().position(|stage| stage.is_open || stage.is_broken)).unwrap_or(0)
    }
}

fn stages(ruleset: &Ruleset) -> Vec<Stage<'_>> {
    let stage = |id, name, choices: Vec<ChoiceId>| Stage {
        choice_ids: choices.iter().map(|&choice| ruleset[choice].about.id.as_str()).collect(),
        id,
        name,
        description: "",
        is_open: false,
        is_broken: false,
        is_ahead: false,
        choices,
        step: None,
    };
    let mut stages = Vec::new();
    for step in &ruleset.steps {
        let bare = stage(&step.about.id, &step.about.name, step.choices.clone());
        stages.push(Stage { description: &step.about.description, step: Some(step), ..bare });
    }
    let is_in_no_step = |choice: &ChoiceId| ruleset.steps.iter().all(|step| !step.choices.contains(choice));
    let others: Vec<_> = ruleset.schedule.order.iter().copied().filter(is_in_no_step).collect();
    if stages.is_empty() {
        stages.push(stage("-", "Make your choices", others));
    } else if !others.is_empty() {
        stages.push(stage("-", "Other choices", others));
    }
    stages
}

fn problems(evaluation: &Evaluation<'_>) -> Vec<Problem> {
    if evaluation.problems().is_empty() {
        return vec![];
    }
    let failures = Verdict::findings(&evaluation.evaluator()).failures;
    let problem = |diagnostic: &Diagnostic| {
        let failure = failures.iter().find(|failure| failure.diagnostic.message() == diagnostic.message());
        let can_be_waived = diagnostic.is_error() && diagnostic.kind() != Code::BadChoice;
        Problem {
            tone: diagnostic.severity().to_string(),
            message: with_names(evaluation.character().ruleset(), diagnostic.message()),
            help: if diagnostic.hinted().is_some() { None } else { diagnostic.advice().map(String::from) },
            rule: if can_be_waived { diagnostic.rule().map(String::from) } else { None },
            stage: None,
            places: failure.map(|failure| failure.places.clone()).unwrap_or_default(),
        }
    };
    evaluation.problems().iter().map(problem).collect()
}
