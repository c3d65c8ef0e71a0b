//! What extensions ask of the host: prompts, the window and the clipboard.

use std::collections::VecDeque;
use std::sync::LazyLock;

use scratch_blocks::results::{Deferred, Sleep};
use scratch_value::Value;

use super::{GlobalContext, PendingResult};
use crate::host::{Device, HostRequest, Prompt};
use crate::input::{DeviceEvent, WindowState};

#[derive(Default)]
struct Services {
    has_user: bool,
    window: WindowState,
    /// The first is open.
    prompts: VecDeque<(Prompt, PendingResult)>,
    prompt_byte_count: usize,
}

fn measure_prompt(prompt: &Prompt) -> usize {
    size_of::<(Prompt, PendingResult)>()
        + match prompt {
            Prompt::SaveFile { name, contents } => name.len() + contents.len(),
            Prompt::OpenFile { accept: text, .. }
            | Prompt::Alert(text)
            | Prompt::Confirm(text)
            | Prompt::Text(text) => text.len(),
            Prompt::ReadClipboard => 0,
        }
}

impl GlobalContext {
    fn services_mut(&mut self) -> &mut Services {
        self.state.extensions.states.get_or_insert_with::<(), Services>(Services::default)
    }

    /// Passes `request` to the host.
    pub fn request(&mut self, request: HostRequest) {
        self.state.host.handle_request(request);
    }

    /// Asks for the events of `device`. Call it from [`Extension::on_load`](crate::Extension::on_load).
    pub fn subscribe(&mut self, device: Device) {
        self.request(HostRequest::Subscribe(device));
    }

    /// Returns the state of the window. It is the default unless the project has subscribed to [`Device::Window`].
    pub fn window(&self) -> &WindowState {
        static DEFAULT: LazyLock<WindowState> = LazyLock::new(WindowState::default);
        self.state.extensions.states.get::<(), Services>().map_or_else(|| &*DEFAULT, |services| &services.window)
    }

    /// Returns the state of the window mutably, to anticipate the result of a request.
    pub fn window_mut(&mut self) -> &mut WindowState {
        &mut self.services_mut().window
    }

    /// Returns `Windows`, `macOS`, `Linux` or `Other`. In a deterministic run it is `Linux`.
    pub fn get_operating_system(&self) -> &'static str {
        match if self.settings().deterministic { "linux" } else { std::env::consts::OS } {
            "linux" => "Linux",
            "windows" => "Windows",
            "macos" => "macOS",
            _ => "Other",
        }
    }

    /// Returns the offset of local time from UTC at `milliseconds` since 1970, in milliseconds.
    pub fn get_utc_offset(&mut self, milliseconds: i64) -> i64 {
        if self.settings().deterministic { 0 } else { self.state.host.get_utc_offset(milliseconds) }
    }

    /// Makes a deferred reporter report `value` in the next frame, as a promise that is already settled does.
    pub fn report_next_frame(&mut self, value: Value) -> Deferred {
        let (deferred, pending) = self.defer();
        self.resolve(pending, value);
        deferred
    }

    /// [`Self::report_next_frame`] for a command.
    pub fn sleep_until_next_frame(&mut self) -> Sleep {
        Sleep(self.report_next_frame(Value::ZERO).0)
    }

    /// Blocks the running thread until the user has replied to `prompt`, and reports the reply. The project must have
    /// subscribed to [`Device::Dialogs`].
    ///
    /// Without a user this acts as a browser does that denies every permission and dismisses its own dialogs. A
    /// [`Prompt::OpenFile`] is part of the page there, so it stays open.
    pub fn show_prompt(&mut self, prompt: Prompt) -> Deferred {
        if !self.services_mut().has_user && !matches!(prompt, Prompt::OpenFile { .. }) {
            let value = self.convert_reply(&prompt, None);
            let is_permission = matches!(prompt, Prompt::SaveFile { .. } | Prompt::ReadClipboard);
            return if is_permission { self.report_next_frame(value) } else { self.report(value) };
        }
        let (deferred, pending) = self.defer();
        let services = self.services_mut();
        services.prompt_byte_count += measure_prompt(&prompt);
        services.prompts.push_back((prompt, pending));
        let (is_open, byte_count) = (services.prompts.len() == 1, services.prompt_byte_count);
        // A recount omits the queue, so all of it is reserved.
        self.state.try_reserve_memory(byte_count);
        if is_open {
            self.show_first_prompt();
        }
        deferred
    }

    /// [`Self::show_prompt`] for a command.
    pub fn wait_for_prompt(&mut self, prompt: Prompt) -> Sleep {
        Sleep(self.show_prompt(prompt).0)
    }

    /// Removes the prompts for which `is_withdrawn` is true, without resuming their threads.
    pub fn withdraw_prompts(&mut self, is_withdrawn: impl Fn(&Prompt) -> bool) {
        // Inserting the state would lengthen every later search of the map, in projects that never use it.
        let Some(services) = self.state.extensions.states.get::<(), Services>() else { return };
        let was_open = services.prompts.front().is_some_and(|(prompt, _)| is_withdrawn(prompt));
        let services = self.services_mut();
        services.prompts.retain(|(prompt, _)| !is_withdrawn(prompt));
        services.prompt_byte_count = services.prompts.iter().map(|(prompt, _)| measure_prompt(prompt)).sum();
        if was_open {
            self.show_first_prompt();
        }
    }

    fn show_first_prompt(&mut self) {
        let prompt = self.services_mut().prompts.front().map(|(prompt, _)| prompt.clone());
        self.request(HostRequest::ShowPrompt(prompt));
    }

    fn convert_reply(&mut self, prompt: &Prompt, reply: Option<&str>) -> Value {
        match prompt {
            Prompt::Confirm(_) => Value::bool(reply.is_some()),
            Prompt::Text(_) => self.alloc_str(reply.unwrap_or("null")).into(),
            _ => self.alloc_str(reply.unwrap_or_default()).into(),
        }
    }

    pub(super) fn post_service_event(&mut self, event: &DeviceEvent) {
        let services = self.services_mut();
        match event {
            &DeviceEvent::Dialogs(has_user) => services.has_user = has_user,
            DeviceEvent::Window(window) => services.window.clone_from(window),
            DeviceEvent::Reply(reply) if let Some((prompt, pending)) = services.prompts.pop_front() => {
                services.prompt_byte_count -= measure_prompt(&prompt);
                let value = self.convert_reply(&prompt, reply.as_deref());
                self.resolve(pending, value);
                self.show_first_prompt();
            }
            _ => {}
        }
    }
}
