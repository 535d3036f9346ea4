//! Writing the rows of a table: in place if they are the user's own, and else as a `change`.

use super::{Done, Sides, Writer};
use crate::{
    number::Interval,
    revise::{
        Place,
        written::{Written, entry_key, row_key},
    },
};

pub(super) type Rows = [(Interval, Written)];

pub(super) fn bring(writer: &mut Writer<'_>, table: &Place, now: &Rows, wanted: &Rows, sides: Sides<'_>) -> Done {
    if now == wanted {
        return Ok(());
    }
    let columns: Vec<_> = writer.manuscript.now.columns(table).iter().map(|(id, _)| id.as_str()).collect();
    let below = sides.below.and_then(Written::rows);
    let changes = below.as_ref().and_then(|below| changes(below, wanted, &columns));
    let has = |key| writer.own.has(&table.join(key));
    match changes {
        _ if has("from") && has("change") => {
            let mut altered = wanted.iter().filter(|row| !now.contains(row));
            altered.try_for_each(|(range, row)| writer.own.set(&table.join("change").join(&row_key(*range)), row))
        }
        _ if has("from") => writer.sheets.set_rows(table, now, wanted),
        Some(changes) if changes.is_empty() => {
            writer.unsay(&table.join("rows"))?;
            writer.unsay(&table.join("change"))
        }
        Some(changes) if !has("rows") => put(writer, &table.join("change"), &changes),
        Some(_) | None => {
            put(writer, &table.join("rows"), wanted)?;
            if let Some(gaps) = sides.wanted.and_then(|table| table.get("gaps"))
                && below.is_none()
            {
                writer.own.set(&table.join("gaps"), gaps)?;
            }
            writer.own.remove(&table.join("change"))
        }
    }
}

/// Sets some rows. One that the file has already keeps its key as it is spelt there.
fn put(writer: &mut Writer<'_>, place: &Place, rows: &Rows) -> Done {
    let spelt = |range: Interval| {
        let mut keys = writer.own.get(place).into_iter().flat_map(Written::entries).map(|(key, _)| key);
        keys.find(|key| Interval::parse(key) == Some(range)).map_or_else(|| row_key(range), String::from)
    };
    let rows = Written::Table(rows.iter().map(|(range, row)| (spelt(*range), row.clone())).collect());
    writer.own.set(place, &rows)
}

/// A row's cell in one column, whether the row is a list or has the columns' names.
pub(super) fn cell<'r>(row: &'r Written, columns: &[&str], at: usize) -> Option<&'r Written> {
    if row.keys().is_some() { row.get(columns.get(at)?) } else { row.get(&entry_key(at)) }
}

/// What a `change` must hold to turn some rows into others. Nothing, if any are to go.
fn changes(below: &Rows, wanted: &Rows, columns: &[&str]) -> Option<Vec<(Interval, Written)>> {
    if !below.iter().all(|(range, _)| is_covered(*range, wanted)) {
        return None;
    }
    let mut changes = Vec::new();
    for (range, row) in wanted {
        let around = below.iter().find(|(old, _)| old.low <= range.low && range.high <= old.high);
        match around {
            Some((_, old)) if columns.is_empty() && old == row => {}
            Some((_, old)) if !columns.is_empty() => {
                let differing = (0..columns.len()).filter(|&at| cell(old, columns, at) != cell(row, columns, at));
                let cells: Vec<_> =
                    differing.filter_map(|at| Some((columns[at], cell(row, columns, at)?.clone()))).collect();
                match cells.len() {
                    0 => {}
                    few if few * 2 <= columns.len() => changes.push((*range, Written::table(cells))),
                    _ => changes.push((*range, row.clone())),
                }
            }
            Some(_) | None => changes.push((*range, row.clone())),
        }
    }
    Some(changes)
}

/// Whether rows in rising order have every number of a range.
fn is_covered(range: Interval, rows: &Rows) -> bool {
    let mut next = range.low;
    for (row, _) in rows {
        if row.low <= next && row.high >= range.high {
            return true;
        }
        if row.low <= next && row.high >= next {
            next = row.high + 1;
        }
    }
    false
}
