//! Common subexpression elimination (CSE), by dominator-based value numbering.

use rustc_hash::FxHashMap;

use crate::rewrite::Replacements;
use loopsignal_mir::analysis::{DominatorTree, FunctionTypeInfo, Summaries};
use loopsignal_mir::*;

/// Replaces each pure instruction with an identical one that dominates it. Within a block it does the same for reads of
/// a list or of runtime state, up to the next instruction that may write them.
pub fn eliminate_common_subexpressions(builder: &mut Builder<'_>, summaries: &Summaries, types: &mut FunctionTypeInfo) {
    /// The distance in blocks beyond which recomputing a value is cheaper than keeping it in a register.
    const MAX_DISTANCE: u32 = 24;
    let dominators = DominatorTree::new(builder);
    let mut available = FxHashMap::<(Op, Operands), (Val, BlockId)>::default();
    let mut reads: Vec<Inst> = Vec::new();
    let mut replacements = Replacements::default();
    for block in builder.block_ids() {
        reads.clear();
        let mut insts = std::mem::take(&mut builder[block].insts);
        insts.retain_mut(|inst| {
            replacements.resolve_all(&mut inst.args);
            let purity = inst.op.purity(builder.module);
            let is_read = match inst.op {
                Op::ListGet(_) => types.facts(builder, inst.args[0]).is_number_or_empty(),
                op => purity == Purity::Observes || matches!(op, Op::ListLength(_)),
            };
            let earlier = match inst.result {
                Some(result) if purity == Purity::Pure => {
                    let (earlier, defining_block) =
                        available.entry((inst.op, inst.args.clone())).or_insert((result, block));
                    if !dominators.dominates(*defining_block, block)
                        || (block.0 - defining_block.0 > MAX_DISTANCE && inst.op != Op::Numeric)
                    {
                        (*earlier, *defining_block) = (result, block);
                    }
                    Some(*earlier).filter(|&earlier| earlier != result)
                }
                _ if is_read => reads
                    .iter()
                    .rev()
                    .take(32)
                    .find(|read| read.op == inst.op && read.args == inst.args)
                    .and_then(|read| read.result),
                _ => None,
            };
            match (earlier.zip(inst.result), inst.op) {
                (Some((earlier, result)), _) if types.demand(earlier).contains(types.demand(result)) || is_read => {
                    replacements.insert(result, earlier);
                    types.inherit(earlier, result);
                    return false;
                }
                _ if is_read => reads.push(inst.clone()),
                (_, op) if let Some(writes) = summaries.get_call_writes(builder.module, op) => {
                    reads.retain(|read| !writes.clobbers(read.op))
                }
                (_, Op::Runtime(_)) if purity >= Purity::Acts => reads.retain(|read| read.op.list().is_some()),
                (_, op) if op.changed_list().is_some() => reads.retain(|read| read.op.list() != op.changed_list()),
                _ => {}
            }
            true
        });
        builder[block].insts = insts;
    }
    replacements.apply(builder);
}
