//! Lowers JavaScript's 32-bit operators.

use loopsignal_mir::{Op, Val};
use scratch_blocks::InlineOp;

use super::Lowerer;

impl Lowerer<'_> {
    pub fn lower_bitwise(&mut self, op: InlineOp, left: Val, right: Val) -> Val {
        let [bits, other_bits] = [left, right].map(|operand| {
            let bits = self.builder.op(Op::LowBits, &[operand]);
            self.emit_sign_extension(bits)
        });
        let emit_rotation = |this: &mut Self, first_shift: Op, second_shift: Op| {
            let width = this.builder.float(32.0);
            let complement = this.builder.op(Op::FSub, &[width, right]);
            let complement = this.builder.op(Op::LowBits, &[complement]);
            let halves =
                [this.emit_shift(first_shift, bits, other_bits), this.emit_shift(second_shift, bits, complement)];
            this.builder.op(Op::Or, &halves)
        };
        let widened = match op {
            InlineOp::BitAnd => return self.builder.op(Op::And, &[bits, other_bits]),
            InlineOp::BitOr => return self.builder.op(Op::Or, &[bits, other_bits]),
            InlineOp::BitXor => return self.builder.op(Op::Xor, &[bits, other_bits]),
            InlineOp::BitNot => return self.builder.op_int(Op::Xor, bits, -1),
            InlineOp::ShiftRight => return self.emit_shift(Op::Sar, bits, other_bits),
            InlineOp::ShiftRightUnsigned => return self.emit_shift(Op::Shr, bits, other_bits),
            InlineOp::RotateLeft => emit_rotation(self, Op::Shl, Op::Shr),
            InlineOp::RotateRight => emit_rotation(self, Op::Shr, Op::Shl),
            _ => self.emit_shift(Op::Shl, bits, other_bits),
        };
        self.emit_sign_extension(widened)
    }

    /// Sign-extends the low 32 bits of `value`.
    fn emit_sign_extension(&mut self, value: Val) -> Val {
        let shifted = self.builder.op_int(Op::Shl, value, 32);
        self.builder.op_int(Op::Sar, shifted, 32)
    }

    fn emit_shift(&mut self, shift: Op, value: Val, amount: Val) -> Val {
        let amount = self.builder.op_int(Op::And, amount, 31);
        let value = if shift == Op::Shr { self.builder.op_int(Op::And, value, u32::MAX.into()) } else { value };
        self.builder.op(shift, &[value, amount])
    }
}
