//! Composes a frame from the stage's display list.

use scratch_stage::{BlendMode, Compositing, Compositor, SceneItem, Stage};

use crate::bubble::BubbleCache;
use crate::gpu::{Error, Gpu};
use crate::instances::Quad;
use crate::offscreen::Screenshot;
use crate::painter::Painter;
use crate::pen::PenTexture;
use crate::pipeline::Program;
use crate::textures::{FORMAT, Texture, Textures};

/// In a window, the pen layer has at least this many pixels per stage unit.
const WINDOW_PEN_ZOOM: f64 = 2.0;

/// A render target.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// A view that can be a render attachment, with one sample per pixel.
    pub view: &'a wgpu::TextureView,
    /// The view's format. It must not be an sRGB one: Scratch blends the stored values.
    pub format: wgpu::TextureFormat,
    /// The stage's x, y, width and height within the view, in pixels from the top left.
    pub area: [u32; 4],
    /// The colour of the rest of the view.
    pub surround: wgpu::Color,
}

impl Target<'_> {
    /// Returns whether a frame can be copied into the view, without a render pass.
    fn accepts_copy(&self) -> bool {
        let texture = self.view.texture();
        texture.usage().contains(wgpu::TextureUsages::COPY_DST)
            && texture.format() == FORMAT
            && self.area == [0, 0, texture.width(), texture.height()]
    }
}

/// What draws costumes and the pen layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rasterizer {
    /// The stage's own rasteriser, which is faster than a software adapter.
    Cpu,
    /// The shaders.
    Gpu,
}

/// Draws one [`Stage`]. It owns that stage's pen layer and textures, so each stage needs its own renderer.
pub struct Renderer {
    gpu: Gpu,
    painter: Painter,
    textures: Textures,
    /// Present with [`Rasterizer::Cpu`], and then used in place of `pen`.
    compositor: Option<Compositor>,
    pen: PenTexture,
    /// The pen layer's pixels per stage unit.
    pen_zoom: u32,
    /// The stage's size when `pen_zoom` was set.
    stage_size: [u32; 2],
    bubbles: BubbleCache,
    black: Texture,
    /// One pixel of the stage's background colour, with that colour.
    background: Option<([u8; 4], Texture)>,
    offscreen: Option<Texture>,
}

impl Renderer {
    /// Creates a renderer on `gpu`, which a window and its widgets may share.
    pub fn new(gpu: &Gpu) -> Renderer {
        Renderer::with_rasterizer(gpu, if gpu.is_software() { Rasterizer::Cpu } else { Rasterizer::Gpu })
    }

    /// Like [`Self::new`], with a given `rasterizer` in place of the faster one for the adapter.
    pub fn with_rasterizer(gpu: &Gpu, rasterizer: Rasterizer) -> Renderer {
        let textures = Textures::new(gpu);
        Renderer {
            gpu: gpu.clone(),
            painter: Painter::new(gpu, &textures.layout),
            compositor: (rasterizer == Rasterizer::Cpu).then(Compositor::default),
            pen: PenTexture::new(gpu),
            pen_zoom: 0,
            stage_size: [0; 2],
            bubbles: BubbleCache::default(),
            black: textures.upload([1, 1], &[0, 0, 0, 255]),
            background: None,
            offscreen: None,
            textures,
        }
    }

    /// Returns the device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Creates a renderer on a new device with no window.
    pub fn headless() -> Result<Renderer, Error> {
        Ok(Renderer::new(&Gpu::headless()?))
    }

    /// Draws `stage` into `target`, and submits the work. An empty area draws nothing. A device failure is reported
    /// through [`Gpu::set_failure_callback`].
    pub fn draw(&mut self, stage: &mut Stage, target: &Target) {
        let [_, _, width, height] = target.area;
        if width > 0 && height > 0 && self.gpu.check_status().is_ok() {
            let zoom = f64::from(width) / f64::from(stage.options().width);
            self.require_pen_zoom(stage, zoom.max(WINDOW_PEN_ZOOM));
            self.draw_scene(stage, target);
        }
    }

    /// Draws the stage at `scale` times its size, and returns the pixels.
    pub fn screenshot(&mut self, stage: &mut Stage, scale: f64) -> Result<Screenshot, Error> {
        let view = self.draw_offscreen(stage, scale)?;
        Screenshot::of(&self.gpu, view.texture())
    }

