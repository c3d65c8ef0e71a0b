//! The record of what an engine has compiled.

use std::ops::Range;
use std::time::Duration;

use loopsignal_opt::Entry;

use crate::backends::Tier;
use crate::error::CompileError;

/// What an engine has compiled, in chronological order.
#[derive(Clone, Debug, Default)]
pub struct CompilationLog {
    /// The compilations that succeeded.
    pub compilations: Vec<CompilationRecord>,
    /// The compilations that failed. Their units keep running in a lower tier.
    pub failures: Vec<CompilationFailure>,
    /// All machine code that has been installed, including code that has since been replaced.
    pub code_ranges: Vec<CodeRange>,
}

/// A successful compilation of one unit.
#[derive(Clone, Debug)]
pub struct CompilationRecord {
    /// The unit's entry point.
    pub entry: Entry,
    /// The tier that the code is for.
    pub tier: Tier,
    /// The backend that generated the code. In the highest tier it may be the baseline compiler.
    pub backend_name: &'static str,
    /// The number of MIR instructions after legalization.
    pub instruction_count: usize,
    /// When the compilation started, relative to the creation of the engine.
    pub start_time: Duration,
    /// The time spent in MIR passes.
    pub pass_duration: Duration,
    /// The time spent in the backend.
    pub backend_duration: Duration,
}

/// A failed compilation of one unit.
#[derive(Clone, Debug)]
pub struct CompilationFailure {
    /// The name of the unit's function.
    pub function_name: String,
    /// The backend of the tier that the code was for.
    pub backend_name: &'static str,
    /// The cause.
    pub error: CompileError,
}

/// The location of one unit's machine code.
#[derive(Clone, Debug)]
pub struct CodeRange {
    /// The unit's entry point.
    pub entry: Entry,
    /// The backend that generated the code, which for precompiled code may be absent from this build.
    pub backend_name: String,
    /// The addresses of its instructions and constants.
    pub addresses: Range<u64>,
}
