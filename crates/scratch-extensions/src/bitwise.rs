//! TurboWarp's Bitwise extension.

use std::iter::successors;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Number};
use scratch_blocks::results::StringValue;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, StringContext};
use scratch_value::{Heap, Units, Value};

scratch_blocks::blocks! {
    trait BitwiseBlocks for TurboWarp {
        Bitwise_isNumberBits(Pure, CENTRAL: Any) -> bool: "is number bits {} ?";
        Bitwise_toNumberBits(Allocating, CENTRAL: Number) -> StringValue: "{} to number bits";
        Bitwise_ofNumberBits(Pure, CENTRAL: Any) -> f64: "{} of number bits";
    }
    without functions {
        Bitwise_bitwiseRightShift(LEFT: Number, RIGHT: Number) -> f64: "{} >> {}" = Inline(ShiftRight);
        Bitwise_bitwiseLeftShift(LEFT: Number, RIGHT: Number) -> f64: "{} << {}" = Inline(ShiftLeft);
        Bitwise_bitwiseLogicalRightShift(LEFT: Number, RIGHT: Number) -> f64: "{} >>> {}" = Inline(ShiftRightUnsigned);
        Bitwise_bitwiseCircularRightShift(LEFT: Number, RIGHT: Number) -> f64: "{} ↻ {}" = Inline(RotateRight);
        Bitwise_bitwiseCircularLeftShift(LEFT: Number, RIGHT: Number) -> f64: "{} ↺ {}" = Inline(RotateLeft);
        Bitwise_bitwiseAnd(LEFT: Number, RIGHT: Number) -> f64: "{} and {}" = Inline(BitAnd);
        Bitwise_bitwiseOr(LEFT: Number, RIGHT: Number) -> f64: "{} or {}" = Inline(BitOr);
        Bitwise_bitwiseXor(LEFT: Number, RIGHT: Number) -> f64: "{} xor {}" = Inline(BitXor);
        Bitwise_bitwiseNot(CENTRAL: Number) -> f64: "not {}" = Inline(BitNot);
    }
}

pub(crate) struct Bitwise;

impl Extension for Bitwise {
    const INFO: ExtensionInfo = ExtensionInfo { id: "Bitwise", name: "Bitwise", path: "bitwise.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl BitwiseBlocks<GlobalContext> for Bitwise {
    fn Bitwise_isNumberBits(heap: &Heap, bits: Value) -> bool {
        parse_binary(&heap.to_string(bits)).is_some()
    }

    fn Bitwise_toNumberBits(context: &mut StringContext, number: f64) -> StringValue {
        let string = if number.is_finite() { format_binary(number) } else { context.heap().to_string(number.into()) };
        context.alloc_str(&string)
    }

    fn Bitwise_ofNumberBits(heap: &Heap, bits: Value) -> f64 {
        parse_binary(&heap.to_string(bits)).unwrap_or(0.0)
    }
}

fn parse_binary(string: &str) -> Option<f64> {
    let (sign, digits) = string.strip_prefix('-').map_or((1.0, string), |digits| (-1.0, digits));
    let magnitude = scratch_value::parse_number(Units::Latin1(format!("0b{digits}").as_bytes()));
    (digits.bytes().all(|digit| matches!(digit, b'0' | b'1')) && !magnitude.is_nan()).then_some(sign * magnitude + 0.0)
}

/// Formats a finite `number` in binary, which is always exact.
fn format_binary(number: f64) -> String {
    let to_digit = |is_set: bool| if is_set { '1' } else { '0' };
    let halves =
        successors(Some(number.abs().floor()), |integer| Some((integer / 2.0).floor()).filter(|&half| half > 0.0));
    let mut reversed_integer: Vec<_> = halves.map(|integer| to_digit(integer % 2.0 == 1.0)).collect();
    reversed_integer.extend((number < 0.0).then_some('-'));
    let doubles = successors(Some(number.abs().fract()), |fraction| Some((fraction * 2.0).fract()));
    let fraction: String =
        doubles.take_while(|&fraction| fraction > 0.0).map(|fraction| to_digit(fraction >= 0.5)).collect();
    reversed_integer.into_iter().rev().chain((!fraction.is_empty()).then_some('.')).chain(fraction.chars()).collect()
}
