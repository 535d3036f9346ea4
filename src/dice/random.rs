//! The source of every roll.

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};

/// A stream of random numbers. The same seed gives the same rolls on every platform and in every release.
// Only ChaCha8's raw output is stable between versions of rand, so nothing else of rand's is used.
#[derive(Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream for a seed.
    pub fn new(seed: u64) -> Self {
        Self::stream([seed, 0, 0], "")
    }

    /// One of many independent streams, told apart by three numbers and a name.
    #[inline]
    pub(crate) fn stream(numbers: [u64; 3], name: &str) -> Self {
        const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
        const FNV_PRIME: u64 = 0x0100_0000_01b3;
        let name = name.bytes().fold(FNV_OFFSET, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME));
        let mut key = [0; 32];
        for (bytes, number) in key.chunks_exact_mut(8).zip(numbers.into_iter().chain([name])) {
            bytes.copy_from_slice(&number.to_le_bytes());
        }
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A stream that gives the same numbers from here on.
    pub(crate) fn fork(&self) -> Self {
        let mut fork = ChaCha8Rng::from_seed(self.0.get_seed());
        fork.set_word_pos(self.0.get_word_pos());
        Self(fork)
    }

    /// A number from 0 up to but not including `count`, without bias (Lemire's method).
    #[inline]
    pub(crate) fn below(&mut self, count: u32) -> u32 {
        loop {
            let product = u64::from(self.0.next_u32()) * u64::from(count);
            let low = product as u32;
            if low >= count || count == 0 || low >= count.wrapping_neg() % count {
                return (product >> 32) as u32;
            }
        }
    }

    /// A position in something of this length.
    pub(crate) fn position(&mut self, length: usize) -> usize {
        self.below(u32::try_from(length).unwrap_or(u32::MAX)) as usize
    }

    /// Removes one item, with a chance in proportion to its weight.
    pub(crate) fn take<T>(&mut self, items: &mut Vec<(T, f64)>) -> Option<T> {
        // IEEE addition and multiplication give the same result on every platform.
        let total: f64 = items.iter().map(|(_, weight)| weight).sum();
        let mut left = total * (f64::from(self.0.next_u32()) / 4_294_967_296.0);
        let found = items.iter().position(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        let at = found.or(items.len().checked_sub(1))?;
        Some(items.swap_remove(at).0)
    }

    /// Takes out one of the items, each as likely as another.
    #[inline]
    pub(crate) fn take_any<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        if items.is_empty() { None } else { Some(items.swap_remove(self.position(items.len()))) }
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.position(last + 1));
        }
    }
}
