//! Rewrites the colour properties of attributes and style sheets into the CSS 3 syntax that usvg reads.

use super::css_color::convert_to_hex;
use super::markup::{Element, Node};

const COLOR_PROPERTIES: [&str; 6] = ["fill", "stroke", "stop-color", "color", "flood-color", "lighting-color"];
/// The maximum number of `var()` references that one value may expand, which also ends cycles.
const MAX_SUBSTITUTIONS: usize = 16;
const MAX_VALUE_LENGTH: usize = 1024;

/// The custom properties in scope, innermost last. Those of a style sheet apply everywhere, whatever their selector.
type Variables = Vec<(String, String)>;

/// Rewrites every colour under `root`, and removes the invalid ones so that the cascade skips them.
pub(super) fn resolve_colors(root: &mut Element) {
    let mut variables = Variables::new();
    for sheet in root.find_descendants(|element| element.name == "style") {
        collect_variables(&get_sheet_text(sheet), &mut variables);
    }
    resolve_element(root, &mut variables);
}

fn resolve_element(element: &mut Element, variables: &mut Variables) {
    let outer_count = variables.len();
    if let Some(style) = element.get("style") {
        let style = remove_comments(style);
        collect_variables(&style, variables);
        element.set("style", resolve_declarations(&style, variables));
    }
    element.attributes.retain_mut(|(name, value)| {
        !COLOR_PROPERTIES.contains(&name.as_str())
            || resolve_value(name, value, variables).map(|resolved| *value = resolved).is_some()
    });
    if element.name == "style" {
        element.children = vec![Node::Text(resolve_declarations(&get_sheet_text(element), variables))];
    }
    // Scratch 2 sets this on `text`. Browsers do not pass it on to the `tspan` children, but usvg does.
    if element.child_elements().next().is_some() {
        element.remove("alignment-baseline");
    }
    element.child_elements_mut().for_each(|child| resolve_element(child, variables));
    variables.truncate(outer_count);
}

fn get_sheet_text(sheet: &Element) -> String {
    let texts = sheet.children.iter().map(|child| match child {
        Node::Text(text) => text.as_str(),
        Node::Element(_) => "",
    });
    remove_comments(&texts.collect::<String>())
}

fn remove_comments(css: &str) -> String {
    let mut parts = css.split("/*");
    let first = parts.next();
    first.into_iter().chain(parts.filter_map(|part| Some(part.split_once("*/")?.1))).collect()
}

/// Splits a style sheet or a `style` attribute into parts, each with its name and value if it is a declaration.
fn split_declarations(css: &str) -> impl Iterator<Item = (&str, Option<(&str, &str)>)> {
    css.split_inclusive([';', '{', '}']).map(|part| {
        let declaration = part.trim_end_matches([';', '}']).split_once(':').filter(|_| !part.ends_with('{'));
        (part, declaration.map(|(name, value)| (name.trim(), value.trim())))
    })
}

fn collect_variables(css: &str, variables: &mut Variables) {
    let declarations = split_declarations(css).filter_map(|(_, declaration)| declaration);
    let custom = declarations.filter(|(name, _)| name.starts_with("--"));
    variables.extend(custom.map(|(name, value)| (name.to_owned(), value.to_owned())));
}

fn resolve_declarations(css: &str, variables: &Variables) -> String {
    let mut output = String::with_capacity(css.len());
    for (part, declaration) in split_declarations(css) {
        let Some((name, value)) = declaration else {
            output.push_str(part);
            continue;
        };
        if let Some(name) = COLOR_PROPERTIES.iter().find(|property| property.eq_ignore_ascii_case(name)) {
            let (value, priority) = value.split_at(value.find('!').unwrap_or(value.len()));
            if let Some(value) = resolve_value(name, value, variables) {
                output.extend([name, ":", &value, priority, ";"]);
            }
        } else if !name.starts_with("--") {
            // usvg stops reading a rule at a custom property, so those are left out.
            output.push_str(part);
            continue;
        }
        output.extend(part.ends_with('}').then_some('}'));
    }
    output
}

/// Returns `value`, of the colour property `name`, in usvg's syntax, or `None` if it is invalid.
fn resolve_value(name: &str, value: &str, variables: &Variables) -> Option<String> {
    let value = value.trim();
    if value.contains("var(") {
        // A value that is invalid after substitution still takes part in the cascade, as `unset`.
        let substituted = substitute_variables(value, variables);
        let resolved = substituted.and_then(|value| resolve_value(name, &value, variables));
        return resolved.or_else(|| resolve_value(name, "unset", variables));
    }
    let is_paint = matches!(name, "fill" | "stroke");
    if is_paint && let Some(reference) = value.strip_prefix("url(") {
        let (url, fallback) = reference.split_once(')')?;
        let fallback = match fallback {
            "" => String::new(),
            _ if fallback.contains("url(") => return None,
            _ => resolve_value(name, fallback, variables)?,
        };
        return Some(format!("url({url}) {fallback}"));
    }
    Some(match (name, value.to_ascii_lowercase().as_str()) {
        (_, "inherit") | ("fill" | "stroke" | "color", "unset") | ("color", "currentcolor") => "inherit".into(),
        ("stroke", "initial") | ("fill" | "stroke", "none") => "none".into(),
        ("lighting-color", "initial" | "unset") => "white".into(),
        (_, "initial" | "unset") => "black".into(),
        (_, "currentcolor") => "currentColor".into(),
        (_, "context-fill" | "context-stroke") if is_paint => value.into(),
        // An ICC colour may follow the sRGB one, and is ignored.
        (_, color) => convert_to_hex(color.split("icc-color(").next()?.trim_end())?,
    })
}

/// Replaces each `var(name, fallback)` in `value`. Returns `None` if a name is undefined and has no fallback.
fn substitute_variables(value: &str, variables: &Variables) -> Option<String> {
    let mut value = value.to_owned();
    for _ in 0..MAX_SUBSTITUTIONS {
        let Some((before, rest)) = value.split_once("var(") else {
            return Some(value);
        };
        let mut depth = 1;
        let (arguments, after) = rest.split_once(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth == 0
        })?;
        let (name, fallback) = arguments.split_once(',').map_or((arguments, None), |(name, rest)| (name, Some(rest)));
        let definition = variables.iter().rfind(|(other, _)| other == name.trim());
        let replacement = definition.map(|(_, value)| value.as_str()).or(fallback)?;
        value = Some([before, replacement, after].concat()).filter(|value| value.len() <= MAX_VALUE_LENGTH)?;
    }
    None
}
