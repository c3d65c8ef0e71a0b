//! MP3, AAC, FLAC, Vorbis, Opus and the rarer PCM encodings, in any container that Symphonia reads.

use std::io::Cursor;
use std::sync::Arc;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::opus::{self, OpusDecoder};
use super::source::{DecodeError, Decoder, Source, mix_to_stereo};
use crate::mixer::sample::Frame;

/// The number of consecutive packets without audio that ends a sound. Bounds the time that one block takes.
const MAX_SKIPPED_PACKETS: usize = 256;

pub fn open(file: Arc<[u8]>) -> Result<Source, DecodeError> {
    let mut decoder = ContainerDecoder::new(file).map_err(|error| DecodeError::Unreadable(error.to_string()))?;
    // Almost any bytes contain something that resembles an MP3 header, so only decoded audio confirms the format.
    let mut first_block = Vec::new();
    decoder.read_block(&mut first_block);
    if first_block.is_empty() {
        return Err(DecodeError::Unreadable("no audio found".to_owned()));
    }
    Source::new(decoder.track.sample_rate, decoder.track.channel_count, first_block, decoder)
}

enum Codec {
    /// A decoder, and a buffer for its interleaved samples.
    Symphonia(Box<dyn AudioDecoder>, Vec<f32>),
    Opus(OpusDecoder),
}

/// The state of the default audio track.
struct Track {
    id: u32,
    codec: Codec,
    sample_rate: u32,
    channel_count: usize,
    seconds_per_tick: f64,
    /// The number of frames of encoder delay that remain to be dropped.
    remaining_delay: usize,
}

impl Track {
    fn new(reader: &dyn FormatReader) -> Result<Self, Error> {
        let track = reader.default_track(TrackType::Audio).ok_or(Error::Unsupported("no audio track"))?;
        let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
        let parameters = parameters.ok_or(Error::Unsupported("unknown codec"))?;
        let (sample_rate, remaining_delay, codec) = if parameters.codec == CODEC_ID_OPUS {
            let decoder = parameters.extra_data.as_deref().and_then(OpusDecoder::new);
            let decoder = decoder.ok_or(Error::DecodeError("invalid Opus header"))?;
            (opus::SAMPLE_RATE, decoder.delay, Codec::Opus(decoder))
        } else {
            let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?;
            (parameters.sample_rate.unwrap_or(0), 0, Codec::Symphonia(decoder, Vec::new()))
        };
        let seconds_per_tick = track.time_base.map_or(f64::from(sample_rate).recip(), f64::from);
        let channel_count = parameters.channels.as_ref().map_or(1, |channels| channels.count());
        Ok(Self { id: track.id, codec, sample_rate, channel_count, seconds_per_tick, remaining_delay })
    }

    /// Decodes `packet` into `block`, which is empty and stays so if the packet is malformed.
    fn decode_packet(&mut self, packet: &Packet, block: &mut Vec<Frame>) {
        match &mut self.codec {
            Codec::Symphonia(decoder, samples) => {
                let Some(audio) = decoder.decode(packet).ok().filter(|audio| !audio.is_empty()) else { return };
                audio.copy_to_vec_interleaved(samples);
                // For AAC, the container may declare a different rate from the one that is decoded.
                (self.sample_rate, self.channel_count) = (audio.spec().rate(), audio.spec().channels().count());
                let frames = samples.chunks_exact(self.channel_count);
                block.extend(frames.map(|frame| mix_to_stereo(frame.len(), |channel| frame[channel])));
            }
            Codec::Opus(decoder) => {
                decoder.decode_packet(&packet.data, block);
                block.truncate(block.len().saturating_sub(packet.trim_end.get() as usize));
                self.remaining_delay -= block.drain(..self.remaining_delay.min(block.len())).len();
            }
        }
    }
}

struct ContainerDecoder {
    reader: Box<dyn FormatReader>,
    track: Track,
    /// The duration of the finished streams of a chained Ogg file, in seconds.
    previous_seconds: f64,
    /// The time span of the packets read from the current stream, in ticks.
    tick_range: Option<(f64, f64)>,
}

impl ContainerDecoder {
    fn new(file: Arc<[u8]>) -> Result<Self, Error> {
        let stream = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
        let reader = symphonia::default::get_probe().probe(
            &Default::default(),
            stream,
            Default::default(),
            Default::default(),
        )?;
        Ok(Self { track: Track::new(&*reader)?, reader, previous_seconds: 0.0, tick_range: None })
    }

    /// Returns the duration of the packets read so far, in seconds.
    fn get_elapsed_seconds(&self) -> f64 {
        self.previous_seconds + self.tick_range.map_or(0.0, |(start, end)| (end - start) * self.track.seconds_per_tick)
    }

    /// Returns the next packet of the audio track, or `None` at the end of the file or of its readable part.
    fn read_packet(&mut self) -> Option<Packet> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track.id => {
                    let start = packet.pts.get() as f64 + packet.trim_start.get() as f64;
                    let first_start = self.tick_range.map_or(start.max(0.0), |range| range.0);
                    self.tick_range = Some((first_start, start + packet.dur.get() as f64));
                    return Some(packet);
                }
                Ok(Some(_)) => {}
                Err(Error::ResetRequired) => {
                    (self.previous_seconds, self.tick_range) = (self.get_elapsed_seconds(), None);
                    self.track = Track::new(&*self.reader).ok()?;
                }
                Ok(None) | Err(_) => return None,
            }
        }
    }
}

impl Decoder for ContainerDecoder {
    fn read_block(&mut self, block: &mut Vec<Frame>) {
        for _ in 0..MAX_SKIPPED_PACKETS {
            let Some(packet) = self.read_packet() else { return };
            self.track.decode_packet(&packet, block);
            if !block.is_empty() {
                return;
            }
        }
    }

    fn measure_seconds(mut self: Box<Self>) -> f64 {
        while self.read_packet().is_some() {}
        self.get_elapsed_seconds()
    }
}
