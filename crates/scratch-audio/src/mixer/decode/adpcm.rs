//! IMA ADPCM in WAV files: four bits per sample, in independent blocks.

use crate::mixer::sample::Frame;

/// The size of each channel's block header, in bytes. The channels' codes are interleaved in groups of that size.
pub const HEADER_SIZE: usize = 4;

/// The quantiser's step sizes, from the IMA's recommended practice.
const STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107,
    118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963,
    1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894,
    6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
    32767,
];

/// Decodes the block `bytes`, which may be truncated, and appends to `frames`.
pub fn decode_block(bytes: &[u8], channel_count: usize, frames: &mut Vec<Frame>) {
    let Some((headers, codes)) = bytes.split_at_checked(HEADER_SIZE * channel_count) else { return };
    let samples = |channel: usize| {
        let mut predictor = Predictor::new(&headers[channel * HEADER_SIZE..]);
        let first = predictor.sample;
        let channel_bytes = codes.chunks(HEADER_SIZE).skip(channel).step_by(channel_count).flatten();
        let rest = channel_bytes.flat_map(|byte| [byte & 15, byte >> 4]).map(move |code| predictor.advance(code));
        std::iter::once(first).chain(rest).map(|sample| f32::from(sample) / 32768.0)
    };
    match channel_count {
        1 => frames.extend(samples(0).map(|sample| [sample; 2])),
        _ => frames.extend(samples(0).zip(samples(1)).map(Frame::from)),
    }
}

/// Returns the number of frames in a block of `byte_count` bytes.
pub fn count_frames(byte_count: usize, channel_count: usize) -> usize {
    byte_count.checked_sub(HEADER_SIZE * channel_count).map_or(0, |code_bytes| 1 + 2 * code_bytes / channel_count)
}

struct Predictor {
    sample: i16,
    step_index: usize,
}

impl Predictor {
    fn new(header: &[u8]) -> Self {
        Self { sample: i16::from_le_bytes([header[0], header[1]]), step_index: header[2].into() }
    }

    fn advance(&mut self, code: u8) -> i16 {
        let index = self.step_index.min(STEPS.len() - 1);
        let step = STEPS[index];
        // Each term is truncated separately, so this differs from a multiplication.
        let term = |shift: u8| i32::from(code >> (2 - shift) & 1) * (step >> shift);
        let difference = term(0) + term(1) + term(2) + (step >> 3);
        let predicted = i32::from(self.sample) + if code < 8 { difference } else { -difference };
        self.sample = predicted.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        self.step_index = match usize::from(code & 7) {
            0..4 => index.saturating_sub(1),
            magnitude => index + 2 * (magnitude - 3),
        };
        self.sample
    }
}
