//! The stage: its drawables, their properties and their order.

mod bounds;
mod color;
mod compositor;
mod pen;
mod scene;
mod settings;
mod touching;
mod transient;

use rustc_hash::FxHashMap;

pub use compositor::Compositor;
pub use scene::{Bubble, BubblePlacement, SceneItem};

use crate::camera::Camera;
use crate::compositing::{BlendMode, Compositing};
use crate::costume::{CostumeId, CostumeSource, Costumes};
use crate::drawable::{Drawable, DrawableId};
use crate::effects::Effect;
use crate::geometry::Rect;
use crate::image_buffer::Image;
use crate::layers::Layers;
use crate::pen::PenLayer;
use crate::svg::{Dialect, FontSource};

/// The size of the stage, and which of Scratch's limits apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StageOptions {
    /// In stage units, from 1 to [`Image::MAX_SIDE`].
    pub width: u32,
    /// In stage units, from 1 to [`Image::MAX_SIDE`].
    pub height: u32,
    /// Whether [`Stage::move_fenced`] keeps part of a sprite on the stage, and collision is limited to the stage.
    pub fencing: bool,
    /// Whether [`Stage::clamp_size`] applies Scratch's minimum and maximum.
    pub size_limits: bool,
    /// TurboWarp's setting, under which drawn positions are not rounded.
    pub high_quality_pen: bool,
    /// Whether pen commands are recorded. False if nothing will read the pen layer.
    pub records_pen: bool,
    /// The maximum pixel count of a bitmap file. A placeholder replaces a larger one.
    pub picture_limit: u64,
    /// Whether SVG costumes load as in TurboWarp, which does not sanitise them: `use` and filters are drawn.
    pub turbowarp_svg: bool,
}

impl Default for StageOptions {
    /// Returns Scratch's settings.
    fn default() -> StageOptions {
        StageOptions {
            width: 480,
            height: 360,
            fencing: true,
            size_limits: true,
            high_quality_pen: false,
            records_pen: true,
            picture_limit: 1 << 26,
            turbowarp_svg: false,
        }
    }
}

/// The backdrop, the pen layer, and the sprites and bubbles in front of them.
///
/// Methods that take a [`DrawableId`] or [`CostumeId`] may panic if it is from another stage.
pub struct Stage {
    options: StageOptions,
    half_size: [f64; 2],
    initial_half_size: [f64; 2],
    camera: Option<Camera>,
    background_color: [u8; 3],
    costumes: Costumes,
    /// Transient costumes are collected when they exceed this many bytes.
    collection_threshold: usize,
    collection_count: u64,
    drawables: Vec<Drawable>,
    free_ids: Vec<DrawableId>,
    backdrop: Option<DrawableId>,
    layers: Layers,
    bubbles: FxHashMap<DrawableId, scene::BubbleText>,
    /// Set the first time that a drawn bubble lacks a glyph.
    bubble_warning: Option<String>,
    has_warned_of_bubble: bool,
    pen: PenLayer,
    /// Whether drawing the stage could use a mip level that is not recorded yet.
    has_unrecorded_draws: bool,
    /// The result of a collision query's broad phase, reused for its capacity.
    candidates_buffer: Vec<DrawableId>,
}

/// The state of one drawable, except its layer and its bubble.
pub struct Snapshot(Drawable);

impl Stage {
    /// Creates an empty stage. Its size is clamped to the valid range.
    pub fn new(mut options: StageOptions) -> Stage {
        options.width = options.width.clamp(1, Image::MAX_SIDE);
        options.height = options.height.clamp(1, Image::MAX_SIDE);
        let size = [options.width, options.height];
        let half_size = size.map(|side| f64::from(side) / 2.0);
        Stage {
            options,
            half_size,
            initial_half_size: half_size,
            camera: None,
            background_color: [u8::MAX; 3],
            collection_threshold: 0,
            collection_count: 0,
            costumes: Costumes::new(
                options.picture_limit,
                if options.turbowarp_svg { Dialect::TurboWarp } else { Dialect::Scratch },
            ),
            drawables: Vec::new(),
            free_ids: Vec::new(),
            backdrop: None,
            layers: Layers::default(),
            bubbles: FxHashMap::default(),
            bubble_warning: None,
            has_warned_of_bubble: false,
            pen: PenLayer::new(size),
            has_unrecorded_draws: false,
            candidates_buffer: Vec::new(),
        }
    }

