//! Mixes a run's sound into a WAV file, in step with its frames.

use std::fs::File;
use std::io::BufWriter;
use std::sync::mpsc::Receiver;

use hound::{SampleFormat, WavSpec, WavWriter};
use pounce_core::{Compiled, SoundCommand};
use pounce_session::files::TemporaryPath;
use scratch_audio::Mixer;

use crate::error::Error;

const WAV_SPEC: WavSpec =
    WavSpec { channels: 2, sample_rate: 48_000, bits_per_sample: 16, sample_format: SampleFormat::Int };
/// A WAV file holds at most 4 GiB.
const MAX_HOURS: u32 = 6;

pub struct Soundtrack {
    mixer: Mixer,
    commands: Receiver<SoundCommand>,
    writer: WavWriter<BufWriter<File>>,
    path: TemporaryPath,
}

impl Soundtrack {
    pub fn create(compiled: &Compiled, commands: Receiver<SoundCommand>) -> Result<Self, Error> {
        let (file, path) = TemporaryPath::create_private_file().map_err(Error::TemporaryFile)?;
        let writer = WavWriter::new(BufWriter::new(file), WAV_SPEC)?;
        Ok(Self { mixer: Mixer::new(compiled.create_sound_bank(), WAV_SPEC.sample_rate), commands, writer, path })
    }

    /// Applies the last frame's commands, and mixes up to `end_seconds`. Returns whether any sound is still playing.
    pub fn mix_until(&mut self, end_seconds: f64) -> Result<bool, Error> {
        if end_seconds > f64::from(MAX_HOURS * 3600) {
            return Err(Error::SoundTooLong { max_hours: MAX_HOURS });
        }
        self.commands.try_iter().for_each(|command| self.mixer.apply(command));
        let frame_count =
            (end_seconds * f64::from(WAV_SPEC.sample_rate)).round() as usize - self.writer.duration() as usize;
        let mut samples = vec![0.0; frame_count * usize::from(WAV_SPEC.channels)];
        self.mixer.render(&mut samples);
        samples.into_iter().try_for_each(|sample| self.writer.write_sample((sample * f32::from(i16::MAX)) as i16))?;
        Ok(!self.mixer.is_idle())
    }

    /// Completes the WAV file, and returns its path.
    pub fn finish(self) -> Result<TemporaryPath, Error> {
        self.writer.finalize()?;
        Ok(self.path)
    }
}
