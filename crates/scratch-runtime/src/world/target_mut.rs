//! Changes a target, and keeps its drawable in step.

use scratch_blocks::looks::GraphicEffect;
use scratch_blocks::motion::RotationStyle;
use scratch_stage::{Effect, Stage};
use scratch_value::{Units, math};

use super::sprite::SpriteState;
use super::target::{Bubble, SpriteProperties, Target};

/// Changes one target. As in Scratch, the stage ignores changes of position, direction, size and visibility.
pub struct TargetMut<'a> {
    pub(super) target: &'a mut Target,
    pub(super) sprites: &'a [SpriteState],
    pub(super) stage: &'a mut Stage,
    pub(super) needs_redraw: &'a mut bool,
}

impl std::ops::Deref for TargetMut<'_> {
    type Target = Target;
    #[inline(always)]
    fn deref(&self) -> &Target {
        self.target
    }
}

impl TargetMut<'_> {
    #[inline(always)]
    fn properties(&mut self) -> &mut SpriteProperties {
        &mut self.target.state.properties
    }

    #[inline(always)]
    fn redraw_if_visible(&mut self) {
        *self.needs_redraw |= self.is_visible();
    }

    /// Moves it within the fence, and tells no listener.
    #[inline(always)]
    pub(crate) fn set_position(&mut self, position: [f64; 2]) {
        self.properties().position = self.stage.move_fenced(self.target.drawable, position);
        self.redraw_if_visible();
    }

    /// Returns the unit vector of its direction.
    #[inline]
    pub fn heading(&mut self) -> [f64; 2] {
        let properties = self.properties();
        if properties.cached_heading.0 != properties.direction {
            let radians = math::radians(90.0 - properties.direction);
            properties.cached_heading = (properties.direction, [radians.cos(), radians.sin()]);
        }
        properties.cached_heading.1
    }

    /// Sets its direction in degrees, unless `direction` is infinite.
    #[inline]
    pub fn set_direction(&mut self, direction: f64) {
        if direction.is_finite() && !self.is_stage() {
            self.properties().direction = math::wrap(direction, -179.0, 180.0);
            self.update_orientation();
        }
    }

    /// Sets how its direction turns its costume.
    pub fn set_rotation_style(&mut self, style: RotationStyle) {
        self.properties().rotation_style = style;
        self.update_orientation();
    }

    /// Sets its size in percent, within the limits for its costume.
    #[inline]
    pub fn set_size(&mut self, size: f64) {
        if !self.is_stage() {
            self.properties().size = self.stage.clamp_size(self.target.drawable, size);
            self.update_orientation();
        }
    }

    /// Sets the `factors` by which its drawn width and height are multiplied. Its size stays the same.
    pub fn set_stretch(&mut self, factors: [f64; 2]) {
        if !self.is_stage() {
            self.properties().stretch = factors;
            self.update_orientation();
        }
    }

    /// Returns the nearest position that fencing would allow it, even if fencing is off.
    pub fn get_fenced_position(&mut self) -> [f64; 2] {
        self.stage.get_fenced_position(self.target.drawable, self.target.position())
    }

    #[inline]
    pub(crate) fn update_orientation(&mut self) {
        let SpriteProperties { direction, size, stretch, rotation_style, .. } = *self.properties();
        let (drawn_direction, horizontal_scale) = match rotation_style {
            RotationStyle::AllAround => (direction, size),
            RotationStyle::LeftRight if direction < 0.0 => (90.0, -size),
            RotationStyle::LeftRight | RotationStyle::Fixed => (90.0, size),
        };
        self.stage.set_orientation(
            self.target.drawable,
            drawn_direction,
            [horizontal_scale * stretch[0], size * stretch[1]],
        );
        self.redraw_if_visible();
    }

    /// Shows or hides it, with its bubble.
    pub fn set_visible(&mut self, is_visible: bool) {
        if !self.is_stage() {
            self.properties().is_visible = is_visible;
            self.stage.set_visible(self.target.drawable, is_visible);
            self.redraw_if_visible();
        }
        if !self.bubble().is_empty() {
            self.update_bubble();
        }
    }

    /// Sets whether the user can drag it.
    pub fn set_draggable(&mut self, is_draggable: bool) {
        self.properties().is_draggable = is_draggable && !self.is_stage();
    }

    /// Switches to the costume at `index`, which counts from 0, is rounded and wraps around.
    #[inline]
    pub fn set_costume(&mut self, index: f64) {
        let costumes = &self.sprites[self.target.sprite.0 as usize].costumes;
        let truncated = index as usize;
        let index = if truncated < costumes.len() && truncated as f64 == index {
            truncated
        } else {
            let rounded = Some(math::round(index)).filter(|rounded| rounded.is_finite()).unwrap_or(0.0);
            (math::wrap(rounded, 0.0, (costumes.len() - 1) as f64) as usize).min(costumes.len() - 1)
        };
        self.stage.set_costume(self.target.drawable, costumes[index]);
        self.properties().costume = index;
        self.redraw_if_visible();
    }

    /// Sets a graphic `effect` to `amount`, within that effect's bounds.
    #[inline]
    pub fn set_effect(&mut self, effect: GraphicEffect, amount: f64) {
        let (stage_effect, amount) = match effect {
            GraphicEffect::Color => (Effect::Color, amount),
            GraphicEffect::Fisheye => (Effect::Fisheye, amount),
            GraphicEffect::Whirl => (Effect::Whirl, amount),
            GraphicEffect::Pixelate => (Effect::Pixelate, amount),
            GraphicEffect::Mosaic => (Effect::Mosaic, amount),
            GraphicEffect::Brightness => (Effect::Brightness, amount.clamp(-100.0, 100.0)),
            GraphicEffect::Ghost => (Effect::Ghost, amount.clamp(0.0, 100.0)),
        };
        self.properties().effects[effect as usize] = amount;
        self.stage.set_effect(self.target.drawable, stage_effect, amount);
        self.redraw_if_visible();
    }

    /// Sets every graphic effect to 0.
    pub fn clear_effects(&mut self) {
        GraphicEffect::ALL.iter().for_each(|&effect| self.set_effect(effect, 0.0));
    }

    /// Replaces its bubble. That is global, since bubbles lie among the layers.
    pub(crate) fn set_bubble(&mut self, text: Vec<u16>, is_thought: bool) {
        self.target.bubble = Bubble { text, is_thought, serial: self.target.bubble.serial + 1 };
        self.update_bubble();
    }

    pub(crate) fn clear_bubble(&mut self) {
        self.set_bubble(Vec::new(), false);
    }

    fn update_bubble(&mut self) {
        let Target { drawable, ref bubble, .. } = *self.target;
        if self.is_visible() && !bubble.text.is_empty() {
            self.stage.show_bubble(drawable, &Units::Utf16(&bubble.text).to_string_lossy(), bubble.is_thought);
            *self.needs_redraw = true;
        } else {
            *self.needs_redraw |= self.stage.hide_bubble(drawable);
        }
    }
}
