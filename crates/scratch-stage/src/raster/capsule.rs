//! The geometry of a pen stroke, in pixel coordinates.

use super::command::Stroke;
use super::viewport::Viewport;
use crate::geometry::clip_span;

const ALL_X: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// The points within `radius` of a line segment.
pub(super) struct Capsule {
    from: [f64; 2],
    to: [f64; 2],
    direction: [f64; 2],
    length: f64,
    /// The distance at which coverage reaches 0.
    pub(super) radius: f64,
    /// The change of x per row, along the line.
    slope: f64,
    /// The horizontal distance that corresponds to a distance of 1 from the line.
    x_per_distance: f64,
}

impl Capsule {
    /// Returns `None` if `stroke` is not finite.
    #[inline]
    pub(super) fn new(stroke: &Stroke, viewport: &Viewport) -> Option<Capsule> {
        let ([from, to], radius) = stroke.to_pixels(viewport);
        let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
        let length = (dx * dx + dy * dy).sqrt();
        let direction = if length > 0.0 { [dx / length, dy / length] } else { [1.0, 0.0] };
        let (slope, x_per_distance) = if dy == 0.0 { (0.0, f64::INFINITY) } else { (dx / dy, length / dy.abs()) };
        (length + radius).is_finite().then_some(Capsule { from, to, direction, length, radius, slope, x_per_distance })
    }

    /// Returns the coverage of the pixel at (`x`, `y`), not yet clamped to the range from 0 to 1.
    #[inline]
    pub(super) fn get_coverage(&self, x: f64, y: f64) -> f64 {
        let [cos, sin] = self.direction;
        let [dx, dy] = [x - self.from[0], y - self.from[1]];
        let (along, across) = (dx * cos + dy * sin, dy * cos - dx * sin);
        if along >= 0.0 && along <= self.length {
            return self.radius - across.abs();
        }
        let overshoot = if along < 0.0 { along } else { along - self.length };
        self.radius - (overshoot * overshoot + across * across).sqrt()
    }

    /// Returns a span of x that contains the capsule in row `y`. It ignores the caps, and is cheap.
    #[inline]
    pub(super) fn get_strip_span(&self, y: f64) -> [f64; 2] {
        self.get_line_span(y, self.radius)
    }

    /// Returns the x in row `y` that lie in the rectangle that Scratch draws for the stroke.
    pub(super) fn get_quad_span(&self, y: f64) -> [f64; 2] {
        let half_width = self.radius + Stroke::QUAD_MARGIN;
        self.get_rect_span(y, half_width, half_width).map(|x| x + self.from[0])
    }

    /// Returns the x in row `y`, relative to the start, that lie within `half_width` of the line and at most
    /// `overshoot` beyond its ends.
    #[inline]
    fn get_rect_span(&self, y: f64, half_width: f64, overshoot: f64) -> [f64; 2] {
        let ([cos, sin], dy) = (self.direction, y - self.from[1]);
        let between_ends = clip_span(ALL_X, cos, dy * sin, [-overshoot, self.length + overshoot]);
        clip_span(between_ends, -sin, dy * cos, [-half_width, half_width])
    }

    /// Returns the x in row `y` that lie within `radius` of the infinite line.
    #[inline]
    fn get_line_span(&self, y: f64, radius: f64) -> [f64; 2] {
        let (x, half_span) = (self.from[0] + (y - self.from[1]) * self.slope, radius * self.x_per_distance);
        [x - half_span, x + half_span]
    }

    /// Returns the x in row `y` that lie within `radius` of the segment.
    #[inline]
    pub(super) fn get_exact_span(&self, y: f64, radius: f64) -> [f64; 2] {
        let (from_start, from_end) = (y - self.from[1], y - self.to[1]);
        let misses_caps = from_start * from_end < 0.0 && from_start.abs() > radius && from_end.abs() > radius;
        if misses_caps { self.get_line_span(y, radius) } else { self.get_span_near_caps(y, radius) }
    }

    fn get_span_near_caps(&self, y: f64, radius: f64) -> [f64; 2] {
        let [low, high] = self.get_rect_span(y, radius, 0.0);
        let mut span =
            if low <= high { [low + self.from[0], high + self.from[0]] } else { [f64::INFINITY, f64::NEG_INFINITY] };
        for [end_x, end_y] in [self.from, self.to] {
            let squared = radius * radius - (y - end_y) * (y - end_y);
            if squared > 0.0 {
                let half_chord = squared.sqrt();
                span = [span[0].min(end_x - half_chord), span[1].max(end_x + half_chord)];
            }
        }
        span
    }
}
