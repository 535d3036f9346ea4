//! A character in play: levels, the purse, possessions, bonuses and companions.

use super::{
    character::{Opened, change, frame, rewrite},
    games, home,
};
use crate::{
    character::{
        Edit, Setting,
        play::{Event, FileEdit, InPlay, PlayMenu, Recorded, changed_file},
    },
    diagnostic::Error,
    guide::{Accounts, Form, Progress, copies, moves},
    print::changes::CharacterChanges,
    web::{
        fields::Fields,
        notice::Notice,
        visit::{Reply, Visit},
    },
};
use serde_json::json;

pub(super) fn page(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let opened = Opened::named(visit)?;
    let evaluation = opened.with_companions(visit)?;
    let progress = Progress::of(&evaluation);
    let menu = PlayMenu::of(&evaluation);
    let played = InPlay::of(&evaluation);
    let lists: Vec<_> = menu.lists.iter().map(|list| Form::field_of(&evaluation, &list.id, &progress)).collect();
    let own_fields: Vec<_> = played.own.iter().map(|own| copies::fields(&opened.ruleset, &own.kind, &own.id)).collect();
    let companions = evaluation.character().companions.iter().map(|companion| companion.path(&visit.files));
    let party: Vec<_> =
        companions.chain([visit.query.get("file").into()]).map(|path| visit.files.canonical(&path)).collect();
    let mut others = games::survey(visit).characters;
    others.retain(|path| !party.contains(&visit.files.canonical(path)));
    let context = json!({
        "character": frame(visit, &evaluation),
        "ranks": moves::ranks(evaluation.character()),
        "progress": progress,
        "accounts": Accounts::of(&opened.ruleset, &menu.accounts),
        "menu": menu,
        "played": played,
        "lists": lists,
        "own_fields": own_fields,
        "others": others.iter().map(|path| home::card(visit, path)).collect::<Vec<_>>(),
        "sheet": evaluation.sheet_fragment(),
    });
    Ok(visit.page("play.html", &format!("In play · {}", evaluation.title()), context))
}

/// Raises or lowers a level, tells what that changed, and goes on to what it leaves open.
pub(super) fn advance(visit: &mut Visit<'_>) -> Result<(), Error> {
    change(visit, |visit, character, _| {
        let before = character.clone();
        let path = moves::find(character, visit.form.get("path"), "")?;
        moves::nudge(character, &path, if visit.form.get("way") == "down" { -1 } else { 1 })?;
        let changes = CharacterChanges::between(Ok(before), Ok(character.clone()));
        let name = &character.ruleset()[path.choice].about.name;
        let rank = character.ruleset().show(character.evaluator().choice(path.choice));
        if changes.changes.is_empty() {
            visit.notices.push(Notice::note(format!("{name} {rank} is as far as it goes")));
        } else if visit.form.get("way") != "down" && !character.evaluate().open().is_empty() {
            visit.notices.push(Notice::done(format!("{name} {rank}. There is more to decide.")));
            visit.query = Fields::page("build").with("file", visit.query.get("file"));
        } else {
            visit.notices.push(Notice::done(format!("{name} {rank}")));
        }
        Ok(format!("{name} {rank}"))
    })
}

fn edit(visit: &mut Visit<'_>, label: &str, edit: Edit) -> Result<(), Error> {
    change(visit, |_, character, _| character.edit(std::slice::from_ref(&edit)).map(|()| label.into()))
}

fn setting(visit: &Visit<'_>) -> Setting {
    Setting::new(visit.form.get("name"), visit.form.get("value"))
}

fn event(visit: &Visit<'_>) -> Event {
    Event { why: visit.form.get("why").into(), ..Event::default() }
}

pub(super) fn gain(visit: &mut Visit<'_>) -> Result<(), Error> {
    edit(visit, "Gain", Edit::Record(Event { gain: vec![setting(visit)], ..event(visit) }))
}

