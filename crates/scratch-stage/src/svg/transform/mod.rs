//! Flattens transforms as Scratch does, so that a stretched path has a stroke of uniform width.
//!
//! Containers lose their transform, fill and stroke to the leaves. A path with a non-zero stroke width then has its
//! data, stroke width and gradients moved into the root's coordinates. Its dashes, patterns, clip path, mask and
//! filter do not move with it, nor do a container's mask and filter.

mod affine;
mod gradient;
mod path;

use rustc_hash::FxHashMap;

use super::markup::{Element, Node};
use affine::Affine;
use gradient::{TransformedPaint, transform_gradient};

const CONTAINERS: [&str; 8] = ["g", "a", "defs", "marker", "pattern", "svg", "switch", "symbol"];
const LEAVES: [&str; 10] = ["path", "circle", "ellipse", "image", "line", "polygon", "polyline", "rect", "text", "use"];
const PUSHED_ATTRIBUTES: [&str; 3] = ["fill", "stroke", "stroke-width"];

/// Flattens the transforms under `root`. If `moves_clip_paths`, a container's clip path follows its content.
pub(super) fn flatten_transforms(root: &mut Element, moves_clip_paths: bool) {
    let is_definition = |element: &Element| match element.name.as_str() {
        "clipPath" => moves_clip_paths,
        name => matches!(name, "linearGradient" | "radialGradient"),
    };
    // Reversed, so that the first element with an id wins.
    let definitions = root.find_descendants(is_definition).into_iter().rev();
    let definitions = definitions.filter_map(|element| Some((element.get("id")?.to_owned(), element.clone())));
    let mut flattener = Flattener { definitions: definitions.collect(), ..Flattener::default() };
    flattener.flatten_element(root, Affine::IDENTITY, [None, None, Some("1")]);
    root.children.push(Node::Element(Element {
        name: "defs".into(),
        attributes: Vec::new(),
        children: flattener.copies,
    }));
}

#[derive(Default)]
struct Flattener {
    /// Gradients and clip paths, by id.
    definitions: FxHashMap<String, Element>,
    /// The transformed definitions.
    copies: Vec<Node>,
    /// The reference to each copy, by original id and matrix. Scratch reuses a gradient's copy even for a path with
    /// another bounding box.
    references: FxHashMap<(String, [u64; 6]), String>,
}

impl Flattener {
    /// `inherited` holds the ancestors' values of [`PUSHED_ATTRIBUTES`].
    fn flatten_element(&mut self, element: &mut Element, parent_matrix: Affine, inherited: [Option<&str>; 3]) {
        let is_container = CONTAINERS.contains(&element.name.as_str());
        if !is_container && !LEAVES.contains(&element.name.as_str()) {
            return;
        }
        let matrix =
            element.remove("transform").map_or(parent_matrix, |text| parent_matrix.multiply(Affine::parse(&text)));
        if is_container {
            self.transform_reference(element, "clip-path", matrix);
            let own = PUSHED_ATTRIBUTES.map(|name| element.remove(name));
            let inherited = std::array::from_fn(|index| own[index].as_deref().or(inherited[index]));
            element.child_elements_mut().for_each(|child| self.flatten_element(child, matrix, inherited));
            return;
        }
        for (name, value) in PUSHED_ATTRIBUTES.into_iter().zip(inherited) {
            if let (None, Some(value)) = (element.get(name), value) {
                element.set(name, value);
            }
        }
        if matrix == Affine::IDENTITY {
            return;
        }
        let stroke_width = element.get("stroke-width").and_then(|text| text.trim().parse::<f64>().ok());
        if let ("path", Some(data), Some(width)) = (element.name.as_str(), element.get("d"), stroke_width)
            && width.abs() > 0.0
        {
            let data = path::transform_path(data, matrix);
            self.transform_reference(element, "fill", matrix);
            self.transform_reference(element, "stroke", matrix);
            element.set("d", data);
            element.set("stroke-width", width * matrix.mean_scale());
        } else {
            element.set("transform", matrix);
        }
    }

    /// If `attribute` of `element` refers to a definition, points it to a copy that is transformed by `matrix`.
    fn transform_reference(&mut self, element: &mut Element, attribute: &str, matrix: Affine) -> Option<()> {
        let (_, url) = element.get(attribute)?.split_once('(')?;
        let id = url.trim_start_matches(['"', '\'', '#']).split(['"', '\'', ')']).next()?;
        let definition = self.definitions.get(id).filter(|_| matrix != Affine::IDENTITY)?;
        let key = (id.to_owned(), matrix.0.map(|coefficient| (coefficient + 0.0).to_bits()));
        if !self.references.contains_key(&key) {
            let mut copy = match (attribute, definition.name.as_str()) {
                ("clip-path", "clipPath") => {
                    let mut copy = definition.clone();
                    copy.set("transform", matrix.multiply(Affine::parse(definition.get("transform").unwrap_or(""))));
                    copy
                }
                ("clip-path", _) | (_, "clipPath") => return None,
                _ => match transform_gradient(definition, element.get("d")?, matrix)? {
                    TransformedPaint::Gradient(copy) => copy,
                    TransformedPaint::Color(color) => {
                        element.set(attribute, color);
                        return Some(());
                    }
                },
            };
            let copy_id = format!("flattened-definition-{}", self.copies.len());
            self.references.insert(key.clone(), format!("url(#{copy_id})"));
            copy.set("id", copy_id);
            self.copies.push(Node::Element(copy));
        }
        element.set(attribute, &self.references[&key]);
        Some(())
    }
}
