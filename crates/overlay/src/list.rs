//! Draws list monitors.

use egui::{Align2, Color32, Id, Rect, Sense, pos2, vec2};

use crate::canvas::{CORNER_RADIUS, OverlayCanvas, PANEL_COLOR, Style, TEXT_COLOR};
use crate::scrolling::{HEADER_HEIGHT, ROW_HEIGHT, ScrollPositions, count_visible_rows, get_max_top_row};
use crate::snapshot::{ListWindow, MonitorView};

const BAR_WIDTH: f32 = 8.0;
const MIN_THUMB_HEIGHT: f32 = 16.0;

pub(crate) fn show(
    canvas: &mut OverlayCanvas,
    rect: Rect,
    view: &MonitorView,
    list: &ListWindow,
    scrolling: &mut ScrollPositions,
) {
    let body = rect.shrink2(vec2(1.0, HEADER_HEIGHT));
    canvas.draw_panel(rect, CORNER_RADIUS, Color32::WHITE);
    canvas.fill_outlined(body.expand2(vec2(1.0, 0.0)), 0.0, PANEL_COLOR);
    let label = |text: &str| canvas.layout_line(text, Style::LABEL, rect.width() - 6.0);
    canvas.draw_text(label(&view.label), Align2::CENTER_CENTER, rect.with_max_y(body.top()));
    canvas.draw_text(label(&format!("length {}", list.length)), Align2::CENTER_CENTER, rect.with_min_y(body.bottom()));
    if list.length == 0 {
        let empty = canvas.layout_line("(empty)", Style { color: TEXT_COLOR, ..Style::VALUE }, body.width());
        return canvas.draw_text(empty, Align2::CENTER_TOP, body.shrink(5.0));
    }

    let mut top = scrolling.get_top_row(view.monitor, list.size, list.length);
    let mut rows = body;
    if get_max_top_row(list.size, list.length) > 0.0 && body.height() > MIN_THUMB_HEIGHT {
        rows.max.x -= BAR_WIDTH;
        let scrolled = show_scroll_bar(canvas, body, view.monitor, list, top);
        if scrolled != top {
            top = scrolled;
            scrolling.set_top_row(view.monitor, top);
        }
    }
    canvas.with_clip_rect(rows, |canvas| {
        for (index, item) in (list.first..).zip(&list.items) {
            let y = rows.top() + (index as f64 - top) as f32 * ROW_HEIGHT;
            let row = Rect::from_min_size(pos2(rows.left(), y), vec2(rows.width(), ROW_HEIGHT)).shrink2(vec2(3.0, 1.0));
            if row.intersects(rows) {
                let number = canvas.layout_line(&(index + 1).to_string(), Style::LABEL, f32::INFINITY);
                let cell = row.with_min_x(row.left() + number.size.x + 5.0);
                let inside = cell.shrink2(vec2(5.0, 0.0));
                canvas.draw_text(number, Align2::LEFT_CENTER, row);
                canvas.fill_outlined(cell, CORNER_RADIUS, view.color);
                canvas.draw_text(
                    canvas.layout_line(item, Style::VALUE, inside.width().max(0.0)),
                    Align2::LEFT_CENTER,
                    inside,
                );
            }
        }
    });
}

/// Draws the scroll bar, and returns `top` updated by the wheel and the bar.
fn show_scroll_bar(canvas: &OverlayCanvas, body: Rect, monitor: usize, list: &ListWindow, mut top: f64) -> f64 {
    let (bar, last) = (body.with_min_x(body.right() - BAR_WIDTH), get_max_top_row(list.size, list.length));
    let thumb = (bar.height() * (count_visible_rows(list.size) / list.length as f64) as f32).max(MIN_THUMB_HEIGHT);
    let knob_range = bar.shrink2(vec2(0.0, thumb / 2.0));
    if let (_, Some(pointer)) = canvas.interact(bar, Id::unique(("scroll bar", monitor)), Sense::DRAG) {
        top = f64::from((pointer.y - knob_range.top()) / knob_range.height().max(1.0)) * last;
    } else if canvas.ui.rect_contains_pointer(canvas.to_screen(body)) {
        top -= f64::from(canvas.ui.input(|input| input.smooth_scroll_delta().y) / ROW_HEIGHT);
    }
    let top = top.clamp(0.0, last);
    let center = knob_range.lerp_inside(vec2(0.5, (top / last) as f32));
    canvas.fill(
        Rect::from_center_size(center, vec2(BAR_WIDTH - 3.0, thumb - 2.0)),
        3.0,
        TEXT_COLOR.gamma_multiply(0.5),
    );
    top
}
