//! Side tables of the control-flow graph (CFG) and of SSA definitions.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, Function, Inst, Val};

/// Returns each block's predecessors in ascending order, once for each edge.
pub fn compute_predecessors(function: &Function) -> SecondaryMap<BlockId, SmallVec<BlockId, 4>> {
    let mut predecessors = SecondaryMap::<_, SmallVec<_, 4>>::new();
    predecessors.resize(function.blocks.len());
    for block in function.block_ids() {
        function[block].successors().for_each(|successor| predecessors[successor].push(block));
    }
    predecessors
}

/// Returns the argument lists of the edges into each block that has parameters.
pub fn collect_incoming_arguments(function: &Function) -> SecondaryMap<BlockId, Vec<&[Val]>> {
    let mut incoming = SecondaryMap::<_, Vec<_>>::with_capacity(function.blocks.len());
    for edge in function.blocks.iter().flat_map(|block| &block.end.edges).filter(|edge| !edge.args.is_empty()) {
        incoming[edge.to].push(&edge.args[..]);
    }
    incoming
}

/// The instruction that defines each value. Constants and block parameters have none.
pub type Definitions<'a> = SecondaryMap<Val, Option<&'a Inst>>;

/// Returns the instruction that defines each value.
pub fn collect_definitions(function: &Function) -> Definitions<'_> {
    let mut definitions = SecondaryMap::new();
    definitions.resize(function.value_count());
    for inst in function.insts() {
        inst.result.inspect(|&result| definitions[result] = Some(inst));
    }
    definitions
}

/// Returns the blocks that a root reaches, in reverse postorder. The entry block is first.
pub fn compute_reverse_postorder(function: &Function) -> Vec<BlockId> {
    // The traversal uses a compact copy of the edges, which stays in the CPU cache where the blocks would not.
    let (mut targets, mut edge_offsets) = (Vec::with_capacity(2 * function.blocks.len()), vec![0]);
    for block in &function.blocks {
        targets.extend(block.successors());
        edge_offsets.push(targets.len() as u32);
    }
    let edges = |block: BlockId| edge_offsets[block.index()]..edge_offsets[block.index() + 1];
    let mut visited = vec![false; function.blocks.len()];
    let mut order = Vec::with_capacity(function.blocks.len());
    let mut stack = Vec::new();
    for root in function.roots() {
        stack.push((root, edges(root)));
        while let Some((block, unvisited)) = stack.last_mut() {
            // Visits the last edge first, so that the first edge's blocks come first in the result.
            match unvisited.next_back().map(|edge| targets[edge as usize]) {
                Some(next) if std::mem::replace(&mut visited[next.index()], true) => {}
                Some(next) => stack.push((next, edges(next))),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
    }
    order.retain(|&block| block != BlockId(0));
    order.push(BlockId(0));
    order.reverse();
    order
}
