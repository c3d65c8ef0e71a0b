//! The loop tree, read from the `loop.begin` and `loop.branch` labels. A cycle without a label is not a loop.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::cfg::compute_predecessors;
use crate::ir::{BlockId, Function, Label, Op, Role, TerminatorKind};

/// The nesting of a function's loops, and the innermost loop around each reachable block.
pub struct LoopTree {
    innermost: SecondaryMap<BlockId, Option<Label>>,
    nodes: SecondaryMap<Label, LoopNode>,
    /// Every label, after its parent.
    labels: Vec<Label>,
}

#[derive(Clone, Default)]
struct LoopNode {
    header: BlockId,
    parent: Option<Label>,
    depth: u32,
    latches: Vec<BlockId>,
}

/// The part of a loop that repeats.
pub struct LoopBody {
    /// The `loop.begin` block.
    pub header: BlockId,
    /// The blocks that may signal `Continue`.
    pub latches: Vec<BlockId>,
    /// The blocks on a path from the header to a latch, in ascending order. Blocks that only exit are left out.
    pub blocks: Vec<BlockId>,
}

impl LoopTree {
    /// Builds the tree of a function that passes the verifier. A resume block is in the loop of its `save`.
    pub fn new(function: &Function) -> Self {
        let mut tree = Self { innermost: SecondaryMap::new(), nodes: SecondaryMap::new(), labels: Vec::new() };
        let resume_blocks: FxHashMap<_, _> = function.resumes.iter().copied().collect();
        let mut visited = EntitySet::new();
        let mut worklist = vec![(BlockId(0), None::<Label>)];
        while let Some((id, mut scope)) = worklist.pop() {
            if !visited.insert(id) {
                continue;
            }
            let block = &function[id];
            if let Role::Begin(label) = block.role {
                let depth = scope.map_or(0, |parent| tree.depth(parent) + 1);
                tree.nodes[label] = LoopNode { header: id, parent: scope.replace(label), depth, latches: Vec::new() };
                tree.labels.push(label);
            }
            tree.innermost[id] = scope;
            if let Some(Op::Save(point)) = block.insts.last().map(|inst| inst.op) {
                worklist.extend(resume_blocks.get(&point).map(|&resume_block| (resume_block, scope)));
            }
            if let TerminatorKind::Signal(label) = block.end.kind {
                let node = &mut tree.nodes[label];
                node.latches.extend((block.end.edges[0].to == node.header).then_some(id));
                scope = node.parent;
            }
            worklist.extend(block.successors().map(|successor| (successor, scope)));
        }
        tree
    }

    /// Returns every label, each after its parent.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Returns the innermost loop that contains `block`. A loop contains its `loop.begin` but not its `loop.end`.
    pub fn innermost(&self, block: BlockId) -> Option<Label> {
        self.innermost[block]
    }

    /// Returns the loop directly around `label`.
    pub fn parent(&self, label: Label) -> Option<Label> {
        self.nodes[label].parent
    }

    /// Returns `scope` and the loops around it, innermost first.
    pub fn ancestors(&self, scope: Option<Label>) -> impl Iterator<Item = Label> {
        std::iter::successors(scope, |&label| self.parent(label))
    }

    /// Returns the `loop.begin` block of `label`.
    pub fn header(&self, label: Label) -> BlockId {
        self.nodes[label].header
    }

    /// Returns the number of loops around `label`.
    pub fn depth(&self, label: Label) -> u32 {
        self.nodes[label].depth
    }

    /// Returns the blocks that may signal `Continue` to `label`.
    pub fn latches(&self, label: Label) -> &[BlockId] {
        &self.nodes[label].latches
    }

    /// Returns the bodies of the repeating loops of at most `max_size` instructions, inner loops first.
    ///
    /// `function` has no resume blocks. `max_size` keeps the total work linear at any nesting depth.
    pub fn collect_bodies(&self, function: &Function, max_size: usize) -> Vec<LoopBody> {
        let repeating = self.labels.iter().rev().map(|&label| &self.nodes[label]);
        let mut repeating = repeating.filter(|node| !node.latches.is_empty()).peekable();
        if repeating.peek().is_none() {
            return Vec::new();
        }
        let predecessors = compute_predecessors(function);
        let mut visited_by = SecondaryMap::new();
        let collect_body = |&LoopNode { header, ref latches, .. }| {
            visited_by[header] = Some(header);
            let (mut blocks, mut worklist, mut size) = (vec![header], latches.clone(), function[header].insts.len());
            while let Some(block) = worklist.pop() {
                if visited_by[block].replace(header) != Some(header) {
                    size += function[block].insts.len() + 1;
                    if size > max_size {
                        return None;
                    }
                    blocks.push(block);
                    worklist.extend(&predecessors[block]);
                }
            }
            blocks.sort_unstable();
            Some(LoopBody { header, latches: latches.clone(), blocks })
        };
        repeating.filter_map(collect_body).collect()
    }
}
