//! Gain ramps and the output limiter.

use super::sample::Frame;

/// A value that moves linearly to a target.
#[derive(Clone, Copy)]
pub struct Ramp {
    value: f32,
    target: f32,
    remaining_frames: u32,
}

impl Ramp {
    pub fn new(value: f32) -> Self {
        Self { value, target: value, remaining_frames: 0 }
    }

    /// Starts a ramp that reaches `target` after `frames` frames, unless that is already the target.
    pub fn set_target(&mut self, target: f32, frames: f32) {
        if target != self.target {
            (self.target, self.remaining_frames) = (target, (frames as u32).max(1));
        }
    }

    pub fn advance(&mut self) -> f32 {
        if self.remaining_frames > 0 {
            let remaining_fraction = (self.remaining_frames - 1) as f32 / self.remaining_frames as f32;
            self.value = self.target + (self.value - self.target) * remaining_fraction;
            self.remaining_frames -= 1;
        }
        self.value
    }

    pub fn is_settled_at_zero(&self) -> bool {
        self.value == 0.0 && self.target == 0.0
    }
}

/// A soft-knee limiter. It prevents clipping, and leaves a mix below the knee unchanged.
pub struct Limiter {
    /// The recent peak's excess over the knee.
    excess: f32,
    retention: f32,
}

impl Limiter {
    const KNEE: f32 = 0.9;
    const RELEASE_SECONDS: f32 = 0.15;

    pub fn new(sample_rate: f32) -> Self {
        Self { excess: 0.0, retention: (-1.0 / (Self::RELEASE_SECONDS * sample_rate)).exp() }
    }

    pub fn limit(&mut self, frame: Frame) -> Frame {
        self.excess = (self.excess * self.retention).max(frame[0].abs().max(frame[1].abs()) - Self::KNEE);
        if self.excess < 1e-4 {
            self.excess = 0.0;
            return frame;
        }
        let headroom = 1.0 - Self::KNEE;
        let limited_peak = Self::KNEE + headroom * self.excess / (headroom + self.excess);
        frame.map(|sample| sample * limited_peak / (Self::KNEE + self.excess))
    }
}
