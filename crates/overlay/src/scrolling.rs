//! The geometry and scroll positions of list monitors.

use std::collections::BTreeMap;
use std::ops::Range;

use egui::Vec2;

const DEFAULT_SIZE: [f64; 2] = [100.0, 200.0];
const MAX_SIDE: f64 = 4096.0;
/// The height of the header, which shows the name, and of the footer, which shows the length.
pub(crate) const HEADER_HEIGHT: f32 = 22.0;
pub(crate) const ROW_HEIGHT: f32 = 24.0;
/// The rows copied on each side of the viewport, so that scrolling reveals no blank rows.
const OVERSCAN_ROWS: usize = 16;

/// The scroll position of each list monitor, in rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScrollPositions(BTreeMap<usize, f64>);

pub(crate) fn size_or_default(size: [f64; 2]) -> Vec2 {
    [0, 1].map(|axis| if size[axis] > 0.0 { size[axis].min(MAX_SIDE) } else { DEFAULT_SIZE[axis] } as f32).into()
}

pub(crate) fn count_visible_rows(size: Vec2) -> f64 {
    f64::from((size.y - 2.0 * HEADER_HEIGHT).max(0.0) / ROW_HEIGHT)
}

/// Returns the maximum scroll position of a list of `length` items in a monitor of `size`.
pub(crate) fn get_max_top_row(size: Vec2, length: usize) -> f64 {
    (length as f64 - count_visible_rows(size)).max(0.0)
}

impl ScrollPositions {
    pub(crate) fn set_top_row(&mut self, monitor: usize, top: f64) {
        self.0.insert(monitor, top);
    }

    pub(crate) fn get_top_row(&self, monitor: usize, size: Vec2, length: usize) -> f64 {
        self.0.get(&monitor).map_or(0.0, |top| top.min(get_max_top_row(size, length)))
    }

    pub(crate) fn get_rows_near_view(&self, monitor: usize, size: Vec2, length: usize) -> Range<usize> {
        let top = self.get_top_row(monitor, size, length) as usize;
        top.saturating_sub(OVERSCAN_ROWS)..length.min(top + count_visible_rows(size) as usize + OVERSCAN_ROWS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rows_near_the_view_are_copied_even_after_the_list_shrinks() {
        let (scrolling, size) = (ScrollPositions(BTreeMap::from([(0, 100_000.5)])), size_or_default([0.0; 2]));
        assert_eq!(scrolling.get_rows_near_view(0, size, 200_000), 99_984..100_022);
        assert_eq!(scrolling.get_rows_near_view(0, size, 50), 27..50);
        assert_eq!(scrolling.get_rows_near_view(0, size, 0), 0..0);
    }
}
