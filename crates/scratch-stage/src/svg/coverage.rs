//! A scanline rasteriser that computes each pixel's coverage by area.

use std::ops::Range;

use resvg::tiny_skia::Path;

use super::edges::{BANDS_PER_PIXEL, Edge, build_edges};
use crate::geometry::{ceil, floor};

/// Calls `emit` with a row, a run of columns and their coverage, wherever that is not zero.
pub(super) fn scan_path(path: &Path, even_odd: bool, size: [u32; 2], mut emit: impl FnMut(u32, Range<usize>, u8)) {
    let bounds = path.bounds();
    let span =
        |low: f32, high: f32, count: u32| [floor(low.into()), ceil(high.into())].map(|t| t.clamp(0, count as i32));
    let [left, right] = span(bounds.left(), bounds.right(), size[0]);
    let [top, bottom] = span(bounds.top(), bounds.bottom(), size[1]);
    let is_small = right - left <= 32 && ((right - left + 3) & !3) * (bottom - top) <= 1024;

    let mut pending = build_edges(path);
    pending.sort_unstable_by_key(|edge| std::cmp::Reverse(edge.top));
    let mut active: Vec<Edge> = Vec::new();
    let mut row = CoverageRow::new(left, right);
    for y in top..bottom {
        let mut has_vertex = false;
        for band in y * BANDS_PER_PIXEL..(y + 1) * BANDS_PER_PIXEL {
            while let Some(mut edge) = pending.pop_if(|edge| edge.top <= band) {
                edge.x += edge.x_per_band * (f64::from(band) - f64::from(edge.top));
                active.push(edge);
            }
            let ends_here = |edge: &Edge| edge.top == band || edge.bottom == band;
            has_vertex |= band % BANDS_PER_PIXEL != 0 && active.iter().any(ends_here);
            active.retain(|edge| edge.bottom > band);
            let middle = |edge: &Edge| edge.x + edge.x_per_band / 2.0;
            active.sort_unstable_by(|a, b| middle(a).total_cmp(&middle(b)));
            let is_inside = |winding: i32| if even_odd { winding & 1 != 0 } else { winding != 0 };
            let mut winding = 0;
            for edge in &mut active {
                let was_inside = is_inside(winding);
                winding += edge.winding;
                if is_inside(winding) != was_inside {
                    let sign = if was_inside { -1.0 } else { 1.0 };
                    row.add_edge(edge.x, edge.x + edge.x_per_band, sign / BANDS_PER_PIXEL as f32);
                }
                edge.x += edge.x_per_band;
            }
        }
        // In a large path, Chromium snaps nearly empty and nearly full coverage in the rows that contain a vertex.
        let snaps_extremes = has_vertex && !is_small;
        row.drain(|columns, area| match (area * 255.0 + 0.5) as u8 {
            0 => {}
            ..8 if snaps_extremes => {}
            248.. if snaps_extremes => emit(y as u32, columns, 255),
            coverage => emit(y as u32, columns, coverage),
        });
    }
}

/// The difference in coverage between each pixel of a row and the previous one.
struct CoverageRow {
    left: usize,
    deltas: Vec<f32>,
}

impl CoverageRow {
    fn new(left: i32, right: i32) -> CoverageRow {
        CoverageRow { left: left as usize, deltas: vec![0.0; (right - left) as usize + 1] }
    }

    /// Adds `height` to the coverage right of an edge that runs from x = `from` to x = `to`.
    fn add_edge(&mut self, from: f64, to: f64, height: f32) {
        let width = self.deltas.len() as i32 - 1;
        let (low, high) = if from < to { (from, to) } else { (to, from) };
        let (low, high) = (low - self.left as f64, high - self.left as f64);
        let area_before = |x: f64| {
            if x <= low {
                0.0
            } else if x >= high {
                x - (low + high) / 2.0
            } else {
                (x - low) * (x - low) / (2.0 * (high - low))
            }
        };
        let mut previous = 0.0;
        for column in floor(low).clamp(0, width)..=ceil(high).clamp(0, width) {
            let x = f64::from(column);
            let fraction = (area_before(x + 1.0) - area_before(x)) as f32;
            self.deltas[column as usize] += (fraction - previous) * height;
            previous = fraction;
        }
    }

    /// Calls `emit` for each run of equal coverage, and resets the row.
    fn drain(&mut self, mut emit: impl FnMut(Range<usize>, f32)) {
        let width = self.deltas.len() - 1;
        let (mut start, mut area) = (0, 0.0);
        while start < width {
            area += std::mem::take(&mut self.deltas[start]);
            let zero_deltas = self.deltas[start + 1..width].iter().take_while(|&&step| step == 0.0);
            let end = start + 1 + zero_deltas.count();
            emit(self.left + start..self.left + end, area);
            start = end;
        }
    }
}
