//! Register promotion of variables, by redundant load elimination.
//!
//! A load is replaced with the value last loaded or stored, across branches, loops and calls. Every store stays, so a
//! yield, a call or an error needs no write-back, except in an innermost loop that calls nothing that reads variables:
//! there the stores of loop-carried variables sink to the exits.

use smallvec::SmallVec;

use crate::cfg::canonicalize_cfg;
use crate::rewrite::Replacements;
use loopsignal_mir::analysis::{LoopBody, LoopTree, Summaries, WriteSet, compute_predecessors};
use loopsignal_mir::*;

/// More values than this would be spilled, and tracking them costs compile time.
const MAX_AVAILABLE: usize = 24;
const MAX_CARRIED: usize = 12;
const MAX_LOOP_SIZE: usize = 600;
/// The most stores that sinking adds to the exits of one loop.
const MAX_SUNK_STORES: usize = 16;

/// The variables whose values are available in SSA values, most recently used last.
#[derive(Clone, Default)]
struct AvailableValues(SmallVec<(SlotId, Val), 8>);

impl AvailableValues {
    fn get(&self, variable: SlotId) -> Option<Val> {
        self.0.iter().find(|&&(available, _)| available == variable).map(|&(_, value)| value)
    }

    fn set(&mut self, variable: SlotId, value: Val) {
        self.0.retain(|(available, _)| *available != variable);
        if self.0.len() == MAX_AVAILABLE {
            self.0.remove(0);
        }
        self.0.push((variable, value));
    }
}

/// Replaces loads of variables with the value last loaded or stored.
pub fn promote_variables(module: &Module, function: &mut Function, summaries: &Summaries) {
    let bodies = LoopTree::new(function).collect_bodies(function, MAX_LOOP_SIZE);
    let (mut plans, accumulators) = (plan_headers(module, function, summaries, &bodies), find_accumulators(function));
    let available_out = eliminate_loads(module, function, summaries, &mut plans, &accumulators, true);
    let block_count = function.blocks.len();
    for body in &bodies {
        sink_stores(module, function, body, &plans[body.header.index()].params, &available_out);
    }
    if function.blocks.len() > block_count {
        canonicalize_cfg(function);
    }
}

/// Store-to-load forwarding within acyclic regions, before type inference. A temporary variable that is stored just
/// before each load then no longer merges the types of its unrelated uses.
pub fn forward_stores(module: &Module, function: &mut Function, summaries: &Summaries) {
    eliminate_loads(module, function, summaries, &mut vec![BlockPlan::default(); function.blocks.len()], &[], false);
}

/// The promotion plan of a block.
#[derive(Clone, Default)]
struct BlockPlan {
    /// The variables that become its parameters.
    params: Vec<SlotId>,
    /// For a loop's header, what the loop writes.
    written: Option<WriteSet>,
}

/// Returns the values that are available at the end of each block.
fn eliminate_loads(
    module: &Module,
    function: &mut Function,
    summaries: &Summaries,
    plans: &mut [BlockPlan],
    accumulators: &[SlotId],
    merges_at_loop_ends: bool,
) -> Vec<AvailableValues> {
    let predecessors = compute_predecessors(function);
    let mut available_out = vec![AvailableValues::default(); function.blocks.len()];
    let mut replacements = Replacements::default();
    for block in function.block_ids() {
        let predecessors = &predecessors[block];
        let (mut available, BlockPlan { params, written }) = (AvailableValues::default(), &mut plans[block.index()]);
        if let (Some(written), [before, next, ..]) = (written, &predecessors[..])
            && *before < block
            && *next >= block
        {
            available = available_out[before.index()].clone();
            available.0.retain(|(variable, _)| !written.contains(*variable));
            params.retain(|&variable| available.get(variable).is_none());
        } else if let [first, others @ ..] = &predecessors[..]
            && predecessors.iter().all(|&from| from < block)
        {
            for &(variable, value) in &available_out[first.index()].0 {
                let others = || others.iter().map(|from| available_out[from.index()].get(variable));
                if others().all(|other| other == Some(value)) {
                    available.0.push((variable, value));
                } else if (function[block].role == Role::Plain || merges_at_loop_ends)
                    && others().all(|other| other.is_some())
                {
                    params.push(variable);
                }
            }
            // Loading it on the other paths keeps an accumulator in a register.
            for &variable in accumulators {
                let is_available = |from: &BlockId| available_out[from.index()].get(variable).is_some();
                if predecessors.iter().any(is_available) && !predecessors.iter().all(is_available) {
                    params.push(variable);
                }
            }
        }
        for &variable in &*params {
            available.set(variable, function.add_param(block, Type::Value));
        }
        function[block].insts.retain(|inst| {
            match (inst.op, inst.result) {
                (Op::Get(variable), Some(result)) => {
                    let value = available.get(variable);
                    available.set(variable, value.unwrap_or(result));
                    value.inspect(|&value| replacements.insert(result, value));
                    return value.is_none();
                }
                (Op::Set(variable), _) => available.set(variable, replacements.resolve(inst.args[0])),
                (op, _) if let Some(writes) = summaries.get_call_writes(module, op) => {
                    available.0.retain(|(variable, _)| !writes.contains(*variable))
                }
                _ => {}
            }
            true
        });
        available_out[block.index()] = available;
    }
    for (from, available) in function.block_ids().zip(&available_out) {
        for index in 0..function[from].end.edges.len() {
            for &variable in &plans[function[from].end.edges[index].to.index()].params {
                let value = available.get(variable).unwrap_or_else(|| append_load(function, from, variable));
                function[from].end.edges[index].args.push(value);
            }
        }
    }
    replacements.apply(function);
    available_out
}

