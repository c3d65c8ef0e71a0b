//! An image that covers the stage, and the parallel drawing of commands into it.

use std::sync::{LazyLock, Mutex};

use super::band::{Band, StampImages};
use super::command::PenCommand;
use super::overdraw::{Run, remove_overdrawn};
use super::shader::Shader;
use super::viewport::Viewport;
use crate::camera::Camera;
use crate::costume::Costumes;
use crate::geometry::Matrix;
use crate::image_buffer::Image;

/// The number of pixels that make starting one more thread worthwhile, which is about a millisecond of drawing.
const PIXELS_PER_THREAD: usize = 250_000;
/// Every band tests every command's bounding box, which limits the useful number of threads.
const MAX_THREAD_COUNT: usize = 8;
/// More bands than threads balance the load.
const BANDS_PER_THREAD: usize = 2;
/// A run of commands ends once its stamps keep this many bytes of images alive, whatever the cache evicts.
const MAX_RUN_IMAGE_BYTES: usize = 64 << 20;

static THREAD_LIMIT: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, |count| count.get().min(MAX_THREAD_COUNT)));

/// An image of the stage at any resolution. Its pixels do not depend on the number of threads.
#[derive(Clone)]
pub(crate) struct Canvas {
    image: Image,
    viewport: Viewport,
}

impl Canvas {
    /// Creates a transparent canvas of `size` pixels.
    pub(crate) fn new(stage_size: [u32; 2], size: [u32; 2]) -> Canvas {
        Canvas { image: Image::transparent(size), viewport: Viewport::new(stage_size, size) }
    }

    pub(crate) fn image(&self) -> &Image {
        &self.image
    }

    pub(crate) fn into_image(self) -> Image {
        self.image
    }

    /// Returns whether [`Self::new`] was given `stage_size` and `size`.
    pub(crate) fn has_geometry(&self, stage_size: [u32; 2], size: [u32; 2]) -> bool {
        self.viewport == Viewport::new(stage_size, size)
    }

    /// Returns a canvas of `size` pixels for a stage of `stage_size`, with this one's image stretched over it.
    pub(crate) fn stretch(&self, stage_size: [u32; 2], size: [u32; 2]) -> Canvas {
        let mut canvas = Canvas::new(stage_size, size);
        canvas.draw_shader(&Shader::for_layer(&self.image, canvas.get_layer_matrix(), false));
        canvas
    }

    /// Sets every pixel to `color`.
    pub(crate) fn fill(&mut self, color: [u8; 4]) {
        self.image.bytes_mut().as_chunks_mut().0.fill(color);
    }

    /// Replaces the pixels with those of `image`, which must have the same size.
    pub(crate) fn copy_from(&mut self, image: &Image) {
        self.image.bytes_mut().copy_from_slice(image.bytes());
    }

    /// Composites `layer`, an image of the whole stage at any resolution, as `camera` sees it.
    pub(crate) fn draw_layer(&mut self, layer: &Image, camera: Option<Camera>) {
        let is_scaled = layer.size() != self.viewport.size;
        if is_scaled || camera.is_some() {
            let matrix = self.get_layer_matrix();
            let matrix = camera.map_or(matrix, |camera| camera.transform_matrix(matrix));
            self.draw_shader(&Shader::for_layer(layer, matrix, is_scaled));
        } else {
            // Unfiltered compositing is about ten times as fast per pixel.
            self.draw_bands(layer.pixels().len() / 10, |band| band.draw_layer(layer));
        }
    }

    fn get_layer_matrix(&self) -> Matrix {
        Matrix::for_layer(self.viewport.half_stage.map(|half| half * 2.0))
    }

    fn draw_shader(&mut self, shader: &Shader) {
        self.draw_bands(self.image.pixels().len(), |band| band.draw_unclipped(shader));
    }

    pub(crate) fn draw_commands(&mut self, commands: &[PenCommand], costumes: &mut Costumes) {
        let viewport = self.viewport;
        let runs = remove_overdrawn(commands.iter().collect(), &viewport, |run, background| {
            let mut canvas = Canvas { image: Image::transparent(viewport.size), viewport };
            canvas.fill([background; 4]);
            canvas.draw_run(run, costumes);
            canvas.image
        });
        runs.iter().for_each(|run| self.draw_run(run, costumes));
    }

