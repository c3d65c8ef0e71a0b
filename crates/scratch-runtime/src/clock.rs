//! The project's time, in milliseconds from the first frame.

#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    /// How many frames have begun.
    pub frame_count: u64,
    /// The nominal frame rate. 0 stands for the display's.
    pub frame_rate: f64,
    /// The time of the frame that is running or about to run.
    pub frame_time: f64,
    /// The time that blocks see. Edge hats still see the previous frame's.
    pub now: f64,
    pub timer_start: f64,
    /// The reads of the timer in the current time slice.
    pub timer_read_count: u32,
    pub calendar_read_count: i64,
}

impl Clock {
    /// Returns the value of `timer`.
    pub fn timer_seconds(&self) -> f64 {
        (self.now - self.timer_start) / 1000.0
    }
}
