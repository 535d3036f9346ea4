//! What a tap on a figure shows: where it comes from, and a roll of it.

use super::character::Opened;
use crate::{
    diagnostic::Error,
    dice::{Dice, Random},
    guide::reasons,
    web::visit::{Reply, Visit},
};
use serde_json::json;

pub(super) fn part(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let dice = visit.query.get("roll");
    let mut context = json!({ "dice": dice });
    if !dice.is_empty() {
        context["roll"] = json!(Dice::parse(dice)?.roll_in_detail(&mut Random::new(visit.entropy))?);
    }
    let name = visit.query.get("explain");
    if !name.is_empty() {
        context["explanation"] = json!(reasons(&Opened::named(visit)?.evaluation()?, name)?);
    }
    Ok(visit.part("figure.html", context))
}
