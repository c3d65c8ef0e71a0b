//! Reads the settings in a page's setup script, by matching its tokens.

use crate::json;
use crate::settings::{PageFeature, StoredSettings};

/// Returns the settings that `script` assigns. Comments and white space do not matter, and the last assignment wins.
pub(super) fn read_settings(script: &str) -> StoredSettings {
    let mut settings = StoredSettings::default();
    let mut is_compiler_enabled = None;
    // The last function whose call started in the current statement.
    let mut callee = "";
    let mut window = [""; 8];
    for token in tokenize(script) {
        window.rotate_left(1);
        window[7] = token;
        let [guard @ .., name, operator, value, next] = window;
        match operator {
            "(" => callee = name,
            ";" => callee = "",
            _ => {}
        }
        if guard == ["if", "(", "false", ")"] {
            continue;
        }
        // A value is a literal only if no operator follows it.
        let value = if matches!(next, ")" | ";" | "," | "}" | ".replace") { value } else { "" };
        let features = &mut settings.ignored_features;
        let mut add_feature = |feature, is_enabled| {
            if is_enabled && !features.contains(&feature) {
                features.push(feature);
            }
            true
        };
        let is_literal = match (callee, name.trim_matches('"'), operator) {
            (_, "scaffolding.width", "=") => assign(&mut settings.width, parse_number(value)),
            (_, "scaffolding.height", "=") => assign(&mut settings.height, parse_number(value)),
            (_, "vm.setFramerate", "(") => assign(&mut settings.fps, parse_number(value)),
            (_, "vm.setTurboMode", "(") => assign(&mut settings.turbo, value.parse().ok()),
            (_, "vm.setInterpolation", "(") => assign(&mut settings.interpolation, value.parse().ok()),
            (_, "vm.renderer.setUseHighQualityRender", "(") => {
                assign(&mut settings.high_quality_pen, value.parse().ok())
            }
            (_, "scaffolding.setUsername", "(") | ("", "username", ":") => {
                assign(&mut settings.username, parse_username(value))
            }
            ("vm.setRuntimeOptions", "maxClones", ":") => assign(&mut settings.max_clones, parse_number(value)),
            ("vm.setRuntimeOptions", "fencing", ":") => assign(&mut settings.fencing, value.parse().ok()),
            ("vm.setRuntimeOptions", "miscLimits", ":") => assign(&mut settings.misc_limits, value.parse().ok()),
            ("vm.setCompilerOptions", "warpTimer", ":") => assign(&mut settings.warp_timer, value.parse().ok()),
            ("vm.setCompilerOptions", "enabled", ":") => assign(&mut is_compiler_enabled, value.parse().ok()),
            (_, "scaffolding.resizeMode" | "scaffolding.resizeToFill", "=") => {
                add_feature(PageFeature::DynamicResize, value == "true" || value.contains("dynamic-resize"))
            }
            ("ScaffoldingAddons.run", "gamepad", ":") => add_feature(PageFeature::Gamepad, value == "true"),
            ("ScaffoldingAddons.run", "pointerlock", ":") => add_feature(PageFeature::PointerLock, value == "true"),
            ("ScaffoldingAddons.run", "specialCloudBehaviors" | "unsafeCloudBehaviors", ":") => {
                add_feature(PageFeature::CloudBehaviors, value == "true")
            }
            _ => true,
        };
        add_feature(PageFeature::EditedSettings, !is_literal);
    }
    // TurboWarp's interpreter always has the warp timer.
    if is_compiler_enabled == Some(false) {
        settings.warp_timer = Some(true);
    }
    settings
}

/// Stores `value` in `setting`, and returns whether there is one.
fn assign<T>(setting: &mut Option<T>, value: Option<T>) -> bool {
    *setting = value;
    setting.is_some()
}

fn parse_number(token: &str) -> Option<f64> {
    token.parse().ok().filter(|number: &f64| !number.is_nan())
}

/// Parses the string literal `token`. The page replaces each `#` with a random digit, which here is always 0.
fn parse_username(token: &str) -> Option<String> {
    let escaped = token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    let array = format!("[\"{escaped}\"]");
    json::parse(array.as_bytes(), |array| Ok(array.get_element(0).to_string_lossy().replace('#', "0"))).ok()
}

/// Splits `source` into string literals, words and punctuation. A word is a number, or names that are joined by dots.
fn tokenize(mut source: &str) -> impl Iterator<Item = &str> {
    let is_word_part = |character: char| character.is_alphanumeric() || matches!(character, '.' | '_' | '$');
    std::iter::from_fn(move || {
        loop {
            source = source.trim_start();
            let length = match source.chars().next()? {
                '/' if let Some(comment) = source.strip_prefix("//") => {
                    source = comment.split_once(['\n', '\r'])?.1;
                    continue;
                }
                '/' if let Some(comment) = source.strip_prefix("/*") => {
                    source = comment.split_once("*/")?.1;
                    continue;
                }
                '"' | '\'' | '`' => measure_string(source.as_bytes()),
                first if is_word_part(first) => source.find(|next| !is_word_part(next)).unwrap_or(source.len()),
                first => first.len_utf8(),
            };
            let token;
            (token, source) = source.split_at(length);
            return Some(token);
        }
    })
}

/// Returns the length of the string literal that starts `source`. An unterminated one ends with its line.
fn measure_string(source: &[u8]) -> usize {
    let (quote, mut offset) = (source[0], 1);
    while let Some(&byte) = source.get(offset) {
        if byte == quote || (matches!(byte, b'\n' | b'\r') && quote != b'`') {
            return offset + 1;
        }
        offset += if byte == b'\\' { 2 } else { 1 };
    }
    source.len()
}
