//! Arithmetic in which JavaScript or Scratch differs from Rust.

use std::f64::consts::{LN_10, PI};

/// Every `f64` of at least this magnitude is an integer.
const MIN_ALWAYS_INTEGER: f64 = (1u64 << 52) as f64;

/// Rounds towards zero, and loses the sign of zero. On plain x86-64, `f64::trunc` is a library call.
#[inline]
fn truncate(number: f64) -> f64 {
    // SAFETY: the magnitude of `number` is below 2^52, so it is finite and fits in an `i64`.
    if number.abs() < MIN_ALWAYS_INTEGER { (unsafe { number.to_int_unchecked::<i64>() }) as f64 } else { number }
}

/// Returns whether `number` is an integer or infinite.
#[inline]
pub fn is_whole(number: f64) -> bool {
    // Adding this rounds away any fraction.
    let magnitude = number.abs();
    magnitude >= MIN_ALWAYS_INTEGER || magnitude + MIN_ALWAYS_INTEGER - MIN_ALWAYS_INTEGER == magnitude
}

/// Rounds down.
#[inline]
pub fn floor(number: f64) -> f64 {
    let integer = truncate(number);
    (if integer > number { integer - 1.0 } else { integer }).copysign(number)
}

/// JavaScript's `Math.round`: halves go up, and the sign of zero is kept.
#[inline]
pub fn round(number: f64) -> f64 {
    let up = -floor(-number);
    if up - 0.5 > number { up - 1.0 } else { up }
}

/// Scratch's `mod`, whose result has the sign of the divisor.
#[inline]
pub fn modulo(number: f64, divisor: f64) -> f64 {
    let quotient = number.abs() / divisor;
    let remainder = if divisor > 0.0 && divisor.is_finite() && quotient < MIN_ALWAYS_INTEGER {
        // Every step is exact, but the quotient may have been rounded up to the next integer.
        let rest = truncate(quotient).mul_add(-divisor, number.abs());
        let rest = if rest < 0.0 { rest + divisor } else { rest };
        if number > 0.0 {
            return rest;
        }
        rest.copysign(number)
    } else {
        number % divisor
    };
    if remainder / divisor < 0.0 { remainder + divisor } else { remainder }
}

/// Wraps into `min..max + 1`, as Scratch does for directions and costume numbers.
#[inline]
pub fn wrap(number: f64, min: f64, max: f64) -> f64 {
    if number > min && number <= max && number != 0.0 {
        return number;
    }
    let range = max - min + 1.0;
    number - floor((number - min) / range) * range
}

/// Returns the low 64 bits of the integer part of `number`, or 0 if it is not finite.
#[inline]
pub fn low_bits(number: f64) -> i64 {
    const WRAP: f64 = (1u128 << 64) as f64;
    if number.abs() < MIN_ALWAYS_INTEGER { number as i64 } else { (number % WRAP) as i128 as i64 }
}

/// JavaScript's conversion to a 32-bit integer.
#[inline]
pub fn to_int32(number: f64) -> i32 {
    low_bits(number) as i32
}

/// JavaScript's `toFixed`.
pub fn to_fixed(number: f64, decimals: u8) -> String {
    ryu_js::Buffer::new().format_to_fixed(number, decimals).to_owned()
}

/// JavaScript's `Math.pow`.
pub fn pow(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

/// Rounds to ten decimals, as Scratch does through `toFixed`.
fn round_to_ten_decimals(number: f64) -> f64 {
    let scaled = number.abs() * 1e10;
    let integer = (scaled + 0.5) as i64 as f64;
    // Away from a tie, the product's own rounding cannot change the outcome.
    if scaled < 1e12 && (scaled - integer).abs() < 0.499 {
        if number < 0.0 { -integer / 1e10 } else { integer / 1e10 }
    } else {
        to_fixed(number, 10).parse().unwrap_or(f64::NAN)
    }
}

/// Returns the sine of `degrees + 90 * quarter_turns` to ten decimals, if a short Taylor series determines them.
#[inline]
fn try_fast_sine(degrees: f64, quarter_turns: i64) -> Option<f64> {
    /// Adding this rounds to an integer, which is then in the low bits.
    const ROUNDER: f64 = 1.5 * MIN_ALWAYS_INTEGER;
    /// The Taylor series of the sine over its argument, and of the cosine, in the argument's square.
    const SERIES: [[f64; 8]; 2] = {
        let (mut series, mut power, mut factorial) = ([[0.0; 8]; 2], 0, 1.0);
        while power < 16 {
            series[1 - power % 2][power / 2] = if power / 2 % 2 == 0 { 1.0 } else { -1.0 } / factorial;
            power += 1;
            factorial *= power as f64;
        }
        series
    };
    let shifted = degrees * (1.0 / 90.0) + ROUNDER;
    let quadrant = (shifted.to_bits() as i64).wrapping_add(quarter_turns) as usize;
    let angle = (degrees - 90.0 * (shifted - ROUNDER)) * (PI / 180.0);
    let (terms, square) = (&SERIES[quadrant % 2], angle * angle);
    let pair = |index: usize| terms[index] + terms[index + 1] * square;
    let fourth = square * square;
    let sum = (pair(0) + pair(2) * fourth) + (pair(4) + pair(6) * fourth) * (fourth * fourth);
    let scaled = sum * ([angle, 1.0][quadrant % 2] * [1e10, -1e10][quadrant / 2 % 2]);
    let integer = scaled + ROUNDER - ROUNDER;
    // The series' error is below 1e-14, and that of Scratch's conversion to radians below 1e-17 per degree. The sign of
    // a zero result depends on that error.
    ((scaled - integer).abs() < 0.4998 - degrees.abs() * 1e-7 && integer != 0.0).then(|| integer / 1e10)
}

/// Scratch's `sin`, of degrees.
#[inline]
pub fn sin(degrees: f64) -> f64 {
    try_fast_sine(degrees, 0).unwrap_or_else(|| round_to_ten_decimals((PI * degrees / 180.0).sin()))
}

/// Scratch's `cos`, of degrees.
#[inline]
pub fn cos(degrees: f64) -> f64 {
    try_fast_sine(degrees, 1).unwrap_or_else(|| round_to_ten_decimals((PI * degrees / 180.0).cos()))
}

/// Scratch's `tan`, of degrees.
pub fn tan(degrees: f64) -> f64 {
    match degrees % 360.0 {
        90.0 | -270.0 => f64::INFINITY,
        270.0 | -90.0 => f64::NEG_INFINITY,
        degrees => round_to_ten_decimals((PI * degrees / 180.0).tan()),
    }
}

/// Scratch's `log`, which is not always `log10`.
pub fn log(number: f64) -> f64 {
    number.ln() / LN_10
}

/// Radians to degrees, rounded as Scratch rounds them.
#[inline]
pub fn degrees(radians: f64) -> f64 {
    radians * 180.0 / PI
}

/// Degrees to radians, rounded as Scratch rounds them.
#[inline]
pub fn radians(degrees: f64) -> f64 {
    degrees * PI / 180.0
}
