//! Sample rate conversion.

use super::cursor::Cursor;
use super::sample::Frame;

/// Catmull-Rom interpolation over a source, whose last frame is held once it has ended.
pub struct Resampler {
    pub cursor: Cursor,
    pub has_ended: bool,
    window: [Frame; 4],
    /// The position of the next output frame after `window[1]`, in source frames.
    offset: f64,
}

impl Resampler {
    pub fn new(cursor: Cursor) -> Self {
        Self { cursor, has_ended: false, window: [[0.0; 2]; 4], offset: 3.0 }
    }

    /// Returns the next frame, then advances by `step` source frames.
    pub fn advance(&mut self, step: f64) -> Frame {
        while self.offset >= 1.0 {
            let ([_, a, b, c], next) = (self.window, if self.has_ended { None } else { self.cursor.next() });
            self.has_ended = next.is_none();
            self.window = [a, b, c, next.unwrap_or(c)];
            self.offset -= 1.0;
        }
        let t = self.offset as f32;
        self.offset += step;
        [0, 1].map(|side| {
            let [a, b, c, d] = self.window.map(|frame| frame[side]);
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        })
    }
}
