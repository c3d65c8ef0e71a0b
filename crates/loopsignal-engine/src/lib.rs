//! The execution engine: makes an analyzed module callable. It links the module with a runtime, compiles each unit on
//! first entry, recompiles hot units on background threads (tier-up), enters the new code at loop back edges
//! (on-stack replacement, OSR), and caches machine code on disk. It receives its backends as `dyn Backend`.
//!
//! Invariants:
//! - Every entry of the code table is callable at all times. It starts as the lazy-compilation stub, and changes only to
//!   code of a higher tier.
//! - Tier-up never installs unoptimized code over optimized code.
//! - Machine code is never writable and executable at once, and stays mapped until the engine and its forks are dropped.
//! - Stored code is installed only if it was compiled from an identical module.
//! - No safe function lets a caller write a word of the context.

mod backends;
mod cache;
mod code_memory;
mod code_table;
mod compiler;
mod engine;
mod error;
mod hotness;
mod log;
mod options;
mod precompile;
mod serialize;
mod tier_up;

pub use backends::{Backends, InterpreterBackend, NativeBackend, Tier};
pub use engine::{Engine, Probes};
pub use error::{CompileError, EngineError};
pub use log::{CodeRange, CompilationFailure, CompilationLog, CompilationRecord};
pub use options::{Options, Strategy};
