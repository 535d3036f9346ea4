//! What a formula needs to know of several independent rolls.
//!
//! Six rolls of 3d6 can fall in 16 million ways, but a rule on their total can tell only 91 apart. So each formula is
//! taken apart into features: totals, highests and lowests of terms that each follow from one roll. Whether a term does
//! is found by trying it, with the other rolls unknown. Where nothing better is found, each roll is a feature itself.

use super::{
    sites::Site,
    throws::{self, Toss},
    units::{self, Variable},
};
use crate::{
    compile::Statics,
    dice::Arithmetic,
    evaluate::{self, Evaluator},
    model::{Formula, Function, Gives, Op, Value},
};
use rustc_hash::FxHashSet;

/// A figure that the rolls build up together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Feature {
    pub combine: Combine,
    /// For each toss, what each of its faces brings. It is empty for a toss that has no part in it.
    pub shares: Vec<Vec<i64>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Combine {
    Add,
    Max,
    Min,
}

impl Combine {
    pub fn start(self) -> i64 {
        match self {
            Self::Add => 0,
            Self::Max => i64::MIN,
            Self::Min => i64::MAX,
        }
    }

    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Max => a.max(b),
            Self::Min => a.min(b),
        }
    }
}

/// For each term, the one toss that it follows from with its result for each face. A term that no roll changes is left out.
type Owners = Vec<(usize, Vec<Value>)>;

pub(super) struct Finder<'a, 'r> {
    pub evaluator: &'a mut Evaluator<'r>,
    /// All unknown, between calls.
    pub tosses: &'a [Toss],
    pub features: &'a mut FxHashSet<Feature>,
}

