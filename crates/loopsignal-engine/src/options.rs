//! The options of an engine.

use crate::backends::Tier;

/// Which tiers run the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Strategy {
    /// Starts in the interpreter, and compiles hot units in the background.
    #[default]
    Tiered,
    /// Compiles every unit with one tier's backend.
    Only(Tier),
    /// For tests: assigns each unit a pseudorandom tier from this seed, to exercise every transition between tiers.
    Shuffled(u64),
}

/// The options of an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// Which tiers run the code.
    pub strategy: Strategy,
    /// The optimization level, from 0 to 3.
    pub level: u8,
    /// Whether to verify the MIR after every pass.
    pub verify: bool,
    /// For tests: makes every safepoint yield, to exercise every resume point.
    pub always_interrupt: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { strategy: Strategy::Tiered, level: 2, verify: cfg!(debug_assertions), always_interrupt: false }
    }
}
