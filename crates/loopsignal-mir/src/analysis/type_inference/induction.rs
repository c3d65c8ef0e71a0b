//! Recognizes the induction variables of counted loops, whose range follows from the trip count.

use crate::analysis::cfg::{Definitions, collect_definitions, compute_predecessors};
use crate::ir::{Block, BlockId, Edge, Function, Op, Role, TerminatorKind, Val};

/// A loop parameter that starts at `initial` and changes by 1 on each of at most `trip_count` back edges.
pub(super) struct InductionVariable {
    pub param: Val,
    pub initial: Val,
    pub trip_count: Val,
    pub is_increasing: bool,
}

/// Returns the induction variables of each counted loop with one entry edge and one back edge.
pub(super) fn find_induction_variables(function: &Function) -> Vec<InductionVariable> {
    let is_candidate = |block: &Block| {
        matches!(block.role, Role::Begin(_)) && block.end.kind == TerminatorKind::Branch && block.params.len() > 1
    };
    let mut variables = Vec::new();
    if !function.resumes.is_empty() || !function.blocks.iter().any(is_candidate) {
        return variables;
    }
    let (predecessors, definitions) = (compute_predecessors(function), collect_definitions(function));
    for header in function.block_ids().filter(|&block| is_candidate(&function[block])) {
        let &[entry, latch] = &predecessors[header][..] else { continue };
        let [entry_edge, back_edge] =
            [entry, latch].map(|source| function[source].end.edges.iter().find(|edge| edge.to == header));
        let is_back_edge = |source: BlockId| matches!(function[source].end.kind, TerminatorKind::Signal(_));
        let (Some(entry_edge), Some(back_edge), [false, true]) =
            (entry_edge, back_edge, [entry, latch].map(is_back_edge))
        else {
            continue;
        };
        let Some(trip_count) = match_trip_count(function, &definitions, &function[header], entry_edge, back_edge)
        else {
            continue;
        };
        for ((&param, &initial), &next) in function[header].params.iter().zip(&entry_edge.args).zip(&back_edge.args) {
            if let Some(&[base, step]) = match_operands(&definitions, next, Op::FAdd)
                && let Some(step) = function.number_of(step).filter(|step| base == param && step.abs() == 1.0)
            {
                variables.push(InductionVariable { param, initial, trip_count, is_increasing: step > 0.0 });
            }
        }
    }
    variables
}

fn match_operands<'a>(definitions: &Definitions<'a>, value: Val, op: Op) -> Option<&'a [Val]> {
    definitions[value].filter(|inst| inst.op == op).map(|inst| &inst.args[..])
}

/// Returns an upper bound of the trip count, if `header` leaves the loop once a parameter has counted down to 0.
fn match_trip_count(
    function: &Function,
    definitions: &Definitions<'_>,
    header: &Block,
    entry_edge: &Edge,
    back_edge: &Edge,
) -> Option<Val> {
    let &[zero, remaining] = match_operands(definitions, header.end.args[0], Op::ILess)? else { return None };
    let index = header.params.iter().position(|&param| param == remaining)?;
    let &[base, step] = match_operands(definitions, back_edge.args[index], Op::IAdd)? else { return None };
    let exit = &function[header.end.edges[1].to];
    let leaves_loop = exit.role == Role::Plain
        && matches!(&exit.end.edges[..], [edge] if matches!(function[edge.to].role, Role::End(_)));
    if !leaves_loop
        || base != remaining
        || [zero, step].map(|value| function.bits_of(value)) != [Some(0), Some(u64::MAX)]
    {
        return None;
    }
    let initial = entry_edge.args[index];
    let Some(&[count]) = match_operands(definitions, initial, Op::Truncate) else {
        return function.bits_of(initial).map(|_| initial);
    };
    // `select(count < limit, count, limit)` is at most `count`.
    let clamped = match_operands(definitions, count, Op::Select)
        .filter(|select| match_operands(definitions, select[0], Op::FLess) == Some(&select[1..]));
    Some(clamped.map_or(count, |select| select[1]))
}
