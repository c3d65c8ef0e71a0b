//! Scratch's sprite shader, evaluated on the CPU at pixel centres.

use super::packed::blend_pixel;
use super::texture::{FixedUv, Texture};
use crate::appearance::Appearance;
use crate::compositing::BlendMode;
use crate::effects::{Effect, EffectParams, shift_hue};
use crate::geometry::{Matrix, clip_span};
use crate::image_buffer::{Image, blend};

/// Scratch's shader adds this to every divisor that could be zero.
const EPSILON: f32 = 1e-3;
/// Pixel centres often lie exactly on a costume's edge. The fill rule includes the left and bottom edges, which this
/// offset, smaller than a rasteriser's precision, reproduces.
const TIE_BREAK: f64 = 1.0 / 1024.0;

pub(crate) struct Shader<'a> {
    image: &'a Image,
    inverse: [[f64; 2]; 3],
    costume_size: [f64; 2],
    effects: EffectParams,
    is_linear: bool,
    blend_mode: BlendMode,
}

impl<'a> Shader<'a> {
    pub(crate) fn new(image: &'a Image, appearance: &Appearance, is_linear: bool) -> Shader<'a> {
        let (inverse, costume_size) = (appearance.matrix.inverse_columns(), appearance.costume_size());
        let blend_mode = appearance.compositing.blend_mode;
        Shader { image, inverse, costume_size, effects: appearance.effects, is_linear, blend_mode }
    }

    /// Creates a shader that draws `image` where `matrix` places it, with no effects.
    pub(crate) fn for_layer(image: &'a Image, matrix: Matrix, is_linear: bool) -> Shader<'a> {
        let (inverse, effects) = (matrix.inverse_columns(), EffectParams::default());
        Shader { image, inverse, costume_size: [0.0; 2], effects, is_linear, blend_mode: BlendMode::Normal }
    }

    #[inline]
    fn to_uv(&self, x: f64, y: f64) -> [f64; 2] {
        let [x_axis, y_axis, origin] = self.inverse;
        let to_local = |axis: usize| x * x_axis[axis] + y * y_axis[axis] + origin[axis];
        [0.5 - to_local(0), to_local(1) + 0.5]
    }

    /// Returns the part of `span`, at stage coordinate `y`, that the costume's rectangle covers.
    pub(crate) fn clip_row(&self, span: [f64; 2], y: f64) -> [f64; 2] {
        let [u, v] = self.to_uv(TIE_BREAK, y + TIE_BREAK);
        if !(u + v).is_finite() {
            return [1.0, -1.0];
        }
        let [du, dv] = self.inverse[0];
        clip_span(clip_span(span, -du, u, [0.0, 1.0]), dv, v, [0.0, 1.0])
    }

    /// Returns the premultiplied colour, from 0 to 255, at a stage point within [`Self::clip_row`].
    #[inline]
    pub(crate) fn shade_pixel(&self, x: f64, y: f64) -> [f32; 4] {
        let mut uv = self.to_uv(x, y);
        if self.effects.distorts() {
            uv = self.effects.distort(uv, self.costume_size);
        }
        self.apply_color_effects(Texture::new(self.image).sample(FixedUv::new(uv), self.is_linear))
    }

    /// Composites the shader over `pixels`, whose centres start at stage point (`x`, `y`) and are `pixel_width` apart.
    pub(super) fn draw_row(&self, pixels: &mut [[u8; 4]], [x, y]: [f64; 2], pixel_width: f64) {
        if self.blend_mode != BlendMode::Normal {
            return self.draw_blended_row(pixels, [x, y], pixel_width);
        }
        if self.effects.distorts() {
            for (index, pixel) in (0..).zip(pixels) {
                blend(pixel, self.shade_pixel(x + f64::from(index) * pixel_width, y));
            }
            return;
        }
        let [du, dv] = self.inverse[0];
        let uvs = FixedUv::new(self.to_uv(x, y)).step_by([-du * pixel_width, dv * pixel_width]);
        if self.is_linear {
            self.blend_texels::<true>(pixels.iter_mut().zip(uvs));
        } else {
            self.blend_texels::<false>(pixels.iter_mut().zip(uvs));
        }
    }

    #[inline(never)]
    fn draw_blended_row(&self, pixels: &mut [[u8; 4]], [x, y]: [f64; 2], pixel_width: f64) {
        let equation = self.blend_mode.get_equation();
        for (index, pixel) in (0..).zip(pixels) {
            let color = self.shade_pixel(x + f64::from(index) * pixel_width, y);
            if color != [0.0; 4] || self.blend_mode == BlendMode::Mask {
                equation.apply(pixel, color);
            }
        }
    }

    #[inline]
    fn blend_texels<'p, const IS_LINEAR: bool>(&self, pixels: impl Iterator<Item = (&'p mut [u8; 4], FixedUv)>) {
        let texture = Texture::new(self.image);
        if !self.effects.recolors() && self.effects.get(Effect::Ghost).is_none() {
            for (pixel, uv) in pixels {
                blend_pixel(pixel, texture.sample(uv, IS_LINEAR));
            }
            return;
        }
        // Neighbouring texels are mostly equal, so the last one's colour is reused.
        let (mut cached_texel, mut color) = ([0; 4], [0.0; 4]);
        for (pixel, uv) in pixels {
            let texel = texture.sample(uv, IS_LINEAR);
            if texel[3] != 0 {
                if texel != cached_texel {
                    (cached_texel, color) = (texel, self.apply_color_effects(texel));
                }
                blend(pixel, color);
            }
        }
    }

    #[inline(always)]
    fn apply_color_effects(&self, texel: [u8; 4]) -> [f32; 4] {
        let mut color = texel.map(f32::from);
        if self.effects.recolors() && texel[3] != 0 {
            color = self.recolor(color);
        }
        match self.effects.get(Effect::Ghost) {
            Some(opacity) => color.map(|channel| channel * opacity as f32),
            None => color,
        }
    }

    #[inline(never)]
    fn recolor(&self, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
        let padded_alpha = alpha + EPSILON * 255.0;
        let mut rgb = [red, green, blue].map(|channel| (channel / padded_alpha).min(1.0));
        if let Some(turns) = self.effects.get(Effect::Color) {
            rgb = shift_hue(rgb.map(f64::from), turns, EPSILON.into()).map(|c| c as f32);
        }
        if let Some(addend) = self.effects.get(Effect::Brightness) {
            rgb = rgb.map(|channel| (channel + addend as f32).clamp(0.0, 1.0));
        }
        let [red, green, blue] = rgb.map(|channel| channel * padded_alpha);
        [red, green, blue, alpha]
    }
}
