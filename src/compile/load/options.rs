//! What each option puts in the fields of its kind, and what it has where it leaves one out.

use super::Loader;
use crate::{
    compile::{
        Log,
        check::{Checker, Scope, cells},
    },
    diagnostic::{Code, Diagnostic, Span, words},
    model::{Field, Formula, Kind, KindId, Op, OptionId, Rulebook, Type, Value},
    syntax::{document::Node, keys, spreadsheet::is_in_spreadsheet},
};

/// What a field does about gaps.
struct Gaps {
    is_required: bool,
    /// For a `per` field, what a key that is left out gives.
    otherwise: Option<Value>,
}

impl Gaps {
    /// The entries that stand in for keys left out of a `per` field. Over a large kind there are none,
    /// and only look-ups see the default, since every option would otherwise hold a copy of the kind.
    fn filler(&self, per: &Kind) -> Vec<(Value, Value)> {
        const SMALL_KIND: usize = 64;
        match &self.otherwise {
            Some(value) if per.range.len() <= SMALL_KIND => {
                per.options().map(|key| (key.into(), value.clone())).collect()
            }
            _ => vec![],
        }
    }
}

/// The kind that a `per` field has an entry for each option of, and the type of an entry.
fn per(field: &Field) -> Option<(KindId, &Type)> {
    let Type::Map(key, entry) = &field.ty else { return None };
    let Type::Option(kinds) = &**key else { return None };
    Some((kinds[0], entry))
}

pub(super) fn define(loader: &mut Loader<'_>) {
    for kind in loader.book.kind_ids() {
        let gaps: Vec<_> = (0..loader.book[kind].fields.len()).map(|at| define_default(loader, kind, at)).collect();
        if !may_lack_fields(loader.kind_nodes[kind.index()]) {
            for option in loader.book[kind].options() {
                define_option(loader, option, &gaps);
            }
        }
    }
}

/// Whether a mistake in a kind may have hidden some of its fields, so that every option would seem wrong.
fn may_lack_fields(kind: &Node) -> bool {
    kind.entries().any(|(key, node)| match key {
        "fields" => node.as_table().is_none(),
        _ => !keys::has(keys::KIND, key) && node.as_table().is_some(),
    })
}

fn define_default(loader: &mut Loader<'_>, kind: KindId, at: usize) -> Gaps {
    let book = &loader.book;
    let field = &book[kind].fields[at];
    let span = &field.about.span;
    let fields = loader.kind_nodes[kind.index()].get_as_meant("fields");
    let written = fields.and_then(|fields| fields.get(&field.about.id)?.get("default"));
    let mut checker = Checker::new(book, loader.log, &Scope::of_fields(book, kind, None));
    let default = match (written, per(field)) {
        (Some(node), Some((_, entry))) => {
            Some(Formula::constant(cells::constant(&mut checker, node, entry), &node.span))
        }
        (Some(node), None) => Some(cells::cell(&mut checker, node, &field.ty)),
        (None, per) => {
            per.map_or(&field.ty, |(_, entry)| entry).is_maybe().then(|| Formula::constant(Value::None, span))
        }
    };
    let otherwise = default.as_ref().and_then(Formula::as_constant).cloned();
    let gaps = Gaps { is_required: default.is_none() && field.ty != Type::Any, otherwise };
    loader.book.kinds[kind.index()].fields[at].default = match (default, per(field)) {
        (Some(_), Some((per, _))) => {
            Formula::constant(Value::map(gaps.filler(&book[per]), gaps.otherwise.clone()), span)
        }
        (Some(default), None) => default,
        (None, _) => Formula::invalid(span),
    };
    gaps
}

fn define_option(loader: &mut Loader<'_>, option: OptionId, gaps: &[Gaps]) {
    let node = loader.option_nodes[option.index()];
    if loader.log.keep(node.table()).is_none() {
        return;
    }
    let book = &loader.book;
    let kind = &book[book[option].kind];
    let meant = check_keys(kind, node, loader.log);
    let is_copy = check_original(book, book[option].kind, node, loader.log);
    let mut checker = Checker::new(book, loader.log, &Scope::of_fields(book, book[option].kind, Some(option)));
    let mut fields = Vec::with_capacity(gaps.len());
    let mut entries = Vec::new();
    for (at, (field, gaps)) in kind.fields.iter().zip(gaps).enumerate() {
        let cell = node.get(&field.about.id);
        let may_be_misspelt = meant.iter().any(|near| near.is_none_or(|near| near == field.about.id || near == "like"));
        if cell.is_none() && gaps.is_required && !may_be_misspelt && !is_copy {
            checker.log.push(missing_field(book, option, field));
        }
        let mut place = |key, span| entries.push((at, key, span));
        fields.push(cell.map(|cell| field_cell(&mut checker, cell, field, gaps, &mut place)));
    }
    loader.book.options[option.index()].fields = fields;
    loader.book.options[option.index()].entries = entries;
}

