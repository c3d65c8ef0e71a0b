//! Changes settings during a run.

use scratch_value::Value;

use super::GlobalContext;
use crate::settings::Setting;

impl GlobalContext {
    /// Calls [`Extension::on_setting_change`](super::Extension::on_setting_change) of each active extension.
    pub fn notify_setting_change(&mut self, setting: Setting) {
        self.run_hooks(|hooks, context| (hooks.on_setting_change)(context, setting));
    }

    /// Turns turbo mode on or off, and notifies the extensions.
    pub fn set_turbo(&mut self, is_on: bool) {
        self.state.settings.turbo = is_on;
        self.notify_setting_change(Setting::Turbo);
    }

    /// Returns the nominal frame rate. 0 stands for the display's.
    pub fn frame_rate(&self) -> f64 {
        self.state.clock.frame_rate
    }

    /// Sets the nominal frame rate, which decides the time until the next frame.
    pub fn set_frame_rate(&mut self, frame_rate: f64) {
        self.state.clock.frame_rate = frame_rate;
        self.state.host.frame_rate_changed(frame_rate);
    }

    /// Sets the maximum number of clones. Those that exist stay.
    pub fn set_max_clones(&mut self, max_clones: usize) {
        self.state.settings.max_clones = max_clones;
    }

    /// Sets whether pen size and pitch have Scratch's bounds, and the mouse is on whole pixels.
    pub fn set_misc_limits(&mut self, is_on: bool) {
        self.state.settings.misc_limits = is_on;
        self.state.round_mouse_position();
    }

    /// Makes `username` report `name`, and returns whether that is a change.
    pub fn set_username(&mut self, name: Value) -> bool {
        let name = self.cast_to_string(name);
        let previous = std::mem::replace(&mut self.state.input.username, name);
        !self.heap().identical(previous.into(), name.into())
    }
}
