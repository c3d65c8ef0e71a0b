//! The real time of each frame's scripts and drawing, against the frame period.

use std::time::Duration;

use serde_json::{Value, json};

use crate::formatting::format_count;

#[derive(Default)]
pub struct FrameTimes {
    frame_count: u64,
    /// `None` if no frame was drawn.
    draw_time: Option<Duration>,
    slowest_frame: u64,
    slowest_frame_time: Duration,
    over_budget_count: usize,
    /// The period of the last frame.
    budget: Duration,
}

fn to_milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl FrameTimes {
    /// Adds the next frame, which is over budget if its scripts and drawing took longer than `period`.
    pub fn add_frame(&mut self, script_time: Duration, draw_time: Option<Duration>, period: Duration) {
        let frame_time = script_time + draw_time.unwrap_or_default();
        self.frame_count += 1;
        self.draw_time = draw_time.map(|time| time + self.draw_time.unwrap_or_default());
        if frame_time > self.slowest_frame_time {
            (self.slowest_frame, self.slowest_frame_time) = (self.frame_count, frame_time);
        }
        self.over_budget_count += usize::from(frame_time > period);
        self.budget = period;
    }

    pub fn to_lines(&self) -> Vec<String> {
        let drawing = self.draw_time.map(to_milliseconds).map(|total_ms| {
            format!("drawing took another {total_ms:.1} ms, {:.3} ms a frame", total_ms / self.frame_count as f64)
        });
        let slowest = (self.frame_count > 0).then(|| {
            format!(
                "the slowest was frame {}, at {:.1} ms; {} took longer than the period of {} ms",
                self.slowest_frame,
                to_milliseconds(self.slowest_frame_time),
                format_count(self.over_budget_count, "frame"),
                to_milliseconds(self.budget),
            )
        });
        drawing.into_iter().chain(slowest).collect()
    }

    pub fn to_json_fields(&self) -> [(&'static str, Value); 5] {
        [
            ("draw_ms", json!(self.draw_time.map(to_milliseconds))),
            ("slowest_frame", json!((self.frame_count > 0).then_some(self.slowest_frame))),
            ("slowest_frame_ms", json!(to_milliseconds(self.slowest_frame_time))),
            ("frame_budget_ms", json!(to_milliseconds(self.budget))),
            ("frames_over_budget", json!(self.over_budget_count)),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drawing_counts_towards_the_budget() {
        let mut times = FrameTimes::default();
        for (script_ms, draw_ms) in [(1, 2), (20, 20), (33, 0), (0, 34)] {
            let [script_time, draw_time, period] = [script_ms, draw_ms, 33].map(Duration::from_millis);
            times.add_frame(script_time, Some(draw_time), period);
        }
        let expected = [
            "drawing took another 56.0 ms, 14.000 ms a frame",
            "the slowest was frame 2, at 40.0 ms; 2 frames took longer than the period of 33 ms",
        ];
        assert_eq!(times.to_lines(), expected);
    }
}
