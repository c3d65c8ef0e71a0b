//! The time between frames, and conversions between frame counts and durations.

use std::time::Duration;

/// The rule that derives the frame period from the frame rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FramePeriod {
    /// `floor(1000 / fps)` ms, because a browser truncates the period of `setInterval`. No browser exceeds 1,000 fps,
    /// where that would be 0, so higher rates use the exact period.
    #[default]
    Browser,
    /// `1000 / fps` ms. Input recordings of version 1 depend on it.
    Exact,
    /// This many milliseconds, at any frame rate.
    Milliseconds(f64),
}

/// The schedule of a run's frames: `frame_count` frames every `milliseconds`. A ratio keeps an exact period exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameTiming {
    milliseconds: f64,
    frame_count: f64,
}

impl FrameTiming {
    /// Returns the schedule that `period` gives at `fps`.
    pub fn new(fps: f64, period: FramePeriod) -> Self {
        match period {
            FramePeriod::Browser if fps <= 1000.0 => Self { milliseconds: (1000.0 / fps).floor(), frame_count: 1.0 },
            FramePeriod::Browser | FramePeriod::Exact => Self { milliseconds: 1000.0, frame_count: fps },
            FramePeriod::Milliseconds(milliseconds) => Self { milliseconds, frame_count: 1.0 },
        }
    }

    /// Returns the time between two frames.
    pub fn period(self) -> Duration {
        Duration::from_secs_f64(self.duration_ms(1) / 1000.0)
    }

    /// Returns the number of frames per second, such as 30.303 for a period of 33 ms.
    pub fn effective_fps(self) -> f64 {
        self.frame_count * 1000.0 / self.milliseconds
    }

    /// Returns the duration of `frame_count` frames in milliseconds.
    pub fn duration_ms(self, frame_count: u64) -> f64 {
        frame_count as f64 * self.milliseconds / self.frame_count
    }

    /// Returns the number of frames whose duration is nearest to `seconds`.
    pub fn round_to_frames(self, seconds: f64) -> u64 {
        (seconds * self.effective_fps()).round() as u64
    }

    /// Returns the least number of frames that last `seconds` or longer, which is how long a `wait` block takes.
    pub fn ceil_to_frames(self, seconds: f64) -> u64 {
        /// Absorbs the rounding error of a duration that is a multiple of the period.
        const TOLERANCE: f64 = 1e-6;
        (seconds * self.effective_fps() - TOLERANCE).ceil() as u64
    }
}

/// The times of a run's frames, whose rate the project can change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameSchedule {
    pub fps: f64,
    pub timing: FrameTiming,
    period: FramePeriod,
    /// The index and the time in milliseconds of the frame from which `timing` holds.
    origin: (u64, f64),
}

impl FrameSchedule {
    pub fn new(fps: f64, period: FramePeriod) -> Self {
        Self { fps, timing: FrameTiming::new(fps, period), period, origin: (0, 0.0) }
    }

    /// Returns the time of the frame at `frame_index` in milliseconds. It must not precede the last change.
    pub fn get_frame_time(&self, frame_index: u64) -> f64 {
        self.origin.1 + self.timing.duration_ms(frame_index - self.origin.0)
    }

    /// Makes the frames after the one at `frame_index` follow at `fps`.
    pub fn set_fps(&mut self, frame_index: u64, fps: f64) {
        if fps != self.fps {
            *self = Self { origin: (frame_index, self.get_frame_time(frame_index)), ..Self::new(fps, self.period) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn browser_period_is_truncated_up_to_1000_fps() {
        let period_ms = |fps| FrameTiming::new(fps, FramePeriod::Browser).duration_ms(1);
        assert_eq!([0.5, 30.0, 60.0, 250.0, 999.0, 1000.0, 4000.0].map(period_ms), [2000., 33., 16., 4., 1., 1., 0.25]);
    }

    #[test]
    fn a_new_frame_rate_applies_from_the_frame_that_set_it() {
        let mut schedule = FrameSchedule::new(30.0, FramePeriod::Browser);
        schedule.set_fps(2, 60.0);
        assert_eq!([2, 3, 4].map(|frame_index| schedule.get_frame_time(frame_index)), [66.0, 82.0, 98.0]);
    }

    #[test]
    fn seconds_convert_to_frames() {
        let timing = FrameTiming::new(30.0, FramePeriod::Browser);
        assert_eq!([0.0, 0.099, 0.1, 1.0, 10.0].map(|seconds| timing.ceil_to_frames(seconds)), [0, 3, 4, 31, 304]);
        assert_eq!([0.0, 0.099, 0.1, 1.0, 10.0].map(|seconds| timing.round_to_frames(seconds)), [0, 3, 3, 30, 303]);
    }
}
