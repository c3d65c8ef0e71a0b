//! What extensions can do with the stage's settings, and with the running target's drawable and costumes.

use std::sync::Arc;

use scratch_stage::{
    BlendMode, Camera, CostumeId, CostumeSource, DrawableId, Image, Rect, Stage, Text, is_svg_document,
};
use scratch_value::math;

use super::{GlobalContext, State};
use crate::ids::TargetId;
use crate::world::is_svg_file;

impl State {
    /// Returns whether a worker, whose stage has only the project's saved costumes, can run the scripts of `id`.
    #[inline]
    pub fn can_lend_target(&self, id: TargetId) -> bool {
        let world = &self.world;
        world.stage.is_portable(world.targets[id].drawable) && world.sprite_of(id).saved_costumes.is_empty()
    }
}

impl GlobalContext {
    /// Rounds and clamps `size`, makes it the stage's width and height, and returns whether that is a change.
    pub fn set_stage_size(&mut self, size: [f64; 2]) -> bool {
        let size = size.map(|side| (math::round(side) as u32).clamp(1, Image::MAX_SIDE));
        self.state.world.stage.set_size(size);
        std::mem::replace(&mut self.state.settings.stage_size, size) != size
    }

    /// Sets whether sprites are kept on the stage, and their size is bounded.
    pub fn set_fencing(&mut self, is_enabled: bool) {
        self.state.settings.fencing = is_enabled;
        self.state.world.stage.set_fencing(is_enabled);
    }

    /// Sets whether the pen and sprites are drawn at fractional positions.
    pub fn set_high_quality_pen(&mut self, is_enabled: bool) {
        self.state.settings.high_quality_pen = is_enabled;
        self.state.world.stage.set_high_quality_pen(is_enabled);
    }

    /// Sets the `camera` through which the stage is drawn and the mouse is read.
    pub fn set_camera(&mut self, camera: Camera) {
        self.state.world.stage.set_camera(camera);
        self.state.input.mouse.camera = Some(camera);
    }

    /// Sets the colour behind the backdrop.
    pub fn set_background_color(&mut self, rgb: [u8; 3]) {
        self.state.world.stage.set_background_color(rgb);
    }

    /// Returns a PNG file of the stage, without bubbles. The calling block must declare `READS_COLORS`.
    pub fn encode_stage_png(&mut self) -> Vec<u8> {
        self.state.world.stage.encode_png()
    }

    /// Prepares the pen layer for blend modes. Call it from [`Extension::on_load`](super::Extension::on_load).
    pub fn enable_pen_blending(&mut self) {
        self.state.world.stage.keep_pen_image();
    }

    /// Calls `act` with the stage and the running target's drawable.
    fn with_drawable<T>(&mut self, act: impl FnOnce(&mut Stage, DrawableId) -> T) -> T {
        let drawable = self.target().drawable;
        act(&mut self.state.world.stage, drawable)
    }

    /// Sets the running target's `clip_box`, its `blend_mode` on the stage, and that of its lines and stamps.
    pub fn set_compositing(&mut self, clip_box: Option<Rect>, blend_mode: BlendMode, pen_blend_mode: BlendMode) {
        self.with_drawable(|stage, id| stage.set_compositing(id, clip_box, blend_mode, pen_blend_mode));
    }

    /// Returns the bounding box of the running target's opaque pixels.
    pub fn get_bounds(&mut self) -> Rect {
        self.with_drawable(Stage::bounds)
    }

    /// Returns whether the running target, visible or not, covers `point`.
    pub fn covers_point(&mut self, point: [f64; 2]) -> bool {
        self.with_drawable(|stage, id| stage.covers_point(id, point))
    }

    /// Returns whether the running target, visible or not, covers an integer point of `rect`.
    pub fn covers_rect(&mut self, rect: Rect) -> bool {
        self.with_drawable(|stage, id| stage.covers_rect(id, rect))
    }

    /// Returns the index of `target` among all that is drawn, bubbles included. The pen layer counts if it is in use
    /// and is kept, which `READS_COLORS` ensures.
    pub fn get_draw_list_index(&self, target: TargetId) -> usize {
        let world = &self.state.world;
        world.stage.get_draw_list_index(world.targets[target].drawable)
    }

