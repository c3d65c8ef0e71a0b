//! Opus packets, for which Symphonia has no decoder.

use ruopus::MultistreamDecoder;
use ruopus::ogg::{ChannelMapping, OpusHead};

use super::source::mix_to_stereo;
use crate::mixer::sample::Frame;

pub const SAMPLE_RATE: u32 = 48_000;

pub struct OpusDecoder {
    decoder: MultistreamDecoder,
    gain: f32,
    /// The number of frames of encoder delay at the start of the stream.
    pub delay: usize,
}

impl OpusDecoder {
    /// Creates a decoder from an identification header (RFC 7845, section 5.1). Returns `None` if that is invalid.
    pub fn new(header: &[u8]) -> Option<Self> {
        let mut header = OpusHead::parse(header).ok()?;
        // MP4 stores the header as version 0, and big-endian.
        if header.version == 0 {
            (header.pre_skip, header.output_gain_q8) =
                (header.pre_skip.swap_bytes(), header.output_gain_q8.swap_bytes());
        }
        let (stream_count, coupled_count, mapping) = match header.channel_mapping {
            ChannelMapping::Family0 => (1, header.channel_count - 1, (0..header.channel_count).collect()),
            ChannelMapping::Table { stream_count, coupled_count, mapping, .. } => {
                (stream_count, coupled_count, mapping)
            }
        };
        // From Vorbis order to WAV order, as far as `mix_to_stereo` reads the channels.
        let mapping = match mapping[..] {
            [left, center, right, rear_left, rear_right, lfe] => vec![left, right, center, lfe, rear_left, rear_right],
            [left, _, right] | [left, _, right, _, _, ..] => vec![left, right],
            _ => mapping,
        };
        Some(Self {
            decoder: MultistreamDecoder::with_rate(SAMPLE_RATE, stream_count.into(), coupled_count.into(), &mapping),
            gain: 10f32.powf(f32::from(header.output_gain_q8) / (20.0 * 256.0)),
            delay: header.pre_skip.into(),
        })
    }

    /// Appends the frames of `packet` to `block`, or none if it is malformed.
    pub fn decode_packet(&mut self, packet: &[u8], block: &mut Vec<Frame>) {
        let samples = self.decoder.decode_packet(packet).unwrap_or_default();
        let frames = samples.chunks_exact(self.decoder.channels());
        block.extend(frames.map(|frame| mix_to_stereo(frame.len(), |channel| self.gain * frame[channel])));
    }
}
