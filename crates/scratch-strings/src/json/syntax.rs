//! Prints and scans the tokens of the normal form.

use core::fmt::NumBuffer;
use std::borrow::Cow;

use smallvec::SmallVec;

use crate::utf16::{self, push_ascii};

pub const QUOTE: u16 = b'"' as u16;
pub const BACKSLASH: u16 = b'\\' as u16;
pub const COMMA: u16 = b',' as u16;
pub const COLON: u16 = b':' as u16;
pub const OPEN_ARRAY: u16 = b'[' as u16;
pub const CLOSE_ARRAY: u16 = b']' as u16;
pub const OPEN_OBJECT: u16 = b'{' as u16;
pub const CLOSE_OBJECT: u16 = b'}' as u16;

/// The numbers that JSON cannot print, and what `JSON.stringify` prints instead. Each one's index is its code unit.
const UNPRINTABLE: [(f64, &str); 3] = [(-0.0, "0"), (f64::INFINITY, "null"), (f64::NEG_INFINITY, "null")];

/// Pairs of an escape character and the byte that it represents.
const ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'b', 8), (b'f', 12), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t')];

/// Every integer with this many digits is exact as an `f64`, and every such decimal survives a round trip.
pub const EXACT_DIGITS: usize = 15;

/// Converts `text` from normal form to JSON.
pub fn finish(text: &[u16]) -> Cow<'_, [u16]> {
    // Without an early exit, the scan is vectorised.
    if text.iter().fold(0, |found, &unit| found | (UNPRINTABLE.len() as u16).saturating_sub(unit)) == 0 {
        return text.into();
    }
    let mut output = Vec::with_capacity(text.len());
    for &unit in text {
        match UNPRINTABLE.get(usize::from(unit)) {
            Some((_, replacement)) => push_ascii(&mut output, replacement),
            None => output.push(unit),
        }
    }
    output.into()
}

/// Returns the array index that `key` denotes, if `key` is its canonical decimal form.
pub fn parse_array_index(key: &[u16]) -> Option<usize> {
    let has_leading_zero = key.len() > 1 && key[0] == u16::from(b'0');
    parse_natural(key).filter(|&index| !has_leading_zero && index < u32::MAX.into()).map(|index| index as usize)
}

fn parse_natural(digits: &[u16]) -> Option<u64> {
    let append = |natural, unit: &u16| {
        Some(natural * 10 + u64::from(unit.checked_sub(b'0'.into()).filter(|digit| *digit < 10)?))
    };
    (1..=EXACT_DIGITS).contains(&digits.len()).then(|| digits.iter().try_fold(0, append))?
}

/// Parses the valid number `token`.
pub fn parse_number(token: &[u16]) -> f64 {
    if let Some(natural) = parse_natural(token) {
        return natural as f64;
    }
    UNPRINTABLE.get(usize::from(token[0])).map_or_else(
        || fast_float2::parse(token.iter().map(|&unit| unit as u8).collect::<SmallVec<u8, 32>>()).unwrap_or(f64::NAN),
        |unprintable| unprintable.0,
    )
}

/// Appends `number` in normal form, in which NaN is `null`.
pub fn print_number(number: f64, output: &mut Vec<u16>) {
    match UNPRINTABLE.iter().position(|unprintable| unprintable.0.to_bits() == number.to_bits()) {
        Some(unit) => output.push(unit as u16),
        None if number.is_nan() => push_ascii(output, "null"),
        None => format_number(number, output),
    }
}

/// Appends JavaScript's `String(number)`.
pub fn format_number(number: f64, output: &mut Vec<u16>) {
    if f64::from(number as i32) == number {
        push_ascii(output, (number as i32).format_into(&mut NumBuffer::new()));
    } else {
        push_ascii(output, ryu_js::Buffer::new().format(number));
    }
}

/// Returns an array of `items`, each of which `print` appends, or `None` if it would exceed `max_length` code units.
pub fn print_array<T>(
    items: impl IntoIterator<Item = T>,
    max_length: usize,
    mut print: impl FnMut(T, &mut Vec<u16>),
) -> Option<Vec<u16>> {
    let mut output = vec![OPEN_ARRAY];
    for item in items {
        print(item, &mut output);
        output.push(COMMA);
        if output.len() > max_length {
            return None;
        }
    }
    output.pop_if(|last| *last == COMMA);
    output.push(CLOSE_ARRAY);
    Some(output)
}

