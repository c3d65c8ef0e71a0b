//! Draws whole frames on the CPU.

use image::ImageEncoder;

use super::{SceneItem, Stage};
use crate::appearance::Appearance;
use crate::camera::Camera;
use crate::costume::Costumes;
use crate::geometry::Rect;
use crate::image_buffer::Image;
use crate::raster::{Canvas, PenCommand, Stamp};

/// The buffers that [`Stage::composite_scene`] keeps between frames, including the renderer's pen layer.
#[derive(Default)]
pub struct Compositor {
    frame: Option<Canvas>,
    /// The rearmost drawable of the last frame, drawn over the background colour. It is usually a backdrop that
    /// seldom changes.
    background: Option<(Appearance, [u8; 4], Image)>,
    /// `None` while the layer is blank.
    pen: Option<Canvas>,
}

impl Stage {
    /// Draws `items`, from [`Self::scene`], over the background colour into an image of `size` pixels. Bubbles are
    /// skipped, and only a blend mode leaves a pixel transparent. It takes the pen changes, so
    /// [`Self::attach_pen_renderer`] must have been called.
    pub fn composite_scene<'a>(
        &mut self,
        compositor: &'a mut Compositor,
        items: &[SceneItem],
        size: [u32; 2],
    ) -> &'a Image {
        let Compositor { frame, background, pen } = compositor;
        let (stage_size, color) = ([self.options.width, self.options.height], self.get_background_color());
        self.pen.apply_changes(pen, &mut self.costumes);
        if frame.take_if(|frame| !frame.has_geometry(stage_size, size)).is_some() {
            *background = None;
        }
        let frame = frame.get_or_insert_with(|| Canvas::new(stage_size, size));

        let mut items = items;
        if let [SceneItem::Costume(appearance), ..] = items {
            let first;
            (first, items) = items.split_at(1);
            match background {
                Some((cached, cached_color, image)) if cached == appearance && *cached_color == color => {
                    frame.copy_from(image);
                }
                _ => {
                    frame.fill(color);
                    draw_costumes(frame, first, &mut self.costumes);
                    *background = Some((*appearance, color, frame.image().clone()));
                }
            }
        } else {
            frame.fill(color);
        }
        draw_items(frame, items, pen.as_ref().map(Canvas::image), self.get_camera(), &mut self.costumes);
        frame.image()
    }

    /// Returns an opaque PNG file of the stage at its own size, without bubbles. It needs no renderer, but colour
    /// queries must be enabled.
    pub fn encode_png(&mut self) -> Vec<u8> {
        let (size, items, camera) = ([self.options.width, self.options.height], self.scene(), self.get_camera());
        let mut frame = Canvas::new(size, size);
        frame.fill(self.get_background_color());
        let pen = self.pen.get_image(&mut self.costumes);
        draw_items(&mut frame, &items, pen, camera, &mut self.costumes);
        let rgb: Vec<_> = frame.image().pixels().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let mut file = Vec::new();
        image::codecs::png::PngEncoder::new(&mut file)
            .write_image(&rgb, size[0], size[1], image::ExtendedColorType::Rgb8)
            .expect("the image's size is valid, and writing to memory cannot fail");
        file
    }
}

fn draw_items(
    frame: &mut Canvas,
    items: &[SceneItem],
    pen: Option<&Image>,
    camera: Option<Camera>,
    costumes: &mut Costumes,
) {
    for (index, run) in items.split(|item| matches!(item, SceneItem::Pen)).enumerate() {
        if let Some(pen) = pen.filter(|_| index > 0) {
            frame.draw_layer(pen, camera);
        }
        draw_costumes(frame, run, costumes);
    }
}

fn draw_costumes(frame: &mut Canvas, items: &[SceneItem], costumes: &mut Costumes) {
    let stamps = items.iter().filter_map(|item| {
        let &SceneItem::Costume(appearance) = item else {
            return None;
        };
        // The margin keeps the pixels whose centres lie exactly on an edge.
        let half_extent = appearance.matrix.half_extent().map(|half| half + 1.0);
        let clip = Rect::from_center(appearance.matrix.origin.map(f64::from), half_extent).round_out();
        Some(PenCommand::Stamp(Box::new(Stamp { appearance, clip })))
    });
    frame.draw_commands(&stamps.collect::<Vec<_>>(), costumes);
}
