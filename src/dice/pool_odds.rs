//! Exact odds of one pool.
//!
//! Modifiers that act on each die alone give the odds of one die. Sums and kept ranks of such dice
//! have quick formulas. Any other pool is worked out over every hand that it can hold.

use super::{
    Modifier, Pool,
    exact::{Weighted, Work, too_large, words},
    pool::meets,
};
use crate::diagnostic::Fault;
use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};
use std::ops::Range;

/// Dice in rising order.
type Hand = Vec<i64>;

/// Explosions are followed until the chance of going on is below this.
const NEGLIGIBLE: f64 = 1e-10;

impl Pool {
    pub(super) fn odds(&self, cap: Option<i64>, work: &mut Work) -> Result<Weighted<i64>, Fault> {
        let first_select = self.modifiers.iter().position(|step| step.0.is_select()).unwrap_or(self.modifiers.len());
        let (before, after) = self.modifiers.split_at(first_select);
        let cap = if self.grows_with_every_die() { cap } else { None };
        let count = self.count as usize;
        let mut die = self.fresh(work)?.map(|face| Ok(vec![face]))?;
        for at in 0..before.len() {
            die = self.modify(&die, at, cap, work)?;
        }
        if after.is_empty() {
            return sum(&die.map(|hand| Ok(self.total(&hand)))?, count, work);
        }
        let single = die.weights.iter().all(|(hand, _)| hand.len() == 1);
        if single && after.iter().all(|step| step.0.is_select() || step.0.counts()) {
            let kept = after.iter().fold(0..count, |kept, &(modifier, amount)| match modifier {
                Modifier::Select(select) => select.narrow(kept, amount),
                _ => kept,
            });
            return self.ranks(&die.map(|hand| Ok(hand[0]))?, kept, work);
        }
        // Dice that the first selection will drop can be forgotten as the hand is built.
        let early = matches!(after[0].0, Modifier::Select(super::Select::KeepHighest | super::Select::KeepLowest));
        let mut hands = Weighted::sure(Hand::new());
        for _ in 0..count {
            hands = join(&hands, &die, work)?;
            if early {
                hands = self.modify(&hands, first_select, cap, work)?;
            }
        }
        for at in first_select..self.modifiers.len() {
            hands = self.modify(&hands, at, cap, work)?;
        }
        hands.map(|hand| Ok(self.total(&hand)))
    }

    /// Whether cutting an explosion short, once it has passed a cap, cannot change a total below the cap.
    fn grows_with_every_die(&self) -> bool {
        let explosion = self.modifiers.iter().position(|step| step.0.explodes());
        let harmless = |at: usize, step: &(Modifier, i64)| {
            matches!((self.modifiers[at].0, step.0), (Modifier::Compound(_), Modifier::Select(_)))
        };
        let positive = !self.modifiers.iter().any(|&(modifier, amount)| modifier == Modifier::Ceiling && amount < 1);
        self.lowest_face > 0
            && positive
            && explosion.is_some_and(|at| self.modifiers[at + 1..].iter().all(|step| harmless(at, step)))
    }

    fn total(&self, hand: &[i64]) -> i64 {
        hand.iter().map(|&value| self.score(value)).sum()
    }

    fn fresh(&self, work: &mut Work) -> Result<Weighted<i64>, Fault> {
        work.hold(self.faces.into(), 256)?;
        let weights = (0..self.faces).map(|side| (self.sides.face(side), BigUint::one())).collect();
        Ok(Weighted::gather(weights, self.faces.into()))
    }

