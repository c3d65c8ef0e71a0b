//! The rectangle of an SVG that Scratch uses as the costume.

use resvg::usvg;

use super::bounding_box::measure_tree;
use super::markup::Element;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ViewBox {
    pub(crate) origin: [f32; 2],
    pub(crate) size: [f32; 2],
}

impl ViewBox {
    /// Returns the `viewBox` of `root`, if it has one. An invalid one is empty.
    pub(super) fn read_attribute(root: &Element) -> Option<ViewBox> {
        let text = root.get("viewBox").filter(|text| !text.is_empty())?;
        let words = text.split(|c: char| c == ',' || c.is_ascii_whitespace());
        let numbers: Option<Vec<f32>> = words.filter(|word| !word.is_empty()).map(parse_number).collect();
        Some(match numbers.as_deref() {
            Some(&[x, y, width, height]) if width >= 0.0 && height >= 0.0 => {
                ViewBox { origin: [x, y], size: [width, height] }
            }
            _ => ViewBox::default(),
        })
    }

    /// Returns the bounding box of the shapes in `tree`, enlarged by the largest stroke width under `root`.
    pub(super) fn measure_content(tree: &usvg::Tree, root: &Element, fonts: &dyn usvg::FontResolver) -> ViewBox {
        let Some(bounds) = measure_tree(tree, fonts) else { return ViewBox::default() };
        let size = [bounds.right - bounds.left, bounds.top - bounds.bottom].map(|side| side as f32);
        let stroke_width = if size.contains(&0.0) { 0.0 } else { find_max_stroke_width(root) };
        // Scratch writes the numbers into the attribute, and the browser parses them again.
        let round_trip = |value: f64| parse_number(&value.to_string()).unwrap_or(0.0);
        ViewBox {
            origin: [bounds.left, bounds.bottom].map(|edge| round_trip(edge - stroke_width / 2.0)),
            size: size.map(|side| round_trip(f64::from(side) + stroke_width)),
        }
    }

    /// Sets the `viewBox` of `root`, and its `width` and `height` unless both are absolute.
    pub(super) fn write_attributes(&self, root: &mut Element) {
        let ([x, y], [width, height]) = (self.origin, self.size);
        root.set("viewBox", format!("{x} {y} {width} {height}"));
        let is_absolute = |name| {
            let length = root.get(name).and_then(|text| text.parse().ok());
            length.is_some_and(|length: svgtypes::Length| {
                length.unit != svgtypes::LengthUnit::Percent && length.number > 0.0
            })
        };
        if !is_absolute("width") || !is_absolute("height") {
            root.set("width", width);
            root.set("height", height);
        }
    }
}

fn find_max_stroke_width(element: &Element) -> f64 {
    let width = element.get("stroke-width").and_then(|text| text.trim().parse().ok()).unwrap_or(0.0);
    let minimum = f64::from(element.get("stroke").is_some());
    element.child_elements().map(find_max_stroke_width).fold(minimum.max(width), f64::max)
}

/// Parses a number as Chromium does: digit by digit in 32 bits, which is not correctly rounded. Scripts can observe
/// the last bit in the limits on a sprite's size.
fn parse_number(text: &str) -> Option<f32> {
    let (digits, exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, exponent.parse().ok()?),
        None => (text, 0),
    };
    let sign = if digits.starts_with('-') { -1.0 } else { 1.0 };
    let digits = digits.trim_prefix(['-', '+']);
    let (integer_digits, fraction_digits) = digits.split_once('.').unwrap_or((digits, ""));
    if integer_digits.is_empty() && fraction_digits.is_empty() {
        return None;
    }

    let (mut integer, mut weight) = (0.0f32, 1.0f32);
    for digit in integer_digits.chars().rev() {
        integer += weight * digit.to_digit(10)? as f32;
        weight *= 10.0;
    }
    let (mut fraction, mut weight) = (0.0f32, 1.0f32);
    for digit in fraction_digits.chars() {
        weight *= 0.1;
        fraction += weight * digit.to_digit(10)? as f32;
    }
    Some(sign * (integer + fraction) * 10f64.powi(exponent) as f32).filter(|number| number.is_finite())
}
