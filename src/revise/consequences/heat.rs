//! Who qualifies for what, before and after.

use super::{
    Consequences, Given, SEED, Side,
    requirements::{self, KIND},
};
use crate::{
    diagnostic::{Error, Span},
    odds::{self, Sampling},
    print::chart::percent,
};
use indexmap::IndexMap;
use serde::Serialize;
use std::sync::Arc;

/// How many sets of rolls are tried where the chances cannot be worked out.
const SAMPLE: u64 = 1_000;

/// By the ids of a combination. One that the rules refuse whatever is rolled has no chance.
pub(super) struct Chances {
    pub each: IndexMap<Vec<String>, Option<f64>>,
    pub none: f64,
    pub sample: Option<u64>,
    pub waits_for: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct HeatMap {
    /// The names of the second choice's options. With one choice there is one column, with no name.
    pub columns: Vec<String>,
    pub rows: Vec<(String, Vec<Heat>)>,
    /// The chance of qualifying for nothing.
    pub none: Heat,
    /// The size of the sample, if the chances are estimates.
    pub sample: Option<u64>,
    /// The names of open choices. The rules that need them are left out.
    pub waits_for: Vec<String>,
    /// Whether another call will add the figures from before.
    pub has_more: bool,
    pub changes: usize,
    /// Whether it counts the rolled characters that meet each option's requirements, and not sets of rolls.
    pub is_of_characters: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Heat {
    /// Absent if it is not permitted.
    pub chance: Option<String>,
    /// From 0 to 5.
    pub warmth: u8,
    pub change: Option<Change>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Change {
    /// Absent if it was not permitted, or did not exist.
    pub before: Option<String>,
    pub is_gain: bool,
}

fn chances(side: Side<'_>, picks: &[String], given: &Given) -> Result<Arc<Chances>, Error> {
    if let Some(kind) = picks.first().and_then(|first| first.strip_prefix(KIND)) {
        return requirements::chances(side, kind, given).map(Arc::new);
    }
    let ruleset = side.ruleset;
    let picks: Vec<_> = picks.iter().map(|pick| Span::of_text("the choice", pick)).collect();
    let sampling = Sampling { seed: SEED, size: SAMPLE, progress: &|_| {} };
    let found = odds::qualifying(&side.character(given)?, &picks, &sampling)?;
    let mut each = IndexMap::new();
    for (options, chance) in found.rows {
        each.insert(
            options.iter().map(|&option| ruleset.qualified(option)).collect(),
            chance.map(|chance| chance.to_f64()),
        );
    }
    let waits_for = found.waits_for.iter().map(|&choice| ruleset[choice].about.name.clone()).collect();
    Ok(Arc::new(Chances { each, none: found.none.to_f64(), sample: found.sample, waits_for }))
}

impl Consequences<'_> {
    /// The chance that one set of rolls qualifies for each option of a choice, or each pair from two.
    ///
    /// # Errors
    /// When one is no pick, or qualifying depends on something that is neither given nor rolled.
    pub fn heat_map(&self, picks: &[String], given: &Given) -> Result<HeatMap, Error> {
        let picks = &picks[..picks.len().min(2)];
        let given: Vec<_> = given.iter().filter(|(choice, _)| !picks.contains(choice)).cloned().collect();
        let question = format!("{picks:?} {given:?}");
        let known = |side: Side<'_>| side.studies.heat.get(&question);
        if let Some(next) = [self.after].into_iter().chain(self.before).find(|side| known(*side).is_none()) {
            next.studies.heat.keep(&question, chances(next, picks, &given));
        }
        let after = known(self.after).unwrap_or_else(|| chances(self.after, picks, &given))?;
        let before = self.before.map(known);
        let has_more = matches!(before, Some(None));
        Ok(HeatMap {
            has_more,
            is_of_characters: picks.first().is_some_and(|first| first.starts_with(KIND)),
            ..self.drawn(&after, before.flatten().and_then(Result::ok).as_deref())
        })
    }

    fn drawn(&self, after: &Chances, before: Option<&Chances>) -> HeatMap {
        let ruleset = self.ruleset();
        let kinds: Vec<_> = ruleset.kind_ids().collect();
        let option = |id: &String| ruleset.options_named(&kinds, id).pop();
        let name =
            |id: Option<&String>| id.and_then(option).map_or(String::new(), |own| ruleset[own].about.name.clone());
        // By the options as they are now, so that one which is renamed is still compared with itself.
        let earlier = before.iter().flat_map(|before| &before.each);
        let earlier: IndexMap<Vec<_>, _> =
            earlier.map(|(ids, chance)| (ids.iter().map(option).collect(), *chance)).collect();
        let mut rows: IndexMap<Option<&String>, Vec<Heat>> = IndexMap::new();
        for (ids, chance) in &after.each {
            let was = earlier.get(&ids.iter().map(option).collect::<Vec<_>>()).copied().flatten();
            rows.entry(ids.first()).or_default().push(heat((*chance, after), before.map(|before| (was, before))));
        }
        let width = rows.first().map_or(0, |(_, row)| row.len());
        HeatMap {
            columns: after.each.keys().take(width).map(|ids| name(ids.get(1))).collect(),
            changes: rows.values().flatten().filter(|heat| heat.change.is_some()).count(),
            rows: rows.into_iter().map(|(id, row)| (name(id), row)).collect(),
            none: heat((Some(after.none), after), before.map(|before| (Some(before.none), before))),
            sample: after.sample.or(before.and_then(|before| before.sample)),
            waits_for: after.waits_for.clone(),
            has_more: false,
            is_of_characters: false,
        }
    }
}

/// A chance, and the table that it is from.
type Figure<'c> = (Option<f64>, &'c Chances);

fn heat((chance, after): Figure<'_>, before: Option<Figure<'_>>) -> Heat {
    const STEPS: [f64; 5] = [0.01, 0.1, 0.3, 0.6, 0.9];
    let differs = |(was, before): &Figure<'_>| match (*was, chance) {
        (Some(was), Some(is)) if before.sample.or(after.sample).is_some() => {
            odds::differ([(was, before.sample), (is, after.sample)])
        }
        // A change that is too small to print would read as "75.25% is now 75.25%".
        (was, is) => was.map(percent) != is.map(percent),
    };
    Heat {
        chance: chance.map(percent),
        warmth: STEPS.iter().filter(|&&step| chance >= Some(step)).count() as u8,
        change: before.filter(differs).map(|(was, _)| Change { before: was.map(percent), is_gain: chance > was }),
    }
}
