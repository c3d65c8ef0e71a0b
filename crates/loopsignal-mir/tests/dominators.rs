//! DominatorTree agree with their definition, on any graph and with any resume points.

use loopsignal_mir::analysis::DominatorTree;
use loopsignal_mir::{BlockId, Function, PointId};
use proptest::prelude::*;

const BLOCKS: u32 = 40;

/// The blocks that a root leads to without passing through `avoided`.
fn reached(function: &Function, avoided: Option<BlockId>) -> Vec<BlockId> {
    let (mut reached, mut pending) = (Vec::new(), Vec::from_iter(function.roots()));
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !reached.contains(&block) {
            reached.push(block);
            pending.extend(function[block].successors());
        }
    }
    reached
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_block_dominates_what_cannot_be_reached_without_it(
        steps in prop::collection::vec(1..3u32, BLOCKS as usize),
        leaps in prop::collection::vec((0..BLOCKS, 1..BLOCKS), 0..12),
        resumed in prop::collection::vec(1..BLOCKS, 0..3),
    ) {
        let mut function = Function::new(String::new());
        while function.blocks.len() < BLOCKS as usize {
            function.add_block();
        }
        let onwards = (0..).zip(steps).map(|(from, step)| (from, from + step)).filter(|&(_, to)| to < BLOCKS);
        for (from, to) in onwards.chain(leaps) {
            function[BlockId(from)].end.edges.push(BlockId(to).into());
        }
        for (point, to) in (0..).zip(resumed) {
            let resume = function.add_block();
            function[resume].end.edges.push(BlockId(to).into());
            function.resumes.push((PointId(point), resume));
        }

        let (dominators, all) = (DominatorTree::new(&function), reached(&function, None));
        for &above in &all {
            let without = reached(&function, Some(above));
            for &below in &all {
                prop_assert_eq!(dominators.dominates(above, below), !without.contains(&below));
            }
        }
    }
}
