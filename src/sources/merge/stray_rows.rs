//! Rows that are written under the wrong heading. Each slip is reported once and then mended, so that it has no echoes.

use crate::{
    diagnostic::{Code, Diagnostic, Report},
    number::Interval,
    sources::declared::{Declared, descend, descend_mut},
    syntax::document::{Data, Node, Table},
};

pub(super) fn report(base: &Node, layer: &mut Node, report: &mut Report) {
    let has_strays = |table: &Node| has_change_in_rows(table) || table.entries().any(|(key, _)| is_row(key));
    for site in (Declared { layer, base: Some(base) }).table_sites_where(&has_strays) {
        let has_earlier_rows =
            descend(base, &site.path).is_some_and(|table| table.has("rows") || table.as_text().is_some());
        let Some(table) = descend_mut(layer, &site.path) else { continue };
        let heading = site.path.join(".");
        if let Some(error) = lift_change(table, &heading) {
            report.push(error);
        }
        if let Some(error) = gather_rows(table, &heading, if has_earlier_rows { "change" } else { "rows" }) {
            report.push(error);
        }
    }
}

fn is_row(key: &str) -> bool {
    Interval::parse(key).is_some()
}

fn has_change_in_rows(table: &Node) -> bool {
    table.get("rows").is_some_and(|rows| rows.has("change"))
}

/// `[table.T.rows.change]`
fn lift_change(table: &mut Node, heading: &str) -> Option<Diagnostic> {
    let keys = table.as_table_mut()?;
    let rows = keys.get_mut("rows")?.as_table_mut()?;
    let change = rows.shift_remove("change")?;
    if rows.is_empty() {
        keys.shift_remove("rows");
    }
    let error = Diagnostic::new(Code::WrongType, "`change` goes in place of `rows`, and not inside it").at(&change.key);
    keys.entry("change".into()).or_insert(change);
    Some(error.help(format!("write `[{heading}.change]`")))
}

/// `15 = 2` straight under `[table.T]`. `home` is the key that such rows belong under.
fn gather_rows(table: &mut Node, heading: &str, home: &str) -> Option<Diagnostic> {
    let keys = table.as_table_mut()?;
    let (key, first) = keys.iter().find(|(key, _)| is_row(key))?;
    let error = Diagnostic::new(Code::UnknownKey, format!("the row `{key}` is under the wrong heading")).at(&first.key);
    let empty = Node { layer: first.layer, ..Node::empty_table(first.key.clone()) };
    let rows: Table = keys.iter().filter(|(key, _)| is_row(key)).map(|(key, row)| (key.clone(), row.clone())).collect();
    keys.retain(|key, _| !is_row(key));
    if let Data::Table(known) = &mut keys.entry(home.into()).or_insert(empty).data {
        known.extend(rows);
    }
    Some(error.help(format!("put it under `[{heading}.{home}]`")))
}
