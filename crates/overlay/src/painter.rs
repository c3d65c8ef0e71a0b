//! Renders egui's shapes with wgpu, using the fonts of speech bubbles.

use std::sync::Arc;

use egui::epaint::text::{FallbackRequest, FontInsert};
use egui::{Context, FontData, FontDefinitions, FontFamily, FullOutput, Pos2, RawInput, Rect, TextureId, Theme, Vec2};
use renderer::{Gpu, wgpu};
use scratch_stage::{Face, Fonts};

use crate::canvas::{ACCENT_COLOR, BOLD_FAMILY};
use crate::snapshot::MonitorSnapshot;
use crate::widgets::Overlay;

/// An egui context, and a renderer for one texture format.
pub struct Painter {
    gpu: Gpu,
    context: Context,
    renderer: egui_wgpu::Renderer,
}

fn to_font_data(face: Face) -> FontData {
    FontData::from_blob(face.file, face.index)
}

fn create_context() -> Context {
    let mut fonts = FontDefinitions::empty();
    let bold = FontFamily::Name(BOLD_FAMILY.into());
    for (family, is_bold) in [(FontFamily::Proportional, false), (FontFamily::Monospace, false), (bold, true)] {
        if let Some(face) = Fonts::sans(is_bold) {
            fonts.families.insert(family, vec![face.id.to_string()]);
            fonts.font_data.insert(face.id.to_string(), Arc::new(to_font_data(face)));
        }
    }
    let context = Context::default();
    context.set_fonts(fonts);
    context.add_font_provider(Arc::new(|request: &FallbackRequest<'_>| {
        let face = Fonts::covering(request.cluster.chars().next()?)?;
        Some(FontInsert::new(&face.id.to_string(), to_font_data(face), Vec::new()))
    }));
    context.set_theme(Theme::Light);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        // A blinking cursor would keep an idle window drawing.
        style.visuals.text_cursor.blink = false;
        style.visuals.text_cursor.stroke.color = ACCENT_COLOR;
    });
    context
}

impl Painter {
    /// Creates a painter for textures of `format`, which must not be sRGB.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self {
            gpu: gpu.clone(),
            context: create_context(),
            renderer: egui_wgpu::Renderer::new(&gpu.device, format, options),
        }
    }

    /// Returns the egui context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Registers `view` as an egui texture, and frees `previous`.
    pub fn register_texture(&mut self, view: &wgpu::TextureView, previous: Option<TextureId>) -> TextureId {
        previous.inspect(|previous| self.renderer.free_texture(previous));
        self.renderer.register_native_texture(&self.gpu.device, view, wgpu::FilterMode::Linear)
    }

    /// Draws `snapshot` over `image`, which shows the whole stage.
    pub fn draw_over(&mut self, image: &wgpu::TextureView, snapshot: &MonitorSnapshot) {
        let size = Vec2::new(image.texture().width() as f32, image.texture().height() as f32);
        let area = Rect::from_min_size(Pos2::ZERO, size);
        let input = RawInput { screen_rect: Some(area), focused: false, ..RawInput::default() };
        let output = self.context.run_ui(input, |ui| drop(Overlay::default().show(ui, area, snapshot)));
        self.paint(output, image, wgpu::LoadOp::Load);
    }

    /// Renders `output` to `view`, and submits the commands.
    pub fn paint(&mut self, mut output: FullOutput, view: &wgpu::TextureView, load: wgpu::LoadOp<wgpu::Color>) {
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let meshes = self.context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [view.texture().width(), view.texture().height()],
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        let pass = renderer::begin_pass(&mut encoder, view, load);
        self.renderer.render(&mut pass.forget_lifetime(), &meshes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
    }
}
