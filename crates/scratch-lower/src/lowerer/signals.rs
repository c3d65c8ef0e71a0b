//! Emits loops, signals, resume points and branches.

use loopsignal_mir::{BlockId, Edge, Label, Op, PointId, PointKind, Role, Signal, TerminatorKind, Type, Val};
use scratch_value::Value;

use super::{Lowerer, OpenLoop};

impl Lowerer<'_> {
    fn open_loop(&mut self) -> OpenLoop {
        let builder = &mut self.builder;
        let open_loop = OpenLoop { label: Label(builder.labels), begin: builder.add_block(), end: builder.add_block() };
        builder.labels += 1;
        builder[open_loop.begin].role = Role::Begin(open_loop.label);
        builder[open_loop.end].role = Role::End(open_loop.label);
        self.add_signal_params(open_loop.end);
        self.builder.jump(open_loop.begin, &[]);
        self.builder.block = open_loop.begin;
        self.open_loops.push(open_loop);
        open_loop
    }

    /// Adds the parameters for a signal, and for its payload in a function that reports.
    fn add_signal_params(&mut self, block: BlockId) -> Vec<Val> {
        let types = [Type::Signal].into_iter().chain(self.builder.result.map(|_| Type::Value));
        types.map(|param_type| self.builder.add_param(block, param_type)).collect()
    }

    /// Emits the function's own loop around `emit_body`, which returns the payload of the final `Return`.
    pub fn emit_function_body(&mut self, emit_body: impl FnOnce(&mut Self) -> Option<Val>) {
        let function_loop = self.open_loop();
        let payload = emit_body(self);
        self.emit_signal(Signal::Return, payload);
        self.builder.block = function_loop.end;
        let merged = self.builder[function_loop.end].params.clone();
        self.builder.end(TerminatorKind::Leave, &merged, []);
    }

    /// Emits a loop around `emit_iteration`. Signals other than `Break` propagate to the enclosing loop.
    pub fn emit_loop(&mut self, emit_iteration: impl FnOnce(&mut Self, Label)) {
        let inner = self.open_loop();
        self.live_range_depth += 1;
        emit_iteration(self, inner.label);
        self.live_range_depth -= 1;
        self.emit_signal(Signal::Continue, None);
        self.open_loops.pop();

        let (exit, propagate) = (self.builder.add_block(), self.builder.add_block());
        self.builder.block = inner.end;
        let merged = self.builder[inner.end].params.clone();
        let edges = [exit.into(), Edge::new(propagate, &merged)];
        self.builder.end(TerminatorKind::Switch([Signal::Break as u64].into()), &merged[..1], edges);
        self.builder.block = propagate;
        let (propagated, outer) = (self.add_signal_params(propagate), self.innermost_loop());
        self.builder.end(TerminatorKind::Signal(outer.label), &propagated[..1], [Edge::new(outer.end, &propagated)]);
        self.builder.block = exit;
    }

    fn innermost_loop(&self) -> OpenLoop {
        self.open_loops[self.open_loops.len() - 1]
    }

    /// Terminates the current block by raising `signal` in the innermost loop.
    pub fn emit_signal(&mut self, signal: Signal, payload: Option<Val>) {
        let (innermost, tag) = (self.innermost_loop(), self.builder.signal(signal));
        // A custom reporter that ends without `return` reports the empty string.
        let default = self.builder.literal(if signal == Signal::Return { Value::EMPTY } else { Value::ZERO });
        let edge = match (signal, self.builder.result) {
            (Signal::Continue, _) => innermost.begin.into(),
            (_, Some(_)) => Edge::new(innermost.end, &[tag, payload.unwrap_or(default)]),
            (_, None) => Edge::new(innermost.end, &[tag]),
        };
        self.builder.end(TerminatorKind::Signal(innermost.label), &[tag], [edge]);
    }

    pub fn emit_break_unless(&mut self, condition: Val) {
        let (body, exit) = (self.builder.add_block(), self.builder.add_block());
        self.builder.branch(condition, body, exit);
        self.builder.block = exit;
        self.emit_signal(Signal::Break, None);
        self.builder.block = body;
    }

    /// Terminates the current block with a yield at `point`, which resumes in `next`.
    fn emit_save_and_yield(&mut self, point: PointId, next: BlockId) {
        self.builder.push(Op::Save(point), &[]);
        self.emit_signal(Signal::Yield, None);
        let resume = self.builder.add_block();
        self.builder.resumes.push((point, resume));
        self.builder.block = resume;
        self.builder.jump(next, &[]);
        self.builder.block = next;
    }

    /// Emits a conditional yield. `emit_branch` receives the resume point, the block that yields and the next block.
    fn emit_conditional_yield(
        &mut self,
        kind: PointKind,
        emit_branch: impl FnOnce(&mut Self, PointId, BlockId, BlockId),
    ) {
        let point = self.functions.declare_resume_point(kind);
        let (yielding, next) = (self.builder.add_block(), self.builder.add_block());
        self.builder[yielding].cold = kind != PointKind::Yield;
        emit_branch(self, point, yielding, next);
        self.builder.block = yielding;
        self.emit_save_and_yield(point, next);
    }

    /// Ends the time slice.
    pub fn emit_yield(&mut self) {
        let (point, next) = (self.functions.declare_resume_point(PointKind::Yield), self.builder.add_block());
        self.emit_save_and_yield(point, next);
    }

    pub fn emit_yield_if(&mut self, condition: Val) {
        self.emit_conditional_yield(PointKind::Yield, |this, _, yielding, next| {
            this.builder.branch(condition, yielding, next)
        });
    }

    /// Yields if an interrupt is pending.
    pub fn emit_poll(&mut self) {
        self.emit_conditional_yield(PointKind::WarpPoll, |this, point, yielding, next| {
            let is_interrupted = this.builder.op(Op::Poll(point), &[]);
            this.builder.branch(is_interrupted, yielding, next);
        });
    }

    /// Yields if an interrupt is pending or the native stack is nearly full.
    pub fn emit_stack_check(&mut self, kind: PointKind) {
        self.emit_conditional_yield(kind, |this, _, yielding, next| {
            let is_low = this.builder.op(Op::StackLow, &[]);
            this.builder.branch(is_low, yielding, next);
        });
    }

    /// Calls `callee`, and propagates its `Yield` to the caller.
    pub fn emit_call(&mut self, callee: loopsignal_mir::FuncId, args: &[Val]) {
        let signal = self.builder.op(Op::Call(callee), args);
        self.emit_conditional_yield(PointKind::Call, |this, _, yielding, next| {
            this.builder.end(
                TerminatorKind::Switch([Signal::Yield as u64].into()),
                &[signal],
                [yielding.into(), next.into()],
            );
        });
    }

    pub fn emit_if(&mut self, condition: Val, emit_then: impl FnOnce(&mut Self)) {
        self.emit_if_else(condition, emit_then, |_| {});
    }

    pub fn emit_if_else(
        &mut self,
        condition: Val,
        emit_then: impl FnOnce(&mut Self),
        emit_else: impl FnOnce(&mut Self),
    ) {
        let [then_block, else_block, merge] = [(); 3].map(|()| self.builder.add_block());
        self.builder.branch(condition, then_block, else_block);
        self.builder.block = then_block;
        emit_then(self);
        self.builder.jump(merge, &[]);
        self.builder.block = else_block;
        emit_else(self);
        self.builder.jump(merge, &[]);
        self.builder.block = merge;
    }
}
