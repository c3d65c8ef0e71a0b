//! Lowers stacks, and dispatches each block on its implementation.

use loopsignal_mir::{Op, Signal, Val};
use scratch_ast::{Arg, Node, NodeId};
use scratch_blocks::control::StopOption;
use scratch_blocks::{Effects, Implementation, InlineOp, ResultType, intrinsics};

use super::Lowerer;
use crate::imports::count_parameters;

impl Lowerer<'_> {
    pub fn lower_stack(&mut self, stack: &[NodeId], is_wake_position: bool) {
        if let Some((&last, earlier)) = stack.split_last() {
            self.lower_or_outline_commands(earlier);
            self.lower_command(last, is_wake_position);
        }
    }

    pub fn lower_command(&mut self, id: NodeId, is_wake_position: bool) {
        if id.0 < self.builder.module.probes {
            self.builder.push(Op::Probe(id.0, 1), &[]);
        }
        if !self.program.shared_inputs.is_empty() {
            self.with_node(id, Self::visit_shared_inputs);
        }
        self.lower_node(id, is_wake_position);
    }

    /// Lowers the block `id`, and returns its result if it has one.
    pub fn lower_node(&mut self, id: NodeId, is_wake_position: bool) -> Option<Val> {
        use InlineOp::{ForEach, Forever, Repeat, RepeatUntil, WaitUntil, While};
        self.with_node(id, |this, node| {
            match node.block.inline_op() {
                Some(Repeat | RepeatUntil | While | Forever | ForEach) if this.is_too_deep() => this.outline_loop(id),
                Some(op @ (RepeatUntil | While | Forever | ForEach | WaitUntil)) => {
                    this.lower_conditional_loop(node, op)
                }
                _ if node.block.effects.contains(Effects::LOOPS) && this.is_too_deep() => this.outline_loop(id),
                _ if node.block.effects.contains(Effects::LOOPS) => this.lower_function_loop(node),
                _ if node.block.effects.contains(Effects::RETRIES) => this.lower_retried_command(node),
                _ if this.is_guarded_glide(node) => this.lower_guarded_glide(node),
                _ => {
                    let operands = this.lower_operands(node);
                    return match node.block.implementation {
                        Implementation::Inline(InlineOp::Call) => this.lower_call(node, &operands, is_wake_position),
                        Implementation::Inline(op) => this.lower_inline(node, op, &operands, is_wake_position),
                        Implementation::Constant(_) => Some(operands[0]),
                        _ if node.block.has_function() => this.call_block_function(node, &operands, is_wake_position),
                        _ => None,
                    };
                }
            }
            None
        })
    }

    fn call_block_function(&mut self, node: &Node, operands: &[Val], is_wake_position: bool) -> Option<Val> {
        let (effects, call) = (node.block.effects, Op::Runtime(self.imports.for_block(node)));
        let args = &operands[..count_parameters(node)];
        let result = if effects.contains(Effects::INTERRUPTIBLE) {
            self.emit_retried_call(call, args)
        } else {
            self.builder.push(call, args)
        }?;
        if node.block.result == ResultType::Deferred {
            self.emit_yield_if(result);
            return Some(self.call_intrinsic(&intrinsics::take_deferred_value, &[]));
        } else if effects.contains(Effects::SLEEPS) && is_wake_position {
            self.emit_if(result, |this| {
                this.emit_yield();
                this.run_intrinsic(&intrinsics::mark_woken);
            });
        } else if effects.contains(Effects::WAITS) {
            self.emit_if_waiting(result, Self::emit_yield);
        } else if node.block.may_suspend() {
            self.emit_yield_if(result);
        } else {
            return Some(result);
        }
        None
    }

    /// Runs `emit_wait` if a wait has begun. Warp mode first retries the wait.
    pub fn emit_if_waiting(&mut self, is_waiting: Val, emit_wait: impl FnOnce(&mut Self)) {
        self.emit_if(is_waiting, |this| {
            if this.is_warp {
                let is_waiting = this.call_intrinsic(&intrinsics::retry_wait_in_warp, &[]);
                this.emit_if(is_waiting, emit_wait);
            } else {
                emit_wait(this);
            }
        });
    }

    /// Emits `call`, and repeats it after a yield for as long as a halt cuts it short.
    fn emit_retried_call(&mut self, call: Op, args: &[Val]) -> Option<Val> {
        let (locals, mut result): (Vec<_>, _) = (args.iter().map(|&arg| self.create_local(arg)).collect(), None);
        self.emit_loop(|this, label| {
            this.builder.push(Op::Iter(label), &[]);
            let args: Vec<_> = locals.iter().map(|&local| this.load_local(local)).collect();
            result = this.builder.push(call, &args).map(|value| this.create_local(value));
            let is_halting = this.call_intrinsic(&intrinsics::is_halting, &[]);
            this.emit_break_unless(is_halting);
            this.emit_yield();
        });
        result.map(|local| self.load_local(local))
    }

    fn lower_inline(&mut self, node: &Node, op: InlineOp, operands: &[Val], is_wake_position: bool) -> Option<Val> {
        let lower_arm = |index| move |this: &mut Self| this.lower_arm(node, index, is_wake_position);
        match op {
            InlineOp::If => self.emit_if(operands[0], lower_arm(1)),
            InlineOp::IfElse => self.emit_if_else(operands[0], lower_arm(1), lower_arm(2)),
            InlineOp::AllAtOnce => self.lower_arm(node, node.block.inputs.len() - 1, is_wake_position),
            InlineOp::Repeat => self.lower_repeat(node, operands[0]),
            InlineOp::Return => self.emit_return(Some(operands[0])),
            InlineOp::Stop => self.lower_stop(operands[0]),
            _ => return self.lower_operation(node, op, operands),
        }
        None
    }

    fn lower_stop(&mut self, option: Val) {
        match self.builder.bits_of(option) {
            Some(index) if index == StopOption::ThisScript as u64 => return self.emit_return(None),
            Some(_) => {}
            None => {
                let is_this_script = self.builder.op_int(Op::IEqual, option, StopOption::ThisScript as i64);
                self.emit_if(is_this_script, |this| this.emit_return(None));
            }
        }
        let has_ended = self.call_intrinsic(&intrinsics::stop_threads, &[option]);
        self.emit_yield_if(has_ended);
    }

    /// Ends the script or custom block. An outlined loop tells its caller to return too.
    pub fn emit_return(&mut self, payload: Option<Val>) {
        if self.is_outlined_loop {
            self.run_intrinsic(&intrinsics::mark_returning);
        }
        self.emit_signal(Signal::Return, payload);
        self.builder.block = self.builder.add_block();
    }

    /// Lowers the stack in `node`'s argument at `index`.
    pub fn lower_arm(&mut self, node: &Node, index: usize, is_wake_position: bool) {
        let Arg::Stack(stack) = &node.args[index] else { return };
        let cleared_flag = self.idle_flag.take_if(|_| !self.summaries.has_only_tests(stack));
        self.stack_depth += 1;
        self.lower_stack(stack, is_wake_position);
        self.stack_depth -= 1;
        if cleared_flag.is_some() {
            self.idle_flag = cleared_flag;
            self.set_idle_flag(false);
        }
    }
}
