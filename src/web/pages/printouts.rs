//! The pages that are for reading and printing.

use super::character::{Opened, file_stem, frame};
use crate::{
    diagnostic::{Code, Diagnostic, Error},
    print::{Sheet, book::Book, overview::Party},
    web::visit::{Reply, Visit},
};
use serde_json::json;
use std::path::Path;

pub(super) fn sheet(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let opened = Opened::named(visit)?;
    let evaluation = opened.with_companions(visit)?;
    let context = json!({ "character": frame(visit, &evaluation), "sheet": evaluation.sheet_fragment() });
    Ok(visit.page("own-sheet.html", &evaluation.title(), context))
}

pub(super) fn blank(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let ruleset = visit.ruleset()?;
    let title = format!("Blank sheet for {}", ruleset.name());
    Ok(visit.page("printout.html", &title, json!({ "printout": Sheet::blank(&ruleset).to_fragment() })))
}

pub(super) fn book(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let ruleset = visit.ruleset()?;
    let context =
        json!({ "printout": Book::new(&ruleset, &visit.files).to_fragment(), "download": ["book-file", "Download"] });
    Ok(visit.page("printout.html", ruleset.name(), context))
}

pub(super) fn book_file(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let ruleset = visit.ruleset()?;
    let name = format!("{}-rulebook.html", file_stem(ruleset.name()));
    Ok(Reply::Download { name, text: Book::new(&ruleset, &visit.files).to_page() })
}

fn party_of(visit: &Visit<'_>) -> Result<Party, Error> {
    let opened: Vec<_> =
        visit.query.all("file").into_iter().map(|file| Opened::at(visit, Path::new(file))).collect::<Result<_, _>>()?;
    if opened.is_empty() {
        return Err(Diagnostic::new(Code::NotFound, "the party is empty")
            .help("tick its characters on the first page")
            .into());
    }
    Ok(Party::of(&opened.iter().map(Opened::evaluation).collect::<Result<Vec<_>, _>>()?))
}

pub(super) fn party(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let context = json!({ "printout": party_of(visit)?.to_fragment(), "download": ["party-csv", "Spreadsheet"] });
    Ok(visit.page("printout.html", "The party", context))
}

/// The byte-order mark tells Excel how to read names.
pub(super) fn party_csv(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    Ok(Reply::Download { name: "party.csv".into(), text: format!("\u{feff}{}", party_of(visit)?.to_csv()) })
}
