//! The edits that change what is loaded with a character: its own options, and its companions.

use super::Companion;
use crate::{
    character::{CharacterFile, Setting},
    compile::Log,
    diagnostic::{Code, Diagnostic, Error, Span, printable, words},
    model::{KindId, Ruleset},
    sources::{Location, id_from},
};
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

/// One change to a character's file.
#[derive(Clone, Debug)]
pub enum FileEdit {
    /// Makes an option that only this character has. The name is what it is called, and the value is the option
    /// that it is like, or a kind to start with nothing.
    MakeOwn(Setting),
    /// Sets a key of one, as in `dawn.damage`. An empty value takes the key away. The kind may come first, and
    /// `weapon.dawn` with no key makes the option.
    SetOwn(Setting),
    /// Takes one away, by its id or its name.
    DropOwn(String),
    /// The path is that by which its file is opened, and not that from the character's.
    AddCompanion(PathBuf),
    /// By either path.
    DropCompanion(PathBuf),
}

/// All that decides which rules a file loads. Files in one folder with the same key can share a compiled ruleset.
pub fn rules_key(file: &CharacterFile) -> String {
    json!(["ruleset", "with", "own"].map(|key| file.root.get(key).map(|node| node.to_json()))).to_string()
}

/// A file with some edits made, all or none. `ruleset` is what it loads now; it needs loading again if [`rules_key`] changes.
///
/// # Errors
/// When an edit names something that is not there.
pub fn changed_file(file: &CharacterFile, ruleset: &Ruleset, edits: &[FileEdit]) -> Result<CharacterFile, Error> {
    if edits.is_empty() {
        return file.with_text(file.text());
    }
    let text = file.rewritten(|document| {
        let mut log = Log::default();
        for edit in edits {
            let done = match edit {
                FileEdit::MakeOwn(setting) => make_own(document, ruleset, setting, None, &mut log),
                FileEdit::SetOwn(setting) => match after_kind(document, ruleset, setting) {
                    Some((kind, rest)) if !rest.name.text().contains('.') => {
                        make_own(document, ruleset, &rest, Some(kind), &mut log)
                    }
                    Some((_, rest)) => set_own(document, &rest),
                    None => set_own(document, setting),
                },
                FileEdit::DropOwn(name) => drop_own(document, file, name),
                FileEdit::AddCompanion(path) => add_companion(document, file, path),
                FileEdit::DropCompanion(path) => drop_companion(document, file, path),
            };
            log.keep(done);
        }
        log.into_result(())
    })?;
    file.with_text(&text)
}

/// The table under a key, made if need be. One that is made shows no heading until it has keys of its own.
fn table_in<'t>(outer: &'t mut dyn TableLike, key: &str) -> Result<&'t mut dyn TableLike, Diagnostic> {
    if !outer.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        outer.insert(key, Item::Table(table));
    }
    outer.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| {
        Diagnostic::new(Code::WrongType, format!("`{key}` has no keys inside it")).help("set it as a whole")
    })
}

/// Where an own option is.
struct Own {
    kind: String,
    id: String,
}

fn all_own(document: &DocumentMut) -> Vec<(Own, &Item)> {
    fn entries(item: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
        item.and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter)
    }
    let mut all = Vec::new();
    for (kind, options) in entries(document.get("own")) {
        all.extend(entries(Some(options)).map(|(id, option)| (Own { kind: kind.into(), id: id.into() }, option)));
    }
    all
}

fn own_named(document: &DocumentMut, name: &str) -> Result<Own, Diagnostic> {
    let all = all_own(document);
    let ids: Vec<_> = all.iter().map(|(own, _)| own.id.clone()).collect();
    let is_called = |option: &Item| option.get("name").and_then(Item::as_str).map(id_from) == Some(id_from(name));
    let found =
        ids.iter().position(|id| *id == id_from(name)).or_else(|| all.iter().position(|(_, option)| is_called(option)));
    found.and_then(|at| all.into_iter().nth(at)).map(|(own, _)| own).ok_or_else(|| {
        Diagnostic::new(Code::UnknownOption, format!("this character has no option of its own called `{name}`"))
            .suggest(name, ids.iter().map(String::as_str))
            .or_help("make it first, by saying what it is like")
    })
}

/// A setting that starts with a kind, as the file's heading does, without that kind.
fn after_kind(document: &DocumentMut, ruleset: &Ruleset, setting: &Setting) -> Option<(KindId, Setting)> {
    let (first, rest) = setting.name.text().split_once('.')?;
    if own_named(document, first).is_ok() {
        return None;
    }
    let kind = *ruleset.kind_ids.get(&words::loose(first))?;
    let end = setting.name.range().end;
    Some((kind, Setting { name: Span::new(&setting.name.source, end - rest.len()..end), ..setting.clone() }))
}

