//! A bit mask of the texels that are not fully transparent, which collision treats as opaque.

use crate::image_buffer::Image;

/// One bit per texel, inside a transparent border that saves lookups their range checks.
pub(crate) struct Silhouette {
    size: [u32; 2],
    stride: usize,
    bits: Vec<u8>,
    /// The first and last opaque column, then the first and last opaque row.
    opaque_bounds: Option<[[u32; 2]; 2]>,
}

impl Silhouette {
    pub(crate) fn new(image: &Image) -> Silhouette {
        let [width, height] = image.size();
        let stride = width as usize / 8 + 2;
        let mut bits = vec![0; stride * (height as usize + 2)];
        let mut opaque_bounds = None;
        for (y, row_bits) in (0..height).zip(bits.chunks_exact_mut(stride).skip(1)) {
            let row = image.row(y);
            let is_opaque = |pixel: &[u8; 4]| pixel[3] != 0;
            let Some(first) = row.iter().position(is_opaque) else {
                continue;
            };
            let last = row.iter().rposition(is_opaque).unwrap_or(first);
            for (bit, pixel) in (first + 1..).zip(&row[first..=last]) {
                row_bits[bit / 8] |= u8::from(is_opaque(pixel)) << (bit % 8);
            }
            let [columns, rows] = opaque_bounds.get_or_insert([[u32::MAX, 0], [y, y]]);
            *columns = [columns[0].min(first as u32), columns[1].max(last as u32)];
            rows[1] = y;
        }
        Silhouette { size: [width, height], stride, bits, opaque_bounds }
    }

    pub(crate) fn byte_count(&self) -> usize {
        self.bits.len()
    }

    /// Returns, for each axis, a range of texture coordinates outside which [`Self::covers`] is false.
    pub(crate) fn opaque_uv_range(&self) -> Option<[[f64; 2]; 2]> {
        let opaque_bounds = self.opaque_bounds?;
        Some([0, 1].map(|axis| texel_uv_range(opaque_bounds[axis], self.size[axis])))
    }

    /// Returns whether the texel at (`u`, `v`) is opaque or, if `is_linear`, any of the 2 by 2 texels that start
    /// there.
    #[inline]
    pub(crate) fn covers(&self, [u, v]: [f64; 2], is_linear: bool) -> bool {
        let [width, height] = self.size.map(f64::from);
        let (x, y) = (u * (width - 1.0), v * (height - 1.0));
        if !(x >= -1.0 && x < width && y >= -1.0 && y < height) {
            return false;
        }
        let (column, row) = (to_padded_index(x), to_padded_index(y));
        let start = row * self.stride + column / 8;
        let read_u16 = |index: usize| u16::from_le_bytes([self.bits[index], self.bits[index + 1]]);
        if is_linear {
            (read_u16(start) | read_u16(start + self.stride)) >> (column % 8) & 3 != 0
        } else {
            self.bits[start] >> (column % 8) & 1 != 0
        }
    }

    /// Returns true only if [`Self::covers`] is false throughout `uv_range`. Reads at most `max_byte_count` bytes.
    #[inline]
    pub(crate) fn is_transparent_within(&self, uv_range: [[f64; 2]; 2], is_linear: bool, max_byte_count: u64) -> bool {
        let to_index_range = |axis: usize| {
            let last = f64::from(self.size[axis]) - 1.0;
            let [low, high] = uv_range[axis];
            (to_padded_index((low * last).min(last)), to_padded_index((high * last).min(last)) + usize::from(is_linear))
        };
        let ((left, right), (top, bottom)) = (to_index_range(0), to_index_range(1));
        let (first, last) = (left / 8, right / 8);
        let is_row_transparent = |row: &[u8]| {
            let (head, tail) = (0xFF << (left % 8), 0xFF >> (7 - right % 8));
            match &row[first..=last] {
                [only] => only & head & tail == 0,
                [start, middle @ .., end] => middle.iter().fold(start & head | end & tail, |any, byte| any | byte) == 0,
                [] => true,
            }
        };
        (last + 1 - first) as u64 * (bottom + 1 - top) as u64 <= max_byte_count
            && self.bits[top * self.stride..(bottom + 1) * self.stride]
                .chunks_exact(self.stride)
                .all(is_row_transparent)
    }
}

/// Returns the index of the texel at `coordinate`, counting the border.
#[inline]
fn to_padded_index(coordinate: f64) -> usize {
    if coordinate < 0.0 { 0 } else { coordinate as u32 as usize + 1 }
}

/// Returns the texture coordinates that can sample texels `first` to `last` of `count`, with a tolerance for
/// rounding. Scratch multiplies by `count - 1`, so every coordinate samples a single texel.
pub(crate) fn texel_uv_range([first, last]: [u32; 2], count: u32) -> [f64; 2] {
    const TOLERANCE: f64 = 1e-5;
    if count <= 1 {
        return [f64::NEG_INFINITY, f64::INFINITY];
    }
    let steps = f64::from(count - 1);
    [(f64::from(first) - 1.0) / steps - TOLERANCE, (f64::from(last) + 1.0) / steps + TOLERANCE]
}
