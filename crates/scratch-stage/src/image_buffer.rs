//! RGBA images in memory.

/// An image of premultiplied RGBA pixels, in rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    bytes: Vec<u8>,
}

impl Image {
    /// The maximum width and height of any image.
    pub const MAX_SIDE: u32 = 8192;
    /// The maximum pixel count of a costume's image.
    pub(crate) const MAX_PIXELS: u32 = 1 << 24;

    pub(crate) fn transparent([width, height]: [u32; 2]) -> Image {
        let bytes = vec![0; width as usize * height as usize * 4];
        Image { width, height, bytes }
    }

    /// Returns the width and height.
    #[inline]
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Returns the pixel data, four bytes per pixel.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// Returns the pixel at column `x` of row `y`, with both clamped to the image.
    #[inline]
    pub fn pixel(&self, x: i32, y: i32) -> [u8; 4] {
        let x = (x.max(0) as u32).min(self.width - 1) as usize;
        let y = (y.max(0) as u32).min(self.height - 1) as usize;
        self.pixels()[y * self.width as usize + x]
    }

    #[inline]
    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }

    pub(crate) fn row(&self, y: u32) -> &[[u8; 4]] {
        let width = self.width as usize;
        &self.pixels()[y as usize * width..][..width]
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, y: u32) -> &mut [[u8; 4]] {
        let width = self.width as usize;
        &mut self.bytes.as_chunks_mut().0[y as usize * width..][..width]
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({}x{})", self.width, self.height)
    }
}

/// Composites premultiplied `color`, with channels from 0 to 255, over `pixel`.
#[inline]
pub(crate) fn blend(pixel: &mut [u8; 4], color: [f32; 4]) {
    // Adding this leaves the rounded value in the low bits, which vectorises where `as u8` does not.
    const ROUNDING_BIAS: f32 = (1 << 23) as f32;
    let transparency = 1.0 - color[3] * (1.0 / 255.0);
    *pixel = std::array::from_fn(|i| {
        let sum = color[i] + f32::from(pixel[i]) * transparency;
        (if sum < 255.0 { sum } else { 255.0 } + ROUNDING_BIAS).to_bits() as u8
    });
}
