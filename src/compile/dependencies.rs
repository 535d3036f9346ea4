//! What each formula can read, member by member, without a character.

use super::{history, nesting, supplies};
use crate::{
    diagnostic::Span,
    model::{
        Access, Bound, ChoiceId, Circumstance, Derived, Effect, Formula, GrantId, KindId, Op, OptionId, Origin, Owner,
        Rulebook, SupplyId, Value, ValueId, Vantage, operations,
    },
};
use rustc_hash::FxHashSet;

/// Something that a formula reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// A value, or one member of a family over a kind.
    Value(ValueId, Option<OptionId>),
    /// Every member of a family over a kind.
    Family(ValueId),
    /// A choice, or one member of it.
    Choice(ChoiceId, Option<OptionId>),
    /// The formulas that options have in a field.
    Field(KindId, usize),
    /// The choices of this id that options of a kind open. The choice is the first of them.
    Parameter(KindId, ChoiceId),
    /// What the options of a kind grant.
    Grants(KindId),
    /// Whether some options are held.
    Held(SupplyId),
    /// What one origin brings.
    Origin(Origin),
}

impl Input {
    /// A value with all its members.
    pub fn whole(book: &Rulebook, id: ValueId) -> Self {
        if book[id].kind().is_some() { Self::Family(id) } else { Self::Value(id, None) }
    }
}

pub(crate) struct Edge<'r> {
    pub to: Input,
    pub span: &'r Span,
    /// Whether it only decides if the input is complete. A circle through such an edge is no loop.
    pub soft: bool,
    /// Whether it is read of the character as it stood earlier. That is another evaluation, so no circle passes through it.
    pub past: bool,
}

impl<'r> Edge<'r> {
    fn new(to: Input, span: &'r Span) -> Self {
        Self { to, span, soft: false, past: false }
    }

    fn softened(self) -> Self {
        Self { soft: true, ..self }
    }
}

/// What is known about a formula's surroundings before there is a character.
#[derive(Clone, Copy)]
pub(crate) struct Statics<'r> {
    pub ruleset: &'r Rulebook,
    pub this: Option<OptionId>,
    pub member: Option<OptionId>,
}

impl<'r> Statics<'r> {
    pub fn new(ruleset: &'r Rulebook) -> Self {
        Self { ruleset, this: None, member: None }
    }

    /// A formula's result, if every character gives the same.
    pub fn resolve(&self, formula: &Formula) -> Option<Value> {
        match &formula.op {
            Op::Constant(value) => Some(value.clone()),
            Op::Bound(Bound::This) => self.this.map(Value::from),
            Op::Bound(Bound::Member) => self.member.map(Value::from),
            Op::Field(target, accesses) => {
                let option = self.resolve(target)?.option()?;
                let Some((_, Access::Field(at))) = accesses.iter().find(|(kind, _)| *kind == self.ruleset[option].kind)
                else {
                    return None;
                };
                self.ruleset.field(option, *at).as_constant().cloned()
            }
            _ => operations::fold(formula, &|part| self.resolve(part))?.ok(),
        }
    }

