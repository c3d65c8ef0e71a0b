//! The optimizer of LoopSignal MIR: the [`passes`], their pipeline, and legalization.
//!
//! A [`AnalyzedModule`] runs the whole-module passes and type inference once. It then builds a machine-level
//! [`Unit`](loopsignal_mir::Unit) for any [`Entry`] on demand. docs/mir.md lists the passes in order.
//!
//! Invariants:
//!
//! - No pass changes a result, an error or a warning. Each rests on a proof or on a check in the generated code, so
//!   there is no deoptimization. Only operations of [`Cost::Constant`](loopsignal_mir::Cost::Constant) are speculated.
//! - Loops keep their `loop.*` labels through every pass, and a loop pass sees only labeled loops.
//! - Frame layouts are fixed before any optimization, so every tier can resume the frames of every other (OSR).
//! - Every variable is in memory at each call and at each exit of a loop, so a safepoint has nothing to write back.

#![forbid(unsafe_code)]

mod cfg;
mod entry;
mod inlining_policy;
mod legalize;
mod parallel;
pub mod passes;
mod pipeline;
mod rewrite;

pub use entry::{Entry, TierUpInstrumentation};
pub use inlining_policy::ExecutionCounts;
pub use pipeline::{AnalyzedModule, Form, UnitOptions};
