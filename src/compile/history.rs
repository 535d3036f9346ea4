//! Marking the formulas that look back from an entry of a list in order, and the choices whose picks must know their place.

use super::Log;
use crate::{
    diagnostic::Span,
    model::{
        Access, Behaviour, Bound, Choice, ChoiceId, Circumstance, Formula, Kind, KindId, Op, Rulebook, Shape, SupplyId,
        Value, Vantage,
    },
};

/// The supplies must be traced already.
pub(super) fn mark(book: &mut Rulebook, log: &Log) {
    let ordered: Vec<_> = book.choice_and_parameter_ids().filter(|&id| book[id].in_order).collect();
    if ordered.is_empty() && !log.has_read_a_taking {
        return;
    }
    let mut traced = vec![false; book.kinds.len()];
    let mut nested = Vec::new();
    for (behaviour, supply) in behaviours(book) {
        let vantage = vantage(book, supply, &ordered);
        if vantage.is_some() || asks_its_place(book, behaviour) {
            for kind in &book.supplies[supply].kinds {
                traced[kind.index()] = true;
            }
        }
        nested.extend(behaviour.parameters.iter().filter_map(|&choice| Some((choice, vantage?))));
    }
    for choice in &mut book.choices {
        choice.is_traced = choice.taken_kinds().iter().any(|kind| traced[kind.index()]);
    }
    let fixtures = Fixtures::of(book);
    for id in ordered {
        for formula in of_one_entry(&mut book.choices[id.index()]) {
            look_back(formula, Vantage::EntryOf(id), &fixtures);
        }
    }
    for (id, vantage) in nested {
        let choice = &mut book.choices[id.index()];
        for formula in of_one_entry(choice) {
            look_back(formula, vantage, &fixtures);
        }
        for formula in of_the_whole(choice) {
            look_back(formula, vantage, &fixtures);
        }
    }
}

/// What is the same before every entry of a list as it is in the end.
struct Fixtures {
    /// For each kind and each of its fields, whether every option has a constant there.
    fields: Vec<Vec<bool>>,
    /// For each choice, whether it and its namesakes hold one plain answer that no formula has a part in.
    choices: Vec<bool>,
}

impl Fixtures {
    fn of(book: &Rulebook) -> Self {
        let fields = |kind: &Kind| {
            let is_fixed = |at| kind.options().all(|option| book.field(option, at).as_constant().is_some());
            (0..kind.fields.len()).map(is_fixed).collect()
        };
        let mut choices = vec![true; book.choices.len()];
        for (at, choice) in book.choices.iter().enumerate() {
            let mut formulas = choice.rules.shaping().chain(choice.rules.numbering());
            if choice.shape != Shape::Single || choice.is_traced || formulas.any(|own| own.as_constant().is_none()) {
                choices[at] = false;
                if at >= book.top_level {
                    choices[choice.namesake.index()] = false;
                }
            }
        }
        Self { fields: book.kinds.iter().map(fields).collect(), choices }
    }

    fn can_change(&self, op: &Op) -> bool {
        let is_fixed = |(kind, access): &(KindId, Access)| match access {
            Access::Field(at) => self.fields[kind.index()][*at],
            Access::Parameter(choice) => self.choices[choice.index()],
            Access::Grants => false,
            Access::Id | Access::Name | Access::Description => true,
        };
        match op {
            Op::Choice(choice) => !self.choices[choice.index()],
            Op::Field(_, accesses) => !accesses.iter().all(is_fixed),
            Op::Value(_) | Op::Member(..) | Op::Times(..) | Op::TimesOf(..) | Op::Taken(_) | Op::Kit(..) => true,
            Op::Circumstance(circumstance) => matches!(circumstance, Circumstance::Number(_)),
            Op::Constant(_)
            | Op::Bound(_)
            | Op::Index(..)
            | Op::Column(..)
            | Op::Arithmetic(..)
            | Op::Compare(..)
            | Op::And(..)
            | Op::Or(..)
            | Op::Otherwise(..)
            | Op::If(_)
            | Op::Is(..)
            | Op::OfKind(..)
            | Op::Call(..)
            | Op::List(_)
            | Op::Map(..)
            | Op::Repeat(_)
            | Op::Pool(_)
            | Op::Group(..)
            | Op::Template(_)
            | Op::Earlier(..)
            | Op::Named(..) => false,
        }
    }
}

/// What each kind and each option does, with what supplies it.
pub(super) fn behaviours(book: &Rulebook) -> impl Iterator<Item = (&Behaviour, SupplyId)> {
    book.all_behaviours().zip(book.supplies.of_kind.iter().chain(&book.supplies.of_option).copied())
}

/// Whether a list can bring the options of a supply.
pub(super) fn brings(book: &Rulebook, list: ChoiceId, supply: SupplyId) -> bool {
    book[list].taken_kinds().iter().any(|kind| book.supplies[supply].kinds.contains(kind))
}

fn vantage(book: &Rulebook, id: SupplyId, ordered: &[ChoiceId]) -> Option<Vantage> {
    if !ordered.iter().any(|&list| brings(book, list, id)) {
        return None;
    }
    let supply = &book.supplies[id];
    // Every way to the options passes through a list in order if all the ways in do, or all the ways to the last step.
    let is_in_order = |choice: &ChoiceId| book[*choice].in_order;
    let is_last = |kind: &&KindId| book.supplies.of_kind[kind.index()] == id;
    let is_granted = supply.origins.iter().any(|origin| origin.is_grant());
    let mut last_steps =
        supply.kinds.iter().filter(is_last).flat_map(|kind| &book.supplies.takers[kind.index()]).peekable();
    let is_always = supply.roots.iter().all(is_in_order)
        || (!is_granted && last_steps.peek().is_some() && last_steps.all(is_in_order));
    Some(if is_always { Vantage::Always } else { Vantage::Sometimes })
}

