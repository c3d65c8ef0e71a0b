//! Scratch's `loudness`.

/// The number of recent samples that Scratch measures.
const WINDOW_SIZE: usize = 2048;
/// The minimum ratio of a reading's level to the previous one.
const RETENTION: f32 = 0.6;
const SENSITIVITY: f32 = 1.63;

/// Computes Scratch's loudness from a microphone's samples.
pub struct LoudnessMeter {
    window: Box<[f32; WINDOW_SIZE]>,
    oldest_index: usize,
    level: f32,
}

impl Default for LoudnessMeter {
    fn default() -> Self {
        Self { window: Box::new([0.0; WINDOW_SIZE]), oldest_index: 0, level: 0.0 }
    }
}

impl LoudnessMeter {
    /// Appends one mono sample.
    pub fn push(&mut self, sample: f32) {
        self.window[self.oldest_index] = sample;
        self.oldest_index = (self.oldest_index + 1) % WINDOW_SIZE;
    }

    /// Returns the loudness, from 0 to 100. The level decays with each call, so call this once per frame.
    pub fn read(&mut self) -> u8 {
        let power = self.window.iter().map(|sample| sample * sample).sum::<f32>() / WINDOW_SIZE as f32;
        self.level = power.sqrt().max(self.level * RETENTION);
        (100.0 * (SENSITIVITY * self.level).sqrt()).round().min(100.0) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loudness_follows_the_curve_of_scratch() {
        let mut meter = LoudnessMeter::default();
        let mut measure = |level: f32| {
            (0..2048).for_each(|_| meter.push(level));
            meter.read()
        };
        assert_eq!([0.0, 0.01, 0.1, 0.0, 0.0, 1.0].map(&mut measure), [0, 13, 40, 31, 24, 100]);
    }
}
