//! A Scratch list, with a header that generated code reads and writes directly.

use std::mem::offset_of;

use crate::format::NumberFormatter;
use crate::heap::{Heap, SMALL_STRING_LIMIT};
use crate::search::SearchIndex;
use crate::store::Buffer;
use crate::string::Units;
use crate::value::Value;

/// A list of values. Appending, and deleting at either end, take amortised constant time.
///
/// Generated code may overwrite an item, decrease `len`, and write the item at `len` and increment it while `len <
/// capacity`. Except for an append, it then clears `is_index_valid` if the list is ever searched.
#[repr(C)]
pub struct List {
    items: *mut Value,
    len: usize,
    capacity: usize,
    is_index_valid: usize,
    /// The offset of `items` in `buffer`. The elements before it are deleted but initialised.
    front: usize,
    limit: usize,
    /// The allocation. Its length is stale except inside [`List::mutate_buffer`].
    buffer: Vec<Value>,
    search: Option<Box<SearchIndex>>,
}

// SAFETY: `items` points into `buffer`, which the list owns.
unsafe impl Send for List {}

impl List {
    /// The offset of the pointer to the first item.
    pub const ITEMS_OFFSET: usize = offset_of!(Self, items);
    /// The offset of the number of items.
    pub const LEN_OFFSET: usize = offset_of!(Self, len);
    /// The offset of the length up to which generated code may append without calling a helper.
    pub const CAPACITY_OFFSET: usize = offset_of!(Self, capacity);
    /// The offset of the word that is zero when the search index is stale.
    pub const INDEX_VALID_OFFSET: usize = offset_of!(Self, is_index_valid);

    /// Creates a list of `items`. Nothing can be added while its length is at least `limit`.
    pub fn new(items: Vec<Value>, limit: usize) -> Self {
        let len = items.len();
        let mut list = Self {
            items: std::ptr::null_mut(),
            len,
            capacity: 0,
            is_index_valid: 0,
            front: 0,
            limit,
            buffer: items,
            search: None,
        };
        list.mutate_buffer(|_, _| {});
        list
    }

    /// Returns the items.
    #[inline]
    pub fn items(&self) -> &[Value] {
        // SAFETY: `items` points to `len` initialised elements of `buffer`. `mutate_buffer` establishes that, and
        // generated code writes an item before it increments `len`.
        unsafe { std::slice::from_raw_parts(self.items, self.len) }
    }

    /// Returns the items mutably. An item may only be replaced by an equal value, or searches become wrong.
    pub fn items_mut(&mut self) -> &mut [Value] {
        // SAFETY: `items` points to `len` initialised elements of `buffer`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.items, self.len) }
    }

    /// Returns the size of the allocation, in bytes.
    pub fn bytes(&self) -> usize {
        self.buffer.capacity() * size_of::<Value>()
    }

    /// Returns whether appending would reallocate.
    pub fn needs_reallocation(&self) -> bool {
        self.len < self.limit && self.len == self.buffer.capacity() - self.front
    }

    #[inline]
    fn mutate_buffer(&mut self, mutate: impl FnOnce(&mut Vec<Value>, &mut usize)) {
        debug_assert!(self.front + self.len <= self.buffer.capacity());
        // SAFETY: the `len` items are initialised and within the capacity, and the `front` elements before them were
        // initialised before they were deleted.
        unsafe { self.buffer.set_len(self.front + self.len) };
        mutate(&mut self.buffer, &mut self.front);
        self.items = self.buffer.as_mut_ptr().wrapping_add(self.front);
        self.len = self.buffer.len() - self.front;
        self.capacity = (self.buffer.capacity() - self.front).min(self.limit);
    }

    /// Appends `item`, unless the list is at its limit.
    pub fn push(&mut self, item: Value) {
        if self.len < self.limit {
            self.mutate_buffer(|buffer, front| {
                compact_front(buffer, front);
                buffer.push(item);
            });
        }
    }

