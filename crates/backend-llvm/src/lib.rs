//! The LLVM backend: compiles legalized LoopSignal MIR to the fastest machine code, with long compile times.
//!
//! LLVM emits an ELF object on every operating system, and this crate links it into one position-independent image.
//!
//! Invariants:
//! - The image has no relocations. It reaches runtime functions and other units through the context's tables.
//! - Every attribute and metadata node states a fact that the MIR guarantees, and no fast-math flag is set.
//! - Only listings carry debug info.

mod annotations;
mod debug_info;
mod link;
mod target;
mod translate;

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine};
use loopsignal_mir::{Backend, BackendError, CodegenOptions, Listing, NativeCode, Unit};

/// The pass pipeline below level 3. The MIR has already inlined and typed the code, so most of `default<O2>` is omitted.
const SCALAR_PIPELINE: &str = "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm<allowspeculation>),gvn,jump-threading,dse,instcombine<no-verify-fixpoint>,simplifycfg)";
/// The largest unit that is optimized, in MIR instructions. LLVM's optimizers take superlinear time.
const MAX_OPTIMIZED_SIZE: usize = 20_000;

/// The LLVM backend.
pub struct Llvm;

impl Llvm {
    /// Returns `options`, at level 0 unless every one of `units` can be optimized.
    fn restrict_level(&self, units: &[Unit<'_>], options: CodegenOptions) -> CodegenOptions {
        if units.iter().all(|unit| self.optimizes(unit, options)) {
            options
        } else {
            CodegenOptions { level: 0, ..options }
        }
    }
}

impl Backend for Llvm {
    type Code = NativeCode;

    fn name(&self) -> &'static str {
        "llvm"
    }

    fn describe_host_cpu(&self) -> Result<String, BackendError> {
        Ok(target::get_host_cpu().join(" "))
    }

    fn optimizes(&self, unit: &Unit<'_>, options: CodegenOptions) -> bool {
        options.level > 0 && unit.function.size() <= MAX_OPTIMIZED_SIZE
    }

    fn compile(&self, unit: &Unit<'_>, options: CodegenOptions) -> Result<NativeCode, BackendError> {
        let options = self.restrict_level(std::slice::from_ref(unit), options);
        compile_unit(&*target::get_target_machine(options)?, unit, options.level)
    }

    fn emit_listing(&self, units: &[Unit<'_>], kind: Listing, options: CodegenOptions) -> Result<String, BackendError> {
        let options = self.restrict_level(units, options);
        let (context, machine) = (Context::create(), target::get_target_machine(options)?);
        let module = translate::translate_units(&context, &machine, units, true)?;
        optimize_module(&module, &machine, options.level)?;
        Ok(match kind {
            Listing::Ir => module.print_to_string().to_string(),
            Listing::Assembly => {
                let assembly = machine.write_to_memory_buffer(&module, FileType::Assembly).map_err(to_codegen_error)?;
                String::from_utf8_lossy(assembly.as_slice()).trim_end_matches('\0').to_owned()
            }
        })
    }
}

fn to_codegen_error(error: impl ToString) -> BackendError {
    BackendError::Codegen(error.to_string())
}

fn compile_unit(machine: &TargetMachine, unit: &Unit<'_>, level: u8) -> Result<NativeCode, BackendError> {
    let context = Context::create();
    let module = translate::translate_units(&context, machine, std::slice::from_ref(unit), false)?;
    optimize_module(&module, machine, level)?;
    let object = machine.write_to_memory_buffer(&module, FileType::Object).map_err(to_codegen_error)?;
    link::link_object(object.as_slice(), &translate::get_symbol_name(unit))
}

fn optimize_module(module: &Module<'_>, machine: &TargetMachine, level: u8) -> Result<(), BackendError> {
    if cfg!(debug_assertions) {
        module.verify().map_err(to_codegen_error)?;
    }
    let pipeline = match level {
        0 => return Ok(()),
        1 | 2 => SCALAR_PIPELINE,
        _ => "default<O3>",
    };
    module.run_passes(pipeline, machine, PassBuilderOptions::create()).map_err(to_codegen_error)
}

#[cfg(test)]
mod tests;
