//! Legalization: expands each of Scratch's operations into machine-level ones, as an inline fast path and a cold call
//! of a helper.
//!
//! The fast paths are defined only here, so every backend has all of them.

mod arithmetic;
mod compare;
mod frames;
mod integers;
mod lists;

use loopsignal_abi::{VmContext, VmOffsets};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rewrite::Replacements;
use loopsignal_mir::analysis::{AbstractValue, FunctionTypeInfo, ModuleTypeInfo, Summaries};
use loopsignal_mir::*;

use crate::cfg::canonicalize_cfg;
use crate::entry::{Entry, TierUpInstrumentation};

/// The inputs of [`legalize`] besides the function.
pub struct LegalizeOptions<'a> {
    /// The entry point that the unit implements.
    pub entry: Entry,
    /// The tier-up instrumentation, if any.
    pub counting: Option<TierUpInstrumentation>,
    /// The inferred types of the function's values.
    pub types: &'a FunctionTypeInfo,
    /// The inferred types of the variables and lists.
    pub module_types: &'a ModuleTypeInfo,
    /// The effect summaries of the module's functions.
    pub summaries: &'a Summaries,
}

struct Legalizer<'a> {
    builder: Builder<'a>,
    options: LegalizeOptions<'a>,
    tables: VmOffsets,
    context: Val,
    stage: Val,
    own: Val,
    deferred: arithmetic::DeferredChecks,
    new_strings: FxHashSet<Val>,
    appended_items: FxHashSet<(SlotId, Val)>,
    numeric_items: FxHashSet<Val>,
    /// The operand of each `to_float`.
    conversions: FxHashMap<Val, Val>,
    replacements: Replacements,
}

/// Lowers `function` to [`Level::Machine`]. It has one entry point, and its `leave` has no payload.
pub fn legalize(module: &Module, function: &mut Function, options: LegalizeOptions<'_>) {
    function.level = Level::Machine;
    let deferred = arithmetic::DeferredChecks::new(function);
    let returns_string = |inst: &&Inst| matches!(inst.op, Op::Runtime(import) if module.imports[import.index()].outcome == ResultRange::Known(AbstractValue::TEXT));
    let new_strings = function.insts().filter(returns_string).filter_map(|inst| inst.result).collect();
    let appended_items = lists::appended_items(function, &new_strings);
    let numeric_items = lists::find_numeric_items(&Builder::new(module, function), &options);
    let conversions = function.insts().filter(|inst| inst.op == Op::ToFloat);
    let conversions = conversions.filter_map(|inst| Some((inst.result?, inst.args[0]))).collect();
    let blocks: Vec<_> = function
        .blocks
        .iter_mut()
        .map(|block| (std::mem::take(&mut block.insts), std::mem::take(&mut block.end)))
        .collect();
    let mut builder = Builder::new(module, function);
    let context = builder.op(Op::Context, &[]);
    let [stage, own] =
        [VmContext::STAGE, VmContext::OWN].map(|offset| builder.op(Op::LoadInt(AliasClass::Fixed, offset), &[context]));
    let replacements = Replacements::default();
    let mut legalizer = Legalizer {
        builder,
        options,
        tables: module.vm_offsets(),
        context,
        stage,
        own,
        deferred,
        new_strings,
        appended_items,
        numeric_items,
        conversions,
        replacements,
    };
    legalizer.emit_prologue();
    for (block, (insts, mut end)) in (0..).map(BlockId).zip(blocks) {
        legalizer.builder.block = block;
        for inst in insts {
            legalizer.builder.origin = inst.origin;
            legalizer.legalize_inst(inst);
        }
        end.uses_mut().for_each(|value| *value = legalizer.emit_check(*value));
        let last = legalizer.builder.block;
        legalizer.builder[last].end = end;
    }
    legalizer.replacements.apply(&mut legalizer.builder);
    canonicalize_cfg(function);
}

