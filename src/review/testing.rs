//! Running a ruleset's own `[test.*]`.

use crate::{
    character::{Character, Evaluation},
    compile::{
        Log,
        answers::Reader,
        check::{Checker, Scope},
    },
    diagnostic::{Code, Diagnostic, words},
    evaluate::{Culprit, Frame, Status, wording},
    model::{Formula, Rulebook, Ruleset, Type, Value},
    syntax::{
        document::{Data, Deferred, Node, Section, Text},
        keys,
    },
};

use std::collections::BTreeSet;

/// A test that has been read.
pub(crate) struct Case<'r> {
    character: Character<'r>,
    node: &'r Node,
    status: Option<Status>,
    values: Vec<(Formula, &'r Node)>,
    holds: Vec<Formula>,
}

impl<'r> Case<'r> {
    /// Reads a test. It must not be run if the log gains an error.
    pub fn read(ruleset: &'r Ruleset, test: &'r Deferred, log: &mut Log) -> Option<Self> {
        let node = &test.node;
        let section = Section::new(node, "a test", keys::TEST, log)?;
        if section.is_clean() && ["status", "values", "fails", "holds"].iter().all(|key| node.get(key).is_none()) {
            let error =
                Diagnostic::new(Code::MissingKey, format!("the test `{}` expects nothing", test.id)).at(&node.key);
            log.push(error.help("add `status`, `values`, `fails` or `holds`"));
        }
        let status = section.word(
            "status",
            &[("legal", Status::Legal), ("incomplete", Status::Incomplete), ("illegal", Status::Illegal)],
            log,
        );
        for name in section.names("fails", log) {
            log.keep(
                Character::new(ruleset)
                    .add_waiver(name.value, "a test", name.span)
                    .map_err(|error| error.reworded(format!("no rule is called `{}`", name.value))),
            );
        }
        let character = Character::read(ruleset, node, log);
        let mut checker = Checker::new(ruleset, log, &Scope::default());
        let holds = node
            .get("holds")
            .map_or(&[][..], Node::one_or_more)
            .iter()
            .map(|test| checker.formula(test, &Type::Bool))
            .collect();
        let mut values = Vec::new();
        if let Some(table) = node.get("values")
            && checker.log.keep(table.table()).is_some()
        {
            for (name, expected) in table.entries() {
                let (formula, _) = checker.infer_text(&Text::new(name, &expected.key), &Type::Any);
                values.push((formula, expected));
            }
        }
        Some(Self { character, node, status, values, holds })
    }

    /// What is not as expected.
    pub fn run(&self) -> Vec<Diagnostic> {
        let evaluation = self.character.evaluate();
        let mut wrong = Vec::new();
        wrong.extend(self.wrong_status(&evaluation));
        wrong.extend(self.wrong_failures(&evaluation));
        if self.status.is_none() && self.node.get("fails").is_none() {
            let help = "the test's character is illegal; if that is meant, say so with `fails` or `status`";
            let errors = evaluation.problems().iter().filter(|problem| problem.is_error());
            wrong.extend(errors.map(|error| error.clone().help(help)));
        }
        wrong.extend(self.wrong_figures(&evaluation));
        wrong
    }

    fn wrong_status(&self, evaluation: &Evaluation<'_>) -> Option<Diagnostic> {
        let expected = self.status?;
        if expected == evaluation.status() {
            return None;
        }
        let error =
            mismatch("the status", &expected.to_string(), &evaluation.status().to_string(), self.node.get("status")?);
        Some(error.help(reasons(evaluation)))
    }

    fn wrong_failures(&self, evaluation: &Evaluation<'_>) -> Option<Diagnostic> {
        let ruleset = self.character.ruleset;
        let node = self.node.get("fails")?;
        let usual = |name: &str| {
            Culprit::named(ruleset, name).map_or_else(|| words::loose(name), |culprit| culprit.name(ruleset))
        };
        let expected: BTreeSet<_> = node.one_or_more().iter().filter_map(Node::as_text).map(usual).collect();
        let mut actual = BTreeSet::new();
        for problem in evaluation.problems() {
            let name = problem.rule().unwrap_or(problem.code());
            // Here a plain id also stands for the choice or budget that shares it with a rule.
            let plain = name.strip_prefix("choice.").or(name.strip_prefix("budget.")).unwrap_or(name);
            let is_named_plainly = expected.contains(plain) && !expected.contains(name);
            actual.insert(if is_named_plainly { plain } else { name }.to_owned());
        }
        if expected == actual {
            return None;
        }
        Some(mismatch("the rules that fail", &listed(expected), &listed(actual), node).help(reasons(evaluation)))
    }

