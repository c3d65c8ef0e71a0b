//! The code cache: one file for each combination of module, options, CPU and build, with least-recently-used eviction.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::code_table::CompiledUnit;
use crate::compiler::Compiler;
use crate::serialize::{compute_digest, deserialize_units, serialize_units};

const ENTRY_EXTENSION: &str = "code";
const TEMPORARY_EXTENSION: &str = "partial";
/// The size to which saving an entry trims the cache directory.
const MAX_DIRECTORY_SIZE: u64 = 256 << 20;

/// One module's file in a cache directory.
pub(crate) struct CacheEntry {
    directory: PathBuf,
    key: blake3::Hash,
}

impl CacheEntry {
    /// Returns the entry in `directory` for the code of `compiler`.
    ///
    /// Fails if the executable or shared library that contains the engine was linked without a build id, because code
    /// from another build could then not be told apart.
    pub fn new(directory: &Path, compiler: &Compiler) -> io::Result<Self> {
        let build_id = buildid::build_id()
            .ok_or_else(|| io::Error::new(io::ErrorKind::Unsupported, "the program was linked without --build-id"))?;
        let backends = compiler.backends.tiers().iter().filter_map(|&tier| compiler.backends.get_compiler(tier));
        let targets =
            backends.map(|backend| Ok((backend.name(), backend.describe_host_cpu().map_err(io::Error::other)?)));
        let key =
            compute_digest((build_id, targets.collect::<io::Result<Vec<_>>>()?, compiler.options, &*compiler.plan));
        Ok(Self { directory: directory.to_owned(), key })
    }

    fn path(&self) -> PathBuf {
        self.directory.join(&self.key.to_hex()[..32]).with_extension(ENTRY_EXTENSION)
    }

    /// Returns the stored units, or `None` if the file is missing or corrupt.
    pub fn load(&self) -> Option<Vec<CompiledUnit>> {
        let units = deserialize_units(self.key, &fs::read(self.path()).ok()?)?;
        // The modification time orders eviction. A read-only cache is still usable.
        fs::File::options().append(true).open(self.path()).and_then(|file| file.set_modified(SystemTime::now())).ok();
        Some(units)
    }

    /// Atomically replaces the file with the machine code of `compiler`.
    pub fn save(&self, compiler: &Compiler) -> io::Result<()> {
        let bytes = compiler.code_table.with_units(|units| serialize_units(self.key, units.values()));
        fs::create_dir_all(&self.directory)?;
        let mut file =
            tempfile::Builder::new().suffix(&format!(".{TEMPORARY_EXTENSION}")).tempfile_in(&self.directory)?;
        file.write_all(&bytes)?;
        file.persist(self.path())?;
        evict_entries(&self.directory, MAX_DIRECTORY_SIZE)
    }
}

/// Deletes the least recently used cache files in `directory` until they total at most `max_size` bytes.
fn evict_entries(directory: &Path, max_size: u64) -> io::Result<()> {
    let is_cache_file = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == ENTRY_EXTENSION || extension == TEMPORARY_EXTENSION)
    };
    // Another process may delete any file concurrently.
    let read_metadata = |path: PathBuf| path.metadata().and_then(|file| Ok((file.modified()?, file.len(), path))).ok();
    let paths = fs::read_dir(directory)?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> = paths.filter(is_cache_file).filter_map(read_metadata).collect();
    files.sort_unstable();
    let mut total_size: u64 = files.iter().map(|(_, size, _)| size).sum();
    for (_, size, path) in files {
        if total_size > max_size && fs::remove_file(path).is_ok() {
            total_size -= size;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn eviction_deletes_the_oldest_cache_files_only() {
        let directory = tempfile::tempdir().unwrap();
        let names = ["notes.txt", "abandoned.partial", "old.code", "recent.code", "new.code"];
        for (seconds, name) in (1..).zip(names) {
            let file = fs::File::create(directory.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds * 1000)).unwrap();
        }
        evict_entries(directory.path(), 250).unwrap();
        assert_eq!(names.map(|name| directory.path().join(name).exists()), [true, false, false, true, true]);
    }
}
