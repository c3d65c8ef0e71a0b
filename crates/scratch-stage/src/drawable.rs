//! The backdrop or a sprite: the properties that scripts set, and the geometry cached from them.

use std::sync::Arc;

use crate::appearance::{Appearance, uses_linear_filter};
use crate::compositing::Compositing;
use crate::costume::{CostumeId, CostumeKind, Costumes, MipLevel};
use crate::effects::{Effect, EffectParams};
use crate::geometry::{Matrix, PixelRect, Rect, compute_rotation, round_half_up, round_to_f32};

/// Identifies the backdrop or a sprite on one [`Stage`](crate::Stage). It is reused after removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DrawableId(pub(crate) u32);

/// How much of a sprite's bounding box fencing keeps on the stage, unless the sprite is small.
pub(crate) const FENCE_MARGIN: f64 = 15.0;

// The cached values, as bits of `Drawable::dirty_flags`.
const ROTATION: u8 = 1;
const MATRIX: u8 = 2;
const HULL: u8 = 4;
const BOUNDS: u8 = 8;
const COLLISION_BOUNDS: u8 = 16;
/// Set once the position is set, and cleared when high-quality pen is switched.
const MOVED: u8 = 32;

/// Setters only store a value and set dirty flags, since scripts call them far more often than they query.
#[derive(Clone)]
// The fields that a scan over many sprites reads come first, to share a cache line.
#[repr(C, align(64))]
pub(crate) struct Drawable {
    collision_bounds: PixelRect,
    dirty_flags: u8,
    visible: bool,
    /// [`MOVED`] if positions are rounded, and otherwise 0.
    rounding_mask: u8,
    pub(crate) has_bubble: bool,
    costume: CostumeId,
    position: [f64; 2],
    direction: f64,
    scale: [f32; 2],
    /// The costume's largest drawn level at the moment when Scratch would have computed the hull, if it would have
    /// since the shape last changed.
    hull_level: Option<MipLevel>,
    pub(crate) bubble_on_right: bool,
    rotation: [f32; 2],
    /// Excludes the origin, which lies `offset` from the position, so that moving recomputes neither.
    matrix: Matrix,
    offset: [f64; 2],
    half_extent: [f64; 2],
    fence_margin: f64,
    bounds: Rect,
    hull: Option<Arc<[[f32; 2]]>>,
    effects: [f64; 7],
    /// On the stage, then on the pen layer. `None` is the default for both.
    pub(crate) compositing: Option<Arc<[Compositing; 2]>>,
}

impl Drawable {
    pub(crate) fn new(costume: CostumeId, rounds_position: bool) -> Drawable {
        Drawable {
            collision_bounds: PixelRect::EMPTY,
            dirty_flags: u8::MAX,
            visible: true,
            rounding_mask: if rounds_position { MOVED } else { 0 },
            has_bubble: false,
            costume,
            position: [0.0; 2],
            direction: 90.0,
            scale: [100.0; 2],
            hull_level: None,
            bubble_on_right: true,
            rotation: [0.0; 2],
            matrix: Matrix::default(),
            offset: [0.0; 2],
            half_extent: [0.0; 2],
            fence_margin: 0.0,
            bounds: Rect { left: 0.0, right: 0.0, bottom: 0.0, top: 0.0 },
            hull: None,
            effects: [0.0; 7],
            compositing: None,
        }
    }

    /// Returns a drawable with the same properties, no bubble and no hull.
    pub(crate) fn duplicate(&self) -> Drawable {
        let compositing = self.compositing.clone();
        let mut copy = Drawable { has_bubble: false, bubble_on_right: true, hull: None, compositing, ..*self };
        copy.dirty_flags |= MOVED;
        copy.invalidate_hull();
        copy
    }

    #[inline]
    pub(crate) fn costume(&self) -> CostumeId {
        self.costume
    }

    #[inline]
    pub(crate) fn is_visible(&self) -> bool {
        self.visible
    }

    pub(crate) fn is_fully_ghosted(&self) -> bool {
        self.effects[Effect::Ghost as usize] >= 100.0
    }

