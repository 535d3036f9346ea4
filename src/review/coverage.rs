//! Look-ups that a character who breaks no rule can fall outside of. Each warning comes with such a character.

use super::{
    prover::{Domain, Prover},
    pushes::{self, Push},
};
use crate::{
    compile::Statics,
    diagnostic::{Code, Diagnostic, Fault, Span},
    evaluate::{Frame, Wanted, checks, wording},
    limits,
    model::{Check, Choice, ChoiceSet, Each, Formula, Op, OptionId, Ruleset, Value},
    odds::units::{self, Variable},
};
use std::collections::BTreeSet;

/// A formula with a look-up in it, and the test that guards it.
#[derive(Clone, Copy)]
struct Lookup<'r> {
    when: Option<&'r Formula>,
    formula: &'r Formula,
    member: Option<OptionId>,
    /// The choice that it is the only dice of.
    dice_of: Option<&'r Choice>,
}

struct Survey<'a, 'r> {
    prover: &'a mut Prover<'r>,
    found: Vec<Diagnostic>,
    /// Settings that are known to break a rule, in words.
    refused: BTreeSet<String>,
    /// The formulas that have been warned of.
    reported: Vec<&'r Span>,
    /// The lists that each setting is tried with. With none, it is tried as it is.
    pushes: Vec<Push>,
}

/// Each formula that may hold a look-up, with the `each` around it.
fn formulas(ruleset: &Ruleset) -> Vec<(&Option<Each>, Lookup<'_>)> {
    let plain = |when, formula| Lookup { when, formula, member: None, dice_of: None };
    let mut all: Vec<_> =
        ruleset.values.iter().map(|value| (&value.each, plain(value.when.as_ref(), &value.formula))).collect();
    all.extend(ruleset.rules.iter().filter_map(|rule| Some((&rule.each, plain(rule.when.as_ref(), rule.formula()?)))));
    for choice in &ruleset.choices[..ruleset.top_level] {
        let rules = &choice.rules;
        let dice_of =
            (choice.is_required() && rules.arrange.is_none() && rules.random.from.is_none()).then_some(choice);
        let when = rules.when.as_ref().or(rules.member_when.as_ref());
        all.extend(rules.roll.iter().map(|roll| (&rules.each, Lookup { dice_of, ..plain(when, roll) })));
        all.extend(
            rules.default.iter().filter(|default| has_gaps(default)).map(|default| (&rules.each, plain(when, default))),
        );
        all.extend(rules.count.iter().map(|count| (&rules.each, plain(when, count))));
    }
    for section in ruleset.layout.sections.iter().filter(|section| section.members.filter.is_none()) {
        for item in section.items.iter().filter(|item| item.when.is_none() || section.when.is_none()) {
            all.extend(
                item.content.iter().map(|content| {
                    (&section.members.each, plain(item.when.as_ref().or(section.when.as_ref()), content))
                }),
            );
        }
    }
    all
}

fn has_gaps(formula: &Formula) -> bool {
    formula.contains(&|op| matches!(op, Op::Constant(Value::Table(table)) if table.has_gaps()))
}

fn lookups(ruleset: &Ruleset) -> Vec<Lookup<'_>> {
    const MOST_MEMBERS: usize = 50;
    let mut lookups = Vec::new();
    for (each, lookup) in formulas(ruleset) {
        if lookup.dice_of.is_none()
            && !lookup.formula.contains(&|op| matches!(op, Op::Index(target, _) if !matches!(target.op, Op::Choice(_))))
        {
            continue;
        }
        match each {
            None => lookups.push(lookup),
            Some(each) => {
                let members = each.kind.into_iter().flat_map(|kind| ruleset[kind].options()).take(MOST_MEMBERS);
                lookups.extend(members.map(|member| Lookup { member: Some(member), ..lookup }));
            }
        }
    }
    lookups
}

/// An optional choice is left out, as most characters leave it.
fn is_left_out(choice: &Choice) -> bool {
    (choice.optional || choice.is_many()) && choice.rules.when.is_none()
}

