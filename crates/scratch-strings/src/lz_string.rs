//! The lz-string format, which is LZW on UTF-16 code units.
//!
//! `lz-str` compresses. Its decompressor cannot bound its output, which can be quadratic in its input, and treats
//! damaged input differently from the JavaScript library.

/// How compressed bits are written as code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alphabet {
    /// Sixteen bits each.
    Raw,
    /// Fifteen bits each, above the control characters.
    Utf16,
    /// Base64, padded.
    Base64,
    /// Base64 with `-` for `/`, not padded.
    Uri,
}

const BASE64_DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const SPACE: u16 = b' ' as u16;

impl Alphabet {
    fn get_bit_count(self) -> u8 {
        match self {
            Self::Raw => 16,
            Self::Utf16 => 15,
            Self::Base64 | Self::Uri => 6,
        }
    }

    fn encode(self, bits: u16) -> u16 {
        match self {
            Self::Raw => bits,
            Self::Utf16 => bits + SPACE,
            Self::Uri if bits == 63 => b'-'.into(),
            Self::Base64 | Self::Uri => BASE64_DIGITS[usize::from(bits)].into(),
        }
    }

    /// Returns the bits of `unit`, which are 0 if it is not in the alphabet.
    fn decode(self, unit: u16) -> u16 {
        match self {
            Self::Raw => unit,
            Self::Utf16 => unit.wrapping_sub(SPACE),
            Self::Uri if unit == SPACE => self.decode(b'+'.into()),
            Self::Base64 | Self::Uri => (0..64).find(|&bits| self.encode(bits) == unit).unwrap_or(0),
        }
    }
}

/// Compresses `string` into code units of `alphabet`.
pub fn compress(string: &[u16], alphabet: Alphabet) -> Vec<u16> {
    let mut units = lz_str::compress_internal(string, alphabet.get_bit_count(), |bits| alphabet.encode(bits));
    match alphabet {
        Alphabet::Utf16 => units.push(SPACE),
        Alphabet::Base64 => units.resize(units.len().next_multiple_of(4), b'='.into()),
        Alphabet::Raw | Alphabet::Uri => {}
    }
    units
}

/// Decompresses `units` of `alphabet`. Invalid input results in an empty string.
pub fn decompress(units: &[u16], alphabet: Alphabet, max_length: usize) -> Option<Vec<u16>> {
    /// The codes below this are an 8-bit literal, a 16-bit literal and the end.
    const FIRST_ENTRY: usize = 3;
    let mut bits = units
        .iter()
        .flat_map(|&unit| {
            let bits = alphabet.decode(unit);
            (0..alphabet.get_bit_count()).rev().map(move |bit| usize::from(bits >> bit & 1))
        })
        .peekable();
    let mut output = Vec::new();
    // Each entry, and the previous phrase, is a range of `output`.
    let (mut dictionary, mut previous) = (Vec::new(), 0..0);
    while bits.peek().is_some() {
        let mut read = |bit_count| (0..bit_count).zip(&mut bits).map(|(shift, bit)| bit << shift).sum::<usize>();
        let (start, next_code) = (output.len(), FIRST_ENTRY + dictionary.len());
        match read(next_code.ilog2() + 1) {
            code @ (0 | 1) => {
                output.push(read(8 << code) as u16);
                dictionary.push(start..start + 1);
            }
            2 => return Some(output),
            code if code < next_code => output.extend_from_within(dictionary[code - FIRST_ENTRY].clone()),
            code if code == next_code && start > 0 => {
                output.extend_from_within(previous.clone());
                output.push(output[start]);
            }
            _ => break,
        }
        if output.len() > max_length {
            return None;
        }
        dictionary.extend((start > 0).then_some(previous.start..start + 1));
        previous = start..output.len();
    }
    Some(Vec::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_trips_and_stops_at_max_length() {
        let string: Vec<u16> = (0..20_000_u32).map(|index| (index * index % 1009 % 23 * 2800) as u16).collect();
        for alphabet in [Alphabet::Raw, Alphabet::Utf16, Alphabet::Base64, Alphabet::Uri] {
            let compressed = compress(&string, alphabet);
            assert_eq!(decompress(&compressed, alphabet, string.len()).as_ref(), Some(&string));
            assert_eq!(decompress(&compressed, alphabet, string.len() - 1), None);
        }
    }
}