    /// Applies one modifier to every hand.
    fn modify(
        &self,
        hands: &Weighted<Hand>,
        at: usize,
        cap: Option<i64>,
        work: &mut Work,
    ) -> Result<Weighted<Hand>, Fault> {
        let (modifier, amount) = self.modifiers[at];
        work.pay(hands.weights.len() as u64, 100)?;
        let each = |change: &dyn Fn(Hand) -> Hand| hands.clone().map(|hand| Ok(change(hand)));
        let tests = match modifier {
            Modifier::Select(select) => return each(&|hand| hand[select.narrow(0..hand.len(), amount)].to_vec()),
            Modifier::Floor => return each(&|hand| hand.iter().map(|&die| die.max(amount)).collect()),
            Modifier::Ceiling => return each(&|hand| hand.iter().map(|&die| die.min(amount)).collect()),
            Modifier::Successes(_) | Modifier::Failures(_) => return each(&|hand| hand),
            Modifier::Reroll(_) => self.reroll_run(at),
            Modifier::RerollOnce(_) | Modifier::Explode(_) | Modifier::Compound(_) => &self.modifiers[at..=at],
        };
        let adds = modifier.explodes();
        let mut fresh = self.fresh(work)?.map(|face| Ok(vec![face]))?;
        if matches!(modifier, Modifier::Reroll(_)) {
            fresh.weights.retain(|(face, _)| !meets(tests, face[0]));
            fresh.certain = fresh.weights.iter().map(|(_, weight)| weight).sum();
        }
        // An explosion's dice can be merged when nothing later tells them apart.
        let merge = matches!(modifier, Modifier::Compound(_)) || (adds && at + 1 == self.modifiers.len());
        let follow = |die: i64, extra: &Weighted<Hand>, work: &mut Work| {
            if !meets(tests, die) {
                Ok(Weighted::sure(vec![die]))
            } else if merge {
                Weighted::sure(die).combine(extra, work, 2, |die, extra| Ok(vec![die + extra[0]]))
            } else {
                join(&Weighted::sure(if adds { vec![die] } else { vec![] }), extra, work)
            }
        };
        let mut extra = fresh.clone();
        if adds {
            let depth = self.explosions_to_reach(cap, tests).unwrap_or_else(|| {
                extra.weights.retain(|(face, _)| !meets(tests, face[0]));
                self.explosions_that_matter(tests)
            });
            for _ in 0..depth {
                extra = fresh.then(work, |face, work| follow(face[0], &extra, work))?;
            }
        }
        hands.then(work, |hand, work| {
            hand.iter().try_fold(Weighted::sure(Hand::new()), |so_far, &die| {
                let more = follow(die, &extra, work)?;
                join(&so_far, &more, work)
            })
        })
    }

    fn faces_meeting<'a>(&'a self, tests: &'a [(Modifier, i64)]) -> impl Iterator<Item = i64> + 'a {
        (0..self.faces).map(|side| self.sides.face(side)).filter(|&face| meets(tests, face))
    }

    /// How many explosions in a row are sure to reach a cap, if they are few enough to follow.
    fn explosions_to_reach(&self, cap: Option<i64>, tests: &[(Modifier, i64)]) -> Option<usize> {
        let explosions = cap? / self.faces_meeting(tests).min()?;
        (explosions < 200).then_some(explosions.max(0) as usize)
    }

    /// How many explosions in a row have a chance that is not negligible.
    fn explosions_that_matter(&self, tests: &[(Modifier, i64)]) -> usize {
        let chance = self.faces_meeting(tests).count() as f64 / f64::from(self.faces);
        let chances = std::iter::successors(Some(chance), |left| Some(left * chance));
        chances.take_while(|&left| left > NEGLIGIBLE).take(10_000).count()
    }

