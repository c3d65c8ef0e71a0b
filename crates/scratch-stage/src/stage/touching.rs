//! Collision of a sprite with other sprites and with the mouse.

use super::Stage;
use super::bounds::MAX_SEARCH_COORDINATE;
use crate::costume::Costumes;
use crate::drawable::{Drawable, DrawableId};
use crate::geometry::{PixelRect, Rect, ceil, floor};
use crate::sampler::{CollisionShape, Sampler};
use crate::silhouette::texel_uv_range;

/// The broad phase: replaces `candidates` with the `ids` whose bounds intersect `search_area`, and returns the
/// bounding box of those intersections.
pub(super) fn find_candidates(
    drawables: &mut [Drawable],
    costumes: &mut Costumes,
    search_area: PixelRect,
    ids: impl Iterator<Item = DrawableId>,
    candidates: &mut Vec<DrawableId>,
) -> PixelRect {
    candidates.clear();
    ids.fold(PixelRect::EMPTY, |area, id| {
        let bounds = drawables[id.0 as usize].get_collision_bounds(costumes);
        if !search_area.intersects(&bounds) {
            return area;
        }
        candidates.push(id);
        area.union(&search_area.intersection(&bounds))
    })
}

impl Stage {
    /// Returns whether sprite `id` is visible and overlaps a visible drawable among `candidates`, other than itself.
    pub fn is_touching_any(&mut self, id: DrawableId, candidates: impl Iterator<Item = DrawableId>) -> bool {
        let Some(search_area) = self.get_search_area(id) else {
            return false;
        };
        let others = candidates.filter(|&other| other != id);
        let area =
            find_candidates(&mut self.drawables, &mut self.costumes, search_area, others, &mut self.candidates_buffer);
        !self.candidates_buffer.is_empty() && self.is_touching_candidate(id, area)
    }

    fn is_touching_candidate(&mut self, id: DrawableId, area: PixelRect) -> bool {
        let (drawable, costumes) = self.borrow_drawable(id);
        if !drawable.is_visible() {
            return false;
        }
        drawable.record_draw(costumes);
        let Some(shape) = self.create_shape(id) else {
            return false;
        };
        let area = shape.clip_area(area);
        (0..self.candidates_buffer.len()).any(|index| {
            let other = self.create_shape(self.candidates_buffer[index]);
            other.is_some_and(|other| shape.overlaps(&other, area))
        })
    }

    /// Returns whether sprite `id`, visible or not, covers `client`, a point in stage pixels from the top left.
    pub fn is_touching_point(&mut self, id: DrawableId, client: [f64; 2]) -> bool {
        self.to_world_point(client).is_some_and(|point| self.covers_point(id, point))
    }

    /// Returns whether sprite `id`, visible or not, covers an integer point of `rect`, once that is rounded outwards.
    /// The right and top edges of its intersection with the sprite's bounds are excluded.
    pub fn covers_rect(&mut self, id: DrawableId, rect: Rect) -> bool {
        let (drawable, costumes) = self.borrow_drawable(id);
        let bounds = drawable.get_fast_bounds(costumes).round_out();
        let rect = rect.clamped([MAX_SEARCH_COORDINATE; 2]).round_out();
        if !rect.intersects(&bounds) {
            return false;
        }
        drawable.record_draw(costumes);
        let area = rect.intersection(&bounds);
        let area = PixelRect { right: area.right - 1, top: area.top - 1, ..area };
        self.create_shape(id).is_some_and(|shape| shape.covers_any(area))
    }

    /// Returns whether sprite `id`, visible or not, covers the point (`x`, `y`) in stage coordinates.
    pub fn covers_point(&mut self, id: DrawableId, [x, y]: [f64; 2]) -> bool {
        let (drawable, costumes) = self.borrow_drawable(id);
        drawable.record_draw(costumes);

        // A point far from the costume's rectangle needs no rasterisation.
        let level = costumes.get_collision_level(drawable.costume());
        let Some(pixels) = costumes.get_metrics(drawable.costume()).image_size(level) else {
            return false;
        };
        let point = self.create_sampler(id).to_uv(x, y);
        let is_near = (0..2).all(|axis| {
            let [low, high] = texel_uv_range([0, pixels[axis] - 1], pixels[axis]);
            low <= point[axis] && point[axis] <= high
        });
        is_near && self.create_shape(id).is_some_and(|shape| shape.covers(x, y))
    }

    /// Returns the frontmost visible sprite at `client`, a point in stage pixels from the top left.
    pub fn pick(&mut self, client: [f64; 2]) -> Option<DrawableId> {
        let point = self.to_world_point(client)?;
        let mut candidates: Vec<_> = self.layers.iter_sprites().rev().collect();
        candidates.retain(|&id| {
            let (drawable, costumes) = self.borrow_drawable(id);
            let is_candidate = drawable.is_visible()
                && !drawable.is_fully_ghosted()
                && drawable.get_fast_bounds(costumes).contains(point);
            if is_candidate {
                drawable.record_draw(costumes);
            }
            is_candidate
        });
        let mut candidates = candidates.into_iter();
        candidates.find(|&id| self.covers_point(id, point))
    }

    /// Returns the integer point under `client`, or `None` if a coordinate is NaN.
    fn to_world_point(&self, client: [f64; 2]) -> Option<[f64; 2]> {
        let [x, y] = self.camera.map_or(client, |camera| camera.to_world_client_position(client, self.half_size));
        let point = [floor(x - self.half_size[0]), ceil(self.half_size[1] - y)];
        (!x.is_nan() && !y.is_nan()).then(|| point.map(f64::from))
    }

    pub(super) fn create_sampler(&mut self, id: DrawableId) -> Sampler {
        let (drawable, costumes) = self.borrow_drawable(id);
        let size = costumes.get_metrics(drawable.costume()).size;
        Sampler::new(drawable.get_matrix(costumes), size, drawable.effect_params())
    }

    pub(super) fn create_shape(&mut self, id: DrawableId) -> Option<CollisionShape> {
        let sampler = self.create_sampler(id);
        let (drawable, costumes) = self.borrow_drawable(id);
        let costume = drawable.costume();
        let metrics = costumes.get_metrics(costume);
        let level = costumes.get_collision_level(costume);
        let silhouette = costumes.get_silhouette(costume, level);
        let is_linear = drawable.uses_linear_filter(metrics.kind, &sampler.effects);
        CollisionShape::new(sampler, silhouette, is_linear)
    }
}
