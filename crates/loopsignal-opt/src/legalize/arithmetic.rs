//! Arithmetic with one deferred type check for a whole expression.
//!
//! Every value that needs a cast is a NaN, and NaN propagates. So an expression is first computed *raw*, without casts.
//! If the result is not NaN, no cast would have changed it. Otherwise a cold block recomputes it with the casts.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Legalizer;
use loopsignal_mir::analysis::LoopTree;
use loopsignal_mir::*;

/// The most operations under one check, which bounds the size of a cold block.
const MAX_DEFERRED_OPS: u32 = 32;
pub(super) const EXACT_LIMIT: f64 = (1u64 << 53) as f64;

/// A value that has been computed raw and not yet checked.
#[derive(Clone)]
struct Raw {
    value: Val,
    op: Op,
    args: Operands,
    op_count: u32,
}

pub(super) struct DeferredChecks {
    raw: FxHashMap<Val, Raw>,
    uses: SecondaryMap<Val, u32>,
    /// The operands of each quotient.
    pub divisions: FxHashMap<Val, [Val; 2]>,
    /// Whether each value must be checked at its definition, because another block needs it checked.
    escapes_block: Vec<bool>,
}

fn propagates_nan(op: Op) -> bool {
    matches!(
        op,
        Op::ToNumber | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FFloor | Op::FCeil | Op::FSqrt | Op::FAbs
    )
}

impl DeferredChecks {
    pub fn new(function: &Function) -> Self {
        let mut defining_blocks = vec![None; function.value_count()];
        let (mut used_elsewhere, mut needs_check) =
            (vec![false; defining_blocks.len()], vec![false; defining_blocks.len()]);
        let loops = LoopTree::new(function);
        for block in function.block_ids() {
            // A value that was hoisted out of a loop is checked outside it too.
            let enters_loop = function[block].successors().any(|to| {
                to > block && matches!(function[to].role, Role::Begin(label) if !loops.latches(label).is_empty())
            });
            for value in function[block].definitions() {
                (defining_blocks[value.index()], needs_check[value.index()]) = (Some(block), enters_loop);
            }
            function[block]
                .uses()
                .for_each(|value| used_elsewhere[value.index()] |= defining_blocks[value.index()] != Some(block));
            let checked_users = function[block]
                .insts
                .iter()
                .filter(|inst| !propagates_nan(inst.op) && !matches!(inst.op, Op::FLess | Op::FEqual | Op::Less));
            checked_users
                .flat_map(|inst| inst.args.iter().copied())
                .chain(function[block].end.uses())
                .for_each(|value| needs_check[value.index()] = true);
        }
        let escapes_block =
            used_elsewhere.into_iter().zip(needs_check).map(|(elsewhere, exact)| elsewhere && exact).collect();
        let divisions = function.insts().filter(|inst| inst.op == Op::FDiv);
        let divisions = divisions.filter_map(|inst| Some((inst.result?, [inst.args[0], inst.args[1]]))).collect();
        Self { raw: FxHashMap::default(), uses: function.use_counts(), divisions, escapes_block }
    }
}

