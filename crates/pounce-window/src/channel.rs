//! The messages and state shared by the event loop and the project thread.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use overlay::{MonitorSnapshot, ScrollPositions};
use renderer::wgpu;
use scratch_runtime::{HostRequest, Input, InterruptHandle, Prompt, WindowState};

/// A message from the window to the project thread.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Post this input at the start of the next frame.
    Input(Input),
    /// The user has decided on this prompt, which the project may have withdrawn since.
    Reply(Arc<Prompt>, Choice),
    /// Pause or resume running frames.
    Pause(bool),
    /// Replace the project with this file.
    Open(PathBuf),
    /// Call [`Screen::show`](crate::Screen::show), because the window's last frame is out of date.
    Show,
    /// Write the outputs and exit.
    Close,
}

/// The user's decision on a prompt.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// It is cancelled or denied.
    Cancel,
    /// It is accepted, with this text.
    Text(String),
    /// This file is to be read or written.
    File(PathBuf),
}

/// A message from the project thread to the window.
pub(crate) enum Update {
    Loading { name: String, step: &'static str, progress: f32 },
    Failed(String),
    Frame(Frame),
    GpuFailed(String),
    Notice(String),
    Prompt(Option<Arc<Prompt>>),
    Request(HostRequest),
    Ended,
}

/// A snapshot of everything that the window shows of a project.
#[derive(Clone, PartialEq)]
pub(crate) struct Frame {
    pub stage_texture: wgpu::TextureView,
    pub readouts: MonitorSnapshot,
    pub is_busy: bool,
    pub is_turbo: bool,
    pub rate: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Shared {
    state: Mutex<State>,
    /// Held while the stage is drawn, since a surface cannot be configured while work is being submitted.
    pub drawing: Mutex<()>,
}

#[derive(Default)]
pub(crate) struct State {
    /// The size of the area available to the stage, in pixels.
    pub viewport_size: [u32; 2],
    pub scrolling: ScrollPositions,
    /// Whether the window has not yet presented the last frame that it received.
    pub has_pending_frame: bool,
    /// Whether a later frame was dropped for that reason.
    pub has_skipped: bool,
    /// The runtime's interrupt handle, while a frame is running.
    pub running: Option<InterruptHandle>,
    pub is_deterministic: bool,
    pub window: WindowState,
    /// Whether `window` has been set since the project last received it.
    pub has_window_changed: bool,
}

impl State {
    /// Returns whether to drop a frame. If so, the window requests another after presenting the pending one.
    pub fn skip_if_pending(&mut self) -> bool {
        self.has_skipped = self.has_pending_frame;
        self.has_pending_frame
    }
}

impl Shared {
    pub fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A request, and a token that is dropped when the request is received.
pub(crate) type QueuedRequest = (Request, Option<Arc<()>>);

/// Sends requests to the project thread, from any other thread.
#[derive(Clone)]
pub struct PlayerHandle {
    pub(crate) sender: Sender<QueuedRequest>,
    pub(crate) shared: Arc<Shared>,
}

impl PlayerHandle {
    /// Sends `request`. If it ends the running scripts anyway, a frame that delays it is halted after a timeout.
    pub fn send(&self, request: Request) {
        let is_urgent =
            matches!(request, Request::Input(Input::Flag | Input::Stop) | Request::Open(_) | Request::Close);
        let pending_token = is_urgent.then(Arc::default);
        if let Some(pending_token) = pending_token.as_ref().map(Arc::downgrade) {
            let shared = Arc::clone(&self.shared);
            // A halt cannot be replayed, so a deterministic frame has a longer timeout.
            let timeout = Duration::from_millis(if shared.lock_state().is_deterministic { 2000 } else { 200 });
            std::thread::spawn(move || {
                while pending_token.strong_count() > 0 {
                    std::thread::sleep(timeout);
                    shared
                        .lock_state()
                        .running
                        .iter()
                        .filter(|_| pending_token.strong_count() > 0)
                        .for_each(InterruptHandle::halt);
                }
            });
        }
        // Sending fails only after the project thread has exited.
        self.sender.send((request, pending_token)).ok();
    }
}
