//! `from = "items.csv"`. A spreadsheet becomes the nodes that the same options or rows would be in TOML, before its
//! layer is merged, so nothing after this knows the difference.

mod headings;
mod options;
mod reading;
mod rows;

pub(crate) use headings::id_from;
pub(super) use reading::Reader;

use super::{
    declared::{Declared, TableSite, descend, descend_mut},
    merge,
};
use crate::{
    diagnostic::{Code, Diagnostic, Report, words},
    syntax::{
        document::{Data, Node},
        spreadsheet::{CellReader, Spreadsheet, is_csv},
    },
};
use rustc_hash::FxHashSet;
use std::path::Path;

/// Puts the options and rows of a layer's spreadsheets in place of each `from`. Nothing, if a file cannot be read.
pub(super) fn expand(
    layer: &mut Node,
    base: Option<&Node>,
    reader: &mut Reader<'_>,
    report: &mut Report,
) -> Option<()> {
    let declared = Declared { layer, base };
    let kinds = layer.get("kind").into_iter().flat_map(Node::entries);
    let kinds: Vec<_> =
        kinds.filter_map(|(id, kind)| Some((id.to_owned(), reader.all(from_of(kind)?, report)))).collect();
    let tables: Vec<_> = table_files(declared).map(|(site, from)| (site, reader.all(from, report))).collect();
    if kinds.is_empty() && tables.is_empty() {
        return Some(());
    }
    let kinds: Vec<_> = kinds.into_iter().map(|(id, sheets)| Some((id, sheets?))).collect::<Option<_>>()?;
    let tables: Vec<_> = tables.into_iter().map(|(site, sheets)| Some((site, sheets?))).collect::<Option<_>>()?;

    let names = names_with_commas(declared, kinds.iter().flat_map(|(_, sheets)| sheets));
    let mut cells = CellReader::new(layer.layer, &names, report);
    for (kind, sheets) in kinds {
        let options = options::read(&kind, &sheets, Declared { layer, base }, &mut cells)?;
        let from = descend_mut(layer, &["kind".into(), kind.clone()])?.as_table_mut()?.shift_remove("from");
        let place = from.map_or_else(|| layer.span.clone(), |from| from.key);
        add_options(layer, kind, cells.node(Data::Table(options.into()), &place), cells.report);
    }
    for (site, sheets) in tables {
        rows::fill(descend_mut(layer, &site.path)?, &site, &sheets, &mut cells)?;
    }
    Some(())
}

/// A misspelt `from` is reported with the other keys. Reading on as if it were right keeps its echoes away.
fn from_of(owner: &Node) -> Option<&Node> {
    let is_meant = |(key, node): &(&str, &Node)| {
        node.as_text().is_some_and(|name| is_csv(Path::new(name))) && words::one_slip_apart(key, "from")
    };
    owner.get("from").or_else(|| owner.entries().find(is_meant).map(|(_, node)| node))
}

fn table_files(declared: Declared<'_>) -> impl Iterator<Item = (TableSite, &Node)> {
    let is_choice = |site: &TableSite| site.default.is_none() && site.path[0] != "table";
    let sites = declared.table_sites(&["from"]).into_iter().filter(move |site| !is_choice(site));
    sites.filter_map(move |site| descend(declared.layer, &site.path)?.get("from").map(|from| (site, from)))
}

fn names_with_commas<'a>(declared: Declared<'a>, sheets: impl Iterator<Item = &'a Spreadsheet>) -> FxHashSet<String> {
    let definitions = declared.roots().flat_map(Node::entries).flat_map(|(_, section)| section.entries());
    let written = definitions.filter_map(|(_, definition)| definition.get("name")?.as_text());
    let names = written.chain(sheets.flat_map(options::names));
    names.filter(|name| name.contains(',')).map(words::loose).collect()
}

/// What the layer's rule files say about an option is added to its row.
fn add_options(layer: &mut Node, kind: String, mut options: Node, report: &mut Report) {
    let Some(sections) = layer.as_table_mut() else { return };
    let Some(written) = sections.get_mut(&kind) else { return drop(sections.insert(kind, options)) };
    let Some(additions) = written.as_table_mut() else { return };
    for (id, addition) in std::mem::take(additions) {
        let Some(rows) = options.as_table_mut() else { return };
        match rows.get_mut(&id) {
            Some(row) if addition.as_table().is_some() => add_to_row(row, addition, report),
            _ => drop(rows.insert(id, addition)),
        }
    }
    written.data = options.data;
}

fn add_to_row(row: &mut Node, mut addition: Node, report: &mut Report) {
    let mut is_set_twice = |key: &String, node: &mut Node| {
        let Some(cell) = row.get(key).filter(|cell| cell.as_table().is_none()) else { return false };
        report.push(
            Diagnostic::new(Code::Duplicate, format!("`{key}` is set both here and in a spreadsheet"))
                .label(&node.key, "set again here")
                .label(&cell.span, "first set here")
                .help("remove this line, or empty the cell"),
        );
        true
    };
    if let Some(keys) = addition.as_table_mut() {
        keys.retain(|key, node| !is_set_twice(key, node));
    }
    merge::join(row, addition, report);
}
