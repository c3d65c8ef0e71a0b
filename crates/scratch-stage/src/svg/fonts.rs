//! Scratch's fonts, with the system's as fallbacks.

use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver, fontdb};
use rustc_hash::FxHashMap;
use skrifa::MetadataProvider;

/// The font resolver for usvg: the fonts of Scratch's paint editor, then the system's, which are listed only when
/// some text needs one.
#[derive(Clone, Copy, Debug)]
pub struct Fonts;

static BUNDLED: [(&str, &[u8]); 6] = [
    ("Sans Serif", include_bytes!("../../fonts/NotoSans-Medium.ttf")),
    ("Serif", include_bytes!("../../fonts/SourceSerifPro-Regular.otf")),
    ("Handwriting", include_bytes!("../../fonts/handlee-regular.ttf")),
    ("Marker", include_bytes!("../../fonts/Knewave.ttf")),
    ("Curly", include_bytes!("../../fonts/Griffy-Regular.ttf")),
    ("Pixel", include_bytes!("../../fonts/Grand9K-Pixel.ttf")),
];
const BUNDLED_SANS: FontKey = FontKey(0);
const BUNDLED_SERIF: FontKey = FontKey(1);

/// The fonts that browsers use for the generic families. Those in one list are metric-compatible.
const SANS: &[&str] = &["Helvetica", "Arial", "Liberation Sans", "Arimo"];
const SERIF: &[&str] = &["Times New Roman", "Times", "Liberation Serif", "Tinos"];
const MONOSPACE: &[&str] = &["Courier New", "Courier", "Liberation Mono", "Cousine"];

static SYSTEM: LazyLock<SystemFonts> = LazyLock::new(SystemFonts::list);

/// A font face, for text that resvg does not draw.
pub struct Face {
    /// Unique among faces.
    pub id: u64,
    /// The contents of the font file.
    pub file: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// The face's index in that file.
    pub index: u32,
}

impl Fonts {
    /// Returns the face that a browser would use for Helvetica.
    pub fn sans(is_bold: bool) -> Option<Face> {
        let weight = if is_bold { fontdb::Weight::BOLD } else { fontdb::Weight::NORMAL };
        Self::load_face(SYSTEM.query(SANS, fontdb::Query { weight, ..Default::default() }).unwrap_or(BUNDLED_SANS))
    }

    /// Returns a face that has a glyph for `character`.
    pub fn covering(character: char) -> Option<Face> {
        Self::load_face(find_fallback(character)?)
    }

    /// Returns the first visible character of `text` that no bundled or installed font has.
    pub fn find_missing_glyph(text: &str) -> Option<char> {
        Self::find_missing_glyphs(text).next()
    }

    pub(super) fn find_missing_glyphs(text: &str) -> impl Iterator<Item = char> {
        let is_visible = |character: &char| {
            let is_ignorable = matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}');
            !(is_ignorable || character.is_control() || character.is_whitespace())
        };
        // The bundled font is tried first, so that Latin text never lists the system's fonts.
        let is_missing =
            |&character: &char| !has_glyph(BUNDLED[0].1, 0, character) && find_fallback(character).is_none();
        text.chars().filter(|character| !character.is_ascii()).filter(is_visible).filter(is_missing)
    }

    /// Returns the warning for a `character` from [`Self::find_missing_glyph`].
    pub fn describe_missing_glyph(character: char) -> String {
        format!(
            "no installed font has {character:?} (U+{:04X}), so the text is drawn incompletely",
            u32::from(character)
        )
    }

    fn load_face(key: FontKey) -> Option<Face> {
        Fonts.load(key).map(|font| Face { id: key.0, file: font.data, index: font.index })
    }
}

