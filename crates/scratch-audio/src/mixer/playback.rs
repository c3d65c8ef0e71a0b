//! The playback of one sound, with its effects.

use std::f32::consts::PI;

use super::bank::SoundBank;
use super::gain::Ramp;
use super::resample::Resampler;
use super::sample::{FADE_SECONDS, Frame, clamp_to_f32, volume_to_gain};
use crate::command::{Effects, OwnerId, Region, SoundId};

/// The fade at each end of a sound, which prevents clicks without softening the attack.
const EDGE_SECONDS: f32 = 0.001;

pub struct Playback {
    pub sound: SoundId,
    pub owner: OwnerId,
    pub sample_rate: f32,
    pub loop_region: Option<Region>,
    region: Region,
    /// Opened by the first render, so that commands stay cheap.
    frames: Option<Resampler>,
    frames_played: usize,
    speed: f64,
    /// See [`compute_gains`].
    gains: [Ramp; 3],
    envelope: Ramp,
    pub is_stopping: bool,
}

impl Playback {
    pub fn new(sound: SoundId, owner: OwnerId, effects: Effects, sample_rate: f32) -> Self {
        let mut envelope = Ramp::new(0.0);
        envelope.set_target(1.0, EDGE_SECONDS * sample_rate);
        let (speed, gains) = (compute_speed(effects), compute_gains(effects).map(Ramp::new));
        Self {
            sound,
            owner,
            sample_rate,
            loop_region: None,
            region: Region::WHOLE,
            frames: None,
            frames_played: 0,
            speed,
            gains,
            envelope,
            is_stopping: false,
        }
    }

    /// Returns whether the sound started so recently that Scratch would not restart it.
    pub fn is_starting(&self) -> bool {
        !self.is_stopping && (self.frames_played as f32) < FADE_SECONDS * self.sample_rate
    }

    pub fn has_faded_out(&self) -> bool {
        self.envelope.is_settled_at_zero()
    }

    pub fn set_effects(&mut self, effects: Effects) {
        self.speed = compute_speed(effects);
        if self.frames_played == 0 {
            self.gains = compute_gains(effects).map(Ramp::new);
        }
        for (ramp, gain) in self.gains.iter_mut().zip(compute_gains(effects)) {
            ramp.set_target(gain, FADE_SECONDS * self.sample_rate);
        }
    }

    /// Starts again, and plays only `region`.
    pub fn trim(&mut self, region: Region) {
        (self.region, self.frames) = (region, None);
    }

    pub fn stop(&mut self) {
        self.is_stopping = true;
        self.envelope.set_target(0.0, FADE_SECONDS * self.sample_rate);
    }

    /// Adds the next frames to `mix`. Returns whether the sound continues.
    pub fn mix_into(&mut self, mix: &mut [Frame], bank: &mut SoundBank) -> bool {
        if self.frames.is_none() {
            self.frames = bank.open(self.sound, self.region).map(Resampler::new);
        }
        let Some(frames) = &mut self.frames else { return false };
        frames.cursor.set_loop(self.loop_region);
        let step = self.speed * f64::from(frames.cursor.sample_rate) / f64::from(self.sample_rate);
        self.frames_played += mix.len();
        for out in mix {
            let [left, right] = frames.advance(step);
            if frames.has_ended {
                self.is_stopping = true;
                self.envelope.set_target(0.0, EDGE_SECONDS * self.sample_rate);
            }
            let [stereo, mono_left, mono_right] = self.gains.each_mut().map(Ramp::advance);
            let (mono, envelope) = (0.5 * (left + right), self.envelope.advance());
            out[0] += envelope * (left * stereo + mono * mono_left);
            out[1] += envelope * (right * stereo + mono * mono_right);
        }
        !self.has_faded_out()
    }
}

fn compute_speed(effects: Effects) -> f64 {
    (f64::from(clamp_to_f32(effects.pitch, -600.0, 600.0)) / 120.0).exp2()
}

/// Returns the gain of the stereo signal, then the left and right gains of its mono mix.
///
/// Scratch pans the mono mix at equal power, but bypasses that at exactly 0. A pan of 1 is therefore 3 dB
/// quieter than none.
fn compute_gains(effects: Effects) -> [f32; 3] {
    let (volume, pan) = (volume_to_gain(effects.volume), clamp_to_f32(effects.pan, -100.0, 100.0));
    let (right, left) = ((pan + 100.0) / 400.0 * PI).sin_cos();
    if pan == 0.0 { [volume, 0.0, 0.0] } else { [0.0, volume * left, volume * right] }
}
