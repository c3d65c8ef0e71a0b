//! The project's cursor, and pointer lock.

use egui::PlatformOutput;
use scratch_runtime::{Cursor, DeviceEvent, Input};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{self, CursorGrabMode, CustomCursor};

use super::App;

/// The state that is reset when another project is loaded.
#[derive(Default)]
pub struct Pointer {
    /// The cursor over the stage, if the project has set one. `Some(None)` hides it.
    cursor: Option<Option<window::Cursor>>,
    /// Whether a click on the stage locks the pointer.
    pub is_lock_requested: bool,
    pub is_locked: bool,
    /// The last motion, until its duplicate has arrived.
    unpaired_motion: Option<(f64, f64)>,
}

fn convert_cursor(cursor: &Cursor, event_loop: &ActiveEventLoop) -> Option<window::Cursor> {
    match cursor {
        Cursor::Named("none") => None,
        Cursor::Named(name) => Some(window::Cursor::Icon(name.parse().unwrap_or_default())),
        Cursor::Image { image, hotspot } => {
            let unmultiply = |&[red, green, blue, alpha]: &[u8; 4]| {
                egui::Color32::from_rgba_premultiplied(red, green, blue, alpha).to_srgba_unmultiplied()
            };
            let pixels = Vec::from_iter(image.bytes().as_chunks().0.iter().flat_map(unmultiply));
            let [[width, height], [x, y]] = [image.size(), *hotspot].map(|pair| pair.map(|length| length as u16));
            let source = CustomCursor::from_rgba(pixels, width, height, x, y);
            Some(source.map_or_else(|_| Default::default(), |source| event_loop.create_custom_cursor(source).into()))
        }
    }
}

impl App {
    pub(super) fn set_cursor(&mut self, cursor: &Cursor, event_loop: &ActiveEventLoop) {
        self.pointer.cursor = Some(convert_cursor(cursor, event_loop));
        self.window.request_redraw();
    }

    /// Applies egui's `output`, with the project's cursor instead of egui's while the pointer is on the stage.
    pub(super) fn apply_platform_output(&mut self, output: PlatformOutput) {
        let cursor = self.pointer.cursor.clone().filter(|_| self.is_on_stage(self.mouse.point));
        let cursor = if self.pointer.is_locked { Some(None) } else { cursor };
        if std::mem::replace(&mut self.shows_project_cursor, cursor.is_some()) && cursor.is_none() {
            self.show_cursor(Some(Default::default()));
        }
        self.widget_input.handle_platform_output(&self.window, output);
        cursor.into_iter().for_each(|cursor| self.show_cursor(cursor));
    }

    fn show_cursor(&self, cursor: Option<window::Cursor>) {
        self.window.set_cursor_visible(cursor.is_some());
        cursor.into_iter().for_each(|cursor| self.window.set_cursor(cursor));
    }

    pub(super) fn set_pointer_locked(&mut self, is_locked: bool) {
        if self.pointer.is_locked == is_locked {
            return;
        }
        // Each window system supports at least one of the two modes.
        let modes =
            if is_locked { &[CursorGrabMode::Locked, CursorGrabMode::Confined][..] } else { &[CursorGrabMode::None] };
        self.pointer.is_locked = modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok()) && is_locked;
        self.send_inputs([Input::Device(DeviceEvent::PointerLock(self.pointer.is_locked))]);
        if self.pointer.is_locked {
            self.show_notice("Press Escape to release the pointer.".into());
        }
        self.window.request_redraw();
    }

    /// Forwards the mouse's motion by `delta` pixels, if the pointer is locked.
    pub(super) fn forward_motion(&mut self, delta: (f64, f64)) {
        // During a grab, X11 delivers each raw event twice: for the grab, and for the root window.
        let is_x11 =
            self.window.window_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Xlib(_)));
        let is_duplicate = self.pointer.unpaired_motion.take() == Some(delta);
        if self.pointer.is_locked && !is_duplicate {
            self.pointer.unpaired_motion = is_x11.then_some(delta);
            let layout = self.layout();
            let offset = egui::vec2(delta.0 as f32, delta.1 as f32) / layout.pixels_per_point;
            let delta = layout.to_stage_coordinates(layout.stage_area().center() + offset);
            self.send_inputs([Input::Device(DeviceEvent::Motion(delta))]);
        }
    }
}
