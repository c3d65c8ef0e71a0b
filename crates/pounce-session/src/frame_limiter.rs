//! Schedules frames in real time.

use std::time::{Duration, Instant};

use pounce_core::Player;

/// Starts frames one period apart, without drift.
pub struct FrameLimiter {
    period: Duration,
    /// The instant that corresponds to project time 0.
    origin: Instant,
    /// The project time of the latest frame.
    frame_time: Duration,
    next_deadline: Instant,
    pause_start_time: Option<Instant>,
}

impl FrameLimiter {
    pub fn new(player: &Player) -> Self {
        Self::start_at(Instant::now(), player.frame_timing().period())
    }

    fn start_at(origin: Instant, period: Duration) -> Self {
        Self { period, origin, frame_time: Duration::ZERO, next_deadline: origin, pause_start_time: None }
    }

    /// Returns when the next frame should start, or `None` during a pause.
    pub fn next_deadline(&self) -> Option<Instant> {
        self.pause_start_time.is_none().then_some(self.next_deadline)
    }

    /// Returns the time until the next frame should start, or `None` if it is overdue.
    pub fn remaining_time(&self) -> Option<Duration> {
        self.next_deadline().map_or(Some(Duration::MAX), |deadline| deadline.checked_duration_since(Instant::now()))
    }

    /// Pauses or resumes project time.
    #[cfg(feature = "window")]
    pub fn set_paused(&mut self, is_paused: bool) {
        let pause_start_time = std::mem::replace(&mut self.pause_start_time, is_paused.then(Instant::now));
        let pause_duration = pause_start_time.map_or(Duration::ZERO, |start_time| start_time.elapsed());
        self.origin += pause_duration;
        self.next_deadline += pause_duration;
    }

    /// Sets the time between frames, from the frame that has just run.
    pub fn set_period(&mut self, period: Duration) {
        if std::mem::replace(&mut self.period, period) != period {
            self.next_deadline = self.origin + self.frame_time + period;
        }
    }

    /// Starts a frame at `now`, schedules the next, and returns the project time of this one.
    pub fn begin_frame(&mut self, now: Instant) -> Duration {
        // Wake-up latency is ignored. Otherwise 1 ms of it would end `wait 0.1` after three frames of 33 ms.
        let is_on_time = now.saturating_duration_since(self.next_deadline) < self.period / 4;
        let start_time = if is_on_time { self.next_deadline } else { now };
        // An overdue frame shifts the schedule. Later frames do not catch up.
        self.next_deadline = (self.next_deadline + self.period).max(now);
        self.frame_time = start_time - self.origin;
        self.frame_time
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latency_is_ignored_but_a_slow_frame_shifts_the_schedule() {
        let (origin, period) = (Instant::now(), Duration::from_millis(33));
        let mut limiter = FrameLimiter::start_at(origin, period);
        let frame_times = [0, 34, 66, 101, 500, 501, 534]
            .map(|now_ms| limiter.begin_frame(origin + Duration::from_millis(now_ms)).as_millis());
        assert_eq!(frame_times, [0, 33, 66, 99, 500, 500, 533]);
    }

    #[test]
    fn a_new_period_applies_to_the_next_frame() {
        let (origin, period) = (Instant::now(), Duration::from_millis(33));
        let mut limiter = FrameLimiter::start_at(origin, period);
        let frame_times = [16, 16, 100, 33].map(|period_ms| {
            let time = limiter.begin_frame(limiter.next_deadline);
            limiter.set_period(Duration::from_millis(period_ms));
            time.as_millis()
        });
        assert_eq!(frame_times, [0, 16, 32, 132]);
    }
}
