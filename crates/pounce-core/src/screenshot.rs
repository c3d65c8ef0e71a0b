//! Offscreen rendering of the stage.

use std::sync::{Mutex, PoisonError};

use image::RgbaImage;
use overlay::{MonitorSnapshot, Painter, ScrollPositions};
use renderer::{Gpu, Renderer, Screenshot, wgpu};
use scratch_runtime::Runtime;

use crate::error::Error;

/// Options for rendering the stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureOptions {
    /// Pixels per stage unit.
    pub scale: f64,
    /// Whether to include monitors and the question box.
    pub monitors: bool,
}

impl Default for PictureOptions {
    fn default() -> Self {
        Self { scale: 1.0, monitors: true }
    }
}

/// Renders one run's stage, and holds its pen layer. GPU resources are created on first use.
#[derive(Default)]
pub struct OffscreenRenderer {
    stage_renderer: Option<Renderer>,
    overlay_painter: Option<Painter>,
}

impl From<Renderer> for OffscreenRenderer {
    fn from(renderer: Renderer) -> Self {
        Self { stage_renderer: Some(renderer), overlay_painter: None }
    }
}

/// Opening a device takes far longer than rendering a frame, so all runs share one until it fails.
fn get_shared_gpu() -> Result<Gpu, Error> {
    static GPU: Mutex<Option<Gpu>> = Mutex::new(None);
    let mut gpu = GPU.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(match &*gpu {
        Some(gpu) if gpu.check_status().is_ok() => gpu.clone(),
        _ => gpu.insert(Gpu::headless()?).clone(),
    })
}

impl OffscreenRenderer {
    pub fn capture(&mut self, machine: &mut Runtime, options: PictureOptions) -> Result<RgbaImage, Error> {
        let (gpu, view) = self.render(machine, options)?;
        let Screenshot { width, height, rgba } = Screenshot::of(gpu, view.texture())?;
        Ok(RgbaImage::from_raw(width, height, rgba).expect("a screenshot has four bytes per pixel"))
    }

    pub fn render(
        &mut self,
        machine: &mut Runtime,
        options: PictureOptions,
    ) -> Result<(&Gpu, wgpu::TextureView), Error> {
        if !machine.settings().is_drawn {
            return Err(Error::NotDrawn);
        }
        let renderer = match &mut self.stage_renderer {
            Some(renderer) => renderer,
            empty => empty.insert(Renderer::new(&get_shared_gpu()?)),
        };
        let view = renderer.draw_offscreen(machine.stage(), options.scale)?;
        let snapshot = options.monitors.then(|| MonitorSnapshot::of(machine, Some(&ScrollPositions::default())));
        if let Some(snapshot) = snapshot.filter(|snapshot| !snapshot.is_empty()) {
            let create_painter = || Painter::new(renderer.gpu(), view.texture().format());
            self.overlay_painter.get_or_insert_with(create_painter).draw_over(&view, &snapshot);
        }
        Ok((renderer.gpu(), view))
    }
}
