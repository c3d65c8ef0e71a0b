//! The NaN-boxed value.

use std::fmt;

const TAG_SHIFT: u32 = 48;
const PAYLOAD_MASK: u64 = (1 << TAG_SHIFT) - 1;
const INLINE_TAG: u64 = 0x7FF9;
const HEAP_STRING_TAG: u64 = 0x7FFA;
const BOOL_TAG: u64 = 0x7FFB;

/// Identifies the store that holds a string. A handle has this in its high half, and a slot index in its low half.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Space {
    Main,
    Literals,
    Worker,
    /// No store: the slot index is the string's single code unit, which is not Latin-1.
    SingleUnit,
}

impl Space {
    /// Returns the string in `slot` of this space.
    #[inline(always)]
    pub const fn make_value(self, slot: u32) -> Value {
        Value::from_handle(slot as u64 | (self as u64) << 32)
    }

    /// Returns the slot index of `handle`, if it belongs to this space.
    #[inline]
    pub fn get_slot(self, handle: u64) -> Option<usize> {
        (handle >> 32 == self as u64).then_some(handle as u32 as usize)
    }
}

/// A number, a boolean or a string.
///
/// A number is stored as its IEEE 754 bits. Any other value is a tagged quiet NaN, so `x == x` on the float means "a
/// number other than NaN", and arithmetic on any other value produces NaN.
///
/// A string of up to six Latin-1 code units, none of them NUL, is always inline, with the first in the lowest byte.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Value(f64);

/// The decoded form of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueKind {
    /// Any number, NaN included.
    Number(f64),
    /// A boolean.
    Bool(bool),
    /// An inline string, as its packed code units.
    InlineString(u64),
    /// A heap string, as its handle.
    HeapString(u64),
}

impl Value {
    /// The maximum length of an inline string.
    pub const INLINE_CAPACITY: usize = 6;
    /// The bit offset of the tag.
    pub const TAG_SHIFT: u32 = TAG_SHIFT;
    /// The tag of a heap string.
    pub const HEAP_STRING_TAG: u64 = HEAP_STRING_TAG;
    /// The empty string.
    pub const EMPTY: Self = Self::from_packed(0);
    /// The number zero.
    pub const ZERO: Self = Self(0.0);
    /// The boolean `false`.
    pub const FALSE: Self = Self::bool(false);
    /// The boolean `true`.
    pub const TRUE: Self = Self::bool(true);

    /// JavaScript's `undefined`. It acts as the string `undefined`, except that it is falsy, is not an integer, is
    /// identical only to itself, and is empty in a list's contents. It is the first literal of every heap.
    pub const UNDEFINED: Self = Space::Literals.make_value(0);

    /// Boxes `number`, canonicalising NaN so that it cannot alias a tag.
    #[inline]
    pub const fn number(number: f64) -> Self {
        Self(if number.is_nan() { f64::NAN } else { number })
    }

    /// Boxes `boolean`.
    #[inline]
    pub const fn bool(boolean: bool) -> Self {
        Self::from_bits(BOOL_TAG << TAG_SHIFT | boolean as u64)
    }

    /// Returns `units` as an inline string, if they fit.
    #[inline]
    pub const fn inline(units: &[u8]) -> Option<Self> {
        if units.len() > Self::INLINE_CAPACITY {
            return None;
        }
        let (mut packed, mut index) = (0, 0);
        while index < units.len() {
            if units[index] == 0 {
                return None;
            }
            packed |= (units[index] as u64) << (8 * index);
            index += 1;
        }
        Some(Self::from_packed(packed))
    }

    #[inline]
    pub(crate) const fn from_packed(packed: u64) -> Self {
        Self::from_bits(INLINE_TAG << TAG_SHIFT | packed)
    }

    #[inline]
    pub(crate) const fn from_handle(handle: u64) -> Self {
        Self::from_bits(HEAP_STRING_TAG << TAG_SHIFT | handle)
    }

    /// Reinterprets `bits` as a value.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(f64::from_bits(bits))
    }

    /// Returns the NaN-boxed representation.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// Returns the number, if this is a number other than NaN.
    #[inline]
    pub fn plain_number(self) -> Option<f64> {
        (!self.0.is_nan()).then_some(self.0)
    }

    /// Decodes the tag and the payload.
    #[inline]
    pub const fn kind(self) -> ValueKind {
        let bits = self.to_bits();
        match bits >> TAG_SHIFT {
            INLINE_TAG => ValueKind::InlineString(bits & PAYLOAD_MASK),
            HEAP_STRING_TAG => ValueKind::HeapString(bits & PAYLOAD_MASK),
            BOOL_TAG => ValueKind::Bool(bits & 1 == 1),
            _ => ValueKind::Number(self.0),
        }
    }

    /// Returns whether this is a string.
    #[inline]
    pub const fn is_string(self) -> bool {
        matches!(self.kind(), ValueKind::InlineString(_) | ValueKind::HeapString(_))
    }

    /// Returns whether `other` has the same bits. Equal heap strings may have different bits.
    #[inline]
    pub const fn same_bits(self, other: Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

/// Returns the length of the inline string `packed`.
#[inline]
pub(crate) const fn inline_length(packed: u64) -> usize {
    (64 - packed.leading_zeros() as usize).div_ceil(8)
}

impl Default for Value {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::number(number)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            ValueKind::Number(number) => write!(f, "{number:?}"),
            ValueKind::Bool(boolean) => write!(f, "{boolean}"),
            ValueKind::InlineString(packed) => {
                write!(f, "\"{}\"", packed.to_le_bytes()[..inline_length(packed)].escape_ascii())
            }
            ValueKind::HeapString(handle) => write!(f, "string#{handle:x}"),
        }
    }
}
