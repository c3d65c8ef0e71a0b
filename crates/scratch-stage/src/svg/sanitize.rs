//! The effect of Scratch's sanitiser, and of the HTML parser that it runs on.

use super::markup::{Element, Node};

/// The allowed elements that affect rendering. `a`, `use` and the filter primitives are not allowed.
const ALLOWED_ELEMENTS: &[&str] = &[
    "path",
    "g",
    "circle",
    "clipPath",
    "defs",
    "ellipse",
    "filter",
    "image",
    "line",
    "linearGradient",
    "marker",
    "mask",
    "pattern",
    "polygon",
    "polyline",
    "radialGradient",
    "rect",
    "stop",
    "style",
    "svg",
    "switch",
    "symbol",
    "text",
    "textPath",
    "tref",
    "tspan",
];
/// These are removed with their content. Any other disallowed element is replaced by its content.
const REMOVED_ELEMENTS: &[&str] = &["desc", "font", "foreignObject", "metadata", "script", "title"];
/// The HTML parser converts every other attribute name to lower case.
const MIXED_CASE_ATTRIBUTES: &[&str] = &[
    "clipPathUnits",
    "filterUnits",
    "gradientTransform",
    "gradientUnits",
    "lengthAdjust",
    "markerHeight",
    "markerUnits",
    "markerWidth",
    "maskContentUnits",
    "maskUnits",
    "pathLength",
    "patternContentUnits",
    "patternTransform",
    "patternUnits",
    "preserveAspectRatio",
    "refX",
    "refY",
    "spreadMethod",
    "startOffset",
    "systemLanguage",
    "textLength",
    "viewBox",
];

/// Normalises the case of names under `element`, and removes disallowed elements and external references.
pub(super) fn sanitize_element(element: &mut Element) {
    for (name, value) in std::mem::take(&mut element.attributes) {
        let name = find_name(MIXED_CASE_ATTRIBUTES, &name).map_or_else(|| name.to_ascii_lowercase(), str::to_owned);
        let is_allowed = match name.as_str() {
            "href" | "xlink:href" => is_internal_url(&value),
            "d" => true,
            _ => value.split("url(").skip(1).all(is_internal_url),
        };
        if is_allowed && element.get(&name).is_none() {
            element.attributes.push((name, value));
        }
    }
    for child in std::mem::take(&mut element.children) {
        match child {
            Node::Text(_) => element.children.push(child),
            Node::Element(child) if find_name(REMOVED_ELEMENTS, &child.name).is_some() => {}
            Node::Element(mut child) => {
                sanitize_element(&mut child);
                if let Some(name) = find_name(ALLOWED_ELEMENTS, &child.name) {
                    name.clone_into(&mut child.name);
                    element.children.push(Node::Element(child));
                } else {
                    element.children.append(&mut child.children);
                }
            }
        }
    }
}

fn find_name(names: &[&'static str], name: &str) -> Option<&'static str> {
    names.iter().copied().find(|other| other.eq_ignore_ascii_case(name))
}

fn is_internal_url(url: &str) -> bool {
    let url = url.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\''));
    url.starts_with('#') || url.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}
