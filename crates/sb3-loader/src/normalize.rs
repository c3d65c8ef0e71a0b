//! Rewrites the JSON dialect that Scratch and TurboWarp accept as strict JSON.
//!
//! The dialect has lone surrogates, non-finite numbers, comments, trailing commas, unescaped control characters and
//! text after the root value. Scratch deletes every backspace from project.json, which leaves that character free to
//! mark what strict JSON cannot represent.

use std::io::Write;

use memchr::memmem;
use scratch_value::is_js_space;

/// In a normalised string, precedes the four hexadecimal digits of a lone surrogate.
pub(crate) const SURROGATE_MARKER: char = '\u{8}';
/// Starts a normalised string that represents a number.
pub(crate) const NUMBER_MARKER: &str = "\u{8}#";

/// Returns whether a strict parser could accept `json` and yet read it differently from Scratch.
pub(crate) fn needs_normalization(json: &[u8]) -> bool {
    let is_special_escape = |offset| matches!(parse_escape(&json[offset..]), Some((8 | 0xD800..0xE000, _)));
    let is_negative_zero = |offset: usize| matches!(json.get(offset + 2), Some(b',' | b']' | b'}'));
    memchr::memchr_iter(b'\\', json).any(is_special_escape) || memmem::find_iter(json, b"-0").any(is_negative_zero)
}

/// Returns `json` as strict JSON. Syntax errors are preserved for the parser to report.
pub(crate) fn normalize(json: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(json);
    let mut output = Vec::with_capacity(text.len() + 64);
    let (mut rest, mut depth) = (&*text, 0usize);
    while let Some(first) = rest.chars().next() {
        let token_length = match first {
            '"' => normalize_string(rest.as_bytes(), &mut output),
            '-' | '0'..='9' | 'I' | 'N' => normalize_number(rest, &mut output),
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |length| length + 4),
            '[' | '{' => {
                depth += 1;
                output.push(first as u8);
                1
            }
            ']' | '}' => {
                output.pop_if(|last| *last == b',');
                output.push(first as u8);
                if depth <= 1 {
                    break;
                }
                depth -= 1;
                1
            }
            _ if u16::try_from(first).is_ok_and(is_js_space) => first.len_utf8(),
            _ => {
                output.extend_from_slice(&rest.as_bytes()[..first.len_utf8()]);
                first.len_utf8()
            }
        };
        rest = &rest[token_length..];
    }
    output
}

/// Appends the number token that starts `text` to `output`, and returns the token's length.
fn normalize_number(text: &str, output: &mut Vec<u8>) -> usize {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    let token = &text[..length];
    match token.parse::<f64>() {
        Ok(number) if number.is_finite() => write!(output, "{number:e} "),
        Ok(number) => write!(output, r#""\b#{number}""#),
        Err(_) => write!(output, "{token}"),
    }
    .expect("writing to a Vec cannot fail");
    length
}

/// Appends the string token that starts `json` to `output`, and returns the token's length.
fn normalize_string(json: &[u8], output: &mut Vec<u8>) -> usize {
    output.push(b'"');
    let mut offset = 1;
    while let Some(rest @ &[first, ..]) = json.get(offset..) {
        let (length, replacement) = match (first, parse_escape(rest)) {
            (_, Some((8, length))) => (length, Some(String::new())),
            (_, Some((0xD800..0xDC00, _))) if matches!(parse_escape(&rest[6..]), Some((0xDC00..0xE000, _))) => {
                (12, None)
            }
            (_, Some((surrogate @ 0xD800..0xE000, length))) => (length, Some(format!("\\b{surrogate:x}"))),
            (b'\\', _) => (rest.len().min(2), None),
            (..0x20, _) => (1, Some(format!("\\u{first:04x}"))),
            _ => (1, None),
        };
        output.extend_from_slice(replacement.as_ref().map_or(&rest[..length], String::as_bytes));
        offset += length;
        if first == b'"' {
            break;
        }
    }
    offset
}

/// Returns the code unit and the length of the `\b` or `\uXXXX` escape that starts `json`.
fn parse_escape(json: &[u8]) -> Option<(u16, usize)> {
    match json {
        [b'\\', b'b', ..] => Some((8, 2)),
        [b'\\', b'u', digits @ ..] => Some((u16::from_str_radix(str::from_utf8(digits.get(..4)?).ok()?, 16).ok()?, 6)),
        _ => None,
    }
}
