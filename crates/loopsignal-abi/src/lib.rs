//! What generated code and the runtime agree on: the context's layout, signals, and how to call each other.
//!
//! Invariants:
//!
//! - Generated code embeds no address. It reaches variables, runtime functions and other generated functions through
//!   the one [`VmContext`] pointer that it receives.
//! - Nothing unwinds through generated code: [`export`] catches a runtime function's panic.

mod context;
mod export;
mod layout;
mod types;

pub use context::{Interrupt, SharedVmContext, VmContext, VmOffsets};
pub use export::{Export, Exportable, MemoryTrampoline, export, resume_caught_panic};
pub use layout::Layout;
pub use types::{AbiType, Signature, Type};

/// Incremented with each change of this ABI, so that a player refuses code that was compiled for another.
pub const REVISION: u32 = 3;

/// How a loop or a function was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u64)]
pub enum Signal {
    /// Take the back edge.
    Continue = 0,
    /// Leave the innermost loop.
    Break = 1,
    /// Leave the function, which is finished.
    Return = 2,
    /// Leave the function, which has written a frame to resume from.
    Yield = 3,
}

impl Signal {
    /// Every signal, in the order of their tags.
    pub const ALL: [Self; 4] = [Self::Continue, Self::Break, Self::Return, Self::Yield];
}

/// How many arguments travel in registers. The rest go through [`VmOffsets::argument`].
pub const REGISTER_ARGUMENTS: usize = 8;

/// A generated function: the context, its own slot in the function table, and its arguments.
/// It returns a [`Signal`]'s tag. One that takes fewer arguments ignores the rest.
pub type Entry = unsafe extern "C" fn(*mut VmContext, u64, f64, f64, f64, f64, f64, f64, f64, f64) -> u64;

/// Why a function may stop at a resume point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointKind {
    /// The script ends its time slice.
    Yield,
    /// A function that this one called has yielded.
    Call,
    /// An interrupt in warp code. Other scripts run only if the warp timer has expired.
    WarpPoll,
    /// An interrupt or a full native stack. No other script runs.
    Safepoint,
}

/// The code of a program, as a scheduler sees it.
pub trait Code {
    /// Runs a function that takes no arguments from its start.
    ///
    /// # Safety
    /// `context` is the one that this code was linked with, its storage is the program's, and its frame has room for any point's words.
    /// Only the engine has written its import, code and tier tables.
    unsafe fn start(&self, context: *mut VmContext, function: u32) -> u64;

    /// Continues from a resume point, whose frame is in [`VmContext::frame`].
    ///
    /// # Safety
    /// As for [`Code::start`], and the frame is one that was saved at that point.
    unsafe fn resume(&self, context: *mut VmContext, point: u32) -> u64;

    /// Returns the same code for another thread, and a new context that it is linked with too.
    fn fork(&self) -> (SharedVmContext, Box<dyn Code + Send>);
}

/// A resume point, as the scheduler sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResumePoint {
    /// Why a function stops there.
    pub kind: PointKind,
    /// The function that it is in.
    pub function: u32,
    /// How many words its frame has.
    pub words: u32,
}

/// A unit that an interpreter has translated.
pub trait InterpretedCode: Send + Sync {
    /// Runs the unit with `arguments` and returns its [`Signal`]'s tag.
    ///
    /// # Safety
    /// `context` satisfies the contract of [`Code::start`] for the unit's module, and `exports` holds the function
    /// linked to each of that module's imports.
    unsafe fn run(&self, context: *mut VmContext, exports: &[Export], arguments: [f64; REGISTER_ARGUMENTS]) -> u64;
}
