//! Views of strings, which are UTF-16 to a project, and are stored as Latin-1 or UTF-16.

/// At least the length of the longest formatted number.
const BUFFER_CAPACITY: usize = 30;

/// A value cast to a string: borrowed from its heap, or formatted into an inline buffer.
#[derive(Clone, Copy)]
pub struct Text<'heap>(Storage<'heap>);

#[derive(Clone, Copy)]
enum Storage<'heap> {
    Inline([u8; BUFFER_CAPACITY], u8),
    Borrowed(Units<'heap>),
}

impl<'heap> Text<'heap> {
    #[inline]
    pub(crate) fn from_formatted(units: &[u8]) -> Self {
        let mut bytes = [0; BUFFER_CAPACITY];
        bytes[..units.len()].copy_from_slice(units);
        Self(Storage::Inline(bytes, units.len() as u8))
    }

    #[inline]
    pub(crate) fn from_inline(packed: u64) -> Self {
        let mut bytes = [0; BUFFER_CAPACITY];
        bytes[..8].copy_from_slice(&packed.to_le_bytes());
        Self(Storage::Inline(bytes, crate::value::inline_length(packed) as u8))
    }

    #[inline]
    pub(crate) fn borrowed(units: Units<'heap>) -> Self {
        Self(Storage::Borrowed(units))
    }

    /// Returns the code units.
    #[inline]
    pub fn units(&self) -> Units<'_> {
        match &self.0 {
            Storage::Inline(bytes, len) => Units::Latin1(&bytes[..usize::from(*len)]),
            Storage::Borrowed(units) => *units,
        }
    }
}

/// A slice of UTF-16 code units.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    /// Code units below 256, one byte each.
    Latin1(&'a [u8]),
    /// Any code units, including lone surrogates.
    Utf16(&'a [u16]),
}

impl<'a> Units<'a> {
    /// Returns the number of code units.
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Latin1(units) => units.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    /// Returns whether the slice is empty.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Returns the code unit at the 0-based `index`.
    #[inline]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Self::Latin1(units) => units.get(index).map(|&unit| unit.into()),
            Self::Utf16(units) => units.get(index).copied(),
        }
    }

    /// Iterates over the code units.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + Clone + 'a {
        let (latin1, utf16): (&[u8], &[u16]) = match self {
            Self::Latin1(units) => (units, &[]),
            Self::Utf16(units) => (&[], units),
        };
        latin1.iter().map(|&unit| unit.into()).chain(utf16.iter().copied())
    }

    /// Returns whether every code unit is below 256.
    #[inline]
    pub(crate) fn fits_latin1(self) -> bool {
        // A chunk has no early exit, so that it is vectorised.
        let fits = |chunk: &[u16]| chunk.iter().fold(0, |bits, unit| bits | unit) < 256;
        if let Self::Utf16(units) = self { units.chunks(128).all(fits) } else { true }
    }

    /// Returns whether `other` has the same code units, in either encoding.
    pub fn same(self, other: Units<'_>) -> bool {
        match (self, other) {
            (Units::Latin1(a), Units::Latin1(b)) => a == b,
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }

    /// Converts to a Rust string, with U+FFFD for each lone surrogate.
    pub fn to_string_lossy(self) -> String {
        char::decode_utf16(self.iter()).map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }
}
