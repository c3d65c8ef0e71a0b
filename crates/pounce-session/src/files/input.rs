//! Input files.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use pounce_core::{Compiled, Options, Playback, Recording};
use sb3_loader::{LoadError, Project};

use super::destination::is_stdio;
use crate::console;
use crate::error::Error;

fn read_stdin() -> io::Result<Vec<u8>> {
    static HAS_BEEN_READ: AtomicBool = AtomicBool::new(false);
    if HAS_BEEN_READ.swap(true, Ordering::Relaxed) {
        return Err(io::Error::other(Error::StdinReused));
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

/// Reads the whole file at `path`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    if is_stdio(path) { read_stdin() } else { std::fs::read(path) }.map_err(Error::reading(path))
}

/// Reads a text file in UTF-8, or in UTF-16 with a byte order mark. Converts CRLF and CR to LF.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_bytes(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if is_malformed || text.contains('\0') {
        let line = text.lines().take_while(|line| !line.contains(['\u{FFFD}', '\0'])).count() + 1;
        return Err(Error::InvalidEncoding { path: path.to_owned(), line });
    }
    Ok(text)
}

/// Reads and validates the input recording at `path`.
pub fn read_recording(path: &Path) -> Result<(Recording, Playback), Error> {
    let recording = Recording::parse(&read_text(path)?).map_err(Error::in_file(path))?;
    let playback = Playback::new(&recording).map_err(Error::in_file(path))?;
    Ok((recording, playback))
}

/// Loads the project at `path`.
pub fn load_project(path: &Path, limits: sb3_loader::Limits) -> Result<Project, LoadError> {
    if is_stdio(path) { sb3_loader::load_bytes(read_stdin()?, limits) } else { sb3_loader::load_path(path, limits) }
}

/// Compiles the project at `path`, and reports its warnings on standard error.
pub fn compile_project(path: &Path, options: &Options) -> Result<Compiled, pounce_core::Error> {
    let compiled = Compiled::load(|limits| load_project(path, limits), options)?;
    console::report_warnings(compiled.warnings());
    Ok(compiled)
}
