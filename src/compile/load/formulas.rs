//! `[formula.*]`: formulas with a name and inputs. Each is checked where it is used, since its types come from there.

use super::{Loader, names, removals, sections::FORMULAS};
use crate::{
    compile::{
        Log,
        check::{Scope, named},
    },
    diagnostic::{Code, Diagnostic},
    limits,
    model::NamedFormula,
    syntax::{
        document::{Data, Node, Section, Text},
        expr::{self, Expr},
        keys,
    },
};

pub(super) fn declare(loader: &mut Loader<'_>) {
    for &(id, node) in loader.section(FORMULAS) {
        let about = loader.named((id, node));
        let errors = loader.log.errors;
        let section = Section::new(node, "a named formula", keys::FORMULA, loader.log);
        let inputs = inputs(node, loader.log);
        loader.within(inputs.len(), limits::FORMULA_DEPTH, "arguments", node);
        let written = section.and_then(|section| section.require("result", "\"a + b\"", loader.log));
        let mut result = written.and_then(|node| loader.log.keep(parse(node)));
        if loader.log.errors > errors {
            result = None;
        }
        let mut adapts = false;
        if let Some(result) = &result {
            loader.log.dice.note_formula(result);
            adapts = named::adapts(&loader.checker(&Scope::default()), result);
        }
        loader.book.formula_names.insert(id.into(), loader.book.formulas.len());
        loader.book.formulas.push(NamedFormula { about, inputs, result, adapts });
    }
    for (old, new) in loader.renames.within(&["formula"]) {
        if let Some(&at) = loader.book.formula_names.get(new) {
            loader.book.formula_names.entry(old.into()).or_insert(at);
        }
    }
}

fn inputs(formula: &Node, log: &mut Log) -> Vec<String> {
    let mut inputs: Vec<String> = Vec::new();
    for node in formula.listed("inputs").iter().take(limits::FORMULA_DEPTH + 1) {
        let Some(name) = log.keep(Text::of(node)) else { continue };
        log.keep(names::check_name((name.value, &Node::new(node.data.clone(), node.span.clone()))));
        if inputs.iter().any(|known| known == name.value) {
            log.push(names::listed_twice(&name));
        }
        inputs.push(name.value.into());
    }
    inputs
}

fn parse(result: &Node) -> Result<Expr, Diagnostic> {
    match &result.data {
        Data::Text(text) => expr::parse(&Text::new(text, &result.span)),
        Data::Number(number) => expr::parse(&Text::new(&number.to_string(), &result.span)),
        Data::Bool(yes) => expr::parse(&Text::new(&yes.to_string(), &result.span)),
        Data::List(_) | Data::Table(_) => Err(result.expected("a formula").help("write the formula in quotes")),
    }
}

/// Checks as much as can be of the formulas that nothing has used, and warns of them.
pub(super) fn check_unused(loader: &mut Loader<'_>) {
    let unused: Vec<_> =
        (0..loader.book.formulas.len()).filter(|&at| !loader.log.is_used(&loader.book.formulas[at].about)).collect();
    for &at in &unused {
        let checker = &mut loader.checker(&Scope::default());
        if !removals::are_named(checker, |checker| named::check_alone(checker, at)) {
            named::check_alone(checker, at);
        }
    }
    for about in unused.iter().map(|&at| &loader.book.formulas[at].about).take(limits::DIAGNOSTICS) {
        if about.span.source.path.is_some() && !loader.log.is_used(about) {
            let warning = Diagnostic::new(Code::Unused, format!("nothing uses the formula `{}`", about.id)).warning();
            loader.remarks.push(warning.at(&about.span).help("use it in another formula, or remove it"));
        }
    }
}
