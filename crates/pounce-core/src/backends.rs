//! The sets of backends.
//!
//! In the libraries, only `#[inline]` functions may name `ALL_BACKENDS`. A reference from any of their object files
//! would link LLVM's static constructors into `pounce-player`, and so into every game.

use backend_cranelift::Cranelift;
use backend_interp::Interpreter;
use loopsignal_engine::Backends;

/// Whether this build has the LLVM backend.
pub const HAS_LLVM: bool = cfg!(feature = "llvm");

/// The interpreter and Cranelift.
// SAFETY: both backends implement the units that they are given, which the differential tests check.
pub const BASELINE_BACKENDS: Backends = unsafe { Backends::new(&Interpreter, &Cranelift, None) };

/// Every backend in this build.
#[cfg(feature = "llvm")]
// SAFETY: all three backends implement the units that they are given, which the differential tests check.
pub const ALL_BACKENDS: Backends = unsafe { Backends::new(&Interpreter, &Cranelift, Some(&backend_llvm::Llvm)) };

/// Every backend in this build.
#[cfg(not(feature = "llvm"))]
pub const ALL_BACKENDS: Backends = BASELINE_BACKENDS;
