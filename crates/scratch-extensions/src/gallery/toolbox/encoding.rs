//! Encodes and decodes strings as Base64 or binary digits.

use scratch_blocks::results::StringValue;
use scratch_runtime::StringContext;
use scratch_strings::utf16;
use scratch_value::{Value, math};

use crate::javascript;

scratch_blocks::menu! {
    /// How a string is written in ASCII.
    pub(super) enum Encoding (ignores_case: false) { Base64 = "base64", Binary = "binary" }
}

impl Encoding {
    /// Encodes `string`. Base64 takes only Latin-1, and otherwise gives the empty string.
    pub(super) fn encode(self, context: &mut StringContext, string: Value) -> StringValue {
        let units = context.heap().to_utf16(string);
        if self == Self::Base64 {
            let bytes: Result<Vec<u8>, _> = units.into_iter().map(u8::try_from).collect();
            return javascript::alloc_base64(context, "", &bytes.unwrap_or_default());
        }
        let mut output = Vec::new();
        for unit in units {
            utf16::push_ascii(&mut output, &format!("{unit:b} "));
            if output.len() - 1 > context.max_string_length() {
                return context.exceed_string_length();
            }
        }
        output.pop();
        context.alloc_utf16(&output)
    }

    /// Decodes `string`. Invalid Base64 gives the empty string.
    pub(super) fn decode(self, string: &str) -> Vec<u16> {
        if self == Self::Base64 || string.is_empty() {
            return javascript::decode_base64(string).unwrap_or_default().into_iter().map(u16::from).collect();
        }
        string.split(' ').map(|digits| math::to_int32(javascript::parse_int(digits, 2)) as u16).collect()
    }
}
