//! Finds and decompresses the entries of a zip archive.

use std::io::{Cursor, Read, Seek, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use zip::read::ZipReadOptions;
use zip::result::ZipResult;
use zip::{ZipArchive, ZipWriter};

use crate::error::LoadError;
use crate::limits::Limits;

pub(crate) const PROJECT_JSON: &str = "project.json";

#[derive(Clone)]
pub(crate) struct SharedBytes(pub(crate) Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub(crate) struct Archive {
    zip: ZipArchive<Cursor<SharedBytes>>,
    /// The path of each entry, in lower case and with forward slashes.
    pub(crate) paths: Vec<String>,
    /// The entry index for each lower-case file name.
    indexes: FxHashMap<String, usize>,
}

impl Archive {
    pub(crate) fn open(bytes: SharedBytes) -> Result<Self, LoadError> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(LoadError::damaged_archive)?;
        let (mut paths, mut entries) = (Vec::with_capacity(zip.len()), Vec::with_capacity(zip.len()));
        for (index, path) in zip.file_names_raw().map(String::from_utf8_lossy).enumerate() {
            let path = path.replace('\\', "/");
            let (file_name, depth) = (split_path(&path).1, path.matches('/').count());
            // Scratch takes the first project.json at most one directory deep, but prefers an asset in the root.
            let rank = if file_name == PROJECT_JSON && depth <= 1 { 0 } else { depth + 1 };
            entries.push((rank, index, file_name.to_lowercase()));
            paths.push(path.to_lowercase());
        }
        // The entry with the lowest rank and index is inserted last.
        entries.sort_unstable();
        let indexes = entries.into_iter().rev().map(|(_, index, file_name)| (file_name, index)).collect();
        Ok(Self { zip, paths, indexes })
    }

    /// Returns the index of the entry called `file_name`, in any directory.
    pub(crate) fn find_entry(&self, file_name: &str) -> Option<usize> {
        self.indexes.get(&file_name.to_lowercase()).copied()
    }

    /// Decompresses at most `max_bytes` of the entry at `index`. As in Scratch, its checksum is not verified.
    pub(crate) fn read_entry(&self, index: usize, max_bytes: u64, limits: Limits) -> Result<Vec<u8>, LoadError> {
        let (mut zip, options) = (self.zip.clone(), ZipReadOptions::new().ignore_crc32(true));
        let entry = zip.by_index_with_options(index, options).map_err(LoadError::damaged_archive)?;
        let (declared_size, name) = (entry.size().min(max_bytes), split_path(&self.paths[index]).1);
        limits.read_all(entry.take(max_bytes), declared_size, &name.escape_debug().to_string()).map_err(|error| {
            match error {
                LoadError::Io(error) => LoadError::damaged_archive(error),
                other => other,
            }
        })
    }

    /// Copies the entry at `index` to `path` in `writer`, without decompressing it.
    pub(crate) fn copy_entry(
        &self,
        index: usize,
        path: &str,
        writer: &mut ZipWriter<impl Write + Seek>,
    ) -> ZipResult<()> {
        writer.raw_copy_file_rename(self.zip.clone().by_index_raw(index)?, path)
    }
}

/// Splits an entry's `path` into its directory, with the final slash, and its file name.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |offset| offset + 1))
}
