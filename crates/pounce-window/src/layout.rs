//! The positions of the toolbar and the stage in the window.

use egui::{Pos2, Rect, pos2, vec2};

/// In points.
pub const TOOLBAR_HEIGHT: f32 = 32.0;

/// Returns the largest size with the aspect ratio of `stage` that fits in `viewport_size`.
pub fn fit_stage(stage: [u32; 2], viewport_size: [u32; 2]) -> [u32; 2] {
    let [scale_x, scale_y] = [0, 1].map(|axis| f64::from(viewport_size[axis]) / f64::from(stage[axis]));
    stage.map(|side| ((f64::from(side) * scale_x.min(scale_y)).round() as u32).max(1))
}

#[derive(Clone, Copy)]
pub struct Layout {
    /// In pixels.
    pub window: [u32; 2],
    pub pixels_per_point: f32,
    /// In stage units.
    pub stage: [u32; 2],
}

impl Layout {
    /// Returns the size of the area below the toolbar, in pixels.
    pub fn get_viewport_size(self) -> [u32; 2] {
        [self.window[0], self.window[1].saturating_sub((TOOLBAR_HEIGHT * self.pixels_per_point).round() as u32)]
    }

    /// Returns the stage's rectangle in points, aligned to pixels.
    pub fn stage_area(self) -> Rect {
        let (viewport_size, size) = (self.get_viewport_size(), fit_stage(self.stage, self.get_viewport_size()));
        let [x, y] = [0, 1]
            .map(|axis| self.window[axis] - viewport_size[axis] + viewport_size[axis].saturating_sub(size[axis]) / 2);
        Rect::from_min_size(pos2(x as f32, y as f32), vec2(size[0] as f32, size[1] as f32)) / self.pixels_per_point
    }

    /// Converts `point` to stage coordinates, rounded to hundredths so that a recording stores it exactly.
    pub fn to_stage_coordinates(self, point: Pos2) -> [f64; 2] {
        let area = self.stage_area();
        let fraction = (point - area.center()) / area.size() * vec2(1.0, -1.0);
        [0, 1].map(|axis| (f64::from(fraction[axis]) * f64::from(self.stage[axis]) * 100.0).round() / 100.0 + 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stage_is_centred_below_the_toolbar_on_a_high_dpi_display() {
        let layout = Layout { window: [1600, 784], pixels_per_point: 2.0, stage: [480, 360] };
        assert_eq!(layout.stage_area(), Rect::from_min_size(pos2(160.0, 32.0), vec2(480.0, 360.0)));
        assert_eq!(layout.to_stage_coordinates(pos2(170.0, 32.0)), [-230.0, 180.0]);
    }

    #[test]
    fn a_window_too_small_for_the_toolbar_still_has_a_stage() {
        let layout = Layout { window: [0, 10], pixels_per_point: 1.0, stage: [480, 360] };
        assert_eq!(layout.stage_area().size(), vec2(1.0, 1.0));
    }
}
