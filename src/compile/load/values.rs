//! `[value.*]` and `[budget.*]`.

use super::{Entry, Loader, each, types};
use crate::{
    compile::check::{Checker, Scope, Typed, named},
    diagnostic::{Code, Diagnostic},
    limits,
    model::{Budget, ChoiceSet, Derived, Each, Formula, Global, KindId, Op, Rulebook, Type, ValueId},
    number::Rounding,
    syntax::{
        document::{Node, Section},
        expr::Parsed,
        keys,
    },
};

const ROUNDINGS: [(&str, Rounding); 4] =
    [("down", Rounding::Down), ("up", Rounding::Up), ("nearest", Rounding::Nearest), ("none", Rounding::None)];

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Started,
    /// Started, and read by something that it reads in turn.
    ReadEarly,
    Done,
}

/// Values take the first ids, in the order of their section, and budgets the rest.
pub(super) fn declare(loader: &mut Loader<'_>) -> Option<()> {
    let mut members = 0;
    for &(id, node) in loader.section("value") {
        let kind = each::kind(&loader.book, node);
        members += kind.map_or(1, |kind| loader.book[kind].range.len());
        loader.within(members, limits::MEMBERS, "members in all the families", node)?;
        let value = add(loader, (id, node), kind)?;
        let declared = node.get("type").map(|ty| types::named(&loader.book, ty, loader.log));
        if let Some(kind) = kind {
            // Until its formula is checked, a family is taken to hold numbers, so that members can read one another.
            loader.book.values[value.index()].ty = declared.unwrap_or(Type::Number).keyed_by(Type::of_kind(kind));
        }
    }
    for &(id, node) in loader.section("budget") {
        let budget = add(loader, (id, node), None)?;
        let budget = &mut loader.book.values[budget.index()];
        let figures = ["total", "spent", "left"].map(|column| (column.into(), Type::Number));
        budget.ty = Type::Row(figures.into()).maybe_if(node.has("when"));
        budget.rounding = Rounding::None;
        budget.budget =
            Some(Budget { warns_if_unspent: false, is_capacity: false, message: None, spenders: ChoiceSet::default() });
    }
    Some(())
}

/// Adds a value with no formula yet. It is a family if it goes through a kind.
fn add(loader: &mut Loader<'_>, (id, node): Entry<'_>, kind: Option<KindId>) -> Option<ValueId> {
    let about = loader.named((id, node));

    let each = kind.map(|kind| Each {
        name: String::new(),
        ty: Type::of_kind(kind),
        kind: Some(kind),
        source: Formula::invalid(&node.key),
    });
    loader.book.values.push(Derived {
        about,
        ty: Type::Any,
        each,
        when: None,
        formula: Formula::invalid(&node.key),
        rounding: Rounding::Down,
        signed: false,
        unit: node.get("unit").and_then(|unit| loader.log.keep(unit.text())).unwrap_or_default().into(),
        budget: None,
        effects: vec![],
        by_aim: vec![],

        reads: ChoiceSet::default(),
    });
    Some(ValueId::new(loader.book.values.len() - 1))
}

pub(super) fn define(loader: &mut Loader<'_>) {
    let values = loader.section("value").len();
    let mut progress = vec![Progress::Waiting; values];
    progress.resize(loader.book.values.len(), Progress::Done);
    for at in 0..values {
        define_after_its_inputs(loader, ValueId::new(at), &mut progress, 0);
    }
    for (at, (_, node)) in loader.section("budget").iter().enumerate() {
        define_budget(loader, ValueId::new(values + at), node);
    }
}

/// A value's type comes from its formula, so the values that it names are checked first.
fn define_after_its_inputs(loader: &mut Loader<'_>, id: ValueId, progress: &mut [Progress], depth: usize) {
    if progress[id.index()] == Progress::Started {
        progress[id.index()] = Progress::ReadEarly;
    }
    if progress[id.index()] != Progress::Waiting || depth > limits::CHAIN || loader.log.errors > limits::DIAGNOSTICS {
        return;
    }
    progress[id.index()] = Progress::Started;
    let (name, node) = loader.section("value")[id.index()];
    let parsed = Parsed::of(node, &["each", "when", "formula"], "text");
    for input in inputs(&loader.book, &parsed) {
        crate::with_stack(|| define_after_its_inputs(loader, input, progress, depth + 1));
    }
    let assumed = loader.book[id].ty.clone();
    define_value(loader, id, node, parsed);
    if progress[id.index()] == Progress::ReadEarly && !loader.book[id].ty.fits(&assumed) {
        let error =
            Diagnostic::new(Code::MissingKey, format!("`{name}` reads its own members, so it must say its type"));
        loader.log.push(error.at(&node.key).help("add a line such as `type = \"dice\"`, and leave out `when`"));
    }
    progress[id.index()] = Progress::Done;
}

