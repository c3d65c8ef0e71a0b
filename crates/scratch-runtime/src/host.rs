//! The services that a runtime needs from its embedder.

use std::sync::Arc;
use std::time::Duration;

use scratch_audio::{Command, SoundId};
use scratch_stage::Image;
use scratch_value::Units;

use crate::input::StorageChange;

/// The services that a runtime needs. Each has a default that does nothing.
///
/// A panic in a method unwinds to the caller of the frame, once the script has reached its next yield or poll.
pub trait Host: Send {
    /// Receives each non-empty `say` and `think`.
    fn said(&mut self, _text: Units<'_>) {}

    /// Receives each start, stop and change of a sound. Sounds are numbered through all sprites in order.
    fn play(&mut self, _command: Command) {}

    /// Returns the decoded length of `sound`, or `None` to use the length in project.json.
    /// Called at most once per sound, and never in a deterministic run.
    fn sound_duration(&mut self, _sound: SoundId) -> Option<Duration> {
        None
    }

    /// Returns the number of channels of the sound `file`, if it can be decoded.
    fn count_sound_channels(&mut self, _file: &[u8]) -> Option<usize> {
        None
    }

    /// Called before a frame's scripts run.
    fn work_begins(&mut self) {}

    /// Returns whether this frame's work time is used up. Never called in a deterministic run.
    fn work_time_is_up(&mut self) -> bool {
        true
    }

    /// Returns the milliseconds since 1970, and the offset of local time from UTC. Never called in a deterministic run.
    fn calendar(&mut self) -> (i64, i64) {
        (0, 0)
    }

    /// Returns the microphone's level from 0 to 100, or -1 without one. Called at most once per frame.
    fn loudness(&mut self) -> f64 {
        -1.0
    }

    /// Returns the offset of local time from UTC at `milliseconds` since 1970, in milliseconds. Never called in a
    /// deterministic run.
    fn get_utc_offset(&mut self, _milliseconds: i64) -> i64 {
        0
    }

    /// Called when a script has changed the frame rate to `fps`. 0 stands for the display's.
    fn frame_rate_changed(&mut self, _fps: f64) {}

    /// Receives an extension's request. A script may make millions in one frame. Any result returns as an
    /// [`Input::Device`](crate::Input::Device), so that a recording of the input reproduces the run without this host.
    fn handle_request(&mut self, _request: HostRequest) {}
}

/// What an extension asks of the host, which may ignore it.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub enum HostRequest {
    /// Send the events of this device from the next frame on, starting with its current state.
    Subscribe(Device),
    /// Replace the open prompt with this one, or close it.
    ShowPrompt(Option<Prompt>),
    /// Open this URL, which has not been validated, in a browser.
    OpenLink(String),
    /// Put this text on the clipboard.
    WriteClipboard(String),
    /// Show this cursor over the stage.
    SetCursor(Cursor),
    /// Whether a click on the stage locks the pointer. `false` also releases it.
    SetPointerLock(bool),
    /// Whether the user has to confirm closing the window.
    SetCloseConfirmation(bool),
    /// Set the window's title.
    SetTitle(String),
    /// Set the window's [`position`](crate::WindowState::position).
    MoveWindow([i32; 2]),
    /// Set the window's [`viewport_size`](crate::WindowState::viewport_size).
    ResizeViewport([i32; 2]),
    /// Enter or leave full screen.
    SetFullscreen(bool),
    /// Close the window.
    CloseWindow,
    /// Save this change of local storage. Never made in a deterministic run.
    Store(StorageChange),
}

/// A source of [`DeviceEvent`](crate::DeviceEvent)s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// `Dialogs` and `Reply`.
    Dialogs,
    /// `Window`.
    Window,
    /// `Gamepad`.
    Gamepads,
    /// `Copy` and `Paste`.
    Clipboard,
}

/// A dialog for which a script waits, until a [`DeviceEvent::Reply`](crate::DeviceEvent::Reply).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prompt {
    /// The reply is the contents of a file that the user chooses.
    OpenFile {
        /// The expected extensions or media types, separated by commas, as in HTML's `accept`.
        accept: String,
        /// Whether the reply is a `data:` URL. Otherwise the file is decoded as text.
        as_data_url: bool,
        /// Whether the system's file dialog opens without a click.
        opens_selector: bool,
    },
    /// Offers to save a file.
    SaveFile {
        /// The suggested name, which has not been validated.
        name: String,
        /// The file's contents.
        contents: Arc<[u8]>,
    },
    /// The reply is the text on the clipboard.
    ReadClipboard,
    /// Shows this message.
    Alert(String),
    /// Asks this question. Any reply but `None` confirms it.
    Confirm(String),
    /// The reply is the text that the user types after this message.
    Text(String),
}

/// The appearance of the mouse cursor.
#[derive(Clone, PartialEq)]
pub enum Cursor {
    /// A keyword of CSS's `cursor` property.
    Named(&'static str),
    /// An image.
    Image {
        /// The pixels.
        image: Arc<Image>,
        /// The pixel that is at the pointer's position.
        hotspot: [u32; 2],
    },
}

/// A host with no services.
pub struct NullHost;

impl Host for NullHost {}
