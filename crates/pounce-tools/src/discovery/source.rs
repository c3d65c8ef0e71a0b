//! The location of a project, which may be inside nested archives.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use pounce_session::files;
use sb3_loader::{Limits, LoadError, Project};
use serde::{Deserialize, Serialize};
use zip::{ZipArchive, ZipWriter};

/// A part of an archive. Entries are identified by index, and never extracted to disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Member {
    Entry(usize),
    /// The entries of an unpacked project.
    Directory(Vec<usize>),
}

/// A project's file or directory, or a member of an archive.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectSource {
    pub(super) path: OsString,
    /// From the outermost archive inwards.
    pub(super) members: Vec<Member>,
}

/// Decompresses at most `max_bytes` of the entry at `index`.
pub(super) fn read_entry(
    archive: &mut ZipArchive<impl Read + Seek>,
    index: usize,
    max_bytes: u64,
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    archive.by_index(index)?.take(max_bytes).read_to_end(&mut bytes).map(|_| bytes)
}

fn convert_error(error: impl ToString) -> LoadError {
    LoadError::DamagedArchive(error.to_string())
}

/// Returns the bytes of `member` of the archive in `reader`. A directory becomes an archive of its own.
fn read_member(reader: impl Read + Seek, member: &Member, limits: Limits) -> Result<Vec<u8>, LoadError> {
    let (mut archive, limit) = (ZipArchive::new(reader).map_err(convert_error)?, limits.unpacked_bytes);
    match member {
        &Member::Entry(index) if archive.by_index_raw(index).map_err(convert_error)?.size() > limit => {
            Err(LoadError::TooLarge { name: "the project".to_owned(), limit })
        }
        &Member::Entry(index) => read_entry(&mut archive, index, limit).map_err(convert_error),
        Member::Directory(indexes) => {
            let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
            for &index in indexes {
                archive.by_index_raw(index).and_then(|entry| writer.raw_copy_file(entry)).map_err(convert_error)?;
            }
            Ok(writer.finish().map_err(convert_error)?.into_inner())
        }
    }
}

impl ProjectSource {
    /// Returns the source for the file or directory at `path`.
    pub fn from_path(path: &Path) -> Self {
        Self { path: path.into(), members: Vec::new() }
    }

    /// Returns the path of the project, or of the outermost archive that holds it.
    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }

    pub(super) fn join(&self, member: Member) -> Self {
        Self { path: self.path.clone(), members: self.members.iter().cloned().chain([member]).collect() }
    }

    /// Loads the project.
    pub fn load_project(&self, limits: Limits) -> Result<Project, LoadError> {
        let Some((outermost, inner)) = self.members.split_first() else {
            return files::load_project(self.path(), limits);
        };
        let bytes = read_member(BufReader::new(File::open(&self.path)?), outermost, limits)?;
        let bytes = inner.iter().try_fold(bytes, |bytes, member| read_member(Cursor::new(bytes), member, limits))?;
        sb3_loader::load_bytes(bytes, limits)
    }
}
