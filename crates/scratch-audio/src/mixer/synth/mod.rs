//! Synthesises the music extension's instruments and drums from sine waves and filtered noise.

mod drums;
mod instruments;
mod patch;
mod voice;

use super::sample::{Frame, clamp_to_f32, volume_to_gain};
use drums::DRUMS;
use instruments::INSTRUMENTS;
use voice::Voice;

/// The number of instruments in Scratch's menu.
pub const INSTRUMENT_COUNT: usize = INSTRUMENTS.len();
/// The number of drums in Scratch's menu.
pub const DRUM_COUNT: usize = DRUMS.len();

/// Scratch drops a note or drum while this many voices are active.
const MAX_VOICES: usize = 31;
/// Scratch's longest note: 100 beats at a tempo of 20.
const MAX_NOTE_SECONDS: f64 = 300.0;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Note { instrument: usize, note: f32 },
    Drum(usize),
}

pub struct Synth {
    sample_rate: f32,
    voices: Vec<(Key, Voice)>,
}

impl Synth {
    pub fn new(sample_rate: f32) -> Self {
        Self { sample_rate, voices: Vec::new() }
    }

    pub fn play_note(&mut self, instrument: usize, note: f64, seconds: f64, volume: f64) {
        let Some(patch) = INSTRUMENTS.get(instrument) else { return };
        let note = clamp_to_f32(note, 0.0, 130.0);
        let frequency = 440.0 * ((note - 69.0) / 12.0).exp2();
        let held = clamp_to_f32(seconds, 0.0, MAX_NOTE_SECONDS);
        self.start(
            Key::Note { instrument, note },
            Voice::new(patch, frequency, held, volume_to_gain(volume), self.sample_rate),
        );
    }

    pub fn play_drum(&mut self, drum: usize, volume: f64) {
        let Some((frequency, patch)) = DRUMS.get(drum) else { return };
        self.start(
            Key::Drum(drum),
            Voice::new(patch, *frequency, f32::INFINITY, volume_to_gain(volume), self.sample_rate),
        );
    }

    /// Starts `voice`. As in Scratch, a `key` that has just started takes the new volume and duration instead.
    fn start(&mut self, key: Key, voice: Voice) {
        if self.voices.len() >= MAX_VOICES {
            return;
        }
        match self.voices.iter_mut().find(|(other, voice)| *other == key && voice.is_starting()) {
            Some((_, earlier)) => earlier.merge(voice),
            None => self.voices.push((key, voice)),
        }
    }

    pub fn stop(&mut self) {
        self.voices.retain_mut(|(_, voice)| voice.stop());
    }

    pub fn is_idle(&self) -> bool {
        self.voices.is_empty()
    }

    pub fn mix_into(&mut self, mix: &mut [Frame]) {
        self.voices.retain_mut(|(_, voice)| voice.mix_into(mix));
    }
}
