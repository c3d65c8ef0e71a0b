//! The layout of a target's variables and lists.

use scratch_value::{List, Value};

/// A target's storage: the payload of the last `Return`, then its variables, then its lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// How many variables it has.
    pub variables: usize,
    /// How many lists it has.
    pub lists: usize,
}

impl Layout {
    /// The offset of the payload of the last `Return`.
    pub const RESULT: usize = 0;

    /// Returns the offset of the variable `slot`.
    pub const fn variable(self, slot: usize) -> usize {
        size_of::<Value>() * (1 + slot)
    }

    /// Returns the offset of the list `slot`.
    pub const fn list(self, slot: usize) -> usize {
        self.variable(self.variables) + size_of::<List>() * slot
    }

    /// Returns the total size.
    pub const fn bytes(self) -> usize {
        self.list(self.lists)
    }
}
