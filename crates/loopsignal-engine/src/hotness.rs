//! The cost model of tier-up, in MIR instructions.

use crate::backends::Tier;

/// The most instructions that one count of a counter is assumed to stand for: a large function runs only in part.
const MAX_INSTRUCTIONS_PER_COUNT: u64 = 64;
/// The fixed cost of a compilation.
pub(crate) const FIXED_COMPILE_COST: u64 = 50;
/// The hotness threshold from which the interpreting thread compiles a function itself. It is about a third of the
/// break-even point.
pub(crate) const FOREGROUND_THRESHOLD: u64 = 400;
/// The size of the largest function that the interpreting thread compiles, which bounds the delay of a frame.
pub(crate) const MAX_FOREGROUND_SIZE: u64 = 1500;

/// Returns how many instructions the tier below `tier` must execute for each instruction that the worker of `tier`
/// compiles. It is far below the break-even point, because compilation runs on another core.
pub(crate) const fn get_hotness_threshold(tier: Tier) -> u64 {
    if matches!(tier, Tier::Baseline) { 100 } else { 20_000 }
}

/// Returns the estimated number of instructions that `count` calls or iterations execute in a function of `size`.
pub(crate) fn estimate_executed_count(count: u64, size: u64) -> u64 {
    count * size.clamp(1, MAX_INSTRUCTIONS_PER_COUNT)
}

/// Returns whether a function of `size` that has run `executed_count` instructions has reached `threshold`.
pub(crate) fn is_hot(executed_count: u64, size: u64, threshold: u64) -> bool {
    executed_count > threshold * (size + FIXED_COMPILE_COST)
}
