//! Working out what the evaluator and the generator need to know ahead.

use super::{Log, Statics, checklist, dependencies::Input, graph::Graph, history, loops, order, sequels, supplies};
use crate::model::{
    Behaviour, Block, Chains, Check, ChoiceId, ChoiceSet, Circle, Derived, Effect, EffectId, Formula, Gate, Grant,
    Influence, Influences, Op, OptionId, Origin, Rulebook, Schedule, Slots, SupplyId, ValueSlots,
};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What the parts of a rulebook read. It is gathered first and written in afterwards, since the graph borrows them.
struct Reads {
    values: Vec<ChoiceSet>,
    spenders: Vec<ChoiceSet>,
    choices: Vec<ChoiceSet>,
    /// For each requirement, whether other options can help to meet it.
    requirements: Vec<bool>,
}

pub(super) fn plan(book: &mut Rulebook, log: &mut Log) -> Option<Schedule> {
    book.supplies = supplies::trace(book, log)?;
    history::mark(book, log);
    aim_effects(book);
    let graph = Graph::new(book, log)?;
    loops::check_rolls(&graph, log);

    let sequels = sequels::all(&graph);
    let order = order::of_choices(&graph, &sequels);
    let rounds = rounds(&graph);
    let feeders = feeders(book);
    let mut checks = checklist::checks(&graph, &order);
    let mut slots = slots(&graph, &rounds, &feeders);
    for check in &mut checks {
        check.slot = add_slot(&mut slots, Circle::NONE, &check.reads);
    }
    let gates: Vec<_> = book.grants.iter().map(|grant| gate(&graph, grant)).collect();
    let schedule = Schedule {
        checks,
        preferences: book.choice_ids().map(|id| graph.reads(book[id].rules.random.formulas())).collect(),
        inner_preferences: checklist::preferences_inside(&graph),
        asked: order::of_parameters(book),
        slots,
        circles: book.choice_and_parameter_ids().map(|id| graph.facts(Input::Choice(id, None)).circle).collect(),
        influences: book.values.iter().map(|value| influences(book, value)).collect(),
        roots: book.choice_ids().filter(|&id| book[id].takes).collect(),
        bringing: book.option_ids().map(|option| bringing(book, option, &gates, &rounds)).collect(),
        gates,
        first_fragile_round: book
            .grants
            .iter()
            .filter(|grant| is_fragile(&graph, grant))
            .map(|grant| gate(&graph, grant).round)
            .min(),
        order,
        rounds,
        feeders,
        sequels,
    };
    let reads = Reads::gather(&graph);
    reads.write_into(book, &schedule);
    order::fit_steps(&mut book.steps, &schedule.order);
    Some(schedule)
}

/// Notes the one member that each effect is for, so that no other member has to ask it.
fn aim_effects(book: &mut Rulebook) {
    for at in 0..book.effects.len() {
        let effect = &book.effects[at];
        let target = effect.target;
        let aim = book[target].kind().and_then(|_| Statics::new(book).inside(effect.owner).member_reached(effect));
        book.effects[at].aim = aim;
        book.values[target.index()].by_aim.push((aim, EffectId::new(at)));
    }
    for value in &mut book.values {
        value.by_aim.sort_unstable();
    }
}

impl Reads {
    fn gather(graph: &Graph<'_>) -> Self {
        let book = graph.statics.ruleset;
        let takers: ChoiceSet = book.choice_ids().filter(|&id| book[id].takes).collect();
        let requirements = book.all_behaviours().flat_map(|behaviour| &behaviour.requires);
        Self {
            values: book.value_ids().map(|id| graph.facts(Input::whole(book, id)).reads).collect(),
            spenders: book
                .values
                .iter()
                .map(|value| graph.reads(value.budget.as_ref().and(value.formula.parts().pop())))
                .collect(),
            choices: book.choices.iter().map(|choice| graph.reads(choice.rules.checking())).collect(),
            requirements: requirements.map(|requirement| graph.reads([&requirement.test]).meets(&takers)).collect(),
        }
    }

    fn write_into(self, book: &mut Rulebook, schedule: &Schedule) {
        for ((value, reads), spenders) in book.values.iter_mut().zip(self.values).zip(self.spenders) {
            value.reads = reads;
            if let Some(budget) = &mut value.budget {
                budget.spenders = spenders;
            }
        }
        for (choice, reads) in book.choices.iter_mut().zip(self.choices) {
            choice.reads = reads;
        }
        let behaviours = book
            .kinds
            .iter_mut()
            .map(|kind| &mut kind.behaviour)
            .chain(book.options.iter_mut().map(|option| &mut option.behaviour));
        for (requirement, reads_options) in
            behaviours.flat_map(|behaviour| &mut behaviour.requires).zip(self.requirements)
        {
            requirement.reads_options = reads_options;
        }
        for scheduled in &schedule.checks {
            if let Check::Rule(rule) = scheduled.check {
                book.rules[rule.index()].reads = scheduled.reads;
            }
        }
        for supply in &mut book.supplies.all {
            supply.rounds =
                supply.origins.iter().filter_map(|origin| schedule.rounds.get(origin)).max().map_or(0, |last| last + 1);
        }
    }
}

fn rounds(graph: &Graph<'_>) -> FxHashMap<Origin, usize> {
    let origins = graph.statics.ruleset.supplies.all.iter().flat_map(|supply| &supply.origins);
    origins
        .filter(|origin| !matches!(origin, Origin::Picked(_)))
        .map(|&origin| (origin, graph.facts(Input::Origin(origin)).round))
        .collect()
}

fn gate(graph: &Graph<'_>, grant: &Grant) -> Gate {
    let facts = grant.gate.map(|gate| graph.facts(Input::Origin(Origin::Gate(gate)))).unwrap_or_default();
    Gate { round: facts.round, circle: facts.circle, reads: facts.reads }
}

