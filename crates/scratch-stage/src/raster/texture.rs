//! Texture sampling in fixed point.

use super::packed::Packed;
use crate::image_buffer::Image;

const FRACTION_BITS: u32 = 40;
const ONE: i64 = 1 << FRACTION_BITS;
/// Exceeds the rounding error that stepping across the widest canvas accumulates, so that a coordinate which is
/// exactly on a texel's border is never taken to be just below it.
const BIAS: i64 = 2 * Image::MAX_SIDE as i64;

/// A texture coordinate. Sampling clamps it to the edge.
#[derive(Clone, Copy)]
pub(super) struct FixedUv(i64, i64);

impl FixedUv {
    #[inline]
    pub(super) fn new([u, v]: [f64; 2]) -> FixedUv {
        FixedUv(to_fixed(u).saturating_add(BIAS), to_fixed(v).saturating_add(BIAS))
    }

    /// Iterates endlessly from this coordinate in steps of (`du`, `dv`).
    #[inline]
    pub(super) fn step_by(mut self, [du, dv]: [f64; 2]) -> impl Iterator<Item = FixedUv> {
        let (du, dv) = (to_fixed(du), to_fixed(dv));
        std::iter::repeat_with(move || {
            let next = FixedUv(self.0.wrapping_add(du), self.1.wrapping_add(dv));
            std::mem::replace(&mut self, next)
        })
    }
}

/// An image's fields by value, so that a sampling loop keeps them in registers.
#[derive(Clone, Copy)]
pub(super) struct Texture<'a> {
    texels: &'a [[u8; 4]],
    width: u32,
    height: u32,
}

impl<'a> Texture<'a> {
    #[inline]
    pub(super) fn new(image: &'a Image) -> Self {
        let [width, height] = image.size();
        Texture { texels: image.pixels(), width, height }
    }

    #[inline(always)]
    pub(super) fn sample(self, uv: FixedUv, is_linear: bool) -> [u8; 4] {
        if is_linear { self.sample_linear(uv) } else { self.sample_nearest(uv) }
    }

    #[inline(always)]
    fn fetch_texel(self, x: u32, y: u32) -> [u8; 4] {
        self.texels[(y * self.width + x) as usize]
    }

    #[inline(always)]
    fn sample_nearest(self, FixedUv(u, v): FixedUv) -> [u8; 4] {
        // A bitmap at full size has every pixel centre on the border of two texels. Truncating the coordinate to 16
        // bits selects the same texel as Chromium's software rasteriser.
        let to_texel = |t: i64, count: u32| ((t.clamp(0, ONE - 1) >> (FRACTION_BITS - 16)) as u32 * count) >> 16;
        self.fetch_texel(to_texel(u, self.width), to_texel(v, self.height))
    }

    /// Filters bilinearly with 8-bit weights, as GPUs do.
    #[inline(always)]
    fn sample_linear(self, FixedUv(u, v): FixedUv) -> [u8; 4] {
        let (left, right, x_weight) = find_neighbors(u, self.width);
        let (top, bottom, y_weight) = find_neighbors(v, self.height);
        let (a, b) = (self.fetch_texel(left, top), self.fetch_texel(right, top));
        let (c, d) = (self.fetch_texel(left, bottom), self.fetch_texel(right, bottom));
        let differ = |other| u32::from_ne_bytes(a) ^ u32::from_ne_bytes(other);
        if differ(b) | differ(c) | differ(d) == 0 {
            return a;
        }
        let filter_row = |left, right| Packed::new(left).interpolate(Packed::new(right), x_weight);
        filter_row(a, b).interpolate(filter_row(c, d), y_weight).to_pixel()
    }
}

#[inline]
fn to_fixed(value: f64) -> i64 {
    (value * ONE as f64) as i64
}

/// Returns the two of `count` texels on either side of coordinate `t`, and the second one's weight in 256ths.
#[inline(always)]
fn find_neighbors(t: i64, count: u32) -> (u32, u32, u32) {
    let position = (t.clamp(0, ONE) * i64::from(count) - ONE / 2 + ONE / 512).max(0) >> (FRACTION_BITS - 8);
    let first = (position >> 8) as u32;
    (first, (first + 1).min(count - 1), position as u32 & 0xff)
}
