//! The fonts that a TurboWarp project embeds.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver};

use super::fonts::{Fonts, find_family, has_glyph};

/// The key of the first embedded font. [`Fonts`] uses the keys below it.
const FIRST_KEY: u64 = 1 << 32;

/// A font as a project describes it.
#[derive(Clone)]
pub struct FontSource {
    /// The name by which costumes and text select it.
    pub family: String,
    /// Reads the TrueType, OpenType, WOFF or WOFF2 file, or returns `None` if it is missing. Called when the font is
    /// first needed.
    pub bytes: Arc<dyn Fn() -> Option<Vec<u8>> + Send + Sync>,
}

struct EmbeddedFont {
    source: FontSource,
    /// `None` inside if the file is missing or invalid.
    data: OnceLock<Option<FontData>>,
    has_warned: AtomicBool,
}

impl EmbeddedFont {
    fn get_data(&self) -> Option<&FontData> {
        let decode = || {
            let bytes = (self.source.bytes)()?;
            let bytes = match bytes.first_chunk() {
                Some(b"wOFF") => wuff::decompress_woff1(&bytes).ok()?,
                Some(b"wOF2") => wuff::decompress_woff2(&bytes).ok()?,
                _ => bytes,
            };
            skrifa::FontRef::from_index(&bytes, 0).is_ok().then(|| FontData::new(bytes, 0))
        };
        self.data.get_or_init(decode).as_ref()
    }
}

/// The font resolver for one project: its embedded fonts, then [`Fonts`].
#[derive(Default)]
pub(crate) struct ProjectFonts(Vec<EmbeddedFont>);

impl ProjectFonts {
    pub(crate) fn add(&mut self, source: FontSource) {
        self.0.push(EmbeddedFont { source, data: OnceLock::new(), has_warned: false.into() });
    }

    /// Returns one warning for each font that has failed to load since the last call.
    pub(crate) fn take_warnings(&self) -> impl Iterator<Item = String> {
        let is_unreported = |font: &&EmbeddedFont| {
            matches!(font.data.get(), Some(None)) && !font.has_warned.swap(true, Ordering::Relaxed)
        };
        self.0.iter().filter(is_unreported).map(|font| {
            format!("font {:?}: its file is missing or cannot be decoded; its fallback replaces it", font.source.family)
        })
    }

    /// Like [`Fonts::find_missing_glyph`], but an embedded font may have the glyph too.
    pub(super) fn find_missing_glyph(&self, text: &str) -> Option<char> {
        Fonts::find_missing_glyphs(text).find(|&character| {
            !self.0.iter().filter_map(EmbeddedFont::get_data).any(|font| has_glyph((*font.data).as_ref(), 0, character))
        })
    }

    fn find_embedded(&self, family: &FontFamily) -> Option<FontKey> {
        let FontFamily::Named(name) = family else { return None };
        let is_match = |font: &EmbeddedFont| font.source.family.eq_ignore_ascii_case(name) && font.get_data().is_some();
        Some(FontKey(FIRST_KEY + self.0.iter().position(is_match)? as u64))
    }
}

impl FontResolver for ProjectFonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let find_face = |family| self.find_embedded(family).or_else(|| find_family(family, font));
        font.families().iter().find_map(find_face).or_else(|| Fonts.select_font(font))
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        // An embedded font's own fallback comes next in the list of families.
        let is_usable = |key: &FontKey| {
            !used.contains(key)
                && self.load(*key).is_some_and(|face| has_glyph((*face.data).as_ref(), face.index, character))
        };
        let listed = font.families().iter().filter_map(|family| find_family(family, font)).find(is_usable);
        listed.or_else(|| Fonts.select_fallback(character, font, used))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        match key.0.checked_sub(FIRST_KEY) {
            Some(index) => self.0.get(index as usize)?.get_data().cloned(),
            None => Fonts.load(key),
        }
    }
}
