//! If-conversion of branches on the order of list items, which a CPU cannot predict.

use loopsignal_mir::analysis::{Definitions, FunctionTypeInfo, collect_definitions, compute_predecessors};
use loopsignal_mir::*;

use crate::cfg::canonicalize_cfg;

/// Both arms are executed, so together they must cost less than a misprediction.
const MAX_ARM_SIZE: usize = 10;
/// The most operations between a list access and the condition.
const MAX_DEPTH: u32 = 4;

/// One arm of an `if`, split by effect.
#[derive(Default)]
struct Arm {
    /// The instructions that can be executed speculatively.
    speculated: Vec<Inst>,
    stores: Vec<(SlotId, Val)>,
    list_writes: Vec<Inst>,
}

/// Converts each small `if` on a comparison of list items to selects. It calls `infer_types` only if there is one.
///
/// It must run before variable promotion, because it adds a load for each variable that only one arm writes.
pub fn convert_ifs_to_selects(builder: &mut Builder<'_>, infer_types: impl FnOnce(&Function) -> FunctionTypeInfo) {
    let (predecessors, definitions) = (compute_predecessors(builder), collect_definitions(builder));
    let is_unpredictable = |head: &BlockId| {
        let end = &builder[*head].end;
        end.kind == TerminatorKind::Branch && compares_items(builder, &definitions, end.args[0], MAX_DEPTH)
    };
    let heads: Vec<_> = builder.block_ids().filter(is_unpredictable).collect();
    if heads.is_empty() {
        return;
    }
    let types = infer_types(builder);
    for head in heads {
        let analyze_arm = |edge: &Edge| {
            let block = &builder[edge.to];
            let is_arm = predecessors[edge.to].len() == 1 && block.end.kind == TerminatorKind::Jump;
            if is_arm && block.role == Role::Plain && block.params.is_empty() {
                Some((Arm::analyze(builder, &types, block)?, block.end.edges[0].clone()))
            } else {
                Some((Arm::default(), edge.clone()))
            }
        };
        let end = &builder[head].end;
        if let (Some((then, then_edge)), Some((otherwise, other))) =
            (analyze_arm(&end.edges[0]), analyze_arm(&end.edges[1]))
            && then_edge.to == other.to
            && then.has_matching_list_writes(&otherwise, builder)
        {
            let condition = end.args[0];
            (builder.block, builder.origin) = (head, builder[head].last_location());
            merge_arms(builder, condition, then, otherwise);
            let args = select_each(builder, condition, &then_edge.args, &other.args);
            builder.jump(then_edge.to, &args);
        }
    }
    canonicalize_cfg(builder);
}

/// Returns whether `condition` orders a list item. A comparison with a constant is excluded: it is usually biased, and
/// so predicted well.
fn compares_items(function: &Function, definitions: &Definitions<'_>, condition: Val, depth: u32) -> bool {
    let Some(Inst { op, args, .. }) = definitions[condition].filter(|_| depth > 0) else { return false };
    match op {
        Op::Not | Op::And | Op::Or => args.iter().any(|&part| compares_items(function, definitions, part, depth - 1)),
        Op::Less => {
            args.iter().all(|&operand| function.bits_of(operand).is_none())
                && args.iter().any(|&operand| depends_on_item(definitions, operand, depth))
        }
        _ => false,
    }
}

fn depends_on_item(definitions: &Definitions<'_>, value: Val, depth: u32) -> bool {
    definitions[value].filter(|_| depth > 0).is_some_and(|inst| match inst.op {
        Op::ListGet(_) => true,
        Op::ToNumber | Op::FAdd | Op::FSub => inst.args.iter().any(|&arg| depends_on_item(definitions, arg, depth - 1)),
        _ => false,
    })
}

impl Arm {
    /// Returns `None` if `block` is too long, has any other effect, or reads what it has written.
    fn analyze(builder: &Builder<'_>, types: &FunctionTypeInfo, block: &Block) -> Option<Self> {
        if block.cold || block.insts.len() > MAX_ARM_SIZE {
            return None;
        }
        let mut arm = Self::default();
        for inst in &block.insts {
            // A string index may be `random`, which advances the random number generator.
            if inst.op.takes_index() && !types.facts(builder, inst.args[0]).is_number_or_empty() {
                return None;
            }
            match inst.op {
                Op::Set(variable) if arm.find_stored_value(variable).is_none() => {
                    arm.stores.push((variable, inst.args[0]))
                }
                Op::ListPush(_) | Op::ListSet(_) => arm.list_writes.push(inst.clone()),
                Op::Get(variable) if arm.find_stored_value(variable).is_none() => arm.speculated.push(inst.clone()),
                Op::ListGet(list) if arm.list_writes.iter().all(|change| change.op.list() != Some(list)) => {
                    arm.speculated.push(inst.clone());
                }
                Op::ToNumber | Op::FAdd | Op::FSub | Op::FMul => arm.speculated.push(inst.clone()),
                _ => return None,
            }
        }
        Some(arm)
    }

    fn find_stored_value(&self, variable: SlotId) -> Option<Val> {
        self.stores.iter().find(|&&(written, _)| written == variable).map(|&(_, value)| value)
    }

    fn has_matching_list_writes(&self, other: &Self, function: &Function) -> bool {
        let kind = |change: &Inst| (change.op, function.type_of(change.args[0]) == Type::Int);
        self.list_writes.iter().map(kind).eq(other.list_writes.iter().map(kind))
    }
}

fn merge_arms(builder: &mut Builder<'_>, condition: Val, then: Arm, otherwise: Arm) {
    then.speculated.iter().chain(&otherwise.speculated).for_each(|inst| builder.append(inst.clone()));
    let only_otherwise = otherwise.stores.iter().filter(|&&(variable, _)| then.find_stored_value(variable).is_none());
    for &(variable, _) in then.stores.iter().chain(only_otherwise) {
        let [lhs, rhs] = [&then, &otherwise]
            .map(|arm| arm.find_stored_value(variable).unwrap_or_else(|| builder.op(Op::Get(variable), &[])));
        let selected = select_each(builder, condition, &[lhs], &[rhs]);
        builder.push(Op::Set(variable), &selected);
    }
    for (change, other) in then.list_writes.into_iter().zip(&otherwise.list_writes) {
        let args = select_each(builder, condition, &change.args, &other.args);
        builder.append(Inst { args, ..change });
    }
}

fn select_each(builder: &mut Builder<'_>, condition: Val, then: &[Val], otherwise: &[Val]) -> Operands {
    let select =
        |(&lhs, &rhs): (&Val, &Val)| if lhs == rhs { lhs } else { builder.op(Op::Select, &[condition, lhs, rhs]) };
    then.iter().zip(otherwise).map(select).collect()
}
