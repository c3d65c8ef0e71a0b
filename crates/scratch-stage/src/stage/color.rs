//! Colour queries.
//!
//! Scratch scans rows from the bottom on the CPU, at integer coordinates and in each costume's largest image. Once
//! that exceeds a budget, the GPU draws the remaining rows, and samples the displayed images at pixel centres.

use std::sync::Arc;

use super::Stage;
use super::touching::find_candidates;
use crate::drawable::DrawableId;
use crate::effects::{Effect, EffectParams, to_clamped_u8};
use crate::geometry::{Matrix, PixelRect, Rect, integers_within};
use crate::image_buffer::{Image, blend};
use crate::raster::Shader;
use crate::sampler::Sampler;

/// The number of points that Scratch scans on the CPU, times the number of drawables involved.
const CPU_BUDGET: i64 = 40_000;

struct Query {
    id: DrawableId,
    color: [u8; 3],
    mask: Option<[u8; 3]>,
    /// The pen layer's index among the candidates, which are ordered from the front.
    pen_index: usize,
}

impl Query {
    /// Compares only the top 5, 5 and 4 bits.
    #[inline]
    fn matches_color(&self, [red, green, blue, _]: [u8; 4]) -> bool {
        (red ^ self.color[0]) >> 3 | (green ^ self.color[1]) >> 3 | (blue ^ self.color[2]) >> 4 == 0
    }
}

impl Stage {
    /// Returns whether sprite `id`, visible or not, overlaps `color` in the image of everything else. With a `mask`,
    /// only the sprite's own pixels of that colour count.
    pub fn is_touching_color(&mut self, id: DrawableId, color: [u8; 3], mask: Option<[u8; 3]>) -> bool {
        let Some(search_area) = self.get_search_area(id) else {
            return false;
        };
        let front_to_back = self.layers.iter_sprites().rev().chain(self.backdrop).filter(|&other| other != id);
        let mut area = find_candidates(
            &mut self.drawables,
            &mut self.costumes,
            search_area,
            front_to_back,
            &mut self.candidates_buffer,
        );

        let has_backdrop = self.backdrop.is_some() && self.candidates_buffer.last() == self.backdrop.as_ref();
        let query = Query { id, color, mask, pen_index: self.candidates_buffer.len() - usize::from(has_backdrop) };
        let pen_bounds = self.get_pen_bounds().filter(|bounds| bounds.intersects(&search_area));
        if query.matches_color(self.get_background_color()) {
            // The background extends everywhere.
            area = search_area;
        } else if let Some(bounds) = pen_bounds {
            area = area.union(&search_area.intersection(&bounds));
        } else if self.candidates_buffer.is_empty() {
            return false;
        }
        self.drawables[id.0 as usize].record_draw(&mut self.costumes);

        let drawable_count = self.candidates_buffer.len() as i64 + i64::from(pen_bounds.is_some()) + 1;
        let row_cost = i64::from(area.right - area.left) * drawable_count;
        let cpu_rows = if row_cost == 0 { CPU_BUDGET } else { (CPU_BUDGET + row_cost - 1) / row_cost };
        let first_gpu_row = area.bottom + cpu_rows as i32;
        let cpu_area = PixelRect { top: area.top.min(first_gpu_row - 1), ..area };
        // The GPU draws from the area's top left into a buffer of the stage's size.
        let [width, height] = [self.options.width, self.options.height].map(|side| side as i32);
        let gpu_area = PixelRect {
            right: area.right.min(area.left + width),
            bottom: first_gpu_row.max(area.top - height),
            ..area
        };
        self.scan_as_cpu(&query, cpu_area) || (first_gpu_row < area.top && self.scan_as_gpu(&query, gpu_area))
    }

    fn get_collision_image(&mut self, id: DrawableId) -> Arc<Image> {
        let (drawable, costumes) = self.borrow_drawable(id);
        let costume = drawable.costume();
        let level = costumes.get_collision_level(costume);
        costumes.get_image(costume, level)
    }

    fn get_size(&self) -> [f64; 2] {
        self.half_size.map(|half| half * 2.0)
    }

    fn get_pen_bounds(&self) -> Option<PixelRect> {
        self.pen
            .exists()
            .then(|| Rect::from_center([0.0; 2], Matrix::for_layer(self.get_size()).half_extent()).round_out())
    }

