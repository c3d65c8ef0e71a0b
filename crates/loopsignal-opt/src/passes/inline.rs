//! Inlining. The callee's `loop.end` feeds the caller's branch on the call's signal.

use loopsignal_mir::*;

use super::reverse_lowering::store_payload;
use crate::cfg::canonicalize_cfg;

/// A call that [`inline_calls`] may inline.
#[derive(Clone, Copy)]
pub struct CallSite {
    /// The function that it calls.
    pub callee: FuncId,
    /// The resume point of its `count.call`, if it has one.
    pub point: Option<PointId>,
}

/// Inserts a `count.call` before each call that has a resume point. It must run before yield elision.
pub fn mark_call_sites(module: &Module, function: &mut Function) {
    for id in function.block_ids() {
        let block = &function[id];
        let Some(index) = block.insts.iter().rposition(|inst| matches!(inst.op, Op::Call(_))) else { continue };
        let point =
            block.successors().flat_map(|successor| &function[successor].insts).find_map(|inst| match inst.op {
                Op::Save(point) if module.points[point.index()] == PointKind::Call => Some(point),
                _ => None,
            });
        if let Some(point) = point {
            let origin = block.insts[index].origin;
            function[id]
                .insts
                .insert(index, Inst { op: Op::CountCall(point), args: Operands::new(), result: None, origin });
        }
    }
}

/// Replaces calls with the bodies that `get_body` returns, breadth first.
///
/// `get_body` receives the call and the scope that it is in, which is `root` for the calls of `function` itself. It
/// returns a body without resume blocks, and the scope of that body. The body still saves the callee's own frames, so a
/// yield resumes in the callee and then in the caller.
pub fn inline_calls<Scope: Copy>(
    function: &mut Function,
    root: Scope,
    mut get_body: impl FnMut(CallSite, Scope) -> Option<(Function, Scope)>,
) {
    let mut worklist: std::collections::VecDeque<_> = function.block_ids().map(|block| (block, root)).collect();
    while let Some((block, scope)) = worklist.pop_front() {
        let mut point = None;
        let mut insts = function[block].insts.iter().enumerate().filter(|_| !function[block].cold);
        let inlined = insts.find_map(|(index, inst)| match inst.op {
            Op::Call(callee) => Some((index, get_body(CallSite { callee, point: point.take() }, scope)?)),
            Op::CountCall(counted) => {
                point = Some(counted);
                None
            }
            _ => None,
        });
        let Some((index, (body, body_scope))) = inlined else { continue };

        let continuation = function.add_block();
        function[continuation].insts = function[block].insts.split_off(index + 1);
        let call = function[block].insts.remove(index);
        function[continuation].params.extend(call.result);
        let entry = BlockId(function.blocks.len() as u32);
        function[continuation].end =
            std::mem::replace(&mut function[block].end, Terminator::jump(Edge::new(entry, &call.args)));
        worklist.push_front((continuation, scope));
        worklist.extend(body.block_ids().map(|inner| (BlockId(entry.0 + inner.0), body_scope)));
        splice_body(function, body, continuation);
    }
    canonicalize_cfg(function);
}

/// Appends the blocks of `body`, whose exits jump to `continuation` with their signal.
fn splice_body(function: &mut Function, mut body: Function, continuation: BlockId) {
    store_payload(&mut body);
    let (first_block, first_label) = (function.blocks.len() as u32, function.labels);
    function.labels += body.labels;
    let relabel = |label: &mut Label| label.0 += first_label;
    let mut value_map = vec![None; body.value_count()];
    for mut block in std::mem::take(&mut body.blocks) {
        let insts = block.insts.iter_mut().flat_map(|inst| inst.args.iter_mut().chain(&mut inst.result));
        for value in block.params.iter_mut().chain(insts).chain(block.end.uses_mut()) {
            let (ty, bits) = (body.type_of(*value), body.bits_of(*value));
            *value = *value_map[value.index()].get_or_insert_with(|| match bits {
                Some(bits) => function.constant(ty, bits),
                None => function.add_value(ty),
            });
        }
        if let Role::Begin(label) | Role::End(label) = &mut block.role {
            relabel(label);
        }
        for inst in &mut block.insts {
            match &mut inst.op {
                Op::Iter(label) => relabel(label),
                // An inlined body has no native stack frame to check.
                Op::StackLow => (inst.op, inst.args) = (Op::Not, [function.bool(true)].into()),
                _ => {}
            }
        }
        block.end.edges.iter_mut().for_each(|edge| edge.to.0 += first_block);
        match &mut block.end.kind {
            TerminatorKind::Signal(label) => relabel(label),
            TerminatorKind::Leave | TerminatorKind::Return => {
                block.end = Terminator::jump(Edge::new(continuation, &block.end.args))
            }
            _ => {}
        }
        function.blocks.push(block);
    }
}
