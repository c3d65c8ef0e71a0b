//! A target's text, and its animation.

use scratch_runtime::{PendingResult, Text, TimeoutId};

scratch_blocks::menu! {
    pub(super) enum AnimationKind (ignores_case: false) {
        Type = "type", Rainbow = "rainbow", Zoom = "zoom", Shake = "shake",
    }
}

/// In milliseconds, by [`AnimationKind`]. That of typing is for each character.
pub(super) const DEFAULT_DURATIONS: [f64; 4] = [1000.0 / 15.0, 2000.0, 500.0, 500.0];
/// In milliseconds.
const RAINBOW_PERIOD: f64 = 1000.0;

pub(super) struct Animation {
    pub kind: AnimationKind,
    /// In milliseconds since 1970.
    pub start_time: i64,
    /// The duration when it started, which typing keeps.
    pub delay: f64,
    /// The code units that are still to be typed, from the last.
    pub untyped: Vec<u16>,
    /// The offset of the rotation centre in this frame of a shake.
    pub shake_offset: [f64; 2],
    pub timeout: TimeoutId,
    pub waiting_thread: Option<PendingResult>,
}

pub(super) struct Skin {
    /// The exact form of `text.string`.
    string: Vec<u16>,
    /// Without any animation.
    pub text: Text,
    /// As in [`DEFAULT_DURATIONS`].
    pub durations: [f64; 4],
    /// In percent.
    pub shake_intensity: f64,
    pub animation: Option<Animation>,
}

impl Skin {
    pub fn new(width: f64) -> Self {
        let text = Text {
            font_family: "Handwriting".into(),
            color: "#575e75".into(),
            outline_color: "#000000".into(),
            width,
            font_scale: 1.0,
            ..Text::default()
        };
        Self { string: Vec::new(), text, durations: DEFAULT_DURATIONS, shake_intensity: 100.0, animation: None }
    }

    /// Returns the skin of a clone, which inherits no outline, shake or animation.
    pub fn for_clone(&self) -> Self {
        let mut clone = Self::new(self.text.width);
        clone.text = Text { outline_color: clone.text.outline_color, outline_width: 0.0, ..self.text.clone() };
        clone.string.clone_from(&self.string);
        let inherited = ..AnimationKind::Shake as usize;
        clone.durations[inherited].copy_from_slice(&self.durations[inherited]);
        clone
    }

    pub fn string(&self) -> &[u16] {
        &self.string
    }

    pub fn update_string(&mut self, update: impl FnOnce(&mut Vec<u16>)) {
        update(&mut self.string);
        let characters = char::decode_utf16(self.string.iter().copied()).take(Text::MAX_LENGTH);
        self.text.string =
            characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into();
    }

    /// Returns what is shown at `time`, in milliseconds since 1970.
    pub fn get_text_at(&self, time: i64) -> Text {
        let mut text = self.text.clone();
        if let Some(animation) = &self.animation {
            let elapsed = (time - animation.start_time) as f64;
            match animation.kind {
                AnimationKind::Type => {}
                AnimationKind::Rainbow => text.rainbow_phase = Some(elapsed / RAINBOW_PERIOD),
                AnimationKind::Zoom => {
                    let progress = elapsed / self.durations[AnimationKind::Zoom as usize];
                    text.font_scale = if progress > 0.0 { progress.min(1.0) } else { 0.0 };
                }
                AnimationKind::Shake => text.center_offset = animation.shake_offset,
            }
        }
        text
    }

    pub fn byte_count(&self) -> usize {
        let Text { string, font_family, color, outline_color, .. } = &self.text;
        let unit_count =
            self.string.capacity() + self.animation.as_ref().map_or(0, |animation| animation.untyped.len());
        // The stage keeps the laid out lines too.
        let string_bytes = 2 * string.len() + font_family.len() + color.len() + outline_color.len();
        size_of::<Self>() + unit_count * size_of::<u16>() + string_bytes
    }
}