/// Appends `string` as a JSON string.
pub fn print_string(string: &[u16], output: &mut Vec<u16>) {
    output.push(QUOTE);
    output.extend_from_slice(&escape(string));
    output.push(QUOTE);
}

/// Returns whether `unit` is never escaped. A surrogate is escaped if it is not paired.
pub fn is_plain(unit: u16) -> bool {
    !matches!(unit, 0..0x20 | QUOTE | BACKSLASH | 0xD800..0xE000)
}

/// Returns what `JSON.stringify` prints between the quotes of `string`.
pub fn escape(string: &[u16]) -> Cow<'_, [u16]> {
    if string.iter().copied().all(is_plain) {
        return string.into();
    }
    let mut output = Vec::with_capacity(string.len());
    for code_point in utf16::code_points(string) {
        match *code_point {
            [unit] if !is_plain(unit) => match ESCAPES.iter().find(|(_, byte)| u16::from(*byte) == unit) {
                Some(&(character, _)) => output.extend([BACKSLASH, character.into()]),
                None => push_ascii(&mut output, &format!("\\u{unit:04x}")),
            },
            _ => output.extend_from_slice(code_point),
        }
    }
    output.into()
}

/// Returns the string that has the valid `contents` between its quotes.
pub fn unescape(mut contents: &[u16]) -> Cow<'_, [u16]> {
    if !contents.contains(&BACKSLASH) {
        return contents.into();
    }
    let mut string = Vec::with_capacity(contents.len());
    while let Some(&unit) = contents.first() {
        let (unit, length) = if unit == BACKSLASH { parse_escape(contents).unwrap_or((unit, 1)) } else { (unit, 1) };
        string.push(unit);
        contents = &contents[length..];
    }
    string.into()
}

/// Returns the code unit and the length of the escape sequence at the start of `text`, if it is valid.
pub fn parse_escape(text: &[u16]) -> Option<(u16, usize)> {
    match utf16::to_ascii(*text.get(1)?)? {
        b'u' => Some((utf16::parse_hex(text.get(2..6)?)?, 6)),
        b'/' => Some((b'/'.into(), 2)),
        character => ESCAPES.iter().find(|escape| escape.0 == character).map(|escape| (escape.1.into(), 2)),
    }
}

/// Returns the length of the string at the start of `text`, with its quotes.
fn measure_string(text: &[u16]) -> usize {
    let mut offset = 1;
    while text[offset] != QUOTE {
        offset += 1 + usize::from(text[offset] == BACKSLASH);
    }
    offset + 1
}

/// Returns the length of the item or member at the start of `text`, which continues to the end of its container.
pub fn measure_child(text: &[u16]) -> usize {
    let (mut offset, mut depth) = (0, 0_usize);
    loop {
        match text[offset] {
            QUOTE => offset += measure_string(&text[offset..]) - 1,
            COMMA | CLOSE_ARRAY | CLOSE_OBJECT if depth == 0 => return offset,
            OPEN_ARRAY | OPEN_OBJECT => depth += 1,
            CLOSE_ARRAY | CLOSE_OBJECT => depth -= 1,
            _ => {}
        }
        offset += 1;
    }
}

/// Iterates over the items or members of `container`.
pub fn split_children(container: &[u16]) -> impl Iterator<Item = &[u16]> {
    let mut rest = &container[1..];
    std::iter::from_fn(move || {
        let child = (rest.len() > 1).then(|| &rest[..measure_child(rest)])?;
        rest = &rest[child.len() + 1..];
        Some(child)
    })
}

/// Returns the escaped key and the value of `member`.
pub fn split_member(member: &[u16]) -> (&[u16], &[u16]) {
    let length = measure_string(member);
    (&member[1..length - 1], &member[length + 1..])
}

/// Returns the text after the colon, if `text` starts with a member whose key is `escaped_key`.
pub fn strip_key<'a>(text: &'a [u16], escaped_key: &[u16]) -> Option<&'a [u16]> {
    let (key, rest) = text[1..].split_at_checked(escaped_key.len())?;
    // Keys are short, so a loop is faster than a call to `memcmp`.
    (rest.first() == Some(&QUOTE) && key.iter().eq(escaped_key)).then(|| &rest[2..])
}

/// Returns the sort key of the member called `key`. JavaScript orders array indexes ascending, before all other keys.
pub fn rank_key(key: &[u16]) -> usize {
    parse_array_index(key).unwrap_or(usize::MAX)
}
