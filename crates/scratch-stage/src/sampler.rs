//! Samples a drawable at integer stage coordinates, as Scratch does on the CPU.

use std::sync::Arc;

use crate::effects::EffectParams;
use crate::geometry::{Matrix, PixelRect, Rect, clip_span, integers_within, round_to_f32};
use crate::image_buffer::Image;
use crate::silhouette::Silhouette;

/// Maps stage coordinates to texture coordinates.
pub(crate) struct Sampler {
    matrix: Matrix,
    inverse: [[f64; 2]; 3],
    costume_size: [f64; 2],
    pub(crate) effects: EffectParams,
}

impl Sampler {
    pub(crate) fn new(matrix: Matrix, costume_size: [f64; 2], effects: EffectParams) -> Sampler {
        Sampler {
            matrix,
            inverse: matrix.inverse_columns().map(|column| column.map(round_to_f32)),
            costume_size,
            effects,
        }
    }

    #[inline]
    pub(crate) fn to_uv(&self, x: impl Into<f64>, y: impl Into<f64>) -> [f64; 2] {
        let (x, y) = (x.into(), y.into());
        let [x_axis, y_axis, origin] = self.inverse;
        let [local_x, local_y] = [0, 1].map(|i| x * x_axis[i] + y * y_axis[i] + origin[i]);
        // Scratch tolerates rounding errors at the top and left edges only.
        let snap = |t: f64| if t.abs() < 1e-6 { 0.0 } else { t };
        let point = [snap(round_to_f32(0.5 - local_x)), snap(round_to_f32(local_y + 0.5))];
        if self.effects.distorts() && point.iter().all(|t| (0.0..1.0).contains(t)) {
            self.effects.distort(point, self.costume_size)
        } else {
            point
        }
    }

    /// Returns the premultiplied colour of `image` at stage point (`x`, `y`), with effects applied.
    #[inline]
    pub(crate) fn sample_color(&self, image: &Image, x: i32, y: i32) -> [u8; 4] {
        let [u, v] = self.to_uv(x, y);
        if u < 0.0 || v < 0.0 || u > 1.0 || v > 1.0 {
            return [0; 4];
        }
        let [width, height] = image.size().map(|side| f64::from(side - 1));
        self.effects.apply_color_effects(image.pixel((u * width) as i32, (v * height) as i32))
    }
}

/// A silhouette with its transform on the stage.
pub(crate) struct CollisionShape {
    sampler: Sampler,
    silhouette: Arc<Silhouette>,
    is_linear: bool,
    /// For each axis, the range of undistorted texture coordinates outside which nothing is opaque.
    uv_range: [[f64; 2]; 2],
}

impl CollisionShape {
    /// Returns `None` if `silhouette` is empty.
    pub(crate) fn new(sampler: Sampler, silhouette: Arc<Silhouette>, is_linear: bool) -> Option<CollisionShape> {
        let mut uv_range = silhouette.opaque_uv_range()?;
        if sampler.effects.distorts() {
            uv_range = uv_range.map(|[low, high]| [low.min(-1e-5), high.max(1.0 + 1e-5)]);
        }
        Some(CollisionShape { sampler, silhouette, is_linear, uv_range })
    }

    #[inline]
    pub(crate) fn covers(&self, x: impl Into<f64>, y: impl Into<f64>) -> bool {
        self.silhouette.covers(self.sampler.to_uv(x, y), self.is_linear)
    }

    /// Returns the part of `area` that the shape may cover.
    pub(crate) fn clip_area(&self, area: PixelRect) -> PixelRect {
        let [[left, right], [top, bottom]] = self.uv_range;
        if !(right - left + bottom - top).is_finite() {
            return area;
        }
        let corners = [[left, top], [right, top], [left, bottom], [right, bottom]];
        let stage_corners = corners.map(|[u, v]| self.sampler.matrix.apply([0.5 - u, v - 0.5]));
        area.intersection(&Rect::from_points(stage_corners.into_iter()).round_out())
    }

