//! What a tap on a figure shows: where it comes from, and a roll of it.

use super::character::Opened;
use crate::{
    diagnostic::Error,
    dice::{Dice, Random},
    web::visit::{Reply, Visit},
};
use serde_json::json;

/// How many levels of an explanation can be unfolded.
const DEPTH: usize = 4;

pub(super) fn part(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let dice = visit.query.get("roll");
    let mut context = json!({ "dice": dice });
    if !dice.is_empty() {
        context["roll"] = json!(Dice::parse(dice)?.roll_in_detail(&mut Random::new(visit.entropy))?);
    }
    let name = visit.query.get("explain");
    if !name.is_empty() {
        context["explanation"] = json!(Opened::named(visit)?.evaluation()?.explain(name, DEPTH)?);
    }
    Ok(visit.part("figure.html", context))
}
