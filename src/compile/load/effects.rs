//! Effects, and the types of bonus under `[stacking]`.

use super::{Entry, Loader, each};
use crate::{
    compile::check::{Checker, Scope, Typed, cells, spare_name},
    diagnostic::{Code, Diagnostic, Report, words},
    model::{Bound, Derived, Each, Effect, EffectId, Formula, Op, Operation, Owner, Type, ValueId},
    syntax::{
        document::{Node, Section, Text},
        expr::Parsed,
        keys,
    },
};

const OPERATIONS: [(&str, Operation); 6] = [
    ("set", Operation::Set),
    ("include", Operation::Include),
    ("add", Operation::Add),
    ("multiply", Operation::Multiply),
    ("at_least", Operation::AtLeast),
    ("at_most", Operation::AtMost),
];

/// Whether only the best bonus of a type counts.
const STACKINGS: [(&str, bool); 2] = [("best", true), ("all", false)];

/// `[stacking]`, and the `[effect.*]` that every character has.
pub(super) fn define_shared(loader: &mut Loader<'_>) {
    for &(id, node) in loader.section("stacking") {
        if let Some(is_best_only) = loader.log.keep(node.word(&STACKINGS)) {
            loader.book.bonus_types.push((id.into(), is_best_only));
        }
    }
    for &entry in loader.section("effect") {
        define(loader, entry, Owner::Ruleset, &Scope::default());
    }
}

/// The effects under the `effect` of a kind or an option.
pub(super) fn define_own(loader: &mut Loader<'_>, node: &Node, owner: Owner, scope: &Scope) -> Vec<EffectId> {
    loader.log.keep(node.table());
    if let Some(to) = node.get("to").filter(|to| to.as_table().is_none()) {
        let error = Diagnostic::new(Code::MissingKey, "an effect needs a name of its own").at(&to.key);
        loader.log.push(error.help("write `effect.bonus = { to = ..., add = ... }`"));
        return vec![];
    }
    node.entries_by_id().into_iter().filter_map(|entry| define(loader, entry, owner, scope)).collect()
}

fn define(loader: &mut Loader<'_>, (id, node): Entry<'_>, owner: Owner, scope: &Scope) -> Option<EffectId> {
    let about = loader.about((id, node));
    let section = Section::new(node, "an effect", keys::EFFECT, loader.log)?;
    let stacking = section.get("type").and_then(|name| bonus_type(loader, name));
    let book = &loader.book;
    let checker = &mut Checker::new(book, loader.log, scope);
    each::allow_for_slips(checker, &section);
    let to = section.require("to", "\"a_value\"", checker.log)?;
    let (target, member) = target(checker, to)?;
    match (&book[target].each, &member) {
        (Some(each), None) => loader.remarks.extend(name_member(checker, node, &book[target], each)),
        _ if book[target].ty == Type::Any => checker.excuse_unknown_names(),
        _ if node.has("as") => {
            section.forbid(&["as"], "`to` is not a whole family", checker.log);
            checker.excuse_unknown_names();
        }
        _ => {}
    }
    let when = checker.condition(node, "when");
    let (operation, written) = operation(id, &section, checker.log)?;
    let amount = amount(checker, written, operation, &book[target]);
    let situation = checker.message(node, "situation");
    let id = EffectId::new(book.effects.len());
    loader.book.effects.push(Effect {
        about,
        owner,
        target,
        member,
        aim: None,
        operation,
        amount,
        when,
        stacking,
        situation,
    });
    loader.book.values[target.index()].effects.push(id);
    Some(id)
}

/// Lets the formulas of an effect on a whole family name the member. Gives a warning if they use a name
/// for it that means something else inside their option.
fn name_member(checker: &mut Checker<'_>, effect: &Node, family: &Derived, each: &Each) -> Option<Diagnostic> {
    if let Some(node) = effect.get("as") {
        match checker.log.keep(node.text()) {
            Some(name) => each::bind(checker, name, &node.span, &each.ty),
            None => checker.excuse_unknown_names(),
        }
    } else if each.name.is_empty() {
        checker.excuse_unknown_names();
    } else if checker.scope.has(&each.name) {
        return two_meanings(checker, effect, family, each);
    } else {
        checker.scope.add(&each.name, each.ty.clone(), Bound::Member);
    }
    None
}

fn two_meanings(checker: &mut Checker<'_>, effect: &Node, family: &Derived, each: &Each) -> Option<Diagnostic> {
    let formulas: Vec<_> = OPERATIONS.iter().map(|(key, _)| *key).chain(["when"]).collect();
    checker.parsed = Parsed::of(effect, &formulas, "situation");
    let (name, span) = checker.parsed.names().into_iter().find(|(name, _)| *name == each.name)?;
    let (_, own) = checker.scope.names().find(|(known, _)| *known == name)?;
    let member = spare_name(checker.book);
    let mut help = format!("add `as = \"{member}\"` to give the member a name of its own");
    if own.overlaps(&each.ty) {
        help += &format!("; or write `to = \"{}[{name}]\"` to reach this {name} only", family.about.id);
    }
    let warning = Diagnostic::new(Code::ShadowedName, format!("`{name}` has two meanings here")).warning();
    let meaning = format!("this is the option's own `{name}`, whichever member of `{}` is worked out", family.about.id);
    let hidden = format!("`{}` calls each of its members `{name}` too", family.about.id);
    Some(warning.label(span, meaning).label(&family.about.span, hidden).help(help))
}