    /// Moves the running sprite forward by `layer_count`, and keeps the order in which scripts start.
    pub fn move_drawable_forward(&mut self, layer_count: f64) {
        if !self.target().is_stage() {
            self.with_drawable(|stage, id| stage.move_layers(id, layer_count));
        }
    }

    /// Shows `text` in place of the running target's costume, until a costume is set.
    pub fn show_text(&mut self, text: Text) {
        self.with_drawable(|stage, id| stage.show_text(id, text));
    }

    /// Returns whether the running target shows text.
    pub fn is_showing_text(&self) -> bool {
        self.state.world.stage.is_showing_text(self.target().drawable)
    }

    /// Returns the number of lines that the running target shows after wrapping, or 0 if it shows no text.
    pub fn count_text_lines(&mut self) -> usize {
        self.with_drawable(Stage::count_text_lines)
    }

    /// Returns the running target's costume at its own size, or scaled down to fit `max_size`, with premultiplied
    /// alpha. Returns `None` if a side rounds to 0. No script can observe the call.
    pub fn rasterize_costume(&mut self, max_size: [f64; 2]) -> Option<Image> {
        let costume = self.sprite().costumes[self.target().costume()];
        self.state.world.stage.rasterize_costume(costume, max_size)
    }

    /// Returns the size of the running target's saved costume at `index`: in stage units if it is an SVG, and otherwise
    /// in pixels, of which Scratch keeps two per unit.
    pub fn get_saved_costume_size(&mut self, index: usize) -> [f64; 2] {
        let (sprite, info) = (self.sprite(), &self.program()[self.target().sprite].info);
        let costume = sprite.saved_costumes.get(index).map_or(sprite.costumes[index], |saved| saved.0);
        let pixels_per_unit = if is_svg_file(&info.costumes[index].file) { 1.0 } else { 2.0 };
        self.state.world.stage.get_costume_size(costume).map(|side| side * pixels_per_unit)
    }

    /// Replaces the costume at `index` of the running target's sprite with `svg`, centred. Does nothing if there is no
    /// such costume or `svg` is not an SVG document.
    pub fn replace_costume_svg(&mut self, index: usize, svg: &str) {
        let info = &self.program()[self.target().sprite].info;
        let Some(costume) = info.costumes.get(index).filter(|_| is_svg_document(svg)) else { return };
        let (label, file) = (format!("the replaced {:?} of {:?}", costume.name, info.name), svg.as_bytes().to_vec());
        let bytes = Arc::new(move || Some(file.clone()));
        let source = CostumeSource { label, is_svg: true, bitmap_resolution: 1.0, rotation_center: None, bytes };
        self.state.try_reserve_memory(svg.len());
        let costume = self.state.world.stage.add_transient_costume(source, svg.len());
        self.assign_costume(index, costume, svg.len());
    }

    /// Undoes [`Self::replace_costume_svg`] for the costume at `index`.
    pub fn restore_costume(&mut self, index: usize) {
        if let Some(&(saved, _)) = self.sprite().saved_costumes.get(index) {
            self.assign_costume(index, saved, 0);
        }
    }

    fn assign_costume(&mut self, index: usize, costume: CostumeId, byte_count: usize) {
        let sprite_id = self.target().sprite;
        let world = &mut self.state.world;
        let sprite = &mut world.sprites[sprite_id.0 as usize];
        if sprite.saved_costumes.is_empty() {
            sprite.saved_costumes = sprite.costumes.iter().map(|&saved| (saved, 0)).collect();
        }
        let total = &mut world.targets[sprite.original].state.replaced_costume_byte_count;
        *total = *total + byte_count - std::mem::replace(&mut sprite.saved_costumes[index].1, byte_count);
        world.stage.release_costume(std::mem::replace(&mut sprite.costumes[index], costume));
        for target in sprite.instances.iter().map(|id| &world.targets[id]) {
            if target.costume() == index && !world.stage.is_showing_text(target.drawable) {
                world.stage.set_costume(target.drawable, costume);
            }
        }
    }

    /// Returns what [`Self::read_calendar`] would, without counting as a read in a deterministic run.
    pub fn peek_calendar(&mut self) -> i64 {
        let read_count = self.state.clock.calendar_read_count;
        let (milliseconds, _) = self.read_calendar();
        self.state.clock.calendar_read_count = read_count;
        milliseconds
    }
}
