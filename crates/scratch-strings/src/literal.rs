//! Searches for a literal string as a regular expression with the flags `gi` would.

use std::ops::Range;

use crate::utf16;

/// Returns the non-overlapping occurrences of `substring`, ignoring case. An empty one occurs at every offset.
pub fn find_occurrences(string: &[u16], substring: &[u16]) -> Vec<Range<usize>> {
    let fold = |string: &[u16]| string.iter().copied().map(canonicalize).collect::<Vec<_>>();
    let (string, substring) = (fold(string), fold(substring));
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(offset) = string.get(from..).and_then(|rest| utf16::find(rest, &substring)) {
        let start = from + offset;
        found.push(start..start + substring.len());
        from = start + substring.len().max(1);
    }
    found
}

/// Returns the ranges between the occurrences of `separator`. An empty separator yields each code unit, and so no range
/// for an empty `string`.
pub fn split(string: &[u16], separator: &[u16]) -> Vec<Range<usize>> {
    if separator.is_empty() {
        return (0..string.len()).map(|start| start..start + 1).collect();
    }
    let mut start = 0;
    let separators = find_occurrences(string, separator).into_iter().chain(std::iter::once(string.len()..string.len()));
    separators
        .map(|separator_range| std::mem::replace(&mut start, separator_range.end)..separator_range.start)
        .collect()
}

/// ECMAScript's `Canonicalize` without the `u` flag: upper case, unless that is longer or maps non-ASCII to ASCII.
fn canonicalize(unit: u16) -> u16 {
    if let Some(byte) = utf16::to_ascii(unit) {
        return byte.to_ascii_uppercase().into();
    }
    let Some(mut upper) = char::from_u32(unit.into()).map(char::to_uppercase) else { return unit };
    match (upper.next(), upper.next()) {
        (Some(character), None) if !character.is_ascii() => u16::try_from(character).unwrap_or(unit),
        _ => unit,
    }
}
