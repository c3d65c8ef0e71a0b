//! Passes on signals: yield elision, signal threading, and the removal of loops that never repeat.

use cranelift_entity::{EntitySet, SecondaryMap};
use loopsignal_mir::analysis::{LoopTree, Summaries, compute_reverse_postorder};
use loopsignal_mir::{Block, Function, Op, Role, Signal, Terminator, TerminatorKind, Val};

use super::reverse_lowering::reverse_lower_loops;
use crate::cfg::{canonicalize_cfg, fold_terminator, specialize_target};
use crate::rewrite::Replacements;

/// The most blocks that a signal is threaded through in one step.
const MAX_THREADED_BLOCKS: usize = 5;
/// The most instructions of one block that threading a `Yield` duplicates. They save the frames of inlined callers.
const MAX_DUPLICATED_INSTS: usize = 8;

/// Yield elision: replaces the signal of each call that cannot yield with `Return`, and removes the resume points that
/// become unreachable.
pub fn elide_yields(function: &mut Function, summaries: &Summaries) {
    let return_signal = function.signal(Signal::Return);
    let mut replacements = Replacements::default();
    for inst in function.insts() {
        if let (Op::Call(callee), Some(signal)) = (inst.op, inst.result)
            && !summaries.may_yield(callee)
        {
            replacements.insert(signal, return_signal);
        }
    }
    replacements.apply(function);
    for block in function.block_ids() {
        if let Some(jump) = fold_terminator(function, &function[block].end) {
            function[block].end = jump;
        }
    }
    let reachable_insts = compute_reverse_postorder(function).into_iter().flat_map(|block| &function[block].insts);
    let mut saved_points: Vec<_> =
        reachable_insts.filter_map(|inst| if let Op::Save(point) = inst.op { Some(point) } else { None }).collect();
    saved_points.sort_unstable();
    function.resumes.retain(|(point, _)| saved_points.binary_search(point).is_ok());
    canonicalize_cfg(function);
}

/// Jump threading for signals: a constant signal that a `loop.end` would only forward goes directly to the loop that
/// handles it. The CFG need not be canonical.
pub fn normalize_merges(function: &mut Function) {
    let mut use_counts = function.use_counts();
    // In reverse, so that each step lands on a block that is already threaded.
    for block in function.block_ids().rev() {
        while let Some(path) = find_forwarding_path(function, &function[block].end, &use_counts) {
            path.uses().for_each(|value| use_counts[value] += 1);
            function[block].insts.extend(path.insts);
            function[block].end = path.end;
        }
    }
    canonicalize_cfg(function);
}

/// Returns the code that runs from the `loop.branch` `end` up to the next that leaves a loop, as one block.
fn find_forwarding_path(function: &Function, end: &Terminator, use_counts: &SecondaryMap<Val, u32>) -> Option<Block> {
    let leaves_loop = |end: &Terminator| matches!((&end.kind, &end.edges[..]), (TerminatorKind::Signal(_), [edge]) if matches!(function[edge.to].role, Role::End(_)));
    let signal = function.bits_of(*end.args.first().filter(|_| leaves_loop(end))?)?;
    let max_inst_count = if signal == Signal::Yield as u64 { MAX_DUPLICATED_INSTS } else { 0 };
    let mut path = Block { end: end.clone(), ..Block::default() };
    for _ in 0..MAX_THREADED_BLOCKS {
        let edge = path.end.edges.first().filter(|edge| !matches!(function[edge.to].role, Role::Begin(_)))?;
        let next = specialize_target(function, edge, use_counts, max_inst_count)?;
        path.insts.extend(next.insts);
        path.end = next.end;
        if path.end.kind != TerminatorKind::Jump {
            return Some(path).filter(|path| leaves_loop(&path.end));
        }
    }
    None
}

/// Removes the labels of the loops that nothing continues, such as an inlined function's own. Their signals become jumps.
pub fn remove_single_iteration_loops(function: &mut Function) {
    let loops = LoopTree::new(function);
    let mut kept = EntitySet::new();
    kept.extend(loops.labels().iter().copied().filter(|&label| !loops.latches(label).is_empty()));
    let mut signals = Vec::new();
    for id in function.block_ids() {
        match (function[id].role, &function[id].end.kind) {
            (Role::End(label), TerminatorKind::Leave) => _ = kept.insert(label),
            (_, &TerminatorKind::Signal(label)) => signals.push((label, loops.innermost(id))),
            _ => {}
        }
    }
    // Only a signal can leave a loop that is kept, so its target is kept too. Inner targets are decided first.
    signals.sort_unstable_by_key(|&(label, _)| std::cmp::Reverse(loops.depth(label)));
    for (label, scope) in signals {
        let mut crossed = loops.ancestors(scope).take_while(|&inner| inner != label);
        if !kept.contains(label) && crossed.any(|inner| kept.contains(inner)) {
            kept.insert(label);
        }
    }
    reverse_lower_loops(function, |label| !kept.contains(label));
}
