//! `--record-input`.

use std::path::Path;

use pounce_core::{Input, Options, Player, Recording};

use crate::console;
use crate::error::Error;
use crate::files::OutputFile;

/// Collects the user's input for a recording.
pub struct InputRecorder {
    file: OutputFile,
    recording: Recording,
    is_truncated: bool,
}

impl InputRecorder {
    pub fn create(path: &Path, options: &Options) -> Result<Self, Error> {
        Ok(Self { file: OutputFile::create(path)?, recording: Recording::new(options), is_truncated: false })
    }

    /// The point at which a frame was interrupted is not reproducible, so the recording ends before such a frame.
    pub fn add_frame(&mut self, inputs: &[Input], was_interrupted: bool) {
        if was_interrupted && !std::mem::replace(&mut self.is_truncated, true) {
            console::report("warning", "the recording ends before a frame that had to be interrupted");
        }
        if !self.is_truncated {
            self.recording.add_frame(inputs);
        }
    }

    /// Adds the seed that `player` used, and writes the file.
    pub fn finish(mut self, player: &Player) -> Result<(), Error> {
        self.recording.seed = Some(player.machine().settings().seed);
        self.file.write(|writer| self.recording.write(writer))?;
        self.file.finish()
    }
}
