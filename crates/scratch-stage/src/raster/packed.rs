//! Integer arithmetic on a pixel's four channels at once, in the 16-bit lanes of a `u64`.

const LOW_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
const ONE_HALF: u64 = 0x0080_0080_0080_0080;

/// A premultiplied pixel, with its channels in the order red, blue, green, alpha.
#[derive(Clone, Copy)]
pub(super) struct Packed(u64);

impl Packed {
    #[inline]
    pub(super) fn new(pixel: [u8; 4]) -> Packed {
        let bits = u64::from(u32::from_le_bytes(pixel));
        Packed((bits | bits << 24) & LOW_BYTES)
    }

    #[inline]
    pub(super) fn to_pixel(self) -> [u8; 4] {
        ((self.0 | self.0 >> 24) as u32).to_le_bytes()
    }

    /// Interpolates towards `other` by `weight` 256ths.
    #[inline]
    pub(super) fn interpolate(self, other: Packed, weight: u32) -> Packed {
        Packed((self.0 * u64::from(256 - weight) + other.0 * u64::from(weight) + ONE_HALF) >> 8 & LOW_BYTES)
    }

    /// Multiplies by `factor` 255ths, correctly rounded.
    #[inline]
    fn scale(self, factor: u8) -> Packed {
        let product = self.0 * u64::from(factor) + ONE_HALF;
        Packed((product + (product >> 8 & LOW_BYTES)) >> 8 & LOW_BYTES)
    }
}

/// Composites premultiplied `source` over `pixel`.
#[inline]
pub(super) fn blend_pixel(pixel: &mut [u8; 4], source: [u8; 4]) {
    match source[3] {
        // Additive blending leaves colour in transparent pixels of the pen layer.
        0 if source == [0; 4] => {}
        255 => *pixel = source,
        alpha => {
            let background = Packed::new(*pixel).scale(255 - alpha).to_pixel();
            *pixel = std::array::from_fn(|channel| source[channel].saturating_add(background[channel]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image_buffer::blend;

    #[test]
    fn integer_blending_equals_floating_point_blending() {
        for (alpha, level) in (1..=u8::MAX).flat_map(|alpha| (0..=u8::MAX).map(move |level| (alpha, level))) {
            let source = [alpha, alpha / 2, 0, alpha];
            let [mut actual, mut expected] = [[level, level / 3, 255 - level, level]; 2];
            blend_pixel(&mut actual, source);
            blend(&mut expected, source.map(f32::from));
            assert_eq!(actual, expected);
        }
    }
}
