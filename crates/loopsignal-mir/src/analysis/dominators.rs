//! The dominator tree. Nothing here recurses.

use super::cfg::{compute_predecessors, compute_reverse_postorder};
use crate::ir::{BlockId, Function};

/// The dominator tree of a CFG with several roots.
pub struct DominatorTree {
    order: Vec<BlockId>,
    /// The preorder range of each block's subtree.
    spans: Vec<(u32, u32)>,
}

impl DominatorTree {
    /// Computes the tree of the reachable blocks of `function`.
    pub fn new(function: &Function) -> Self {
        let order = compute_reverse_postorder(function);
        // Ranks are one-based positions in reverse postorder. Rank 0 is a virtual root above all roots.
        let mut ranks = vec![0; function.blocks.len()];
        for (rank, block) in (1..).zip(&order) {
            ranks[block.index()] = rank;
        }
        let parents = compute_immediate_dominators(function, &order, &ranks);
        let mut sizes = vec![1; parents.len()];
        for rank in (1..parents.len()).rev() {
            sizes[parents[rank]] += sizes[rank];
        }
        let mut next_free = vec![1; parents.len()];
        let mut spans = vec![(0, 0); function.blocks.len()];
        for (rank, block) in (1..).zip(&order) {
            let start = next_free[parents[rank]];
            next_free[parents[rank]] += sizes[rank];
            next_free[rank] = start + 1;
            spans[block.index()] = (start, start + sizes[rank]);
        }
        Self { order, spans }
    }

    /// Returns the reachable blocks in reverse postorder.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.order
    }

    /// Returns the reachable blocks in a preorder of the tree.
    pub fn preorder(&self) -> Vec<BlockId> {
        let mut preorder = self.order.clone();
        self.order.iter().for_each(|&block| preorder[self.spans[block.index()].0 as usize - 1] = block);
        preorder
    }

    /// Returns whether `dominator` dominates `block`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (start, end) = self.spans[dominator.index()];
        (start..end).contains(&self.spans[block.index()].0)
    }
}

/// Returns the rank of each rank's immediate dominator, by Cooper, Harvey and Kennedy's algorithm.
fn compute_immediate_dominators(function: &Function, order: &[BlockId], ranks: &[usize]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let predecessors = compute_predecessors(function);
    let mut parents = vec![UNKNOWN; order.len() + 1];
    parents[0] = 0;
    // Myers's jump pointers make an ancestor query logarithmic. Only those below the current rank are valid.
    let (mut jumps, mut depths) = (vec![0; parents.len()], vec![0; parents.len()]);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, block) in (1..).zip(order) {
            let predecessor_ranks = predecessors[*block].iter().map(|from| ranks[from.index()]);
            let common =
                predecessor_ranks.filter(|&from| from != 0 && parents[from] != UNKNOWN).reduce(|mut a, mut b| {
                    while a != b {
                        (a, b) = (a.min(b), a.max(b));
                        b = if b < rank && jumps[b] >= a { jumps[b] } else { parents[b] };
                    }
                    a
                });
            let parent = common.unwrap_or(0);
            changed |= std::mem::replace(&mut parents[rank], parent) != parent;
            let (near, far) = (jumps[parent], jumps[jumps[parent]]);
            jumps[rank] = if depths[parent] - depths[near] == depths[near] - depths[far] { far } else { parent };
            depths[rank] = depths[parent] + 1;
        }
    }
    parents
}
