//! Lowers a Scratch project to LoopSignal MIR.
//!
//! Invariants:
//!
//! - Each script becomes a function, and each custom block one function per mode (warp or not) that it is called in.
//! - Everything that depends on a thread's call stack in Scratch is decided here, statically.
//! - Only locals are live across a resume point, and their number per function is bounded.
//! - A block's import is derived from its declaration alone.

#![forbid(unsafe_code)]

mod functions;
mod imports;
mod lowerer;
mod slots;
mod summaries;

use loopsignal_mir::{FuncId, Module};
use scratch_ast::Program;
use scratch_value::Value;

use crate::functions::FunctionTable;
pub use crate::functions::Source;
use crate::imports::ImportTable;
use crate::lowerer::{ModuleInfo, lower_function};
use crate::slots::SlotTable;
use crate::summaries::Summaries;

/// A lowered project.
pub struct Lowered {
    /// The module. Function `n` is script `n`. Its slots start with the variables, then the lists.
    pub module: Module,
    /// For each script whose hat has a condition, the function that evaluates the hat.
    pub conditions: Vec<Option<FuncId>>,
    /// What each function was lowered from. An outlined part has the source that it is a part of.
    pub sources: Vec<Source>,
}

/// Lowers every script, and every custom block that they call.
pub fn lower(program: &Program) -> Lowered {
    lower_with_probes(program, 0)
}

/// Like [`lower`], and each command sets the probe at its [`NodeId`](scratch_ast::NodeId) to 1 when it is reached.
pub fn lower_with_coverage(program: &Program) -> Lowered {
    lower_with_probes(program, program.nodes.len() as u32)
}

fn lower_with_probes(program: &Program, probe_count: u32) -> Lowered {
    let mut module = Module::new(program.heap.fork());
    module.probes = probe_count;
    let info = ModuleInfo {
        program,
        slots: SlotTable::declare(program, &mut module),
        imports: ImportTable::declare(program, &mut module),
        summaries: Summaries::new(program),
    };
    let mut table = FunctionTable::default();
    for script in 0..program.scripts.len() {
        table.declare(Source::Script(script));
    }
    let declare_condition = |(index, script): (usize, &scratch_ast::Script)| {
        let has_condition = program[script.hat].block.has_condition();
        has_condition.then(|| table.declare(Source::Condition(index)))
    };
    let conditions = program.scripts.iter().enumerate().map(declare_condition).collect();
    let mut functions = Vec::new();
    while functions.len() < table.sources.len() {
        functions.push(lower_function(&info, &module, &mut table, FuncId(functions.len() as u32)));
    }
    (module.functions, module.points) = (functions, table.resume_points);
    Lowered { module, conditions, sources: table.sources }
}

/// Returns the initial contents of the module's variables and lists, for the analysis of the whole module.
pub fn initial_contents(program: &mut Program) -> Vec<&mut [Value]> {
    let variables = program.variables.iter_mut().map(|variable| std::slice::from_mut(&mut variable.value));
    variables.chain(program.lists.iter_mut().map(|list| &mut list.items[..])).collect()
}
