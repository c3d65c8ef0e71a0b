//! Constant folding, copy propagation, jump threading and CFG simplification. `loop.begin` and `loop.end` blocks stay.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use scratch_value::{Value, math};

use crate::rewrite::{Replacements, retain_params};
use loopsignal_mir::analysis::{collect_incoming_arguments, compute_predecessors};
use loopsignal_mir::*;

use crate::cfg::{canonicalize_cfg, specialize_target};

/// Simplifies `function` until nothing changes, for a bounded number of rounds. The CFG need not be canonical.
pub fn simplify(module: &Module, function: &mut Function) {
    const MAX_ROUNDS: usize = 4;
    canonicalize_cfg(function);
    for _ in 0..MAX_ROUNDS {
        let folded = fold_constants(module, function);
        let threaded = thread_jumps(function);
        if folded || threaded {
            canonicalize_cfg(function);
        }
        let simplified = remove_trivial_params(function);
        merge_blocks(function);
        if !(folded || threaded || simplified) {
            break;
        }
    }
}

/// Returns whether the CFG changed.
fn fold_constants(module: &Module, function: &mut Function) -> bool {
    let mut replacements = Replacements::default();
    // The operand of each `not` and `box`, which their users may look through.
    let mut unary_definitions: Vec<Option<(Op, Val)>> = vec![None; function.value_count()];
    // The operands of each `iadd` of a constant.
    let mut offsets = FxHashMap::<Val, (Val, u64)>::default();
    let mut changed = false;
    for block in function.block_ids() {
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain_mut(|inst| {
            replacements.resolve_all(&mut inst.args);
            let (Some(result), Some(&first)) = (inst.result, inst.args.first()) else { return true };
            if let Op::Iter(_) = inst.op {
                // Copy propagation. The marker stays.
                replacements.insert(result, first);
                (inst.args, inst.result) = (Operands::new(), None);
                return true;
            }
            let folded = match (inst.op, unary_definitions.get(first.index()).copied().flatten()) {
                (Op::ToBool, Some((Op::BoxBool, inner))) | (Op::Not, Some((Op::Not, inner))) => Some(inner),
                (Op::IAdd, _)
                    if let Some(offset) = function.bits_of(inst.args[1]).filter(|&offset| offset != 0)
                        && function.bits_of(first).is_none() =>
                {
                    offsets.insert(result, (first, offset));
                    offsets.get(&first).filter(|(_, inner)| inner.wrapping_add(offset) == 0).map(|&(base, _)| base)
                }
                _ => fold_inst(module, function, inst, result),
            };
            match folded {
                Some(folded) => replacements.insert(result, folded),
                None if matches!(inst.op, Op::Not | Op::BoxBool) => {
                    unary_definitions[result.index()] = Some((inst.op, first))
                }
                None => {}
            }
            folded.is_none()
        });
        function[block].insts = insts;

        let end = &mut function[block].end;
        let Some(operand) = end.args.first().map(|&operand| replacements.resolve(operand)) else { continue };
        if let (TerminatorKind::Branch, Some(&Some((Op::Not, inner)))) =
            (&end.kind, unary_definitions.get(operand.index()))
        {
            end.args[0] = inner;
            end.edges.swap(0, 1);
        }
        let end = &function[block].end;
        let same_edges = end.kind == TerminatorKind::Branch && end.edges[0] == end.edges[1];
        let constant = function.bits_of(operand);
        if let Some(taken) = constant.and_then(|bits| end.edge_for(bits)).or(same_edges.then_some(0)) {
            function[block].end = Terminator::jump(end.edges[taken].clone());
            changed = true;
        } else if let (TerminatorKind::Signal(label), Some(tag)) = (end.kind.clone(), constant) {
            changed |= fold_signal(function, block, label, tag);
        }
    }
    replacements.apply(function);
    changed
}

/// Keeps the edge of the `loop.branch` of `block` that the constant signal `tag` takes. Returns whether it removed one.
fn fold_signal(function: &mut Function, block: BlockId, label: Label, tag: u64) -> bool {
    let role = if tag == Signal::Continue as u64 { Role::Begin(label) } else { Role::End(label) };
    let edges = &function[block].end.edges;
    let Some(taken) = edges.iter().find(|edge| edges.len() > 1 && function[edge.to].role == role) else { return false };
    function[block].end.edges = [taken.clone()].into();
    true
}