    fn draw_run(&mut self, (commands, mask): &Run, costumes: &mut Costumes) {
        let mut commands = &commands[..];
        while !commands.is_empty() {
            let mut images = StampImages::default();
            let (mut run_length, mut image_bytes, mut cost) = (0, 0, 0);
            while let Some(command) = commands.get(run_length).filter(|_| image_bytes < MAX_RUN_IMAGE_BYTES) {
                if let PenCommand::Stamp(stamp) = command {
                    let key = (stamp.appearance.costume, stamp.appearance.sampling(self.viewport.zoom[0]).level);
                    images.entry(key).or_insert_with(|| {
                        let image = costumes.get_image(key.0, key.1);
                        image_bytes += image.bytes().len();
                        image
                    });
                }
                if cost < PIXELS_PER_THREAD * MAX_THREAD_COUNT {
                    cost += command.estimate_pixel_count(&self.viewport);
                }
                run_length += 1;
            }
            let run;
            (run, commands) = commands.split_at(run_length);
            self.draw_bands(cost, |band| band.draw_commands(run, mask.as_ref(), &images));
        }
    }

    /// Calls `draw` on bands that partition the canvas, on as many threads as `pixel_count` justifies.
    fn draw_bands(&mut self, pixel_count: usize, draw: impl Fn(&mut Band) + Sync) {
        let (viewport, [width, height]) = (self.viewport, self.viewport.size);
        let pixels = self.image.bytes_mut().as_chunks_mut().0;
        if pixel_count < 2 * PIXELS_PER_THREAD || *THREAD_LIMIT == 1 {
            return draw(&mut Band { viewport, rows: 0..height, pixels });
        }
        let thread_count = (pixel_count / PIXELS_PER_THREAD).min(*THREAD_LIMIT);
        let band_height = height.div_ceil((thread_count * BANDS_PER_THREAD) as u32);
        let bands = (0..).zip(pixels.chunks_mut((band_height * width) as usize)).map(|(index, pixels)| Band {
            viewport,
            rows: index * band_height..height.min((index + 1) * band_height),
            pixels,
        });
        let queue = Mutex::new(bands);
        let drain_queue = || {
            while let Some(mut band) = queue.lock().ok().and_then(|mut bands| bands.next()) {
                draw(&mut band);
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..thread_count {
                // If a thread cannot start, the others draw its bands.
                std::thread::Builder::new().spawn_scoped(scope, drain_queue).ok();
            }
            drain_queue();
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::raster::command::{Pen, Stroke};
    use crate::svg::Dialect;

    fn generate_stroke() -> impl Strategy<Value = PenCommand> {
        let generate_point = || [-50f32..20.0, -30f32..30.0];
        let alpha = prop_oneof![Just(1.0), 0.02f32..1.0];
        (generate_point(), generate_point(), any::<[u8; 3]>(), alpha, 1f32..9.0).prop_map(
            |(from, to, rgb, alpha, diameter)| {
                PenCommand::Stroke(Stroke { from, to, pen: Pen { rgb, alpha, diameter } })
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2, max_shrink_iters: 0, ..ProptestConfig::default() })]

        #[test]
        fn culling_and_threads_change_no_pixel(commands in prop::collection::vec(generate_stroke(), 40_000)) {
            let mut costumes = Costumes::new(0, Dialect::Scratch);
            let [mut actual, mut expected] = std::array::repeat(Canvas::new([80, 50], [80, 50]));
            actual.draw_commands(&commands, &mut costumes);
            commands.chunks(10).for_each(|chunk| expected.draw_commands(chunk, &mut costumes));
            prop_assert!(actual.image == expected.image);

            let kept = remove_overdrawn(commands.iter().collect(), &actual.viewport, |run, background| {
                expected.fill([background; 4]);
                expected.draw_run(run, &mut costumes);
                expected.image.clone()
            });
            prop_assert!(kept.iter().map(|(commands, _)| commands.len()).sum::<usize>() < commands.len() * 9 / 10);
        }
    }
}
