//! Checking that no option is taken too often.

use super::{
    Culprit, Evaluator, Findings, Frame, Spot, holdings,
    layers::{Holding, HoldingId, How},
    reading,
};
use crate::{
    diagnostic::{Code, Diagnostic, words},
    model::{ChoiceId, OptionId, Repetition, Ruleset},
};

/// Checks what comes from one top-level choice.
pub(super) fn check(evaluator: &Evaluator<'_>, root: ChoiceId, findings: &mut Findings) {
    let ruleset = evaluator.ruleset;
    let rounds =
        ruleset.supplies.all.iter().filter(|supply| supply.roots.contains(&root)).map(|supply| supply.rounds).max();
    for (id, holding) in holdings::within(evaluator, &[root], rounds.unwrap_or(0)) {
        let is_skipped = match holding.how {
            How::Picked(choice, [position, _]) => position.is_some_and(|at| findings.skips(choice, at)),
            How::Granted => !is_players(evaluator, holding),
        };
        if holding.root != root || is_skipped || !is_one_too_many(evaluator, id, holding) {
            continue;
        }
        findings.report(evaluator, Culprit::Option(holding.option), || {
            let own = &ruleset[holding.option].about;
            let message = match ruleset.repetition(holding.option) {
                Repetition::Distinct if let Some(ids) = telling_choices(ruleset, holding.option) => {
                    format!("{} can only be taken once with the same {ids}", own.name)
                }
                Repetition::Distinct => format!("{} can only be taken once", ruleset.show(&holding.pick)),
                Repetition::UpTo(1) => format!("{} can only be taken once", own.name),
                Repetition::UpTo(most) => format!("{} can only be taken {most} times", own.name),
            };
            let error = Diagnostic::new(Code::BadChoice, message).label(&own.span, "it is defined here");
            (
                error.help("remove this one; or in the rules, let it be taken again with `repeat`"),
                vec![holdings::path_of(evaluator, holding)],
            )
        });
        if findings.is_done() {
            return;
        }
    }
}

/// Whether the player decides if a holding repeats another: by picking it, or by answering its choices.
fn is_players(evaluator: &Evaluator<'_>, holding: &Holding) -> bool {
    let ruleset = evaluator.ruleset;
    let is_answered = |slot| ruleset.settled(slot) != Some(&holding.pick);
    holding.how != How::Granted
        || (holding.slot.is_some_and(is_answered) && ruleset.repetition(holding.option) == Repetition::Distinct)
}

/// Only the first pick past the limit is. An option that does nothing by being taken may be picked once in each choice.
fn is_one_too_many(evaluator: &Evaluator<'_>, id: HoldingId, holding: &Holding) -> bool {
    let ruleset = evaluator.ruleset;
    let repetition = ruleset.repetition(holding.option);
    if repetition.is_unlimited() {
        return false;
    }
    let acts = ruleset.behaviours(holding.option).iter().any(|does| {
        !(does.effects.is_empty() && does.grants.is_empty() && does.removes.is_empty() && does.parameters.is_empty())
    });
    let supply = &ruleset.supplies[ruleset.supplies.of_option[holding.option.index()]];
    let mut rivals = 0;
    for (number, layer) in
        holdings::layers(evaluator, &supply.roots, supply.rounds).take_while(|(number, _)| *number <= id.layer)
    {
        evaluator.meter.count(layer.holdings.len() / 64);
        let earlier = layer.takings_of(holding.option).take_while(|&(at, _)| HoldingId { layer: number, at } < id);
        for other in earlier.map(|(_, other)| other).filter(|other| is_players(evaluator, other)) {
            let is_in_reach = acts || (other.choice(), other.parent) == (holding.choice(), holding.parent);
            rivals += usize::from(
                is_in_reach && (repetition != Repetition::Distinct || same_answers(evaluator, holding, other)),
            );
        }
    }
    match repetition {
        Repetition::UpTo(most) => rivals == most,
        Repetition::Distinct => rivals == 1,
    }
}

/// The choices that tell an option's takings apart, in words, unless they all do.
fn telling_choices(ruleset: &Ruleset, option: OptionId) -> Option<String> {
    let (telling, others): (Vec<_>, Vec<_>) =
        ruleset.parameters(option).partition(|&own| ruleset.tells_apart(option, own));
    (!others.is_empty()).then(|| words::quoted(telling.iter().map(|&own| &ruleset[own].about.id), "and"))
}

fn same_answers(evaluator: &Evaluator<'_>, a: &Holding, b: &Holding) -> bool {
    let ruleset = evaluator.ruleset;
    evaluator.meter.count(1);
    ruleset.schedule.asked[a.option.index()].iter().filter(|own| ruleset.tells_apart(a.option, own.1)).all(|&own| {
        let [a, b] =
            [a, b].map(|holding| reading::answer(evaluator, &Spot::inside(ruleset, &holding.pick, own, &Frame::TOP)));
        a.equals(&b) == Some(true)
    })
}

/// Warns of each pick of what the character would be granted anyway.
pub(super) fn check_wasted(evaluator: &Evaluator<'_>, findings: &mut Findings) {
    let ruleset = evaluator.ruleset;
    for &(pick, granter) in
        holdings::layers(evaluator, &[], ruleset.schedule.slots.rounds.len()).flat_map(|(_, layer)| &layer.wasted)
    {
        let [pick, granter] = [pick, granter].map(|id| holdings::get(evaluator, id));
        findings.report(evaluator, Culprit::Option(pick.option), || {
            let own = &ruleset[granter.option].about;
            let warning = Diagnostic::new(
                Code::AlreadyGranted,
                format!("{} comes with {} already, so picking it adds nothing", ruleset.show(&pick.pick), own.name),
            );
            (
                warning.warning().label(&own.span, "this grants it").help("pick something else"),
                vec![holdings::path_of(evaluator, pick)],
            )
        });
    }
}
