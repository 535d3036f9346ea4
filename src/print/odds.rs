//! Odds over a ruleset as text, CSV, JSON and charts, with what overlays change.

use super::{
    chart::{Chart, percent},
    columns::{WIDTH, hanging, table},
    roster::{csv_line, harmless},
};
use crate::{
    character::Character,
    diagnostic::{Error, Span, words},
    dice::Fraction,
    generate::Generator,
    model::{ChoiceId, OptionId},
    odds::{self, Sampling, Spread},
};
use indexmap::IndexMap;
use serde_json::{Value as Json, json};

/// The odds of qualifying, with the combinations named.
pub struct OddsTable {
    choices: Vec<String>,
    /// By the ids of the combination.
    rows: IndexMap<Vec<String>, Row>,
    none: Fraction,
    sample: Option<u64>,
    seed: u64,
    waits_for: Vec<String>,
}

struct Row {
    names: Vec<String>,
    /// Absent if the combination is not permitted.
    chance: Option<Fraction>,
}

fn shown(chance: Option<&Fraction>) -> String {
    chance.map_or("·".into(), |chance| percent(chance.to_f64()))
}

/// How close a sample of this size comes to any chance.
fn precision(size: u64) -> String {
    let (low, high) = odds::interval(0.5, size);
    format!("within {} at 95% confidence", percent((high - low) / 2.0))
}

impl OddsTable {
    /// The chance that one set of rolls qualifies for each combination of some picks. Messages call their names `origin`.
    ///
    /// # Errors
    /// When one is no pick, or qualifying depends on something that is neither given nor rolled.
    pub fn of(given: &Character<'_>, origin: &str, picks: &[String], sampling: &Sampling<'_>) -> Result<Self, Error> {
        let ruleset = given.ruleset;
        let picks: Vec<_> = picks.iter().map(|name| Span::of_text(origin, name)).collect();
        let odds = odds::qualifying(given, &picks, sampling)?;
        let ids = |choices: Vec<ChoiceId>| choices.into_iter().map(|choice| ruleset[choice].about.id.clone()).collect();
        let row = |(options, chance): (Vec<OptionId>, _)| {
            let (ids, names) = options
                .iter()
                .map(|&option| &ruleset[option].about)
                .map(|about| (about.id.clone(), about.name.clone()))
                .unzip();
            (ids, Row { names, chance })
        };
        Ok(Self {
            choices: ids(odds.choices),
            rows: odds.rows.into_iter().map(row).collect(),
            none: odds.none,
            sample: odds.sample,
            seed: sampling.seed,
            waits_for: ids(odds.waits_for),
        })
    }

    pub fn is_sampled(&self) -> bool {
        self.sample.is_some()
    }

    fn chance(&self, ids: &[String]) -> Option<&Fraction> {
        self.rows.get(ids)?.chance.as_ref()
    }

    pub fn to_json(&self, before: Option<&Self>) -> Json {
        let is_taken = |id: &str| id == "p" || id == "permitted" || (id == "interval" && self.is_sampled());
        let key = |id: &String| if is_taken(id) { format!("choice.{id}") } else { id.clone() };
        let mut rows = Vec::new();
        for (ids, Row { chance, .. }) in &self.rows {
            let mut row: Json = self.choices.iter().map(key).zip(ids.iter().cloned()).collect();
            row["p"] = chance.as_ref().map_or("0/1".into(), Fraction::to_string).into();
            row["permitted"] = chance.is_some().into();
            if let (Some(chance), Some(size)) = (chance, self.sample) {
                row["interval"] = json!(odds::interval(chance.to_f64(), size));
            }
            rows.push(row);
        }
        let mut json = json!({ "exact": self.sample.is_none(), "rows": rows, "none": self.none.to_string() });
        if let Some(size) = self.sample {
            json["sample"] = size.into();
            json["seed"] = self.seed.into();
            json["none_interval"] = json!(odds::interval(self.none.to_f64(), size));
        }
        if let Some(before) = before {
            json["before"] = before.to_json(None);
        }
        json
    }

