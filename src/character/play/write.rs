//! The log, the bonuses and what is set aside, as a file gives them.

use super::{Character, aside, names};
use crate::{
    character::save::{self, Families},
    evaluate::handouts::{Bonus, LogEntry, Sum, Thing},
    model::Ruleset,
};
use serde_json::{Map, Value as Json, json};

impl Character<'_> {
    /// Each heading that goes in double brackets, with its entries.
    pub(in crate::character) fn records(&self) -> [(&'static str, Vec<Json>); 3] {
        let ruleset = self.ruleset;
        [
            ("log", self.log().iter().map(|entry| log_entry(ruleset, entry)).collect()),
            ("bonus", self.bonuses().iter().map(|one| bonus(ruleset, one)).collect()),
            ("aside", aside::entries(&self.aside).into_iter().map(|entry| aside::to_json(ruleset, entry)).collect()),
        ]
    }
}

fn without_blanks<const N: usize>(keys: [(&str, Json); N]) -> Json {
    let is_blank = |value: &Json| value.as_str() == Some("") || value.as_object().is_some_and(Map::is_empty);
    keys.into_iter().filter(|(_, value)| !is_blank(value)).collect()
}

fn log_entry(ruleset: &Ruleset, entry: &LogEntry) -> Json {
    without_blanks([
        ("gain", sums(ruleset, &entry.gained)),
        ("spend", sums(ruleset, &entry.spent)),
        ("give", things(ruleset, &entry.given)),
        ("lose", things(ruleset, &entry.lost)),
        ("why", entry.why.as_str().into()),
    ])
}

fn sums(ruleset: &Ruleset, sums: &[Sum]) -> Json {
    sums.iter().map(|sum| (sum.account.id(ruleset), ruleset.json(&sum.amount.into()))).collect()
}

fn things(ruleset: &Ruleset, things: &[Thing]) -> Json {
    let mut lists = indexmap::IndexMap::<&str, Vec<Json>>::new();
    for thing in things {
        match thing {
            Thing::Entry(list, entry) => {
                let written = save::written(ruleset, *list, entry, Families::ByKey);
                lists.entry(&ruleset[*list].about.id).or_default().push(written);
            }
            Thing::Keepsake(name) => lists.entry(names::keepsake_key(ruleset)).or_default().push(json!(name)),
        }
    }
    lists.into_iter().collect()
}

fn bonus(ruleset: &Ruleset, bonus: &Bonus) -> Json {
    without_blanks([
        ("to", names::Target::of(bonus).id(ruleset).into()),
        ("add", ruleset.json(&bonus.amount)),
        ("why", bonus.why.as_str().into()),
    ])
}
