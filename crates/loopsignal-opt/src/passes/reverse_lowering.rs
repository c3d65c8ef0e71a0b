//! Reverse lowering: from loops and signals to a plain control-flow graph.

use loopsignal_mir::{Function, Inst, Label, Op, Role, Signal, Terminator, TerminatorKind};

use crate::rewrite::Replacements;

/// Turns each `loop.begin` into a header block, `loop.branch` into a jump or a switch on the tag, `loop.end` into an
/// exit block with phis, and `leave` into `return`.
pub fn reverse_lower(function: &mut Function) {
    reverse_lower_loops(function, |_| true);
    store_payload(function);
    for block in function.blocks.iter_mut().filter(|block| block.end.kind == TerminatorKind::Leave) {
        block.end.kind = TerminatorKind::Return;
    }
}

/// Replaces the payload of `leave` with a store to the function's result slot.
pub fn store_payload(function: &mut Function) {
    let Some(result) = function.result else { return };
    for block in &mut function.blocks {
        if let (TerminatorKind::Leave, &[_, payload]) = (&block.end.kind, &block.end.args[..]) {
            let origin = block.last_location();
            block.insts.push(Inst { op: Op::Set(result), args: [payload].into(), result: None, origin });
            block.end.args.truncate(1);
        }
    }
}

/// Reverse-lowers the loops whose label `is_selected`. No signal to one of them may leave a loop that stays.
pub(super) fn reverse_lower_loops(function: &mut Function, is_selected: impl Fn(Label) -> bool) {
    let mut replacements = Replacements::default();
    for block in &mut function.blocks {
        if matches!(block.role, Role::Begin(label) | Role::End(label) if is_selected(label)) {
            block.role = Role::Plain;
        }
        for iter in block.insts.extract_if(.., |inst| matches!(inst.op, Op::Iter(label) if is_selected(label))) {
            iter.result.inspect(|&result| replacements.insert(result, iter.args[0]));
        }
        if matches!(block.end.kind, TerminatorKind::Signal(label) if is_selected(label)) {
            match block.end.edges.len() {
                1 => block.end = Terminator::jump(block.end.edges.remove(0)),
                _ => block.end.kind = TerminatorKind::Switch([Signal::Continue as u64].into()),
            }
        }
    }
    replacements.apply(function);
}
