//! A sprite's bounds, and the limits on its position and size.

use super::Stage;
use crate::costume::MipLevel;
use crate::drawable::{DrawableId, FENCE_MARGIN};
use crate::geometry::{PixelRect, Rect};

/// Bounds the search area without fencing. Beyond it, the 32-bit matrices cannot tell adjacent points apart.
pub(super) const MAX_SEARCH_COORDINATE: f64 = (1 << 24) as f64;

impl Stage {
    /// Moves sprite `id` as near to `position` as fencing allows, and returns the new position.
    #[inline(always)]
    pub fn move_fenced(&mut self, id: DrawableId, position: [f64; 2]) -> [f64; 2] {
        // A bounding box that contains the position is on the stage when the position is. The 1 allows for rounding.
        let is_inside_fence = || {
            (0..2).all(|axis| position[axis].abs() <= self.half_size[axis] - FENCE_MARGIN - 1.0)
                && (self.costumes).contains_center(self.drawables[id.0 as usize].costume())
        };
        let [x, y] = position;
        let position =
            if !self.options.fencing || is_inside_fence() { position } else { self.apply_fence(id, x, y).into() };
        self.set_position(id, position);
        position
    }

    /// Returns the position nearest to `position` that fencing would allow sprite `id`, even if fencing is off.
    pub fn get_fenced_position(&mut self, id: DrawableId, [x, y]: [f64; 2]) -> [f64; 2] {
        self.apply_fence(id, x, y).into()
    }

    /// Takes and returns scalars, which unlike arrays are passed in registers.
    fn apply_fence(&mut self, id: DrawableId, x: f64, y: f64) -> (f64, f64) {
        let (drawable, costumes) = self.borrow_drawable(id);
        let rect = drawable.get_bounding_box(costumes);
        let (current, requested) = (drawable.drawn_position(), [x, y]);
        let edges = [[rect.left, rect.right], [rect.bottom, rect.top]];
        let (width, height) = (rect.right - rect.left, rect.top - rect.bottom);
        let margin = drawable.get_fence_margin(if width < height { width } else { height });
        let fence_axis = |axis: usize| {
            let limit = self.half_size[axis] - margin;
            let [low, high] = edges[axis];
            let step = requested[axis] - current[axis];
            if high + step < -limit {
                (current[axis] - (limit + high)).ceil()
            } else if low + step > limit {
                (current[axis] + (limit - low)).floor()
            } else {
                requested[axis]
            }
        };
        (fence_axis(0), fence_axis(1))
    }

    /// Clamps `size`, in percent, so that the current costume is at least 5 units across and at most 1.5 times the
    /// stage.
    #[inline]
    pub fn clamp_size(&mut self, id: DrawableId, size: f64) -> f64 {
        if !self.options.size_limits {
            return size.max(0.0);
        }
        let (drawable, costumes) = self.borrow_drawable(id);
        let [width, height] = costumes.get_metrics(drawable.costume()).size;
        let [half_width, half_height] = self.half_size;
        let min_scale = (5.0 / width.min(height)).min(1.0);
        let max_scale = (3.0 * half_width / width).min(3.0 * half_height / height);
        (size / 100.0).max(min_scale).min(max_scale) * 100.0
    }

    /// Returns the bounding box of the sprite's opaque pixels, or of its whole costume if none is visible.
    pub fn bounds(&mut self, id: DrawableId) -> Rect {
        let (drawable, costumes) = self.borrow_drawable(id);
        drawable.record_hull_request(costumes);
        drawable.get_fast_bounds(costumes)
    }

    /// Returns whether [`Self::bounds`] cross an edge of the stage. Away from the edges it computes no hull, but it
    /// has the same effect on later queries.
    pub fn is_touching_edge(&mut self, id: DrawableId) -> bool {
        let [half_width, half_height] = self.half_size;
        let crosses_edge = |rect: Rect, margin: f64| {
            rect.left - margin < -half_width
                || rect.right + margin > half_width
                || rect.bottom - margin < -half_height
                || rect.top + margin > half_height
        };
        let (drawable, costumes) = self.borrow_drawable(id);
        drawable.record_hull_request(costumes);
        // The hull can overhang the costume's box by half a unit of the costume on each axis.
        let overhang = drawable.scale().iter().map(|s| s.abs() / 100.0).sum();
        crosses_edge(drawable.get_bounding_box(costumes), overhang)
            && crosses_edge(drawable.get_fast_bounds(costumes), 0.0)
    }

    /// Returns the area in which drawable `id` can touch others. As in TurboWarp, it extends beyond the stage when
    /// fencing is off.
    pub(super) fn get_search_area(&mut self, id: DrawableId) -> Option<PixelRect> {
        let limit = if self.options.fencing { self.half_size } else { [MAX_SEARCH_COORDINATE; 2] };
        self.get_clamped_bounds(id, limit)
    }

    /// Returns the bounds of drawable `id`, clamped to `limit` on either side of the origin, unless they are empty.
    pub(super) fn get_clamped_bounds(&mut self, id: DrawableId, limit: [f64; 2]) -> Option<PixelRect> {
        let (drawable, costumes) = self.borrow_drawable(id);
        costumes.record_draw(drawable.costume(), MipLevel::FULL_SIZE);
        let metrics = costumes.get_metrics(drawable.costume());
        metrics.image_size(metrics.clamp_to_scratch_limit(MipLevel::FULL_SIZE))?;
        let bounds = drawable.get_fast_bounds(costumes);
        let area = bounds.clamped(limit).round_out();
        (area.left < area.right && area.bottom < area.top).then_some(area)
    }
}
