//! Outlines parts of very long or very deep scripts into functions of their own.
//!
//! A part of a long stack is optimised when it is first reached, and compiled only if it is hot. Outlining deep blocks
//! bounds the locals in each saved frame, which would otherwise cost the square of the depth.

use loopsignal_mir::{Op, PointKind, Val};
use scratch_ast::NodeId;
use scratch_blocks::intrinsics;

use super::Lowerer;
use crate::functions::{Part, PartBody};
use crate::slots::Reporter;
use crate::summaries::PART_SIZE;

/// The most loops, and reporters with a pending operand, that nest in one function.
const MAX_LIVE_RANGE_DEPTH: u32 = 32;

impl Lowerer<'_> {
    /// Lowers `commands`, none of which is in wake position.
    pub fn lower_or_outline_commands(&mut self, commands: &[NodeId]) {
        let (mut start, mut block_count) = (0, 0);
        for (index, &command) in commands.iter().enumerate() {
            let summary = self.summaries.for_node(command);
            block_count = summary.block_count.saturating_add(block_count);
            // A run of commands cannot end its caller, and a large command has stacks of its own to outline.
            if summary.may_return || summary.block_count >= PART_SIZE {
                self.lower_commands(&commands[start..=index]);
            } else if block_count >= PART_SIZE {
                self.call_part(PartBody::Commands(commands[start..=index].to_vec()));
            } else {
                continue;
            }
            (start, block_count) = (index + 1, 0);
        }
        self.lower_commands(&commands[start..]);
    }

    fn lower_commands(&mut self, commands: &[NodeId]) {
        commands.iter().for_each(|&command| self.lower_command(command, false));
    }

    pub fn is_too_deep(&self) -> bool {
        self.live_range_depth >= MAX_LIVE_RANGE_DEPTH
    }

    pub fn outline_loop(&mut self, id: NodeId) {
        self.call_part(PartBody::Loop(id));
        if self.summaries.for_node(id).may_return {
            let is_returning = self.call_intrinsic(&intrinsics::take_returning, &[]);
            self.emit_if(is_returning, |this| {
                let payload = this.builder.result.map(|slot| this.builder.op(Op::Get(slot), &[]));
                this.emit_return(payload);
            });
        }
    }

    pub fn outline_reporter(&mut self, id: NodeId) -> Val {
        self.call_part(PartBody::Reporter(id));
        self.builder.op(Op::Get(self.slots.for_result(Reporter::Outlined)), &[])
    }

    fn call_part(&mut self, body: PartBody) {
        let takes_call_history = self.call_history.is_some();
        let part = Part { body, takes_call_history, is_warp: self.is_warp, stack_depth: self.stack_depth };
        let function = self.functions.declare_part(self.source, part);
        let locals: Vec<_> = self.parameters.iter().copied().chain(self.call_history).collect();
        let args: Vec<_> = locals.into_iter().map(|local| self.load_local(local)).collect();
        self.emit_call(function, &args);
    }

    pub fn lower_part(&mut self, Part { body, takes_call_history, is_warp, stack_depth }: Part) {
        self.declare_parameters(takes_call_history);
        (self.is_warp, self.stack_depth) = (is_warp, stack_depth);
        self.is_outlined_loop = matches!(body, PartBody::Loop(_));
        self.builder.result = match body {
            PartBody::Commands(_) => None,
            PartBody::Loop(_) => self.current_procedure().and_then(|procedure| self.get_result_slot(procedure)),
            PartBody::Reporter(_) => Some(self.slots.for_result(Reporter::Outlined)),
        };
        self.emit_function_body(|this| {
            if !matches!(body, PartBody::Commands(_)) {
                this.emit_stack_check(PointKind::Safepoint);
            }
            match body {
                PartBody::Commands(commands) => this.lower_commands(&commands),
                PartBody::Loop(id) => _ = this.lower_node(id, false),
                PartBody::Reporter(id) => return Some(this.lower_boxed_reporter(id)),
            }
            None
        });
    }
}
