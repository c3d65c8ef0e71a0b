//! The errors of the tools.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use crate::scenario::ScenarioError;

/// An error in a tool. A variant's message omits its source: print the whole chain.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum Error {
    #[error(transparent)]
    Session(#[from] pounce_session::Error),
    #[error(transparent)]
    Core(#[from] pounce_core::Error),
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    #[error("{}", path.display())]
    InFile { path: PathBuf, source: Box<Self> },
    #[error("cannot write a temporary file")]
    TemporaryFile(#[source] io::Error),
    #[error("cannot write {}: {expected}", path.display())]
    UnsupportedFormat { path: PathBuf, expected: &'static str },
    #[error("cannot run {}", program.display())]
    Spawn { program: PathBuf, source: io::Error },

    #[error("the scenario, a .toml file, comes before the projects")]
    ProjectAsScenario,
    #[error("there are no projects in {}", .0.display())]
    NoProjects(PathBuf),
    #[error("no test has {0:?} in its name")]
    NoMatchingTest(String),
    #[error("--replay needs one project, but there are {0}; --pupil selects one by name")]
    ReplayNeedsOneProject(usize),
    #[error("no project has {0:?} in its path")]
    NoMatchingProject(String),
    #[error("{} already exists", .0.display())]
    OutputExists(PathBuf),
    #[error("cannot search for projects")]
    Search(#[source] io::Error),
    #[error("invalid message from the parent process")]
    WorkerProtocol(#[source] io::Error),

    #[error("MP4 and WebM need ffmpeg, which is not installed; a .gif or a directory does not")]
    FfmpegNotInstalled,
    #[error("ffmpeg failed ({status}): {message}")]
    Ffmpeg { status: ExitStatus, message: String },
    #[error("a GIF is at most 65535 pixels wide and high, not {}x{}", .0[0], .0[1])]
    GifTooLarge([u32; 2]),
    #[error("cannot encode the GIF")]
    Gif(#[from] gif::EncodingError),
    #[error("the sound cannot be longer than {max_hours} hours; --mute omits it")]
    SoundTooLong { max_hours: u32 },
    #[error("cannot write the sound to a temporary file")]
    Wav(#[from] hound::Error),

    #[error("a game needs the costumes and sounds too; build it from an .sb3 file")]
    MissingAssets,
    #[error("cannot find the path of this executable")]
    CurrentExecutable(#[source] io::Error),
    #[error("{} is not {expected}", path.display())]
    PlayerVersion { path: PathBuf, expected: &'static str },
}

impl Error {
    /// Returns a function that prefixes an error with `path`, for `map_err`.
    pub(crate) fn in_file<E: Into<Self>>(path: &Path) -> impl FnOnce(E) -> Self {
        |error| Self::InFile { path: path.to_owned(), source: Box::new(error.into()) }
    }
}
