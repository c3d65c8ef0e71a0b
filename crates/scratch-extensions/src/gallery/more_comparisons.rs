//! TurboWarp's More Comparisons extension. Most of its blocks convert with JavaScript's `Number`, so NaN propagates.

use std::cmp::Ordering;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Boolean, Exact};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::{Heap, Value, math};

use super::math::is_between;
use crate::javascript::{is_loosely_equal, to_number};

scratch_blocks::blocks! {
    trait ComparisonBlocks for TurboWarp {
        nonameawacomparisons_booleanToInt(Pure, a: Boolean) -> u32: "{}";
        nonameawacomparisons_equal(Pure, a: Exact, b: Exact) -> bool: "{} == {}";
        nonameawacomparisons_equalNegative(Pure, a: Any, b: Any) -> bool: "{} =- {}";
        nonameawacomparisons_equalPlusMinus(Pure, a: Exact, b: Exact) -> bool: "{} =± {}";
        nonameawacomparisons_notEqual(Pure, a: Exact, b: Exact) -> bool: "{} ≠ {}";
        nonameawacomparisons_almostEqual2n(Pure, a: Any, b: Any) -> bool: "{} ≈ {}";
        nonameawacomparisons_almostEqual3n(Pure, a: Any, b: Any, c: Any) -> bool: "{} ≈ {} ± {}";
        nonameawacomparisons_xor(Pure, a: Boolean, b: Boolean) -> bool: "{} ^ {}";
        nonameawacomparisons_between(Pure, a: Any, b: Any, c: Any) -> bool: "{} < {} < {}";
        nonameawacomparisons_betweenEqual(Pure, a: Any, b: Any, c: Any) -> bool: "{} ≤ {} ≤ {}";
        nonameawacomparisons_vertical(Pure, a: Any, b: Any) -> bool: "{} ⊥ {}";
        nonameawacomparisons_segment_one(Pure, x1: Any, y1: Any, x2: Any, y2: Any, n: Any) -> bool:
            "⎵ ( {} , {} ) ( {} , {} ) = {}";
        nonameawacomparisons_segment_two(
            Pure, x11: Any, y11: Any, x12: Any, y12: Any, x21: Any, y21: Any, x22: Any, y22: Any
        ) -> bool: "⎵ ( {} , {} ) ( {} , {} ) = ⎵ ( {} , {} ) ( {} , {} )";
        nonameawacomparisons_segment(Pure, x1: Any, y1: Any, x2: Any, y2: Any) -> f64: "⎵ ( {} , {} ) ( {} , {} )";
        nonameawacomparisons_Squadrilateral_one(
            Pure, x1: Any, y1: Any, x2: Any, y2: Any, x3: Any, y3: Any, x4: Any, y4: Any, n: Any
        ) -> bool: "area of ( {} , {} ) ( {} , {} ) ( {} , {} ) ( {} , {} ) = {}";
        nonameawacomparisons_Squadrilateral(
            Pure, x1: Any, y1: Any, x2: Any, y2: Any, x3: Any, y3: Any, x4: Any, y4: Any
        ) -> f64: "area of ( {} , {} ) ( {} , {} ) ( {} , {} ) ( {} , {} )";
    }
    without functions {
        nonameawacomparisons_true() -> bool: "true" = Constant(Literal::Bool(true));
        nonameawacomparisons_false() -> bool: "false" = Constant(Literal::Bool(false));
        nonameawacomparisons_boolean(a: Boolean) -> bool: "{}" = Inline(Identity);
        nonameawacomparisons_equalOrGreater(a: Any, b: Any) -> bool: "{} ≥ {}" = Inline(GreaterOrEqual);
        nonameawacomparisons_equalOrLess(a: Any, b: Any) -> bool: "{} ≤ {}" = Inline(LessOrEqual);
    }
}

pub(crate) struct MoreComparisons;

pub(crate) fn create(_: &Program) -> MoreComparisons {
    MoreComparisons
}

