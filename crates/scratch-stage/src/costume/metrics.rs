//! A costume's size, and the sizes of the images rasterised from it.

use crate::geometry::round_to_f32;
use crate::image_buffer::Image;
use crate::svg::ViewBox;

/// A scale at which a vector costume is rasterised: a power of two from 1/256 up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MipLevel(i8);

impl MipLevel {
    pub(crate) const MIN: MipLevel = MipLevel(-8);
    pub(crate) const FULL_SIZE: MipLevel = MipLevel(0);
    const MAX: MipLevel = MipLevel(16);

    /// Returns the smallest level that is at least as large as `scale`, in percent, on both axes.
    #[inline]
    pub(crate) fn for_percent(scale: [f64; 2]) -> MipLevel {
        const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
        let bits = (scale[0].abs().max(scale[1].abs()) / 100.0).to_bits();
        // A non-zero fraction carries into the exponent, which rounds the logarithm up.
        let exponent = ((bits + ((1 << FRACTION_BITS) - 1)) >> FRACTION_BITS) as i32 - 1023;
        MipLevel(exponent.clamp(Self::MIN.0.into(), Self::MAX.0.into()) as i8)
    }

    /// Returns the number of pixels per costume unit.
    #[inline]
    pub fn scale(self) -> f64 {
        f64::from_bits(((1023 + i64::from(self.0)) as u64) << (f64::MANTISSA_DIGITS - 1))
    }

    /// Returns the largest level at which a costume of `size` is within `max_side` and `max_pixels`.
    fn find_largest(size: [f64; 2], max_side: u32, max_pixels: u32) -> MipLevel {
        let fits = |level: &MipLevel| {
            let [width, height] = size.map(|side| side * level.scale());
            width.max(height) <= f64::from(max_side) && width * height <= f64::from(max_pixels)
        };
        (Self::MIN.0..=Self::MAX.0).rev().map(MipLevel).find(fits).unwrap_or(Self::MIN)
    }
}

