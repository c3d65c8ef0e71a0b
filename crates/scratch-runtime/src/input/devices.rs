//! The input that only extensions use. The serialized forms are part of the format of input recordings.

use serde::{Deserialize, Serialize};

use super::storage::StorageChange;

/// A change of a device, or the user's reply to a prompt. A host sends those of a [`Device`](crate::Device) only after
/// the project has subscribed to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum DeviceEvent {
    /// Whether a user replies to prompts. Until that is so, every permission is denied.
    Dialogs(bool),
    /// Closes the open [`Prompt`](crate::Prompt) with its result, or with `None` if it was cancelled.
    Reply(Option<String>),
    /// The new state of the window.
    Window(WindowState),
    /// Whether the pointer is now locked.
    PointerLock(bool),
    /// The locked pointer moves by this many stage units, with y upwards.
    Motion([f64; 2]),
    /// A gamepad is connected, changes or is disconnected.
    Gamepad {
        /// Its index, from 0.
        index: u8,
        /// Its new state, or `None` if it is disconnected.
        state: Option<GamepadState>,
    },
    /// The user presses the shortcut for copying.
    Copy,
    /// The user pastes this text.
    Paste(String),
    /// Saved items of local storage are loaded, or another run has changed them.
    Storage(Vec<StorageChange>),
}

/// The window and its screen. Lengths are in points, and positions are from the screen's top left corner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WindowState {
    /// The position of the window's top left corner.
    pub position: [i32; 2],
    /// The window's size, with its frame and controls.
    pub size: [i32; 2],
    /// The size of the area that is available to the stage.
    pub viewport_size: [i32; 2],
    /// The screen's size.
    pub screen_size: [i32; 2],
    /// The window's title.
    pub title: String,
    /// Whether the window has the keyboard focus.
    pub is_focused: bool,
    /// Whether the window fills the screen.
    pub is_fullscreen: bool,
    /// Whether the desktop has a dark theme.
    pub is_dark: bool,
}

/// The window of a run that has none, which is that of headless Chromium.
impl Default for WindowState {
    fn default() -> Self {
        Self {
            position: [10, 10],
            size: [1280, 807],
            viewport_size: [1280, 720],
            screen_size: [1280, 720],
            title: String::new(),
            is_focused: true,
            is_fullscreen: false,
            is_dark: false,
        }
    }
}

/// The controls of a gamepad, in the order of the W3C's standard layout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GamepadState {
    /// From -1 to 1, rightwards and downwards.
    pub axes: Vec<f64>,
    /// From 0 to 1.
    pub buttons: Vec<f64>,
}
