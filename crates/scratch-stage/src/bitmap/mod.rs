//! Decodes bitmaps as Chromium does: by content, with EXIF orientation and colour profile applied.

mod color_profile;

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};

use crate::error::CostumeError;
use crate::image_buffer::Image;

/// A bitmap file whose header has been read.
pub(crate) struct BitmapFile<'a> {
    bytes: &'a [u8],
    format: ImageFormat,
    decoder: Box<dyn ImageDecoder + 'a>,
    orientation: Orientation,
}

impl<'a> BitmapFile<'a> {
    /// Reads the header in `bytes`. Fails if the image has more than `pixel_limit` pixels.
    pub(crate) fn open(bytes: &'a [u8], pixel_limit: u64) -> Result<Self, CostumeError> {
        use ImageFormat::{Bmp, Gif, Ico, Jpeg, Png, WebP};
        let bytes = find_png_in_ico(bytes).unwrap_or(bytes);
        let Ok(format @ (Bmp | Gif | Ico | Jpeg | Png | WebP)) = image::guess_format(bytes) else {
            return Err(CostumeError::UnknownFormat);
        };
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
        let (width, height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > pixel_limit {
            return Err(CostumeError::TooManyPixels { width, height, limit: pixel_limit });
        }
        // Chromium ignores the EXIF chunk of a WebP file.
        let orientation = decoder.orientation().ok().filter(|_| format != WebP).unwrap_or(Orientation::NoTransforms);
        Ok(BitmapFile { bytes, format, decoder: Box::new(decoder), orientation })
    }

    /// Returns the width and height in pixels, after orientation.
    pub(crate) fn size(&self) -> [u32; 2] {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let (width, height) = self.decoder.dimensions();
        match self.orientation {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => [height, width],
            _ => [width, height],
        }
    }

    /// Decodes the first frame to sRGB with straight alpha.
    pub(crate) fn decode(mut self) -> Result<RgbaImage, CostumeError> {
        let is_gray = !self.decoder.color_type().has_color();
        let (profile, frame) = if self.format == ImageFormat::Png {
            let reader = png::Decoder::new(Cursor::new(self.bytes)).read_info().ok();
            let info = reader.as_ref().map(png::Reader::info);
            let has_hidden_default = info.is_some_and(|info| info.animation_control.is_some() && !info.is_animated());
            let frame = if has_hidden_default { decode_first_apng_frame(self.bytes)? } else { None };
            (info.and_then(|info| color_profile::read_png_profile(info, is_gray)), frame)
        } else {
            let icc_bytes = self.decoder.icc_profile().unwrap_or_default();
            (icc_bytes.and_then(|bytes| color_profile::parse_icc_profile(&bytes, is_gray)), None)
        };
        let mut image = frame.map_or_else(|| DynamicImage::from_decoder(self.decoder), Ok)?;
        image.apply_orientation(self.orientation);
        let mut image = image.into_rgba8();
        if let Some(profile) = profile {
            color_profile::convert_to_srgb(&mut image, &profile);
        }
        Ok(image)
    }

    /// Decodes the first frame, premultiplies it, and resizes it to `size` with nearest-neighbour sampling.
    pub(crate) fn decode_resized(self, size: [u32; 2]) -> Result<Image, CostumeError> {
        let source = self.decode()?;
        let to_source = |index: u32, source_count: u32, count: u32| {
            (u64::from(index) * u64::from(source_count) / u64::from(count)) as usize
        };
        let source_columns: Vec<_> = (0..size[0]).map(|x| to_source(x, source.width(), size[0])).collect();
        let mut image = Image::transparent(size);
        for y in 0..size[1] {
            let row_start = to_source(y, source.height(), size[1]) * source.width() as usize;
            let source_row = &source.as_raw().as_chunks().0[row_start..];
            for (pixel, &x) in image.row_mut(y).iter_mut().zip(&source_columns) {
                *pixel = premultiply(source_row[x]);
            }
        }
        Ok(image)
    }
}

/// Returns the largest image of an ICO file if that is a PNG, which `image` would accept only in RGBA.
fn find_png_in_ico(bytes: &[u8]) -> Option<&[u8]> {
    let (count, entries) = bytes.strip_prefix(&[0, 0, 1, 0])?.split_first_chunk()?;
    let entries = entries.as_chunks::<16>().0.get(..usize::from(u16::from_le_bytes(*count)))?;
    // An entry starts with its width, where 0 means 256, and ends with its offset.
    let entry = entries.iter().max_by_key(|entry| entry[0].wrapping_sub(1))?;
    bytes.get(u32::from_le_bytes(*entry.last_chunk()?) as usize..).filter(|image| image.starts_with(b"\x89PNG"))
}

fn decode_first_apng_frame(bytes: &[u8]) -> ImageResult<Option<DynamicImage>> {
    let frame = PngDecoder::new(Cursor::new(bytes))?.apng()?.into_frames().next().transpose()?;
    Ok(frame.map(|frame| frame.into_buffer().into()))
}

fn premultiply(pixel: [u8; 4]) -> [u8; 4] {
    let [red, green, blue, alpha] = pixel;
    let scale = |channel: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
    match alpha {
        255 => pixel,
        0 => [0; 4],
        _ => [scale(red), scale(green), scale(blue), alpha],
    }
}
