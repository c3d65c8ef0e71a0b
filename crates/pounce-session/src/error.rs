//! The errors of a session.

use std::io;
use std::path::{Path, PathBuf};

/// An error in a session. A variant's message omits its source: print the whole chain.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] pounce_core::Error),
    #[error(transparent)]
    Recording(#[from] pounce_core::RecordingError),
    #[cfg(feature = "window")]
    #[error(transparent)]
    Window(#[from] pounce_window::Error),
    #[error("{}", path.display())]
    InFile { path: PathBuf, source: Box<Self> },
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot write to standard output")]
    Stdout(#[source] io::Error),
    #[error("{}: line {line} is not UTF-8; save the file as plain text in UTF-8", path.display())]
    InvalidEncoding { path: PathBuf, line: usize },
    #[error("standard input (-) can be read only once")]
    StdinReused,
    #[error("the output {output} is the same file as the input {input}; choose another output path")]
    OutputIsInput { output: String, input: String },
    #[error("the outputs {first} and {second} are the same file; give each its own path")]
    DuplicateOutput { first: String, second: String },
    #[error("{} is a terminal, which cannot show binary data; redirect it or name a file", .0.display())]
    BinaryToTerminal(PathBuf),
    #[error("cannot write {}: an image's extension must be .png, .jpg, .bmp, .gif or .webp", .0.display())]
    UnsupportedImageFormat(PathBuf),
    #[error("item {item_number} of list {list:?} has a line break, which a list file cannot hold; use --dump-state")]
    LineBreakInItem { list: String, item_number: usize },
    #[error("this game is damaged; copy or download it again")]
    DamagedPackage(#[source] io::Error),
}

impl Error {
    /// Returns a function that prefixes an error with `path`, for `map_err`.
    pub fn in_file<E: Into<Self>>(path: &Path) -> impl FnOnce(E) -> Self {
        |error| Self::InFile { path: path.to_owned(), source: Box::new(error.into()) }
    }

    /// Returns a function that builds [`Error::Read`] for `path`, for `map_err`.
    pub fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Read { path: path.to_owned(), source }
    }

    /// Returns a function that builds [`Error::Write`] for `path`, for `map_err`.
    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }
}
