//! Comparisons.

use scratch_value::Value;

use super::Legalizer;
use loopsignal_mir::analysis::TypeSet;
use loopsignal_mir::*;

impl Legalizer<'_> {
    pub(super) fn legalize_numeric(&mut self, value: Val) -> Val {
        let raw = self.get_raw(value);
        let fast = |legalizer: &mut Self, cold| {
            legalizer.guard_numbers(raw, raw, cold);
            raw
        };
        // Flags are often one-digit strings, in projects that can observe the difference from a number.
        let may_be_digit = self.facts(value).high >= 1.0 && !self.is_deferred(value);
        let call = |legalizer: &mut Self| legalizer.call_helper(Helper::Numeric, &[value]);
        self.emit_value_with_slow_path(fast, |legalizer| {
            if may_be_digit { legalizer.emit_digit_cast(Helper::Numeric, value) } else { call(legalizer) }
        })
    }

    /// Casts the checked `value` inline if it is a one-digit string, and by calling `cast` otherwise.
    pub(super) fn emit_digit_cast(&mut self, cast: Helper, value: Val) -> Val {
        let digit = |legalizer: &mut Self, cold| {
            let bits = legalizer.builder.op(Op::Bits, &[value]);
            let digit =
                legalizer.builder.op_int(Op::ISub, bits, const { Value::inline(b"0").unwrap() }.to_bits() as i64);
            let is_digit = legalizer.builder.op_int(Op::IBelow, digit, 10);
            legalizer.builder.guard(is_digit, cold);
            legalizer.builder.op(Op::ToFloat, &[digit])
        };
        self.emit_value_with_slow_path(digit, |legalizer| legalizer.builder.op(cast.op(), &[value]))
    }

    /// Casts the checked `value` to a condition, inline if it is a boolean.
    pub(super) fn legalize_to_bool(&mut self, value: Val) -> Val {
        let call = |legalizer: &mut Self| legalizer.builder.op(Helper::ToBool.op(), &[value]);
        if !self.facts(value).may_be(TypeSet::BOOL) {
            return call(self);
        }
        let fast = |legalizer: &mut Self, cold| {
            let bits = legalizer.builder.op(Op::Bits, &[value]);
            let truth = legalizer.builder.op_int(Op::ISub, bits, Value::FALSE.to_bits() as i64);
            let is_boolean = legalizer.builder.op_int(Op::IBelow, truth, 2);
            legalizer.builder.guard(is_boolean, cold);
            legalizer.builder.op_int(Op::IEqual, truth, 1)
        };
        self.emit_value_with_slow_path(fast, call)
    }

    pub(super) fn legalize_comparison(&mut self, op: Op, lhs: Val, rhs: Val) -> Val {
        let machine_op = if matches!(op, Op::Less | Op::FLess) { Op::FLess } else { Op::FEqual };
        if op == machine_op && !self.is_deferred(lhs) && !self.is_deferred(rhs) {
            return self.builder.op(op, &[lhs, rhs]);
        }
        for (value, literal) in [(lhs, rhs), (rhs, lhs)] {
            if let (Op::Equal, Some(lowercase)) = (op, self.match_ascii_literal(literal)) {
                return self.emit_equals_ascii(value, literal, &lowercase);
            }
        }
        // A literal such as `0x80` compares as its number if the other operand is a number.
        let heap = &self.builder.module.heap;
        let [lhs_number, rhs_number] = [lhs, rhs].map(|operand| match self.builder.literal_of(operand) {
            Some(literal) => self.builder.float(heap.numeric(literal)),
            None => self.get_raw(operand),
        });
        let fast = |legalizer: &mut Self, cold| {
            legalizer.guard_numbers(lhs_number, rhs_number, cold);
            legalizer.builder.op(machine_op, &[lhs_number, rhs_number])
        };
        self.emit_value_with_slow_path(fast, |legalizer| {
            let exact = legalizer.emit_checked(&[lhs, rhs]);
            if op != machine_op && [lhs, rhs].iter().all(|&operand| legalizer.facts(operand).is_number_or_empty()) {
                return legalizer.compare_numbers_or_empty(machine_op, exact[0], exact[1]);
            }
            let helper = if machine_op == Op::FLess { Helper::Less } else { Helper::Equal };
            legalizer.builder.op(if op == machine_op { op } else { helper.op() }, &exact)
        })
    }

    /// Compares numbers and empty strings without a call. As strings, the empty string sorts before every number, and
    /// `NaN` after.
    fn compare_numbers_or_empty(&mut self, op: Op, lhs: Val, rhs: Val) -> Val {
        let ranks = [lhs, rhs].map(|operand| {
            let bits = self.builder.op(Op::Bits, &[operand]);
            let (is_empty, is_number) = (
                self.builder.op_int(Op::IEqual, bits, Value::EMPTY.to_bits() as i64),
                self.builder.op(Op::FOrdered, &[operand; 2]),
            );
            let [empty, number, nan] = [0, 1, 2].map(|rank| self.builder.int(rank));
            let other = self.builder.op(Op::Select, &[is_empty, empty, nan]);
            self.builder.op(Op::Select, &[is_number, number, other])
        });
        let (by_rank, by_value) = (
            self.builder.op(if op == Op::FLess { Op::ILess } else { Op::IEqual }, &ranks),
            self.builder.op(op, &[lhs, rhs]),
        );
        let ordered = self.builder.op(Op::FOrdered, &[lhs, rhs]);
        self.builder.op(Op::Select, &[ordered, by_value, by_rank])
    }

    /// Returns `value` in lower case if it is an ASCII string literal that no number can equal.
    fn match_ascii_literal(&self, value: Val) -> Option<String> {
        let heap = &self.builder.module.heap;
        let literal =
            self.builder.literal_of(value).filter(|&literal| literal.is_string() && heap.numeric(literal).is_nan())?;
        let lowercase = Some(heap.to_string(literal)).filter(|lowercase| lowercase.is_ascii())?.to_ascii_lowercase();
        (!["nan", "infinity", "-infinity"].contains(&lowercase.as_str())).then_some(lowercase)
    }

    /// Emits `value = literal`. A short string is always inline, so a comparison of bits that masks the case of the
    /// letters decides it.
    fn emit_equals_ascii(&mut self, value: Val, literal: Val, lowercase: &str) -> Val {
        let value = self.emit_check(value);
        let bits = self.builder.op(Op::Bits, &[value]);
        let inline = Value::inline(lowercase.as_bytes());
        let matches_inline = |legalizer: &mut Self| match inline {
            Some(lower) => {
                let case_bits = lowercase
                    .bytes()
                    .rev()
                    .fold(0, |mask, byte| mask << 8 | i64::from(byte.is_ascii_alphabetic()) << 5);
                let folded = legalizer.builder.op_int(Op::Or, bits, case_bits);
                let is_match = legalizer.builder.op_int(Op::IEqual, folded, lower.to_bits() as i64);
                let Ok(boolean) = lowercase.parse() else { return is_match };
                let is_boolean = legalizer.builder.op_int(Op::IEqual, bits, Value::bool(boolean).to_bits() as i64);
                legalizer.builder.op(Op::Or, &[is_match, is_boolean])
            }
            None => legalizer.builder.bool(false),
        };
        // The Kelvin sign is the only non-ASCII character whose lower case is ASCII.
        if (inline.is_some() && !lowercase.contains('k')) || !self.facts(value).may_be(TypeSet::TEXT) {
            return matches_inline(self);
        }
        let fast = |legalizer: &mut Self, cold| {
            let tag = legalizer.builder.op_int(Op::Shr, bits, Value::TAG_SHIFT.into());
            let is_heap_string = legalizer.builder.op_int(Op::IEqual, tag, Value::HEAP_STRING_TAG as i64);
            let inline_block = legalizer.builder.new_block(false);
            legalizer.builder.branch(is_heap_string, cold, inline_block);
            legalizer.builder.block = inline_block;
            matches_inline(legalizer)
        };
        self.emit_value_with_slow_path(fast, |legalizer| legalizer.builder.op(Helper::Equal.op(), &[value, literal]))
    }
}
