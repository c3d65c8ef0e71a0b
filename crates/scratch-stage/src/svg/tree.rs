//! Converts markup to a usvg tree, resolving its fonts and embedded images.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use resvg::usvg;

use super::fonts::Fonts;
use super::markup::{self, Element, Node};
use super::project_fonts::ProjectFonts;
use super::style::resolve_colors;
use crate::bitmap::BitmapFile;
use crate::error::CostumeError;
use crate::image_buffer::Image;

/// The maximum nesting of SVG images inside one another.
const MAX_IMAGE_DEPTH: usize = 8;

#[derive(Default)]
pub(super) struct BuildReport {
    pub(super) warnings: Vec<String>,
    /// The total size of the decoded embedded bitmaps.
    pub(super) image_byte_count: usize,
}

pub(super) struct TreeBuilder<'a> {
    fonts: &'a ProjectFonts,
    /// It is behind a mutex because usvg requires `Sync` resolvers.
    report: Mutex<BuildReport>,
}

impl<'a> TreeBuilder<'a> {
    pub(super) fn new(fonts: &'a ProjectFonts) -> Self {
        TreeBuilder { fonts, report: Mutex::default() }
    }

    /// Builds the tree for `root`, which is embedded in `depth` other SVG images.
    pub(super) fn build_tree(&self, mut root: Element, depth: usize) -> Result<usvg::Tree, CostumeError> {
        resolve_colors(&mut root);
        if let Some(character) = find_missing_glyph(&root, false, self.fonts) {
            self.update_report(|report| report.warnings.push(Fonts::describe_missing_glyph(character)));
        }
        let options = usvg::Options {
            font_size: 16.0,
            image_rendering: usvg::ImageRendering::OptimizeSpeed,
            ..usvg::Options::default()
        };
        let resolvers = usvg::Resolvers {
            image_href: usvg::ImageHrefResolver {
                resolve_data: Box::new(|_, bytes, _, _| {
                    let warn = |error| format!("an embedded image is not drawn: {error}");
                    let image = self.load_image(&bytes, depth);
                    image.map_err(|error| self.update_report(|report| report.warnings.push(warn(error)))).ok()
                }),
                // The default resolver reads local files.
                resolve_string: Box::new(|_, _, _| None),
            },
            font: self.fonts,
        };
        Ok(catch_panic(|| usvg::Tree::from_str(&root.serialize(), &options, &resolvers))??)
    }

    pub(super) fn into_report(self) -> BuildReport {
        self.report.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn update_report(&self, update: impl FnOnce(&mut BuildReport)) {
        update(&mut self.report.lock().unwrap_or_else(PoisonError::into_inner));
    }

    /// Decodes an embedded image by its content, since the declared type is often wrong. A bitmap becomes an
    /// uncompressed PNG, because resvg applies no colour profile or orientation and reads fewer formats.
    fn load_image(&self, bytes: &[u8], depth: usize) -> Result<usvg::ImageKind, CostumeError> {
        let image = match BitmapFile::open(bytes, Image::MAX_PIXELS.into()) {
            Err(CostumeError::UnknownFormat) if depth < MAX_IMAGE_DEPTH => {
                let root = markup::parse_svg(&String::from_utf8_lossy(bytes), true);
                return self.build_tree(root.ok_or(CostumeError::UnknownFormat)?, depth + 1).map(usvg::ImageKind::SVG);
            }
            file => file?.decode()?,
        };
        let mut png = Vec::with_capacity(image.len() + image.len() / 16);
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Uncompressed, FilterType::NoFilter);
        image.write_with_encoder(encoder)?;
        self.update_report(|report| report.image_byte_count += png.len());
        Ok(usvg::ImageKind::PNG(Arc::new(png)))
    }
}

/// Returns the first character of the `text` elements under `element` that no font has.
fn find_missing_glyph(element: &Element, is_in_text: bool, fonts: &ProjectFonts) -> Option<char> {
    let is_in_text = match element.name.as_str() {
        "text" => true,
        "desc" | "title" => false,
        _ => is_in_text,
    };
    element.children.iter().find_map(|child| match child {
        Node::Element(child) => find_missing_glyph(child, is_in_text, fonts),
        Node::Text(text) => is_in_text.then(|| fonts.find_missing_glyph(text))?,
    })
}

/// Extreme geometry can fail an assertion in the rasteriser, which must lose one costume and not the run.
pub(super) fn catch_panic<T>(function: impl FnOnce() -> T) -> Result<T, CostumeError> {
    catch_unwind(AssertUnwindSafe(function)).map_err(|_| CostumeError::Rasterize)
}
