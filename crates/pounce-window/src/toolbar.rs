//! The controls above the stage.

use egui::{Align2, Color32, FontId, Id, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};

use crate::layout::TOOLBAR_HEIGHT;

pub const BACKGROUND: Color32 = Color32::from_rgb(0xF2, 0xF4, 0xF8);
pub const TEXT_COLOR: Color32 = Color32::from_rgb(0x57, 0x5E, 0x75);
const GREEN: Color32 = Color32::from_rgb(0x4C, 0xBF, 0x56);
const AMBER: Color32 = Color32::from_rgb(0xFF, 0xAB, 0x19);
const RED: Color32 = Color32::from_rgb(0xEC, 0x59, 0x59);
const HIGHLIGHT_COLOR: Color32 = Color32::from_rgb(0xDD, 0xD5, 0xF0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    Flag,
    Pause,
    Stop,
    Turbo,
    Open,
    FullScreen,
}

pub struct Toolbar {
    pub is_busy: bool,
    pub is_paused: bool,
    pub is_turbo: bool,
    pub rate: Option<u32>,
    pub opens_files: bool,
}

impl Toolbar {
    /// Draws the toolbar at the top of the window, and returns the control that was clicked.
    pub fn show(&self, ui: &Ui, width: f32) -> Option<Control> {
        let square = |x| Rect::from_min_size(egui::pos2(x, 0.0), Vec2::splat(TOOLBAR_HEIGHT));
        ui.painter().rect_filled(square(0.0).with_max_x(width), 0.0, BACKGROUND);
        let from_left = (0u8..).map(|index| f32::from(index) * TOOLBAR_HEIGHT);
        let right = &[Control::FullScreen, Control::Open][..1 + usize::from(self.opens_files)];
        if let Some(rate) = self.rate.filter(|_| !self.is_paused) {
            let end = square(width - right.len() as f32 * TOOLBAR_HEIGHT - 8.0).left_center();
            ui.painter().text(end, Align2::RIGHT_CENTER, format!("{rate} fps"), FontId::proportional(12.0), TEXT_COLOR);
        }
        let left = from_left.clone().zip(&[Control::Flag, Control::Pause, Control::Stop, Control::Turbo]);
        let controls = left.chain(from_left.map(|x| width - TOOLBAR_HEIGHT - x).zip(right));
        controls.fold(None, |clicked, (x, &control)| {
            self.show_button(ui, square(x), control).then_some(control).or(clicked)
        })
    }

    fn show_button(&self, ui: &Ui, rect: Rect, control: Control) -> bool {
        let (hint, is_highlighted) = match control {
            Control::Flag => ("Go", self.is_busy),
            Control::Pause => (if self.is_paused { "Resume" } else { "Pause" }, self.is_paused),
            Control::Stop => ("Stop", false),
            Control::Turbo => ("Turbo mode", self.is_turbo),
            Control::Open => ("Open a project (Ctrl+O)", false),
            Control::FullScreen => ("Full screen (F11)", false),
        };
        let response = ui.interact(rect, Id::unique(control), Sense::CLICK).on_hover_text(hint);
        if is_highlighted || response.hovered() {
            ui.painter().rect_filled(
                rect.shrink(2.0),
                4.0,
                if is_highlighted { HIGHLIGHT_COLOR } else { HIGHLIGHT_COLOR.gamma_multiply(0.5) },
            );
        }
        ui.painter().extend(self.build_icon(control, rect.shrink(8.0)));
        response.clicked()
    }

    /// Icons are drawn on a grid of 16 by 16.
    fn build_icon(&self, control: Control, rect: Rect) -> Vec<Shape> {
        let points = |grid: &[(u8, u8)]| {
            grid.iter().map(|&(x, y)| rect.lerp_inside(vec2(x.into(), y.into()) / 16.0)).collect::<Vec<_>>()
        };
        let solid = |color, grid: &[_]| Shape::convex_polygon(points(grid), color, Stroke::NONE);
        let line = |color, grid: &[_]| Shape::line(points(grid), (1.6, color));
        match control {
            Control::Flag => vec![
                line(GREEN, &[(1, 0), (1, 16)]),
                solid(GREEN, &[(1, 1), (5, 0), (9, 1), (9, 10), (1, 10)]),
                solid(GREEN, &[(8, 2), (16, 2), (16, 11), (12, 12), (8, 11)]),
            ],
            Control::Pause if self.is_paused => vec![solid(AMBER, &[(3, 1), (15, 8), (3, 15)])],
            Control::Pause => [2, 10].map(|x| solid(AMBER, &[(x, 1), (x + 4, 1), (x + 4, 15), (x, 15)])).into(),
            Control::Stop => vec![solid(
                if self.is_busy { RED } else { RED.gamma_multiply(0.5) },
                &[(5, 0), (11, 0), (16, 5), (16, 11), (11, 16), (5, 16), (0, 11), (0, 5)],
            )],
            Control::Turbo => {
                let color = if self.is_turbo { AMBER } else { TEXT_COLOR };
                vec![solid(color, &[(10, 0), (9, 9), (2, 9)]), solid(color, &[(7, 7), (14, 7), (6, 16)])]
            }
            Control::Open => {
                vec![Shape::closed_line(
                    points(&[(1, 2), (6, 2), (8, 4), (15, 4), (15, 14), (1, 14)]),
                    (1.6, TEXT_COLOR),
                )]
            }
            Control::FullScreen => {
                let sides = [(1, 6), (15, 10)];
                let corner = |(x, inner_x), (y, inner_y)| line(TEXT_COLOR, &[(x, inner_y), (x, y), (inner_x, y)]);
                sides.into_iter().flat_map(|x| sides.map(|y| corner(x, y))).collect()
            }
        }
    }
}

/// Draws `message` in a banner of `width` below the toolbar.
pub fn show_notice(ui: &Ui, width: f32, message: &str) {
    const PADDING: Vec2 = Vec2::splat(8.0);
    let galley =
        ui.painter().layout(message.to_owned(), FontId::proportional(13.0), Color32::BLACK, width - 2.0 * PADDING.x);
    let banner = Rect::from_min_size(egui::pos2(0.0, TOOLBAR_HEIGHT), vec2(width, galley.size().y + 2.0 * PADDING.y));
    ui.painter().rect_filled(banner, 0.0, AMBER);
    ui.painter().galley(banner.min + PADDING, galley, Color32::BLACK);
}
