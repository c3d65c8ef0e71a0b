//! Decodes, synthesises and mixes a Scratch project's sounds.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`Command`], which is all that the runtime needs |
//! | `mixer` (default) | `Mixer`, which takes commands and renders stereo samples, and the decoders |
//! | `device` | `Speaker`, which runs a mixer in real time, and `Microphone` |
//!
//! Invariants:
//!
//! - A mixer has no thread, clock or device, so the same commands always produce the same samples.
//! - Output samples are between -1 and 1, whatever the files and commands.
//! - Formats are detected by content. Sounds are decoded a block at a time, so memory does not grow with their length,
//!   apart from a loop of at most 2^20 frames.
//! - Nothing here affects how long a script waits.
//!
//! ```
//! use scratch_audio::{Command, Mixer, SoundBank};
//!
//! let mut mixer = Mixer::new(SoundBank::default(), 48_000);
//! mixer.apply(Command::Note { instrument: 0, note: 60.0, seconds: 0.5, volume: 100.0 });
//! let mut samples = [0.0; 2 * 1600];
//! mixer.render(&mut samples);
//! assert!(samples.iter().any(|sample| sample.abs() > 0.1));
//! ```

#![forbid(unsafe_code)]

mod command;
#[cfg(feature = "device")]
mod device;
#[cfg(feature = "mixer")]
mod mixer;

pub use command::{Command, Effects, OwnerId, Region, SoundId};
#[cfg(feature = "device")]
pub use device::{DeviceError, Microphone, Speaker};
#[cfg(feature = "mixer")]
pub use mixer::{
    DRUM_COUNT, DecodeError, INSTRUMENT_COUNT, Mixer, SoundBank, check_decodable, count_channels, measure_duration,
};
