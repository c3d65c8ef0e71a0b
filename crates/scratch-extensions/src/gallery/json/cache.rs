//! Keeps recently parsed documents, since each block of the extension takes its JSON as a string.

use scratch_strings::json::Document;
use scratch_value::{Heap, Value};

use crate::javascript;

const MAX_ENTRY_COUNT: usize = 8;
/// The bytes that the entries may take, apart from the most recent.
const MAX_BYTE_COUNT: usize = 32 << 20;

/// The bits of a string and the generation of its heap, which identify it without a comparison.
type StringId = (u64, u64);

fn get_string_id(heap: &Heap, string: Value) -> StringId {
    (string.to_bits(), heap.generation())
}

#[derive(Default)]
pub(super) struct Entry {
    pub document: Document,
    /// The string that was parsed, or nothing if that is the document's text.
    source: Vec<u16>,
    /// The last string that was found to be the source.
    id: Option<StringId>,
    /// The value of `lookup_count` when it was last used.
    last_use: u64,
}

impl Entry {
    /// Records that the document has been edited, and that `string`, if any, is its new text.
    pub fn set_source(&mut self, heap: &Heap, string: Option<Value>) {
        self.source.clear();
        self.id = string.map(|string| get_string_id(heap, string));
    }

    fn has_source(&self, source: &[u16]) -> bool {
        source == if self.source.is_empty() { self.document.text() } else { &self.source }
    }

    fn byte_count(&self) -> usize {
        self.document.byte_count() + self.source.capacity() * size_of::<u16>()
    }
}

#[derive(Default)]
pub(super) struct DocumentCache {
    entries: Vec<Entry>,
    lookup_count: u64,
    /// The string that is being looked up.
    source: Vec<u16>,
}

impl DocumentCache {
    /// Returns the entry for `JSON.parse(json)`, or `None` where that throws.
    #[inline]
    pub fn parse(&mut self, heap: &Heap, json: Value) -> Option<&mut Entry> {
        let id = Some(get_string_id(heap, json));
        let index = self.entries.iter().position(|entry| entry.id == id).or_else(|| self.find_or_insert(heap, json))?;
        self.lookup_count += 1;
        let entry = &mut self.entries[index];
        (entry.id, entry.last_use) = (id, self.lookup_count);
        Some(entry)
    }

    /// Returns the index of the entry whose source equals `json`.
    fn find_or_insert(&mut self, heap: &Heap, json: Value) -> Option<usize> {
        self.source.clear();
        javascript::push_string(heap, json, &mut self.source);
        if let Some(index) = self.entries.iter().position(|entry| entry.has_source(&self.source)) {
            return Some(index);
        }
        let mut evicted = None;
        while self.entries.len() == MAX_ENTRY_COUNT
            || self.entries.iter().map(Entry::byte_count).sum::<usize>() > MAX_BYTE_COUNT
        {
            let oldest = (0..self.entries.len()).min_by_key(|&index| self.entries[index].last_use)?;
            evicted = Some(self.entries.swap_remove(oldest));
        }
        // A large allocation is not reused, since it would go on displacing other entries.
        let mut entry =
            evicted.filter(|entry| entry.byte_count() < MAX_BYTE_COUNT / MAX_ENTRY_COUNT).unwrap_or_default();
        entry.document = entry.document.reuse(&self.source).ok()?;
        entry.source.clear();
        if !entry.has_source(&self.source) {
            entry.source.extend_from_slice(&self.source);
        }
        self.entries.push(entry);
        Some(self.entries.len() - 1)
    }
}
