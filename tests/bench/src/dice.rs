//! Dice, against xdy, tyche and a hand-written loop.

use crate::{Target, compare, time};
use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use rulesmith::{Dice, Random};
use std::hint::black_box;

pub fn distributions() {
    let cases = [
        ("20d20kh10", "20D20 drop lowest 10", 2.0),
        ("50d10kh25", "50D10 drop lowest 25", 2.0),
        ("100d6", "100D6", 2.0),
        ("100d100", "100D100", 10.0),
        ("1000d6", "1000D6", 10.0),
    ];
    for (ours, theirs, target) in cases {
        let (dice, peer) = (Dice::parse(ours).unwrap(), xdy::Evaluator::new(xdy::compile(theirs).unwrap()));
        let peer_time =
            time(|| peer.plan_distribution([]).unwrap().build(xdy::Budget::UNLIMITED, &xdy::Unobserved).unwrap());
        compare(
            &format!("Exact odds of `{ours}`"),
            time(|| dice.distribution().unwrap()),
            ("xdy", peer_time),
            Target::AtLeast(target),
        );
    }
}

/// One unbiased die from ChaCha8, as Rulesmith draws it.
#[inline]
pub fn die(random: &mut ChaCha8Rng, sides: u32) -> i32 {
    loop {
        let product = u64::from(random.next_u32()) * u64::from(sides);
        if product as u32 >= sides.wrapping_neg() % sides {
            return (product >> 32) as i32 + 1;
        }
    }
}

pub fn rolling() {
    let mut source = ChaCha8Rng::seed_from_u64(1);
    let best_three = time(|| {
        let dice = [(); 4].map(|()| die(&mut source, 6));
        dice.iter().sum::<i32>() - dice.iter().min().unwrap()
    });
    let age = time(|| 250 + die(&mut source, 20) + die(&mut source, 20));
    for (notation, theirs, by_hand) in [("4d6kh3", "4D6 drop lowest", best_three), ("250+2d20", "250 + 2D20", age)] {
        let (dice, mut random, work) =
            (Dice::parse(notation).unwrap(), Random::new(1), format!("Rolling `{notation}`"));
        let ours = time(|| black_box(&dice).roll(&mut random).unwrap());
        let (tree, mut roller) =
            (notation.parse::<tyche::Expr>().unwrap(), tyche::dice::roller::FastRand::with_seed(1));
        compare(&work, ours, ("tyche", time(|| tree.eval(&mut roller).unwrap().calc().unwrap())), Target::AtLeast(3.0));
        let mut peer = xdy::Evaluator::new(xdy::compile(theirs).unwrap());
        compare(&work, ours, ("xdy", time(|| peer.evaluate([], &mut source).unwrap().result)), Target::AtLeast(3.0));
        compare(&work, ours, ("a hand-written loop", by_hand), Target::AtMost(4.0));
    }
}
