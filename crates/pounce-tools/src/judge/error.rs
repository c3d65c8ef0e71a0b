//! The failures of a judged run.

use std::io;

/// A failure of a judged run. Judges match the beginning of the message, so that is scratch-run's.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum JudgeError {
    #[error("Not a valid Scratch file: {0}")]
    InvalidProject(pounce_core::Error),
    #[error("Not a valid Scratch file: Can not use extension {0}")]
    Extension(String),
    #[error("scratch-vm encountered an error: {0}")]
    Run(pounce_core::Error),
    #[error("scratch-vm encountered an error: Could not read input: End of file reached")]
    EndOfInput,
    #[error("scratch-vm encountered an error: Could not read input: {0}")]
    Input(io::Error),
    #[error("scratch-vm encountered an error: Could not write output: {0}")]
    Output(io::Error),
}
