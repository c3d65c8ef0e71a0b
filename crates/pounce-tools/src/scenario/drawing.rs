//! Measures the pen layer as a geometric figure, so that its position, rotation and drawing order do not matter.

use std::collections::{BTreeMap, HashSet};

use scratch_stage::PenCommand;

use super::quantity::PenMetric;

/// Two strokes are collinear if their directions differ by less than this many degrees.
const COLLINEAR_DEGREES: f64 = 0.1;

type Point = [f64; 2];
/// A point rounded to half a step.
type Vertex = [i64; 2];

/// The distinct straight lines on the pen layer, without dots.
pub struct Drawing {
    lines: Vec<[Point; 2]>,
    color_count: usize,
    stamp_count: usize,
}

fn to_vertex(point: Point) -> Vertex {
    point.map(|coordinate| (2.0 * coordinate).round() as i64)
}

/// Returns the angle from 0 to 180 degrees between the directions of two lines.
fn measure_angle(first: [Point; 2], second: [Point; 2]) -> f64 {
    let [[x1, y1], [x2, y2]] = [first, second].map(|[from, to]| [to[0] - from[0], to[1] - from[1]]);
    (x1 * y2 - y1 * x2).atan2(x1 * x2 + y1 * y2).to_degrees().abs()
}

/// Extends `line` by `next` if that continues it, and returns whether it did.
fn try_extend(line: &mut [Point; 2], next: [Point; 2]) -> bool {
    let is_continuation = to_vertex(line[1]) == to_vertex(next[0]) && measure_angle(*line, next) < COLLINEAR_DEGREES;
    if is_continuation {
        line[1] = next[1];
    }
    is_continuation
}

impl Drawing {
    pub fn new(commands: &[PenCommand]) -> Self {
        let (mut lines, mut colors, mut stamp_count) = (Vec::<[Point; 2]>::new(), HashSet::new(), 0);
        for command in commands {
            let stroke = match command {
                PenCommand::Stroke(stroke) => stroke,
                PenCommand::CompositedStroke(composited) => &composited.0,
                PenCommand::Stamp(_) => {
                    stamp_count += 1;
                    continue;
                }
            };
            if stroke.from != stroke.to {
                let line = [stroke.from, stroke.to].map(|point| point.map(f64::from));
                colors.insert(stroke.pen.rgb);
                if !lines.last_mut().is_some_and(|last| try_extend(last, line)) {
                    lines.push(line);
                }
            }
        }
        // A figure may begin in the middle of a side.
        if let [first, .., last] = &mut lines[..]
            && try_extend(last, *first)
        {
            lines.remove(0);
        }
        let mut seen = HashSet::new();
        lines.retain(|line| {
            let [from, to] = line.map(to_vertex);
            from != to && seen.insert((from.min(to), from.max(to)))
        });
        Self { lines, color_count: colors.len(), stamp_count }
    }

    /// Returns the lines that leave each vertex.
    fn group_by_vertex(&self) -> BTreeMap<Vertex, Vec<[Point; 2]>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for line in self.lines.iter().flat_map(|&[from, to]| [[from, to], [to, from]]) {
            groups.entry(to_vertex(line[0])).or_default().push(line);
        }
        groups
    }

    fn measure_extent(&self, axis: usize) -> f64 {
        let coordinates = self.lines.iter().flatten().map(|point| point[axis]);
        let range = coordinates.clone().reduce(f64::min).zip(coordinates.reduce(f64::max));
        range.map_or(0.0, |(low, high)| (high - low).round())
    }

    pub fn measure(&self, metric: PenMetric) -> String {
        match metric {
            PenMetric::Lines => self.lines.len().to_string(),
            PenMetric::Closed => {
                (!self.lines.is_empty() && self.group_by_vertex().values().all(|lines| lines.len() > 1)).to_string()
            }
            PenMetric::Width => self.measure_extent(0).to_string(),
            PenMetric::Height => self.measure_extent(1).to_string(),
            PenMetric::Colors => self.color_count.to_string(),
            PenMetric::Stamps => self.stamp_count.to_string(),
        }
    }

    /// Returns the length of each line, in whole steps.
    pub fn list_lengths(&self) -> Vec<f64> {
        self.lines.iter().map(|[from, to]| (to[0] - from[0]).hypot(to[1] - from[1]).round()).collect()
    }

    /// Returns the interior angle, in whole degrees, at each vertex where exactly two lines meet.
    pub fn list_angles(&self) -> Vec<f64> {
        let corners = self.group_by_vertex().into_values().filter(|lines| lines.len() == 2);
        corners.map(|lines| measure_angle(lines[0], lines[1]).round()).collect()
    }
}