pub(super) fn spend(visit: &mut Visit<'_>) -> Result<(), Error> {
    edit(visit, "Spending", Edit::Record(Event { spend: vec![setting(visit)], ..event(visit) }))
}

pub(super) fn give(visit: &mut Visit<'_>) -> Result<(), Error> {
    if !visit.form.get("called").trim().is_empty() {
        return give_copy(visit);
    }
    edit(visit, "Gift", Edit::Record(Event { give: vec![setting(visit)], ..event(visit) }))
}

/// The copy is an option of the character's own, so its rules are loaded again before it can be given.
fn give_copy(visit: &mut Visit<'_>) -> Result<(), Error> {
    rewrite(visit, |visit, opened| {
        let [list, original, name] = ["name", "value", "called"].map(|name| visit.form.get(name));
        let copied = Opened::of(
            visit,
            changed_file(&opened.file, &opened.ruleset, &[copies::make(&opened.ruleset, list, original, name)])?,
        )?;
        let mut character = copied.character()?;
        character.edit(&[Edit::Record(Event { give: vec![copies::gift(list, name)], ..event(visit) })])?;
        Ok((format!("Gift of {name}"), copied.file.updated(&character)?))
    })
}

pub(super) fn lose(visit: &mut Visit<'_>) -> Result<(), Error> {
    edit(visit, "Loss", Edit::Record(Event { lose: vec![setting(visit)], ..event(visit) }))
}

pub(super) fn bonus(visit: &mut Visit<'_>) -> Result<(), Error> {
    edit(visit, "Bonus", Edit::Bonus { setting: setting(visit), why: visit.form.get("why").into() })
}

/// The form says how many entries were shown, since another tab may have moved them since.
pub(super) fn take_back(visit: &mut Visit<'_>) -> Result<(), Error> {
    change(visit, |visit, character, _| {
        let played = InPlay::of(&character.evaluate());
        let at = visit.form.get("at").parse().unwrap_or(usize::MAX);
        let (recorded, count) = match visit.form.get("from") {
            "log" => (Recorded::Log(at), played.log.len()),
            "bonuses" => (Recorded::Bonus(at), played.bonuses.len()),
            _ => (Recorded::Aside, played.aside.len()),
        };
        if visit.form.get("of").parse() != Ok(count) {
            return Err(moves::has_shifted().into());
        }
        character.edit(&[Edit::TakeBack(recorded)])?;
        Ok("Taking back".into())
    })
}

/// The file must load again afterwards.
fn edit_file(visit: &mut Visit<'_>, label: &str, edit: FileEdit) -> Result<(), Error> {
    rewrite(visit, |visit, opened| {
        let changed = Opened::of(visit, changed_file(&opened.file, &opened.ruleset, std::slice::from_ref(&edit))?)?;
        changed.character()?;
        if let FileEdit::AddCompanion(_) = edit {
            changed.companions(visit)?;
        }
        Ok((label.into(), changed.file.text().into()))
    })
}

pub(super) fn set_own(visit: &mut Visit<'_>) -> Result<(), Error> {
    let key = format!("{}.{}", visit.form.get("own"), visit.form.get("name"));
    edit_file(visit, "Own item", FileEdit::SetOwn(Setting::new(&key, visit.form.get("value"))))
}

pub(super) fn drop_own(visit: &mut Visit<'_>) -> Result<(), Error> {
    edit_file(visit, "Own item", FileEdit::DropOwn(visit.form.get("own").into()))
}

pub(super) fn add_companion(visit: &mut Visit<'_>) -> Result<(), Error> {
    edit_file(visit, "Companion", FileEdit::AddCompanion(visit.form.get("companion").into()))
}

pub(super) fn drop_companion(visit: &mut Visit<'_>) -> Result<(), Error> {
    edit_file(visit, "Companion", FileEdit::DropCompanion(visit.form.get("companion").into()))
}
