//! Warnings of options, and of permitted combinations, that no character can have.

use super::prover::{Proof, Prover, any_taking};
use crate::{
    diagnostic::{Code, Diagnostic, Span, words},
    evaluate::Culprit,
    limits,
    model::{Access, ChoiceId, ChoiceSet, KindId, Op, Operation, OptionId, Owner, Ruleset},
    odds::units::{self, Unit},
};
use std::collections::{BTreeMap, BTreeSet};

/// One setting of a group of picks that no character can have.
struct Dead {
    options: Vec<OptionId>,
    /// Whether no check refuses it outright, so that the author presumably meant it to be possible.
    is_permitted: bool,
    proof: Proof,
}

/// An option that some choices cannot take.
struct Lost {
    choices: ChoiceSet,
    /// For when those are all its choices.
    warning: Diagnostic,
}

pub(super) fn warnings(prover: &mut Prover<'_>) -> Vec<Diagnostic> {
    let ruleset = prover.evaluator.ruleset;
    let mut found = Vec::new();
    let mut lost: BTreeMap<OptionId, Lost> = BTreeMap::new();
    for group in prover.groups.clone() {
        let Some(Tried { mut dead, alive }) = try_group(prover, &group) else { continue };
        // Permitted combinations come first, since theirs is the more telling reason.
        dead.sort_by_key(|dead| !dead.is_permitted);
        for Dead { options, is_permitted, proof } in dead {
            let mut is_explained = false;
            for (&choice, &option) in
                group.iter().zip(&options).filter(|&(&choice, &option)| !alive.contains(&(choice, option)))
            {
                let first =
                    || Lost { choices: ChoiceSet::EMPTY, warning: warning(ruleset, &[option], &options, &proof) };
                lost.entry(option).or_insert_with(first).choices.insert(choice);
                is_explained = true;
            }
            let is_only_way = |(&choice, &option): (&ChoiceId, &OptionId)| {
                comes_only_from(ruleset, option, &ChoiceSet::EMPTY.with(choice))
            };
            if is_permitted && !is_explained && group.iter().zip(&options).all(is_only_way) {
                found.push(warning(ruleset, &options, &options, &proof));
            }
        }
    }
    lost.retain(|&option, lost| comes_only_from(ruleset, option, &lost.choices));
    found.extend(unmeetable(prover, &|option| lost.contains_key(&option)));
    found.extend(lost.into_values().map(|lost| lost.warning));
    found
}

fn is_granted(ruleset: &Ruleset, option: OptionId) -> bool {
    ruleset.supplies[ruleset.supplies.of_option[option.index()]].origins.iter().any(|origin| origin.is_grant())
}

fn comes_only_from(ruleset: &Ruleset, option: OptionId, choices: &ChoiceSet) -> bool {
    let is_among = |&taker: &ChoiceId| taker.index() < ruleset.top_level && choices.contains(taker);
    !is_granted(ruleset, option) && ruleset.supplies.takers[ruleset[option].kind.index()].iter().all(is_among)
}

/// What became of the settings of a group.
struct Tried {
    /// The settings that are proved impossible.
    dead: Vec<Dead>,
    /// The picks of the others.
    alive: BTreeSet<(ChoiceId, OptionId)>,
}

fn try_group(prover: &mut Prover<'_>, group: &[ChoiceId]) -> Option<Tried> {
    let ruleset = prover.evaluator.ruleset;
    let units = prover.units.clone();
    let units: Vec<_> = units.iter().collect();
    let mut dead = Vec::new();
    let mut alive = BTreeSet::new();
    for options in units::combinations(ruleset, group)? {
        if prover.evaluator.meter.is_exhausted() {
            break;
        }
        prover.pick(group, &options);
        let refusal = prover.refusal(&units);
        let is_permitted = refusal.is_none();
        match refusal.or_else(|| prover.refute(group, &[Unit::of_requirements(ruleset, options.iter().copied())])) {
            Some(proof) => dead.push(Dead { options, is_permitted, proof }),
            None => alive.extend(group.iter().copied().zip(options)),
        }
    }
    prover.pick(group, &[]);
    (!prover.evaluator.meter.is_exhausted()).then_some(Tried { dead, alive })
}

/// Options whose requirements no character can meet.
fn unmeetable(prover: &mut Prover<'_>, is_reported: &dyn Fn(OptionId) -> bool) -> Vec<Diagnostic> {
    let ruleset = prover.evaluator.ruleset;
    let demanding = ruleset.option_ids().filter(|&option| {
        ruleset.requirements(option).next().is_some() && !is_granted(ruleset, option) && !is_reported(option)
    });
    let mut found = Vec::new();
    for option in demanding.take(limits::COMBINATIONS) {
        let own: Vec<_> = ruleset
            .requirements(option)
            .map(|own| Unit::of_requirement(ruleset, any_taking(ruleset, option), &own.test))
            .filter(|unit| !changes_with_time(ruleset, unit))
            .collect();
        let proof = prover.refute(&[], &own);
        if prover.evaluator.meter.is_exhausted() {
            break;
        }
        let circle =
            || needs_itself(ruleset, option).then(|| Proof { blamed: [Culprit::Option(option)].into(), member: None });
        found.extend(proof.or_else(circle).map(|proof| warning(ruleset, &[option], &[], &proof)));
    }
    found
}

