//! The inequalities that branch conditions imply, for range refinement.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::cfg::{Definitions, collect_definitions, compute_predecessors};
use crate::ir::{BlockId, Function, Inst, Op, TerminatorKind, Val};

/// The depth of `and`, `or` and `not` to look through.
const MAX_DEPTH: u32 = 4;

/// `lower < higher` by Scratch's comparison, or `lower <= higher` if it is not strict.
#[derive(Clone, Copy)]
pub(super) struct Inequality {
    pub lower: Val,
    pub higher: Val,
    pub is_strict: bool,
}

/// Returns the inequalities that hold in each block whose only predecessor is a branch.
pub(super) fn collect_branch_inequalities(function: &Function) -> SecondaryMap<BlockId, SmallVec<Inequality, 1>> {
    let (predecessors, definitions) = (compute_predecessors(function), collect_definitions(function));
    let mut inequalities = SecondaryMap::new();
    for end in function.blocks.iter().map(|block| &block.end).filter(|end| end.kind == TerminatorKind::Branch) {
        for (edge, is_true) in end.edges.iter().zip([true, false]) {
            if predecessors[edge.to].len() == 1 {
                collect_inequalities(&definitions, end.args[0], is_true, MAX_DEPTH, &mut inequalities[edge.to]);
            }
        }
    }
    inequalities
}

fn collect_inequalities(
    definitions: &Definitions<'_>,
    condition: Val,
    is_true: bool,
    depth: u32,
    inequalities: &mut SmallVec<Inequality, 1>,
) {
    let Some(Inst { op, args, .. }) = definitions[condition].filter(|_| depth > 0) else { return };
    match (op, is_true) {
        (Op::Less | Op::FLess, true) => {
            inequalities.push(Inequality { lower: args[0], higher: args[1], is_strict: true })
        }
        (Op::Less | Op::FLess, false) => {
            inequalities.push(Inequality { lower: args[1], higher: args[0], is_strict: false })
        }
        (Op::Not, _) => collect_inequalities(definitions, args[0], !is_true, depth - 1, inequalities),
        (Op::And, true) | (Op::Or, false) => {
            args.iter().for_each(|&part| collect_inequalities(definitions, part, is_true, depth - 1, inequalities));
        }
        _ => {}
    }
}
