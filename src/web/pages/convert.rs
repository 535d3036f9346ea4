//! Carrying a character to another game: what would carry over, and then a new file.

use super::character::{Opened, create, frame, fresh_seed};
use crate::{
    diagnostic::Error,
    guide::name_of,
    print::changes::Converted,
    web::{
        notice::Notice,
        visit::{Reply, Visit},
    },
};
use serde_json::json;

pub(super) fn page(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let opened = Opened::named(visit)?;
    let original = opened.evaluation()?;
    let target = visit.ruleset()?;
    let Converted { character, carried, dropped } = Converted::of(original.character(), &target)?;
    let evaluation = character.evaluate();

    let context = json!({
        "character": frame(visit, &original),
        "game": target.name(),
        "carried": carried.iter().map(|carried| [name_of(&target, &carried.choice), carried.answer.clone()]).collect::<Vec<_>>(),
        "dropped": dropped.iter().map(|id| name_of(&opened.ruleset, id)).collect::<Vec<_>>(),
        "open": evaluation.open().iter().map(|path| name_of(&target, path)).collect::<Vec<_>>(),
        "problems": evaluation.problems().iter().map(Notice::of).collect::<Vec<_>>(),
        "sheet": evaluation.so_far().sheet_fragment(),
    });
    Ok(visit.page("convert.html", &format!("{} in {}", original.title(), target.name()), context))
}

pub(super) fn save(visit: &mut Visit<'_>) -> Result<(), Error> {
    let opened = Opened::named(visit)?;
    let target = visit.ruleset()?;
    create(visit, &Converted::of(&opened.character()?, &target)?.character, fresh_seed(visit))?;
    visit.notices.push(Notice::done("This is the new character. The old one is unchanged."));
    Ok(())
}
