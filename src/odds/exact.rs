//! Exact chances of qualifying, from what each result of each roll allows.

use crate::dice::Fraction;
use num_bigint::BigUint;
use num_traits::{NumAssign, ToPrimitive};
use rustc_hash::FxHashMap;

/// One result of a roll.
pub(super) struct Face {
    weight: BigUint,
    /// A bit for each combination that it does not rule out.
    allows: Vec<u64>,
}

impl Face {
    pub fn new(weight: BigUint, allowed: impl Iterator<Item = bool>) -> Self {
        let allowed: Vec<_> = allowed.collect();
        Self {
            weight,
            allows: allowed
                .chunks(64)
                .map(|word| word.iter().rfold(0, |bits, &bit| bits << 1 | u64::from(bit)))
                .collect(),
        }
    }

    fn allows(&self, combination: usize) -> bool {
        self.allows[combination / 64] >> (combination % 64) & 1 == 1
    }
}

type Chances = Option<(Vec<Fraction>, Fraction)>;

/// Independent rolls, each in its own place.
pub(super) fn in_order(rolls: &[Vec<Face>], combinations: usize) -> Chances {
    let weight = |allowed: &dyn Fn(&Face) -> bool| {
        rolls
            .iter()
            .map(|faces| faces.iter().filter(|face| allowed(face)).map(|face| &face.weight).sum::<BigUint>())
            .product::<BigUint>()
    };
    let certain = weight(&|_| true);
    let none = match certain.to_u128() {
        Some(_) => none_left(rolls, combinations, |weight| weight.to_u128().unwrap_or(0))?.into(),
        None => none_left(rolls, combinations, BigUint::clone)?,
    };
    Some((
        (0..combinations).map(|at| Fraction::new(weight(&|face| face.allows(at)), certain.clone())).collect(),
        Fraction::new(none, certain),
    ))
}

/// Folds over the rolls, carrying the weight of each set of combinations that still qualify.
fn none_left<W: NumAssign + Clone>(
    rolls: &[Vec<Face>],
    combinations: usize,
    convert: impl Fn(&BigUint) -> W,
) -> Option<W> {
    const MOST_WORDS: usize = 1_000_000;
    let mut states: FxHashMap<Vec<u64>, W> =
        [(Face::new(BigUint::ZERO, (0..combinations).map(|_| true)).allows, W::one())].into_iter().collect();
    for faces in rolls {
        let mut alike: FxHashMap<&[u64], W> = FxHashMap::default();
        faces.iter().for_each(|face| *alike.entry(&face.allows).or_insert_with(W::zero) += convert(&face.weight));
        let (mut next, mut left) = (FxHashMap::<Vec<u64>, W>::default(), Vec::new());
        for (state, weight) in &states {
            for (allows, own) in &alike {
                left.clear();
                left.extend(state.iter().zip(*allows).map(|(a, b)| a & b));
                match next.get_mut(&left) {
                    Some(sum) => *sum += weight.clone() * own.clone(),
                    None => drop(next.insert(left.clone(), weight.clone() * own.clone())),
                }
            }
            if next.len() * left.len() > MOST_WORDS {
                return None;
            }
        }
        states = next;
    }
    Some(states.remove(&vec![0; combinations.div_ceil(64)]).unwrap_or_else(W::zero))
}

/// A set of subsets of this many places fits in one machine word.
pub(super) const MOST_PLACES: usize = 6;

/// Like rolls that may be put in any order. `places[p][r]` is what result `r` allows in place `p`.
pub(super) fn arranged(places: &[Vec<Face>], combinations: usize) -> Chances {
    const MOST_WORK: f64 = 1e8;
    let weights = places.first()?.iter().map(|face| face.weight.to_u128()).collect::<Option<Vec<_>>>()?;
    let certain = weights
        .iter()
        .sum::<u128>()
        .checked_pow(places.len() as u32)
        .filter(|certain| certain.checked_mul(720).is_some())?;
    let hands: f64 = (1..=places.len()).map(|rolls| (weights.len() + rolls - 1) as f64 / rolls as f64).product();
    let fits = |result: usize, at| places.iter().rfold(0, |fits, faces| fits << 1 | u8::from(faces[result].allows(at)));
    let fits = (0..weights.len()).map(|result| (0..combinations).map(|at| fits(result, at)).collect()).collect();
    let mut hand = Hands { weights, fits, size: places.len(), totals: vec![0; combinations + 1] };
    (hands * combinations as f64 <= MOST_WORK).then(|| hand.extend(&vec![1; combinations], (0, 0), 0, 1))?;
    let none = hand.totals.pop()?;
    Some((hand.totals.into_iter().map(|total| Fraction::new(total, certain)).collect(), Fraction::new(none, certain)))
}

/// Goes through the hands of rolls in rising order, so each is met once and weighed by its number of orders.
struct Hands {
    weights: Vec<u128>,
    /// For each result and combination, a bit for each place that the result may take.
    fits: Vec<Vec<u8>>,
    size: usize,
    /// The weight that qualifies for each combination, then for none.
    totals: Vec<u128>,
}

impl Hands {
    /// `filled` has, for each combination, a bit for each subset of places that the rolls so far can fill.
    fn extend(&mut self, filled: &[u64], (last, repeats): (usize, u128), rolls: usize, weight: u128) {
        /// For each place, the subsets that lack it.
        const LACKING: [u64; MOST_PLACES] = [
            0x5555_5555_5555_5555,
            0x3333_3333_3333_3333,
            0x0f0f_0f0f_0f0f_0f0f,
            0x00ff_00ff_00ff_00ff,
            0x0000_ffff_0000_ffff,
            0x0000_0000_ffff_ffff,
        ];
        if rolls == self.size {
            let none = filled.iter().all(|&subsets| subsets == 0);
            return self
                .totals
                .iter_mut()
                .zip(filled.iter().map(|&subsets| subsets != 0).chain([none]))
                .for_each(|(total, hit)| *total += if hit { weight } else { 0 });
        }
        let mut next = vec![0; filled.len()];
        for result in last..self.weights.len() {
            for ((next, subsets), fits) in next.iter_mut().zip(filled).zip(&self.fits[result]) {
                *next = (0..MOST_PLACES).fold(0, |all, place| {
                    all | (((subsets & LACKING[place]) << (1 << place)) * u64::from(fits >> place & 1))
                });
            }
            let repeats = if result == last { repeats + 1 } else { 1 };
            self.extend(
                &next,
                (result, repeats),
                rolls + 1,
                weight * self.weights[result] * (rolls as u128 + 1) / repeats,
            );
        }
    }
}
