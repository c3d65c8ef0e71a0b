//! The semantics of the machine-level operations, shared by constant folding and the interpreter.

use super::op::Op;

/// Applies `op` to the bit patterns `lhs` and `rhs`. Returns `None` unless `op` is pure machine-level arithmetic that
/// is defined on them. A constant `op` inlines to that one operation.
#[inline(always)]
pub fn evaluate(op: Op, lhs: u64, rhs: u64) -> Option<u64> {
    let (lhs_float, rhs_float) = (f64::from_bits(lhs), f64::from_bits(rhs));
    Some(match op {
        Op::FAdd => (lhs_float + rhs_float).to_bits(),
        Op::FSub => (lhs_float - rhs_float).to_bits(),
        Op::FMul => (lhs_float * rhs_float).to_bits(),
        Op::FDiv => (lhs_float / rhs_float).to_bits(),
        Op::FFloor => lhs_float.floor().to_bits(),
        Op::FCeil => lhs_float.ceil().to_bits(),
        Op::FSqrt => lhs_float.sqrt().to_bits(),
        Op::FAbs => lhs_float.abs().to_bits(),
        Op::FLess => (lhs_float < rhs_float).into(),
        Op::FEqual => (lhs_float == rhs_float).into(),
        Op::FOrdered => (!lhs_float.is_nan() && !rhs_float.is_nan()).into(),
        Op::Truncate => lhs_float as i64 as u64,
        Op::ToFloat => (lhs as i64 as f64).to_bits(),
        Op::Bits => lhs,
        Op::IAdd => lhs.wrapping_add(rhs),
        Op::ISub => lhs.wrapping_sub(rhs),
        Op::IMul => lhs.wrapping_mul(rhs),
        Op::UDiv => lhs.checked_div(rhs)?,
        Op::URem => lhs.checked_rem(rhs)?,
        Op::IRem => (lhs as i64).checked_rem(rhs as i64)? as u64,
        Op::Shl => lhs.wrapping_shl(rhs as u32),
        Op::Shr => lhs.wrapping_shr(rhs as u32),
        Op::Sar => (lhs as i64).wrapping_shr(rhs as u32) as u64,
        Op::ILess => ((lhs as i64) < rhs as i64).into(),
        Op::IBelow => (lhs < rhs).into(),
        Op::IEqual => (lhs == rhs).into(),
        Op::And => lhs & rhs,
        Op::Or => lhs | rhs,
        Op::Xor => lhs ^ rhs,
        Op::Not => lhs ^ 1,
        _ => return None,
    })
}
