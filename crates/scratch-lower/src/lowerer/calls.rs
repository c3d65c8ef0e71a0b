//! Lowers the definitions and calls of custom blocks.

use loopsignal_mir::{BlockId, Op, PointKind, SlotId, Type, Val};
use scratch_ast::{Node, NodeId, ProcedureId};
use scratch_blocks::intrinsics;
use scratch_value::Value;

use super::Lowerer;
use crate::functions::Source;
use crate::slots::Reporter;

impl Lowerer<'_> {
    pub fn lower_definition(&mut self, procedure: ProcedureId, from_warp: bool) {
        let (definition, summary) = (&self.program[procedure], self.summaries.for_procedure(procedure));
        self.is_warp = from_warp || definition.warp;
        self.builder.result = self.get_result_slot(procedure);
        self.declare_parameters(summary.cycle.is_some() && !from_warp);
        self.emit_function_body(|this| {
            if let (Some(call_history), false) = (this.call_history, this.is_warp) {
                let call_history = this.load_local(call_history);
                let is_recursive = this.builder.op_float(Op::FLess, call_history, 0.0);
                this.emit_yield_if(is_recursive);
            }
            if summary.checks_stack {
                this.emit_stack_check(if this.is_warp { PointKind::WarpPoll } else { PointKind::Safepoint });
            }
            if definition.warp && !from_warp {
                this.lower_body_that_may_lose_warp(&definition.body);
            } else {
                this.lower_stack(&definition.body, true);
            }
            None
        });
    }

    /// Returns the slot for `procedure`'s value, if any call uses it.
    pub fn get_result_slot(&self, procedure: ProcedureId) -> Option<SlotId> {
        self.summaries
            .for_procedure(procedure)
            .is_reporter
            .then(|| self.slots.for_result(Reporter::Procedure(procedure)))
    }

    /// Declares the parameters of the current custom block, if there is one, and then the call history.
    pub fn declare_parameters(&mut self, takes_call_history: bool) {
        let count = self.current_procedure().map_or(0, |procedure| self.program[procedure].parameters.len());
        let add_parameter = |this: &mut Self, parameter_type| {
            let parameter = this.builder.add_param(BlockId(0), parameter_type);
            this.create_local(parameter)
        };
        self.parameters = (0..count).map(|_| add_parameter(self, Type::Value)).collect();
        self.call_history = takes_call_history.then(|| add_parameter(self, Type::Float));
    }

    /// Lowers `body` in warp mode, and everything after its first sleep a second time without.
    fn lower_body_that_may_lose_warp(&mut self, body: &[NodeId]) {
        // For each sleep, the index of the next command and the block that runs it without warp.
        let mut continuations = Vec::new();
        for (index, &node) in body.iter().enumerate() {
            let is_last = index + 1 == body.len();
            let may_lose_warp = !is_last && self.summaries.may_end_asleep(&[node]);
            self.lower_stack(&[node], may_lose_warp || is_last);
            if may_lose_warp {
                let has_woken = self.call_intrinsic(&intrinsics::take_woken, &[]);
                let (without_warp, with_warp) = (self.builder.add_block(), self.builder.add_block());
                self.builder.branch(has_woken, without_warp, with_warp);
                self.builder.block = with_warp;
                continuations.push((index + 1, without_warp));
            }
        }
        let exit = self.builder.add_block();
        self.builder.jump(exit, &[]);
        self.is_warp = false;
        continuations.push((body.len(), exit));
        for &[(start, block), (end, next)] in continuations.array_windows() {
            self.builder.block = block;
            self.lower_stack(&body[start..end], end == body.len());
            self.builder.jump(next, &[]);
        }
        self.builder.block = exit;
    }

    /// Calls a custom block with the evaluated `operands`, and returns its value if any call uses that.
    pub fn lower_call(&mut self, node: &Node, operands: &[Val], is_wake_position: bool) -> Option<Val> {
        let Some(procedure) = node.callee() else { return Some(self.builder.literal(Value::EMPTY)) };
        let (definition, callee) = (&self.program[procedure], self.summaries.for_procedure(procedure));
        let caller = self.current_procedure().map(|caller| self.summaries.for_procedure(caller));
        let mut args = operands[1..=definition.parameters.len()].to_vec();
        let from_warp = self.is_warp || (definition.warp && !callee.may_lose_warp);
        if callee.cycle.is_some() && !from_warp {
            let is_same_cycle = caller.is_some_and(|caller| caller.cycle == callee.cycle);
            let call_history = match self.call_history.filter(|_| is_same_cycle) {
                Some(call_history) => self.load_local(call_history),
                None => self.builder.float(0.0),
            };
            let [depth, callee] = [self.stack_depth, procedure.0.into()].map(|integer| self.builder.int(integer));
            args.push(self.call_intrinsic(&intrinsics::enter_call, &[call_history, depth, callee]));
        }
        // Scratch also tests the warp timer at every call. Only reading the timer expires it at an exact moment.
        if self.is_warp && caller.is_some_and(|caller| caller.reads_timer) {
            let spilled: Vec<_> = args.iter().map(|&arg| self.create_local(arg)).collect();
            self.emit_poll();
            args = spilled.into_iter().map(|local| self.load_local(local)).collect();
        }
        let function = self.functions.declare(Source::Procedure { procedure, from_warp });
        self.emit_call(function, &args);
        if callee.may_end_asleep && !is_wake_position {
            self.run_intrinsic(&intrinsics::take_woken);
        }
        self.get_result_slot(procedure).map(|slot| self.builder.op(Op::Get(slot), &[]))
    }
}
