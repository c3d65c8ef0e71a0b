//! Costumes that a project creates while it runs: text, and replaced files.

use super::Stage;
use crate::costume::{CostumeId, CostumeSource};
use crate::drawable::{Drawable, DrawableId};
use crate::text::{ScaledText, Text};

/// The bytes of new transient costumes between collections, at least.
const MIN_COLLECTION_INTERVAL: usize = 1 << 20;
/// Each root that a collection visits lengthens the interval by this many bytes, which amortises the visit.
const INTERVAL_PER_ROOT: usize = 64;
/// If more bytes than this survive a collection, the pen log is flushed, so that its stamps keep none alive.
const MAX_LOGGED_BYTES: usize = 128 << 20;

impl Stage {
    /// Shows `text` in place of the costume of drawable `id`, until [`Self::set_costume`].
    pub fn show_text(&mut self, id: DrawableId, text: Text) {
        self.collect_costumes();
        let scale = self.drawables[id.0 as usize].scale().map(f64::abs);
        let costume = self.costumes.intern_text(ScaledText { text, scale });
        self.set_costume(id, costume);
    }

    /// Returns whether drawable `id` shows text.
    pub fn is_showing_text(&self, id: DrawableId) -> bool {
        self.costumes.get_text(self.drawables[id.0 as usize].costume()).is_some()
    }

    /// Returns the number of lines that drawable `id` shows after wrapping, or 0 if it shows no text.
    pub fn count_text_lines(&mut self, id: DrawableId) -> usize {
        self.costumes.count_lines(self.drawables[id.0 as usize].costume())
    }

    /// Text wraps at the same width on the stage at any scale, so each scale has a costume of its own.
    #[cold]
    pub(super) fn rescale_text(&mut self, id: DrawableId) {
        let drawable = &self.drawables[id.0 as usize];
        let shown = self.costumes.get_text(drawable.costume());
        if let Some(shown) = shown.filter(|shown| shown.scale != drawable.scale().map(f64::abs)) {
            self.show_text(id, shown.text.clone());
        }
    }

    /// Registers a costume whose file has `byte_count` bytes. It is freed after [`Self::release_costume`], once no
    /// drawable or stamp uses it.
    pub fn add_transient_costume(&mut self, source: CostumeSource, byte_count: usize) -> CostumeId {
        self.collect_costumes();
        self.costumes.add_retained(source, byte_count)
    }

    /// Declares that `costume` will not be passed to the stage again, if it is from [`Self::add_transient_costume`].
    pub fn release_costume(&mut self, costume: CostumeId) {
        self.costumes.release(costume);
    }

    /// Returns a number that changes whenever costumes may have been freed.
    pub fn collection_count(&self) -> u64 {
        self.collection_count
    }

    /// Returns whether `costume` has not been freed.
    pub fn is_costume_live(&self, costume: CostumeId) -> bool {
        self.costumes.is_live(costume)
    }

    fn collect_costumes(&mut self) {
        if self.costumes.transient_byte_count <= self.collection_threshold {
            return;
        }
        self.costumes.collect_garbage(self.drawables.iter().map(Drawable::costume).chain(self.pen.iter_costumes()));
        if self.costumes.transient_byte_count > MAX_LOGGED_BYTES && self.pen.command_count() > 0 {
            self.pen.flush_log(&mut self.costumes);
            self.costumes.collect_garbage(self.drawables.iter().map(Drawable::costume));
        }
        let root_count = self.drawables.len() + self.pen.command_count();
        self.collection_threshold =
            2 * self.costumes.transient_byte_count + MIN_COLLECTION_INTERVAL + root_count * INTERVAL_PER_ROOT;
        self.collection_count += 1;
    }
}