/// Returns the bundled or installed face of `family` that best matches the style of `font`.
pub(super) fn find_family(family: &FontFamily, font: &Font) -> Option<FontKey> {
    let sans = || SYSTEM.find(SANS, font).or(Some(BUNDLED_SANS));
    let serif = || SYSTEM.find(SERIF, font).or(Some(BUNDLED_SERIF));
    match family {
        // Browsers parse this as the generic family, and ignore Scratch's font of that name.
        FontFamily::Named(name) if name == "Serif" => serif(),
        FontFamily::Named(name) => find_bundled(name).or_else(|| {
            let equivalents = [SANS, SERIF, MONOSPACE].into_iter().find(|row| row.contains(&name.as_str()));
            SYSTEM
                .find(&[name], font)
                .or_else(|| if equivalents? == SANS { sans() } else { SYSTEM.find(equivalents?, font) })
        }),
        FontFamily::SansSerif => sans(),
        FontFamily::Monospace => SYSTEM.find(MONOSPACE, font),
        FontFamily::Serif | FontFamily::Cursive | FontFamily::Fantasy => serif(),
    }
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        font.families().iter().chain([&FontFamily::Serif]).find_map(|family| find_family(family, font))
    }

    fn select_fallback(&self, character: char, _: &Font, used: &[FontKey]) -> Option<FontKey> {
        find_fallback(character).filter(|key| !used.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        match BUNDLED.get(key.0 as usize) {
            Some(&(_, bytes)) => Some(FontData::new(bytes, 0)),
            None => SYSTEM.load(key.0 as usize - BUNDLED.len()),
        }
    }
}

fn find_bundled(name: &str) -> Option<FontKey> {
    // The font called Scratch has no licence that allows shipping it.
    let name = if name == "Scratch" { "Marker" } else { name };
    let index = BUNDLED.iter().position(|&(family, _)| family.eq_ignore_ascii_case(name))?;
    Some(FontKey(index as u64))
}

fn find_fallback(character: char) -> Option<FontKey> {
    SYSTEM.find_covering(character).or_else(|| has_glyph(BUNDLED[0].1, 0, character).then_some(BUNDLED_SANS))
}

pub(super) fn has_glyph(font: &[u8], index: u32, character: char) -> bool {
    skrifa::FontRef::from_index(font, index).is_ok_and(|f| f.charmap().map(character).is_some())
}

struct SystemFonts {
    database: fontdb::Database,
    /// Regular faces first, in an order that does not depend on the file system.
    faces: Vec<(fontdb::ID, OnceLock<Option<FontData>>)>,
    fallbacks: Mutex<FxHashMap<char, Option<FontKey>>>,
}

impl SystemFonts {
    fn list() -> SystemFonts {
        let mut database = fontdb::Database::new();
        database.load_system_fonts();
        let mut faces: Vec<_> = database.faces().collect();
        faces.sort_by_key(|face| {
            let is_styled = face.style != fontdb::Style::Normal || face.monospaced;
            (is_styled, face.weight.0.abs_diff(400), &face.post_script_name)
        });
        SystemFonts {
            faces: faces.iter().map(|f| (f.id, OnceLock::new())).collect(),
            database,
            fallbacks: Mutex::default(),
        }
    }

    fn find_key(&self, predicate: impl Fn(fontdb::ID) -> bool) -> Option<FontKey> {
        let index = self.faces.iter().position(|&(id, _)| predicate(id))?;
        Some(FontKey((BUNDLED.len() + index) as u64))
    }

    fn find(&self, names: &[&str], font: &Font) -> Option<FontKey> {
        let (weight, stretch, style) = (fontdb::Weight(font.weight()), font.stretch().into(), font.style().into());
        self.query(names, fontdb::Query { families: &[], weight, stretch, style })
    }

    fn query(&self, names: &[&str], style: fontdb::Query) -> Option<FontKey> {
        let families: Vec<_> = names.iter().map(|n| fontdb::Family::Name(n)).collect();
        let found = self.database.query(&fontdb::Query { families: &families, ..style })?;
        self.find_key(|id| id == found)
    }

    fn find_covering(&self, character: char) -> Option<FontKey> {
        let covers = |id| {
            let check = |bytes: &[u8], index| has_glyph(bytes, index, character);
            self.database.with_face_data(id, check) == Some(true)
        };
        let mut fallbacks = self.fallbacks.lock().ok()?;
        *fallbacks.entry(character).or_insert_with(|| self.find_key(covers))
    }

    fn load(&self, index: usize) -> Option<FontData> {
        let (id, data) = self.faces.get(index)?;
        let copy = |bytes: &[u8], index| FontData::new(bytes.to_vec(), index);
        data.get_or_init(|| self.database.with_face_data(*id, copy)).clone()
    }
}
