//! The computing blocks of TurboWarp's Utilities extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Boolean, Exact, Number};
use scratch_blocks::results::{Deferred, StringValue};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, StringContext};
use scratch_value::{Heap, Value, math};

use crate::text::{build_bounded_string, build_string};

scratch_blocks::blocks! {
    trait UtilityBlocks for TurboWarp {
        utilities_isExactly(Pure, A: Exact, B: Exact) -> bool: "is {} exactly {} ?";
        utilities_exponent(Pure, A: Number, B: Number) -> f64: "{} ^ {}";
        utilities_letters(Allocating, START: Number, END: Number, STRING: Any) -> StringValue: "letters {} to {} of {}";
        utilities_clamp(Pure, INPUT: Number, MIN: Number, MAX: Number) -> f64: "clamp {} between {} and {}";
        utilities_currentMillisecond(Global) -> u32: "current millisecond";
        utilities_fetchFrom(Global, URL: Any) -> Deferred: "get content from {}" + UNAVAILABLE;
        utilities_parseJSON(Allocating, PATH: Any, JSON_STRING: Any) -> StringValue: "{} of {}";
        utilities_regexReplace(Allocating, STRING: Any, REGEX: Any, NEWSTRING: Any) -> StringValue:
            "replace {} using the rule {} with {}" + INTERRUPTIBLE;
    }
    without functions {
        utilities_isLessOrEqual(A: Any, B: Any) -> bool: "{} <= {}" = Inline(LessOrEqual);
        utilities_isMoreOrEqual(A: Any, B: Any) -> bool: "{} >= {}" = Inline(GreaterOrEqual);
        utilities_trueBlock() -> bool: "true" = Constant(Literal::Bool(true));
        utilities_falseBlock() -> bool: "false" = Constant(Literal::Bool(false));
        utilities_pi() -> f64: "pi" = Constant(Literal::Number(std::f64::consts::PI));
        utilities_ternaryOperator(A: Exact, B: Any, C: Any) -> Value: "if {} then {} else {}" = Inline(Ternary);
        utilities_newline() -> StringValue: "newline character" = Constant(Literal::String("\n"));
        utilities_stringToBoolean(STRING: Boolean) -> bool: "{}" = Inline(Identity);
    }
}

pub(crate) struct Utilities;

impl Extension for Utilities {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "utilities",
        name: "Utilities",
        path: "utilities.js",
        differences: "Only `data:` URLs can be requested.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl UtilityBlocks<GlobalContext> for Utilities {
    fn utilities_fetchFrom(context: &mut GlobalContext, url: Value) -> Deferred {
        crate::gallery::fetch_text(context, url)
    }

    fn utilities_isExactly(heap: &Heap, left: Value, right: Value) -> bool {
        heap.identical(left, right)
    }

    fn utilities_exponent(_: &Heap, base: f64, exponent: f64) -> f64 {
        math::pow(base, exponent)
    }

    fn utilities_letters(context: &mut StringContext, start: f64, end: f64, string: Value) -> StringValue {
        build_string(context, [string], |[string]| scratch_strings::slice_code_units(string, start, end))
    }

    fn utilities_clamp(_: &Heap, number: f64, low: f64, high: f64) -> f64 {
        number.clamp(low.min(high), low.max(high))
    }

    fn utilities_currentMillisecond(context: &mut GlobalContext) -> u32 {
        context.read_calendar().0.rem_euclid(1000) as u32
    }

    fn utilities_parseJSON(context: &mut StringContext, path: Value, json: Value) -> StringValue {
        build_string(context, [path, json], |[path, json]| scratch_strings::json_path(path, json))
    }

    fn utilities_regexReplace(
        context: &mut StringContext,
        string: Value,
        regex: Value,
        replacement: Value,
    ) -> StringValue {
        build_bounded_string(
            context,
            [string, regex, replacement],
            |patterns, [string, regex, replacement], max_length| {
                patterns.replace_regex(string, regex, &b"gi".map(u16::from), replacement, max_length)
            },
        )
    }
}
