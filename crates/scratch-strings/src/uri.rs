//! JavaScript's percent-encoding.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

use crate::utf16;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// Iterates over the parts of `encodeURIComponent(string)`.
pub fn encode_uri_component(string: &str) -> impl Iterator<Item = &str> + Clone {
    percent_encoding::utf8_percent_encode(string, ESCAPED)
}

/// `decodeURIComponent`, or `None` where that throws.
pub fn decode_uri_component(mut string: &[u16]) -> Option<Vec<u16>> {
    let mut decoded = Vec::with_capacity(string.len());
    loop {
        let mut bytes = Vec::new();
        while string.first() == Some(&b'%'.into()) {
            bytes.push(utf16::parse_hex(string.get(1..3)?)? as u8);
            string = &string[3..];
        }
        decoded.extend(str::from_utf8(&bytes).ok()?.encode_utf16());
        let Some((unit, rest)) = string.split_first() else { return Some(decoded) };
        decoded.push(*unit);
        string = rest;
    }
}