    /// Returns the part of `span`, in row `y`, that the shape may cover.
    #[inline]
    pub(crate) fn clip_row(&self, span: [f64; 2], y: i32) -> [f64; 2] {
        let [x_axis, y_axis, origin] = self.sampler.inverse;
        let [local_x, local_y] = [0, 1].map(|i| f64::from(y) * y_axis[i] + origin[i]);
        let span = clip_span(span, -x_axis[0], 0.5 - local_x, self.uv_range[0]);
        clip_span(span, x_axis[1], local_y + 0.5, self.uv_range[1])
    }

    /// Returns whether the shape covers some integer point of `area`, edges included.
    pub(crate) fn covers_any(&self, area: PixelRect) -> bool {
        let area = self.clip_area(area);
        let row = [f64::from(area.left), f64::from(area.right)];
        (area.bottom..=area.top).any(|y| integers_within(self.clip_row(row, y)).any(|x| self.covers(x, y)))
    }

    /// Returns true only if the shape covers no integer point of `area`. It costs much less than sampling those.
    fn is_transparent_within(&self, area: PixelRect) -> bool {
        const MAX_BYTES_PER_POINT: u64 = 4;
        // Each rounding in `to_uv` is monotonic, so the extremes are at the corners.
        let corners =
            [(area.left, area.bottom), (area.right, area.bottom), (area.left, area.top), (area.right, area.top)];
        let mut uv_range = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
        for (x, y) in corners {
            for (range, coordinate) in uv_range.iter_mut().zip(self.sampler.to_uv(x, y)) {
                if !coordinate.is_finite() || self.sampler.effects.distorts() {
                    return false;
                }
                *range = [range[0].min(coordinate), range[1].max(coordinate)];
            }
        }
        let [width, height] = [area.right.abs_diff(area.left), area.top.abs_diff(area.bottom)].map(u64::from);
        let max_byte_count = (width + 1).saturating_mul(height + 1).saturating_mul(MAX_BYTES_PER_POINT);
        self.silhouette.is_transparent_within(uv_range, self.is_linear, max_byte_count)
    }

    /// Returns whether both shapes cover some integer point of `area`, edges included.
    pub(crate) fn overlaps(&self, other: &CollisionShape, area: PixelRect) -> bool {
        let area = other.clip_area(area);
        if area.left > area.right || area.bottom > area.top || other.is_transparent_within(area) {
            return false;
        }
        let row = [f64::from(area.left), f64::from(area.right)];
        (area.bottom..=area.top).any(|y| {
            integers_within(other.clip_row(self.clip_row(row, y), y)).any(|x| self.covers(x, y) && other.covers(x, y))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_transparent_area_has_no_covered_point(
            size in [1..40u32, 1..40],
            texels in prop::collection::vec([0..64u32, 0..64], 1..40),
            [x_axis, y_axis, origin] in prop::array::uniform3(prop::array::uniform2(-30.0..30.0f32)),
            is_linear: bool,
            [x, y, width, height] in [-12..12, -12..12, 0..12, 0..12],
        ) {
            let mut image = Image::transparent(size);
            for [x, y] in texels {
                image.row_mut(y % size[1])[(x % size[0]) as usize] = [255; 4];
            }
            let sampler = Sampler::new(Matrix { x_axis, y_axis, origin }, size.map(f64::from), EffectParams::default());
            let shape = CollisionShape::new(sampler, Arc::new(Silhouette::new(&image)), is_linear).unwrap();
            let (left, bottom) = (origin[0] as i32 + x, origin[1] as i32 + y);
            let area = PixelRect { left, right: left + width, bottom, top: bottom + height };
            let is_covered = (area.bottom..=area.top).any(|y| (area.left..=area.right).any(|x| shape.covers(x, y)));
            prop_assert!(!(is_covered && shape.is_transparent_within(area)));
        }
    }
}
