//! Draws commands into a horizontal band of a canvas. Bands are disjoint, so threads draw them independently.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::capsule::Capsule;
use super::command::{PenCommand, Stamp, Stroke};
use super::overdraw::TileMask;
use super::packed::blend_pixel;
use super::shader::Shader;
use super::viewport::{Viewport, intersect_ranges};
use crate::compositing::BlendMode;
use crate::costume::{CostumeId, MipLevel};
use crate::image_buffer::{Image, blend};

/// Up to this radius, testing every pixel of a row's span is faster than solving for its fully covered part.
const MAX_THIN_RADIUS: f64 = 3.0;

/// The images that a run of commands stamps.
pub(super) type StampImages = FxHashMap<(CostumeId, MipLevel), Arc<Image>>;

pub(super) struct Band<'a> {
    pub(super) viewport: Viewport,
    pub(super) rows: Range<u32>,
    pub(super) pixels: &'a mut [[u8; 4]],
}

impl Band<'_> {
    /// Draws `commands`, at least in the tiles of `mask`.
    pub(super) fn draw_commands(&mut self, commands: &[&PenCommand], mask: Option<&TileMask>, images: &StampImages) {
        let viewport = self.viewport;
        for command in commands {
            match mask {
                None => self.draw_command(command, self.rows.clone(), images),
                Some(mask) => {
                    for rows in mask.iter_affected_rows(command, self.rows.clone(), &viewport) {
                        self.draw_command(command, rows, images);
                    }
                }
            }
        }
    }

    fn draw_command(&mut self, command: &PenCommand, rows: Range<u32>, images: &StampImages) {
        let [columns, command_rows] = command.get_pixel_rect(&self.viewport);
        let rows = intersect_ranges(&command_rows, &rows);
        match command {
            _ if rows.is_empty() || columns.is_empty() => {}
            PenCommand::Stroke(stroke) => self.draw_stroke(stroke, columns, rows),
            PenCommand::CompositedStroke(stroke) => match stroke.1.blend_mode {
                BlendMode::Normal => self.draw_stroke(&stroke.0, columns, rows),
                blend_mode => self.draw_blended_stroke(&stroke.0, blend_mode, columns, rows),
            },
            PenCommand::Stamp(stamp) => self.draw_stamp(stamp, images, columns, rows),
        }
    }

    /// Draws all of `shader` that lies in the band.
    pub(super) fn draw_unclipped(&mut self, shader: &Shader) {
        self.draw_shader(shader, 0..self.viewport.size[0], self.rows.clone());
    }

    /// Composites `layer`, which has the canvas's size.
    pub(super) fn draw_layer(&mut self, layer: &Image) {
        for y in self.rows.clone() {
            const CHUNK_LENGTH: usize = 32;
            for (pixels, sources) in self.row_mut(y).chunks_mut(CHUNK_LENGTH).zip(layer.row(y).chunks(CHUNK_LENGTH)) {
                let bits = sources.iter().map(|&source| u32::from_le_bytes(source));
                if bits.clone().fold(u32::MAX, |all, bits| all & bits) >> 24 == 0xff {
                    pixels.copy_from_slice(sources);
                } else if bits.fold(0, |any, bits| any | bits) != 0 {
                    pixels.iter_mut().zip(sources).for_each(|(pixel, &source)| blend_pixel(pixel, source));
                }
            }
        }
    }

    #[inline]
    fn row_mut(&mut self, y: u32) -> &mut [[u8; 4]] {
        let width = self.viewport.size[0] as usize;
        &mut self.pixels[(y - self.rows.start) as usize * width..][..width]
    }

    fn draw_stroke(&mut self, stroke: &Stroke, columns: Range<u32>, rows: Range<u32>) {
        let viewport = self.viewport;
        let Some(capsule) = Capsule::new(stroke, &viewport) else {
            return;
        };
        let color = stroke.color();
        let blend_edge = |row: &mut [[u8; 4]], columns: Range<u32>, y: f64| {
            for x in columns {
                let coverage = capsule.get_coverage(f64::from(x), y) as f32;
                if coverage > 0.0 {
                    let coverage = if coverage < 1.0 { coverage } else { 1.0 };
                    blend(&mut row[x as usize], color.map(|channel| channel * coverage));
                }
            }
        };
        if capsule.radius <= MAX_THIN_RADIUS {
            let (first, last) = (f64::from(columns.start), f64::from(columns.end));
            for y in rows {
                // Clamping first makes truncation round down.
                let clamp = |x: f64| if x > first { if x < last { x } else { last } } else { first } as u32;
                let [start, end] = capsule.get_strip_span(f64::from(y)).map(|x| clamp(x + 1.0));
                blend_edge(self.row_mut(y), start..end, f64::from(y));
            }
            return;
        }
        let [red, green, blue] = stroke.pen.rgb;
        for y in rows {
            let outer = viewport.get_pixel_range(0, capsule.get_exact_span(f64::from(y), capsule.radius));
            let inner = viewport.get_pixel_range(0, capsule.get_exact_span(f64::from(y), capsule.radius - 1.0));
            let [outer, inner] = [outer, inner].map(|range| intersect_ranges(&range, &columns));
            if outer.is_empty() {
                continue;
            }
            let inner = if inner.is_empty() { outer.end..outer.end } else { inner };
            let row = self.row_mut(y);
            blend_edge(row, outer.start..inner.start, f64::from(y));
            blend_edge(row, inner.end..outer.end, f64::from(y));
            let interior = &mut row[inner.start as usize..inner.end as usize];
            if stroke.pen.alpha >= 1.0 {
                interior.fill([red, green, blue, 255]);
            } else {
                interior.iter_mut().for_each(|pixel| blend(pixel, color));
            }
        }
    }

    fn draw_blended_stroke(&mut self, stroke: &Stroke, blend_mode: BlendMode, columns: Range<u32>, rows: Range<u32>) {
        let (viewport, color, equation) = (self.viewport, stroke.color(), blend_mode.get_equation());
        let Some(capsule) = Capsule::new(stroke, &viewport) else {
            return;
        };
        for y in rows {
            let span = viewport.get_pixel_range(0, capsule.get_quad_span(f64::from(y)));
            let row = self.row_mut(y);
            for x in intersect_ranges(&span, &columns) {
                let coverage = capsule.get_coverage(f64::from(x), f64::from(y)).clamp(0.0, 1.0) as f32;
                equation.apply(&mut row[x as usize], color.map(|channel| channel * coverage));
            }
        }
    }

    fn draw_stamp(
        &mut self,
        Stamp { appearance, .. }: &Stamp,
        images: &StampImages,
        columns: Range<u32>,
        rows: Range<u32>,
    ) {
        let sampling = appearance.sampling(self.viewport.zoom[0]);
        let shader = Shader::new(&images[&(appearance.costume, sampling.level)], appearance, sampling.is_linear);
        self.draw_shader(&shader, columns, rows);
    }

    /// Draws `shader` within `columns` and `rows`.
    fn draw_shader(&mut self, shader: &Shader, columns: Range<u32>, rows: Range<u32>) {
        let viewport = self.viewport;
        let ([pixel_width, pixel_height], [half_width, half_height]) =
            (viewport.zoom.map(f64::recip), viewport.half_stage);
        for row in rows {
            let y = half_height - (f64::from(row) + 0.5) * pixel_height;
            let span = shader.clip_row([-half_width, half_width], y).map(|x| viewport.to_pixels([x, y])[0]);
            let columns = intersect_ranges(&viewport.get_pixel_range(0, span), &columns);
            let pixels = &mut self.row_mut(row)[columns.start as usize..columns.end as usize];
            shader.draw_row(pixels, [(f64::from(columns.start) + 0.5) * pixel_width - half_width, y], pixel_width);
        }
    }
}
