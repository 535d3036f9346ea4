//! The pages of the builder, and the forms on them.

mod build;
pub(super) mod character;
mod convert;
mod figure;
mod file;
pub(super) mod games;
pub(super) mod home;
mod lines;
mod play;
mod printouts;

use super::routes::{Action, View};

pub(super) fn view(name: &str) -> Option<View> {
    Some(match name {
        "build" => build::page,
        "reroll" => build::reroll_page,
        "play" => play::page,
        "sheet" => printouts::sheet,
        "figure" => figure::part,
        "file" => file::page,
        "character" => file::download,
        "convert" => convert::page,
        "lines" => lines::page,
        "party" => printouts::party,
        "party-csv" => printouts::party_csv,
        "book" => printouts::book,
        "book-file" => printouts::book_file,
        "blank" => printouts::blank,
        "players" => games::players_file,
        _ => return None,
    })
}

pub(super) fn action(name: &str) -> Option<Action> {
    Some(match name {
        "start" => home::start,
        "start-rolled" => home::start_rolled,
        "import" => file::import,
        "answer" => build::answer,
        "nudge" => build::nudge,
        "arrange" => build::arrange,
        "roll" => build::roll,
        "roll-open" => build::roll_open,
        "reroll" => build::reroll,
        "waive" => build::waive,
        "unwaive" => build::unwaive,
        "advance" => play::advance,
        "gain" => play::gain,
        "spend" => play::spend,
        "give" => play::give,
        "lose" => play::lose,
        "bonus" => play::bonus,
        "take-back" => play::take_back,
        "set-own" => play::set_own,
        "drop-own" => play::drop_own,
        "add-companion" => play::add_companion,
        "drop-companion" => play::drop_companion,
        "rewrite" => file::rewrite,
        "drop-strays" => file::drop_strays,
        "delete" => file::delete,
        "convert" => convert::save,
        "keep" => lines::keep,
        _ => return None,
    })
}
