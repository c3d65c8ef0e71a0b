//! The pen layer's commands, and its interface for a renderer.

use super::Stage;
use crate::costume::MipLevel;
use crate::drawable::DrawableId;
use crate::image_buffer::Image;
use crate::pen::PenChanges;
use crate::raster::{Pen, PenCommand, Stamp, Stroke};

impl Stage {
    /// Clears the pen layer.
    #[inline]
    pub fn clear_pen_layer(&mut self) {
        if self.options.records_pen {
            self.pen.clear();
        }
    }

    /// Draws a line from `from` to `to`, or a dot if they are equal.
    #[inline]
    pub fn draw_pen_line(&mut self, pen: &Pen, from: [f64; 2], to: [f64; 2]) {
        if self.options.records_pen {
            self.pen.push(PenCommand::Stroke(create_stroke(pen, from, to)), &mut self.costumes);
        }
    }

    /// Like [`Self::draw_pen_line`], with the clip box and blend mode of sprite `id`.
    #[inline]
    pub fn draw_sprite_line(&mut self, id: DrawableId, pen: &Pen, from: [f64; 2], to: [f64; 2]) {
        let drawable = &self.drawables[id.0 as usize];
        if drawable.compositing.is_none() {
            self.draw_pen_line(pen, from, to);
        } else if self.options.records_pen {
            let stroke = Box::new((create_stroke(pen, from, to), drawable.get_compositing(true)));
            self.pen.push(PenCommand::CompositedStroke(stroke), &mut self.costumes);
        }
    }

    /// Draws sprite `id`, visible or not, onto the pen layer.
    #[inline]
    pub fn draw_stamp(&mut self, id: DrawableId) {
        if self.options.records_pen {
            self.record_stamp(id);
        } else {
            // An unrecorded stamp still raises the mip level that collision uses.
            let (drawable, costumes) = self.borrow_drawable(id);
            costumes.record_draw(drawable.costume(), MipLevel::FULL_SIZE);
            drawable.record_draw(costumes);
        }
    }

    fn record_stamp(&mut self, id: DrawableId) {
        self.pen.create();
        if let Some(clip) = self.get_clamped_bounds(id, self.half_size) {
            let (drawable, costumes) = self.borrow_drawable(id);
            drawable.record_draw(costumes);
            let mut appearance = drawable.get_appearance(costumes);
            appearance.compositing = drawable.get_compositing(true);
            let stamp = Box::new(Stamp { appearance, clip });
            self.pen.push(PenCommand::Stamp(stamp), &mut self.costumes);
        }
    }

    /// Declares that [`Self::is_touching_color`] will not be called, so that commands which a renderer has taken are
    /// never rasterised on the CPU as well.
    pub fn disable_color_queries(&mut self) {
        self.pen.has_color_queries = false;
    }

    /// Undoes [`Self::disable_color_queries`]. Blend modes need the pixels that a renderer has taken.
    pub fn keep_pen_image(&mut self) {
        self.pen.has_color_queries = true;
    }

    /// Declares that a renderer keeps the pen layer at `size` pixels. The next [`PenChanges`] redraw the layer from
    /// its last clear, unless the log has been flushed since.
    ///
    /// Commands flushed before the first call are kept only at the stage's own resolution.
    pub fn attach_pen_renderer(&mut self, size: [u32; 2]) {
        self.pen.attach_renderer(size.map(|side| side.clamp(1, Image::MAX_SIDE)));
    }

    /// Returns every command since the pen layer was last cleared, or `None` if the log has been flushed since.
    pub fn get_pen_log(&self) -> Option<&[PenCommand]> {
        self.pen.get_complete_log()
    }

    /// Returns the commands that the renderer has not taken.
    pub fn pending_pen_commands(&self) -> &[PenCommand] {
        self.pen.pending_commands()
    }

    /// Returns whether the renderer has any change to take.
    pub fn has_pen_changes(&self) -> bool {
        self.pen.has_changes()
    }

    /// Takes the changes since the last call, with the first `command_count` pending commands. There are none before
    /// [`Self::attach_pen_renderer`].
    pub fn take_pen_changes(&mut self, command_count: usize) -> PenChanges {
        self.pen.take_changes(command_count)
    }
}

#[inline]
fn create_stroke(pen: &Pen, from: [f64; 2], to: [f64; 2]) -> Stroke {
    // Scratch centres lines of these two widths on pixels, so that they are crisp.
    let is_crisp = pen.diameter == 1.0 || pen.diameter == 3.0;
    let shift = if is_crisp { 0.5 } else { 0.0 };
    let [from, to] = [from, to].map(|end| end.map(|t| (t + shift) as f32));
    Stroke { from, to, pen: *pen }
}
