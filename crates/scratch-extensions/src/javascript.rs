//! JavaScript's conversions, comparisons and encodings, for extensions that pass their inputs to them uncast.

pub(crate) mod date;

use std::cmp::Ordering;

use base64::Engine;
use scratch_blocks::results::StringValue;
use scratch_runtime::StringContext;
use scratch_strings::json::{self, Json, JsonError};
use scratch_value::{Heap, Units, Value, ValueKind, is_js_space};

/// `Number(value)`.
#[inline]
pub(crate) fn to_number(heap: &Heap, value: Value) -> f64 {
    let number = heap.numeric(value);
    if number.is_nan() && heap.text(value).units().iter().all(is_js_space) { 0.0 } else { number }
}

/// `Number(string)`.
pub(crate) fn parse_number(string: &[u16]) -> f64 {
    if string.iter().copied().all(is_js_space) { 0.0 } else { scratch_value::parse_number(Units::Utf16(string)) }
}

/// Returns whether `value` is `undefined`, and not the string of that name.
pub(crate) fn is_undefined(value: Value) -> bool {
    value.same_bits(Value::UNDEFINED)
}

/// `Boolean(value)`.
#[inline]
pub(crate) fn is_truthy(heap: &Heap, value: Value) -> bool {
    if value.is_string() { !value.same_bits(Value::EMPTY) && !is_undefined(value) } else { heap.to_bool(value) }
}

fn is_string(value: Value) -> bool {
    value.is_string() && !is_undefined(value)
}

/// `left + right`.
#[inline]
pub(crate) fn add(context: &mut StringContext, left: Value, right: Value) -> Value {
    if !is_string(left) && !is_string(right) {
        return (context.heap().numeric(left) + context.heap().numeric(right)).into();
    }
    let mut units = Vec::new();
    [left, right].into_iter().for_each(|part| push_string(context.heap(), part, &mut units));
    context.alloc_utf16(&units).into()
}

/// The order that `<`, `<=`, `>` and `>=` test. All of them are false for `None`.
#[inline]
pub(crate) fn compare_relationally(heap: &Heap, left: Value, right: Value) -> Option<Ordering> {
    if is_string(left) && is_string(right) {
        Some(heap.text(left).units().iter().cmp(heap.text(right).units().iter()))
    } else {
        to_number(heap, left).partial_cmp(&to_number(heap, right))
    }
}

/// `parseInt(string, radix)`, for a `radix` from 2 to 36.
pub(crate) fn parse_int(string: &str, radix: u32) -> f64 {
    let string = string.trim_start_matches(|character: char| u16::try_from(character).is_ok_and(is_js_space));
    let (sign, mut digits) = string.strip_prefix('-').map_or((1.0, string.trim_prefix('+')), |digits| (-1.0, digits));
    if radix == 16 {
        digits = digits.strip_prefix("0x").or(digits.strip_prefix("0X")).unwrap_or(digits);
    }
    let digits = &digits[..digits.find(|digit: char| !digit.is_digit(radix)).unwrap_or(digits.len())];
    let append = |number: f64, digit: char| number * f64::from(radix) + f64::from(digit.to_digit(radix).unwrap_or(0));
    sign * match u128::from_str_radix(digits, radix) {
        Ok(integer) => integer as f64,
        Err(_) if radix == 10 || digits.is_empty() => digits.parse().unwrap_or(f64::NAN),
        Err(_) => digits.chars().fold(0.0, append),
    }
}

/// `left == right`.
#[inline]
pub(crate) fn is_loosely_equal(heap: &Heap, left: Value, right: Value) -> bool {
    if left.is_string() && right.is_string() {
        heap.identical(left, right)
    } else {
        to_number(heap, left) == to_number(heap, right)
    }
}

/// `string.includes(substring)`.
pub(crate) fn includes(heap: &Heap, string: Value, substring: Value) -> bool {
    scratch_strings::utf16::find(&heap.to_utf16(string), &heap.to_utf16(substring)).is_some()
}

/// Converts `index` as `slice` and `splice` do for a sequence of `length` items. A negative one is relative to the end.
pub(crate) fn clamp_relative_index(index: f64, length: usize) -> usize {
    let index = index.trunc();
    (if index < 0.0 { length as f64 + index } else { index } as usize).min(length)
}

