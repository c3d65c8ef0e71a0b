//! Edits of the control-flow graph (CFG) that several passes share.

use cranelift_entity::SecondaryMap;
use loopsignal_mir::analysis::compute_reverse_postorder;
use loopsignal_mir::{Block, BlockId, Edge, Function, Terminator, Val};

/// Removes unreachable blocks and renumbers the rest in reverse postorder. Only a back edge then leads to a block
/// whose id is not higher.
pub fn canonicalize_cfg(function: &mut Function) {
    let order = compute_reverse_postorder(function);
    if order.iter().copied().eq(function.block_ids()) {
        return;
    }
    let mut new_ids = SecondaryMap::<BlockId, BlockId>::with_capacity(function.blocks.len());
    for (new_id, &old_id) in (0..).map(BlockId).zip(&order) {
        new_ids[old_id] = new_id;
    }
    if order.is_sorted() {
        // Compacting in place saves a large function an allocation.
        let mut old_ids = function.block_ids();
        function.blocks.retain(|_| old_ids.next().is_some_and(|id| id == BlockId(0) || new_ids[id] != BlockId(0)));
    } else {
        function.blocks = order.iter().map(|&old_id| std::mem::take(&mut function[old_id])).collect();
    }
    let targets = function.blocks.iter_mut().flat_map(|block| &mut block.end.edges).map(|edge| &mut edge.to);
    for block in targets.chain(function.resumes.iter_mut().map(|(_, block)| block)) {
        *block = new_ids[*block];
    }
}

/// Returns the jump that replaces `end`, if it branches on a constant.
pub(crate) fn fold_terminator(function: &Function, end: &Terminator) -> Option<Terminator> {
    let edge_index = end.edge_for(function.bits_of(*end.args.first()?)?)?;
    Some(Terminator::jump(end.edges[edge_index].clone()))
}

/// Returns a copy of the target of `edge`, with the edge's arguments substituted for the parameters and a constant
/// condition folded. Returns `None` if the target has more than `max_inst_count` instructions or more than two edges,
/// or if it defines a value that another block may use.
pub(crate) fn specialize_target(
    function: &Function,
    edge: &Edge,
    use_counts: &SecondaryMap<Val, u32>,
    max_inst_count: usize,
) -> Option<Block> {
    let target = &function[edge.to];
    let is_local = |&param: &Val| target.uses().filter(|&used| used == param).count() as u32 >= use_counts[param];
    if target.insts.len() > max_inst_count
        || target.end.edges.len() > 2
        || target.insts.iter().any(|inst| inst.result.is_some())
        || !target.params.iter().all(is_local)
    {
        return None;
    }
    let mut copy = Block { insts: target.insts.clone(), end: target.end.clone(), ..Block::default() };
    for value in copy.uses_mut() {
        *value = target.params.iter().position(|param| param == value).map_or(*value, |index| edge.args[index]);
    }
    copy.end = fold_terminator(function, &copy.end).unwrap_or(copy.end);
    Some(copy)
}

/// Adds a block that takes the same parameter types as `target` and jumps there with them.
pub(crate) fn add_forwarding_block(function: &mut Function, target: BlockId) -> BlockId {
    let block = function.add_block();
    let types: Vec<_> = function[target].params.iter().map(|&param| function.type_of(param)).collect();
    let args: Vec<_> = types.into_iter().map(|ty| function.add_param(block, ty)).collect();
    function[block].end = Terminator::jump(Edge::new(target, &args));
    block
}

/// Redirects the edges from `source` to `old_target` to `new_target`.
pub(crate) fn redirect_edges(function: &mut Function, source: BlockId, old_target: BlockId, new_target: BlockId) {
    function[source].end.edges.iter_mut().filter(|edge| edge.to == old_target).for_each(|edge| edge.to = new_target);
}
