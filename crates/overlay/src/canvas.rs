//! Drawing in stage units, with the origin at the top left, at any scale.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontFamily, FontId, Galley, Id, Pos2, Rect, Response, Sense, StrokeKind, Ui, Vec2};
use scratch_runtime::Input;

pub(crate) const TEXT_COLOR: Color32 = Color32::from_rgb(0x57, 0x5E, 0x75);
pub(crate) const PANEL_COLOR: Color32 = Color32::from_rgb(0xE6, 0xF0, 0xFF);
pub(crate) const OUTLINE_COLOR: Color32 = Color32::from_black_alpha(38);
pub(crate) const ACCENT_COLOR: Color32 = Color32::from_rgb(0x85, 0x5C, 0xD6);
pub(crate) const CORNER_RADIUS: f32 = 4.0;
pub(crate) const BOLD_FAMILY: &str = "bold";
/// A tiny stage in a large window would otherwise need glyphs too large for egui to rasterise.
const MAX_FONT_PIXELS: f32 = 400.0;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub size: f32,
    pub is_bold: bool,
    pub color: Color32,
}

impl Style {
    pub const LABEL: Self = Self { size: 12.0, is_bold: true, color: TEXT_COLOR };
    pub const VALUE: Self = Self { size: 12.0, is_bold: false, color: Color32::WHITE };
}

/// Text that has been laid out.
pub(crate) struct Text {
    galley: Arc<Galley>,
    pub size: Vec2,
}

pub(crate) struct OverlayCanvas<'a> {
    pub ui: &'a mut Ui,
    /// The stage's size.
    pub stage: Vec2,
    /// Points per stage unit.
    pub scale: f32,
    /// The rectangles of the widgets drawn so far.
    pub panels: Vec<Rect>,
    pub inputs: Vec<Input>,
    pub painter: egui::Painter,
    area: Rect,
}

impl<'a> OverlayCanvas<'a> {
    pub fn new(ui: &'a mut Ui, area: Rect, stage: Vec2) -> Self {
        let painter = ui.painter_at(area);
        Self { ui, stage, scale: area.width() / stage.x, panels: Vec::new(), inputs: Vec::new(), painter, area }
    }

    pub fn to_screen(&self, rect: Rect) -> Rect {
        (rect * self.scale).translate(self.area.min.to_vec2())
    }

    /// Makes `rect` interactive. While it is pressed, also returns the pointer's position.
    pub fn interact(&self, rect: Rect, id: Id, sense: Sense) -> (Response, Option<Pos2>) {
        let response = self.ui.interact(self.to_screen(rect).intersect(self.area), id, sense);
        let pointer = response.interact_pointer_pos().map(|point| ((point - self.area.min) / self.scale).to_pos2());
        (response, pointer)
    }

    /// Calls `draw`, clipped to `rect`.
    pub fn with_clip_rect(&mut self, rect: Rect, draw: impl FnOnce(&Self)) {
        let inner = self.painter.with_clip_rect(self.to_screen(rect));
        let outer = std::mem::replace(&mut self.painter, inner);
        draw(self);
        self.painter = outer;
    }

    /// Draws a widget's background, and records `rect` in `panels`.
    pub fn draw_panel(&mut self, rect: Rect, radius: f32, fill: Color32) {
        self.panels.push(rect);
        self.fill_outlined(rect, radius, fill);
    }

    pub fn fill_outlined(&self, rect: Rect, radius: f32, fill: Color32) {
        self.fill(rect, radius, fill);
        let stroke = (self.scale, OUTLINE_COLOR);
        self.painter.rect_stroke(self.to_screen(rect), radius * self.scale, stroke, StrokeKind::Inside);
    }

    pub fn fill(&self, rect: Rect, radius: f32, color: Color32) {
        self.painter.rect_filled(self.to_screen(rect), radius * self.scale, color);
    }

    pub fn get_font(&self, style: Style) -> FontId {
        let family = if style.is_bold { FontFamily::Name(BOLD_FAMILY.into()) } else { FontFamily::Proportional };
        FontId::new((style.size * self.scale).min(MAX_FONT_PIXELS / self.ui.pixels_per_point()), family)
    }

    /// Lays out `text`, wrapped at `width`.
    pub fn layout_paragraph(&self, text: &str, style: Style, width: f32) -> Text {
        self.layout_text(text, style, TextWrapping::wrap_at_width(width * self.scale))
    }

    /// Lays out `text` on one line, truncated at `width`.
    pub fn layout_line(&self, text: &str, style: Style, width: f32) -> Text {
        self.layout_text(text, style, TextWrapping::truncate_at_width(width * self.scale))
    }

    fn layout_text(&self, text: &str, style: Style, wrap: TextWrapping) -> Text {
        let job = LayoutJob::simple_singleline(text.replace(char::is_control, " "), self.get_font(style), style.color);
        let galley = self.painter.layout_job(LayoutJob { wrap, ..job });
        Text { size: galley.size() / self.scale, galley }
    }

    pub fn draw_text(&self, text: Text, align: Align2, within: Rect) {
        let rect_on_screen = self.to_screen(align.align_size_within_rect(text.size, within));
        self.painter.galley(rect_on_screen.min, text.galley, TEXT_COLOR);
    }
}
