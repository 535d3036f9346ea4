//! Placing given numbers: the highest where the ruleset's weights want it, and otherwise wherever the rules allow.
//!
//! Each arrangement that fails is cut down to the places that made it fail, and no later one repeats those.

use super::{
    Search,
    tries::{Progress, Setback},
};
use crate::{
    dice::Random,
    evaluate::{Evaluator, Extent, Spot, Wanted, checks, place, walk},
    model::{Check, ChoiceId, ChoiceSet, Value},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// After this many new starts, the weights may be what is in the way.
pub(super) const WEIGHED_STARTS: u64 = 2;

struct Arrangement {
    choice: ChoiceId,
    given: Vec<Value>,
    /// The different numbers to place, highest first, each with how many of it are left.
    stock: Vec<(Value, usize)>,
    /// The places to fill, in the order that they get the high numbers.
    places: Vec<usize>,
    /// For each place, its number's position in the stock.
    chosen: Vec<Option<usize>>,
    /// For each place and each number, whether that alone fails.
    banned: Vec<bool>,
    /// For some sets of places, the numbers that fail there whatever the other places hold.
    failures: FxHashMap<Vec<usize>, FxHashSet<Vec<usize>>>,
    /// The places in those sets. The rest can take anything.
    contested: Vec<usize>,
    scratch: Vec<usize>,
}

/// Tries arrangements of a top-level choice, the best first, until `then` succeeds with one.
pub(super) fn arrange<'a>(
    search: &mut Search<'a>,
    id: ChoiceId,
    random: &mut Random,
    then: &mut dyn FnMut(&mut Search<'a>) -> Progress,
) -> Progress {
    let mut arrangement = Arrangement::new(search, id, random);
    let mut conflict = ChoiceSet::EMPTY;
    while arrangement.choose_best(&search.evaluator) {
        arrangement.put(&mut search.evaluator, &arrangement.places);
        let (setback, places) = match search.stumble(&search.plan.hurdles[id.index()])? {
            Some((scheduled, member)) => {
                (Setback::Conflict(scheduled.reads), arrangement.causes(&mut search.evaluator, scheduled.check, member))
            }
            None => match then(search) {
                Ok(()) => return Ok(()),
                Err(setback) => (setback, arrangement.places.clone()),
            },
        };
        search.absorb(setback, id, &mut conflict)?;
        arrangement.rule_out(places);
    }
    search.evaluator.meter.check()?;
    Err(search.give_up(id, conflict))
}

impl Arrangement {
    fn new(search: &Search<'_>, id: ChoiceId, random: &mut Random) -> Self {
        let evaluator = &search.evaluator;
        let spot = Spot::top(evaluator, id);
        let members = match walk::extent(evaluator, &spot) {
            Extent::Members(members) => members.items().to_vec(),
            Extent::Entries(length) => vec![Value::None; length.limit().unwrap_or(0)],
            Extent::Absent | Extent::Undecided | Extent::Answer => vec![],
        };
        let given: Vec<_> = (0..members.len()).map(|at| spot.given.part(at).clone()).collect();
        let mut places: Vec<_> = (0..given.len()).filter(|&at| !given[at].is_there()).collect();
        random.shuffle(&mut places);
        if let Some(weight) = &spot.choice.rules.random.weight
            && search.this_try.restart < WEIGHED_STARTS
        {
            places.sort_by_cached_key(|&at| {
                std::cmp::Reverse(evaluator.look(weight, &spot.frame.at(&members[at], at)).number())
            });
        }
        let numbers = place::numbers_left(evaluator, &spot, None).unwrap_or_default();
        let stock: Vec<_> = numbers.chunk_by(|a, b| a == b).map(|alike| (alike[0].clone(), alike.len())).collect();
        Self {
            choice: id,
            chosen: vec![None; given.len()],
            banned: vec![false; given.len() * stock.len()],
            given,
            stock,
            places,
            failures: FxHashMap::default(),
            contested: vec![],
            scratch: vec![],
        }
    }

    fn set(&mut self, place: usize, number: Option<usize>) {
        if let Some(old) = std::mem::replace(&mut self.chosen[place], number) {
            self.stock[old].1 += 1;
        }
        if let Some(new) = number {
            self.stock[new].1 -= 1;
        }
    }

    /// Gives each place in turn the highest number that leaves a way on. Says whether there is one.
    fn choose_best(&mut self, evaluator: &Evaluator<'_>) -> bool {
        for place in 0..self.chosen.len() {
            self.set(place, None);
        }
        self.can_finish(evaluator) && (0..self.places.len()).all(|turn| self.fill(self.places[turn], evaluator))
    }

    /// Puts the highest number in a place with which the contested places can still be filled.
    fn fill(&mut self, place: usize, evaluator: &Evaluator<'_>) -> bool {
        for number in 0..self.stock.len() {
            if self.stock[number].1 == 0 || self.banned[place * self.stock.len() + number] {
                continue;
            }
            self.set(place, Some(number));
            if self.contested.is_empty() || self.can_finish(evaluator) {
                return true;
            }
            self.set(place, None);
        }
        false
    }

    fn can_finish(&mut self, evaluator: &Evaluator<'_>) -> bool {
        evaluator.meter.count(1 + self.failures.len() / 4);
        let numbers = &mut self.scratch;
        let has_failed = |(places, failed): (&Vec<usize>, &FxHashSet<Vec<usize>>)| {
            numbers.clear();
            numbers.extend(places.iter().map_while(|&place| self.chosen[place]));
            numbers.len() == places.len() && failed.contains(numbers)
        };
        if evaluator.meter.is_exhausted() || self.failures.iter().any(has_failed) {
            return false;
        }
        let Some(&place) = self.contested.iter().find(|&&place| self.chosen[place].is_none()) else { return true };
        let can_finish = crate::with_stack(|| self.fill(place, evaluator));
        self.set(place, None);
        can_finish
    }

    /// Decides the choice, with the chosen numbers in some places and the others unknown.
    fn put(&self, evaluator: &mut Evaluator<'_>, places: &[usize]) {
        let mut answers: Vec<_> =
            self.given.iter().map(|given| if given.is_there() { given } else { &Value::Unknown }.clone()).collect();
        for &place in places {
            answers[place] = self.chosen[place].map_or(Value::Unknown, |number| self.stock[number].0.clone());
        }
        evaluator.meter.count(answers.len());
        evaluator.decide(self.choice, evaluator.ruleset.by_member(self.choice, answers));
    }

    /// Places whose numbers fail a check whatever the others hold, none of which can be spared. `suspect` is tried alone first.
    fn causes(&self, evaluator: &mut Evaluator<'_>, check: Check, suspect: Option<usize>) -> Vec<usize> {
        let mut fails = |places: &[usize]| {
            self.put(evaluator, places);
            checks::findings(evaluator, check, Wanted::First).failed > 0
        };
        if let Some(suspect) = suspect
            && self.places.contains(&suspect)
            && fails(&[suspect])
        {
            return vec![suspect];
        }
        let mut causes = self.places.clone();
        for at in (0..causes.len()).rev() {
            let spared = causes.remove(at);
            if !fails(&causes) {
                causes.insert(at, spared);
            }
        }
        causes
    }

    fn rule_out(&mut self, places: Vec<usize>) {
        // The places that failed last are tried first, since they are the likeliest to have no number left.
        self.contested.retain(|place| !places.contains(place));
        self.contested.splice(0..0, places.iter().copied());
        let numbers: Vec<_> = places.iter().filter_map(|&place| self.chosen[place]).collect();
        if let ([place], [number]) = (&places[..], &numbers[..]) {
            self.banned[place * self.stock.len() + number] = true;
        } else {
            self.failures.entry(places).or_default().insert(numbers);
        }
    }
}
