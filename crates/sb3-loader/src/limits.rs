//! Bounds the size of what the loader decompresses.

use std::io::Read;

use crate::error::LoadError;

/// Resource limits for loading.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The maximum decompressed size of project.json, of each asset and of each file of a packaged game, in bytes.
    pub unpacked_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { unpacked_bytes: 1 << 30 }
    }
}

impl Limits {
    /// Reads all of `reader`, which is the file called `name`. `declared_size` is untrusted, so the limit applies to
    /// the bytes read as well.
    pub(crate) fn read_all(self, reader: impl Read, declared_size: u64, name: &str) -> Result<Vec<u8>, LoadError> {
        let limit = self.unpacked_bytes;
        let mut bytes = Vec::new();
        if declared_size <= limit {
            bytes.reserve_exact(declared_size as usize);
            reader.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        }
        if declared_size.max(bytes.len() as u64) > limit {
            return Err(LoadError::TooLarge { name: name.to_owned(), limit });
        }
        Ok(bytes)
    }
}
