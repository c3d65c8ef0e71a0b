//! Formats values that are not heap strings: JavaScript's `String(number)`, booleans and inline strings.

use crate::parse::{EXACT_DIGITS, ZEROS};
use crate::value::{Value, ValueKind};

/// The length of the longest formatted number, such as `-0.0000012345678901234567`.
pub(crate) const MAX_NUMBER_LENGTH: usize = 25;
const EIGHT_DIGITS: u64 = 100_000_000;

/// Up to sixteen Latin-1 code units, none of them NUL, with the first in the lowest byte.
#[derive(Clone, Copy)]
pub(crate) struct PackedString(u128);

impl PackedString {
    /// Formats `value`. Returns `None` for a heap string, a fraction or a number with too many digits.
    #[inline(always)]
    pub fn from_value(value: Value) -> Option<Self> {
        match value.kind() {
            ValueKind::InlineString(packed) => Some(packed.into()),
            ValueKind::Number(number) => format_inline(number).map(u128::from).or_else(|| format_integer(number)),
            ValueKind::Bool(boolean) => {
                Some(u64::from_le_bytes(if boolean { *b"true\0\0\0\0" } else { *b"false\0\0\0" }).into())
            }
            ValueKind::HeapString(_) => None,
        }
        .map(Self)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (128 - self.0.leading_zeros() as usize).div_ceil(8)
    }

    /// Returns the code units, zero-padded.
    #[inline(always)]
    pub fn padded(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }

    /// Appends to `units` with a fixed-size copy, which avoids a call to `memcpy`.
    #[inline(always)]
    pub fn append_to(self, units: &mut Vec<u8>) {
        let end = units.len() + self.len();
        units.extend_from_slice(&self.padded());
        units.truncate(end);
    }
}

/// Returns the eight decimal digits of `integer`, one per byte and the first lowest. Branch-free.
#[inline(always)]
fn split_eight_digits(integer: u64) -> u64 {
    let fours = (integer / 10_000) | (integer % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000F_000F_000F_000F;
    tens | (pairs - 10 * tens) << 8
}

/// Formats the nonzero `integer`, of at most eight digits, without leading zeros.
#[inline(always)]
fn format_eight_digits(integer: u64) -> u64 {
    let digits = split_eight_digits(integer);
    (digits | ZEROS) >> (digits.trailing_zeros() & !7)
}

/// Returns `number` if it is a non-negative integer with at most `digits` digits.
#[inline(always)]
fn to_natural(number: f64, digits: usize) -> Option<u64> {
    // Adding this leaves a natural number in the low bits.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    let shifted = number + ROUNDER;
    let integer = shifted.to_bits().wrapping_sub(ROUNDER.to_bits());
    (integer < 10u64.pow(digits as u32) && shifted - ROUNDER == number).then_some(integer)
}

/// Formats `number` as an inline string, if it is a non-negative integer that fits.
#[inline(always)]
pub(crate) fn format_inline(number: f64) -> Option<u64> {
    let integer = to_natural(number, Value::INLINE_CAPACITY)?;
    Some(if integer < 10 { integer | u64::from(b'0') } else { format_eight_digits(integer) })
}

/// Formats the nonzero `number`, if it is an integer with at most [`EXACT_DIGITS`] digits.
#[inline(never)]
fn format_integer(number: f64) -> Option<u128> {
    let integer = to_natural(number.abs(), EXACT_DIGITS)?;
    let digits = if integer < EIGHT_DIGITS {
        format_eight_digits(integer).into()
    } else {
        let high = PackedString(format_eight_digits(integer / EIGHT_DIGITS).into());
        high.0 | u128::from(split_eight_digits(integer % EIGHT_DIGITS) | ZEROS) << (8 * high.len())
    };
    Some(if number < 0.0 { digits << 8 | u128::from(b'-') } else { digits })
}

/// A buffer for formatting a value that is not a heap string.
pub(crate) struct NumberFormatter {
    packed: [u8; 16],
    float_buffer: ryu_js::Buffer,
}

impl NumberFormatter {
    #[inline(always)]
    pub fn new() -> Self {
        Self { packed: [0; 16], float_buffer: ryu_js::Buffer::new() }
    }

    /// Formats `value`. Returns an empty slice for a heap string.
    #[inline(always)]
    pub fn format(&mut self, value: Value) -> &[u8] {
        match (PackedString::from_value(value), value.kind()) {
            (Some(packed), _) => {
                self.packed = packed.padded();
                &self.packed[..packed.len()]
            }
            (_, ValueKind::Number(number)) => self.float_buffer.format(number).as_bytes(),
            _ => &[],
        }
    }
}
