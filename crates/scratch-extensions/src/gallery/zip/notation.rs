//! The ways in which the extension writes bytes as a string.

use std::fmt::Write;

use scratch_blocks::results::StringValue;
use scratch_runtime::StringContext;

use crate::javascript;

scratch_blocks::menu! {
    /// A way to write bytes as a string. Each block accepts only some.
    pub(super) enum Notation (ignores_case: false) {
        Text = "text", String = "string", Url = "URL", DataUrl = "data: URL", Base64 = "base64", Hex = "hex",
        Binary = "binary",
    }
}

impl Notation {
    /// Parses `digits` if this is `hex`, in upper case only, or `binary`.
    pub(super) fn parse_digits(self, digits: &str) -> Option<Vec<u8>> {
        let (radix, width) = if self == Self::Hex { (16, 2) } else { (2, 8) };
        let append = |byte: u8, digit: &u8| {
            let digit = char::from(*digit).to_digit(radix).filter(|_| !digit.is_ascii_lowercase())?;
            Some(byte * radix as u8 + digit as u8)
        };
        digits.len().is_multiple_of(width).then_some(())?;
        digits.as_bytes().chunks(width).map(|digits| digits.iter().try_fold(0, append)).collect()
    }

    /// Allocates `bytes`, which are of `media_type`, in this notation. Returns an empty string for a textual one.
    pub(super) fn alloc_encoded(self, context: &mut StringContext, bytes: &[u8], media_type: &str) -> StringValue {
        let mut alloc_digits = |width: usize, write: fn(&mut String, u8) -> std::fmt::Result| {
            javascript::alloc_bounded(context, bytes.len().saturating_mul(width), || {
                let mut digits = String::with_capacity(bytes.len() * width);
                bytes.iter().try_for_each(|&byte| write(&mut digits, byte)).map(|()| digits).unwrap_or_default()
            })
        };
        match self {
            Self::Hex => alloc_digits(2, |digits, byte| write!(digits, "{byte:02x}")),
            Self::Binary => alloc_digits(8, |digits, byte| write!(digits, "{byte:08b}")),
            Self::Base64 => javascript::alloc_base64(context, "", bytes),
            Self::DataUrl => javascript::alloc_base64(context, &format!("data:{media_type};base64,"), bytes),
            Self::Text | Self::String | Self::Url => StringValue::EMPTY,
        }
    }
}

/// Decodes `string` as JSZip does, which skips foreign characters and requires padding.
pub(super) fn decode_padded_base64(string: &str) -> Option<Vec<u8>> {
    let digits: String =
        string.chars().filter(|&digit| digit.is_ascii_alphanumeric() || "+/=".contains(digit)).collect();
    javascript::decode_base64(&digits).filter(|_| digits.len().is_multiple_of(4) && !string.starts_with("data:"))
}

/// Returns the media type for the extension of the file called `name`.
pub(super) fn guess_media_type(name: &str) -> &'static str {
    // The extension takes the first match in mime-db, which for these differs from `mime_guess`.
    match name.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
        "aac" => "audio/x-aac",
        "flac" => "audio/x-flac",
        "ico" => "image/vnd.microsoft.icon",
        "js" => "application/javascript",
        "m4a" => "audio/mp4",
        "mp3" => "audio/mp3",
        "otf" => "font/otf",
        "woff" => "font/woff",
        "xml" => "application/xml",
        extension => mime_guess::from_ext(extension).first_raw().unwrap_or("application/octet-stream"),
    }
}
