//! Draws the window.

use std::time::{Duration, Instant};

use egui::{Color32, Pos2, RawInput, Rect, Ui, ViewportId, pos2};
use renderer::wgpu;

use super::{App, Content};
use crate::channel::Request;
use crate::error::Error;
use crate::layout::{Layout, TOOLBAR_HEIGHT};
use crate::toolbar::{self, Control, Toolbar};

/// The delay before drawing again when the surface has no texture available.
const RETRY_DELAY: Duration = Duration::from_millis(30);

impl App {
    pub(super) fn draw(&mut self) -> Result<(), Error> {
        let Some(texture) = self.surface.acquire(&self.remote.shared.drawing)? else {
            self.redraw_at = Some(Instant::now() + RETRY_DELAY);
            return Ok(());
        };
        let (context, input) = (self.painter.context().clone(), self.take_widget_input());
        let mut output = context.run_ui(input, |ui| self.show_widgets(ui));
        self.apply_platform_output(std::mem::take(&mut output.platform_output));
        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        self.redraw_at = delay.and_then(|delay| Instant::now().checked_add(delay));

        let surround = if self.frame().is_some() { Color32::from_gray(24) } else { toolbar::BACKGROUND };
        let [r, g, b, a] = surround.to_normalized_gamma_f32().map(f64::from);
        let view = texture.texture.create_view(&Default::default());
        self.painter.paint(output, &view, wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
        self.window.pre_present_notify();
        self.surface.gpu.queue.present(texture);
        self.finish_frame();
        Ok(())
    }

    /// Replaces egui-winit's `take_egui_input`, which queries the window's size and panics if it has been destroyed.
    fn take_widget_input(&mut self) -> RawInput {
        let (Layout { window, pixels_per_point, .. }, input) = (self.layout(), self.widget_input.egui_input_mut());
        input.time = Some(self.start_time.elapsed().as_secs_f64());
        input.screen_rect =
            Some(Rect::from_min_size(Pos2::ZERO, window.map(|side| side as f32 / pixels_per_point).into()));
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(pixels_per_point);
        input.take()
    }

    fn show_widgets(&mut self, ui: &mut Ui) {
        let (window, area) = (ui.max_rect(), self.layout().stage_area());
        let mut control = None;
        match &self.content {
            Content::Page(page) => {
                let is_open_clicked = page.show(ui, window.with_min_y(TOOLBAR_HEIGHT), self.options.opens_files);
                control = is_open_clicked.then_some(Control::Open);
            }
            Content::Stage(frame) => {
                let full_uv = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
                self.stage_texture
                    .map(|stage_texture| ui.painter().image(stage_texture, area, full_uv, Color32::WHITE));
                if !self.has_modal() {
                    let inputs = self.overlay.show(ui, area, &frame.readouts);
                    self.send_inputs(inputs);
                }
            }
        }
        if let Some(is_accepted) = self.consent.modals.show(ui, window.with_min_y(TOOLBAR_HEIGHT)) {
            self.decide(is_accepted);
        }
        self.notice.take_if(|(_, expiry)| *expiry <= Instant::now());
        if let Some((message, expiry)) = &self.notice {
            toolbar::show_notice(ui, window.width(), message);
            ui.ctx().request_repaint_after(expiry.saturating_duration_since(Instant::now()));
        }
        let frame = self.frame();
        let bar = Toolbar {
            is_busy: frame.is_some_and(|frame| frame.is_busy),
            is_turbo: frame.is_some_and(|frame| frame.is_turbo),
            rate: frame.and_then(|frame| frame.rate),
            is_paused: self.is_paused,
            opens_files: self.options.opens_files,
        };
        if let Some(control) = bar.show(ui, window.width()).or(control) {
            self.activate_control(control);
        }
    }

    /// Marks the pending frame as presented, and requests another if that one is out of date.
    fn finish_frame(&self) {
        let (viewport_size, scrolling) = (self.layout().get_viewport_size(), self.overlay.scrolling());
        let mut state = self.remote.shared.lock_state();
        let is_stale = std::mem::take(&mut state.has_skipped)
            || state.viewport_size != viewport_size
            || state.scrolling != *scrolling;
        (state.has_pending_frame, state.viewport_size, state.scrolling) = (false, viewport_size, scrolling.clone());
        drop(state);
        if is_stale {
            self.remote.send(Request::Show);
        }
    }
}
