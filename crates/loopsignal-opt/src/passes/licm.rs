//! Loop-invariant code motion (LICM).
//!
//! Only a loop's header is sure to run, so an instruction of any other block is executed speculatively once it is
//! hoisted. That requires [`Cost::Constant`].

use cranelift_entity::SecondaryMap;
use loopsignal_mir::analysis::{
    DominatorTree, FunctionTypeInfo, LoopTree, Summaries, TypeSet, WriteSet, compute_predecessors,
};
use loopsignal_mir::{BlockId, Builder, Cost, Function, Inst, Op, Purity, TerminatorKind, Val};

use crate::cfg::{add_forwarding_block, canonicalize_cfg, redirect_edges};

const MAX_LOOP_SIZE: usize = 1000;

/// Moves the invariant instructions of each loop to its preheader.
pub fn hoist_loop_invariants(builder: &mut Builder<'_>, summaries: &Summaries, types: &FunctionTypeInfo) {
    let mut loops = LoopTree::new(builder);
    if loops.labels().iter().all(|&label| loops.latches(label).is_empty()) {
        return;
    }
    if insert_preheaders(builder, &loops) {
        canonicalize_cfg(builder);
        loops = LoopTree::new(builder);
    }
    let (module, dominators, predecessors) =
        (builder.module, DominatorTree::new(builder), compute_predecessors(builder));
    // The header of the loop being visited, for each value that it defines.
    let mut defining_loops = SecondaryMap::<Val, Option<BlockId>>::with_capacity(builder.value_count());
    for body in loops.collect_bodies(builder, MAX_LOOP_SIZE) {
        let mut writes = WriteSet::default();
        for &block in &body.blocks {
            builder[block].definitions().for_each(|value| defining_loops[value] = Some(body.header));
            builder[block].insts.iter().for_each(|inst| writes.add_op(module, summaries, inst.op));
        }
        let mut hoisted = Vec::new();
        for &block in &body.blocks {
            let runs_every_iteration = body.latches.iter().all(|&latch| dominators.dominates(block, latch));
            let mut insts = std::mem::take(&mut builder[block].insts);
            hoisted.extend(insts.extract_if(.., |inst| {
                let is_movable = match (inst.op, inst.op.purity(module)) {
                    _ if inst.op.cost(module) == Cost::Fallible => false,
                    _ if block != body.header && !is_speculatable(builder, types, inst) => false,
                    // Saving a call is worth a register even if only some iterations need it.
                    (Op::Runtime(_), Purity::Observes) => !writes.clobbers(inst.op),
                    (Op::ListLength(list), _) => runs_every_iteration && !writes.resizes(list),
                    (_, purity) => runs_every_iteration && purity == Purity::Pure,
                };
                let is_invariant = is_movable && inst.args.iter().all(|&arg| defining_loops[arg] != Some(body.header));
                inst.result.filter(|_| is_invariant).inspect(|&result| defining_loops[result] = None).is_some()
            }));
            builder[block].insts = insts;
        }
        let preheader = predecessors[body.header][0];
        builder[preheader].insts.extend(hoisted);
    }
}

fn is_speculatable(builder: &Builder<'_>, types: &FunctionTypeInfo, inst: &Inst) -> bool {
    let is_short = |&arg: &Val| builder.bits_of(arg).is_some() || !types.facts(builder, arg).may_be(TypeSet::TEXT);
    match inst.op {
        Op::Less | Op::Equal => inst.args.iter().all(is_short),
        op => op.cost(builder.module) == Cost::Constant,
    }
}

/// Gives each repeating loop one entry edge, from a block with no other successor. Returns whether it added a block.
fn insert_preheaders(function: &mut Function, loops: &LoopTree) -> bool {
    let (predecessors, block_count) = (compute_predecessors(function), function.blocks.len());
    for &label in loops.labels().iter().filter(|&&label| !loops.latches(label).is_empty()) {
        let header = loops.header(label);
        let entries = &predecessors[header][..predecessors[header].len() - loops.latches(label).len()];
        if !matches!(entries, &[entry] if function[entry].end.kind == TerminatorKind::Jump) {
            let preheader = add_forwarding_block(function, header);
            entries.iter().for_each(|&entry| redirect_edges(function, entry, header, preheader));
        }
    }
    function.blocks.len() > block_count
}
