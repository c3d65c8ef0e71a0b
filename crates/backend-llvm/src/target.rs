//! Creates target machines.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use inkwell::OptimizationLevel;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use loopsignal_mir::{BackendError, CodegenOptions, TargetCpu};

/// The parts of a target that emit object files and assembly.
pub(crate) const TARGET_COMPONENTS: InitializationConfig = InitializationConfig {
    asm_printer: true,
    base: true,
    info: true,
    machine_code: true,
    asm_parser: false,
    disassembler: false,
};

thread_local! {
    /// A target machine builds large tables on first use, and cannot be shared between threads.
    static TARGET_MACHINES: RefCell<HashMap<CodegenOptions, Rc<TargetMachine>>> = RefCell::default();
}

/// Returns the name and the features of the host's CPU.
pub(crate) fn get_host_cpu() -> [String; 2] {
    [TargetMachine::get_host_cpu_name().to_string(), TargetMachine::get_host_cpu_features().to_string()]
}

/// Returns this thread's target machine for the host's architecture and `options`.
pub(crate) fn get_target_machine(options: CodegenOptions) -> Result<Rc<TargetMachine>, BackendError> {
    if let Some(machine) = TARGET_MACHINES.with_borrow(|machines| machines.get(&options).cloned()) {
        return Ok(machine);
    }
    Target::initialize_native(&TARGET_COMPONENTS).map_err(BackendError::UnsupportedTarget)?;
    let host = TargetMachine::get_default_triple().as_str().to_string_lossy().into_owned();
    // The linker reads only ELF. The rest of the triple still selects the host's calling convention.
    let triple = if cfg!(target_os = "linux") { host } else { format!("{host}-elf") };
    let [cpu, features] = match options.cpu {
        TargetCpu::Native => get_host_cpu(),
        TargetCpu::Baseline => {
            [if cfg!(target_arch = "x86_64") { "x86-64-v2" } else { "generic" }, ""].map(String::from)
        }
    };
    let machine = Rc::new(create_target_machine(&triple, &cpu, &features, options.level)?);
    TARGET_MACHINES.with_borrow_mut(|machines| machines.insert(options, Rc::clone(&machine)));
    Ok(machine)
}

/// Creates a target machine for position-independent code. The target of `triple` must have been initialized.
pub(crate) fn create_target_machine(
    triple: &str,
    cpu: &str,
    features: &str,
    level: u8,
) -> Result<TargetMachine, BackendError> {
    let level = match level {
        0 => OptimizationLevel::None,
        1 => OptimizationLevel::Less,
        2 => OptimizationLevel::Default,
        _ => OptimizationLevel::Aggressive,
    };
    let target_triple = TargetTriple::create(triple);
    Target::from_triple(&target_triple)
        .map_err(|error| BackendError::UnsupportedTarget(error.to_string()))?
        .create_target_machine(&target_triple, cpu, features, level, RelocMode::PIC, CodeModel::Small)
        .ok_or_else(|| BackendError::UnsupportedTarget(format!("{triple} with CPU {cpu}")))
}
