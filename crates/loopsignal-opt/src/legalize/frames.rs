//! Calls, safepoints, frames, execution counters and on-stack replacement (OSR) exits.

use loopsignal_abi::{REGISTER_ARGUMENTS, VmContext};

use super::Legalizer;
use loopsignal_mir::*;

use crate::entry::{Entry, TierUpInstrumentation};

/// Returns the byte offset of the saved value at index `word`. A frame's first word is its resume point.
fn word_offset(word: usize) -> i32 {
    8 * (1 + word as i32)
}

impl Legalizer<'_> {
    /// Loads the arguments that do not fit in registers, and increments the entry counter.
    pub(super) fn emit_prologue(&mut self) {
        let params = &mut self.builder[BlockId(0)].params;
        for (index, param) in (0..).zip(params.split_off(params.len().min(REGISTER_ARGUMENTS))) {
            let loaded =
                self.builder.op(Op::LoadFloat(AliasClass::Scratch, self.tables.argument(index)), &[self.context]);
            self.replacements.insert(param, loaded);
        }
        if !matches!(self.options.entry, Entry::Osr(..)) {
            self.increment_counter(self.options.entry);
        }
    }

    fn increment_counter(&mut self, entry: Entry) {
        if let Some(TierUpInstrumentation { tier }) = self.options.counting {
            let offset = self.tables.execution_count(entry.unit(self.builder.module), tier);
            self.builder.push(Op::Increment(offset), &[self.context]);
        }
    }

    fn load_frame_pointer(&mut self) -> Val {
        self.builder.op(Op::LoadInt(AliasClass::Fixed, VmContext::FRAME), &[self.context])
    }

    fn load_word(&mut self, load: fn(AliasClass, i32) -> Op, offset: i32) -> Val {
        let frame = self.load_frame_pointer();
        self.builder.op(load(AliasClass::Scratch, offset), &[frame])
    }

    fn load_stack_limit(&mut self) -> Val {
        self.builder.op(Op::LoadInt(AliasClass::Volatile, VmContext::LIMIT), &[self.context])
    }

    fn emit_stack_check(&mut self) -> Val {
        let (top, limit) = (self.builder.op(Op::Stack, &[]), self.load_stack_limit());
        self.builder.op(Op::IBelow, &[top, limit])
    }

    /// Returns the OSR entry for `point`, if this unit is instrumented and `point` is a loop safepoint of its own
    /// function.
    fn find_osr_entry(&self, point: PointId) -> Option<(Entry, TierUpInstrumentation)> {
        let function = self.options.entry.function();
        let module = self.builder.module;
        let is_own_loop = module.points[point.index()] == PointKind::WarpPoll
            && module.functions[function.index()].resumes.binary_search_by_key(&point, |&(point, _)| point).is_ok();
        Some((Entry::Osr(function, point), self.options.counting.filter(|_| is_own_loop)?))
    }

    pub(super) fn legalize_frame_op(&mut self, op: Op, args: &[Val]) -> Option<Option<Val>> {
        Some(Some(match op {
            Op::Call(callee) => {
                let (in_registers, rest) = args.split_at(args.len().min(REGISTER_ARGUMENTS));
                for (index, &argument) in (0..).zip(rest) {
                    self.builder
                        .push(Op::Store(AliasClass::Scratch, self.tables.argument(index)), &[self.context, argument]);
                }
                let callee = Entry::Start(callee);
                let is_final = callee == self.options.entry && self.options.counting.is_none();
                self.builder.op(
                    if is_final { Op::CallSelf } else { Op::CallUnit(callee.unit(self.builder.module)) },
                    in_registers,
                )
            }
            Op::CountCall(point) => {
                self.increment_counter(Entry::Osr(self.options.entry.function(), point));
                return Some(None);
            }
            Op::Save(point) => {
                self.emit_save(point, args);
                return Some(None);
            }
            Op::RestoreValue(_, word) | Op::RestoreFloat(_, word) => {
                self.load_word(Op::LoadFloat, word_offset(word as usize))
            }
            Op::RestoreInt(_, word) => self.load_word(Op::LoadInt, word_offset(word as usize)),
            Op::ResumePoint => self.load_word(Op::LoadInt, 0),
            Op::StackLow => self.emit_stack_check(),
            Op::Poll(point) => self.emit_safepoint(point),
            Op::Probe(probe, value) => {
                let value = self.builder.int(value.into());
                return Some(
                    self.builder
                        .push(Op::Store(AliasClass::Volatile, self.tables.probe(probe)), &[self.context, value]),
                );
            }
            _ => return None,
        }))
    }

    fn emit_safepoint(&mut self, point: PointId) -> Val {
        let limit = self.load_stack_limit();
        let interrupted = self.builder.op_int(Op::ILess, limit, 0);
        let Some((entry, TierUpInstrumentation { tier })) = self.find_osr_entry(point) else { return interrupted };
        self.increment_counter(entry);
        let has_higher_tier = self.emit_tier_check(entry, tier);
        self.builder.op(Op::Or, &[interrupted, has_higher_tier])
    }

    fn emit_tier_check(&mut self, entry: Entry, tier: u8) -> Val {
        let installed_tier = self
            .builder
            .op(Op::LoadInt(AliasClass::Volatile, self.tables.tier(entry.unit(self.builder.module))), &[self.context]);
        let tier = self.builder.int(tier.into());
        self.builder.op(Op::ILess, &[tier, installed_tier])
    }

    /// Saves the frame, after the runtime has moved any callee's frame away. If the safepoint was taken only because a
    /// higher tier is ready, calls its OSR entry and returns the result.
    fn emit_save(&mut self, point: PointId, words: &[Val]) {
        if self.builder.module.points[point.index()] == PointKind::Call {
            self.builder.push(Helper::Save.op(), &[]);
        }
        let (frame, id) = (self.load_frame_pointer(), self.builder.int(point.0.into()));
        for (offset, &word) in (0..).step_by(8).zip([id].iter().chain(words)) {
            self.builder.push(Op::Store(AliasClass::Scratch, offset), &[frame, word]);
        }
        if let Some((entry, TierUpInstrumentation { tier })) = self.find_osr_entry(point) {
            let (has_higher_tier, must_yield) = (self.emit_tier_check(entry, tier), self.emit_stack_check());
            let may_continue = self.builder.op(Op::Not, &[must_yield]);
            let takes_osr_exit = self.builder.op(Op::And, &[has_higher_tier, may_continue]);
            let yields = self.builder.new_block(true);
            self.builder.guard(takes_osr_exit, yields);
            let signal = self.builder.op(Op::CallUnit(entry.unit(self.builder.module)), &[]);
            self.builder.end(TerminatorKind::Return, &[signal], []);
            self.builder.block = yields;
        }
    }
}