fn make_own(
    document: &mut DocumentMut,
    ruleset: &Ruleset,
    setting: &Setting,
    kind: Option<KindId>,
    log: &mut Log,
) -> Result<(), Diagnostic> {
    let name = printable(setting.name.text().trim());
    let original = setting.value.text();
    let id = id_from(&name);
    if id.is_empty() || original.is_empty() {
        let error = Diagnostic::new(Code::MissingKey, "an own option needs a name, and something to be like");
        return Err(error.at(&setting.whole).help("write its name, then `=`, then an option or a kind"));
    }
    if all_own(document).iter().any(|(own, _)| own.id == id) {
        let error = Diagnostic::new(Code::Duplicate, format!("this character has its own `{id}` already"));
        return Err(error
            .at(&setting.name)
            .help(format!("choose another name, or change one key, such as `{id}.name`")));
    }
    let kinds = kind.map_or_else(|| ruleset.kind_ids().collect(), |kind| vec![kind]);
    let mut option = Table::new();
    let kind = match ruleset.kind_ids.get(&words::loose(original)) {
        Some(&kind) if ruleset.options_named(&kinds, original).is_empty() => kind,
        _ => {
            let Some(original) = log.option(ruleset, &kinds, original, &setting.value) else { return Ok(()) };
            option["like"] = toml_edit::value(&ruleset[original].about.id);
            ruleset[original].kind
        }
    };
    option["name"] = toml_edit::value(if name == id { words::title(&id) } else { name });
    table_in(table_in(document.as_table_mut(), "own")?, &ruleset[kind].about.id)?.insert(&id, Item::Table(option));
    Ok(())
}

/// A value is written as in a file, except that words need no quotes.
fn value_of(key: &str, written: &str) -> Value {
    let is_text = ["name", "description"].contains(&key);
    match written.parse::<Value>() {
        Ok(value) if value.is_str() || !(is_text || value.is_datetime()) => value,
        _ => written.into(),
    }
}

fn set_own(document: &mut DocumentMut, setting: &Setting) -> Result<(), Diagnostic> {
    let path: Vec<_> = setting.name.text().split('.').map(str::trim).collect();
    let [name, outer @ .., key] = &path[..] else {
        let error = Diagnostic::new(Code::MissingKey, "this does not say which key to set").at(&setting.name);
        return Err(error.help("write the option, a dot and the key, such as `dawn.damage`"));
    };
    let Own { kind, id } = own_named(document, name).map_err(|error| error.at(&setting.name))?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for step in ["own", &kind, &id].iter().chain(outer) {
        table = table_in(table, step).map_err(|error| error.at(&setting.name))?;
    }
    if setting.value.text().is_empty() {
        table.remove(key);
        return Ok(());
    }
    let mut value = value_of(key, setting.value.text());
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
    Ok(())
}

fn mentions(json: &Json, own: &Own) -> bool {
    match json {
        Json::String(text) => text.rsplit('.').next().is_some_and(|last| words::loose(last) == own.id),
        Json::Array(items) => items.iter().any(|item| mentions(item, own)),
        Json::Object(entries) => {
            entries.iter().any(|(key, entry)| key != "why" && key != "name" && mentions(entry, own))
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => false,
    }
}

fn drop_own(document: &mut DocumentMut, file: &CharacterFile, name: &str) -> Result<(), Diagnostic> {
    let own = own_named(document, name)?;
    let uses = ["choices", "log", "bonus"].into_iter().filter_map(|key| file.root.get(key));
    let mut parts = uses.flat_map(|node| {
        if node.is_list() {
            node.one_or_more().iter().collect()
        } else {
            node.entries().map(|(_, part)| part).collect::<Vec<_>>()
        }
    });
    if let Some(part) = parts.find(|part| part.key.text() != "name" && mentions(&part.to_json(), &own)) {
        let error = Diagnostic::new(Code::BadChoice, format!("`{}` is still in use", own.id)).at(&part.key);
        return Err(error.help("first take back the gift of it and any bonus to it, or remove it from its list"));
    }
    let all = table_in(document.as_table_mut(), "own")?;
    let options = table_in(all, &own.kind)?;
    options.remove(&own.id);
    if options.is_empty() {
        all.remove(&own.kind);
    }
    if all.is_empty() {
        document.remove("own");
    }
    Ok(())
}

/// The list of companions, made if need be.
fn companions(document: &mut DocumentMut) -> Array {
    let listed = document.get("companions");
    listed.and_then(Item::as_array).cloned().unwrap_or_else(|| listed.and_then(Item::as_str).into_iter().collect())
}

/// The position in the list of the companion whose file is at a path.
fn position_of(listed: &Array, file: &CharacterFile, path: &Path) -> Option<usize> {
    let files = &file.files;
    listed.iter().position(|written| {
        let written = written.as_str().unwrap_or_default().into();
        let companion = Companion { written, span: file.root.span.clone(), location: None, line: None };
        files.canonical(&companion.path(files)) == files.canonical(path)
    })
}

fn add_companion(document: &mut DocumentMut, file: &CharacterFile, path: &Path) -> Result<(), Diagnostic> {
    let mut listed = companions(document);
    if position_of(&listed, file, path).is_some() {
        let error = Diagnostic::new(Code::Duplicate, format!("`{}` is a companion already", path.display()));
        return Err(error.help("for two alike, copy the file"));
    }
    let written = Location::of(path, &file.files).written_in(&file.home());
    listed.push(written.strip_prefix("./").unwrap_or(&written));
    document["companions"] = toml_edit::value(listed);
    Ok(())
}

fn drop_companion(document: &mut DocumentMut, file: &CharacterFile, path: &Path) -> Result<(), Diagnostic> {
    let mut listed = companions(document);
    let Some(at) = position_of(&listed, file, path).or_else(|| position_of(&listed, file, &file.home().join(path)))
    else {
        let name = path.display().to_string();
        let known: Vec<_> = listed.iter().filter_map(Value::as_str).collect();
        let error = Diagnostic::new(Code::NotFound, format!("`{name}` is not a companion of this character"));
        return Err(error.suggest(&name, known).or_help("it has none"));
    };
    listed.remove(at);
    if listed.is_empty() {
        document.remove("companions");
    } else {
        document["companions"] = toml_edit::value(listed);
    }
    Ok(())
}
