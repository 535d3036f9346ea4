//! `[rule.*]`.

use super::{Entry, Loader, each, names, removals};
use crate::{
    compile::check::Scope,
    diagnostic::{Code, Diagnostic, Severity},
    model::{ChoiceId, Formula, Rule, RuleId, Shape, Test, Type},
    syntax::{
        document::{Section, Text},
        keys,
    },
};

const SEVERITIES: [(&str, Severity); 3] =
    [("error", Severity::Error), ("warning", Severity::Warning), ("note", Severity::Note)];

pub(super) fn define(loader: &mut Loader<'_>) {
    let rules: Vec<_> = loader.section("rule").iter().copied().filter(|&rule| !is_left_out(loader, rule)).collect();
    for &entry in &rules {
        declare(loader, entry);
    }
    for (old, new) in loader.renames.within(&["rule"]) {
        if let Some(&rule) = loader.book.rule_names.get(new) {
            loader.book.rule_names.entry(old.into()).or_insert(rule);
        }
    }
    for (at, (_, node)) in rules.iter().enumerate() {
        if let Some(section) = Section::new(node, "a rule", keys::RULE, loader.log) {
            define_rule(loader, at, &section);
        }
    }
}

/// An overlay cannot have known to remove a rule that is newer than itself, along with what the rule is about.
fn is_left_out(loader: &mut Loader<'_>, (id, node): Entry<'_>) -> bool {
    loader.newer_rules.iter().any(|newer| newer == id)
        && removals::are_named(&loader.checker(&Scope::default()), |checker| {
            each::read(checker, node);
            checker.condition(node, "when");
            checker.condition(node, "require");
            checker.message(node, "message");
        })
}

/// Gives a rule its id, so that a rule that looks ahead can name it.
fn declare(loader: &mut Loader<'_>, (id, node): Entry<'_>) {
    let about = loader.identified((id, node));
    loader.book.rule_names.insert(id.into(), RuleId::new(loader.book.rules.len()));
    loader.book.rules.push(Rule {
        about,
        each: None,
        when: None,
        test: Test::Formula(Formula::invalid(&node.key)),
        message: None,
        help: None,
        severity: Severity::Error,
        reroll: false,
        reads: Default::default(),
    });
}

fn define_rule(loader: &mut Loader<'_>, at: usize, section: &Section<'_>) {
    let node = section.node;
    let look_ahead = (node.has("try") || node.has("passes")).then(|| look_ahead(loader, section));
    let mut checker = loader.checker(&Scope::default());
    each::allow_for_slips(&mut checker, section);
    let each = each::read(&mut checker, node);
    let when = checker.condition(node, "when");
    let test =
        look_ahead.unwrap_or_else(|| Test::Formula(checker.required(section, "require", "\"a <= b\"", &Type::Bool)));
    let message = checker.message(node, "message");
    let help = checker.message(node, "help");
    section.forbid_without("each", &["as"], loader.log);
    let severity = section.word("severity", &SEVERITIES, loader.log).unwrap_or(Severity::Error);

    let reroll = node.flag("reroll", loader.log);
    let about = loader.book.rules[at].about.clone();
    loader.book.rules[at] =
        Rule { about, each, when, test, message, help, severity, reroll, reads: Default::default() };
}

fn look_ahead(loader: &mut Loader<'_>, section: &Section<'_>) -> Test {
    section.forbid(&["require", "each"], "this rule looks ahead with `try` and `passes`", loader.log);
    section.require("try", "[\"a_choice\"]", loader.log);
    section.require("passes", "[\"a_rule\"]", loader.log);
    let choices = section.names("try", loader.log).iter().filter_map(|name| tried_choice(loader, name)).collect();
    let rules = section.names("passes", loader.log).iter().filter_map(|name| tried_rule(loader, name)).collect();
    Test::LookAhead(choices, rules)
}

fn tried_choice(Loader { book, log, .. }: &mut Loader<'_>, name: &Text<'_>) -> Option<ChoiceId> {
    let id = names::listed_choice(book, name, log)?;
    let choice = &book[id];
    if choice.ty == Type::Any || (choice.shape == Shape::Single && !choice.kinds().is_empty()) {
        return Some(id);
    }
    let message = format!("`{}` is not a choice of one option, so it cannot be tried", name.value);
    let error =
        Diagnostic::new(Code::TypeMismatch, message).at(name.span).label(&choice.about.span, "it is defined here");
    log.push(error.help("name choices that `pick` a single option"));
    None
}

fn tried_rule(Loader { book, log, sections, .. }: &mut Loader<'_>, name: &Text<'_>) -> Option<RuleId> {
    let Some(&rule) = book.rule_names.get(name.value) else {
        if book.removal_from(&["rule"], name.value).is_none() {
            let rules = book.rules.iter().map(|rule| &rule.about);
            log.unknown_name(&format!("no rule is called `{}`", name.value), name, rules);
        }
        return None;
    };
    if sections.get("rule")[rule.index()].1.has("try") {
        let message = format!("`{}` looks ahead itself, and such rules do not nest", name.value);
        let error =
            Diagnostic::new(Code::Loop, message).at(name.span).label(&book[rule].about.span, "it is defined here");
        log.push(error.help("name the plain rules that it tries instead"));
        return None;
    }
    log.refer(name.span, &book[rule].about, || "a rule".into());
    Some(rule)
}
