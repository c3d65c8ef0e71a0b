//! Scratch's casts.

use crate::case::lowercase_inline;
use crate::format::{MAX_NUMBER_LENGTH, NumberFormatter, format_inline};
use crate::heap::Heap;
use crate::parse::parse_inline;
use crate::string::Units;
use crate::value::{Value, ValueKind};

/// A value cast to a list index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListIndex {
    /// A 1-based index, which may be fractional or out of range.
    At(f64),
    /// `last`
    Last,
    /// `random` or `any`
    Random,
    /// `all`
    All,
}

const fn pack(units: &[u8]) -> u64 {
    match Value::inline(units).expect("the keyword fits inline").kind() {
        ValueKind::InlineString(packed) => packed,
        _ => unreachable!(),
    }
}

impl Heap {
    /// Casts `value` to a number as comparisons do. Returns NaN if it must be compared as a string.
    #[inline(always)]
    pub fn numeric(&self, value: Value) -> f64 {
        match value.kind() {
            ValueKind::Number(number) => number,
            ValueKind::Bool(boolean) => u8::from(boolean).into(),
            ValueKind::InlineString(packed) => parse_inline(packed),
            ValueKind::HeapString(handle) => {
                self.resolve_handle(handle).map_or(f64::NAN, |(store, span)| store.get_number(span))
            }
        }
    }

    /// Casts `value` to a number as arithmetic does, with 0 for NaN.
    #[inline(always)]
    pub fn to_number(&self, value: Value) -> f64 {
        let number = self.numeric(value);
        if number.is_nan() { 0.0 } else { number }
    }

    /// Casts `value` to a boolean.
    #[inline]
    pub fn to_bool(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Number(number) => number != 0.0 && !number.is_nan(),
            ValueKind::Bool(boolean) => boolean,
            ValueKind::InlineString(packed) => {
                ![0, const { pack(b"0") }, const { pack(b"false") }].contains(&lowercase_inline(packed))
            }
            ValueKind::HeapString(_) => !value.same_bits(Value::UNDEFINED),
        }
    }

    /// Returns whether `pick random` treats `value` as an integer.
    #[inline(always)]
    pub fn is_int(&self, value: Value) -> bool {
        match value.kind() {
            // From 1e21, JavaScript formats a number with an exponent, and Scratch's test fails.
            ValueKind::Number(number) => number.is_nan() || (number.abs() < 1e21 && crate::math::is_whole(number)),
            ValueKind::Bool(_) => true,
            _ => !value.same_bits(Value::UNDEFINED) && !self.has_decimal_point(value),
        }
    }

    #[inline(never)]
    fn has_decimal_point(&self, string: Value) -> bool {
        self.units(string, &mut NumberFormatter::new()).iter().any(|unit| unit == u16::from(b'.'))
    }

    /// Casts `value` to a list index.
    #[inline]
    pub fn to_list_index(&self, value: Value) -> ListIndex {
        match value.kind() {
            ValueKind::InlineString(packed) if packed == const { pack(b"last") } => ListIndex::Last,
            ValueKind::InlineString(packed) if packed == const { pack(b"all") } => ListIndex::All,
            ValueKind::InlineString(packed)
                if [const { pack(b"random") }, const { pack(b"any") }].contains(&packed) =>
            {
                ListIndex::Random
            }
            _ => ListIndex::At(self.to_number(value)),
        }
    }

    /// Returns the number that formats as exactly `string`, if there is one other than NaN.
    #[inline]
    pub fn canonical_number(&self, string: Value) -> Option<f64> {
        if !string.is_string() || self.length(string) > MAX_NUMBER_LENGTH {
            return None;
        }
        let number = self.numeric(string);
        let is_canonical = || match (string.kind(), format_inline(number)) {
            (ValueKind::InlineString(packed), Some(formatted)) => packed == formatted,
            _ => self
                .units(string, &mut NumberFormatter::new())
                .same(Units::Latin1(NumberFormatter::new().format(number.into()))),
        };
        (!number.is_nan() && is_canonical()).then_some(number)
    }

    /// Returns whether `value` is exactly the ASCII string `word`.
    pub fn is_word(&self, value: Value, word: &str) -> bool {
        value.is_string() && self.text(value).units().same(Units::Latin1(word.as_bytes()))
    }
}
