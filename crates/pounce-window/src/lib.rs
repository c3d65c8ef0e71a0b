//! The window in which a Scratch project plays: its stage, controls, input and sound.
//!
//! [`open`] runs the event loop on the calling thread, and the caller's run loop on the *project thread*. The run loop
//! receives [`Request`]s from a [`Screen`], runs frames, and has the screen render the stage to a texture, which the
//! window presents under its widgets.
//!
//! Invariants:
//!
//! - The event loop never waits for a frame, so the window stays responsive however long one takes.
//! - Only the project thread accesses the runtime. The window receives snapshots.
//! - Nothing is drawn while nothing changes.
//! - A project reaches a file, the clipboard or the browser only after a click in a dialog, or a shortcut.

#![forbid(unsafe_code)]

mod app;
mod audio;
mod channel;
mod error;
mod file_dialog;
mod gamepads;
mod keyboard;
mod layout;
mod modal;
mod mouse;
mod options;
mod page;
mod screen;
mod surface;
mod toolbar;

use winit::event_loop::EventLoop;

pub use audio::{Audio, AudioOptions};
pub use channel::{Choice, PlayerHandle, Request};
pub use error::Error;
pub use options::WindowOptions;
pub use screen::{FrameSource, Screen};

/// Returns whether the environment names a display on which a window could open.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY"].into_iter().any(is_set)
}

/// Shows a window until `play` returns, which it must do on [`Request::Close`]. Call this once, on the main thread.
///
/// On macOS, quitting the application ends the process as soon as `play` has returned, and this function never
/// returns. `play` must therefore write every output itself.
pub fn open<T: Send + 'static>(
    options: WindowOptions,
    play: impl FnOnce(Screen) -> T + Send + 'static,
) -> Result<T, Error> {
    /// The same as a main thread's.
    const STACK_BYTES: usize = 8 << 20;

    let event_loop = EventLoop::with_user_event().build().map_err(Error::window)?;
    let (sender, outcome) = std::sync::mpsc::channel();
    let start = move |screen| {
        let (exit_sender, thread_exit) = std::sync::mpsc::channel();
        let thread = std::thread::Builder::new().name("project".into()).stack_size(STACK_BYTES);
        let run = move || {
            sender.send(play(screen)).ok();
            drop(exit_sender);
        };
        thread.spawn(run).map(|_| thread_exit).map_err(Error::window)
    };
    let mut handler = app::EventHandler::new(options, event_loop.create_proxy(), Box::new(start));
    let ran = event_loop.run_app(&mut handler).map_err(Error::window);
    let closed = handler.finish();
    ran.and(closed).and(outcome.try_recv().or(Err(Error::Unresponsive)))
}
