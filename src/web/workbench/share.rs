//! The rules as things to hand on: their files, the book, and the players' file.

use super::bench::Bench;
use crate::{
    diagnostic::Error,
    web::{
        pages::character::address_of,
        visit::{Reply, Visit},
    },
};
use serde_json::json;

pub(super) fn page(visit: &Visit<'_>, bench: &Bench) -> Reply {
    let files: Vec<_> = bench.manuscript.file_names().into_iter().map(address_of).collect();
    bench.page(
        visit,
        "share.html",
        "Share",
        json!({ "files": files, "game": bench.as_game().pairs().collect::<Vec<_>>() }),
    )
}

pub(super) fn file(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let (path, source) = super::text::source(visit, &bench.manuscript)?;
    Ok(Reply::Download {
        name: path.file_name().unwrap_or_default().to_string_lossy().into(),
        text: source.text.clone(),
    })
}
