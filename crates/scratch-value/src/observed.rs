//! Decides when a numeric string can be replaced by its number.

use crate::parse::parse_natural;
use crate::{Heap, Value, ValueKind};

bitflags::bitflags! {
    /// The distinctions between values that a consumer can observe.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ObservedProperties: u8 {
        /// An integer versus its string.
        const INTEGER_STRING = 1;
        /// A fraction versus its string.
        const FRACTION_STRING = 1 << 1;
        /// An infinity, or a number with an exponent, versus its string.
        const EXTREME_STRING = 1 << 2;
        /// Negative zero versus zero.
        const ZERO_SIGN = 1 << 3;
        /// Any number versus its string.
        const TEXT = Self::INTEGER_STRING.bits() | Self::FRACTION_STRING.bits() | Self::EXTREME_STRING.bits();
    }
}

impl ObservedProperties {
    /// Returns the number that can replace the string `value` without an observable difference.
    #[inline]
    pub fn try_convert_to_number(self, heap: &Heap, value: Value) -> Option<f64> {
        if let ValueKind::InlineString(packed) = value.kind()
            && let Some(natural) = parse_natural(packed).filter(|_| packed as u8 != b'0' || packed >> 8 == 0)
        {
            return (!self.contains(Self::INTEGER_STRING)).then_some(natural.into());
        }
        let number = heap.canonical_number(value)?;
        let magnitude = number.abs();
        let mut differences = if number as i64 as f64 == number { Self::INTEGER_STRING } else { Self::FRACTION_STRING };
        if magnitude >= 1e18 || (magnitude < 1e-6 && magnitude != 0.0) {
            differences = Self::TEXT;
            if magnitude.is_infinite() {
                differences = Self::EXTREME_STRING | Self::INTEGER_STRING;
            }
        }
        (!self.intersects(differences)).then_some(number)
    }
}
