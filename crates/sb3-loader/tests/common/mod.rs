#![allow(dead_code, reason = "each test binary uses a subset")]

pub mod pages;

use std::io::{Cursor, Write};
use std::path::Path;

use sb3_loader::{Limits, LoadError, Project, load_bytes};

pub const DIGEST: &str = "0123456789abcdef0123456789abcdef";

pub fn load(bytes: impl Into<Vec<u8>>) -> Result<Project, LoadError> {
    load_bytes(bytes.into(), Limits::default())
}

/// Returns a zip archive of `entries`, each a path and its contents, without compression.
pub fn create_archive<T: AsRef<[u8]>>(entries: &[(&str, T)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
    for (name, contents) in entries {
        archive.start_file(name, options).unwrap();
        archive.write_all(contents.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Writes `entries`, each a relative path and its contents, under `directory`.
pub fn write_files<T: AsRef<[u8]>>(directory: &Path, entries: &[(&str, T)]) {
    for (name, contents) in entries {
        let path = directory.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
}
