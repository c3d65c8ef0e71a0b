//! Handles input events, between frames.

use scratch_ast::{Dialect, Subject};
use scratch_blocks::event::{event_whenstageclicked, event_whenthisspriteclicked};
use scratch_value::{Value, math};

use super::{GlobalContext, State};
use crate::input::{DeviceEvent, Input, Key, MouseButton};

impl GlobalContext {
    pub(crate) fn post_input(&mut self, input: &Input) {
        if matches!(input, Input::Flag | Input::Stop) {
            self.withdraw_prompts(|_| true);
        }
        let state = &mut self.state;
        match *input {
            Input::Key { ref name, down } => self.post_key(name, down),
            Input::Mouse { button: Some((button, is_down)), .. } if state.input.mouse.is_locked => {
                state.set_mouse_button(Some(button), is_down, false);
            }
            Input::Mouse { .. } | Input::Drag(_) if state.input.mouse.is_relative => {}
            Input::Mouse { position, button } => {
                state.move_mouse(position);
                if let Some((button, is_down)) = button {
                    let (client_position, size) = (state.input.mouse.client_position, state.settings.stage_size);
                    let is_on_stage = (0..2).all(|axis| (0.0..f64::from(size[axis])).contains(&client_position[axis]));
                    state.set_mouse_button(Some(button), is_down, is_on_stage);
                }
            }
            Input::Wheel { up } => state.start_key_hats(Key::Named(if up { "up arrow" } else { "down arrow" })),
            Input::Drag(position) => state.start_drag(position),
            Input::Slider { monitor, value } => {
                let slider = state
                    .world
                    .program
                    .monitors
                    .get(monitor)
                    .filter(|monitor| monitor.is_slider() && value.is_finite());
                if let Some(&Subject::Variable(variable)) = slider.map(|monitor| &monitor.subject) {
                    state.world.set_variable(variable, Value::number(value));
                }
            }
            Input::Answer(ref answer) => state.answer_question(answer),
            Input::Flag => self.click_green_flag(),
            Input::Stop => self.stop_all(),
            Input::Turbo(is_on) => self.set_turbo(is_on),
            Input::Device(DeviceEvent::PointerLock(is_locked)) => {
                state.input.mouse.is_locked = is_locked && state.input.mouse.is_relative;
            }
            Input::Device(DeviceEvent::Motion(delta)) => state.move_locked_mouse(delta),
            Input::Device(ref event) => self.post_service_event(event),
        }
        self.state.world.free_deleted_clones();
    }

    /// Moves the mouse to `position` as the user would. `button` is a button, or `None` for one that has no block, and
    /// whether it is now down. Does nothing while the mouse is [relative](Self::set_mouse_relative).
    pub fn simulate_mouse(&mut self, position: [f64; 2], button: Option<(Option<MouseButton>, bool)>) {
        let state = &mut self.state;
        if state.input.mouse.is_relative {
            return;
        }
        state.move_mouse(position);
        if let Some((button, is_down)) = button {
            let is_inside = (0..2).all(|axis| 2.0 * position[axis].abs() < f64::from(state.settings.stage_size[axis]));
            state.set_mouse_button(button, is_down, is_inside);
        }
    }

    /// Sets whether the mouse ignores the pointer's position, and reports only the motion of a locked pointer.
    pub fn set_mouse_relative(&mut self, is_relative: bool) {
        let mouse = &mut self.state.input.mouse;
        mouse.is_relative = is_relative;
        mouse.is_locked &= is_relative;
        self.state.round_mouse_position();
    }

    /// Returns a [relative](Self::set_mouse_relative) mouse to the centre of the stage.
    pub fn center_relative_mouse(&mut self) {
        let state = &mut self.state;
        if state.input.mouse.is_relative {
            state.input.mouse.client_position = state.to_client_position([0.0; 2]);
            state.input.mouse.exact_position = [0.0; 2];
            state.round_mouse_position();
        }
    }

