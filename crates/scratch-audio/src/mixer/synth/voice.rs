//! The synthesis of one note or drum stroke.

use std::f32::consts::{PI, SQRT_2};

use super::patch::{MAX_PARTIALS, Patch};
use crate::mixer::gain::Ramp;
use crate::mixer::sample::{FADE_SECONDS, Frame};

const VIBRATO_FREQUENCY: f32 = 5.3;
/// The gain below which a decaying sound ends.
const MIN_AUDIBLE_GAIN: f32 = 3e-4;
/// The highest frequency generated, as a fraction of the sample rate. Frequencies above 0.5 would alias.
const MAX_NORMALIZED_FREQUENCY: f32 = 0.45;

pub struct Voice {
    patch: &'static Patch,
    sample_rate: f32,
    frames_played: u32,
    held_seconds: f32,
    volume: Ramp,
    partials: [Partial; MAX_PARTIALS],
    bend: Decay,
    noise: BandNoise,
    noise_gain: Decay,
}

impl Voice {
    pub fn new(patch: &'static Patch, frequency: f32, held_seconds: f32, volume: f32, sample_rate: f32) -> Self {
        let total_gain = patch.partials.iter().map(|(_, gain)| gain * gain).sum::<f32>().sqrt();
        let partials = patch.partials.map(|(multiple, gain)| {
            let step = frequency * multiple / sample_rate;
            let is_audible = gain > 0.0 && step < MAX_NORMALIZED_FREQUENCY;
            let gain = if is_audible { SQRT_2 * patch.level * gain / total_gain } else { 0.0 };
            let decay = patch.decay / (1.0 + patch.damping * (multiple - 1.0));
            Partial { phase: 0.0, step, gain: Decay::new(gain, decay * sample_rate) }
        });
        Self {
            patch,
            sample_rate,
            frames_played: 0,
            held_seconds,
            volume: Ramp::new(volume),
            partials,
            bend: Decay::new(patch.bend.0, patch.bend.1 * sample_rate),
            noise: BandNoise::new(patch.noise.frequency / sample_rate, patch.noise.quality_factor),
            noise_gain: Decay::new(patch.noise.level, patch.noise.decay * sample_rate),
        }
    }

    pub fn is_starting(&self) -> bool {
        self.seconds_played() < FADE_SECONDS
    }

    /// Adopts the volume and duration of `later`, a voice with the same key.
    pub fn merge(&mut self, mut later: Self) {
        if self.frames_played == 0 {
            *self = later;
        } else if self.seconds_played() <= self.held_seconds {
            self.held_seconds = self.seconds_played() + later.held_seconds;
            self.volume.set_target(later.volume.advance(), FADE_SECONDS * self.sample_rate);
        }
    }

    /// Starts the fade-out. Returns whether the voice has produced any output.
    pub fn stop(&mut self) -> bool {
        self.volume.set_target(0.0, FADE_SECONDS * self.sample_rate);
        self.frames_played > 0
    }

    /// Adds the next frames to `mix`. Returns whether the voice continues.
    pub fn mix_into(&mut self, mix: &mut [Frame]) -> bool {
        for out in mix {
            let seconds = self.seconds_played();
            let speed = 1.0
                + self.bend.advance()
                + self.patch.vibrato * approximate_sine((seconds * VIBRATO_FREQUENCY).fract());
            let tone: f32 = self.partials.iter_mut().map(|partial| partial.advance(speed)).sum();
            let noise = self.noise.advance() * self.noise_gain.advance();
            let sample = (tone + noise) * self.envelope(seconds) * self.volume.advance();
            *out = out.map(|side| side + sample);
            self.frames_played += 1;
        }
        let is_ringing = self.noise_gain.value > 0.0 || self.partials.iter().any(|partial| partial.gain.value > 0.0);
        is_ringing
            && !self.volume.is_settled_at_zero()
            && self.seconds_played() < self.held_seconds + self.patch.release
    }

    fn seconds_played(&self) -> f32 {
        self.frames_played as f32 / self.sample_rate
    }

    fn envelope(&self, seconds: f32) -> f32 {
        let attack = (seconds / self.patch.attack).min(1.0);
        let release = (1.0 - (seconds - self.held_seconds) / self.patch.release).clamp(0.0, 1.0);
        let (count, interval) = self.patch.strokes;
        let stroke = seconds / interval;
        attack * release * if stroke < count { (1.0 - stroke.fract()).powi(2) } else { 1.0 }
    }
}

/// Returns `sin(2π × turns)` within 2e-4, for `turns` from 0 to 1. Thirty voices make 15 million calls per second.
fn approximate_sine(turns: f32) -> f32 {
    let centred = 0.5 - turns;
    let x = 2.0 * PI * (0.25 - (0.25 - centred.abs()).abs()).copysign(centred);
    let square = x * x;
    x * (1.0 + square * (-0.166_05 + square * 0.007_61))
}

struct Partial {
    phase: f32,
    step: f32,
    gain: Decay,
}

impl Partial {
    fn advance(&mut self, speed: f32) -> f32 {
        if self.gain.value == 0.0 {
            return 0.0;
        }
        self.phase += self.step * speed;
        while self.phase >= 1.0 {
            self.phase -= 1.0;
        }
        approximate_sine(self.phase) * self.gain.advance()
    }
}

/// An exponential decay that ends at exactly zero.
struct Decay {
    value: f32,
    retention: f32,
}

impl Decay {
    fn new(value: f32, frames: f32) -> Self {
        Self { value, retention: (-1.0 / frames).exp() }
    }

    fn advance(&mut self) -> f32 {
        self.value = if self.value.abs() < MIN_AUDIBLE_GAIN { 0.0 } else { self.value * self.retention };
        self.value
    }
}

/// White noise through a two-pole band-pass filter, scaled to a root mean square of 1.
struct BandNoise {
    random: u32,
    input_gain: f32,
    feedback: [f32; 2],
    history: [f32; 2],
}

impl BandNoise {
    /// `centre` is a fraction of the sample rate.
    fn new(centre: f32, quality_factor: f32) -> Self {
        let (sin, cos) = (2.0 * PI * centre.min(MAX_NORMALIZED_FREQUENCY)).sin_cos();
        let width = sin / (2.0 * quality_factor);
        let feedback = [2.0 * cos / (1.0 + width), (width - 1.0) / (1.0 + width)];
        // The filter passes width / (1 + width) of the power, and uniform noise has a third to begin with.
        let input_gain = (3.0 * width / (1.0 + width)).sqrt();
        Self { random: 0x9E37_79B9, input_gain, feedback, history: [0.0; 2] }
    }

    fn advance(&mut self) -> f32 {
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let white = self.random.cast_signed() as f32 / i32::MAX as f32;
        let [last, before_last] = self.history;
        let current = white * self.input_gain + self.feedback[0] * last + self.feedback[1] * before_last;
        self.history = [current, last];
        current - before_last
    }
}
