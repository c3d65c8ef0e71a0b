//! Merges the text layer that a Scratch 2 bitmap has if it was made in Scratch 1.4.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::bitmap::BitmapFile;

/// The maximum pixel count of a layer. Those of Scratch 1.4 are at most the size of the stage.
const MAX_PIXELS: u64 = 1 << 22;

/// Returns a PNG of the bitmap `base` with `text_layer` drawn over its top left, or `None` if either cannot be decoded.
pub fn merge_text_layer(base: &[u8], text_layer: &[u8]) -> Option<Vec<u8>> {
    let decode = |bytes| BitmapFile::open(bytes, MAX_PIXELS).and_then(BitmapFile::decode).ok();
    let mut image = decode(base)?;
    image::imageops::overlay(&mut image, &decode(text_layer)?, 0, 0);
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Uncompressed, FilterType::NoFilter);
    image.write_with_encoder(encoder).ok().map(|()| png)
}

#[cfg(test)]
mod tests {
    use image::{ImageFormat, RgbaImage};

    use super::*;

    #[test]
    fn the_text_is_drawn_over_the_base_and_cropped_to_it() {
        let encode_row = |pixels: &[[u8; 4]]| {
            let mut png = std::io::Cursor::new(Vec::new());
            let image = RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
            image.write_to(&mut png, ImageFormat::Png).unwrap();
            png.into_inner()
        };
        let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
        let merged = merge_text_layer(&encode_row(&[red, red]), &encode_row(&[[0; 4], blue, blue])).unwrap();
        assert_eq!(image::load_from_memory(&merged).unwrap().as_bytes(), [red, blue].concat());
    }
}
