//! Listing everything that a character can fail, with the choices that each check reads.

use super::{dependencies::Input, graph::Graph};
use crate::{
    diagnostic::Severity,
    model::{
        Behaviour, Check, ChoiceId, ChoiceSet, Derived, Gravity, Operation, OptionId, Rule, Rulebook, Scheduled, Shape,
        SupplyId, Test,
    },
};

/// In the order of the last choice that each reads.
pub(super) fn checks(graph: &Graph<'_>, order: &[ChoiceId]) -> Vec<Scheduled> {
    let book = graph.statics.ruleset;
    let mut turn = vec![0; order.len()];
    for (at, choice) in order.iter().enumerate() {
        turn[choice.index()] = at;
    }
    let inside = reads_inside(graph);
    let mut checks = Vec::new();
    let mut add = |check, gravity, reads| checks.push(Scheduled { check, gravity, reads, slot: 0 });

    for id in book.choice_ids().filter(|&id| book[id].is_constrained() || book.has_choices_inside(id)) {
        add(
            Check::Choice(id),
            Gravity::Illegal,
            graph.reads(book[id].rules.checking()).union(inside[id.index()]).with(id),
        );
    }
    for id in book.rule_ids() {
        add(Check::Rule(id), gravity(&book[id]), rule_reads(graph, &book[id]));
    }
    for id in book.value_ids() {
        let reads = graph.facts(Input::whole(book, id)).reads;
        if let Some(budget) = &book[id].budget {
            add(Check::Budget(id), Gravity::Illegal, reads);
            if budget.warns_if_unspent {
                add(Check::Unspent(id), Gravity::Warning, reads);
            }
        }
        if is_contested(book, &book[id]) {
            add(Check::Agreement(id), Gravity::Illegal, reads);
        }
    }
    let limited = limited_supplies(book);
    for id in book.choice_ids() {
        if let Some(reads) = rivals(graph, id, &limited) {
            add(Check::Repeats(id), Gravity::Illegal, reads.union(inside[id.index()]));
        }
    }
    let wasted = waste_reads(graph);
    if !wasted.is_empty() {
        add(Check::Wasted, Gravity::Avoided, wasted);
    }
    let required = requirement_reads(graph);
    if !required.is_empty() {
        add(Check::Requirements, Gravity::Illegal, required);
    }

    checks.sort_by_cached_key(|check| check.reads.iter().map(|choice| turn[choice.index()]).max());
    checks
}

/// For each supply, whether it has an option that can be taken only so often.
fn limited_supplies(book: &Rulebook) -> Vec<bool> {
    let mut limited = vec![false; book.supplies.all.len()];
    for option in book.option_ids() {
        limited[book.supplies.of_option[option.index()].0] |= !book.repetition(option).is_unlimited();
    }
    limited
}

/// The choices that decide whether an option is held.
fn holding_reads(graph: &Graph<'_>, option: OptionId) -> ChoiceSet {
    graph.facts(Input::Held(graph.statics.ruleset.supplies.of_option[option.index()])).reads
}

/// A pick can be wasted on an option that is granted as well.
fn waste_reads(graph: &Graph<'_>) -> ChoiceSet {
    let book = graph.statics.ruleset;
    let granted = book.grants.iter().filter(|grant| grant.into.is_none()).flat_map(|grant| &grant.options);
    let can_be_picked = |&option: &OptionId| !book.supplies.takers[book[option].kind.index()].is_empty();
    granted.copied().filter(can_be_picked).map(|option| holding_reads(graph, option)).sum()
}

fn requirement_reads(graph: &Graph<'_>) -> ChoiceSet {
    let book = graph.statics.ruleset;
    let demanding = book.option_ids().filter(|&option| book.requirements(option).next().is_some());
    let tests = book.all_behaviours().flat_map(|behaviour| &behaviour.requires).map(|requirement| &requirement.test);
    graph.reads(tests).union(demanding.map(|option| holding_reads(graph, option)).sum())
}

