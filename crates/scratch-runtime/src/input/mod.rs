//! The user's input: events, and the state that they leave.

mod devices;
mod keys;
mod storage;

use scratch_blocks::results::StringValue;
use scratch_stage::Camera;

pub use self::devices::{DeviceEvent, GamepadState, WindowState};
pub use self::keys::{Key, is_key_name};
pub use self::storage::{StorageChange, StorageItems, StorageKey, StoredString, StoredValue};
use crate::ids::TargetId;

/// A button of the mouse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the documentation")]
pub enum MouseButton {
    #[default]
    Left,
    Middle,
    Right,
}

/// An input event. Positions are in stage coordinates: from the centre, with y upwards.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// A key is pressed, repeats, or is released.
    Key {
        /// Its name in Scratch, such as `space`, or the character that it types.
        name: String,
        /// Whether it is now down.
        down: bool,
    },
    /// The mouse moves, and a button may change.
    Mouse {
        /// Its position.
        position: [f64; 2],
        /// The button, and whether it is now down.
        button: Option<(MouseButton, bool)>,
    },
    /// The wheel turns.
    Wheel {
        /// Whether it turns upwards.
        up: bool,
    },
    /// The draggable sprite at this position, if there is one, follows the mouse until the button is released.
    Drag([f64; 2]),
    /// A variable's slider is set.
    Slider {
        /// The index of its monitor in the program.
        monitor: usize,
        /// Its value.
        value: f64,
    },
    /// The open question, if there is one, is answered.
    Answer(String),
    /// The green flag is clicked.
    Flag,
    /// The stop sign is clicked.
    Stop,
    /// Turbo mode is turned on or off.
    Turbo(bool),
    /// A device that only extensions use changes, or the user replies to a prompt.
    Device(DeviceEvent),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Mouse {
    pub position: [f64; 2],
    /// `position` before it is rounded.
    pub exact_position: [f64; 2],
    /// Whether the project has asked for pointer lock. The mouse then reports only motion while it is locked.
    pub is_relative: bool,
    pub is_locked: bool,
    /// From the stage's top left corner, with y downwards.
    pub client_position: [f64; 2],
    pub is_down: bool,
    pub buttons: [bool; 3],
    /// The sprite being dragged, and its offset from the mouse.
    pub drag: Option<(TargetId, [f64; 2])>,
    /// The camera through which scripts read `position`.
    pub camera: Option<Camera>,
}

/// The state of the keyboard and the mouse. It is constant during a frame.
#[derive(Clone)]
pub struct InputState {
    pub(crate) keys_down: Vec<Key>,
    /// The last key pressed, as the event named it.
    pub(crate) last_key: String,
    pub(crate) mouse: Mouse,
    pub(crate) answer: StringValue,
    pub(crate) username: StringValue,
}

impl InputState {
    pub(crate) fn new(username: StringValue) -> Self {
        Self {
            keys_down: Vec::new(),
            last_key: String::new(),
            mouse: Mouse::default(),
            answer: StringValue::EMPTY,
            username,
        }
    }

    /// Returns whether `key` is down.
    #[inline]
    pub fn is_key_down(&self, key: Key) -> bool {
        if key == Key::Any { !self.keys_down.is_empty() } else { self.keys_down.contains(&key) }
    }

    /// Returns the mouse's position on the stage.
    #[inline]
    pub fn mouse_position(&self) -> [f64; 2] {
        self.mouse.camera.map_or(self.mouse.position, |camera| camera.to_world_position(self.mouse.position))
    }

    /// Returns whether the pointer is locked.
    #[inline]
    pub fn is_pointer_locked(&self) -> bool {
        self.mouse.is_locked
    }

    /// Returns whether a mouse button is down.
    #[inline]
    pub fn is_mouse_down(&self) -> bool {
        self.mouse.is_down
    }
}
