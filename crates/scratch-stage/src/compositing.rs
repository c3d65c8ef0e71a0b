//! How a sprite's pixels are combined with those behind it: a clip box and a blend mode.

use std::ops::Range;

use crate::effects::to_clamped_u8;
use crate::geometry::Rect;

/// A blend function on premultiplied colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BlendMode {
    /// Source over destination.
    #[default]
    Normal,
    /// Destination over source.
    Behind,
    /// Adds the colours, and keeps the destination's alpha.
    Add,
    /// Adds all four channels.
    AddWithAlpha,
    /// Subtracts the source's colour, and keeps the destination's alpha.
    Subtract,
    /// Subtracts all four channels.
    SubtractWithAlpha,
    /// Multiplies all four channels.
    Multiply,
    /// The exclusion of the colours. It keeps the destination's alpha.
    Invert,
    /// The exclusion of all four channels.
    InvertWithAlpha,
    /// Multiplies the destination by the source's alpha, so transparent texels erase.
    Mask,
    /// Multiplies the destination by the source's transparency.
    Erase,
}

/// A multiplier in a [`BlendEquation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its OpenGL constant")]
pub enum BlendFactor {
    Zero,
    One,
    SourceAlpha,
    OneMinusSourceAlpha,
    OneMinusSource,
    Destination,
    OneMinusDestination,
    OneMinusDestinationAlpha,
}

/// The fixed-function form of a [`BlendMode`], from which both rasterisers work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlendEquation {
    /// The factors of the source's and the destination's colour channels.
    pub color: [BlendFactor; 2],
    /// The factors of the source's and the destination's alpha.
    pub alpha: [BlendFactor; 2],
    /// Whether the source's term is subtracted from the destination's, and not added.
    pub subtracts: bool,
}

impl BlendMode {
    /// Returns the mode's equation.
    pub fn get_equation(self) -> BlendEquation {
        use BlendFactor::*;
        let color = match self {
            Self::Normal => [One, OneMinusSourceAlpha],
            Self::Behind => [OneMinusDestinationAlpha, One],
            Self::Add | Self::AddWithAlpha | Self::Subtract | Self::SubtractWithAlpha => [One, One],
            Self::Multiply => [Destination, OneMinusSourceAlpha],
            Self::Invert | Self::InvertWithAlpha => [OneMinusDestination, OneMinusSource],
            Self::Mask => [Zero, SourceAlpha],
            Self::Erase => [Zero, OneMinusSourceAlpha],
        };
        BlendEquation {
            color,
            alpha: if matches!(self, Self::Add | Self::Subtract | Self::Invert) { [Zero, One] } else { color },
            subtracts: matches!(self, Self::Subtract | Self::SubtractWithAlpha),
        }
    }
}

impl BlendEquation {
    /// Blends premultiplied `source`, with channels from 0 to 255, into `pixel`.
    #[inline]
    pub(crate) fn apply(&self, pixel: &mut [u8; 4], source: [f32; 4]) {
        let destination = pixel.map(f32::from);
        *pixel = std::array::from_fn(|channel| {
            let factors = if channel == 3 { self.alpha } else { self.color };
            let [source_weight, destination_weight] = factors.map(|factor| match factor {
                BlendFactor::Zero => 0.0,
                BlendFactor::One => 255.0,
                BlendFactor::SourceAlpha => source[3],
                BlendFactor::OneMinusSourceAlpha => 255.0 - source[3],
                BlendFactor::OneMinusSource => 255.0 - source[channel],
                BlendFactor::Destination => destination[channel],
                BlendFactor::OneMinusDestination => 255.0 - destination[channel],
                BlendFactor::OneMinusDestinationAlpha => 255.0 - destination[3],
            });
            let source_term = source[channel] * if self.subtracts { -source_weight } else { source_weight };
            to_clamped_u8(f64::from(destination[channel] * destination_weight + source_term) * (1.0 / 255.0))
        });
    }
}

/// The clip box and blend mode of one draw operation. Collision ignores both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Compositing {
    /// The blend mode.
    pub blend_mode: BlendMode,
    /// The left, right, bottom and top edge, in stage coordinates that no camera moves.
    clip_box: Option<[f32; 4]>,
    /// The pen layer's rows are stored upside down in TurboWarp, so its clip box is rounded from the top.
    is_on_pen_layer: bool,
}

impl Compositing {
    /// Creates a value with `blend_mode` and no clip box.
    pub fn unclipped(blend_mode: BlendMode) -> Compositing {
        Compositing { blend_mode, ..Compositing::default() }
    }

    pub(crate) fn new(clip_box: Option<Rect>, blend_mode: BlendMode, is_on_pen_layer: bool) -> Compositing {
        let clip_box = clip_box.map(|rect| [rect.left, rect.right, rect.bottom, rect.top].map(|edge| edge as f32));
        Compositing { blend_mode, clip_box, is_on_pen_layer }
    }

    /// Returns the columns and the rows, from the top, that the clip box keeps of a surface of `size` pixels.
    /// `half_stage` is half the stage's size. Returns `None` if there is no clip box.
    #[inline]
    pub fn get_scissor_rect(&self, half_stage: [f64; 2], size: [u32; 2]) -> Option<[Range<u32>; 2]> {
        let [left, right, bottom, top] = self.clip_box?.map(f64::from);
        let to_pixel = |coordinate: f64, axis: usize| {
            let position = (coordinate / (half_stage[axis] * 2.0) + 0.5) * f64::from(size[axis]);
            // JavaScript's ToInt32.
            i64::from((position % (1u64 << 32) as f64) as i64 as i32)
        };
        let row_count = to_pixel(top, 1) - to_pixel(bottom, 1);
        let first_row = if self.is_on_pen_layer { to_pixel(-top, 1) } else { i64::from(size[1]) - to_pixel(top, 1) };
        let edges = [[to_pixel(left, 0), to_pixel(right, 0)], [first_row, first_row + row_count]];
        Some([0, 1].map(|axis| {
            let [start, end] = edges[axis].map(|edge| edge.clamp(0, size[axis].into()) as u32);
            start..end.max(start)
        }))
    }
}
