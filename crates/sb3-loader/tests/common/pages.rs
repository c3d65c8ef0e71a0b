//! Writes pages in the forms that TurboWarp's packager has used.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Chunks,
    LetterLengthSegments,
    DecimalLengthSegments,
    SingleElement,
    StringLiteral,
    FetchedDataUrl,
    LegacyDataUrl,
}

impl Encoding {
    pub const ALL: [Self; 7] = [
        Self::Chunks,
        Self::LetterLengthSegments,
        Self::DecimalLengthSegments,
        Self::SingleElement,
        Self::StringLiteral,
        Self::FetchedDataUrl,
        Self::LegacyDataUrl,
    ];

    /// Returns the scripts that hold the project file `bytes`.
    pub fn encode(self, bytes: &[u8]) -> String {
        let encode_for_html = |bytes: &[u8]| encode_base85(bytes, b'*').replace('<', "(").replace('>', ")");
        let split_into_segments = |length: &str| -> String {
            let text = format!("{length},{}", encode_for_html(bytes));
            let segments = text.as_bytes().chunks(101).map(String::from_utf8_lossy);
            segments
                .map(|segment| format!(r#"<script type="p4-project">{segment}</script><script>f()</script>"#))
                .collect()
        };
        let (length, url) = (bytes.len(), format!("data:application/zip;base64,{}", BASE64_STANDARD.encode(bytes)));
        match self {
            Self::Chunks => String::from_iter(bytes.chunks(64).map(|chunk| {
                format!("<script data=\"{}\">decodeChunk({})</script>\n", encode_for_html(chunk), chunk.len())
            })),
            Self::LetterLengthSegments => {
                split_into_segments(&String::from_iter(length.to_string().bytes().map(|digit| char::from(digit + 49))))
            }
            Self::DecimalLengthSegments => split_into_segments(&length.to_string()),
            Self::SingleElement => {
                format!(r#"<script id="a" type="p4-encoded-project-data">{length},{}</script>"#, encode_for_html(bytes))
            }
            Self::StringLiteral => {
                format!(
                    r#"<script>base85decode("{length},{}");</script>"#,
                    encode_base85(bytes, b')').replace('\\', "~")
                )
            }
            Self::FetchedDataUrl => format!(r#"<script>getProjectData = () => fetch("{url}");</script>"#),
            Self::LegacyDataUrl => format!("<script>window.__PACKAGER__ = {{\n projectData: \"{url}\"}};</script>"),
        }
    }
}

fn encode_base85(bytes: &[u8], first_digit: u8) -> String {
    let words = bytes.chunks(4).map(|group| group.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
    let digits = words.flat_map(|word| (0..5).map(move |power| (word / 85u32.pow(power) % 85) as u8));
    digits.map(|digit| char::from(first_digit + digit)).collect()
}

/// Returns a page whose setup script has `statements`, and is followed by `scripts`.
pub fn create_page(statements: &str, scripts: &str) -> String {
    let setup = format!("<script>const scaffolding = new Scaffolding.Scaffolding();\n{statements}</script>");
    format!("<!DOCTYPE html>\n<!-- <script> -->\n<script>player('<script>')</script>\n{setup}\n{scripts}</html>")
}
