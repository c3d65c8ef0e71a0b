//! Positions monitors, and draws those that show a single value.

use egui::{Align2, Color32, Id, Pos2, Rect, Sense, Vec2, pos2, vec2};
use scratch_ast::MonitorMode;
use scratch_runtime::Input;

use crate::canvas::{ACCENT_COLOR, CORNER_RADIUS, OverlayCanvas, PANEL_COLOR, Style};
use crate::list;
use crate::scrolling::ScrollPositions;
use crate::snapshot::{Content, MonitorView};

/// Between a monitor's outer edge and its content, and between label and value.
const MARGIN: Vec2 = vec2(9.0, 4.0);
const MIN_VALUE_SIZE: Vec2 = vec2(44.0, 14.0);
const MIN_LARGE_SIZE: Vec2 = vec2(50.0, 24.0);
const SLIDER_HEIGHT: f32 = 20.0;
const KNOB_SIZE: f32 = 14.0;
/// The spacing between automatically positioned monitors.
const GAP: f32 = 5.0;

pub(crate) fn show(
    canvas: &mut OverlayCanvas,
    view: &MonitorView,
    auto_positions: &mut Vec<(usize, Pos2)>,
    scrolling: &mut ScrollPositions,
) {
    let mut allocate_rect = |canvas: &OverlayCanvas, size| {
        let previous = auto_positions.iter().find(|(monitor, _)| *monitor == view.monitor).map(|&(_, corner)| corner);
        let corner = view.corner.or(previous).unwrap_or_else(|| {
            let corner = find_free_position(&canvas.panels, canvas.stage, size);
            auto_positions.push((view.monitor, corner));
            corner
        });
        Rect::from_min_size(corner, size)
    };
    let max_width = canvas.stage.x - view.corner.map_or(GAP, |corner| corner.x) - 2.0 * MARGIN.x;
    match &view.content {
        Content::List(window) => {
            let rect = allocate_rect(canvas, window.size);
            list::show(canvas, rect, view, window, scrolling);
        }
        Content::Value { text, mode: MonitorMode::Large } => {
            let value =
                canvas.layout_paragraph(text, Style { size: 16.0, ..Style::VALUE }, max_width.max(MIN_LARGE_SIZE.x));
            let rect = allocate_rect(canvas, (value.size + vec2(10.0, 5.0)).max(MIN_LARGE_SIZE));
            canvas.draw_panel(rect, CORNER_RADIUS, view.color);
            canvas.draw_text(value, Align2::CENTER_CENTER, rect);
        }
        Content::Value { text, mode } => {
            let label = canvas.layout_line(&view.label, Style::LABEL, canvas.stage.x);
            let value = canvas.layout_paragraph(
                text,
                Style::VALUE,
                (max_width - label.size.x - MARGIN.x).max(MIN_VALUE_SIZE.x),
            );
            let value_size = (value.size + vec2(4.0, 0.0)).max(MIN_VALUE_SIZE);
            let below = if matches!(mode, MonitorMode::Slider { .. }) { SLIDER_HEIGHT } else { 0.0 };
            let rect = allocate_rect(canvas, value_size + vec2(label.size.x + MARGIN.x, below) + 2.0 * MARGIN);
            let (row, rest) = rect.shrink2(MARGIN).split_top_bottom_at_y(rect.top() + MARGIN.y + value_size.y);
            let value_rect = Align2::RIGHT_TOP.align_size_within_rect(value_size, row);
            canvas.draw_panel(rect, CORNER_RADIUS, PANEL_COLOR);
            canvas.draw_text(label, Align2::LEFT_CENTER, row);
            canvas.fill(value_rect, CORNER_RADIUS, view.color);
            canvas.draw_text(value, Align2::CENTER_CENTER, value_rect);
            if let MonitorMode::Slider { min, max, whole } = *mode {
                Slider { min, max, whole }.show(canvas, rest, view.monitor, text.trim().parse().ok());
            }
        }
    }
}

/// Returns the first position, in column-major order, at which a monitor of `size` overlaps none of `occupied`.
fn find_free_position(occupied: &[Rect], stage: Vec2, size: Vec2) -> Pos2 {
    let edges = |edge: fn(&Rect) -> f32| std::iter::once(0.0).chain(occupied.iter().map(edge)).map(|edge| edge + GAP);
    let corners = edges(Rect::right).flat_map(|x| edges(Rect::bottom).map(move |y| pos2(x, y)));
    let is_free = |&corner: &Pos2| {
        let rect = Rect::from_min_size(corner, size);
        rect.right() <= stage.x && rect.bottom() <= stage.y && !occupied.iter().any(|other| other.intersects(rect))
    };
    corners.filter(is_free).min_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y))).unwrap_or(pos2(GAP, GAP))
}

struct Slider {
    min: f64,
    max: f64,
    whole: bool,
}

impl Slider {
    fn show(&self, canvas: &mut OverlayCanvas, rect: Rect, monitor: usize, mut value: Option<f64>) {
        let knob_range = rect.shrink2(vec2(KNOB_SIZE / 2.0, 0.0));
        let (_, pointer) = canvas.interact(rect, Id::unique(("slider", monitor)), Sense::DRAG);
        if let Some(pointer) = pointer {
            let chosen = self.value_at(f64::from((pointer.x - knob_range.left()) / knob_range.width()));
            if value.replace(chosen) != Some(chosen) {
                canvas.inputs.push(Input::Slider { monitor, value: chosen });
            }
        }
        let fraction =
            value.map(|value| (value - self.min) / (self.max - self.min)).filter(|fraction| !fraction.is_nan());
        let knob = knob_range.lerp_inside(vec2(fraction.map_or(0.5, |fraction| fraction.clamp(0.0, 1.0) as f32), 0.5));
        let track = Rect::from_center_size(rect.center(), vec2(rect.width(), 6.0));
        canvas.fill_outlined(track, 3.0, Color32::WHITE);
        canvas.fill(track.with_max_x(knob.x), 3.0, ACCENT_COLOR);
        canvas.fill(Rect::from_center_size(knob, Vec2::splat(KNOB_SIZE)), KNOB_SIZE / 2.0, ACCENT_COLOR);
    }

    /// Returns the value at `fraction` of the range, in steps of 1 or 0.01 from `min`.
    fn value_at(&self, fraction: f64) -> f64 {
        let steps_per_unit = if self.whole { 1.0 } else { 100.0 };
        let steps = ((self.max - self.min).max(0.0) * steps_per_unit + 1e-6).floor();
        let value = self.min + (fraction.clamp(0.0, 1.0) * steps).round() / steps_per_unit;
        (value * 1e6).round() / 1e6
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slider_moves_in_steps_and_stays_in_its_range() {
        let values = |min, max, whole| [-1.0, 0.26, 2.0].map(|fraction| Slider { min, max, whole }.value_at(fraction));
        assert_eq!(values(0.0, 10.0, true), [0.0, 3.0, 10.0]);
        assert_eq!(values(0.1, 0.3, false), [0.1, 0.15, 0.3]);
        assert_eq!(values(5.0, 1.0, true), [5.0; 3]);
    }

    #[test]
    fn monitors_without_a_position_fill_a_column_and_then_the_next() {
        let (stage, size, mut occupied) = (vec2(480.0, 360.0), vec2(100.0, 150.0), Vec::new());
        for expected in [pos2(5.0, 5.0), pos2(5.0, 160.0), pos2(110.0, 5.0)] {
            assert_eq!(find_free_position(&occupied, stage, size), expected);
            occupied.push(Rect::from_min_size(expected, size));
        }
    }
}