    /// The total of the kept ranks of independent dice, by placing the dice face by face, lowest first.
    fn ranks(&self, die: &Weighted<i64>, kept: Range<usize>, work: &mut Work) -> Result<Weighted<i64>, Fault> {
        let count = self.count as usize;
        if kept.len() == count || kept.is_empty() {
            return sum(&die.clone().map(|face| Ok(self.score(face)))?, kept.len(), work);
        }
        if self.plain.is_some() && (kept.start == 0 || kept.end == count) {
            let (mut weights, certain) = highest_of_plain(count, self.faces as usize, kept.len(), work)?;
            if kept.start == 0 {
                weights.reverse();
            }
            return Ok(Weighted { weights: (self.lowest_face * kept.len() as i64..).zip(weights).collect(), certain });
        }
        let bits = die.certain.bits() * count as u64;
        work.pay((die.weights.len() * count * count) as u64, words(bits))?;
        // `placed[n]` holds the totals so far, over the ways in which n dice show the faces so far.
        let mut placed: Vec<Vec<(i64, BigUint)>> = vec![vec![]; count + 1];
        placed[0].push((0, BigUint::one()));
        for (face, weight) in &die.weights {
            let terms = placed.iter().enumerate().map(|(n, totals)| (totals.len() * (count + 1 - n)) as u64).sum();
            work.hold(terms, bits)?;
            work.pay(terms, words(bits).pow(2) + 60)?;
            let mut next = vec![vec![]; count + 1];
            for (n, totals) in placed.iter().enumerate() {
                let mut ways = BigUint::one();
                for more in 0..=count - n {
                    let added = self.score(*face) * (n.max(kept.start)..(n + more).min(kept.end)).len() as i64;
                    next[n + more].extend(totals.iter().map(|(total, weight)| (total + added, weight * &ways)));
                    ways = ways * weight * (count - n - more) / (more + 1);
                }
            }
            placed = next.into_iter().map(|totals| Weighted::gather(totals, BigUint::one()).weights).collect();
        }
        Ok(Weighted { weights: placed.swap_remove(count), certain: die.certain.pow(count as u32) })
    }
}

fn join(a: &Weighted<Hand>, b: &Weighted<Hand>, work: &mut Work) -> Result<Weighted<Hand>, Fault> {
    let longest = |hands: &Weighted<Hand>| hands.weights.iter().map(|(hand, _)| hand.len() as u64).max().unwrap_or(0);
    a.combine(b, work, 3 + (longest(a) + longest(b)) / 4, |a, b| {
        let mut hand = [a.as_slice(), b].concat();
        hand.sort_unstable();
        Ok(hand)
    })
}

/// The sum of `count` independent dice: the coefficients of a polynomial's power.
///
/// For `f = p^n`, the identity `p f' = n p' f` gives each coefficient of `f` from earlier ones. For a
/// fair die, `p = (1 - x^s) / (1 - x)` and only three earlier coefficients are needed.
fn sum(die: &Weighted<i64>, count: usize, work: &mut Work) -> Result<Weighted<i64>, Fault> {
    let (Some((low, first)), Some((high, _))) = (die.weights.first(), die.weights.last()) else {
        return Err(too_large());
    };
    if count <= 1 {
        return Ok(if count == 0 { Weighted::sure(0) } else { die.clone() });
    }
    let n = count as i64;
    let s = high - low + 1;
    // Faces far apart, as in `3d{1,1000000}`, would leave nearly every coefficient zero.
    if s / 1_000 > die.weights.len() as i64 {
        return (1..count).try_fold(die.clone(), |so_far, _| so_far.combine(die, work, 1, |a, b| Ok(a + b)));
    }
    let last = n.saturating_mul(s - 1);
    let bits = die.certain.bits() * count as u64;
    work.hold(last.unsigned_abs() + 1, bits)?;
    let fair = die.weights.len() as i64 == s && die.weights.iter().all(|(_, weight)| weight.is_one());
    let terms = if fair { 3 } else { die.weights.len() as u64 };
    work.pay(last.unsigned_abs() * terms, words(bits) * words(die.certain.bits()))?;
    let mut found = vec![BigInt::from(first.pow(count as u32))];
    for k in 1..=last {
        let earlier = |back: i64| usize::try_from(k - back).ok().map(|at| &found[at]);
        let next = if fair && 2 * k > last {
            found[(last - k) as usize].clone()
        } else if fair {
            let factors = [(1, n + k - 1), (s, k - s - n * s), (s + 1, n * (s - 1) - k + s + 1)];
            factors
                .into_iter()
                .filter_map(|(back, factor)| Some(earlier(back)? * factor))
                .reduce(|a, b| a + b)
                .unwrap_or_default()
                / k
        } else {
            let term = |(face, weight): &(i64, BigUint)| {
                Some(earlier(face - low)? * (BigInt::from(weight.clone()) * ((face - low) * (n + 1) - k)))
            };
            die.weights[1..].iter().map_while(term).sum::<BigInt>() / (BigInt::from(first.clone()) * k)
        };
        found.push(next);
    }
    let weights =
        (low * n..).zip(found.into_iter().map(|weight| weight.into_parts().1)).filter(|(_, weight)| !weight.is_zero());
    Ok(Weighted { weights: weights.collect(), certain: die.certain.pow(count as u32) })
}

