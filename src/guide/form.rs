//! The questions of one stage, answered or not, as a tree of fields.

use super::{
    moves,
    progress::{Problem, Progress},
    purse::{self, Purse},
};
use crate::{
    character::Evaluation,
    dice::Roll,
    evaluate::{Evaluator, Extent, Key, Length, Path, Spot, grants, place, rolled, walk},
    generate::{interview::throws, is_filled},
    model::{ChoiceId, Depth, Global, Type, Value},
    print::step_summary,
};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Form {
    pub fields: Vec<Field>,
    budgets: Vec<Purse>,
    /// What the step shows when it is done, as labels and texts.
    results: Vec<(String, String)>,
}

/// A choice, or a member or an entry of one.
#[derive(Serialize)]
pub(crate) struct Field {
    pub path: String,
    /// See [`moves::anchor`].
    anchor: String,
    name: String,
    description: String,
    #[serde(flatten)]
    pub control: Control,
    /// The answer or the default as it is shown, or nothing.
    answer: String,
    is_given: bool,
    /// Whether the character is incomplete without it.
    pub is_open: bool,
    /// Whether another answer has led to its being asked.
    #[serde(skip)]
    pub is_prompted: bool,
    is_entry: bool,
    /// Whether it is an entry whose position matters, so that it can be changed but not taken out from among the rest.
    is_numbered: bool,
    /// Whether it is a yes or a no, or has one somewhere inside, as things that are worn and wielded do.
    has_switches: bool,
    /// Whether it can be filled at random.
    can_roll: bool,
    /// The dice to throw for it, or for the first of its parts.
    dice: Option<String>,
    /// The throw that gave the answer, if it was this character's own.
    roll: Option<Roll>,
    problems: Vec<Problem>,
    pub parts: Vec<Field>,
    #[serde(skip)]
    pub place: Path,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Control {
    /// It cannot be answered before something else is.
    Waiting,
    /// It is answered, but is no longer asked.
    Stale,
    /// The rules give the answer.
    Fixed,
    Family,
    /// A family or a list in which each place takes one of some numbers.
    Arrangement {
        left: Vec<String>,
    },
    List {
        filled: usize,
        most: Option<usize>,
        is_exact: bool,
    },
    Pick {
        summary: String,
        among: usize,
    },
    Number {
        range: Option<String>,
        has_steps: bool,
    },
    Text,
    #[serde(rename = "yes-no")]
    YesOrNo,
}

impl Form {
    pub fn of(evaluation: &Evaluation<'_>, progress: &Progress<'_>, stage: usize, seed: Option<u64>) -> Self {
        let stage = &progress.stages[stage];
        let evaluator = evaluation.evaluator();
        let flat: Vec<_> = stage.choices.iter().flat_map(|&choice| fields(&evaluator, choice, seed)).collect();

        let results = stage.step.map(|step| step_summary(evaluation.evaluator(), step)).unwrap_or_default();
        Self { fields: nested(flat, progress), budgets: purse::spent_by(&evaluator, &stage.choices), results }
    }

    /// The field of the top-level choice with an id, by itself.
    pub fn field_of(evaluation: &Evaluation<'_>, id: &str, progress: &Progress<'_>) -> Option<Field> {
        let Some(Global::Choice(choice)) = evaluation.character().ruleset().global(id) else { return None };
        nested(fields(&evaluation.evaluator(), choice, None), progress).pop()
    }