    /// Draws the stage off screen at `scale` times its size, into a view that the next call reuses.
    /// Doing so before scripts run keeps a pen layer of any length sharp for [`Self::screenshot`].
    pub fn draw_offscreen(&mut self, stage: &mut Stage, scale: f64) -> Result<wgpu::TextureView, Error> {
        let size = stage.half_size().map(|half| (half * 2.0 * scale).round() as u32);
        let ([width, height], limit) = (size, self.gpu.max_side());
        if !size.iter().all(|side| (1..=limit).contains(side)) {
            return Err(Error::Size { width, height, limit });
        }
        // Without a display to pace them, frames would queue without bound.
        self.gpu.wait()?;
        self.offscreen.take_if(|texture| texture.size() != size);
        let texture = self.offscreen.get_or_insert_with(|| self.textures.create_blank(size));
        let view = texture.view.clone();
        let target = Target { view: &view, format: FORMAT, area: [0, 0, width, height], surround: wgpu::Color::WHITE };
        self.require_pen_zoom(stage, scale);
        self.draw_scene(stage, &target);
        self.gpu.check_status().map(|()| view)
    }

    /// Raises the pen layer's resolution to at least `zoom`. Lowering it loses detail, so only a new stage size does.
    fn require_pen_zoom(&mut self, stage: &mut Stage, zoom: f64) {
        let size = [stage.options().width, stage.options().height];
        let zoom = (zoom.ceil() as u32).min(self.gpu.max_side() / size[0].max(size[1])).max(1);
        if zoom > self.pen_zoom || size != self.stage_size {
            (self.pen_zoom, self.stage_size) = (zoom, size);
            stage.attach_pen_renderer(size.map(|side| side * zoom));
        }
    }

    fn draw_scene(&mut self, stage: &mut Stage, target: &Target) {
        let (painter, textures) = (&mut self.painter, &mut self.textures);
        let [_, _, width, height] = target.area;
        let scene = stage.scene();
        let mut gpu_items = &scene[..];
        let mut load = wgpu::LoadOp::Clear(target.surround);
        let has_blend_modes = scene.iter().any(
            |item| matches!(item, SceneItem::Costume(appearance) if appearance.compositing.blend_mode != BlendMode::Normal),
        );
        let blend_black = |painter: &mut Painter, blend_mode| {
            let (texture, compositing) = (self.black.bind_group(false), Compositing::unclipped(blend_mode));
            painter.add_composited_quad(Quad::WHOLE_STAGE, Program::Plain, texture, compositing);
        };
        if let Some(compositor) = &mut self.compositor {
            let cpu_items;
            (cpu_items, gpu_items) = scene.split_at(count_cpu_items(&scene));
            let image = stage.composite_scene(compositor, cpu_items, [width, height]);
            if target.accepts_copy() {
                textures.overwrite(target.view, image.bytes());
                load = wgpu::LoadOp::Load;
            } else {
                if has_blend_modes {
                    blend_black(painter, BlendMode::Erase);
                }
                painter.add_quad(
                    Quad::WHOLE_STAGE,
                    Program::Plain,
                    textures.upload(image.size(), image.bytes()).bind_group(false),
                );
            }
        } else {
            self.pen.update(stage, self.pen_zoom, painter, textures);
            let color = stage.get_background_color();
            if target.surround != wgpu::Color::WHITE || color != [u8::MAX; 4] {
                self.background.take_if(|(cached_color, _)| *cached_color != color);
                let (_, texture) = self.background.get_or_insert_with(|| (color, textures.upload([1, 1], &color)));
                painter.add_quad(Quad::WHOLE_STAGE, Program::Plain, texture.bind_group(false));
            }
        }

        let half_stage = stage.half_size();
        let zoom = f64::from(width) / (half_stage[0] * 2.0);
        for item in gpu_items {
            match item {
                SceneItem::Costume(appearance) => painter.add_composited_quad(
                    Quad::from_appearance(appearance, half_stage),
                    Program::for_sprite(&appearance.effects),
                    &textures.get_costume(stage, appearance, zoom),
                    appearance.compositing,
                ),
                SceneItem::Pen => {
                    if let Some(layer) = self.pen.texture() {
                        let texture = layer.bind_group(layer.size()[0] != width);
                        let quad = Quad::WHOLE_STAGE.through_camera(stage.get_camera(), half_stage);
                        painter.add_quad(quad, Program::Plain, texture);
                    }
                }
                SceneItem::Bubble(bubble) => {
                    self.bubbles.add_bubble(stage, bubble, zoom, painter, textures);
                }
            }
        }
        self.bubbles.end_frame();
        if has_blend_modes {
            // Where a blend mode has lowered the alpha, the black page of a packaged game shows through.
            blend_black(painter, BlendMode::Behind);
        }
        painter.submit(target.view, target.format, load, target.area, half_stage);
    }
}

/// Returns how many items of `scene`, from the back, the CPU rasteriser draws. It always draws the pen layer, and then
/// stops at the first bubble, which is a mesh, or distorted costume, which even a software adapter draws faster.
fn count_cpu_items(scene: &[SceneItem]) -> usize {
    let pen_end = scene.iter().position(|item| matches!(item, SceneItem::Pen)).map_or(0, |index| index + 1);
    let is_undistorted =
        |item: &&SceneItem| matches!(item, SceneItem::Costume(appearance) if !appearance.effects.distorts());
    pen_end + scene[pen_end..].iter().take_while(is_undistorted).count()
}