/// Says whether an option is `like` another. What it lacks is then a mistake in that one, or in its name.
fn check_original(book: &Rulebook, kind: KindId, option: &Node, log: &mut Log) -> bool {
    let Some(like) = option.get("like") else { return false };
    if book[kind].fields.iter().any(|field| field.about.id == "like") {
        return false;
    }
    if let Some(name) = log.keep(like.text()) {
        log.option(book, &[kind], name, &like.span);
    }
    true
}

/// Reports each key that an option cannot have, and gives what each was probably meant to be.
fn check_keys<'k>(kind: &'k Kind, option: &Node, log: &mut Log) -> Vec<Option<&'k str>> {
    let id = &kind.about.id;
    let known = kind.fields.iter().map(|field| field.about.id.as_str()).chain(keys::names(keys::OPTION));
    let mut meant = Vec::new();
    for (key, entry) in option.entries().filter(|(key, _)| !known.clone().any(|known| known == *key)) {
        let article = if id.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
        let error = Diagnostic::new(Code::UnknownKey, format!("{article} {id} has no field `{key}`")).at(&entry.key);
        let near = words::nearest(key, known.clone());
        log.push(match near {
            Some(near) => {
                let field = kind.fields.iter().find(|field| field.about.id == near);
                error.did_you_mean_this(near, field.map(|field| &field.about.span))
            }
            None => {
                error.help(format!("use {}, or add it to `[kind.{id}.fields]`", words::quoted(known.clone(), "or")))
            }
        });
        meant.push(near);
    }
    meant
}

fn missing_field(book: &Rulebook, option: OptionId, field: &Field) -> Diagnostic {
    let id = &field.about.id;
    let is_row = is_in_spreadsheet(&book[option].about.span);
    let lacking = if is_row { "this row".into() } else { format!("`{}`", book[option].about.id) };
    let remedy = if is_row { format!("fill in a cell under the heading `{id}`") } else { format!("add `{id} = ...`") };
    Diagnostic::new(Code::MissingKey, format!("{lacking} has no `{id}`"))
        .at(&book[option].about.span)
        .label(&field.about.span, format!("every {} needs this", book[book[option].kind].about.id))
        .help(format!("{remedy} with {}, or give the field a `default`", book.describe(&field.ty)))
}

/// `place` is told where each entry of a `per` field is written.
fn field_cell(
    checker: &mut Checker<'_>,
    node: &Node,
    field: &Field,
    gaps: &Gaps,
    place: &mut dyn FnMut(OptionId, Span),
) -> Formula {
    let book = checker.book;
    let summary = || format!("{}\n\n{}", book.describe(&field.ty), field.about.description);
    checker.log.describe(&node.key, Some(&field.about.span), summary);
    let Some((per, entry_type)) = per(field) else { return cells::cell(checker, node, &field.ty) };
    if checker.log.keep(node.table()).is_none() {
        return Formula::invalid(&node.span);
    }
    let mut entries = Vec::new();
    let mut has_unknown_key = false;
    for (name, cell) in node.entries().filter(|(name, _)| !book.is_removed(&[per], name)) {
        let key = checker.log.option(book, &[per], name, &cell.key);
        let formula = cells::cell(checker, cell, entry_type);
        has_unknown_key |= key.is_none();
        if let Some(key) = key {
            // In a spreadsheet, the key is the column's heading.
            place(key, if is_in_spreadsheet(&cell.span) { cell.span.clone() } else { cell.key.to(&cell.span) });
            entries.push((Value::from(key), formula));
            for copy in book.own_copies_of(key) {
                entries.push((copy.into(), cells::cell(checker, cell, entry_type)));
            }
        }
    }
    // Where a renamed key and its new id are both present, the later entry, the overlay's, stands.
    entries.reverse();
    entries.extend(gaps.filler(&book[per]).into_iter().map(|(key, value)| (key, Formula::constant(value, &node.span))));
    entries.sort_by_key(|(key, _)| key.option());
    entries.dedup_by_key(|(key, _)| key.option());
    if gaps.is_required && !has_unknown_key && entries.len() < book[per].range.len() {
        checker.log.push(missing_entries(book, node, field, &book[per], &entries));
    }
    checker.fold(Formula { op: Op::Map(entries, gaps.otherwise.clone()), span: node.span.clone() })
}

fn missing_entries(book: &Rulebook, node: &Node, field: &Field, per: &Kind, given: &[(Value, Formula)]) -> Diagnostic {
    let is_absent = |&key: &OptionId| given.binary_search_by_key(&Some(key), |(key, _)| key.option()).is_err();
    let mut absent = per.options().filter(is_absent).map(|key| &book[key].about);
    let ids = words::quoted(absent.clone().map(|key| &key.id), "or");
    Diagnostic::new(Code::MissingEntry, format!("`{}` has no entry for {ids}", field.about.id))
        .at(&node.key)
        .label_if(absent.next().map(|key| &key.span), "this needs an entry")
        .help("add what is missing, or give the field a `default`, or make it `optional`")
}
