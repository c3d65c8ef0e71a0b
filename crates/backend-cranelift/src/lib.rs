//! The Cranelift backend: compiles legalized LoopSignal MIR to machine code, with short compile times.
//!
//! Invariants:
//! - The code has no relocations. It reaches runtime functions and other units through the context's tables.
//! - Cranelift's alias analysis is off: it has no volatile loads, and another thread writes the words that a
//!   safepoint polls.

#![forbid(unsafe_code)]

mod translate;

use std::cell::Cell;

use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context};
use loopsignal_mir::{Backend, BackendError, CodegenOptions, Listing, NativeCode, TargetCpu, Unit};

/// The largest alignment of an entry in Cranelift's constant pool: that of a 128-bit vector.
const CODE_ALIGNMENT: usize = 16;

thread_local! {
    /// The context of this thread's last compilation, kept to reuse its allocations.
    static SPARE_CONTEXT: Cell<Option<Context>> = const { Cell::new(None) };
}

/// The Cranelift backend.
pub struct Cranelift;

impl Backend for Cranelift {
    type Code = NativeCode;

    fn name(&self) -> &'static str {
        "cranelift"
    }

    fn describe_host_cpu(&self) -> Result<String, BackendError> {
        let isa = create_isa(CodegenOptions { level: 0, cpu: TargetCpu::Native })?;
        Ok(isa.isa_flags().iter().map(ToString::to_string).collect())
    }

    fn optimizes(&self, _: &Unit<'_>, options: CodegenOptions) -> bool {
        options.level > 0
    }

    fn compile(&self, unit: &Unit<'_>, options: CodegenOptions) -> Result<NativeCode, BackendError> {
        let isa = create_isa(options)?;
        let mut context = SPARE_CONTEXT.take().unwrap_or_else(Context::new);
        translate::translate_unit(unit, &*isa, &mut context.func)?;
        let compiled = generate_code(&mut context, &*isa)?;
        if let Some(relocation) = compiled.buffer.relocs().first() {
            return Err(BackendError::UndefinedSymbol(relocation.target.display(None)));
        }
        let alignment = CODE_ALIGNMENT.max(compiled.buffer.min_alignment as usize);
        let code = NativeCode { bytes: compiled.code_buffer().to_vec(), entry_offset: 0, alignment };
        context.clear();
        SPARE_CONTEXT.set(Some(context));
        Ok(code)
    }

    fn emit_listing(&self, units: &[Unit<'_>], kind: Listing, options: CodegenOptions) -> Result<String, BackendError> {
        let isa = create_isa(options)?;
        let list_unit = |unit: &Unit<'_>| {
            let mut context = Context::new();
            context.set_disasm(true);
            translate::translate_unit(unit, &*isa, &mut context.func)?;
            let text = match kind {
                Listing::Ir => context.func.display().to_string(),
                Listing::Assembly => generate_code(&mut context, &*isa)?.vcode.clone().expect("disassembly is enabled"),
            };
            Ok(format!("; {:?}\n{text}\n", unit.function.name))
        };
        units.iter().map(list_unit).collect()
    }
}

fn create_isa(options: CodegenOptions) -> Result<OwnedTargetIsa, BackendError> {
    fn unsupported(reason: impl ToString) -> BackendError {
        BackendError::UnsupportedTarget(reason.to_string())
    }
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", if options.level == 0 { "none" } else { "speed" }),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_alias_analysis", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).map_err(unsupported)?;
    }
    let mut isa = cranelift_native::builder_with_options(options.cpu == TargetCpu::Native).map_err(unsupported)?;
    if cfg!(target_arch = "x86_64") && options.cpu == TargetCpu::Baseline {
        isa.enable("nehalem").map_err(unsupported)?;
    }
    isa.finish(settings::Flags::new(flags)).map_err(unsupported)
}

fn generate_code<'a>(context: &'a mut Context, isa: &dyn TargetIsa) -> Result<&'a CompiledCode, BackendError> {
    context.compile(isa, &mut Default::default()).map_err(|error| BackendError::Codegen(format!("{:?}", error.inner)))
}