    pub fn to_csv(&self, before: Option<&Self>) -> String {
        let sides = || [self].into_iter().chain(before);
        let figure = |chance: Option<&Fraction>| format!("{:?}", chance.map_or(0.0, Fraction::to_f64));
        let mut out =
            csv_line(self.choices.iter().map(String::as_str).chain(["chance"]).chain(before.map(|_| "before")));
        for ids in self.rows.keys() {
            out += &csv_line(ids.iter().map(|id| harmless(id)).chain(sides().map(|side| figure(side.chance(ids)))));
        }
        out + &csv_line(
            self.choices.iter().map(|_| "(none)".into()).chain(sides().map(|side| figure(Some(&side.none)))),
        )
    }

    pub fn to_text(&self, before: Option<&Self>) -> String {
        let method = self
            .sample
            .map_or("exact".into(), |size| format!("estimated from {size} sets; each is {}", precision(size)));
        let mut out = hanging("", &format!("The chance that one set of rolls qualifies, before any reroll ({method})"));
        out += &format!("\n{}\n", table(&self.grid().unwrap_or_else(|| self.lines())));
        if self.rows.values().any(|row| row.chance.is_none()) {
            out += "  · not permitted, whatever is rolled\n";
        }
        if !self.waits_for.is_empty() {
            out += &format!("  Rules that need {} are left out.\n", words::quoted(&self.waits_for, "or"));
        }
        out += &format!("  Qualifies for none: {}\n", shown(Some(&self.none)));
        out + &before.map_or(String::new(), |before| self.changes_from(before))
    }

    fn changes_from(&self, before: &Self) -> String {
        let is_sampled = self.is_sampled() || before.is_sampled();
        let all = self.rows.iter().chain(before.rows.iter().filter(|(ids, _)| !self.rows.contains_key(*ids)));
        let pairs = all.map(|(ids, row)| (row.names.join(" "), before.chance(ids), self.chance(ids)));
        let mut rows = vec![vec![String::new(), "before".into(), "after".into()]];
        for (name, old, new) in pairs.chain([("none".into(), Some(&before.none), Some(&self.none))]) {
            let is_change = match (old, new) {
                (Some(old), Some(new)) if is_sampled => {
                    odds::differ([(old.to_f64(), before.sample), (new.to_f64(), self.sample)])
                }
                _ => old.map(Fraction::to_string) != new.map(Fraction::to_string),
            };
            if is_change {
                rows.push(vec![name, shown(old), shown(new)]);
            }
        }
        match (rows.len(), is_sampled) {
            (1, false) => "\nThe overlays change none of these.\n".into(),
            (1, true) => "\nThe overlays change none of these by more than sampling can explain.\n".into(),
            (_, false) => format!("\nWhat the overlays change\n{}", table(&rows)),
            (_, true) => format!("\nWhat the overlays change by more than sampling can explain\n{}", table(&rows)),
        }
    }

    /// Two choices make a grid, with the first across the top, if that fits.
    fn grid(&self) -> Option<Vec<Vec<String>>> {
        let (first, _) = self.rows.first()?;
        let down = self.rows.keys().take_while(|ids| ids[0] == first[0]).count();
        if self.choices.len() != 2 || self.rows.len() / down * 8 + 16 > WIDTH {
            return None;
        }
        let across = |line: usize| self.rows.values().skip(line).step_by(down);
        let heading = [String::new()].into_iter().chain(across(0).map(|row| row.names[0].clone())).collect();
        let line = |line: usize| {
            [self.rows[line].names[1].clone()]
                .into_iter()
                .chain(across(line).map(|row| shown(row.chance.as_ref())))
                .collect()
        };
        Some([heading].into_iter().chain((0..down).map(line)).collect())
    }

