//! `[own.KIND.ID]`: the options that only one character has. They are the last overlay, and can only add.

use super::{Edits, merge};
use crate::{
    diagnostic::{Code, Diagnostic, Report, words},
    limits,
    syntax::document::{Data, Node},
};

/// Lays a character's own options over its rules. What is wrong with an option's keys is for the loader to find.
pub(super) fn apply(root: &mut Node, own: &Node, edits: &mut Edits, report: &mut Report) -> Option<()> {
    let mut layer = own.clone();
    let errors = report.errors;
    report.keep(own.table().map_err(|error| error.help("write a heading such as `[own.weapon.dawn]`")))?;
    if own.entries().flat_map(|(_, options)| options.entries()).count() > limits::OWN_OPTIONS {
        report.push(Diagnostic::limit("options of a character's own", limits::OWN_OPTIONS).at(&own.key));
        return None;
    }
    for (kind, options) in layer.as_table_mut()? {
        let Some(declared) = report.keep(declaration(root, kind, options)) else { continue };
        for (id, option) in options.as_table_mut()? {
            if report.keep(check_new(root, edits, kind, id, option)).is_some() {
                complete(option, id, declared);
            }
        }
    }
    if report.errors > errors {
        return None;
    }
    merge::overlay(root, layer, &|_| true, edits, report);
    Some(())
}

fn declaration<'n>(root: &'n Node, kind: &str, options: &Node) -> Result<&'n Node, Diagnostic> {
    let kinds = root.get("kind");
    let Some(declared) = kinds.and_then(|kinds| kinds.get(kind)) else {
        let known = kinds.into_iter().flat_map(Node::entries).map(|(id, _)| id);
        let error = Diagnostic::new(Code::UnknownKind, format!("no kind is called `{kind}`")).at(&options.key);
        if options.has("like") || options.get("name").is_some_and(|name| name.as_text().is_some()) {
            return Err(error.help(format!("the kind goes before the id: `[own.KIND.{kind}]`")));
        }
        return Err(error.suggest(kind, known).or_help("this ruleset has no kinds of option"));
    };
    options.table()?;
    Ok(declared)
}

fn check_new(root: &Node, edits: &Edits, kind: &str, id: &str, option: &Node) -> Result<(), Diagnostic> {
    option.table().map_err(|error| error.help(format!("give the option an id in its heading: `[own.{kind}.ID]`")))?;
    let renames = edits.renames();
    let Some(known) = root.get(kind).and_then(|options| options.get(renames.current(kind, id))) else { return Ok(()) };
    Err(Diagnostic::new(Code::Duplicate, format!("the rules have a {kind} called `{id}` already"))
        .at(&option.key)
        .label(&known.key, "it is defined here")
        .help(format!("give yours another id, and start it as a copy with `like = \"{id}\"`")))
}

/// An option that is like no other needs only a name: what it leaves out is nothing, where a field has such a thing.
fn complete(option: &mut Node, id: &str, kind: &Node) {
    let span = option.key.clone();
    let is_copy = option.has("like");
    let Some(keys) = option.as_table_mut() else { return };
    keys.entry("name".into()).or_insert_with(|| Node::new(Data::Text(words::title(id)), span.clone()));
    if is_copy {
        return;
    }
    for (field, declared) in kind.get("fields").into_iter().flat_map(Node::entries) {
        if let Some(nothing) = nothing_for(declared) {
            keys.entry(field.into()).or_insert_with(|| Node::new(nothing, span.clone()));
        }
    }
}

fn nothing_for(field: &Node) -> Option<Data> {
    if ["default", "optional", "per"].iter().any(|key| field.has(key)) {
        return None;
    }
    match field.get("type").unwrap_or(field).as_text()?.trim() {
        "number" | "dice" => Some(Data::Number(0.into())),
        "yes/no" => Some(Data::Bool(false)),
        "text" => Some(Data::Text(String::new())),
        list if list.starts_with("list of ") => Some(Data::List(vec![])),
        _ => None,
    }
}
