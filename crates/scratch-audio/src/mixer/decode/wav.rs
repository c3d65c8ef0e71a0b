//! A WAV and RF64 reader that tolerates the header errors that browsers and Scratch tolerate.

use std::ops::Range;
use std::sync::Arc;

use super::source::{DecodeError, Decoder, Source, mix_to_stereo};
use super::{adpcm, container};
use crate::mixer::sample::{Frame, clamp_to_f32};

const TAG_INTEGER: u16 = 1;
const TAG_FLOAT: u16 = 3;
const TAG_IMA_ADPCM: u16 = 0x11;
const TAG_MP3: u16 = 0x55;
const TAG_EXTENSIBLE: u16 = 0xFFFE;

const PCM_FRAMES_PER_BLOCK: usize = 1024;

pub fn open(file: Arc<[u8]>) -> Result<Source, DecodeError> {
    let format = find_chunk(&file, b"fmt ").and_then(|chunk| Format::parse(&file[chunk]));
    let (format, data) = format.zip(find_data(&file)).ok_or(DecodeError::DamagedHeader)?;
    let width = usize::from(format.bits_per_sample.div_ceil(8));
    let pcm_block_size = PCM_FRAMES_PER_BLOCK * format.channel_count * width;
    let (encoding, block_size) = match (format.tag, width) {
        (TAG_INTEGER, 1..=8) => (Encoding::Pcm { width, read_sample: read_integer_sample }, pcm_block_size),
        (TAG_FLOAT, 4 | 8) => (Encoding::Pcm { width, read_sample: read_float_sample }, pcm_block_size),
        (TAG_IMA_ADPCM, _) => (Encoding::Adpcm, format.get_adpcm_block_size().ok_or(DecodeError::DamagedHeader)?),
        (TAG_MP3, _) => return container::open(file[data].into()),
        _ => return container::open(file),
    };
    Source::new(
        format.sample_rate,
        format.channel_count,
        Vec::new(),
        WavDecoder { file, offset: data.start, data, format, encoding, block_size },
    )
}

/// Returns the byte range of the body of the first chunk with `id`. Ignores the RIFF length, and truncates a chunk
/// that extends past the end of `file`.
fn find_chunk(file: &[u8], id: &[u8; 4]) -> Option<Range<usize>> {
    let mut offset = 12;
    loop {
        let start = offset + 8;
        let length = u32::from_le_bytes(read_bytes(file, offset + 4)?) as usize;
        let end = start.saturating_add(length).min(file.len());
        if file[offset..].starts_with(id) {
            return Some(start..end);
        }
        // A chunk of odd length should be followed by a zero byte, but some encoders omit it.
        offset = end + usize::from(length % 2 == 1 && file.get(end) == Some(&0));
    }
}

/// Returns the byte range of the samples. RF64 stores their length in the `ds64` chunk. An encoder that cannot seek
/// writes a length of 0, and then the samples extend to the end of `file`.
fn find_data(file: &[u8]) -> Option<Range<usize>> {
    let data = find_chunk(file, b"data")?;
    let rf64_length = find_chunk(file, b"ds64").and_then(|chunk| read_bytes(&file[chunk], 8)).map(u64::from_le_bytes);
    let length = rf64_length.map_or(data.len(), |length| length.min((file.len() - data.start) as u64) as usize);
    Some(data.start..if length == 0 { file.len() } else { data.start + length })
}

fn read_bytes<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

struct Format {
    tag: u16,
    channel_count: usize,
    sample_rate: u32,
    block_align: u16,
    bits_per_sample: u16,
    samples_per_block: Option<u16>,
}

impl Format {
    fn parse(chunk: &[u8]) -> Option<Self> {
        let read_u16 = |offset| read_bytes(chunk, offset).map(u16::from_le_bytes);
        Some(Self {
            tag: if read_u16(0)? == TAG_EXTENSIBLE { read_u16(24)? } else { read_u16(0)? },
            channel_count: read_u16(2).filter(|count| *count > 0)?.into(),
            sample_rate: u32::from_le_bytes(read_bytes(chunk, 4)?),
            block_align: read_u16(12)?,
            bits_per_sample: read_u16(14)?,
            samples_per_block: read_u16(18),
        })
    }

    /// Scratch derives the size from `samples_per_block`, so files with a wrong `block_align` exist.
    fn get_adpcm_block_size(&self) -> Option<usize> {
        let size = match self.samples_per_block {
            Some(count @ 2..) => (usize::from(count - 1) / 2 + adpcm::HEADER_SIZE) * self.channel_count,
            _ => self.block_align.into(),
        };
        (size > adpcm::HEADER_SIZE * self.channel_count).then_some(size)
    }
}

enum Encoding {
    Pcm { width: usize, read_sample: fn(&[u8]) -> f32 },
    Adpcm,
}

struct WavDecoder {
    file: Arc<[u8]>,
    data: Range<usize>,
    /// The offset in `file` of the next block.
    offset: usize,
    format: Format,
    encoding: Encoding,
    block_size: usize,
}

impl Decoder for WavDecoder {
    fn read_block(&mut self, block: &mut Vec<Frame>) {
        let bytes = &self.file[self.offset..self.data.end.min(self.offset + self.block_size)];
        self.offset += bytes.len();
        let channel_count = self.format.channel_count;
        match self.encoding {
            Encoding::Pcm { width, read_sample } => {
                block.extend(bytes.chunks_exact(width * channel_count).map(|frame| {
                    mix_to_stereo(channel_count, |channel| read_sample(&frame[channel * width..][..width]))
                }))
            }
            Encoding::Adpcm => adpcm::decode_block(bytes, channel_count, block),
        }
    }

    fn measure_seconds(self: Box<Self>) -> f64 {
        let count_frames = |byte_count: usize| match self.encoding {
            Encoding::Pcm { width, .. } => byte_count / (width * self.format.channel_count),
            Encoding::Adpcm => adpcm::count_frames(byte_count, self.format.channel_count),
        };
        let (block_count, remainder) = (self.data.len() / self.block_size, self.data.len() % self.block_size);
        (block_count * count_frames(self.block_size) + count_frames(remainder)) as f64
            / f64::from(self.format.sample_rate)
    }
}

/// Eight-bit samples are unsigned, and wider ones are signed.
fn read_integer_sample(bytes: &[u8]) -> f32 {
    match *bytes {
        [byte] => f32::from(byte) / 128.0 - 1.0,
        _ => bytes.iter().fold(0, |low, byte| low >> 8 | u32::from(*byte) << 24).cast_signed() as f32 / 2f32.powi(31),
    }
}

fn read_float_sample(bytes: &[u8]) -> f32 {
    let read_f32 = || Some(f32::from_le_bytes(read_bytes(bytes, 0)?).into());
    clamp_to_f32(read_bytes(bytes, 0).map(f64::from_le_bytes).or_else(read_f32).unwrap_or_default(), -1.0, 1.0)
}
