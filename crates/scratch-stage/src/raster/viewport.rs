//! The mapping between stage coordinates and a canvas's pixels.

use std::ops::Range;

use crate::geometry::{PixelRect, ceil, floor};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Viewport {
    /// In pixels.
    pub(super) size: [u32; 2],
    pub(super) half_stage: [f64; 2],
    /// Pixels per stage unit, along each axis.
    pub(super) zoom: [f64; 2],
}

impl Viewport {
    pub(super) fn new(stage_size: [u32; 2], size: [u32; 2]) -> Viewport {
        Viewport {
            size,
            half_stage: stage_size.map(|side| f64::from(side) / 2.0),
            zoom: [0, 1].map(|axis| f64::from(size[axis]) / f64::from(stage_size[axis])),
        }
    }

    /// Converts a stage point to pixel coordinates, in which pixel centres are integers.
    #[inline]
    pub(super) fn to_pixels(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [(x + self.half_stage[0]) * self.zoom[0] - 0.5, (self.half_stage[1] - y) * self.zoom[1] - 0.5]
    }

    /// Returns the columns (`axis` 0) or rows (`axis` 1) whose centres lie strictly between `low` and `high`.
    #[inline]
    pub(super) fn get_pixel_range(&self, axis: usize, [low, high]: [f64; 2]) -> Range<u32> {
        let count = self.size[axis] as i32;
        let start = (floor(low).clamp(-1, count - 1) + 1) as u32;
        start..(ceil(high).clamp(0, count) as u32).max(start)
    }

    /// Returns the columns and rows whose centres lie within `rect`.
    pub(super) fn get_pixel_rect(&self, rect: PixelRect) -> [Range<u32>; 2] {
        let [low, high] = [[rect.left, rect.top], [rect.right, rect.bottom]].map(|p| self.to_pixels(p.map(f64::from)));
        [0, 1].map(|axis| self.get_pixel_range(axis, [low[axis], high[axis]]))
    }
}

#[inline]
pub(super) fn intersect_ranges(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    let start = a.start.max(b.start);
    start..a.end.min(b.end).max(start)
}
