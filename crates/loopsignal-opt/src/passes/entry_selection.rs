//! Reduces a function to the one entry point of a unit: its start, its resume points, or an OSR entry.
//!
//! A resume point lies inside loops, which may only be entered at their headers. An OSR entry at a back edge passes
//! through the header of each enclosing loop with a flag, so the nest stays reducible. Any other entry is irreducible,
//! and the loops around it are reverse-lowered.

use cranelift_entity::{EntitySet, SecondaryMap};
use loopsignal_mir::analysis::LoopTree;
use loopsignal_mir::{
    Block, BlockId, Builder, Edge, Function, Label, Module, Op, Operands, PointId, Role, Signal, Terminator,
    TerminatorKind, Type, Val,
};

use super::reverse_lowering::{reverse_lower, reverse_lower_loops};
use crate::cfg::{add_forwarding_block, canonicalize_cfg, redirect_edges, specialize_target};
use crate::entry::Entry;

/// Makes `entry` the only entry point of `function`. The result has no resume blocks.
pub fn select_entry(module: &Module, function: &mut Function, entry: Entry) {
    if !matches!(entry, Entry::Start(_)) {
        let loops = LoopTree::new(function);
        let mut resumes = std::mem::take(&mut function.resumes);
        if let Entry::Osr(_, osr_point) = entry {
            resumes.retain(|&(point, _)| point == osr_point);
        }
        enter_at_resume_points(&mut Builder::new(module, function), &loops, resumes);
    }
    function.resumes.clear();
    canonicalize_cfg(function);
}

fn enter_at_resume_points(builder: &mut Builder<'_>, loops: &LoopTree, mut resumes: Vec<(PointId, BlockId)>) {
    let body_label = find_body_loop(loops).filter(|&label| {
        resumes.iter().all(|&(_, block)| loops.ancestors(loops.innermost(block)).any(|open| open == label))
    });
    match body_label {
        Some(label) if !resumes.is_empty() => {
            make_entries_reducible(builder, loops, &mut resumes);
            // The dispatch becomes the header of the function's own loop.
            builder[loops.header(label)].role = Role::Plain;
            builder.block = builder.add_block();
            let header = builder.block;
            builder[header].role = Role::Begin(label);
            builder[BlockId(0)] = Block { end: Terminator::jump(header.into()), ..Block::default() };
        }
        _ => {
            reverse_lower(builder);
            builder[BlockId(0)] = Block::default();
        }
    }
    match &resumes[..] {
        [] => {
            let return_signal = builder.signal(Signal::Return);
            builder.end(TerminatorKind::Return, &[return_signal], []);
        }
        &[(_, block)] => builder.jump(block, &[]),
        [cases @ .., _] => {
            let point = builder.op(Op::ResumePoint, &[]);
            let cases = cases.iter().map(|(point, _)| point.0.into()).collect();
            builder.end(TerminatorKind::Switch(cases), &[point], resumes.iter().map(|&(_, block)| block.into()));
        }
    }
}

/// Returns the label of the function's own loop, if that is outermost and runs once.
fn find_body_loop(loops: &LoopTree) -> Option<Label> {
    loops.labels().first().copied().filter(|&label| loops.latches(label).is_empty())
}

/// Rewrites `resumes` so that their blocks are directly inside the function's own loop.
fn make_entries_reducible(function: &mut Function, loops: &LoopTree, resumes: &mut [(PointId, BlockId)]) {
    let use_counts = function.use_counts();
    let list_inner_loops = |scope| loops.ancestors(scope).filter(|&label| loops.depth(label) > 0);
    let mut entered = EntitySet::new();
    let is_only_entry = resumes.len() == 1;
    for (_, block) in resumes {
        let mut scope = loops.innermost(*block);
        if let Some((label, edge)) = find_back_edge(function, *block, &use_counts) {
            function[*block].end = Terminator::jump(edge);
            scope = loops.parent(label);
            if is_only_entry {
                return list_inner_loops(scope)
                    .for_each(|outer| *block = enter_through_header(function, loops, outer, *block));
            }
        }
        // Stops at a loop that is already marked, since those around it are too.
        _ = list_inner_loops(scope).all(|label| entered.insert(label));
    }
    // A jump cannot leave a labeled loop, so a loop that a signal to a reverse-lowered loop crosses goes too.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for id in function.block_ids() {
            if let TerminatorKind::Signal(label) = function[id].end.kind
                && entered.contains(label)
            {
                let crossed = loops.ancestors(loops.innermost(id)).take_while(|&inner| inner != label);
                crossed.for_each(|inner| changed |= entered.insert(inner));
            }
        }
    }
    reverse_lower_loops(function, |label| entered.contains(label));
}

/// Returns the `Continue` edge that follows `block` with no instruction in between, and its loop.
fn find_back_edge(function: &Function, block: BlockId, use_counts: &SecondaryMap<Val, u32>) -> Option<(Label, Edge)> {
    let mut end = function[block].end.clone();
    // Only forward jumps are followed, so this terminates.
    let mut source = block;
    loop {
        match (&end.kind, &end.edges[..]) {
            (&TerminatorKind::Signal(label), [edge]) if function[edge.to].role == Role::Begin(label) => {
                return Some((label, edge.clone()));
            }
            (TerminatorKind::Jump, [edge]) if function[edge.to].role == Role::Plain && edge.to > source => {
                (source, end) = (edge.to, specialize_target(function, edge, use_counts, 0)?.end);
            }
            _ => return None,
        }
    }
}

/// Returns a block outside the loop `label` that reaches `target`, a block inside it, through the loop's header.
///
/// The header gets a flag that is true in the first iteration only. Its other parameters are unused in that iteration:
/// `target` was a root, so it restores every live value from the frame.
fn enter_through_header(function: &mut Function, loops: &LoopTree, label: Label, target: BlockId) -> BlockId {
    let (header, body, entry) = (loops.header(label), function.add_block(), function.add_block());
    // The two ways to the inner loop merge before its header, which then has a preheader.
    let inner_header = function[target].end.edges[0].to;
    let preheader = add_forwarding_block(function, inner_header);
    for source in function.block_ids().filter(|&source| source != preheader) {
        if !matches!(function[source].end.kind, TerminatorKind::Signal(_)) {
            redirect_edges(function, source, inner_header, preheader);
        }
    }
    let (is_entering, not_entering) = (function.bool(true), function.bool(false));
    for edge in function.blocks.iter_mut().flat_map(|block| &mut block.end.edges).filter(|edge| edge.to == header) {
        edge.args.push(not_entering);
    }
    let types: Vec<_> = function[header].params.iter().map(|&param| function.type_of(param)).collect();
    let args: Operands = types.into_iter().map(|ty| function.constant(ty, 0)).chain([is_entering]).collect();
    function[entry].end = Terminator::jump(Edge::new(header, &args));

    let flag = function.add_param(header, Type::Bool);
    let dispatch =
        Terminator { kind: TerminatorKind::Branch, args: [flag].into(), edges: [target.into(), body.into()].into() };
    function[body].insts = std::mem::take(&mut function[header].insts);
    function[body].end = std::mem::replace(&mut function[header].end, dispatch);
    function[target].cold = true;
    entry
}
