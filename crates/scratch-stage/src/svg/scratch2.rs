//! Rewrites a Scratch 2 vector costume as Scratch 3 does when it opens the project.

use super::markup::{self, Element, Node};
use super::sanitize::sanitize_element;
use super::transform::flatten_transforms;

const DEFAULT_FONT_SIZE: f64 = 18.0;
/// The font size at which the vertical offsets of [`get_line_metrics`] apply.
const REFERENCE_FONT_SIZE: f64 = 22.0;
const TEXT_INDENT: f64 = 2.0;

/// Converts the Scratch 2 costume in `bytes` to a Scratch 3 one, as TurboWarp does if `is_turbowarp` and otherwise as
/// Scratch does. The result is empty if that engine finds no `svg` element.
///
/// Scratch 2 ignores the declared size, so the result has none, and is measured when it is loaded.
pub fn convert_scratch2_svg(bytes: &[u8], is_turbowarp: bool) -> Vec<u8> {
    let text = String::from_utf8_lossy(bytes);
    // Scratch's sanitiser deletes a root with a namespace prefix, which some of Scratch 2's library costumes have.
    let is_deleted = !is_turbowarp && text.split_once("<svg").is_some_and(|(_, rest)| rest.starts_with(':'));
    let Some(mut root) = markup::parse_svg(&text, is_turbowarp).filter(|_| !is_deleted) else { return Vec::new() };
    if !is_turbowarp {
        sanitize_element(&mut root);
    }
    visit_elements(&mut root, &|element| {
        if element.name == "linearGradient" && element.get("x2").is_none_or(str::is_empty) {
            element.set("x2", 0);
        }
    });
    flatten_transforms(&mut root, !is_turbowarp);
    visit_elements(&mut root, &|element| {
        round_gradient_stroke(element);
        if element.name == "text" {
            convert_text(element);
        }
    });
    for name in ["viewBox", "width", "height"] {
        root.remove(name);
    }
    root.serialize().into_bytes()
}

fn visit_elements(element: &mut Element, visit: &impl Fn(&mut Element)) {
    visit(element);
    element.child_elements_mut().for_each(|child| visit_elements(child, visit));
}

/// Gives `element` round joins and caps if its `stroke` attribute is a gradient that its style does not override.
fn round_gradient_stroke(element: &mut Element) {
    let style = element.get("style").unwrap_or_default();
    let is_overridden =
        style.split(';').filter_map(|part| part.split_once(':')).any(|(name, _)| name.trim() == "stroke");
    if !is_overridden
        && element.get("stroke").is_some_and(|stroke| stroke.starts_with("url(#") && stroke.ends_with(')'))
    {
        element.set("style", format!("stroke-linejoin:round;stroke-linecap:round;{style}"));
        element.remove("stroke-linejoin");
        element.remove("stroke-linecap");
    }
}

/// Replaces the font of `text`, positions it by its top left corner, and splits it into lines.
fn convert_text(text: &mut Element) {
    let family = match text.get("font-family").unwrap_or_default() {
        "" | "Helvetica" => "Sans Serif",
        "Donegal" => "Serif",
        "Gloria" => "Handwriting",
        "Mystery" => "Curly",
        other => other,
    };
    let (line_height, offset) = get_line_metrics(family);
    text.set("font-family", family.to_owned());
    if text.get("font-size").is_none_or(str::is_empty) {
        text.set("font-size", DEFAULT_FONT_SIZE);
    }
    let font_size = text.get("font-size").and_then(|size| size.trim().parse::<svgtypes::Length>().ok());
    let offset = offset * font_size.map_or(0.0, |size| size.number) / REFERENCE_FONT_SIZE;
    let transform = text.remove("transform").unwrap_or_default();
    text.set("transform", format!("{transform} translate({TEXT_INDENT} {offset})"));
    text.remove("x");
    text.remove("y");
    text.set("alignment-baseline", "text-before-edge");
    text.set("xml:space", "preserve");

    let parts = text.children.iter().map(|child| if let Node::Text(part) = child { Some(part.as_str()) } else { None });
    if let Some(content) = parts.collect::<Option<String>>().filter(|content| !content.is_empty()) {
        let content = content.replace("\r\n", "\n");
        text.children = content.split(['\r', '\n']).map(|line| create_line(line, line_height)).collect();
    }
}

/// Returns the line height in ems and the vertical offset with which the font `family` resembles Scratch 2's.
fn get_line_metrics(family: &str) -> (f64, f64) {
    match family {
        "Curly" => (1.38, -6.0),
        "Handwriting" => (2.0, -11.0),
        "Marker" => (1.45, -6.0),
        "Sans Serif" => (1.13, -3.0),
        "Scratch" => (0.89, -3.0),
        "Serif" => (1.25, -4.0),
        _ => (1.2, 0.0),
    }
}

fn create_line(line: &str, line_height: f64) -> Node {
    let content = Node::Text(if line.is_empty() { " " } else { line }.to_owned());
    let mut span = Element { name: "tspan".to_owned(), attributes: Vec::new(), children: vec![content] };
    span.set("x", 0);
    span.set("dy", format!("{line_height}em"));
    Node::Element(span)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::svg::{Dialect, read_view_box};

    fn convert(content: &str) -> String {
        let svg = format!(r#"<svg width="50px" height="20px" viewBox="0 0 50 20">{content}</svg>"#);
        String::from_utf8(convert_scratch2_svg(svg.as_bytes(), false)).unwrap()
    }

    /// Each line of the file has the view box that Scratch 15.1.1 measured in Chromium, a tab, and a costume's content.
    #[test]
    fn the_size_is_that_of_the_content() {
        for line in include_str!("../../tests/recorded_scratch2.txt").lines() {
            let (expected, content) = line.split_once('\t').unwrap();
            let view_box = read_view_box(convert(content).as_bytes(), Dialect::Scratch, &Default::default()).unwrap();
            let pairs = expected.split(' ').zip([view_box.origin, view_box.size].concat());
            let errors = pairs.map(|(expected, actual)| (expected.parse::<f32>().unwrap() - actual).abs());
            assert!(errors.fold(0.0, f32::max) < 0.002, "{view_box:?} for {line}");
        }
    }

    #[test]
    fn a_gradient_ends_at_zero_by_default_and_makes_a_stroke_round() {
        let svg =
            convert(r#"<linearGradient id="a" y2="1"/><path d="M0 0h9" stroke="url(#a)" stroke-linecap="butt"/>"#);
        assert!(svg.contains(r#"x2="0""#) && svg.contains("stroke-linecap:round") && !svg.contains("butt"), "{svg}");
        assert!(!convert(r#"<path d="M0 0h9" stroke="url(#a)" style="stroke: red"/>"#).contains("round"));
    }

    #[test]
    fn only_scratch_loses_a_prefixed_root() {
        let is_lost = |is_turbowarp| convert_scratch2_svg(b"<svg:svg><svg:g/></svg:svg>", is_turbowarp).is_empty();
        assert_eq!([false, true].map(is_lost), [true, false]);
    }
}