impl Legalizer<'_> {
    pub(super) fn is_deferred(&self, value: Val) -> bool {
        self.deferred.raw.contains_key(&value)
    }

    /// Returns a value that equals `value` if that is a number other than NaN, and is a NaN otherwise.
    pub(super) fn get_raw(&self, value: Val) -> Val {
        self.deferred.raw.get(&value).map_or(value, |raw| raw.value)
    }

    /// Emits `inst` raw if it propagates NaN, and returns whether it did.
    pub(super) fn try_defer(&mut self, inst: &Inst) -> bool {
        let Some(result) = inst.result else { return false };
        let is_simple_mod = || inst.op == Op::Mod && self.match_power_of_two(inst.args[1]).is_some();
        if !propagates_nan(inst.op) && !is_simple_mod() {
            return false;
        }
        let op_count: u32 = inst.args.iter().filter_map(|arg| self.deferred.raw.get(arg)).map(|raw| raw.op_count).sum();
        let operands: Operands = inst.args.iter().map(|&arg| self.get_raw(arg)).collect();
        let value =
            if inst.op == Op::ToNumber { operands[0] } else { self.emit_arithmetic(inst.op, &operands, result) };
        if op_count == 0 && inst.op != Op::ToNumber {
            self.replacements.insert(result, value);
            return true;
        }
        self.deferred.raw.insert(result, Raw { value, op: inst.op, args: inst.args.clone(), op_count: op_count + 1 });
        let shared = self.deferred.uses[result] > 1 && op_count > 3;
        if shared || op_count >= MAX_DEFERRED_OPS || self.deferred.escapes_block[result.index()] {
            self.emit_check(result);
        }
        true
    }

    pub(super) fn may_be_observable_negative_zero(&self, value: Val) -> bool {
        self.facts(value).may_be_observable_negative_zero(self.options.types.demand(value))
    }

    pub(super) fn match_power_of_two(&self, value: Val) -> Option<f64> {
        self.builder
            .number_of(value)
            .filter(|&number| (1.0..EXACT_LIMIT).contains(&number) && number.to_bits() << 12 == 0)
    }

    /// Emits `op` on `args`. Division by a power of two is exactly multiplication by its reciprocal.
    fn emit_arithmetic(&mut self, op: Op, args: &[Val], result: Val) -> Val {
        match (op, args.get(1).and_then(|&divisor| self.match_power_of_two(divisor))) {
            (Op::FDiv, Some(power)) => self.builder.op_float(Op::FMul, args[0], 1.0 / power),
            (Op::Mod, Some(power)) => {
                let quotient = self.builder.op_float(Op::FMul, args[0], 1.0 / power);
                let floored = self.builder.op(Op::FFloor, &[quotient]);
                let multiple = self.builder.op_float(Op::FMul, floored, power);
                let remainder = self.builder.op(Op::FSub, &[args[0], multiple]);
                if !self.may_be_observable_negative_zero(result) {
                    return remainder;
                }
                // A zero remainder takes the dividend's sign, without a branch: -(-remainder - 0 * dividend).
                let (negated, zero) =
                    (self.builder.op_float(Op::FMul, remainder, -1.0), self.builder.op_float(Op::FMul, args[0], 0.0));
                let signed = self.builder.op(Op::FSub, &[negated, zero]);
                self.builder.op_float(Op::FMul, signed, -1.0)
            }
            _ => self.builder.op(op, args),
        }
    }

    /// Emits the deferred check of `value`, if it has one, and returns `value`.
    pub(super) fn emit_check(&mut self, value: Val) -> Val {
        if let Some(Raw { value: raw, op, args, .. }) = self.deferred.raw.get(&value) {
            let raw = *raw;
            let casts_to_zero =
                *op == Op::ToNumber && !self.is_deferred(args[0]) && self.facts(args[0]).is_number_or_empty();
            let exact = self.emit_value_with_slow_path(
                |legalizer, cold| {
                    legalizer.guard_numbers(raw, raw, cold);
                    raw
                },
                |legalizer| {
                    if casts_to_zero { legalizer.builder.float(0.0) } else { legalizer.emit_checked(&[value])[0] }
                },
            );
            self.deferred.raw.remove(&value);
            self.replacements.insert(value, exact);
        }
        value
    }

    pub(super) fn guard_numbers(&mut self, lhs: Val, rhs: Val, cold: BlockId) {
        let ordered = self.builder.op(Op::FOrdered, &[lhs, rhs]);
        self.builder.guard(ordered, cold);
    }

    /// Recomputes `values` with all their casts, for use in the current cold block only.
    pub(super) fn emit_checked(&mut self, values: &[Val]) -> Operands {
        let mut emitted = FxHashMap::default();
        values.iter().map(|&value| self.emit_checked_value(value, &mut emitted)).collect()
    }

    fn emit_checked_value(&mut self, value: Val, emitted: &mut FxHashMap<Val, Val>) -> Val {
        let Some(Raw { op, args, .. }) = self.deferred.raw.get(&value).cloned() else { return value };
        if let Some(&known) = emitted.get(&value) {
            return known;
        }
        let operands: Operands = args.iter().map(|&arg| self.emit_checked_value(arg, emitted)).collect();
        let result = match op {
            Op::ToNumber if self.facts(args[0]).is_number_or_empty() => {
                let (ordered, zero) = (self.builder.op(Op::FOrdered, &[operands[0]; 2]), self.builder.float(0.0));
                self.builder.op(Op::Select, &[ordered, operands[0], zero])
            }
            Op::ToNumber => self.builder.op(Helper::ToNumber.op(), &operands),
            _ => self.emit_arithmetic(op, &operands, value),
        };
        emitted.insert(value, result);
        result
    }
}
