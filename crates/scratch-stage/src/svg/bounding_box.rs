//! Chromium's `getBBox`, with which Scratch measures a costume that has no `viewBox` or that is from Scratch 2.

use resvg::tiny_skia::{Point, Transform};
use resvg::usvg::layout::PositionedGlyph;
use resvg::usvg::{self, FontResolver};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};

use super::markup::Element;
use crate::geometry::Rect;

/// Left, top, right and bottom.
type Edges = [f32; 4];

/// Rewrites the elements under `element` that usvg would measure differently.
pub(super) fn prepare_measurement(element: &mut Element) {
    // An image counts with its whole viewport, so it need not be decoded.
    if element.name == "image" && element.get("width").is_some() && element.get("height").is_some() {
        element.name = "rect".to_owned();
        element.attributes.retain(|(name, _)| !name.ends_with("href"));
    }
    // A final move counts as a point.
    if let Some(data) = element.get("d")
        && data.trim_end_matches(|character: char| !character.is_ascii_alphabetic()).ends_with(['M', 'm'])
    {
        element.set("d", format!("{data} l0 0"));
    }
    element.child_elements_mut().for_each(prepare_measurement);
}

/// Returns the bounding box of the content of `tree`, which uses `fonts`, without strokes, or `None` if it has none.
pub(super) fn measure_tree(tree: &usvg::Tree, fonts: &dyn FontResolver) -> Option<Rect> {
    let mut corners = Vec::new();
    collect_corners(tree.root(), fonts, &mut corners);
    (!corners.is_empty()).then(|| Rect::from_points(corners.iter().map(|point| [point.x, point.y].map(f64::from))))
}

/// Appends the transformed corners of the bounding box of each shape in `group` to `corners`.
fn collect_corners(group: &usvg::Group, fonts: &dyn FontResolver, corners: &mut Vec<Point>) {
    let get_edges = |rect: usvg::Rect| [rect.left(), rect.top(), rect.right(), rect.bottom()];
    for node in group.children() {
        let (edges, transform) = match node {
            usvg::Node::Group(group) => {
                collect_corners(group, fonts, corners);
                continue;
            }
            usvg::Node::Path(path) => (path.data().compute_tight_bounds().map(get_edges), path.abs_transform()),
            usvg::Node::Text(text) => (measure_text(text, fonts), text.abs_transform()),
            usvg::Node::Image(_) => (node.abs_bounding_box().map(get_edges), Transform::identity()),
        };
        if let Some([left, top, right, bottom]) = edges {
            let mut points = [(left, top), (right, top), (left, bottom), (right, bottom)].map(|(x, y)| Point { x, y });
            transform.map_points(&mut points);
            corners.extend(points);
        }
    }
}

/// Returns the number of pixels per unit at which Chromium lays out `text` and rounds its font's metrics.
pub(super) fn get_font_scale(text: &usvg::Text) -> f32 {
    let Transform { sx, ky, kx, sy, .. } = text.abs_transform();
    ((sx * sx + ky * ky + kx * kx + sy * sy) / 2.0).sqrt()
}

/// Returns the union of the advances and the glyphs of `text`, in its own coordinates.
fn measure_text(text: &usvg::Text, fonts: &dyn FontResolver) -> Option<Edges> {
    let scale = get_font_scale(text);
    let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
    let [left, top, right, bottom] =
        glyphs.filter_map(|glyph| measure_glyph(glyph, scale, fonts)).reduce(|union, edges| {
            std::array::from_fn(
                |side| if side < 2 { union[side].min(edges[side]) } else { union[side].max(edges[side]) },
            )
        })?;
    // Advances are those of a font size that is rounded down, and their sum is rounded up, both to 1/64 pixel.
    let (advances, font_size) = (text.bounding_box(), text.layouted().first()?.font_size.get());
    let rounded_size = ((font_size * scale * 100.0).floor() / 100.0 * 64.0).floor() / 64.0;
    let width = (advances.width() * rounded_size / font_size * 64.0).ceil() / 64.0 / scale;
    Some([left.min(advances.left()), top, right.max(advances.left() + width), bottom])
}

/// Returns the union of the outline of `glyph` and its font's line, both rounded at `scale` pixels per unit.
fn measure_glyph(glyph: &PositionedGlyph, scale: f32, fonts: &dyn FontResolver) -> Option<Edges> {
    let file = fonts.load(glyph.font)?;
    let font = skrifa::FontRef::from_index((*file.data).as_ref(), file.index).ok()?;
    let (size, location) = (Size::new(glyph.font_size() * scale), LocationRef::default());
    let line = font.metrics(size, location);
    let outline = font.glyph_metrics(size, location).bounds(glyph.id.0.into()).unwrap_or_default();
    let (ascent, descent) = (line.ascent.round(), -line.descent.round());
    let edges = [
        outline.x_min.floor(),
        -ascent.max(outline.y_max.round()),
        outline.x_max.ceil(),
        descent.max(-outline.y_min.round()),
    ];
    let origin = glyph.transform();
    let edges: Edges = std::array::from_fn(|side| [origin.tx, origin.ty][side % 2] + edges[side] / scale);
    edges.iter().all(|edge| edge.is_finite()).then_some(edges)
}
