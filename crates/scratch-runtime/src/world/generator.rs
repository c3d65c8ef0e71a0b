//! The random generator.

use rand_xoshiro::Xoshiro128PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Generator(Xoshiro128PlusPlus);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro128PlusPlus::seed_from_u64(seed))
    }

    /// JavaScript's `Math.random`.
    #[inline]
    pub fn next_fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as i64 as f64 / (1u64 << 53) as f64
    }
}
