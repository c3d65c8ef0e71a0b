//! The interface of a video format.

use pounce_core::RgbaImage;
use pounce_session::files::TemporaryPath;

use crate::error::Error;

/// Encodes frames into an output. Dropping it unfinished leaves no file behind.
pub trait FrameSink {
    fn add_frame(&mut self, image: RgbaImage) -> Result<(), Error>;

    fn has_sound(&self) -> bool {
        true
    }

    /// Completes the output, with the sound in `wav_file`.
    fn finish(self: Box<Self>, wav_file: Option<TemporaryPath>) -> Result<(), Error>;
}