pub(super) fn warnings(prover: &mut Prover<'_>) -> Vec<Diagnostic> {
    let ruleset = prover.evaluator.ruleset;
    for id in ruleset.choice_ids().filter(|&id| is_left_out(&ruleset[id])) {
        prover.evaluator.decide(id, Value::None);
    }
    let mut survey = Survey { prover, found: vec![], refused: BTreeSet::new(), reported: vec![], pushes: vec![] };
    let lookups = lookups(ruleset);
    let meter = survey.prover.evaluator.meter.clone();
    let end = meter.steps() + limits::STEPS;
    for lookup in lookups.iter().take_while(|_| meter.steps() <= end) {
        survey.examine(lookup);
    }
    // Lists take longer to go through, so they get the time that is left.
    for lookup in lookups.iter().take_while(|_| meter.steps() <= end) {
        survey.pushes = pushes::all(ruleset, lookup.formula);
        meter.count(ruleset.options.len() + ruleset.values.len());
        if !survey.pushes.is_empty() {
            survey.examine(lookup);
        }
    }
    survey.found
}

impl<'r> Survey<'_, 'r> {
    fn examine(&mut self, lookup: &Lookup<'r>) {
        // One costly formula must not use up the time of all the others.
        self.prover.evaluator.meter.allow(limits::STEPS / 10);
        if self.reported.contains(&&lookup.formula.span) {
            return;
        }
        let Some(domains) = self.domains(lookup) else { return };
        let before = self.found.len();
        self.visit(lookup, &domains, &domains.iter().map(|((id, _), _)| *id).collect());
        if self.found.len() > before && lookup.dice_of.is_none() {
            self.reported.push(&lookup.formula.span);
        }
    }

    /// What to go through for a look-up, unless that is too much.
    fn domains(&self, lookup: &Lookup<'r>) -> Option<Vec<Domain>> {
        const MOST_SETTINGS: usize = 20_000;
        let evaluator = &self.prover.evaluator;
        let ruleset = evaluator.ruleset;
        let mut read = units::variables(
            Statics { member: lookup.member, ..Statics::new(ruleset) },
            lookup
                .when
                .into_iter()
                .chain([lookup.formula])
                .chain(lookup.dice_of.and_then(|choice| choice.rules.rows.as_ref())),
        );
        evaluator.meter.count(10 * read.len());
        read.retain(|&(id, _)| {
            !is_left_out(&ruleset[id]) && evaluator.holds(ruleset[id].rules.when.as_ref(), &Frame::TOP) != Some(false)
        });
        read.sort_by_key(|&(id, _)| ruleset[id].kinds().is_empty());
        let most = |variable| match self.prover.ends(variable) {
            Some((_, high)) if high.is_finite() => 121,
            Some(_) => 40,
            None => limits::COMBINATIONS,
        };
        let domains: Vec<_> = read
            .into_iter()
            .filter_map(|variable| Some((variable, self.prover.answers(variable, most(variable))?)))
            .collect();
        let settings = domains.iter().try_fold(1_usize, |count, (_, answers)| count.checked_mul(answers.len()))?;
        (settings <= MOST_SETTINGS).then_some(domains)
    }

    /// Goes through the settings of the variables, leaving out those that a rule already refuses.
    fn visit(&mut self, lookup: &Lookup<'r>, domains: &[Domain], set: &ChoiceSet) {
        let Some(((variable, answers), rest)) = domains.split_first() else { return self.try_setting(lookup, set) };
        let before = self.prover.evaluator.decision(variable.0).clone();
        for answer in answers {
            units::assign(&mut self.prover.evaluator, *variable, answer.clone());
            if !self.prover.evaluator.meter.is_exhausted() && (rest.is_empty() || !self.is_refused(Some(*variable))) {
                self.visit(lookup, rest, set);
            }
        }
        self.prover.evaluator.decide(variable.0, before);
    }

    fn try_setting(&mut self, lookup: &Lookup<'r>, set: &ChoiceSet) {
        if self.pushes.is_empty() {
            return self.try_lookup(lookup, set);
        }
        for at in 0..self.pushes.len() {
            let evaluator = &mut self.prover.evaluator;
            if evaluator.meter.is_exhausted() {
                return;
            }
            let choice = self.pushes[at].choice;
            let Some(decision) = self.pushes[at].decision(evaluator) else { continue };
            let before = evaluator.decision(choice).clone();
            evaluator.decide(choice, decision);
            self.try_lookup(lookup, &set.with(choice));
            self.prover.evaluator.decide(choice, before);
        }
    }

    fn is_refused(&self, reading: Option<Variable>) -> bool {
        let mut units =
            self.prover.units.iter().filter(|unit| reading.is_none_or(|variable| unit.variables.contains(&variable)));
        units.any(|unit| unit.passes(&self.prover.evaluator) == Some(false))
    }

    /// Whether the choices in hand break no rule, with some setting of the picks that are tied to them.
    fn could_be_legal(&mut self, set: &ChoiceSet) -> bool {
        let evaluator = &self.prover.evaluator;
        let ruleset = evaluator.ruleset;
        if self.is_refused(None)
            || set.iter().any(|choice| checks::findings(evaluator, Check::Choice(choice), Wanted::First).failed > 0)
        {
            return false;
        }
        if !self.pushes.is_empty() && checks::findings(evaluator, Check::Requirements, Wanted::First).failed > 0 {
            return false;
        }
        let is_legal = self.prover.groups.clone().into_iter().all(|mut group| {
            group.retain(|&choice| !set.contains(choice));
            let passes = units::combinations(ruleset, &group).unwrap_or_default().iter().any(|options| {
                self.prover.pick(&group, options);
                !self.is_refused(None)
            });
            self.prover.pick(&group, &[]);
            passes
        });
        is_legal && !self.prover.evaluator.meter.is_exhausted()
    }

    fn try_lookup(&mut self, lookup: &Lookup<'r>, set: &ChoiceSet) {
        let Some(fault) = self.fault(lookup, set) else { return };
        let most = if lookup.dice_of.is_some_and(|choice| choice.rules.rows.is_none()) { 10 } else { 1 };
        let repeats =
            self.found.iter().filter(|known| known.labels().iter().any(|label| Some(&label.span) == fault.span()));
        let circumstances = wording::circumstances(&self.prover.evaluator, set);
        if repeats.count() >= most || self.refused.contains(&circumstances) {
            return;
        }
        if self.could_be_legal(set) {
            let message = format!("{}, which a legal character can need: {circumstances}", fault.message());
            self.found.push(fault.recoded(Code::UncoveredLookup).reworded(message).warning().own_files_first());
        } else {
            self.refused.insert(circumstances);
        }
    }

    /// How a look-up fails for the choices in hand, if it does.
    fn fault(&self, lookup: &Lookup<'_>, set: &ChoiceSet) -> Option<Fault> {
        let evaluator = &self.prover.evaluator;
        let member = lookup.member.map_or(Value::None, Value::from);
        let frame = Frame::TOP.at(&member, 0);
        if !evaluator.meter.spend(lookup.formula.cost(), &lookup.formula.span)
            || evaluator.holds(lookup.when, &frame) != Some(true)
        {
            return None;
        }
        let choice = match evaluator.checked(lookup.formula, &frame) {
            Err(fault) => return (fault.kind() == Code::FailedLookup).then_some(fault),
            Ok(Value::None) => lookup.dice_of?,
            Ok(dice) => {
                // Fixed dice on a fixed table are checked on loading.
                let is_fixed = |rows: &Formula| rows.as_constant().is_some() && lookup.formula.as_constant().is_some();
                let rows = lookup.dice_of?.rules.rows.as_ref().filter(|rows| !is_fixed(rows))?;
                let Value::Table(table) = evaluator.evaluate(rows, &frame) else { return None };
                return table.missed_by(&dice.dice()?, &lookup.formula.span, &mut evaluator.meter.work.borrow_mut());
            }
        };
        if matches!(evaluator.given(choice.rules.range.as_ref(), &frame), Value::Range(range) if range.size() < u32::MAX as usize)
        {
            return None;
        }
        let ruleset = evaluator.ruleset;
        let options: Vec<_> = set.iter().filter_map(|id| evaluator.decision(id).option()).collect();
        let pairings =
            options.iter().flat_map(|&option| &ruleset[option].entries).filter(|(_, key, _)| options.contains(key));
        let places = pairings.map(|(.., span)| span).chain(options.iter().map(|&option| &ruleset[option].about.span));
        let fault = Diagnostic::new(Code::FailedLookup, format!("there are no dice for `{}`", choice.about.id))
            .label(&lookup.formula.span, "this is `none`")
            .label_if(places.min_by_key(|span| span.source.path.is_none()), "this makes such a character possible");
        let help = match wording::missing_entry(evaluator, lookup.formula, &frame) {
            Some(lack) => format!("{lack}; add one, or stop permitting the combination"),
            None => "add the missing entry, or stop permitting the combination".into(),
        };
        Some(fault.help(help))
    }
}
