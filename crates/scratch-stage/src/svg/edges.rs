//! Flattens a path into the same line segments as Chromium's software rasteriser.
//!
//! A sprite collides wherever a pixel has any coverage, so the faintest edge pixels matter. They depend on how finely
//! curves are subdivided, and on y coordinates being rounded to quarter pixels.

use resvg::tiny_skia::{Path, PathSegment, Point};

/// The vertical resolution of edges.
pub(super) const BANDS_PER_PIXEL: i32 = 4;

type Vertex = [f64; 2];

pub(super) struct Edge {
    /// The first band that it crosses.
    pub(super) top: i32,
    /// The band after the last.
    pub(super) bottom: i32,
    /// The x coordinate at the top of the first band.
    pub(super) x: f64,
    pub(super) x_per_band: f64,
    pub(super) winding: i32,
}

/// Returns the edges of `path`, which is in pixels, with every contour closed.
pub(super) fn build_edges(path: &Path) -> Vec<Edge> {
    let mut edges = EdgeBuilder(Vec::new());
    let vertex = |point: Point| [point.x, point.y].map(f64::from);
    let (mut start, mut current) = ([0.0; 2], [0.0; 2]);
    for segment in path.segments() {
        let from = current;
        match segment {
            PathSegment::MoveTo(to) => {
                edges.add_curve([from, start]);
                (start, current) = (vertex(to), vertex(to));
            }
            PathSegment::Close => {
                current = start;
                edges.add_curve([from, current]);
            }
            PathSegment::LineTo(to) => {
                current = vertex(to);
                edges.add_curve([from, current]);
            }
            PathSegment::QuadTo(a, to) => {
                current = vertex(to);
                edges.add_curve([from, vertex(a), current]);
            }
            PathSegment::CubicTo(a, b, to) => {
                current = vertex(to);
                edges.add_curve([from, vertex(a), vertex(b), current]);
            }
        }
    }
    edges.add_curve([current, start]);
    edges.0
}

struct EdgeBuilder(Vec<Edge>);

impl EdgeBuilder {
    /// Adds a Bézier curve of two to four points, split at its extrema in y.
    fn add_curve<const N: usize>(&mut self, mut points: [Vertex; N]) {
        let mut previous_t = 0.0;
        for t in find_y_extrema(&points.map(|[_, y]| y)) {
            if t > previous_t && t < 1.0 {
                let head;
                (head, points) = split_curve(points, (t - previous_t) / (1.0 - previous_t));
                self.add_monotonic_curve(head);
                previous_t = t;
            }
        }
        self.add_monotonic_curve(points);
    }

    fn add_monotonic_curve<const N: usize>(&mut self, points: [Vertex; N]) {
        let mut points = points.map(|point| point.map(|t| f64::from((t * 256.0) as i32) / 256.0));
        let winding = if points[0][1] > points[N - 1][1] {
            points.reverse();
            -1
        } else {
            1
        };
        let band = |y: f64| crate::geometry::floor(y * f64::from(BANDS_PER_PIXEL) + 0.5);
        let (mut x, mut top) = (points[0][0], band(points[0][1]));
        let last_band = band(points[N - 1][1]);
        // The whole curve moves with its first point when that is rounded.
        let height = |band: i32| f64::from(band) / f64::from(BANDS_PER_PIXEL);
        let shift = height(top) - points[0][1];
        let segment_count = count_segments(&points);
        for segment in 1..=segment_count {
            let (_, rest) = split_curve(points, f64::from(segment) / f64::from(segment_count));
            let [mut next_x, next_y] = [rest[0][0], rest[0][1] + shift];
            let mut bottom = band(next_y).min(last_band);
            if segment == segment_count {
                bottom = last_band;
            } else if N == 3 && next_y - height(top) >= 2.0 {
                // A tall segment of a quadratic ends on a pixel boundary.
                bottom = band(next_y.round()).min(last_band);
                next_x += (next_x - x) / (next_y - height(top)) * (height(bottom) - next_y);
            }
            if bottom > top {
                self.0.push(Edge {
                    top,
                    bottom,
                    x,
                    x_per_band: (next_x - x) / (f64::from(bottom) - f64::from(top)),
                    winding,
                });
                top = bottom;
            }
            x = next_x;
        }
    }
}

/// Returns the number of equal steps that keep a curve within about 1/8 pixel of its chords.
fn count_segments(points: &[Vertex]) -> u32 {
    let (deviation, extra_shift) = match *points {
        [a, b, c] => ([0, 1].map(|i| (2.0 * b[i] - a[i] - c[i]).abs() / 4.0), 0),
        [a, b, c, d] => {
            let third = |a: f64, b: f64, c: f64, d: f64| (8.0 * a - 15.0 * b + 6.0 * c + d).abs();
            let larger = |i: usize| third(a[i], b[i], c[i], d[i]).max(third(d[i], c[i], b[i], a[i]));
            ([0, 1].map(|i| larger(i) * 19.0 / 512.0), 1)
        }
        _ => return 1,
    };
    let distance = deviation[0].max(deviation[1]) + deviation[0].min(deviation[1]) / 2.0;
    let eighths = (distance * 8.0 + 0.5) as u32;
    1 << ((u32::BITS - eighths.leading_zeros()) / 2 + extra_shift).clamp(1, 6)
}

/// Returns the parameters, in order, at which a curve with y coordinates `heights` is horizontal. NaN means none.
fn find_y_extrema(heights: &[f64]) -> [f64; 2] {
    match *heights {
        [a, b, c] => [(a - b) / (a - 2.0 * b + c), f64::NAN],
        [a, b, c, d] => {
            let (square, linear, constant) = (d - a + 3.0 * (b - c), 2.0 * (a - 2.0 * b + c), b - a);
            let root = (linear * linear - 4.0 * square * constant).sqrt();
            let half_sum = -(linear + root.copysign(linear)) / 2.0;
            let (s, t) = (half_sum / square, constant / half_sum);
            if s > t { [t, s] } else { [s, t] }
        }
        _ => [f64::NAN; 2],
    }
}

/// Splits a curve at `t` with De Casteljau's algorithm.
fn split_curve<const N: usize>(mut tail: [Vertex; N], t: f64) -> ([Vertex; N], [Vertex; N]) {
    let mut head = tail;
    for (step, point) in head.iter_mut().enumerate().skip(1) {
        for i in 0..N - step {
            tail[i] = [0, 1].map(|axis| tail[i][axis] * (1.0 - t) + tail[i + 1][axis] * t);
        }
        *point = tail[0];
    }
    (head, tail)
}
