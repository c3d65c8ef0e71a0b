//! Decodes the project file in a page, in each encoding that the packager has used.
//!
//! | Since | Where | Encoding |
//! |---|---|---|
//! | 2024-05 | `<script data="DIGITS">decodeChunk(LENGTH)</script>`, repeated | Base 85 |
//! | 2021-08 | Scripts of type `p4-project`, or one of type `p4-encoded-project-data` | `LENGTH,DIGITS` in base 85 |
//! | 2021-07 | `base85decode("...")` | The same, with another alphabet |
//! | Earlier | `fetch("...")` or `projectData: "..."` | A data URL in base 64 |
//!
//! No encoding expands, so the result is smaller than the page.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::html::{Script, find_quoted, find_scripts, split_once};
use crate::error::LoadError;

/// The value of each byte as a digit in base 85, or [`NOT_A_DIGIT`].
type Alphabet = [u8; 256];

const NOT_A_DIGIT: u8 = u8::MAX;
const HTML_ALPHABET: Alphabet = create_alphabet(b'*', &[(b'<', b'('), (b'>', b')')]);
const STRING_ALPHABET: Alphabet = create_alphabet(b')', &[(b'\\', b'~')]);

/// Returns the alphabet of the 85 characters from `first`, with `replacements` of the form (original, substitute).
const fn create_alphabet(first: u8, replacements: &[(u8, u8)]) -> Alphabet {
    let (mut alphabet, mut digit, mut index) = ([NOT_A_DIGIT; 256], 0, 0);
    while digit < 85 {
        alphabet[(first + digit) as usize] = digit;
        digit += 1;
    }
    while index < replacements.len() {
        let (original, substitute) = replacements[index];
        alphabet[substitute as usize] = original - first;
        index += 1;
    }
    alphabet
}

/// Returns the project file in `html`, or `None` if there is none.
pub(super) fn decode_project(html: &[u8]) -> Result<Option<Vec<u8>>, LoadError> {
    let (mut chunks, mut segments) = (Vec::new(), Vec::new());
    for script in find_scripts(html) {
        if let Some(call) = script.content.trim_ascii_start().strip_prefix(b"decodeChunk(") {
            decode_chunk(&script, call, &mut chunks).ok_or(LoadError::DamagedPage)?;
        } else if let Some(b"p4-project" | b"p4-encoded-project-data") = script.get_attribute("type") {
            segments.extend_from_slice(script.content.trim_ascii());
        }
    }
    let find_argument = |prefix| find_scripts(html).find_map(|script| find_quoted(script.content, prefix));
    let find_data_url = |prefix| find_argument(prefix)?.strip_prefix(b"data:");
    let project = if !chunks.is_empty() {
        Some(chunks)
    } else if !segments.is_empty() {
        decode_with_length(&segments, &HTML_ALPHABET)
    } else if let Some(text) = find_argument("base85decode(") {
        decode_with_length(text, &STRING_ALPHABET)
    } else if let Some(url) = find_data_url("getProjectData = () => fetch(").or_else(|| find_data_url("projectData:")) {
        split_once(url, ";base64,").and_then(|(_, digits)| BASE64_STANDARD.decode(digits).ok())
    } else {
        return Ok(None);
    };
    project.map(Some).ok_or(LoadError::DamagedPage)
}

/// Appends the bytes of `script` to `output`. `call` is its content after `decodeChunk(`.
fn decode_chunk(script: &Script<'_>, call: &[u8], output: &mut Vec<u8>) -> Option<()> {
    decode_base85(script.get_attribute("data")?, parse_length(split_once(call, ")")?.0)?, &HTML_ALPHABET, output)
}

/// Decodes `text`, which is a length, a comma and digits of `alphabet`.
fn decode_with_length(text: &[u8], alphabet: &Alphabet) -> Option<Vec<u8>> {
    let (length, digits) = split_once(text, ",")?;
    let mut output = Vec::new();
    decode_base85(digits, parse_length(length)?, alphabet, &mut output).map(|()| output)
}

/// Parses a decimal number. Pages from 2022 to 2024 write its digits as the letters from `a` to `j`.
fn parse_length(digits: &[u8]) -> Option<usize> {
    digits.trim_ascii().iter().try_fold(0usize, |length, &character| {
        let digit = match character {
            b'0'..=b'9' => character - b'0',
            b'a'..=b'j' => character - b'a',
            _ => return None,
        };
        length.checked_mul(10)?.checked_add(digit.into())
    })
}

/// Appends the first `byte_count` bytes that `digits` encode to `output`. Five digits are four bytes, both in
/// little-endian order.
fn decode_base85(digits: &[u8], byte_count: usize, alphabet: &Alphabet, output: &mut Vec<u8>) -> Option<()> {
    let groups = digits.as_chunks::<5>().0.get(..byte_count.div_ceil(4))?;
    let end = output.len() + byte_count;
    output.reserve(groups.len() * 4);
    for group in groups {
        let values = group.map(|character| alphabet[usize::from(character)]);
        if values.contains(&NOT_A_DIGIT) {
            return None;
        }
        let word = values.iter().rev().fold(0, |word, &value| word * 85 + u64::from(value));
        output.extend_from_slice(&u32::try_from(word).ok()?.to_le_bytes());
    }
    output.truncate(end);
    Some(())
}
