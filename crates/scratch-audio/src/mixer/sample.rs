//! The sample type, and conversions from Scratch's units.

/// A left and a right sample.
pub type Frame = [f32; 2];

/// The duration of Scratch's fade-outs and volume changes. A sound that started more recently is not restarted.
pub const FADE_SECONDS: f32 = 0.025;

/// Clamps `value` and maps NaN to 0, because one NaN sample would stay in the state of the limiter or a filter.
pub fn clamp_to_f32(value: f64, min: f64, max: f64) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(min, max) as f32 }
}

/// Converts `volume`, in percent, to a linear gain.
pub fn volume_to_gain(volume: f64) -> f32 {
    clamp_to_f32(volume, 0.0, 100.0) / 100.0
}
