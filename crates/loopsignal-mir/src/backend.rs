//! The interface between the MIR and a backend.

use loopsignal_abi::VmOffsets;

use crate::ir::{Function, Import, Op, Val};

/// One entry point of a function, legalized: its operations are machine-level.
///
/// Its blocks are in reverse postorder and may use `loop.*`, plain control flow, or both. A `leave` has no payload.
/// It is called as a [`loopsignal_abi::Entry`].
pub struct Unit<'a> {
    /// Its index in the code table.
    pub id: u32,
    /// The code.
    pub function: Function,
    /// The runtime functions that it may call.
    pub imports: &'a [Import],
    /// The offsets, in the context, of the addresses of those functions and of other units.
    pub tables: VmOffsets,
}

/// Position-independent machine code that refers to nothing outside `bytes`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NativeCode {
    /// The instructions and their constants.
    pub bytes: Vec<u8>,
    /// The offset of the entry point in `bytes`.
    pub entry_offset: usize,
    /// The alignment that the address of `bytes` requires: a power of two, at most 4096.
    pub alignment: usize,
}

/// The CPUs that machine code must run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetCpu {
    /// The host's CPU, with all its features.
    Native,
    /// Any CPU of the host's architecture. For x86-64 that is x86-64-v2, the first level with a rounding instruction.
    Baseline,
}

/// The options of code generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodegenOptions {
    /// The optimization level, from 0 to 3.
    pub level: u8,
    /// The CPUs that the code must run on.
    pub cpu: TargetCpu,
}

/// The format of a backend's listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// The backend's own IR.
    Ir,
    /// Assembly.
    Assembly,
}

/// Why a backend could not compile a unit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BackendError {
    /// The code generator does not support the host.
    #[error("unsupported target: {0}")]
    UnsupportedTarget(String),
    /// The unit has an operation that legalization removes.
    #[error("operation {0:?} is not machine-level")]
    IllegalOperation(Op),
    /// The unit has a `leave` with a payload, which legalization turns into a store.
    #[error("leave with a payload is not machine-level")]
    IllegalPayload,
    /// The unit uses a value before its definition.
    #[error("value {0} is used before its definition")]
    UndefinedValue(Val),
    /// The code refers to a symbol outside itself, such as a library function.
    #[error("undefined symbol {0}")]
    UndefinedSymbol(String),
    /// The code has a relocation of an unknown kind, or one whose value does not fit its field.
    #[error("unsupported ELF relocation {kind} at offset {offset} in {section}")]
    UnsupportedRelocation {
        /// The ELF relocation type.
        kind: u32,
        /// The offset of the relocated field in `section`.
        offset: u64,
        /// The name of the section.
        section: String,
    },
    /// The code generator reported this error.
    #[error("code generation failed: {0}")]
    Codegen(String),
}

/// Compiles units. Any number of threads may use one backend concurrently.
pub trait Backend: Sync {
    /// The result of a compilation.
    type Code;

    /// Returns the backend's name, as `--backend` and reports spell it.
    fn name(&self) -> &'static str;

    /// Returns a description of the host's CPU that covers every feature that code for [`TargetCpu::Native`] may use.
    fn describe_host_cpu(&self) -> Result<String, BackendError>;

    /// Returns whether [`Backend::compile`] optimizes `unit` under `options`.
    fn optimizes(&self, unit: &Unit<'_>, options: CodegenOptions) -> bool;

    /// Compiles `unit`.
    fn compile(&self, unit: &Unit<'_>, options: CodegenOptions) -> Result<Self::Code, BackendError>;

    /// Compiles `units` and returns the result as a listing of this `kind`.
    fn emit_listing(&self, units: &[Unit<'_>], kind: Listing, options: CodegenOptions) -> Result<String, BackendError>;
}
