//! An LRU cache that is bounded in bytes.

use std::hash::Hash;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

/// Evicts the least recently used values to keep their total size within a budget.
pub struct SizedCache<K, V> {
    /// Each value with its size.
    entries: LruCache<K, (V, usize), FxBuildHasher>,
    byte_count: usize,
    byte_budget: usize,
}

impl<K: Eq + Hash, V: Clone> SizedCache<K, V> {
    /// Added to each value's size, so that the number of tiny values is bounded too.
    const ENTRY_OVERHEAD: usize = 128;

    /// Creates an empty cache for values of `byte_budget` bytes in total.
    pub fn new(byte_budget: usize) -> Self {
        SizedCache { entries: LruCache::unbounded_with_hasher(FxBuildHasher), byte_count: 0, byte_budget }
    }

    /// Returns the value for `key`, and marks it as the most recently used.
    #[inline]
    pub fn get(&mut self, key: K) -> Option<V> {
        self.entries.get(&key).map(|(value, _)| value.clone())
    }

    /// Stores and returns `value`, which occupies `byte_count` bytes. It is kept even if it exceeds the budget alone.
    pub fn insert(&mut self, key: K, value: V, byte_count: usize) -> V {
        let size = byte_count + Self::ENTRY_OVERHEAD;
        self.byte_count += size;
        self.byte_count -= self.entries.put(key, (value.clone(), size)).map_or(0, |(_, size)| size);
        while self.byte_count > self.byte_budget && self.entries.len() > 1 {
            self.byte_count -= self.entries.pop_lru().map_or(0, |(_, (_, size))| size);
        }
        value
    }

    /// Evicts the values whose keys do not satisfy `predicate`.
    pub fn retain(&mut self, predicate: impl Fn(&K) -> bool) {
        self.entries.retain(|key, (_, size)| {
            let is_kept = predicate(key);
            self.byte_count -= if is_kept { 0 } else { *size };
            is_kept
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicts_the_least_recently_used() {
        let mut cache = SizedCache::new(5000);
        for key in 0..4 {
            cache.insert(key, (), 1000);
        }
        cache.get(0);
        cache.insert(4, (), 2000);
        assert_eq!([0, 1, 2, 3, 4].map(|key| cache.get(key).is_some()), [true, false, false, true, true]);
    }
}
