//! The interface between the decoders and the mixer.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::mixer::sample::{Frame, clamp_to_f32};

/// The reason why a sound cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The project has no file for the sound.
    #[error("its file is missing")]
    Missing,
    /// A WAV file lacks a required chunk, or has an invalid format chunk.
    #[error("its WAV header is damaged")]
    DamagedHeader,
    /// The sample rate, in hertz, is outside the range that browsers play.
    #[error("its sample rate of {0} Hz is out of range")]
    SampleRate(u32),
    /// No decoder accepts the file. Holds the decoder's message.
    #[error("its format is unsupported, or it is damaged ({0})")]
    Unreadable(String),
}

pub trait Decoder: Send {
    /// Appends the next frames to `block`, or none at the end of the sound.
    fn read_block(&mut self, block: &mut Vec<Frame>);

    /// Returns the duration of the whole sound, in seconds, without decoding the rest of it.
    fn measure_seconds(self: Box<Self>) -> f64;
}

/// The frames of one sound, at its own sample rate.
pub struct Source {
    pub sample_rate: u32,
    /// The number of channels before they are mixed to stereo.
    pub channel_count: usize,
    pub(super) decoder: Box<dyn Decoder>,
    block: Vec<Frame>,
    block_offset: usize,
}

impl Source {
    /// Creates a source that yields `first_block`, then the blocks of `decoder`.
    pub fn new(
        sample_rate: u32,
        channel_count: usize,
        first_block: Vec<Frame>,
        decoder: impl Decoder + 'static,
    ) -> Result<Self, DecodeError> {
        if !(1000..=768_000).contains(&sample_rate) {
            return Err(DecodeError::SampleRate(sample_rate));
        }
        Ok(Self { sample_rate, channel_count, decoder: Box::new(decoder), block: first_block, block_offset: 0 })
    }
}

impl Iterator for Source {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        if self.block_offset == self.block.len() {
            self.block.clear();
            self.block_offset = 0;
            self.decoder.read_block(&mut self.block);
        }
        let frame = *self.block.get(self.block_offset)?;
        self.block_offset += 1;
        Some(frame)
    }
}

/// Mixes one frame of `channel_count` channels, in WAV order, to stereo by the rules of the Web Audio API.
pub fn mix_to_stereo(channel_count: usize, get_sample: impl Fn(usize) -> f32) -> Frame {
    let frame = match channel_count {
        1 => [get_sample(0); 2],
        4 => [0, 1].map(|side| 0.5 * (get_sample(side) + get_sample(2 + side))),
        6 => [0, 1].map(|side| get_sample(side) + FRAC_1_SQRT_2 * (get_sample(2) + get_sample(4 + side))),
        _ => [0, 1].map(get_sample),
    };
    // Lossy codecs overshoot full scale a little. Damaged files can produce any float.
    frame.map(|sample| clamp_to_f32(sample.into(), -4.0, 4.0))
}
