//! A sampling profiler that attributes time to scripts and custom blocks.

mod call_sites;
mod diagnostics;
mod routine;
mod sampler;

use std::collections::BTreeMap;
use std::time::Duration;

pub use call_sites::CallSites;
pub use diagnostics::explain_performance;
pub use routine::Routine;
pub use sampler::Sampler;

/// Call stacks, sampled at a fixed rate while frames ran.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The total duration of those frames.
    pub time: Duration,
    /// The sample count of each stack, outermost routine first. A recursive custom block appears once.
    /// The empty stack is the scheduler: hats, waits, glides and garbage collection.
    pub stacks: BTreeMap<Vec<Routine>, u64>,
}

impl Profile {
    pub(crate) fn collect(sampler: &Sampler) -> Self {
        let counts = sampler.lock_counts();
        let mut profile = Self { time: counts.frame_time, ..Self::default() };
        for (functions, sample_count) in &counts.stacks {
            let mut stack = Vec::new();
            for routine in functions.iter().map(|function| sampler.sources()[function.index()].into()) {
                stack.truncate(stack.iter().position(|&caller| caller == routine).unwrap_or(stack.len()));
                stack.push(routine);
            }
            *profile.stacks.entry(stack).or_default() += sample_count;
        }
        profile
    }

    /// Returns the total number of samples.
    pub fn sample_count(&self) -> u64 {
        self.stacks.values().sum()
    }
}
