//! The state needed to draw the backdrop, a sprite or a stamp.

use crate::compositing::Compositing;
use crate::costume::{CostumeId, CostumeKind, Metrics, MipLevel};
use crate::effects::EffectParams;
use crate::geometry::Matrix;

/// A drawable's visual state at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appearance {
    /// The costume.
    pub costume: CostumeId,
    /// Maps the point `(0.5 - u, v - 0.5)` to the stage position of texture coordinate `(u, v)`.
    pub matrix: Matrix,
    /// The graphic effects.
    pub effects: EffectParams,
    /// The clip box and blend mode.
    pub compositing: Compositing,
    pub(crate) metrics: Metrics,
    pub(crate) direction: f64,
    pub(crate) scale: [f32; 2],
}

/// The mip level and filter to draw a costume with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// The level to pass to [`Stage::get_costume_image`](crate::Stage::get_costume_image).
    pub level: MipLevel,
    /// Whether the filter is bilinear and not nearest-neighbour.
    pub is_linear: bool,
}

impl Appearance {
    /// Returns the costume's size in stage units, before scaling.
    pub fn costume_size(&self) -> [f64; 2] {
        self.metrics.size
    }

    /// Returns the sampling for a surface with `zoom` pixels per stage unit. At a zoom of 1 it is exactly Scratch's.
    /// Above that, large vector costumes stay sharp where Scratch's blur.
    pub fn sampling(&self, zoom: f64) -> Sampling {
        let scale = self.scale.map(|percent| f64::from(percent) * zoom);
        // Text is rasterised at its drawable's scale, and its levels are relative to that.
        let is_text = self.metrics.kind == CostumeKind::Text;
        let requested_level = MipLevel::for_percent(if is_text { [100.0 * zoom; 2] } else { scale });
        Sampling {
            level: if zoom > 1.0 {
                self.metrics.clamp_to_memory_limit(requested_level)
            } else {
                self.metrics.clamp_to_scratch_limit(requested_level)
            },
            is_linear: uses_linear_filter(self.metrics.kind, &self.effects, self.direction, scale),
        }
    }
}

/// Returns whether Scratch filters bilinearly: text, and vector costumes whose texels do not align with the pixels.
pub(crate) fn uses_linear_filter(kind: CostumeKind, effects: &EffectParams, direction: f64, scale: [f64; 2]) -> bool {
    let is_full_size = scale.iter().all(|s| s.abs() > 99.0 && s.abs() < 101.0);
    let is_axis_aligned = || direction == f64::from((direction / 90.0) as i32) * 90.0;
    match kind {
        CostumeKind::Vector => effects.distorts() || !is_full_size || !is_axis_aligned(),
        CostumeKind::Bitmap => false,
        CostumeKind::Text => true,
    }
}
