//! Lower-casing, and case-insensitive comparisons.

use std::cmp::Ordering;
use std::sync::OnceLock;

use crate::string::Units;

/// The bit in which the two cases of any Latin-1 letter differ.
const CASE_BIT: u8 = 0x20;

impl Units<'_> {
    /// JavaScript's `toLowerCase`.
    pub fn to_lowercase(self) -> Vec<u16> {
        let mut lower = Vec::with_capacity(self.len());
        lower.extend(self.iter().map_while(lowercase_unit));
        if lower.len() == self.len() {
            return lower;
        }
        lower.clear();
        let mut run = String::new();
        for character in char::decode_utf16(self.iter()) {
            match character {
                Ok(character) => run.push(character),
                Err(error) => {
                    lower.extend(std::mem::take(&mut run).to_lowercase().encode_utf16());
                    lower.push(error.unpaired_surrogate());
                }
            }
        }
        lower.extend(run.to_lowercase().encode_utf16());
        lower
    }

    /// Compares the lower-case forms by code unit.
    pub fn cmp_ignoring_case(self, other: Units<'_>) -> Ordering {
        if let (Units::Latin1(a), Units::Latin1(b)) = (self, other) {
            return iter_lowercase(a).cmp(iter_lowercase(b));
        }
        for offset in 0.. {
            let (Some(a), Some(b)) = (self.get(offset), other.get(offset)) else { break };
            match (lowercase_unit(a), lowercase_unit(b)) {
                (Some(a), Some(b)) if a == b => {}
                (Some(a), Some(b)) => return a.cmp(&b),
                _ => return self.to_lowercase().cmp(&other.to_lowercase()),
            }
        }
        self.len().cmp(&other.len())
    }

    /// Returns whether the lower-case form contains that of `needle`.
    #[inline]
    pub fn contains_ignoring_case(self, needle: Units<'_>) -> bool {
        match (self, needle) {
            (_, needle) if needle.is_empty() => true,
            (Units::Latin1(haystack), Units::Latin1(&[unit])) if haystack.len() < STRIDE => {
                iter_lowercase(haystack).any(|other| other == lowercase_latin1(unit))
            }
            (Units::Latin1(haystack), Units::Latin1(needle)) => latin1_contains(haystack, needle),
            _ => {
                let needle = needle.to_lowercase();
                self.to_lowercase().windows(needle.len()).any(|window| window[0] == needle[0] && window == needle)
            }
        }
    }
}

/// The number of candidate offsets that a vectorised search rejects at once.
const STRIDE: usize = 32;

fn latin1_contains(haystack: &[u8], needle: &[u8]) -> bool {
    let Some(last_start) = haystack.len().checked_sub(needle.len()) else { return false };
    let (first, last) = (needle[0] | CASE_BIT, needle[needle.len() - 1] | CASE_BIT);
    let ends_match = |(&a, &z): (&u8, &u8)| (a | CASE_BIT == first) & (z | CASE_BIT == last);
    let (firsts, lasts) = (&haystack[..=last_start], &haystack[needle.len() - 1..]);
    let any_matches = |from: usize, count: usize| {
        let mut candidates = (from..).zip(firsts[from..][..count].iter().zip(&lasts[from..]));
        candidates.any(|(offset, ends)| {
            ends_match(ends) && iter_lowercase(&haystack[offset..][..needle.len()]).eq(iter_lowercase(needle))
        })
    };
    let ((first_strides, rest), (last_strides, _)) = (firsts.as_chunks::<STRIDE>(), lasts.as_chunks::<STRIDE>());
    let mut strides = first_strides.iter().zip(last_strides).enumerate();
    // Unlike `any`, a fold is vectorised.
    strides.any(|(offset, (a, z))| {
        a.iter().zip(z).fold(false, |any_match, ends| any_match | ends_match(ends))
            && any_matches(offset * STRIDE, STRIDE)
    }) || any_matches(firsts.len() - rest.len(), rest.len())
}

fn iter_lowercase(units: &[u8]) -> impl Iterator<Item = u8> {
    units.iter().map(|&unit| lowercase_latin1(unit))
}

/// Returns the lower case of `unit`, if that is one code unit and independent of context.
#[inline]
pub(crate) fn lowercase_unit(unit: u16) -> Option<u16> {
    static PAGES: [OnceLock<[Option<u16>; 256]>; 256] = [const { OnceLock::new() }; 256];
    let compute_lowercase = |unit: u16| match char::from_u32(unit.into()) {
        Some('Σ') => None,
        Some(character) => match character.to_lowercase() {
            mut lower if lower.len() == 1 => u16::try_from(u32::from(lower.next()?)).ok(),
            _ => None,
        },
        // Emoji have no case. For any other surrogate pair, the high surrogate has already returned `None`.
        None => matches!(unit, 0xD83C..=0xD83E | 0xDC00..).then_some(unit),
    };
    let [page, low] = unit.to_be_bytes();
    PAGES[usize::from(page)].get_or_init(|| std::array::from_fn(|low| compute_lowercase(unit & 0xFF00 | low as u16)))
        [usize::from(low)]
}

/// Returns the lower case of `unit`, which is always Latin-1.
#[inline]
pub(crate) const fn lowercase_latin1(unit: u8) -> u8 {
    const LOWER: [u8; 256] = {
        let (mut table, mut unit) = ([0; 256], 0);
        while unit < 256 {
            let upper = matches!(unit as u8, b'A'..=b'Z' | 0xC0..=0xD6 | 0xD8..=0xDE);
            table[unit] = unit as u8 | (upper as u8) << 5;
            unit += 1;
        }
        table
    };
    LOWER[unit as usize]
}

/// Lower-cases the inline string `packed`.
#[inline]
pub(crate) fn lowercase_inline(packed: u64) -> u64 {
    const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
    const ONES: u64 = HIGH_BITS >> 7;
    if packed & HIGH_BITS != 0 {
        return u64::from_le_bytes(packed.to_le_bytes().map(lowercase_latin1));
    }
    let from_a = packed + ONES * u64::from(0x80 - b'A');
    let past_z = packed + ONES * u64::from(0x7F - b'Z');
    packed | (from_a & !past_z & HIGH_BITS) >> 2
}
