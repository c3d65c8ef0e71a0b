//! Reads gamepads, and reports their changes.

#[cfg_attr(target_os = "linux", path = "joydev.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod driver;

use scratch_runtime::{DeviceEvent, GamepadState};

/// A browser has this many too.
const MAX_GAMEPADS: usize = 4;

pub struct Gamepads {
    driver: driver::Driver,
    reported: [Option<GamepadState>; MAX_GAMEPADS],
}

impl Gamepads {
    pub fn open() -> Self {
        Self { driver: driver::Driver::open(), reported: Default::default() }
    }

    /// Returns an event for each gamepad that has changed since the last call.
    pub fn poll_events(&mut self) -> Vec<DeviceEvent> {
        let mut states = self.driver.read_states().into_iter();
        let update = |(index, reported): (u8, &mut Option<GamepadState>)| {
            let mut state = states.next().flatten();
            // A recording stores five decimal places exactly.
            for value in state.iter_mut().flat_map(|state| state.axes.iter_mut().chain(&mut state.buttons)) {
                *value = (*value * 1e5).round() / 1e5 + 0.0;
            }
            (std::mem::replace(reported, state.clone()) != state).then_some(DeviceEvent::Gamepad { index, state })
        };
        (0..).zip(&mut self.reported).filter_map(update).collect()
    }
}
