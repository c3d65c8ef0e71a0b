//! Scratch's `length of` and `letter of`.

use crate::format::{MAX_NUMBER_LENGTH, NumberFormatter, PackedString};
use crate::heap::Heap;
use crate::string::Units;
use crate::value::{Space, Value, ValueKind, inline_length};

/// Caches the last number passed to `letter of`, because a loop usually reads its other digits next.
pub(crate) struct FormattedNumber {
    number: Value,
    len: usize,
    /// Zero-padded.
    units: [u8; MAX_NUMBER_LENGTH + 1],
}

impl FormattedNumber {
    #[inline]
    fn new(number: Value) -> Self {
        let (mut formatter, mut units) = (NumberFormatter::new(), [0; _]);
        let string = formatter.format(number);
        units[..string.len()].copy_from_slice(string);
        Self { number, len: string.len(), units }
    }

    #[inline(always)]
    fn letter(&self, index: u64) -> Value {
        Value::from_packed(self.units[index.min(MAX_NUMBER_LENGTH as u64) as usize].into())
    }
}

impl Default for FormattedNumber {
    fn default() -> Self {
        Self::new(Value::ZERO)
    }
}

impl Heap {
    /// Returns the length of `value` as a string, in code units.
    #[inline]
    pub fn length(&self, value: Value) -> usize {
        match value.kind() {
            ValueKind::InlineString(packed) => inline_length(packed),
            ValueKind::HeapString(handle) => {
                self.resolve_handle(handle).map_or(1, |(store, span)| store.spans.items[span].len())
            }
            _ if value.same_bits(self.last_formatted.number) => self.last_formatted.len,
            _ => compute_formatted_length(value),
        }
    }

    /// The fast path of [`Heap::letter`]. Returns `None` if that would allocate or format a number.
    #[inline(always)]
    pub fn try_letter_fast(&self, position: f64, value: Value) -> Option<Value> {
        let index = to_index(position);
        match value.kind() {
            ValueKind::InlineString(packed) => Some(Value::from_packed((packed >> (8 * index.min(7))) & 0xFF)),
            ValueKind::HeapString(handle) => match self.get_heap_unit(handle, index.try_into().ok()?) {
                None => Some(Value::EMPTY),
                Some(0) => None,
                Some(unit @ ..256) => Some(Value::from_packed(unit.into())),
                Some(unit) => Some(Space::SingleUnit.make_value(unit.into())),
            },
            _ => value.same_bits(self.last_formatted.number).then(|| self.last_formatted.letter(index)),
        }
    }

    /// Scratch's `letter of`. `position` is 1-based.
    #[inline]
    pub fn letter(&mut self, position: f64, value: Value) -> Value {
        if !value.is_string() {
            self.last_formatted = FormattedNumber::new(value);
            return self.last_formatted.letter(to_index(position));
        }
        let unit = usize::try_from(to_index(position))
            .ok()
            .and_then(|index| self.units(value, &mut NumberFormatter::new()).get(index));
        self.alloc(Units::Utf16(unit.as_slice()))
    }
}

/// Converts the 1-based `position` to a 0-based index. A position below 1 wraps to a huge index.
#[inline(always)]
fn to_index(position: f64) -> u64 {
    (position as i64).wrapping_sub(1) as u64
}

#[inline(never)]
fn compute_formatted_length(value: Value) -> usize {
    PackedString::from_value(value).map_or_else(|| NumberFormatter::new().format(value).len(), PackedString::len)
}
