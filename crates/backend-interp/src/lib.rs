//! The interpreter backend: translates legalized LoopSignal MIR to register bytecode, and runs it.
//! It has the lowest start-up latency and needs no executable memory.
//!
//! Invariants:
//! - Translation numbers every register below the frame's size and ends every path with a return or a jump to an
//!   instruction, so the dispatch loop omits bounds checks.
//! - Bytecode loads and stores the same addresses as native code, so any tier can resume any other's frames.

mod bytecode;
mod dispatch;
mod translate;

use loopsignal_abi::InterpretedCode;
use loopsignal_mir::{Backend, BackendError, CodegenOptions, Listing, Unit};

/// The interpreter backend.
pub struct Interpreter;

impl Backend for Interpreter {
    type Code = Box<dyn InterpretedCode>;

    fn name(&self) -> &'static str {
        "interp"
    }

    fn describe_host_cpu(&self) -> Result<String, BackendError> {
        Ok(String::new())
    }

    fn optimizes(&self, _: &Unit<'_>, _: CodegenOptions) -> bool {
        false
    }

    fn compile(&self, unit: &Unit<'_>, _: CodegenOptions) -> Result<Self::Code, BackendError> {
        Ok(Box::new(translate::translate_unit(unit)?))
    }

    fn emit_listing(&self, units: &[Unit<'_>], _: Listing, _: CodegenOptions) -> Result<String, BackendError> {
        let list_unit = |unit| {
            let instructions = (0..).zip(translate::translate_unit(unit)?.instructions);
            Ok(instructions.map(|(index, instruction)| format!("{index}: {instruction:?}\n")).collect::<String>())
        };
        units.iter().map(list_unit).collect()
    }
}