    /// Returns the position after the renderer's rounding.
    #[inline(always)]
    pub(crate) fn drawn_position(&self) -> [f64; 2] {
        let is_rounded = self.dirty_flags & self.rounding_mask != 0;
        let drawn = |t: f64| round_to_f32(if is_rounded { round_half_up(t) } else { t });
        [drawn(self.position[0]), drawn(self.position[1])]
    }

    #[inline]
    pub(crate) fn set_position(&mut self, position: [f64; 2]) {
        self.position = position;
        self.dirty_flags |= MOVED | BOUNDS | COLLISION_BOUNDS;
    }

    /// Sets whether later positions are rounded. As in TurboWarp, the drawable stays where it is drawn now.
    pub(crate) fn set_position_rounding(&mut self, rounds_position: bool) {
        self.position = self.drawn_position();
        self.dirty_flags &= !MOVED;
        self.rounding_mask = if rounds_position { MOVED } else { 0 };
    }

    /// Returns the clip box and blend mode for drawing on the pen layer if `is_on_pen_layer`, or else on the stage.
    #[inline]
    pub(crate) fn get_compositing(&self, is_on_pen_layer: bool) -> Compositing {
        self.compositing.as_ref().map_or_else(Compositing::default, |both| both[usize::from(is_on_pen_layer)])
    }

    #[inline]
    pub(crate) fn set_orientation(&mut self, direction: f64, scale: [f64; 2]) {
        self.dirty_flags |= MATRIX | BOUNDS | COLLISION_BOUNDS | if direction == self.direction { 0 } else { ROTATION };
        self.direction = direction;
        self.scale = scale.map(|percent| percent as f32);
    }

    #[inline]
    pub(crate) fn set_costume(&mut self, costume: CostumeId) {
        if costume != self.costume {
            self.costume = costume;
            self.dirty_flags |= MATRIX;
            self.invalidate_hull();
        }
    }

    #[inline]
    pub(crate) fn set_visible(&mut self, visible: bool) {
        if visible != self.visible {
            self.visible = visible;
            self.invalidate_hull();
        }
    }

    #[inline]
    pub(crate) fn set_effect(&mut self, effect: Effect, amount: f64) {
        self.effects[effect as usize] = amount;
        // Scratch invalidates the hull even when the amount is unchanged.
        if effect.distorts() {
            self.invalidate_hull();
        }
    }

    #[inline]
    fn invalidate_hull(&mut self) {
        self.hull_level = None;
        self.dirty_flags |= HULL | BOUNDS | COLLISION_BOUNDS;
    }

    /// Records that Scratch would draw the costume at this drawable's scale.
    #[inline]
    pub(crate) fn record_draw(&self, costumes: &mut Costumes) {
        costumes.record_draw(self.costume, MipLevel::for_percent(self.scale()));
    }

    /// Records that Scratch would compute the hull now, without computing it.
    pub(crate) fn record_hull_request(&mut self, costumes: &mut Costumes) {
        // Scratch does not cache an empty hull, and a larger level may have opaque texels.
        let found_empty = self.dirty_flags & HULL == 0 && self.hull.is_none();
        if self.visible && (self.hull_level.is_none() || found_empty) {
            self.record_draw(costumes);
            if self.effects[Effect::Pixelate as usize] != 0.0 {
                costumes.record_draw(self.costume, MipLevel::FULL_SIZE);
            }
            let level = Some(costumes.max_drawn_level(self.costume));
            if level != self.hull_level {
                self.hull_level = level;
                self.dirty_flags |= HULL | BOUNDS | COLLISION_BOUNDS;
            }
        }
    }

    #[inline]
    pub(crate) fn scale(&self) -> [f64; 2] {
        self.scale.map(f64::from)
    }

    pub(crate) fn effect_params(&self) -> EffectParams {
        EffectParams::new(&self.effects)
    }

    /// Returns whether collision samples four texels and not one.
    pub(crate) fn uses_linear_filter(&self, kind: CostumeKind, effects: &EffectParams) -> bool {
        uses_linear_filter(kind, effects, self.direction, self.scale())
    }

