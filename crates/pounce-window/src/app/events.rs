//! Routes window events to the widgets or to the project.

use egui::{Pos2, pos2};
use scratch_runtime::{Input, MouseButton};
use winit::dpi::PhysicalPosition;
use winit::event::{self, KeyEvent, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::App;
use crate::toolbar::Control;

impl App {
    pub(super) fn handle(&mut self, event: &WindowEvent) {
        let was_on_stage = self.is_on_stage(self.mouse.point);
        let is_asking = self.frame().is_some_and(|frame| frame.readouts.is_asking());
        let is_typing = (is_asking || self.has_modal()) && self.painter.context().text_edit_focused();
        let was_locked = self.pointer.is_locked;
        match *event {
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. } => {
                self.handle_key(event, is_synthetic, is_typing)
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorMoved { .. } if was_locked => return,
            WindowEvent::CursorMoved { position, .. } => self.move_mouse(position),
            WindowEvent::MouseInput { state, button, .. } => self.handle_button(button, state.is_pressed()),
            WindowEvent::Touch(touch) => {
                self.move_mouse(touch.location);
                if touch.phase != TouchPhase::Moved {
                    self.handle_button(event::MouseButton::Left, touch.phase == TouchPhase::Started);
                }
            }
            WindowEvent::MouseWheel { delta, .. } if was_on_stage && !self.is_paused => {
                let upwards = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y,
                };
                self.send_inputs((upwards != 0.0).then_some(Input::Wheel { up: upwards > 0.0 }));
            }
            WindowEvent::Resized(size) => self.surface.window_size = size.into(),
            WindowEvent::Focused(false) => self.release_controls(),
            WindowEvent::DroppedFile(ref path) => self.drop_file(path),
            _ => {}
        }
        self.update_window_state(event);

        // egui redraws after every event that it receives, so irrelevant events are withheld.
        let is_for_widgets = match event {
            WindowEvent::KeyboardInput { .. } => is_typing,
            WindowEvent::CursorMoved { .. } => {
                !(was_on_stage && self.is_on_stage(self.mouse.point)) || self.painter.context().egui_is_using_pointer()
            }
            _ => true,
        };
        if is_for_widgets && self.widget_input.on_window_event(&self.window, event).repaint {
            self.window.request_redraw();
        }
    }

    pub(super) fn is_on_stage(&self, point: Pos2) -> bool {
        let is_covered = self.has_modal() || self.overlay.covers(point);
        self.pointer.is_locked || (self.frame().is_some() && self.layout().stage_area().contains(point) && !is_covered)
    }

    /// Releases every key and button, and the pointer.
    pub(super) fn release_controls(&mut self) {
        let released = [self.keyboard.release(None), self.mouse.release(None, self.layout())];
        self.send_inputs(released.concat());
        self.set_pointer_locked(false);
    }

    fn handle_key(&mut self, event: &KeyEvent, is_synthetic: bool, is_typing: bool) {
        if !event.state.is_pressed() {
            let released = self.keyboard.release(Some(event.physical_key));
            return self.send_inputs(released);
        }
        let with_command = self.modifiers.control_key() || self.modifiers.super_key();
        let shortcut = match event.logical_key.as_ref() {
            _ if is_synthetic => return,
            Key::Named(NamedKey::Escape) if self.has_modal() && !event.repeat => return self.decide(false),
            Key::Named(NamedKey::Escape) if self.pointer.is_locked => return self.release_controls(),
            Key::Named(NamedKey::F11) => Some(Control::FullScreen),
            Key::Named(NamedKey::Escape) if self.window.fullscreen().is_some() => Some(Control::FullScreen),
            Key::Character("o") if with_command => Some(Control::Open),
            _ => None,
        };
        match shortcut {
            Some(control) if !event.repeat => self.activate_control(control),
            None if !is_typing && !self.is_paused && !self.has_modal() => {
                let pressed = self.keyboard.press(event.physical_key, &event.logical_key);
                self.send_inputs(pressed);
                if let (Key::Character(character), true) = (&event.logical_key, with_command) {
                    self.forward_clipboard_shortcut(character);
                }
            }
            _ => {}
        }
    }

    fn move_mouse(&mut self, position: PhysicalPosition<f64>) {
        let layout = self.layout();
        let moved = self.mouse.move_to(pos2(position.x as f32, position.y as f32) / layout.pixels_per_point, layout);
        self.send_inputs(moved);
    }

    fn handle_button(&mut self, button: event::MouseButton, is_down: bool) {
        let button = match button {
            event::MouseButton::Left => MouseButton::Left,
            event::MouseButton::Middle => MouseButton::Middle,
            event::MouseButton::Right => MouseButton::Right,
            _ => return,
        };
        let is_on_stage = self.is_on_stage(self.mouse.point) && !self.is_paused;
        let inputs = match is_down {
            true if is_on_stage => vec![self.mouse.press(button, self.layout())],
            true => return,
            false => self.mouse.release(Some(button), self.layout()),
        };
        self.may_enter_fullscreen |= is_on_stage;
        // The project does not receive the press that locks the pointer, but it does receive a release.
        let locks_pointer = is_on_stage && self.pointer.is_lock_requested;
        if locks_pointer && !is_down {
            self.set_pointer_locked(true);
        }
        self.send_inputs(inputs);
        if locks_pointer {
            self.set_pointer_locked(true);
        }
    }
}
