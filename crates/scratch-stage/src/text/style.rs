//! The description of some text.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// The position of each line within the text's width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is named after its CSS value")]
pub enum Alignment {
    Left,
    #[default]
    Center,
    Right,
}

/// Everything that the image of some text depends on, except its sprite's scale.
#[derive(Clone, Debug, Default)]
pub struct Text {
    /// The characters. Only the first [`Text::MAX_LENGTH`] are laid out.
    pub string: Arc<str>,
    /// A CSS list of font families.
    pub font_family: Arc<str>,
    /// A CSS colour. An invalid one is black.
    pub color: Arc<str>,
    /// A CSS colour. An invalid one is black.
    pub outline_color: Arc<str>,
    /// In costume units. There is an outline only if it is positive.
    pub outline_width: f64,
    /// The width at which lines wrap, in stage units at any scale.
    pub width: f64,
    /// The alignment.
    pub alignment: Alignment,
    /// Multiplies the font size but not the line height.
    pub font_scale: f64,
    /// If present, a rainbow that is shifted by this many turns replaces `color`.
    pub rainbow_phase: Option<f64>,
    /// Added to the rotation centre, in costume units.
    pub center_offset: [f64; 2],
}

impl Text {
    /// The maximum number of characters that are laid out. They are more lines than a browser's canvas has room for.
    pub const MAX_LENGTH: usize = 50_000;
}

/// Text, with the absolute scale of its sprite in percent.
#[derive(Clone, Default)]
pub(crate) struct ScaledText {
    pub(crate) text: Text,
    pub(crate) scale: [f64; 2],
}

impl ScaledText {
    /// Returns an estimate of the memory that it occupies with its layout.
    pub(crate) fn byte_count(&self) -> usize {
        self.get_key().0.iter().map(|string| 2 * string.len()).sum()
    }

    fn get_key(&self) -> ([&str; 4], [u64; 7], Option<u64>, Alignment) {
        let (text, [x_offset, y_offset], [x_scale, y_scale]) = (&self.text, self.text.center_offset, self.scale);
        (
            [&text.string, &text.font_family, &text.color, &text.outline_color],
            [text.outline_width, text.width, text.font_scale, x_offset, y_offset, x_scale, y_scale].map(f64::to_bits),
            text.rainbow_phase.map(f64::to_bits),
            text.alignment,
        )
    }
}

impl PartialEq for ScaledText {
    fn eq(&self, other: &Self) -> bool {
        self.get_key() == other.get_key()
    }
}

impl Eq for ScaledText {}

impl Hash for ScaledText {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.get_key().hash(hasher);
    }
}
