//! Determines what an output path refers to.

use std::io;
use std::path::{Path, PathBuf};

use file_id::FileId;

/// Returns whether `path` is `-`, which stands for standard input or standard output.
pub fn is_stdio(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Returns the extension of `path` in lower case, or an empty string if it has none.
pub fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns the identity of the regular file that `path` refers to, through any links.
pub fn get_regular_file_id(path: impl AsRef<Path>) -> Option<FileId> {
    path.as_ref().is_file().then(|| file_id::get_file_id(path).ok())?
}

pub enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe or an inherited descriptor, which is appended to.
    Stream,
    /// A regular file, existing or not, which is replaced. The path is canonical.
    File(PathBuf),
}

/// Returns whether the entries of the canonical `directory` are a process's open descriptors.
fn is_descriptor_directory(directory: &Path) -> bool {
    directory == "/dev/fd" || (directory.starts_with("/proc") && directory.ends_with("fd"))
}

impl Destination {
    /// Follows the symbolic links in `path`, including a last one whose target does not exist yet.
    pub fn resolve(path: &Path) -> io::Result<Self> {
        const MAX_LINKS: usize = 40;
        if is_stdio(path) {
            return Ok(Self::Stdout);
        }
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let (directory, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
            let directory = directory.canonicalize()?;
            let entry = directory.join(name);
            if is_descriptor_directory(&directory) {
                return Ok(Self::from_descriptor_path(&entry));
            }
            match entry.read_link() {
                Ok(target) => path = directory.join(target),
                Err(_) if entry.exists() && !entry.is_file() => return Ok(Self::Stream),
                Err(_) => return Ok(Self::File(entry)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// Reopening a standard stream would give it a second file offset, so that the two writers overwrote each other.
    fn from_descriptor_path(path: &Path) -> Self {
        let id = file_id::get_file_id(path).ok();
        let is_same_as = |stream| id.is_some() && file_id::get_file_id(stream).ok() == id;
        if is_same_as("/dev/stdout") {
            Self::Stdout
        } else if is_same_as("/dev/stderr") {
            Self::Stderr
        } else {
            Self::Stream
        }
    }
}
