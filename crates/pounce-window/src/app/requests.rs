//! Carries out a project's requests, and publishes the window's state to it.

use scratch_runtime::{Device, HostRequest, WindowState};
use winit::dpi::{LogicalPosition, LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Theme};

use super::App;
use crate::layout::TOOLBAR_HEIGHT;

const MAX_TITLE_CHARACTERS: usize = 500;

impl App {
    pub(super) fn handle_request(&mut self, request: HostRequest, event_loop: &ActiveEventLoop) {
        match request {
            HostRequest::Subscribe(Device::Clipboard) => self.consent.is_clipboard_subscribed = true,
            // A project that fits its stage to the window would otherwise make both grow without end.
            HostRequest::Subscribe(Device::Window) => self.follows_stage_size = false,
            HostRequest::OpenLink(link) => self.offer_link(&link),
            HostRequest::WriteClipboard(text) => self.write_clipboard(text),
            HostRequest::SetCursor(cursor) => self.set_cursor(&cursor, event_loop),
            // A request for a lock that is held follows one, in the same frame, that released it.
            HostRequest::SetPointerLock(is_requested) => {
                self.pointer.is_lock_requested = is_requested;
                self.set_pointer_locked(false);
            }
            HostRequest::SetCloseConfirmation(is_enabled) => self.consent.confirms_close = is_enabled,
            HostRequest::SetTitle(title) => self.set_title(&title),
            HostRequest::MoveWindow(position) => {
                let offset = LogicalPosition::<i32>::from(position).to_physical::<i32>(self.window.scale_factor());
                let origin = self.get_screen_origin();
                self.window.set_outer_position(PhysicalPosition::new(origin.x + offset.x, origin.y + offset.y));
            }
            HostRequest::ResizeViewport([width, height]) => {
                self.resize(LogicalSize::new(width.into(), f64::from(height) + f64::from(TOOLBAR_HEIGHT)));
            }
            HostRequest::SetFullscreen(is_fullscreen) => {
                self.set_fullscreen(is_fullscreen && (self.may_enter_fullscreen || self.window.fullscreen().is_some()));
            }
            HostRequest::CloseWindow => self.request_close(false),
            _ => {}
        }
    }

    pub(super) fn set_title(&mut self, title: &str) {
        self.title = title.chars().take(MAX_TITLE_CHARACTERS).collect::<String>().replace(char::is_control, " ");
        self.window.set_title(&self.title);
    }

    pub(super) fn resize(&mut self, size: LogicalSize<f64>) {
        if self.window.fullscreen().is_none() {
            // A window system that resizes synchronously may send no resize event.
            self.surface.window_size =
                self.window.request_inner_size(size).map_or(self.surface.window_size, Into::into);
        }
    }

    pub(super) fn set_fullscreen(&self, is_fullscreen: bool) {
        self.window.set_fullscreen(is_fullscreen.then_some(Fullscreen::Borderless(None)));
        self.publish_window_state();
    }

    fn get_screen_origin(&self) -> PhysicalPosition<i32> {
        self.window.current_monitor().map(|monitor| monitor.position()).unwrap_or_default()
    }

    /// Publishes what `event` has changed. A window that is destroyed loses the focus, and querying it then panics.
    pub(super) fn update_window_state(&self, event: &WindowEvent) {
        match *event {
            WindowEvent::Moved(_) | WindowEvent::Resized(_) | WindowEvent::ThemeChanged(_) => {
                self.publish_window_state()
            }
            WindowEvent::Focused(is_focused) => {
                let mut state = self.remote.shared.lock_state();
                (state.window.is_focused, state.has_window_changed) = (is_focused, true);
            }
            _ => {}
        }
    }

    pub(super) fn publish_window_state(&self) {
        let (window, origin) = (&self.window, self.get_screen_origin());
        let to_points = |size: PhysicalSize<u32>| size.to_logical::<i32>(window.scale_factor()).into();
        let position = window.outer_position().unwrap_or(origin);
        let position = PhysicalPosition::new(position.x - origin.x, position.y - origin.y);
        let window_state = WindowState {
            position: position.to_logical::<i32>(window.scale_factor()).into(),
            size: to_points(window.outer_size()),
            viewport_size: to_points(self.layout().get_viewport_size().into()),
            screen_size: to_points(window.current_monitor().map_or(window.outer_size(), |monitor| monitor.size())),
            title: self.title.clone(),
            is_focused: window.has_focus(),
            is_fullscreen: window.fullscreen().is_some(),
            is_dark: window.theme() == Some(Theme::Dark),
        };
        let mut state = self.remote.shared.lock_state();
        (state.window, state.has_window_changed) = (window_state, true);
    }
}
