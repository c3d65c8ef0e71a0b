//! The interface between a run loop and the command that uses it.

use std::path::Path;
use std::time::Instant;

use pounce_core::{Backends, Compiled, Input, Playback, Player};

use crate::error::Error;
use crate::exit_status::ExitStatus;
use crate::saved_data::LocalStorage;
use crate::speech::SpeechDestination;

/// The parameters of a run loop, headless or in a window.
pub struct SessionConfig {
    /// The backends that may generate code.
    pub backends: Backends,
    /// Recorded input, replayed from its start for each project that is loaded.
    pub playback: Option<Playback>,
    /// The session ends after this frame.
    pub last_frame: Option<u64>,
    /// The session ends with [`ExitStatus::TimedOut`] at this instant.
    pub deadline: Option<Instant>,
    /// The stream that receives speech, if it is printed.
    pub speech: SpeechDestination,
}

/// Supplies a run loop's projects, and observes their frames. All calls are made on the project's thread.
pub trait SessionDelegate {
    /// Compiles the project called `path`. If `has_window`, it must be compiled with `Options::drawn`.
    fn compile(&mut self, path: &Path, has_window: bool) -> Result<Compiled, Error>;

    /// Opens the local storage of the project that was `compiled` from `path`, if it is saved.
    fn open_storage(&self, path: &Path, compiled: &Compiled) -> Result<Option<LocalStorage>, Error>;

    /// Called before the green flag.
    fn begin_run(&mut self, player: &mut Player) -> Result<(), Error>;

    /// Called after each frame that began with the user's `inputs`, even if it failed or was interrupted.
    fn end_frame(
        &mut self,
        player: &mut Player,
        inputs: &[Input],
        result: &Result<(), pounce_core::Error>,
    ) -> Result<(), Error>;

    /// Called when the session ends on this run, or with [`ExitStatus::Failure`] when the run fails.
    fn end_run(&mut self, player: &mut Player, status: ExitStatus) -> Result<(), Error>;
}