/// Scratch enlarges a vector costume only while its longer side stays within this many pixels.
const SCRATCH_MAX_SIDE: u32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CostumeKind {
    Vector,
    Bitmap,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Metrics {
    /// In stage units.
    pub(crate) size: [f64; 2],
    /// In stage units from the top left.
    pub(crate) rotation_center: [f64; 2],
    /// The scale, in percent, of the image at [`MipLevel::FULL_SIZE`]. Only text has one other than 100.
    base_percent: f32,
    pub(crate) kind: CostumeKind,
    /// The largest level that Scratch would use. A bitmap has only this level.
    scratch_limit: MipLevel,
    /// The largest level that may be allocated.
    memory_limit: MipLevel,
}

impl Metrics {
    pub(crate) fn for_vector(view_box: ViewBox, center: Option<[f64; 2]>) -> Metrics {
        let size = view_box.size.map(f64::from);
        let center = center.unwrap_or(size.map(|side| side / 2.0));
        let rotation_center = if size.contains(&0.0) {
            [0.0; 2]
        } else {
            [0, 1].map(|axis| round_to_f32(center[axis] - f64::from(view_box.origin[axis])))
        };
        let memory_limit = MipLevel::find_largest(size, Image::MAX_SIDE, Image::MAX_PIXELS);
        let scratch_limit = MipLevel::find_largest(size.map(f64::ceil), SCRATCH_MAX_SIDE, u32::MAX);
        Metrics {
            size,
            rotation_center,
            base_percent: 100.0,
            kind: CostumeKind::Vector,
            scratch_limit: scratch_limit.max(MipLevel::FULL_SIZE).min(memory_limit),
            memory_limit,
        }
    }

    /// Scratch stores every bitmap at two pixels per unit, doubling one whose `resolution` is 1.
    pub(crate) fn for_bitmap(file_size: [u32; 2], resolution: f64, center: Option<[f64; 2]>) -> Metrics {
        let pixel_size = if resolution == 1.0 { 1.0 } else { 0.5 };
        let size = file_size.map(|side| f64::from(side) * pixel_size);
        let center = center.map_or(size.map(|side| side / 2.0), |center| center.map(|t| t * pixel_size));
        let level = MipLevel::find_largest(size, Image::MAX_SIDE, Image::MAX_PIXELS).min(MipLevel(1));
        Metrics {
            size,
            rotation_center: center.map(round_to_f32),
            base_percent: 100.0,
            kind: CostumeKind::Bitmap,
            scratch_limit: level,
            memory_limit: level,
        }
    }

    /// Returns the metrics of text that TurboWarp rasterises at `base_percent` of its `size`.
    pub(crate) fn for_text(size: [f64; 2], rotation_center: [f64; 2], base_percent: f32) -> Metrics {
        let base_size = size.map(|side| (side * (f64::from(base_percent) / 100.0)).ceil());
        let memory_limit = MipLevel::find_largest(base_size, Image::MAX_SIDE, Image::MAX_PIXELS);
        let scratch_limit = memory_limit.min(MipLevel::FULL_SIZE);
        Metrics { size, rotation_center, base_percent, kind: CostumeKind::Text, scratch_limit, memory_limit }
    }

    /// Returns the metrics of Scratch's own placeholders.
    pub(crate) fn for_placeholder(is_vector: bool, bitmap_resolution: f64) -> Metrics {
        if is_vector {
            Metrics::for_vector(ViewBox { origin: [-0.5, -7.5], size: [129.0, 143.0] }, None)
        } else {
            Metrics::for_bitmap([128, 128], bitmap_resolution, None)
        }
    }

    pub(crate) fn contains_center(&self) -> bool {
        (0..2).all(|axis| (0.0..=self.size[axis]).contains(&self.rotation_center[axis]))
    }

    /// Returns the level that Scratch uses when `level` is requested.
    #[inline]
    pub(crate) fn clamp_to_scratch_limit(&self, level: MipLevel) -> MipLevel {
        if self.kind == CostumeKind::Vector { level.min(self.scratch_limit) } else { self.scratch_limit }
    }

    /// Like [`Self::clamp_to_scratch_limit`], but allows the larger levels at which Scratch's costume blurs.
    pub(crate) fn clamp_to_memory_limit(&self, level: MipLevel) -> MipLevel {
        self.clamp_to_scratch_limit(level).max(level.min(self.memory_limit))
    }

    /// Returns the pixels per unit of the image at `level`.
    pub(crate) fn get_image_scale(&self, level: MipLevel) -> f64 {
        f64::from(self.base_percent) / 100.0 * level.scale()
    }

    /// Returns the size of the image at `level`, or `None` if it has no pixels.
    #[inline]
    pub(crate) fn image_size(&self, level: MipLevel) -> Option<[u32; 2]> {
        let size = if self.kind == CostumeKind::Text {
            self.size.map(|side| (side * self.get_image_scale(level)).ceil() as u32)
        } else {
            self.size.map(|side| (side * level.scale()) as u32)
        };
        // Only a costume that is too large even at the smallest level reaches this limit.
        let limit = if level == MipLevel::MIN { Image::MAX_PIXELS.isqrt() } else { Image::MAX_SIDE };
        // A browser does not draw an image whose size rounds to zero.
        let has_area = self.size[0] >= 0.5 && self.size[1] >= 0.5;
        (has_area && !size.contains(&0)).then(|| size.map(|side| side.min(limit)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_round_up_to_a_power_of_two() {
        let scales = [0.0, 50.0, 50.1, 100.0, -100.1, 400.0, f64::INFINITY]
            .map(|percent| MipLevel::for_percent([percent, 0.0]).scale());
        assert_eq!(scales, [1.0 / 256.0, 0.5, 1.0, 1.0, 2.0, 4.0, 65536.0]);
    }

    #[test]
    fn image_sizes_are_clamped() {
        let get_max_size = |size| {
            let metrics = Metrics::for_vector(ViewBox { origin: [0.0; 2], size }, None);
            metrics.image_size(metrics.clamp_to_scratch_limit(MipLevel::MAX))
        };
        assert_eq!(get_max_size([480.0, 360.0]), Some([1920, 1440]));
        assert_eq!(get_max_size([4800.0, 360.0]), Some([4800, 360]));
        assert_eq!(get_max_size([20000.0, 20000.0]), Some([2500, 2500]));
        assert_eq!(get_max_size([1e30, 1e30]), Some([4096, 4096]));
    }
}
