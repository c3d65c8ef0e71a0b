//! Unrolls search loops into a branch-free window.
//!
//! A search loop only advances counters until a list item stops it, so its exit is unpredictable. A loop is inserted
//! before it that tests a window of iterations without branching on any item, and skips those that would continue. The
//! original loop is unchanged, and nearly always exits at its first test.

mod iteration;
mod window;

use iteration::Iteration;

use loopsignal_mir::analysis::{LoopTree, compute_predecessors};
use loopsignal_mir::*;

use super::dce::eliminate_dead_code;
use super::simplify::simplify;
use crate::cfg::redirect_edges;

const MAX_LOOP_SIZE: usize = 120;

/// Inserts a window before each search loop of a machine-level function.
pub fn unroll_search_loops(builder: &mut Builder<'_>) {
    let loops = LoopTree::new(builder).collect_bodies(builder, MAX_LOOP_SIZE);
    let searches: Vec<_> = loops
        .iter()
        .filter_map(|candidate| Some((candidate.header, Iteration::analyze(builder, candidate)?)))
        .collect();
    if searches.is_empty() {
        return;
    }
    let predecessors = compute_predecessors(builder);
    for (header, iteration) in searches {
        let window = window::build_window(builder, &iteration, header);
        for &from in predecessors[header].iter().filter(|&&from| from < header) {
            redirect_edges(builder, from, header, window);
        }
    }
    simplify(builder.module, builder);
    eliminate_dead_code(builder.module, builder);
}
