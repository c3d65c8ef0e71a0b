//! Why a costume cannot be loaded.

#[derive(Debug, thiserror::Error)]
pub(crate) enum CostumeError {
    #[error("its file is missing, damaged or larger than --unpack-limit")]
    MissingFile,
    #[error("{width} by {height} is more than the limit of {limit} pixels; --picture-limit raises it")]
    TooManyPixels { width: u32, height: u32, limit: u64 },
    #[error("the image is not a PNG, JPEG, WebP, GIF, BMP or ICO file")]
    UnknownFormat,
    #[error("the image cannot be decoded ({0})")]
    Decode(#[from] image::ImageError),
    #[error("the file has no svg element that Scratch accepts")]
    NoSvgElement,
    #[error("the SVG cannot be parsed ({0})")]
    Parse(#[from] resvg::usvg::Error),
    #[error("the SVG cannot be rasterised")]
    Rasterize,
}
