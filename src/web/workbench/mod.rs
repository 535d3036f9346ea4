//! The workbench's pages. What an edit means, and what follows from it, is in `revise`.

mod assist;
mod bench;
mod consequences;
mod edits;
mod rules;
mod share;
mod text;

pub(super) use bench::Manuscripts;

use super::{
    routes::{Action, View},
    visit::{Reply, Visit},
};
use crate::diagnostic::Error;
use bench::Bench;

pub(super) fn view(name: &str) -> Option<View> {
    Some(match name {
        "workbench" => page,
        "assist" => assist::in_cell,
        "assist-text" => assist::in_text,
        "rule-text" => text::part,
        "qualifying" => consequences::qualifying,
        "spread" => consequences::spread,
        "sample" => consequences::sample,
        "saved" => consequences::saved,
        "review" => consequences::review,
        "dice-chart" => consequences::dice_chart,
        "rule-file" => share::file,
        _ => return None,
    })
}

pub(super) fn action(name: &str) -> Option<Action> {
    Some(match name {
        "new-game" => edits::new_game,
        "set-cell" => edits::set,
        "paste-cells" => edits::paste,
        "paste-rows" => edits::paste_rows,
        "put-back" => edits::put_back,
        "add-to-rules" => edits::add,
        "rename-in-rules" => edits::rename,
        "remove-from-rules" => edits::remove,
        "house-rule" => edits::house_rule,
        "use-rules" => consequences::adopt,
        "keep-test" => consequences::keep_test,
        "rewrite-rules" => text::rewrite,
        _ => return None,
    })
}

fn page(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    match visit.query.get("tab") {
        "text" => text::page(visit, &bench),
        "consequences" => Ok(consequences::page(visit, &bench)),
        "dice" => Ok(consequences::dice_page(visit, &bench)),
        "share" => Ok(share::page(visit, &bench)),
        _ if !bench.manuscript.shown().is_whole() => text::page(visit, &bench),
        _ => Ok(rules::page(visit, &bench)),
    }
}
