//! Dead code elimination (DCE) and dead store elimination (DSE).

use smallvec::SmallVec;

use crate::rewrite::retain_params;
use loopsignal_mir::analysis::collect_incoming_arguments;
use loopsignal_mir::*;

/// Removes the instructions and block parameters that no side effect, possible error or branch depends on.
pub fn eliminate_dead_code(module: &Module, function: &mut Function) {
    #[derive(Clone, Copy)]
    enum Definition {
        None,
        Inst(BlockId, usize),
        Param(BlockId, usize),
    }
    let has_effect = |inst: &Inst| inst.op.purity(module) >= Purity::Acts || inst.op.cost(module) == Cost::Fallible;
    let mut definitions = vec![Definition::None; function.value_count()];
    let mut worklist: Vec<Val> = Vec::new();
    for id in function.block_ids() {
        let block = &function[id];
        for (index, param) in block.params.iter().enumerate() {
            definitions[param.index()] = Definition::Param(id, index);
        }
        for (index, inst) in block.insts.iter().enumerate() {
            match inst.result {
                Some(result) if !has_effect(inst) => definitions[result.index()] = Definition::Inst(id, index),
                _ => worklist.extend(&inst.args),
            }
        }
        worklist.extend(&block.end.args);
        worklist.extend(block.params.first().filter(|_| matches!(block.role, Role::End(_))));
    }
    let incoming = collect_incoming_arguments(function);
    let mut live = vec![false; function.value_count()];
    while let Some(value) = worklist.pop() {
        match definitions[value.index()] {
            _ if std::mem::replace(&mut live[value.index()], true) => {}
            Definition::None => {}
            Definition::Inst(block, index) => worklist.extend(&function[block].insts[index].args),
            Definition::Param(block, index) => worklist.extend(incoming[block].iter().map(|args| args[index])),
        }
    }
    for block in &mut function.blocks {
        block.insts.retain(|inst| has_effect(inst) || inst.result.is_none_or(|result| live[result.index()]));
    }
    retain_params(function, |param| live[param.index()]);
}

/// Removes each store to a variable that the same block overwrites before any possible load.
pub fn eliminate_dead_stores(module: &Module, function: &mut Function) {
    const MAX_TRACKED: usize = 64;
    for block in &mut function.blocks {
        let mut overwritten: SmallVec<SlotId, 16> = SmallVec::new();
        block.insts.reverse();
        block.insts.retain(|inst| {
            match inst.op {
                Op::Set(variable) if overwritten.contains(&variable) => return false,
                Op::Set(variable) if overwritten.len() < MAX_TRACKED => overwritten.push(variable),
                Op::Get(variable) | Op::Peek(variable) => overwritten.retain(|other| *other != variable),
                Op::Call(_) | Op::Save(_) => overwritten.clear(),
                // A runtime function such as `create clone` may read every variable.
                Op::Runtime(_) if inst.op.purity(module) >= Purity::Loads => overwritten.clear(),
                _ => {}
            }
            true
        });
        block.insts.reverse();
    }
}