/// The weights of each total of the highest `keep` of `count` fair dice, lowest total first.
///
/// The lowest kept die shows some face, and `above` kept dice show more. What those add is a power of
/// one polynomial, so Horner's rule sums over `above` with running sums and no long multiplication.
fn highest_of_plain(
    count: usize,
    faces: usize,
    keep: usize,
    work: &mut Work,
) -> Result<(Vec<BigUint>, BigUint), Fault> {
    let bits = u64::from(faces.ilog2() + 1) * count as u64;
    let outcomes = keep * (faces - 1) + 1;
    work.hold(outcomes as u64, bits)?;
    work.pay((outcomes as u64 * (keep + 1) as u64).saturating_mul(faces as u64) / 6, 3 * words(bits))?;
    work.pay((faces * keep) as u64, 4 * words(bits).pow(2))?;
    let binomials = |n: usize, row: &mut dyn Iterator<Item = usize>| -> Vec<BigUint> {
        row.scan(BigUint::one(), |ways, k| Some(std::mem::replace(ways, &*ways * (n - k) / (k + 1)))).collect()
    };
    let choose_above = binomials(count, &mut (0..keep));
    let dropped = count - keep;
    let mut weights = vec![BigUint::zero(); outcomes];
    let mut poly = weights.clone();
    for face in 0..faces {
        let higher = faces - 1 - face;
        // `ways`: of the other `count - above` dice, none beats this face and at most `dropped` are
        // lower. One more die multiplies it by `face + 1`, less the hands with one lower die too many.
        let lower = BigUint::from(face).pow(dropped as u32);
        let mut ways = BigUint::from(face + 1).pow(dropped as u32);
        let mut too_many = lower * face;
        let mut length = 0;
        for above in (0..keep).rev() {
            let others = count - above - 1;
            ways = ways * (face + 1) - &too_many;
            too_many = too_many * (others + 1) / (others + 1 - dropped);
            length = times_die(&mut poly, length, higher).max(1);
            poly[0] += &ways * &choose_above[above];
        }
        for (weight, term) in weights[face * keep..].iter_mut().zip(&mut poly[..length]) {
            *weight += &*term;
            term.set_zero();
        }
    }
    Ok((weights, BigUint::from(faces).pow(count as u32)))
}

/// Multiplies the first `length` coefficients by `x + x^2 + … + x^sides` in place, and gives the new length.
fn times_die(poly: &mut [BigUint], length: usize, sides: usize) -> usize {
    if length == 0 || sides == 0 {
        poly[..length].fill(BigUint::ZERO);
        return 0;
    }
    let poly = &mut poly[..length + sides];
    poly.rotate_right(1);
    for at in 1..poly.len() {
        let (before, rest) = poly.split_at_mut(at);
        rest[0] += &before[at - 1];
    }
    for at in (sides..poly.len()).rev() {
        let (before, rest) = poly.split_at_mut(at);
        rest[0] -= &before[at - sides];
    }
    poly.len()
}
