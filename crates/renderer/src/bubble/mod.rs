//! Speech and thought bubbles, with Scratch's measurements. Each is a background texture and a text texture.

mod shape;
mod text;

use rustc_hash::FxHashMap;
use scratch_stage::{Bubble, DrawableId, Stage};

use crate::instances::Quad;
use crate::painter::Painter;
use crate::pipeline::Program;
use crate::textures::{Texture, Textures};
use shape::{BubbleShape, OUTLINE_WIDTH, TAIL_HEIGHT};
use text::TextLayout;

/// Up to this zoom, the background is drawn at twice the resolution, which gives 16 samples per pixel.
const MAX_SUPERSAMPLED_ZOOM: f64 = 2.0;

/// The layouts and textures of the last frame's bubbles, by owner.
#[derive(Default)]
pub(crate) struct BubbleCache(FxHashMap<DrawableId, CachedBubble>);

#[derive(Default)]
struct CachedBubble {
    layout: Option<(String, TextLayout)>,
    /// With the zoom that it was rasterised at.
    text: Option<(f64, Texture)>,
    background: Option<(BubbleShape, Texture)>,
    is_in_frame: bool,
}

impl BubbleCache {
    /// Adds the quads of `bubble` to `painter`, for a target with `zoom` pixels per stage unit.
    pub(crate) fn add_bubble(
        &mut self,
        stage: &mut Stage,
        bubble: &Bubble,
        zoom: f64,
        painter: &mut Painter,
        textures: &Textures,
    ) -> Option<()> {
        let cached = self.0.entry(bubble.owner).or_default();
        cached.is_in_frame = true;
        if cached.layout.take_if(|(text, _)| *text != bubble.text).is_some() {
            cached.text = None;
        }
        let (_, layout) = cached.layout.get_or_insert_with(|| (bubble.text.clone(), TextLayout::new(&bubble.text)));
        let size = [layout.size[0] + f64::from(OUTLINE_WIDTH), layout.size[1] + f64::from(OUTLINE_WIDTH + TAIL_HEIGHT)];
        let placement = stage.place_bubble(bubble, size);

        let supersampling = if zoom <= MAX_SUPERSAMPLED_ZOOM { 2 } else { 1 };
        let pixel_size = size.map(|side| ((side * zoom).ceil() as u32).min(textures.max_side() / supersampling));
        let shape = BubbleShape {
            body_size: layout.size.map(|side| side as f32),
            is_thought: bubble.thinking,
            has_tail_on_left: placement.on_right,
            zoom: zoom as f32 * supersampling as f32,
        };
        if cached.background.as_ref().is_none_or(|(cached_shape, _)| *cached_shape != shape) {
            let texture = textures.create_blank(pixel_size.map(|side| side * supersampling));
            painter.draw_mesh(&shape.tessellate(texture.size()).ok()?, &texture);
            cached.background = Some((shape, texture));
        }
        if cached.text.as_ref().is_none_or(|(cached_zoom, _)| *cached_zoom != zoom) {
            let pixmap = layout.rasterize(pixel_size, zoom, OUTLINE_WIDTH / 2.0)?;
            cached.text = Some((zoom, textures.upload(pixel_size, pixmap.data())));
        }
        let quad = Quad::from_rect(placement.corner, pixel_size.map(|side| f64::from(side) / zoom), stage.half_size());
        let quad = quad.through_camera(stage.get_camera(), stage.half_size());
        painter.add_quad(quad, Program::Plain, cached.background.as_ref()?.1.bind_group(supersampling > 1));
        painter.add_quad(quad, Program::Plain, cached.text.as_ref()?.1.bind_group(false));
        Some(())
    }

    /// Evicts the bubbles that were not added since the last call.
    pub(crate) fn end_frame(&mut self) {
        self.0.retain(|_, cached| std::mem::take(&mut cached.is_in_frame));
    }
}