    /// Overwrites the item at `index`. Panics if that is out of range.
    pub fn set(&mut self, index: usize, item: Value) {
        self.is_index_valid = 0;
        self.mutate_buffer(|buffer, front| buffer[*front + index] = item);
    }

    /// Inserts `item` before `index`. At the limit, the last item is removed. Panics if `index` exceeds the length.
    pub fn insert(&mut self, index: usize, item: Value) {
        if index >= self.limit {
            return;
        }
        // Checked here, because a panic inside `mutate_buffer` could leave the header out of step with the buffer.
        assert!(index <= self.len, "insertion index {index} exceeds the length {}", self.len);
        let (len, limit) = (self.len, self.limit);
        self.is_index_valid = 0;
        self.mutate_buffer(|buffer, front| {
            if index < len / 2 {
                if *front == 0 {
                    *front = len / 4 + 1;
                    buffer.splice(..0, std::iter::repeat_n(Value::ZERO, *front));
                }
                buffer.copy_within(*front..*front + index, *front - 1);
                *front -= 1;
                buffer[*front + index] = item;
            } else {
                compact_front(buffer, front);
                buffer.insert(*front + index, item);
            }
            if len >= limit {
                buffer.pop();
            }
        });
    }

    /// Removes the item at `index` by moving the shorter side. Panics if `index` is out of range.
    #[inline]
    pub fn remove(&mut self, index: usize) {
        let len = self.len;
        self.is_index_valid = 0;
        self.mutate_buffer(|buffer, front| {
            if index < len / 2 {
                if index > 0 {
                    buffer.copy_within(*front..*front + index, *front + 1);
                }
                *front += 1;
            } else {
                buffer.remove(*front + index);
            }
        });
    }

    /// Deletes every item.
    pub fn clear(&mut self) {
        self.is_index_valid = 0;
        self.mutate_buffer(|buffer, front| {
            buffer.clear();
            *front = 0;
        });
    }

    /// Returns the index of the first item that equals `needle` under Scratch's `=`.
    #[inline]
    pub fn find(&mut self, heap: &Heap, needle: Value) -> Option<usize> {
        // SAFETY: `items` points to `len` initialised elements of `buffer`, which is not mutated while the slice lives.
        // Calling `items()` would also borrow `search`.
        let (items, search) =
            (unsafe { std::slice::from_raw_parts(self.items, self.len) }, self.search.get_or_insert_default());
        if std::mem::replace(&mut self.is_index_valid, 1) == 0 {
            search.invalidate();
        }
        search.find(heap, items, needle)
    }

    /// Joins the items with spaces, or without if each is a single code unit.
    pub fn contents(&self, heap: &mut Heap) -> Value {
        let has_separators = !self.items().iter().all(|&item| item.is_string() && heap.length(item) == 1);
        let (mut string, mut formatter) = (Buffer::Latin1(Vec::with_capacity(self.len)), NumberFormatter::new());
        for (index, &item) in self.items().iter().enumerate() {
            if has_separators && index > 0 {
                string.append(Units::Latin1(b" "));
            }
            match heap.units(item, &mut formatter) {
                _ if item.same_bits(Value::UNDEFINED) => {}
                units if string.can_hold(units) => string.append(units),
                units => string = Buffer::concat(&[string.units(0..string.len()), units], 0),
            }
            if string.len() > Heap::MAX_STRING_LENGTH {
                break;
            }
        }
        if string.len() < SMALL_STRING_LIMIT {
            heap.alloc(string.units(0..string.len()))
        } else {
            heap.alloc_buffer(string, 0)
        }
    }
}

/// If `buffer` is full and mostly deleted items, removes those instead of letting it reallocate.
fn compact_front(buffer: &mut Vec<Value>, front: &mut usize) {
    if buffer.len() == buffer.capacity() && *front > buffer.len() / 2 {
        buffer.drain(..std::mem::take(front));
    }
}

impl Clone for List {
    fn clone(&self) -> Self {
        Self::new(self.items().to_vec(), self.limit)
    }
}
