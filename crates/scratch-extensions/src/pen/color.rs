//! The pen's colour model. A colour is converted only when something needs the other form.

use scratch_value::math;

scratch_blocks::menu! {
    /// A component of the pen's colour, from 0 to 100.
    pub(super) enum ColorParameter (ignores_case: false) {
        Hue = "color", Saturation = "saturation", Brightness = "brightness", Transparency = "transparency",
    }
}

#[derive(Clone, Copy)]
pub(super) struct PenColor {
    /// A colour that `parameters` and `shade` have yet to be derived from.
    pending_rgba: Option<[u8; 4]>,
    /// By [`ColorParameter`].
    parameters: [f64; 4],
    /// Scratch 2's shade.
    shade: f64,
    /// The colour and alpha of `parameters`, once computed.
    cached_rgba: Option<([u8; 3], f32)>,
}

impl Default for PenColor {
    fn default() -> Self {
        Self {
            pending_rgba: None,
            parameters: [66.66, 100.0, 100.0, 0.0],
            shade: 50.0,
            cached_rgba: Some(([0, 0, 255], 1.0)),
        }
    }
}

impl PenColor {
    #[inline]
    pub fn set_rgba(&mut self, rgba: [u8; 4]) {
        (self.pending_rgba, self.cached_rgba) = (Some(rgba), None);
    }

    #[inline]
    fn apply_pending_rgba(&mut self) {
        if let Some([red, green, blue, alpha]) = self.pending_rgba.take() {
            let [hue, saturation, value] = to_hsv([red, green, blue].map(f64::from));
            self.parameters =
                [hue / 360.0 * 100.0, saturation * 100.0, value * 100.0, 100.0 * (1.0 - f64::from(alpha) / 255.0)];
            self.shade = self.parameters[ColorParameter::Brightness as usize] / 2.0;
        }
    }

    /// Replaces `parameter` with the result of `update`. Even without one, the colour is computed again.
    #[inline]
    pub fn update_parameter(&mut self, parameter: Option<ColorParameter>, update: impl FnOnce(f64) -> f64) {
        self.apply_pending_rgba();
        self.cached_rgba = None;
        let Some(parameter) = parameter else { return };
        let updated = update(self.parameters[parameter as usize]);
        self.parameters[parameter as usize] =
            if parameter == ColorParameter::Hue { math::wrap(updated, 0.0, 100.0) } else { updated.clamp(0.0, 100.0) };
    }

    /// Replaces the shade with the result of `update`, and mixes the pure hue with black or white as Scratch 2 did.
    pub fn update_shade(&mut self, update: impl FnOnce(f64) -> f64) {
        self.apply_pending_rgba();
        self.shade = math::modulo(update(self.shade), 200.0);
        let shade = if self.shade > 100.0 { 200.0 - self.shade } else { self.shade };
        let interpolate = |from: f64, to: f64, fraction: f64| (1.0 - fraction) * from + fraction * to;
        let apply_shade = |pure: u8| {
            if shade < 50.0 {
                interpolate(0.0, pure.into(), (10.0 + shade) / 60.0)
            } else {
                interpolate(pure.into(), 255.0, (shade - 50.0) / 60.0)
            }
        };
        let pure_hue = to_rgb([self.parameters[ColorParameter::Hue as usize] * 360.0 / 100.0, 1.0, 1.0]);
        let [hue, saturation, value] = to_hsv(pure_hue.map(apply_shade));
        self.parameters[..3].copy_from_slice(&[100.0 * hue / 360.0, 100.0 * saturation, 100.0 * value]);
        self.cached_rgba = None;
    }

    /// Returns the colour and the alpha to draw with.
    #[inline]
    pub fn resolve(&mut self) -> ([u8; 3], f32) {
        self.apply_pending_rgba();
        let [hue, saturation, brightness, transparency] = self.parameters;
        *self.cached_rgba.get_or_insert_with(|| {
            (to_rgb([hue * 360.0 / 100.0, saturation / 100.0, brightness / 100.0]), (1.0 - transparency / 100.0) as f32)
        })
    }
}

/// Converts channels from 0 to 255 to a hue in degrees, and a saturation and value from 0 to 1.
fn to_hsv(rgb: [f64; 3]) -> [f64; 3] {
    let [red, green, blue] = rgb.map(|channel| channel / 255.0);
    let (minimum, maximum) = (red.min(green).min(blue), red.max(green).max(blue));
    if minimum == maximum {
        return [0.0, 0.0, maximum];
    }
    let (difference, sextant) = if red == minimum {
        (green - blue, 3.0)
    } else if green == minimum {
        (blue - red, 5.0)
    } else {
        (red - green, 1.0)
    };
    [(sextant - difference / (maximum - minimum)) * 60.0 % 360.0, (maximum - minimum) / maximum, maximum]
}

/// The inverse of [`to_hsv`], rounding down.
fn to_rgb([hue, saturation, value]: [f64; 3]) -> [u8; 3] {
    let sextant = math::modulo(hue, 360.0) / 60.0;
    let (saturation, value) = (saturation.clamp(0.0, 1.0), value.clamp(0.0, 1.0));
    let fraction = sextant - f64::from(sextant as u8);
    let [minimum, falling, rising] = [1.0, fraction, 1.0 - fraction].map(|weight| value * (1.0 - saturation * weight));
    let channels = match sextant as u8 {
        1 => [falling, value, minimum],
        2 => [minimum, value, rising],
        3 => [minimum, falling, value],
        4 => [rising, minimum, value],
        5 => [value, minimum, falling],
        _ => [value, rising, minimum],
    };
    channels.map(|channel| (channel * 255.0) as u8)
}
