//! The commands that draw on the pen layer.

use std::ops::Range;

use super::viewport::{Viewport, intersect_ranges};
use crate::appearance::Appearance;
use crate::compositing::{BlendMode, Compositing};
use crate::geometry::PixelRect;

/// The attributes of a sprite's pen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    /// The colour.
    pub rgb: [u8; 3],
    /// The opacity, from 0 to 1.
    pub alpha: f32,
    /// The width of a line, in stage units.
    pub diameter: f32,
}

/// A line with round caps. Coverage falls from 1 to 0 over one pixel, centred on the line's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    /// The start, in stage coordinates.
    pub from: [f32; 2],
    /// The end, in stage coordinates.
    pub to: [f32; 2],
    /// The colour and width.
    pub pen: Pen,
}

impl Stroke {
    /// How far, in pixels, the rectangle that Scratch draws extends beyond the distance at which coverage reaches 0.
    /// Only [`BlendMode::Mask`] makes that visible.
    pub const QUAD_MARGIN: f64 = std::f64::consts::SQRT_2 - 0.5;

    /// Returns the premultiplied colour, with channels from 0 to 255.
    #[inline]
    pub fn color(&self) -> [f32; 4] {
        let [red, green, blue] = self.pen.rgb;
        [red, green, blue, 255].map(|channel| f32::from(channel) * self.pen.alpha)
    }

    /// Returns both ends in pixel coordinates, and the distance from the line at which coverage reaches 0.
    #[inline]
    pub(super) fn to_pixels(self, viewport: &Viewport) -> ([[f64; 2]; 2], f64) {
        let to_pixels = |[x, y]: [f32; 2]| viewport.to_pixels([x.into(), y.into()]);
        let ends = [to_pixels(self.from), to_pixels(self.to)];
        (ends, f64::from(self.pen.diameter) * viewport.zoom[0] / 2.0 + 0.5)
    }
}

/// A sprite drawn onto the pen layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    /// The sprite's state when it was stamped.
    pub appearance: Appearance,
    /// The clip rectangle.
    pub clip: PixelRect,
}

/// One draw operation on the pen layer.
#[derive(Clone, Debug, PartialEq)]
pub enum PenCommand {
    /// A line or a dot.
    Stroke(Stroke),
    /// A line or a dot with a clip box or a blend mode.
    CompositedStroke(Box<(Stroke, Compositing)>),
    /// A stamp.
    Stamp(Box<Stamp>),
}

impl PenCommand {
    /// Returns the command's clip box and blend mode.
    #[inline]
    pub fn get_compositing(&self) -> Compositing {
        match self {
            PenCommand::Stroke(_) => Compositing::default(),
            PenCommand::CompositedStroke(stroke) => stroke.1,
            PenCommand::Stamp(stamp) => stamp.appearance.compositing,
        }
    }

    /// Returns whether the command has a blend mode other than [`BlendMode::Normal`].
    pub(crate) fn has_blend_mode(&self) -> bool {
        self.get_compositing().blend_mode != BlendMode::Normal
    }

    /// Returns the columns and rows of the command's bounding box, within its clip box.
    #[inline]
    pub(super) fn get_pixel_rect(&self, viewport: &Viewport) -> [Range<u32>; 2] {
        let get_stroke_rect = |([from, to], radius): ([[f64; 2]; 2], f64)| {
            let get_range = |axis: usize| {
                let (low, high) = if from[axis] < to[axis] { (from[axis], to[axis]) } else { (to[axis], from[axis]) };
                viewport.get_pixel_range(axis, [low - radius, high + radius])
            };
            [get_range(0), get_range(1)]
        };
        let rect = match self {
            PenCommand::Stroke(stroke) => return get_stroke_rect(stroke.to_pixels(viewport)),
            PenCommand::CompositedStroke(stroke) => {
                // The corners of the stroke's rectangle lie within this distance of its ends.
                let (ends, radius) = stroke.0.to_pixels(viewport);
                get_stroke_rect((ends, (radius + Stroke::QUAD_MARGIN) * std::f64::consts::SQRT_2))
            }
            PenCommand::Stamp(stamp) => viewport.get_pixel_rect(stamp.clip),
        };
        match self.get_compositing().get_scissor_rect(viewport.half_stage, viewport.size) {
            Some(scissor) => [0, 1].map(|axis| intersect_ranges(&rect[axis], &scissor[axis])),
            None => rect,
        }
    }

    /// Estimates the number of pixels that drawing blends. A stroke's interior is cheap, and is not counted.
    pub(super) fn estimate_pixel_count(&self, viewport: &Viewport) -> usize {
        let [width, height] = self.get_pixel_rect(viewport).map(|range| range.len());
        if matches!(self, PenCommand::Stamp(_)) { width * height } else { 2 * width + 4 * height }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn commands_are_small() {
        assert_eq!(size_of::<super::PenCommand>(), 32);
    }
}
