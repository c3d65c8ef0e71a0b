//! `item # of`: a linear scan, then a hash index once a list is searched more often than it is modified.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::case::lowercase_inline;
use crate::heap::Heap;
use crate::value::{Value, ValueKind};

/// The cost of indexing one item, in scanned items.
const INDEXING_COST: usize = 8;

/// The length up to which a list is searched for a string by plain comparisons.
const MAX_COMPARED_ITEMS: usize = 2;

const INLINE_CACHE_SIZE: usize = 256;
/// The number of items that a vectorised scan compares at once.
const STRIDE: usize = 8;

#[derive(Default)]
pub(crate) struct SearchIndex {
    /// The first index of each key among the first `indexed_count` items.
    first_indexes: FxHashMap<u64, u32>,
    indexed_count: usize,
    /// A direct-mapped cache from an inline string's bits to its index. Valid as long as the hash index is.
    inline_cache: Vec<(u64, u32)>,
    scanned_count: usize,
}

impl SearchIndex {
    /// Must be called after any modification other than an append.
    pub fn invalidate(&mut self) {
        if self.indexed_count > 0 {
            *self = Self::default();
        }
        self.scanned_count = 0;
    }

    #[inline]
    pub fn find(&mut self, heap: &Heap, items: &[Value], needle: Value) -> Option<usize> {
        // Comparing first code units rejects most strings, which is cheaper than casting or hashing `needle`.
        if items.len() <= MAX_COMPARED_ITEMS && needle.is_string() {
            return items.iter().position(|&item| heap.equals(item, needle));
        }
        let bits = needle.to_bits();
        let slot = (bits.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - INLINE_CACHE_SIZE.ilog2())) as usize;
        if let Some(&(_, position)) = self.inline_cache.get(slot).filter(|&&(cached_bits, _)| cached_bits == bits) {
            return Some(position as usize);
        }
        let found = self.lookup_item(heap, items, needle);
        if let (Some(position), ValueKind::InlineString(_), Some(entry)) =
            (found, needle.kind(), self.inline_cache.get_mut(slot))
        {
            *entry = (bits, position as u32);
        }
        found
    }

    fn lookup_item(&mut self, heap: &Heap, items: &[Value], needle: Value) -> Option<usize> {
        if self.scanned_count > INDEXING_COST * (items.len() - self.indexed_count) + INLINE_CACHE_SIZE {
            self.extend_index(heap, items);
        }
        let mut start = 0;
        if self.indexed_count > 0 && !has_two_keys(needle) {
            match self.first_indexes.get(&compute_key(heap, needle)) {
                // After a key collision, the scan continues from this index.
                Some(&position) => start = position as usize,
                None => start = self.indexed_count,
            }
        }
        let found = scan(heap, &items[start..], needle);
        self.scanned_count += found.unwrap_or(items.len() - start);
        found.map(|position| start + position)
    }

    fn extend_index(&mut self, heap: &Heap, items: &[Value]) {
        for (position, &item) in items.iter().enumerate().skip(self.indexed_count) {
            self.first_indexes.entry(compute_key(heap, item)).or_insert(position as u32);
            if has_two_keys(item) {
                self.first_indexes.entry(compute_string_key(heap, item)).or_insert(position as u32);
            }
        }
        // No value has these bits.
        self.inline_cache.resize(INLINE_CACHE_SIZE, (u64::MAX, 0));
        self.indexed_count = items.len();
        self.scanned_count = 0;
    }
}

#[inline]
fn scan(heap: &Heap, items: &[Value], needle: Value) -> Option<usize> {
    if items.first()?.same_bits(needle) {
        return Some(0);
    }
    let number = heap.numeric(needle);
    // Unlike `all`, a fold is vectorised.
    let are_other_numbers = |items: &&[Value; STRIDE]| {
        let floats = items.iter().map(|item| f64::from_bits(item.to_bits()));
        floats.fold(true, |all, item| all & (item != number) & !item.is_nan())
    };
    let strides = if number.is_nan() { &[] } else { items.as_chunks().0 };
    let skipped_count = STRIDE * strides.iter().take_while(are_other_numbers).count();
    let found =
        items[skipped_count..].iter().position(|&item| match (item.plain_number(), item.kind(), needle.kind()) {
            (Some(item), ..) if !number.is_nan() => item == number,
            (_, ValueKind::InlineString(item), ValueKind::InlineString(needle)) if number.is_nan() => {
                lowercase_inline(item) == lowercase_inline(needle)
            }
            _ => heap.equals(item, needle),
        });
    found.map(|position| skipped_count + position)
}

/// A boolean equals both a number and a string.
#[inline]
fn has_two_keys(value: Value) -> bool {
    matches!(value.kind(), ValueKind::Bool(_))
}

/// Returns a hash key that is the same for equal values, except for booleans.
#[inline]
fn compute_key(heap: &Heap, value: Value) -> u64 {
    let number = heap.numeric(value);
    if number.is_finite() {
        // Integers differ only in their high bits, which a multiplicative hash would lose.
        (number + 0.0).to_bits().swap_bytes()
    } else if number.is_infinite() {
        compute_string_key(heap, number.into())
    } else {
        compute_string_key(heap, value)
    }
}

#[inline]
fn compute_string_key(heap: &Heap, value: Value) -> u64 {
    if let ValueKind::InlineString(packed) = value.kind() {
        return lowercase_inline(packed);
    }
    let lower = heap.text(value).units().to_lowercase();
    if lower.len() <= Value::INLINE_CAPACITY {
        lower.iter().rev().fold(0, |packed, &unit| packed << 8 | u64::from(unit))
    } else {
        FxBuildHasher.hash_one(lower)
    }
}
