//! Vector costumes. Loading parses the markup leniently, rewrites it as Scratch or TurboWarp does before a browser
//! sees it, rewrites the CSS colours that usvg lacks, and passes the result to usvg.

mod bounding_box;
mod coverage;
mod css_color;
mod document;
mod edges;
mod fonts;
mod markup;
mod paint;
mod project_fonts;
mod sanitize;
mod scratch2;
mod style;
mod transform;
mod tree;
mod view_box;

pub(crate) use css_color::convert_to_hex;
pub use document::is_svg_document;
pub(crate) use document::{Dialect, Document, read_view_box};
pub use fonts::{Face, Fonts};
pub use project_fonts::FontSource;
pub(crate) use project_fonts::ProjectFonts;
pub use scratch2::convert_scratch2_svg;
pub(crate) use view_box::ViewBox;
