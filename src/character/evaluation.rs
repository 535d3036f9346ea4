//! A character worked out in full: its status, values, problems and open choices.

use super::{Character, play::warnings};
use crate::{
    compile::Log,
    diagnostic::{Code, Diagnostic, Error, Hint, Severity, Span, words},
    evaluate::{Evaluator, Explanation, Frame, Open, Path, Status, Verdict, explain, explain_option},
    limits,
    model::{ChoiceId, OptionId, Type, Value, ValueId},
};
use serde_json::{Value as Json, json};

/// What follows from a character's decisions.
pub struct Evaluation<'r> {
    pub(crate) character: Character<'r>,
    /// What was worked out, by slot. An evaluator itself could not be shared between threads.
    results: Vec<Option<Value>>,
    status: Status,
    problems: Vec<Diagnostic>,
    open: Vec<Open>,
}

impl<'r> Character<'r> {
    /// Works out every value and checks every rule. It never rolls.
    pub fn evaluate(&self) -> Evaluation<'r> {
        self.clone().into_evaluation()
    }

    pub(crate) fn into_evaluation(self) -> Evaluation<'r> {
        let evaluator = self.evaluator();
        self.evaluated_by(evaluator)
    }

    /// With an evaluator of the same decisions, which may have results already.
    pub(crate) fn evaluated_by(self, evaluator: Evaluator<'_>) -> Evaluation<'r> {
        let evaluator = if evaluator.is_clean() { evaluator } else { evaluator.apart() };
        evaluator.meter.allow(limits::STEPS);
        let Verdict { status, failures, faults, open } = Verdict::reach(&evaluator);
        let mut problems: Vec<_> = failures.iter().map(|failure| self.locate(failure)).collect();
        for (fault, reads) in faults {
            let mut latest_first = self.ruleset.schedule.order.iter().rev().filter(|&&choice| reads.contains(choice));
            problems.push(
                fault.label_if(latest_first.find_map(|&choice| self.place(&Path::to(choice))), "with this character"),
            );
        }
        if let Some(handouts) = &self.handouts {
            problems.extend(warnings::all(&self, handouts, &evaluator));
        }
        let line = |problem: &Diagnostic| {
            let span = problem.span()?;
            (span.source.path.is_some() && self.origin.is_some()).then(|| span.range().start)
        };
        problems.sort_by_key(|problem| (problem.severity(), line(problem)));
        Evaluation { results: evaluator.into_results(), character: self, status, problems, open }
    }
}

