//! The engine's errors.

use std::io;
use std::sync::Arc;

use loopsignal_abi::Signature;
use loopsignal_mir::{BackendError, VerifyError};

use crate::backends::Tier;

/// Why an operation of an engine failed.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    /// The runtime has no function for an import.
    #[error("unresolved import {name}")]
    UnresolvedImport {
        /// The import's name.
        name: String,
    },
    /// A runtime function's signature differs from its import's.
    #[error("import {name} has the signature {expected:?}, but the runtime function has {actual:?}")]
    SignatureMismatch {
        /// The import's name.
        name: String,
        /// The import's signature.
        expected: Signature,
        /// The runtime function's signature.
        actual: Signature,
    },
    /// The strategy names a tier that has no backend.
    #[error("this build has no backend for the {0:?} tier")]
    MissingBackend(Tier),
    /// A compiler thread could not be started.
    #[error("cannot start a compiler thread: {0}")]
    SpawnThread(#[source] io::Error),
    /// Precompiled code is for another module, architecture or version.
    #[error("the precompiled code is for a different module, architecture or version")]
    IncompatibleCode,
    /// Precompiled code uses instructions that the host's CPU lacks.
    #[error("the precompiled code requires an x86-64-v2 CPU")]
    UnsupportedCpu,
    /// Precompiled code could not be installed.
    #[error(transparent)]
    Install(#[from] CompileError),
}

/// Why a unit has no code in a tier.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CompileError {
    /// A MIR pass produced an invalid function.
    #[error(transparent)]
    InvalidMir(#[from] Arc<VerifyError>),
    /// The backend rejected the unit.
    #[error(transparent)]
    Backend(#[from] BackendError),
    /// A MIR pass or the backend panicked.
    #[error("the compiler panicked")]
    Panicked,
    /// The operating system refused executable memory.
    #[error("cannot allocate executable memory: {0}")]
    ExecutableMemory(#[source] Arc<cranelift_module::ModuleError>),
}
