//! The seven graphic effects, as Scratch applies them on the CPU.

use crate::geometry::{round_half_up, round_to_f32};

/// A graphic effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Shifts the hue.
    Color,
    /// Bulges the centre.
    Fisheye,
    /// Twists around the centre.
    Whirl,
    /// Samples the costume in square cells.
    Pixelate,
    /// Repeats the costume in a grid.
    Mosaic,
    /// Lightens or darkens.
    Brightness,
    /// Fades.
    Ghost,
}

impl Effect {
    /// Every effect, in the order of `as usize`.
    pub const ALL: [Effect; 7] = [
        Effect::Color,
        Effect::Fisheye,
        Effect::Whirl,
        Effect::Pixelate,
        Effect::Mosaic,
        Effect::Brightness,
        Effect::Ghost,
    ];

    const DISTORTIONS: u8 = Effect::Fisheye.bit() | Effect::Whirl.bit() | Effect::Pixelate.bit() | Effect::Mosaic.bit();

    #[inline]
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }

    #[inline]
    pub(crate) const fn distorts(self) -> bool {
        self.bit() & Effect::DISTORTIONS != 0
    }

    fn to_parameter(self, amount: f64) -> f64 {
        match self {
            Effect::Color => (amount / 200.0) % 1.0,
            Effect::Fisheye => ((amount + 100.0) / 100.0).max(0.0),
            Effect::Whirl => -amount * std::f64::consts::PI / 180.0,
            Effect::Pixelate => amount.abs() / 10.0,
            Effect::Mosaic => round_half_up((amount.abs() + 10.0) / 10.0).clamp(1.0, 512.0),
            Effect::Brightness => amount.clamp(-100.0, 100.0) / 100.0,
            Effect::Ghost => 1.0 - amount.clamp(0.0, 100.0) / 100.0,
        }
    }
}

/// The enabled effects, each converted from a script's amount to the parameter of its formula.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EffectParams {
    enabled: u8,
    parameters: [f64; 7],
}

impl EffectParams {
    pub(crate) fn new(amounts: &[f64; 7]) -> EffectParams {
        let mut effects = EffectParams::default();
        for (effect, &amount) in Effect::ALL.into_iter().zip(amounts) {
            if amount != 0.0 && !amount.is_nan() {
                effects.enabled |= effect.bit();
                effects.parameters[effect as usize] = effect.to_parameter(amount);
            }
        }
        effects
    }

    /// Returns the parameter of `effect`, if it is enabled.
    ///
    /// | Effect | Parameter |
    /// |---|---|
    /// | Color | turns of the hue wheel |
    /// | Fisheye | exponent of the distance from the centre |
    /// | Whirl | radians at the centre |
    /// | Pixelate | side of a square, in costume units |
    /// | Mosaic | copies along each side |
    /// | Brightness | addend for each channel, from -1 to 1 |
    /// | Ghost | opacity |
    #[inline]
    pub fn get(&self, effect: Effect) -> Option<f64> {
        (self.enabled & effect.bit() != 0).then_some(self.parameters[effect as usize])
    }

    /// Returns whether an effect that changes texture coordinates is enabled.
    #[inline]
    pub fn distorts(&self) -> bool {
        self.enabled & Effect::DISTORTIONS != 0
    }

    /// Returns whether the colour or brightness effect is enabled.
    #[inline]
    pub fn recolors(&self) -> bool {
        self.enabled & (Effect::Color.bit() | Effect::Brightness.bit()) != 0
    }

    pub(crate) fn without(mut self, effect: Effect) -> EffectParams {
        self.enabled &= !effect.bit();
        self.parameters[effect as usize] = 0.0;
        self
    }

    /// Returns a key that is equal for any two values that distort a costume identically.
    pub(crate) fn distortion_key(&self) -> [Option<u64>; 4] {
        use Effect::{Fisheye, Mosaic, Pixelate, Whirl};
        [Fisheye, Whirl, Pixelate, Mosaic].map(|effect| self.get(effect).map(f64::to_bits))
    }

