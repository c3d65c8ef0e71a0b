//! Moves a gradient into the root's coordinates along with the path that it paints.

use resvg::tiny_skia::PathBuilder;
use svgtypes::{SimplePathSegment, SimplifyingPathParser};

use super::affine::{Affine, Point, parse_float, quadratic_mean};
use crate::svg::markup::Element;

pub(super) enum TransformedPaint {
    Gradient(Element),
    /// The last stop's colour, for a linear gradient of zero length.
    Color(String),
}

/// Returns `gradient` as it applies to `path_data` after `matrix`. A radial gradient stays circular. Attributes
/// that the gradient inherits through `href` are ignored, and its `gradientTransform` is kept as it is.
pub(super) fn transform_gradient(gradient: &Element, path_data: &str, matrix: Affine) -> Option<TransformedPaint> {
    let [left, top, width, height] = measure_path(path_data).unwrap_or_default();
    let is_relative = gradient.get("gradientUnits") != Some("userSpaceOnUse");
    let to_user_space = if is_relative { Affine([width, 0.0, 0.0, height, left, top]) } else { Affine::IDENTITY };
    let read_length = |name: &str, default: &str| {
        let text = gradient.get(name).unwrap_or(default).trim();
        // In user space too, Scratch takes a percentage to be of the path's size.
        let percent_base = if is_relative {
            1.0
        } else if name.contains('x') {
            width
        } else {
            height
        };
        if text.ends_with('%') { parse_float(text) / 100.0 * percent_base } else { parse_float(text) }
    };
    let read_point = |names: [&str; 2], defaults: [&str; 2]| [0, 1].map(|i| read_length(names[i], defaults[i]));
    let mut copy = gradient.clone();
    let mut write_point = |names: [&str; 2], point: Point| (0..2).for_each(|i| copy.set(names[i], point[i]));
    let to_root = matrix.multiply(to_user_space);

    if gradient.name == "radialGradient" {
        write_point(["cx", "cy"], to_root.map_point(read_point(["cx", "cy"], ["50%"; 2])));
        if gradient.get("fx").and(gradient.get("fy")).is_some() {
            write_point(["fx", "fy"], to_root.map_point(read_point(["fx", "fy"], ["0"; 2])));
        }
        let unit = if is_relative { quadratic_mean(width, height) } else { 1.0 };
        copy.set("r", read_length("r", "50%") * unit * matrix.mean_scale());
    } else {
        let ends = [read_point(["x1", "y1"], ["0"; 2]), read_point(["x2", "y2"], ["1", "0"])];
        if ends[0] == ends[1] {
            let color = gradient.find_descendants(|element| element.name == "stop").last()?.get("stop-color")?;
            return Some(TransformedPaint::Color(color.to_owned()));
        }
        // The new vector is perpendicular to the transformed lines of equal colour.
        let [start, end] = ends.map(|point| to_user_space.map_point(point));
        let vector = [end[0] - start[0], end[1] - start[1]];
        let ([x, y], isoline) = (matrix.map_vector(vector), matrix.map_vector([-vector[1], vector[0]]));
        let normal = [-isoline[1], isoline[0]];
        let length = (x * normal[0] + y * normal[1]) / (normal[0] * normal[0] + normal[1] * normal[1]);
        let start = matrix.map_point(start);
        write_point(["x1", "y1"], start);
        write_point(["x2", "y2"], [0, 1].map(|axis| start[axis] + length * normal[axis]));
    }
    copy.set("gradientUnits", "userSpaceOnUse");
    Some(TransformedPaint::Gradient(copy))
}

/// Returns the left, top, width and height of the path's bounding box.
fn measure_path(data: &str) -> Option<[f64; 4]> {
    let mut builder = PathBuilder::new();
    for segment in SimplifyingPathParser::from(data).map_while(Result::ok) {
        match segment {
            SimplePathSegment::MoveTo { x, y } => builder.move_to(x as f32, y as f32),
            SimplePathSegment::LineTo { x, y } => builder.line_to(x as f32, y as f32),
            SimplePathSegment::Quadratic { x1, y1, x, y } => builder.quad_to(x1 as f32, y1 as f32, x as f32, y as f32),
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                builder.cubic_to(x1 as f32, y1 as f32, x2 as f32, y2 as f32, x as f32, y as f32);
            }
            SimplePathSegment::ClosePath => builder.close(),
        }
    }
    let bounds = builder.finish()?.compute_tight_bounds()?;
    Some([bounds.left(), bounds.top(), bounds.width(), bounds.height()].map(f64::from))
}