    /// Returns the options.
    #[inline]
    pub fn options(&self) -> &StageOptions {
        &self.options
    }

    /// Returns half the width and height, which are the coordinates of the top right corner.
    pub fn half_size(&self) -> [f64; 2] {
        self.half_size
    }

    /// Registers a costume, without reading it.
    pub fn add_costume(&mut self, source: CostumeSource) -> CostumeId {
        self.costumes.add(source)
    }

    /// Registers a font for costumes and text, without reading it.
    pub fn add_font(&mut self, source: FontSource) {
        self.costumes.fonts.add(source);
    }

    /// Returns the size of `costume` in stage units.
    pub fn get_costume_size(&mut self, costume: CostumeId) -> [f64; 2] {
        self.costumes.get_metrics(costume).size
    }

    /// Returns the warnings since the last call: costumes that are missing or cannot be decoded, and text with no
    /// font. Costumes load lazily, so warnings arise when one is first measured or drawn.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.costumes.take_warnings().into_iter().chain(self.bubble_warning.take()).collect()
    }

    /// Decodes `costume` now, so that [`Self::take_warnings`] reports any part of it that cannot be drawn.
    pub fn validate_costume(&mut self, costume: CostumeId) {
        self.costumes.validate(costume);
    }

    /// Adds the drawable that lies behind everything else.
    pub fn add_backdrop(&mut self, costume: CostumeId) -> DrawableId {
        let id = self.insert_drawable(Drawable::new(costume, !self.options.high_quality_pen));
        *self.backdrop.insert(id)
    }

    /// Adds a sprite in front: visible, upright, at full size and at the origin.
    pub fn add_sprite(&mut self, costume: CostumeId) -> DrawableId {
        let id = self.insert_drawable(Drawable::new(costume, !self.options.high_quality_pen));
        self.layers.push_sprite(id);
        id
    }

    /// Adds a copy of sprite `source` just behind it.
    pub fn add_clone(&mut self, source: DrawableId) -> DrawableId {
        let id = self.insert_drawable(self.drawables[source.0 as usize].duplicate());
        self.layers.insert_sprite_behind(id, source);
        id
    }

    fn insert_drawable(&mut self, drawable: Drawable) -> DrawableId {
        self.has_unrecorded_draws = true;
        if let Some(id) = self.free_ids.pop() {
            self.drawables[id.0 as usize] = drawable;
            return id;
        }
        self.drawables.push(drawable);
        DrawableId(self.drawables.len() as u32 - 1)
    }

    /// Returns whether a [`Snapshot`] of drawable `id` behaves the same on another stage with the project's costumes.
    pub fn is_portable(&self, id: DrawableId) -> bool {
        let drawable = &self.drawables[id.0 as usize];
        !drawable.has_bubble && !drawable.costume().is_transient() && drawable.compositing.is_none()
    }

    /// Returns the current state of drawable `id`.
    pub fn snapshot(&self, id: DrawableId) -> Snapshot {
        Snapshot(self.drawables[id.0 as usize].clone())
    }

    /// Replaces the state of drawable `id` with `snapshot`, which must be of a drawable that
    /// [is portable](Self::is_portable).
    pub fn restore(&mut self, id: DrawableId, snapshot: Snapshot) {
        self.has_unrecorded_draws = true;
        self.drawables[id.0 as usize] = snapshot.0;
    }

    /// Removes a drawable and its bubble. Its id must not be used again.
    pub fn remove(&mut self, id: DrawableId) {
        self.hide_bubble(id);
        self.drawables[id.0 as usize].set_visible(false);
        self.layers.remove_sprite(id);
        self.backdrop.take_if(|backdrop| *backdrop == id);
        self.free_ids.push(id);
    }

    #[inline]
    fn borrow_drawable(&mut self, id: DrawableId) -> (&mut Drawable, &mut Costumes) {
        (&mut self.drawables[id.0 as usize], &mut self.costumes)
    }

    #[inline]
    fn update_drawable(&mut self, id: DrawableId, apply: impl FnOnce(&mut Drawable)) {
        let (drawable, costumes) = self.borrow_drawable(id);
        apply(drawable);
        // Scratch repositions a bubble on each change of its owner, using the owner's hull.
        if drawable.has_bubble {
            drawable.record_hull_request(costumes);
        }
    }

    /// Sets the costume of drawable `id`.
    #[inline]
    pub fn set_costume(&mut self, id: DrawableId, costume: CostumeId) {
        self.has_unrecorded_draws = true;
        self.update_drawable(id, |drawable| drawable.set_costume(costume));
    }

    /// Shows or hides drawable `id`.
    #[inline]
    pub fn set_visible(&mut self, id: DrawableId, visible: bool) {
        self.has_unrecorded_draws = true;
        self.update_drawable(id, |drawable| drawable.set_visible(visible));
    }

    /// Sets `effect` to `amount`, in a script's units.
    #[inline]
    pub fn set_effect(&mut self, id: DrawableId, effect: Effect, amount: f64) {
        self.update_drawable(id, |drawable| drawable.set_effect(effect, amount));
    }

    /// Sets the drawn `direction`, and `scale` in percent, whose x is negative when flipped.
    #[inline]
    pub fn set_orientation(&mut self, id: DrawableId, direction: f64, scale: [f64; 2]) {
        self.has_unrecorded_draws = true;
        self.update_drawable(id, |drawable| drawable.set_orientation(direction, scale));
        if self.drawables[id.0 as usize].costume().is_transient() {
            self.rescale_text(id);
        }
    }

    /// Sets the `clip_box` of sprite `id`, its `blend_mode` on the stage, and the `pen_blend_mode` of its lines and
    /// stamps. A clone copies them. Call [`Self::keep_pen_image`] before anything is drawn.
    pub fn set_compositing(
        &mut self,
        id: DrawableId,
        clip_box: Option<Rect>,
        blend_mode: BlendMode,
        pen_blend_mode: BlendMode,
    ) {
        let is_default = clip_box.is_none() && [blend_mode, pen_blend_mode] == [BlendMode::Normal; 2];
        let both = [Compositing::new(clip_box, blend_mode, false), Compositing::new(clip_box, pen_blend_mode, true)];
        self.update_drawable(id, |drawable| drawable.compositing = (!is_default).then(|| both.into()));
    }

    /// Sets the position, without fencing.
    #[inline]
    pub fn set_position(&mut self, id: DrawableId, position: [f64; 2]) {
        self.update_drawable(id, |drawable| drawable.set_position(position));
    }

    /// Moves sprite `id` in front of every sprite and bubble.
    pub fn go_to_front(&mut self, id: DrawableId) {
        self.move_layers(id, f64::INFINITY);
    }

    /// Moves sprite `id` forward by `layers`, or backward if that is negative. Bubbles count as layers.
    pub fn move_layers(&mut self, id: DrawableId, layers: f64) {
        self.layers.move_sprite(id, layers);
    }

    /// Returns the index from the back: 0 for the backdrop, then the sprites. Bubbles do not count.
    pub fn layer(&self, id: DrawableId) -> usize {
        self.layers.get_sprite_index(id).map_or(0, |index| index + 1)
    }

    /// Returns the index in Scratch's draw list, in which the pen layer, once it exists, and bubbles count too.
    pub fn get_draw_list_index(&self, id: DrawableId) -> usize {
        self.layers.get_index(id).map_or(0, |index| index + 1 + usize::from(self.pen.exists()))
    }

    /// Records that Scratch would draw the stage now, which can refine the shapes of vector
    /// costumes. Call it after loading and after every frame, whether or not anything is drawn.
    #[inline]
    pub fn mark_drawn(&mut self) {
        self.pen.end_frame(&mut self.costumes);
        if std::mem::take(&mut self.has_unrecorded_draws) {
            for drawable in self.drawables.iter().filter(|d| d.is_visible()) {
                drawable.record_draw(&mut self.costumes);
            }
        }
    }
}
