//! TurboWarp's Math extension.

use std::cmp::Ordering;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Boolean, Exact, Number};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::{Heap, Value, math};

use crate::javascript;

scratch_blocks::menu! {
    /// A trigonometric function, in radians.
    enum Trigonometry (ignores_case: true) {
        Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan",
    }
}

scratch_blocks::blocks! {
    trait MathBlocks for TurboWarp {
        truefantommath_exponent_block(Pure, A: Number, B: Number) -> f64: "{} ^ {}";
        truefantommath_root_block(Pure, A: Number, B: Number) -> f64: "{} √ {}";
        truefantommath_negative_block(Pure, A: Number) -> f64: "- {}";
        truefantommath_not_equal_block(Pure, A: Any, B: Any) -> bool: "{} ≠ {}";
        truefantommath_exactly_equal_block(Pure, A: Any, B: Any) -> bool: "{} ≡ {}";
        truefantommath_not_exactly_equal_block(Pure, A: Any, B: Any) -> bool: "{} ≢ {}";
        truefantommath_almost_equal_block(Pure, A: Any, B: Any) -> bool: "{} ≈ {}";
        truefantommath_not_almost_equal_block(Pure, A: Any, B: Any) -> bool: "{} ≉ {}";
        truefantommath_between_or_equal(Pure, A: Any, B: Any, C: Any) -> bool: "{} ≤ {} ≤ {}";
        truefantommath_between(Pure, A: Any, B: Any, C: Any) -> bool: "{} < {} < {}";
        truefantommath_nand_block(Pure, A: Boolean, B: Boolean) -> bool: "{} nand {}";
        truefantommath_nor_block(Pure, A: Boolean, B: Boolean) -> bool: "{} nor {}";
        truefantommath_xor_block(Pure, A: Boolean, B: Boolean) -> bool: "{} xor {}";
        truefantommath_xnor_block(Pure, A: Boolean, B: Boolean) -> bool: "{} xnor {}";
        truefantommath_exactly_cont_block(Pure, A: Any, B: Any) -> bool: "{} exactly contains {} ?";
        truefantommath_sign_of(Pure, A: Number) -> f64: "sign of {}";
        truefantommath_clamp_block(Pure, A: Exact, B: Exact, C: Exact) -> Value: "clamp {} between {} and {}";
        truefantommath_scale_block(Pure, A: Number, m1: Number, M1: Number, m2: Number, M2: Number) -> f64:
            "map {} from range {} - {} to range {} - {}";
        truefantommath_trunc2_block(Pure, A: Number, B: Number) -> f64: "trunc of {} with {} digits after dot";
        truefantommath_trunc_block(Pure, A: Number) -> f64: "trunc of {}";
        truefantommath_is_multiple_of_block(Pure, A: Number, B: Number) -> bool: "{} is multiple of {} ?";
        truefantommath_log_with_base_block(Pure, A: Number, B: Number) -> f64: "log of {} with base {}";
        truefantommath_true_math_op(Pure, OPERATOR: Trigonometry, NUM: Number) -> f64: "true {} {}";
        truefantommath_is_safe_number_block(Pure, A: Number) -> bool: "is safe number {} ?";
        truefantommath_is_number_block(Pure, A: Any) -> bool: "is number {} ?";
        truefantommath_is_int_block(Pure, A: Any) -> bool: "is int {} ?";
        truefantommath_is_float_block(Pure, A: Any) -> bool: "is float {} ?";
    }
    without functions {
        truefantommath_more_or_equal_block(A: Any, B: Any) -> bool: "{} ≥ {}" = Inline(GreaterOrEqual);
        truefantommath_less_or_equal_block(A: Any, B: Any) -> bool: "{} ≤ {}" = Inline(LessOrEqual);
        truefantommath_pi_block() -> f64: "𝜋" = Constant(Literal::Number(std::f64::consts::PI));
        truefantommath_e_block() -> f64: "𝘦" = Constant(Literal::Number(std::f64::consts::E));
        truefantommath_infinity_block() -> f64: "∞" = Constant(Literal::Number(f64::INFINITY));
    }
}

pub(crate) struct Math;

pub(crate) fn create(_: &Program) -> Math {
    Math
}

impl Extension for Math {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "truefantommath",
        name: "Math",
        path: "true-fantom/math.js",
        differences: "A string that is only a tab compares as in Scratch, not as 0.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Returns whether the `values` are in order, where `is_ordered` judges the comparison of each with the next.
pub(super) fn is_between(heap: &Heap, [low, value, high]: [Value; 3], is_ordered: fn(Ordering) -> bool) -> bool {
    is_ordered(heap.compare(low, value)) && is_ordered(heap.compare(value, high))
}

/// Returns `left - right` if both are numeric, with 0 for equal infinities.
fn subtract_numeric(heap: &Heap, left: Value, right: Value) -> Option<f64> {
    let (left, right) = (heap.numeric(left), heap.numeric(right));
    left.partial_cmp(&right).map(|order| if order.is_eq() { 0.0 } else { left - right })
}

impl MathBlocks<GlobalContext> for Math {
    fn truefantommath_exponent_block(_: &Heap, base: f64, exponent: f64) -> f64 {
        math::pow(base, exponent)
    }

