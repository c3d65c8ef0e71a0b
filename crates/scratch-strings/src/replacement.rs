//! `String.prototype.replace`, with its `$` patterns.

use std::ops::Range;

use crate::utf16::to_ascii;

/// A range to replace, with the capture groups that a replacement can refer to.
pub trait Occurrence {
    fn range(&self) -> Range<usize>;

    fn groups(&self) -> &[Option<Range<usize>>] {
        &[]
    }

    /// Returns `None` if no group has a name, and an empty range for a group that is unknown or did not participate.
    fn named_group(&self, _name: &[u16]) -> Option<Range<usize>> {
        None
    }
}

impl Occurrence for Range<usize> {
    fn range(&self) -> Range<usize> {
        self.clone()
    }
}

impl Occurrence for regress::Match {
    fn range(&self) -> Range<usize> {
        self.range()
    }

    fn groups(&self) -> &[Option<Range<usize>>] {
        &self.captures
    }

    fn named_group(&self, name: &[u16]) -> Option<Range<usize>> {
        self.named_groups().next()?;
        let group = self.named_groups().find(|(candidate, _)| crate::utf16::equals(name, candidate));
        Some(group.and_then(|(_, range)| range).unwrap_or_default())
    }
}

/// JavaScript's `string.replace(substring, replacement)`, or `None` if that exceeds `max_length` code units.
pub fn replace_first(string: &[u16], substring: &[u16], replacement: &[u16], max_length: usize) -> Option<Vec<u16>> {
    let occurrence = crate::utf16::find(string, substring).map(|start| start..start + substring.len());
    replace(string, occurrence, replacement, max_length)
}

/// Replaces each of the ordered `matches`. Returns `None` if the result would exceed `max_length` code units.
pub fn replace(
    string: &[u16],
    matches: impl IntoIterator<Item = impl Occurrence>,
    replacement: &[u16],
    max_length: usize,
) -> Option<Vec<u16>> {
    let mut result = Vec::with_capacity(string.len());
    let mut copied = 0;
    for found in matches {
        result.extend_from_slice(&string[copied..found.range().start]);
        copied = found.range().end;
        let mut rest = replacement;
        while !rest.is_empty() {
            let (expansion, pattern_length) = expand_pattern(rest, string, &found).unwrap_or((&rest[..1], 1));
            if result.len() + expansion.len() > max_length {
                return None;
            }
            result.extend_from_slice(expansion);
            rest = &rest[pattern_length..];
        }
    }
    result.extend_from_slice(&string[copied..]);
    (result.len() <= max_length).then_some(result)
}

/// If `replacement` starts with a `$` pattern, returns its expansion and its length.
fn expand_pattern<'a>(
    replacement: &'a [u16],
    string: &'a [u16],
    found: &impl Occurrence,
) -> Option<(&'a [u16], usize)> {
    let byte = |offset: usize| replacement.get(offset).copied().and_then(to_ascii);
    let digit = |offset: usize| byte(offset).filter(u8::is_ascii_digit).map(|digit| usize::from(digit - b'0'));
    let group = |number: usize| Some(found.groups().get(number.checked_sub(1)?)?.clone().unwrap_or_default());
    if byte(0)? != b'$' {
        return None;
    }
    let (range, pattern_length) = match byte(1)? {
        b'$' => return Some((&replacement[..1], 2)),
        b'&' => (found.range(), 2),
        b'`' => (0..found.range().start, 2),
        b'\'' => (found.range().end..string.len(), 2),
        b'<' => {
            let close = replacement.iter().position(|unit| *unit == u16::from(b'>'))?;
            (found.named_group(&replacement[2..close])?, close + 1)
        }
        _ => {
            let first = digit(1)?;
            match digit(2).and_then(|second| group(first * 10 + second)) {
                Some(range) => (range, 3),
                None => (group(first)?, 2),
            }
        }
    };
    Some((&string[range], pattern_length))
}