/// Moves the stores of the `carried` variables from `body` to its exit edges, if it is an innermost loop in which nothing
/// reads them from memory.
fn sink_stores(
    module: &Module,
    function: &mut Function,
    body: &LoopBody,
    carried: &[SlotId],
    available_out: &[AvailableValues],
) {
    let (mut stored, mut loaded, mut exits) = (Vec::new(), Vec::new(), Vec::new());
    for &id in &body.blocks {
        let block = &function[id];
        for inst in &block.insts {
            match inst.op {
                Op::Set(variable) => stored.push(variable),
                Op::Get(variable) | Op::Peek(variable) => loaded.push(variable),
                Op::Call(_) | Op::Runtime(_) if inst.op.purity(module) >= Purity::Loads => return,
                _ => {}
            }
        }
        let edges = block.end.edges.iter().enumerate();
        exits.extend(
            edges.filter(|(_, edge)| body.blocks.binary_search(&edge.to).is_err()).map(|(index, _)| (id, index)),
        );
        // An edge to a `loop.end` cannot be split.
        let has_computed_signal = matches!(block.end.kind, TerminatorKind::Signal(_)) && block.end.edges.len() > 1;
        if has_computed_signal || (block.role != Role::Plain && id != body.header) {
            return;
        }
    }
    let is_sinkable = |variable: &SlotId| {
        stored.contains(variable)
            && !loaded.contains(variable)
            && body.blocks.iter().all(|block| available_out[block.index()].get(*variable).is_some())
    };
    let max_count = MAX_SUNK_STORES / exits.len().max(1);
    let sunk: Vec<_> = carried.iter().copied().filter(is_sinkable).take(max_count).collect();
    if sunk.is_empty() || exits.is_empty() {
        return;
    }
    for &block in &body.blocks {
        function[block].insts.retain(|inst| !matches!(inst.op, Op::Set(variable) if sunk.contains(&variable)));
    }
    for (source, index) in exits {
        let (exit, origin) = (function.add_block(), function[source].last_location());
        let edge = std::mem::replace(&mut function[source].end.edges[index], exit.into());
        let create_store = |&variable: &SlotId| {
            let args = available_out[source.index()].get(variable).into_iter().collect();
            Inst { op: Op::Set(variable), args, result: None, origin }
        };
        let (insts, cold) = (sunk.iter().map(create_store).collect(), function[edge.to].cold);
        function[exit] = Block { insts, cold, end: Terminator::jump(edge), ..Block::default() };
    }
}

/// Returns the variables that `function` increments most often.
fn find_accumulators(function: &Function) -> Vec<SlotId> {
    const MAX_ACCUMULATORS: usize = 3;
    let update = |insts: &[Inst]| match [0, 1, 2, 3].map(|index| insts[index].op) {
        [Op::Get(read), Op::ToNumber, Op::FAdd, Op::Set(written)] if read == written => Some(read),
        _ => None,
    };
    let updated = function.blocks.iter().flat_map(|block| block.insts.windows(4)).filter_map(update).collect();
    rank_by_frequency(updated)
        .filter(|&(count, _)| count > 1)
        .take(MAX_ACCUMULATORS)
        .map(|(_, variable)| variable)
        .collect()
}

/// Returns each distinct variable of `mentions` with its count, most frequent first.
fn rank_by_frequency(mut mentions: Vec<SlotId>) -> impl Iterator<Item = (usize, SlotId)> {
    mentions.sort_unstable();
    let mut counted: Vec<_> = mentions.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0])).collect();
    counted.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    counted.into_iter()
}

fn append_load(function: &mut Function, block: BlockId, variable: SlotId) -> Val {
    let value = function.add_value(Type::Value);
    let origin = function[block].last_location();
    function[block].insts.push(Inst { op: Op::Get(variable), args: SmallVec::new(), result: Some(value), origin });
    value
}

/// Plans, for each loop header, a parameter for the most often loaded variables that no call in the loop writes.
fn plan_headers(module: &Module, function: &Function, summaries: &Summaries, bodies: &[LoopBody]) -> Vec<BlockPlan> {
    let mut plans = vec![BlockPlan::default(); function.blocks.len()];
    for body in bodies {
        let (mut read, mut stored, mut calls, mut written) = (Vec::new(), Vec::new(), Vec::new(), WriteSet::default());
        for inst in body.blocks.iter().flat_map(|&block| &function[block].insts) {
            match inst.op {
                // A variable that is stored first is probably a temporary, and dead on entry.
                Op::Get(variable) if !stored.contains(&variable) || read.contains(&variable) => read.push(variable),
                Op::Set(variable) => stored.push(variable),
                op => calls.extend(summaries.get_call_writes(module, op)),
            }
            written.add_op(module, summaries, inst.op);
        }
        let unwritten = |&variable: &SlotId| calls.iter().all(|writes| !writes.contains(variable));
        let params =
            rank_by_frequency(read).map(|(_, variable)| variable).filter(unwritten).take(MAX_CARRIED).collect();
        plans[body.header.index()] = BlockPlan { params, written: calls.is_empty().then_some(written) };
    }
    plans
}
