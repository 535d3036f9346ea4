//! The forms that change the rules.

use super::bench::Bench;
use crate::{
    diagnostic::{Code, Diagnostic, Error, words},
    print::starter::Starter,
    revise::{Edit, Grid, Manuscript, Paste, Place},
    web::{
        fields::Fields,
        notice::Notice,
        pages::character::{address_of, free_path},
        visit::Visit,
    },
};
use std::path::Path;

/// The field that marks a form whose edit would break the rules, and the one that says to save it even so.
pub(super) const HELD: &str = "held";
const ANYWAY: &str = "anyway";

fn place(visit: &Visit<'_>) -> Place {
    Place::parse(visit.form.get("at"))
}

/// Gives the place of what was edited, unless the edit is held back because it would break the rules.
fn make(visit: &mut Visit<'_>, bench: &Bench, label: &str, edit: &Edit) -> Result<Option<Place>, Error> {
    let edited = bench.manuscript.edited(edit)?;
    let errors = edited.manuscript.new_errors(&bench.manuscript);
    if !errors.is_empty() && visit.form.get(ANYWAY).is_empty() {
        visit.notices.extend(errors.iter().take(3).map(Notice::of));
        visit.form = visit.form.clone().with(HELD, label);
        visit.is_refused = true;
        return Ok(None);
    }
    bench.save(visit, label, &edited.manuscript)?;
    Ok(Some(edited.place))
}

fn lead_to(visit: &mut Visit<'_>, place: &Place) {
    visit.query = visit.query.clone().with("at", &place.to_string()).with("find", "").with("group", "");
}

/// The form may say what the cell held when typing began, as `was`.
pub(super) fn set(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let place = place(visit);
    let label = bench.manuscript.describe(&place);
    let text = visit.form.get("text").to_owned();
    let now = bench.manuscript.cell(&place).text;
    let is_now = |text: &str| text.split_whitespace().eq(now.split_whitespace());
    if visit.form.all("was").iter().any(|was| !is_now(was))
        && bench.manuscript.has(&place.definition())
        && !is_now(&text)
    {
        let error =
            Diagnostic::new(Code::WriteFailed, format!("{label} was changed to `{now}` elsewhere while you typed"));
        return Err(error.help(format!("that change is kept; to replace it, enter `{text}` again")).into());
    }
    make(visit, &bench, &label, &Edit::Set(vec![(place, text)])).map(drop)
}

pub(super) fn paste(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let paste = Paste::of(visit.form.get("block"), &visit.form.all("row"), &visit.form.all("column"));
    lay(visit, &bench, &paste, "To add rows, use Paste whole rows under it.")
}

/// The grid is the one in view, with the columns that are in view.
pub(super) fn paste_rows(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let mut grid = Grid::at(&bench.manuscript, &place(visit))
        .ok_or_else(|| Diagnostic::new(Code::NotFound, "this grid is no longer in the rules"))?;
    grid.narrow("", Some(visit.form.get("group")).filter(|group| !group.is_empty()));
    let paste = Paste::of_rows(visit.form.get("block"), &grid)?;
    lay(visit, &bench, &paste, "Add a field for each further column, and paste again.")
}

fn lay(visit: &mut Visit<'_>, bench: &Bench, paste: &Paste, advice: &str) -> Result<(), Error> {
    if make(visit, bench, "Paste", &paste.edit)?.is_none() {
        return Ok(());
    }
    if let Edit::Rows { added, .. } = &paste.edit {
        visit.notices.push(Notice::done(format!("Pasted, with {} added", words::counted(added.len(), "row"))));
    }
    if paste.left_over > 0 {
        let cells = words::counted(paste.left_over, "cell");
        visit.notices.push(Notice::warning(format!("{cells} fell beyond the grid. {advice}")));
    }
    Ok(())
}

pub(super) fn put_back(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let place = place(visit);
    make(visit, &bench, &format!("Put back {}", bench.manuscript.describe(&place)), &Edit::PutBack(place)).map(drop)
}

/// The form has `name`, perhaps `copy`, and a field `cell/KEYS` for each cell.
pub(super) fn add(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let under = place(visit);
    let name = visit.form.get("name").to_owned();
    let label = format!("Add {name} to {}", bench.manuscript.describe(&under)).replace("  ", " ");
    let cell = |(key, text): (&str, &str)| Some((Place::parse(key.strip_prefix("cell/")?), text.to_owned()));
    let edit = match visit.form.get("copy") {
        "" => Edit::Add { under, name, cells: visit.form.pairs().filter_map(cell).collect() },
        option => Edit::Copy { option: Place::parse(option), name },
    };
    if let Some(place) = make(visit, &bench, &label, &edit)?.filter(|place| place.len() == 2) {
        lead_to(visit, &place);
    }
    Ok(())
}

pub(super) fn rename(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let place = place(visit);
    let label = format!("Rename {}", bench.manuscript.describe(&place));
    let edit = Edit::Rename { place, name: visit.form.get("name").into() };
    if let Some(place) = make(visit, &bench, &label, &edit)? {
        lead_to(visit, &place.definition());
    }
    Ok(())
}

pub(super) fn remove(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let place = place(visit);
    let name = bench.manuscript.describe(&place);
    if make(visit, &bench, &format!("Remove {name}"), &Edit::Remove(place.clone()))?.is_some() && place.len() == 2 {
        lead_to(visit, &place.parent());
        visit.notices.push(Notice::note(format!("{name} is removed")).with_undo(&bench.subject()));
    }
    Ok(())
}

pub(super) fn house_rule(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let id = visit.form.get("id").to_owned();
    let is_on = !visit.form.get("on").is_empty();
    let label = format!("Switch {} {id}", if is_on { "on" } else { "off" });
    make(visit, &bench, &label, &Edit::HouseRule { id, is_on }).map(drop)
}

pub(super) fn new_game(visit: &mut Visit<'_>) -> Result<(), Error> {
    let name = Some(visit.form.get("name").trim()).filter(|name| name.contains(char::is_alphanumeric));
    let name = name.unwrap_or("My game").to_owned();
    let path = free_path(visit, Path::new(""), &name);
    let files = Starter::Game.files_at(&path, &visit.files).unwrap_or_default();
    let mut planned = visit.files.clone();
    for file in files {
        planned.insert(file.path, file.text);
    }
    // The template is named after its file, whose name has lost its capitals.
    let named = Edit::Set(vec![(Place::parse("ruleset/name"), name)]);
    let game = Manuscript::open(&path, &planned).edited(&named)?.manuscript;
    visit.write(vec![(path.clone(), game.bytes(&path).map(Vec::from))])?;
    visit.query = Fields::page("workbench").with("game", &address_of(&path));
    Ok(())
}