/// Sorts `items` stably, where `compare` need not be a total order, as Scratch's comparison is not.
///
/// Up to 63 items get V8's result even then: it finds the first run and inserts the rest by binary search.
pub(crate) fn sort_by<T: Copy>(items: &mut [T], compare: &impl Fn(T, T) -> Ordering) {
    const MIN_MERGED_LENGTH: usize = 64;
    if items.len() >= MIN_MERGED_LENGTH {
        let middle = items.len() / 2;
        sort_by(&mut items[..middle], compare);
        sort_by(&mut items[middle..], compare);
        let (left_items, mut right) = (items[..middle].to_vec(), middle);
        for (left, item) in left_items.into_iter().enumerate() {
            while right < items.len() && compare(items[right], item).is_lt() {
                items[left + right - middle] = items[right];
                right += 1;
            }
            items[left + right - middle] = item;
        }
    } else if let [first, second, ..] = *items {
        let is_descending = compare(second, first).is_lt();
        let run_length =
            1 + items.windows(2).take_while(|pair| compare(pair[1], pair[0]).is_lt() == is_descending).count();
        if is_descending {
            items[..run_length].reverse();
        }
        for index in run_length..items.len() {
            let (mut low, mut high) = (0, index);
            while low < high {
                let middle = low.midpoint(high);
                if compare(items[index], items[middle]).is_lt() { high = middle } else { low = middle + 1 }
            }
            items[low..=index].rotate_right(1);
        }
    }
}

/// Converts `value` to the JSON value of the same type. `undefined` becomes `null`, as it does in an array.
pub(crate) fn to_json(heap: &Heap, value: Value) -> Json<'static> {
    match value.kind() {
        ValueKind::Number(number) => Json::Number(number),
        ValueKind::Bool(boolean) => Json::Bool(boolean),
        _ if is_undefined(value) => Json::Null,
        _ => {
            let mut units = Vec::new();
            push_string(heap, value, &mut units);
            Json::String(units.into())
        }
    }
}

/// Appends `String(value)` to `output`.
#[inline]
pub(crate) fn push_string(heap: &Heap, value: Value, output: &mut Vec<u16>) {
    match heap.text(value).units() {
        Units::Latin1(units) => output.extend(units.iter().map(|&unit| u16::from(unit))),
        Units::Utf16(units) => output.extend_from_slice(units),
    }
}

/// Returns `values` as a JSON array in normal form, for [`alloc_json`].
pub(crate) fn print_values(context: &StringContext, values: &[Value]) -> Result<Vec<u16>, JsonError> {
    let print = |&value: &Value, output: &mut _| to_json(context.heap(), value).print(output);
    json::print_array(values, context.max_string_length(), print).ok_or(JsonError::TooLong)
}

/// Allocates the JSON whose normal form is `text`. An exception results in an empty string.
pub(crate) fn alloc_json(context: &mut StringContext, text: Result<Vec<u16>, JsonError>) -> StringValue {
    match text {
        Ok(text) => context.alloc_utf16(&json::finish(&text)),
        Err(error) => report_json_error(context, error),
    }
}

/// Returns an empty string, and ends the run if `error` is an exceeded limit.
pub(crate) fn report_json_error(context: &mut StringContext, error: JsonError) -> StringValue {
    match error {
        JsonError::Exception => StringValue::EMPTY,
        JsonError::TooLong => context.exceed_string_length(),
    }
}

/// Allocates the string that `build` returns, unless `length`, which is its length, exceeds the limit.
pub(crate) fn alloc_bounded(context: &mut StringContext, length: usize, build: impl FnOnce() -> String) -> StringValue {
    if length > context.max_string_length() { context.exceed_string_length() } else { context.alloc_str(&build()) }
}

/// Returns `value` as a Rust string, or `None` if it has a lone surrogate, for which `encodeURIComponent` throws.
pub(crate) fn to_well_formed(heap: &Heap, value: Value) -> Option<String> {
    char::decode_utf16(heap.text(value).units().iter()).collect::<Result<_, _>>().ok()
}

/// Allocates `prefix` followed by `bytes` in base64.
pub(crate) fn alloc_base64(context: &mut StringContext, prefix: &str, bytes: &[u8]) -> StringValue {
    alloc_bounded(context, prefix.len() + bytes.len().div_ceil(3) * 4, || {
        let mut string = prefix.to_owned();
        base64::prelude::BASE64_STANDARD.encode_string(bytes, &mut string);
        string
    })
}

/// `atob`, or `None` where that throws.
pub(crate) fn decode_base64(string: &str) -> Option<Vec<u8>> {
    data_url::forgiving_base64::decode_to_vec(string.as_bytes()).ok()
}

/// Returns the body of `url`, or `None` unless it is a valid `data:` URL. A project can fetch no other kind.
pub(crate) fn decode_data_url(url: &str) -> Option<Vec<u8>> {
    Some(data_url::DataUrl::process(url).ok()?.decode_to_vec().ok()?.0)
}

/// `TextDecoder`'s `decode`, which drops a byte order mark.
pub(crate) fn decode_utf8(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sort_is_stable_for_long_inputs() {
        for length in [0, 1, 2, 63, 64, 65, 1000] {
            let mut actual: Vec<_> = (0..length).map(|index| (index * 7919 % 37, index)).collect();
            let mut expected = actual.clone();
            expected.sort_by_key(|item| item.0);
            sort_by(&mut actual, &|left, right| left.0.cmp(&right.0));
            assert_eq!(actual, expected);
        }
    }
}
