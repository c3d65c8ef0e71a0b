//! Prints a project at each stage of compilation.

use loopsignal_engine::{Backends, Options as CodeOptions, Strategy, Tier};
use loopsignal_mir::{CodegenOptions, FuncId, Listing, TargetCpu, Unit};
use loopsignal_opt::{AnalyzedModule, Entry, UnitOptions};
use scratch_ast::Program;

use crate::error::Error;

/// A stage of compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListingFormat {
    /// The scripts, as the editor shows them.
    Ast,
    /// One line per block. Line numbers match LLVM's debug locations.
    Blocks,
    /// LoopSignal MIR.
    Mir,
    /// Optimised and legalised MIR.
    Cfg,
    /// Cranelift IR.
    Clif,
    /// Optimised LLVM IR.
    LlvmIr,
    /// Assembly from the selected backend, or else from the highest tier.
    Asm,
}

pub fn emit_listing(
    program: &Program,
    plan: &AnalyzedModule,
    options: CodeOptions,
    format: ListingFormat,
    backends: Backends,
) -> Result<String, Error> {
    let module = plan.module();
    let emit_native = |tier: Tier, listing| {
        let backend = backends.get_compiler(tier).ok_or(Error::LlvmUnavailable)?;
        let units = Vec::from_iter(build_units(plan, options.level)?.into_iter().map(|(_, unit)| unit));
        let codegen_options = CodegenOptions { level: options.level, cpu: TargetCpu::Native };
        backend.emit_listing(&units, listing, codegen_options).map_err(Error::internal)
    };
    match format {
        ListingFormat::Ast => Ok(program.to_string()),
        ListingFormat::Blocks => {
            // Line 0 means "no location" in DWARF. Node 0 is part of a hat, so it has no code.
            let nodes = program.nodes.iter().skip(1);
            Ok(nodes
                .map(|node| format!("{:?}\t{}\t{:?}\n", program[node.sprite].info.name, node.block.opcode, node.id))
                .collect())
        }
        ListingFormat::Mir => {
            let functions = function_ids(plan).map(|id| format!("\n{}", module.display(id, &plan.function(id))));
            Ok(module.declarations().to_string() + &String::from_iter(functions))
        }
        ListingFormat::Cfg => {
            let units = (0..).map(FuncId).zip(build_units(plan, options.level)?);
            let units = units.map(|(id, (entry, unit))| format!("\n; {entry}\n{}", module.display(id, &unit.function)));
            Ok(module.declarations().to_string() + &String::from_iter(units))
        }
        ListingFormat::Clif => emit_native(Tier::Baseline, Listing::Ir),
        ListingFormat::LlvmIr => emit_native(Tier::Optimizing, Listing::Ir),
        ListingFormat::Asm => match options.strategy {
            Strategy::Only(tier) if tier != Tier::Interpreter => emit_native(tier, Listing::Assembly),
            _ => emit_native(backends.highest_tier(), Listing::Assembly),
        },
    }
}

fn function_ids(plan: &AnalyzedModule) -> impl Iterator<Item = FuncId> {
    (0..plan.module().functions.len() as u32).map(FuncId)
}

/// Builds the unit for each function's start, and for its resume points if it can yield.
fn build_units(plan: &AnalyzedModule, level: u8) -> Result<Vec<(Entry, Unit<'_>)>, Error> {
    let get_entries =
        |id| [Entry::Start(id)].into_iter().chain(plan.summaries().may_yield(id).then_some(Entry::Resume(id)));
    let build_unit = |entry| Ok((entry, plan.unit(entry, UnitOptions::at_level(level)).map_err(Error::internal)?));
    function_ids(plan).flat_map(get_entries).map(build_unit).collect()
}
