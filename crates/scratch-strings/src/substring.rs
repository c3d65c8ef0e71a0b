//! Slicing, searching, repeating and trimming strings.

use core::fmt::NumBuffer;

use crate::utf16;

/// Text's `letters (first) to (last)`, 1-based. Reversed bounds are swapped, as in JavaScript's `substring`.
pub fn letters_of(string: &[u16], first: f64, last: f64) -> Vec<u16> {
    let (from, to) = (clamp_offset(string, first - 1.0), clamp_offset(string, last));
    string[from.min(to)..from.max(to)].to_vec()
}

/// Utilities' `letters (start) to (end)`, 1-based. A negative `end` is relative to the end of `string`.
pub fn slice_code_units(string: &[u16], start: f64, end: f64) -> Vec<u16> {
    let end = end.trunc();
    let end = if end < 0.0 { string.len() as f64 + end } else { end };
    string.get(clamp_offset(string, start - 1.0)..clamp_offset(string, end)).unwrap_or_default().to_vec()
}

fn clamp_offset(string: &[u16], offset: f64) -> usize {
    (offset as usize).min(string.len())
}

/// Returns the 1-based index of `substring` in `string` after lower-casing both, or 0 if it does not occur.
pub fn index_of(string: &[u16], substring: &[u16]) -> f64 {
    utf16::find(&utf16::to_lowercase(string), &utf16::to_lowercase(substring)).map_or(0.0, |offset| offset as f64 + 1.0)
}

/// Repeats `string` `count` times. Returns `None` if the result would exceed `max_length` code units.
///
/// A negative or infinite `count` returns an empty string.
pub fn repeat(string: &[u16], count: f64, max_length: usize) -> Option<Vec<u16>> {
    if string.is_empty() || count.is_infinite() {
        return Some(Vec::new());
    }
    let count = count as usize;
    (string.len().checked_mul(count)? <= max_length).then(|| string.repeat(count))
}

/// Returns the first code unit of each code point in decimal, separated by spaces.
pub fn unicode_of(string: &[u16], max_length: usize) -> Option<Vec<u16>> {
    let (mut output, mut buffer) = (Vec::new(), NumBuffer::new());
    for code_point in utf16::code_points(string) {
        output.extend((!output.is_empty()).then_some(u16::from(b' ')));
        output.extend(code_point[0].format_into(&mut buffer).encode_utf16());
        if output.len() > max_length {
            return None;
        }
    }
    Some(output)
}

/// Returns whether `string` starts with `substring` if `position` is `starts`, or else whether it ends with it.
pub fn starts_or_ends_with(string: &[u16], position: &[u16], substring: &[u16]) -> bool {
    if utf16::equals(position, "starts") { string.starts_with(substring) } else { string.ends_with(substring) }
}

/// Reverses the code points of `string`.
pub fn reverse(string: &[u16]) -> Vec<u16> {
    utf16::code_points(string).rev().flatten().copied().collect()
}

/// Trims whitespace from one side of `string` if `method` is `start` or `end`, or else from both.
pub fn trim(string: &[u16], method: &[u16]) -> Vec<u16> {
    match String::from_utf16_lossy(method).as_str() {
        "start" => utf16::trim_start(string).to_vec(),
        "end" => utf16::trim_end(string).to_vec(),
        _ => utf16::trim(string).to_vec(),
    }
}