    /// The `values` and `holds` that are not as expected.
    fn wrong_figures(&self, evaluation: &Evaluation<'_>) -> Vec<Diagnostic> {
        const MEND: &str = "mend the rule, or else the test";
        let evaluator = evaluation.evaluator();
        let mut wrong = Vec::new();
        for (formula, node) in &self.values {
            let value = evaluator.evaluate(formula, &Frame::TOP);
            let help = if value.is_known() { MEND.into() } else { reasons(evaluation) };
            compare(evaluator.ruleset, &formula.text(), &value, node, &mut |error| wrong.push(error.or_help(&help)));
        }
        for test in &self.holds {
            if evaluator.holds(Some(test), &Frame::TOP) != Some(true) {
                let found = format!("it is `{}`", wording::filled_in(&evaluator, test, &Frame::TOP));
                let error = Diagnostic::new(Code::TestFailed, format!("expected `{}` to hold", test.text()));
                wrong.push(error.label(&test.span, found).help(MEND));
            }
        }
        wrong
    }
}

fn listed(names: BTreeSet<String>) -> String {
    if names.is_empty() { "none".into() } else { Vec::from_iter(names).join(", ") }
}

fn reasons(evaluation: &Evaluation<'_>) -> String {
    let reasons: Vec<_> = evaluation.diagnostics().iter().take(5).map(|problem| problem.message().to_owned()).collect();
    if reasons.is_empty() { "the character breaks no rule and lacks nothing".into() } else { reasons.join("\n") }
}

fn mismatch(what: &str, expected: &str, actual: &str, node: &Node) -> Diagnostic {
    Diagnostic::new(Code::TestFailed, format!("expected {what} to be {expected}, but found {actual}"))
        .label(&node.span, format!("found {actual}"))
}

/// A family is compared on the members that the test names.
fn compare(ruleset: &Ruleset, name: &str, value: &Value, expected: &Node, report: &mut dyn FnMut(Diagnostic)) {
    if let (Value::Map(map), Data::Table(_)) = (value, &expected.data) {
        for (key, node) in expected.entries() {
            match map.entries.iter().find(|(known, _)| words::loose(&ruleset.key(known)) == words::loose(key)) {
                Some((_, member)) => compare(ruleset, &format!("{name}.{key}"), member, node, report),
                None => {
                    let known: Vec<_> = map.entries.iter().map(|(key, _)| ruleset.key(key)).collect();
                    report(
                        Diagnostic::new(Code::TestFailed, format!("`{name}` has no `{key}`"))
                            .at(&node.key)
                            .suggest(key, known.iter().map(String::as_str)),
                    );
                }
            }
        }
    } else if !matches(ruleset, value, expected) {
        let actual = if value.is_unknown() { "it unknown".into() } else { ruleset.show(value) };
        report(mismatch(&format!("`{name}`"), expected.as_text().unwrap_or(expected.span.text()), &actual, expected));
    }
}

fn matches(ruleset: &Ruleset, value: &Value, expected: &Node) -> bool {
    match (&expected.data, value) {
        (Data::Number(number), _) => value.number() == Some(*number),
        (Data::Bool(yes), _) => value.truth() == Some(*yes),
        (Data::List(nodes), Value::List(items)) => {
            nodes.len() == items.len() && items.iter().zip(nodes).all(|(item, node)| matches(ruleset, item, node))
        }
        (Data::Text(text), Value::Unknown) => text == "unknown",
        (Data::Text(text), Value::Text(actual)) => **text == **actual,
        (Data::Text(text), Value::Range(range)) => crate::number::Interval::parse(text) == Some(*range),
        (Data::Text(text), Value::Dice(dice)) => {
            crate::Dice::parse(text).is_ok_and(|expected| expected.to_string() == dice.to_string())
        }
        (Data::Text(text), _) => {
            [ruleset.key(value), ruleset.show(value)].iter().any(|name| words::loose(name) == words::loose(text))
        }
        _ => false,
    }
}

/// Reads the names in a test of a ruleset that may be broken, so that an editor can follow and complete them.
pub(crate) fn mention_names(book: &Rulebook, test: &Deferred, log: &mut Log) {
    for (name, node) in test.node.get("choices").into_iter().flat_map(Node::entries) {
        if let Some(choice) = book.choice_named(name, &node.key, log) {
            Reader { book, log, prefer: &mut |_, _| None }.answer(choice, node);
        }
    }
    let mut checker = Checker::new(book, log, &Scope::default());
    for formula in test.node.get("holds").map_or(&[][..], Node::one_or_more) {
        checker.formula(formula, &Type::Bool);
    }
    for (name, node) in test.node.get("values").into_iter().flat_map(Node::entries) {
        let (_, ty) = checker.infer_text(&Text::new(name, &node.key), &Type::Any);
        if let Type::Map(key, _) = ty.present()
            && let Type::Option(kinds) = &**key
        {
            for (member, figure) in node.entries() {
                checker.log.option(book, kinds, member, &figure.key);
            }
        }
    }
}