fn bonus_type(loader: &mut Loader<'_>, node: &Node) -> Option<(String, bool)> {
    let name = loader.log.keep(Text::of(node))?.value;
    if let Some(declared) = loader.sections.find("stacking", name) {
        return Some((name.into(), declared.word(&STACKINGS).unwrap_or(false)));
    }
    let types = loader.section("stacking");
    let error = Diagnostic::new(Code::UnknownName, format!("no type of bonus is called `{name}`")).at(&node.span);
    let error = if loader.log.can_compare(types.len())
        && let Some(near) = words::nearest(name, types.iter().map(|(id, _)| *id))
    {
        error.did_you_mean_this(near, loader.sections.find("stacking", near).map(|declared| &declared.key))
    } else {
        error.help(format!("declare it under `[stacking]`, as `{name} = \"best\"` or `{name} = \"all\"`"))
    };
    loader.log.push(error);
    None
}

/// The value that `to` names, and which member if it names one.
fn target(checker: &mut Checker<'_>, to: &Node) -> Option<(ValueId, Option<Formula>)> {
    let (formula, ty) = checker.infer_node(to, &Type::Any);
    let help = match formula.op {
        Op::Value(value) if checker.book[value].budget.is_none() => return Some((value, None)),
        Op::Member(value, member) => return Some((value, Some(*member))),
        Op::Index(family, member)
            if let Op::Value(value) = family.op
                && checker.book[value].each.is_some() =>
        {
            return Some((value, Some(*member)));
        }
        _ if ty == Type::Any => return None,
        Op::Choice(_) => "a choice holds what was decided; make a `[value.*]` that reads it, and change that",
        Op::Value(_) | Op::Column(..) => "make the budget's total a `[value.*]`, and change that",

        _ => "name a `[value.*]`, or one member of a family",
    };
    let message = format!("an effect changes a value, and `{}` is not one", to.span.unquoted());
    checker.log.push(Diagnostic::new(Code::TypeMismatch, message).at(&formula.span).help(help));
    None
}

/// The one thing that an effect does, and its amount as written.
fn operation<'n>(id: &str, section: &Section<'n>, report: &mut Report) -> Option<(Operation, &'n Node)> {
    let mut given = OPERATIONS.iter().filter_map(|&(key, operation)| Some((key, operation, section.get(key)?)));
    let Some((key, operation, amount)) = given.next() else {
        if section.is_clean() {
            let error = Diagnostic::new(Code::MissingKey, format!("the effect `{id}` does not say what it does"));
            let keys = words::quoted(OPERATIONS.map(|(key, _)| key), "or");
            report.push(error.at(&section.node.key).help(format!("add one of {keys}")));
        }
        return None;
    };
    for (other, ..) in given {
        section.forbid(&[other], &format!("an effect does one thing, and this one has `{key}`"), report);
    }
    if operation != Operation::Add {
        section.forbid(&["type"], "only bonuses that `add` have a type", report);
    }
    Some((operation, amount))
}

fn amount(checker: &mut Checker<'_>, node: &Node, operation: Operation, value: &Derived) -> Formula {
    let ty = value.member_type().present();
    if !works_on(operation, ty) {
        let found = checker.book.describe(ty);
        let message = format!("`{}` does not work on `{}`, which is {found}", node.key.text(), value.about.id);
        let error =
            Diagnostic::new(Code::TypeMismatch, message).at(&node.key).label(&value.about.span, "it is defined here");
        let help = "`include` adds to a list, `set` replaces anything, and the others work on numbers and dice";
        checker.log.push(error.help(help));
        return Formula::invalid(&node.span);
    }
    let entry = if let Type::List(entry) = ty { entry } else { ty };
    let (formula, found) = written_amount(checker, node, ty, entry);
    if *ty == Type::Number && *found.present() == Type::Dice {
        let message = format!("`{}` is a number, so an effect cannot give it dice", value.about.id);
        let error = Diagnostic::new(Code::TypeMismatch, message)
            .at(&formula.span)
            .label(&value.about.span, "it is defined here");
        checker.log.push(error.help("give the value `type = \"dice\"`, or keep the dice in a value of their own"));
        return formula;
    }
    let is_one_entry = operation == Operation::Include && !matches!(found.present(), Type::List(_));
    let wanted = if is_one_entry { entry } else { ty };
    checker.fit((formula, found), &wanted.clone().maybe_if(true))
}

fn works_on(operation: Operation, ty: &Type) -> bool {
    match operation {
        Operation::Set => true,
        Operation::Include => matches!(ty, Type::List(_) | Type::Any),
        Operation::Add | Operation::Multiply | Operation::AtLeast | Operation::AtMost => ty.fits(&Type::Dice),
    }
}

/// An option's id, or a list, is data as in a field. Anything else is a formula.
fn written_amount(checker: &mut Checker<'_>, node: &Node, whole: &Type, entry: &Type) -> Typed {
    if let (Type::Option(kinds), Some(name)) = (entry, node.as_text())
        && !checker.knows(name)
        && !checker.book.options_named(kinds, name).is_empty()
    {
        return (cells::cell(checker, node, entry), entry.clone());
    }
    checker.infer_node(node, if node.is_list() { whole } else { entry })
}