impl<'r> Finder<'_, 'r> {
    fn tosses_behind(&self, site: &Site<'_>) -> Vec<usize> {
        let statics =
            Statics { this: site.this.option(), member: site.member.option(), ..Statics::new(self.evaluator.ruleset) };
        self.evaluator.meter.count(100);
        self.tosses_among(&units::variables(statics, [site.formula]))
    }

    pub fn tosses_among(&self, variables: &[Variable]) -> Vec<usize> {
        (0..self.tosses.len())
            .filter(|&at| throws::is_among(self.evaluator.ruleset, &self.tosses[at].path, variables))
            .collect()
    }

    /// Nothing, unless each term follows from one of the tosses alone.
    fn owners(&mut self, tosses: &[usize], terms: &dyn Fn(&Evaluator<'_>) -> Option<Vec<Value>>) -> Option<Owners> {
        let fixed = terms(self.evaluator)?;
        let mut waiting: Vec<_> = (0..fixed.len()).filter(|&term| !fixed[term].is_known()).collect();
        let mut owners = Owners::new();
        for &at in tosses {
            let toss = &self.tosses[at];
            let mut by_face = Vec::new();
            for face in 0..toss.faces.len() {
                toss.show(self.evaluator, Some(face));
                let results =
                    terms(self.evaluator).filter(|results| waiting.iter().any(|&term| results[term].is_known()));
                let Some(results) = results else { break };
                by_face.push(results);
            }
            toss.show(self.evaluator, None);
            let follows = |term: &mut usize| {
                by_face.len() == toss.faces.len() && by_face.iter().all(|results| results[*term].is_known())
            };
            owners.extend(
                waiting
                    .extract_if(.., follows)
                    .map(|term| (at, by_face.iter().map(|results| results[term].clone()).collect())),
            );
        }
        waiting.is_empty().then_some(owners)
    }

    /// Whether some formulas together follow from at most one toss.
    pub fn follows_from_one(&mut self, sites: &[Site<'_>]) -> bool {
        let mut tosses: Vec<_> = sites.iter().flat_map(|site| self.tosses_behind(site)).collect();
        tosses.sort_unstable();
        tosses.dedup();
        if tosses.len() <= 1 {
            return true;
        }
        let results =
            |evaluator: &Evaluator<'_>| Some(vec![sites.iter().map(|site| site.evaluate(evaluator)).collect()]);
        sites.iter().all(|site| !site.is_opaque) && self.owners(&tosses, &results).is_some()
    }

    /// Adds features that together settle a formula.
    pub fn add(&mut self, site: &Site<'r>) {
        let tosses = self.tosses_behind(site);
        if tosses.is_empty() || self.evaluator.meter.is_exhausted() {
            return;
        }
        if site.is_opaque {
            self.add_whole(&tosses);
        } else if let Some(owners) = self.owners(&tosses, &|evaluator| Some(vec![site.evaluate(evaluator)])) {
            for (toss, results) in owners {
                self.add_own(
                    toss,
                    results
                        .iter()
                        .map(|result| results.iter().take_while(|other| *other != result).count() as i64)
                        .collect(),
                );
            }
        } else if self.add_combined(site, &tosses).is_none() {
            let takes = tosses.iter().any(|&toss| self.tosses[toss].takes(self.evaluator.ruleset));
            if !takes && let Some(parts) = self.parts(site) {
                for part in parts {
                    crate::with_stack(|| self.add(&part));
                }
            } else {
                self.add_whole(&tosses);
            }
        }
    }

    /// Makes every face of some tosses count as different.
    pub fn add_whole(&mut self, tosses: &[usize]) {
        for &toss in tosses {
            self.add_own(toss, (0..self.tosses[toss].faces.len() as i64).collect());
        }
    }

    fn add_own(&mut self, toss: usize, classes: Vec<i64>) {
        let mut shares = vec![vec![]; self.tosses.len()];
        shares[toss] = classes;
        self.features.insert(Feature { combine: Combine::Add, shares });
    }

    fn add_combined(&mut self, site: &Site<'r>, tosses: &[usize]) -> Option<()> {
        let combine = combine(site.formula)?;
        let mut shares: Vec<Vec<i64>> = vec![vec![]; self.tosses.len()];
        for (toss, results) in self.owners(tosses, &|evaluator| terms(evaluator, site, combine))? {
            shares[toss].resize(results.len(), combine.start());
            for (share, result) in shares[toss].iter_mut().zip(&results) {
                if !result.is_none() {
                    *share = combine.apply(*share, figure(result)?);
                }
            }
        }
        self.features.insert(Feature { combine, shares });
        Some(())
    }

    /// Smaller formulas that together settle one.
    fn parts(&self, site: &Site<'r>) -> Option<Vec<Site<'r>>> {
        let ruleset = self.evaluator.ruleset;
        let (id, member) = match &site.formula.op {
            Op::Value(id) if ruleset[*id].each.is_none() => (*id, Value::None),
            Op::Member(id, key) => {
                let member = site.part(key).evaluate(self.evaluator);
                if !ruleset.has_member(*id, member.option()?) {
                    return None;
                }
                (*id, member)
            }
            Op::Arithmetic(..)
            | Op::Compare(..)
            | Op::And(..)
            | Op::Or(..)
            | Op::Otherwise(..)
            | Op::If(_)
            | Op::Call(..)
            | Op::List(_)
            | Op::Index(..)
            | Op::Column(..) => {
                return Some(site.formula.parts().into_iter().map(|part| site.part(part)).collect());
            }
            _ => return None,
        };
        let value = &ruleset[id];
        let own = |formula| Site { member: member.clone(), ..Site::new(formula) };
        let mut effects = value
            .effects
            .iter()
            .map(|&effect| &ruleset[effect])
            .flat_map(|effect| effect.member.iter().chain(&effect.when).chain([&effect.amount]));
        let mut supplies =
            ruleset.schedule.influences[id.index()].all.iter().map(|influence| &ruleset.supplies[influence.supply]);
        // Effects that the rolls can bring or size are not followed.
        if supplies.any(|supply| supply.rounds > 1)
            || effects.any(|formula| !self.tosses_behind(&own(formula)).is_empty())
        {
            return None;
        }
        Some(value.when.iter().chain([&value.formula]).map(own).collect())
    }
}

fn combine(formula: &Formula) -> Option<Combine> {
    match &formula.op {
        Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, ..)
        | Op::Call(Function::Reduce(Arithmetic::Add) | Function::Count | Function::CountYes, _) => Some(Combine::Add),
        Op::Arithmetic(Arithmetic::Max, ..)
        | Op::Call(Function::Reduce(Arithmetic::Max) | Function::Highest | Function::Decided(true), _) => {
            Some(Combine::Max)
        }
        Op::Arithmetic(Arithmetic::Min, ..)
        | Op::Call(Function::Reduce(Arithmetic::Min) | Function::Lowest | Function::Decided(false), _) => {
            Some(Combine::Min)
        }
        Op::Repeat(repeat) if let Gives::Decided(any) = repeat.gives => {
            Some(if any { Combine::Max } else { Combine::Min })
        }
        _ => None,
    }
}

/// What a formula combines in one way. An entry that a filter leaves out is `none`.
fn terms(evaluator: &Evaluator<'_>, site: &Site<'_>, how: Combine) -> Option<Vec<Value>> {
    if combine(site.formula) != Some(how) {
        return Some(vec![site.evaluate(evaluator)]);
    }
    let list = match &site.formula.op {
        Op::Arithmetic(operation, a, b) => {
            let mut second = terms(evaluator, &site.part(b), how)?;
            if *operation == Arithmetic::Subtract {
                for term in &mut second {
                    let number = term.number().or(term.truth().map(|yes| i64::from(yes).into()));
                    if let Some(number) = number {
                        *term = number.negated().ok()?.into();
                    }
                }
            }
            return Some([terms(evaluator, &site.part(a), how)?, second].concat());
        }
        Op::Call(_, arguments) => &arguments[0],
        _ => site.formula,
    };
    let entries = match (&list.op, site.part(list).evaluate(evaluator)) {
        (Op::Repeat(repeat), _) if !matches!(repeat.gives, Gives::Fold(_)) => {
            evaluate::passes(evaluator, repeat, &site.frame())?
        }
        (_, list @ (Value::List(_) | Value::Map(_))) => {
            (0..list.parts()).map(|at| Some(list.part(at).clone())).collect()
        }
        _ => return None,
    };
    let counts = matches!(site.formula.op, Op::Call(Function::Count, _));
    Some(
        entries
            .into_iter()
            .map(|entry| entry.map_or(Value::None, |entry| if counts && entry.is_known() { 1.into() } else { entry }))
            .collect(),
    )
}

/// A term as a whole number. The scale clears the fractions that games use.
fn figure(term: &Value) -> Option<i64> {
    const SCALE: i64 = 7_200;
    const LARGEST: i64 = 1 << 40;
    let number = term.number().or(term.truth().map(|yes| i64::from(yes).into()))?;
    number.times(SCALE.into()).ok()?.whole().filter(|figure| figure.abs() < LARGEST)
}
