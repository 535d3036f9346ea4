//! Carrying a character to another ruleset, as that ruleset's `[convert.*]` says.

use super::{
    Character, patch,
    play::carry::{Route, carry},
    save,
};
use crate::{
    compile::{
        Log, Statics,
        answers::Reader,
        check::{Checker, Scope},
    },
    diagnostic::{Code, Diagnostic, Error, Span, words},
    evaluate::{
        Frame,
        handouts::{Account, Handouts},
    },
    model::{ChoiceId, ChoiceSet, Formula, Op, OptionId, Ruleset, Shape, Type, Value},
    syntax::document::{self, Data, Deferred, Node},
};
use std::sync::Arc;

pub(crate) struct Conversion<'r> {
    pub character: Character<'r>,
    /// Each choice that was filled, with the formula that filled it.
    pub carried: Vec<(ChoiceId, String)>,
    /// The source's choices that nothing read.
    pub dropped: Vec<ChoiceId>,
    /// The source's options that were left out of a list, since the target has none of that name.
    pub strangers: Vec<OptionId>,
    /// The parts of its log, bonuses and own options that the target has no place for.
    pub left_behind: Vec<String>,
}

/// Each choice of the target, with a formula about the source.
pub(crate) fn compile(
    mapping: &Deferred,
    source: &Ruleset,
    target: &Ruleset,
    log: &mut Log,
) -> Vec<(ChoiceId, Formula)> {
    log.keep(mapping.node.table());
    let mut lines = Vec::new();
    for (name, node) in mapping.node.entries() {
        let Some(choice) = target.choice_named(name, &node.key, log) else { continue };
        let (formula, _) = Checker::new(source, log, &Scope::default()).infer_node(node, &Type::Any);
        lines.push((choice, formula));
    }
    lines
}

/// Each choice that two versions of one game both have, and that a character has answered.
fn shared(character: &Character<'_>, target: &Ruleset) -> Vec<(ChoiceId, Formula)> {
    let source = character.ruleset;
    let mut lines = Vec::new();
    for own in source.choice_ids().filter(|choice| character.decisions[choice.index()].is_there()) {
        let about = &source[own].about;
        if let Some(choice) = target.choice_named(&about.id, &about.span, &mut Log::default()) {
            lines.push((choice, Formula { op: Op::Choice(own), span: about.span.clone() }));
        }
    }
    lines
}

fn no_conversion(source: &Ruleset, target: &Ruleset) -> Diagnostic {
    let message = format!("`{}` does not say how to take a character from `{}`", target.id, source.id);
    let help = format!("add `[convert.{}]` to it or to an overlay, with a formula for each choice to fill", source.id);
    Diagnostic::new(Code::NoConversion, message).help(help)
}

/// Writes a formula's results as a character file would, so that options carry over by id.
struct Writer<'a> {
    source: &'a Ruleset,
    target: &'a Ruleset,
    /// The target's choice that they answer.
    choice: ChoiceId,
    span: &'a Span,
}

impl Writer<'_> {
    fn node(&self, value: &Value) -> Option<Node> {
        let data = match value {
            Value::Unknown | Value::None => return None,
            Value::Number(number) => Data::Number(*number),
            Value::Bool(yes) => Data::Bool(*yes),
            Value::List(items) => Data::List(items.iter().filter_map(|item| self.node(item)).collect()),
            Value::Map(map) => {
                let entries =
                    map.entries.iter().filter_map(|(key, entry)| Some((self.source.key(key), self.node(entry)?)));
                let table: document::Table = entries.collect();
                if table.is_empty() {
                    return None;
                }
                Data::Table(table.into())
            }
            Value::Option(pick) if self.is_ambiguous(value) => Data::Text(self.source.qualified(pick.option)),
            Value::Option(_) | Value::Text(_) | Value::Dice(_) | Value::Range(_) | Value::Table(_) => {
                Data::Text(self.source.key(value))
            }
        };
        Some(Node::new(data, self.span.clone()))
    }

    /// A result without the entries of a list that the target has no option for, which go to `strangers`.
    fn without_strangers(&self, result: Value, strangers: &mut Vec<OptionId>) -> Value {
        let kinds = self.target[self.choice].kinds();
        if !matches!(result, Value::List(_)) || kinds.is_empty() || self.target[self.choice].shape != Shape::List {
            return result;
        }
        let mut kept = Vec::new();
        for entry in result.items() {
            match entry.option() {
                Some(option) if self.target.options_named(kinds, &self.source.key(entry)).is_empty() => {
                    strangers.push(option)
                }
                Some(_) | None => kept.push(entry.clone()),
            }
        }
        kept.into_iter().collect()
    }

    fn is_ambiguous(&self, option: &Value) -> bool {
        self.target.options_named(self.target[self.choice].kinds(), &self.source.key(option)).len() > 1
    }
}