    fn truefantommath_root_block(_: &Heap, degree: f64, radicand: f64) -> f64 {
        math::pow(radicand, 1.0 / degree)
    }

    fn truefantommath_negative_block(_: &Heap, number: f64) -> f64 {
        0.0 - number
    }

    fn truefantommath_not_equal_block(heap: &Heap, left: Value, right: Value) -> bool {
        !heap.equals(left, right)
    }

    fn truefantommath_exactly_equal_block(heap: &Heap, left: Value, right: Value) -> bool {
        subtract_numeric(heap, left, right)
            .map_or_else(|| heap.text(left).units().same(heap.text(right).units()), |difference| difference == 0.0)
    }

    fn truefantommath_not_exactly_equal_block(heap: &Heap, left: Value, right: Value) -> bool {
        !Self::truefantommath_exactly_equal_block(heap, left, right)
    }

    fn truefantommath_almost_equal_block(heap: &Heap, left: Value, right: Value) -> bool {
        subtract_numeric(heap, left, right)
            .map_or_else(|| heap.equals(left, right), |difference| difference.abs() <= 0.5)
    }

    fn truefantommath_not_almost_equal_block(heap: &Heap, left: Value, right: Value) -> bool {
        !Self::truefantommath_almost_equal_block(heap, left, right)
    }

    fn truefantommath_between_or_equal(heap: &Heap, low: Value, value: Value, high: Value) -> bool {
        is_between(heap, [low, value, high], Ordering::is_le)
    }

    fn truefantommath_between(heap: &Heap, low: Value, value: Value, high: Value) -> bool {
        is_between(heap, [low, value, high], Ordering::is_lt)
    }

    fn truefantommath_nand_block(_: &Heap, left: bool, right: bool) -> bool {
        !(left && right)
    }

    fn truefantommath_nor_block(_: &Heap, left: bool, right: bool) -> bool {
        !(left || right)
    }

    fn truefantommath_xor_block(_: &Heap, left: bool, right: bool) -> bool {
        left != right
    }

    fn truefantommath_xnor_block(_: &Heap, left: bool, right: bool) -> bool {
        left == right
    }

    fn truefantommath_exactly_cont_block(heap: &Heap, string: Value, substring: Value) -> bool {
        javascript::includes(heap, string, substring)
    }

    fn truefantommath_sign_of(_: &Heap, number: f64) -> f64 {
        if number == 0.0 { number } else { number.signum() }
    }

    fn truefantommath_clamp_block(heap: &Heap, value: Value, low: Value, high: Value) -> Value {
        match heap.compare(value, low) {
            Ordering::Less => low,
            _ if heap.compare(value, high).is_gt() => high,
            _ => value,
        }
    }

    fn truefantommath_scale_block(
        _: &Heap,
        number: f64,
        from_low: f64,
        from_high: f64,
        to_low: f64,
        to_high: f64,
    ) -> f64 {
        (number - from_low) * (to_high - to_low) / (from_high - from_low) + to_low
    }

    fn truefantommath_trunc2_block(_: &Heap, number: f64, digit_count: f64) -> f64 {
        let scale = math::pow(10.0, digit_count.floor().max(0.0));
        if scale.is_finite() { (number * scale).trunc() / scale } else { number }
    }

    fn truefantommath_trunc_block(_: &Heap, number: f64) -> f64 {
        number.trunc()
    }

    fn truefantommath_is_multiple_of_block(_: &Heap, number: f64, divisor: f64) -> bool {
        number % divisor == 0.0
    }

    fn truefantommath_log_with_base_block(_: &Heap, number: f64, base: f64) -> f64 {
        number.ln() / base.ln()
    }

    fn truefantommath_true_math_op(_: &Heap, function: Option<Trigonometry>, number: f64) -> f64 {
        function.map_or(0.0, |function| match function {
            Trigonometry::Sin => number.sin(),
            Trigonometry::Cos => number.cos(),
            Trigonometry::Tan => number.tan(),
            Trigonometry::Asin => number.asin(),
            Trigonometry::Acos => number.acos(),
            Trigonometry::Atan => number.atan(),
        })
    }

    fn truefantommath_is_safe_number_block(_: &Heap, number: f64) -> bool {
        math::is_whole(number) && number.abs() < (1_u64 << f64::MANTISSA_DIGITS) as f64
    }

    fn truefantommath_is_number_block(heap: &Heap, value: Value) -> bool {
        !javascript::to_number(heap, value).is_nan()
    }

    fn truefantommath_is_int_block(heap: &Heap, value: Value) -> bool {
        math::is_whole(javascript::to_number(heap, value))
    }

    fn truefantommath_is_float_block(heap: &Heap, value: Value) -> bool {
        let number = javascript::to_number(heap, value);
        !number.is_nan() && !math::is_whole(number)
    }
}
