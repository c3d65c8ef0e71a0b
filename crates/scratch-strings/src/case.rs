//! Case conversions and tests for the Text extension's menu.

use crate::utf16::{self, is_space, to_ascii, to_lowercase, to_uppercase};

/// Returns whether `string` is in the case named by the menu value `case`, such as `titlecase`.
pub fn is_case(string: &[u16], case: &[u16]) -> bool {
    match String::from_utf16_lossy(case).as_str() {
        "lowercase" => to_lowercase(string) == string,
        "uppercase" => to_uppercase(string) == string,
        "mixedcase" => to_lowercase(string) != string && to_uppercase(string) != string,
        "titlecase" => capitalize_words(string, <[u16]>::to_vec) == string,
        "exacttitlecase" => capitalize_words(string, to_lowercase) == string,
        "sentencecase" => is_sentence_case(string),
        "camelcase" => is_camel_case(string),
        "randomcase" => true,
        _ => false,
    }
}

/// Converts `string` to the case named by the menu value `case`. An unknown name leaves it unchanged.
///
/// `randomcase` calls `random`, the equivalent of `Math.random`, once per code unit.
pub fn to_case(string: &[u16], case: &[u16], random: &mut dyn FnMut() -> f64) -> Vec<u16> {
    match String::from_utf16_lossy(case).as_str() {
        "lowercase" => to_lowercase(string),
        "uppercase" => to_uppercase(string),
        "mixedcase" => utf16::code_points(string)
            .enumerate()
            .flat_map(|(index, code_point)| convert_case(code_point, index % 2 == 0))
            .collect(),
        "titlecase" => capitalize_words(string, <[u16]>::to_vec),
        "exacttitlecase" => capitalize_words(string, to_lowercase),
        "sentencecase" => to_sentence_case(string),
        "camelcase" => to_camel_case(string),
        "randomcase" => string.chunks(1).flat_map(|unit| convert_case(unit, random() > 0.5)).collect(),
        _ => string.to_vec(),
    }
}

fn convert_case(string: &[u16], upper: bool) -> Vec<u16> {
    if upper { to_uppercase(string) } else { to_lowercase(string) }
}

/// Words end where `\b` matches, so a run of non-ASCII characters is a separate word.
fn capitalize_words(string: &[u16], map_rest: fn(&[u16]) -> Vec<u16>) -> Vec<u16> {
    let is_word_unit = |unit: &u16| to_ascii(*unit).is_some_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    string
        .chunk_by(|left, right| is_word_unit(left) == is_word_unit(right))
        .flat_map(|word| to_uppercase(&word[..1]).into_iter().chain(map_rest(&word[1..])))
        .collect()
}

fn ends_sentence(unit: &u16) -> bool {
    matches!(to_ascii(*unit), Some(b'.' | b'!' | b'?'))
}

fn is_ascii_uppercase(unit: &u16) -> bool {
    matches!(to_ascii(*unit), Some(b'A'..=b'Z'))
}

/// Every terminator must be followed by whitespace and a capital, so a string that ends in one fails.
fn is_sentence_case(string: &[u16]) -> bool {
    string.split(ends_sentence).enumerate().all(|(index, sentence)| {
        let indent = sentence.iter().take_while(|unit| is_space(**unit)).count();
        (index == 0) == (indent == 0) && sentence.get(indent).is_some_and(is_ascii_uppercase)
    })
}

fn is_camel_case(string: &[u16]) -> bool {
    string.first().is_some_and(|first| !is_ascii_uppercase(first)) && !string.iter().copied().any(is_space)
}

fn to_sentence_case(string: &[u16]) -> Vec<u16> {
    let mut result = Vec::with_capacity(string.len());
    let (mut expects_uppercase, mut starts_word) = (true, true);
    for &unit in string {
        let upper = expects_uppercase && starts_word && to_uppercase(&[unit]) != to_lowercase(&[unit]);
        result.extend(convert_case(&[unit], upper));
        expects_uppercase = !upper && (expects_uppercase || ends_sentence(&unit));
        starts_word = is_space(unit);
    }
    result
}

fn to_camel_case(string: &[u16]) -> Vec<u16> {
    let words = string.split(|unit| is_space(*unit)).enumerate();
    words
        .flat_map(|(word_index, word)| {
            word.chunks(1).enumerate().flat_map(move |(index, unit)| convert_case(unit, word_index > 0 && index == 0))
        })
        .collect()
}
