//! SSA construction, which also fixes the frame layout of each resume point.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::simplify::remove_trivial_params;
use crate::rewrite::Replacements;
use loopsignal_mir::analysis::compute_predecessors;
use loopsignal_mir::*;

type Locals = SmallVec<LocalId, 4>;

/// Replaces locals with SSA values. Each `save` gets exactly the locals that are live at its resume block.
///
/// This runs before any optimization, so all tiers agree on the frame layouts.
pub fn construct_ssa(module: &Module, function: &mut Function) {
    function.level = Level::Ssa;
    if function.locals.is_empty() {
        return;
    }
    let live = compute_live_in(function);
    let resumes: FxHashMap<PointId, BlockId> = function.resumes.iter().copied().collect();
    let points: FxHashMap<BlockId, PointId> = function.resumes.iter().map(|&(point, block)| (block, point)).collect();
    let mut replacements = Replacements::default();
    let mut current = vec![None; function.locals.len()];
    let mut builder = Builder::new(module, function);
    for block in builder.block_ids() {
        builder.block = block;
        let insts = std::mem::take(&mut builder[block].insts);
        for (word, &local) in (0..).zip(&live[block.index()]) {
            let ty = builder.locals[local.index()];
            current[local.index()] = Some(match points.get(&block) {
                Some(&point) if ty == Type::Int => builder.op(Op::RestoreInt(point, word), &[]),
                Some(&point) if ty == Type::Float => builder.op(Op::RestoreFloat(point, word), &[]),
                Some(&point) => builder.op(Op::RestoreValue(point, word), &[]),
                None if block == BlockId(0) => builder.constant(ty, 0),
                None => builder.add_param(block, ty),
            });
        }
        let read = |local: LocalId, current: &[Option<Val>]| current[local.index()].expect("a live local has a value");
        let values = |to: BlockId, current: &[Option<Val>]| {
            live[to.index()].iter().map(|&local| read(local, current)).collect::<Operands>()
        };
        for mut inst in insts {
            match (inst.op, inst.result) {
                (Op::LocalGet(local), Some(result)) => replacements.insert(result, read(local, &current)),
                (Op::LocalSet(local), _) => current[local.index()] = Some(inst.args[0]),
                (op, _) => {
                    if let Op::Save(point) = op {
                        inst.args = resumes.get(&point).map_or(SmallVec::new(), |&resume| values(resume, &current));
                    }
                    builder.append(inst);
                }
            }
        }
        for edge in &mut builder[block].end.edges {
            edge.args.extend(values(edge.to, &current));
        }
    }
    function.locals.clear();
    replacements.apply(function);
    remove_trivial_params(function);
}

/// Returns the locals that are live on entry to each block. A `save` is a predecessor of its resume block.
fn compute_live_in(function: &Function) -> Vec<Locals> {
    let mut predecessors = compute_predecessors(function);
    let resumes: FxHashMap<PointId, BlockId> = function.resumes.iter().copied().collect();
    let mut readers = vec![Vec::new(); function.locals.len()];
    let mut writes = vec![Locals::new(); function.blocks.len()];
    for block in function.block_ids() {
        for inst in &function[block].insts {
            match inst.op {
                Op::LocalGet(local) if !writes[block.index()].contains(&local) => readers[local.index()].push(block),
                Op::LocalSet(local) => writes[block.index()].push(local),
                Op::Save(point) => resumes.get(&point).into_iter().for_each(|&resume| predecessors[resume].push(block)),
                _ => {}
            }
        }
    }
    let mut live = vec![Locals::new(); function.blocks.len()];
    for (local, mut worklist) in (0..).map(LocalId).zip(readers) {
        while let Some(block) = worklist.pop() {
            if live[block.index()].last() != Some(&local) {
                live[block.index()].push(local);
                worklist.extend(predecessors[block].iter().filter(|from| !writes[from.index()].contains(&local)));
            }
        }
    }
    live
}
