//! Temporary files and directories, which are removed on drop and also when a signal ends the process.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static LIVE_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock_live_paths() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_path(path: &Path) {
    // Another thread may add a file to a directory while it is being removed.
    while fs::remove_file(path)
        .or_else(|_| fs::remove_dir_all(path))
        .is_err_and(|error| error.kind() == io::ErrorKind::DirectoryNotEmpty)
    {}
}

/// Removes every temporary path, and blocks any thread that tries to create or persist another.
pub fn remove_temporary_files() {
    let paths = lock_live_paths();
    paths.iter().for_each(|path| remove_path(path));
    std::mem::forget(paths);
}

/// The path of a temporary file or directory.
#[derive(Debug)]
pub struct TemporaryPath(PathBuf);

impl TemporaryPath {
    fn register<T>(
        create: impl FnOnce(&tempfile::Builder<'_, '_>) -> io::Result<(T, PathBuf)>,
    ) -> io::Result<(T, Self)> {
        let mut paths = lock_live_paths();
        let (handle, path) = create(tempfile::Builder::new().prefix(".pounce-"))?;
        paths.push(path.clone());
        Ok((handle, Self(path)))
    }

    /// Creates a file in the system's temporary directory that only the current user can read.
    pub fn create_private_file() -> io::Result<(File, Self)> {
        Self::register(|builder| Ok(builder.tempfile()?.keep()?))
    }

    /// Creates a file with the default permissions in `directory`.
    pub fn create_file_in(directory: &Path) -> io::Result<(File, Self)> {
        Self::register(|builder| Ok(builder.make_in(directory, |path| File::create_new(path))?.keep()?))
    }

    /// Creates a directory in `parent`.
    pub fn create_directory_in(parent: &Path) -> io::Result<Self> {
        Self::register(|builder| Ok(((), builder.tempdir_in(parent)?.keep()))).map(|((), path)| path)
    }

    /// Returns the path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Renames the file or directory to `destination`, atomically replacing a file that is there.
    pub fn persist(self, destination: &Path) -> io::Result<()> {
        let mut paths = lock_live_paths();
        fs::rename(&self.0, destination)?;
        paths.retain(|path| *path != self.0);
        Ok(())
    }
}

impl Drop for TemporaryPath {
    fn drop(&mut self) {
        lock_live_paths().extract_if(.., |path| *path == self.0).for_each(|path| remove_path(&path));
    }
}