    fn scan_as_cpu(&mut self, query: &Query, area: PixelRect) -> bool {
        let masked = query.mask.map(|mask| {
            let mut sampler = self.create_sampler(query.id);
            sampler.effects = sampler.effects.without(Effect::Ghost);
            (mask, sampler, self.get_collision_image(query.id))
        });
        let Some(shape) = self.create_shape(query.id) else {
            return false;
        };
        let others: Vec<_> = (0..self.candidates_buffer.len())
            .map(|index| {
                let id = self.candidates_buffer[index];
                (self.create_sampler(id), self.get_collision_image(id))
            })
            .collect();
        let pen_sampler = Sampler::new(Matrix::for_layer(self.get_size()), self.get_size(), EffectParams::default());
        let background = self.get_background_color();
        let mut scene: Vec<_> = others.iter().map(|(sampler, image)| (sampler, &**image)).collect();
        if let Some(image) = self.pen.get_image(&mut self.costumes) {
            scene.insert(query.pen_index, (&pen_sampler, image));
        }

        let is_in_mask = |x, y| match &masked {
            None => shape.covers(x, y),
            Some((mask, sampler, image)) => {
                let own = sampler.sample_color(image, x, y);
                own[3] != 0 && (0..3).all(|i| (own[i] ^ mask[i]) >> 2 == 0)
            }
        };
        let row = [area.left, area.right].map(f64::from);
        (area.bottom..=area.top).any(|y| {
            integers_within(shape.clip_row(row, y))
                .any(|x| is_in_mask(x, y) && query.matches_color(composite_point(&scene, background, x, y)))
        })
    }

    fn scan_as_gpu(&mut self, query: &Query, area: PixelRect) -> bool {
        let ids = self.candidates_buffer.iter().copied().chain([query.id]);
        let mut drawn: Vec<_> = ids
            .map(|id| {
                let appearance = self.drawables[id.0 as usize].get_appearance(&mut self.costumes);
                let sampling = appearance.sampling(1.0);
                let image = self.costumes.get_image(appearance.costume, sampling.level);
                (appearance, image, sampling.is_linear)
            })
            .collect();
        if let Some((own, ..)) = drawn.last_mut() {
            own.effects = own.effects.without(Effect::Ghost);
        }
        let mut scene: Vec<_> =
            drawn.iter().map(|(appearance, image, is_linear)| Shader::new(image, appearance, *is_linear)).collect();
        let own = scene.remove(self.candidates_buffer.len());
        let (matrix, background) = (Matrix::for_layer(self.get_size()), self.get_background_color());
        if let Some(image) = self.pen.get_image(&mut self.costumes) {
            scene.insert(query.pen_index, Shader::for_layer(image, matrix, false));
        }

        let is_in_mask = |color: [f32; 4]| match query.mask {
            None => color[3] != 0.0,
            // Alpha is ignored, so a black mask matches transparent pixels.
            Some(mask) => (0..3).all(|i| (color[i] - f32::from(mask[i])).abs() <= 2.0),
        };
        let mut pixels = Vec::new();
        (area.bottom..area.top).any(|row| {
            let y = f64::from(row) + 0.5;
            let centers = |span: [f64; 2]| integers_within(span.map(|x| x - 0.5));
            let span = own.clip_row([area.left, area.right].map(f64::from), y);
            pixels.clear();
            pixels.extend(
                centers(span)
                    .map(|column| f64::from(column) + 0.5)
                    .filter(|&x| is_in_mask(own.shade_pixel(x, y)))
                    .map(|x| (x, background)),
            );
            for shader in scene.iter().rev() {
                let [low, high] = shader.clip_row(span, y);
                for (x, pixel) in pixels.iter_mut().filter(|(x, _)| (low..=high).contains(x)) {
                    blend(pixel, shader.shade_pixel(*x, y));
                }
            }
            pixels.iter().any(|&(_, pixel)| query.matches_color(pixel))
        })
    }
}

/// Composites `scene`, ordered from the front, over `background` at (`x`, `y`), rounding after each layer.
#[inline]
fn composite_point(scene: &[(&Sampler, &Image)], background: [u8; 4], x: i32, y: i32) -> [u8; 4] {
    let add = |sum: [u8; 4], color: [u8; 4], weight: f64| -> [u8; 4] {
        std::array::from_fn(|i| to_clamped_u8(f64::from(sum[i]) + f64::from(color[i]) * weight))
    };
    let (mut sum, mut transmittance) = ([0; 4], 1.0);
    for (sampler, image) in scene {
        let color = sampler.sample_color(image, x, y);
        match color[3] {
            0 if color == [0; 4] => {}
            255 if transmittance == 1.0 => return color,
            255 => return add(sum, color, transmittance),
            alpha => {
                sum = add(sum, color, transmittance);
                transmittance *= 1.0 - f64::from(alpha) / 255.0;
            }
        }
    }
    add(sum, background, transmittance)
}