    fn lines(&self) -> Vec<Vec<String>> {
        let lines = self.rows.values().map(|row| [&row.names[..], &[shown(row.chance.as_ref())]].concat());
        [[&self.choices[..], &["chance".into()]].concat()].into_iter().chain(lines).collect()
    }
}

/// How a formula's result is spread over rolled characters.
pub struct SpreadReport {
    formula: String,
    spread: Spread,
    seed: u64,
}

impl SpreadReport {
    /// Messages call the formula `origin`.
    ///
    /// # Errors
    /// When the formula has a mistake, or no character can be rolled.
    pub fn of(generator: &Generator<'_>, origin: &str, formula: &str, sampling: &Sampling<'_>) -> Result<Self, Error> {
        let spread = odds::spread(generator, &Span::of_text(origin, formula), sampling)?;
        Ok(Self { formula: formula.into(), spread, seed: sampling.seed })
    }

    pub fn is_sampled(&self) -> bool {
        self.spread.sample.is_some()
    }

    /// An exact chance is its own interval.
    pub fn to_json(&self, before: Option<&Self>) -> Json {
        let spread = &self.spread;
        let by_result = |figure: &dyn Fn(&Fraction) -> Json| -> Json {
            spread.chances.iter().map(|((_, text), chance)| (text.clone(), figure(chance))).collect()
        };
        let interval = |chance: f64| spread.sample.map_or((chance, chance), |size| odds::interval(chance, size));
        let mut json = json!({
        "of": self.formula,
        "exact": spread.sample.is_none(),
        "sample": spread.sample,
        "seed": self.seed,
        "mean": spread.mean().map(|mean| mean.to_string()),
        "mean_interval": spread.mean().zip(spread.margin()).map(|(mean, margin)| [mean.to_f64() - margin, mean.to_f64() + margin]),
        "deviation": spread.deviation(),
        "pmf": by_result(&|chance| chance.to_string().into()),
        "intervals": by_result(&|chance| json!(interval(chance.to_f64()))),
        });
        if let Some(before) = before {
            json["before"] = before.to_json(None);
        }
        json
    }

    fn sides<'a>(&'a self, before: Option<&'a Self>) -> Vec<(&'a str, &'a Spread)> {
        before.map_or(vec![(&self.formula, &self.spread)], |before| {
            vec![("before", &before.spread), ("after", &self.spread)]
        })
    }

    fn chart(&self, before: Option<&Self>) -> Chart {
        let sides = self.sides(before);
        let series = |(name, spread): &(&str, &Spread)| {
            (name.to_string(), spread.chances.iter().map(|(key, chance)| (key.clone(), chance.to_f64())).collect())
        };
        Chart::new(
            sides.iter().map(series).collect(),
            sides.iter().all(|(_, spread)| spread.mean().is_some()),
            |(_, text): &(_, String)| text.clone(),
        )
    }

    pub fn to_csv(&self, before: Option<&Self>) -> String {
        self.chart(before).to_csv()
    }

    pub fn to_svg(&self, before: Option<&Self>) -> String {
        self.chart(before).to_svg()
    }

    pub fn to_text(&self, before: Option<&Self>) -> String {
        let sides = self.sides(before);
        let method = match sides.iter().find_map(|(_, spread)| spread.sample) {
            Some(size) => format!("estimated from {size} rolled characters; each chance is {}", precision(size)),
            None => "over all the characters that can be rolled (exact)".into(),
        };
        let mut out = hanging("", &format!("`{}`, {method}", self.formula));
        for (name, spread) in sides {
            let (Some(mean), Some(margin), Some(deviation)) = (spread.mean(), spread.margin(), spread.deviation())
            else {
                continue;
            };
            let margin = spread.sample.map_or(String::new(), |_| format!(" ± {margin:.2}"));
            out +=
                &format!("  {name}: mean {:.2}{margin}, spread (standard deviation) {deviation:.2}\n", mean.to_f64());
        }
        out + "\n" + &self.chart(before).to_text()
    }
}
