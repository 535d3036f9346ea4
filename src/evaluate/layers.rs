//! Finding the options that a character holds: picked, picked inside another, granted, or there by default.
//!
//! They come in layers. What each top-level choice picks depends on that decision alone. Grants and defaults follow in
//! rounds, and the formulas of one round read only what earlier rounds can bring.

use super::{Evaluator, Frame, Path, Spot, grants, holdings, keyed, reading, takings};
use crate::{
    diagnostic::Diagnostic,
    limits,
    model::{Block, ChoiceId, EffectId, GrantId, OptionId, Origin, Pick, Repetition, Value, ValueId},
};
use std::{borrow::Cow, ops::RangeInclusive};

#[derive(Clone, Debug)]
pub(crate) struct Holding {
    /// The option, with its answers.
    pub pick: Value,
    pub option: OptionId,
    /// The top-level choice that it comes from in the end.
    pub root: ChoiceId,
    /// The option that brought it.
    pub parent: Option<HoldingId>,
    pub how: How,
    /// For a granted option that leaves something to ask, where its parent keeps the answers.
    pub slot: Option<ChoiceId>,
    /// Whether it counts. One does not if a grant has given the same already, or while requirements are tried without it.
    pub counts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum How {
    /// As the answer to a choice, at its member and its entry as far as the choice has them.
    Picked(ChoiceId, Positions),
    Granted,
}

pub(super) type Positions = [Option<usize>; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HoldingId {
    pub layer: usize,
    pub at: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Layer {
    pub holdings: Vec<Holding>,
    /// Each effect of the holdings: its target, itself, and the position of its holding.
    pub effects: Vec<(ValueId, EffectId, usize)>,
    /// Each pick that takes the place of a grant, with the holding that would have granted it.
    pub wasted: Vec<(HoldingId, HoldingId)>,
    /// The gates that an open choice leaves undecided.
    pub undecided: Vec<GrantId>,
    /// The slots that are in force, each with the path to its owner, in the order of those paths.
    slots: Vec<(Path, ChoiceId)>,
    /// The levels that have been seen to, each with the option that has reached it.
    levels: Vec<(GrantId, OptionId)>,
    /// A bit for each option that it holds. Many options share a bit, so only an unset one says anything.
    signs: [u64; 8],
}

impl Layer {
    #[inline]
    fn sign(&self, option: OptionId) -> Block {
        Block::of(option.index() % (64 * self.signs.len()))
    }

    /// The slots that are in force in the option at a path.
    pub fn slots_of(&self, path: &Path) -> impl Iterator<Item = ChoiceId> {
        let first = self.slots.partition_point(|(owner, _)| owner < path);
        self.slots[first..].iter().take_while(move |(owner, _)| owner == path).map(|(_, slot)| *slot)
    }

    /// The holdings of one option, with their positions.
    #[inline]
    pub fn takings_of(&self, option: OptionId) -> impl Iterator<Item = (usize, &Holding)> {
        let Block { number, bits } = self.sign(option);
        let holdings = if self.signs[number] & bits == 0 { &[] } else { &self.holdings[..] };
        holdings.iter().enumerate().filter(move |(_, holding)| holding.option == option)
    }
}

impl Holding {
    pub fn choice(&self) -> Option<ChoiceId> {
        match self.how {
            How::Picked(choice, _) => Some(choice),
            How::Granted => None,
        }
    }
}

/// Which taking of an option a holding is, counted from 1, and how many there are.
#[derive(Clone, Copy)]
struct Taking {
    number: usize,
    of: usize,
}

/// A granted option with the answers that its owner keeps for it.
fn answered(evaluator: &Evaluator<'_>, owner: &Value, slot: ChoiceId) -> Value {
    let ruleset = evaluator.ruleset;
    let kept = super::Key::Parameter(slot).find(ruleset, owner);
    match ruleset.settled(slot).and_then(Value::option) {
        Some(option) if kept.is_unknown() => Pick::unknown(ruleset, option).into(),
        _ => kept.clone(),
    }
}

struct Builder<'a> {
    evaluator: &'a Evaluator<'a>,
    number: usize,
    layer: Layer,
    /// The layers that this one builds on, with their numbers. Empty ones are left out.
    earlier: Vec<(usize, &'a Layer)>,
}

pub(super) fn build(evaluator: &Evaluator<'_>, number: usize) -> Layer {
    let mut builder = Builder { evaluator, number, layer: Layer::default(), earlier: vec![] };
    match number.checked_sub(evaluator.ruleset.top_level) {
        None => builder.add_decision(ChoiceId::new(number)),
        Some(round) => builder.add_round(round),
    }
    evaluator.meter.count(builder.layer.holdings.len());
    builder.layer.slots.sort_unstable();
    builder.layer
}

/// Calls `visit` with each option in an answer, but for those that stand in `except` too.
fn each_pick(answer: &Value, except: &Value, positions: Positions, visit: &mut dyn FnMut(&Value, Positions)) {
    if answer.option().is_some() && except.is_none() {
        visit(answer, positions);
    }
    for at in 0..answer.parts() {
        let deeper = if positions[0].is_none() { [Some(at), None] } else { [positions[0], Some(at)] };
        each_pick(answer.part(at), except.part(at), deeper, visit);
    }
}

impl<'a> Builder<'a> {
    fn add_decision(&mut self, root: ChoiceId) {
        let decision = self.evaluator.decision(root);
        self.layer.holdings.reserve(decision.parts().max(1));
        self.add_picks(root, decision, &Value::None, root, None);
    }

    fn add_round(&mut self, round: usize) {
        let evaluator = self.evaluator;
        let ruleset = evaluator.ruleset;
        self.earlier = holdings::layers(evaluator, &ruleset.schedule.feeders, round)
            .filter(|(_, layer)| !layer.holdings.is_empty() || !layer.levels.is_empty())
            .collect();
        for &root in &ruleset.schedule.roots {
            if ruleset[root].rules.default.is_some() && self.round_of(Origin::Default(root)) == Some(round) {
                let decision = evaluator.decision(root);
                // While some picks are absent, formulas see a list without them, and its positions are not the decision's.
                let whole = (!evaluator.cache.absent.is_empty())
                    .then(|| reading::answer(evaluator, &Spot::top(evaluator, root)));
                let ordered = keyed::ordered(evaluator, &Spot::top(evaluator, root));
                let decision = ordered.as_ref().unwrap_or(decision);
                self.add_picks(root, whole.as_deref().unwrap_or_else(|| evaluator.choice(root)), decision, root, None);
            }
        }
        let bringing = |holding: &Holding| &ruleset.schedule.bringing[holding.option.index()];
        for &(layer, earlier) in &self.earlier.clone() {
            for (at, holding) in earlier.holdings.iter().enumerate() {
                if bringing(holding).contains(&round) {
                    self.add_brought(HoldingId { layer, at }, holding, round..=round);
                }
            }
        }
        let mut at = 0;
        while let Some(holding) = self.layer.holdings.get(at) {
            if !bringing(holding).is_empty() && bringing(holding).start <= round {
                self.add_brought(HoldingId { layer: self.number, at }, &holding.clone(), 0..=round);
            }
            at += 1;
        }
    }

    fn round_of(&self, origin: Origin) -> Option<usize> {
        self.evaluator.ruleset.schedule.rounds.get(&origin).copied()
    }

    /// The holdings of an option so far, this layer's among them.
    fn takings_of(&self, option: OptionId) -> impl Iterator<Item = (HoldingId, &Holding)> {
        let layers = self.earlier.iter().copied().chain([(self.number, &self.layer)]);
        layers.flat_map(move |(layer, own)| {
            own.takings_of(option).map(move |(at, holding)| (HoldingId { layer, at }, holding))
        })
    }

    fn holding(&self, id: HoldingId) -> &Holding {
        if id.layer == self.number { &self.layer.holdings[id.at] } else { holdings::get(self.evaluator, id) }
    }

    /// Adds the defaults and the grants of a holding, as far as their rounds are due.
    fn add_brought(&mut self, id: HoldingId, holding: &Holding, due: RangeInclusive<usize>) {
        let evaluator = self.evaluator;
        let ruleset = evaluator.ruleset;
        if !holding.counts {
            return;
        }
        for &(at, choice) in &ruleset.schedule.asked[holding.option.index()] {
            if ruleset[choice].takes && self.round_of(Origin::Default(choice)).is_some_and(|round| due.contains(&round))
            {
                let spot = Spot::inside(ruleset, &holding.pick, (at, choice), &Frame::TOP);
                let ordered = keyed::ordered(evaluator, &spot);
                self.add_picks(
                    choice,
                    &reading::answer(evaluator, &spot),
                    ordered.as_ref().unwrap_or(spot.given),
                    holding.root,
                    Some(id),
                );
            }
        }
        let mut taking = None;
        evaluator.meter.count(ruleset[holding.option].behaviour.grants.len() / 16);
        for grant in ruleset.grants_of(holding.option) {
            if ruleset[grant].into.is_some() || !due.contains(&ruleset.schedule.gates[grant.index()].round) {
                continue;
            }
            if let Some(level) = ruleset[grant].level {
                let taking = *taking.get_or_insert_with(|| self.taking(id, holding.option));
                if level.min(taking.of) != taking.number || !self.is_new_level(grant, holding.option) {
                    continue;
                }
            }
            self.add_grants(grant, id, holding);
        }
    }

    fn taking(&self, id: HoldingId, option: OptionId) -> Taking {
        let mut taking = Taking { number: 0, of: 0 };
        for (other, _) in self.takings_of(option) {
            taking.number += usize::from(other <= id);
            taking.of += 1;
        }
        self.evaluator.meter.count(taking.of / 8);
        taking
    }

    /// Notes that a level is seen to. An earlier taking may have done so, when it was the last that had been found.
    fn is_new_level(&mut self, grant: GrantId, option: OptionId) -> bool {
        let earlier = self.earlier.iter().map(|&(_, layer)| layer);
        let is_new = !earlier.chain([&self.layer]).any(|layer| layer.levels.contains(&(grant, option)));
        self.evaluator.meter.count(self.layer.levels.len() / 32);
        self.layer.levels.push((grant, option));
        is_new
    }

    /// Adds what one grant of a holding gives.
    fn add_grants(&mut self, id: GrantId, granter: HoldingId, holding: &Holding) {
        let evaluator = self.evaluator;
        let ruleset = evaluator.ruleset;
        let grant = &ruleset[id];
        let gate = &ruleset.schedule.gates[id.index()];
        let given = match grant.gives.as_constant() {
            Some(pick) if grant.gate.is_none() => Cow::Borrowed(std::slice::from_ref(pick)),
            _ => {
                let frame = Frame { circle: gate.circle, ..Frame::TOP.blaming(&gate.reads) };
                Cow::Owned(grants::given(evaluator, grant, &frame.inside(&holding.pick)))
            }
        };
        for pick in given.iter() {
            let Some(option) = pick.option() else {
                self.layer.undecided.extend(grant.gate);
                continue;
            };
            let slot = grant.slot(option);
            let kept = slot.map(|slot| answered(evaluator, &holding.pick, slot));
            self.add_grant(kept.as_ref().unwrap_or(pick), slot, holding.root, granter);
        }
    }

    fn add_picks(
        &mut self,
        choice: ChoiceId,
        answer: &Value,
        except: &Value,
        root: ChoiceId,
        parent: Option<HoldingId>,
    ) {
        each_pick(answer, except, [None; 2], &mut |pick, positions| {
            if !self.evaluator.ruleset[choice].is_traced {
                return self.add(pick, How::Picked(choice, positions), None, root, parent);
            }
            let owner = parent.map_or(&Value::None, |parent| &self.holding(parent).pick);
            let pick = takings::picked(pick, owner, (choice, &self.evaluator.ruleset[choice]), positions);
            self.add(&pick, How::Picked(choice, positions), None, root, parent)
        });
    }

    fn add_grant(&mut self, pick: &Value, slot: Option<ChoiceId>, root: ChoiceId, granter: HoldingId) {
        let mut above =
            std::iter::successors(Some(self.holding(granter)), |holding| Some(self.holding(holding.parent?)));
        if above.any(|holding| Some(holding.option) == pick.option()) {
            return;
        }
        let rival = if self.may_yet_differ(pick, slot) { None } else { self.in_the_way(pick) };
        match rival {
            None => self.add(
                &takings::granted(pick, &self.holding(granter).pick, slot),
                How::Granted,
                slot,
                root,
                Some(granter),
            ),
            Some(rival) if self.holding(rival).how != How::Granted => self.layer.wasted.push((rival, granter)),
            Some(_) => {}
        }
    }

    /// Whether it is up to the player to tell a granted option from another taking. Then the answers are asked and checked,
    /// and never make their own question go away. Two grants that need no answer are one, as long as none is given.
    fn may_yet_differ(&self, pick: &Value, slot: Option<ChoiceId>) -> bool {
        let ruleset = self.evaluator.ruleset;
        let (Some(settled), Some(option)) = (slot.and_then(|slot| ruleset.settled(slot)), pick.option()) else {
            return false;
        };
        let is_open =
            |&(at, choice): &(usize, ChoiceId)| ruleset.tells_apart(option, choice) && settled.answer(at).is_none();
        ruleset.repetition(option) == Repetition::Distinct
            && ruleset
                .parameters(option)
                .enumerate()
                .filter(is_open)
                .any(|(at, choice)| ruleset[choice].is_required() || pick.answer(at).is_there())
    }

    fn path(&self, holding: &Holding) -> Path {
        holdings::path_among(holding, &|id| self.holding(id))
    }

    /// Whether requirements are being tried without a holding, or without what brings it.
    fn is_absent(&self, holding: &Holding) -> bool {
        let absent = &self.evaluator.cache.absent;
        !absent.is_empty()
            && (holding.parent.is_some_and(|parent| !self.holding(parent).counts)
                || absent.iter().any(|(path, option)| *option == holding.option && *path == self.path(holding)))
    }

    /// The last holding that leaves no room for an option, if there is none.
    fn in_the_way(&self, pick: &Value) -> Option<HoldingId> {
        let option = pick.option()?;
        let mut alike = self.takings_of(option).filter(|(_, holding)| holding.counts);
        let rival = match self.evaluator.ruleset.repetition(option) {
            Repetition::UpTo(most) if most >= limits::PICKS => None,
            Repetition::UpTo(most) => alike.nth(most - 1),
            Repetition::Distinct => {
                let ruleset = self.evaluator.ruleset;
                let telling =
                    ruleset.parameters(option).enumerate().filter(|&(_, own)| ruleset.tells_apart(option, own));
                alike.find(|(_, holding)| telling.clone().all(|(at, _)| holding.pick.answer(at) == pick.answer(at)))
            }
        };
        rival.map(|(id, _)| id)
    }

    /// Adds a holding, and what is picked inside it.
    fn add(&mut self, pick: &Value, how: How, slot: Option<ChoiceId>, root: ChoiceId, parent: Option<HoldingId>) {
        let ruleset = self.evaluator.ruleset;
        let Some(option) = pick.option() else { return };
        let id = HoldingId { layer: self.number, at: self.layer.holdings.len() };
        if id.at >= limits::PICKS {
            self.evaluator.fault(
                Diagnostic::limit("options in one character", limits::PICKS).at(&ruleset[root].about.span),
                &Frame::TOP,
            );
            return;
        }
        let rival = if self.number < ruleset.top_level || how == How::Granted {
            None
        } else {
            self.in_the_way(pick).map(|rival| self.holding(rival))
        };
        let granter = rival.filter(|rival| rival.how == How::Granted).and_then(|rival| rival.parent);
        self.layer.wasted.extend(granter.map(|granter| (id, granter)));
        let mut holding = Holding { pick: pick.clone(), option, root, parent, how, slot, counts: granter.is_none() };
        holding.counts &= !self.is_absent(&holding);
        self.layer.holdings.push(holding);
        let sign = self.layer.sign(option);
        self.layer.signs[sign.number] |= sign.bits;
        if let (Some(slot), Some(parent)) = (slot, parent) {
            self.layer.slots.push((self.path(self.holding(parent)), slot));
        }
        for behaviour in ruleset.behaviours(option) {
            for &effect in &behaviour.effects {
                self.layer.effects.push((ruleset[effect].target, effect, id.at));
            }
        }
        for &(at, choice) in &ruleset.schedule.asked[option.index()] {
            if ruleset[choice].takes {
                self.add_picks(choice, pick.answer(at), &Value::None, root, Some(id));
            }
        }
    }
}