    /// Presses or releases the key that Scratch calls `name`, as the user would.
    pub fn post_key(&mut self, name: &str, is_down: bool) {
        let Some(key) = Key::from_name(name, self.program().dialect) else { return };
        let state = &mut self.state;
        state.input.keys_down.retain(|&other| other != key);
        if is_down {
            state.input.keys_down.push(key);
            name.clone_into(&mut state.input.last_key);
            state.start_key_hats(key);
            state.start_key_hats(Key::Any);
            self.run_hooks(|hooks, context| (hooks.on_key_press)(context, key));
        }
    }
}

impl State {
    fn start_key_hats(&mut self, key: Key) {
        if let Some(&trigger) = self.scheduler.hats.keys.get(&key) {
            self.start_hats(trigger, drop);
        }
    }

    fn to_client_position(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [width, height] = self.settings.stage_size.map(f64::from);
        [(x / width + 0.5) * width, (0.5 - y / height) * height]
    }

    pub fn move_mouse(&mut self, position: [f64; 2]) {
        let (size, client_position) = (self.settings.stage_size.map(f64::from), self.to_client_position(position));
        let mouse = &mut self.input.mouse;
        mouse.client_position = client_position;
        for (axis, sign) in [(0, 1.0), (1, -1.0)] {
            mouse.exact_position[axis] = (sign * size[axis] * (client_position[axis] / size[axis] - 0.5))
                .clamp(-size[axis] / 2.0, size[axis] / 2.0);
        }
        self.round_mouse_position();
        if let Some((id, offset)) = self.input.mouse.drag
            && self.world.targets.contains_key(id)
        {
            self.world.target_mut(id).set_position([0, 1].map(|axis| position[axis] + offset[axis]));
        }
    }

    /// Derives the position that blocks see from the exact one. Call it when `misc_limits` changes too.
    pub fn round_mouse_position(&mut self) {
        let mouse = &mut self.input.mouse;
        mouse.position = mouse.exact_position.map(|exact| match (mouse.is_relative, self.settings.misc_limits) {
            (true, _) => exact,
            (false, true) => math::round(exact),
            (false, false) => math::round(exact * 1000.0) / 1000.0,
        });
    }

    /// As in TurboWarp, the position is not clamped, and the client position's y grows upwards.
    fn move_locked_mouse(&mut self, delta: [f64; 2]) {
        let (mouse, size) = (&mut self.input.mouse, self.settings.stage_size.map(f64::from));
        if mouse.is_locked {
            mouse.client_position = [0, 1].map(|axis| mouse.client_position[axis] + delta[axis]);
            mouse.exact_position = [0, 1].map(|axis| size[axis] * (mouse.client_position[axis] / size[axis] - 0.5));
            self.round_mouse_position();
        }
    }

    /// Starts click hats only if `is_on_stage`.
    fn set_mouse_button(&mut self, button: Option<MouseButton>, is_down: bool, is_on_stage: bool) {
        // Scratch treats every button as the left one.
        let button = if self.world.program.dialect == Dialect::Scratch { Some(MouseButton::Left) } else { button };
        let mouse = &mut self.input.mouse;
        if let Some(button) = button {
            mouse.buttons[button as usize] = is_down;
        }
        let ended_drag = mouse.drag.take_if(|_| !is_down);
        if let Some(target) = ended_drag.and_then(|(id, _)| self.world.targets.get_mut(id)) {
            target.state.is_dragged = false;
        }
        let has_changed = std::mem::replace(&mut mouse.is_down, is_down) != is_down;
        if !has_changed || !is_on_stage || ended_drag.is_some() {
            return;
        }
        let target = self.world.pick_target(mouse.client_position);
        // A draggable sprite is clicked when the button is released.
        if self.world.targets[target].state.properties.is_draggable != is_down {
            for hat in [&event_whenthisspriteclicked, &event_whenstageclicked] {
                if let Some(trigger) = self.scheduler.hats.find_trigger(hat, None) {
                    self.start_hats_of(trigger, target);
                }
            }
        }
    }

    fn start_drag(&mut self, position: [f64; 2]) {
        let id = self.world.pick_target(self.to_client_position(position));
        let target = &mut self.world.targets[id];
        if target.state.properties.is_draggable && self.input.mouse.drag.is_none() {
            target.state.is_dragged = true;
            self.input.mouse.drag = Some((id, [0, 1].map(|axis| target.position()[axis] - position[axis])));
            self.world.move_forward(id, f64::INFINITY);
        }
    }
}
