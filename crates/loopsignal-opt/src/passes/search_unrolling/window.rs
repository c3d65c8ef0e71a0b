//! Emits the loop that tests a window of iterations and skips those that continue.

use rustc_hash::FxHashMap;

use super::iteration::{Dependency, Iteration, Step};
use loopsignal_mir::*;

use crate::cfg::add_forwarding_block;

/// The number of iterations in a window.
const WINDOW_SIZE: usize = 5;

/// Emits the window loop and returns its header, which has the parameters of `header`. Its exit jumps to `header`.
pub(super) fn build_window(builder: &mut Builder<'_>, iteration: &Iteration, header: BlockId) -> BlockId {
    let [start, exit] = [(); 2].map(|()| add_forwarding_block(builder, header));
    let [out_of_range, full, partial, repeat, interrupted] = [(); 5].map(|()| builder.add_block());
    let label = Label(builder.labels);
    builder.labels += 1;
    (builder[start].role, builder[exit].role) = (Role::Begin(label), Role::End(label));
    let exit_signal = builder.add_value(Type::Signal);
    builder[exit].params.insert(0, exit_signal);
    let emit_break = |builder: &mut Builder<'_>, counters: &[Val]| {
        let signal = builder.signal(Signal::Break);
        builder.end(TerminatorKind::Signal(label), &[signal], [Edge::new(exit, &[&[signal], counters].concat())]);
    };
    let counters: Operands = builder[start].params[..].into();
    builder.block = out_of_range;
    emit_break(builder, &counters);

    builder.block = start;
    let mut window =
        WindowBuilder { iteration, builder, counters, values: FxHashMap::default(), emitted: FxHashMap::default() };
    let (iteration_count, all) = (window.emit_tests(out_of_range), window.builder.int(WINDOW_SIZE as i64));
    let stops = window.builder.op(Op::IBelow, &[iteration_count, all]);
    window.builder.branch(stops, partial, full);
    let tested = window.emitted.clone();

    // A constant stride keeps the tests off the loop-carried dependency chain.
    window.builder.block = full;
    let always = window.builder.bool(true);
    let advanced = window.emit_skip(all, always);
    let may_continue = window.emit_steps(Dependency::Runtime, |_, _, _| {});
    window.builder.branch(may_continue, repeat, interrupted);
    window.builder.block = repeat;
    let signal = window.builder.signal(Signal::Continue);
    window.builder.end(TerminatorKind::Signal(label), &[signal], [Edge::new(start, &advanced)]);
    window.builder.block = interrupted;
    emit_break(window.builder, &advanced);

    (window.builder.block, window.emitted) = (partial, tested);
    let zero = window.builder.int(0);
    let is_nonzero = window.builder.op(Op::ILess, &[zero, iteration_count]);
    let advanced = window.emit_skip(iteration_count, is_nonzero);
    emit_break(window.builder, &advanced);
    start
}

/// Emits copies of an iteration.
struct WindowBuilder<'a, 'b> {
    iteration: &'a Iteration,
    builder: &'a mut Builder<'b>,
    /// The induction variables at the start of the window.
    counters: Operands,
    /// The copy of each value in the latest iteration.
    values: FxHashMap<Val, Val>,
    /// Value numbering, so that invariants are emitted once.
    emitted: FxHashMap<(Op, Operands), Val>,
}

impl WindowBuilder<'_, '_> {
    fn get_copy(&self, value: Val) -> Val {
        *self.values.get(&value).unwrap_or(&value)
    }

    fn advance_counters(&mut self, iteration_count: Val) -> Operands {
        let advanced = |(&counter, &(_, stride)): (&Val, &(Val, i64))| match stride {
            0 => counter,
            _ => {
                let distance = self.builder.op_int(Op::IMul, iteration_count, stride);
                self.builder.op(Op::IAdd, &[counter, distance])
            }
        };
        self.counters.iter().zip(&self.iteration.counters).map(advanced).collect()
    }

