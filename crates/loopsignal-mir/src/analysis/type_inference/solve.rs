//! Solves the constraint graph to a fixed point, with a worklist.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use scratch_value::ObservedProperties;

use super::cells::Node;
use super::graph::{Constraint, ConstraintGraph, Transfer};
use crate::abstract_value::AbstractValue;

impl ConstraintGraph<'_> {
    /// Applies constraints until none changes a node. `apply` returns the nodes that it changed, and `triggers` the
    /// nodes whose change requeues a constraint.
    fn solve(
        &mut self,
        triggers: impl Fn(&Constraint) -> [Node; 2],
        mut apply: impl FnMut(&mut Self, Constraint) -> [Option<Node>; 2],
    ) {
        const END: u32 = u32::MAX;
        // An intrusive list for each node, of the constraints that it triggers.
        let (mut heads, mut links) = (vec![END; self.facts.len()], Vec::with_capacity(2 * self.constraints.len()));
        for constraint in &self.constraints {
            for node in triggers(constraint) {
                links.push(std::mem::replace(&mut heads[node as usize], links.len() as u32));
            }
        }
        // Sweeping in constraint order propagates a change through an expression of any length in one sweep.
        let (mut first_sweep, mut worklist) = (0..self.constraints.len() as u32, BinaryHeap::new());
        let mut queued = vec![true; self.constraints.len()];
        while let Some(Reverse((sweep, constraint))) =
            first_sweep.next().map(|constraint| Reverse((0u32, constraint))).or_else(|| worklist.pop())
        {
            queued[constraint as usize] = false;
            for node in apply(self, self.constraints[constraint as usize]).into_iter().flatten() {
                let mut link = heads[node as usize];
                while link != END {
                    let next = link / 2;
                    if !std::mem::replace(&mut queued[next as usize], true) {
                        worklist.push(Reverse((sweep + u32::from(next <= constraint), next)));
                    }
                    link = links[link as usize];
                }
            }
        }
    }

    pub fn solve_types(&mut self) {
        /// How often the range of a merge node may grow before it is widened.
        const WIDENING_DELAY: u8 = 4;
        let mut growth = vec![0u8; self.facts.len()];
        self.solve(
            |constraint| constraint.from,
            |graph, Constraint { to, from, transfer }| {
                let [lhs, rhs] = from.map(|node| graph.facts[node as usize]);
                let previous = graph.facts[to as usize];
                let mut updated = previous.union(match transfer {
                    Transfer::Copy => lhs,
                    Transfer::Operation(op) => AbstractValue::apply_transfer(op, lhs, rhs),
                    Transfer::Random => AbstractValue::random_between(lhs, rhs),
                    Transfer::Induction { is_increasing } => lhs.iterate_step(rhs, is_increasing),
                    Transfer::Refinement(relation) => lhs.refine(rhs, relation),
                });
                if transfer == Transfer::Copy && (updated.low < previous.low || updated.high > previous.high) {
                    let growth = &mut growth[to as usize];
                    *growth = growth.saturating_add(1);
                    if *growth > WIDENING_DELAY {
                        updated = updated.widen(previous);
                    }
                }
                graph.facts[to as usize] = updated;
                [(updated != previous).then_some(to), None]
            },
        );
    }

    pub fn solve_observed_properties(&mut self) {
        self.constraints.reverse();
        self.solve(
            |constraint| [constraint.to; 2],
            |graph, Constraint { to, from, transfer }| {
                let (passed, from) = match transfer {
                    Transfer::Copy | Transfer::Refinement(_) | Transfer::Induction { .. } => {
                        (graph.demands[to as usize], [from[0]; 2])
                    }
                    Transfer::Operation(_) | Transfer::Random => {
                        (graph.demands[to as usize] & ObservedProperties::ZERO_SIGN, from)
                    }
                };
                from.map(|node| {
                    let demand = &mut graph.demands[node as usize];
                    let grows = !demand.contains(passed);
                    *demand |= passed;
                    grows.then_some(node)
                })
            },
        );
        self.constraints.reverse();
    }
}
