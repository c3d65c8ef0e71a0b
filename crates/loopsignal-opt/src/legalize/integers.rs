//! `mod`, rounding and bit conversions, whose fast paths need integers of bounded magnitude.

use super::Legalizer;
use super::arithmetic::EXACT_LIMIT;
use loopsignal_mir::analysis::TypeSet;
use loopsignal_mir::*;

const INT_LIMIT: f64 = (1u64 << 63) as f64;

impl Legalizer<'_> {
    /// Returns `value` raw, after branching to `cold` unless its magnitude is below `limit`.
    fn guard_magnitude(&mut self, limit: f64, value: Val, cold: BlockId) -> Val {
        let (raw, facts) = (self.get_raw(value), self.facts(value));
        if self.is_deferred(value) || facts.may_be(TypeSet::NAN) || facts.magnitude() >= limit {
            let magnitude = self.builder.op(Op::FAbs, &[raw]);
            let in_range = self.builder.op_float(Op::FLess, magnitude, limit);
            self.builder.guard(in_range, cold);
        }
        raw
    }

    /// Returns the `Int` that `value` was converted from, if the conversion is exact.
    pub(super) fn find_converted_integer(&self, value: Val) -> Option<Val> {
        self.conversions.get(&value).copied().filter(|_| self.facts(value).magnitude() < EXACT_LIMIT)
    }

    /// Returns `value` as an `Int`, after branching to `cold` unless it is an integer of magnitude below `limit`.
    fn guard_integer(&mut self, limit: f64, value: Val, cold: BlockId) -> Val {
        if let Some(int) = self.find_converted_integer(value) {
            return int;
        }
        let raw = self.guard_magnitude(limit, value, cold);
        let int = self.builder.op(Op::Truncate, &[raw]);
        if self.facts(value).may_be(TypeSet::FRACTION) {
            let round_trip = self.builder.op(Op::ToFloat, &[int]);
            let is_integral = self.builder.op(Op::FEqual, &[round_trip, raw]);
            self.builder.guard(is_integral, cold);
        }
        int
    }

    fn guard_above(&mut self, bound: i64, int: Val, cold: BlockId) {
        let bound = self.builder.int(bound);
        let is_above = self.builder.op(Op::ILess, &[bound, int]);
        self.builder.guard(is_above, cold);
    }

    pub(super) fn legalize_mod(&mut self, inst: &Inst) -> Val {
        let (value, divisor) = (inst.args[0], inst.args[1]);
        let signed_zero = inst.result.is_some_and(|result| self.may_be_observable_negative_zero(result));
        let fast = |legalizer: &mut Self, cold| {
            let [int, modulus] = [(INT_LIMIT, value), (EXACT_LIMIT, divisor)]
                .map(|(limit, operand)| legalizer.guard_integer(limit, operand, cold));
            if legalizer.facts(divisor).low < 1.0 {
                legalizer.guard_above(0, modulus, cold);
            }
            if signed_zero {
                let raw = legalizer.get_raw(value);
                let bits = legalizer.builder.op(Op::Bits, &[raw]);
                legalizer.guard_above(-1, bits, cold);
            }
            let remainder = if signed_zero || legalizer.facts(value).low >= 0.0 {
                legalizer.builder.op(Op::URem, &[int, modulus])
            } else {
                let truncated = legalizer.builder.op(Op::IRem, &[int, modulus]);
                let sign = legalizer.builder.op_int(Op::Sar, truncated, 63);
                let correction = legalizer.builder.op(Op::And, &[sign, modulus]);
                legalizer.builder.op(Op::IAdd, &[truncated, correction])
            };
            legalizer.builder.op(Op::ToFloat, &[remainder])
        };
        self.emit_value_with_slow_path(fast, |legalizer| legalizer.call_helper(Helper::Mod, &[value, divisor]))
    }

    /// Returns the dividend and the divisor if `inst` floors an integer divided by an integer constant other than a
    /// power of two.
    pub(super) fn match_integer_quotient(&self, inst: &Inst) -> Option<(Val, f64)> {
        let &[dividend, divisor] = self.deferred.divisions.get(inst.args.first().filter(|_| inst.op == Op::FFloor)?)?;
        let is_suitable = |number: &f64| (1.0..EXACT_LIMIT).contains(number) && number.fract() == 0.0;
        let number = self
            .builder
            .number_of(divisor)
            .filter(is_suitable)
            .filter(|_| self.match_power_of_two(divisor).is_none())?;
        let is_integral =
            !self.facts(dividend).may_be(TypeSet::FRACTION) && !self.may_be_observable_negative_zero(inst.result?);
        is_integral.then_some((dividend, number))
    }

    /// Multiplies by the reciprocal. Adding 0.5 keeps the product further from any integer than the rounding error.
    pub(super) fn legalize_integer_quotient(&mut self, quotient: Val, dividend: Val, divisor: f64) -> Val {
        let fast = |legalizer: &mut Self, cold| {
            let raw = legalizer.guard_magnitude(EXACT_LIMIT / 16.0, dividend, cold);
            let middle = legalizer.builder.op_float(Op::FAdd, raw, 0.5);
            let product = legalizer.builder.op_float(Op::FMul, middle, 1.0 / divisor);
            legalizer.builder.op(Op::FFloor, &[product])
        };
        self.emit_value_with_slow_path(fast, |legalizer| {
            let exact = legalizer.emit_checked(&[quotient]);
            legalizer.builder.op(Op::FFloor, &exact)
        })
    }

    /// Expands [`Op::RoundInt`] to a range check, with the conversion in a cold block.
    pub(super) fn legalize_round_int(&mut self, int: Val, above: bool, below: bool) -> Val {
        let limit = EXACT_LIMIT as i64;
        let fast = |legalizer: &mut Self, cold| {
            if above && below {
                let biased = legalizer.builder.op_int(Op::IAdd, int, limit);
                let in_range = legalizer.builder.op_int(Op::IBelow, biased, 2 * limit);
                legalizer.builder.guard(in_range, cold);
            } else if above {
                let in_range = legalizer.builder.op_int(Op::ILess, int, limit);
                legalizer.builder.guard(in_range, cold);
            } else {
                legalizer.guard_above(-limit, int, cold);
            }
            int
        };
        self.emit_value_with_slow_path(fast, |legalizer| {
            let rounded = legalizer.builder.op(Op::ToFloat, &[int]);
            legalizer.builder.op(Op::Truncate, &[rounded])
        })
    }

    pub(super) fn legalize_low_bits(&mut self, value: Val) -> Val {
        self.emit_value_with_slow_path(
            |legalizer, cold| {
                let raw = legalizer.guard_magnitude(INT_LIMIT, value, cold);
                legalizer.builder.op(Op::Truncate, &[raw])
            },
            |legalizer| legalizer.call_helper(Helper::LowBits, &[value]),
        )
    }

    /// Emits the algorithm of [`scratch_value::math::round`].
    pub(super) fn legalize_round(&mut self, value: Val) -> Val {
        let value = self.emit_check(value);
        let up = self.builder.op(Op::FCeil, &[value]);
        let [middle, down] = [0.5, 1.0].map(|less| self.builder.op_float(Op::FSub, up, less));
        let below = self.builder.op(Op::FLess, &[value, middle]);
        self.builder.op(Op::Select, &[below, down, up])
    }
}
