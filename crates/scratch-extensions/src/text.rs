//! TurboWarp's Text extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Exact, Number};
use scratch_blocks::results::StringValue;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, StringContext};
use scratch_strings::Patterns;
use scratch_value::{Heap, Value, math};

scratch_blocks::blocks! {
    trait TextBlocks for TurboWarp {
        strings_letters_of(Allocating, LETTER1: Number, LETTER2: Number, STRING: Any) -> StringValue: "letters {} to {} of {}";
        strings_split(Allocating, ITEM: Number, STRING: Any, SPLIT: Any) -> StringValue:
            "item {} of {} split by {}" + INTERRUPTIBLE;
        strings_count(Allocating, SUBSTRING: Any, STRING: Any) -> f64: "count {} in {}" + INTERRUPTIBLE;
        strings_indexof(Pure, SUBSTRING: Any, STRING: Any) -> u32: "index of {} in {}";
        strings_replace(Allocating, SUBSTRING: Any, STRING: Any, REPLACE: Any) -> StringValue:
            "replace {} in {} with {}" + INTERRUPTIBLE;
        strings_repeat(Allocating, STRING: Any, REPEAT: Number) -> StringValue: "repeat {} {} times";
        strings_unicodeof(Allocating, STRING: Any) -> StringValue: "unicode of {}";
        strings_unicodefrom(Allocating, NUM: Number) -> StringValue: "unicode {} as letter";
        strings_replaceRegex(Allocating, REGEX: Any, FLAGS: Any, STRING: Any, REPLACE: Any) -> StringValue:
            "replace regex / {} / {} in {} with {}" + INTERRUPTIBLE;
        strings_matchRegex(Allocating, ITEM: Number, STRING: Any, REGEX: Any, FLAGS: Any) -> StringValue:
            "item {} of {} matched by regex / {} / {}" + INTERRUPTIBLE;
        strings_matchRegexJSON(Allocating, STRING: Any, REGEX: Any, FLAGS: Any) -> StringValue:
            "matches of {} using regex / {} / {}" + INTERRUPTIBLE;
        strings_countRegex(Allocating, REGEX: Any, FLAGS: Any, STRING: Any) -> u32: "count regex / {} / {} in {}" + INTERRUPTIBLE;
        strings_testRegex(Allocating, STRING: Any, REGEX: Any, FLAGS: Any) -> bool:
            "{} matches regex / {} / {} ?" + INTERRUPTIBLE;
        strings_identical(Pure, OPERAND1: Exact, OPERAND2: Exact) -> bool: "is {} identical to {} ?";
        strings_isCase(Pure, STRING: Any, TEXTCASE: Any) -> bool: "is {} {} ?";
        strings_toCase(Global, STRING: Any, TEXTCASE: Any) -> StringValue: "convert {} to {}";
        strings_posWith(Pure, STRING: Any, POSITION: Any, SUBSTRING: Any) -> bool: "{} {} with {} ?";
        strings_reverse(Allocating, STRING: Any) -> StringValue: "reverse text {}";
        strings_trim(Allocating, STRING: Any, METHOD: Any) -> StringValue: "trim whitespace {} from {}";
    }
}

pub(crate) struct TextExtension;