    /// Returns the texture coordinate that is sampled at `point` of a costume of `size`.
    pub(crate) fn distort(&self, mut point: [f64; 2], size: [f64; 2]) -> [f64; 2] {
        if let Some(tile_count) = self.get(Effect::Mosaic) {
            point = point.map(|t| round_to_f32(tile_count * t % 1.0));
        }
        if let Some(side) = self.get(Effect::Pixelate) {
            point = [0, 1].map(|axis| {
                let cell_count = size[axis] / side;
                round_to_f32(((point[axis] * cell_count).floor() + 0.5) / cell_count)
            });
        }
        if let Some(angle) = self.get(Effect::Whirl) {
            let [x, y] = point.map(|t| t - 0.5);
            let falloff = (1.0 - (x * x + y * y).sqrt() / 0.5).max(0.0);
            let (sin, cos) = (angle * falloff * falloff).sin_cos();
            point = [cos * x + sin * y + 0.5, -sin * x + cos * y + 0.5].map(round_to_f32);
        }
        if let Some(exponent) = self.get(Effect::Fisheye) {
            let [x, y] = point.map(|t| (t - 0.5) / 0.5);
            let distance = (x * x + y * y).sqrt();
            let radius = distance.min(1.0).powf(exponent) * distance.max(1.0);
            point = [x, y].map(|t| round_to_f32(0.5 + radius * (t / distance) * 0.5));
        }
        point
    }

    /// Applies colour, brightness and ghost to a premultiplied pixel, rounding after each step.
    #[inline]
    pub(crate) fn apply_color_effects(&self, mut pixel: [u8; 4]) -> [u8; 4] {
        if self.enabled == 0 || pixel[3] == 0 {
            return pixel;
        }
        if self.recolors() {
            let [red, green, blue, alpha] = pixel;
            let opacity = f64::from(alpha) / 255.0;
            let mut rgb = [red, green, blue].map(|c| to_clamped_u8(f64::from(c) / opacity));
            if let Some(turns) = self.get(Effect::Color) {
                let shifted = shift_hue(rgb.map(|c| f64::from(c) / 255.0), turns, f64::EPSILON);
                rgb = shifted.map(|c| to_clamped_u8(c * 255.0 + 0.5));
            }
            if let Some(addend) = self.get(Effect::Brightness) {
                rgb = rgb.map(|c| to_clamped_u8(f64::from(c) + addend * 255.0));
            }
            pixel[..3].copy_from_slice(&rgb.map(|c| to_clamped_u8(f64::from(c) * opacity)));
        }
        match self.get(Effect::Ghost) {
            Some(opacity) => pixel.map(|c| to_clamped_u8(f64::from(c) * opacity)),
            None => pixel,
        }
    }
}

/// Rotates a colour's hue by `turns`. Black and grey first get a minimum value and saturation, so that they change
/// too. `epsilon` is added to the divisors, and differs between Scratch's CPU and GPU code.
pub(crate) fn shift_hue([red, green, blue]: [f64; 3], turns: f64, epsilon: f64) -> [f64; 3] {
    const MIN_VALUE: f64 = 0.11 / 2.0;
    const MIN_SATURATION: f64 = 0.09;

    let (high, low, sector) = if green < blue { (blue, green, -1.0) } else { (green, blue, 0.0) };
    let (value, middle, sector) = if red < high { (high, red, -2.0 / 6.0 - sector) } else { (red, high, sector) };
    let chroma = value - middle.min(low);
    let saturation = chroma / (value + epsilon);
    let (hue, saturation, value) = if value < MIN_VALUE {
        (0.0, 1.0, MIN_VALUE)
    } else if saturation < MIN_SATURATION {
        (0.0, MIN_SATURATION, value)
    } else {
        let hue = (sector + (middle - low) / (6.0 * chroma + epsilon)).abs();
        (hue, saturation, value)
    };

    let sixths = (turns + hue + 1.0) % 1.0 * 6.0;
    let fraction = sixths - f64::from(sixths as u8);
    let minimum = value * (1.0 - saturation);
    let falling = value * (1.0 - saturation * fraction);
    let rising = value * (1.0 - saturation * (1.0 - fraction));
    match sixths as u8 {
        0 => [value, rising, minimum],
        1 => [falling, value, minimum],
        2 => [minimum, value, rising],
        3 => [minimum, falling, value],
        4 => [rising, minimum, value],
        _ => [value, minimum, falling],
    }
}

/// Converts `value` as storing it in a `Uint8ClampedArray` does: clamped, with ties to even.
#[inline]
pub(crate) fn to_clamped_u8(value: f64) -> u8 {
    // Doubles this large have no fraction, so the addition rounds.
    const ROUNDING_BIAS: f64 = (1u64 << 52) as f64;
    ((value + ROUNDING_BIAS) - ROUNDING_BIAS) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_clamp_and_round_to_even() {
        let bytes = [-3.0, 0.5, 1.5, 2.5, 254.6, 300.0, f64::NAN].map(to_clamped_u8);
        assert_eq!(bytes, [0, 0, 2, 2, 255, 255, 0]);
    }
}
