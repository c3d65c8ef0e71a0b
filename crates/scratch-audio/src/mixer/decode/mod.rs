//! Decodes sound files to stereo frames, a block at a time.
//!
//! Linear PCM and IMA ADPCM in WAV files have a decoder of their own, because Scratch plays files whose headers a
//! strict parser rejects. Symphonia demultiplexes all other formats.

mod adpcm;
mod container;
mod opus;
mod source;
mod wav;

use std::sync::Arc;
use std::time::Duration;

pub use source::{DecodeError, Source};

/// Opens `file`. The format is detected by content, because projects often use the wrong extension.
pub fn open(file: Arc<[u8]>) -> Result<Source, DecodeError> {
    match file.first_chunk() {
        Some(b"RIFF" | b"RF64" | b"BW64") => wav::open(file),
        _ => container::open(file),
    }
}

/// Checks that a mixer can play `file`, by decoding its headers and at most one packet of audio.
pub fn check_decodable(file: Arc<[u8]>) -> Result<(), DecodeError> {
    open(file).map(drop)
}

/// Returns the number of channels of `file`.
pub fn count_channels(file: Arc<[u8]>) -> Result<usize, DecodeError> {
    open(file).map(|source| source.channel_count)
}

/// Returns how long `file` plays at normal pitch. Scans the packets, and decodes only the first.
pub fn measure_duration(file: Arc<[u8]>) -> Result<Duration, DecodeError> {
    Ok(Duration::try_from_secs_f64(open(file)?.decoder.measure_seconds()).unwrap_or_default())
}
