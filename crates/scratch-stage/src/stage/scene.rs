//! Bubbles, and the display list for a renderer.

use std::sync::Arc;

use super::Stage;
use crate::appearance::Appearance;
use crate::compositing::BlendMode;
use crate::costume::{CostumeId, MipLevel};
use crate::drawable::DrawableId;
use crate::geometry::{Rect, round_half_up};
use crate::image_buffer::Image;
use crate::raster::Canvas;
use crate::svg::Fonts;

/// A bubble is anchored to the vertices of its owner's hull that lie within this distance of the top.
const ANCHOR_HEIGHT: f64 = 8.0;

#[derive(Default)]
pub(super) struct BubbleText {
    text: String,
    thinking: bool,
    /// Whether `text` has been checked for missing glyphs.
    is_checked: bool,
}

/// An entry of the display list.
#[derive(Clone, Debug, PartialEq)]
pub enum SceneItem {
    /// The backdrop or a sprite.
    Costume(Appearance),
    /// The pen layer.
    Pen,
    /// A speech or thought bubble.
    Bubble(Bubble),
}

/// A bubble before layout.
#[derive(Clone, Debug, PartialEq)]
pub struct Bubble {
    /// The sprite that it belongs to.
    pub owner: DrawableId,
    /// The text.
    pub text: String,
    /// Whether it is a thought bubble.
    pub thinking: bool,
    /// The bounding box of the top of the sprite.
    pub anchor: Rect,
}

/// The position of a bubble.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BubblePlacement {
    /// Its top left corner on the stage.
    pub corner: [f64; 2],
    /// Whether it is to the right of its owner, with its tail on the left.
    pub on_right: bool,
}

impl Stage {
    /// Sets the bubble of sprite `id`. A new bubble goes in front of everything. Empty `text`, or a hidden sprite,
    /// removes the bubble.
    pub fn show_bubble(&mut self, id: DrawableId, text: &str, thinking: bool) {
        let (drawable, costumes) = self.borrow_drawable(id);
        if text.is_empty() || !drawable.is_visible() {
            self.hide_bubble(id);
            return;
        }
        drawable.record_hull_request(costumes);
        if !std::mem::replace(&mut drawable.has_bubble, true) {
            self.layers.push_bubble(id);
        }
        let bubble = self.bubbles.entry(id).or_default();
        bubble.is_checked &= bubble.text == text;
        text.clone_into(&mut bubble.text);
        bubble.thinking = thinking;
    }

    /// Removes a sprite's bubble, and returns whether it had one.
    #[inline]
    pub fn hide_bubble(&mut self, id: DrawableId) -> bool {
        let had_bubble = std::mem::take(&mut self.drawables[id.0 as usize].has_bubble);
        if had_bubble {
            self.bubbles.remove(&id);
            self.layers.remove_bubble(id);
        }
        had_bubble
    }

    /// Positions `bubble`, given its size. It changes sides only when it does not fit on its current side and does
    /// fit on the other.
    pub fn place_bubble(&mut self, bubble: &Bubble, [width, height]: [f64; 2]) -> BubblePlacement {
        let [half_width, half_height] = if self.camera.is_some() { [f64::INFINITY; 2] } else { self.half_size };
        let (right_start, left_start) = (bubble.anchor.right, bubble.anchor.left - width);
        let (space_right, space_left) = (half_width - right_start - width, left_start + half_width);
        let on_right = &mut self.drawables[bubble.owner.0 as usize].bubble_on_right;
        if space_right < 0.0 && space_left > 0.0 {
            *on_right = false;
        } else if space_left < 0.0 && space_right > 0.0 {
            *on_right = true;
        }
        let x = if *on_right {
            right_start.min(half_width - width).max(-half_width)
        } else {
            left_start.max(-half_width).min(half_width - width)
        };
        let y = (bubble.anchor.bottom + height).min(half_height);
        BubblePlacement { corner: [x, y].map(round_half_up), on_right: *on_right }
    }

    /// Returns the display list, from back to front, to be drawn over the background colour. It
    /// changes the result of no query.
    pub fn scene(&mut self) -> Vec<SceneItem> {
        let layers: Vec<_> = self.layers.iter().collect();
        let mut scene = Vec::with_capacity(layers.len() + 2);
        scene.extend(self.backdrop.and_then(|id| self.get_costume_item(id)));
        scene.extend(self.pen.exists().then_some(SceneItem::Pen));
        scene.extend(layers.iter().filter_map(|layer| {
            if layer.is_bubble() { self.get_bubble_item(layer.owner()) } else { self.get_costume_item(layer.owner()) }
        }));
        scene
    }

    /// Returns the pixels of `costume` at a `level` from [`Appearance::sampling`].
    pub fn get_costume_image(&mut self, costume: CostumeId, level: MipLevel) -> Arc<Image> {
        let level = self.costumes.get_metrics(costume).clamp_to_memory_limit(level);
        self.costumes.get_image(costume, level)
    }

    /// Returns `costume` at its own size, or scaled down to fit `max_size`. Returns `None` if a side rounds to 0. It
    /// changes the result of no query.
    pub fn rasterize_costume(&mut self, costume: CostumeId, max_size: [f64; 2]) -> Option<Image> {
        let metrics = self.costumes.get_metrics(costume);
        let get_limit = |axis: usize| max_size[axis].min(Image::MAX_PIXELS.isqrt().into()) / metrics.size[axis];
        let scale = get_limit(0).min(get_limit(1)).min(1.0);
        let size =
            Some(metrics.size.map(|side| round_half_up(side * scale) as u32)).filter(|size| !size.contains(&0))?;
        let level = metrics.clamp_to_scratch_limit(MipLevel::for_percent([100.0 * scale; 2]));
        let mut canvas = Canvas::new(size, size);
        canvas.draw_layer(&self.costumes.get_image(costume, level), None);
        Some(canvas.into_image())
    }

    fn get_costume_item(&mut self, id: DrawableId) -> Option<SceneItem> {
        let camera = self.get_camera();
        let (drawable, costumes) = self.borrow_drawable(id);
        let has_effect =
            || !drawable.is_fully_ghosted() || drawable.get_compositing(false).blend_mode == BlendMode::Mask;
        (drawable.is_visible() && has_effect()).then(|| {
            let mut appearance = drawable.get_appearance(costumes);
            appearance.matrix = camera.map_or(appearance.matrix, |camera| camera.transform_matrix(appearance.matrix));
            SceneItem::Costume(appearance)
        })
    }

    fn get_bubble_item(&mut self, owner: DrawableId) -> Option<SceneItem> {
        let (drawable, costumes) = self.borrow_drawable(owner);
        if !drawable.is_visible() {
            return None;
        }
        let position = drawable.drawn_position();
        let anchor = match drawable.get_hull_vertices(costumes) {
            Some(vertices) => {
                let top = Rect::from_points(vertices.clone()).top;
                Rect::from_points(vertices.filter(|&[_, y]| y > top - ANCHOR_HEIGHT))
            }
            None => Rect::from_points([position].into_iter()),
        };
        let bubble = self.bubbles.get_mut(&owner)?;
        if !std::mem::replace(&mut bubble.is_checked, true)
            && !self.has_warned_of_bubble
            && let Some(character) = Fonts::find_missing_glyph(&bubble.text)
        {
            self.has_warned_of_bubble = true;
            self.bubble_warning =
                Some(format!("bubble {:?}: {}", bubble.text, Fonts::describe_missing_glyph(character)));
        }
        Some(SceneItem::Bubble(Bubble { owner, text: bubble.text.clone(), thinking: bubble.thinking, anchor }))
    }
}
