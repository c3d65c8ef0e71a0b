//! Utilities' `(path) of (JSON)`.

use crate::json::{self, Document, Json};
use crate::uri::decode_uri_component;
use crate::utf16;

/// Returns the value in `json` at `path`, such as `fruit/0/name`, or an empty string if there is none.
///
/// Path segments are percent-decoded. Arrays and objects are returned as JSON. If `json` is invalid or nests more than
/// 4,096 deep, returns an error message, whose wording in TurboWarp depends on the browser.
pub fn json_path(path: &[u16], json: &[u16]) -> Vec<u16> {
    let Some(segments) = parse_path(path) else { return Vec::new() };
    let document = match Document::parse(json) {
        Ok(document) => document,
        Err(offset) if offset == json.len() => return utf16::encode("Unexpected end of JSON input"),
        Err(offset) => return utf16::encode(&format!("Unexpected token in JSON at position {}", offset + 1)),
    };
    match segments.iter().try_fold(document.root(), |value, key| value.get_property(key)) {
        None => Vec::new(),
        Some(Json::Array(text) | Json::Object(text)) => json::finish(text).into_owned(),
        Some(primitive) => primitive.to_utf16().unwrap_or_default().into_owned(),
    }
}

/// Splits `path` into decoded segments. A leading and a trailing slash are optional.
fn parse_path(path: &[u16]) -> Option<Vec<Vec<u16>>> {
    let mut segments: Vec<_> = path.split(|unit| *unit == u16::from(b'/')).collect();
    if segments[0].is_empty() {
        segments.remove(0);
    }
    segments.pop_if(|segment| segment.is_empty());
    segments.into_iter().map(decode_uri_component).collect()
}