    /// Returns the fence margin for a bounding box whose shorter side is `side`. Validating the cached value is
    /// faster than computing it.
    #[inline(always)]
    pub(crate) fn get_fence_margin(&mut self, side: f64) -> f64 {
        let (cached, half) = (self.fence_margin, side / 2.0);
        if !(cached <= half && (half < cached + 1.0 || cached == FENCE_MARGIN)) {
            std::hint::cold_path();
            self.fence_margin = f64::from(half.min(FENCE_MARGIN) as u8);
        }
        self.fence_margin
    }

    /// Returns the bounding box of the costume's whole rectangle.
    #[inline(always)]
    pub(crate) fn get_bounding_box(&mut self, costumes: &mut Costumes) -> Rect {
        Rect::from_center(self.get_matrix(costumes).origin.map(f64::from), self.half_extent)
    }

    #[inline(always)]
    pub(crate) fn get_matrix(&mut self, costumes: &mut Costumes) -> Matrix {
        if self.dirty_flags & MATRIX != 0 {
            self.update_matrix(costumes);
        }
        let ([x, y], [right, up]) = (self.drawn_position(), self.offset);
        self.matrix.with_origin([right + x, up + y])
    }

    fn update_matrix(&mut self, costumes: &mut Costumes) {
        if self.dirty_flags & ROTATION != 0 {
            self.rotation = compute_rotation(self.direction);
        }
        let metrics = costumes.get_metrics(self.costume);
        (self.matrix, self.offset) =
            Matrix::from_placement(metrics.size, metrics.rotation_center, self.rotation, self.scale);
        self.half_extent = self.matrix.half_extent();
        self.dirty_flags &= !(MATRIX | ROTATION);
    }

    /// Returns the hull's vertices in stage coordinates, if it has been requested and is not empty.
    pub(crate) fn get_hull_vertices(
        &mut self,
        costumes: &mut Costumes,
    ) -> Option<impl Iterator<Item = [f64; 2]> + Clone> {
        let level = self.hull_level?;
        if self.dirty_flags & HULL != 0 {
            let hull = costumes.get_hull(self.costume, level, &self.effect_params());
            self.hull = (!hull.is_empty()).then_some(hull);
            self.dirty_flags &= !HULL;
        }
        let matrix = self.get_matrix(costumes);
        let vertices = self.hull.as_ref()?.iter();
        Some(vertices.map(move |vertex| matrix.apply(vertex.map(f64::from)).map(round_to_f32)))
    }

    /// Returns the hull's bounding box if the hull has been requested, and otherwise the whole costume's.
    pub(crate) fn get_fast_bounds(&mut self, costumes: &mut Costumes) -> Rect {
        if self.dirty_flags & BOUNDS != 0 {
            let hull_bounds = self.get_hull_vertices(costumes).map(Rect::from_points);
            self.bounds = hull_bounds.unwrap_or_else(|| self.get_bounding_box(costumes));
            self.dirty_flags &= !BOUNDS;
        }
        self.bounds
    }

    /// Returns the bounds within which others may touch this drawable. Scratch draws a candidate's costume, so this
    /// records a draw.
    #[inline]
    pub(crate) fn get_collision_bounds(&mut self, costumes: &mut Costumes) -> PixelRect {
        if self.dirty_flags & COLLISION_BOUNDS != 0 {
            self.update_collision_bounds(costumes);
        }
        self.collision_bounds
    }

    #[inline(never)]
    fn update_collision_bounds(&mut self, costumes: &mut Costumes) {
        self.collision_bounds = if self.visible {
            self.record_draw(costumes);
            self.get_fast_bounds(costumes).round_out()
        } else {
            PixelRect::EMPTY
        };
        self.dirty_flags &= !COLLISION_BOUNDS;
    }

    pub(crate) fn get_appearance(&mut self, costumes: &mut Costumes) -> Appearance {
        Appearance {
            costume: self.costume,
            matrix: self.get_matrix(costumes),
            effects: self.effect_params(),
            compositing: self.get_compositing(false),
            metrics: costumes.get_metrics(self.costume),
            direction: self.direction,
            scale: self.scale,
        }
    }
}
