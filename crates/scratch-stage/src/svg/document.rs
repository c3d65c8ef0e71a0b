//! Loads and rasterises a vector costume.

use resvg::tiny_skia::{PixmapMut, Transform};
use resvg::usvg;

use super::bounding_box::prepare_measurement;
use super::markup::{self, Element};
use super::paint;
use super::project_fonts::ProjectFonts;
use super::sanitize::sanitize_element;
use super::transform::flatten_transforms;
use super::tree::{TreeBuilder, catch_panic};
use super::view_box::ViewBox;
use crate::error::CostumeError;
use crate::image_buffer::Image;

/// Whose rules an SVG is loaded by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Sanitises the markup, and moves a group's clip path along with its content.
    Scratch,
    /// Does neither, and expands the entities that the document type declares.
    TurboWarp,
}

/// Returns the costume's view box. Only the root tag is parsed, unless it has no `viewBox`.
pub(crate) fn read_view_box(bytes: &[u8], dialect: Dialect, fonts: &ProjectFonts) -> Result<ViewBox, CostumeError> {
    // The root tag is nearly always at the start, and validating the whole file as UTF-8 is slow.
    let prefix = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]);
    match markup::parse_root_tag(&prefix).and_then(|root| ViewBox::read_attribute(&root)) {
        Some(view_box) => Ok(view_box),
        None => Ok(load_markup(bytes, dialect, fonts)?.1),
    }
}

/// Returns whether `markup` has an `svg` root element.
pub fn is_svg_document(markup: &str) -> bool {
    markup::parse_svg(markup, false).is_some()
}

/// A parsed vector costume.
pub(crate) struct Document {
    tree: usvg::Tree,
    /// An estimate of the memory that `tree` occupies.
    pub(crate) byte_count: usize,
    /// Describes the parts that are not drawn.
    pub(crate) warnings: Vec<String>,
}

impl Document {
    pub(crate) fn parse(bytes: &[u8], dialect: Dialect, fonts: &ProjectFonts) -> Result<Document, CostumeError> {
        let (mut root, view_box) = load_markup(bytes, dialect, fonts)?;
        view_box.write_attributes(&mut root);
        Document::from_root(root, bytes.len(), fonts)
    }

    /// Parses `markup` that no costume file holds, and so needs none of Scratch's rewriting.
    pub(crate) fn parse_generated(markup: &str, fonts: &ProjectFonts) -> Result<Document, CostumeError> {
        Document::from_root(markup::parse_svg(markup, false).ok_or(CostumeError::NoSvgElement)?, markup.len(), fonts)
    }

    fn from_root(root: Element, source_length: usize, fonts: &ProjectFonts) -> Result<Document, CostumeError> {
        let builder = TreeBuilder::new(fonts);
        let tree = builder.build_tree(root, 0)?;
        let report = builder.into_report();
        Ok(Document { tree, byte_count: source_length * 2 + report.image_byte_count, warnings: report.warnings })
    }

    /// Returns the width of the content's bounding box. That of text is the sum of its advances.
    pub(crate) fn get_content_width(&self) -> f64 {
        self.tree.root().bounding_box().map_or(0.0, |bounds| bounds.width().into())
    }

    /// Draws the document, multiplied by `scale`, from the top left of an image of `size`.
    pub(crate) fn rasterize(&self, size: [u32; 2], scale: [f64; 2]) -> Result<Image, CostumeError> {
        let mut image = Image::transparent(size);
        if let Some(pixmap) = PixmapMut::from_bytes(image.bytes_mut(), size[0], size[1]) {
            let transform = Transform::from_scale(scale[0] as f32, scale[1] as f32);
            catch_panic(|| paint::paint_tree(&self.tree, transform, pixmap))?;
        }
        Ok(image)
    }
}

fn load_markup(bytes: &[u8], dialect: Dialect, fonts: &ProjectFonts) -> Result<(Element, ViewBox), CostumeError> {
    let is_scratch = dialect == Dialect::Scratch;
    let mut root = markup::parse_svg(&String::from_utf8_lossy(bytes), !is_scratch).ok_or(CostumeError::NoSvgElement)?;
    if is_scratch {
        sanitize_element(&mut root);
    }
    flatten_transforms(&mut root, is_scratch);
    if let Some(view_box) = ViewBox::read_attribute(&root) {
        return Ok((root, view_box));
    }
    for name in ["viewBox", "width", "height"] {
        root.remove(name);
    }
    // Both dialects measure sanitised markup, in a browser's default viewport.
    let mut measured = root.clone();
    sanitize_element(&mut measured);
    prepare_measurement(&mut measured);
    measured.set("width", 300);
    measured.set("height", 150);
    let view_box = ViewBox::measure_content(&TreeBuilder::new(fonts).build_tree(measured, 0)?, &root, fonts);
    Ok((root, view_box))
}
