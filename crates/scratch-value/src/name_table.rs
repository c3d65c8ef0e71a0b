//! Finds a costume, sound, sprite or message by name in constant time.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::heap::Heap;
use crate::value::{Value, ValueKind};

/// Maps a case-sensitive name to the index of its first occurrence.
#[derive(Clone, Default)]
pub struct NameTable {
    inline_names: FxHashMap<u64, usize>,
    heap_names: FxHashMap<Vec<u16>, usize>,
}

impl NameTable {
    /// Creates a table of `names`, which must be strings.
    pub fn new(heap: &Heap, names: impl IntoIterator<Item = Value>) -> Self {
        let mut table = Self::default();
        for (position, name) in names.into_iter().enumerate() {
            match name.kind() {
                ValueKind::InlineString(packed) => table.inline_names.entry(packed).or_insert(position),
                _ => table.heap_names.entry(heap.to_utf16(name)).or_insert(position),
            };
        }
        table
    }

    /// Returns the index of `name`. A number or a boolean matches nothing.
    #[inline]
    pub fn position(&self, heap: &Heap, name: Value) -> Option<usize> {
        match name.kind() {
            ValueKind::InlineString(packed) => self.inline_names.get(&packed).copied(),
            ValueKind::HeapString(handle) => {
                let units: SmallVec<u16, 32> = heap.get_heap_units(handle).iter().collect();
                self.heap_names.get(&units[..]).copied()
            }
            _ => None,
        }
    }

    /// Returns the index of `name` after casting it to a string.
    #[inline]
    pub fn get_index_after_cast(&self, heap: &Heap, name: Value) -> Option<usize> {
        if name.is_string() {
            return self.position(heap, name);
        }
        let mut scratch_heap = Heap::default();
        let name = scratch_heap.alloc(heap.text(name).units());
        self.position(&scratch_heap, name)
    }
}