fn bringing(book: &Rulebook, option: OptionId, gates: &[Gate], rounds: &FxHashMap<Origin, usize>) -> Range<usize> {
    let grants = book.grants_of(option).filter(|&grant| book[grant].into.is_none());
    let defaults = book
        .parameters(option)
        .filter(|&choice| book[choice].takes)
        .filter_map(|choice| rounds.get(&Origin::Default(choice)).copied());
    let due = grants.map(|grant| gates[grant.index()].round).chain(defaults);
    due.map(|round| round..round + 1).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

/// Whether a grant can turn on some option being taken, other than by counting the takings of a class.
fn is_fragile<'r>(graph: &Graph<'r>, grant: &'r Grant) -> bool {
    let book = graph.statics.ruleset;
    let reads_options = |formula: &'r Formula| graph.reads([formula]).iter().any(|choice| book[choice].takes);
    let is_count = |formula: &Formula| matches!(formula.op, Op::TimesOf(..));
    let mut advances = book.owned_by(grant.owner).filter_map(|option| book.advances(option));
    grant.gate.is_some()
        && (grant.when.iter().chain([&grant.gives]).any(reads_options)
            || grant.options.iter().any(|option| book.removers.contains_key(option))
            || (grant.level.is_some() && advances.any(|own| !is_count(own) && reads_options(own))))
}

fn feeders(book: &Rulebook) -> Vec<ChoiceId> {
    let brings_more = |behaviour: &Behaviour| {
        !behaviour.grants.is_empty()
            || behaviour.parameters.iter().any(|&id| book[id].takes && book[id].rules.default.is_some())
    };
    let mut feeders = ChoiceSet::EMPTY;
    for option in book.option_ids() {
        let supply = &book.supplies[book.supplies.of_option[option.index()]];
        if supply.origins.len() > supply.kinds.len() || book.behaviours(option).into_iter().any(brings_more) {
            feeders = feeders.union(supply.roots.iter().copied().collect());
        }
    }
    feeders.iter().collect()
}

fn slots(graph: &Graph<'_>, rounds: &FxHashMap<Origin, usize>, feeders: &[ChoiceId]) -> Slots {
    let book = graph.statics.ruleset;
    let mut slots = Slots { dependents: vec![vec![]; book.top_level], ..Slots::default() };
    let mut inputs: Vec<_> = book.choice_ids().map(|id| Input::Choice(id, None)).collect();
    inputs.extend(book.supplies.of_kind.iter().copied().map(Input::Held));
    for id in book.value_ids() {
        let members = book[id].kind().map_or(0..0, |kind| book[kind].range.clone());
        slots.of_value.push(ValueSlots { whole: inputs.len(), members });
        inputs.push(Input::whole(book, id));
        inputs.extend(
            book[id]
                .kind()
                .into_iter()
                .flat_map(|kind| book[kind].options())
                .map(|member| Input::Value(id, Some(member))),
        );
    }
    slots.first_supply = inputs.len();
    inputs.extend((0..book.supplies.all.len()).map(|at| Input::Held(SupplyId(at))));
    slots.chains = chains(graph, &inputs);
    for input in inputs {
        let facts = graph.facts(input);
        add_slot(&mut slots, facts.circle, &facts.reads);
    }

    slots.first_count = slots.circles.len();
    for id in book.choice_ids() {
        add_slot(&mut slots, Circle::NONE, &graph.reads(&book[id].rules.count));
    }
    slots.rounds = vec![feeders.iter().copied().collect(); rounds.values().max().map_or(0, |last| last + 1)];
    for (&origin, &round) in rounds {
        for reads in &mut slots.rounds[round..] {
            *reads = reads.union(graph.facts(Input::Origin(origin)).reads);
        }
    }
    slots
}

/// `inputs` are by slot.
fn chains(graph: &Graph<'_>, inputs: &[Input]) -> Option<Chains> {
    let lengths: Vec<_> = inputs.iter().map(|&input| graph.chain_from(input)).collect();
    if lengths.iter().all(|&length| length <= Chains::SHORT) {
        return None;
    }
    let mut values: Vec<_> = inputs
        .iter()
        .filter_map(|&input| if let Input::Value(id, member) = input { Some((id, member)) } else { None })
        .collect();
    values.sort_by_key(|&(id, member)| graph.chain_from(Input::Value(id, member)));
    Some(Chains { lengths, shortest_first: values })
}

/// Makes room for a result that reads some choices, and gives its slot.
fn add_slot(slots: &mut Slots, circle: Circle, reads: &ChoiceSet) -> usize {
    let slot = slots.circles.len();
    slots.circles.push(circle);
    let block = Block::of(slot);
    for choice in reads.iter() {
        let blocks = &mut slots.dependents[choice.index()];
        match blocks.last_mut() {
            Some(last) if last.number == block.number => last.bits |= block.bits,
            _ => blocks.push(block),
        }
    }
    slot
}

fn influences(book: &Rulebook, value: &Derived) -> Influences {
    let influence = |effect: &Effect| {
        let member = Statics::new(book).inside(effect.owner).member_reached(effect);
        Some(Influence {
            supply: book.supplies.of_owner(effect.owner)?,
            member,
            is_situational: effect.situation.is_some(),
        })
    };
    let mut all: Vec<_> = value.effects.iter().filter_map(|&effect| influence(&book[effect])).collect();
    all.sort_unstable();
    all.dedup();
    let roots: ChoiceSet = all.iter().flat_map(|influence| &book.supplies[influence.supply].roots).copied().collect();
    Influences { roots: roots.iter().collect(), all }
}
