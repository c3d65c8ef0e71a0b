//! The project thread's interface to the window.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use overlay::{MonitorSnapshot, ScrollPositions};
use renderer::{Gpu, Renderer, Target, wgpu};
use scratch_runtime::{Device, DeviceEvent, HostRequest, InterruptHandle, Prompt, Runtime};
use scratch_stage::{SceneItem, Stage};
use winit::event_loop::EventLoopProxy;

use crate::channel::{Frame, PlayerHandle, QueuedRequest, Request, Update};
use crate::gamepads::Gamepads;
use crate::layout;

/// A running project, as a [`Screen`] needs it.
pub trait FrameSource {
    /// Returns the project's state.
    fn machine(&self) -> &Runtime;

    /// Returns the stage, which drawing mutates.
    fn stage_mut(&mut self) -> &mut Stage;

    /// See [`MonitorSnapshot::of`].
    fn snapshot_monitors(&mut self, scrolling: Option<&ScrollPositions>) -> MonitorSnapshot;
}

/// The project thread's handle to a window. Dropping it closes the window.
pub struct Screen {
    pub(crate) gpu: Gpu,
    pub(crate) requests: Receiver<QueuedRequest>,
    pub(crate) remote: PlayerHandle,
    pub(crate) window: EventLoopProxy<Update>,
    pub(crate) shows_monitors: bool,
    pub(crate) view_state: ProjectView,
}

/// The state that is reset when another project is loaded.
#[derive(Default)]
pub(crate) struct ProjectView {
    renderer: Option<Renderer>,
    scene: Vec<SceneItem>,
    frame: Option<Frame>,
    meter: RateMeter,
    /// Whether the project has yet to be told that a user replies to its prompts.
    is_dialogs_event_due: bool,
    is_window_subscribed: bool,
    gamepads: Option<Gamepads>,
}

impl Screen {
    /// Returns a handle through which other threads can send requests.
    pub fn remote(&self) -> PlayerHandle {
        self.remote.clone()
    }

    /// Returns the next request, or `None` if there is none by `deadline`.
    pub fn next_request(&self, deadline: Option<Instant>) -> Option<Request> {
        let wait = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        self.requests.recv_timeout(wait).ok().map(|(request, _)| request)
    }

    /// Discards the previous project, and shows the `progress` of loading `name`, from 0 to 1.
    pub fn loading(&mut self, name: &str, step: &'static str, progress: f32) {
        self.view_state = ProjectView::default();
        self.send_update(Update::Loading { name: name.to_owned(), step, progress });
    }

    /// Shows `message` instead of the stage.
    pub fn fail(&self, message: String) {
        self.send_update(Update::Failed(message));
    }

    /// Shows `message` below the toolbar for a while.
    pub fn show_notice(&self, message: String) {
        self.send_update(Update::Notice(message));
    }

    /// Replaces the open prompt. The user's decision arrives as a [`Request::Reply`].
    pub fn show_prompt(&self, prompt: Option<Arc<Prompt>>) {
        self.send_update(Update::Prompt(prompt));
    }

    /// Carries out a project's `request`, if it concerns the window or a device.
    pub fn handle_request(&mut self, request: HostRequest) {
        match request {
            HostRequest::Subscribe(Device::Dialogs) => self.view_state.is_dialogs_event_due = true,
            HostRequest::Subscribe(Device::Gamepads) => self.view_state.gamepads = Some(Gamepads::open()),
            HostRequest::Subscribe(Device::Window) => {
                self.view_state.is_window_subscribed = true;
                self.remote.shared.lock_state().has_window_changed = true;
            }
            _ => {}
        }
        self.send_update(Update::Request(request));
    }

    /// Returns the changes of the devices that the project has subscribed to, since the last call.
    pub fn poll_devices(&mut self) -> Vec<DeviceEvent> {
        let view = &mut self.view_state;
        let mut events = view.gamepads.as_mut().map(Gamepads::poll_events).unwrap_or_default();
        events.extend(std::mem::take(&mut view.is_dialogs_event_due).then_some(DeviceEvent::Dialogs(true)));
        let mut state = self.remote.shared.lock_state();
        if view.is_window_subscribed && std::mem::take(&mut state.has_window_changed) {
            events.push(DeviceEvent::Window(state.window.clone()));
        }
        events
    }