impl Character<'_> {
    pub(crate) fn convert<'t>(&self, target: &'t Ruleset) -> Result<Conversion<'t>, Error> {
        let source = self.ruleset;
        let mapping_for =
            |id: &String| target.conversions.iter().find(|mapping| words::loose(&mapping.id) == words::loose(id));
        let mapping = source.lineage.iter().find_map(mapping_for);
        let mut log = Log::default();
        let lines = match mapping {
            Some(mapping) => compile(mapping, source, target, &mut log),
            None if source.lineage.iter().any(|id| target.lineage.contains(id)) => shared(self, target),
            None => return Err(no_conversion(source, target).into()),
        };
        if log.errors > 0 {
            return Err(Error(log.finish()));
        }

        // A bonus is carried as a bonus, and so must not be in the figures as well.
        let without_bonuses =
            |handouts: &Arc<Handouts>| Arc::new(Handouts { log: handouts.log.clone(), bonuses: vec![] });
        let evaluator = self.evaluator().with_handouts(self.handouts.as_ref().map(without_bonuses));
        let mut character = Character::new(target);
        let mut carried = Vec::new();
        let mut strangers = Vec::new();
        let mut read = ChoiceSet::EMPTY;
        for &(choice, ref formula) in &lines {
            let node = if mapping.is_none()
                && let Op::Choice(own) = formula.op
            {
                self.as_written(own)
            } else {
                let writer = Writer { source, target, choice, span: &formula.span };
                writer.node(&writer.without_strangers(evaluator.evaluate(formula, &Frame::TOP), &mut strangers))
            };
            let Some(node) = node else { continue };
            let mut reader = Reader { book: target, log: &mut log, prefer: &mut |_, _| None };
            character.decisions[choice.index()] = reader.answer(choice, &node);
            carried.push((choice, formula.text()));
            for (behind, _) in Statics::new(source).choices_behind([formula]) {
                read.insert(behind);
            }
        }
        let is_dropped = |&choice: &ChoiceId| {
            self.decisions[choice.index()].is_there()
                && !read.contains(choice)
                && carried.iter().all(|(own, _)| target[*own].about.id != source[choice].about.id)
        };
        let dropped = source.schedule.order.iter().copied().filter(is_dropped).collect();
        let counted = |account| match account {
            Account::Choice(choice, _) => read.contains(choice),
            Account::Budget(budget) => {
                lines.iter().any(|(_, formula)| formula.contains(&|op| matches!(op, Op::Value(id) if *id == budget)))
            }
        };
        let route = if mapping.is_some() { Route::ByFormulas { counted: &counted } } else { Route::AsWritten };
        let left_behind = carry(self, &mut character, &route);
        log.into_result(Conversion { character, carried, dropped, strangers, left_behind })
    }

    /// A decision as this character's file has it.
    fn as_written(&self, choice: ChoiceId) -> Option<Node> {
        let json = save::written(self.ruleset, choice, &self.keyed_decisions()[choice.index()], save::Families::ByKey);
        document::parse_value(&Span::of_text(&self.ruleset[choice].about.id, &patch::toml(&json).to_string())).ok()
    }
}