impl Extension for TextExtension {
    const INFO: ExtensionInfo = ExtensionInfo { id: "strings", name: "Text", path: "text.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Calls `apply` on the UTF-16 of `values`.
fn with_utf16<const N: usize, T>(heap: &Heap, values: [Value; N], apply: impl FnOnce([&[u16]; N]) -> T) -> T {
    apply(values.map(|value| heap.to_utf16(value)).each_ref().map(Vec::as_slice))
}

/// Calls `apply` on the cache of patterns and the UTF-16 of `values`.
fn with_patterns<const N: usize, T>(
    context: &mut StringContext,
    values: [Value; N],
    apply: impl FnOnce(&mut Patterns, [&[u16]; N]) -> T,
) -> T {
    let strings = values.map(|value| context.heap().to_utf16(value));
    apply(context.cache(Patterns::with_interrupt_check), strings.each_ref().map(Vec::as_slice))
}

/// Allocates the string that `build` makes from the UTF-16 of `values`.
pub(crate) fn build_string<const N: usize>(
    context: &mut StringContext,
    values: [Value; N],
    build: impl FnOnce([&[u16]; N]) -> Vec<u16>,
) -> StringValue {
    let units = with_utf16(context.heap(), values, build);
    context.alloc_utf16(&units)
}

/// Like [`build_string`], for a `build` that takes the maximum length and returns `None` beyond it.
pub(crate) fn build_bounded_string<const N: usize>(
    context: &mut StringContext,
    values: [Value; N],
    build: impl FnOnce(&mut Patterns, [&[u16]; N], usize) -> Option<Vec<u16>>,
) -> StringValue {
    let max_length = context.max_string_length();
    match with_patterns(context, values, |patterns, strings| build(patterns, strings, max_length)) {
        Some(units) => context.alloc_utf16(&units),
        None => context.exceed_string_length(),
    }
}

impl TextBlocks<GlobalContext> for TextExtension {
    fn strings_letters_of(context: &mut StringContext, first: f64, last: f64, string: Value) -> StringValue {
        build_string(context, [string], |[string]| scratch_strings::letters_of(string, first, last))
    }

    fn strings_split(context: &mut StringContext, item: f64, string: Value, separator: Value) -> StringValue {
        build_bounded_string(context, [string, separator], |patterns, [string, separator], _| {
            Some(patterns.split(string, separator, item))
        })
    }

    fn strings_count(context: &mut StringContext, substring: Value, string: Value) -> f64 {
        with_patterns(context, [string, substring], |patterns, [string, substring]| patterns.count(string, substring))
    }

    fn strings_indexof(heap: &Heap, substring: Value, string: Value) -> u32 {
        with_utf16(heap, [string, substring], |[string, substring]| scratch_strings::index_of(string, substring) as u32)
    }

    fn strings_replace(
        context: &mut StringContext,
        substring: Value,
        string: Value,
        replacement: Value,
    ) -> StringValue {
        build_bounded_string(
            context,
            [string, substring, replacement],
            |patterns, [string, substring, replacement], max_length| {
                patterns.replace(string, substring, replacement, max_length)
            },
        )
    }

    fn strings_repeat(context: &mut StringContext, string: Value, count: f64) -> StringValue {
        build_bounded_string(context, [string], |_, [string], max_length| {
            scratch_strings::repeat(string, count, max_length)
        })
    }

    fn strings_unicodeof(context: &mut StringContext, string: Value) -> StringValue {
        build_bounded_string(context, [string], |_, [string], max_length| {
            scratch_strings::unicode_of(string, max_length)
        })
    }

    fn strings_unicodefrom(context: &mut StringContext, code: f64) -> StringValue {
        context.alloc_utf16(&[math::to_int32(code) as u16])
    }

    fn strings_replaceRegex(
        context: &mut StringContext,
        regex: Value,
        flags: Value,
        string: Value,
        replacement: Value,
    ) -> StringValue {
        build_bounded_string(
            context,
            [string, regex, flags, replacement],
            |patterns, [string, regex, flags, replacement], max_length| {
                patterns.replace_regex(string, regex, flags, replacement, max_length)
            },
        )
    }

    fn strings_matchRegex(
        context: &mut StringContext,
        item: f64,
        string: Value,
        regex: Value,
        flags: Value,
    ) -> StringValue {
        build_bounded_string(context, [string, regex, flags], |patterns, [string, regex, flags], _| {
            Some(patterns.match_regex(string, regex, flags, item))
        })
    }

    fn strings_matchRegexJSON(context: &mut StringContext, string: Value, regex: Value, flags: Value) -> StringValue {
        build_bounded_string(context, [string, regex, flags], |patterns, [string, regex, flags], max_length| {
            patterns.match_regex_json(string, regex, flags, max_length)
        })
    }

    fn strings_countRegex(context: &mut StringContext, regex: Value, flags: Value, string: Value) -> u32 {
        with_patterns(context, [string, regex, flags], |patterns, [string, regex, flags]| {
            patterns.count_regex(string, regex, flags) as u32
        })
    }

    fn strings_testRegex(context: &mut StringContext, string: Value, regex: Value, flags: Value) -> bool {
        with_patterns(context, [string, regex, flags], |patterns, [string, regex, flags]| {
            patterns.test_regex(string, regex, flags)
        })
    }

    fn strings_identical(heap: &Heap, left: Value, right: Value) -> bool {
        heap.identical(left, right)
    }

    fn strings_isCase(heap: &Heap, string: Value, case: Value) -> bool {
        with_utf16(heap, [string, case], |[string, case]| scratch_strings::is_case(string, case))
    }

    fn strings_toCase(context: &mut GlobalContext, string: Value, case: Value) -> StringValue {
        let [string, case] = [string, case].map(|value| context.heap().to_utf16(value));
        let units = scratch_strings::to_case(&string, &case, &mut || context.random());
        context.alloc_utf16(&units)
    }

    fn strings_posWith(heap: &Heap, string: Value, end: Value, substring: Value) -> bool {
        with_utf16(heap, [string, end, substring], |[string, end, substring]| {
            scratch_strings::starts_or_ends_with(string, end, substring)
        })
    }

    fn strings_reverse(context: &mut StringContext, string: Value) -> StringValue {
        build_string(context, [string], |[string]| scratch_strings::reverse(string))
    }

    fn strings_trim(context: &mut StringContext, string: Value, ends: Value) -> StringValue {
        build_string(context, [string, ends], |[string, ends]| scratch_strings::trim(string, ends))
    }
}
