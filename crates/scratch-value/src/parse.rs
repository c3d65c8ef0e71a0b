//! JavaScript's conversion of a string to a number.

use crate::string::Units;
use crate::value::inline_length;

/// Every integer with this many digits is exact as an `f64`, and is formatted without an exponent.
pub(crate) const EXACT_DIGITS: usize = 15;
pub(crate) const ZEROS: u64 = u64::from_le_bytes(*b"00000000");

/// Returns whether JavaScript's `trim` removes `unit`.
#[inline]
pub const fn is_js_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// JavaScript's `Number(string)`, except that a blank string is NaN, as Scratch's comparisons require.
pub fn parse_number(string: Units<'_>) -> f64 {
    if let Units::Latin1(digits) = string
        && (1..=EXACT_DIGITS).contains(&digits.len())
        && digits.iter().all(u8::is_ascii_digit)
    {
        return digits.iter().fold(0, |integer, digit| integer * 10 + i64::from(digit - b'0')) as f64;
    }
    let Some(start) = string.iter().position(|unit| !is_js_space(unit)) else { return f64::NAN };
    let end = string.len() - string.iter().rev().take_while(|&unit| is_js_space(unit)).count();
    match string {
        Units::Latin1(units) => parse_trimmed(&units[start..end]),
        Units::Utf16(units) => {
            let latin1: Result<Vec<u8>, _> = units[start..end].iter().map(|&unit| u8::try_from(unit)).collect();
            latin1.map_or(f64::NAN, |units| parse_trimmed(&units))
        }
    }
}

/// Returns whether no numeric string starts with `first`, which is 0 for an empty string.
#[inline]
pub(crate) fn cannot_start_number(first: u8) -> bool {
    const CAN_START_NUMBER: [bool; 256] = {
        let (mut table, mut unit) = ([false; 256], 0);
        while unit < table.len() {
            table[unit] = is_js_space(unit as u16) || matches!(unit as u8, b'0'..=b'9' | b'+' | b'-' | b'.' | b'I');
            unit += 1;
        }
        table
    };
    !CAN_START_NUMBER[usize::from(first)]
}

/// [`parse_number`] for the inline string `packed`.
#[inline(always)]
pub(crate) fn parse_inline(packed: u64) -> f64 {
    if cannot_start_number(packed as u8) {
        return f64::NAN;
    }
    parse_natural(packed).map_or_else(|| parse_inline_slow(packed), f64::from)
}

/// Parses the inline string `packed` if it consists of digits. Has no loop, to avoid branch mispredictions.
#[inline]
pub(crate) fn parse_natural(packed: u64) -> Option<u32> {
    // Shifts the digits to the top bytes, after leading zeros. An empty string is not shifted, and fails the test.
    let digits = (packed ^ ZEROS).wrapping_shl(packed.leading_zeros() & !7);
    if (digits | digits.wrapping_add(0x0606_0606_0606_0606)) & 0xF0F0_F0F0_F0F0_F0F0 != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) as u32)
}

#[inline(never)]
fn parse_inline_slow(packed: u64) -> f64 {
    let bytes = packed.to_le_bytes();
    let string = &bytes[..inline_length(packed)];
    let (sign, digits) = string.strip_prefix(b"-").map_or((1.0, string), |digits| (-1.0, digits));
    // Both the digits and the power of ten are exact, so one division rounds correctly.
    let (mut integer, mut scale, mut has_digit) = (0, 0, false);
    for &unit in digits {
        match unit {
            b'0'..=b'9' => (integer, scale, has_digit) = (integer * 10 + i32::from(unit - b'0'), scale * 10, true),
            b'.' if scale == 0 => scale = 1,
            _ => return parse_number(Units::Latin1(string)),
        }
    }
    if has_digit { sign * f64::from(integer) / f64::from(scale.max(1)) } else { f64::NAN }
}

fn parse_trimmed(string: &[u8]) -> f64 {
    match string {
        [b'0', b'x' | b'X', digits @ ..] => parse_radix(digits, 4),
        [b'0', b'o' | b'O', digits @ ..] => parse_radix(digits, 3),
        [b'0', b'b' | b'B', digits @ ..] => parse_radix(digits, 1),
        b"Infinity" | b"+Infinity" => f64::INFINITY,
        b"-Infinity" => f64::NEG_INFINITY,
        // The library's grammar equals JavaScript's, once `inf` and `nan` are excluded.
        [.., b'0'..=b'9' | b'.'] => fast_float2::parse(string).unwrap_or(f64::NAN),
        _ => f64::NAN,
    }
}

fn parse_radix(digits: &[u8], bits_per_digit: u32) -> f64 {
    let (mut significand, mut dropped_bits) = (0u128, 0i32);
    for &digit in digits {
        let Some(digit) = char::from(digit).to_digit(1 << bits_per_digit) else { return f64::NAN };
        if significand >> 120 == 0 {
            significand = significand << bits_per_digit | u128::from(digit);
        } else {
            // A sticky bit: this far below the precision of an `f64`, only "nonzero" affects rounding.
            significand |= u128::from(digit != 0);
            dropped_bits = dropped_bits.saturating_add(bits_per_digit as i32);
        }
    }
    match i64::try_from(significand) {
        _ if digits.is_empty() => f64::NAN,
        Ok(small) => small as f64,
        Err(_) => significand as f64 * 2f64.powi(dropped_bits),
    }
}
