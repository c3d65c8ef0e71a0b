//! Parses the CSS colours that Chromium accepts.

use color::{AlphaColor, ColorSpaceTag, DynamicColor, HueDirection, Srgb};

/// Chromium's light-scheme values, for the system colours that are black or white.
const BLACK_SYSTEM_COLORS: &[&str] = &[
    "activeborder",
    "buttonborder",
    "buttontext",
    "canvastext",
    "captiontext",
    "fieldtext",
    "inactiveborder",
    "infotext",
    "marktext",
    "menutext",
    "threeddarkshadow",
    "threedhighlight",
    "threedlightshadow",
    "threedshadow",
    "windowframe",
    "windowtext",
];
const WHITE_SYSTEM_COLORS: &[&str] = &[
    "activecaption",
    "appworkspace",
    "background",
    "canvas",
    "field",
    "inactivecaption",
    "infobackground",
    "menu",
    "scrollbar",
    "window",
];
/// The maximum nesting of colour functions.
const MAX_DEPTH: usize = 8;

/// Converts the lower-case CSS colour `text` to `#rrggbbaa`, clipped to sRGB. Returns `None` if it is invalid.
pub(crate) fn convert_to_hex(text: &str) -> Option<String> {
    let rgba = parse_color(text, 0)?.to_alpha_color::<Srgb>().to_rgba8();
    Some(format!("#{:08x}", u32::from_be_bytes(rgba.to_u8_array())))
}

fn parse_color(text: &str, depth: usize) -> Option<DynamicColor> {
    let parse_call = |name| split_arguments(text.strip_prefix(name)?.strip_suffix(')').filter(|_| depth < MAX_DEPTH)?);
    if let Some(arguments) = parse_call("light-dark(") {
        parse_color(arguments.first()?, depth + 1)
    } else if let Some(arguments) = parse_call("color-mix(") {
        mix_colors(&arguments, depth + 1)
    } else if BLACK_SYSTEM_COLORS.contains(&text) {
        Some(AlphaColor::<Srgb>::BLACK.into())
    } else if WHITE_SYSTEM_COLORS.contains(&text) {
        Some(AlphaColor::<Srgb>::WHITE.into())
    } else {
        color::parse_color(text).ok()
    }
}

/// Splits `text` at the commas outside parentheses. Returns `None` if it closes one that it did not open.
fn split_arguments(text: &str) -> Option<Vec<&str>> {
    let mut depth = Some(0usize);
    let arguments = text.split(|character| {
        depth =
            depth.and_then(|depth| depth.checked_add_signed((character == '(') as isize - (character == ')') as isize));
        character == ',' && depth == Some(0)
    });
    let arguments = arguments.map(str::trim).collect();
    depth.and(Some(arguments))
}

/// Evaluates the `arguments` of `color-mix()`.
fn mix_colors(arguments: &[&str], depth: usize) -> Option<DynamicColor> {
    let &[method, first, second] = arguments else {
        return None;
    };
    let mut words = method.strip_prefix("in ")?.split_whitespace();
    let space: ColorSpaceTag = words.next()?.parse().ok()?;
    let direction = match words.next() {
        Some("longer") => HueDirection::Longer,
        Some("increasing") => HueDirection::Increasing,
        Some("decreasing") => HueDirection::Decreasing,
        _ => HueDirection::Shorter,
    };
    let parse_operand = |text: &str| match text.strip_suffix('%') {
        Some(text) => {
            let (color, percentage) = text.rsplit_once(' ')?;
            Some((parse_color(color, depth)?, Some(percentage.parse::<f32>().ok()? / 100.0)))
        }
        None => Some((parse_color(text, depth)?, None)),
    };
    let ((first, first_weight), (second, second_weight)) = (parse_operand(first)?, parse_operand(second)?);
    let first_weight = first_weight.unwrap_or(1.0 - second_weight.unwrap_or(0.5));
    let total = first_weight + second_weight.unwrap_or(1.0 - first_weight);
    let mix = || first.interpolate(second, space, direction).eval(1.0 - first_weight / total);
    (total > 0.0).then(|| mix().multiply_alpha(total.min(1.0)))
}
