//! Who qualifies for options that are bought or picked from lists, such as feats: how many rolled characters meet the
//! requirements of each. No dice decide that directly, so it is always an estimate.

use super::{Consequences, Given, SEED, Side, heat::Chances};
use crate::{
    diagnostic::{Code, Diagnostic, Error},
    evaluate::Frame,
    generate::Generator,
    model::{KindId, Pick, Ruleset, Value},
};

/// What marks a side of a heat map as a kind, and not a choice.
pub(super) const KIND: &str = "kind.";

fn has_requirements(ruleset: &Ruleset, kind: KindId) -> bool {
    let options = ruleset[kind].options();
    options.len() <= super::MOST_OPTIONS
        && options.into_iter().any(|option| ruleset.requirements(option).next().is_some())
}

pub(super) fn chances(side: Side<'_>, kind: &str, given: &Given) -> Result<Chances, Error> {
    let ruleset = side.ruleset;
    let unknown = || Diagnostic::new(Code::UnknownKind, format!("no kind is called `{kind}`")).help("choose another");
    let options = ruleset[*ruleset.kind_ids.get(kind).ok_or_else(unknown)?].options().take(super::MOST_OPTIONS);
    let picks: Vec<Value> = options.clone().map(|option| Pick::unknown(ruleset, option).into()).collect();
    let generator = Generator::new(side.character(given)?)?.in_passing();
    let size = 2 * side.batch();
    let mut hits = vec![0_u32; picks.len()];
    let mut none = 0;
    for number in 0..size {
        let evaluator = generator.complete(SEED, number)?.evaluator();
        let mut meets_any = false;
        for ((option, pick), hits) in options.clone().zip(&picks).zip(&mut hits) {
            let frame = Frame::TOP.inside(pick);
            let is_met =
                ruleset.requirements(option).all(|own| evaluator.holds(Some(&own.test), &frame) != Some(false));
            *hits += u32::from(is_met);
            meets_any |= is_met;
        }
        none += u32::from(!meets_any);
    }
    let share = |hits: u32| f64::from(hits) / size as f64;
    let each = options.zip(hits).map(|(option, hits)| (vec![ruleset.qualified(option)], Some(share(hits))));
    Ok(Chances { each: each.collect(), none: share(none), sample: Some(size), waits_for: vec![] })
}

impl Consequences<'_> {
    /// The kinds that can be the side of a heat map, each with its name. Those with the most options come first.
    pub fn kinds_with_requirements(&self) -> Vec<(String, String)> {
        let ruleset = self.ruleset();
        let mut kinds: Vec<_> = ruleset.kind_ids().filter(|&kind| has_requirements(ruleset, kind)).collect();
        kinds.sort_by_key(|&kind| std::cmp::Reverse(ruleset[kind].range.len()));
        kinds
            .iter()
            .map(|&kind| &ruleset[kind].about)
            .map(|about| (format!("{KIND}{}", about.id), about.name.clone()))
            .collect()
    }

    /// What a heat map shows unless it is told: the first two choices that must be made, or failing those, a kind.
    pub fn usual_sides(&self) -> Vec<String> {
        let picks: Vec<_> =
            self.picks().into_iter().filter(|pick| !pick.has_default).take(2).map(|pick| pick.id).collect();
        if picks.is_empty() {
            self.kinds_with_requirements().into_iter().take(1).map(|(id, _)| id).collect()
        } else {
            picks
        }
    }
}