fn asks_its_place(book: &Rulebook, behaviour: &Behaviour) -> bool {
    let effects =
        behaviour.effects.iter().map(|&effect| &book[effect]).flat_map(|effect| {
            effect.member.iter().chain(&effect.when).chain(&effect.situation).chain([&effect.amount])
        });
    let grants = behaviour.grants.iter().flat_map(|&grant| book[grant].when.iter().chain([&book[grant].gives]));
    behaviour.parameters.iter().any(|&choice| book[choice].in_order)
        || formulas(book, behaviour)
            .chain(effects)
            .chain(grants)
            .chain(&behaviour.advances)
            .any(|formula| formula.contains(&|op| matches!(op, Op::Circumstance(_))))
}

/// The formulas of an option's choices and requirements.
pub(super) fn formulas<'r>(book: &'r Rulebook, behaviour: &'r Behaviour) -> impl Iterator<Item = &'r Formula> {
    let choices = behaviour.parameters.iter().map(|&choice| &book[choice].rules);
    let requirements = behaviour.requires.iter().flat_map(|own| own.message.iter().chain([&own.test]));
    choices.flat_map(|rules| rules.checking().chain(&rules.message).chain(rules.random.formulas())).chain(requirements)
}

/// The formulas that are worked out anew for each entry of a list.
fn of_one_entry(choice: &mut Choice) -> impl Iterator<Item = &mut Formula> {
    let is_many = choice.is_many();
    let rules = &mut choice.rules;
    let default = if is_many { None } else { rules.default.as_mut() };
    let random = &mut rules.random;
    let rounds = random.rounds.iter_mut().flat_map(|round| [&mut round.filter, &mut round.weight]);
    let own =
        [&mut rules.goes_on, &mut rules.filter, &mut rules.message, &mut rules.roll, &mut rules.rows, &mut rules.range];
    own.into_iter().chain([&mut random.weight, &mut random.from]).chain(rounds).flatten().chain(default)
}

/// The rest, but for `random.keep`, which is about the character after a pick.
fn of_the_whole(choice: &mut Choice) -> impl Iterator<Item = &mut Formula> {
    let rules = &mut choice.rules;
    let rounds = rules.random.rounds.iter_mut().flat_map(|round| [&mut round.when, &mut round.count]);
    let own = [&mut rules.when, &mut rules.member_when, &mut rules.count, &mut rules.default, &mut rules.arrange];
    own.into_iter().chain(rounds).flatten().chain(rules.each.iter_mut().map(|each| &mut each.source))
}

/// Going back costs a second evaluation, so a formula that would read the same there is left as it is.
fn look_back(formula: &mut Formula, vantage: Vantage, fixtures: &Fixtures) {
    if !matches!(formula.op, Op::Earlier(..)) && formula.contains(&|op| fixtures.can_change(op)) {
        let inner =
            Formula { op: std::mem::replace(&mut formula.op, Op::Constant(Value::None)), span: formula.span.clone() };
        formula.op = Op::Earlier(inner.into(), vantage);
    }
}

/// An answer that a formula reads of its own option, or of one around it. That is never in the past.
pub(super) struct OwnAnswer<'r> {
    pub kind: KindId,
    pub choice: ChoiceId,
    pub span: &'r Span,
}

/// Those that a formula reads itself, or through its option's fields.
pub(super) fn own_answers<'r>(book: &'r Rulebook, formula: &'r Formula) -> Vec<OwnAnswer<'r>> {
    let mut waiting = vec![formula];
    let mut fields = Vec::new();
    let mut found = Vec::new();
    while let Some(formula) = waiting.pop() {
        waiting.extend(formula.parts());
        let Op::Field(target, accesses) = &formula.op else { continue };
        if !is_own(target) {
            continue;
        }
        for &(kind, ref access) in accesses {
            if let Access::Parameter(choice) = *access {
                found.push(OwnAnswer { kind, choice, span: &formula.span });
            } else if let Access::Field(at) = *access
                && !fields.contains(&(kind, at))
            {
                fields.push((kind, at));
                waiting.extend(book[kind].options().map(|option| book.field(option, at)));
            }
        }
    }
    found
}

fn is_own(option: &Formula) -> bool {
    if let Op::Field(target, accesses) = &option.op {
        return is_own(target) && accesses.iter().any(|(_, access)| matches!(access, Access::Parameter(_)));
    }
    matches!(option.op, Op::Bound(Bound::This) | Op::Circumstance(Circumstance::Parent))
}

/// The answers of its own option that must be there before a choice is asked: those that it reads through fields, and
/// those that the options picked in it read of their parent.
pub(super) fn asked_before(book: &Rulebook, choice: &Choice) -> Vec<ChoiceId> {
    let looking_back = choice
        .rules
        .checking()
        .chain(choice.rules.random.formulas())
        .filter(|formula| matches!(formula.op, Op::Earlier(..)));
    let mut read: Vec<_> = looking_back.flat_map(|formula| own_answers(book, formula)).map(|own| own.choice).collect();
    if choice.is_traced {
        let inner = book.options_of(choice.kinds()).flat_map(|option| book.behaviours(option));
        let inner =
            inner.flat_map(|behaviour| formulas(book, behaviour)).flat_map(|formula| own_answers(book, formula));
        read.extend(inner.filter(|own| !choice.kinds().contains(&own.kind)).map(|own| own.choice));
    }
    read
}
