//! Image output files.

use std::io::{self, Cursor, Write};
use std::path::Path;

use image::{DynamicImage, ImageFormat, RgbaImage};

use super::output::OutputFile;
use crate::error::Error;

/// An output file for one image, in the format that its extension names. Without an extension it is PNG.
pub struct ImageFile {
    file: OutputFile,
    format: ImageFormat,
}

impl ImageFile {
    /// Opens the output `path`. Fails if its extension is not that of a supported format.
    pub fn create(path: &Path) -> Result<Self, Error> {
        use ImageFormat::{Bmp, Gif, Jpeg, Png, WebP};
        match path.extension().map_or(Some(Png), ImageFormat::from_extension) {
            Some(format @ (Png | Jpeg | Bmp | Gif | WebP)) => {
                Ok(Self { file: OutputFile::create_binary(path)?, format })
            }
            _ => Err(Error::UnsupportedImageFormat(path.to_owned())),
        }
    }

    /// Encodes `image`, and finishes the output.
    pub fn finish_with(mut self, image: RgbaImage) -> Result<(), Error> {
        self.file.write(|writer| {
            // `DynamicImage` drops the alpha channel for a format that has none.
            let mut encoded = Cursor::new(Vec::new());
            DynamicImage::from(image).write_to(&mut encoded, self.format).map_err(io::Error::other)?;
            writer.write_all(encoded.get_ref())
        })?;
        self.file.finish()
    }
}
