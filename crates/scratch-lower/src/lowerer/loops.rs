//! Lowers the blocks that loop.
//!
//! A *polling loop* can run an iteration without any effect. It reports such a time slice to the scheduler, which
//! ends the frame once a whole pass has had no effect.

use loopsignal_mir::{LocalId, Op, Val};
use scratch_ast::{Arg, Node};
use scratch_blocks::motion::motion_glideto;
use scratch_blocks::{InlineOp, InputKind, intrinsics};

use super::Lowerer;

/// No run completes this many iterations, so a larger count is equivalent.
const MAX_ITERATIONS: f64 = (1u64 << 53) as f64;

impl Lowerer<'_> {
    pub fn lower_repeat(&mut self, node: &Node, times: Val) {
        let (times, maximum) = (self.builder.op(Op::Round, &[times]), self.builder.float(MAX_ITERATIONS));
        let fits = self.builder.op(Op::FLess, &[times, maximum]);
        let bounded = self.builder.op(Op::Select, &[fits, times, maximum]);
        let iteration_count = self.builder.op(Op::Truncate, &[bounded]);
        let counter = self.create_local(iteration_count);
        self.emit_loop(|this, label| {
            let (carried, zero) = (this.load_local(counter), this.builder.int(0));
            let remaining = this.builder.op(Op::Iter(label), &[carried]);
            let has_more = this.builder.op(Op::ILess, &[zero, remaining]);
            this.emit_break_unless(has_more);
            let decremented = this.builder.op_int(Op::IAdd, remaining, -1);
            this.store_local(counter, decremented);
            this.lower_loop_body(node);
        });
    }

    /// Lowers a loop whose inputs are evaluated in every iteration.
    pub fn lower_conditional_loop(&mut self, node: &Node, op: InlineOp) {
        let (zero, is_idle) = (self.builder.float(0.0), self.builder.bool(false));
        let has_counter = op == InlineOp::ForEach || (op == InlineOp::WaitUntil && self.is_warp);
        let counter = has_counter.then(|| self.create_local(zero));
        self.idle_flag = self.is_polling_loop(node, op).then(|| self.create_local(is_idle));
        self.emit_loop(|this, label| {
            this.builder.push(Op::Iter(label), &[]);
            let operands = this.lower_operands(node);
            let counter = counter.map(|local| (local, this.load_local(local)));
            let has_more = match (op, counter) {
                (InlineOp::Forever, _) => None,
                (InlineOp::While, _) => Some(operands[0]),
                (InlineOp::ForEach, Some((_, index))) => Some(this.builder.op(Op::FLess, &[index, operands[1]])),
                _ => Some(this.builder.op(Op::Not, &operands[..1])),
            };
            if let Some(has_more) = has_more {
                this.emit_break_unless(has_more);
            }
            match (op, counter, &node.args[0]) {
                (InlineOp::ForEach, Some((local, index)), &Arg::Variable(variable)) => {
                    let next = this.builder.op_float(Op::FAdd, index, 1.0);
                    this.store_local(local, next);
                    this.builder.push(Op::Set(this.slots.for_variable(variable)), &[next]);
                    this.lower_loop_body(node);
                }
                // In warp mode no other script can change the condition, so every second failure yields.
                (InlineOp::WaitUntil, Some((local, failure_count)), _) => {
                    this.emit_alternate_yield(local, failure_count)
                }
                (InlineOp::WaitUntil, ..) => this.emit_yield_after_iteration(),
                _ => this.lower_loop_body(node),
            }
        });
        self.idle_flag = None;
    }

    /// Yields if `failure_count`, the value of `local`, is 1, and stores the other of 0 and 1 in `local`.
    fn emit_alternate_yield(&mut self, local: LocalId, failure_count: Val) {
        let is_second = self.builder.op_float(Op::FEqual, failure_count, 1.0);
        let [zero, one] = [0.0, 1.0].map(|number| self.builder.float(number));
        let next = self.builder.op(Op::Select, &[is_second, zero, one]);
        self.store_local(local, next);
        self.emit_if(is_second, Self::emit_yield_after_iteration);
    }

    /// Lowers a loop whose function receives the number of completed iterations, and returns whether another runs.
    pub fn lower_function_loop(&mut self, node: &Node) {
        let zero = self.builder.int(0);
        let counter = self.create_local(zero);
        self.emit_loop(|this, label| {
            this.builder.push(Op::Iter(label), &[]);
            let mut args = this.lower_operands(node);
            args.truncate(node.block.inputs.len() - 1);
            let iteration_count = this.load_local(counter);
            args.push(iteration_count);
            let runs_stack = this.builder.op(Op::Runtime(this.imports.for_block(node)), &args);
            this.emit_break_unless(runs_stack);
            let incremented = this.builder.op_int(Op::IAdd, iteration_count, 1);
            this.store_local(counter, incremented);
            this.lower_loop_body(node);
        });
    }

    /// Lowers a command whose function is called with the same inputs, after a yield, until it returns false.
    pub fn lower_retried_command(&mut self, node: &Node) {
        let (operands, zero) = (self.lower_operands(node), self.builder.float(0.0));
        let locals: Vec<_> = operands[..node.block.inputs.len()].iter().map(|&arg| self.create_local(arg)).collect();
        let failure_counter = self.is_warp.then(|| self.create_local(zero));
        self.emit_loop(|this, label| {
            this.builder.push(Op::Iter(label), &[]);
            let args: Vec<_> = locals.iter().map(|&local| this.load_local(local)).collect();
            let is_retried = this.builder.op(Op::Runtime(this.imports.for_block(node)), &args);
            this.emit_break_unless(is_retried);
            match failure_counter.map(|local| (local, this.load_local(local))) {
                Some((local, failure_count)) => this.emit_alternate_yield(local, failure_count),
                None => this.emit_yield(),
            }
        });
    }

    /// Lowers a loop's body, and the yield or poll that ends an iteration.
    fn lower_loop_body(&mut self, node: &Node) {
        let index = node.block.inputs.len() - 1;
        let may_wake = !self.is_warp && self.summaries.may_end_asleep(node.args[index].children());
        self.lower_arm(node, index, may_wake);
        if self.is_warp {
            self.emit_poll();
        } else if may_wake {
            let has_woken = self.call_intrinsic(&intrinsics::take_woken, &[]);
            self.emit_if_else(has_woken, |_| {}, Self::emit_yield_after_iteration);
        } else {
            self.emit_yield_after_iteration();
        }
    }

    fn is_polling_loop(&self, node: &Node, op: InlineOp) -> bool {
        (op == InlineOp::WaitUntil || (op != InlineOp::ForEach && !self.is_warp))
            && self.summaries.has_only_queries(node)
            && node.args.iter().all(|arg| !matches!(arg, Arg::Stack(body) if !self.summaries.has_only_tests(body)))
    }

    pub fn set_idle_flag(&mut self, is_idle: bool) {
        if let Some(idle_flag) = self.idle_flag {
            let is_idle = self.builder.bool(is_idle);
            self.store_local(idle_flag, is_idle);
        }
    }

    fn emit_yield_after_iteration(&mut self) {
        if let Some(idle_flag) = self.idle_flag {
            let is_idle = self.load_local(idle_flag);
            self.emit_if(is_idle, |this| this.run_intrinsic(&intrinsics::mark_idle));
        }
        self.emit_yield();
        self.set_idle_flag(true);
    }

    /// Scratch evaluates the destination of `glide to` on every pass, and ends the glide once it names no sprite.
    pub fn is_guarded_glide(&self, node: &Node) -> bool {
        *node.block == motion_glideto
            && node.args[1].literal().is_none()
            && self.summaries.has_only_queries(node)
            && !self.program.follows_turbowarp()
    }

    pub fn lower_guarded_glide(&mut self, node: &Node) {
        let operands = self.lower_operands(node);
        let is_gliding = self.call_intrinsic(&intrinsics::begin_guarded_glide, &operands[..2]);
        self.emit_if_waiting(is_gliding, |this| {
            this.emit_loop(|this, label| {
                this.builder.push(Op::Iter(label), &[]);
                this.emit_yield();
                this.run_intrinsic(&intrinsics::save_generator);
                let destination = this.lower_arg(&node.args[1], InputKind::Target);
                let destination = this.emit_cast(destination, InputKind::Target);
                let is_gliding = this.call_intrinsic(&intrinsics::continue_guarded_glide, &[destination]);
                this.emit_break_unless(is_gliding);
            });
        });
    }
}
