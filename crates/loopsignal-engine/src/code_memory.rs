//! Executable memory, which `cranelift-jit` maps, protects and makes coherent with the instruction cache.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use cranelift_codegen::settings;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};
use loopsignal_mir::{BackendError, NativeCode};

use crate::error::CompileError;

/// The minimum alignment of a unit: a cache line, so that a loop's speed does not depend on its neighbours.
const MIN_ALIGNMENT: usize = 64;

/// Owns installed machine code. Dropping it unmaps the code.
pub(crate) struct CodeMemory(ManuallyDrop<JITModule>);

impl CodeMemory {
    pub fn new() -> Result<Self, BackendError> {
        let isa = cranelift_native::builder_with_options(false)
            .map_err(|reason| BackendError::UnsupportedTarget(reason.to_owned()))?
            .finish(settings::Flags::new(settings::builder()))
            .map_err(|error| BackendError::UnsupportedTarget(error.to_string()))?;
        Ok(Self(ManuallyDrop::new(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())))))
    }

    /// Makes `units` executable, and returns the address of each one's first byte.
    ///
    /// They are defined as one function, which takes one mapping however many units a cache entry holds.
    pub fn install<'a>(&mut self, units: impl Iterator<Item = &'a NativeCode>) -> Result<Vec<u64>, CompileError> {
        let (mut image, mut alignment, mut offsets) = (Vec::new(), MIN_ALIGNMENT, Vec::new());
        for code in units {
            alignment = alignment.max(code.alignment);
            image.resize(image.len().next_multiple_of(code.alignment.max(MIN_ALIGNMENT)), 0);
            offsets.push(image.len() as u64);
            image.extend_from_slice(&code.bytes);
        }
        let to_compile_error = |error: ModuleError| CompileError::ExecutableMemory(Arc::new(error));
        let module = &mut *self.0;
        let id = module.declare_anonymous_function(&module.make_signature()).map_err(to_compile_error)?;
        module.define_function_bytes(id, alignment as u64, &image, &[]).map_err(to_compile_error)?;
        module.finalize_definitions().map_err(to_compile_error)?;
        let base = module.get_finalized_function(id) as u64;
        Ok(offsets.into_iter().map(|offset| base + offset).collect())
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        // SAFETY: the module is taken once. Its owner, the code table, is dropped only with the last engine that can
        // enter the code, so no frame is running it.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}