fn gravity(rule: &Rule) -> Gravity {
    match (rule.severity == Severity::Error, rule.reroll) {
        (true, _) => Gravity::Illegal,
        (false, true) => Gravity::Avoided,
        (false, false) => Gravity::Warning,
    }
}

fn rule_reads<'r>(graph: &Graph<'r>, rule: &'r Rule) -> ChoiceSet {
    let book = graph.statics.ruleset;
    let tested = match &rule.test {
        Test::Formula(test) => graph.reads([test]),
        Test::LookAhead(varied, rules) => {
            let reads: ChoiceSet = rules.iter().map(|&rule| rule_reads(graph, &book[rule])).sum();
            reads.without(varied.iter().copied().collect())
        }
    };
    tested.union(graph.reads(rule.each.iter().map(|each| &each.source).chain(&rule.when)))
}

/// For each top-level choice, what the choices inside its options read.
fn reads_inside(graph: &Graph<'_>) -> Vec<ChoiceSet> {
    let book = graph.statics.ruleset;
    gather_inside(book, |behaviour| {
        let granted = behaviour.slots.iter().filter_map(|&slot| book.settled(slot)?.option());
        let gates = granted.map(|option| graph.facts(Input::Held(book.supplies.of_option[option.index()])).reads);
        behaviour.parameters.iter().map(|&choice| graph.reads(book[choice].rules.checking())).chain(gates).sum()
    })
}

/// For each top-level choice, what the `random` formulas of the choices inside its options read.
pub(super) fn preferences_inside(graph: &Graph<'_>) -> Vec<ChoiceSet> {
    let book = graph.statics.ruleset;
    gather_inside(book, |behaviour| {
        behaviour.parameters.iter().map(|&choice| graph.reads(book[choice].rules.random.formulas())).sum()
    })
}

/// For each top-level choice, the union of `own` over all that it can bring.
fn gather_inside(book: &Rulebook, own: impl Fn(&Behaviour) -> ChoiceSet) -> Vec<ChoiceSet> {
    let shared: Vec<_> = book.kinds.iter().map(|kind| own(&kind.behaviour)).collect();
    let mut by_supply = vec![ChoiceSet::EMPTY; book.supplies.all.len()];
    for (option, supply) in book.options.iter().zip(&book.supplies.of_option) {
        by_supply[supply.0] = by_supply[supply.0].union(shared[option.kind.index()]).union(own(&option.behaviour));
    }
    let mut inside = vec![ChoiceSet::EMPTY; book.top_level];
    for (supply, reads) in book.supplies.all.iter().zip(by_supply) {
        for root in &supply.roots {
            inside[root.index()] = inside[root.index()].union(reads);
        }
    }
    inside
}

/// The choices that can bring an option which this one can, unless none can be taken too often.
/// `limited` says of each supply whether any of its options has a limit.
fn rivals(graph: &Graph<'_>, id: ChoiceId, limited: &[bool]) -> Option<ChoiceSet> {
    let book = graph.statics.ruleset;
    let mut reads = None;
    for (at, supply) in book.supplies.all.iter().enumerate() {
        let has_rival = book[id].shape != Shape::Single
            || supply.roots.len() > 1
            || supply.is_picked_inside
            || book.has_slots_inside(id);
        if has_rival && limited[at] && supply.roots.contains(&id) {
            reads = Some(graph.facts(Input::Held(SupplyId(at))).reads.union(reads.unwrap_or_default()));
        }
    }
    reads
}

/// Whether effects could set a value to two different results.
fn is_contested(book: &Rulebook, value: &Derived) -> bool {
    let mut setters =
        value.effects.iter().map(|&effect| &book[effect]).filter(|effect| effect.operation == Operation::Set);
    setters.clone().count() > 1 || setters.any(|effect| effect.amount.as_constant().is_none())
}