/// Whether a requirement may have held before an entry of a list in order, though it fails in every finished character.
fn changes_with_time(ruleset: &Ruleset, requirement: &Unit<'_>) -> bool {
    ruleset.schedule.sequels.iter().any(|(&list, sequels)| {
        let changing = sequels.later.union(sequels.shortened).with(list);
        requirement.variables.iter().any(|&(choice, _)| changing.contains(choice))
    })
}

/// Whether an option's plain `has(...)` requirements lead back to it, with no grant to break the circle.
fn needs_itself(ruleset: &Ruleset, option: OptionId) -> bool {
    const FURTHEST: usize = 100;
    let mut waiting: Vec<_> = ruleset.requirements(option).map(|own| &own.test).collect();
    let mut seen = BTreeSet::new();
    while seen.len() < FURTHEST
        && let Some(test) = waiting.pop()
    {
        match &test.op {
            Op::And(a, b) => waiting.extend([&**a, &**b]),
            Op::Times(needed, _, true) if *needed == option => return true,
            Op::Times(needed, _, true) if !is_granted(ruleset, *needed) && seen.insert(*needed) => {
                waiting.extend(ruleset.requirements(*needed).map(|own| &own.test))
            }
            _ => {}
        }
    }
    false
}

/// `picked` are all the options of the setting that was refuted, whose figures the rules read.
fn warning(ruleset: &Ruleset, options: &[OptionId], picked: &[OptionId], proof: &Proof) -> Diagnostic {
    const MOST_LABELS: usize = 6;
    let name = options.iter().map(|&option| ruleset[option].about.name.as_str()).collect::<Vec<_>>().join(" ");
    let reasons = proof.blamed.iter().map(|&culprit| match culprit {
        Culprit::Option(option) if options.contains(&option) => "its own requirements".into(),
        Culprit::Value(id) if ruleset[id].budget.is_none() => {
            format!("to have one result set for `{}`", ruleset[id].about.id)
        }
        Culprit::Option(_) | Culprit::Value(_) | Culprit::Rule(_) | Culprit::Choice(_) => {
            format!("`{}`", culprit.name(ruleset))
        }
    });
    let message = format!("no character can be {name}: every one fails {}", words::series(reasons, "or"));
    let mut places = figures_read(ruleset, picked, proof);
    let mut removals: Vec<_> = ruleset
        .removed
        .iter()
        .filter(|(path, _)| options.iter().any(|&option| path.ends_with(&format!(".{}", ruleset[option].about.id))))
        .collect();
    removals.sort_by_key(|(path, _)| *path);
    places.extend(removals.into_iter().map(|(path, span)| (span, format!("`{path}` is removed here"))));
    for &culprit in &proof.blamed {
        match culprit {
            Culprit::Option(option) if ruleset.requirements(option).next().is_some() => {
                places.extend(ruleset.requirements(option).map(|own| (&own.test.span, "it requires this".into())))
            }
            Culprit::Value(id) if ruleset[id].budget.is_none() => {
                let setters = ruleset[id].effects.iter().map(|&effect| &ruleset[effect]).filter(|effect| {
let is_another_option = matches!(effect.owner, Owner::Option(owner) if !options.contains(&owner) && !picked.contains(&owner));
effect.operation == Operation::Set && !is_another_option
});
                places.extend(setters.map(|effect| (&effect.amount.span, "this sets it".into())));
            }
            Culprit::Option(_) | Culprit::Value(_) | Culprit::Rule(_) | Culprit::Choice(_) => {
                places.push((culprit.span(ruleset), format!("the rule `{}`", culprit.name(ruleset))))
            }
        }
    }
    places.sort_by_key(|(span, _)| span.source.path.is_none());
    let warning =
        Diagnostic::new(Code::Impossible, message).warning().help("loosen one of these figures, or stop offering it");
    places.into_iter().take(MOST_LABELS).fold(warning, |warning, (span, text)| warning.label(span, text))
}

/// Where the fields of some options that the refusing rules read are written.
fn figures_read<'r>(ruleset: &'r Ruleset, options: &[OptionId], proof: &Proof) -> Vec<(&'r Span, String)> {
    let mut figures = Vec::new();
    for culprit in &proof.blamed {
        let Culprit::Rule(rule) = *culprit else { continue };
        let Some(test) = ruleset[rule].formula() else { continue };
        for option in options.iter().map(|&option| &ruleset[option]) {
            for (at, figure) in option.fields.iter().enumerate() {
                let is_this = |(kind, access): &(KindId, Access)| {
                    *kind == option.kind && matches!(access, Access::Field(field) if *field == at)
                };
                if !test.contains(&|op| matches!(op, Op::Field(_, accesses) if accesses.iter().any(is_this))) {
                    continue;
                }
                let entry = option.entries.iter().find(|(field, key, _)| *field == at && Some(*key) == proof.member);
                let place = entry.map(|(.., span)| span).or(figure.as_ref().map(|figure| &figure.span));
                let field = &ruleset[option.kind].fields[at].about.name;
                let member = entry.map_or(String::new(), |(_, member, _)| format!(", {}", ruleset[*member].about.name));
                let label = format!("{}: {field}{member}", option.about.name);
                figures.extend(place.map(|span| (span, label)));
            }
        }
    }
    figures
}
