//! The stored form of machine code, for the cache and for precompiled code, and the digests that identify it.

use std::hash::{Hash, Hasher};

use loopsignal_mir::NativeCode;
use serde::{Deserialize, Serialize};

use crate::backends::Tier;
use crate::code_table::CompiledUnit;

#[derive(Serialize, Deserialize)]
struct StoredUnit<'a> {
    id: u32,
    tier: Tier,
    backend_name: &'a str,
    entry_offset: usize,
    alignment: usize,
    bytes: &'a [u8],
}

/// Serializes `units`, after a checksum that also binds them to `key`.
pub(crate) fn serialize_units<'a>(key: blake3::Hash, units: impl Iterator<Item = &'a CompiledUnit>) -> Vec<u8> {
    let to_stored = |unit: &'a CompiledUnit| {
        let NativeCode { ref bytes, entry_offset, alignment } = unit.code;
        StoredUnit { id: unit.id, tier: unit.tier, backend_name: &unit.backend_name, entry_offset, alignment, bytes }
    };
    let payload = postcard::to_vec(&Vec::from_iter(units.map(to_stored))).expect("serializing to a vector cannot fail");
    [blake3::keyed_hash(key.as_bytes(), &payload).as_bytes(), &payload[..]].concat()
}

/// Inverts [`serialize_units`]. Returns `None` if `bytes` are corrupt or were serialized under another key.
pub(crate) fn deserialize_units(key: blake3::Hash, bytes: &[u8]) -> Option<Vec<CompiledUnit>> {
    let (_, payload) = bytes
        .split_first_chunk()
        .filter(|(checksum, payload)| blake3::keyed_hash(key.as_bytes(), payload) == **checksum)?;
    let from_stored = |StoredUnit { id, tier, backend_name, entry_offset, alignment, bytes }| {
        let code = NativeCode { bytes: bytes.to_vec(), entry_offset, alignment };
        CompiledUnit { id, tier, backend_name: backend_name.to_owned(), code }
    };
    Some(postcard::from_bytes::<Vec<StoredUnit<'_>>>(payload).ok()?.into_iter().map(from_stored).collect())
}

/// Returns the BLAKE3 digest of the bytes that `value` feeds to a hasher.
pub(crate) fn compute_digest(value: impl Hash) -> blake3::Hash {
    let mut hasher = DigestHasher { digest: blake3::Hasher::new(), buffer: Vec::new() };
    value.hash(&mut hasher);
    hasher.digest.update(&hasher.buffer).finalize()
}

struct DigestHasher {
    digest: blake3::Hasher,
    /// `Hash` writes a few bytes at a time, and BLAKE3 uses SIMD only on inputs of several kilobytes.
    buffer: Vec<u8>,
}

impl Hasher for DigestHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= 64 << 10 {
            self.digest.update(&self.buffer);
            self.buffer.clear();
        }
    }

    fn finish(&self) -> u64 {
        unreachable!("`compute_digest` reads the whole digest")
    }
}