/// The values that some formulas name, themselves or through named formulas.
fn inputs(book: &Rulebook, parsed: &Parsed) -> Vec<ValueId> {
    let behind = if book.formulas.is_empty() { vec![] } else { named::names_behind(book, parsed.exprs()) };
    let names = parsed.names().into_iter().map(|(name, _)| name).chain(behind);
    names
        .filter_map(|name| if let Global::Value(value) = book.names.get(name)? { Some(*value) } else { None })
        .collect()
}

fn define_value(Loader { book, log, .. }: &mut Loader<'_>, id: ValueId, node: &Node, parsed: Parsed) {
    let Some(section) = Section::new(node, "a value", keys::VALUE, log) else { return };
    let mut checker = Checker::new(book, log, &Scope::default());
    checker.parsed = parsed;
    each::allow_for_slips(&mut checker, &section);
    let each = each::read(&mut checker, node);
    let when = checker.condition(node, "when");
    let (formula, ty) = result(&mut checker, &section).unwrap_or_else(|| (Formula::invalid(&node.key), Type::Any));
    section.forbid_without("each", &["as"], log);
    let ty = ty.maybe_if(when.is_some());
    let value = &mut book.values[id.index()];
    value.ty = match &each {
        _ if section.is_misspelt("each") || section.is_misspelt("type") => Type::Any,
        Some(each) if each.ty == Type::Any => Type::Any,
        Some(each) => ty.keyed_by(each.ty.clone()),
        None => ty,
    };
    value.rounding = section.word("round", &ROUNDINGS, log).unwrap_or(Rounding::Down);
    value.signed = node.flag("signed", log);
    value.each = each;
    value.when = when;
    value.formula = formula;
}

/// A value's `text`, or its `formula` held to its `type`.
fn result(checker: &mut Checker<'_>, section: &Section<'_>) -> Option<Typed> {
    if let Some(text) = checker.message(section.node, "text") {
        section.forbid(&["formula", "type"], "the value is the `text`", checker.log);
        return Some((text, Type::Text));
    }
    if section.is_misspelt("text") && !section.node.has("formula") {
        return None;
    }
    let node = section.require("formula", "\"1 + 1\"", checker.log)?;
    let Some(declared) = section.get("type") else { return Some(checker.infer_node(node, &Type::Any)) };
    let declared = types::named(checker.book, declared, checker.log);
    let (formula, found) = checker.infer_node(node, &declared);
    let ty = declared.maybe_if(found.is_maybe());
    Some((checker.fit((formula, found), &ty), ty))
}

/// A budget is a value that holds its total and what is spent. The evaluator adds what is left.
fn define_budget(loader: &mut Loader<'_>, id: ValueId, node: &Node) {
    let Some(section) = Section::new(node, "a budget", keys::BUDGET, loader.log) else { return };
    let mut checker = loader.checker(&Scope::default());
    each::allow_for_slips(&mut checker, &section);
    let when = checker.condition(node, "when");
    let total = checker.required(&section, "total", "10", &Type::Number);
    let spent = checker.required(&section, "spent", "\"sum(x.cost for x in my_list)\"", &Type::Number);
    let message = checker.message(node, "message");
    let warns_if_unspent = section.word("unspent", &[("keep", false), ("warn", true)], loader.log).unwrap_or(false);
    let is_capacity = node.flag("capacity", loader.log);
    let value = &mut loader.book.values[id.index()];
    value.when = when;
    value.formula = Formula { op: Op::List(vec![total, spent]), span: node.key.clone() };
    value.budget = Some(Budget { warns_if_unspent, is_capacity, message, spenders: ChoiceSet::default() });
}
