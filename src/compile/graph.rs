//! The whole dependency graph, walked once: which choices each input reads, and which inputs wait on one another.

use super::{Log, Statics, dependencies::Input, loops};
use crate::{
    diagnostic::Diagnostic,
    limits,
    model::{ChoiceSet, Circle, Formula, Origin, Rulebook, SupplyId},
};
use indexmap::IndexSet;
use petgraph::{
    algo::kosaraju_scc,
    graph::{DiGraph, NodeIndex},
};
use rustc_hash::FxBuildHasher;

pub(super) struct Graph<'r> {
    pub statics: Statics<'r>,
    pub inputs: IndexSet<Input, FxBuildHasher>,
    /// For each input, those that it reads.
    pub links: Vec<Vec<Link>>,
    /// Each input that looks back, with one that it reads there.
    past: Vec<(u32, u32)>,
    facts: Vec<Facts>,
    /// For each input, the length of the longest chain that it starts.
    chains: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub to: usize,
    pub soft: bool,
}

/// What follows for one input from all that it reads.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub reads: ChoiceSet,
    /// Those that it reads without looking back from an entry of a list in order.
    reads_now: ChoiceSet,
    pub circle: Circle,
    /// The last round of grants and defaults that it needs.
    pub round: usize,
}

/// A choice is worked out whole, so its members are one node.
pub(super) fn node(input: Input) -> Input {
    if let Input::Choice(choice, _) = input { Input::Choice(choice, None) } else { input }
}

fn starts(book: &Rulebook) -> IndexSet<Input, FxBuildHasher> {
    let mut inputs: IndexSet<_, _> = book.value_ids().map(|id| Input::whole(book, id)).collect();
    inputs.extend(book.choice_and_parameter_ids().map(|id| Input::Choice(id, None)));
    for kind in book.kind_ids() {
        inputs.extend((0..book[kind].fields.len()).map(|field| Input::Field(kind, field)));
        if !book[kind].granted.is_empty() {
            inputs.insert(Input::Grants(kind));
        }
        inputs.extend(book[kind].parameters.values().map(|alike| Input::Parameter(kind, alike[0])));
    }
    inputs.extend((0..book.supplies.all.len()).map(|at| Input::Held(SupplyId(at))));
    inputs
}

impl<'r> Graph<'r> {
    pub fn new(book: &'r Rulebook, log: &mut Log) -> Option<Self> {
        let mut graph = Self {
            statics: Statics::new(book),
            inputs: starts(book),
            links: vec![],
            past: vec![],
            facts: vec![],
            chains: vec![],
        };
        let mut work = 0;
        while let Some(&input) = graph.inputs.get_index(graph.links.len()) {
            let edges = graph.statics.edges(input);
            work += edges.len();
            if let Input::Value(id, member) = input {
                work += book[id].effects_on(member).count() + book[id].formula.span.range().len() / 8;
            }
            if work > limits::DEPENDENCIES {
                log.push(
                    Diagnostic::limit("links between values", limits::DEPENDENCIES)
                        .label_if(loops::about(book, input).map(|about| &about.span), ""),
                );
                return None;
            }
            for edge in edges.iter().filter(|edge| edge.past) {
                graph.past.push((graph.links.len() as u32, graph.inputs.insert_full(node(edge.to)).0 as u32));
            }
            let mut links: Vec<_> = edges
                .iter()
                .filter(|edge| !edge.past)
                .map(|edge| Link { to: graph.inputs.insert_full(node(edge.to)).0, soft: edge.soft })
                .collect();
            links.sort_unstable();
            links.dedup();
            graph.links.push(links);
        }
        let order = loops::sort(&graph, log);
        graph.gather_facts(&order);
        graph.chains = order;
        if !graph.past.is_empty() {
            graph.gather_past_reads();
        }
        Some(graph)
    }

    pub fn chain_from(&self, input: Input) -> usize {
        self.inputs.get_index_of(&node(input)).map_or(0, |at| self.chains[at])
    }

    /// The largest sets of inputs that all reach one another, each after those that it reads.
    fn groups(&self) -> Vec<Vec<NodeIndex>> {
        kosaraju_scc(&self.network())
    }

    fn network(&self) -> DiGraph<(), ()> {
        let mut graph = DiGraph::<(), ()>::with_capacity(self.links.len(), 0);
        for _ in &self.links {
            graph.add_node(());
        }
        for (from, links) in self.links.iter().enumerate() {
            graph.extend_with_edges(links.iter().map(|link| (from as u32, link.to as u32)));
        }
        graph
    }

    /// `order` has, for each input, a number higher than that of all that it reads firmly.
    fn gather_facts(&mut self, order: &[usize]) {
        self.facts = vec![Facts::default(); self.inputs.len()];
        // The round that a reader from outside each input's circle needs.
        let mut whole_round = vec![0; self.inputs.len()];
        for (number, mut group) in (1..).zip(self.groups()) {
            group.sort_by_key(|at| order[at.index()]);
            let first = group[0].index();
            let is_circle = group.len() > 1 || self.links[first].iter().any(|link| link.to == first);
            let mut shared =
                Facts { circle: if is_circle { Circle(number) } else { Circle::NONE }, ..Facts::default() };
            for at in group.iter().map(|at| at.index()) {
                let mut round = 0;
                for link in &self.links[at] {
                    shared.reads = shared.reads.union(self.facts[link.to].reads);
                    round = round.max(whole_round[link.to]).max(if link.soft { 0 } else { self.facts[link.to].round });
                }
                match self.inputs[at] {
                    Input::Choice(choice, _) if choice.index() < self.statics.ruleset.top_level => {
                        shared.reads.insert(choice)
                    }
                    Input::Origin(Origin::Default(_) | Origin::Gate(_)) => round += 1,
                    _ => {}
                }
                self.facts[at].round = round;
                shared.round = shared.round.max(round);
            }
            for at in group.iter().map(|at| at.index()) {
                self.facts[at] = Facts { round: self.facts[at].round, reads_now: shared.reads, ..shared };
                whole_round[at] = shared.round;
            }
        }
    }

    /// What is read of an earlier character changes with the same choices as it does now.
    fn gather_past_reads(&mut self) {
        let mut network = self.network();
        network.extend_with_edges(&self.past);
        for group in kosaraju_scc(&network) {
            let reached = group.iter().flat_map(|&at| network.neighbors(at).chain([at]));
            let reads = reached.map(|at| self.facts[at.index()].reads).sum();
            for at in group {
                self.facts[at.index()].reads = reads;
            }
        }
    }

    /// As [`Self::reads`], leaving out what is read only in looking back.
    pub fn reads_now(&self, formulas: impl IntoIterator<Item = &'r Formula>) -> ChoiceSet {
        let edges = self.statics.all_reads(formulas);
        edges.iter().filter(|edge| !edge.past).map(|edge| self.facts(edge.to).reads_now).sum()
    }

    pub fn facts(&self, input: Input) -> Facts {
        self.inputs.get_index_of(&node(input)).map_or_else(Facts::default, |at| self.facts[at])
    }

    /// The top-level choices that some formulas can come to read.
    pub fn reads(&self, formulas: impl IntoIterator<Item = &'r Formula>) -> ChoiceSet {
        self.statics.all_reads(formulas).iter().map(|edge| self.facts(edge.to).reads).sum()
    }
}
