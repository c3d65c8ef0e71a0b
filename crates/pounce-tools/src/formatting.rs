//! Formats text for JSON, XML and messages.

use pounce_session::console::escape_controls;

/// Escapes DEL and the C1 controls, which JSON allows in a string but a terminal may interpret.
fn escape_c1_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7F}'..='\u{9F}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Returns `value` as indented JSON that ends in a line break.
pub fn format_json(value: &serde_json::Value) -> String {
    escape_c1_controls(&format!("{value:#}\n"))
}

/// Returns `value` as one line of JSON Lines.
pub fn format_json_line(value: &serde_json::Value) -> String {
    escape_c1_controls(&format!("{value}\n"))
}

/// Escapes `text` for an XML element or attribute, and replaces the characters that XML forbids.
pub fn escape_xml(text: &str) -> String {
    quick_xml::escape::escape(escape_controls(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")).into_owned()
}

/// Returns `count` and `noun`, such as `1 sprite` or `2 sprites`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