impl Extension for MoreComparisons {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "nonameawacomparisons",
        name: "More Comparisons",
        path: "NOname-awa/more-comparisons.js",
        differences: "A string that is only a tab compares as in Scratch, not as 0.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

fn measure_segment(heap: &Heap, coordinates: [Value; 4]) -> f64 {
    let [x1, y1, x2, y2] = coordinates.map(|coordinate| to_number(heap, coordinate));
    ((x1 - x2) * (x1 - x2) + (y1 - y2) * (y1 - y2)).sqrt()
}

/// The shoelace formula.
fn measure_area(heap: &Heap, corners: [[Value; 2]; 4]) -> f64 {
    let corners = corners.map(|corner| corner.map(|coordinate| to_number(heap, coordinate)));
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    edges.fold(0.0, |area: f64, ([x1, y1], [x2, y2])| area + x1 * y2 - x2 * y1).abs() / 2.0
}

impl ComparisonBlocks<GlobalContext> for MoreComparisons {
    fn nonameawacomparisons_booleanToInt(_: &Heap, boolean: bool) -> u32 {
        boolean.into()
    }

    fn nonameawacomparisons_equal(heap: &Heap, left: Value, right: Value) -> bool {
        is_loosely_equal(heap, left, right)
    }

    fn nonameawacomparisons_equalNegative(heap: &Heap, left: Value, right: Value) -> bool {
        to_number(heap, left) == -to_number(heap, right)
    }

    fn nonameawacomparisons_equalPlusMinus(heap: &Heap, left: Value, right: Value) -> bool {
        Self::nonameawacomparisons_equalNegative(heap, left, right)
            || (!to_number(heap, left).is_nan() && is_loosely_equal(heap, left, right))
    }

    fn nonameawacomparisons_notEqual(heap: &Heap, left: Value, right: Value) -> bool {
        !is_loosely_equal(heap, left, right)
    }

    fn nonameawacomparisons_almostEqual2n(heap: &Heap, left: Value, right: Value) -> bool {
        math::round(to_number(heap, left)) == math::round(to_number(heap, right))
    }

    fn nonameawacomparisons_almostEqual3n(heap: &Heap, left: Value, right: Value, tolerance: Value) -> bool {
        (to_number(heap, left) - to_number(heap, right)).abs() <= to_number(heap, tolerance)
    }

    fn nonameawacomparisons_xor(_: &Heap, left: bool, right: bool) -> bool {
        left != right
    }

    fn nonameawacomparisons_between(heap: &Heap, low: Value, value: Value, high: Value) -> bool {
        is_between(heap, [low, value, high], Ordering::is_lt)
    }

    fn nonameawacomparisons_betweenEqual(heap: &Heap, low: Value, value: Value, high: Value) -> bool {
        is_between(heap, [low, value, high], Ordering::is_le)
    }

    fn nonameawacomparisons_vertical(heap: &Heap, left: Value, right: Value) -> bool {
        (to_number(heap, left) - (to_number(heap, right) - 90.0)) % 180.0 == 0.0
    }

    fn nonameawacomparisons_segment_one(
        heap: &Heap,
        x1: Value,
        y1: Value,
        x2: Value,
        y2: Value,
        length: Value,
    ) -> bool {
        math::round(measure_segment(heap, [x1, y1, x2, y2])) == to_number(heap, length)
    }

    fn nonameawacomparisons_segment_two(
        heap: &Heap,
        x1: Value,
        y1: Value,
        x2: Value,
        y2: Value,
        x3: Value,
        y3: Value,
        x4: Value,
        y4: Value,
    ) -> bool {
        math::round(measure_segment(heap, [x1, y1, x2, y2])) == math::round(measure_segment(heap, [x3, y3, x4, y4]))
    }

    fn nonameawacomparisons_segment(heap: &Heap, x1: Value, y1: Value, x2: Value, y2: Value) -> f64 {
        measure_segment(heap, [x1, y1, x2, y2])
    }

    fn nonameawacomparisons_Squadrilateral_one(
        heap: &Heap,
        x1: Value,
        y1: Value,
        x2: Value,
        y2: Value,
        x3: Value,
        y3: Value,
        x4: Value,
        y4: Value,
        area: Value,
    ) -> bool {
        math::round(measure_area(heap, [[x1, y1], [x2, y2], [x3, y3], [x4, y4]])) == to_number(heap, area)
    }

    fn nonameawacomparisons_Squadrilateral(
        heap: &Heap,
        x1: Value,
        y1: Value,
        x2: Value,
        y2: Value,
        x3: Value,
        y3: Value,
        x4: Value,
        y4: Value,
    ) -> f64 {
        measure_area(heap, [[x1, y1], [x2, y2], [x3, y3], [x4, y4]])
    }
}