    /// Calls `frame`, during which a request may halt the runtime through `watch`. See [`PlayerHandle::send`].
    pub fn run_interruptibly<T>(&mut self, watch: InterruptHandle, frame: impl FnOnce() -> T) -> T {
        self.view_state.meter.record_frame(Instant::now());
        self.remote.shared.lock_state().running = Some(watch);
        let outcome = frame();
        self.remote.shared.lock_state().running = None;
        outcome
    }

    /// Restarts the frame rate measurement, for example after a pause.
    pub fn restart_rate_meter(&mut self) {
        self.view_state.meter.since = None;
    }

    /// Sends the current state of `source` to the window, unless nothing visible has changed.
    pub fn show(&mut self, source: &mut impl FrameSource) {
        let (viewport_size, scrolling) = {
            let mut state = self.remote.shared.lock_state();
            state.is_deterministic = source.machine().settings().deterministic;
            (state.viewport_size, state.scrolling.clone())
        };
        let readouts = source.snapshot_monitors(self.shows_monitors.then_some(&scrolling));
        let (stage_texture, is_new) =
            self.render_stage(source.stage_mut(), layout::fit_stage(readouts.stage_size, viewport_size));
        let (is_busy, is_turbo) = (source.machine().is_busy(), source.machine().settings().turbo);
        let frame = Frame { stage_texture, readouts, is_busy, is_turbo, rate: self.view_state.meter.rate };
        if is_new || self.view_state.frame.as_ref() != Some(&frame) {
            self.view_state.frame = Some(frame.clone());
            self.remote.shared.lock_state().has_pending_frame |= is_new;
            self.send_update(Update::Frame(frame));
        }
    }

    /// Returns the renderer, which holds the pen layer, for a final screenshot.
    pub fn take_renderer(&mut self) -> Option<Renderer> {
        std::mem::take(&mut self.view_state).renderer
    }

    /// Returns a texture with `stage` at the given size, and whether it was rendered by this call. While the window has
    /// a pending frame, returns the previous texture, so that slow rendering does not slow the scripts.
    fn render_stage(&mut self, stage: &mut Stage, [width, height]: [u32; 2]) -> (wgpu::TextureView, bool) {
        let last = self.view_state.frame.as_ref().map(|frame| &frame.stage_texture);
        let reusable_texture = last.filter(|view| [view.texture().width(), view.texture().height()] == [width, height]);
        let scene = stage.scene();
        let is_current = reusable_texture.is_some() && scene == self.view_state.scene && !stage.has_pen_changes();
        if let Some(last) = last.filter(|_| is_current || self.remote.shared.lock_state().skip_if_pending()) {
            return (last.clone(), false);
        }
        let view = reusable_texture.cloned().unwrap_or_else(|| create_stage_texture(&self.gpu, width, height));
        let _drawing = self.remote.shared.drawing.lock();
        let (format, area) = (view.texture().format(), [0, 0, width, height]);
        let renderer = self.view_state.renderer.get_or_insert_with(|| Renderer::new(&self.gpu));
        renderer.draw(stage, &Target { view: &view, format, area, surround: wgpu::Color::WHITE });
        self.view_state.scene = scene;
        (view, true)
    }

    fn send_update(&self, update: Update) {
        // Sending fails only after the window has closed and sent `Request::Close`.
        self.window.send_event(update).ok();
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.send_update(Update::Ended);
    }
}

fn create_stage_texture(gpu: &Gpu, width: u32, height: u32) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("stage"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING
            | wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Measures frames per second, over intervals of about one second.
#[derive(Default)]
struct RateMeter {
    since: Option<(Instant, u32)>,
    rate: Option<u32>,
}

impl RateMeter {
    fn record_frame(&mut self, now: Instant) {
        let (since, frames) = self.since.map_or((now, 0), |(since, frames)| (since, frames + 1));
        let seconds = (now - since).as_secs_f64();
        self.since = Some(if seconds < 1.0 { (since, frames) } else { (now, 0) });
        if seconds >= 1.0 {
            self.rate = Some((f64::from(frames) / seconds).round() as u32);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_rate_reads_the_same_every_second() {
        let (mut meter, start) = (RateMeter::default(), Instant::now());
        for frame in 0..200 {
            meter.record_frame(start + Duration::from_micros(frame * 33_333 + frame % 3 * 1000));
            assert_eq!(meter.rate, (frame >= 31).then_some(30), "frame {frame}");
        }
    }
}