    /// Every field, each before its parts.
    pub fn all(&self) -> Vec<&Field> {
        let mut all = Vec::new();
        let mut ahead: Vec<_> = self.fields.iter().rev().collect();
        while let Some(field) = ahead.pop() {
            all.push(field);
            ahead.extend(field.parts.iter().rev());
        }
        all
    }
}

/// The fields of a top-level choice, each before its parts.
fn fields(evaluator: &Evaluator<'_>, choice: ChoiceId, seed: Option<u64>) -> Vec<Field> {
    let mut fields = Vec::new();
    walk::walk(evaluator, &Spot::top(evaluator, choice), &mut Path::to(choice), &mut |path, spot, extent| {
        let Some(control) = control(evaluator, path, spot, extent) else { return false };
        let has_parts = !matches!(control, Control::Waiting | Control::Stale);
        fields.push(field(evaluator, path, spot, control, seed));
        has_parts
    });
    fields
}

/// Nothing, where nothing is asked.
fn control(evaluator: &Evaluator<'_>, path: &Path, spot: &Spot<'_>, extent: &Extent<'_>) -> Option<Control> {
    let is_given = spot.given.is_there();
    let is_waiting = || !spot.choice.rules.numbering().all(|formula| evaluator.look(formula, &spot.frame).is_known());
    Some(match extent {
        Extent::Absent if is_given && spot.choice.grant.is_none() => Control::Stale,
        Extent::Undecided if is_given || path.keys.is_empty() => Control::Waiting,
        Extent::Absent | Extent::Undecided => return None,
        Extent::Entries(Length::Exactly(0) | Length::AtMost(0)) => {
            return (spot.given.parts() > 0).then_some(Control::Stale);
        }
        Extent::Entries(Length::Unknown) if !is_given => Control::Waiting,
        _ if grants::settled_at(evaluator.ruleset, path).is_there() => Control::Fixed,
        Extent::Members(_) | Extent::Entries(_) if let Some(left) = place::numbers_left(evaluator, spot, None) => {
            Control::Arrangement { left: left.iter().map(|number| evaluator.ruleset.show(number)).collect() }
        }
        Extent::Members(_) => Control::Family,
        Extent::Entries(length) => Control::List {
            filled: spot.or_default(evaluator).parts(),
            most: length.limit(),
            is_exact: matches!(length, Length::Exactly(_)),
        },
        Extent::Answer if spot.choice.grant.is_some() => Control::Fixed,
        Extent::Answer if !is_given && is_waiting() => Control::Waiting,
        Extent::Answer => answer_control(evaluator, spot),
    })
}

fn answer_control(evaluator: &Evaluator<'_>, spot: &Spot<'_>) -> Control {
    let ruleset = evaluator.ruleset;
    let summary =
        spot.or_default(evaluator).option().map_or(String::new(), |option| ruleset[option].about.description.clone());
    if let Some(rows) = rolled::answers(evaluator, spot) {
        return Control::Pick { summary, among: rows.len() };
    }
    match &spot.choice.answer {
        Type::Option(kinds) => Control::Pick { summary, among: ruleset.options_of(kinds).count() },
        Type::Number => {
            let range = evaluator.given(spot.choice.rules.range.as_ref(), &spot.frame);
            let has_steps = range.is_there() && evaluator.given(spot.choice.rules.roll.as_ref(), &spot.frame).is_none();
            Control::Number { range: range.is_there().then(|| ruleset.show(&range)), has_steps }
        }
        Type::Bool => Control::YesOrNo,
        _ => Control::Text,
    }
}

fn field(evaluator: &Evaluator<'_>, path: &Path, spot: &Spot<'_>, control: Control, seed: Option<u64>) -> Field {
    let ruleset = evaluator.ruleset;
    let choice = spot.choice;
    let answer = spot.or_default(evaluator);
    let is_entry = spot.positions > 0 && choice.shape.depth(spot.positions - 1) == Depth::Entries;
    let is_answer = spot.depth() == Depth::Answer;
    let thrown = seed.and_then(|seed| if is_answer { throws::thrown_at(evaluator, spot, path, seed) } else { None });
    let dice = if is_answer { evaluator.given(choice.rules.roll.as_ref(), &spot.frame).dice() } else { None };
    Field {
        path: path.text(ruleset),
        anchor: moves::anchor(evaluator, path),
        name: name(evaluator, path, spot, &answer),
        description: if spot.positions == 0 { choice.about.description.clone() } else { String::new() },
        answer: shown(evaluator, spot, &control, &answer),
        is_given: spot.given.is_there(),
        is_open: is_answer
            && !answer.is_there()
            && choice.is_required()
            && !matches!(control, Control::Waiting | Control::Fixed),
        is_prompted: choice.rules.when.is_some(),
        is_entry,
        is_numbered: is_entry && (choice.in_order || (choice.rules.default.is_some() && !choice.is_many())),
        has_switches: control == Control::YesOrNo,
        can_roll: can_roll(evaluator, path, spot),
        dice: dice.map(|dice| dice.to_string()),
        roll: thrown.and_then(|thrown| (thrown.answer == *spot.given).then_some(thrown.roll)),
        problems: vec![],
        parts: vec![],
        place: path.clone(),
        control,
    }
}

/// A list or a family shows its answer in its parts, if it has any.
fn shown(evaluator: &Evaluator<'_>, spot: &Spot<'_>, control: &Control, answer: &Value) -> String {
    let ruleset = evaluator.ruleset;
    let is_whole =
        spot.depth() == Depth::Answer || matches!(control, Control::Stale | Control::Waiting | Control::Fixed);
    match answer.option() {
        Some(option) if *control != Control::Stale => ruleset[option].about.name.clone(),
        _ if answer.is_there() && is_whole => ruleset.show(answer),
        _ => String::new(),
    }
}

fn can_roll(evaluator: &Evaluator<'_>, path: &Path, spot: &Spot<'_>) -> bool {
    let rules = &spot.choice.rules;
    let is_guided = rules.roll.is_some() || rules.random.formulas().next().is_some();
    spot.choice.is_required() || is_guided || (path.keys.is_empty() && is_filled(evaluator.ruleset, spot.id))
}

fn name(evaluator: &Evaluator<'_>, path: &Path, spot: &Spot<'_>, answer: &Value) -> String {
    let ruleset = evaluator.ruleset;
    match path.keys.last() {
        Some(Key::Position(_)) if spot.choice.shape.depth(spot.positions - 1) == Depth::Members => {
            ruleset.show(spot.frame.member)
        }
        Some(Key::Position(at)) => (at + 1).to_string(),
        Some(Key::Parameter(slot))
            if let Some(option) = answer.option()
                && spot.choice.grant.is_some() =>
        {
            let level = ruleset.level_of(*slot).map_or(String::new(), |level| format!(", at level {level}"));
            format!("{}{level}", ruleset[option].about.name)
        }
        Some(Key::Parameter(_)) | None => spot.choice.about.name.clone(),
    }
}

/// A problem is shown once, at the field that is nearest to one of its places.
fn attach(problem: &Problem, fields: &mut [Field]) {
    let concerned = fields.iter_mut().filter(|field| problem.places.iter().any(|place| field.place.leads_to(place)));
    if let Some(field) = concerned.max_by_key(|field| field.place.keys.len()) {
        field.problems.push(problem.clone());
    }
}

/// Puts each field inside the one that its path goes through.
fn nested(mut flat: Vec<Field>, progress: &Progress<'_>) -> Vec<Field> {
    for problem in &progress.problems {
        attach(problem, &mut flat);
    }
    let mut later: Vec<Field> = Vec::new();
    for mut field in flat.into_iter().rev() {
        while let Some(part) = later.pop_if(|next| field.place.leads_to(&next.place)) {
            field.parts.push(part);
        }
        if field.gather() {
            later.push(field);
        }
    }
    later.reverse();
    later
}

impl Field {
    /// Takes on what its parts have in common, and says whether there is anything to show.
    fn gather(&mut self) -> bool {
        self.has_switches |= self.parts.iter().any(|part| part.has_switches);
        match self.control {
            Control::Family | Control::List { .. } | Control::Arrangement { .. } => {
                self.is_open = self.parts.iter().any(|part| part.is_open);
                self.dice = self.parts.iter().find(|part| !part.is_given).and_then(|part| part.dice.clone());
                if !self.parts.is_empty()
                    && self.parts.iter().all(|part| part.control == Control::Waiting && !part.is_given)
                {
                    self.control = Control::Waiting;
                    self.parts.clear();
                    return true;
                }
                !self.parts.is_empty() || !self.problems.is_empty()
            }
            Control::Fixed => !self.parts.is_empty() || !self.problems.is_empty(),
            Control::Waiting
            | Control::Stale
            | Control::Pick { .. }
            | Control::Number { .. }
            | Control::Text
            | Control::YesOrNo => true,
        }
    }

    /// A list's path stands for the empty place after its last entry.
    pub fn is_named(&self, path: &str) -> bool {
        let is_next_entry = self.is_entry && !self.has_answer();
        self.path == path || (is_next_entry && self.path.rsplit_once('.').is_some_and(|(list, _)| list == path))
    }

    pub fn has_answer(&self) -> bool {
        self.is_given || !self.answer.is_empty()
    }
}
