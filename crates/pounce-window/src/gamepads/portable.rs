//! Gamepads on Windows and macOS.

use gilrs::{Axis, Button, Gilrs, GilrsBuilder};
use scratch_runtime::GamepadState;

/// With the sign that makes each grow rightwards or downwards.
const AXES: [(Axis, f64); 4] =
    [(Axis::LeftStickX, 1.0), (Axis::LeftStickY, -1.0), (Axis::RightStickX, 1.0), (Axis::RightStickY, -1.0)];

#[rustfmt::skip]
const BUTTONS: [Button; 17] = [
    Button::South, Button::East, Button::West, Button::North,
    Button::LeftTrigger, Button::RightTrigger, Button::LeftTrigger2, Button::RightTrigger2,
    Button::Select, Button::Start, Button::LeftThumb, Button::RightThumb,
    Button::DPadUp, Button::DPadDown, Button::DPadLeft, Button::DPadRight, Button::Mode,
];

pub struct Driver(Option<Gilrs>);

impl Driver {
    pub fn open() -> Self {
        Self(GilrsBuilder::new().build().ok())
    }

    /// Returns the state of each gamepad, by its index.
    pub fn read_states(&mut self) -> Vec<Option<GamepadState>> {
        let Some(gilrs) = &mut self.0 else { return Vec::new() };
        while gilrs.next_event().is_some() {}
        let read_state = |(_, gamepad): (_, gilrs::Gamepad)| {
            let read_button = |button| gamepad.button_data(button).map_or(0.0, |data| data.value().into());
            let axes = AXES.map(|(axis, sign)| sign * f64::from(gamepad.value(axis))).into();
            Some(GamepadState { axes, buttons: BUTTONS.map(read_button).into() })
        };
        gilrs.gamepads().map(read_state).collect()
    }
}
