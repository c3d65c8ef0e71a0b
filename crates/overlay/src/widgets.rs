//! Lays out all widgets, and holds their state between frames.

use egui::{Pos2, Rect, Ui, Vec2};
use scratch_runtime::Input;

use crate::canvas::OverlayCanvas;
use crate::scrolling::ScrollPositions;
use crate::snapshot::MonitorSnapshot;
use crate::{monitors, question};

/// The widgets' state between frames.
#[derive(Default)]
pub struct Overlay {
    scrolling: ScrollPositions,
    /// The position assigned to each monitor that has none in the project, when it was first shown.
    auto_positions: Vec<(usize, Pos2)>,
    answer: Option<String>,
    widget_rects: Vec<Rect>,
}

impl Overlay {
    /// Lays out the widgets of `snapshot` over a stage that fills `area`, and returns the user's inputs.
    pub fn show(&mut self, ui: &mut Ui, area: Rect, snapshot: &MonitorSnapshot) -> Vec<Input> {
        let stage = Vec2::from(snapshot.stage_size.map(|side| side as f32));
        let mut canvas = OverlayCanvas::new(ui, area, stage);
        for view in &snapshot.monitors {
            monitors::show(&mut canvas, view, &mut self.auto_positions, &mut self.scrolling);
        }
        match &snapshot.question {
            Some(question) => question::show(&mut canvas, question, &mut self.answer),
            None => self.answer = None,
        }
        self.widget_rects = canvas.panels.iter().map(|&panel| canvas.to_screen(panel).intersect(area)).collect();
        canvas.inputs
    }

    /// Returns whether a widget covered `point` in the last frame, so that a click there must not reach the stage.
    pub fn covers(&self, point: Pos2) -> bool {
        self.widget_rects.iter().any(|panel| panel.contains(point))
    }

    /// Returns the scroll positions, which determine the items that [`MonitorSnapshot::of`] copies.
    pub fn scrolling(&self) -> &ScrollPositions {
        &self.scrolling
    }
}