    fn begin_iteration(&mut self, position: Val) {
        let counters = self.advance_counters(position);
        self.values.extend(self.iteration.counters.iter().map(|&(param, _)| param).zip(counters));
    }

    fn copy_inst(&mut self, inst: &Inst) {
        let args: Operands = inst.args.iter().map(|&arg| self.get_copy(arg)).collect();
        self.builder.origin = inst.origin;
        let copy = *self.emitted.entry((inst.op, args)).or_insert_with_key(|(op, args)| self.builder.op(*op, args));
        self.values.extend(inst.result.map(|result| (result, copy)));
    }

    fn emit_condition(&mut self, condition: Val, expected: bool) -> Val {
        let condition = self.get_copy(condition);
        if expected { condition } else { self.builder.op(Op::Not, &[condition]) }
    }

    /// Copies the steps that depend on the induction variables or on `dependency`, and returns the conjunction of the
    /// guards on `dependency`. `check` receives each guard on the induction variables alone, such as a bounds check,
    /// before any later load.
    fn emit_steps(&mut self, dependency: Dependency, mut check: impl FnMut(&mut Self, Val, bool)) -> Val {
        let mut all = self.builder.bool(true);
        for step in &self.iteration.steps {
            match *step {
                Step::Compute(ref inst) => {
                    if inst.result.is_some_and(|result| {
                        [dependency, Dependency::Counters].contains(&self.iteration.dependency(result))
                    }) {
                        self.copy_inst(inst);
                    }
                }
                Step::Guard(condition, expected) => match self.iteration.dependency(condition) {
                    Dependency::Counters => check(self, condition, expected),
                    guarded if guarded == dependency => {
                        let outcome = self.emit_condition(condition, expected);
                        all = self.builder.op(Op::And, &[all, outcome]);
                    }
                    _ => {}
                },
            }
        }
        all
    }

    /// Returns the number of leading iterations of the window that continue. A failed range check branches to `failed`.
    fn emit_tests(&mut self, failed: BlockId) -> Val {
        let mut test_iteration = |position: usize| {
            let offset = self.builder.int(position as i64);
            self.begin_iteration(offset);
            let is_interior = (1..WINDOW_SIZE - 1).contains(&position);
            self.emit_steps(Dependency::Items, |window, condition, expected| {
                if !(is_interior && expected && window.iteration.is_range_check(condition)) {
                    let outcome = window.emit_condition(condition, expected);
                    window.builder.guard(outcome, failed);
                }
            })
        };
        // The range checks of the first and the last iteration cover those in between.
        let [first, last] = [0, WINDOW_SIZE - 1].map(&mut test_iteration);
        let continues: Vec<_> =
            [first].into_iter().chain((1..WINDOW_SIZE - 1).map(test_iteration)).chain([last]).collect();
        let all = self.builder.int(WINDOW_SIZE as i64);
        continues.into_iter().enumerate().rfold(all, |later, (position, continues)| {
            let position = self.builder.int(position as i64);
            self.builder.op(Op::Select, &[continues, later, position])
        })
    }

    /// Emits the stores of the last of `iteration_count` iterations if `is_nonzero`, and returns the advanced induction
    /// variables.
    fn emit_skip(&mut self, iteration_count: Val, is_nonzero: Val) -> Operands {
        let last = self.builder.op_int(Op::IAdd, iteration_count, -1);
        self.begin_iteration(last);
        self.emit_steps(Dependency::Counters, |_, _, _| {});
        for store in &self.iteration.stores {
            let Op::Store(region, offset) = store.op else { continue };
            let [base, new] = [0, 1].map(|index| self.get_copy(store.args[index]));
            let old = self.builder.op(Op::LoadFloat(region, offset), &[base]);
            let value = self.builder.op(Op::Select, &[is_nonzero, new, old]);
            self.builder.push(store.op, &[base, value]);
        }
        self.advance_counters(iteration_count)
    }
}