    pub fn reads(&self, formula: &'r Formula, edges: &mut Vec<Edge<'r>>) {
        let ruleset = self.ruleset;
        let mut add = |to| edges.push(Edge::new(to, &formula.span));
        let option = |key| self.resolve(key).and_then(|key| key.option());
        let truth = |test| self.resolve(test).and_then(|test| test.truth());
        match &formula.op {
            Op::Choice(choice) => add(Input::Choice(*choice, None)),
            Op::Index(target, key) if let (Op::Choice(choice), Some(member)) = (&target.op, option(key)) => {
                return add(Input::Choice(*choice, Some(member)));
            }
            Op::Value(value) if ruleset[*value].kind().is_some() => add(Input::Family(*value)),
            Op::Value(value) => add(Input::Value(*value, None)),
            Op::Member(value, key) => match self.resolve(key) {
                Some(Value::Option(pick)) => add(Input::Value(*value, Some(pick.option))),
                Some(_) => {}
                None => add(Input::Family(*value)),
            },
            Op::Field(..) if self.resolve(formula).is_some() => {}
            Op::Field(_, accesses) => {
                for (kind, access) in accesses {
                    match access {
                        Access::Field(at) => add(Input::Field(*kind, *at)),
                        Access::Parameter(first) => add(Input::Parameter(*kind, *first)),
                        Access::Grants => add(Input::Grants(*kind)),
                        Access::Id | Access::Name | Access::Description => {}
                    }
                }
            }
            Op::Times(option, ..) => {
                add(Input::Held(ruleset.supplies.of_option[option.index()]));
                for &choice in &ruleset[*option].behaviour.parameters {
                    add(Input::Choice(choice, None));
                }
            }
            Op::TimesOf(varying, kinds, _) => match option(varying) {
                Some(option) => add(Input::Held(ruleset.supplies.of_option[option.index()])),
                None => {
                    for kind in kinds {
                        add(Input::Held(ruleset.supplies.of_kind[kind.index()]));
                    }
                }
            },
            Op::Kit(_, grants) => {
                for &grant in grants {
                    edges.extend(self.holding(ruleset[grant].owner, &ruleset[grant].about.span));
                    edges.extend(self.gate_edges(grant));
                }
            }
            Op::Taken(kind) => add(Input::Held(ruleset.supplies.of_kind[kind.index()])),
            Op::Circumstance(Circumstance::Number(kind)) => add(Input::Held(ruleset.supplies.of_kind[kind.index()])),
            Op::Earlier(inner, vantage) if *vantage != Vantage::Sometimes => {
                return self.reads_earlier(inner, *vantage, edges);
            }
            Op::If(parts) if let Some(holds) = truth(&parts[0]) => {
                return self.reads(&parts[if holds { 1 } else { 2 }], edges);
            }
            Op::And(first, _) if truth(first) == Some(false) => return,
            Op::Or(first, _) if truth(first) == Some(true) => return,
            _ => {}
        }
        for part in formula.parts() {
            self.reads(part, edges);
        }
    }

    fn reads_earlier(&self, formula: &'r Formula, vantage: Vantage, edges: &mut Vec<Edge<'r>>) {
        edges.extend(self.all_reads([formula]).into_iter().map(|edge| Edge { past: true, ..edge }));
        for own in history::own_answers(self.ruleset, formula) {
            if !matches!(vantage, Vantage::EntryOf(list) if self.ruleset[list].namesake == own.choice) {
                edges.push(Edge::new(Input::Parameter(own.kind, own.choice), own.span));
            }
        }
    }