impl<'r> Evaluation<'r> {
    /// An evaluator for further questions, which starts from what is known.
    pub(crate) fn evaluator(&self) -> Evaluator<'r> {
        let evaluator = self.character.evaluator();
        evaluator.recall(&self.results);
        evaluator
    }

    /// With each value that waits for an open pick or list as it would be if that brought nothing.
    /// So a sheet has figures while the character is being made.
    pub(crate) fn so_far(&self) -> Self {
        let ruleset = self.character.ruleset;
        let mut hopeful = self.character.evaluator();
        for id in ruleset.choice_ids().filter(|&id| ruleset[id].takes && self.choice(id).is_unknown()) {
            hopeful.decide(id, Value::Unknown);
        }
        let mut results = self.results.clone();
        if hopeful.put_off().iter().next().is_some() {
            for id in ruleset.value_ids() {
                let members = ruleset[id].kind().into_iter().flat_map(|kind| ruleset[kind].options()).map(Some);
                for member in members.chain([None]).filter(|&member| !self.result(id, member).is_known()) {
                    let figure = hopeful.value(id, member);
                    if figure.is_there() {
                        results[ruleset.slot(id, member)] = Some(figure.clone());
                    }
                }
            }
        }
        Self {
            character: self.character.clone(),
            results,
            status: self.status,
            problems: self.problems.clone(),
            open: self.open.clone(),
        }
    }

    /// A value, or one member of a family over a kind.
    pub(crate) fn result(&self, id: ValueId, member: Option<OptionId>) -> &Value {
        self.results[self.character.ruleset.slot(id, member)].as_ref().unwrap_or(&Value::Unknown)
    }

    /// A top-level choice as formulas see it.
    pub(crate) fn choice(&self, id: ChoiceId) -> &Value {
        self.results[id.index()].as_ref().unwrap_or(&Value::Unknown)
    }

    /// The character that was evaluated.
    pub fn character(&self) -> &Character<'r> {
        &self.character
    }

    /// Whether the character is legal, incomplete or illegal.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Every rule that is broken, errors before warnings.
    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    /// The paths of the choices that still want an answer.
    pub fn open(&self) -> Vec<String> {
        self.open.iter().map(|open| open.path.text(self.character.ruleset)).collect()
    }

    /// As [`Self::open`], each with the parts that are missing.
    pub(crate) fn open_in_detail(&self) -> Vec<String> {
        let detail = |open: &Open| open.missing.as_ref().map_or(String::new(), |missing| format!(" ({missing})"));
        self.open.iter().zip(self.open()).map(|(open, path)| path + &detail(open)).collect()
    }

    /// The problems, then a note of what is open.
    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        let note = (!self.open.is_empty()).then(|| {
            let note = Diagnostic::new(
                Code::Incomplete,
                format!("still to be decided: {}", words::series(self.open_in_detail(), "and")),
            );
            note.with_severity(Severity::Note).label_if(self.character.origin.as_ref(), "").hint(Hint::Finish)
        });
        self.problems.iter().cloned().chain(note).collect()
    }

    /// The result of any formula, such as `hit_points` or `score.str`, as JSON. An unknown result is null.
    ///
    /// # Errors
    /// When the formula has a mistake, or fails for this character.
    pub fn value(&self, formula: &str) -> Result<Json, Error> {
        let ruleset = self.character.ruleset;
        let (formula, _) = ruleset.formula("formula", formula, &Type::Any)?;
        Ok(ruleset.json(&self.evaluator().checked(&formula, &Frame::TOP)?))
    }

    /// Where a value comes from, or with `rule.ID`, why a rule passes or fails. `depth` is how many levels to follow.
    ///
    /// # Errors
    /// When there is no such value or rule.
    pub fn explain(&self, name: &str, depth: usize) -> Result<Explanation, Error> {
        let ruleset = self.character.ruleset;
        let loose = words::loose(name);
        let is_bare_rule = ruleset.global(&loose).is_none() && ruleset.rule_names.contains_key(&loose);
        let Some(rule) = loose.strip_prefix("rule.").or(is_bare_rule.then_some(&loose)) else {
            return self.explain_formula(name, depth);
        };
        let unknown = || {
            Diagnostic::new(Code::UnknownName, format!("no rule is called `{rule}`"))
                .suggest(rule, ruleset.rules.iter().map(|rule| rule.about.id.as_str()))
        };
        Ok(explain::rule(&self.evaluator(), *ruleset.rule_names.get(rule).ok_or_else(unknown)?, depth))
    }

    /// A formula, or an option by a name that means nothing else.
    fn explain_formula(&self, text: &str, depth: usize) -> Result<Explanation, Error> {
        let ruleset = self.character.ruleset;
        let evaluator = &self.evaluator();
        let error = match ruleset.formula_as_typed("value", text, &Type::Any) {
            Ok((formula, _)) if let Some(option) = formula.as_constant().and_then(Value::option) => {
                return Ok(explain_option::option(evaluator, option));
            }
            Ok((formula, _)) => return Ok(explain::formula(evaluator, &formula, &Frame::TOP, depth)),
            Err(error) => error,
        };
        let kinds: Vec<_> = ruleset.kind_ids().collect();
        if ruleset.options_named(&kinds, text).is_empty() {
            return Err(error);
        }
        let mut log = Log::default();
        let option = log.option(ruleset, &kinds, text, &Span::of_text("value", text));
        option.map(|option| explain_option::option(evaluator, option)).ok_or_else(|| Error(log.finish()))
    }

    /// The object that `rulesmith sheet --format json` prints.
    pub fn to_json(&self) -> Json {
        let ruleset = self.character.ruleset;
        let values = ruleset.value_ids().map(|id| (ruleset[id].about.id.clone(), ruleset.json(self.result(id, None))));
        let waived =
            self.character.waivers.iter().map(|waiver| (waiver.culprit.name(ruleset), waiver.reason.as_str().into()));
        let missing =
            self.open.iter().filter_map(|open| Some((open.path.text(ruleset), open.missing.as_deref()?.into())));
        let mut json = json!({
        "ruleset": ruleset.id,
                   "status": self.status.to_string(),
                   "choices": self.character.choices(),
                   "values": Json::Object(values.collect()),
                   "problems": self.problems.iter().map(Diagnostic::to_json).collect::<Vec<_>>(),
                   "open": self.open(),
                   "missing": Json::Object(missing.collect()),
                   "waived": Json::Object(waived.collect()),
        });
        if self.character.is_in_play() {
            self.add_play_to(&mut json);
        }
        json
    }
}