impl Legalizer<'_> {
    fn legalize_inst(&mut self, mut inst: Inst) {
        let args = &inst.args[..];
        let legalized = match inst.op {
            _ if let Some((dividend, divisor)) = self.match_integer_quotient(&inst) => {
                Some(self.legalize_integer_quotient(args[0], dividend, divisor))
            }
            // A string that the runtime has just returned would always fail the deferred NaN check.
            Op::ToNumber if self.new_strings.contains(&args[0]) => {
                Some(self.emit_digit_cast(Helper::ToNumber, args[0]))
            }
            Op::ToNumber if self.numeric_items.contains(&args[0]) => Some(args[0]),
            Op::Truncate if let Some(int) = self.find_converted_integer(args[0]) => Some(int),
            _ if self.try_defer(&inst) => return,
            Op::Mod => Some(self.legalize_mod(&inst)),
            Op::Round => Some(self.legalize_round(args[0])),
            Op::RoundInt(above, below) => Some(self.legalize_round_int(args[0], above, below)),
            Op::LowBits => Some(self.legalize_low_bits(args[0])),
            Op::Numeric => Some(self.legalize_numeric(args[0])),
            Op::Less | Op::Equal | Op::FLess | Op::FEqual => Some(self.legalize_comparison(inst.op, args[0], args[1])),
            op if op.list().is_some() => self.legalize_list_op(&inst),
            op => {
                inst.args.iter_mut().for_each(|arg| *arg = self.emit_check(*arg));
                match self.legalize_simple_op(op, &inst.args) {
                    Some(legalized) => legalized,
                    None => return self.builder.append(inst),
                }
            }
        };
        if let (Some(result), Some(legalized)) = (inst.result, legalized) {
            self.replacements.insert(result, legalized);
        }
    }

    /// Legalizes `op` on checked `args`, and returns its result if it has one. Returns `None` if `op` is already legal.
    fn legalize_simple_op(&mut self, op: Op, args: &[Val]) -> Option<Option<Val>> {
        Some(match op {
            Op::Get(variable) | Op::Peek(variable) => {
                let (base, offset, id) = self.locate_slot(variable);
                self.builder
                    .push(Op::LoadFloat(AliasClass::Variable(id), offset), &[args.first().copied().unwrap_or(base)])
            }
            Op::Set(variable) => {
                let (base, offset, id) = self.locate_slot(variable);
                self.builder.push(Op::Store(AliasClass::Variable(id), offset), &[base, args[0]])
            }
            Op::ToBool => Some(self.legalize_to_bool(args[0])),
            Op::BoxBool => {
                let [if_true, if_false] =
                    [true, false].map(|boolean| self.builder.literal(scratch_value::Value::bool(boolean)));
                self.builder.push(Op::Select, &[args[0], if_true, if_false])
            }
            _ => return self.legalize_frame_op(op, args),
        })
    }

    /// Returns the base address, the offset and the alias class id of `slot`. Slots share an id only if they share an
    /// address.
    fn locate_slot(&self, slot: SlotId) -> (Val, i32, u32) {
        let Slot { on_stage, offset, .. } = self.builder.module.slots[slot.index()];
        (if on_stage { self.stage } else { self.own }, offset as i32, offset + u32::from(on_stage))
    }

    fn facts(&self, value: Val) -> AbstractValue {
        self.options.types.facts(&self.builder, value)
    }

    /// Emits `fast`, which may branch to the cold block that it receives, then `slow` in that block, and merges their
    /// results.
    fn emit_with_slow_path(
        &mut self,
        fast: impl FnOnce(&mut Self, BlockId) -> Option<Val>,
        slow: impl FnOnce(&mut Self) -> Option<Val>,
    ) -> Option<Val> {
        let cold = self.builder.new_block(true);
        let fast_result = fast(self, cold);
        let (merge_block, result) =
            self.builder.create_merge_block(fast_result.map(|fast_result| self.builder.type_of(fast_result)));
        self.builder.jump(merge_block, fast_result.as_slice());
        self.builder.block = cold;
        let slow_result = slow(self);
        self.builder.jump(merge_block, slow_result.as_slice());
        self.builder.block = merge_block;
        result
    }

    /// [`Legalizer::emit_with_slow_path`] for paths that have a result.
    fn emit_value_with_slow_path(
        &mut self,
        fast: impl FnOnce(&mut Self, BlockId) -> Val,
        slow: impl FnOnce(&mut Self) -> Val,
    ) -> Val {
        let result =
            self.emit_with_slow_path(|legalizer, cold| Some(fast(legalizer, cold)), |legalizer| Some(slow(legalizer)));
        result.expect("both paths return a value")
    }

    /// Calls `helper` from a cold block, with `args` recomputed with their casts.
    fn call_helper(&mut self, helper: Helper, args: &[Val]) -> Val {
        let args = self.emit_checked(args);
        self.builder.op(helper.op(), &args)
    }
}
