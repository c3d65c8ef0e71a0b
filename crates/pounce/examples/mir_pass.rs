//! A custom pass between lowering and the optimiser: division by a power of two becomes multiplication.
//!
//! `cargo run --example mir_pass`

use loopsignal_mir::{FuncId, Function, Op};
use loopsignal_opt::{AnalyzedModule, Entry, Form, UnitOptions};
use scratch_ast::{Dialect, Program};

const PROJECT: &str = "on whenflagclicked() { gotoxy(mousex() / 4, mousey() / 3) }";

/// Only a power of two has an exact reciprocal, so no result changes. Returns the number of divisions replaced.
fn multiply_by_reciprocals(function: &mut Function) -> usize {
    let is_power_of_two = |number: &f64| number.is_normal() && number.to_bits() << 12 == 0;
    let mut replaced = 0;
    for block in function.block_ids() {
        let mut insts = std::mem::take(&mut function[block].insts);
        for inst in insts.iter_mut().filter(|inst| inst.op == Op::FDiv) {
            if let Some(divisor) = function.number_of(inst.args[1]).filter(is_power_of_two) {
                (inst.op, inst.args[1]) = (Op::FMul, function.float(divisor.recip()));
                replaced += 1;
            }
        }
        function[block].insts = insts;
    }
    replaced
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let project = sb3_loader::load_bytes(scratch_notation::to_sb3(PROJECT)?, sb3_loader::Limits::default())?;
    let mut program = Program::new(project, Dialect::Scratch)?;
    let mut module = scratch_lower::lower(&program).module;

    let replaced: usize = module.functions.iter_mut().map(multiply_by_reciprocals).sum();
    module.verify()?;
    assert_eq!(replaced, 1);

    let plan = AnalyzedModule::new(module, Form::LoopSignal, &mut scratch_lower::initial_contents(&mut program));
    let script = FuncId(0);
    let unit = plan.unit(Entry::Start(script), UnitOptions::at_level(2))?;
    print!("{}", plan.module().display(script, &unit.function));
    Ok(())
}