fn fold_inst(module: &Module, function: &mut Function, inst: &Inst, result: Val) -> Option<Val> {
    let (first, last) = (inst.args[0], inst.args[inst.args.len() - 1]);
    let is_bool = function.type_of(result) == Type::Bool;
    let (a, b) = match (inst.op, function.bits_of(first), function.bits_of(last)) {
        (Op::Select, Some(condition), _) => return Some(inst.args[if condition == 0 { 2 } else { 1 }]),
        (_, Some(a), Some(b)) => (a, b),
        (Op::And | Op::Or, Some(condition), _) if is_bool => {
            return Some(if (condition == 1) == (inst.op == Op::And) { last } else { first });
        }
        (Op::And | Op::Or, _, Some(condition)) if is_bool => {
            return Some(if (condition == 1) == (inst.op == Op::And) { first } else { last });
        }
        (Op::IAdd | Op::ISub | Op::Sar, _, Some(0)) | (Op::IMul | Op::UDiv, _, Some(1)) => return Some(first),
        _ => return None,
    };
    let (heap, x, y) = (&module.heap, Value::from_bits(a), Value::from_bits(b));
    let number = |number: f64| Value::number(number).to_bits();
    let bits = match inst.op {
        Op::ToNumber => number(heap.to_number(x)),
        Op::Numeric => number(heap.numeric(x)),
        Op::ToBool => heap.to_bool(x).into(),
        Op::BoxBool => Value::bool(a == 1).to_bits(),
        Op::LowBits => math::low_bits(f64::from_bits(a)) as u64,
        Op::Less => heap.compare(x, y).is_lt().into(),
        Op::Equal => heap.equals(x, y).into(),
        Op::Mod => number(math::modulo(f64::from_bits(a), f64::from_bits(b))),
        Op::Round => number(math::round(f64::from_bits(a))),
        op => evaluate(op, a, b)?,
    };
    Some(function.constant(function.type_of(result), bits))
}

/// Threads edges through empty blocks, and duplicates an empty block's terminator into a predecessor that computes its
/// operand. Returns whether the CFG changed.
fn thread_jumps(function: &mut Function) -> bool {
    let mut use_counts = function.use_counts();
    let predecessors = compute_predecessors(function);
    let is_header = |block: BlockId| predecessors[block].last().is_some_and(|&source| source >= block);
    let mut changed = false;
    for source in function.block_ids().rev() {
        for index in 0..function[source].end.edges.len() {
            let (block, edge) = (&function[source], &function[source].end.edges[index]);
            let jumps = block.end.kind == TerminatorKind::Jump;
            let skipped = &function[edge.to];
            if skipped.role != Role::Plain
                || edge.to <= source
                || is_header(edge.to)
                || (skipped.cold && !block.cold && !jumps)
            {
                continue;
            }
            let Some(Block { mut end, .. }) = specialize_target(function, edge, &use_counts, 0) else { continue };
            let branches_on_param = skipped.end.args.first().is_some_and(|operand| skipped.params.contains(operand));
            let replaces_terminator = jumps
                && match end.kind {
                    TerminatorKind::Branch | TerminatorKind::Switch(_) | TerminatorKind::Return => branches_on_param,
                    TerminatorKind::Signal(_) => end.edges.len() == 1 && !branches_on_param,
                    TerminatorKind::Jump | TerminatorKind::Leave => false,
                };
            if !replaces_terminator && end.kind != TerminatorKind::Jump {
                continue;
            }
            edge.args.iter().for_each(|&arg| use_counts[arg] -= 1);
            end.uses().for_each(|value| use_counts[value] += 1);
            changed = true;
            if replaces_terminator {
                function[source].end = end;
            } else {
                function[source].end.edges[index] = end.edges.remove(0);
            }
        }
    }
    changed
}

/// Removes each block parameter that always receives the same value. Returns whether anything changed.
pub(super) fn remove_trivial_params(function: &mut Function) -> bool {
    let incoming = collect_incoming_arguments(function);
    let mut replacements = Replacements::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in function.block_ids() {
            let Block { role, params, end, .. } = &function[block];
            // The signal of a `loop.end` stays even if it is trivial, so it is skipped once its terminator ignores it.
            let skips_signal = matches!(role, Role::End(_)) && !end.uses().any(|used| params.first() == Some(&used));
            for (index, &param) in params.iter().enumerate().skip(skips_signal.into()) {
                let incoming = incoming[block].iter().map(|args| replacements.resolve(args[index]));
                let mut others = incoming.filter(|&value| value != param);
                if replacements.resolve(param) == param
                    && let Some(only) = others.next()
                    && others.all(|value| value == only)
                {
                    replacements.insert(param, only);
                    changed = true;
                }
            }
        }
    }
    if replacements.is_empty() {
        return false;
    }
    let exits = function.blocks.iter().filter(|block| matches!(block.role, Role::End(_)));
    let mut signals = EntitySet::new();
    signals.extend(exits.filter_map(|block| block.params.first().copied()));
    retain_params(function, |param| replacements.resolve(param) == param || signals.contains(param));
    replacements.apply(function);
    true
}

/// Merges each block into its only predecessor, if that jumps to it.
fn merge_blocks(function: &mut Function) {
    let (predecessors, mut merged) = (compute_predecessors(function), false);
    for block in function.block_ids() {
        while function[block].end.kind == TerminatorKind::Jump {
            let next = function[block].end.edges[0].to;
            let Block { params, role, .. } = &function[next];
            if predecessors[next].len() != 1 || *role != Role::Plain || !params.is_empty() || next == block {
                break;
            }
            let next = std::mem::take(&mut function[next]);
            function[block].insts.extend(next.insts);
            function[block].end = next.end;
            merged = true;
        }
    }
    if merged {
        canonicalize_cfg(function);
    }
}
