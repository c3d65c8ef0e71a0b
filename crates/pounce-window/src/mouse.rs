//! Maps pointer events to Scratch's mouse inputs, and detects drags.

use std::time::{Duration, Instant};

use egui::Pos2;
use scratch_runtime::{Input, MouseButton};

use crate::layout::Layout;

/// As in Scratch, a press becomes a drag once it has moved this many points or lasted this long.
const DRAG_DISTANCE: f32 = 3.0;
const DRAG_DELAY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Mouse {
    pub point: Pos2,
    /// The buttons that were pressed on the stage.
    held: Vec<MouseButton>,
    /// The position and time of the left button's press, until it becomes a drag.
    press: Option<(Pos2, Instant)>,
}

impl Mouse {
    pub fn move_to(&mut self, point: Pos2, layout: Layout) -> Vec<Input> {
        self.point = point;
        let moved = Input::Mouse { position: layout.to_stage_coordinates(point), button: None };
        self.start_drag(layout).into_iter().chain([moved]).collect()
    }

    pub fn press(&mut self, button: MouseButton, layout: Layout) -> Input {
        self.held.push(button);
        self.press = (button == MouseButton::Left).then(|| (self.point, Instant::now()));
        Input::Mouse { position: layout.to_stage_coordinates(self.point), button: Some((button, true)) }
    }

    /// Releases `button`, or every button if it is `None`.
    pub fn release(&mut self, button: Option<MouseButton>, layout: Layout) -> Vec<Input> {
        self.press = None;
        let position = layout.to_stage_coordinates(self.point);
        let released = self.held.extract_if(.., |held| button.is_none_or(|button| button == *held));
        released.map(|button| Input::Mouse { position, button: Some((button, false)) }).collect()
    }

    /// Returns the time at which a stationary press becomes a drag.
    pub fn drag_time(&self) -> Option<Instant> {
        self.press.map(|(_, time)| time + DRAG_DELAY)
    }

    /// Returns a drag input if the press has moved far enough or lasted long enough.
    pub fn start_drag(&mut self, layout: Layout) -> Option<Input> {
        let is_drag = |&mut (from, time): &mut (Pos2, Instant)| {
            from.distance(self.point) > DRAG_DISTANCE || time.elapsed() >= DRAG_DELAY
        };
        self.press.take_if(is_drag).map(|(from, _)| Input::Drag(layout.to_stage_coordinates(from)))
    }
}