    /// What working out an input reads in turn.
    pub fn edges(&self, input: Input) -> Vec<Edge<'r>> {
        let ruleset = self.ruleset;
        let to_choice = |&choice: &ChoiceId| Edge::new(Input::Choice(choice, None), &ruleset[choice].about.span);
        match input {
            Input::Family(id) => {
                let members = ruleset[id].kind().into_iter().flat_map(|kind| ruleset[kind].options());
                members.map(|member| Edge::new(Input::Value(id, Some(member)), &ruleset[id].about.span)).collect()
            }
            Input::Value(id, member) => Self { member, ..Self::new(ruleset) }.value_edges(&ruleset[id]),
            Input::Choice(id, _) => Self::new(ruleset).choice_edges(id),
            Input::Field(kind, field) => nesting::field_edges(ruleset, kind, field),
            Input::Parameter(kind, first) => {
                ruleset[kind].parameters[&ruleset[first].about.id].iter().map(to_choice).collect()
            }
            Input::Held(supply) => {
                let to_origin = |&origin| Some(Edge::new(Input::Origin(origin), supplies::place(ruleset, origin)?));
                ruleset.supplies[supply].origins.iter().filter_map(to_origin).collect()
            }
            Input::Origin(Origin::Picked(kind)) => {
                ruleset.supplies.takers[kind.index()].iter().map(to_choice).map(Edge::softened).collect()
            }
            Input::Grants(kind) => {
                let own = ruleset[kind].options().flat_map(|option| &ruleset[option].behaviour.grants);
                ruleset[kind].behaviour.grants.iter().chain(own).flat_map(|&grant| self.grant_edges(grant)).collect()
            }
            Input::Origin(Origin::Granted) => vec![],
            Input::Origin(Origin::Gate(grant)) => self.gate_edges(grant),
            Input::Origin(Origin::Default(choice)) => {
                let mut edges = Self::new(ruleset).all_reads(ruleset[choice].rules.shaping());
                edges.push(to_choice(&choice).softened());
                edges
            }
        }
    }

    /// What decides the places of a choice, and what stands in them by default.
    fn choice_edges(&self, id: ChoiceId) -> Vec<Edge<'r>> {
        let rules = &self.ruleset[id].rules;
        let mut edges = self.all_reads(&rules.count);
        for edge in &mut edges {
            edge.soft = id.index() < self.ruleset.top_level;
        }
        let tests = rules.when.iter().chain(&rules.member_when).chain(&rules.goes_on);
        let members = rules.each.iter().map(|each| &each.source);
        edges.extend(self.all_reads(tests.chain(&rules.default).chain(members)));
        edges
    }

    /// What the formulas of a grant read, in each option that has it.
    fn grant_edges(&self, id: GrantId) -> Vec<Edge<'r>> {
        let ruleset = self.ruleset;
        let grant = &ruleset[id];
        let mut edges = Self::new(ruleset).inside(grant.owner).all_reads(grant.when.iter().chain([&grant.gives]));
        if grant.level.is_some() {
            for option in ruleset.owned_by(grant.owner) {
                edges.extend(Self::new(ruleset).inside(Owner::Option(option)).all_reads(ruleset.advances(option)));
            }
        }
        edges
    }

    /// The same, and whatever can take its options away.
    fn gate_edges(&self, id: GrantId) -> Vec<Edge<'r>> {
        let grant = &self.ruleset[id];
        let removers = grant.options.iter().flat_map(|&option| self.ruleset.removers_of(option));
        let mut edges = self.grant_edges(id);
        edges.extend(removers.filter_map(|&remover| self.holding(remover, &grant.about.span)));
        edges
    }

    fn holding(&self, owner: Owner, span: &'r Span) -> Option<Edge<'r>> {
        Some(Edge::new(Input::Held(self.ruleset.supplies.of_owner(owner)?), span))
    }

    pub fn all_reads(&self, formulas: impl IntoIterator<Item = &'r Formula>) -> Vec<Edge<'r>> {
        let mut edges = Vec::new();
        for formula in formulas {
            self.reads(formula, &mut edges);
        }
        edges
    }

    fn never_holds(&self, test: Option<&Formula>) -> bool {
        test.and_then(|test| self.resolve(test)) == Some(Value::Bool(false))
    }

    fn value_edges(&self, value: &'r Derived) -> Vec<Edge<'r>> {
        if self.never_holds(value.when.as_ref()) {
            return vec![];
        }
        let mut edges =
            self.all_reads(value.each.iter().map(|each| &each.source).chain(&value.when).chain([&value.formula]));
        for effect in value.effects_on(self.member).map(|effect| &self.ruleset[effect]) {
            let inside = self.inside(effect.owner);
            if value.kind().is_some() && inside.member_reached(effect).is_some_and(|member| Some(member) != self.member)
            {
                continue;
            }
            if let Some(supply) = self.ruleset.supplies.of_owner(effect.owner) {
                edges.push(Edge::new(Input::Held(supply), &effect.about.span));
            }
            edges.extend(inside.all_reads(&effect.member));
            if effect.situation.is_none() && !inside.never_holds(effect.when.as_ref()) {
                edges.extend(inside.all_reads(effect.when.iter().chain([&effect.amount])));
            }
        }
        edges
    }

    pub fn inside(self, owner: Owner) -> Self {
        match owner {
            Owner::Option(option) => Self { this: Some(option), ..self },
            Owner::Kind(_) | Owner::Ruleset => self,
        }
    }

    /// The one member that an effect reaches, if that is known.
    pub fn member_reached(&self, effect: &Effect) -> Option<OptionId> {
        self.resolve(effect.member.as_ref()?)?.option()
    }

    /// Every choice, or member of a choice, that some formulas can come to read.
    pub fn choices_behind(&self, formulas: impl IntoIterator<Item = &'r Formula>) -> Vec<(ChoiceId, Option<OptionId>)> {
        let choice = |input| if let Input::Choice(choice, member) = input { Some((choice, member)) } else { None };
        self.inputs_behind(formulas).into_iter().filter_map(choice).collect()
    }

    /// Every value that a formula can come to read.
    pub fn values_behind(&self, formula: &'r Formula) -> Vec<ValueId> {
        let value = |input| if let Input::Value(value, _) = input { Some(value) } else { None };
        self.inputs_behind([formula]).into_iter().filter_map(value).collect()
    }

    fn inputs_behind(&self, formulas: impl IntoIterator<Item = &'r Formula>) -> Vec<Input> {
        let mut waiting = self.all_reads(formulas);
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(Edge { to, .. }) = waiting.pop() {
            if seen.insert(to) {
                found.push(to);
                waiting.extend(self.edges(to));
            }
        }
        found
    }
}
