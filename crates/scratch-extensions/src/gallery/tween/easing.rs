//! The usual easing functions. The order of their operations is JavaScript's, which decides the last digit.

use std::f64::consts::PI;

use scratch_value::math::pow;

scratch_blocks::menu! {
    /// A family of easing functions.
    pub(super) enum Curve (ignores_case: false) {
        Linear = "linear", Sine = "sine", Quad = "quad", Cubic = "cubic", Quart = "quart", Quint = "quint",
        Expo = "expo", Circ = "circ", Back = "back", Elastic = "elastic", Bounce = "bounce",
    }
}

scratch_blocks::menu! {
    /// The end of the motion that is slow.
    pub(super) enum Direction (ignores_case: false) { In = "in", Out = "out", InOut = "in out" }
}

/// How far `Back` overshoots.
const OVERSHOOT: f64 = 1.70158;

/// Maps the fraction of the time, `progress`, to the fraction of the distance. Without a `direction` it is 0.
pub(super) fn ease(curve: Curve, direction: Option<Direction>, progress: f64) -> f64 {
    match (curve, direction) {
        (Curve::Linear, _) => progress,
        (_, None) => 0.0,
        (_, Some(Direction::In)) => ease_in(curve, progress),
        (_, Some(Direction::Out)) => ease_out(curve, progress),
        (_, Some(Direction::InOut)) => ease_in_out(curve, progress),
    }
}

/// Returns the degree of the polynomial `curve`.
fn get_degree(curve: Curve) -> u8 {
    match curve {
        Curve::Quad => 2,
        Curve::Cubic => 3,
        Curve::Quart => 4,
        Curve::Quint => 5,
        _ => 1,
    }
}

/// Multiplies `factor` by `base`, `degree` times.
fn multiply_repeatedly(factor: f64, base: f64, degree: u8) -> f64 {
    (0..degree).fold(factor, |product, _| product * base)
}

fn ease_in(curve: Curve, time: f64) -> f64 {
    match curve {
        Curve::Sine => 1.0 - (time * PI / 2.0).cos(),
        Curve::Expo | Curve::Elastic if time == 0.0 => 0.0,
        Curve::Expo => pow(2.0, 10.0 * time - 10.0),
        Curve::Circ => 1.0 - (1.0 - pow(time, 2.0)).sqrt(),
        Curve::Back => multiply_repeatedly(OVERSHOOT + 1.0, time, 3) - multiply_repeatedly(OVERSHOOT, time, 2),
        Curve::Elastic if time == 1.0 => 1.0,
        Curve::Elastic => -pow(2.0, 10.0 * time - 10.0) * ((time * 10.0 - 10.75) * (2.0 * PI / 3.0)).sin(),
        Curve::Bounce => 1.0 - bounce(1.0 - time),
        _ => multiply_repeatedly(1.0, time, get_degree(curve)),
    }
}

fn ease_out(curve: Curve, time: f64) -> f64 {
    match curve {
        Curve::Sine => (time * PI / 2.0).sin(),
        Curve::Quad => 1.0 - (1.0 - time) * (1.0 - time),
        Curve::Expo | Curve::Elastic if time == 1.0 => 1.0,
        Curve::Expo => 1.0 - pow(2.0, -10.0 * time),
        Curve::Circ => (1.0 - pow(time - 1.0, 2.0)).sqrt(),
        Curve::Back => 1.0 + (OVERSHOOT + 1.0) * pow(time - 1.0, 3.0) + OVERSHOOT * pow(time - 1.0, 2.0),
        Curve::Elastic if time == 0.0 => 0.0,
        Curve::Elastic => pow(2.0, -10.0 * time) * ((time * 10.0 - 0.75) * (2.0 * PI / 3.0)).sin() + 1.0,
        Curve::Bounce => bounce(time),
        _ => 1.0 - pow(1.0 - time, get_degree(curve).into()),
    }
}

fn ease_in_out(curve: Curve, time: f64) -> f64 {
    let (is_early, degree) = (time < 0.5, get_degree(curve));
    let (elapsed, remaining, overshoot) = (2.0 * time, 2.0 - 2.0 * time, OVERSHOOT * 1.525);
    let oscillate = || ((20.0 * time - 11.125) * (2.0 * PI / 4.5)).sin();
    let decay = || pow(2.0, if is_early { 20.0 * time - 10.0 } else { 10.0 - 20.0 * time });
    match curve {
        Curve::Sine => -((PI * time).cos() - 1.0) / 2.0,
        Curve::Expo | Curve::Elastic if time == 0.0 || time == 1.0 => time.abs(),
        Curve::Expo if is_early => decay() / 2.0,
        Curve::Expo => (2.0 - decay()) / 2.0,
        Curve::Circ if is_early => (1.0 - (1.0 - pow(elapsed, 2.0)).sqrt()) / 2.0,
        Curve::Circ => ((1.0 - pow(remaining, 2.0)).sqrt() + 1.0) / 2.0,
        Curve::Back if is_early => pow(elapsed, 2.0) * ((overshoot + 1.0) * 2.0 * time - overshoot) / 2.0,
        Curve::Back => (pow(remaining, 2.0) * ((overshoot + 1.0) * -remaining + overshoot) + 2.0) / 2.0,
        Curve::Elastic if is_early => -(decay() * oscillate()) / 2.0,
        Curve::Elastic => decay() * oscillate() / 2.0 + 1.0,
        Curve::Bounce if is_early => (1.0 - bounce(1.0 - elapsed)) / 2.0,
        Curve::Bounce => (1.0 + bounce(elapsed - 1.0)) / 2.0,
        _ if is_early => multiply_repeatedly(f64::from(1 << (degree - 1)), time, degree),
        _ => 1.0 - pow(remaining, degree.into()) / 2.0,
    }
}

/// Four parabolas, each lower than the last.
fn bounce(time: f64) -> f64 {
    const TIME_SCALE: f64 = 2.75;
    /// The end, centre and minimum of each parabola but the last.
    const ARCS: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [2.0, 1.5, 0.75], [2.5, 2.25, 0.9375]];
    let [_, center, minimum] =
        ARCS.into_iter().find(|[end, ..]| time < end / TIME_SCALE).unwrap_or([TIME_SCALE, 2.625, 0.984375]);
    multiply_repeatedly(TIME_SCALE * TIME_SCALE, time - center / TIME_SCALE, 2) + minimum
}
