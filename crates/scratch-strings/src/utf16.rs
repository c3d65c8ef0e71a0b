//! UTF-16 operations with JavaScript's semantics: code points, whitespace and case mapping.

/// Returns `unit` as a byte if it is ASCII.
pub fn to_ascii(unit: u16) -> Option<u8> {
    u8::try_from(unit).ok().filter(u8::is_ascii)
}

/// Parses at most four hexadecimal `digits`.
pub fn parse_hex(digits: &[u16]) -> Option<u16> {
    digits.iter().try_fold(0, |number, &unit| Some(number << 4 | char::from(to_ascii(unit)?).to_digit(16)? as u16))
}

/// Appends `ascii` to `output`.
pub fn push_ascii(output: &mut Vec<u16>, ascii: &str) {
    output.extend(ascii.bytes().map(u16::from));
}

/// Converts `string` to UTF-16.
pub fn encode(string: &str) -> Vec<u16> {
    string.encode_utf16().collect()
}

/// Returns whether `string` is exactly `word`.
pub fn equals(string: &[u16], word: &str) -> bool {
    string.iter().copied().eq(word.encode_utf16())
}

/// Iterates over the code points of `string`: surrogate pairs and single code units.
pub fn code_points(string: &[u16]) -> impl DoubleEndedIterator<Item = &[u16]> {
    string.chunk_by(|high, low| (0xD800..0xDC00).contains(high) && (0xDC00..0xE000).contains(low))
}

/// Returns whether `\s` matches `unit`. Unlike Unicode's whitespace, that includes U+FEFF and excludes U+0085.
pub fn is_space(unit: u16) -> bool {
    unit == 0xFEFF || (unit != 0x85 && char::from_u32(unit.into()).is_some_and(char::is_whitespace))
}

/// JavaScript's `toLowerCase`.
pub fn to_lowercase(string: &[u16]) -> Vec<u16> {
    map_well_formed_runs(string, str::to_lowercase)
}

/// JavaScript's `toUpperCase`.
pub fn to_uppercase(string: &[u16]) -> Vec<u16> {
    map_well_formed_runs(string, str::to_uppercase)
}

/// Applies `map` to each run without lone surrogates, because the lower case of a sigma depends on its neighbours.
fn map_well_formed_runs(string: &[u16], map: fn(&str) -> String) -> Vec<u16> {
    let mut mapped = Vec::with_capacity(string.len());
    let mut run = String::new();
    for character in char::decode_utf16(string.iter().copied()) {
        match character {
            Ok(character) => run.push(character),
            Err(error) => {
                mapped.extend(map(&run).encode_utf16());
                mapped.push(error.unpaired_surrogate());
                run.clear();
            }
        }
    }
    mapped.extend(map(&run).encode_utf16());
    mapped
}

/// Returns the offset of the first case-sensitive occurrence of `substring`.
pub fn find(string: &[u16], substring: &[u16]) -> Option<usize> {
    let Some(first) = substring.first() else { return Some(0) };
    string.windows(substring.len()).position(|window| window[0] == *first && window == substring)
}

/// JavaScript's `trim`.
pub fn trim(string: &[u16]) -> &[u16] {
    trim_end(trim_start(string))
}

/// JavaScript's `trimStart`.
pub fn trim_start(string: &[u16]) -> &[u16] {
    &string[string.iter().take_while(|unit| is_space(**unit)).count()..]
}

/// JavaScript's `trimEnd`.
pub fn trim_end(string: &[u16]) -> &[u16] {
    &string[..string.len() - string.iter().rev().take_while(|unit| is_space(**unit)).count()]
}

/// JavaScript's `split` with a string. An empty `separator` yields each code unit.
pub fn split<'a>(string: &'a [u16], separator: &[u16]) -> impl Iterator<Item = &'a [u16]> {
    let mut rest = Some(string);
    std::iter::from_fn(move || {
        if separator.is_empty() {
            return rest.as_mut()?.split_off(..1);
        }
        let string = rest?;
        let offset = find(string, separator);
        rest = offset.map(|offset| &string[offset + separator.len()..]);
        Some(&string[..offset.unwrap_or(string.len())])
    })
}
